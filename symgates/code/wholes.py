"""What `combine` does with its accumulators, as arithmetic on integers, which is exact in every language."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce
from typing import NamedTuple

from symgates.algebra.arithmetic import add, multiply, subtract
from symgates.algebra.relations import COMPARISONS
from symgates.algebra.terms import (
    IF,
    MAX,
    MIN,
    NUMBER,
    ONE,
    SUM,
    ZERO,
    Rational,
    Term,
    make,
    number,
    subterms,
)
from symgates.notation.segments import NoPattern
from symgates.notation.syntax import Syntax


class Ratio(NamedTuple):
    """`bottom` is above 0. `fails` is 0 unless a division by 0 went into it."""

    top: Term
    bottom: Term = ONE
    fails: Term = ZERO

    @classmethod
    def of(cls, value: Rational) -> "Ratio":
        return cls(number(value.numerator), number(value.denominator))


def choice(left: Term, sign: str, right: Term, then: Term = ONE, otherwise: Term = ZERO) -> Term:
    if then is otherwise or left.op == right.op == NUMBER:
        return then if then is otherwise or COMPARISONS[sign](left.value, right.value) else otherwise
    if left.op == IF and set(left.args[2:]) == {ONE, ZERO} and (sign, right) == ("!=", ZERO):
        cases = (then if truth is ONE else otherwise for truth in left.args[2:])
        return make(IF, (*left.args[:2], *cases), left.value)
    return make(IF, (left, right, then, otherwise), sign)


def floor(top: Term, bottom: Term) -> Term:
    return top if bottom is ONE else make("//", (top, bottom))


def whole(ratio: Ratio, otherwise: Term) -> Term:
    """Its value, where that is a whole number."""
    top, bottom, fails = ratio
    value = (
        top if bottom is ONE else choice(make("%", (top, bottom)), "==", ZERO, floor(top, bottom), otherwise)
    )
    return choice(fails, "!=", ZERO, otherwise, value)


def ratio_of(tree: Syntax, leaf: Callable[[Syntax], Ratio]) -> Ratio:
    """`leaf` gives the value of an accumulator, a latent variable or a length."""
    if tree.kind in ("big", "latent", "size"):
        return leaf(tree)
    if tree.kind == "number":
        return Ratio.of(tree.value)
    name, args = tree.text if tree.kind == "call" else tree.kind, [ratio_of(arg, leaf) for arg in tree.args]
    if name == "if":
        return _chosen(*args)
    if name == "compare":
        return _compared(args[0], tree.text, args[1])
    if name in ("and", "or") and not args[1:]:
        return _truth(args[0])
    if name in _UNARY:
        return _UNARY[name](*args)
    if name in _BINARY:
        return reduce(_BINARY[name], args)
    if name in ("**", "comb") and isinstance(count := tree.args[1].value, int) and 0 <= count <= 8:
        if name == "**":
            return reduce(_product, args[:1] * count, Ratio(ONE))
        falling = [_sum(args[0], Ratio.of(-k)) for k in range(count)]
        value = reduce(_product, falling, Ratio.of(Fraction(1, math.factorial(count))))
        return _chosen(_compared(args[0], ">=", Ratio.of(count)), value, Ratio(ZERO))
    raise NoPattern(f"combine takes {'sorted' if name == 'rank' else name} of counts that grow with n")


def _aligned(a: Ratio, b: Ratio) -> tuple[Term, Term, Term, Term]:
    """The two tops over one bottom, that bottom, and where either fails."""
    fails = add(a.fails, b.fails)
    if a.bottom is b.bottom:
        return a.top, b.top, a.bottom, fails
    return multiply(a.top, b.bottom), multiply(b.top, a.bottom), multiply(a.bottom, b.bottom), fails


def _sum(a: Ratio, b: Ratio) -> Ratio:
    left, right, bottom, fails = _aligned(a, b)
    return Ratio(add(left, right), bottom, fails)


def _product(a: Ratio, b: Ratio) -> Ratio:
    return Ratio(multiply(a.top, b.top), multiply(a.bottom, b.bottom), add(a.fails, b.fails))


def _negated(a: Ratio) -> Ratio:
    return a._replace(top=subtract(ZERO, a.top))


def _quotient(a: Ratio, b: Ratio) -> Ratio:
    top, bottom = b.bottom, b.top
    if any(map(_may_lower, subterms([bottom]))):
        top, bottom = choice(bottom, "<", ZERO, subtract(ZERO, top), top), _UNARY["abs"](Ratio(bottom)).top
    bottom = _extreme(MAX, Ratio(bottom), Ratio(ONE)).top
    return _product(a, Ratio(top, bottom, add(b.fails, choice(b.top, "==", ZERO))))


def _may_lower(term: Term) -> bool:
    """Counts and lengths are never negative, so only such a term can take a value below 0."""
    return bool(term.value < 0 if term.op == NUMBER else term.op == SUM and term.value < len(term.args))


def _floored(a: Ratio, b: Ratio) -> Ratio:
    top, bottom, fails = _quotient(a, b)
    return Ratio(floor(top, bottom), ONE, fails)


def _remainder(a: Ratio, b: Ratio) -> Ratio:
    if a.bottom is b.bottom is ONE and b.top.op == NUMBER and b.top.value > 0:
        return a._replace(top=make("%", (a.top, b.top)))
    return _sum(a, _negated(_product(b, _floored(a, b))))


def _compared(a: Ratio, sign: str, b: Ratio) -> Ratio:
    left, right, _, fails = _aligned(a, b)
    return Ratio(choice(left, sign, right), ONE, fails)


def _chosen(test: Ratio, then: Ratio, otherwise: Ratio) -> Ratio:
    """Only the case that is taken can fail."""
    top, bottom, fails = (choice(test.top, "!=", ZERO, *pair) for pair in zip(then, otherwise, strict=True))
    return Ratio(top, bottom, add(test.fails, fails))


def _truth(a: Ratio) -> Ratio:
    return _compared(a, "!=", Ratio(ZERO))


def _extreme(op: str, a: Ratio, b: Ratio) -> Ratio:
    left, right, bottom, fails = _aligned(a, b)
    if left.op == right.op == NUMBER:
        return Ratio(choice(left, ">" if op == MAX else "<", right, left, right), bottom, fails)
    return Ratio(make(op, (left, right)), bottom, fails)


_UNARY: dict[str, Callable[[Ratio], Ratio]] = {
    "neg": _negated,
    "not": lambda a: _chosen(a, Ratio(ZERO), Ratio(ONE)),
    "abs": lambda a: _extreme(MAX, a, _negated(a)),
}
_BINARY: dict[str, Callable[[Ratio, Ratio], Ratio]] = {
    "+": _sum,
    **dict.fromkeys(("*", "·", "juxtaposed"), _product),
    "/": _quotient,
    "//": _floored,
    "%": _remainder,
    "max": partial(_extreme, MAX),
    "min": partial(_extreme, MIN),
    "and": lambda a, b: _chosen(a, _truth(b), Ratio(ZERO)),
    "or": lambda a, b: _chosen(a, Ratio(ONE), _truth(b)),
}
