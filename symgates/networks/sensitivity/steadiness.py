"""How far one parameter can move before terms with max, min and conditionals change their values.

Between two points at which any comparison flips, each term is one quotient of polynomials. The search walks
from piece to piece for as long as those are constant.
"""

import operator
from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from symgates.algebra.derivatives import derivative
from symgates.algebra.expansion import is_zero, ratio
from symgates.algebra.relations import COMPARISONS, Point, value_at
from symgates.algebra.simplify import Algebra, arithmetic
from symgates.algebra.terms import (
    IF,
    MAX,
    MIN,
    NUMBER,
    QUOTIENT,
    SUM,
    Rational,
    Term,
    fold,
    make,
    number,
    parameter,
    parameters_of,
    replaced,
    subterms,
)
from symgates.networks.domains import WIDE_RANGE, as_decimal

_EXPANDED = 10**8
_PRECISION = Fraction(1, 10**24)


class Range(NamedTuple):
    """An end is a Fraction or an int where it is exact, and a Decimal where it is irrational."""

    low: Rational | Decimal
    high: Rational | Decimal
    has_low: bool = True
    has_high: bool = True


class Steadiness:
    """Where in [0, 1], around `start`, each term keeps its value. `terms` have the one parameter `x`."""

    def __init__(self, terms: Sequence[tuple[Term, Rational]], x: Term, start: Rational) -> None:
        self._terms, self._x, self._start = terms, x, start
        self._roots: dict[Term, list[Rational]] = {}
        self._irrational: set[Rational] = set()
        self._slopes: set[Rational | None] = set()
        (low, has_low), (high, has_high) = self._end(0), self._end(1)
        ends = [as_decimal(end) if end in self._irrational else end for end in (low, high)]
        self.range = Range(ends[0], ends[1], has_low, has_high)
        self.is_stuck = not self._slopes  # whether any step changes a term other than the first
        # Of the first term, if it has the same on each side on which the others hold.
        self.slope = self._slopes.pop() if len(self._slopes) == 1 else None

    def _end(self, limit: int) -> tuple[Rational, bool]:
        end = self._start
        while end != limit:
            pieces, following = self._beyond(end, limit)
            steady = [self._is(piece, value) for piece, (_, value) in zip(pieces, self._terms, strict=True)]
            if end == self._start and all(steady[1:]):
                self._slopes.add(0 if steady[0] else self._slope(pieces[0]))
            if not all(steady):
                break
            end, point = following, {self._x.value: following}
            if end not in self._irrational and any(
                value_at(term, point) != value for term, value in self._terms
            ):
                return end, False
        return end, True

    def _is(self, piece: Term | None, value: Rational) -> bool:
        if piece is None or piece.op == NUMBER:
            return piece is number(value)
        return is_zero(_difference(piece, number(value)), _EXPANDED)

    def _slope(self, piece: Term | None) -> Rational | None:
        point = {self._x.value: self._start}
        if piece is None or value_at(piece, point) != self._terms[0][1]:  # it jumps
            return None
        return value_at(derivative(piece, self._x, arithmetic()), point)

    def _beyond(self, end: Rational, limit: int) -> tuple[list[Term | None], Rational]:
        """The pieces just past `end` on the way to `limit`, and where they stop."""
        nearest, precedes = (min, operator.lt) if limit else (max, operator.gt)
        stop: Rational = limit
        while True:
            probe = Fraction(end + stop) / 2
            pieces, guards = self._pieces(probe)
            flips = [root for guard in guards for root in self._zeros(guard) if precedes(end, root)]
            stop = nearest([limit, *flips])
            if precedes(probe, stop):
                return pieces, stop

    def _pieces(self, probe: Rational) -> tuple[list[Term | None], set[Term]]:
        """Each term without its choices, or None if it divides by 0, and the terms whose signs made them."""
        guards: set[Term] = set()

        def visit(term: Term, inner: list[tuple[Term, Rational] | None]) -> tuple[Term, Rational] | None:
            known = [own for own in (inner[:2] if term.op == IF else inner) if own]
            if not term.args:
                return term, probe if term is self._x else term.value
            if len(known) < (2 if term.op == IF else len(inner)):
                return None
            if term.op == IF:
                guards.add(_difference(known[0][0], known[1][0]))
                return inner[2 if COMPARISONS[term.value](known[0][1], known[1][1]) else 3]
            if term.op in (MAX, MIN):
                best = (max if term.op == MAX else min)(known, key=operator.itemgetter(1))
                guards.update(_difference(best[0], own) for own, _ in known if own is not best[0])
                return best
            if term.op == QUOTIENT:
                guards.add(known[1][0])
            pieces, values = zip(*known, strict=True)
            value = value_at(make(term.op, tuple(map(number, values)), term.value), {})
            if value is None or all(piece.op == NUMBER for piece in pieces):
                return None if value is None else (number(value), value)
            return make(term.op, pieces, term.value), value

        memo: dict[Term, tuple[Term, Rational] | None] = {}
        return [found[0] if (found := fold(term, visit, memo)) else None for term, _ in self._terms], guards

    def _zeros(self, guard: Term) -> list[Rational]:
        if guard not in self._roots:
            powers = {len(monomial): c for monomial, c in ratio(guard, _EXPANDED)[0].items()}
            self._roots[guard] = []
            for root, is_exact in _positive_roots(powers):
                self._roots[guard].append(root)
                self._irrational.update(() if is_exact else [root])
        return self._roots[guard]


def _difference(a: Term, b: Term) -> Term:
    return make(SUM, (a, b), 1)


def _positive_roots(powers: dict[int, Rational]) -> Iterator[tuple[Rational, bool]]:
    """At least those up to 1, each with whether it is exact. `powers` has the coefficient of each."""
    if len(powers) < 2:
        return
    low, high = min(powers), max(powers)
    if len(powers) == 2:
        power = -Fraction(powers[low]) / powers[high]
        if high - low == 1 or power < 0:
            yield from [(power, True)] * (power > 0)
            return
        near = [Fraction(WIDE_RANGE.power(as_decimal(power), WIDE_RANGE.divide(1, high - low)))]
    else:
        import sympy

        polynomial = sympy.Poly(
            [sympy.Rational(powers.get(k, 0)) for k in range(high, low - 1, -1)], sympy.Dummy()
        )
        intervals = polynomial.sqf_part().intervals(inf=0, sup=1, eps=sympy.Rational(_PRECISION), sqf=True)
        near = [Fraction(int(end.p), int(end.q)) for _, end in intervals]
    for root in near:
        simple = root.limit_denominator(10**10)
        is_exact = bool(simple) and not sum(c * simple**k for k, c in powers.items())
        yield simple if is_exact else root, is_exact


def slope_at(term: Term, x: Term, point: Point, algebra: Algebra) -> Rational | None:
    """The derivative at a point. None at a kink or a jump, where its two sides within [0, 1] differ."""
    term = algebra.spell(term)
    if all(part.op not in (MAX, MIN, IF) for part in subterms([term])):
        return value_at(derivative(term, x, algebra), point)
    alone = replaced(
        term, {parameter(name): number(point[name]) for name in parameters_of(term) if name != x.value}
    )
    value = value_at(alone, point)
    return None if value is None else Steadiness([(alone, value)], x, point[x.value]).slope
