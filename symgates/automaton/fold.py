"""The fold: the weights of the paths through layers of moves, in any semiring."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import combinations
from typing import NamedTuple, TypeVar

from symgates.algebra.semiring import Mixer, Moves, Semiring

State = TypeVar("State", bound=Hashable)
Weight = TypeVar("Weight")


class Layer(NamedTuple):
    """Reads one latent variable: in its state z, it leads from a node to `moves[node][z]` of the next layer."""

    latent: int
    moves: Moves


def unrolled(
    starts: Sequence[State], latents: Sequence[int], step: Callable[[int, State], Iterable[State]]
) -> tuple[list[Layer], list[State]]:
    """The layers of an automaton, and the states in which it ends. `step(level, state)` has a state for each z."""
    layers, states = [], list(starts)
    for level, latent in enumerate(latents):
        places: dict[State, int] = {}
        moves = tuple(
            tuple([places.setdefault(after, len(places)) for after in step(level, state)]) for state in states
        )
        layers.append(Layer(latent, moves))
        states = list(places)
    return layers, states


def forward(
    semiring: Semiring[Weight],
    layers: Sequence[Layer],
    rows: Iterable[Sequence[Weight]],
    starts: Sequence[Weight],
) -> Sequence[Weight]:
    """The weight of reaching each node after the layers. `rows` has the weights of each layer's latent variable."""
    values = starts
    for layer, row in zip(layers, rows, strict=True):
        values = semiring.push_layer(row, layer.moves, values)
    return values


def backward(
    semiring: Mixer[Weight],
    layers: Sequence[Layer],
    rows: Sequence[Sequence[Weight]],
    ends: Sequence[Weight],
) -> Sequence[Weight]:
    """The weight of going on from each node of the first layer, where the nodes after the last are worth `ends`."""
    values = ends
    for layer, row in zip(reversed(layers), reversed(rows), strict=True):
        values = semiring.mix_layer(row, layer.moves, values)
    return values


def commute(first: Layer, second: Layer) -> bool:
    """Whether swapping the latent variables of two layers in a row changes nothing."""
    pairs = list(combinations(range(len(first.moves[0])), 2))
    return len(first.moves[0]) == len(second.moves[0]) and all(
        second.moves[targets[a]][b] == second.moves[targets[b]][a]
        for targets in first.moves
        for a, b in pairs
    )
