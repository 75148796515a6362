"""Under max, the least largest error. Of the values that reach it, those with small squares are the natural ones."""

from collections.abc import Sequence

import numpy as np

from symgates.fit.descent import levelled
from symgates.fit.given import Given
from symgates.fit.search import Search
from symgates.fit.vectors import Array
from symgates.progress import tracked

TOLERANCE = 1e-7
_GRID = np.linspace(0, 1, 41)
_MOST_PROBES = 80
_SCANNED_CELLS = 2_000


class Minimax:
    def __init__(self, search: Search, given: Given) -> None:
        self._search, self._given, self._surface = search, given, search.surface

    def errors(self, points: Array) -> Array:
        """[cell, point]. They are infinite at a point that breaks an assumption."""
        given, region = self._given, self._search.region
        errors = abs(self._surface(points) - given.values[:, None])[given.known]
        return np.where(region.nearly_allows(points), errors, np.inf)

    def largest(self, point: Array) -> float:
        return float(self.errors(point[:, None]).max())

    def least(self, points: Sequence[Array]) -> tuple[Array, bool]:
        """With whether the solver has shown that no values do better, by more than the tolerance."""
        point = min(map(self._improved, points), key=self.largest)
        given, box = self._given, self._search.region.box
        floor, solver = 0.0, self._search.solver
        for probe in tracked(range(_MOST_PROBES if solver else 0), "bounding the error"):
            if (best := min(1, self.largest(point))) - floor <= 1.01 * TOLERANCE or solver is None:
                return self._settled(point), True
            # Descent has mostly reached the least, so every other probe aims just below it.
            aim = (best + floor) / 2 if probe % 2 else best - TOLERANCE
            reach = np.where(given.known, aim, 2)
            found = solver.within(given.values - reach, given.values + reach, point, box)
            if not isinstance(found, str):
                point = self._improved(found)
            elif found == "none":
                floor = aim
            else:
                break
        return self._settled(point), False

    def _improved(self, point: Array) -> Array:
        trial = levelled(self._surface, self._given.values, self._given.known, point)
        return min(point, trial, key=self.largest)

    def _settled(self, point: Array) -> Array:
        """Entries are flat in places, so each parameter is tried along its range before the descent."""
        cap, box = self.largest(point) + 1e-12, self._search.region.box

        def best(points: Array) -> Array:
            errors = self.errors(points)
            squares = np.where(errors.max(axis=0) <= cap + 1e-12, (errors**2).sum(axis=0), np.inf)
            return np.asarray(points[:, squares.round(14).argmin()])

        for place in range(len(point)) if len(self._surface) <= _SCANNED_CELLS else ():
            points = np.repeat(point[:, None], 1 + len(_GRID), axis=1)
            points[place, 1:] = np.clip(_GRID, box.low[place], box.high[place])
            point = best(points)
        trial = levelled(self._surface, self._given.values, self._given.known, point, cap)
        return best(np.column_stack([point, trial]))
