"""A report of sentences and small tables, as text, Markdown or LaTeX."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from symgates.algebra.printer import Printer
from symgates.algebra.terms import parameter
from symgates.model.gate import Model
from symgates.render.behaviour.plain import aligned
from symgates.render.latex.spelling import breakable_text
from symgates.render.tables.columns import TabularColumn, side_by_side
from symgates.render.tables.floats import Frame, Notes
from symgates.render.templates import fill
from symgates.render.verdicts import style_of

Table = Sequence[Sequence[str]]  # the header, and then the rows


class Wording:
    """How a format sets the words, parameters and numbers of one gate."""

    def __init__(self, format: str, model: Model) -> None:
        self.style, self._is_latex = style_of(format, model.calculus, model.latex), format == "latex"
        self.words, self._printer = (
            breakable_text if self._is_latex else self.style.words,
            Printer(self.style.spelling),
        )

    def name(self, name: str) -> str:
        return self.style.math(self._printer[parameter(name)])

    def number(self, value: float, digits: int = 6) -> str:
        text = f"{value + 0:.{digits}g}"
        mantissa, _, exponent = text.partition("e")
        if not self._is_latex:
            return f"{mantissa}e{int(exponent)}" if exponent else text
        return rf"${mantissa} \cdot 10^{{{int(exponent)}}}$" if exponent else f"${text}$"


class Report(NamedTuple):
    """All its text is in the format already."""

    title: str
    tables: Sequence[Table]
    remarks: Sequence[str]

    def rendered(self, format: str, usual_label: str, **options: Any) -> str | Iterator[str]:
        if format != "latex":
            tables = [aligned(table) if format == "text" else table for table in self.tables]
            return fill(
                f"fit/report.{format}.j2", report=self._replace(tables=tables), **{"bare": False, **options}
            )
        frame = Frame.of(f"{self.title}.", usual_label, **options)
        tabulars = [
            side_by_side(list(map(_column, zip(*table, strict=True))), frame.room) for table in self.tables
        ]
        cells = [cell for table in self.tables for row in table for cell in row]
        return frame.in_floats(tabulars, Notes(remarks=self.remarks), cells)


def _column(texts: Sequence[str]) -> TabularColumn:
    return TabularColumn.of(texts[0], texts[1:], np.arange(len(texts) - 1), "l", "")
