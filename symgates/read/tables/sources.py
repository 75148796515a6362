"""A table from a file, from text or from an object, in whichever format it is."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import starmap
from os import PathLike
from os.path import isfile
from pathlib import Path
from typing import Any, NamedTuple

from symgates import limits
from symgates.errors import InputError, LimitError
from symgates.model.gate import Model
from symgates.read import workbook
from symgates.read.files import read_saved_text
from symgates.read.tables.claims import Claims, Document, Hints, Row, Shown
from symgates.read.tables.formats import delimited, latex, markdown, objects, printouts
from symgates.read.tables.formats.records import read_json
from symgates.read.tables.grids.layouts import read_claims
from symgates.read.tables.labels import Vocabulary
from symgates.read.tex.inputs import Assembly

_FORMATS = {".csv": "csv", ".tsv": "csv", ".tab": "csv", ".tex": "latex", ".json": "json"}
_FORMATS |= dict.fromkeys([".md", ".markdown", ".qmd", ".rmd"], "markdown")
_EQUATION = re.compile(r"[)\]][\s&]*=|\\(?:prod|sum|max|min|frac)(?![A-Za-z])")
_DISPLAY = re.compile(r"^[ \t]*(?:\$\$|\\\[|\\begin\{)", re.MULTILINE)


class Source(NamedTuple):
    """What there is to check. Its format `is_named` by the file's extension, or else the text shows it."""

    text: str
    format: str
    is_named: bool
    sheets: Mapping[str, workbook.Sheet] = {}
    origins: Sequence[str] = ()  # what each line is called, where some come from other files
    notes: Sequence[str] = ()

    def located(self, message: str) -> str:
        def origin(line: re.Match[str]) -> str:
            return "".join(self.origins[int(line[0]) - 1 : int(line[0])]) or line[0]

        if self.format == "workbook":
            return workbook.with_cell_names(message)
        return re.sub(r"(?<=\b[Ll]ine )[0-9]{1,9}", origin, message) if self.origins else message

    @contextmanager
    def locating(self, *located: InputError) -> Iterator[None]:
        """An error names the file of its line, and any file that was not read, which may be its cause."""
        try:
            yield
        except InputError as error:
            if error not in located:
                error.args = (self.located(" ".join([str(error), *self.notes[:3]])),)
            raise


def _is_text(table: object) -> bool:
    """A table has several lines, and an equation may have just one."""
    return isinstance(table, str) and ("\n" in table or (bool(_EQUATION.search(table)) and not isfile(table)))


def source_name(table: object) -> str:
    if objects.is_object(table):
        return "the table"
    if not isinstance(table, str | PathLike):
        raise InputError("the table is the path of a file, its text, a DataFrame, a CPD or a tensor.")
    if not _is_text(table):
        return str(table)
    return (
        "the equation" if _is_mathematics(str(table)) and not latex.has_tabular(str(table)) else "the table"
    )


def _is_mathematics(text: str) -> bool:
    return bool(_DISPLAY.search(text) or ("\n" not in text.strip() and _EQUATION.search(text)))


def read_source(table: Any) -> Source:
    if objects.is_object(table):
        return Source("", "object", True, {"": workbook.Sheet(objects.rows_of(table))})
    if _is_text(table):
        text, suffix = re.sub("\r\n?", "\n", table).removeprefix("\ufeff"), ""
    elif workbook.is_workbook(table):
        return Source("", "workbook", True, workbook.read_sheets(table))
    else:
        text, suffix = read_saved_text(table), Path(table).suffix.lower()
    format = _FORMATS.get(suffix) or _format_of(text)
    source = Source(
        markdown.out_of_blockquotes(text) if format == "markdown" else text, format, suffix in _FORMATS
    )
    if format == "latex" and not _is_text(table):
        whole = Assembly(text, table)
        origins = whole.origins if whole.files else ()
        return source._replace(text="\n".join(whole.lines), origins=origins, notes=whole.notes)
    return source


def read_table(source: Source, model: Model, hints: Hints, shown: Shown | None = None) -> Claims:
    if source.format == "json":
        _require_no_label(hints)
        return read_json(source.text, Vocabulary(model, hints.rename, is_latex=False))
    names = [name for variable in model.variables for name in (variable.name, *variable.states)]
    with source.locating():
        document = document_of(source, hints, names)
        if sum(len(row.cells) for grid in document.grids for row in grid.rows) > 16 * limits.TABLE_ENTRIES:
            raise LimitError(f"the table has more than {16 * limits.TABLE_ENTRIES:,} cells.")
        cells, where, notes, is_latex = read_claims(document, model, hints, shown)
    if source.origins or source.format == "workbook":
        cells = [cell._replace(place=source.located(cell.place)) for cell in cells]
        where = [own._replace(place=source.located(own.place)) for own in where]
    return Claims(cells, where, list(map(source.located, [*notes, *source.notes])), is_latex)


def _require_no_label(hints: Hints) -> None:
    if hints.label is not None:
        raise InputError(
            "label: only a workbook, or a LaTeX or Markdown document, has several tables to choose from."
        )


def _format_of(text: str) -> str:
    if re.match(r'\s*\{\s*"', text):
        return "json"
    if latex.has_tabular(text):
        return "latex"
    if markdown.has_table(text):
        return "markdown"
    if _is_mathematics(text):
        return "markdown" if "$$" in text and "\\documentclass" not in text else "latex"
    return "text" if printouts.is_printout(text) else "csv"


def document_of(source: Source, hints: Hints, names: Iterable[str]) -> Document:
    """`names` are those of variables and states, which may hold spaces."""
    (text, format, *_), label = source, None if hints.label is None else str(hints.label)
    if format == "latex":
        return latex.read_latex(text, label)
    if format == "markdown":
        return markdown.read_markdown(text, label)
    if format != "workbook":
        _require_no_label(hints)
    if format in ("workbook", "object"):
        # A sheet with one cell in each row holds notes.
        wide = {
            name: own
            for name, own in source.sheets.items()
            if any(len(row) - row.count("") > 1 for row in own.rows)
        }
        rows = workbook.chosen_rows(wide or source.sheets, label)
        return delimited.document_of(starmap(Row, enumerate(map(list, rows), 1)))
    return delimited.read_delimited(text) if format == "csv" else printouts.read_printout(text, names)
