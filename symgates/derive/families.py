"""Flat maxima of products in whole columns, for causes whose weights are equal or ordered.

A product is a row of powers, one for each factor of the local weights. It is at most another just when each factor of
the other has a partner in it that is at most as large. By Hall's theorem, that is when it has at least as many factors
in every set that is closed downwards. So a few counts settle it, and NumPy compares those for all rows at once.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count, permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symgates.algebra.expansion import TooLarge
from symgates.algebra.graph import Nodes
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import NUMBER, ONE, ZERO, Term, parameter, sort_key
from symgates.derive.bulk import Bulk, Numbered
from symgates.derive.columns import distinct_rows
from symgates.derive.products import factors_of

LONG = -1  # in place of the node of an entry that has too many products

_MOST_PRODUCTS = 16  # in one maximum; more are shorter when they are nested
_MOST_FACTORS = 64
_MOST_SETS = 200
_UNKNOWN = parameter("the rest")  # no user's parameter has a space in its name
# Pairs of products that are compared at once. Where there are many rows, fewer products make one too long.
_COMPARED, _FEWEST_COMPARED = 1_500_000, 4


class _Rows:
    """Rows of small numbers, each kept once. Zeros at the end do not count, and row 0 has nothing else."""

    def __init__(self) -> None:
        self._places = defaultdict(count(1).__next__, {b"": 0})
        self.all = np.zeros((1, 1), np.int32)

    def placed(self, rows: NDArray[Any]) -> Nodes:
        known, width = self._places, max(rows.shape[1], self.all.shape[1])
        keys = np.ascontiguousarray(rows, np.int32).view(f"S{4 * rows.shape[1]}").ravel().tolist()
        places = np.fromiter(map(known.__getitem__, keys), np.intp, len(keys))
        grown = np.zeros((len(known), width), np.int32)
        grown[: len(self.all), : self.all.shape[1]] = self.all
        grown[places, : rows.shape[1]] = rows
        self.all = grown
        return places


class Families(Numbered):
    """A weight is the number of a family of products, of which none dominates another.

    A product's first place holds its coefficient, as a place in `_numbers`. Product 0 is 0, and pads a family.
    A family that grows too long becomes one more factor, of which nothing is known but that it is a degree.
    So it drops out where a short product dominates it. It raises `TooLarge` for too many factors or sets of them.
    """

    def __init__(self, algebra: Algebra, weights: Iterable[Term]) -> None:
        self._algebra, calculus = algebra, algebra.calculus
        self._combines_numbers = calculus.tnorm is not None and not calculus.selects
        parts = {part for weight in weights for part in factors_of(weight, algebra)} - {ZERO, ONE}
        self._factors = sorted((part for part in parts if not self._is_coefficient(part)), key=sort_key)
        if len(self._factors) > _MOST_FACTORS:
            raise TooLarge
        self._below = _order_of([*self._factors, _UNKNOWN], algebra)
        self._downsets = _downsets(self._below, with_unions=not calculus.selects)
        self._numbers = {ZERO: 0, ONE: 1}
        self._products, self._families = _Rows(), _Rows()
        _, self._long = self.leaves([ONE, _UNKNOWN])

    def leaves(self, weights: Iterable[Term]) -> Nodes:
        rows = []
        for parts in (factors_of(weight, self._algebra) for weight in weights):
            coefficient = self._algebra.times(*filter(self._is_coefficient, parts), ONE)
            rows.append([self._placed(coefficient), *map(parts.count, [*self._factors, _UNKNOWN])])
        return self._families.placed(self._product_of(np.array(rows))[:, None])

    def _mixed(self, weights: list[int], children: list[Nodes]) -> Nodes:
        children, places = distinct_rows(children)
        factors = self._families.all[weights, 0].tolist()  # a local weight is one product
        products = list(map(self._multiplied, factors, map(self._members, children)))
        return self._family_of(np.hstack(products))[places]

    def written(self, columns: Sequence[Nodes], bulk: Bulk) -> list[Nodes]:
        """The columns as nodes of `bulk`. Products go by degree, as in any other entry."""
        (families,), places = distinct_rows([np.stack(np.broadcast_arrays(*columns))])
        (products,), members = distinct_rows([self._members(families)])
        coefficients, *powers, _ = self._products.all[products].T
        order = np.lexsort([*(-power for power in reversed(powers)), sum(powers, 0 * coefficients)])
        with bulk.graph.flat():
            nodes = bulk.leaves(self._numbers)[coefficients]
            nodes = bulk.monomials(nodes, self._factors, powers) if powers else nodes
            entries = bulk.finished(bulk.plus(*nodes[order][np.sort(np.argsort(order)[members], axis=1)].T))
        return list(np.where(families == self._long, LONG, entries)[places])

    def _is_coefficient(self, part: Term) -> bool:
        return part is ZERO or (self._combines_numbers and part.op == NUMBER)

    def _placed(self, coefficient: Term) -> int:
        return self._numbers.setdefault(coefficient, len(self._numbers))

    def _members(self, families: Nodes) -> Nodes:
        return _trimmed(self._families.all[families])

    def _product_of(self, rows: Nodes) -> Nodes:
        if self._algebra.calculus.selects:  # a minimum needs only its least factors, and each once
            present = rows[:, 1:] > 0
            rows[:, 1:] = present & ~(present @ (self._below & ~self._below.T))
        return self._products.placed(rows * (rows[:, :1] > 0))

    def _multiplied(self, factor: int, products: Nodes) -> Nodes:
        (products,), places = distinct_rows([products])
        own, others, numbers = self._products.all[factor], self._products.all[products], list(self._numbers)
        (used,), kinds = distinct_rows([others[:, 0]])
        found = [self._placed(self._algebra.times(numbers[own[0]], numbers[k])) for k in used.tolist()]
        rows = own + others
        rows[:, 0] = np.array(found)[kinds]
        return self._product_of(rows)[places]

    def _family_of(self, products: Nodes) -> Nodes:
        """For each row of products, the family of those that no other dominates."""
        width = max(_FEWEST_COMPARED, math.isqrt(_COMPARED // len(products)))
        products = _in_front(products)
        rows = np.flatnonzero(~products[:, width:].any(axis=1))
        members = _in_front(self._undominated(_trimmed(products[rows, :width])))
        is_long = members[:, _MOST_PRODUCTS:].any(axis=1) | self._products.all[members, -1].any(axis=1)
        families = np.full(len(products), self._long)
        families[rows[~is_long]] = self._families.placed(_trimmed(members[~is_long]))
        return families

    def _undominated(self, products: Nodes) -> Nodes:
        """With 0 for each product that another in its row dominates. Of equal ones, the first stays."""
        (distinct,), places = distinct_rows([np.ascontiguousarray(products.T)])
        below = np.ones((len(places), *places.shape), bool)
        for counts in self._counts(distinct):
            below &= (own := counts[places])[:, None] >= own
        is_earlier = np.tri(len(places), k=-1, dtype=bool)[..., None]
        return np.where((below & (is_earlier | ~below.swapaxes(0, 1))).any(axis=1).T, 0, products)

    def _counts(self, products: Nodes) -> list[Nodes]:
        """Numbers that are all at least as large for a product as for another, just when it is at most as large."""
        rows, numbers = self._products.all[products].T, list(self._numbers)
        counts = (self._downsets @ rows[1:].astype(np.float32)).astype(np.int32)
        counts = np.minimum(counts, 1) if self._algebra.calculus.selects else counts
        counts[:, products == 0] = counts.max(initial=0)
        (used,), places = distinct_rows([rows[0]])
        values = [(-float(numbers[place].value), -numbers[place].value) for place in used.tolist()]
        ranks = np.argsort(sorted(range(len(values)), key=values.__getitem__))[places]
        return [own.astype(np.min_scalar_type(own.max())) for own in (ranks, *counts) if own.any()]


def _in_front(members: Nodes) -> Nodes:
    """In one order, with the padding last."""
    return _trimmed(np.sort(members, axis=1)[:, ::-1])


def _trimmed(members: Nodes) -> Nodes:
    return members[:, : max(1, members.any(axis=0).sum())]


def _order_of(factors: Sequence[Term], algebra: Algebra) -> NDArray[np.bool_]:
    """Which factor is at most which, with all that follows by transitivity. The last one compares with none."""
    matrix = np.eye(len(factors), dtype=bool)
    for low, high in permutations(range(len(factors) - 1), 2):
        matrix[low, high] = algebra.order.below(factors[low], factors[high])
    for middle in range(len(matrix)):
        matrix |= matrix[:, middle, None] & matrix[middle]
    return matrix


def _downsets(below: NDArray[np.bool_], with_unions: bool) -> NDArray[np.float32]:
    """A row of flags for the factors below each one, and for each union of such sets.

    A union that falls into two parts tells nothing more. Floats multiply fastest, and are exact on these counts.
    """
    principal = [frozenset(np.flatnonzero(column).tolist()) for column in below.T]
    found = list(dict.fromkeys(principal))
    for known in found if with_unions else ():
        found += {known | other for other in principal if known & other}.difference(found)
        if len(found) > _MOST_SETS:
            raise TooLarge
    return np.array([[place in own for place in range(len(below))] for own in found], np.float32)
