"""What a fit makes small. Each loss takes the cells at many points, [cell, point]."""

from typing import NamedTuple, Protocol

import numpy as np

from symgates.fit.vectors import Array


class Loss(Protocol):
    def __call__(self, cells: Array) -> tuple[Array, Array]:
        """Its value at each point, and its gradient in the cells."""

    def curvature(self, cells: Array) -> Array:
        """Its second derivative in each cell at one point, or what that is on average."""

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
    """Less the log-likelihood of `counts`, [state of Y, row].

    Below a cell's floor the logarithm goes on as a parabola, so that a step onto an impossible case is only costly.
    The parabola costs less than the logarithm. So a least point that is above all `floors` is the true one.
    """

    def __init__(self, counts: Array, floors: Array) -> None:
        self._totals, self._all_floors = np.tile(counts.sum(axis=0), len(counts)), floors.ravel()
        self._seen = np.flatnonzero(counts)
        self._counts, self._floors = counts.ravel()[self._seen], floors.ravel()[self._seen, None]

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
        """With the Jacobian, this gives Fisher's information, which guides a descent better than the observed one."""
        return np.asarray(self._totals / np.maximum(cells, self._all_floors))

    def unit(self, value: float) -> float:
        return 1 + abs(value) / 1000  # outside the assumptions an entry may pass 1
