"""Differences of rounded numbers, cut to the digits that can be trusted."""

from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from symgates.networks.domains import WIDE_RANGE, as_decimal

DIGITS = 12
_OF_FLOATS, _OF_DECIMALS = 13, 24  # the digits that the terms of a difference can be trusted to


class Rounded(NamedTuple):
    """`values` times 10**exponent. Exact numbers stay as they are, and have no exponent."""

    values: Any
    exponent: int | None

    def number(self, place: int) -> Any:
        value = self.values[place]
        return (
            value
            if self.exponent is None
            else Decimal(f"{value:.{DIGITS}g}").scaleb(self.exponent, WIDE_RANGE)
        )


def rounded(differences: Any, magnitudes: Any, exact: bool = False) -> Rounded:
    """`magnitudes` are the same terms added up. So what cancels comes out as 0, and not as 1e-17."""
    if exact:
        return Rounded(differences, None)
    found, places = np.zeros(differences.shape), differences.nonzero()  # in a large network most are 0
    differences, magnitudes, exponent, trusted = differences[places], magnitudes[places], 0, _OF_FLOATS
    if differences.dtype == object:  # decimals, which floats may not reach
        exponent, trusted = as_decimal(magnitudes.max(initial=0)).adjusted(), _OF_DECIMALS
        unit = Decimal(1).scaleb(exponent, WIDE_RANGE)
        differences, magnitudes = ((own / unit).astype(float) for own in (differences, magnitudes))
    with np.errstate(all="ignore"):
        last = np.floor(
            np.log10(np.maximum(abs(differences) * 10.0 ** (1 - DIGITS), magnitudes * 10.0 ** (1 - trusted)))
        )
        step = 10.0 ** np.maximum(last, -307)
        found[places] = np.rint(differences / step) * step + 0.0
    return Rounded(found, exponent)
