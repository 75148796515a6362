"""Terms and names in LaTeX. Users' names stay text."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache

from symgates.algebra.calculi import Calculus
from symgates.algebra.names import GREEK, greek_word, parts
from symgates.algebra.printer import Call, Infix, Spelling, number_text
from symgates.algebra.terms import PARAMETER, Rational, Term
from symgates.render.templates import pieces

BREAK = r"\allowbreak "
TIMES_AT_BREAK = r"\* "  # LaTeX prints a multiplication sign here only if the line breaks

# The characters that pylatexenc spells faithfully and with standard commands. Others are left as they are.
_SPELLED = frozenset(
    [*map(chr, range(0xA1, 0x17F)), *GREEK.values(), *"#$%&<>\\^_{}~–—‘’“”…€≤≥≠≈∞∧∨⊤⊥←↑→↓ℓ₀₁₂₃₄₅₆₇₈₉"]
) - frozenset("ĦħĸĿŀŉŦŧŰű")
# After the end of a row, LaTeX would take [ or * for an option.
_OWN = {"|": r"\textbar{}", '"': r"\textquotedbl{}", "`": r"\textasciigrave{}", "[": "{[}", "]": "{]}"}
_OWN |= {"*": "{*}", "−": r"\ensuremath{-}"}
_NEEDS = {
    "[T1]{fontenc}": r"k|DH|dh|DJ|dj|NG|ng|TH|th|guillemotleft|guillemotright|textquotedbl",
    "{amsmath}": r"text|boldsymbol|operatorname|substack|dots|binom|eqref"
    r"|begin\{(?:align|aligned|equation|gather|multline|cases)",
    "{amssymb}": r"mathbb|mathfrak|varkappa|square|lessgtr",
    "{array}": r"arraybackslash",
    "{booktabs}": r"toprule",
    "{graphicx}": r"resizebox",
    "{longtable}": r"begin\{longtable",
}
_DIGITS_ON_A_LINE = 12
_LINE_OF_DIGITS = re.compile(f".{{1,{_DIGITS_ON_A_LINE}}}")
_LONGEST_WORD = 16  # characters; a longer word gets places to break

COMPARISONS = {"==": "=", "!=": r"\ne", "<=": r"\le", ">=": r"\ge"}


@cache
def _escaped(character: str) -> str:
    if character not in _SPELLED:
        return _OWN.get(character, character if character.isprintable() else " ")
    from pylatexenc.latexencode import unicode_to_latex

    return str(unicode_to_latex(character))


def latex_text(name: str) -> str:
    """`name` for text mode, with every character that LaTeX would act on escaped."""
    return re.sub(r"([-',])(?=\1)", r"\1{}", "".join(map(_escaped, name)))  # two of these make a ligature


def breakable_text(name: str) -> str:
    """`latex_text`, with places to break inside words that might not fit a column."""
    pieces = re.split(rf"(\S{{{_LONGEST_WORD // 2}}})(?=\S{{{_LONGEST_WORD}}})", name)
    return "".join(latex_text(piece) + (BREAK.strip() + "{}") * (k % 2) for k, piece in enumerate(pieces))


def latex_word(word: str, font: str = "rm") -> str:
    """A piece of a name in math mode. `font` is `rm` or `it`."""
    if greek := greek_word(word):
        return f"\\{greek}"
    if re.fullmatch(r"[A-Za-z]|L?[0-9]+", word):
        return word
    return f"\\{'math' if word.isascii() else 'text'}{font}{{{latex_text(word)}}}"


def latex_name(name: str, word: Callable[[str, str], str] = latex_word) -> str:
    r"""A parameter in math mode: `κ12_1` is `\kappa_{1}^{12}`, and `q_cold` is `q_{\mathrm{cold}}`."""
    stem, subscript, label = parts(name)
    return (
        word(stem, "it")
        + (f"_{{{word(subscript, 'rm')}}}" if subscript else "")
        + (f"^{{{label}}}" if label else "")
    )


def is_symbol(name: str) -> bool:
    """Whether a variable's name is a letter with an index, such as X1 or ζL, and so is set as mathematics."""
    return re.fullmatch(f"[A-Za-z{''.join(GREEK.values())}](?:[0-9]{{0,6}}|(?<=ζ)L)", name) is not None


