"""A table of numbers as a fit sees it: each cell with the band of exact values that it may be the rounding of."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

import numpy as np

from symgates.algebra.terms import NUMBER, Rational
from symgates.check.mixups import Printed
from symgates.check.precision import FLOAT_DIGITS, FLOAT_DIGITS_RIGHT, Precision
from symgates.errors import InputError, brief
from symgates.fit.vectors import Array

_STORED_DECIMALS = 3, 6  # a network's .9 is seldom a rounding, and its program may have single precision


@dataclass(frozen=True)
class Given:
    """`numbers` is [state of Y, row], with NaN for a cell that is not given. `exact` has those that are not rounded."""

    rows: Array
    numbers: Array
    precision: Precision
    exact: Mapping[int, Rational] = field(default_factory=dict)

    @cached_property
    def known(self) -> Array:
        return ~np.isnan(self.numbers.ravel())

    @cached_property
    def values(self) -> Array:
        return np.where(self.known, self.numbers.ravel(), 0)

    @cached_property
    def bands(self) -> tuple[Array, Array]:
        """In floats, so that the last word on a value at either end is that of `accepts`."""
        below, above = (self.precision.half_units(self.values * scale) for scale in (1 - 1e-14, 1 + 1e-14))
        below[list(self.exact)] = above[list(self.exact)] = 0
        return np.where(self.known, self.values - below, -1), np.where(self.known, self.values + above, 2)

    def accepts(self, cell: int, value: Rational) -> bool:
        """Whether `check` would call the cell proved or rounded."""
        if cell in self.exact:
            return value == self.exact[cell]
        return self.precision.allows(Fraction(repr(float(self.values[cell]))), value)


def given_in_print(printed: list[Printed], states: int, digits: int | None) -> Given:
    """Of a cell such as 0.02 = 0.2*0.1, the first number counts."""
    rows = {row: place for place, row in enumerate(dict.fromkeys(claim.given for claim, _ in printed))}
    numbers, exact = np.full(states * len(rows), np.nan), dict[int, Rational]()
    for claim, sides in printed:
        side = next((side for side in sides if side.term.op == NUMBER), None)
        if side is None:
            raise InputError(
                f'{claim.place}: "{brief(claim.text)}" is no number. Use `check` for a table in symbols.'
            )
        if not 0 <= side.term.value <= 1 + 1e-9:
            raise InputError(
                f"{claim.place}: {brief(claim.text)} lies outside [0, 1]. Write a percentage with %."
            )
        cell, value = claim.y * len(rows) + rows[claim.given], float(side.term.value)
        if abs(numbers[cell] - value) > 0:
            raise InputError(
                f"{claim.place}: the table gave this entry before, as {numbers[cell]}. Keep one of them."
            )
        numbers[cell] = value
        if side.numeral is None:
            exact[cell] = side.term.value
    precision = Precision.of((side for _, sides in printed for side in sides), digits)
    return Given(np.array(list(rows)), numbers.reshape(states, -1), precision, exact)


def given_in_array(table: Array, digits: int | None, is_stored: bool = False) -> Given:
    """From [x1]…[xn][y]. Its precision is that of its longest number, within bounds if it `is_stored` in a network."""
    numbers = table.reshape(-1, table.shape[-1]).T
    rows = np.flatnonzero(~np.isnan(numbers).all(axis=0))
    shown = numbers[~np.isnan(numbers)]
    if not len(shown) or not 0 <= shown.min() <= shown.max() <= 1 + 1e-9:
        raise InputError("the table needs numbers from 0 to 1, with NaN for any that is not given.")
    decimals = next((count for count in range(1, FLOAT_DIGITS) if (shown.round(count) == shown).all()), None)
    if digits is not None:
        precision = Precision.of((), digits)
    elif is_stored:
        precision = Precision(int(np.clip(decimals or FLOAT_DIGITS, *_STORED_DECIMALS)), FLOAT_DIGITS)
    else:
        precision = Precision(decimals or FLOAT_DIGITS, FLOAT_DIGITS_RIGHT)
    return Given(np.transpose(np.unravel_index(rows, table.shape[:-1])), numbers[:, rows], precision)
