"""A SymPy expression as a gate file would hold it."""

import math
from fractions import Fraction
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from symgates.algebra.symbolic import P, T, new
from symgates.errors import InputError
from symgates.notation.syntax import Kind, Syntax, call, compare, literal, named, node, parse
from symgates.notation.writing import write

_KINDS: dict[type, Kind] = {sympy.Add: "+", sympy.Mod: "%", T: "*"}
_KINDS |= {sympy.And: "and", sympy.Or: "or", sympy.Not: "not", sympy.ITE: "if"}
_CALLS = {sympy.Max: "max", sympy.Min: "min", sympy.Abs: "abs", sympy.binomial: "comb", P: "P", new: "new"}
_ONE = literal(1)


def notation_of(expression: Any) -> str:
    """A product is arithmetic, unless it weighs events."""
    return write(_tree(expression))


def _tree(expression: Any) -> Syntax:
    kind, args = type(expression), expression.args
    if expression.is_Symbol or expression in (sympy.true, sympy.false):
        return named(str(getattr(expression, "name", expression)))
    if expression.is_Rational:
        return literal(Fraction(expression.p, expression.q))
    if expression.is_Float and math.isfinite(expression):
        return literal(Fraction(repr(float(expression))))
    if kind in (sympy.Sum, sympy.Product):
        loops = [node("for", call("range", _tree(a), _tree(b + 1)), text=str(i)) for i, a, b in args[:0:-1]]
        return call("sum" if kind is sympy.Sum else "prod", node("generator", _tree(args[0]), *loops))
    if kind is sympy.Indexed and (base := str(expression.base)).startswith("sorted("):
        return node("item", parse(base), _tree(args[1]))
    if kind is sympy.Indexed:
        return node("index", _tree(args[1]), text=str(expression.base))
    if kind is sympy.Piecewise and args[-1].cond == sympy.true:
        otherwise = _tree(args[-1].expr)
        for value, test in reversed(args[:-1]):
            otherwise = node("if", _tree(test), _tree(value), otherwise)
        return otherwise
    trees = [_tree(arg) for arg in args if not isinstance(arg, sympy.Tuple)]
    times: Kind = "*" if expression.has(P) else "·"
    if kind in _KINDS or kind is sympy.Mul:
        return node(_KINDS.get(kind, times), *trees)
    if kind in _CALLS:
        return call(_CALLS[kind], *trees)
    if isinstance(expression, AppliedUndef) and kind.__name__ in ("median", "round"):
        return call(kind.__name__, *trees)
    if kind is sympy.KroneckerDelta:
        return compare(trees[0], "==", trees[1])
    if kind is sympy.Pow and not args[1].is_number:
        return node("**", *trees)
    if kind is sympy.Pow and args[1].is_Integer and 0 < abs(args[1]) <= 1000:
        power = node(times, *trees[:1] * abs(int(args[1])))
        return power if args[1] > 0 else node("/", _ONE, power)
    if expression.is_Relational:
        return compare(trees[0], expression.rel_op, trees[1])
    if kind is sympy.floor:
        return node("//", trees[0], _ONE)
    if kind is sympy.ceiling:
        return node("neg", node("//", node("neg", trees[0]), _ONE))
    if kind is sympy.Implies:
        return node("or", node("not", trees[0]), trees[1])
    if kind is sympy.Xor:
        return node("%", node("+", *(compare(tree, "!=", literal(0)) for tree in trees)), literal(2))
    raise InputError(f"the notation has no counterpart of SymPy's {kind.__name__} as it is used here.")
