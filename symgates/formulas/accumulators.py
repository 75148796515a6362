"""`combine` as accumulators that do not depend on n: a start, a step for each further cause, and a finish."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from symgates.algebra.terms import Rational
from symgates.automaton.compile import compile_function, latents_in
from symgates.errors import InputError
from symgates.formulas.expansion import OUTER, Loop, NoPattern, Segment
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
