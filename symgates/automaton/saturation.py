"""Sums that forget what cannot matter, and the proof that it cannot.

A total at its cap is kept as the set of all the integers that it stands for, and arithmetic is done on those sets.
Each step shows that the set which it keeps holds the exact one, so a limit commutes with the step. Each use of a
total shows that all its members give one result, so a limit keeps the output. A limit may therefore be chosen
in any way: one that is too tight raises `Unproved`, and never gives a wrong value.
"""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from symgates.algebra.terms import Rational
from symgates.notation.grounding import OPERATIONS


class Onward(NamedTuple):
    """The numbers `first`, `first + stride`, `first + 2*stride` and so on. The stride is above 0."""

    first: Rational
    stride: Rational


Total = Rational | Onward


class Unproved(Exception):
    """A limit forgets too much. `needs` has limits that may do instead, for accumulators by their number."""

    def __init__(self, needs: Mapping[int, "Limit"] | None = None) -> None:
        self.needs = needs or {}


class Limit(NamedTuple):
    """A total is exact below `cap`. From there on, only its remainder by `period` is kept."""

    cap: Rational = 0
    period: Rational = 1

    @classmethod
    def of(cls, operation: str, operand: Rational, grain: Rational) -> "Limit":
        """What `total operation operand` needs of a total that starts at 0 and rises by multiples of `grain`."""
        if operation == "%":
            return cls(0, operand)
        return cls(
            max(0, operand if operation in (">=", "<", "min") else (operand // grain + 1) * grain), grain
        )

    def share(self, scale: Rational) -> "Limit":
        """What this limit asks of a whole number that is added `scale` times."""
        return Limit(
            math.ceil(Fraction(self.cap) / max(scale, -scale)), abs((Fraction(self.period) / scale).numerator)
        )

    def join(self, other: "Limit") -> "Limit":
        return Limit(max(self.cap, other.cap), math.lcm(int(self.period), int(other.period)))

    def forget(self, first: Rational) -> Onward:
        return Onward(self.cap + (first - self.cap) % self.period, self.period)

    def add(self, a: Total, b: Total) -> Total:
        """A set that holds a + b."""
        (x, s), (y, t) = spread(a), spread(b)
        if x + y < self.cap and not (s or t):
            return x + y
        kept = self.forget(x + y) if x + y >= self.cap else Onward(x + y, self.period)
        if kept.first > x + y or (x + y - kept.first) % kept.stride or s % kept.stride or t % kept.stride:
            raise Unproved
        return kept


def spread(total: Total) -> tuple[Rational, Rational]:
    """The least number that a total stands for, and its stride, which is 0 if it is exact."""
    return total if isinstance(total, Onward) else (total, 0)


def affine(total: Total, scale: Rational, shift: Rational) -> Total:
    if not isinstance(total, Onward):
        return scale * total + shift
    if scale <= 0:
        raise Unproved
    return Onward(scale * total.first + shift, scale * total.stride)


def settled(total: Total, operation: str, operand: Rational) -> Rational:
    """A comparison, minimum or remainder, which has to be the same for all the numbers in `total`."""
    first, stride = spread(total)
    is_past = first > operand or (first == operand and operation in (">=", "<", "min"))
    if stride and not (stride % operand == 0 if operation == "%" else is_past):
        raise Unproved
    result: Rational = OPERATIONS[operation](first, operand)
    return result
