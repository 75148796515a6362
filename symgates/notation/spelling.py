"""LaTeX and typographic spellings of the notation, reduced to the plain one that the grammar reads."""

import re
import unicodedata

from symgates.algebra.names import GREEK
from symgates.errors import InputError, brief

_SIGNS = str.maketrans(
    dict.fromkeys("−–‐‑", "-")
    | dict.fromkeys("×⋅∙•", "·")
    | dict.fromkeys("∗⊗⋆", "*")
    | dict.fromkeys("$~\u200b\ufeff", " ")
    | {"≤": "<=", "≥": ">=", "≠": "!=", "⩽": "<=", "⩾": ">=", "÷": "/", "⁄": "/"}
    | {"¬": " not ", "∧": " and ", "∨": " or "}
    | {chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7E)}  # full-width forms
    | {chr(0x2080 + digit): str(digit) for digit in range(10)}
)
_SPACES = (
    "limits left right big Big bigl bigr Bigl Bigr bigg Bigg biggl biggr quad qquad allowbreak displaystyle"
)
_COMMANDS = (
    {word: f" {letter}" for word, letter in GREEK.items()}
    | {f"var{word}": f" {GREEK[word]}" for word in ("kappa", "epsilon", "phi", "theta", "rho")}
    | dict.fromkeys([*_SPACES.split(), "textstyle", "ensuremath", "mathrel", "nobreak", *",;:! ()*"], " ")
    | dict.fromkeys(["cdot", "times"], "·")
    | dict.fromkeys(["ast", "otimes", "star"], "*")
    | dict.fromkeys(["frac", "dfrac", "tfrac", "nicefrac"], "\\frac")
    | dict.fromkeys(["le", "leq", "leqslant"], "<=")
    | dict.fromkeys(["ge", "geq", "geqslant"], ">=")
    | {"ne": "!=", "neq": "!=", "max": " max", "min": " min", "ell": " ℓ", "{": "(", "}": ")", "_": "_"}
    | {"%": "%", "div": "/", "lbrace": "(", "rbrace": ")", "lt": "<", "gt": ">", "\n": " "}
    | {"neg": " not ", "lnot": " not ", "land": " and ", "wedge": " and ", "lor": " or ", "vee": " or "}
)
_FONT = re.compile(
    r"\\(?:math(?:rm|it|sf|tt|bf|normal)|text(?:rm|it|sf|tt|bf)?|operatorname|mbox|math(?:rel|bin|op))\s*\{([^{}]*)\}"
)
_RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_LOWERED_DIGITS = "₀₁₂₃₄₅₆₇₈₉"


def plain(text: str) -> str:
    r"""
    >>> plain(r"\max\left(\kappa^{12}_{1} \ast \kappa_\ell, 1 − q₂\right)").split()
    ['max', '(', 'κ_1^{12}', '*', 'κ_ℓ,', '1', '-', 'q_2', ')']
    """
    text = unicodedata.normalize("NFC", text)
    text = re.sub(f"(?<!_)(?=[{_LOWERED_DIGITS}])(?<![{_LOWERED_DIGITS}])", "_", text)
    raised = str.maketrans(_RAISED_DIGITS, "0123456789")
    text = re.sub(f"[{_RAISED_DIGITS}]+", lambda run: f"^{{{run[0].translate(raised)}}}", text)
    text = re.sub(r"(^|(?<=[\s(,]))~(?=[^\W\d]|[(\\])", " not ", text)  # elsewhere it is LaTeX's space
    text = text.replace("_ᵢ", "ᵢ").replace("ᵢ", "_i").translate(_SIGNS)
    if not re.search(r"[\\^{]|(?<!for)\s_|(?<!for )_\s", text):
        return text
    text = re.sub(r"(?<=[0-9./])\\allowbreak\s*(?=[0-9./])|\\(?:left|right)\.", "", text)
    text = re.sub(r"(?<=[0-9])\{,\}(?=[0-9])", ".", text)
    text = _FONT.sub(r" \1 ", _FONT.sub(r" \1 ", text))
    text = re.sub(r"\\([A-Za-z]+|.)", _command, text, flags=re.DOTALL)
    text = re.sub(r"\\frac\s*(\d)\s*(\d)", r"\\frac{\1}{\2}", text)
    text = re.sub(r"(?<!\s)\s*_\s*(?:\{([\w\s]*)\})?", _subscript, text)
    text = re.sub(r"(max|min)\s*\{([^{},]*,[^{}]*)\}", r"\1(\2)", text)
    return re.sub(r"(?<!\s)\s*(\^\s*(?:\{\s*\d+\s*\}|\d+))(_\d+|_\w+)", r"\2\1", text)


def _command(match: re.Match[str]) -> str:
    if match[1] not in _COMMANDS:
        raise InputError(
            f"the notation has no {brief(match[0])}. Use + - * /, \\frac, \\max, \\min and names."
        )
    return _COMMANDS[match[1]]


def _subscript(match: re.Match[str]) -> str:
    return "_" if match[1] is None else f"_{''.join(match[1].split())} "
