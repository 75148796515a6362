"""Just enough of TeX's reading: comments, groups, and the commands that a document defines. Nothing runs."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from symgates.errors import InputError, LimitError

MACRO_DEPTH = 20
MACRO_GROWTH = 1_000_000  # characters that expansion may add, beside ten times the table's own

_HIDDEN = re.compile(
    r"\\verb\*?([^\sA-Za-z])[^\n]*?\1|\\begin\{(verbatim|comment|lstlisting|minted)\}.*?(?:\\end\{\2\}|\Z)"
    r"|\\iffalse\b.*?(?:\\(?:fi|else)\b|\Z)|\\end\{document\}.*|(\\[^\n])|%[^\n]*",
    re.DOTALL,
)
_DEFINES = re.compile(
    r"\\(?:((?:re)?new|provide|DeclareRobust)[cC]ommand|(DeclareMathOperator))\*?\s*\{?\s*\\([A-Za-z@]+)\s*\}?\s*"
    r"(?:\[([0-9])\]\s*(?:\[([^\]]*)\])?)?|\\g?def\s*\\([A-Za-z@]+)\s*((?:#[0-9])*)"
)
_NESTING = re.compile(r"\\newif\s*\\if|\\[{}\\]|(\{|\\if(?!f\b|thenelse)[A-Za-z@]*+(?!\{))|(\}|\\fi\b)")
_COMMAND = re.compile(r"\\(?:([A-Za-z]+)|.)", re.DOTALL)
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_ARGUMENT = re.compile(r"\s*(\\[A-Za-z]+|\\.|[^\s}])", re.DOTALL)
_OPTION = re.compile(r"\s*\[([^\]]{0,200})\]")
_EXTRAS = {"*": re.compile(r"(\*)"), "[": _OPTION, "(": re.compile(r"\s*\(([lr{}0-9.a-z]{1,20})\)")}


class Macro(NamedTuple):
    """`signature` has a sign for each argument: { for one that is due, and [, ( or * for one that may be left out."""

    body: str
    signature: str = ""
    default: str = ""
    is_nested: bool = False  # in a conditional or in braces, where TeX may never come
    is_unsure: bool = False  # then which of several definitions holds


def visible(source: str) -> str:
    """`source` without comments and verbatim text. Every line keeps its number."""
    return _HIDDEN.sub(lambda match: match[3] or "\n" * match[0].count("\n"), source)


def argument(text: str, start: int) -> tuple[str, int]:
    """The group or the single token at `start`, and where it ends."""
    first = _ARGUMENT.match(text, start)
    if first is None:
        raise InputError("a command lacks an argument.")
    if first[1] != "{":
        return first[1], first.end()
    depth = 0
    for brace in _BRACE.finditer(text, first.start(1)):
        depth += (brace[0] == "{") - (brace[0] == "}")
        if not depth:
            return text[first.end() : brace.start()], brace.end()
    raise InputError("a brace is never closed.")


def option(text: str, start: int) -> tuple[str | None, int]:
    match = _OPTION.match(text, start)
    return (match[1], match.end()) if match else (None, start)


def defined_in(source: str) -> dict[str, Macro]:
    return {name: macro for name, macro, _, _ in definitions(source)}


def definitions(source: str) -> Iterator[tuple[str, Macro, int, int]]:
    """Each definition that takes effect, with where it starts and ends."""
    macros, end, depth = dict[str, Macro](), 0, 0
    while match := _DEFINES.search(source, end):
        for opens, closes in _NESTING.findall(source, end, match.start()):
            depth = max(0, depth + bool(opens) - bool(closes))
        try:
            body, end = argument(source, match.end())
        except InputError as error:
            raise InputError(f"line {source.count(chr(10), 0, match.start()) + 1}: {error}") from None
        name, count = match[3] or match[6], int(match[4] or len(match[7] or "") // 2)
        if match[1] != "provide" or name not in macros:
            signature = "{" * count if match[5] is None else "[" + "{" * (count - 1)
            macro = Macro(" ".join(body.split()), signature, match[5] or "", depth > 0)
            earlier = macros.get(name, macro)
            macros[name] = macro._replace(
                is_unsure=depth > 0 and (earlier.is_unsure or earlier[:3] != macro[:3])
            )
            yield name, macros[name], match.start(), end


def expanded(text: str, macros: Mapping[str, Macro], is_one_line: bool = False) -> str:
    """Every line keeps its number. Where an argument `is_one_line`, its breaks become spaces."""
    room = MACRO_GROWTH + 10 * len(text)
    for _ in range(MACRO_DEPTH + 1):
        pieces, done, end = [], 0, 0
        while macros and (match := _COMMAND.search(text, end)):
            end = match.end()
            if macro := macros.get(match[1]):
                if macro.is_unsure:
                    raise InputError(
                        f"{match[0]} has several definitions, and conditions or braces decide which one holds. "
                        "Write its text out."
                    )
                args, end = _arguments(macro, text, end)
                room -= 10 + len(macro.body) + macro.body.count("#") * max(map(len, args), default=0)
                if room < 0:
                    raise LimitError(f"the document's commands add more than {MACRO_GROWTH:,} characters.")
                body = _filled(macro.body, args).replace("\n", " ")
                body = body.replace("\\\\", " ") if is_one_line else body
                pieces += [text[done : match.start()], body, "\n" * text.count("\n", match.start(), end)]
                done = end
        if not pieces:
            return text
        text = "".join([*pieces, text[done:]])
    raise LimitError(f"the document's commands are nested more than {MACRO_DEPTH} deep.")


def _arguments(macro: Macro, text: str, end: int) -> tuple[list[str], int]:
    args = []
    for sign in macro.signature:
        if sign == "{":
            found, end = argument(text, end)
        else:
            match = _EXTRAS[sign].match(text, end)
            found, end = (match[1], match.end()) if match else (macro.default, end)
        args.append(found)
    return args, end + 2 * (not args and text.startswith("{}", end))


def _filled(body: str, args: list[str]) -> str:
    """A space keeps a command apart from the letters that follow it."""
    body = " " * body[:1].isalpha() + re.sub(r"(\\[A-Za-z]+)(?=#|$)", r"\1 ", body)
    return re.sub(r"#([1-9])", lambda match: "".join(args[int(match[1]) - 1 : int(match[1])]), body)
