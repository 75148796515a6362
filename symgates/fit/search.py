"""Values that put each cell in a band: from the solver where it applies, and otherwise by descent."""

from functools import cached_property

import numpy as np
from scipy.linalg import null_space
from scipy.optimize import linprog

from symgates.fit.descent import polished
from symgates.fit.losses import Squares
from symgates.fit.region import Box
from symgates.fit.solving import Solver, solver_for
from symgates.fit.surface import Surface
from symgates.fit.vectors import Array

_MANY_CELLS = 200
_HOPELESS = 1.05  # half bands that a cell would still miss by
_CUTS, _WATCHED = 12, 10  # linear programs, and the worst cells that each adds for a parameter
_SLACK = 1e-12
_FLAT = 1e-12  # an eigenvalue of a curvature whose diagonal is 1


class Bands:
    """One from -1 to 2 asks nothing of its cell."""

    def __init__(self, low: Array, high: Array) -> None:
        self.low, self.high, self.known = low, high, high - low < 2
        self.middle, widths = (low + high) / 2, high - low
        narrowest = widths[self.known & (widths > 0)].min(initial=1e-6)
        self.weights = self.known * (2 / np.maximum(widths, narrowest)) ** 2

    def hold(self, cells: Array) -> Array:
        """At each point, as far as floats can tell."""
        return np.asarray(
            ((self.low[:, None] - _SLACK <= cells) & (cells <= self.high[:, None] + _SLACK)).all(axis=0)
        )


class Search:
    def __init__(self, surface: Surface) -> None:
        self.surface, self.region = surface, surface.region

    @cached_property
    def solver(self) -> Solver | None:
        return solver_for(self.surface)

    def meet(self, bands: Bands, points: Array) -> Array:
        """Which of the points are allowed and put each cell in its band."""
        return np.asarray(bands.hold(self.surface(points)) & self.region.nearly_allows(points))

    def reach(self, bands: Bands, start: Array, box: Box | None = None) -> Array | None:
        """Such a point in the box. Without the solver, only one near `start` is found."""
        point = self.approach(bands, start, box or self.region.box)
        return point if point is not None and self.meet(bands, point[:, None])[0] else None

    def approach(self, bands: Bands, start: Array, box: Box) -> Array | None:
        """The closest that was found, or None if the solver rules them all out."""
        point = np.clip(start, *box)
        if self.meet(bands, point[:, None])[0]:
            return point
        found = self.solver.within(bands.low, bands.high, point, box) if self.solver else "unknown"
        if not isinstance(found, str) or found == "none":
            return None if isinstance(found, str) else found
        is_large = len(self.surface) > _MANY_CELLS
        low, high = (bands.middle, bands.middle) if is_large else (bands.low, bands.high)
        loss = Squares(low[:, None], high[:, None], bands.weights[:, None])
        point, squares = polished(self.surface, loss, point, box)
        is_near = squares <= bands.known.sum()  # no cell in its band adds more than 1
        return self._centred(bands, point, box) if is_large and is_near else point

    def _centred(self, bands: Bands, point: Array, box: Box) -> Array:
        """By linear programs. Many bands leave too little room for a descent, and across it entries are linear."""
        scales, size, watched = np.sqrt(bands.weights), len(point), np.zeros(0, np.intp)
        for _ in range(_CUTS):
            misses = (self.surface.at(point) - bands.middle) * scales
            if (worst := abs(misses).max()) <= 1 + 1e-9:
                break
            watched = np.union1d(watched, np.argsort(-abs(misses))[: _WATCHED * size])
            slopes = np.vstack(list(self.surface.jacobian(point)))[watched] * scales[watched, None]
            units = 1 / np.maximum(abs(slopes).max(axis=0), 1)
            walls = np.vstack([slopes, -slopes, -self.region.normals(point)]) * units
            walls = np.column_stack([walls, -1.0 * (np.arange(len(walls)) < 2 * len(watched))])
            room = np.concatenate(
                [-misses[watched], misses[watched], self.region.slacks(point[:, None])[:, 0]]
            )
            bounds = [*((np.array(box) - point) / units).T, (0, None)]
            found = linprog(np.eye(size + 1)[-1], walls, room, bounds=bounds)
            if not found.success or found.fun > max(_HOPELESS, worst / 2):
                break
            point = np.clip(point + found.x[:size] * units, *box)
        return point


def spreads(gram: Array, normals: Array | None = None) -> Array:
    """The roots of the diagonal of its inverse. They are infinite for parameters that can move at no cost.

    With `normals`, the parameters move only along the planes that have these.
    """
    sizes = np.sqrt(np.diag(gram))
    sizes[sizes == 0] = 1
    scaled = gram / sizes / sizes[:, None]
    if normals is None or not normals.size:
        levels, axes = np.linalg.eigh(scaled)
    else:
        along = null_space(normals / sizes)
        levels, axes = np.linalg.eigh(along.T @ scaled @ along)
        axes = along @ axes
    is_flat = levels < _FLAT
    found = np.sqrt(axes[:, ~is_flat] ** 2 @ (1 / levels[~is_flat])) / sizes
    return np.where((axes[:, is_flat] ** 2).sum(axis=1) > 1e-8, np.inf, found)
