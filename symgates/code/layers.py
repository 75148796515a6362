"""A gate's layers in the order of its table, and the places at which that table can be cut in two."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from symgates.algebra.semiring import Moves
from symgates.automaton.function import Function
from symgates.errors import LimitError
from symgates.model.gate import Latent, Model

MOVES = 2_000_000  # in all the layers of a fold
TABLE_ENTRIES = 2**36  # generated code does not even ask for more memory than this takes
_SPLIT_ROWS = range(1024, TABLE_ENTRIES)  # a smaller table gains nothing from a cut
_REORDERING_NODES = 50_000


class Cut(NamedTuple):
    """The layers before `layer` read only the parents before `parent`, and the other layers only the rest."""

    layer: int
    parent: int
    width: int  # the nodes at which the two halves meet
    front: int  # the rows of the first parents
    back: int  # the rows of the others


def parents_of(latent: Latent) -> list[int]:
    return [parent for parent, _ in latent.when] if latent.parent is None else [latent.parent]


def in_table_order(model: Model, function: Function) -> Function:
    """The function with its layers in the order of the parents, which allows cuts, unless that blows it up."""
    order = sorted(function.diagrams.order, key=lambda it: sorted(parents_of(model.latents[it])))
    if tuple(order) == function.diagrams.order or model.row_count not in _SPLIT_ROWS:
        return function
    try:
        reordered = function.reordered(order, _REORDERING_NODES)
    except LimitError:
        return function
    return reordered if len(reordered.nodes) <= 4 * len(function.nodes) else function


def moves_of(function: Function) -> list[Moves]:
    """The moves of each layer. The fold starts at node 0, and its last nodes are the states of Y."""
    if sum(len(layer.moves) * len(layer.moves[0]) for layer in function.layers) > MOVES:
        raise LimitError(f"the code would hold more than {MOVES:,} moves. Use fewer parents or states.")
    return [layer.moves for layer in function.layers]


def cuts_of(model: Model, latents: Sequence[Latent], moves: Sequence[Moves]) -> Iterator[Cut]:
    """Where the table is a product of two small ones: rows × nodes, and nodes × rows."""
    if model.row_count in _SPLIT_ROWS:
        read = [parents_of(latent) for latent in latents]
        ends = list(accumulate((max(it, default=-1) + 1 for it in read), max))
        starts = list(accumulate((min(it, default=len(model.parents)) for it in reversed(read)), min))[::-1]
        for layer in range(1, len(moves)):
            for parent in range(ends[layer - 1], starts[layer] + 1):
                front = math.prod(it.size for it in model.parents[:parent])
                cut = Cut(layer, parent, len(moves[layer]), front, model.row_count // front)
                if 8 * cut.width <= cut.front and 8 * cut.width <= cut.back:
                    yield cut
