"""The languages of generated code, as data. Each has its layout in templates/code/."""

import keyword
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import chain, count

from symgates.algebra.names import ascii_name
from symgates.algebra.printer import FORMS, Call, Form, Infix, Spelling, as_float, decimal_text, up_to
from symgates.algebra.terms import QUOTIENT, Rational

NAME_CHARACTERS = 40
_FAMILY = re.compile(r"_i(?=_|$)")


_TIMES = Infix(" * ")
_PYTHON_WHOLES = Spelling(product=_TIMES)


@dataclass(frozen=True)
class Target:
    template: str
    extensions: tuple[str, ...]
    spelling: Spelling
    reserved: Callable[[str], bool]
    escape: Callable[[str], str]  # keeps a line of text inside the opening comment
    helper: str  # opens the names of the code's own functions. It may hold the gate's name
    wholes: Spelling = _PYTHON_WHOLES  # of arithmetic on integers
    origin: int = 0  # of indices
    index: str = "{}[{}]"
    count: str = "{}[{}]"  # an item of the vector of counts
    unshifted: str = ""  # where the whole vector can stand for its items at k
    row: str = ""  # the item of a list `all` that `state` selects, where variables are assigned one at a time
    parameter: str = "{}"
    exact: bool = False
    overloads: bool = True  # + and *, so that the same fold serves any kind of number
    is_free_form: bool = False  # a statement may run over lines outside brackets too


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


_PYTHON_WORDS = f"{' '.join(keyword.kwlist)} x tnorm all len map max min range zip"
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
_STAN_WORDS = (
    "for in while repeat until if then else true false target struct typedef export auto extern var static break "
    "continue return print reject fatal_error profile void int real complex vector row_vector matrix array tuple "
    "complex_vector complex_row_vector complex_matrix simplex unit_vector sum_to_zero_vector sum_to_zero_matrix "
    "ordered positive_ordered cholesky_factor_corr cholesky_factor_cov corr_matrix cov_matrix jacobian "
    "column_stochastic_matrix row_stochastic_matrix functions data transformed parameters model generated "
    "quantities lower upper offset multiplier x"
)
_TERNARY = "({test} ? {then} : {otherwise})"

_ARRAYS = Target(
    "code/arrays/module.j2",
    (".py",),
    Spelling(
        number=_short,
        product=_TIMES,
        maximum=Call("xp.maximum(", binary=True),
        minimum=Call("xp.minimum(", binary=True),
        fraction="_ratio({}, {})",
        conditional="xp.where({test}, {then}, {otherwise})",
    ),
    _words(f"{_PYTHON_WORDS} np xp"),
    _in_docstring,
    "_",
    count="{}[..., {}]",
    unshifted="{}",
)
_TENSORS = replace(
    _ARRAYS.spelling,
    maximum=Call("_maximum(", binary=True),
    minimum=Call("_minimum(", binary=True),
    conditional="_where({test}, {then}, {otherwise})",
)

TARGETS = {
    "python": Target(
        "code/python/module.j2",
        (".py",),
        Spelling(number=_fraction, product=Infix(" * ", "{}**{}"), fraction="_ratio({}, {})"),
        _words(f"{_PYTHON_WORDS} int Fraction"),
        _in_docstring,
        "_",
        exact=True,
    ),
    "numpy": _ARRAYS,
    "jax": _ARRAYS,
    "torch": replace(_ARRAYS, spelling=_TENSORS),
    "c": Target(
        "code/c/module.j2",
        (".c", ".h"),
        Spelling(
            number=_double,
            product=_TIMES,
            maximum=Call("larger(", binary=True),
            minimum=Call("smaller(", binary=True),
            conditional=_TERNARY,
        ),
        _words(_C_WORDS, _C_MACROS),
        _in_c_comment,
        "",
        Spelling(
            product=_TIMES, maximum=Call("greatest("), minimum=Call("least("), conditional=_TERNARY, forms={}
        ),
        row="(double[]){{{all}}}[{state}]",
        parameter="p->{}",
        overloads=False,
        is_free_form=True,
    ),
    "r": Target(
        "code/r/module.j2",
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
        Spelling(
            product=_TIMES,
            conditional="(if ({test}) {then} else {otherwise})",
            forms=FORMS | {"%": Form("{} %% {}", up_to(QUOTIENT)), "//": Form("{} %/% {}", up_to(QUOTIENT))},
        ),
        origin=1,
        index="{}[[{}]]",
        count="{}[, {}]",
        row="c({all})[{state} + 1]",
    ),
    "stan": Target(
        "code/stan.j2",
        (".stan",),
        Spelling(
            number=_double,
            product=_TIMES,
            maximum=Call("fmax(", binary=True),
            minimum=Call("fmin(", binary=True),
            conditional=_TERNARY,
        ),
        _words(_STAN_WORDS, r".*__"),
        _in_c_comment,
        "{}_",
        Spelling(product=_TIMES, conditional=_TERNARY, forms={}),
        origin=1,
        row="{{{all}}}[{state} + 1]",
        overloads=False,
        is_free_form=True,
    ),
}


def identifier(name: str, fallback: str) -> str:
    """A short ASCII name that starts with a letter."""
    text = ascii_name(name)[:NAME_CHARACTERS]
    return text if text[:1].isalpha() else fallback + text


def code_names(names: Iterable[str], target: Target) -> dict[str, str]:
    """A distinct valid name for each parameter or family. One that is valid as it stands keeps its spelling."""
    found = {name: identifier(_FAMILY.sub("", name), "p") for name in names}
    taken: set[str] = set()
    for name in sorted(found, key=lambda own: found[own] != own or target.reserved(own)):
        stem = found[name]
        spellings = chain([stem, f"{stem}_"], (f"{stem}_{number}_" for number in count(2)))
        found[name] = next(own for own in spellings if own not in taken and not target.reserved(own))
        taken.add(found[name])
    return found
