"""Curves as numbers, and as a picture."""

from collections.abc import Sequence
from itertools import cycle
from textwrap import fill as wrap
from typing import TYPE_CHECKING

from symgates.algebra.names import canonical
from symgates.algebra.terms import Rational
from symgates.check.curves import Curve
from symgates.errors import listed, warn
from symgates.render.behaviour.plain import aligned, title
from symgates.render.pictures import canvas
from symgates.render.tables.printout import heading
from symgates.render.templates import fill
from symgates.render.texts import assumed, assumption_texts, csv_text, one_line

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TEXT_ROWS = 21
_MARKED_POINTS = 31
# Curves often coincide, and print in grey, so they differ in more than their colour.
_LINES, _MARKERS = ("-", "--", "-.", ":"), "os^Dvx+"


def render_numbers(curves: Sequence[Curve], against: Sequence[str], format: str) -> str:
    if format == "json":
        records = [
            {"name": curve.model.name, "calculus": curve.model.calculus.name, "tnorm": curve.tnorm}
            | {"y": curve.model.output.states[curve.y], "unset": curve.unset}
            | {"points": [[_float(x), _float(value)] for x, value in curve.points]}
            | assumed(curve.model.algebra)
            for curve in curves
        ]
        return fill("records.json.j2", head={"against": _across(against)}, key="curves", records=records)
    values = [dict(curve.points) for curve in curves]
    steps = sorted({x for own in values for x in own})
    if format == "text" and against:
        steps = steps[:: len(steps) // (_TEXT_ROWS - 1)]
    digits = ".6g" if format == "text" else ".15g"
    numbers = [(x, *(curve.get(x) for curve in values)) for x in steps]
    rows = [["" if value is None else f"{float(value):{digits}}" for value in row] for row in numbers]
    header = [_across(against), *_labels(curves)]
    if format == "csv":
        if note := _note(curves):  # a CSV holds numbers alone
            warn(f"{note}.")
        return fill("behaviour/plot.csv.j2", rows=[list(map(csv_text, header)), *rows])
    lines = aligned([header, *rows])
    return fill("behaviour/plot.text.j2", title=_entries(curves), rows=lines, note=_note(curves))


def figure(curves: Sequence[Curve], against: Sequence[str]) -> "Figure":
    with canvas(6.4, 4.2 + 0.2 * len(curves)) as picture:
        from matplotlib.ticker import MaxNLocator

        axes = picture.subplots()
        for curve, line, marker in zip(curves, cycle(_LINES), cycle(_MARKERS)):
            points = [(float(x), float("nan") if y is None else float(y)) for x, y in curve.points]
            is_marked = len(points) <= _MARKED_POINTS or sum(y is not None for _, y in curve.points) == 1
            axes.plot(*zip(*points, strict=True), linestyle=line, marker=marker * is_marked, fillstyle="none")
        axes.set(xlabel=_across(against), ylabel=_entries(curves), ylim=(-0.03, 1.03))
        axes.grid(alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
        if against:
            axes.set_xlim(-0.02, 1.02)
        else:
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        picture.legend(axes.lines, _labels(curves), loc="outside lower center", frameon=False)
        axes.set_title(wrap(_note(curves), 90), fontsize="small", loc="left")
    return picture


def _float(value: Rational | None) -> float | None:
    return value if value is None or isinstance(value, int) else float(value)


def _across(against: Sequence[str]) -> str:
    return " = ".join(one_line(canonical(name)) for name in against) or "causes present"


def _labels(curves: Sequence[Curve]) -> list[str]:
    return [title(curve.model) + (f" under {curve.tnorm}" if curve.tnorm else "") for curve in curves]


def _entries(curves: Sequence[Curve]) -> str:
    names = [
        heading(model.calculus.symbol, model.output, model.output.states[y]) for model, _, y, *_ in curves
    ]
    return one_line(", ".join(dict.fromkeys(names)))


def _note(curves: Sequence[Curve]) -> str:
    unset = dict.fromkeys(name for curve in curves for name in curve.unset)
    assumptions = dict.fromkeys(text for curve in curves for text in assumption_texts(curve.model.algebra))
    notes = (("taken as 0.5:", unset), ("assuming", assumptions))
    return "; ".join(f"{words} {listed(items)}" for words, items in notes if items)
