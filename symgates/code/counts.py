"""Accumulators that grow with n, as one vector with a weight for each of their joint values.

A place in the vector is a number with one digit for each axis. An axis counts what a segment's members add, or holds
the state of a fixed latent variable. To take in a latent variable is then to shift the vector, by a distance for
each of its states. Every accumulator follows from the digits, since none depends on the order of the causes.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

from symgates.algebra.arithmetic import add, linear, multiply, subtract
from symgates.algebra.relations import COMPARISONS
from symgates.algebra.terms import LOCAL, NUMBER, ONE, SUM, ZERO, Rational, Term, make, number, replaced
from symgates.automaton.accumulators import Accumulator, Automaton
from symgates.automaton.staircase import Staircase
from symgates.code.routine import WHOLE, Counts, Let, Names, Shift, pruned
from symgates.code.steps import MOVES, Written, cell
from symgates.code.targets import identifier
from symgates.code.wholes import Ratio, choice, floor, ratio_of, whole
from symgates.model.gate import Model
from symgates.notation.segments import NoPattern, Segment
from symgates.notation.syntax import Syntax

Items = tuple[Rational, ...]  # a number for each state of a latent variable

NO_STATE = number(-1)
_SETTING_UP = 8  # lines that counts take beside their steps


class _Axis(NamedTuple):
    owner: int  # the place of its segment or fixed latent variable
    items: Items
    digit: Term
    extent: Term
    stride: Term
    meaning: str


class Tally:
    """`lengths` has the size of each segment. Without `y_values`, `combine` gives the place of Y's state."""

    def __init__(
        self,
        model: Model,
        automaton: Automaton,
        lengths: Mapping[Segment, Term],
        y_values: Sequence[int] | None,
        own: Names,
    ) -> None:
        self._automaton, self._lengths, self._own = automaton, lengths, own
        self._calculus = model.calculus
        self._axes: list[_Axis] = []
        self._layout: list[Let] = []
        self._size = ONE
        for segment in automaton.shape.segments:
            for items in _basis([items for each in automaton.of(segment) for items in _counted(each)]):
                top = multiply(number(max(items)), lengths[segment])
                self._add_axis(segment.place, items, top, described("sum", segment, items))
        for place, values in automaton.shape.fixed.items():
            name = identifier(model.latents[place].name, "zeta")
            self._add_axis(place, tuple(range(len(values))), number(len(values) - 1), name)
        self.counts = self._counts(y_values)

    def _add_axis(self, owner: int, items: Items, top: Term, meaning: str) -> None:
        stride, label = self._size, len(self._axes) + 1
        if stride.args:
            self._layout.append(Let([self._own(f"stride{label}")], [stride], WHOLE))
            stride = cell(self._own(f"stride{label}"))
        self._axes.append(
            _Axis(owner, items, cell(self._own(f"count{label}")), add(top, ONE), stride, meaning)
        )
        self._size = multiply(stride, add(top, ONE))

    def distances(self, place: int) -> list[Term]:
        """How far each state moves the vector, for the latent variable at `place` or a member of that segment."""
        shape = self._automaton.shape
        segment = next((own for own in shape.segments if place == own.place or place in own.members), None)
        axes = self._of(segment.place if segment else place)
        states = range(len(segment.values if segment else shape.fixed[place]))
        return [linear([(axis.items[z], axis.stride) for axis in axes]) for z in states]

    def shift(self, place: int, weights: Sequence[str]) -> Shift:
        k, row = cell(self._own("k")), list(map(cell, weights))
        places = [k if by is ZERO else make(SUM, (k, by), 1) for by in self.distances(place)]
        before = [make("count", (cell(self._own("counts")), own)) for own in places]
        return Shift(Written(self._calculus, row).mix(list(zip(row, before, strict=True))))

    def reached(self, order: Iterable[int]) -> Iterator[list[int]]:
        """At one n, the places that can have a weight when the fold comes to each of these latent variables."""
        places = [0]
        for latent in order:
            yield places
            places = sorted({k + by.value for by in self.distances(latent) for k in places})

    def _counts(self, y_values: Sequence[int] | None) -> Counts:
        own, k = self._own, cell(self._own("k"))
        digits = []
        for axis in self._axes:
            digit = floor(k, axis.stride)
            digit = digit if axis is self._axes[-1] else make("%", (digit, axis.extent))
            digits.append(Let([axis.digit.value[0]], [digit], WHOLE))
        first = min(y_values or [0])
        value = whole(ratio_of(self._automaton.finish, self._value), number(first - 1))
        outcome = subtract(value, number(first))
        if y_values and list(y_values) != list(range(first, first + len(y_values))):
            digits.append(Let([own("y")], [value], WHOLE))
            outcome = NO_STATE
            for place, y in enumerate(y_values):
                outcome = choice(cell(own("y")), "==", number(y), number(place), outcome)
        for segment, length in self._lengths.items():
            if len(axes := self._of(segment.place)) > 1:  # more members than there are: the weight is 0
                outcome = choice(add(*(axis.digit for axis in axes)), ">", length, ZERO, outcome)
        if len(self._axes) == 1:  # the place is the count
            outcome = replaced(outcome, {self._axes[0].digit: k})
        lines = [line for line in pruned([*self._layout, *digits], [outcome]) if isinstance(line, Let)]
        layout = [*self._layout, Let([own("size")], [self._size], WHOLE)]
        strides = [
            axis.stride.value[0] if axis.stride.op == LOCAL else axis.stride.value for axis in self._axes
        ]
        parts = [f"{by}*" * (by != 1) + axis.meaning for by, axis in zip(strides, self._axes, strict=True)]
        return Counts(layout, lines, outcome, self._size, " + ".join(parts) or "0")

    def _of(self, owner: int) -> list[_Axis]:
        return [axis for axis in self._axes if axis.owner == owner]

    def _value(self, tree: Syntax) -> Ratio:
        if tree.kind == "latent":
            values = self._automaton.shape.fixed[tree.value]
            (axis,) = self._of(tree.value)
            if values == tuple(range(values[0], values[0] + len(values))):
                return Ratio(add(axis.digit, number(values[0])))
            value = number(values[0])
            for z, other in enumerate(values[1:], 1):
                value = choice(axis.digit, "==", number(z), number(other), value)
            return Ratio(value)
        (accumulator,) = [each for each in self._automaton.accumulators if each.big == tree]
        segment = accumulator.segment
        if accumulator.operation == "+":
            return self._total(segment, accumulator.items)
        scale = math.lcm(*(item.denominator for item in (*accumulator.items, *_start(accumulator))))
        value = number(scale * _start(accumulator)[0])
        for level, items in _levels(accumulator):
            value = choice(self._total(segment, items).top, ">", ZERO, number(scale * level), value)
        return Ratio(value, number(scale))

    def _total(self, segment: Segment, items: Items) -> Ratio:
        """The sum of `items[z]` over the members, as a linear form in the digits and the length."""
        axes = self._of(segment.place)

        def where(digits: Sequence[int]) -> Rational:
            """The item of a state that adds just these digits."""
            return next(item for z, item in enumerate(items) if [axis.items[z] for axis in axes] == digits)

        base = where([0] * len(axes))
        pairs = [(base, self._lengths[segment])]
        pairs += [(where([int(other is axis) for other in axes]) - base, axis.digit) for axis in axes]
        scale = math.lcm(*(factor.denominator for factor, _ in pairs))
        total = linear([(scale * factor, term) for factor, term in pairs])
        return Ratio.of(Fraction(total.value, scale)) if total.op == NUMBER else Ratio(total, number(scale))


