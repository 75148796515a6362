"""From a point in floats to exact values with few digits."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import islice, takewhile
from operator import ne

import numpy as np

from symgates.algebra.relations import value_at
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import Rational, number, parameter
from symgates.derive.entries import derive_rows
from symgates.errors import InputError
from symgates.fit.given import Given
from symgates.fit.region import Values
from symgates.fit.search import Bands, Search
from symgates.fit.surface import Surface
from symgates.fit.vectors import Array
from symgates.model.gate import Model
from symgates.model.settings import Settings

Rounding = Callable[[float], Rational]

SHOWN = 6  # decimals of a value that fits only approximately
_REFITTED_CELLS = 100_000  # in all the fits that are made again with one more value fixed
_MOST_REFITS = 300
# multiples of the distance from a value to its rounding
_ACROSS = (1, 3, *(10**power - 1 for power in range(1, 16)))


def _decimal(places: int, value: float) -> Rational:
    return Fraction(round(value * 10**places), 10**places)


def _fraction(largest: int, value: float) -> Rational:
    return Fraction(value).limit_denominator(largest)


_SHORT: list[Rounding] = [partial(_decimal, places) for places in range(SHOWN + 1)]
_LONG: list[Rounding] = [partial(_decimal, places) for places in range(SHOWN + 1, 18)]


def as_point(values: Values) -> Array:
    return np.array(values, float)


def rounded(surface: Surface, point: Array, is_as_good: Callable[[Array], bool]) -> Values:
    """Six decimals, or as many more as the assumptions and the fit need."""
    allowed = None
    for rounding in (_SHORT[-1], *_LONG):
        if surface.region.allows(values := list(map(rounding, point.tolist()))):
            if is_as_good(as_point(values)):
                return values
            allowed = values
    if (found := allowed or surface.region.allowed_near(point)) is None:
        raise InputError(
            "no fractions near the best values meet the assumptions. Loosen them, as by two bounds for an equation."
        )
    return found


class Simplest:
    """Values with which `check` accepts every cell: the longest is as short as was found, and then each other one."""

    def __init__(self, search: Search, given: Given, bands: Bands, reaches: Array) -> None:
        """`reaches` is how far each parameter can move within the bands, at most."""
        self._search, self._given, self._bands, self._reaches = search, given, bands, reaches
        rows, sample = search.surface.sample
        ends = (own.reshape(-1, len(given.rows))[:, rows].ravel() for own in (bands.low, bands.high))
        self._tests = {sample: Bands(*ends), search.surface: bands}.items()
        self._refits = min(_MOST_REFITS, _REFITTED_CELLS // len(search.surface))
        # A fraction comes after the decimals that are no longer, since it could fit by coincidence.
        ratios = [partial(_fraction, largest) for largest in (100, 10**4, 10**7)]
        has_ratios = any(0 < value < 1 for value in given.exact.values())
        self._roundings: list[Rounding] = [
            *_SHORT,
            ratios[0],
            *_LONG[:4],
            *ratios[1 : 2 + has_ratios],
            *_LONG[4:],
        ]

    def near(self, points: Sequence[Array]) -> Values | None:
        """Rounding may bring a point into the bands. If the last is in them already, its values may move further."""
        is_inside = self._search.meet(self._bands, points[-1][:, None])[0]
        for count, rounding in enumerate(self._roundings):
            options: list[Values] = [list(map(rounding, point.tolist())) for point in points]
            if is_inside and rounding not in _LONG and not any(map(self._fits, options)):
                options = self._one_by_one(rounding, points[-1])
            for values in options:
                if self._fits(values) and self._is_accepted(values):
                    shorter = self._shortened(
                        values, [own for own in self._roundings[:count] if own not in _LONG]
                    )
                    return shorter if shorter == values or self._is_accepted(shorter) else values
        return None

    def _one_by_one(self, rounding: Rounding, point: Array) -> list[Values]:
        """Each value in turn, the best known first, with the others fitted again."""
        search, box, values = self._search, self._search.region.box, list(map(rounding, point.tolist()))
        if rounding not in _SHORT:  # the last chance, which the decimals must not have used up
            self._refits = max(self._refits, 4 * int(np.isinf(self._reaches).sum()))
        if (abs(as_point(values) - point) > self._reaches).any():
            return []
        for place in np.argsort(self._reaches, kind="stable").tolist():
            found = None
            for value in self._choices(rounding, point[place], is_free=np.isinf(self._reaches[place])):
                if found is None and self._refits > 0 and box.low[place] <= value <= box.high[place]:
                    values[place], narrower = value, box.holding(place, float(value), float(value))
                    found, self._refits = search.reach(self._bands, point, narrower), self._refits - 1
            if found is None:
                return []
            point, box = found, narrower
        return [values]

    def _choices(self, rounding: Rounding, value: float, is_free: bool) -> list[Rational]:
        """The nearest on either side. A free value is first tried short, since the others' digits hang on it."""
        nearest = rounding(value)
        across = (rounding(value + step * (value - nearest)) for step in _ACROSS)
        shorter = [own(value) for own in _SHORT[1:4]] if is_free and rounding not in _SHORT else []
        return list(dict.fromkeys([*shorter, nearest, *islice(filter(partial(ne, nearest), across), 1)]))

    def _shortened(self, values: Values, roundings: Sequence[Rounding]) -> Values:
        values = list(values)
        for place, value in enumerate(values):
            for own in takewhile(partial(ne, value), (rounding(float(value)) for rounding in roundings)):
                trial = [*values[:place], own, *values[place + 1 :]]
                if abs(float(own) - float(value)) <= self._reaches[place] and self._fits(trial):
                    values = trial
                    break
        return values

    def _fits(self, values: Values) -> bool:
        """Most values fail on the sample already."""
        surface, point = self._search.surface, as_point(values)[:, None]
        return all(bands.hold(own(point))[0] for own, bands in self._tests) and surface.region.allows(values)

    def _is_accepted(self, values: Values) -> bool:
        """Floats settle the cells that are well inside their bands, and exact arithmetic the others."""
        surface, given = self._search.surface, self._given
        cells, margins = surface.closely(values)
        low, high = given.bands
        if ((cells + margins < low) | (cells - margins > high)).any():
            return False
        (close,) = ((cells - margins < low) | (cells + margins > high)).nonzero()
        states, places = np.divmod(close, len(given.rows))
        rows = list(map(tuple, given.rows[places].tolist()))
        entries = derive_rows(with_values(surface.model, values), rows) if rows else {}
        found = (value_at(entries[row][y], {}) for row, y in zip(rows, states.tolist(), strict=True))
        return all(
            value is not None and given.accepts(cell, value)
            for cell, value in zip(close.tolist(), found, strict=True)
        )


def with_values(model: Model, values: Values) -> Model:
    """The gate in plain numbers."""
    algebra = Algebra(model.calculus)
    numbers = dict(zip(map(parameter, model.parameters), map(number, values), strict=True))
    weights = {weight: algebra.spell(algebra.rebuild(weight, numbers)) for weight in set(model.local_weights)}
    latents = [
        replace(own, rows=tuple(tuple(map(weights.__getitem__, row)) for row in own.rows))
        for own in model.latents
    ]
    formula = (
        replace(model, settings=Settings(numbers)).with_settings(model.formula) if model.formula else None
    )
    return replace(model, algebra=algebra, latents=tuple(latents), formula=formula)
