"""What a fit has found, in words and as data."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from symgates.algebra.printer import number_text
from symgates.algebra.terms import parameters_of
from symgates.decide.procedure import USUAL_TNORMS
from symgates.errors import listed
from symgates.fit.cases import CaseEstimate
from symgates.fit.files import fitted_keys
from symgates.fit.tables import Estimate, TableEstimate
from symgates.render.behaviour.plain import title
from symgates.render.fits.reports import Report, Table, Wording
from symgates.render.gate_file import render_gate_file
from symgates.render.latex.sentences import in_words
from symgates.render.texts import assumed

_SHOWN_RESIDUALS = 8
_HAIR = 1e-6  # an error that irrational values might not have


def gate_file(estimate: Estimate) -> str:
    keys = fitted_keys(estimate)
    chosen = [name for name in estimate.undetermined if name in keys.get("set", ())]
    note = f"# The numbers do not determine {listed(chosen, 99)}. Other values fit as well as these.\n"
    return note * bool(chosen) + render_gate_file(keys)


def head_of(estimate: Estimate, notes: Sequence[str]) -> dict[str, Any]:
    """The keys of its JSON, but for the residuals."""
    model = estimate.model
    head: dict[str, Any] = {"gate": model.name, "calculus": model.calculus.name} | assumed(model.algebra)
    head["values"] = {name: float(value) for name, value in estimate.values.items()}
    if isinstance(estimate, TableEstimate):
        head |= {"exact": estimate.is_exact} | errors_of(estimate)
        head |= {"ranges": estimate.ranges, "tnorms": estimate.tnorms} if model.calculus.overlaps else {}
    elif isinstance(estimate, CaseEstimate):
        head |= {"log_likelihood": estimate.log_likelihood, "standard_errors": estimate.standard_errors}
        head |= {"cases": _count(estimate.cases.total), "left_out": _count(estimate.cases.missing)}
    optimum = "proved" if estimate.is_proved else "best found"
    return head | {"undetermined": estimate.undetermined, "optimum": optimum, "notes": notes}


def errors_of(estimate: TableEstimate) -> dict[str, float]:
    return {"largest_error": estimate.largest_error, "squared_error": estimate.squared_error}


def residuals_of(estimate: TableEstimate, most: int | None = None) -> Iterator[dict[str, Any]]:
    """The worst cell first."""
    model, given, residuals = estimate.model, estimate.given, estimate.residuals
    cells = np.flatnonzero(given.known)
    for cell in cells[np.argsort(-abs(residuals[cells]).round(12), kind="stable")][:most].tolist():
        y, row = divmod(cell, len(given.rows))
        numbers = (float(own[cell]) for own in (given.values, estimate.fitted, residuals))
        entry = {"given": model.states_at(given.rows[row].tolist()), "y": model.output.states[y]}
        yield entry | dict(zip(("table", "fitted", "residual"), numbers, strict=True))


def report_of(
    estimate: Estimate, source: str, notes: Sequence[str], format: str, all: bool = False
) -> Report:
    model, wording = estimate.model, Wording(format, estimate.model)
    tables = [_values(estimate, wording)] * bool(estimate.values)
    if isinstance(estimate, TableEstimate):
        remarks = list(_of_a_table(estimate, wording))
        if all or not estimate.is_exact:
            tables.append(_residuals(estimate, wording, None if all else _SHOWN_RESIDUALS))
    else:
        assert isinstance(estimate, CaseEstimate)
        remarks = list(_of_cases(estimate, wording))
    if model.algebra.assumptions and not model.is_polynomial:
        remarks.append(f"It assumes {in_words(wording.style.relations(model.algebra.assumptions))}.")
    remarks = [*remarks, *_of_the_undetermined(estimate, wording), *map(wording.words, notes)]
    return Report(wording.words(f"{title(model)} fitted to {source}"), tables, remarks)


def _values(estimate: Estimate, wording: Wording) -> Table:
    """A column that would be blank is left out."""
    model, owners = estimate.model, _owners(estimate)
    errors = estimate.standard_errors if isinstance(estimate, CaseEstimate) else {}
    ranges = estimate.ranges if isinstance(estimate, TableEstimate) else {}
    rows = [["parameter", "of", "value", "standard error", "as good"]]
    for name in model.parameters:
        value, error = number_text(estimate.values[name]), errors.get(name)
        value = wording.words(value if name not in estimate.undetermined else f"undetermined ({value})")
        span = "from {} to {}".format(*map(wording.number, ranges[name])) if name in ranges else ""
        shown = (
            ["any", "", ""]
            if name in estimate.unshown
            else [value, wording.number(error, 3) if error else "", span]
        )
        rows.append([wording.name(name), wording.words(owners.get(name, "")), *shown])
    return list(zip(*(column for column in zip(*rows, strict=True) if any(column[1:])), strict=True))


def _owners(estimate: Estimate) -> dict[str, str]:
    """The one state of a parent that each parameter belongs to, where its name does not show that."""
    model, found = estimate.model, dict[str, set[str]]()
    for latent in model.latents:
        for x, row in enumerate(latent.rows):
            parent = None if latent.parent is None else model.parents[latent.parent]
            for name in parameters_of(*row):
                found.setdefault(name, set()).add(f"{parent.name}={parent.states[x]}" if parent else "")
    has_names = any(parent.name != f"X{k}" for k, parent in enumerate(model.parents, 1))
    return {
        name: min(own)
        for name, own in found.items()
        if len(own) == 1 and (has_names or "parent" in model.keys)
    }


def _residuals(estimate: TableEstimate, wording: Wording, most: int | None) -> Table:
    rows = [[*(wording.words(own.name) for own in estimate.model.variables), "given", "fitted", "error"]]
    for cell in residuals_of(estimate, most):
        numbers = [
            wording.number(cell["table"]),
            wording.number(cell["fitted"]),
            wording.number(cell["residual"], 3),
        ]
        rows.append([*map(wording.words, (*cell["given"], cell["y"])), *numbers])
    return rows


def _of_a_table(estimate: TableEstimate, wording: Wording) -> Iterator[str]:
    count, calculus = int(estimate.given.known.sum()), estimate.model.calculus
    if estimate.is_exact:
        how = "to its printed digits" if estimate.largest_error else "exactly"
        cells = {1: "the one cell", 2: "both cells"}.get(count, f"all {count:,} cells")
        yield f"The gate gives {cells} {how}."
    elif estimate.largest_error <= _HAIR:
        yield "No fractions were found that give this table exactly, but these miss no cell by more than a millionth."
    else:
        largest, squares = (wording.number(own, 3) for own in errors_of(estimate).values())
        aim = "least largest error" if calculus.overlaps else "least squares"
        tried = wording.words(f" under any of {in_words(USUAL_TNORMS)}") * bool(estimate.tnorms)
        yield f"No values {'' if estimate.is_proved else 'were found that '}give this table{tried}."
        yield f"The largest error is {largest}, and the squares add up to {squares}."
        proved = ", which is proved" + " to within a millionth" * calculus.overlaps
        yield f"This fit has the {aim}{proved if estimate.is_proved else ' that the search found, with no proof'}."
    if tnorms := list(map(wording.words, estimate.tnorms)):
        others = (
            f"As good {'are' if tnorms[2:] else 'is'} {in_words(tnorms[1:])}."
            if tnorms[1:]
            else "The others that were tried do worse."
        )
        yield f"The gate leaves its t-norm open, and this is its fit under {tnorms[0]}. {others}"


def _of_cases(estimate: CaseEstimate, wording: Wording) -> Iterator[str]:
    cases, number = estimate.cases, wording.number
    counted = f', as the column "{wording.words(cases.counted_by)}" counts them' if cases.counted_by else ""
    total, mean = number(estimate.log_likelihood, 8), number(estimate.log_likelihood / cases.total)
    yield f"The log-likelihood is {total}, or {mean} for each of {_count(cases.total):,} cases{counted}."
    yield (
        "It has no lesser peaks, so this is its maximum."
        if estimate.is_proved
        else "It is the greatest that the search found, with no proof."
    )
    if cases.missing:
        yield f"Left out for a missing value: {_count(cases.missing):,} more."
    if estimate.edge:
        names = _names(estimate.edge, wording)
        yield f"At an end of what the gate allows, and so without a standard error: {names}."
    explained = {*estimate.edge, *estimate.undetermined}
    if flat := [
        name for name, own in estimate.standard_errors.items() if own is None and name not in explained
    ]:
        yield f"The peak is too flat for a standard error of {_names(flat, wording)}."
    if cases.unused:
        columns = "columns" if cases.unused[1:] else "column"
        yield f"The gate makes no use of the {columns} {wording.words(listed(cases.unused))}."


def _of_the_undetermined(estimate: Estimate, wording: Wording) -> Iterator[str]:
    if estimate.unshown:
        yield f"Nothing that is given depends on {_names(estimate.unshown, wording)}."
    if chosen := [name for name in estimate.undetermined if name not in estimate.unshown]:
        yield f"Other values of {_names(chosen, wording)} fit as well, so a value in brackets is only one choice."


def _names(names: Sequence[str], wording: Wording) -> str:
    return in_words(list(map(wording.name, names)))


def _count(count: float) -> float:
    return int(count) if count == int(count) else round(count, 6)
