"""Terms and names in LaTeX. Users' names stay text."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from symgates.algebra.calculi import Calculus
from symgates.algebra.names import greek_word, parts
from symgates.algebra.printer import Call, Infix, Spelling, number_text
from symgates.algebra.terms import PARAMETER, PRODUCT, Rational, Term


@cache
def _encoder() -> Any:
    from pylatexenc.latexencode import UnicodeToLatexEncoder

    return UnicodeToLatexEncoder(unknown_char_policy="keep", unknown_char_warning=False)


def latex_text(name: str) -> str:
    """`name` for text mode, with every character that LaTeX would act on escaped."""
    name = "".join(character if character.isprintable() else " " for character in name)
    if re.fullmatch(r"[A-Za-z0-9 ]*", name):
        return name
    return str(_encoder().unicode_to_latex(name)).replace("|", r"\textbar{}")


def latex_name(name: str) -> str:
    r"""A parameter in math mode: `κ12_1` is `\kappa_{1}^{12}`, and `q_cold` is `q_{\mathrm{cold}}`."""
    stem, subscript, label = parts(name)
    return (
        _word(stem, "mathit")
        + (f"_{{{_word(subscript, 'mathrm')}}}" if subscript else "")
        + (f"^{{{label}}}" if label else "")
    )


def _word(word: str, font: str) -> str:
    if greek := greek_word(word):
        return f"\\{greek}"
    if re.fullmatch(r"[A-Za-z]|L?[0-9]+", word):
        return word
    if word.isascii():
        return f"\\{font}{{{latex_text(word)}}}"
    return f"\\{font.replace('math', 'text')}{{{latex_text(word)}}}"


def latex_number(value: Rational) -> str:
    top, slash, bottom = number_text(max(value, -value)).partition("/")
    return "-" * (value < 0) + (f"\\frac{{{top}}}{{{bottom}}}" if slash else top)


def latex_spelling(calculus: Calculus, own: Mapping[str, str] | None = None) -> Spelling:
    """`own` has parameters' own LaTeX. Brackets are plain, so that a long entry can break inside them."""

    def leaf(term: Term) -> str:
        return (own or {}).get(term.value) or latex_name(term.value)

    def base(term: Term, text: str) -> str:  # a bare superscript on a subscripted name would read as a label
        return (
            f"({text})"
            if (term.op == PARAMETER and re.search("[_^]", text)) or "\\frac" in text[:5]
            else text
        )

    return Spelling(
        leaf=leaf,
        number=latex_number,
        product=Infix(
            r"\," if calculus.times == PRODUCT and not calculus.is_max else r" \cdot ",
            "{}^{{{}}}" if calculus.times == PRODUCT else None,
        ),
        tnorm=Infix(r" \ast "),
        maximum=Call(r"\max("),
        minimum=Call(r"\min("),
        fraction=r"\frac{{{}}}{{{}}}",
        conditional=r"{then} \mathrel{{\mathrm{{if}}}} {test} \mathrel{{\mathrm{{else}}}} {otherwise}",
        comparisons={"<=": r"\le", ">=": r"\ge", "==": "=", "!=": r"\ne"},
        base=base,
    )
