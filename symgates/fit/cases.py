"""The values of a gate's parameters under which observed cases are likeliest."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress

import numpy as np

from symgates.derive.columns import distinct_rows
from symgates.errors import InputError, listed
from symgates.fit.descent import loss_at
from symgates.fit.digits import as_point, rounded
from symgates.fit.freedom import movable, nearness, same_cells
from symgates.fit.likelihood import LEAST_LIKELY, likeliest
from symgates.fit.optimum import STARTS, has_one_peak, is_stationary, tied
from symgates.fit.region import Region
from symgates.fit.search import Search, spreads
from symgates.fit.surface import Surface, surface_of
from symgates.fit.tables import Estimate
from symgates.fit.vectors import Array
from symgates.model.gate import Model
from symgates.read.cases import Cases

_FEW_CASES = 100
_EDGE = 1e-6
_HELD = 1e-12  # the error of a value that an equation ties to one at an end


@dataclass(frozen=True)
class CaseEstimate(Estimate):
    """A parameter has no standard error if it is undetermined, at an `edge` of what is allowed, or on a flat peak."""

    cases: Cases
    log_likelihood: float
    standard_errors: Mapping[str, float | None]
    edge: list[str]


def fit_cases(model: Model, cases: Cases) -> CaseEstimate:
    (surface, places), names = _tallied(model, cases), model.parameters
    counts = np.bincount(places, cases.counts, len(surface)).astype(float)
    if not surface.has_kinks:  # then an entry that is 0 at a point drawn at random is 0 everywhere
        are_zero = abs(surface.at(surface.region.middle)) <= (0 if model.is_plain else 1e-15)
        _require_possible(model, are_zero, cases, places, "whatever its parameters are")

    is_concave = surface.region.is_box and (surface.is_affine or has_one_peak(model))
    scale = min(1, counts.sum() / _FEW_CASES)  # counts may be shares of any size, and tolerances are fixed
    found, loss = likeliest(surface, counts / scale, 1 if is_concave else STARTS)
    values = rounded(surface, found[0].point, lambda own: loss_at(surface, loss, own) <= found[0].loss + 1e-5)
    point, seen = as_point(values), counts > 0
    cells = surface.at(point)
    scope = f"or less likely than {LEAST_LIKELY:g}, at the best values that were found"
    _require_possible(model, cells < LEAST_LIKELY, cases, places, scope)
    totals = np.tile(counts.reshape(model.output.size, -1).sum(axis=0), model.output.size)
    fishers = np.sqrt(totals * (cells > 0) / np.maximum(cells, 1e-12))
    information, observed = surface.grams(point, fishers, np.sqrt(counts / scale) / np.where(seen, cells, 1))
    loose = tied(found, 1e-6)
    if suspects := np.flatnonzero(np.isinf(spreads(observed)) | surface.has_kinks).tolist():
        search = Search(surface)
        loose |= movable(search, same_cells(search, seen, point), point, suspects, nearness(point))
    errors, at_edge = _errors(surface.region, point, found[0].point, information)
    errors[list(loose)] = np.inf
    undetermined = [names[place] for place in sorted(loose)]
    return CaseEstimate(
        model=model,
        values=dict(zip(names, values, strict=True)),
        undetermined=undetermined,
        unshown=surface.unshown(undetermined, seen),
        is_proved=is_concave and is_stationary(surface, loss, found[0].point, observed),
        cases=cases,
        log_likelihood=float(counts[seen] @ np.log(cells[seen])),
        standard_errors={
            name: None if math.isinf(own) else own for name, own in zip(names, errors.tolist(), strict=True)
        },
        edge=[name for name in compress(names, at_edge) if name not in undetermined],
    )


def _tallied(model: Model, cases: Cases) -> tuple[Surface, Array]:
    """The distinct rows among the cases, and the cell of each case."""
    *parents, effects = cases.states
    picks, places = distinct_rows(parents)
    return surface_of(model, np.array(picks).T), effects.astype(np.intp) * len(picks[0]) + places


def _errors(region: Region, point: Array, unrounded: Array, information: Array) -> tuple[Array, Array]:
    """Standard errors, and which parameters have none: those at an end of their range, or of an inequality.

    Values may still move along an assumption that has no room left, and that widens the errors of the others.
    """
    normals = region.normals(point)
    widths = abs(normals) @ np.maximum(np.diag(information), 1) ** -0.5  # of the peak, across each assumption
    binds = region.slacks(unrounded[:, None])[:, 0] < np.clip(widths / 1000, 1e-11, _EDGE)
    inside = np.minimum(point - region.box.low, region.box.high - point) > 0
    errors = np.full(len(point), np.inf)
    errors[inside] = spreads(information[inside][:, inside], normals[binds][:, inside])
    at_edge = ~inside | (errors < _HELD) | normals[binds & ~region.is_equation].any(axis=0)
    return np.where(at_edge | (errors > 1), np.inf, errors), at_edge


def _require_possible(model: Model, are_zero: Array, cases: Cases, cells: Array, scope: str) -> None:
    """`cells` has that of each case."""
    if not (impossible := np.flatnonzero(are_zero[cells])).size:
        return
    columns = zip(model.variables, cases.states, strict=True)
    *given, effect = (f"{own.name}={own.states[column[impossible[0]]]}" for own, column in columns)
    others = f" The same holds of {len(impossible) - 1:,} more." * (len(impossible) > 1)
    has_leak = any(own.is_leak for own in model.latents)
    mend = "Check the case, or give the gate" if has_leak else "It likely needs"
    raise InputError(
        f"{cases.place(impossible[0])}: {effect} given {listed(given)} is impossible under the gate, "
        f"{scope}.{others} {mend} a leak that can bring about {effect}."
    )
