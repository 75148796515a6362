"""The part of LaTeX that both MathJax and KaTeX know, for notebooks and Markdown."""

import re
from dataclasses import replace

from symgates.algebra.printer import Spelling
from symgates.algebra.terms import Term
from symgates.model.gate import Model
from symgates.render.latex.spelling import latex_name, latex_spelling, latex_word
from symgates.render.texts import one_line

# The two differ on escapes inside \text, and agree on these in math mode.
_SIGNS = {character: "\\" + character for character in "#%&_{}"} | {
    "\\": r"\backslash ",
    "^": r"\hat{\ }",
    "~": r"{\sim}",
    "<": r"{\lt}",
    ">": r"{\gt}",
    "$": r"\text{＄}",  # a notebook looks for dollars before the mathematics is read
}


def math_text(name: str) -> str:
    """A name as upright text, in math mode."""
    pieces = re.split(f"([{re.escape(''.join(_SIGNS))}])", one_line(name))
    return "".join(_SIGNS.get(piece) or rf"\text{{{piece}}}" for piece in pieces if piece)


def web_word(text: str, font: str) -> str:
    """`latex_word` for the web."""
    return latex_word(text, font) if re.fullmatch("[A-Za-z0-9]+|[α-ωΑ-Ω]", text) else math_text(text)


def web_spelling(model: Model) -> Spelling:
    def leaf(term: Term) -> str:
        return model.latex.get(term.value) or latex_name(term.value, web_word)

    return replace(latex_spelling(model.calculus), leaf=leaf)
