"""The tables of a LaTeX document, each with its labels, its caption and the subexpressions under it."""

import re
from bisect import bisect
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from symgates.errors import InputError, at
from symgates.read.tables.claims import Definition, Document, Grid
from symgates.read.tables.formats.tabular import read_rows
from symgates.read.tables.selection import choose
from symgates.read.tex.macros import Macro, argument, defined_in, expanded, option, visible

# How many arguments stand between \begin{…} and the first cell.
_TABULARS = dict.fromkeys(["tabular", "longtable", "array", "tblr", "supertabular", "NiceTabular"], 1)
_TABULARS |= dict.fromkeys(["tabular*", "tabularx", "tabulary", "xltabular"], 2)
_FLOATS = {"table", "table*", "sidewaystable", "figure", "figure*", "wraptable"}
_HOLDERS = {*_FLOATS, "subtable", "subfigure", "minipage", "center", "equation", "equation*"}
_MARK = re.compile(r"\\(?:(begin|end|label)\s*\{([^{}]*)\}|(caption(?:of\{table\})?)\b\*?)")
# What symgates writes between the parts of one table that has no float.
_CONTINUED = re.compile(
    r"[\s%]*\\(?:addtocounter\{table\}\{-1\}|hskip 2em\\relax|par\\vskip\\bigskipamount\\noindent)\s*"
)
_CONTINUED_FLOAT = re.compile(
    r"\s*\\end\{table\*?\}\s*\\begin\{table.*\n(?:.*\n){2}\\tablename~\\thetable.*\s*"
)
_NOTES = re.compile(r"[\s%]*(?:\\endgroup[\s%]*)?\\begin\{flushleft\}(?:\\binoppenalty.*)?\s*where\b")
_DEFINITION = re.compile(r"\$\s*([A-Za-z]+(?:_\{[0-9]+\})?|\\mathit\{[a-z]+\}_\{[0-9]+\})\s*=([^$]*)\$")


@dataclass
class _Tabular:
    name: str
    start: int  # of its \begin
    body: int
    stop: int = 0  # of its body
    end: int = 0


@dataclass
class _Holder:
    """An environment that holds tabulars. Its captions and labels come with their places."""

    name: str
    tabulars: list[_Tabular] = field(default_factory=list)
    captions: list[tuple[int, int]] = field(default_factory=list)
    labels: list[tuple[int, str]] = field(default_factory=list)
    parts: list["_Holder"] = field(default_factory=list)  # with labels of their own, as subtables have


def has_tabular(text: str) -> bool:
    return any(kind == "begin" and name in _TABULARS for kind, name, _ in _MARK.findall(text))


def read_latex(text: str, label: str | None) -> Document:
    source = _LatexSource(visible(text))
    tables = [table for group in source.groups() for table in _by_caption(group)]
    parts = [part for table in tables for part in table.parts if label in [name for _, name in part.labels]]
    candidates = [table for table in parts or tables if table.tabulars]
    options = [([name for _, name in table.labels or _inner_labels(table)], table) for table in candidates]
    return source.document(choose(options, label))


def _inner_labels(group: _Holder) -> list[tuple[int, str]]:
    return [label for part in group.parts for label in part.labels]


def _by_caption(group: _Holder) -> list[_Holder]:
    """A float with several captions holds several tables. The first caption shows on which side they stand."""
    starts = [start for start, _ in group.captions]
    if len(starts) < 2 or len(group.tabulars) < 2 or group.name == "longtable":
        return [group]
    is_above = starts[0] < group.tabulars[0].end
    tables = [_Holder(group.name, captions=[caption]) for caption in group.captions]
    tables[0].parts = group.parts
    for tabular in group.tabulars:
        place = bisect(starts, tabular.start) - is_above
        tables[min(max(place, 0), len(starts) - 1)].tabulars.append(tabular)
    for label in group.labels:
        tables[max(bisect(starts, label[0]) - 1, 0)].labels.append(label)
    return tables


