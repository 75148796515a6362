"""The words of a label that is written in LaTeX."""

import re
from contextlib import suppress
from functools import cache
from typing import Any

from symgates.errors import LimitError

_DEEPEST = 40
_WORDS = {
    "neg": "¬", "lnot": "¬", "sim": "~", "mid": "|", "vert": "|", "textbar": "|", "land": "∧", "wedge": "∧",
    "Pr": "Pr", "top": "⊤", "bot": "⊥", "allowbreak": "", "textquotedbl": '"', "textasciigrave": "`",
    "textasciicircum": "^", "textasciitilde": "~", "textless": "<", "textgreater": ">", "checkmark": "yes",
    "ell": "ℓ",
}  # fmt: skip
_LAYOUT = re.compile(
    r"left|right|middle|[Bb]igg?[lrm]?|\w+style|\w+(series|shape|family|size|skip|space|break)|[Ll]arge|relax|\W"
)
_SIMPLE = re.compile(r"\$?([A-Za-z0-9 ,.=()+]|_\{[0-9]+\})*\$?")


@cache
def _commands() -> tuple[Any, Any]:
    """What each command means, and which arguments it takes."""
    from pylatexenc import latex2text, latexwalker, macrospec

    fonts = ("textsf", "texttt", "textsc", "mathbf", "mathbb", "mathcal", "mathsf", "mathtt", "mathit", "bm")
    kept = (*fonts, "boldsymbol", "mbox", "operatorname")
    syntax = latexwalker.get_default_latex_context_db()
    arguments = [macrospec.MacroSpec(name, "{") for name in (*kept, "overline")]
    syntax.add_context_category("labels", arguments, prepend=True)
    meanings = latex2text.get_default_latex_context_db()
    words = _WORDS | dict.fromkeys(kept, "%s") | {"overline": "¬%s", "bar": "¬%s"}
    texts = [latex2text.MacroTextSpec(name, text) for name, text in words.items()]
    meanings.add_context_category("labels", texts, prepend=True)
    # An unknown command may be a negation, so it stays, and the label then names nothing.
    meanings.set_unknown_macro_spec(latex2text.MacroTextSpec("", _unknown))
    return meanings, syntax


def _unknown(node: Any) -> str:
    return "" if _LAYOUT.fullmatch(node.macroname) else f"\\{node.macroname} "


def text_of(latex: str) -> str:
    r"""
    >>> text_of(r"$\pi(\neg y \mid X_{1})$"), text_of(r"\textbf{D\'eval}")
    ('π(¬ y | X_1)', 'Déval')
    """
    if _SIMPLE.fullmatch(latex):
        return re.sub(r"[${}]", "", latex)
    depth = 0
    for brace in re.findall(r"\\.|[{}]", latex):
        depth += (brace == "{") - (brace == "}")
        if depth > _DEEPEST:
            raise LimitError(f"a label is nested more than {_DEEPEST} deep.")
    from pylatexenc.latex2text import LatexNodes2Text

    meanings, syntax = _commands()
    with suppress(Exception):  # the library fails in many ways on broken LaTeX, which then names nothing
        converter = LatexNodes2Text(meanings)  # it changes as it works, so threads cannot share one
        return str(converter.latex_to_text(re.sub(r"(?<!\\)%", r"\\%", latex), latex_context=syntax))
    return latex
