"""Flat maxima of products as a semiring over columns, for causes whose weights are equal or ordered.

A product is a row of powers, one for each factor of the local weights. It is at most another just when each factor of
the other has a partner in it that is at most as large. By Hall's theorem, that is when it has at least as many factors
in every set that is closed downwards. So a few counts settle it, and NumPy compares those for all rows at once.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symgates.algebra.expansion import TooLarge
from symgates.algebra.graph import Nodes
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import NUMBER, ONE, ZERO, Term, operands, sort_key
from symgates.derive.bulk import Bulk, Numbered
from symgates.derive.columns import distinct_rows

_MOST_PRODUCTS = 24  # in one maximum; more are shorter when they are nested
_MOST_FACTORS = 64
_MOST_SETS = 200
_COMPARED = 4_000_000  # pairs of products at a time


class _Rows:
    """Rows of small numbers, each kept once. Zeros at the end do not count, and row 0 has nothing else."""

    def __init__(self) -> None:
        self._places = {b"": 0}
        self.all = np.zeros((1, 1), np.int32)

    def placed(self, rows: NDArray[Any]) -> Nodes:
        known, width = self._places, max(rows.shape[1], self.all.shape[1])
        keys = np.ascontiguousarray(rows, np.int32).view(f"S{4 * rows.shape[1]}").ravel().tolist()
        places = np.array([known.setdefault(key, len(known)) for key in keys], np.intp)
        grown = np.zeros((len(known), width), np.int32)
        grown[: len(self.all), : self.all.shape[1]] = self.all
        grown[places, : rows.shape[1]] = rows
        self.all = grown
        return places


class Families(Numbered):
    """A weight is the number of a family of products, of which none dominates another. `TooLarge` past the limits.

    A product's first place holds its coefficient, as a place in `_numbers`. Product 0 is 0, and pads a family.
    """

    def __init__(self, algebra: Algebra, weights: Iterable[Term]) -> None:
        self._algebra, calculus = algebra, algebra.calculus
        self._combines_numbers = calculus.tnorm is not None and not calculus.selects
        parts = {part for weight in weights for part in self._parts(weight)} - {ZERO, ONE}
        self._factors = sorted((part for part in parts if not self._is_coefficient(part)), key=sort_key)
        if len(self._factors) > _MOST_FACTORS:
            raise TooLarge
        self._below = _closed([[algebra.order.below(a, b) for b in self._factors] for a in self._factors])
        self._downsets = self._below if calculus.selects else _downsets(self._below)
        self._numbers = {ZERO: 0, ONE: 1}
        self._products, self._families = _Rows(), _Rows()
        self.leaves([ONE])

    def leaves(self, weights: Iterable[Term]) -> Nodes:
        rows = []
        for parts in map(self._parts, weights):
            coefficient = self._algebra.times(*filter(self._is_coefficient, parts), ONE)
            rows.append([self._placed(coefficient), *map(parts.count, self._factors)])
        return self._families.placed(self._product_of(np.array(rows))[:, None])

    def plus(self, *weights: Nodes) -> Nodes:
        return self._family_of(np.hstack([self._members(weight) for weight in weights]))

    def times(self, *weights: Nodes) -> Nodes:
        products = self._members(weights[0])
        for weight in weights[1:]:
            pairs = self._multiplied(products[:, :, None], self._members(weight)[:, None, :])
            products = pairs.reshape(len(pairs), -1)
        return self._family_of(products)

    def _mixed(self, weights: list[int], children: list[Nodes]) -> Nodes:
        children, places = distinct_rows(children)
        shares = [self._members(np.array([weight])) for weight in weights]
        products = [
            self._multiplied(*pair) for pair in zip(shares, map(self._members, children), strict=True)
        ]
        return self._family_of(np.hstack(products))[places]

    def written(self, columns: Sequence[Nodes], bulk: Bulk) -> list[Nodes]:
        """The columns as nodes of `bulk`. Products go by degree, as in any other entry."""
        (families,), places = distinct_rows([np.stack(np.broadcast_arrays(*columns))])
        (products,), members = distinct_rows([self._members(families)])
        coefficients, *powers = self._products.all[products].T
        nodes = bulk.leaves(self._numbers)[coefficients]
        nodes = bulk.monomials(nodes, self._factors, powers) if powers else nodes
        order = np.lexsort([*(-power for power in reversed(powers)), sum(powers, 0 * coefficients)])
        nodes = nodes[order][np.sort(np.argsort(order)[members], axis=1)]
        return list(bulk.finished(bulk.plus(*nodes.T))[places])

    def _parts(self, weight: Term) -> Sequence[Term]:
        parts = operands(self._algebra.calculus.times, weight)
        return parts if all(map(self._algebra.order.is_degree, parts)) else (weight,)

    def _is_coefficient(self, part: Term) -> bool:
        return part is ZERO or (self._combines_numbers and part.op == NUMBER)

    def _placed(self, coefficient: Term) -> int:
        return self._numbers.setdefault(coefficient, len(self._numbers))

    def _members(self, families: Nodes) -> Nodes:
        members = self._families.all[families]
        return members[:, : max(1, members.any(axis=0).sum())]

    def _product_of(self, rows: Nodes) -> Nodes:
        if self._algebra.calculus.selects:  # a minimum needs only its least factors, and each once
            present = rows[:, 1:] > 0
            rows[:, 1:] = present & ~(present @ (self._below & ~self._below.T))
        return self._products.placed(rows * (rows[:, :1] > 0))

    def _multiplied(self, first: Nodes, second: Nodes) -> Nodes:
        (first, second), places = distinct_rows([first, second])
        left, right, numbers = self._products.all[first], self._products.all[second], list(self._numbers)
        pairs, kinds = distinct_rows([left[:, 0], right[:, 0]])
        found = [
            self._placed(self._algebra.times(numbers[a], numbers[b])) for a, b in zip(*pairs, strict=True)
        ]
        rows = left + right
        rows[:, 0] = np.array(found)[kinds]
        return self._product_of(rows)[places]

    def _family_of(self, products: Nodes) -> Nodes:
        """For each row of products, the family of those that no other dominates. Of equal ones, the first stays."""
        (distinct,), places = distinct_rows([products])
        counts, width = self._counts(distinct), products.shape[1]
        is_earlier, step, kept = np.tri(width, k=-1, dtype=bool)[..., None], 1 + _COMPARED // width**2, []
        for start in range(0, len(products), step):
            part = np.ascontiguousarray(places[start : start + step].T)
            below = np.ones((width, *part.shape), bool)
            for count in counts:
                below &= (own := count[part])[:, None] >= own
            kept.append(~(below & (is_earlier | ~below.swapaxes(0, 1))).any(axis=1).T)
            if kept[-1].sum(axis=1).max() > _MOST_PRODUCTS:
                raise TooLarge
        members = np.sort(products * np.vstack(kept), axis=1)[:, ::-1]
        return self._families.placed(members[:, : max(1, members.any(axis=0).sum())])

    def _counts(self, products: Nodes) -> list[Nodes]:
        """Numbers that are all at least as large for a product as for another, just when it is at most as large."""
        rows, numbers = self._products.all[products], list(self._numbers)
        counts = (rows[:, 1:].astype(float) @ self._downsets).astype(np.int32)
        counts = np.minimum(counts, 1) if self._algebra.calculus.selects else counts
        counts[products == 0] = counts.max(initial=0)
        (used,), places = distinct_rows([rows[:, 0]])
        values = [(-float(numbers[place].value), -numbers[place].value) for place in used.tolist()]
        ranks = np.argsort(sorted(range(len(values)), key=values.__getitem__))[places]
        telling = [count for count in (ranks, *counts.T) if count.any()]
        return [count.astype(np.min_scalar_type(count.max())) for count in telling]


def _closed(below: Sequence[Sequence[bool]]) -> NDArray[np.bool_]:
    """With all that follows by transitivity, which the order may not see at once."""
    matrix = np.array(below, bool).reshape(len(below), len(below))
    for middle in range(len(matrix)):
        matrix |= matrix[:, middle, None] & matrix[middle]
    return matrix


def _downsets(below: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """A column for each set that is closed downwards. One that falls into two such sets tells nothing more."""
    principal = [frozenset(np.flatnonzero(column).tolist()) for column in below.T]
    found = list(dict.fromkeys(principal))
    for known in found:
        found += {known | other for other in principal if known & other}.difference(found)
        if len(found) > _MOST_SETS:
            raise TooLarge
    return np.array([[factor in own for own in found] for factor in range(len(below))], bool).reshape(
        len(below), len(found)
    )
