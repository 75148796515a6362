"""A table or an entry as LaTeX for a paper."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from symgates.algebra.terms import Term
from symgates.derive.columns import Column
from symgates.errors import InputError, unknown
from symgates.model.gate import Model
from symgates.render.latex.labels import default_label
from symgates.render.latex.spelling import (
    BREAK,
    breakable_text,
    finished,
    unbroken,
)
from symgates.render.latex.symbols import Symbols
from symgates.render.latex.widths import math_width
from symgates.render.tables.entries import (
    SOURCE_LINE,
    Entries,
    in_lines,
    latex_assumptions,
    parameter_symbols,
)
from symgates.render.tables.floats import LINE, OWN_LINE, Frame, Notes
from symgates.render.tables.latex_headers import LatexHeaders
from symgates.render.tables.layouts import in_grids, in_rows
from symgates.render.tables.view import View
from symgates.render.templates import fill

LAYOUTS = ("rows", "tuples", "grid")

_HANGING = 3.5  # in em: the indent of a line that goes on, and its equals sign


def render_table(
    view: View, layout: str = "rows", across: str | None = None, **options: Any
) -> Iterator[str]:
    """`options` are those of the frame."""
    if layout not in LAYOUTS:
        raise unknown("layout", layout, LAYOUTS)
    if across is not None and layout != "grid":
        raise InputError("across names the parent along the top of a grid. Add --layout grid.")
    model, headers = view.model, LatexHeaders(view)
    caption = breakable_text(f"The table of {model.name} ({model.calculus.label}).")
    frame = Frame.of(caption, default_label("tab", model), **options)
    entries = Entries(model, view.columns, frame.room)
    if layout == "grid":
        tabulars = in_grids(headers, entries.column, frame.room, across)
        labels = [text for tabular in tabulars for text in tabular.cells(slice(None))[0]]
    else:
        tabulars = in_rows(headers, entries.column, frame.room, layout == "tuples")
        if frame.is_part and tabulars[1:]:  # smaller type is better than columns that are carried over
            small = replace(frame, is_small=True)
            tighter = Entries(model, view.columns, small.room)
            if len(fewer := in_rows(headers, tighter.column, small.room, layout == "tuples")) < len(tabulars):
                frame, entries, tabulars = small, tighter, fewer
        labels = [text for axis in view.axes for texts in headers.cells(axis) for text in texts]
    entries.name_parts(tabulars)
    blocks = [slice(None)] if layout == "grid" else entries.printout.blocks
    notes = Notes(entries.where, latex_assumptions(model))
    return frame.around(tabulars, notes, blocks, [*labels, *parameter_symbols(model)])


def render_entry(
    model: Model, given: Sequence[int], y: int, term: Term, wrt: Sequence[str] = (), standalone: bool = False
) -> str:
    line, symbols = OWN_LINE if standalone else LINE, Symbols(model)
    (text,), notes = print_latex(model, [term], line)
    tests = f", {BREAK}".join(map(symbols.event, model.parents, given))
    equation = f"{symbols.partial(wrt)}{symbols.entry(y, tests)} {BREAK}= {text}"
    displayed = len(equation) < SOURCE_LINE and math_width(equation) <= line
    equation = unbroken(equation) if displayed else in_lines(equation)
    return finished(fill("entry/latex.tex.j2", equation=equation, displayed=displayed, **notes), standalone)


def print_latex(
    model: Model, terms: Sequence[Term], line: float = LINE
) -> tuple[list[str], dict[str, list[str]]]:
    """Terms that can break across lines, and their notes."""
    entries = Entries(model, [Column([term]) for term in terms], line)
    texts = entries.texts(entries.printout.nodes[:, 0], line - _HANGING)
    return texts, {"where": list(entries.where()), "assumptions": latex_assumptions(model)}
