"""The least of a loss that has a gradient, from several starts, and when that is sure to be the least of all."""

from collections.abc import Callable
from operator import attrgetter

import numpy as np

from symgates.algebra.arithmetic import subtract
from symgates.algebra.terms import LOCAL, NUMBER, ONE, PARAMETER, subterms
from symgates.derive.operations import TIMES
from symgates.derive.plans import plan_of
from symgates.fit.descent import APART, Found, polished, roughly
from symgates.fit.freedom import NEAR
from symgates.fit.losses import Loss
from symgates.fit.surface import Rows, Surface
from symgates.fit.vectors import Array
from symgates.model.gate import Model

LossOn = Callable[[Rows, bool], Loss]  # over some of the rows, and whether a rough search is to use it

STARTS = 12
_STEPS, _LONE_STEPS = 30, 8  # a lone start has no rivals to be told from
_POLISHED, _POLISHED_CELLS = 3, 1000  # so many of the starts go on, or more while their cells are so few
_INWARDS = 0.02
_ON_THE_WAY = np.linspace(0.1, 0.9, 5)


def optima(surface: Surface, loss_on: LossOn, count: int = STARTS, is_rugged: bool = False) -> list[Found]:
    """Minima from the best of `count` starts, the least first.

    A loss that `is_rugged` has valleys that its rough form hides. If the surface is small, every start is polished.
    """
    rows, sample = surface.sample
    rough, loss, first = loss_on(rows, True), loss_on(slice(None), False), surface.region.starts(count)
    points, losses = roughly(sample, rough, first, _STEPS if count > 1 else _LONE_STEPS)
    points, found = points[:, np.argsort(losses, kind="stable")], list[Found]()
    tries_all = is_rugged and count > 1 and len(surface) * count <= _POLISHED_CELLS
    points = np.hstack([points[:, :_POLISHED], first]) if tries_all else points
    while points.size and len(found) < max(_POLISHED, _POLISHED_CELLS // len(surface)):
        start, points = points[:, 0], points[:, 1:]
        points = points[:, abs(points - start[:, None]).max(axis=0) > APART]
        if is_rugged or sample is not surface:  # an end may suit only the rough form, or only the sample
            start = inwards(surface, start)
        found.append(polished(surface, loss, start, known=found, on_sample=rough))
        if points.size and not surface.has_kinks and not tries_all:
            points = points[:, _are_beyond_a_hill(sample, rough, points, found[-1].point)]
    return sorted(found, key=attrgetter("loss")) or [polished(surface, loss, first[:, 0])]


def inwards(surface: Surface, point: Array) -> Array:
    """A little away from the ends, where a product of two zeros has no slope and would hold a descent."""
    return np.asarray(point + _INWARDS * (surface.region.middle - point))


def _are_beyond_a_hill(surface: Surface, loss: Loss, points: Array, minimum: Array) -> Array:
    """A point from which the straight way to a minimum never rises above its ends is in the same valley."""
    shares = np.array([0, *_ON_THE_WAY, 1])[:, None]
    ways = points[:, None] + shares * (minimum[:, None] - points)[:, None]
    losses = loss(surface(ways.reshape(len(minimum), -1)))[0].reshape(len(shares), -1)
    return np.asarray(losses[1:-1].max(axis=0) > np.maximum(losses[0], losses[-1]))


def tied(found: list[Found], tolerance: float) -> set[int]:
    """The parameters in which minima differ that are as good as the first."""
    best = found[0]
    rivals = [own for own in found if own.loss <= best.loss + tolerance]
    return {place for own in rivals for place in np.flatnonzero(_differ(own, best)).tolist()}


def is_stationary(surface: Surface, loss: Loss, point: Array, gram: Array) -> bool:
    """Whether no parameter gains by moving within its range."""
    cells, pullback = surface.with_pullback(point[:, None])
    values, adjoints = loss(cells)
    gradient = pullback(adjoints)[:, 0]
    steps = np.clip(point - gradient / np.maximum(np.diag(gram), 1e-300), *surface.region.box) - point
    return bool(-gradient @ steps <= 1e-6 * loss.unit(values[0]))


def has_one_peak(model: Model) -> bool:
    """Whether one of two entries is a product of parameters or their complements, each always in the same form.

    The log-likelihood is then concave in the logarithms of those factors.
    """
    if model.output.size != 2 or not model.is_plain or model.algebra.assumptions:
        return False
    for parts in (list(subterms([plan_of(model, y)])) for y in (0, 1)):
        if all(part.op in (TIMES, LOCAL) for part in parts):
            weights = {own for part in parts if part.op == LOCAL for own in model.weights(part.value)}
            bases = [
                own if own.op == PARAMETER else subtract(ONE, own) for own in weights if own.op != NUMBER
            ]
            if all(base.op == PARAMETER for base in bases) and len(set(bases)) == len(bases):
                return True
    return False


def _differ(first: Found, second: Found) -> Array:
    return np.asarray(abs(first.point - second.point) > 10 * NEAR)
