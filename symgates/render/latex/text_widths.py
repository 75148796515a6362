"""How wide LaTeX sets a piece of text, in em. The estimates err on the wide side for Computer Modern."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache

from symgates.render.latex.spelling import BREAK, latex_text

_LONGEST_WORD = 16  # characters; a longer word gets places to break

_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|.", re.DOTALL)
_ANYWHERE = (
    dict.fromkeys("0123456789/", 0.5)
    | dict.fromkeys("()[]", 0.39)
    | dict.fromkeys(
        [r"\allowbreak", r"\*", r"\nobreak", r"\ensuremath", r"\mathrel", r"\'", r"\`", r"\^", r"\"", r"\~"],
        0,
    )
    | dict.fromkeys([f"\\{mode}{font}" for mode in ("math", "text") for font in ("rm", "it")], 0)
    | {r"\text": 0, ".": 0.28, r"\_": 0.5, "m": 0.88, "w": 0.76, "M": 1.08, "W": 1.09, r"\textemdash": 1}
)
_IN_TEXT = _ANYWHERE | dict.fromkeys(",:;!'ijl", 0.31) | dict.fromkeys(" -frst", 0.4)
_IN_TEXT |= dict.fromkeys("acegoz", 0.5)
_IN_MATH = (
    _ANYWHERE
    | dict.fromkeys(["=", "<", ">", r"\le", r"\ge", r"\ne"], 1.34)
    | dict.fromkeys("+-", 1.23)
    | {" ": 0, ",": 0.45, r"\,": 0.17, r"\ast": 0.95, r"\cdot": 0.73, r"\mid": 0.84, r"\kappa": 0.58}
    | {r"\max": 2.03, r"\min": 1.84, r"\pi": 0.61, r"\ldots": 1.34, "q": 0.49, "p": 0.51, "l": 0.32}
    | {"\\ ": 0.34, r"\in": 1.23, r"\zeta": 0.52, "i": 0.35}
)
_SCRIPT = 0.82
_GROUP = r"\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+\}"
_FRACTION = re.compile(rf"\\frac(?:{_GROUP}{_GROUP})?")
_BREAKS = re.compile(r"\\allowbreak|\\\*|(?<=[-+=]) |(?<=\\ast) |(?<=\\cdot) ")


def width(latex: str) -> float:
    """The width of text-mode LaTeX on one line."""
    pieces = re.split(r"(?<!\\)\$", latex)
    return sum(map(_text_width, pieces[::2])) + sum(map(math_width, pieces[1::2]))


@lru_cache(maxsize=1024)
def math_width(latex: str) -> float:
    return _group(_TOKEN.findall(latex)[::-1], _IN_MATH)


def widest_fraction(texts: Iterable[str]) -> float:
    """The width of the widest stacked fraction. One that is nested too deeply to measure is infinite."""
    fractions = {fraction for text in texts if r"\frac" in text for fraction in _FRACTION.findall(text)}
    return math.inf if r"\frac" in fractions else max(map(math_width, fractions), default=0)


def narrowest(latex: str) -> float:
    """The width of the widest piece of text-mode LaTeX that cannot break."""
    pieces = re.split(r"(?<!\\)\$", latex)
    words = {word for text in pieces[::2] for word in re.split(r" |\\allowbreak", text)}
    atoms = {atom for formula in pieces[1::2] for atom in _BREAKS.split(formula)}
    return max([*map(_text_width, words), *map(math_width, atoms)])


def breakable_text(name: str) -> str:
    """`latex_text`, with places to break inside words that might not fit a column."""
    pieces = re.split(rf"(\S{{{_LONGEST_WORD // 2}}})(?=\S{{{_LONGEST_WORD}}})", name)
    return "".join(latex_text(piece) + (BREAK.strip() + "{}") * (k % 2) for k, piece in enumerate(pieces))


def _text_width(latex: str) -> float:
    return _group(_TOKEN.findall(latex)[::-1], _IN_TEXT)


def _group(tokens: list[str], widths: dict[str, float]) -> float:
    """Use up `tokens`, last first, as far as the brace that closes the group."""
    total = script = 0.0
    while tokens and (token := tokens.pop()) != "}":
        if token in "_^":  # a subscript and a superscript lie one above the other
            script = max(script, 0.05 + _SCRIPT * _argument(tokens, widths))
            continue
        total, script = total + script, 0
        if token == r"\frac":
            total += 0.24 + _SCRIPT * max(_argument(tokens, widths), _argument(tokens, widths))
        elif token in (r"\text", r"\textrm", r"\mathrm"):
            total += _argument(tokens, _IN_TEXT)
        else:
            total += _group(tokens, widths) if token == "{" else _token_width(token, widths)
    return total + script


def _argument(tokens: list[str], widths: dict[str, float]) -> float:
    token = tokens.pop() if tokens else " "
    return _group(tokens, widths) if token == "{" else _token_width(token, widths)


def _token_width(token: str, widths: dict[str, float]) -> float:
    if token in widths:
        return widths[token]
    if not token.isascii():
        return 3.4  # a code point in brackets
    return 0.58 if len(token) == 1 and token.islower() else 0.92 if widths is _IN_MATH else 0.84