def latex_number(value: Rational) -> str:
    top, slash, bottom = number_text(max(value, -value)).partition("/")
    return "-" * (value < 0) + (f"\\frac{{{top}}}{{{bottom}}}" if slash else top)


def _breakable_number(value: Rational) -> str:
    text = number_text(value)
    return broken if BREAK in (broken := _breakable_digits(text)) else latex_number(value)


def _breakable_digits(text: str) -> str:
    return text if len(text) <= _DIGITS_ON_A_LINE + 2 else BREAK.join(_LINE_OF_DIGITS.findall(text))


def latex_spelling(
    calculus: Calculus, own: Mapping[str, str] | None = None, breakable: bool = False
) -> Spelling:
    """`own` has parameters' own LaTeX.

    A `breakable` formula offers a break before each operator, after each comma and within long numbers.
    """
    gap = BREAK if breakable else ""

    def leaf(term: Term) -> str:
        return (own or {}).get(term.value) or latex_name(term.value)

    def word(text: str) -> str:
        return gap + r"\mathrel{{\mathrm{{" + text + "}}}}"

    def base(term: Term, text: str) -> str:  # a bare superscript on a subscripted name would read as a label
        scripted = term.op == PARAMETER and re.search("[_^']|^[A-Za-z]{2}", text)
        return f"({text})" if scripted or text.startswith(r"\frac") else text

    return Spelling(
        leaf=leaf,
        number=_breakable_number if breakable else latex_number,
        decimal=_breakable_digits if breakable else str,
        product=Infix(
            r"\," + TIMES_AT_BREAK * breakable
            if calculus.multiplies and calculus.tnorm is None
            else rf" {gap}\cdot ",
            "{}^{{{}}}" if calculus.multiplies else None,
        ),
        tnorm=Infix(rf" {gap}\ast ", r"{}^{{\ast {}}}"),
        numbered="{}_{{{}}}",
        kept="{}",  # primes tell the two gates' parameters apart
        plus=f" {gap}+ ",
        minus=f" {gap}- ",
        maximum=Call(r"\max(", separator=f", {gap}"),
        minimum=Call(r"\min(", separator=f", {gap}"),
        fraction=r"\frac{{{}}}{{{}}}",
        conditional=rf"{{then}} {word('if')} {{test}} {word('else')} {{otherwise}}",
        comparisons=COMPARISONS,
        base=base,
    )


def unbroken(latex: str) -> str:
    """A breakable formula, for a place where no line breaks."""
    return latex.replace(BREAK, "").replace(TIMES_AT_BREAK, "")


def packages_of(body: str) -> list[str]:
    r"""The packages that `body` uses, each as the argument of `\usepackage`."""
    used = set(re.findall(rf"\\({'|'.join(_NEEDS.values())})(?![A-Za-z])", body))
    return [
        package
        for package, commands in _NEEDS.items()
        if any(re.fullmatch(commands, command) for command in used)
    ]


def foreign_characters(body: str) -> list[str]:
    """The code points in `body` that pdfLaTeX's standard fonts lack."""
    return [] if body.isascii() else [f"{ord(sign):04X}" for sign in sorted(set(body)) if not sign.isascii()]


def finished(body: str, standalone: bool = False, packages: Iterable[str] = ()) -> str:
    """`body` as a document, or as a fragment under a comment that says what it needs."""
    return "".join(framed([body.removesuffix("\n"), "\n"], body, standalone, packages))


def framed(body: Iterable[str], sample: str, standalone: bool, packages: Iterable[str] = ()) -> Iterator[str]:
    """`finished`, bit by bit. `sample` has every command and character of the `body`.

    A document loads amsmath, amssymb, array, booktabs and longtable in any case.
    """
    usual = [package for package in _NEEDS if package[0] == "{" and standalone]
    needed = dict.fromkeys([*packages_of(sample), *usual, *(f"{{{name}}}" for name in packages)])
    template = "document.tex.j2" if standalone else "fragment.tex.j2"
    return pieces(template, body=body, packages=needed, foreign=foreign_characters(sample))