class _LatexSource:
    def __init__(self, text: str) -> None:
        self._text = text
        self._breaks = [match.start() for match in re.finditer("\n", text)]

    def _line(self, place: int) -> int:
        return bisect(self._breaks, place - 1) + 1

    def groups(self) -> list[_Holder]:
        """Each outermost float, and each tabular that stands in none."""
        found: list[_Holder] = []
        stack: list[_Holder] = []
        open_tabulars: list[_Tabular] = []
        for match in _MARK.finditer(self._text):
            kind, name = match[1], (match[2] or "").strip()
            if kind == "begin" and name == "array" and self._is_equation(match):
                continue
            if kind == "begin" and (name in _TABULARS or name in _HOLDERS):
                stack.append(_Holder(name))
                if name in _TABULARS:
                    open_tabulars.append(_Tabular(name, match.start(), match.end()))
            elif kind == "end" and stack and stack[-1].name == name:
                group = stack.pop()
                if name in _TABULARS:
                    tabular = open_tabulars.pop()
                    tabular.stop, tabular.end = match.span()
                    # One that holds others only arranges them, unless those just break a cell into lines.
                    inner = [part for part in group.tabulars if "&" in self._text[part.body : part.stop]]
                    group.tabulars = inner or [tabular]
                self._close(group, stack[-1] if stack else None, found)
            elif kind == "label" and stack:
                stack[-1].labels.append((match.start(), name))
            elif match[3] and stack:
                stack[-1].captions.append(match.span())
        for tabular in open_tabulars:
            raise InputError(f"line {self._line(tabular.start)}: \\begin{{{tabular.name}}} has no \\end.")
        return found + stack[:1]

    def _is_equation(self, array: re.Match[str]) -> bool:
        """Whether an array holds cases, or aligns the two sides of an equation."""
        before, after = (
            self._text[max(0, array.start() - 40) : array.start()],
            self._text[array.end() : array.end() + 300],
        )
        return bool(re.search(r"\\left\s*\\(?:\{|lbrace)\s*\Z", before) or re.match(r"[^&]*&\s*=\s*&", after))

    def _close(self, group: _Holder, outer: _Holder | None, found: list[_Holder]) -> None:
        if outer is not None:
            outer.tabulars += group.tabulars
            outer.parts += [group] if group.labels and group.tabulars else group.parts
            if not group.tabulars or not group.labels:
                outer.labels += group.labels
                outer.captions += group.captions
        elif any(not re.search(r"(?<!\\)#", self._text[own.body : own.stop]) for own in group.tabulars):
            # One with #1 in it is the body of a command.
            gap = (found[-1].tabulars[-1].end, group.tabulars[0].start) if found else (0, 0)
            if not group.labels and any(
                own.fullmatch(self._text, *gap) for own in (_CONTINUED, _CONTINUED_FLOAT)
            ):
                found[-1].tabulars += group.tabulars
            else:
                found.append(group)

    def document(self, table: _Holder) -> Document:
        macros = defined_in(self._text[: table.tabulars[-1].start])
        grids = []
        for tabular in table.tabulars:
            owner = next((part for part in table.parts if tabular in part.tabulars), table)
            with at(f"line {self._line(tabular.start)}"):
                start = tabular.body
                for _ in range(_TABULARS[tabular.name]):
                    start = argument(self._text, option(self._text, start)[1])[1]
                body = expanded(_flattened(self._text[start : tabular.stop]), macros)
                captions = [argument(self._text, option(self._text, end)[1])[0] for _, end in owner.captions]
                caption = expanded(" ".join(captions), macros)
            grids.append(Grid(read_rows(body, self._line(start)), caption))
        return Document(grids, list(self._definitions(table.tabulars[-1].end, macros)), is_latex=True)

    def _definitions(self, start: int, macros: Mapping[str, Macro]) -> Iterator[Definition]:
        if notes := _NOTES.match(self._text, start):
            stop = re.compile(r"^assuming |\\end\{flushleft\}|\Z", re.MULTILINE).search(self._text, start)
            for match in _DEFINITION.finditer(self._text, notes.end(), stop.start() if stop else start):
                place = f"line {self._line(match.start())}"
                with at(place):
                    yield Definition(match[1], expanded(match[2], macros), place)


def _flattened(body: str) -> str:
    """A tabular inside a cell only breaks it into lines."""
    inner = r"\\begin\{tabular\}(?:\[\w\])?\{(?:@\{\}|\w)*\}((?:(?!\\begin\{).)*?)\\end\{tabular\}"
    return re.sub(inner, lambda match: match[1].replace("\\\\", " "), body, flags=re.DOTALL)
