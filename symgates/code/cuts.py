"""Where a gate's table can be cut in two, so that each half is folded over its own parents alone."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate
from typing import NamedTuple

from symgates.algebra.calculi import Calculus
from symgates.automaton.function import Function
from symgates.code.runtime import TABLE_ENTRIES
from symgates.code.tables import join_by_product, join_by_sum, join_by_tnorm
from symgates.errors import LimitError
from symgates.model.gate import Model
from symgates.notation.grounding import ground, latents_in

_FEWEST_ROWS = 1024  # a smaller table gains nothing from a cut
_ROWS_PER_NODE = 4  # in each half, at least
_REORDERING_NODES = 50_000
_MANY_NODES = 200


class Cut(NamedTuple):
    """The layers before `layer` read only the parents before `parent`, and the other layers only the rest.

    Where it has `turns`, that is the order of the parents in which this holds.
    """

    layer: int
    parent: int
    nodes: Sequence[int]  # at which the two halves meet
    front: int  # the rows of the first parents
    back: int  # the rows of the others
    turns: list[int]

    @property
    def width(self) -> int:
        return len(self.nodes)


def in_best_order(model: Model, function: Function) -> Function:
    """The function with its layers in the order of the parents, which allows cuts, unless that makes it far larger.

    Otherwise they may come in the order of their appearance in `combine`, which keeps together what it joins first.
    Leaks come first, or last if that takes fewer nodes.
    """
    order = list(function.diagrams.order)
    orders = [
        sorted(order, key=lambda own: sorted(model.latents[own].parents))
        if is_worth_cutting(model)
        else order
    ]
    if model.combination and is_worth_cutting(model) and len(function.nodes) > _MANY_NODES:
        orders.append(list(dict.fromkeys([*latents_in(ground(model.combination.tree, model.scope)), *order])))

    def size(candidate: Function) -> int:
        return len(candidate.nodes)

    def reordered(own: list[int]) -> Iterator[Function]:
        for each in dict.fromkeys(
            map(tuple, [own, sorted(own, key=lambda latent: model.latents[latent].is_leak)])
        ):
            with suppress(LimitError):
                yield function if list(each) == order else function.reordered(each, _REORDERING_NODES)

    candidates = [*(min(reordered(own), key=size, default=function) for own in orders), function]
    fewest = min(map(size, candidates))
    return next(own for own in candidates if size(own) <= 4 * fewest)


def turns_of(model: Model, order: Iterable[int]) -> list[int]:
    """The parents in the order in which these latent variables first read them."""
    read = [parent for latent in order for parent in model.sources[latent].parents]
    return list(dict.fromkeys([*read, *range(len(model.parents))]))


def cuts_of(model: Model, order: Sequence[int], nodes: Iterable[Sequence[int]]) -> list[Cut]:
    """Where the table is a product of two small ones: rows × nodes, and nodes × rows.

    The fold comes to each latent variable in `order` at its `nodes`.
    """
    if not is_worth_cutting(model):
        return []
    layers, own_order = list(nodes), list(range(len(model.parents)))

    def cuts(turns: list[int]) -> Iterator[Cut]:
        read = [list(map(turns.index, model.latents[latent].parents)) for latent in order]
        ends = list(accumulate((max(parents, default=-1) + 1 for parents in read), max))
        starts = list(accumulate((min(parents, default=len(turns)) for parents in read[::-1]), min))[::-1]
        for layer in range(1, len(layers)):
            for parent in range(ends[layer - 1], starts[layer] + 1):
                front = math.prod(model.sizes[own] for own in turns[:parent])
                back = model.row_count // front
                if _ROWS_PER_NODE * len(layers[layer]) <= min(front, back):
                    turned = sorted(turns[:parent]) + sorted(turns[parent:])
                    yield Cut(layer, parent, layers[layer], front, back, turned * (turned != own_order))

    return list(cuts(own_order)) or list(cuts(turns_of(model, order)))


def array_plan(
    calculus: Calculus, cuts: Sequence[Cut], counts: int = 0
) -> tuple[Callable[..., None], Cut | None]:
    """How NumPy joins the halves of the table, and where it cuts it. A row may carry so many `counts`."""

    def cost(cut: Cut) -> float:
        """Under max each row of the front costs a few calls, unless it repeats, as it seldom does under a product."""
        front, back = (200 if calculus.multiplies else 100, 4) if calculus.overlaps else (2, cut.width)
        joining = cut.width * (cut.front * front + cut.back * back + cut.front * cut.back / 20)
        return joining + 4 * counts * (cut.front + cut.back)

    if not calculus.overlaps:
        return join_by_sum, min(cuts, key=cost, default=None) if calculus.multiplies else None
    return join_by_product if calculus.multiplies else join_by_tnorm, min(cuts, key=cost, default=None)


def compiled_cut(cuts: Sequence[Cut]) -> Cut | None:
    """Where compiled code cuts the table. Each node of the back half takes a fold of its own."""

    def cost(cut: Cut) -> float:
        return cut.width * (cut.front + cut.back * cut.width + cut.front * cut.back / 100)

    return min((cut for cut in cuts if not cut.turns), key=cost, default=None)


def is_worth_cutting(model: Model) -> bool:
    return _FEWEST_ROWS <= model.row_count <= TABLE_ENTRIES // model.output.size
