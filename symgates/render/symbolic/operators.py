"""What SymPy lacks for a formula: a choice that is safe inside a sum, and big operators beside Sum and Product."""

from functools import reduce
from itertools import combinations
from typing import Any

import sympy

from symgates.algebra.symbolic import T

_SIGNS = {sympy.Add: r"\sum", sympy.Mul: r"\prod", sympy.Max: r"\max", sympy.Min: r"\min"}


class If(sympy.Function):  # type: ignore[misc]
    """`If(test, then, otherwise)`. SymPy would lift the test of a Piecewise out of the sum that binds its index."""

    is_real = is_commutative = True
    is_number = False

    @classmethod
    def eval(cls, test: Any, then: Any, otherwise: Any) -> Any:
        return then if test is sympy.true or then == otherwise else otherwise if test is sympy.false else None

    def doit(self, **hints: Any) -> Any:
        chosen = If(self.args[0].doit(**hints), *self.args[1:])  # the other case may be long, or undefined
        is_open = isinstance(chosen, If) and chosen not in self.args
        return (
            If(chosen.args[0], *(own.doit(**hints) for own in chosen.args[1:]))
            if is_open
            else chosen.doit(**hints)
        )

    def _eval_rewrite_as_Piecewise(self, test: Any, then: Any, otherwise: Any, **hints: Any) -> Any:
        return sympy.Piecewise((then, test), (otherwise, True))

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        test, then, otherwise = map(printer._print, self.args)
        cases = (
            rf"\begin{{cases}} {then} & \text{{if }} {test} \\ {otherwise} & \text{{otherwise}} \end{{cases}}"
        )
        text = rf"\left[{test}\right]" if self.args[1:] == (1, 0) else rf"\left({cases}\right)"
        return text if exp is None else f"{text}^{{{exp}}}"

    def _eval_derivative(self, symbol: Any) -> Any:
        return If(self.args[0], *(own.diff(symbol) for own in self.args[1:]))

    def _pythoncode(self, printer: Any) -> str:
        return "(({1}) if ({0}) else ({2}))".format(*map(printer._print, self.args))

    def _numpycode(self, printer: Any) -> str:
        return f"{printer._module_format('numpy.where')}({', '.join(map(printer._print, self.args))})"

    _mpmathcode = _pythoncode


class Big(sympy.Expr):  # type: ignore[misc]
    """`Big(join, unit, item, (i, first, last))` joins the items for i from first to last, as Sum adds them.

    With the limits `(S, first, last, size)` it runs over subsets: S[k] is 1 for a member k, and otherwise 0.
    `doit` writes it out once the limits are numbers.
    """

    is_real = is_commutative = True
    is_number = False

    def __new__(cls, *args: Any) -> Any:
        return super().__new__(cls, *map(sympy.sympify, args))

    @property
    def free_symbols(self) -> set[Any]:
        _, _, item, (variable, *limits) = self.args
        bound = {variable, *variable.free_symbols}
        inside = {own for own in item.free_symbols if getattr(own, "base", own) not in bound}
        return inside.union(*(limit.free_symbols for limit in limits))

    def _eval_subs(self, old: Any, new: Any) -> Any:
        join, unit, item, limits = self.args
        return Big(join, unit, item, (old, *limits[1:].subs(old, new))) if old == limits[0] else None

    def doit(self, **hints: Any) -> Any:
        join, unit, item, (variable, *limits) = self.args
        limits = [limit.doit(**hints) for limit in limits]
        if not all(limit.is_Integer for limit in limits):
            return Big(join, unit, item.doit(**hints), (variable, *limits))
        first, last, *size = limits
        values: Any = [sympy.Integer(k) for k in range(first, last + 1)]
        if size:
            sets = combinations(values, size[0]) if size[0] >= 0 else ()
            values = [sympy.Array([int(k in own) for k in range(last + 1)]) for own in sets]
        return reduce(join, (item.xreplace({variable: own}).doit(**hints) for own in values), unit)

    def _latex(self, printer: Any) -> str:
        join, _, item, limits = self.args
        is_plain = set(join.expr.args) == set(join.variables)
        sign = (is_plain and _SIGNS.get(type(join.expr))) or r"\mathop{\ast}"
        name, first, last, *size = map(printer._print, limits)
        below = rf"|{name}| = {size[0]}" if size else rf"{first} \le {name} \le {last}"
        return rf"\left({sign}_{{{below}}} {printer.parenthesize(item, T.precedence, strict=True)}\right)"
