"""A gate's rows and its table over NumPy arrays.

`evaluate` runs these classes, and the target numpy copies those that its gate needs. So they use nothing but
the names that templates/code/numpy.j2 defines too.
"""

import functools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Row = Sequence[Any]  # of numbers, or of arrays that broadcast
TNorm = Callable[[Any, Any], Any]

TABLE_ENTRIES = 2**36  # no more memory is asked for than this takes
BLOCK = 8192  # rows that stay in the cache


@dataclass
class ArrayKernel:
    """Runs a gate's own arithmetic over arrays. `assumed`, `local` and `results` take the parameters' values."""

    parameters: Sequence[str]
    assumptions: Sequence[str]
    shape: tuple[int, ...]  # of the table
    assumed: Callable[..., Row] | None
    local: Callable[..., list[list[Row]]]
    rows: Callable[[Any], Row]
    steps: Sequence[Callable[[Row, Row], Row]]
    results: Callable[..., Row] | None
    times: TNorm
    cut: tuple[int, ...]  # the step and the parent that open the second half, and the nodes between the two

    def distribution(self, x: Any, given: Row) -> Array:
        (values, sweep), (*sizes, outputs) = self.checked(given), self.shape
        local = self.local(*values)
        if x.ndim == 1:
            return self.write(np.empty((*sweep, outputs)), x.astype(int).tolist(), local, values)
        out = np.empty((*self.common("the rows of x and the arrays of values", x.shape[:-1], sweep), outputs))
        if sweep:
            return self.write(out, np.moveaxis(x.astype(np.intp), -1, 0), local, values, swept=True)
        x, flat = x.reshape(-1, len(sizes)), out.reshape(-1, outputs)
        blocks = [slice(start, start + BLOCK) for start in range(0, len(x), BLOCK)]
        if len(sizes) < 60 and math.prod(sizes) <= (4 if self.cut else 1) * len(x):  # quicker to look rows up
            entries = self.table(values).reshape(-1, outputs)
            strides = np.array([math.prod(sizes[place + 1 :]) for place in range(len(sizes))], float)
            for block in blocks:
                entries.take((x[block] @ strides).astype(np.intp), 0, flat[block], "clip")
        else:
            for block in blocks:
                self.write(flat[block], x[block].T.astype(np.intp, order="C"), local, values)
        return out

    def table(self, given: Row) -> Array:
        if (size := math.prod(self.shape)) > TABLE_ENTRIES:
            raise MemoryError("the table is too large to allocate; use distribution")
        values, sweep = self.checked(given)
        out = np.empty((*sweep, *self.shape))
        if not sweep:
            self.fill(out, values)
        elif size > 4096:
            swept = np.broadcast_arrays(*values)
            for index in np.ndindex(sweep):
                self.fill(out[index], [value[index] for value in swept])
        else:
            values = [value[..., None] if np.ndim(value) else value for value in values]
            x = np.indices(self.shape[:-1]).reshape(out.ndim - len(sweep) - 1, -1)
            flat = out.reshape(*sweep, x.shape[1], self.shape[-1])
            self.write(flat, x, self.local(*values), values, swept=True)
        return out

    def fill(self, out: Array, values: Row) -> None:
        """A block of rows at a time, so that nothing else is as large as the table."""
        sizes, local = self.shape[:-1], self.local(*values)
        outer = sum(math.prod(sizes[place + 1 :]) >= 4 * BLOCK for place in range(len(sizes)))
        block = np.empty(self.shape[outer:][::-1])
        grid, order = self.grid(sizes[outer:]), np.arange(block.size).reshape(block.shape).T.copy()
        for index in np.ndindex(sizes[:outer]):
            self.write(np.moveaxis(block, 0, -1), [*index, *grid], local, values)
            block.take(order, out=out[index], mode="clip")  # as block.T, whose short axes copy slowly

    def grid(self, sizes: Sequence[int]) -> tuple[Any, ...]:
        """Indices that broadcast, with their axes reversed: each parent then adds an outer loop."""
        return np.indices(sizes[::-1], sparse=True)[::-1]

    def checked(self, given: Row) -> tuple[Row, tuple[int, ...]]:
        """The parameters as floats, and the shape to which they broadcast."""
        values, shapes = list(given), set()
        for place, (name, value) in enumerate(zip(self.parameters, given, strict=True)):
            low = high = value
            if not isinstance(value, float):
                try:
                    values[place] = value = np.asarray(value, float)[()]
                except (TypeError, ValueError):
                    raise ValueError(f"{name} must be a number, or an array of them") from None
                low, high = (value.min(initial=0), value.max(initial=0)) if value.ndim else (value, value)
                shapes.add(value.shape)
            if not 0 <= low <= high <= 1:
                raise ValueError(f"{name} must lie in [0, 1], and is {high if low >= 0 else low}")
        sweep = self.common("the arrays of values", *shapes)
        for text, holds in zip(self.assumptions, self.assumed(*values) if self.assumed else (), strict=True):
            if not (holds.all() if isinstance(holds, np.ndarray) else holds):
                raise ValueError(f"the gate assumes {text}")
        return values, sweep

    def common(self, what: str, *shapes: tuple[int, ...]) -> tuple[int, ...]:
        try:
            return np.broadcast_shapes(*shapes) if any(shapes) else ()
        except ValueError:
            raise ValueError(f"{what} do not broadcast: their shapes are {sorted(shapes)}") from None

    def write(self, out: Array, x: Any, local: list[list[Row]], values: Row, swept: bool = False) -> Array:
        """Put the weight of each state y in out[..., y]."""
        rows: Iterable[Row] = self.selected(x, local, swept)
        rows = list(rows) if self.results else rows  # otherwise each is dropped after its step
        nodes = self.fold([1.0], self.steps, rows)
        for y, entry in enumerate(self.results(nodes, rows, *values) if self.results else nodes):
            out[..., y] = entry
        return out

    def selected(self, x: Any, local: list[list[Row]], swept: bool = False) -> Iterator[Row]:
        """The weights at x of each latent variable."""
        for table, row in zip(local, self.rows(x), strict=True):
            if not isinstance(row, np.ndarray):
                yield table[row]
            elif swept:
                cases = [row == k for k in range(len(table))]
                yield [np.select(cases, column) for column in zip(*table, strict=True)]
            else:
                yield list(np.array(table, float).T.take(row, axis=1))

    def fold(self, nodes: Row, steps: Sequence[Callable[[Row, Row], Row]], rows: Iterable[Row]) -> Row:
        for step, row in zip(steps, rows, strict=False):
            nodes = step(nodes, row)
        return nodes


