"""Tables as programs print them, with spaces or bars between the columns."""

import re
from bisect import bisect
from collections.abc import Iterable, Sequence
from itertools import groupby, islice, pairwise

from symgates.read.tables.claims import Definition, Document, Grid, Row
from symgates.read.tables.formats.alignment import Word, column_ends, with_whole_names
from symgates.read.tables.spelling import DOTS, unquoted

_OWN_TITLE = re.compile(r".* \(\w+-.*\)\n\n.*  \w\(")  # the gate with its calculus, and a header with P(…)
_OWN_HEADER = re.compile(r".*\S,[Pπ]\([^()\n]*\)\n")  # of CSV
_BARS = "│┃║┆"
_BAR, _BETWEEN_BARS = re.compile(f"[{_BARS}]"), re.compile(f"[^{_BARS}]+")
_RULE = re.compile(r"(?=.*[-=─━═]{3})[-=+─-╿\s]*")
_TYPES = re.compile(  # of columns
    rf"(?:\s*<\w+>)+\s*|\s*(?:[{_BARS}]\s+(?:[iuf]\d+|str|bool|cat|enum)\s+)+[{_BARS}]\s*"
)
_HEADS = 12  # lines above a table that may be out of step with it
# Spaces within brackets, or on both sides of an operator, part no columns.
_PIECE = r"\((?:[^()]|\([^()]*\)){0,200}\)| (?:[-+*/·=<>]=?|if|else) (?=\S)|(?<=,) (?=\S)|\S"


def is_printout(text: str) -> bool:
    """Whether it is no CSV. The commas of max(a, b) have a space after them, and no run."""
    lines = [line for line in text[:200_000].split("\n")[:200] if line.strip()]
    spaced = sum(
        bool(re.search(rf"[^\s,;] {{2,}}[^\s,;]|[{_BARS}]", line)) and "\t" not in line for line in lines
    )
    delimited = sum(bool(re.search(r"[;\t]|,(?!\])", line)) for line in lines)
    if _OWN_HEADER.match(text) or text.startswith("sep="):
        return False
    return bool(_OWN_TITLE.match(text)) or 2 * spaced >= len(lines) or 3 * delimited < len(lines)


def read_printout(text: str, names: Iterable[str]) -> Document:
    """`names` are those of variables and states, which may hold spaces of their own."""
    known = sorted(set(names), key=len, reverse=True)
    spaced = "".join(rf"{re.escape(name)}(?!\w)|" for name in known if " " in name)
    has_gaps = bool(re.search(rf"\S {{2,}}\S|[{_BARS}]", text))
    word, phrase = (
        re.compile(rf'"[^"]*"(?!\S)|(?=\S)(?:{spaced}{piece})+')
        for piece in (_PIECE, r"\S| (?=\S)" if has_gaps else r"\S")
    )
    rows: list[Row] = []
    where: list[Definition] = []
    for is_filled, run in groupby(enumerate(text.split("\n"), 1), lambda line: bool(line[1].strip())):
        block = {number: line for number, line in run if is_filled and not _is_rule(line)}
        if re.match(r"where\s*$|assuming ", next(iter(block.values()), "")):
            found = {number: re.fullmatch(r"\s*([^\W\d]\w*) = (.+)", line) for number, line in block.items()}
            where += [Definition(own[1], own[2], f"line {number}") for number, own in found.items() if own]
            block = {number: block[number] for number in list(block)[1:] if not found[number]}
        lines = list(block.values())
        cells = list(map(phrase.findall, lines))
        cells = _in_columns(lines, cells, word, known) if has_gaps else cells
        rows += [Row(number, list(map(unquoted, own))) for number, own in zip(block, cells, strict=True)]
    return Document([Grid(rows)], where)


def _is_rule(line: str) -> bool:
    """Or any other line that says nothing, and need not keep to the columns."""
    return bool(_RULE.fullmatch(line) or _TYPES.fullmatch(line)) or DOTS.issuperset(line.split())


def _in_columns(
    lines: Sequence[str], parted: list[list[str]], word: re.Pattern[str], names: Sequence[str]
) -> list[list[str]]:
    """Where two spaces have `parted` the lines unevenly, their words go by what they stand under."""
    shapes = {(len(cells), len(line) - len(line.lstrip())) for line, cells in zip(lines, parted, strict=True)}
    is_barred = any(map(_BAR.search, lines))
    if len(shapes) < 2 and not is_barred:
        return parted
    if is_barred:
        words = [_between_bars(line, names) for line in lines]
    else:
        words = [[(*own.span(), own[0]) for own in word.finditer(line)] for line in lines]
        words = words if names else with_whole_names(words)
    # A title, a footer or a name over several columns is a lone phrase that would join them.
    body = list(range(len(lines)))
    lone = [k for k in body if not _BAR.search(lines[k])] if is_barred else []
    for k in [*lone[:_HEADS], 0, 1, body[-1]]:
        rest = [other for other in body if other != k]
        if (
            k in body
            and words[k]
            and _is_phrase(words[k])
            and len(column_ends(words, rest)) > len(column_ends(words, body))
        ):
            words[k], body = [(words[k][0][0], 0, lines[k].strip(f" {_BARS}"))], rest
    tried = (
        _lined_up(words, column_ends(words, body[skipped:])) for skipped in range(min(_HEADS, len(body)))
    )
    has_corner = not lines[0][:1].isspace()  # where a long name may join them too
    found = list(islice(filter(None, tried), 1 + has_corner))
    return max(found, key=lambda rows: len(rows[0]), default=parted)


def _lined_up(lines: Sequence[Sequence[Word]], ends: Sequence[int]) -> list[list[str]] | None:
    rows = []
    for words in lines:
        cells = [list[Word]() for _ in ends or [0]]
        for word in words:
            cells[min(bisect(ends, word[0]), len(cells) - 1)].append(word)
        if not all(map(_is_phrase, cells)):
            return None
        rows.append([" ".join(text for *_, text in cell) for cell in cells])
    if len(ends) > 2 and not any(row[0] and row[1] for row in rows):  # labels are indented under their name
        return [[row[0] or row[1], *row[2:]] for row in rows]
    return rows


def _between_bars(line: str, names: Sequence[str]) -> list[Word]:
    """A name that was cut to the width of its column is made whole."""
    words = []
    for cell in _BETWEEN_BARS.finditer(line):
        if text := cell[0].strip():
            whole = [name for name in names if name.startswith(cell[0])] if len(cell[0]) > 4 else []
            start = cell.start() + cell[0].index(text)
            words.append((start, start + len(text), whole[0] if len(whole) == 1 else text))
    return words


def _is_phrase(words: Sequence[Word]) -> bool:
    return all(after[0] - before[1] < 2 for before, after in pairwise(words))
