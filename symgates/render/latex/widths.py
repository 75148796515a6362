"""How wide LaTeX sets mathematics and text, by TeX's rules of spacing and the metrics of Computer Modern.

A display is measured in points, for type of 10 pt. What stands in a table or a paragraph is measured in em.
"""

import math
import re
import string
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from symgates.algebra.names import GREEK
from symgates.render.latex.spelling import unbroken

DISPLAY, TEXT, SCRIPT, SECOND_SCRIPT = range(4)

_TOKEN = re.compile(r"\\(?:begin|end)\{\w+\}|\\\\(?:\[\w+\])?|\\[A-Za-z]+ ?|\\.|.", re.DOTALL)
_SCALES = (1, 1, 0.82, 0.74)  # smaller type is cut wider
_THIN, _MEDIUM, _THICK, _QUAD = 1.67, 2.23, 2.78, 10.0
_EM = 9.8  # in points, and on the wide side, since other sizes of type differ a little
_SHORT = 15.0  # in em: a formula that any line has room for
_DOLLAR = re.compile(r"(?<!\\)\$")
_BREAK = re.compile(r"\\allowbreak(?:\{\})?|\\\*")
_GROUP = r"\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\}"
_FRACTION = re.compile(rf"\\frac(?:{_GROUP}{_GROUP})?")


def _table(names: Iterable[str], tenths: str) -> dict[str, float]:
    return {name: int(own) / 10 for name, own in zip(names, tenths.split(), strict=True)}


_ROMAN = _table(
    string.ascii_letters + " .,:;'!-()",
    "50 56 45 56 45 31 50 56 28 31 53 28 84 56 50 56 53 40 40 39 56 53 73 53 53 45 "
    "75 71 73 77 69 66 79 75 37 52 78 63 92 75 78 69 78 74 56 73 75 75 103 75 75 62 34 34 34 34 34 28 34 34 39 39",
) | dict.fromkeys([*string.digits, "/", r"\_"], 5.0)
_ITALIC = _table(
    string.ascii_letters,
    "53 43 44 52 47 60 52 58 35 47 56 32 88 60 49 51 49 48 47 37 58 53 75 58 53 51 "
    "75 81 79 86 80 79 79 92 52 66 93 69 108 92 80 79 80 77 68 73 80 81 109 91 81 76",
) | _table(
    [f"\\{word}" for word in GREEK],
    "65 62 58 49 41 52 54 50 36 58 59 61 56 49 61 52 61 55 58 60 63 69 66 63 84 78 70 67 75 73 78 73 78 73",
)
_SIGNS = {
    "ordinary": dict.fromkeys([*string.digits, "/", r"\emptyset"], 5.0) | dict.fromkeys("|.'", 2.8),
    "operator": {r"\max": 18.7, r"\min": 16.7, r"\sum": 10.6, r"\prod": 9.5},
    "binary": dict.fromkeys(["+", "-", r"\times"], 7.8)
    | {r"\ast": 5.0, r"\setminus": 5.0, r"\cdot": 2.8, r"\cap": 6.7, r"\cup": 6.7, r"\bmod": 20.3},
    "relation": dict.fromkeys(["=", "<", ">", r"\le", r"\ge", r"\ne", r"\subseteq"], 7.8)
    | {r"\in": 6.7, r"\notin": 6.7, r"\mid": 2.8, ":": 2.8, r"\iff": 24.0},
    "opening": {"(": 3.9, "[": 2.8, r"\{": 5.0, r"\lfloor": 4.5},
    "closing": {")": 3.9, "]": 2.8, r"\}": 5.0, r"\rfloor": 4.5},
    "comma": {",": 2.8, ";": 2.8},
    "inner": {r"\dots": 11.7},
}
_KNOWN = {token: (kind, width) for kind, widths in _SIGNS.items() for token, width in widths.items()}
_LARGE = {r"\sum": 14.5, r"\prod": 12.8}
_FENCES = {r"\big": 4.6, r"\Big": 6.0, r"\bigg": 7.4}
_FENCE_KINDS = {"l": "opening", "r": "closing", "m": "relation"}
_SPACES = {r"\,": _THIN, r"\;": _THICK, "\\ ": 3.4, r"\quad": _QUAD, r"\qquad": 2 * _QUAD}
_SPACES |= dict.fromkeys([r"\allowbreak", r"\*"], 0.0)
_UPRIGHT = (r"\text", r"\textrm", r"\mathrm", r"\operatorname")
_FONTS = re.compile(r"\\(?:math|text)(?:it|bf|sf|tt|sc|cal|bb|frak)|\\boldsymbol")
_MARKS = re.compile(
    r"\\(?:(?:wide)?(?:hat|tilde)|bar|d?dot|vec|check|breve|acute|grave|(?:over|under)line|['`^\"~])"
)


