"""`combine` as accumulators that do not depend on n: a start, a step for each further cause, and a finish."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple, TypeVar

from symgates.algebra.semiring import Moves
from symgates.algebra.terms import Rational
from symgates.automaton.compile import Reading, Values, compile_in_order, finished, small_budget
from symgates.automaton.diagram import Diagrams, Node
from symgates.automaton.fold import Layer, unrolled
from symgates.automaton.function import Function
from symgates.automaton.saturation import Limit, Total, Unproved
from symgates.errors import LimitError
from symgates.notation.grounding import OPERATIONS
from symgates.notation.segments import Loop, NoPattern, Segment, Shape, substituted
from symgates.notation.syntax import Syntax

State = tuple[Total, ...]  # of the accumulators of one segment
Reached = TypeVar("Reached")

MOST_STATES = 64
UNBOUNDED = "combine has to remember a count that grows with n"


class Accumulator(NamedTuple):
    """Folds `items[z]` over the segment of the node `big`."""

    big: Syntax
    operation: str
    items: tuple[Rational, ...]
    start: Total
    limit: Limit | None = None

    @property
    def segment(self) -> Segment:
        loop: Loop = self.big.value
        return loop.segment

    @property
    def is_length(self) -> bool:
        return self.operation == "+" and set(self.items) == {1} and not self.limit

    def step(self, total: Total, z: int) -> Total:
        return (self.limit.add if self.limit else OPERATIONS[self.operation])(total, self.items[z])

    def within(self, limit: Limit) -> "Accumulator":
        if not all(isinstance(item, int) and item >= 0 for item in self.items):
            raise NoPattern(UNBOUNDED)
        return self._replace(start=limit.add(0, 0), limit=limit)


def reachable(
    starts: Iterable[Reached], step: Callable[[Reached], Iterable[Reached]]
) -> tuple[list[Reached], Moves]:
    """The states that `step` leads to from `starts`, nearest first, and the moves between their places."""
    states, moves = list(dict.fromkeys(starts)), []
    for state in states:
        following = list(step(state))
        states += [after for after in dict.fromkeys(following) if after not in states]
        if len(states) > MOST_STATES:
            raise NoPattern(f"it has to remember more than {MOST_STATES} different things")
        moves.append(tuple(map(states.index, following)))
    return states, moves


@dataclass(frozen=True)
class Automaton:
    """`finish` is what `combine` does with the accumulators and the fixed ζ."""

    shape: Shape
    finish: Syntax
    accumulators: Sequence[Accumulator]
    obstacle: str = ""  # why it has no `output`, where its states are endless or too many

    def of(self, segment: Segment) -> list[Accumulator]:
        return [own for own in self.accumulators if own.segment == segment]

    def start(self, segment: Segment) -> State:
        return tuple(own.start for own in self.of(segment))

    def step(self, segment: Segment, state: State) -> list[State]:
        """The next state, for each state of the next ζ."""
        pairs = list(zip(self.of(segment), state, strict=True))
        return [tuple(own.step(total, z) for own, total in pairs) for z in range(len(segment.values))]

    def layers(self, segment: Segment, members: Sequence[int]) -> tuple[list[Layer], list[State]]:
        """The moves over these members of a segment, and the states in which they end. It need not be finite."""
        return unrolled([self.start(segment)], members, lambda _, state: self.step(segment, state))

    @cached_property
    def tracks(self) -> dict[Segment, tuple[list[State], Moves]]:
        """The states of each segment, from its start on, and the moves between them."""
        segments = self.shape.segments
        return {
            segment: reachable([self.start(segment)], partial(self.step, segment)) for segment in segments
        }

    @cached_property
    def output(self) -> Function:
        """f for every n, over the fixed ζ and the state of each segment. To compile it is to prove the limits."""
        states = {segment: states for segment, (states, _) in self.tracks.items()}
        return self.over(states, small_budget(self.shape.order))

    def over(self, ends: Mapping[Segment, Sequence[State]], budget: int) -> Function:
        """`finish` as a function of the fixed ζ, and of which of its `ends` each segment comes to."""
        readings, columns = {}, {segment: zip(*states, strict=True) for segment, states in ends.items()}
        for number, own in enumerate(self.accumulators):
            reading = Reading(number, own.segment.place, next(columns[own.segment]))
            readings[own.big] = Syntax("accumulator", value=reading)
        values = {**self.shape.fixed, **{segment.place: states for segment, states in ends.items()}}
        return compile_in_order(substituted(self.finish, readings), values, self.shape.order, budget)

    def limited(self) -> "Automaton":
        """With the limits that `finish` asks of its sums, raised until they are proved. Otherwise `NoPattern`."""
        needs = {number: Limit() for number, own in enumerate(self.accumulators) if own.operation == "+"}
        while True:
            within = [own.within(needs[k]) if k in needs else own for k, own in enumerate(self.accumulators)]
            try:
                if (candidate := replace(self, accumulators=within)).output:
                    return candidate
            except LimitError:
                raise NoPattern("its accumulators and fixed parents have too many joint states") from None
            except Unproved as unproved:
                raised = needs | {number: needs[number].join(need) for number, need in unproved.needs.items()}
                if raised == needs:
                    raise NoPattern(UNBOUNDED) from None
                needs = raised

    def unrolled(self, values: Values) -> Function:
        """The diagram at the n at hand. No segment is empty, and the members of two never alternate in `values`."""
        output, order = self.output, list(values)
        levels = {place: level for level, place in enumerate(self.shape.order)}
        owners = {place: segment for segment in self.shape.segments for place in segment.members}
        lasts = {owners[place].place: place for place in order if place in owners}

        def step(level: int, state: tuple[Node, int]) -> list[tuple[Node, int]]:
            """A state is what remains of the output, and where the segment that is being read has come to."""
            (rest, reached), place = state, order[level]
            if (segment := owners.get(place)) is None:
                return [(child, reached) for child in output.moves(levels[place], rest)]
            targets = self.tracks[segment][1][reached]
            if place != lasts[segment.place]:
                return [(rest, target) for target in targets]
            children = output.moves(levels[segment.place], rest)
            return [(children[target], 0) for target in targets]

        diagrams = Diagrams(order)
        root = diagrams.unrolled((output.root, 0), range(len(order)), step, lambda end: end[0].value)
        return finished(diagrams, root, values)
