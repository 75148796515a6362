"""Which latent variables an event cannot tell apart, and which of their states."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symgates.automaton.diagram import Node, nodes_of
from symgates.automaton.fold import Layer, unrolled
from symgates.automaton.function import Function

Cell = tuple[int, ...]  # states of a latent variable that have the same effect

_CAPS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32)


class Kind(NamedTuple):
    """Latent variables that may be swapped. `first` is one of them."""

    first: int
    cells: tuple[Cell, ...]


class Interchange(NamedTuple):
    """The layers of an event, whether it holds at each node after them, and the kind of each latent variable."""

    layers: list[Layer]
    holds: list[bool]
    kinds: dict[int, Kind]
    moves: list[NDArray[np.intp]]  # of each layer

    def cap(self, kind: Kind, most: int) -> int | None:
        """A count, up to `most`, past which the event does not heed how many of a kind are in each cell."""
        pairs = list(combinations([cell[0] for cell in kind.cells], 2))
        caps = (cap for cap in _CAPS if cap <= most)
        return next((cap for cap in caps if all(self._forgets(kind, a, b, cap) for a, b in pairs)), None)

    def _forgets(self, kind: Kind, a: int, b: int, cap: int) -> bool:
        """Whether the states a and b do the same once `cap` variables of the kind have taken each."""
        nodes, states = {0}, [a, b] * cap
        for latent, moves in self.layers:
            if self.kinds[latent] != kind:
                nodes = {target for node in nodes for target in moves[node]}
            elif states:
                state = states.pop()
                nodes = {moves[node][state] for node in nodes}
            else:
                return all(moves[node][a] == moves[node][b] for node in nodes)
        return True  # there are no more of the kind


def support_of(function: Function, event: Node) -> list[int]:
    """The latent variables that the event heeds, in the order of their layers."""
    return list(dict.fromkeys(function.diagrams.latent(node) for node in nodes_of(event) if node.children))


def layers_of(function: Function, event: Node, latents: Sequence[int]) -> tuple[list[Layer], list[bool]]:
    """A layer for each of the `latents`, which hold its support, and whether the event holds at each last node."""
    levels = {latent: level for level, latent in enumerate(function.diagrams.order)}
    layers, ends = unrolled(
        [event], latents, lambda place, node: function.moves(levels[latents[place]], node)
    )
    return layers, [end is function.diagrams.true for end in ends]


def interchange_in(function: Function, event: Node, most_kinds: int) -> Interchange | None:
    """None if no two latent variables may be swapped, or if they are of more kinds than that."""
    latents = support_of(function, event)
    layers, holds = layers_of(function, event, latents)
    kinds: dict[int, Kind] = {}
    for _ in range(most_kinds):
        place = next(place for place, latent in enumerate(latents) if latent not in kinds)
        cells: dict[tuple[int, ...], Cell] = {}
        for state, targets in enumerate(zip(*layers[place].moves, strict=True)):
            cells[targets] = (*cells.get(targets, ()), state)
        kinds |= dict.fromkeys(_alike(layers[place:]), Kind(latents[place], tuple(cells.values())))
        if len(kinds) == len(latents):
            break
    if len(kinds) < len(latents) or len(set(kinds.values())) == len(latents):
        return None
    return Interchange(layers, holds, kinds, [np.array(moves) for _, moves in layers])


def _alike(layers: Sequence[Layer]) -> list[int]:
    """The first layer's latent variable, and the later ones that may be swapped with it.

    Paths that differ in its state alone are followed in pairs. They must meet if the later one differs the other way.
    """
    first, *later = layers
    width, found = len(first.moves[0]), [first.latent]
    pairs = {
        (a, b, targets[a], targets[b]) for a, b in combinations(range(width), 2) for targets in first.moves
    }
    for latent, moves in later:
        if len(moves[0]) == width and all(moves[left][b] == moves[right][a] for a, b, left, right in pairs):
            found.append(latent)
        pairs = {
            (a, b, *after)
            for a, b, left, right in pairs
            for after in zip(moves[left], moves[right], strict=True)
        }
    return found
