"""Whether any values meet a set of assumptions. Of those that nothing meets, anything could be proved."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial, reduce

from symgates.algebra.assumptions import Assumptions
from symgates.algebra.calculi import TNORMS
from symgates.algebra.printer import Printer, text_spelling
from symgates.algebra.relations import Relation
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import TNORM, Term, fold, make, parameter, replaced
from symgates.errors import InputError, listed


def unmet(assumptions: Assumptions) -> Sequence[Relation]:
    """Relations that no values in [0, 1] meet together, under any one of the named t-norms. Empty if all can be met."""
    for cluster in assumptions.clusters:
        if cluster[0] not in assumptions.on_tnorm and is_met(cluster) is False:
            return cluster
    shared = assumptions.on_tnorm
    return shared if shared and all(is_met(shared, name) is False for name in TNORMS) else ()


def is_met(relations: Sequence[Relation], tnorm: str = "min") -> bool | None:
    """None if neither the simple points nor the solver can tell."""
    names = list(dict.fromkeys(name for relation in relations for name in relation.parameters()))
    points = (dict.fromkeys(names, level) for level in (0, Fraction(1, 2), 1))
    if any(all(relation.holds_at(point, TNORMS[tnorm]) for relation in relations) for point in points):
        return True
    from symgates.algebra.solver import Problem

    outcome = Problem(relation.map(partial(_under, TNORMS[tnorm])) for relation in relations).solve()
    return None if outcome == "unknown" else outcome != "none"


def is_surely_met(assumptions: Assumptions) -> bool:
    """Whether values are known that meet them all."""
    plain = [cluster for cluster in assumptions.clusters if cluster[0] not in assumptions.on_tnorm]
    return all(map(is_met, plain)) and any(is_met(assumptions.on_tnorm, name) for name in TNORMS)


def require_consistent(algebra: Algebra) -> None:
    if relations := unmet(algebra.assumptions):
        texts = listed(map(Printer(text_spelling(algebra.calculus)).relation, relations))
        scope = " under any named t-norm" if relations is algebra.assumptions.on_tnorm else ""
        raise InputError(f"no values in [0, 1] satisfy {texts}{scope}. Remove or correct one of these.")


def _under(tnorm: Term, term: Term) -> Term:
    def visit(part: Term, args: list[Term]) -> Term:
        if part.op != TNORM:
            return make(part.op, tuple(args), part.value)
        return reduce(lambda a, b: replaced(tnorm, {parameter("a"): a, parameter("b"): b}), args)

    return fold(term, visit)
