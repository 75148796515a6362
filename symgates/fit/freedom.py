"""Which parameters the numbers leave open. One is named only once other values are found that do as well."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from symgates.fit.search import Bands, Search
from symgates.fit.vectors import Array
from symgates.progress import tracked

NEAR = 1e-3  # values that differ by less count as one
FAR = 0.11  # what rounding may leave open, short of the first digit

_NEAREST, _SAME = 1e-6, 1e-13
_LEAPS, _LEAP = 2, 0.3  # and the share of the way to a starting point that each takes
_HALVINGS, _ENDS = 24, 12
_BATCH = 100_000  # cells


def nearness(point: Array) -> float:
    """Within which values count as one. Those of rare events lie closer together."""
    rooms = np.minimum(point, 1 - point)
    return float(np.clip(rooms[rooms > 0].min(initial=1) / 10, _NEAREST, NEAR))


def same_cells(search: Search, known: Array, point: Array) -> Bands:
    cells = search.surface.at(point)
    return Bands(np.where(known, cells - _SAME, -1), np.where(known, cells + _SAME, 2))


def movable(search: Search, bands: Bands, point: Array, suspects: list[int], distance: float) -> set[int]:
    """The parameters that can be that far from the point while every cell stays in its band.

    The solver tries them all. Descent tries the `suspects`, and then whatever moved along with them is known too.
    """
    box, found = search.region.box, set[int]()

    def note(other: Array) -> None:
        found.update(np.flatnonzero(abs(other - point) > 0.99 * distance).tolist())

    while (solver := search.solver) and (others := sorted(set(range(len(point))) - found)):
        outcome = solver.within(bands.low, bands.high, point, box, solver.apart(point, others, distance))
        if isinstance(outcome, str):
            if outcome == "none":
                return found
            break
        note(outcome)
        if found.isdisjoint(others):
            break
    for target in search.region.starts(_LEAPS).T if suspects[1:] else ():
        if not found.issuperset(suspects):  # the way back from a leap often moves them all at once
            leap = point.copy()
            leap[suspects] += _LEAP * (target - point)[suspects]
            other = search.reach(bands, leap)
            note(point if other is None else other)
    for place in tracked(suspects, "varying parameters", 2):
        for value in (point[place] + distance, point[place] - distance):
            if place not in found and box.low[place] <= value <= box.high[place]:
                other = search.reach(bands, point, box.holding(place, value, value))
                note(point if other is None else other)
    # A factor at 0 frees the others, and at the point itself no slope shows that.
    loose = sorted(found)
    ends = _moved_alone(search, bands, point, loose * 2, [*box.low[loose], *box.high[loose]])
    for end in islice(ends, _ENDS):
        others = sorted(set(range(len(point))) - found)
        for other in _moved_alone(
            search, bands, end, others * 2, [*end[others] - distance, *end[others] + distance]
        ):
            note(other)
    return found


def _moved(point: Array, places: Array | list[int], values: Array | list[float]) -> Array:
    """A copy of the point for each place, with that parameter at its value."""
    points = np.repeat(point[:, None], len(places), axis=1)
    points[places, range(len(places))] = values
    return points


def _moved_alone(
    search: Search, bands: Bands, point: Array, places: list[int], values: list[float]
) -> Iterator[Array]:
    """The point with one parameter at another value, for each such pair that keeps the cells in their bands."""
    (low, high), points = search.region.box, _moved(point, places, values)
    points = points[:, (low[places] <= values) & (values <= high[places])]
    size = max(1, _BATCH // len(search.surface))
    for batch in (points[:, start : start + size] for start in range(0, points.shape[1], size)):
        yield from batch[:, search.meet(bands, batch)].T


def ranges(search: Search, bands: Bands, point: Array, places: list[int], decimals: int) -> Array:
    """For each of these parameters, how low and how high it can go while the others stay. It is found by halving."""
    if not places:
        return np.zeros((0, 2))
    moved = np.repeat(places, 2)
    inside, outside = point[moved], np.transpose(search.region.box)[places].ravel()
    for step in range(_HALVINGS):
        middle = (inside + outside) / 2 if step else outside
        holds = search.meet(bands, _moved(point, moved, middle))
        inside, outside = np.where(holds, middle, inside), np.where(holds, outside, middle)
    # An end that is rounded has to be as good too, and at a threshold the limit itself is not.
    ends = inside.round(decimals)
    inwards = np.sign(point[moved] - ends) * ~search.meet(bands, _moved(point, moved, ends))
    return np.asarray((ends + inwards * 10.0**-decimals).round(decimals).reshape(-1, 2))