def tally_at_one_n(model: Model, own: Names) -> Tally | None:
    """Counts, if they have fewer places than the steps of the diagram would have lines."""
    automaton, function = model.combination and model.combination.automaton, model.function
    if not automaton or not function or model.threshold:
        return None
    lengths = {segment: number(len(segment.members)) for segment in automaton.shape.segments}
    try:
        tally = Tally(model, automaton, lengths, model.y_values, own)
    except NoPattern:
        return None
    if isinstance(function, Staircase):  # its own diagram is too large to be worth a look
        return tally if tally.counts.size.value <= MOVES else None
    lines = sum(len(moves) for moves, _ in groupby(layer.moves for layer in function.layers))
    return tally if tally.counts.size.value + _SETTING_UP < lines else None


def described(reduction: str, segment: Segment, items: Items) -> str:
    """For a comment, in ASCII: `any(zeta)`, or `sum(z >= 1 for z in generative)`."""
    name, values = identifier(segment.name, "group"), segment.values
    if items == values:
        return f"{reduction}({name})"
    tests: dict[Items, str] = {
        tuple(int(COMPARISONS[sign](own, value)) for own in values): f"z {sign} {value}"
        for sign in ("!=", "<=", ">=", "==")
        for value in values
    }
    listed = ", ".join(f"{value}: {item}" for value, item in zip(values, items, strict=True))
    return f"{reduction}({tests.get(items, f'{{{listed}}}[z]')} for z in {name})"


def _start(accumulator: Accumulator) -> Items:
    assert isinstance(accumulator.start, int | Fraction)
    return (accumulator.start,)


def _levels(accumulator: Accumulator) -> Iterator[tuple[Rational, Items]]:
    """The values that an extreme can move on to, the weakest first, each with the states that reach it."""
    (start,), items = _start(accumulator), accumulator.items
    if accumulator.operation == "*" and not set(items) <= {0, 1}:
        raise NoPattern("combine has to remember a product that grows with n")
    sign = 1 if accumulator.operation == "max" else -1
    for level in sorted({item for item in items if sign * item > sign * start}, reverse=sign < 0):
        yield level, tuple(int(sign * item >= sign * level) for item in items)


def _counted(accumulator: Accumulator) -> list[Items]:
    """The sums from which it follows."""
    return (
        [accumulator.items] if accumulator.operation == "+" else [items for _, items in _levels(accumulator)]
    )


def _basis(sums: Sequence[Items]) -> list[Items]:
    """Axes from which all the `sums` follow: one, if it leaves no gaps, or else a count of each kind."""
    shapes = set()
    for items in (items for items in sums if len(set(items)) > 1):
        low, second, *_ = sorted(set(items))
        steps = tuple(Fraction(item - low) / (second - low) for item in items)
        shapes.add(min(steps, tuple(max(steps) - step for step in steps)))
    if len(shapes) == 1 and set(only := next(iter(shapes))) == set(range(len(set(only)))):
        return [tuple(map(int, only))]
    kinds = list(zip(*sums, strict=True))
    return [tuple(int(kind == other) for other in kinds) for kind in list(dict.fromkeys(kinds))[1:]]
