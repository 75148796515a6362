"""The weight of an event in one row, with the symmetry of its causes showing.

The causes fall into blocks of interchangeable ones. The event is a flag for each combination of the blocks' tallies,
and it is split one block at a time. No step tells two causes of a block apart, so neither does the result.
"""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from symgates.algebra.arithmetic import subtract
from symgates.algebra.expansion import TooLarge
from symgates.algebra.terms import NUMBER, ONE, ZERO
from symgates.automaton.diagram import Node
from symgates.derive.blocks import MOST_MENTIONS, Block, BlockWeights, Weights, is_complement
from symgates.derive.interchange import Interchange, Kind, interchange_in, support_of
from symgates.derive.laws import CASES, COMPLEMENT, INDEPENDENCE, NORMALISATION, Form
from symgates.derive.tallies import LOW_DEGREE, Counts, Flags, Tallies
from symgates.model.gate import Event, Model

_MOST_KINDS = 16  # of causes, by their part in the event or by their weights
_MOST_STATES = 8  # that one cause can take and the event tells apart
_MOST_TALLIES, _MOST_MOVES = 2_000_000, 600_000_000  # of all blocks together, and those times the causes
_KEPT_MOVES = 5000  # of a row, which the next event would ask for again


class _Shape(NamedTuple):
    """What causes must have in common for their weights to stand alike in an entry."""

    kind: Kind
    states: tuple[int, ...]  # one for each cell that it can take
    forms: tuple[tuple[bool, bool], ...]  # whether that cell's weight is 1, and whether it is a complement
    is_leak: bool


class _Members(NamedTuple):
    shape: _Shape
    latents: tuple[int, ...]
    block: Block


