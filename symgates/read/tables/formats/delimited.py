"""CSV and TSV as spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterable

from symgates.errors import InputError
from symgates.read.tables.claims import Definition, Document, Grid, Row

_DELIMITERS = "\t;,"


def delimiter_of(text: str) -> tuple[str, str]:
    """With the text, less the line in which Excel names the delimiter."""
    if declared := re.match(r"sep=(.)\n", text):
        return "\n" + text[declared.end() :], declared[1]
    return text, _delimiter(text)


def read_delimited(text: str) -> Document:
    return document_of(_records(*delimiter_of(text)))


def document_of(records: Iterable[Row]) -> Document:
    """A spreadsheet's rows, with the lines `where` and `assuming` set apart."""
    rows: list[Row] = []
    where: list[Definition] = []
    for row in records:
        is_apart = bool(where) or not rows or not any(rows[-1].cells)
        cells = [cell for cell in row.cells if cell]
        if is_apart and len(cells) == 3 and cells[0] == "where" and cells[1].isidentifier():
            where.append(Definition(cells[1], cells[2], f"line {row.line}"))
        elif not (is_apart and len(cells) == 2 and cells[0] == "assuming"):
            rows.append(row)
    return Document([Grid(rows)], where)


def _records(text: str, delimiter: str) -> Iterable[Row]:
    reader, line = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=delimiter != " "), 1
    rows = []
    try:
        for cells in reader:
            # An apostrophe in front keeps a spreadsheet from taking a cell for a formula.
            cells = [cell.strip().removeprefix("'") for cell in cells]
            rows.append(Row(line, _rejoined(cells) if delimiter == "," else cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: this is not valid CSV: {error}.") from None
    return rows


def _rejoined(cells: list[str]) -> list[str]:
    """Put together what was typed without quotes and cut at a comma inside brackets, as max(a, b) is."""
    joined: list[str] = []
    depth = 0
    for cell in cells:
        if depth > 0:
            joined[-1] += ", " + cell
        else:
            joined.append(cell)
        depth = max(depth, 0) + cell.count("(") - cell.count(")")
    return cells if depth > 0 else joined


def _delimiter(text: str) -> str:
    """A tab or a semicolon in most lines is the delimiter, whatever commas the cells hold."""
    bare = re.sub(r'"[^"]*"', "", text[:200_000])
    lines = [line for line in bare.split("\n")[:200] if line.strip()]
    counts = {sign: sum(sign in line for line in lines) for sign in _DELIMITERS}
    return next(sign for sign in _DELIMITERS if counts[sign] >= 0.6 * max(counts.values()))
