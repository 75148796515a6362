"""Long statements broken into lines, and users' text as literals."""

import re
import textwrap
from bisect import bisect
from collections.abc import Iterator

_WIDTH = 100
_COLUMNS_PER_BRACKET = 30  # that a line may leave empty, to end outside a pair of brackets
_SIGNS = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[][(){}]|,? """)


def wrapped(text: str, indent: int = 0, continued: str = "", *, is_free_form: bool = False) -> str:
    """A statement, indented and broken into lines. Unless the language is free-form, only within brackets."""
    margin, start, lines = " " * indent, 0, []
    breaks = list(_breaks(text, is_free_form)) if indent + len(text) > _WIDTH else []
    ends = [end for end, _ in breaks]
    while (limit := start + _WIDTH - len(margin)) < len(text) and (first := bisect(ends, start)) < len(ends):
        choices = breaks[first : max(first + 1, bisect(ends, limit))]
        end, _ = min(choices, key=lambda choice: choice[1] - choice[0] / _COLUMNS_PER_BRACKET)
        lines.append(margin + text[start:end].rstrip())
        margin, start = continued or " " * (indent + 4), end
    return "\n".join([*lines, margin + text[start:]])


def _breaks(text: str, is_free_form: bool) -> Iterator[tuple[int, float]]:
    """Where a line may end, and how badly that reads: best after a comma, and outside as many brackets as can be."""
    depth = 0
    for match in _SIGNS.finditer(text):
        sign = match[0]
        depth += (sign in "([{") - (sign in ")]}")
        if sign in (", ", " ", "(") and (depth or is_free_form):
            opens_a_part = text.startswith(("for ", "else ", "+ ", ": "), match.end())
            yield match.end(), max(1, depth) + {", ": 0, " ": 0.5 if opens_a_part else 1.5, "(": 2}[sign]


def comment(text: str, start: str) -> str:
    return textwrap.fill(text, _WIDTH, initial_indent=start, subsequent_indent=start)


def enclosed(text: str) -> str:
    """In brackets, if it may have to be broken."""
    return f"({text})" if len(text) > _WIDTH - 25 else text


def printable(text: str) -> str:
    return "".join(sign if sign.isprintable() else sign.encode("unicode_escape").decode() for sign in text)


def python_string(text: str) -> str:
    """A literal in ASCII. A long one comes in pieces that a line can break between."""
    pieces = [text[k : k + 8] for k in range(0, len(text), 8)] if len(ascii(text)) > 60 else [text]
    literal = " ".join(map(ascii, pieces))
    return f"({literal})" if pieces[1:] else literal


def r_string(text: str) -> str:
    """A literal in ASCII, so that it survives any locale."""
    safe = re.sub(r"[^A-Za-z0-9_.+<>= -]", lambda sign: f"\\U{{{ord(sign[0]) or 0xFFFD:x}}}", text)
    return f'"{safe}"'
