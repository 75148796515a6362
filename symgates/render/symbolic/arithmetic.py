"""A calculus's operators in SymPy, between two values and over a range."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial, reduce
from typing import Any

import sympy

from symgates.algebra.symbolic import P, T
from symgates.algebra.terms import parameter
from symgates.model.gate import Model
from symgates.render.symbolic.lists import ONE, ZERO, Run, length
from symgates.render.symbolic.operators import Big, If
from symgates.render.symbolic.terms import to_sympy

_A, _B = sympy.symbols("a b", cls=sympy.Dummy)
_OPERATORS = {_A + _B: sympy.Sum, _A * _B: sympy.Product}
_JOINS = {"sum": (_A + _B, ZERO), "mul": (_A * _B, ONE), "max": (sympy.Max(_A, _B), ZERO)}
_JOINS |= {"min": (sympy.Min(_A, _B), ONE)}


@dataclass(frozen=True)
class Arithmetic:
    """An operator goes by its name in the notation: sum, prod, mul, max or min."""

    model: Model
    taken: frozenset[str]  # the letters in use, those of the operators around it among them
    weights: set[Any] = field(default_factory=set)  # the parameters met so far
    in_event: bool = False

    def _big(self, name: str, item: Any, variable: Any, run: Run) -> Any:
        (join, unit), first, last = self._join(name), run.first, run.last
        if item == unit:
            return unit
        if name == "sum" and item == 1 and run.size is None and first == 1 and last.is_Atom:
            return last
        if run.size is not None:
            return Big(join, unit, item, (variable, first, last, run.size))
        sizes = {
            own: sympy.Dummy(nonnegative=True) for own in last.free_symbols if re.match("n(_|$)", str(own))
        }
        if not length([run]).xreplace(sizes).is_nonnegative:  # SymPy would negate such a sum
            last = sympy.Max(last, first - 1)
        # SymPy's leave their limits as they are
        own = {} if (last - first).has(sympy.Sum, Big) else _OPERATORS
        operator = own.get(join.expr, partial(Big, join, unit))
        return operator(item, (variable, first, last))

    def _join(self, name: str) -> tuple[Any, Any]:
        if name == "prod":
            times = self.model.calculus.written_tnorm or self.model.algebra.times(*map(parameter, "ab"))
            return sympy.Lambda((_A, _B), to_sympy(times).subs({"a": _A, "b": _B})), ONE
        return sympy.Lambda((_A, _B), _JOINS[name][0]), _JOINS[name][1]

    def _joined(self, name: str, parts: Sequence[Any]) -> Any:
        join, unit = self._join(name)
        return reduce(join, parts) if parts else unit

    def _guarded(self, name: str, test: Any, item: Any) -> Any:
        """Where the test is a polynomial in variables that are 0 or 1, it is a factor or an exponent."""
        unit, indicator = self._join(name)[1], self._indicator(test)
        if indicator.has(If):
            return If(test, item, unit)
        base, exponent = item.as_base_exp()
        return base ** (exponent * indicator) if unit else item * indicator

    def _indicator(self, test: Any) -> Any:
        if isinstance(test, sympy.And):
            found = sympy.Mul(*map(self._indicator, test.args))
            return If(test, 1, 0) if found.has(If) else found
        if isinstance(test, sympy.Eq | sympy.Ne) and self._is_binary(test.lhs) and test.rhs in (0, 1):
            return test.lhs if isinstance(test, sympy.Eq) == (test.rhs == 1) else 1 - test.lhs
        return If(test, 1, 0)

    def _is_binary(self, value: Any) -> bool:
        """Whether it marks a member of a set, or is the state of a parent that has only 0 and 1."""
        if not isinstance(value, sympy.Indexed) or value.base in self.weights or self.in_event:
            return False
        if re.match("X(_|$)", str(value.base)):
            return all(parent.values == (0, 1) for parent in self.model.parents)
        return str(value.base) in self.taken

    def _is_whole(self, value: Any) -> bool:
        """A whole number multiplies under every t-norm, and anything else is a degree."""
        numbers = [
            *value.atoms(sympy.Rational),
            *(own for array in value.atoms(sympy.Array) for own in array),
        ]
        is_quotient = any(own.exp.is_negative for own in value.atoms(sympy.Pow))
        if isinstance(value, sympy.floor) or (isinstance(value, If) and value.args[1:] == (1, 0)):
            return True
        return not (value.has(P, *self.weights) or is_quotient) and all(own.is_Integer for own in numbers)

    def _is_degree(self, value: Any) -> bool:
        """Whether it plainly lies in [0, 1]."""
        for own in (value, 1 - value):
            is_weight = (own.base if isinstance(own, sympy.Indexed) else own) in self.weights
            if is_weight or isinstance(own, P) or self._is_binary(own):
                return True
        if value.is_Pow:
            return bool(value.exp.is_positive or self._is_degree(value.exp)) and self._is_degree(value.base)
        parts = {If: value.args[1:], Big: value.args[2:3], sympy.Product: value.args[:1]}
        parts |= dict.fromkeys((sympy.Mul, sympy.Max, sympy.Min, T), value.args)
        if isinstance(value, sympy.Indexed):
            return isinstance(value.base, sympy.Array) and all(map(self._is_degree, value.base))
        if type(value) in parts:
            return all(map(self._is_degree, parts[type(value)]))
        return bool(value.is_Rational and 0 <= value <= 1)

    def _times(self, factors: Sequence[Any]) -> Any:
        degrees = [own for own in factors if not self._is_whole(own)]
        return sympy.Mul(*filter(self._is_whole, factors), self._joined("prod", degrees))
