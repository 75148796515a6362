"""The probabilities that other tools print, as the numbers that they meant."""

import math
import re
from collections.abc import Sequence
from decimal import Context, Decimal, localcontext
from fractions import Fraction

import numpy as np

from symgates.errors import InputError, brief

Row = tuple[Decimal, ...] | tuple[Fraction, ...]

_NUMBER = re.compile(r"[-+]?([0-9]++\.?[0-9]*+|\.[0-9]+)([eE][-+]?[0-9]{1,4})?")
_CONTEXT = Context(prec=28)  # the host's own may round to a few digits
_NOISE = Decimal("1e-15")
_FEWEST_DECIMALS = 2  # 0.1 and 0.8 could be a rounding, but are more likely a slip


class Numbers(dict[str, Decimal]):
    """Reads each distinct number and row of a file once."""

    def __init__(self) -> None:
        self._rows: dict[tuple[str, ...], Row] = {}

    def __missing__(self, word: str) -> Decimal:
        if not _NUMBER.fullmatch(word):
            raise InputError(f'it holds "{brief(word)}", which is not a number. A decimal takes a point.')
        with localcontext(_CONTEXT):
            return self.setdefault(word, _denoised(Decimal(word)))

    def row(self, words: Sequence[str]) -> Row:
        if (key := tuple(words)) not in self._rows:
            with localcontext(_CONTEXT):
                self._rows[key] = _normalised(tuple(map(self.__getitem__, key)))
        return self._rows[key]

    def row_of_floats(self, row: Sequence[float]) -> Row:
        """pyAgrum reads files at single precision, which turns 0.1 into 0.10000000149011612."""
        may_be_single = all(0 <= value <= 1 for value in row) and math.fsum(row) != 1
        is_single = may_be_single and np.array(row, np.float32).tolist() == row
        return self.row(list(map(str, np.array(row, np.float32) if is_single else row)))

    def rows(self, words: Sequence[str], count: int, size: int, place: str) -> list[Row]:
        """`count` rows of `size` numbers, one after the other."""
        require_count(words, count, size, place)
        return [self.row(words[start : start + size]) for start in range(0, len(words), size)]


def require_count(words: Sequence[str], count: int, size: int, place: str) -> None:
    if len(words) != count * size:
        due = f"{count * size:,}" if count < 10**12 else "more than a trillion"
        shape = f": {count:,} rows of {size}" if 1 < count < 10**12 else ""
        raise InputError(f"{place} has {len(words):,} numbers, and needs {due}{shape}.")


def _denoised(value: Decimal) -> Decimal:
    """Tools write 1 - 0.34 as 0.6599999999999999. A short decimal that close to a long one is what was meant."""
    if -_NOISE < value < 0:
        return Decimal(0)
    short = round(value, 8).normalize() if 0 < value < 2 else value
    return short if short and abs(short - value) < _NOISE else value


def _normalised(row: tuple[Decimal, ...]) -> Row:
    """The row scaled to 1, if its printed rounding explains why it misses: 0.333 three times is thirds."""
    total = sum(row, Decimal(0))
    printed = [value.normalize() for value in row if value] if total != 1 else []
    if not printed or min(printed) < 0:
        return row
    if abs(total - 1) < _NOISE:  # of floats, which scaling would turn into fractions of 18 digits
        largest = row.index(max(row))
        return (*row[:largest], row[largest] + (1 - total), *row[largest + 1 :])
    # It was printed to a number of decimals or of significant digits. Trailing zeros may have been dropped.
    decimals = max(_FEWEST_DECIMALS, *(-int(value.as_tuple().exponent) for value in printed))
    digits = max(_FEWEST_DECIMALS, *(len(value.as_tuple().digits) for value in printed))
    units = [Decimal(10) ** max(-decimals, min(value.adjusted(), -1) + 1 - digits) for value in printed]
    if abs(total - 1) >= sum(units, Decimal(0)) / 2:
        return row
    exact = list(map(Fraction, row))
    whole = sum(exact)
    return tuple(value / whole for value in exact)
