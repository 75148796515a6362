"""The SymPy functions that users build gates from, and that results hold."""

from collections import Counter
from collections.abc import Iterator
from functools import reduce
from typing import Any

import sympy
from sympy.printing.precedence import PRECEDENCE

from symgates.algebra.names import natural_key
from symgates.errors import InputError


class T(sympy.Function):  # type: ignore[misc]
    """The abstract t-norm. It prints as `*`, and `subs` cannot turn it into a product.

    >>> a, b = sympy.symbols("a b")
    >>> T(b, a, 1), T(a, b).subs(a, 0), T(a, b).replace(T, sympy.Min)
    (a*b, 0, Min(a, b))
    """

    is_real = is_nonnegative = True
    is_number = False  # even of numbers it has no value, so Max must not try to compare it
    precedence = PRECEDENCE["Mul"]

    @classmethod
    def eval(cls, *args: Any) -> Any:
        factors = [part for arg in args for part in (arg.args if isinstance(arg, T) else [arg])]
        factors = [factor for factor in factors if not (factor - 1).is_zero]
        if any(factor.is_zero for factor in factors):
            return sympy.S.Zero
        if len(factors) < 2:
            return factors[0] if factors else sympy.S.One
        ordered = tuple(sorted(factors, key=natural_order))
        return None if ordered == args else cls(*ordered, evaluate=False)

    def _sympystr(self, printer: Any) -> str:
        return "*".join(self._powers(printer, "{}**{}"))

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        text = r" \ast ".join(self._powers(printer, r"{{{}}}^{{\ast {}}}"))
        return text if exp is None else rf"\left({text}\right)^{{{exp}}}"

    def _pythoncode(self, printer: Any) -> str:
        """In pairs, so that `lambdify` takes any function of two arguments for it."""
        return str(reduce("T({}, {})".format, map(printer._print, self.args)))

    _numpycode = _mpmathcode = _pythoncode

    def _powers(self, printer: Any, layout: str) -> Iterator[str]:
        for factor, count in Counter[Any](self.args).items():
            text = printer.parenthesize(factor, PRECEDENCE["Mul" if count == 1 else "Pow"])
            yield text if count == 1 else layout.format(text, count)


def natural_order(expression: Any) -> tuple[int, Any]:
    if expression.is_Symbol:
        return 1, natural_key(expression.name)
    return (0 if expression.is_Number else 2), sympy.default_sort_key(expression)


class P(sympy.Function):  # type: ignore[misc]
    """The weight of an event on one latent variable, for a `formula`: `P(Eq(zeta(1), 0))`."""

    is_real = is_nonnegative = is_commutative = True

    @classmethod
    def eval(cls, event: Any) -> None:
        if event in (sympy.true, sympy.false):
            raise InputError(
                f"Python has already collapsed this event to {event}. Write sympy.Eq(a, b) for a == b."
            )


class new(sympy.Function):  # type: ignore[misc]
    """In a value of `set`, a parameter that no other value replaces. Of anything but a symbol, it is that thing."""

    is_real = is_nonnegative = True

    @classmethod
    def eval(cls, argument: Any) -> Any:
        return None if argument.is_Symbol else argument


class _Zeta:
    """The latent variables: `zeta(1)` is ζ1, `zeta("L")` the leak, and `zeta[i]` serves a Sum or Product."""

    def __call__(self, number: int | str) -> Any:
        return sympy.Symbol(f"ζ{number}")

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, sympy.Basic) or index.is_Number:
            raise InputError(
                f"zeta[{index}] is ambiguous, since ζ1 counts from 1 and Python from 0. Write zeta(1)."
            )
        return sympy.IndexedBase("ζ")[index]

    def __repr__(self) -> str:
        return "ζ"


zeta = _Zeta()