class _Atom(NamedTuple):
    kind: str
    width: float
    has_limits: bool = False


def display_width(latex: str) -> float:
    return _formula(latex, DISPLAY)


def math_width(latex: str) -> float:
    return _formula(latex, TEXT) / _EM


def width(latex: str) -> float:
    """That of text-mode LaTeX on one line."""
    parts = _DOLLAR.split(latex)
    return sum(map(_text_width, parts[::2])) + sum(map(math_width, parts[1::2]))


def math_pieces(latex: str) -> dict[str, float]:
    """The pieces of a formula between which it offers to break, with their widths."""
    return {piece: _piece_width(piece) for piece in _BREAK.split(latex)}


def piece_widths(latex: str) -> list[float]:
    """Those of all pieces of text-mode LaTeX in turn. A word has the space after it."""
    widths: list[float] = []
    for place, part in enumerate(_DOLLAR.split(latex)):
        if place % 2:
            widths += map(_piece_width, _BREAK.split(part))
        else:
            widths += [_text_width(word + " ") for piece in _BREAK.split(part) for word in piece.split()]
    return widths or [0.0]


def _piece_width(piece: str) -> float:
    return math_width("{}" + piece)


def whole_if_short(latex: str) -> str:
    """A breakable formula, which keeps its places to break only if it may need them."""
    return unbroken(latex) if len(latex) < 100 * _SHORT and math_width(latex) <= _SHORT else latex


def widest_fraction(texts: Iterable[str]) -> float:
    """The width of the widest stacked fraction. One that is nested too deeply to measure is infinite."""
    fractions = {fraction for text in texts if r"\frac" in text for fraction in _FRACTION.findall(text)}
    return math.inf if r"\frac" in fractions else max(map(math_width, fractions), default=0)


@lru_cache(maxsize=4096)
def _formula(latex: str, style: int) -> float:
    return _row(_tokens(latex), style)[0]


@lru_cache(maxsize=1024)
def _text_width(latex: str) -> float:
    return _words(_tokens(f"{{{latex}}}")) / _EM


def _tokens(latex: str) -> list[str]:
    """Last first."""
    return [token if token == "\\ " else token.rstrip(" ") or " " for token in _TOKEN.findall(latex)[::-1]]


def _row(tokens: list[str], style: int) -> tuple[float, str]:
    """Use up `tokens`, last first, to the end of a group or a cell. With the token that ends it."""
    atoms: list[_Atom] = []
    spaces, token = 0.0, ""
    while tokens and (token := tokens.pop()) not in ("}", "&") and not token.startswith(("\\\\", r"\end{")):
        if token in ("_", "^"):
            tokens.append(token)
            atoms[-1:] = [_scripted(atoms[-1] if atoms else _Atom("ordinary", 0), tokens, style)]
        elif token == r"\displaystyle":
            style = DISPLAY
        elif token in _SPACES or token.isspace():
            spaces += _SPACES.get(token, 0)
        else:
            atoms.append(_atom(token, tokens, style))
        token = ""
    kinds = ["opening"]
    for atom in atoms:  # a sign with nothing on its left is no binary operator
        is_unary = atom.kind == "binary" and kinds[-1] not in ("ordinary", "closing", "inner")
        kinds.append("ordinary" if is_unary else atom.kind)
    gaps = sum(_gap(left, right, style) for left, right in pairwise(kinds[1:]))
    return sum(atom.width for atom in atoms) + spaces + gaps, token


