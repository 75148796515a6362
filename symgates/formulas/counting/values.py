"""Operations on what expressions come to: counts, terms in parameters, and weights. Each stays the plainest it can."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from typing import Any

from symgates.algebra.simplify import Algebra, arithmetic
from symgates.algebra.terms import NUMBER, ONE, Term, number
from symgates.formulas.counting import integers, ranks
from symgates.formulas.counting.integers import Count, Unknown, is_count
from symgates.formulas.counting.parameters import (
    Binomial,
    Power,
    Recogniser,
    event_weight,
    foreign,
    is_foreign,
)
from symgates.formulas.counting.weights import Weight, Weights
from symgates.formulas.counting.world import Entry, World
from symgates.model.gate import Model
from symgates.notation.meaning import Reader
from symgates.notation.segments import NoPattern
from symgates.notation.syntax import Kind, Syntax, named, node


def _is_degree(value: object) -> bool:
    return isinstance(value, Fraction) and 0 < value < 1


def _are_known(values: Sequence[object]) -> bool:
    return all(isinstance(value, int | Fraction | Term) for value in values)


class Values:
    def __init__(self, model: Model) -> None:
        self.calculus, self.weights = model.calculus, Weights(model.algebra)
        self._algebra, self._unknown = Algebra(model.calculus), itertools.count()
        self._recogniser = Recogniser(self._algebra, self.weights)

    def weight(self, value: Any, world: World) -> Weight:
        if own := self._own_number(value, world):
            return own
        if isinstance(value, Power):
            return self.weight(self.product([value], "*", world), world)
        if isinstance(value, Term):
            return self._recogniser.weight(value, world.cells)
        if not (isinstance(value, Weight) or is_count(value)):
            raise NoPattern("it counts some outcomes more than once")
        return value if isinstance(value, Weight) else self.weights.of(value)

    def settled(self, value: Any, world: World) -> Any:
        """A count or a weight, either of which outlives the loop that it was made in."""
        return value if is_count(value) and not self._own_number(value, world) else self.weight(value, world)

    def _own_number(self, value: Any, world: World) -> Weight | None:
        """A number as a weight of the cause at hand, if its row has that."""
        if world.is_definition or world.cause is None or not _is_degree(value):
            return None
        cell = world.cell(world.cause)
        signs = None if cell.kind.is_fixed else cell.kind.signs(number(value))
        return None if signs is None else event_weight(signs, cell)

    def _are_counts(self, values: Sequence[Any], world: World) -> bool:
        """Whether they are numbers that ordinary arithmetic serves, which a t-norm's degrees are not."""
        if not all(map(is_count, values)):
            return False
        fractions = [value for value in values if not integers.is_whole(value)]
        is_scaled = any(isinstance(value, Unknown) and not integers.is_flag(value) for value in values)
        is_safe = not fractions[1:] and (is_scaled or not any(map(_is_degree, values)))
        return is_safe or world.is_arithmetic or not self.calculus.overlaps

    def _term(self, tree: Syntax, values: Sequence[Any], world: World) -> Any:
        """One operation on numbers and parameters, as the gate's reader takes it."""
        terms = {f"a{k}": own if isinstance(own, Term) else number(own) for k, own in enumerate(values)}
        reader = Reader(arithmetic() if world.is_arithmetic else self._algebra, bound=terms)
        term = reader.build(tree._replace(args=tuple(map(named, terms))))
        return term.value if term.op == NUMBER else term

    def choice(self, test: Count, then: Any, otherwise: Any, world: World) -> Any:
        if self._are_counts([then, otherwise], world):
            return integers.choice(test, then, otherwise)
        return self.weights.choice(test, self.weight(then, world), self.weight(otherwise, world))

    def arithmetic(self, kind: Kind, values: list[Any], world: World) -> Any:
        if _are_known(values):
            return self._term(node(kind), values, world)
        if kind in ("**", "^"):
            return self._power(values[0], values[1], world)
        signs = [-1] if kind == "neg" else [1] * len(values)
        if all(map(is_count, values)):
            return (
                integers.quotient(*values)
                if kind == "/"
                else integers.linear(zip(signs, values, strict=True))
            )
        if self.calculus.overlaps:
            raise NoPattern("it adds or divides degrees")
        if kind != "/":
            return self.total(list(map(Entry, values, signs)), world)
        top, bottom = values
        if isinstance(bottom, Term):
            return self.product([top, self._term(node("/"), [1, bottom], world)], "*", world)
        if not is_count(bottom):
            raise NoPattern("it divides by a weight")
        top = self.weight(top, world)
        return replace(top, parts={own: integers.quotient(scale, bottom) for own, scale in top.parts.items()})

    def _power(self, base: Any, exponent: Any, world: World) -> Any:
        if isinstance(exponent, int) and exponent in range(9):
            return self.product([1, *[base] * exponent], "*", world)
        if not is_count(exponent) or not integers.is_whole(exponent):
            raise NoPattern("an exponent is no whole number")
        if integers.is_flag(exponent):
            return self.choice(exponent, base, 1, world)
        if base in (1, -1):
            return integers.repeated(base, exponent)
        if _are_known([base]) and isinstance(exponent, Unknown):
            return Power(base if isinstance(base, Term) else number(base), exponent)
        raise NoPattern("it takes a power that grows with n")

    def product(self, factors: list[Any], sign: Kind, world: World) -> Any:
        if _are_known(factors):
            return self._term(node(sign), factors, world)
        if self._are_counts(factors, world) or (sign == "·" and all(map(is_count, factors))):
            return reduce(integers.times, factors)
        if sign != "*" and not self.calculus.multiplies:
            raise NoPattern("it takes the arithmetic product of degrees")
        if any(isinstance(factor, Power | Binomial) for factor in factors):
            factors = self._recogniser.powers(factors, world.cells)
        terms = self._algebra.times(ONE, *(factor for factor in factors if isinstance(factor, Term)))
        others = [factor for factor in factors if not isinstance(factor, Term)]
        return self.weights.times([self.weight(own, world) for own in (terms, *others)])

    def total(self, entries: Sequence[Entry], world: World) -> Weight:
        return self.weights.plus(
            [self.weights.scaled(own.times, self.weight(own.value, world)) for own in entries]
        )

    def reduced(self, name: str, entries: list[Entry], world: World) -> Any:
        calculus, values = self.calculus, [entry.value for entry in entries]
        if (
            name in ("max", "min")
            and values
            and _are_known(values)
            and all(own.times == 1 for own in entries)
        ):
            return self._term(node("call", text=name), values, world)
        is_times = name in ("prod", *["mul"] * calculus.multiplies, *["min"] * calculus.selects)
        # Under sum, only a weight knows which cells have to be empty.
        if is_times and not world.is_arithmetic:
            is_plain = calculus.overlaps and all(is_count(own) and integers.is_whole(own) for own in values)
        else:
            is_plain = self._are_counts(values, world) or (
                all(map(is_count, values)) and name != calculus.plus
            )
        if is_plain:
            return ranks.reduced(name, entries)
        if name == calculus.plus:
            return self.total(entries, world)
        if not is_times:
            raise NoPattern(f"{name} over the parents is neither the calculus's sum nor its product")
        over = [entry for entry in entries if entry.cells]
        is_repeated = any(not entry.cells and not integers.is_flag(entry.times) for entry in entries)
        if is_repeated or len({entry.cells for entry in over}) < len(over):
            raise NoPattern("it multiplies two weights of one cause")
        loose = [self.choice(own.times, own.value, 1, world) for own in entries if not own.cells]
        factors = [self.weight(factor, world) for factor in loose]
        return self.weights.times([*factors, self.weights.across([self._factor(own, world) for own in over])])

    def _factor(self, entry: Entry, world: World) -> Weight:
        """The product of one entry's items."""
        weight, one, (cell, *inner) = self.weight(entry.value, world), self.weights.of(1), entry.cells
        if integers.is_flag(entry.times) and cell.kind.is_fixed and not weight.reads:
            return self.weights.choice(entry.times, weight, one)
        if is_foreign(*weight.parts):
            return self.weights.choice(entry.times, self.weights.of(foreign("·", next(self._unknown))), one)
        if inner or not entry.is_local or weight.parts.keys() - {ONE}:
            raise NoPattern("a factor depends on more than one parent, or on a parameter of no parent")
        factor = self.weights.of(integers.repeated(weight.parts.get(ONE, 0), entry.times))
        is_fatal = not weight.parts and entry.times == cell.size
        return replace(factor, reads=weight.reads, empty=frozenset([cell.place] * is_fatal))