class Counting:
    """Weighs the events of a gate that has a function. Rows and events share what they can."""

    def __init__(self, model: Model) -> None:
        assert model.function is not None
        self._model, self._function = model, model.function
        self._weights = BlockWeights(model.algebra)
        self._causes: dict[tuple[int, int, Kind], tuple[_Shape, Weights]] = {}
        self._grouped: dict[Hashable, list[_Members]] = {}
        self._assignments: dict[Hashable, Callable[[int], Any]] = {}
        self._flags: dict[Hashable, Flags] = {}
        self._forms: dict[Hashable, Form] = {}

    def support(self, event: Node) -> list[int]:
        """The latent variables that the event heeds."""
        return self._model.remember((support_of, event), partial(support_of, self._function, event))

    def form(self, event: Node, rows: Sequence[int]) -> Form | None:
        """`rows` has a local row for each of the `support`. None if there is no symmetry to show, or no room."""
        model, causes = self._model, dict(zip(self.support(event), rows, strict=True))
        weights = {model.latents[latent].rows[row] for latent, row in causes.items()}
        doubtful = [row for row in weights if not {ZERO, ONE}.issuperset(row)]
        if len(doubtful) > _MOST_KINDS:
            return None
        if not model.calculus.takes_tnorm and {weight.op for row in doubtful for weight in row} == {NUMBER}:
            return None  # they come to one number in any form
        found = model.remember(
            (Interchange, event), partial(interchange_in, self._function, event, _MOST_KINDS)
        )
        if found is None:
            return None
        members = self._members(found, causes)
        blocks = tuple(block for shape, _, block in members if shape.states[1:])
        key = (event, *((shape, block.tallies) for shape, _, block in members))
        try:
            if key not in self._flags:
                self._flags[key] = self._holds(found, members)
            form = self._weighed(blocks, self._flags[key])
        except TooLarge:
            return None
        is_tied = any(block.is_tied for block in blocks)
        return form if is_tied or self._weights.length(form.term) <= MOST_MENTIONS else None

    def _members(self, found: Interchange, rows: dict[int, int]) -> list[_Members]:
        """A large block of tied causes is counted only as far as the event heeds."""
        if (key := (*found.kinds.items(), *rows.values())) not in self._grouped:
            self._grouped[key] = self._groups(found.kinds, rows)
        members = []
        for shape, latents, block in self._grouped[key]:
            size, states, _ = block.tallies
            if block.is_tied and size > LOW_DEGREE and states > 1:
                block = Block(Tallies(size, states, found.cap(shape.kind, size // states)), block.causes)
            members.append(_Members(shape, latents, block))
        return members

    def _groups(self, kinds: dict[int, Kind], rows: dict[int, int]) -> list[_Members]:
        """The small blocks first, so that the sums over many causes stand innermost."""
        causes = {latent: self._cause(latent, row, kinds[latent]) for latent, row in rows.items()}
        counts, groups = Counter(causes.values()), dict[tuple[_Shape, Weights], list[int]]()
        for latent, (shape, weights) in causes.items():
            groups.setdefault((shape, weights * (counts[shape, weights] > 1)), []).append(latent)
        members = []
        for (shape, tie), latents in groups.items():
            weights_of_each = (tie,) if tie else tuple(causes[latent][1] for latent in latents)
            block = Block(Tallies(len(latents), len(shape.states)), weights_of_each)
            members.append(_Members(shape, tuple(latents), block))
        return sorted(members, key=lambda own: (len(own.latents), own.shape))

    def _holds(self, found: Interchange, members: Sequence[_Members]) -> Flags:
        """Whether the event holds at each tally, with an axis for each block that has several."""
        lengths = [block.tallies.length for shape, _, block in members if shape.states[1:]]
        is_wide = any(len(shape.states) > _MOST_STATES for shape, _, _ in members)
        if is_wide or math.prod(lengths) > min(_MOST_TALLIES, _MOST_MOVES // len(found.layers)):
            raise TooLarge
        key = tuple((shape.states, latents, block.tallies) for shape, latents, block in members)
        if (states_of := self._assignments.get(key)) is None:
            states_of = _assignments(members, lengths)
            if math.prod(lengths) * len(found.layers) <= _KEPT_MOVES:
                states_of = self._assignments[key] = cache(states_of)
        nodes: Any = 0
        for (latent, _), moves in zip(found.layers, found.moves, strict=True):
            nodes = moves[nodes, states_of(latent)]
        flags: Flags = np.asarray(found.holds)[nodes]
        return flags

    def _cause(self, latent: int, row: int, kind: Kind) -> tuple[_Shape, Weights]:
        if (latent, row, kind) not in self._causes:
            cells = {cell[0]: self._model.weight(Event(latent, cell), row) for cell in kind.cells}
            cells = {state: weight for state, weight in cells.items() if weight is not ZERO}
            forms = tuple((weight is ONE, is_complement(weight)) for weight in cells.values())
            shape = _Shape(kind, tuple(cells), forms, self._model.latents[latent].is_leak)
            self._causes[latent, row, kind] = shape, tuple(cells.values())
        return self._causes[latent, row, kind]

    def _weighed(self, blocks: tuple[Block, ...], event: Flags) -> Form:
        key = (blocks, event.tobytes())
        if key in self._forms:
            return self._forms[key]
        if event.all() or not event.any():
            form = Form(ONE, (NORMALISATION,) * bool(blocks)) if event.all() else Form(ZERO)
        else:
            form = self._by_cases(blocks, event) if blocks[1:] else self._weights.of(blocks[0], event)
            if blocks[1:] and self._model.calculus.subtracts:
                term, laws = self._by_cases(blocks, ~event)
                if self._weights.length(term) < self._weights.length(form.term):
                    form = Form(subtract(ONE, term), (COMPLEMENT, *laws))
        return self._forms.setdefault(key, Form(form.term, tuple(dict.fromkeys(form.laws))))

    def _by_cases(self, blocks: tuple[Block, ...], event: Flags) -> Form:
        """The first block's tallies, grouped by what they leave of the event. Cases that may overlap are widened."""
        rests, pairs = event.reshape(len(event), -1), []
        compare = np.greater_equal if self._model.calculus.overlaps else np.equal
        for place in {rest.tobytes(): place for place, rest in enumerate(rests) if rest.any()}.values():
            case = np.all(compare(rests, rests[place]), axis=1)
            pairs.append((self._weighed(blocks[:1], case), self._weighed(blocks[1:], event[place])))
        is_product = any(ONE not in (first.term, rest.term) for first, rest in pairs)
        laws = [CASES] * (len(pairs) > 1) + [INDEPENDENCE] * is_product
        return Form(
            self._model.algebra.mix([(first.term, rest.term) for first, rest in pairs]),
            (*laws, *(law for pair in pairs for form in pair for law in form.laws)),
        )


def _assignments(members: Sequence[_Members], lengths: Sequence[int]) -> Callable[[int], Any]:
    """The state of a latent variable at each tally: a block's first causes take its first state, and so on."""
    axes = iter(np.indices(lengths, sparse=True))
    seats: dict[int, tuple[Counts, Counts, int]] = {}
    for shape, latents, block in members:
        ends = block.tallies.examples().cumsum(axis=1).T[:-1, next(axes) if shape.states[1:] else 0]
        states = np.array(shape.states)
        seats |= {latent: (states, ends, rank) for rank, latent in enumerate(latents)}

    def states_of(latent: int) -> Any:
        states, ends, rank = seats[latent]
        return states[(ends <= rank).sum(axis=0) if len(states) > 1 else 0]

    return states_of
