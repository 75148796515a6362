"""The values of a gate's parameters under which observed cases are likeliest."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from symgates.derive.columns import distinct_rows
from symgates.errors import InputError, listed
from symgates.fit.descent import starts
from symgates.fit.digits import as_point, rounded
from symgates.fit.freedom import NEAR, movable, same_cells
from symgates.fit.losses import Surprise
from symgates.fit.optimum import STARTS, has_one_peak, is_stationary, optima, tied
from symgates.fit.search import Search, spreads
from symgates.fit.surface import Surface, surface_of
from symgates.fit.tables import Estimate
from symgates.fit.vectors import Array
from symgates.model.gate import Model
from symgates.read.cases import Cases

_ROUGH_FLOOR, _FLOOR = 1e-4, 1e-40  # under the weight of a case
_EDGE = 1e-6


@dataclass(frozen=True)
class CaseEstimate(Estimate):
    """A parameter has no standard error if it is undetermined, or is at an `edge` of what the gate allows."""

    cases: Cases
    log_likelihood: float
    standard_errors: Mapping[str, float | None]
    edge: list[str]


def fit_cases(model: Model, cases: Cases) -> CaseEstimate:
    *parents, effects = cases.states
    picks, places = distinct_rows(parents)
    size, names = len(picks[0]), model.parameters
    counts = np.bincount(effects.astype(np.intp) * size + places, cases.counts, size * model.output.size)
    counts, surface = counts.reshape(-1, size), surface_of(model, np.array(picks).T)
    _require_possible(surface, cases, effects.astype(np.intp) * size + places)

    def loss_on(rows: Array | slice, is_rough: bool) -> Surprise:
        return Surprise(counts[:, rows], _ROUGH_FLOOR if is_rough else _FLOOR)

    is_concave = surface.region.is_box and (surface.is_affine or has_one_peak(model))
    found, loss = optima(surface, loss_on, 1 if is_concave else STARTS), loss_on(slice(None), False)
    values = rounded(
        surface, found[0].point, lambda own: loss(surface(own[:, None]))[0][0] <= found[0].loss + 1e-5
    )
    point, search = as_point(values), Search(surface)
    cells = surface.at(point)
    information, seen = surface.gram(point, loss.curvature(cells)), counts.ravel() > 0
    suspects = np.flatnonzero(np.isinf(spreads(information))).tolist()
    loose = tied(found, 1e-6) | (
        movable(search, same_cells(search, seen, point), point, suspects, NEAR) if suspects else set()
    )
    at_edge, errors = _at_edge(surface, point), np.full(len(names), np.inf)
    errors[~at_edge] = spreads(information[~at_edge][:, ~at_edge])
    errors[list(loose)] = np.inf
    undetermined, shown = (
        [names[place] for place in sorted(loose)],
        surface.shown(seen) if loose else set(names),
    )
    return CaseEstimate(
        model,
        dict(zip(names, values, strict=True)),
        undetermined,
        [name for name in undetermined if name not in shown],
        is_concave and is_stationary(surface, loss, point, information),
        cases,
        float(counts.ravel()[seen] @ np.log(cells[seen])),
        {
            name: error if math.isfinite(error) else None
            for name, error in zip(names, errors.tolist(), strict=True)
        },
        [name for place, name in enumerate(names) if at_edge[place] and place not in loose],
    )


def _at_edge(surface: Surface, point: Array) -> Array:
    """At an end of its range, or in an assumption that has no room left."""
    region = surface.region
    binding = region.normals(point)[region.slacks(point[:, None])[:, 0] < _EDGE]
    return np.asarray(
        (np.minimum(point - region.box.low, region.box.high - point) <= 0) | binding.any(axis=0)
    )


def _require_possible(surface: Surface, cases: Cases, cells: Array) -> None:
    """An entry that is 0 at a point drawn at random is 0 everywhere."""
    model = surface.model
    is_zero = abs(surface.at(starts(surface.region, 1)[:, 0])) <= (0 if model.is_plain else 1e-15)
    if not (impossible := np.flatnonzero(is_zero[cells])).size:
        return
    states = [
        f"{own.name}={own.states[column[impossible[0]]]}"
        for own, column in zip(model.variables, cases.states, strict=True)
    ]
    others = f" So are {len(impossible) - 1:,} more." * (len(impossible) > 1)
    mend = (
        "Check the case, or give the gate" if any(own.is_leak for own in model.latents) else "It likely needs"
    )
    raise InputError(
        f"{cases.place(impossible[0])}: {states[-1]} given {listed(states[:-1])} is impossible under the gate, "
        f"whatever its parameters are.{others} {mend} a leak that can bring about {states[-1]}."
    )
