"""Exact numbers in whole columns. Up to some tens of digits they are held in machine words, where NumPy is quick.

An array has a row for each *limb*, the highest first, and a column for each number. Its limbs are digits in a base
that is a power of 10. Other numbers are Python's own integers, in one row.
"""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from functools import cache, reduce
from itertools import count, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from symgates.algebra.printer import decimal_places
from symgates.algebra.terms import Term, number

Limbs = NDArray[Any]

_GROUP = 4  # digits that are spelled at once
_DIGITS = 16, 12, 8  # of a limb: whole groups
_ODD = 0x5851F42D4C957F2D  # so that a key, which wraps around, loses nothing of any limb
_AT_ONCE = 8192  # numbers that are spelled, whose arrays then stay in the processor's cache
_MOST_LIMBS = 6  # past these, Python's integers are as quick and take less room


class Base(NamedTuple):
    """Limbs of so many `digits`, or none for Python's integers."""

    digits: int = 0

    @classmethod
    def of_products(cls, factor: int, count: int) -> "Base":
        """For numbers up to `factor**count`, whose limbs are multiplied by up to `factor` before they carry."""
        fitting = (digits for digits in _DIGITS if factor * 10**digits < 2**62)
        return cls(next((digits for digits in fitting if factor**count < 10 ** (digits * _MOST_LIMBS)), 0))

    @classmethod
    def of_one_limb(cls, largest: int) -> "Base":
        """In which NumPy's own operations are right."""
        return cls(_DIGITS[0] if largest < 10 ** _DIGITS[0] else 0)

    @property
    def dtype(self) -> type:
        return np.int64 if self.digits else object

    def widened(self, limbs: Limbs, largest: int) -> Limbs:
        """With room for numbers up to the `largest`."""
        while self.digits and largest >= 10 ** (self.digits * len(limbs)):
            limbs = np.vstack([np.zeros_like(limbs[0]), limbs])
        return limbs

    def carried(self, limbs: Limbs) -> Limbs:
        """In place. The highest limb is left with the sign."""
        for place in range(len(limbs) - 1, 0, -1):
            carry = limbs[place] // 10**self.digits
            limbs[place] -= carry * 10**self.digits
            limbs[place - 1] += carry
        return limbs

    def maximum(self, a: Limbs, b: Limbs) -> Limbs:
        return np.where(self.carried(a - b)[0] < 0 if len(a) > 1 else a < b, b, a)

    def distinct(self, limbs: Limbs) -> tuple[Limbs, NDArray[np.intp]]:
        """The distinct numbers, and the place of each among them. Should two keys clash, a number may stay twice."""
        if not self.digits:
            found = defaultdict[int, int](count().__next__)
            places = np.fromiter(map(found.__getitem__, limbs[0].tolist()), np.intp, limbs.size)
            return np.array([list(found)], object), places
        order = reduce(lambda key, limb: key * _ODD + limb, limbs).argsort()
        is_new, places = np.arange(len(order)) == 0, np.empty_like(order)
        for ranked in (limb[order] for limb in limbs):
            is_new[1:] |= ranked[1:] != ranked[:-1]
        places[order] = is_new.cumsum() - 1
        return limbs.take(order[is_new], axis=1), places


class Numbers(Sequence[Term]):
    """Fractions from 0 to 1 over one denominator. There are too many to make a term of each before it is asked for."""

    def __init__(self, limbs: Limbs, base: Base, denominator: int) -> None:
        self._limbs, self._base, self.denominator = limbs, base, denominator

    def __len__(self) -> int:
        return int(self._limbs.shape[1])

    def __getitem__(self, place: int) -> Term:  # type: ignore[override]
        return number(Fraction(self.numerators(place), self.denominator))

    def numerators(self, places: Any) -> Any:
        limbs = self._limbs[:, places].astype(object)
        return reduce(lambda high, low: high * 10**self._base.digits + low, limbs)

    def decimals(self) -> NDArray[np.bytes_] | None:
        """What `decimal_texts` gives, if they are machine words over a power of 10."""
        length, scale = decimal_places(self.denominator) or (0, 0)
        if scale != 1 or not self._base.digits:
            return None
        texts = np.empty(len(self), f"S{length + 2}")
        for start in range(0, len(self), _AT_ONCE):
            part = slice(start, start + _AT_ONCE)
            letters = _digits(self._limbs[:, part], self._base.digits // _GROUP)[:, -length - 2 :]
            letters[:, 0], letters[:, 1] = letters[:, 1] | ord("0"), np.minimum(letters[:, 2], ord("."))
            texts[part] = letters.view(texts.dtype)[:, 0]
        return texts


def _digits(limbs: Limbs, groups: int) -> NDArray[np.uint8]:
    """A row of ASCII for each number, after one group of room. Its last zeros are null bytes."""
    words = np.empty((limbs.shape[1], 1 + groups * len(limbs)), np.uint32)
    columns, is_inside = iter(words.T[::-1]), np.zeros(len(words), bool)
    for limb in limbs[::-1]:
        for column in islice(columns, groups):
            limb, group = (higher := limb // 10**_GROUP), limb - higher * 10**_GROUP
            column[:] = _spelled_groups().take(2 * group + is_inside)
            is_inside |= group > 0
    return words.view(np.uint8)


@cache
def _spelled_groups() -> NDArray[np.uint32]:
    """Two words of ASCII for each group: as it ends a number, with null bytes for its last zeros, and in full."""
    digits = np.indices([10] * _GROUP, np.uint8).reshape(_GROUP, -1).T + ord("0")
    full = np.ascontiguousarray(digits).view(f"S{_GROUP}")
    return np.hstack([np.strings.rstrip(full, b"0"), full]).view(np.uint32).ravel()
