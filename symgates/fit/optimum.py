"""The least of a loss that has a gradient, from several starts, and when that is sure to be the least of all."""

from collections.abc import Callable

import numpy as np

from symgates.algebra.arithmetic import subtract
from symgates.algebra.terms import LOCAL, NUMBER, ONE, PARAMETER, subterms
from symgates.derive.operations import TIMES
from symgates.derive.plans import plan_of
from symgates.fit.descent import Found, polished, roughly, starts
from symgates.fit.freedom import NEAR
from symgates.fit.losses import Loss
from symgates.fit.surface import Surface, surface_of
from symgates.fit.vectors import Array
from symgates.model.gate import Model

Rows = Array | slice
LossOn = Callable[[Rows, bool], Loss]  # over some of the rows, and whether a rough search is to use it

STARTS = 12
_SAMPLED_CELLS, _ROWS_FOR_EACH = (
    400,
    8,
)  # of a large table, on which the starts are compared; and for each parameter
_STEPS = 40
_POLISHED, _POLISHED_CELLS = 3, 1000  # so many of the starts go on, or more while their cells are so few
_INWARDS = 0.02
_APART = 0.05  # rough points that are nearer lead to one minimum


def optima(surface: Surface, loss_on: LossOn, count: int = STARTS) -> list[Found]:
    """Minima from the best of `count` starts, the least first."""
    model, size = surface.model, len(surface.rows)
    wanted = max(_SAMPLED_CELLS // model.output.size, _ROWS_FOR_EACH * len(model.parameters))
    rows: Rows = np.random.default_rng(0).permutation(size)[:wanted] if size > 2 * wanted else slice(None)
    sample = surface if isinstance(rows, slice) else surface_of(model, surface.rows[rows])
    points, losses = roughly(sample, loss_on(rows, True), starts(surface.region, count), _STEPS)
    chosen: list[Array] = []
    for point in points.T[np.argsort(losses, kind="stable")]:
        if len(chosen) < max(_POLISHED, _POLISHED_CELLS // len(surface)) and all(
            abs(point - other).max(initial=0) > _APART for other in chosen
        ):
            chosen.append(point)
    if (
        sample is not surface and chosen[1:]
    ):  # the others go on only if they end elsewhere and do as well there
        ends = sorted((polished(sample, loss_on(rows, False), point) for point in chosen), key=_loss)
        margin = 0.2 * loss_on(rows, False).unit(ends[0].loss) + 1e-20
        rivals = [own for own in ends if own.loss <= ends[0].loss + margin and _differ(own, ends[0]).any()]
        chosen = [own.point for own in (ends[0], *rivals)]
    if sample is not surface:  # the other rows may be impossible at an end that suits the sample
        chosen = [point + _INWARDS * (starts(surface.region, 1)[:, 0] - point) for point in chosen]
    return sorted((polished(surface, loss_on(slice(None), False), point) for point in chosen), key=_loss)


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


def _loss(found: Found) -> float:
    return found.loss


def _differ(first: Found, second: Found) -> Array:
    return np.asarray(abs(first.point - second.point) > 10 * NEAR)
