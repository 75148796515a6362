"""What a fit makes small. Each loss takes the cells at many points, [cell, point]."""

from typing import NamedTuple, Protocol

import numpy as np

from symgates.fit.vectors import Array


class Loss(Protocol):
    def __call__(self, cells: Array) -> tuple[Array, Array]:
        """Its value at each point, and its gradient in the cells."""

    def curvature(self, cells: Array) -> Array:
        """Its second derivative in each cell at one point."""

    def unit(self, value: float) -> float:
        """The size of a gain that matters, where it has this value."""


class Squares(NamedTuple):
    """Of the distance from each cell to its band. A cell that is not given weighs 0."""

    low: Array
    high: Array
    weights: Array

    def __call__(self, cells: Array) -> tuple[Array, Array]:
        misses = cells - (self.low if self.low is self.high else np.clip(cells, self.low, self.high))
        slopes = 2 * self.weights * misses
        return np.einsum("cb,cb->b", slopes, misses) / 2, slopes

    def curvature(self, cells: Array) -> Array:
        return np.asarray(2 * self.weights[:, 0])

    def unit(self, value: float) -> float:
        return value


def squares_of(numbers: Array) -> Squares:
    """Of the distance to these numbers, where NaN is a cell that is not given."""
    targets = np.nan_to_num(numbers)
    return Squares(targets, targets, 1.0 - np.isnan(numbers))


class Surprise:
    """Less the log-likelihood of `counts`, which has one for each cell.

    Below a cell's floor the logarithm goes on as a parabola, so that a step onto an impossible case is only costly.
    The parabola costs less than the logarithm. So a least point that is above all `floors` is the true one.
    """

    def __init__(self, counts: Array, floors: Array) -> None:
        self._seen = np.flatnonzero(counts)
        self._counts, self._floors = counts[self._seen], floors[self._seen, None]

    def __call__(self, cells: Array) -> tuple[Array, Array]:
        seen = cells.take(self._seen, axis=0)
        floored = np.maximum(seen, self._floors)
        logarithms, slopes = np.log(floored), 1 / floored
        if (seen < floored).any():
            below = np.maximum(seen / floored - 1, -1e6)
            logarithms, slopes = logarithms + below - below**2 / 2, slopes * (1 - below)
        adjoints = np.zeros_like(cells)
        adjoints[self._seen] = slopes * -self._counts[:, None]
        return -self._counts @ logarithms, adjoints

    def curvature(self, cells: Array) -> Array:
        curvature = np.zeros_like(cells)
        curvature[self._seen] = self._counts / np.maximum(cells[self._seen], self._floors[:, 0]) ** 2
        return curvature

    def unit(self, value: float) -> float:
        return 1 + value / 1000
