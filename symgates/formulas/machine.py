"""A gate as a machine that reads its causes one at a time."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any

from symgates.automaton.compile import compile_function
from symgates.automaton.function import Function
from symgates.errors import InputError
from symgates.formulas.accumulators import Accumulator, State, accumulator_of, reachable
from symgates.formulas.expansion import NoPattern, Segment, Shape
from symgates.formulas.saturation import Limits, neutral, with_merged_sums
from symgates.model.gate import Model
from symgates.notation.syntax import Syntax, literal, walk

MOST_CASES = 3000


class Machine:
    """The accumulators of a gate, and `finish`: what `combine` does with their values and the fixed ζ."""

    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self._finishes: dict[State, Function] = {}
        try:
            finish = shape.expand(shape.model.keys["combine"])
        except InputError as error:
            raise NoPattern("it uses the parents in a way that depends on how many there are") from error
        if not any(it.kind == "big" for it in walk(finish)):
            raise NoPattern("combine names each parent, so it does not say what a further one would do")
        for candidate in (finish, with_merged_sums(finish)):  # merging helps only if it ends the growth
            self.finish = candidate
            self.accumulators, self.is_finite = _accumulators(candidate, shape)
            if self.is_finite:
                return
        self.finish, self.accumulators = finish, _accumulators(finish, shape)[0]

    def of(self, segment: Segment) -> list[Accumulator]:
        return [it for it in self.accumulators if it.segment == segment]

    def start(self, segment: Segment) -> State:
        return tuple(it.start for it in self.of(segment))

    def step(self, segment: Segment, state: State, z: int) -> State:
        return tuple(it.step(value, z) for it, value in zip(self.of(segment), state, strict=True))

    def states(self, segment: Segment) -> list[State]:
        return sorted(
            reachable(
                [self.start(segment)], lambda it, z: self.step(segment, it, z), len(segment.like.values)
            )
        )

    def outcomes(self) -> set[Any]:
        """The values that a finite machine takes at one n or another."""
        choices = [
            *map(self.states, self.shape.segments),
            *(range(len(it.values)) for it in self.shape.fixed.values()),
        ]
        if math.prod(map(len, choices)) > MOST_CASES:
            raise NoPattern("its accumulators and fixed parents have too many joint states")
        count = len(self.shape.segments)
        return {
            self.outcome(choice[:count], dict(zip(self.shape.fixed, choice[count:], strict=True)))
            for choice in itertools.product(*choices)
        }

    def outcome(self, states: Sequence[Any], fixed: Mapping[int, Any], sized: Model | None = None) -> Any:
        """The value of `combine` at each segment's state and each fixed ζ's. `sized` gives n, if it uses n."""
        values: dict[Syntax, Syntax] = {}
        for segment, state in zip(self.shape.segments, states, strict=True):
            values |= {it.big: literal(value) for it, value in zip(self.of(segment), state, strict=True)}
        for size in (it for it in walk(self.finish) if it.kind == "size") if sized else ():
            values[size] = literal(sum(_length(item, sized) for item in size.value))
        key = tuple(it.value for it in values.values())
        if key not in self._finishes:
            latents = self.shape.fixed
            tree = substituted(self.finish, values)
            self._finishes[key] = compile_function(
                tree, {k: it.values for k, it in latents.items()}, list(latents)
            )
        return self._finishes[key].at(fixed)


def _accumulators(finish: Syntax, shape: Shape) -> tuple[list[Accumulator], bool]:
    """Those of an expression, and whether they have finitely many states."""
    found = [accumulator_of(big) for big in dict.fromkeys(it for it in walk(finish) if it.kind == "big")]
    found = [neutral(it, found, finish, shape.fixed) for it in found]
    limits = Limits({it.big: it for it in found}, shape.fixed)
    return ([limits.applied(it) for it in found], True) if limits.bounds(finish) else (found, False)


def _length(item: Syntax, model: Any) -> int:
    """How many latent variables an item of an open list stands for."""
    if item.kind != "tail":
        return 1
    return len(model.scope[item.value.segment.name].args[item.value.segment.skip :])


def substituted(tree: Syntax, replacements: Mapping[Syntax, Syntax]) -> Syntax:
    if tree.kind in ("big", "size", "latent") and tree in replacements:
        return replacements[tree]
    return tree._replace(args=tuple(substituted(arg, replacements) for arg in tree.args))
