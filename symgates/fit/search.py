"""Values that put each cell in a band: from the solver where it applies, and otherwise by descent."""

from functools import cached_property

import numpy as np

from symgates.fit.descent import polished
from symgates.fit.losses import Squares
from symgates.fit.region import Box
from symgates.fit.solving import Solver, solver_for
from symgates.fit.surface import Surface
from symgates.fit.vectors import Array

_SLACK = 1e-12
_FLAT = 1e-12  # an eigenvalue of a curvature whose diagonal is 1


class Bands:
    """One from -1 to 2 asks nothing of its cell."""

    def __init__(self, low: Array, high: Array) -> None:
        self.low, self.high, self.known = low, high, high - low < 2
        widths = high - low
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
        box = box or self.region.box
        point = np.clip(start, *box)
        if self.meet(bands, point[:, None])[0]:
            return point
        if self.solver and not isinstance(
            found := self.solver.within(bands.low, bands.high, point, box), str
        ):
            return found
        if self.solver and found == "none":
            return None
        loss = Squares(bands.low[:, None], bands.high[:, None], bands.weights[:, None])
        point = polished(self.surface, loss, point, box).point
        return point if self.meet(bands, point[:, None])[0] else None


def spreads(gram: Array) -> Array:
    """The roots of the diagonal of its inverse. They are infinite for parameters that can move at no cost."""
    sizes = np.sqrt(np.diag(gram))
    sizes[sizes == 0] = 1
    levels, axes = np.linalg.eigh(gram / sizes / sizes[:, None])
    is_flat = levels < _FLAT
    found = np.sqrt(axes[:, ~is_flat] ** 2 @ (1 / levels[~is_flat])) / sizes
    return np.where((axes[:, is_flat] ** 2).sum(axis=1) > 1e-8, np.inf, found)
