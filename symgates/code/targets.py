"""The languages of generated code, as data. Each has its layout in templates/code/."""

import keyword
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from symgates.algebra.names import ascii_name
from symgates.algebra.printer import Call, Infix, Spelling, decimal_text
from symgates.algebra.terms import Rational
from symgates.code import runtime
from symgates.code.cuts import Cut
from symgates.code.kernel import Kernel
from symgates.errors import LimitError

NAME_CHARACTERS = 40


@dataclass(frozen=True)
class Target:
    template: str
    extensions: tuple[str, ...]
    spelling: Spelling
    reserved: Callable[[str], bool]
    escape: Callable[[str], str]  # keeps a line of text inside the opening comment
    private: str  # opens the code's own names, where a parameter could hide them
    index: Callable[[Any], str] = "[{}]".format
    parameter: str = "{}"
    exact: bool = False


def array_plan(kernel: Kernel) -> tuple[type[runtime.ArrayKernel], tuple[int, ...]]:
    """How NumPy fills the table, and where it cuts it."""
    calculus = kernel.calculus

    def cost(cut: Cut) -> float:
        """Under max each row of the front costs a few calls, unless it repeats, as it seldom does under a product."""
        front, back = (400 if calculus.multiplies else 100, 4) if calculus.overlaps else (2, cut.width)
        return cut.width * (cut.front * front + cut.back * back + cut.front * cut.back / 20)

    if not kernel.cuts or not (calculus.overlaps or calculus.multiplies):
        return runtime.ArrayKernel, ()
    join = runtime.MaximumOfHalves if calculus.overlaps else runtime.SumOfHalves
    return join, min(kernel.cuts, key=cost)[:3]


def compiled_cut(kernel: Kernel) -> Cut | None:
    """Where compiled code cuts the table. Each node of the back half takes a fold of its own."""

    def cost(cut: Cut) -> float:
        return cut.width * (cut.front + cut.back * cut.width + cut.front * cut.back / 100)

    return min(kernel.cuts, key=cost, default=None)


def as_float(value: Rational) -> float:
    try:
        return float(value)
    except OverflowError:
        raise LimitError("a constant is too large for a float. Use the target python.") from None


def _fraction(value: Rational) -> str:
    if value.denominator == 1:
        return str(value)
    decimal = decimal_text(value)
    return f'Fraction("{decimal}")' if decimal else f"Fraction({value.numerator}, {value.denominator})"


def _double(value: Rational) -> str:
    return repr(as_float(value)) if value >= 0 else f"({as_float(value)!r})"


def _short(value: Rational) -> str:
    return _double(value).removesuffix(".0")


def _words(text: str, pattern: str = "") -> Callable[[str], bool]:
    words = frozenset(text.split())
    return lambda name: name in words or re.fullmatch(pattern, name) is not None


def _in_docstring(line: str) -> str:
    return line.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')


def _in_c_comment(line: str) -> str:
    """No comment mark, and no trigraph."""
    return re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)", " ", line)


_TIMES = Infix(" * ")
_PYTHON_WORDS = f"{' '.join(keyword.kwlist)} x tnorm"
_C_WORDS = (
    "alignas alignof asm auto bool break case char const constexpr continue default do double else enum errno "
    "extern false float for goto i386 if inline int linux long nullptr register restrict return short signed "
    "sizeof static static_assert struct switch thread_local true typedef typeof typeof_unqual union unix "
    "unsigned void volatile while "
    "NAN complex imaginary noreturn math_errhandling stdin stdout stderr"  # macros of headers that callers include
)
_C_MACROS = r"E[A-Z0-9]{2,}|[ML]_[A-Z0-9_]*[A-Z]|[A-Z]{2}[A-Z0-9_]+[A-Z0-9]"  # that a header may define
_R_WORDS = (
    "if else repeat while function for in next break TRUE FALSE NULL Inf NaN NA NA_integer_ NA_real_ "
    "NA_character_ NA_complex_ x tnorm"
)

TARGETS = {
    "python": Target(
        "code/python.j2",
        (".py",),
        Spelling(number=_fraction, product=Infix(" * ", "{}**{}"), fraction="_ratio({}, {})"),
        _words(f"{_PYTHON_WORDS} max min Fraction"),
        _in_docstring,
        "_",
        exact=True,
    ),
    "numpy": Target(
        "code/numpy.j2",
        (".py",),
        Spelling(
            number=_short,
            product=_TIMES,
            maximum=Call("np.maximum(", binary=True),
            minimum=Call("np.minimum(", binary=True),
            fraction="np.divide({}, {})",
            conditional="np.where({test}, {then}, {otherwise})",
        ),
        _words(f"{_PYTHON_WORDS} np"),
        _in_docstring,
        "_",
    ),
    "c": Target(
        "code/c.j2",
        (".c", ".h"),
        Spelling(
            number=_double,
            product=_TIMES,
            maximum=Call("larger(", binary=True),
            minimum=Call("smaller(", binary=True),
            conditional="({test} ? {then} : {otherwise})",
        ),
        _words(_C_WORDS, _C_MACROS),
        _in_c_comment,
        "",
        parameter="p->{}",
    ),
    "r": Target(
        "code/r.j2",
        (".r",),
        Spelling(
            number=_short,
            product=_TIMES,
            maximum=Call("pmax("),
            minimum=Call("pmin("),
            conditional=".where({test}, {then}, {otherwise})",
        ),
        _words(_R_WORDS),
        str,
        ".",
        lambda place: f"[[{place + 1}]]",
    ),
}


def identifier(name: str, fallback: str) -> str:
    """A short ASCII name that starts with a letter."""
    text = ascii_name(name)[:NAME_CHARACTERS]
    return text if text[:1].isalpha() else fallback + text


def code_names(names: Iterable[str], target: Target) -> dict[str, str]:
    """A distinct valid name for each parameter. One that is valid as it stands keeps its spelling."""
    found = {name: identifier(name, "p") for name in names}
    taken: set[str] = set()
    for name in sorted(found, key=lambda own: found[own] != own or target.reserved(own)):
        stem, count = found[name], 0
        while found[name] in taken or (not count and target.reserved(stem)):
            count += 1
            found[name] = f"{stem}_{count}_" if count > 1 else f"{stem}_"
        taken.add(found[name])
    return found
