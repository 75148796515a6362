"""Polynomials in a few parameters as whole numbers, whose sums and products are theirs.

Each parameter stands for a power of 2 so high that no two coefficients meet (Kronecker's substitution).
"""

from collections.abc import Mapping
from fractions import Fraction
from functools import cache
from itertools import product

from symgates.algebra import arithmetic
from symgates.algebra.expansion import Monomial
from symgates.algebra.terms import SUM, ZERO, Term, make, number, sort_key


class Packing:
    """For polynomials of at most these `degrees`, whose coefficients are whole and no larger than `bound`."""

    def __init__(self, degrees: Mapping[Term, int], bound: int) -> None:
        self._bits = bound.bit_length() + 1
        self._strides, count = {}, 1
        for parameter in reversed(list(degrees)):
            self._strides[parameter], count = count, count * (degrees[parameter] + 1)
        monomials = [
            arithmetic.product(
                factor for factor, power in zip(degrees, powers, strict=True) for _ in range(power)
            )
            for powers in product(*(range(degree + 1) for degree in degrees.values()))
        ]
        self._places = sorted(
            ((self._bits * k, term) for k, term in enumerate(monomials)), key=lambda pair: sort_key(pair[1])
        )
        self._half = 1 << self._bits - 1
        # which keeps each digit positive
        self._offset = sum(self._half << shift for shift, _ in self._places)
        self._multiple = cache(
            lambda size, divisor, term: arithmetic.multiply(number(Fraction(size, divisor)), term)
        )

    def packed(self, polynomial: Mapping[Monomial, int]) -> int:
        return sum(
            coefficient << self._bits * sum(map(self._strides.__getitem__, monomial))
            for monomial, coefficient in polynomial.items()
        )

    def unpacked(self, value: int, divisor: int) -> Term:
        """The polynomial, over the divisor."""
        value, half, mask = value + self._offset, self._half, 2 * self._half - 1
        sizes = [((value >> shift & mask) - half, term) for shift, term in self._places]
        added = [self._multiple(size, divisor, term) for size, term in sizes if size > 0]
        taken = [self._multiple(-size, divisor, term) for size, term in sizes if size < 0]
        if len(added) < 2 and not taken:
            return added[0] if added else ZERO
        return make(SUM, (*added, *taken), len(added))
