"""An automaton that accepts only the assignments whose products no other product of the event dominates.

Under max, the others add nothing. If the causes share no parameter, one product dominates another just when each
of its weights is at least as large. So a state is a pair of sets of nodes: those that the weights read so far
reach, and the rivals that larger weights reach. A path is dropped once the rivals accept all that it does.
"""

from collections.abc import Sequence
from functools import cache, reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from symgates.automaton.fold import Layer, unrolled

_WIDEST = 2000  # nodes in a layer, all pairs of which are compared
_MOST_STATES = 200_000

State = tuple[int, int]  # two sets of nodes as bits. With a node, each has all nodes that accept less.
_DROPPED = (0, 0)


class Letter(NamedTuple):
    """States of a latent variable that have one weight, and those that have a larger one."""

    states: tuple[int, ...]
    larger: tuple[int, ...]


class _TooMany(Exception):
    pass


def undominated(
    layers: Sequence[Layer], accepts: Sequence[bool], letters: Sequence[Sequence[Letter]]
) -> tuple[list[Layer], list[bool]] | None:
    """Layers that read `letters` from the same first nodes, and which last nodes accept. None if they are too many."""
    if max(len(layer.moves) for layer in layers) > _WIDEST:
        return None
    within = _inclusions(layers, accepts)
    visited = 0

    @cache
    def reached(level: int, nodes: int, states: tuple[int, ...]) -> int:
        found, moves = 0, layers[level].moves
        while nodes:
            node = nodes.bit_length() - 1
            found = reduce(or_, [within[level + 1][moves[node][state]] for state in states], found)
            nodes &= ~within[level][node]
        return found

    def step(level: int, state: State) -> list[State]:
        nonlocal visited
        if (visited := visited + 1) > _MOST_STATES:
            raise _TooMany
        own, rivals = state
        following = []
        for states, larger in letters[level]:
            ahead = reached(level, own, states)
            beaten = reached(level, rivals, states + larger) | reached(level, own, larger)
            following.append((ahead, beaten) if ahead & ~beaten else _DROPPED)
        return following

    try:
        found, ends = unrolled([(nodes, 0) for nodes in within[0]], [layer.latent for layer in layers], step)
    except _TooMany:
        return None
    return found, [end != _DROPPED for end in ends]


def _inclusions(layers: Sequence[Layer], accepts: Sequence[bool]) -> list[list[int]]:
    """For each node of each level, the bits of the nodes that accept something, and only what it accepts."""
    alive = np.array(accepts)
    within = alive[:, None] >= alive
    levels = [_bits(within & alive)]
    for layer in reversed(layers):
        targets = np.transpose(layer.moves)
        alive = alive[targets].any(axis=0)
        within = reduce(np.logical_and, [within[nodes][:, nodes] for nodes in targets])
        levels.append(_bits(within & alive))
    return levels[::-1]


def _bits(matrix: np.ndarray) -> list[int]:
    return [int.from_bytes(row.tobytes(), "little") for row in np.packbits(matrix, axis=1, bitorder="little")]
