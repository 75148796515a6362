"""The peaks of a likelihood. A logarithm is too steep near 0 for any step to get away, so each cell has a floor."""

from operator import attrgetter

import numpy as np

from symgates.fit.descent import Found, polished
from symgates.fit.losses import Surprise
from symgates.fit.optimum import inwards, optima
from symgates.fit.surface import Rows, Surface
from symgates.fit.vectors import Array

LEAST_LIKELY = 1e-280  # which leaves floats room for the slopes of a logarithm

_BELOW = 0.1  # the share of a cell at which its floor is put
_ROUGH_FLOOR = 1e-2
_UNLIKELY = 1e-6


def likeliest(surface: Surface, counts: Array, count: int) -> tuple[list[Found], Surprise]:
    """From `count` starts, the highest first, with the loss that they are minima of.

    A floor begins under its cell's share of the cases, and is lowered for as long as the best values leave the cell
    under it. Unless that cell is below `LEAST_LIKELY`, no floor has any say in the first peak.
    """
    seen, first = counts > 0, surface.at(surface.region.middle)
    floors = _BELOW * np.where(seen, counts, counts[seen].min()) / counts.sum()
    # Far under its floor a case pulls no more, and one with many causes would start there.
    are_unlikely = seen & (first > LEAST_LIKELY) & (first < _UNLIKELY)
    floors = np.where(are_unlikely, np.minimum(floors, _BELOW * first), floors)

    def loss_on(rows: Rows, is_rough: bool) -> Surprise:
        own = np.maximum(floors, _ROUGH_FLOOR * ~are_unlikely) if is_rough else floors
        return Surprise(*(cells.reshape(-1, len(surface.rows))[:, rows] for cells in (counts, own)))

    found = optima(surface, loss_on, count, is_rugged=True)
    while (are_low := seen & (floors > LEAST_LIKELY) & (surface.at(found[0].point) < floors)).any():
        floors[are_low] = np.maximum(_BELOW * floors[are_low] ** 1.3, LEAST_LIKELY)
        loss, points = loss_on(slice(None), False), [inwards(surface, own.point) for own in found]
        if surface.at(points[0])[seen].min() <= 0:  # on a flat stretch, so that only a new start gets away
            points += [*surface.region.starts(count).T]
        found = sorted((polished(surface, loss, point) for point in points), key=attrgetter("loss"))[:count]
    return found, loss_on(slice(None), False)
