"""The values of a gate's parameters that come closest to a table of numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from symgates.algebra.terms import Rational
from symgates.fit.descent import loss_at, polished
from symgates.fit.digits import SHOWN, Simplest, as_point, rounded
from symgates.fit.freedom import FAR, movable, nearness, ranges, same_cells
from symgates.fit.given import Given
from symgates.fit.losses import squares_of
from symgates.fit.minimax import Minimax
from symgates.fit.optimum import is_stationary, optima, tied
from symgates.fit.region import Values
from symgates.fit.search import Bands, Search, spreads
from symgates.fit.surface import surface_of
from symgates.fit.vectors import Array
from symgates.model.gate import Model


@dataclass(frozen=True)
class Estimate:
    """A value for each parameter. Those that are `undetermined` are one choice of many, and `unshown` ones any."""

    model: Model
    values: Mapping[str, Rational]
    undetermined: Sequence[str]
    unshown: Sequence[str]
    is_proved: bool  # to be the best there is


@dataclass(frozen=True)
class TableEstimate(Estimate):
    """`fitted` has the entries at its values. A parameter does as well anywhere in its range, if the others stay."""

    given: Given
    fitted: Array
    is_exact: bool
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    tnorms: Sequence[str] = ()  # those that fit as well, where the gate leaves its t-norm open

    @cached_property
    def residuals(self) -> Array:
        """Fitted less given, without the noise of floats. They are 0 in cells that are not given."""
        return np.asarray(((self.fitted - self.given.values) * self.given.known).round(15) + 0)

    @property
    def largest_error(self) -> float:
        return float(abs(self.residuals).max())

    @property
    def squared_error(self) -> float:
        return float(self.residuals @ self.residuals)


class TableFit:
    """The gate's calculus has a definite ⊗. With a `start`, no others are tried."""

    def __init__(self, model: Model, given: Given, start: Array | None = None) -> None:
        model = model.at_any_values()
        self._model, self._given, self._bands = model, given, Bands(*given.bands)
        self._search = Search(surface_of(model, given.rows))
        self._surface, self._squares = self._search.surface, squares_of(given.numbers.reshape(-1, 1))
        if start is None:
            self._found = optima(
                self._surface, lambda rows, _: squares_of(given.numbers[:, rows].reshape(-1, 1))
            )
        else:
            self._found = [polished(self._surface, self._squares, start)]

    @cached_property
    def best(self) -> TableEstimate:
        """Without the search for what is undetermined."""
        exact = self._exact()
        otherwise = self._least_largest if self._model.calculus.overlaps else self._least_squares
        values, is_proved = otherwise() if exact is None else (exact, True)
        named = dict(zip(self._model.parameters, values, strict=True))
        fitted = self._surface.at(as_point(values))
        return TableEstimate(self._model, named, (), (), is_proved, self._given, fitted, exact is not None)

    def estimate(self) -> TableEstimate:
        best, point = self.best, as_point(list(self.best.values.values()))
        places = sorted(self._loose(point))
        names = [self._model.parameters[place] for place in places]
        best = replace(best, undetermined=names, unshown=self._surface.unshown(names, self._given.known))
        return replace(best, ranges=self._ranges(point, places)) if self._model.calculus.overlaps else best

    def _loose(self, point: Array) -> set[int]:
        """Parameters that can move while the cells stay, that differ at an equal optimum, or that rounding hides."""
        search, reaches = self._search, self._reaches(point)
        suspects = np.flatnonzero(np.isinf(reaches) | self._surface.has_kinks).tolist()
        places = movable(
            search, same_cells(search, self._given.known, point), point, suspects, nearness(point)
        )
        if not self._model.calculus.overlaps:
            places |= tied(self._found, 1e-9 * self._found[0].loss + 1e-24)
        if self.best.is_exact:
            places |= movable(
                search, self._bands, point, sorted({*np.flatnonzero(reaches > FAR)} - places), FAR
            )
        return places

    def _exact(self) -> Values | None:
        best, bands = self._found[0], self._bands
        room = np.maximum(bands.high - self._given.values, self._given.values - bands.low)[bands.known]
        if best.loss > room @ room + 1e-20 and not self._search.solver:
            return None
        point = self._search.approach(bands, best.point, self._search.region.box)
        points = [best.point] if point is None or (point == best.point).all() else [best.point, point]
        return Simplest(self._search, self._given, bands, self._reaches(points[-1])).near(points)

    def _reaches(self, point: Array) -> Array:
        """How far each parameter can move while no cell moves by more than its band, if the entries were linear.

        What some of the rows allow is a bound too, and serves unless it leaves a parameter loose.
        """
        for rows, surface in (self._surface.sample, (slice(None), self._surface)):
            weights = self._bands.weights.reshape(-1, len(self._given.rows))[:, rows].ravel()
            reaches = 2 * np.sqrt(np.count_nonzero(weights)) * spreads(surface.gram(point, weights))
            if surface is self._surface or reaches.max(initial=0) < FAR:
                break
        return np.asarray(reaches)

    def _least_squares(self) -> tuple[Values, bool]:
        (point, loss), surface, squares = self._found[0], self._surface, self._squares
        values = rounded(surface, point, lambda own: loss_at(surface, squares, own) <= loss * (1 + 1e-6))
        is_convex = surface.is_affine and surface.region.is_box
        gram = surface.gram(point, squares.curvature(point)) if is_convex else None
        return values, gram is not None and is_stationary(surface, squares, point, gram)

    def _least_largest(self) -> tuple[Values, bool]:
        minimax = Minimax(self._search, self._given)
        point, is_proved = minimax.least([own.point for own in self._found])
        least = minimax.largest(point)
        values = rounded(self._surface, point, lambda own: minimax.largest(own) <= least + 5e-7)
        return values, not values or (is_proved and minimax.largest(as_point(values)) <= least + 5e-7)

    def _ranges(self, point: Array, places: list[int]) -> dict[str, tuple[float, float]]:
        """Where the fit is exact, rounding leaves every value a little room, which is not worth telling."""
        best, given, names = self.best, self._given, self._model.parameters
        reach = np.where(given.known, best.largest_error, 2)
        places = places if best.is_exact else list(range(len(point)))
        bands = Bands(given.values - reach, given.values + reach)
        ends = ranges(self._search, bands, point, places, SHOWN).tolist()
        return {
            names[k]: (low, high)
            for k, (low, high) in zip(places, ends, strict=True)
            if high - low > nearness(point)
        }