class Halves(ArrayKernel):
    """Folds the first parents and the others apart, so that only their join is as large as the table."""

    def halves(self, values: Row) -> tuple[Array, Array]:
        """A row for each row of the first parents, and a column for each entry of the others."""
        step, parent, width = self.cut
        first, others = self.shape[:parent], (width, *self.shape[parent:-1])
        start, *states = self.grid(others)
        rows = self.selected([*self.grid(first), *states], self.local(*values))
        front, back = np.empty((width, *first[::-1])), np.empty((self.shape[-1], *others[::-1]))
        starts = list(np.eye(width).take(start, axis=1))
        for half, nodes, steps in (front, [1.0], self.steps[:step]), (back, starts, self.steps[step:]):
            for node, weight in enumerate(self.fold(nodes, steps, rows)):
                half[node] = weight
        return front.T.reshape(-1, width), back.T.reshape(width, -1)


class SumOfHalves(Halves):
    def fill(self, out: Array, values: Row) -> None:
        front, back = self.halves(values)
        # A few rows at a time: on a larger product BLAS starts threads, which cost more than they save.
        # Their number is odd, because rows whose length is a power of two collide in the cache.
        batch = max(k for k in range(1, 32, 2) if k == 1 or (len(front) % k == 0 and k * back.size <= 2**18))
        np.matmul(front.reshape(-1, batch, len(back)), back, out=out.reshape(-1, batch, back.shape[1]))


class MaximumOfHalves(Halves):
    def fill(self, out: Array, values: Row) -> None:
        front, back = self.halves(values)
        room = len(front) // 4  # under a t-norm such as the minimum, few weights are distinct and so recur

        @functools.lru_cache(room if len(set(front[::5].flat)) <= room // 2 else 0)
        def through(node: int, weight: float) -> Any:
            return back[node] if weight == 1 else self.times(weight, back[node])

        done: dict[Any, Array] = {}
        for block, weights in zip(out.reshape(len(front), -1), map(tuple, front.tolist()), strict=True):
            largest = done.setdefault(weights, block)
            if largest is block:
                terms = (through(node, weight) for node, weight in enumerate(weights) if weight)
                largest = next(terms)
                for term in terms:
                    largest = np.maximum(largest, term, out=block)
            block[:] = largest


def on_arrays(tnorm: TNorm) -> TNorm:
    """The t-norm as it is if it works elementwise, and otherwise, like min, applied number by number."""
    try:
        is_elementwise = np.shape(tnorm(np.array([0.5, 1.0]), np.array([1.0, 0.5]))) == (2,)
    except (TypeError, ValueError):
        is_elementwise = False
    return tnorm if is_elementwise else np.vectorize(tnorm, otypes=[float])
