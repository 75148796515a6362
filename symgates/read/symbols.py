"""A parameter's own LaTeX, which may set a symbol and do nothing else."""

import re
from itertools import accumulate

from symgates.algebra.names import GREEK
from symgates.errors import InputError, brief

_FONTS = (
    "mathrm mathit mathbf mathsf mathtt mathcal mathbb mathfrak boldsymbol text textrm textit textsc textbf"
)
_MARKS = "bar hat tilde dot ddot vec check breve acute grave overline underline widehat widetilde prime"
_SYMBOLS = (
    "ell varkappa varepsilon varphi vartheta varrho varsigma varpi star ast circ bullet dagger neg lnot mid "
    "to rightarrow leftarrow uparrow downarrow top bot infty emptyset max min le ge leq geq pm cdot"
)
_ALLOWED = {*GREEK, *_FONTS.split(), *_MARKS.split(), *_SYMBOLS.split(), *",;! _%&#{}'`\"~^"}


def checked_latex(latex: str) -> str:
    """`latex`, if all it can do is set a symbol: a gate file from elsewhere must not run TeX code."""
    for command in re.findall(r"\\([A-Za-z]+|.?)", latex):
        if command not in _ALLOWED:
            raise InputError(
                f"\\{brief(command)} is not allowed. Use letters, Greek, fonts, accents and scripts."
            )
    bare = re.sub(r"\\.", "", latex)
    depths = list(accumulate((character == "{") - (character == "}") for character in bare))
    is_balanced = not depths or (min(depths) >= 0 and not depths[-1])
    if not latex.strip() or re.search(r"\^\^|[$%&#]|[^ -~]", bare) or not is_balanced:
        raise InputError("write one symbol in plain ASCII math, with balanced braces and no $, %, & or #.")
    return latex.strip()


def latex_member(latex: str, number: int) -> str:
    """The LaTeX of a family such as `\\rho_i`, for one parent."""
    return re.sub(r"\\?[A-Za-z]+", lambda word: f"{{{number}}}" if word[0] == "i" else word[0], latex)
