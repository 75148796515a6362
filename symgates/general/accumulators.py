"""`combine` as accumulators that do not depend on n: a start, a step for each further cause, and a finish."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from symgates.algebra.terms import Rational
from symgates.errors import InputError
from symgates.general.expansion import OUTER, Loop, NoPattern, Segment
from symgates.model.combination import MIRRORED, compile_function, latents_in
from symgates.model.gate import Latent
from symgates.notation.grounding import OPERATIONS
from symgates.notation.syntax import Syntax, literal, node, walk

State = tuple[Rational, ...]

MOST_STATES = 64
UNBOUNDED = "combine has to remember a count that grows with n"
_OPERATORS = {"any": "max", "all": "min", "sum": "+", "prod": "*", "mul": "*", "max": "max", "min": "min"}


@dataclass(frozen=True)
class Accumulator:
    """Folds `items[z]` over a segment. A sum that has a `period` falls back by it on reaching `cap + period`."""

    big: Syntax
    operator: str
    items: tuple[Rational, ...]
    start: Rational
    cap: int = 0
    period: int = 0

    @property
    def segment(self) -> Segment:
        segment: Segment = self.big.value.segment
        return segment

    def step(self, value: Rational, z: int) -> Rational:
        result: Rational = OPERATIONS[self.operator](value, self.items[z])
        return self.cap + (result - self.cap) % self.period if self.period and result >= self.cap else result


def reachable(starts: Sequence[Any], step: Callable[[Any, int], Any], width: int) -> list[Any]:
    """The states that `step` leads to from `starts`, nearest first."""
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for state in found:
        found += [it for it in dict.fromkeys(step(state, z) for z in range(width)) if it not in seen]
        seen.update(found)
        if len(found) > MOST_STATES:
            raise NoPattern(f"it has to remember more than {MOST_STATES} different things")
    return found


def accumulator_of(big: Syntax) -> Accumulator:
    loop, (item,) = big.value, big.args
    if (
        loop != Loop(loop.segment)
        or set(latents_in(item)) - {OUTER}
        or any(it.kind == "big" for it in walk(item))
    ):
        raise NoPattern("what it takes from one parent depends on the others")
    values = loop.segment.like.values
    item = node("compare", item, literal(0), text="!=") if big.text in ("any", "all") else item
    try:
        function = compile_function(item, {OUTER: values}, [OUTER])
    except InputError as error:
        raise NoPattern("what it takes from a parent depends on n or on the parent's position") from error
    items = tuple(function.at({OUTER: z}) for z in range(len(values)))
    if None in items:
        raise NoPattern("it divides by 0 for some state of ζ")
    starts = {"any": 0, "all": 1, "sum": 0, "max": min(items), "min": max(items)}
    return Accumulator(big, _OPERATORS[big.text], items, starts.get(big.text, 1))


def neutral(
    own: Accumulator, everyone: Sequence[Accumulator], finish: Syntax, fixed: Mapping[int, Latent]
) -> Accumulator:
    """A max or min over a segment that may be empty has to start where it cannot beat what stands beside it."""
    name = own.big.text
    if name not in ("max", "min") or own.segment.least:
        return own
    limits = Limits({it.big: it for it in everyone}, fixed)
    calls = [it for it in walk(finish) if it.kind == "call" and it.text == name and own.big in it.args]
    ranges = [limits.range(arg) for call in calls for arg in call.args]
    ends = [own.start, *(bounds[name == "min"] for bounds in ranges)]
    return replace(own, start=min(ends) if name == "max" else max(ends))


class Limits:
    """Finds how much of each sum matters: its remainder under %, and its value up to what it is compared with."""

    def __init__(self, accumulators: Mapping[Syntax, Accumulator], fixed: Mapping[int, Latent]) -> None:
        self._fixed = fixed
        self._accumulators = accumulators
        self._caps: dict[Syntax, int] = {}
        self._periods: dict[Syntax, int] = {}

    def bounds(self, finish: Syntax) -> bool:
        try:
            self.range(finish)
        except NoPattern:
            return False
        return True

    def applied(self, it: Accumulator) -> Accumulator:
        return (
            replace(it, cap=self._caps.get(it.big, 0), period=self._periods.get(it.big, 1))
            if self._grows(it.big)
            else it
        )

    def _grows(self, tree: Syntax) -> bool:
        return tree.kind == "big" and self._accumulators[tree].operator == "+"

    def range(self, tree: Syntax) -> tuple[Rational, Rational]:
        """Bounds on an expression, if every sum in it is used only in a way that forgets."""
        kind, args = tree.kind, tree.args
        if kind == "number":
            return tree.value, tree.value
        if kind in ("compare", "and", "or", "not"):
            for difference in [node("+", args[0], node("neg", args[1]))] if kind == "compare" else args:
                self._saturate(difference, tree.text or "!=")
            return 0, 1
        if kind == "if":
            self._saturate(args[0], "!=")
            args = args[1:]
        elif (
            kind == "%" and args[1].kind == "number" and isinstance(args[1].value, int) and args[1].value > 0
        ):
            for big, scale in self._linear(args[0])[0]:
                if not all(isinstance(it, int) for it in (scale, *self._accumulators[big].items)):
                    raise NoPattern(UNBOUNDED)
                self._periods[big] = math.lcm(self._periods.get(big, 1), args[1].value)
            return 0, args[1].value
        elif kind == "call" and tree.text == "min" and len(args) == 2:
            total, ceiling = sorted(args, key=lambda arg: not self._linear(arg)[0])
            sums, low, _ = self._linear(total)
            if sums and all(scale > 0 for _, scale in sums):
                self._saturate(node("+", total, node("neg", ceiling)), ">=")
                least, most = self.range(ceiling)
                return min(low, least), most
        elif kind == "latent":
            values = self._fixed[tree.value].values
            return min(values), max(values)
        elif kind == "big":
            it = self._accumulators[tree]
            if it.operator == "+" or (it.operator == "*" and not set(it.items) <= {-1, 0, 1}):
                raise NoPattern(UNBOUNDED)
            return min(it.start, *it.items), max(it.start, *it.items)
        return _combined(tree, [self.range(arg) for arg in args])

    def _linear(
        self, tree: Syntax, scale: Rational = 1
    ) -> tuple[list[tuple[Syntax, Rational]], Rational, Rational]:
        """The sums in a linear expression with their coefficients, and bounds on the rest of it."""
        if self._grows(tree):
            return [(tree, scale)] if scale else [], 0, 0
        if tree.kind == "neg":
            return self._linear(tree.args[0], -scale)
        factors = [arg for arg in tree.args if arg.kind != "number"]
        if tree.kind in ("*", "·", "juxtaposed") and len(factors) == 1:
            return self._linear(
                factors[0], scale * math.prod(it.value for it in tree.args if it.kind == "number")
            )
        if tree.kind != "+":
            low, high = sorted(scale * end for end in self.range(tree))
            return [], low, high
        sums, lows, highs = zip(*(self._linear(arg, scale) for arg in tree.args), strict=True)
        return [pair for part in sums for pair in part], sum(lows), sum(highs)

    def _saturate(self, difference: Syntax, relation: str) -> None:
        """Once any one sum outweighs the bounded rest, the comparison with 0 can no longer change."""
        sums, low, high = self._linear(difference)
        if sums and all(scale < 0 for _, scale in sums):
            sums, low, relation = [(big, -scale) for big, scale in sums], -high, relation.translate(MIRRORED)
        for big, scale in sums:
            if scale < 0 or not all(
                isinstance(item, int) and item >= 0 for item in self._accumulators[big].items
            ):
                raise NoPattern(UNBOUNDED)
            needed = Fraction(-low) / scale
            cap = math.ceil(needed) if relation in (">=", "<") else math.floor(needed) + 1
            self._caps[big] = max(cap, self._caps.get(big, 0))


def _combined(tree: Syntax, ranges: list[tuple[Rational, Rational]]) -> tuple[Rational, Rational]:
    lows, highs = [low for low, _ in ranges], [high for _, high in ranges]
    sizes = [max(-low, high) for low, high in ranges]
    if tree.kind == "+":
        return sum(lows), sum(highs)
    if tree.kind == "neg":
        return -highs[0], -lows[0]
    if tree.kind == "if" or tree.text in ("max", "min"):
        return min(lows), max(highs)
    if tree.kind in ("*", "·", "juxtaposed") or tree.text == "abs":
        return 0 if min(lows) >= 0 else -math.prod(sizes), math.prod(sizes)
    if tree.kind in ("//", "/") and lows[1] >= 1:
        return min(0, math.floor(lows[0])), max(0, highs[0])
    raise NoPattern(UNBOUNDED)
