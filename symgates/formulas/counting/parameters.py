"""An expression in a cause's parameters, recognised as a weight of that cause."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from symgates.algebra.arithmetic import signed, subtract
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import (
    MAX,
    NUMBER,
    ONE,
    PARAMETER,
    SUM,
    Term,
    joined,
    operands,
    parameter,
    parameters_of,
    replaced,
)
from symgates.formulas.counting import integers
from symgates.formulas.counting.census import Cell, Kind
from symgates.formulas.counting.integers import Count, Unknown
from symgates.formulas.counting.weights import UNBOUNDED, Weight, Weights
from symgates.notation.segments import NoPattern

_FOREIGN = "a factor is no weight of one cause"


class Power(NamedTuple):
    base: Term
    exponent: Unknown


class Binomial(NamedTuple):
    top: Count
    bottom: Count


def owned(term: Term, kind: Kind, tag: int) -> Term:
    """`term` with the parameters of a row marked as those of the cause `tag`.

    One that all causes share is marked too: what holds when each cause has its own holds when they are tied.
    """
    own = parameters_of(*kind.row)
    return replaced(term, {parameter(name): parameter(f"{name}@{tag}") for name in own})


def foreign(name: str, tag: int) -> Term:
    """A parameter that the row of the cause lacks. It is a symbol of its own, which a test or a 0 has to keep out."""
    return parameter(f"{name}·@{tag}")


def is_foreign(*terms: Term) -> bool:
    return any("·@" in name for name in parameters_of(*terms))


def _owners(term: Term) -> frozenset[str]:
    return frozenset(name.partition("@")[2] for name in parameters_of(term))


def event_weight(signs: Mapping[int, Count], cell: Cell) -> Weight:
    """At the corner of `cell`, the weight of some states."""
    values = [signs.get(z, 0) for z in cell.corner]
    value = integers.some(values) if values[1:] else values[0]
    return Weight(
        {ONE: value} if value != 0 else {}, frozenset([cell.causes] if cell.kind.possible[1:] else [])
    )


class Recogniser:
    def __init__(self, algebra: Algebra, weights: Weights) -> None:
        self._algebra, self._weights = algebra, weights

    def weight(self, term: Term, cells: Sequence[Cell]) -> Weight:
        weights, times, owners = self._weights, self._algebra.calculus.times, _owners(term)
        if is_foreign(term):
            return weights.of(term)
        if not any(owners):
            return self._shared(term, cells) if self._algebra.calculus.overlaps else weights.of(term)
        if len(owners) == 1:
            cell = next(cell for cell in cells if int(*owners) in cell.tags)
            plain = {parameter(name): parameter(name.partition("@")[0]) for name in parameters_of(term)}
            if (signs := cell.kind.signs(self._algebra.rebuild(term, plain))) is not None:
                return event_weight(signs, cell)
        if term.op == times:
            factors: dict[frozenset[str], list[Term]] = {}
            for factor in term.args:
                factors.setdefault(_owners(factor), []).append(factor)
            if len(factors) > 1:
                return weights.times([self.weight(joined(times, own), cells) for own in factors.values()])
        if term.op == self._algebra.calculus.plus:
            pairs = signed(term) if term.op == SUM else ((1, arg) for arg in operands(MAX, term))
            return weights.plus([weights.scaled(sign, self.weight(arg, cells)) for sign, arg in pairs])
        raise NoPattern(_FOREIGN)

    def _shared(self, term: Term, cells: Sequence[Cell], times: int = 1) -> Weight:
        """Under max, a power of a term in parameters, of which some may be weights that the causes share."""
        algebra, weights = self._algebra, self._weights
        if term.op == PARAMETER and (found := self._some_of(term, times, cells)):
            return found
        if (
            times > 1
            or term.op not in (MAX, algebra.calculus.times)
            or not all(map(algebra.order.is_degree, term.args))
        ):
            return weights.of(algebra.times(ONE, *[term] * times) if times > 1 else term)
        if term.op == MAX:
            return weights.plus([self._shared(arg, cells) for arg in term.args])
        return weights.times([self._shared(base, cells, count) for base, count in Counter(term.args).items()])

    def over_all(self, term: Term, cell: Cell, count: Count) -> Weight:
        """The product of `term` over `count` causes of a cell, whose rows have it."""
        if (signs := cell.kind.signs(term)) is None:
            raise NoPattern(_FOREIGN)
        one = event_weight(signs, cell)
        return replace(self._weights.of(integers.repeated(one.parts.get(ONE, 0), count)), reads=one.reads)

    def powers(self, factors: Sequence[object], cells: Sequence[Cell]) -> list[object]:
        """The factors of a product, with powers of a shared weight read as weights of the causes that share it."""
        exponents: dict[Term, Count] = {}
        others: list[object] = []
        for factor in factors:
            if isinstance(factor, Power):
                exponents[factor.base] = integers.total([exponents.get(factor.base, 0), factor.exponent])
            elif isinstance(factor, Term) and not any(_owners(factor)):
                for base in operands(self._algebra.calculus.times, factor):
                    exponents[base] = integers.total([exponents.get(base, 0), 1])
            else:
                others.append(factor)
        for kind in dict.fromkeys(cell.kind for cell in cells if not cell.kind.is_fixed):
            self._binomial(exponents, others, [cell for cell in cells if cell.kind is kind])
        for base, exponent in exponents.items():
            others += self._power(base, exponent, cells)
        return others

    def _binomial(self, exponents: dict[Term, Count], others: list[object], cells: Sequence[Cell]) -> None:
        """comb(m, r) p^r (1 - p)^(m - r) is the weight of exactly r of the m causes being in the states of p."""
        size = integers.total(cell.size for cell in cells)
        for base, own in list(exponents.items()) if self._algebra.calculus.subtracts else ():
            signs, opposite = cells[0].kind.signs(base), subtract(ONE, base)
            other = 0 if opposite is base else exponents.get(opposite, 0)
            if signs is None or -1 in signs.values() or integers.total([own, other]) != size:
                continue
            ways: list[object] = [Binomial(size, own), Binomial(size, other), *[size] * (1 in (own, other))]
            if (way := next((way for way in ways if way in others), None)) is None:
                continue
            others.remove(way)
            del exponents[base]
            exponents.pop(opposite, None)
            inside = integers.total(cell.size for cell in cells if cell.corner & signs.keys())
            exactly = self._weights.of(integers.compared(inside, "==", own))
            pins = {own: inside, other: integers.less(size, inside)}
            others.append(replace(exactly, reads=frozenset(cell.causes for cell in cells), pins=pins))
            return

    def _power(self, base: Term, exponent: Count, cells: Sequence[Cell]) -> list[object]:
        """An exponent that counts causes makes a product over them."""
        factors: list[object] = []
        rest = exponent
        for kind in dict.fromkeys(cell.kind for cell in cells if not cell.kind.is_fixed):
            own = [cell for cell in cells if cell.kind is kind]
            size = integers.total(cell.size for cell in own)
            if (scale := integers.share(exponent, size)) in range(1, 9):
                rest = integers.linear([(1, rest), (-scale, size)])
                term = self._algebra.times(ONE, *[base] * int(scale))
                factors.append(self._weights.across([self.over_all(term, cell, cell.size) for cell in own]))
        if not isinstance(rest, Unknown) and rest in range(9):
            return [*factors, *[base] * int(rest)]
        if self._algebra.calculus.overlaps and (weight := self._some_of(base, exponent, cells)):
            return [weight]
        raise NoPattern("it takes a power that is no product over the causes")

    def _some_of(self, base: Term, size: Count, cells: Sequence[Cell]) -> Weight | None:
        """Under max, a power of a shared weight is its best product over that many causes, if there are so many."""
        signs = {
            cell.kind: cell.kind.signs(base) for cell in cells if not cell.kind.is_fixed and base.op != NUMBER
        }
        if not (own := [cell for cell in cells if signs.get(cell.kind)]):
            return None
        certain = integers.total(cell.size for cell in own if cell.corner & (signs[cell.kind] or {}).keys())
        there = integers.total(cell.size for cell in own)
        fits = integers.every([integers.compared(size, ">=", 0), integers.compared(size, "<=", there)])
        best = self._weights.of(integers.compared(certain, ">=", size))
        otherwise = Weight({base if size == 1 else UNBOUNDED: 1})
        weight = self._weights.choice(fits, best, otherwise)
        return replace(weight, reads=frozenset(cell.causes for cell in own))
