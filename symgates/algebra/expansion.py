"""Normal forms: polynomials and their quotients for arithmetic, a max of products for the max calculi."""

import itertools
import math
from collections.abc import Container, Iterable
from functools import reduce

from symgates.algebra.arithmetic import linear, product
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import (
    MAX,
    NUMBER,
    PARAMETER,
    PRODUCT,
    QUOTIENT,
    SUM,
    TNORM,
    Rational,
    Term,
    fold,
    joined,
    operands,
    subterms,
)

Monomial = tuple[Term, ...]
Polynomial = dict[Monomial, Rational]  # the coefficient of each
Ratio = tuple[Polynomial, Polynomial]

_UNIT: Polynomial = {(): 1}


class TooLarge(Exception):
    """The normal form outgrows its budget."""


def ratio(term: Term, budget: int) -> Ratio:
    """Numerator and denominator, expanded. Whatever is not arithmetic counts as a variable."""

    def times(p: Polynomial, q: Polynomial) -> Polynomial:
        nonlocal budget
        if p is _UNIT or q is _UNIT:
            return q if p is _UNIT else p
        budget -= len(p) * len(q)
        if budget < 0:
            raise TooLarge
        return _collect((tuple(sorted(m + n, key=id)), c * d) for m, c in p.items() for n, d in q.items())

    def visit(term: Term, args: list[Ratio]) -> Ratio:
        if term.op == NUMBER:
            return _collect([((), term.value)]), _UNIT
        if term.op == PRODUCT:
            return reduce(times, [top for top, _ in args]), reduce(times, [bottom for _, bottom in args])
        if term.op == QUOTIENT:
            return times(args[0][0], args[1][1]), times(args[0][1], args[1][0])
        if term.op != SUM:
            return {(term,): 1}, _UNIT
        parts: list[tuple[Monomial, Rational]] = []
        common = _UNIT
        for place, (top, bottom) in enumerate(args):
            if bottom != common:
                parts = list(times(_collect(parts), bottom).items())
                top, common = times(top, common), times(common, bottom)
            parts += [(m, c if place < term.value else -c) for m, c in top.items()]
        return _collect(parts), common

    return fold(term, visit)


def _collect(parts: Iterable[tuple[Monomial, Rational]]) -> Polynomial:
    total: Polynomial = {}
    for monomial, coefficient in parts:
        total[monomial] = total.get(monomial, 0) + coefficient
    return {monomial: coefficient for monomial, coefficient in total.items() if coefficient}


def is_zero(term: Term, budget: int = 500_000) -> bool:
    """Whether expanding shows that `term` is 0 wherever it is defined."""
    try:
        top, bottom = ratio(term, budget)
    except TooLarge:
        return False
    return not top and bool(bottom)


def expanded(term: Term, budget: int, most_factors: float = math.inf) -> Term:
    """`term` as a sum of monomials, or as it is if it has a symbolic denominator or is too large.

    `most_factors` bounds the distinct factors of all monomials together.
    """
    try:
        top, bottom = ratio(term, budget)
    except TooLarge:
        return term
    if bottom != _UNIT or sum(len(set(monomial)) for monomial in top) > most_factors:
        return term
    return linear([(c, product(monomial)) for monomial, c in top.items()])


class Distributor:
    """Spreads ⊗ over max, since a t-norm is monotone, and drops the products that others dominate."""

    def __init__(self, algebra: Algebra, budget: int, keep: Container[Term] = ()) -> None:
        self._algebra = algebra
        self._budget = budget  # of products in one maximum
        self._keep = keep  # factors to leave whole
        self._memo: dict[Term, Term | None] = {}

    def __call__(self, term: Term) -> Term | None:
        """The max of products that equals `term`, or None if it is over budget."""
        return fold(term, self._visit, self._memo)

    def _may_split(self, factor: Term) -> bool:
        """⊗ is monotone on degrees alone, so max(0, a - 0.5) stays whole."""
        return factor not in self._keep and all(map(self._algebra.order.is_degree, operands(MAX, factor)))

    def _visit(self, term: Term, inner: list[Term | None]) -> Term | None:
        algebra = self._algebra
        if term in self._keep or term.op not in (MAX, algebra.calculus.times):
            return term
        if term.op != TNORM and not all(map(algebra.order.is_degree, term.args)):
            return term
        args = [arg for arg in inner if arg is not None]
        if len(args) < len(inner):
            return None
        if term.op == MAX:
            result = term if tuple(args) == term.args else algebra.plus(*args)
            return result if len(operands(MAX, result)) <= self._budget else None
        choices = [operands(MAX, arg) if self._may_split(arg) else (arg,) for arg in args]
        if math.prod(map(len, choices)) > self._budget:
            return None
        products = [algebra.times(*factors) for factors in itertools.product(*choices)]
        if len(products) > 1 and not algebra.order.are_unrelated(args):
            return algebra.plus(*products)
        return joined(MAX, products)  # where no choice dominates another, no product does


def repeats_a_leaf(term: Term) -> bool:
    """Whether some parameter or weight stands in `term` twice. The 1 of a complement does not count."""
    leaves = [arg for part in subterms([term]) for arg in part.args if arg.op != NUMBER or part.op != SUM]
    return len(set(leaves)) < len(leaves)


def mentions(term: Term, memo: dict[Term, int] | None = None) -> int:
    """How often parameters stand in the text, where a power writes its base once."""
    return fold(term, _mentions, memo)


def _mentions(term: Term, inner: list[int]) -> int:
    return sum(dict(zip(term.args, inner, strict=True)).values()) + (term.op == PARAMETER)
