"""Curves as numbers, and as a picture through matplotlib, which is an extra."""

import io
import re
import zlib
from collections.abc import Sequence
from importlib.util import find_spec
from itertools import cycle
from textwrap import fill as wrap
from threading import RLock
from typing import TYPE_CHECKING

from symgates.algebra.names import canonical
from symgates.algebra.terms import Rational
from symgates.check.curves import Curve
from symgates.errors import InputError, listed, unknown, warn
from symgates.render.behaviour.plain import aligned, title
from symgates.render.tables.printout import heading
from symgates.render.templates import fill
from symgates.render.texts import assumed, assumption_texts, csv_text, one_line

if TYPE_CHECKING:
    from matplotlib.figure import Figure

IMAGES = {"png": {}, "pdf": {"CreationDate": None}, "svg": {"Date": None}}  # no date, so that reruns agree

_DRAWING = RLock()  # matplotlib is not safe for threads
_SVG_ID = re.compile(rb'(?:(?<= id=")|(?<=#))[mp][0-9a-f]{10}\b')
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


def is_available() -> bool:
    return find_spec("matplotlib") is not None


def figure(curves: Sequence[Curve], against: Sequence[str]) -> "Figure":
    if not is_available():
        raise InputError(
            "an image needs matplotlib. Run pip install matplotlib, or write the numbers to a .csv file."
        )
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    with _DRAWING:
        picture = Figure(figsize=(6.4, 4.2 + 0.2 * len(curves)), layout="constrained")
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
        legend = picture.legend(axes.lines, _labels(curves), loc="outside lower center", frameon=False)
        note = axes.set_title(wrap(_note(curves), 90), fontsize="small", loc="left")
        for text in (note, axes.xaxis.label, axes.yaxis.label, *legend.texts):
            text.set(parse_math=False, usetex=False)  # names stay text
    return picture


def image(curves: Sequence[Curve], against: Sequence[str], format: str) -> bytes:
    """matplotlib's settings belong to the whole process, so they are read here and never set."""
    if format not in IMAGES:
        raise unknown("format", format, IMAGES)
    picture, buffer = figure(curves, against), io.BytesIO()
    from matplotlib import patheffects, rcParams, text

    with _DRAWING:
        if format == "pdf" and rcParams["pdf.fonttype"] == 3:  # publishers refuse these, but take outlines
            for words in picture.findobj(text.Text):
                words.set_path_effects([patheffects.Normal()])
        picture.savefig(buffer, format=format, dpi=200, metadata=IMAGES[format])
    return _with_steady_ids(buffer.getvalue()) if format == "svg" else buffer.getvalue()


def _with_steady_ids(svg: bytes) -> bytes:
    """matplotlib draws them at random. These agree between reruns, and differ between the pictures of one page."""
    ids, stem = list(dict.fromkeys(_SVG_ID.findall(svg))), zlib.crc32(_SVG_ID.sub(b"", svg))
    return _SVG_ID.sub(lambda match: b"p%x-%d" % (stem, ids.index(match[0])), svg)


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
