"""The mathematics of a LaTeX or Markdown document: each display with its numbered rows and their labels."""

import re
from bisect import bisect, bisect_left
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from symgates.errors import InputError, LimitError
from symgates.read.tex.macros import Macro, definitions, expanded, visible

_BY_ROW = r"align|flalign|alignat|gather|eqnarray|IEEEeqnarray"  # each row has its own number
_ENVIRONMENT = rf"(?:{_BY_ROW}|equation|multline|displaymath|dmath)\*?"
_DELIMITER = re.compile(
    rf"\\(?:begin|end)\s*\{{(?:{_ENVIRONMENT}|subequations)\}}|\\label\s*\{{([^{{}}]*)\}}|\\.|\$\$?|\n[ \t]*\n",
    re.DOTALL,
)
_SHORTHAND = re.compile(rf"\\(?:begin|end)\s*\{{{_ENVIRONMENT}\}}")
_MOST_REDEFINITIONS = 1_000
_CLOSERS = {r"\[": r"\]", r"\(": r"\)", "$$": "$$", "$": "$"}
_STRUCTURE = re.compile(r"\\(?:begin|end)(?![A-Za-z])|\\.|[{}]", re.DOTALL)
_LABEL = re.compile(r"\\(?:label|tag\*?)\s*\{([^{}]*)\}")
_WRAPPED = re.compile(rf"\s*\\begin\s*\{{({_ENVIRONMENT})\}}(.*)\\end\s*\{{\1\}}\s*", re.DOTALL)
# Pandoc's and MyST's.
_ANCHOR = re.compile(r"[ \t]*(?:\{#([^\s{}]+)\}|\(([\w:.-]+)\)(?=[ \t]*$))", re.MULTILINE)
_EXPLANATION = re.compile(r"\s*(?:\\noindent\s*)?(?:where|with)\b")
_FENCE = re.compile(
    r"^(```+|~~~+)[ \t]*(.*)\n((?s:.*?))(?:^\1|\Z)|`[^`\n]*`|<!--(?s:.*?)(?:-->|\Z)", re.MULTILINE
)


class Row(NamedTuple):
    text: str
    line: int
    labels: tuple[str, ...] = ()
    is_numbered: bool = True


class Display(NamedTuple):
    """`labels` name all of its rows. One that `explains` stands in the words "where …" after the one before."""

    rows: tuple[Row, ...]
    start: int
    stop: int
    macros: Mapping[str, Macro]
    labels: tuple[str, ...] = ()
    is_inline: bool = False
    explains: bool = False

    @property
    def all_labels(self) -> list[str]:
        return [*self.labels, *(label for row in self.rows for label in row.labels)]


def displays_of(document: str, is_markdown: bool) -> list[Display]:
    """A text without any delimiter of mathematics, outside its words, is one display, unless it is a document."""
    text = _FENCE.sub(_unfenced, document) if is_markdown else visible(document)
    text, scopes = _without_definitions(text)
    breaks = [match.start() for match in re.finditer("\n", text)]
    found: list[Display] = []
    spans = list(_spans(text))
    is_bare = not spans or (
        spans[0][0] == "$" and _is_in_text_box(text, spans[0][1]) and all(own[0] == "$" for own in spans)
    )
    if is_bare and r"\begin{document}" not in text:
        spans = [("$$", 0, len(text), ())]
    for opener, start, stop, labels in spans:
        line = bisect_left(breaks, start) + 1
        macros = scopes[bisect(scopes, line, key=lambda scope: scope[0]) - 1][1]
        body = visible(text[start:stop]) if is_markdown else text[start:stop]
        if anchor := is_markdown and opener == "$$" and _ANCHOR.match(text, stop + 2):
            labels += (anchor[1] or anchor[2],)
        rows = tuple(_rows(opener, body, line))
        is_inline = opener in ("$", r"\(")
        explains = is_inline and bool(found) and _explains(text, found[-1], start)
        found.append(Display(rows, start, stop, macros, labels, is_inline, explains))
    return found


