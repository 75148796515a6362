"""Comparisons between terms, and the exact value of a term at a point."""

import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce
from itertools import chain
from typing import Any, NamedTuple

from symgates.algebra.arithmetic import coefficients, linear
from symgates.algebra.terms import (
    IF,
    MAX,
    MIN,
    NUMBER,
    ONE,
    PARAMETER,
    PRODUCT,
    QUOTIENT,
    SUM,
    Rational,
    Term,
    fold,
    make,
    parameters_of,
)

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}
_OPPOSITE = {"==": "!=", "!=": "==", "<=": ">", ">": "<=", ">=": "<", "<": ">="}

Point = Mapping[str, Rational]


class Relation(NamedTuple):
    """An assumption or a claim."""

    left: Term
    op: str
    right: Term

    def parameters(self) -> list[str]:
        return parameters_of(self.left, self.right)

    def negated(self) -> "Relation":
        return self._replace(op=_OPPOSITE[self.op])

    def ascending(self) -> "Relation":
        """The same relation, with `<=` or `<` in place of `>=` or `>`."""
        return Relation(self.right, self.op.replace(">", "<"), self.left) if ">" in self.op else self

    def balanced(self) -> "Relation":
        """The same relation with nothing subtracted: 0 <= 1 - a - b is a + b <= 1."""
        low, op, high = self.ascending()
        parts = coefficients([(1, high), (-1, low)]).items()
        left = linear([(-scale, part) for part, scale in parts if scale < 0])
        return Relation(left, op, linear([(scale, part) for part, scale in parts if scale > 0]))

    def map(self, change: Callable[[Term], Term]) -> "Relation":
        return Relation(change(self.left), self.op, change(self.right))

    def holds_at(self, point: Point, tnorm: Term | None = None) -> bool:
        """False where either side is undefined, so a relation and its negation may both fail."""
        left, right = value_at(self.left, point, tnorm), value_at(self.right, point, tnorm)
        return left is not None and right is not None and bool(COMPARISONS[self.op](left, right))


def value_at(term: Term, point: Point, tnorm: Term | None = None) -> Rational | None:
    """The exact value, or None where the term divides by 0. `tnorm` is an expression in a and b."""

    def visit(term: Term, args: list[Any]) -> Any:
        op = term.op
        if op == NUMBER:
            return term.value
        if op == PARAMETER:
            return point[term.value]
        if op == IF and args[0] is not None and args[1] is not None:
            return args[2] if COMPARISONS[term.value](args[0], args[1]) else args[3]
        if any(arg is None for arg in args):
            return None
        if op == SUM:
            return sum(args[: term.value]) - sum(args[term.value :])
        if op == PRODUCT:
            return math.prod(args)
        if op == QUOTIENT:
            return Fraction(args[0]) / args[1] if args[1] else None
        if op in (MAX, MIN):
            return max(args) if op == MAX else min(args)
        assert tnorm is not None, "an abstract t-norm has no value"
        return reduce(lambda a, b: value_at(tnorm, {"a": a, "b": b}), args)

    result: Rational | None = fold(term, visit)
    return result


def divisors(term: Term) -> tuple[Term, ...]:
    """Terms none of which is 0 just where `term` is defined. One from a case that is not taken counts as 1."""

    def visit(term: Term, inner: list[tuple[Term, ...]]) -> tuple[Term, ...]:
        if term.op == IF:
            inner[2] = tuple(make(IF, (*term.args[:2], divisor, ONE), term.value) for divisor in inner[2])
            inner[3] = tuple(make(IF, (*term.args[:2], ONE, divisor), term.value) for divisor in inner[3])
        own = term.args[1:] if term.op == QUOTIENT else ()
        return tuple(dict.fromkeys(chain(*inner, own)))

    return fold(term, visit)
