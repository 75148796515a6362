"""The rows and cells of one LaTeX tabular, without the commands that only set their look."""

import re

from symgates.errors import InputError, LimitError, at
from symgates.read.tables.claims import Row
from symgates.read.tex.dress import DRESS
from symgates.read.tex.macros import argument, expanded

COLUMNS = 20_000

_BORDER = re.compile(r"(\\\\\*?(?:\[[^\]\n]{0,40}\])?|\\tabularnewline|\\cr\b)|\\.|([&{}])", re.DOTALL)
_SPAN = re.compile("\0[^\0]*\0")  # marks a \multirow, with its count


def read_rows(body: str, line: int) -> list[Row]:
    with at(f"line {line}"):
        body = expanded(body, DRESS, is_one_line=True)
    rows: list[Row] = []
    cells: list[str] = []
    depth = start = top = 0
    for match in _BORDER.finditer(body + r" \\"):
        depth += (match[2] == "{") - (match[2] == "}")
        if depth or not (match[1] or match[2] == "&"):
            continue
        cells.append(body[start : match.start()])
        start = match.end()
        if match[1]:
            source = body[top:start]
            first = line + source.count("\n", 0, len(source) - len(source.lstrip()))
            with at(f"line {first}"):
                rows.append(Row(first, _spread(cells)))
            line, top, cells = line + source.count("\n"), start, []
    if depth:
        raise InputError(f"line {line}: the braces of the table do not match from here on.")
    _fill_spans(rows)
    return rows


def _fill_spans(rows: list[Row]) -> None:
    """A \\multirow stands in each row that it covers, downwards or, if its count is negative, upwards."""
    spans = [
        (k, place, cell) for k, row in enumerate(rows) for place, cell in enumerate(row.cells) if "\0" in cell
    ]
    for k, place, cell in spans:
        text = rows[k].cells[place] = _SPAN.sub("", cell).strip()
        count = int(match[1]) if (match := re.search("\0 *(-?[0-9]{1,4}) *\0", cell)) else 1
        for row in rows[k + 1 : k + count] if count > 0 else reversed(rows[max(0, k + count + 1) : k]):
            if place >= len(row.cells) or row.cells[place]:
                break
            row.cells[place] = text


def _spread(cells: list[str]) -> list[str]:
    spread: list[str] = []
    for cell in map(str.strip, cells):
        count = 1
        if cell.startswith(r"\multicolumn"):
            width, end = argument(cell, len(r"\multicolumn"))
            if not re.fullmatch(r"\s*[0-9]{1,9}\s*", width):
                raise InputError(r"\multicolumn needs a number of columns.")
            content, end = argument(cell, argument(cell, end)[1])
            count, cell = int(width), (content + cell[end:]).strip()
        if len(spread) + count > COLUMNS:
            raise LimitError(f"the row has more than {COLUMNS:,} columns.")
        spread += ["" if cell in ("{}", "~", "$ $") else cell.replace("\n", " ")] * count
    return spread
