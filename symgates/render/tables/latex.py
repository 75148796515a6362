"""A table or an entry as LaTeX for a paper."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from heapq import nlargest
from itertools import chain, count
from typing import Any

import numpy as np

from symgates.algebra.graph import Nodes
from symgates.algebra.printer import Printer
from symgates.algebra.terms import QUOTIENT, Term
from symgates.derive.columns import Column
from symgates.errors import InputError, unknown
from symgates.model.gate import Model
from symgates.render.latex.spelling import BREAK, finished, latex_name, latex_spelling, unbroken
from symgates.render.latex.symbols import Symbols, default_label
from symgates.render.latex.text_widths import breakable_text, math_width, widest_fraction
from symgates.render.tables.columns import TabularColumn
from symgates.render.tables.floats import LINE, OWN_LINE, Frame
from symgates.render.tables.headers import LatexHeaders
from symgates.render.tables.layouts import in_grids, in_rows
from symgates.render.tables.printout import Printout
from symgates.render.tables.view import View
from symgates.render.templates import fill

LAYOUTS = ("rows", "tuples", "grid")

_WIDEST_FRACTION = 12.0  # in em
_LONGEST_CELL = 2500  # characters; a row cannot break across pages, so a longer entry goes below the table
_SOURCE_LINE = 2000  # characters; TeX reads its input by the line, into a buffer of fixed size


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
    entries = Entries(model, view.columns)
    if layout == "grid":
        tabulars = in_grids(headers, entries.column, frame.room, across)
        labels = [text for tabular in tabulars for text in tabular.cells(slice(None))[0]]
    else:
        tabulars = in_rows(headers, entries.column, frame.room, layout == "tuples")
        labels = [text for axis in view.axes for texts in headers.cells(axis) for text in texts]
    return frame.around(
        tabulars,
        blocks=[slice(None)] if layout == "grid" else entries.printout.blocks,
        where=entries.where,
        assumptions=latex_assumptions(model),
        cells=[*labels, *parameter_symbols(model)],
    )


def render_entry(model: Model, given: Sequence[int], y: int, term: Term, standalone: bool = False) -> str:
    (text,), notes = print_latex(model, [term])
    symbols = Symbols(model)
    tests = f", {BREAK}".join(map(symbols.event, model.parents, given))
    equation = f"{symbols.entry(y, tests)} = {text}"
    displayed = len(equation) < _SOURCE_LINE and math_width(equation) <= (OWN_LINE if standalone else LINE)
    equation = unbroken(equation) if displayed else in_lines(equation)
    return finished(fill("entry/latex.tex.j2", equation=equation, displayed=displayed, **notes), standalone)


def print_latex(model: Model, terms: Sequence[Term]) -> tuple[list[str], dict[str, list[str]]]:
    """Terms that can break across lines, and their notes."""
    printout, _ = _printed(model, [Column([term]) for term in terms])
    where = list(_equations(printout.texts.definitions()))
    return printout.texts[printout.nodes[:, 0]], {"where": where, "assumptions": latex_assumptions(model)}


def _printed(model: Model, columns: Sequence[Column], others: Sequence[str] = ()) -> tuple[Printout, float]:
    """With the width of its widest stacked fraction. That cannot break, so long ones are written with a slash."""
    spelling = latex_spelling(model.calculus, model.latex, breakable=True)
    taken = [*model.parameters, *others, *model.latex, *re.findall("[a-z]+", " ".join(model.latex.values()))]
    printout, widest = Printout(columns, spelling, taken), 0.0
    if any(term.op == QUOTIENT or isinstance(term.value, Fraction) for term in printout.graph.parts()):
        last = printout.cells(
            slice(-1, None)
        )  # mostly the largest, which settle it before the whole is printed
        definitions = (texts for _, texts in printout.texts.definitions())
        for texts in chain(last, (texts for _, cells in printout for texts in cells), definitions):
            if (widest := max(widest, widest_fraction(texts))) > _WIDEST_FRACTION:
                return Printout(columns, replace(spelling, fraction=None), taken), _WIDEST_FRACTION
    return printout, widest


def parameter_symbols(model: Model) -> list[str]:
    return [model.latex.get(name) or latex_name(name) for name in model.parameters]


def latex_assumptions(model: Model) -> list[str]:
    printer = Printer(latex_spelling(model.calculus, model.latex, breakable=True))
    return [in_lines(printer.relation(assumption)) for assumption in model.algebra.assumptions]


class Entries:
    """The cells of a table. One that might be taller than a page gets a name, which is defined under the table."""

    def __init__(self, model: Model, columns: Sequence[Column], taken: Sequence[str] = ()) -> None:
        """`taken` has further names that no part of an entry may get."""
        self.printout, fraction = _printed(model, columns, taken)
        symbols = parameter_symbols(model)
        self._atom = max([fraction, *map(math_width, nlargest(20, symbols, key=len))])
        self._is_long = self.printout.lengths > _LONGEST_CELL
        free = (name for k in count(1) if (name := f"e_{{{k}}}") not in (*symbols, *taken))
        self._names = dict(
            zip(dict.fromkeys(self.printout.nodes[self._is_long].tolist()), free, strict=False)
        )

    @property
    def names(self) -> list[str]:
        """Those that it has given: to long entries, and as a stem to subexpressions."""
        return [*self._names.values(), self.printout.texts.stem]

    def column(self, header: str, y: int | slice, rows: int | slice, align: str) -> TabularColumn:
        lengths = np.where(self._is_long[y, rows], 0, self.printout.lengths[y, rows])
        return TabularColumn(
            header, self._texts, self.printout.nodes[y, rows], lengths, align, "$", self._atom
        )

    def _texts(self, nodes: Nodes) -> list[str]:
        texts = self.printout.texts[nodes]
        return list(map(self._names.get, nodes.tolist(), texts)) if self._names else texts

    def where(self) -> Iterable[str]:
        if not self._names and not self.printout.texts.has_names:
            return ()
        long = self.printout.texts.paired(list(self._names.values()), np.array(list(self._names), np.intp))
        return _equations(chain(self.printout.texts.definitions(), long))


def _equations(definitions: Iterable[tuple[list[str], list[str]]]) -> Iterator[str]:
    return (in_lines(f"{name} = {text}") for block in definitions for name, text in zip(*block, strict=True))


def in_lines(latex: str) -> str:
    return latex if len(latex) < _SOURCE_LINE else re.sub(r"(.{100}\S*+(?<!\\)) (?![^{}]*\})", "\\1\n", latex)
