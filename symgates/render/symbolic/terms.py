"""Terms in SymPy."""

from operator import is_not
from typing import Any

import sympy
from sympy.functions.elementary.piecewise import ExprCondPair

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
    uses,
)
from symgates.render.latex.spelling import latex_name

_LARGEST_SORTED = 600  # SymPy sorts arguments by walking each as a tree, however much they share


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
    return fold(term, lambda part, args: _with_our_symbols(_converted(part, args), ours), memo)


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


def _choice(term: Term, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """SymPy would multiply out the cases within a test, which takes minutes for a t-norm of eight."""
    if not uses(IF, *term.args[:2]):
        return sympy.Piecewise((then, sympy.Rel(left, right, term.value)), (otherwise, True))
    pairs = (then, sympy.Rel(left, right, term.value, evaluate=False)), (otherwise, sympy.true)
    return sympy.Basic.__new__(sympy.Piecewise, *(sympy.Basic.__new__(ExprCondPair, *pair) for pair in pairs))


def _converted(term: Term, args: list[Any]) -> Any:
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
    elif op == IF:
        result = _choice(term, *args)
    else:
        result = T(*(sorted(args, key=natural_order) if is_sortable else args), evaluate=False)
    hash(result)  # cached now, from the leaves up, so that a deep expression never has to recurse for it
    return result
