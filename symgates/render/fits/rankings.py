"""The gates that fit a table, or each node of a network, and the picture of fitted against given."""

from collections.abc import Sequence
from itertools import cycle
from typing import TYPE_CHECKING, Any

from symgates.fit.identify import Candidate, Ranking
from symgates.fit.tables import TableEstimate
from symgates.render.fits.estimates import errors_of, gate_file
from symgates.render.fits.reports import Report, Wording
from symgates.render.pictures import canvas
from symgates.render.texts import one_line

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SHOWN = 8
_IN_THE_LEGEND = 8
_HEADER = ["gate", "parameters", "saves", "largest error", "squared error"]


def record_of(ranking: Ranking) -> dict[str, Any]:
    numbers = ranking.numbers
    *parents, output = (variable.name for variable in numbers.variables)
    candidates = [
        {"gate": own.model.name, "parameters": len(own.model.parameters), "saves": own.saves}
        | {"exact": own.best.is_exact, **errors_of(own.best), "file": gate_file(own.estimate)}
        for own in ranking.candidates
    ]
    return {"node": output, "parents": parents, "numbers": numbers.free, "candidates": candidates}


def report_of(
    rankings: Sequence[Ranking], source: str, notes: Sequence[str], format: str, all: bool = False
) -> Report:
    """Of one table its best gates, and of several the best of each, unless `all` are asked for."""
    wording = Wording(format, next(own.model for ranking in rankings for own in ranking.candidates))
    remarks = [
        "Of equal fits, the gate with fewer parameters comes first. "
        "One that saves none of the table's numbers comes last.",
        *map(wording.words, notes),
    ]
    if not rankings[1:]:
        numbers, candidates = rankings[0]
        rows = [_row(own, wording) for own in candidates[: None if all else _SHOWN]]
        remarks.insert(
            0, f"The table of {wording.words(numbers.variables[-1].name)} has {numbers.free:,} free numbers."
        )
        remarks.insert(1, _in_full(candidates[0], wording))
        if not any(own.best.is_exact for own in candidates):
            remarks.insert(
                0, "No gate was found that gives this table. These came closest in a local search."
            )
        return Report(wording.words(f"Gates for {source}"), [[_HEADER, *rows]], remarks)
    rows = []
    for numbers, candidates in rankings:
        shown = [_row(own, wording) for own in candidates[: None if all else 1]] or [["none", *[""] * 4]]
        rows += [[wording.words(numbers.variables[-1].name), f"{numbers.free:,}", *row] for row in shown]
    return Report(
        wording.words(f"Gates for the nodes of {source}"),
        [[["node", "numbers", *_HEADER], *rows]],
        remarks,
    )


def _row(candidate: Candidate, wording: Wording) -> list[str]:
    model, best = candidate.model, candidate.best
    marks = [f"{name} = {value}" for name, value in model.keys.get("constants", {}).items()]
    marks += [str(model.calculus.tnorm_name)] * model.calculus.overlaps + ["reordered"] * bool(
        candidate.turned
    )
    name = wording.words(model.name + f" ({', '.join(marks)})" * bool(marks))
    largest, squares = (wording.number(own, 3) for own in errors_of(best).values())
    largest += " (rounding)" * (best.is_exact and best.largest_error > 0)
    return [name, str(len(model.parameters)), wording.number(candidate.saves, 12), largest, squares]


def _in_full(candidate: Candidate, wording: Wording) -> str:
    """What the search found out about the states."""
    model, words = candidate.model, wording.words
    resting = [
        words(f"{model.parents[own.parent].name}={model.parents[own.parent].states[x]}")
        for own in model.latents
        if own.parent is not None
        for x in range(len(own.rows))
        if not own.applies(x)
    ]
    states = model.output.states[::-1] if candidate.is_reversed else model.output.states
    rest = f", and in these states a cause is absent: {', '.join(resting)}" * bool(resting)
    return f"In {words(model.name)}, the output runs from {words(states[0])} to {words(states[-1])}{rest}."


def figure(estimates: Sequence[TableEstimate]) -> "Figure":
    """A gate that fits has every cell on the diagonal."""
    with canvas(4.8, 4.8 + 0.2 * min(len(estimates), _IN_THE_LEGEND)) as picture:
        axes = picture.subplots()
        axes.axline((0, 0), slope=1, color="0.6", linewidth=0.8)
        has_legend = len(estimates) <= _IN_THE_LEGEND
        for estimate, marker in zip(estimates, cycle("os^Dvx+" if has_legend else "o")):
            known, model = estimate.given.known, estimate.model
            name, colour = one_line(f"{model.output.name}: {model.name}"), None if has_legend else "C0"
            cells = estimate.given.values[known], estimate.fitted[known]
            axes.plot(*cells, marker, color=colour, markersize=4, fillstyle="none", label=name)
        axes.set(xlabel="given", ylabel="fitted", xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), aspect="equal")
        axes.spines[["top", "right"]].set_visible(False)
        if has_legend:
            drawn = axes.lines[1:]
            picture.legend(
                drawn, [str(own.get_label()) for own in drawn], loc="outside lower center", frameon=False
            )
    return picture
