"""CSV and TSV as spreadsheets save them, and the aligned text that symgates prints."""

import csv
import io
import re
from collections.abc import Iterable

from symgates.errors import InputError
from symgates.read.tables.claims import Definition, Document, Grid, Row

_DELIMITERS = "\t;,"
_OWN_TITLE = re.compile(r".* \(\w+-.*\)\n\n.*  \w\(")  # the gate with its calculus, and a header with P(…)
_OWN_HEADER = re.compile(r".*\S,[Pπ]\([^()\n]*\)\n")  # of CSV
_NAME = r"[^\W\d]\w*"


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
        if is_apart and len(cells) == 3 and cells[0] == "where" and re.fullmatch(_NAME, cells[1]):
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


def is_aligned(text: str) -> bool:
    """Whether spaces set the columns apart. The commas of max(a, b) have a space after them, and no run."""
    lines = [line for line in text[:200_000].split("\n")[:200] if line.strip()]
    spaced = sum(bool(re.search(r"[^\s,;] {2,}[^\s,;]", line)) and "\t" not in line for line in lines)
    delimited = sum(bool(re.search("[,;\t]", line)) for line in lines)
    if _OWN_HEADER.match(text) or text.startswith("sep="):
        return False
    return bool(_OWN_TITLE.match(text)) or 2 * spaced >= len(lines) or 3 * delimited < len(lines)


def read_aligned(text: str, names: Iterable[str]) -> Document:
    """Two spaces part the cells, or one if the table has no two. `names` may hold spaces of their own."""
    for name in sorted((name for name in names if "  " in name), key=len, reverse=True):
        text = text.replace(name, " ".join(name.split()))
    gap = r"\s{2,}" if re.search(r"\S {2,}\S", text) else r"\s+"
    rows: list[Row] = []
    where: list[Definition] = []
    is_below = False
    for number, line in enumerate(text.split("\n"), 1):
        is_apart = not rows or not any(rows[-1].cells)
        if is_apart and (line.rstrip() == "where" or line.startswith("assuming ")):
            is_below = True
        elif is_below and (match := re.fullmatch(rf"\s*({_NAME}) = (.+)", line)):
            where.append(Definition(match[1], match[2], f"line {number}"))
        else:
            is_rule = re.fullmatch(r"[-=+─\s]*[-=─]{3}[-=+─\s]*", line)
            rows.append(Row(number, [] if is_rule else re.split(gap, line.strip())))
    return Document([Grid(rows)], where)
