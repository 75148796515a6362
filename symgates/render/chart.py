"""Curves as numbers, and as a picture through matplotlib, which is an extra."""

import io
from collections.abc import Sequence
from importlib.util import find_spec
from itertools import cycle
from textwrap import fill as wrap
from typing import Any

from symgates.algebra.names import canonical
from symgates.algebra.terms import Rational
from symgates.check.curves import Curve
from symgates.errors import InputError, listed, unknown, warn
from symgates.render.behaviour import aligned, title
from symgates.render.plain import assumed, assumption_texts, csv_text, one_line
from symgates.render.sheet import heading
from symgates.render.templates import fill

IMAGES = {"png": {}, "pdf": {"CreationDate": None}, "svg": {"Date": None}}  # no date, so that reruns agree

_TEXT_ROWS = 21
_MARKED_POINTS = 31
# Curves often coincide, and print in grey, so they differ in more than their colour.
_LINES, _MARKERS = ("-", "--", "-.", ":"), "os^Dvx+"


def render_numbers(curves: Sequence[Curve], against: Sequence[str], format: str) -> str:
    if format == "json":
        records = [
            {"name": it.model.name, "calculus": it.model.calculus.name, "tnorm": it.tnorm}
            | {"y": it.model.output.states[it.y], "unset": it.unset}
            | {"points": [[_float(x), _float(value)] for x, value in it.points]}
            | assumed(it.model.algebra)
            for it in curves
        ]
        return fill("behaviour/json.j2", head={"against": _across(against)}, key="curves", records=records)
    values = [dict(curve.points) for curve in curves]
    steps = sorted({x for it in values for x in it})
    if format == "text" and against:
        steps = steps[:: len(steps) // (_TEXT_ROWS - 1)]
    digits = ".6g" if format == "text" else ".15g"
    rows = [
        ["" if it is None else f"{float(it):{digits}}" for it in (x, *(it.get(x) for it in values))]
        for x in steps
    ]
    header = [_across(against), *_labels(curves)]
    if format == "csv":
        if note := _note(curves):  # a CSV holds numbers alone
            warn(f"{note}.")
        return fill("behaviour/plot.csv.j2", rows=[list(map(csv_text, header)), *rows])
    return fill(
        "behaviour/plot.text.j2", title=_entries(curves), rows=aligned([header, *rows]), note=_note(curves)
    )


def is_available() -> bool:
    return find_spec("matplotlib") is not None


def figure(curves: Sequence[Curve], against: Sequence[str]) -> Any:
    if not is_available():
        raise InputError(
            "an image needs matplotlib. Run pip install matplotlib, or write the numbers to a .csv file."
        )
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    with rc_context({"text.parse_math": False, "text.usetex": False}):  # names stay text
        picture = Figure(figsize=(6.4, 4.2 + 0.2 * len(curves)), layout="constrained")
        axes = picture.subplots()
        for curve, line, marker in zip(curves, cycle(_LINES), cycle(_MARKERS)):
            points = [(float(x), float("nan") if it is None else float(it)) for x, it in curve.points]
            is_marked = len(points) <= _MARKED_POINTS or sum(it is not None for _, it in curve.points) == 1
            axes.plot(*zip(*points, strict=True), linestyle=line, marker=marker * is_marked, fillstyle="none")
        axes.set(xlabel=_across(against), ylabel=_entries(curves), ylim=(-0.03, 1.03))
        axes.set_title(wrap(_note(curves), 90), fontsize="small", loc="left")
        axes.grid(alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
        if against:
            axes.set_xlim(-0.02, 1.02)
        else:
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        picture.legend(axes.lines, _labels(curves), loc="outside lower center", frameon=False)
    return picture


def image(picture: Any, format: str) -> bytes:
    from matplotlib import rc_context

    if format not in IMAGES:
        raise unknown("format", format, IMAGES)
    buffer = io.BytesIO()
    with rc_context({"svg.hashsalt": "symgates", "pdf.fonttype": 42}):
        picture.savefig(buffer, format=format, dpi=200, metadata=IMAGES[format])
    return buffer.getvalue()


def _float(value: Rational | None) -> float | None:
    return value if value is None or isinstance(value, int) else float(value)


def _across(against: Sequence[str]) -> str:
    return " = ".join(one_line(canonical(name)) for name in against) or "causes present"


def _labels(curves: Sequence[Curve]) -> list[str]:
    return [title(it.model) + (f" under {it.tnorm}" if it.tnorm else "") for it in curves]


def _entries(curves: Sequence[Curve]) -> str:
    names = [
        heading(it.model.calculus.symbol, it.model.output, it.model.output.states[it.y]) for it in curves
    ]
    return one_line(", ".join(dict.fromkeys(names)))


def _note(curves: Sequence[Curve]) -> str:
    unset = dict.fromkeys(name for curve in curves for name in curve.unset)
    assumptions = dict.fromkeys(text for curve in curves for text in assumption_texts(curve.model.algebra))
    notes = (("taken as 0.5:", unset), ("assuming", assumptions))
    return "; ".join(f"{words} {listed(items)}" for words, items in notes if items)