def _without_definitions(text: str) -> tuple[str, list[tuple[int, Mapping[str, Macro]]]]:
    """Also the commands in force from each line on. Those that open or close a display are written out."""
    pieces, done, line = [], 0, 1
    macros: dict[str, Macro] = {}
    scopes: list[tuple[int, Mapping[str, Macro]]] = [(0, macros)]
    for name, macro, start, stop in definitions(text):
        pieces += [text[done:start], "\n" * text.count("\n", start, stop)]
        done, line = stop, line + text.count("\n", done, stop)
        if name in macros and len(scopes) < _MOST_REDEFINITIONS:
            scopes.append((line, macros := dict(macros)))
        elif name in macros:
            raise LimitError(f"the document defines commands anew more than {_MOST_REDEFINITIONS:,} times.")
        macros[name] = macro
    shorthands = {name: macro for name, macro in macros.items() if _SHORTHAND.fullmatch(macro.body)}
    return expanded("".join([*pieces, text[done:]]), shorthands), scopes


def _is_in_text_box(text: str, start: int) -> bool:
    return re.search(r"\\(?:text|mbox)\s*\{[^{}]*\Z", text[max(0, start - 100) : start]) is not None


def _unfenced(code: re.Match[str]) -> str:
    """Code and comments go, but a block of the language math is a display."""
    return f"$$\n{code[3]}$$" if code[2] in ("math", "{math}") else "\n" * code[0].count("\n")


def _spans(text: str) -> Iterator[tuple[str, int, int, tuple[str, ...]]]:
    """The opener and the body of each piece of mathematics, with the label of any `subequations` around it."""
    opener, closer, start = "", "", 0
    family: list[str] | None = None
    for match in _DELIMITER.finditer(text):
        mark = "".join(match[0].split())
        if closer and (mark == closer or (mark, closer) == ("$$", "$")):
            yield opener, start, match.start(), tuple(family or ())
            opener, closer, start = (opener, closer, match.end()) if mark != closer else ("", "", 0)
        elif mark.endswith("{subequations}"):
            family = [] if mark.startswith(r"\begin") else None
        elif not mark and closer in ("$", r"\)"):  # a paragraph ends, so that dollar was money
            closer = ""
        elif mark.startswith(r"\begin") and closer not in ("$$", r"\]"):
            opener, closer, start = mark, mark.replace("begin", "end", 1), match.end()
        elif not closer and mark in _CLOSERS:
            opener, closer, start = mark, _CLOSERS[mark], match.end()
        elif not closer and match[1] and family is not None:
            family.append(match[1].strip())
    if closer not in ("", "$", r"\)"):
        raise InputError(f"line {text.count(chr(10), 0, start) + 1}: {opener} has no {closer}. Close it.")


def _rows(opener: str, body: str, line: int) -> Iterator[Row]:
    if wrapped := _WRAPPED.fullmatch(body):
        opener, body, line = wrapped[1], wrapped[2], line + body.count("\n", 0, wrapped.start(2))
    if "alignat" in opener or "IEEE" in opener:
        body = re.sub(r"\A[ \t]*\{[^{}]*\}", "", body)  # its columns
    start = 0
    for stop in [*(_row_ends(body) if re.search(_BY_ROW, opener) else ()), len(body)]:
        text = body[start:stop]
        is_numbered = "*" not in opener and not re.search(r"\\no(?:number|tag)", text)
        yield Row(text, line, tuple(label.strip() for label in _LABEL.findall(text)), is_numbered)
        start, line = stop, line + text.count("\n")


def _row_ends(body: str) -> Iterator[int]:
    """Where each row after the first starts, with its \\\\."""
    depth = 0
    for mark in _STRUCTURE.finditer(body):
        depth += (mark[0] in ("{", r"\begin")) - (mark[0] in ("}", r"\end"))
        if mark[0] == "\\\\" and not depth:
            yield mark.start()


def _explains(text: str, before: Display, start: int) -> bool:
    between = re.sub(r"\A(?:\\end\s*\{[^{}]*\}|\\\]|\$\$?|\\\))", "", text[before.stop : start])
    if before.explains:
        return not re.search(r"\.\s|\n\s*\n", between)
    return not before.is_inline and _EXPLANATION.match(between) is not None
