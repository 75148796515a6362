"""Split a claim by the order of the arguments of its maxima and minima, until its sides meet or have none."""

from collections.abc import Iterator

from symgates.algebra.relations import Relation
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import MAX, MIN, TNORM, Term, fold, subterms


def open_cases(
    claim: Relation, algebra: Algebra, *held: Relation
) -> Iterator[tuple[Relation, list[Relation]] | None]:
    """Each case that simplifying leaves open, with the orderings that define it. Together they cover all values.

    A closed case gives None, so that the caller can watch the time. The claim must be defined everywhere.
    """
    extreme = next((term for term in subterms([claim.left, claim.right]) if term.op in (MAX, MIN)), None)
    if algebra.settle(claim):
        yield None
    elif extreme is None:
        yield claim, list(held)
    else:
        first, second = extreme.args[:2]
        for low, high in ((first, second), (second, first)):
            ordering = Relation(low, "<=", high)
            # The order follows a chain of plain orderings by itself. Any other would slow it with the solver.
            narrower = algebra if low.args or high.args else algebra.assuming(ordering)
            left, right = (_knowing(side, low, high, narrower) for side in (claim.left, claim.right))
            yield from open_cases(Relation(left, claim.op, right), narrower, *held, ordering)


def _knowing(term: Term, low: Term, high: Term, algebra: Algebra) -> Term:
    def visit(part: Term, args: list[Term]) -> Term:
        if part.op in (MAX, MIN) and low in part.args and high in part.args:
            del args[part.args.index(low if part.op == MAX else high)]
        return algebra.times(*args) if part.op == TNORM else algebra.apply(part.op, args, part.value)

    return fold(term, visit)
