"""Two gates, cell by cell: equal, at most, at least, or incomparable."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from symgates import limits
from symgates.algebra.calculi import MAX_TNORM
from symgates.algebra.relations import Relation
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import PARAMETER, Term, parameters_of, replaced
from symgates.check.prover import Prover, has_tnorm, require_small
from symgates.decide.consistency import require_consistent, unmet
from symgates.decide.procedure import PROVED, UNDECIDED, USUAL_TNORMS, WRONG, Counterexample, under
from symgates.derive.entries import derive_rows
from symgates.model.gate import Latent, Model
from symgates.model.pairing import paired
from symgates.progress import tracked

EQUAL, AT_MOST, AT_LEAST, INCOMPARABLE = "=", "<=", ">=", "incomparable"
RELATIONS = (EQUAL, AT_MOST, AT_LEAST, INCOMPARABLE, UNDECIDED)


class Standing(NamedTuple):
    """`less` and `greater` are values at which the first entry lies below, and above, the second."""

    relation: str
    less: Counterexample | None = None
    greater: Counterexample | None = None


class ComparedCell(NamedTuple):
    """`by_tnorm` has the relation under each usual t-norm, where none holds for them all."""

    given: tuple[str, ...]
    y: str
    first: Term
    second: Term
    standing: Standing
    by_tnorm: Mapping[str, str]

    @property
    def relation(self) -> str:
        return self.standing.relation


@dataclass(frozen=True, repr=False, eq=False)
class ComparedGates:
    """`matched` has the parameters of one gate that are read as weights of the other."""

    first: Model
    second: Model
    algebra: Algebra
    matched: Mapping[Term, Term]
    renamed: Mapping[str, str]  # the parents of the second gate that stand for others of the first
    cells: Sequence[ComparedCell]


def compare_models(
    first: Model,
    second: Model,
    assumptions: Sequence[Relation] = (),
    match: bool = True,
    seconds: float = limits.PROOF_SECONDS,
) -> ComparedGates:
    """`assumptions` may tie the parameters of one gate to those of the other."""
    second, outputs, renamed = paired(first, second)
    require_small(first)
    tied = {name for relation in assumptions for name in relation.parameters()}
    matched = max(_matches(first, second, tied), _matches(second, first, tied), key=len) if match else {}
    # Entries spell out a definite t-norm, so under max-tnorm each operator of either gate keeps its meaning.
    calculus = first.calculus if first.calculus == second.calculus else MAX_TNORM
    stated = Algebra(calculus, [*first.algebra.assumptions, *second.algebra.assumptions, *assumptions])

    def common(term: Term) -> Term:
        return stated.rebuild(term, matched) if matched else term

    replacements = dict(matched)
    algebra = Algebra(
        calculus, [own.map(lambda side: replaced(side, replacements)) for own in stated.assumptions]
    )
    require_consistent(algebra)
    comparer = _Comparer(algebra, seconds, first.calculus.takes_tnorm or second.calculus.takes_tnorm)
    rows = list(first.rows())
    tables = [derive_rows(model, rows).values() for model in (first, second)]
    cells = []
    for x, ours, theirs in tracked(list(zip(rows, *tables, strict=True)), "comparing"):
        given = first.states_at(x)
        for y, a, b in zip(first.output.states, ours, map(theirs.__getitem__, outputs), strict=True):
            cells.append(ComparedCell(given, y, a, b, *comparer.compare(common(a), common(b))))
    return ComparedGates(first, second, algebra, matched, renamed, cells)


def _matches(kept: Model, renamed: Model, tied: set[str]) -> dict[Term, Term]:
    """Each parameter that only `renamed` has, as the weight that `kept` has in its place in the local tables."""
    own = set(renamed.parameters) - set(kept.parameters) - tied
    others = set(kept.parameters) - set(renamed.parameters) - tied
    found: dict[Term, set[Term]] = {}
    places: dict[Hashable, list[Latent]] = {}
    for latent in reversed(kept.latents):
        places.setdefault(_place(latent), []).append(latent)
    for latent in renamed.latents:
        twin = twins.pop() if (twins := places.get(_place(latent))) else None
        for ours, theirs in zip(latent.weights, twin.weights, strict=True) if twin else ():
            if ours.op == PARAMETER and ours.value in own:
                found.setdefault(ours, set()).add(theirs)
    single = {name: weight for name, (weight, *rest) in found.items() if not rest}
    # A constant 0 or 1 is the structure of a gate, and a t-norm means nothing outside its own calculus.
    return {
        name: weight
        for name, weight in single.items()
        if others.intersection(parameters_of(weight)) and not has_tnorm(weight)
    }


def _place(latent: Latent) -> Hashable:
    return latent.is_leak and latent.name, latent.parent, latent.when, len(latent.rows), len(latent.values)


class _Comparer:
    def __init__(self, algebra: Algebra, seconds: float, is_abstract: bool) -> None:
        self._prover = Prover(algebra, seconds)
        self._is_abstract = is_abstract
        self._definite: dict[str, Prover] = {}

    def compare(self, first: Term, second: Term) -> tuple[Standing, dict[str, str]]:
        claim = Relation(first, "<=", second)
        standing = self._standing(claim, self._prover)
        if standing.relation not in (INCOMPARABLE, UNDECIDED) or not has_tnorm(first, second):
            return standing, {}
        by_tnorm = {}
        for name in USUAL_TNORMS:
            restated, algebra = under(name, claim, self._prover.algebra)
            if unmet(algebra.assumptions):
                continue
            prover = self._definite.setdefault(name, Prover(algebra, self._prover.seconds))
            by_tnorm[name] = self._standing(restated, prover).relation
        return standing, by_tnorm

    def _standing(self, at_most: Relation, prover: Prover) -> Standing:
        down, up = prover.decide(at_most), prover.decide(at_most._replace(op=">="))
        less, greater = (
            found if found is None or self._is_abstract else found._replace(tnorm=None)
            for found in (up.counterexample, down.counterexample)
        )
        if PROVED in (down.verdict, up.verdict):
            relation = AT_LEAST if down.verdict != PROVED else EQUAL if up.verdict == PROVED else AT_MOST
        else:
            relation = INCOMPARABLE if down.verdict == up.verdict == WRONG else UNDECIDED
        return Standing(relation, less, greater)
