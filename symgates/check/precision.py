"""When a decimal is an exact value, rounded."""

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symgates.algebra.terms import Rational
from symgates.errors import InputError
from symgates.read.tables.cells import Side

FLOAT_DIGITS = 15  # a cell with this many is the output of a program
FLOAT_DIGITS_RIGHT = 12
MOST_DIGITS = 1_000


class Precision(NamedTuple):
    """A table may be rounded to decimals or to significant digits, so the looser of the two counts."""

    decimals: int
    significant: int

    @classmethod
    def of(cls, sides: Iterable[Side], digits: int | None = None) -> "Precision":
        """The most digits that any decimal among `sides` shows, unless `digits` overrides that."""
        if digits is not None:
            if not isinstance(digits, int) or not 1 <= digits <= MOST_DIGITS:
                raise InputError(f"digits: give a whole number from 1 to {MOST_DIGITS:,}.")
            return cls(digits, digits)
        numerals = [side.numeral for side in sides if side.numeral]
        significant = max((numeral.significant for numeral in numerals), default=0)
        decimals = max((numeral.decimals for numeral in numerals), default=0)
        is_float = max(decimals, significant) >= FLOAT_DIGITS
        return cls(decimals, min(significant, FLOAT_DIGITS_RIGHT) if is_float else significant)

    def half_units(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """What `allows` leaves on either side, where each of the `values` is the smaller of the two."""
        magnitudes = np.floor(np.log10(np.where(values > 0, values, 1e-300)))
        return np.asarray(10.0 ** -np.minimum(self.decimals, self.significant - 1 - magnitudes) / 2)

    def allows(self, printed: Rational, value: Rational) -> bool:
        """Whether `printed` lies within half a unit of `value`, inclusive."""
        places = self.decimals
        # The smaller of the two sets the unit, so that 0.996 is no rounding of 1.
        if smaller := min(abs(Fraction(printed)), abs(Fraction(value))):
            places = min(places, self.significant - 1 - _magnitude(smaller))
        return 2 * abs(Fraction(printed - value)) <= Fraction(10) ** -places


def _magnitude(value: Rational) -> int:
    """The k with 10**k ≤ value < 10**(k + 1)."""
    k = (value.numerator.bit_length() - value.denominator.bit_length()) * 30103 // 100000 + 1
    while Fraction(10) ** k > value:
        k -= 1
    return k
