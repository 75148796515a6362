"""The fold over arrays of floats for many rows and points, and its backward pass, which gives every derivative.

Rows repeat themselves in any few causes. So neighbouring layers are first folded once for each distinct part of a
row, into one latent variable whose states are the ways in which they can lead from nodes to nodes.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from symgates.algebra.arrays import Arrays
from symgates.algebra.semiring import Moves
from symgates.automaton.fold import Layer, backward, forward, unrolled
from symgates.derive.columns import distinct_rows
from symgates.fit.vectors import Array

_FEW_ROWS = 200  # which gain nothing from blocks
_DENSE = 4000  # entries of a matrix, which a sparse one would not repay
_NARROW = 32  # nodes
_WAYS = 16  # of a block, beside twice its nodes


class Floats(Arrays):
    zero, one = 0.0, 1.0

    def __init__(self, plus: Callable[[Any, Any], Any], times: Callable[[Any, Any], Any]) -> None:
        self._plus, self._times = plus, times


class Sums(Floats):
    """Sums of products. A narrow layer is one product of matrices, since calls cost more than its arithmetic."""

    def __init__(self) -> None:
        super().__init__(np.add, np.multiply)

    def push_layer(self, row: Any, moves: Any, before: Any) -> Any:
        if len(moves) > _NARROW:
            return super().push_layer(row, moves, before)
        products = row if before[0] is self.one else np.asarray(before)[:, None] * row
        return (moves.arrivals @ products.reshape(moves.targets.size, -1)).reshape(-1, *row.shape[1:])


class _Moves(tuple[Sequence[int], ...]):
    """Those of a layer, which are also kept as arrays."""

    @cached_property
    def targets(self) -> Array:
        return np.array(self)

    @cached_property
    def arrivals(self) -> Array:
        """Which move leads to which node."""
        return np.asarray(self.targets.ravel() == np.arange(self.targets.max() + 1)[:, None], float)


class Reading(NamedTuple):
    """A layer, with the place of each of its weights among the inputs: [state, local row]. Each row `picks` one."""

    layer: Layer
    places: Array
    picks: Array


class _Adjoints:
    """The backward pass under sum. A weight's derivative joins what reaches each node to what follows its move."""

    def __init__(self, reached: Sequence[Sequence[Array]]) -> None:
        self._reached, self.found = list(reached), list[Array]()

    def mix_layer(self, row: Sequence[Array], moves: Any, after: Any) -> Any:
        nodes, ahead = self._reached.pop(), after.take(moves.targets, axis=0)
        self.found.append(np.einsum("n...,nz...->z...", nodes, ahead) if self._reached else ahead[0])
        return np.einsum("z...,nz...->n...", row, ahead) if self._reached else after


class Stage:
    """Folds layers whose weights it takes from its inputs, [input, point]. It gives [node and row, point]."""

    def __init__(self, layers: Sequence[Layer], places: Array, inputs: int, nodes: int) -> None:
        self._layers = [Layer(latent, _Moves(moves)) for latent, moves in layers]
        self._places, self._inputs, self.nodes = places, inputs, nodes
        ends = accumulate((len(layer.moves[0]) for layer in layers), initial=0)
        self._spans = [slice(*pair) for pair in pairwise(ends)]

    def __len__(self) -> int:
        return int(self.nodes * self._places.shape[1])

    def run(self, semiring: Floats, inputs: Array) -> "Pass":
        weights = inputs.take(self._places, axis=0)
        rows: list[Any] = [weights[span] for span in self._spans]
        reached: list[Any] = [[semiring.one]]
        for layer, row in zip(self._layers, rows, strict=True):
            reached.append(forward(semiring, [layer], [row], reached[-1]))
        if len(ends := reached.pop()) < self.nodes or isinstance(ends, list):  # f may never give some states
            values = np.zeros((self.nodes, *weights.shape[1:]), inputs.dtype)
            for node, value in enumerate(ends):
                values[node] = value
        else:
            values = ends
        return Pass(self, rows, reached, values.reshape(len(self), -1))

    def adjoints(self, rows: Sequence[Any], reached: Sequence[Sequence[Any]], ends: Any) -> Array:
        """[weight, row, point], where the last nodes are worth `ends`."""
        adjoints = _Adjoints(reached)
        backward(adjoints, self._layers, rows, ends)
        return np.concatenate(adjoints.found[::-1])

    @cached_property
    def scatter(self) -> Any:
        """Adds up what belongs to one input."""
        size = self._places.size
        if size * self._inputs <= _DENSE:
            return np.asarray(self._places.ravel() == np.arange(self._inputs)[:, None], float)
        return csr_array((np.ones(size), self._places.ravel(), np.arange(size + 1)), (size, self._inputs)).T

    def jacobian(self, adjoints: Array) -> Any:
        """The same [weight, row, last node] as a sparse matrix over the inputs."""
        columns = np.tile(self._places.T.ravel(), self.nodes)
        starts = np.arange(len(self) + 1) * len(self._places)
        return csr_array((adjoints.T.ravel(), columns, starts), (len(self), self._inputs))


