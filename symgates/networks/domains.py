"""The kinds of weight that elimination runs on: floats, decimals of wide range, fractions and terms."""

import decimal
import sys
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from symgates.algebra.arrays import UFUNCS
from symgates.algebra.calculi import Calculus
from symgates.algebra.relations import value_at
from symgates.algebra.terms import ONE, Rational, Term
from symgates.model.network import Factor
from symgates.networks.forms import Forms

# Entries in all the tables that one query builds.
FLOAT_ENTRIES = 2**27
DECIMAL_ENTRIES = 2**23
EXACT_ENTRIES = 2**21
SYMBOLIC_ENTRIES = 2**18

WIDE_RANGE = decimal.Context(prec=28, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)
_SMALLER = "Ask for fewer variables at once, or observe some that many others depend on."


@dataclass(frozen=True)
class Domain:
    """`times` is ⊗ on arrays that broadcast, and `total` is ⊕ along the first axis."""

    name: str
    convert: Callable[[Term], Any]
    dtype: type
    times: Callable[[Any, Any], Any]
    total: Callable[[Any], Any]
    limit: int
    mend: str = _SMALLER

    @property
    def one(self) -> Any:
        return self.convert(ONE)

    def array(self, table: Factor) -> Any:
        found = table.converted.get(self.name)
        if found is None:
            values: Any = np.array([self.convert(weight) for weight in table.weights.flat], dtype=self.dtype)
            found = table.converted[self.name] = values.reshape(table.weights.shape)
        return found


def floats(calculus: Calculus) -> Domain:
    """For a calculus whose ⊗ is the product. An underflow has to raise FloatingPointError."""
    return Domain("in floats", _float, float, np.multiply, UFUNCS[calculus.plus].reduce, FLOAT_ENTRIES)


def decimals(calculus: Calculus) -> Domain:
    """Floating point that does not underflow, in the context `WIDE_RANGE`."""
    name = "for weights too small for floats"
    return Domain(
        name,
        lambda it: as_decimal(it.value),
        object,
        np.multiply,
        UFUNCS[calculus.plus].reduce,
        DECIMAL_ENTRIES,
    )


def fractions(calculus: Calculus) -> Domain:
    def tnorm(a: Rational, b: Rational) -> Rational | None:
        assert calculus.tnorm is not None
        return (
            b if a == 1 or b == 0 else a if b == 1 or a == 0 else value_at(calculus.tnorm, {"a": a, "b": b})
        )

    times = UFUNCS.get(calculus.times) or np.frompyfunc(tnorm, 2, 1)
    return Domain(
        "in exact numbers", lambda it: it.value, object, times, UFUNCS[calculus.plus].reduce, EXACT_ENTRIES
    )


def terms(forms: Forms) -> Domain:
    def total(values: Any) -> Any:
        sums = [forms.total(*column) for column in values.reshape(len(values), -1).T]
        return np.array(sums, dtype=object).reshape(values.shape[1:])

    times = np.frompyfunc(forms.algebra.times, 2, 1)
    mend = "Give the parameters values with --set, or ask for fewer variables at once."
    return Domain("in closed form", lambda it: it, object, times, total, SYMBOLIC_ENTRIES, mend)


def as_decimal(value: Rational | float | Decimal) -> Decimal:
    if isinstance(value, Fraction):
        return WIDE_RANGE.divide(value.numerator, value.denominator)
    return Decimal(value)


def _float(weight: Term) -> float:
    value = float(weight.value)
    if value < sys.float_info.min and weight.value:
        raise FloatingPointError
    return value
