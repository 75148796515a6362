"""SciPy's optimisers on a loss over a surface: roughly from many starts at once, and then to the last digit."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import Bounds, minimize

from symgates.fit.losses import Loss
from symgates.fit.region import Box
from symgates.fit.surface import Surface
from symgates.fit.vectors import Array
from symgates.progress import tracked

APART = 0.05  # rough points that are nearer lead to one minimum

_PENALTY = 100  # on a broken assumption, for each unit of the loss at the start
_FIRST_STEP = 0.1  # a longer one could end in a corner, where products are flat
_ROUNDS, _STEPS = 12, 30
_GAIN = 1e-10  # in units of the loss, below which a round is the last
_COLLAPSE = 1e-3  # a loss that falls to this share has another curvature, and ends the round
_STALE = 1e-3  # a move after which the curvature is measured again
_FALLEN = 10  # the factor by which a cell's curvature may fall in the last round
_EXACT = 1e-20
_NOISE = 1e-32  # the square of what floats make of one cell
_MOST_WHITENED = 150  # parameters, since each step then takes their cube
_WORST_CELLS = 300


class Found(NamedTuple):
    point: Array
    loss: float


def loss_at(surface: Surface, loss: Loss, point: Array) -> float:
    return float(loss(surface(point[:, None]))[0][0])


def roughly(
    surface: Surface, loss: Loss, points: Array, steps: int, box: Box | None = None, tolerance: float = 1e-5
) -> tuple[Array, Array]:
    """Better points, and their losses. They are one problem to L-BFGS-B, so that a step is one pass over arrays."""
    region, shape = surface.region, points.shape
    scale = 0.0 if region.is_box else _PENALTY * max(float(loss(surface(points))[0].mean()), 1e-300)

    @lru_cache(maxsize=1)  # the first points and the last are asked for twice
    def losses(key: bytes) -> tuple[Array, Array]:
        points = np.frombuffer(key).reshape(shape)
        cells, pullback = surface.with_pullback(points)
        values, adjoints = loss(cells)
        if region.is_box:
            return values, pullback(adjoints)
        misses, slopes = region.penalty(points)
        return values + scale * misses, pullback(adjoints) + scale * slopes

    first, gradients = losses(points.tobytes())
    if not (unit := abs(gradients).max(initial=0) / _FIRST_STEP):
        return points, first

    def total(flat: Array) -> tuple[float, Array]:
        values, gradients = losses(flat.tobytes())
        return values.sum() / unit, gradients.ravel() / unit

    bounds = Bounds(*(np.repeat(bound, shape[1]) for bound in box or region.box))
    least_gain = tolerance * min(1, (scale / _PENALTY or first.mean()) / unit)
    options = {"maxfun": steps, "maxiter": steps, "ftol": least_gain, "gtol": 0}
    found = minimize(total, points.ravel(), jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return found.x.reshape(shape), losses(found.x.tobytes())[0]


def polished(
    surface: Surface,
    loss: Loss,
    point: Array,
    box: Box | None = None,
    known: Sequence[Found] = (),
    on_sample: Loss | None = None,
) -> Found:
    """The nearest minimum within the assumptions. A descent that comes down to a `known` one ends there.

    Once the loss collapses, the fit may be exact. The same loss `on_sample` then shows the way at little cost.
    """
    region, box = surface.region, box or surface.region.box
    point = np.clip(point, *box)
    if region.is_box and len(point) > _MOST_WHITENED:
        points, losses = roughly(surface, loss, point[:, None], 5000, box, 1e-15)
        return Found(points[:, 0], losses[0])
    cells = surface(point[:, None])
    value = float(loss(cells)[0][0])
    best = Found(point, value if region.nearly_allows(point[:, None])[0] else np.inf)
    noise, is_closing, is_stale = _NOISE * len(surface), False, True
    for _ in tracked(range(_ROUNDS if (box.low < box.high).any() else 0), "fitting", 2):
        if best.loss <= noise:
            break
        if is_stale:  # towards an exact fit, the whole curvature doubles the digits with each step
            weights = loss.curvature(cells[:, 0])
            curvature = (surface.gram if is_closing else surface.rough_gram)(point, weights)
        start, unit, floor = point, loss.unit(value) or 1, max(_COLLAPSE * value, noise)
        point, is_settled = _whitened_descent(surface, loss, start, box, curvature / unit, unit, floor)
        cells = surface(point[:, None])
        value = float(loss(cells)[0][0])
        gain = best.loss - value if region.nearly_allows(point[:, None])[0] else -np.inf
        best = Found(point, value) if gain > 0 else best
        for own in known:
            if own.loss <= best.loss and abs(own.point - best.point).max() < APART:
                return own
        # Where the curvature has fallen, the steps were too short to tell that the descent is over.
        is_settled &= bool((weights <= _FALLEN * loss.curvature(cells[:, 0])).all())
        if gain > -np.inf and (gain < _GAIN * unit or (is_settled and value > floor)):
            break
        is_stale = not is_closing or abs(point - start).max() > _STALE
        is_closing |= value <= floor
        if is_closing and on_sample and (sample := surface.sample[1]) is not surface:
            ahead, on_sample = polished(sample, on_sample, point, box), None
            if ahead.loss < _EXACT and (least := loss_at(surface, loss, ahead.point)) < best.loss:
                point, value, is_closing = ahead.point, least, False
                best = Found(point, value)
    return best


def _whitened_descent(
    surface: Surface, loss: Loss, start: Array, box: Box, curvature: Array, unit: float, floor: float
) -> tuple[Array, bool]:
    """SLSQP in coordinates that make the curvature 1, so that it sets out with the step of Gauss and Newton."""
    free = box.low < box.high
    curvature = curvature[free][:, free] + np.eye(free.sum())  # no step is longer than the box
    sizes = np.sqrt(np.diag(curvature))
    levels, axes = np.linalg.eigh(curvature / sizes / sizes[:, None])
    basis = np.zeros((len(start), len(sizes)))
    basis[free] = axes / np.sqrt(np.maximum(levels, 1e-12)) / sizes[:, None]

    def objective(steps: Array) -> tuple[float, Array]:
        cells, pullback = surface.with_pullback(np.clip(start + basis @ steps, *box)[:, None])
        values, adjoints = loss(cells)
        if values[0] <= floor:  # flat, so that the round ends
            return floor / unit, np.zeros_like(steps)
        return values[0] / unit, pullback(adjoints)[:, 0] @ basis / unit

    walls = np.vstack([basis[free], -basis[free], surface.region.normals(start) @ basis])
    lengths = np.linalg.norm(walls, axis=1)
    lengths[lengths == 0] = 1

    def slacks(steps: Array) -> Array:
        point = start + basis @ steps
        own = [(point - box.low)[free], (box.high - point)[free], surface.region.slacks(point[:, None])[:, 0]]
        return np.asarray(np.minimum(np.concatenate(own) / lengths, 1e4))

    def normals(steps: Array) -> Array:
        walls[2 * len(sizes) :] = surface.region.normals(start + basis @ steps) @ basis
        return np.asarray(walls / lengths[:, None])

    found = _sequential(objective, np.zeros(len(sizes)), slacks, normals)
    return np.clip(start + basis @ found.x, *box), bool(found.success)


def levelled(surface: Surface, given: Array, known: Array, point: Array, cap: float | None = None) -> Array:
    """Towards the least largest error, by SLSQP on the worst cells. With a `cap` on it, towards the least squares."""
    region, size = surface.region, len(point)
    errors = np.where(known, abs(surface.at(point) - given), -1)
    worst = np.argsort(-errors, kind="stable")[: min(_WORST_CELLS, known.sum())]

    @lru_cache(maxsize=1)
    def misses(key: bytes) -> Array:
        return np.asarray((surface.at(np.frombuffer(key)[:size]) - given) * known)

    @lru_cache(maxsize=1)
    def jacobian(key: bytes) -> Array:
        return np.vstack(list(surface.jacobian(np.frombuffer(key)[:size])))

    def objective(own: Array) -> tuple[float, Array]:
        if cap is None:
            return own[-1], np.eye(size + 1)[-1]
        found = misses(own.tobytes())
        return float(found @ found), np.append(2 * found @ jacobian(own.tobytes()), 0)

    def slacks(own: Array) -> Array:
        found = misses(own.tobytes())[worst]
        return np.concatenate([own[-1] - found, own[-1] + found, region.slacks(own[:size, None])[:, 0]])

    def normals(own: Array) -> Array:
        found = jacobian(own.tobytes())[worst]
        slopes = np.vstack([-found, found, region.normals(own[:size])])
        return np.column_stack([slopes, np.arange(len(slopes)) < 2 * len(worst)])

    bounds = [*zip(*region.box, strict=True), (0, 1) if cap is None else (0, cap)]
    found = _sequential(objective, np.append(point, cap or errors.max()), slacks, normals, bounds)
    return np.asarray(np.clip(found.x[:size], *region.box))


def _sequential(
    objective: Callable[[Array], tuple[float, Array]],
    start: Array,
    slacks: Callable[[Array], Array],
    normals: Callable[[Array], Array],
    bounds: Sequence[tuple[float, float]] | None = None,
) -> Any:
    constraints, options = {"type": "ineq", "fun": slacks, "jac": normals}, {"maxiter": _STEPS, "ftol": 1e-12}
    return minimize(
        objective, start, (), "SLSQP", True, bounds=bounds, constraints=constraints, options=options
    )
