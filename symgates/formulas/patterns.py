"""The weight of an event on one segment, as big operators. This is a search: `induction` has the last word."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from symgates.algebra.terms import Rational
from symgates.formulas.expansion import NoPattern

States = frozenset[int]

_MOST_SAMPLES = 1500


class Pattern(NamedTuple):
    """Some subset of the causes, of one of the `sizes`, lies `inside`, and the other causes lie `outside`.

    With no sizes but 0 it is a box. `negative` states of a box count -1, which gives parity.
    An `endless` range of sizes goes on up to n.
    """

    outside: States
    inside: States = frozenset()
    sizes: range = range(1)
    endless: bool = False
    negative: States = frozenset()


class Search:
    """Tests patterns on samples, each a count of the causes in each of `classes`: states that f treats alike."""

    def __init__(self, classes: Sequence[States], reach: int, period: int, least: int) -> None:
        self._classes, self._reach, self._period = classes, reach, period
        self._everything: States = frozenset().union(*classes)
        totals = range(2, 2 * reach + 5)
        total = max([2, *(it for it in totals if math.comb(it + len(classes), it) <= _MOST_SAMPLES)])
        chosen = (
            it
            for k in range(least, total + 1)
            for it in itertools.combinations_with_replacement(range(len(classes)), k)
        )
        self.samples = [[min(classes[k]) for k in it] for it in chosen]
        self._counts = np.array([[sample.count(min(it)) for it in classes] for sample in self.samples])
        self._columns: dict[States, Any] = {}

    def cover(self, target: Sequence[bool]) -> list[Pattern]:
        """Patterns whose union is the event, for the max calculi, where they may overlap."""
        wanted = np.array(target)
        fitting = [
            (it, hits)
            for it in self._patterns(overlapping=True)
            if not ((hits := self._value(it) > 0) & ~wanted).any()
        ]
        chosen: list[Pattern] = []
        while wanted.any():
            pattern, hits = max(
                fitting, key=lambda pair: (pair[1] & wanted).sum(), default=(None, wanted & False)
            )
            if pattern is None or not (hits & wanted).any() or len(chosen) == 8:
                raise NoPattern("it counts several kinds of state at once")
            chosen.append(pattern)
            wanted = wanted & ~hits
        return chosen

    def combination(self, target: Sequence[bool]) -> list[tuple[Rational, Pattern]]:
        """Patterns with coefficients whose sum is the event, for the sum-product calculus."""
        wanted = np.array(target, dtype=float)
        patterns = list(self._patterns(overlapping=False))
        boxes = [it for it in patterns if it.sizes == range(1) and not it.endless]
        for pattern in boxes:
            if (self._value(pattern) == wanted).all():
                return [(1, pattern)]
        if self._period % 2 == 0:
            sets = self._sets()
            boxes += [Pattern(it, negative=odd) for it in sets for odd in sets if odd and odd <= it]
        if (found := self._solved(boxes, wanted)) is not None:
            return found
        for pattern in patterns:
            if (self._value(pattern) == wanted).all():
                return [(1, pattern)]
            if (self._value(pattern) == 1 - wanted).all():
                return [(1, Pattern(self._everything)), (-1, pattern)]
        if (found := self._solved(boxes + patterns, wanted)) is None:
            raise NoPattern("it counts several kinds of state at once")
        return found

    def _solved(self, patterns: list[Pattern], wanted: Any) -> list[tuple[Rational, Pattern]] | None:
        basis: list[Pattern] = []
        orthonormal = np.zeros((0, len(wanted)))
        for pattern in patterns:  # Gram-Schmidt keeps the first, and so the simplest, that are independent
            vector = self._value(pattern).astype(float)
            vector -= orthonormal.T @ (orthonormal @ vector)
            if (norm := np.linalg.norm(vector)) > 1e-6:
                basis.append(pattern)
                orthonormal = np.vstack([orthonormal, vector / norm])
                if np.linalg.norm(wanted - orthonormal.T @ (orthonormal @ wanted)) < 1e-6:
                    matrix = np.array([self._value(it) for it in basis], dtype=float).T
                    scales = [
                        Fraction(it).limit_denominator(64)
                        for it in np.linalg.lstsq(matrix, wanted)[0].tolist()
                    ]
                    return [(scale, it) for scale, it in zip(scales, basis, strict=True) if scale]
        return None

    def _sets(self) -> list[States]:
        """Unions of classes, widest first: all of them if they are few, and otherwise those at either end."""
        classes, count = self._classes, len(self._classes)
        if count <= 4:
            picks = [it for k in range(count + 1) for it in itertools.combinations(classes, k)]
        else:
            picks = [
                tuple(it) for k in range(count + 1) for it in (classes[:k], classes[k:], classes[k : k + 1])
            ]
        unions: dict[States, None] = dict.fromkeys(frozenset().union(*it) for it in picks)
        return sorted(unions, key=len, reverse=True)

    def _patterns(self, overlapping: bool) -> Iterator[Pattern]:
        """Simplest first."""
        sets, reach = self._sets(), self._reach
        # A subset that takes any state tells lengths apart, which squares the number of states in a proof.
        insides = [it for it in sets if it != self._everything or reach <= 6]
        yield from (Pattern(it) for it in sets if it)
        kinds = [(range(k, k + 1), False) for k in range(1, reach + 1)]
        kinds += [(range(k), False) for k in range(2, reach + 2)]
        if self._period > 1:
            kinds += [(range(k, k + 1, self._period), True) for k in range(reach + 1)]
        for sizes, endless in kinds:
            for outside, inside in itertools.product(sets, insides):
                if inside and (overlapping or not inside & outside):
                    yield Pattern(outside, inside, sizes, endless)

    def _count(self, states: States) -> Any:
        if states not in self._columns:
            self._columns[states] = self._counts @ np.array([it <= states for it in self._classes], dtype=int)
        return self._columns[states]

    def _value(self, pattern: Pattern) -> Any:
        outside, inside, sizes, endless, negative = pattern
        forced, possible = self._count(inside - outside), self._count(inside)
        smallest = np.maximum(forced, sizes.start)
        smallest = smallest + (sizes.start - smallest) % sizes.step
        fits = (smallest <= possible) & (endless | (smallest < sizes.stop))
        return (fits & (self._count(self._everything - outside - inside) == 0)) * (
            1 - 2 * (self._count(negative) % 2)
        )


def alike(width: int, key: Callable[[int], object]) -> list[States]:
    """The states of ζ, in classes that agree on `key`."""
    return [
        frozenset(z for z in range(width) if key(z) == it) for it in dict.fromkeys(map(key, range(width)))
    ]