def _gap(left: str, right: str, style: int) -> float:
    pair = (left, right)
    if left == "opening" or (left != "comma" and right in ("closing", "comma") and left != "inner"):
        return 0
    if "binary" in pair or "relation" in pair:
        return 0 if style > TEXT or left == right else _MEDIUM if "binary" in pair else _THICK
    if "operator" in pair:
        return 0 if right == "opening" else _THIN
    return _THIN if style <= TEXT and (left == "comma" or "inner" in pair) else 0


def _scripted(atom: _Atom, tokens: list[str], style: int) -> _Atom:
    """A subscript and a superscript lie one above the other."""
    widest = 0.0
    while tokens and tokens[-1] in ("_", "^"):
        tokens.pop()
        widest = max(widest, _argument(tokens, max(style + 1, SCRIPT)))
    is_under = atom.has_limits and style == DISPLAY
    return atom._replace(width=max(atom.width, widest) if is_under else atom.width + widest + 0.5)


def _argument(tokens: list[str], style: int) -> float:
    style, token = min(style, SECOND_SCRIPT), tokens.pop() if tokens else "{"
    return _row(tokens, style)[0] if token == "{" else _atom(token, tokens, style).width


def _atom(token: str, tokens: list[str], style: int) -> _Atom:
    scale = _SCALES[style]
    if token in _KNOWN:
        kind, width = _KNOWN[token]
        scale = 1 if token == r"\bmod" else scale  # which keeps the spaces around it in a script
        return _Atom(
            kind, _LARGE.get(token, width) if style == DISPLAY else width * scale, kind == "operator"
        )
    if token == "{":
        return _Atom("ordinary", _row(tokens, style)[0])
    if token[:-1] in _FENCES or token in (r"\left", r"\right"):
        tokens.pop()
        return _Atom(_FENCE_KINDS.get(token[-1], "ordinary"), _FENCES.get(token[:-1], 10.5))
    if token in (r"\frac", r"\binom"):
        widest = max(_argument(tokens, style + 1), _argument(tokens, style + 1))
        return _Atom("ordinary", widest + (2.4 if token == r"\frac" else 14.8))
    if token == r"\mathrel":
        return _Atom("relation", _argument(tokens, style))
    if token == r"\mathop":  # only the big t-norm is written so
        _argument(tokens, style)
        return _Atom("operator", 7.2, True)
    if token == r"\substack":
        tokens.pop()
        return _Atom("ordinary", _grid(tokens, SCRIPT))
    if token == r"\begin{cases}":
        return _Atom("inner", _grid(tokens, TEXT) + _QUAD + 10.1)
    if token in _UPRIGHT or _FONTS.fullmatch(token):
        width = _words(tokens) * scale * (1 if token in _UPRIGHT else 1.12 if "it" in token else 1.3)
        return _Atom("operator" if token == r"\operatorname" else "ordinary", width)
    return _Atom("ordinary", 0 if _MARKS.fullmatch(token) else _ITALIC.get(token, _QUAD) * scale)


def _grid(tokens: list[str], style: int) -> float:
    """The columns of rows, side by side."""
    columns: dict[int, float] = {}
    place, end = 0, "&"
    while end == "&" or end.startswith("\\\\"):
        width, end = _row(tokens, style)
        columns[place] = max(columns.get(place, 0), width)
        place = place + 1 if end == "&" else 0
    return sum(columns.values())


def _words(tokens: list[str]) -> float:
    """One argument in text mode. A character that the fonts lack is set as its code point."""
    width, depth = 0.0, 0
    while tokens:
        token = tokens.pop()
        depth += (token == "{") - (token == "}")
        if token not in ("{", "}", "$", r"\ensuremath", r"\allowbreak") and not _MARKS.fullmatch(token):
            width += _ROMAN.get(token) or _ITALIC.get(token) or (_QUAD if token.isascii() else 34)
        if depth <= 0:
            break
    return width
