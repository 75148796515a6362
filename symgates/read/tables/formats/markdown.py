"""Pipe tables in a Markdown document."""

import re
from functools import lru_cache

from symgates.errors import InputError
from symgates.read.tables.claims import Definition, Document, Grid, Row
from symgates.read.tables.selection import choose

_DEFINITION = re.compile(r"- `([^\W\d]\w*) = (.+)`\s*")
# Comments, and displayed equations, whose bars are no borders.
_NO_TABLE = re.compile(
    r"<!--(?:(?!<!--).)*?-->|^[ \t]*\$\$(?:(?!\$\$).)*\$\$(?![ \t]*\|)|^```math\n(?:(?!```).)*```",
    re.DOTALL | re.MULTILINE,
)
# A bar inside code, mathematics or P(…) is no border, although strict Markdown wants it escaped there too.
_CELL = re.compile(r"(?:\\.|`[^`]*`|\$[^$]*\$|(?<=[Pπrib])\([^()|]*\|[^()|]*\)|[^|])*")


def out_of_blockquotes(text: str) -> str:
    return re.sub(r"(?m)^[ \t]*>+(?: +>+)*(?=[ |]|$)", "", text)


def has_table(text: str) -> bool:
    return any(map(_is_rule, text.split("\n")))


def _is_rule(line: str) -> bool:
    is_bare = len(line) < 100_000 and not line.strip("|+-=:> \t")
    return (
        is_bare and ("|" in line or "+" in line) and any(mark in line for mark in ("--", "==", "|:-", "|-|"))
    )


def read_markdown(text: str, label: str | None) -> Document:
    """The tables under one heading are one table, as are the two grids of a gate."""
    text = _NO_TABLE.sub(lambda match: "\n" * match[0].count("\n"), text)
    tables: list[tuple[list[str], Document]] = [([], Document([]))]
    rows: list[Row] = []
    caption, is_ruled = "", has_table(text)
    for number, line in enumerate([*text.split("\n"), ""], 1):
        document = tables[-1][1]
        is_heading = re.match(r"#+ ", line)
        if not is_heading and _is_rule(line):
            rows.append(Row(number, []))
            continue
        if not is_heading and len(cells := _cells(line)) > 1:
            rows.append(Row(number, cells))
            continue
        if len(rows) > 1 and (not all(row.cells for row in rows) or not is_ruled):
            document.grids.append(Grid(rows, caption))
            caption = ""
        elif rows and document.grids and len(rows[0].cells) == len(document.grids[-1].rows[-1].cells):
            if caption:
                raise InputError(
                    f"line {rows[0].line}: these rows need a header, or to join the table above."
                )
            document.grids[-1].rows.extend(rows)  # an empty line or a comment parted them from it
        rows, caption = [], _unmarked(line.lstrip("# ")) or caption
        if is_heading:
            tables.append(([caption], Document([])))
        elif match := _DEFINITION.fullmatch(line):
            document.where.append(Definition(match[1], match[2], f"line {number}"))
    return choose([table for table in tables if table[1].grids], label)


def _cells(line: str) -> list[str]:
    line = line.strip()
    if "|" not in line:
        return []
    has_open_code = "`" in line and any(piece.count("`") % 2 for piece in line.split("|"))
    if not has_open_code and not re.search(r"[\\$]|\([^()|]*\|", line):
        return list(map(_unmarked, line.removeprefix("|").removesuffix("|").split("|")))
    cells, start = [], int(line[0] == "|")
    while start < len(line):
        match = _CELL.match(line, start)
        assert match is not None
        cells.append(_unmarked(match[0]))
        start = match.end() + 1
    return cells


@lru_cache(maxsize=256)
def _unmarked(cell: str) -> str:
    cell = cell.strip()
    if emphasised := re.fullmatch(r"(\*{1,3}|_{1,3})(?=\S)(.*[^\s\\])\1", cell):
        cell = emphasised[2]
    pieces = re.findall(r"\\.|`[^`]*`|\$[^$]*\$|[^\\`$]+|.", cell)
    return "".join(map(_piece, pieces)).strip()


def _piece(piece: str) -> str:
    if piece[0] in "`$" and len(piece) > 1:
        return (piece.strip("`") if piece[0] == "`" else piece).replace("\\|", "|")
    if piece[0] == "\\":
        return piece if piece[1:].isalnum() else piece[1:]
    return re.sub("<sub>(\\w+)</sub>", r"_\1", piece.replace("&nbsp;", " ").replace("&not;", "¬"))
