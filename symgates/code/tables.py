"""Large tables over NumPy arrays, from a function `fold(x)` whose states may be arrays that broadcast.

`evaluate` runs these functions, and the target numpy copies those that its gate needs. So they use nothing but
each other and the names that such a module imports too.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as xp


def grid(sizes: tuple[int, ...]) -> tuple[Any, ...]:
    """Indices that broadcast, with their axes reversed: each parent then adds an outer loop."""
    return xp.indices(sizes[::-1], sparse=True)[::-1]


def fill_in_blocks(out: Any, fold: Callable[..., Any], turns: list[int]) -> None:
    """A block of rows at a time, to save memory. `turns` has the parents in the order that the fold reads them."""
    sizes = out.shape[:-1]
    outer = sum(math.prod(sizes[place + 1 :]) >= 32768 for place in range(len(sizes)))
    inner = [parent for parent in turns if parent >= outer]
    block = xp.empty((out.shape[-1], *[sizes[parent] for parent in inner[::-1]]))
    states, axes = grid(block.shape[:0:-1]), xp.argsort(inner)
    order = xp.arange(block.size).reshape(block.shape).T.transpose(*axes, -1).copy()
    for index in xp.ndindex(sizes[:outer]):
        for y, entry in enumerate(fold([*index, *[states[axis] for axis in axes]])):
            block[y] = entry
        block.take(order, out=out[index], mode="clip")  # as a transpose, whose short axes copy slowly


def fill_in_turns(out: Any, fold: Callable[..., Any], turns: list[int], fill: Callable[..., None]) -> None:
    """Fills a table that has the parents in the order of `turns`, and then puts them in their own."""
    turned, axes = xp.empty(out.transpose(*turns, -1).shape), xp.argsort(turns)
    fill(turned, lambda x, meet: fold([x[axis] for axis in axes], meet))
    out[...] = turned.transpose(*axes, -1)


def halves(out: Any, fold: Callable[..., Any], parent: int, width: int) -> tuple[Any, Any]:
    """The parents before `parent` and the others, folded apart. They meet at `width` nodes."""
    first, others = out.shape[:parent], (width, *out.shape[parent:-1])
    start, *states = grid(others)
    front, back = xp.empty((width, *first[::-1])), xp.empty((out.shape[-1], *others[::-1]))

    def meet(*nodes: Any) -> Any:
        for node, weight in enumerate(nodes):
            front[node] = weight
        return xp.eye(width).take(start, axis=1)

    for y, entry in enumerate(fold([*grid(first), *states], meet)):
        back[y] = entry
    return front.T.reshape(-1, width), back.T.reshape(width, -1)


def counted_halves(
    out: Any, fold: Callable[..., Any], parent: int, outcome: Any, plus: Any, by_state: Any
) -> tuple[Any, Any]:
    """The parents before `parent` and the others, each folded from counts of 0. The two counts then add up."""
    first, others, parts = out.shape[:parent], out.shape[parent:-1], list[Any]()

    def meet(counts: Any) -> Any:
        rows = counts.reshape(-1, counts.shape[-1])
        places = xp.arange(len(rows)).reshape(counts.shape[:-1])
        order = xp.broadcast_to(places, (others if parts else first)[::-1]).T.ravel()
        parts.append((reached := xp.flatnonzero(rows.any(0)), rows.T[reached].take(order, 1)))
        return xp.eye(1, counts.shape[-1])[0]

    fold([state[..., None] for state in (*grid(first), *grid(others))], meet)
    (starts, front), (steps, ends) = parts
    outcomes, nodes = xp.array([*map(outcome, range(starts[-1] + steps[-1] + 1))]), dict[Any, Any]()
    for weights, states in zip(front, map(tuple, outcomes[starts[:, None] + steps].tolist()), strict=True):
        nodes[states] = plus(nodes.get(states, 0), weights)  # counts with the same future are one node
    back = by_state(ends, xp.array([*nodes]), out.shape[-1])
    return xp.stack([*nodes.values()], -1), back.reshape(len(nodes), -1)


def sums(weights: Any, outcomes: Any, states: int) -> Any:
    """For each row of `outcomes`, the sum of the `weights` that it sends to each state."""
    return weights.T @ xp.eye(states)[outcomes]


def maxima(weights: Any, outcomes: Any, states: int) -> Any:
    """For each row of `outcomes`, the largest of the `weights` that it sends to each state."""
    largest = xp.zeros((len(outcomes), weights.shape[1], states))
    for block, row in zip(largest, outcomes, strict=True):
        for y in set(row.tolist()):
            block[:, y] = functools.reduce(xp.maximum, map(weights.__getitem__, xp.flatnonzero(row == y)))
    return largest


def join_by_sum(out: Any, front: Any, back: Any) -> None:
    """In tiles of 64 rows. On a larger product BLAS starts threads, which cost more than they save."""
    rows, end, step = out.reshape(len(front), -1), len(front) // 64 * 64, 4096 // len(back)
    firsts, tiles = (own[:end].reshape(-1, 64, own.shape[1]) for own in (front, rows))
    for part in (slice(start, start + step) for start in range(0, back.shape[1], step)):
        xp.matmul(firsts, back[:, part], tiles[..., part])
        xp.matmul(front[end:], back[:, part], rows[end:, part])


def join_by_product(out: Any, front: Any, back: Any) -> None:
    """Each row of the front holds a 1. Rows whose other weights are in proportion share their largest product."""
    blocks, ends, spare = list(out.reshape(len(front), -1)), list(back), xp.empty(back.shape[1])
    sure = front.argmax(1)
    others = xp.where(xp.eye(len(back))[sure], 0, front)
    scales = others.max(1)
    others /= xp.where(scales, scales, 1)[:, None]
    keys = ((others.view(xp.int64) + 64) >> 7).tolist()  # without the bits that rounding spoils
    last = None
    for row in sorted(range(len(front)), key=keys.__getitem__):
        block = blocks[row]
        if keys[row] != last:
            last, weights = keys[row], others[row].tolist()
            largest = ends[top := weights.index(max(weights))]
            for node, weight in enumerate(weights):
                if weight and node != top:
                    largest = xp.maximum(largest, xp.multiply(weight, ends[node], block), out=spare)
        xp.maximum(xp.multiply(scales.item(row), largest, block), ends[sure[row]], out=block)


def join_by_tnorm(out: Any, front: Any, back: Any, times: Callable[[Any, Any], Any]) -> None:
    room = len(front) // 4  # under a t-norm such as the minimum, few weights are distinct and so recur

    @functools.lru_cache(room if len(set(front[::5].flat)) <= room // 2 else 0)
    def through(weight: float, *nodes: int) -> Any:
        ends = functools.reduce(xp.maximum, map(back.__getitem__, nodes))
        return ends if weight == 1 else times(weight, ends)

    done: dict[Any, Any] = {}
    for block, weights in zip(out.reshape(len(front), -1), map(tuple, front.tolist()), strict=True):
        largest = done.setdefault(weights, block)
        if largest is block:
            top = max(weights)
            largest = through(top, *[node for node, weight in enumerate(weights) if weight == top])
            for node, weight in enumerate(weights):
                if 0 < weight < top:
                    largest = xp.maximum(largest, through(weight, node), out=block)
        block[:] = largest


def on_arrays(tnorm: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """The t-norm as it is if it works elementwise, and otherwise, like min, applied number by number."""
    try:
        is_elementwise = xp.shape(tnorm(xp.array([0.5, 1.0]), xp.array([1.0, 0.5]))) == (2,)
    except (TypeError, ValueError):
        is_elementwise = False
    return tnorm if is_elementwise else xp.vectorize(tnorm, otypes=[float])