class Pass(NamedTuple):
    """A stage at some points: each layer's weights, what reaches its nodes, and the results."""

    stage: Stage
    rows: Sequence[Array]
    reached: Sequence[Sequence[Any]]
    values: Array

    def pulled_back(self, adjoints: Array) -> Array:
        """The gradient in the inputs, from that in the results."""
        points = adjoints.shape[1]
        found = self.stage.adjoints(self.rows, self.reached, adjoints.reshape(self.stage.nodes, -1, points))
        return np.asarray(self.stage.scatter @ found.reshape(-1, points))

    def jacobian(self) -> Any:
        """At its one point."""
        nodes = self.stage.nodes
        ends = np.broadcast_to(np.eye(nodes)[:, None], (nodes, len(self.values) // nodes, nodes))
        return self.stage.jacobian(self.stage.adjoints(self.rows, self.reached, ends))


def staged(readings: Sequence[Reading], inputs: int, outputs: int) -> list[list[Stage]]:
    """Levels of stages. The results of one level, one after another, are the inputs of the next."""
    count = len(readings[0].picks)
    blocks = list(_blocks(readings, max(32, count // 16))) if count >= _FEW_ROWS else []
    if not 1 < len(blocks) < len(readings):
        return [[_stage(readings, inputs, outputs)]]
    kinds: dict[tuple[Moves, ...], list[_Block]] = {}
    for block in blocks:  # those of one shape are folded side by side
        kinds.setdefault(tuple(reading.layer.moves for reading in block.inner), []).append(block)
    stages, outer, start = [], {}, 0
    for alike in kinds.values():
        places = np.hstack([_places(block.inner) for block in alike])
        ways = len(alike[0].layer.moves[0])
        stages.append(Stage([reading.layer for reading in alike[0].inner], places, inputs, ways))
        results = start + np.arange(len(stages[-1])).reshape(ways, -1)
        cuts = np.cumsum([len(block.inner[0].picks) for block in alike])
        for block, own in zip(alike, np.split(results, cuts[:-1], axis=1), strict=True):
            outer[block.layer.latent] = Reading(block.layer, own, block.picks)
        start += len(stages[-1])
    return [stages, [_stage([outer[block.layer.latent] for block in blocks], start, outputs)]]


class _Block(NamedTuple):
    """`inner` finds the way that each distinct part of a row takes, and `layer` moves by it."""

    inner: list[Reading]
    layer: Layer
    picks: Array


def _blocks(readings: Sequence[Reading], most_rows: int) -> Iterator[_Block]:
    start = 0
    while start < len(readings):
        nodes = len(readings[start].layer.moves)
        ways, inner, rows = [tuple(range(nodes))], list[Reading](), 1
        for layer, places, picks in readings[start:]:

            def step(_: int, way: tuple[int, ...], moves: Moves = layer.moves) -> Iterator[tuple[int, ...]]:
                return zip(*(moves[node] for node in way), strict=True)

            (own,), further = unrolled(ways, [layer.latent], step)
            rows *= places.shape[1]
            if inner and (rows > most_rows or len(further) > _WAYS + 2 * nodes):
                break
            ways = further
            inner.append(Reading(own, places, picks))
        parts, picks = distinct_rows([reading.picks for reading in inner])
        inner = [reading._replace(picks=part) for reading, part in zip(inner, parts, strict=True)]
        yield _Block(inner, Layer(start, tuple(zip(*ways, strict=True))), picks)
        start += len(inner)


def _places(readings: Sequence[Reading]) -> Array:
    return np.vstack([places.take(picks, axis=1) for _, places, picks in readings])


def _stage(readings: Sequence[Reading], inputs: int, nodes: int) -> Stage:
    return Stage([reading.layer for reading in readings], _places(readings), inputs, nodes)
