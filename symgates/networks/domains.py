"""The semirings that elimination runs on: arrays of floats, of decimals of wide range, of fractions and of terms."""

import decimal
import sys
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from symgates.algebra.arrays import UFUNCS, Arrays
from symgates.algebra.calculi import Calculus
from symgates.algebra.printer import decimal_text
from symgates.algebra.relations import value_at
from symgates.algebra.terms import ONE, ZERO, Rational, Term
from symgates.model.network import Factor
from symgates.networks.forms import Forms

_LARGE = 2048  # entries
WIDE_RANGE = decimal.Context(prec=28, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)
UNROUNDED = decimal.Context(prec=decimal.MAX_PREC, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)


class Domain(Arrays):
    """Arrays that broadcast, here of exact numbers. `limit` bounds the entries of all that one query builds."""

    name, limit = "in exact numbers", 2**21
    mend = "Ask for fewer variables at once, or observe some that many others depend on."
    dtype: type = object
    _unit: Any = Fraction(1)  # a divisor times this is no int, which would give floats

    def __init__(self, calculus: Calculus) -> None:
        self.zero, self.one, self._tnorm = self.convert(ZERO), self.convert(ONE), calculus.tnorm
        self._plus: Any = UFUNCS[calculus.plus]
        self._times: Any = UFUNCS.get(calculus.times) or np.frompyfunc(self._product, 2, 1)

    def convert(self, weight: Term) -> Any:
        return weight.value

    def array(self, factor: Factor) -> Any:
        if self.name not in factor.converted:
            weights = factor.weights.ravel().tolist()
            distinct = {weight: self.convert(weight) for weight in set(weights)}
            values: Any = np.array(list(map(distinct.__getitem__, weights)), dtype=self.dtype)
            factor.converted[self.name] = values.reshape(factor.weights.shape)
        return factor.converted[self.name]

    def total(self, values: Any) -> Any:
        """⊕ along the first axis."""
        return self._plus.reduce(values)

    def divided(self, values: Any, divisor: Any) -> Any:
        return values / (divisor * self._unit)

    def contracted(self, rows: Any, factor: Any, shape: tuple[int, ...]) -> Any:
        """Each of the `rows` times `factor`, with ⊕ along the axes on which `shape` has no extent."""
        product = self._times(rows, factor)
        axes = tuple([axis for axis, size in enumerate(shape, 1) if size < product.shape[axis]])
        return self._plus.reduce(product, axes, keepdims=True) if axes else product

    def _product(self, a: Rational, b: Rational) -> Rational | None:
        assert self._tnorm is not None
        return min(a, b) if a in (0, 1) or b in (0, 1) else value_at(self._tnorm, {"a": a, "b": b})


class Floats(Domain):
    """For a calculus whose ⊗ is the product. An underflow has to raise FloatingPointError."""

    name, limit, dtype, _unit = "in floats", 2**27, float, 1

    def convert(self, weight: Term) -> float:
        if abs(value := float(weight.value)) < sys.float_info.min and weight.value:
            raise FloatingPointError
        return value

    def contracted(self, rows: Any, factor: Any, shape: tuple[int, ...]) -> Any:
        """Large sums of products go by matrix products, without the array of all the products."""
        if self._plus is not np.add or max(rows.size, factor.size) < _LARGE:
            return super().contracted(rows, factor, shape)
        own = [axis for axis, size in enumerate(rows.shape) if size > 1]
        other = [axis for axis, size in enumerate(factor.shape, 1) if size > 1]
        extents = [size if axis in own + other else 1 for axis, size in enumerate((len(rows), *shape))]
        kept = [axis for axis, size in enumerate(extents) if size > 1]
        return np.einsum(rows.squeeze(), own, factor.squeeze(), other, kept, optimize=True).reshape(extents)


class Decimals(Domain):
    """Floating point that does not underflow, in the context `WIDE_RANGE`."""

    name, limit, _unit = "for weights too small for floats", 2**23, 1

    def convert(self, weight: Term) -> Decimal:
        return as_decimal(weight.value)


class ExactDecimals(Domain):
    """Far quicker than fractions, in the context `UNROUNDED`. A weight such as 1/3 raises `decimal.Inexact`."""

    name = "in exact decimals"

    def convert(self, weight: Term) -> Decimal:
        if (text := decimal_text(weight.value)) is None:
            raise decimal.Inexact
        return Decimal(text)

    def divided(self, values: Any, divisor: Any) -> Any:
        return np.frompyfunc(Fraction, 1, 1)(values) / Fraction(divisor)


class Terms(Domain):
    name, limit = "in closed form", 2**18
    mend = "Give the parameters values with --set, or ask for fewer variables at once."

    def __init__(self, forms: Forms) -> None:
        super().__init__(forms.algebra.calculus)
        self._plus, self._times = np.frompyfunc(forms.total, 2, 1), np.frompyfunc(forms.algebra.times, 2, 1)
        self._forms = forms

    def convert(self, weight: Term) -> Term:
        return weight

    def total(self, values: Any) -> Any:
        sums = [self._forms.total(*column) for column in values.reshape(len(values), -1).T]
        return np.array(sums, dtype=object).reshape(values.shape[1:])


def as_decimal(value: Rational | float | Decimal) -> Decimal:
    if isinstance(value, Fraction):
        return WIDE_RANGE.divide(*value.as_integer_ratio())
    return value if isinstance(value, Decimal) else Decimal.from_float(value)
