"""Terms in SymPy."""

from operator import is_not
from typing import Any

import sympy

from symgates.algebra.names import parts
from symgates.algebra.symbolic import T, natural_order, new
from symgates.algebra.terms import (
    IF,
    KEPT,
    MAX,
    MIN,
    NUMBER,
    PARAMETER,
    PRODUCT,
    QUOTIENT,
    SUM,
    Term,
    fold,
    subterms,
)
from symgates.render.latex.spelling import latex_name
from symgates.render.symbolic.operators import If

_LARGEST_SORTED = 600  # SymPy sorts arguments by walking each as a tree, however much they share
_DEEPEST = 4  # of choices within tests. Piecewise multiplies them out, which soon takes minutes


class Symbol(sympy.Symbol):  # type: ignore[misc]
    """The plain symbol of its name, but for its LaTeX: SymPy's has a bare κ, which pdfLaTeX refuses."""

    def _latex(self, printer: Any) -> str:
        return str(printer._settings["symbol_names"].get(self) or latex_name(self.name))

    @property  # type: ignore[misc]
    def __class__(self) -> Any:  # `subs` compares these, and must find a user's own symbol by this one
        return sympy.Symbol

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, sympy.Symbol)
            and other.__class__ is sympy.Symbol
            and (other._hashable_content() == self._hashable_content())
        )

    def __hash__(self) -> int:
        return hash(sympy.Symbol(self.name))

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return symbol, (self.name,)


def symbol(name: str) -> Any:
    return (sympy.Symbol if name.isascii() and not parts(name).label else Symbol)(name)


def to_sympy(term: Term, memo: dict[Term, Any] | None = None) -> Any:
    """The same form in SymPy, with plain symbols. Max and Min are not evaluated again, which would be slow."""
    ours: dict[Any, Any] = {}
    has_choices = any(part.op == IF for part in subterms([term], memo or ()))
    is_deep = has_choices and fold(term, _nesting) > _DEEPEST
    return fold(term, lambda part, args: _with_our_symbols(_converted(part, args, is_deep), ours), memo)


def _with_our_symbols(expression: Any, ours: dict[Any, Any]) -> Any:
    """SymPy's cache may answer with an equal expression that a user has built from plain symbols."""
    if expression not in ours:
        own, args = expression, [_with_our_symbols(arg, ours) for arg in expression.args]
        if type(own) is sympy.Symbol:
            own = symbol(own.name)
        elif isinstance(own, sympy.Add | sympy.Mul | sympy.Pow) and any(map(is_not, args, own.args)):
            own = sympy.Expr.__new__(type(own), *args)
            own.is_commutative = True
        ours[expression] = own
    return ours[expression]


def _nesting(term: Term, inner: list[int]) -> int:
    """How deep choices stand in the tests of others."""
    return max([*inner, 1 + max(inner[:2])] if term.op == IF else inner, default=0)


def _converted(term: Term, args: list[Any], is_deep: bool) -> Any:
    op = term.op
    is_sortable = all(arg.size <= _LARGEST_SORTED for arg in term.args)
    if op == NUMBER:
        result = sympy.Rational(term.value.numerator, term.value.denominator)
    elif op == PARAMETER:
        result = symbol(term.value)
    elif op == KEPT:
        result = new(*args)
    elif op == SUM:
        result = sympy.Add(*args[: term.value], *(-arg for arg in args[term.value :]))
    elif op == PRODUCT:
        result = sympy.Mul(*args)
    elif op == QUOTIENT:
        result = args[0] / args[1]
    elif op in (MAX, MIN):
        kind = sympy.Max if op == MAX else sympy.Min
        result = kind(*args, evaluate=False) if is_sortable else sympy.Expr.__new__(kind, *args)
        result._argset = frozenset(args)
    elif op == IF and is_deep:
        result = If(sympy.Rel(args[0], args[1], term.value, evaluate=False), *args[2:])
    elif op == IF:
        result = sympy.Piecewise((args[2], sympy.Rel(args[0], args[1], term.value)), (args[3], True))
    else:
        result = T(*(sorted(args, key=natural_order) if is_sortable else args), evaluate=False)
    hash(result)  # cached now, from the leaves up, so that a deep expression never has to recurse for it
    return result
