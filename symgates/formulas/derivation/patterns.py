"""The weight of an event on one segment, as big operators. This is a search: the proof has the last word."""

import itertools
import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symgates.algebra.terms import Rational
from symgates.notation.segments import NoPattern

States = frozenset[int]
Column = NDArray[np.int_]  # a number for each sample

_MOST_SAMPLES = 1500
_SEVERAL_KINDS = "it counts several kinds of state at once"


class Pattern(NamedTuple):
    """Some subset of the causes, of one of the `sizes`, lies `inside`, and the other causes lie `outside`.

    With no sizes but 0 it is a box. `negative` states of a box count -1, which gives parity.
    An `endless` range of sizes goes on up to n. `witnesses` are several subsets, each with its states and its size.
    """

    outside: States
    inside: States = frozenset()
    sizes: range = range(1)
    endless: bool = False
    negative: States = frozenset()
    witnesses: tuple[tuple[States, int], ...] = ()

    @property
    def states(self) -> States:
        return self.outside.union(self.inside, *(states for states, _ in self.witnesses))

    def has_only(self, size: int) -> bool:
        return self.sizes == range(size, size + 1) and not self.endless


class Search:
    """Tests patterns on samples, each a count of the causes in each of `classes`: states that f treats alike."""

    def __init__(self, classes: Sequence[States], reach: int, period: int, least: int) -> None:
        self._classes, self._reach, self._period = classes, reach, period
        self._everything: States = frozenset().union(*classes)
        totals = range(2, 2 * reach + 5)
        total = max([2, *(k for k in totals if math.comb(k + len(classes), k) <= _MOST_SAMPLES)])
        members = list(map(min, classes))
        self.samples = [
            sample
            for k in range(least, total + 1)
            for sample in itertools.combinations_with_replacement(members, k)
        ]
        self._counts = np.array([list(map(sample.count, members)) for sample in self.samples])
        self._columns: dict[States, Column] = {}

    def cover(self, target: Sequence[bool]) -> list[Pattern]:
        """Patterns whose union is the event, for the max calculi, where they may overlap."""
        wanted = np.array(target)
        tried = ((pattern, self._value(pattern) > 0) for pattern in self._patterns(overlapping=True))
        fitting = {pattern: hits for pattern, hits in tried if not (hits & ~wanted).any()}
        chosen: list[Pattern] = []
        while wanted.any():
            witnessed = self._witnessed(int(wanted.argmax()), np.array(target))
            fitting.setdefault(witnessed, self._value(witnessed) > 0)
            best = max(fitting, key=lambda pattern: (fitting[pattern] & wanted).sum(), default=None)
            if best is None or not (fitting[best] & wanted).any() or len(chosen) == 8:
                raise NoPattern(_SEVERAL_KINDS)
            chosen.append(best)
            wanted = wanted & ~fitting[best]
        return chosen

    def _witnessed(self, sample: int, target: NDArray[np.bool_]) -> Pattern:
        """The causes of a sample as witnesses, with their states and those of the others widened within `target`."""
        counts = zip(self._classes, self._counts[sample].tolist(), strict=True)
        pattern = Pattern(frozenset(), witnesses=tuple((states, count) for states, count in counts if count))

        def widened(wider: Pattern) -> Pattern:
            return pattern if ((self._value(wider) > 0) & ~target).any() else wider

        for states in self._classes:
            pattern = widened(pattern._replace(outside=pattern.outside | states))
        for place, states in itertools.product(range(len(pattern.witnesses)), self._classes):
            if not any(states & own for own, _ in pattern.witnesses):
                witnesses = [
                    (own | states if k == place else own, size)
                    for k, (own, size) in enumerate(pattern.witnesses)
                ]
                pattern = widened(pattern._replace(witnesses=tuple(witnesses)))
        return pattern

    def combination(self, target: Sequence[bool]) -> list[tuple[Rational, Pattern]]:
        """Patterns with coefficients whose sum is the event, for the sum-product calculus."""
        wanted = np.array(target, dtype=float)
        patterns = list(self._patterns(overlapping=False))
        boxes = [pattern for pattern in patterns if pattern.has_only(0)]
        for pattern in boxes:
            if (self._value(pattern) == wanted).all():
                return [(1, pattern)]
        if self._period % 2 == 0:
            sets = self._sets()
            boxes += [Pattern(box, negative=odd) for box in sets for odd in sets if odd and odd <= box]
        if (found := self._solved(boxes, wanted)) is not None:
            return found
        for pattern in patterns:
            if (self._value(pattern) == wanted).all():
                return [(1, pattern)]
            if (self._value(pattern) == 1 - wanted).all():
                return [(1, Pattern(self._everything)), (-1, pattern)]
        if (found := self._solved(boxes + patterns, wanted)) is None:
            raise NoPattern(_SEVERAL_KINDS)
        return found

    def _solved(
        self, patterns: list[Pattern], wanted: NDArray[np.float64]
    ) -> list[tuple[Rational, Pattern]] | None:
        basis: list[Pattern] = []
        orthonormal = np.zeros((0, len(wanted)))
        for pattern in patterns:  # Gram-Schmidt keeps the first, and so the simplest, that are independent
            vector = self._value(pattern).astype(float)
            vector -= orthonormal.T @ (orthonormal @ vector)
            if (norm := np.linalg.norm(vector)) > 1e-6:
                basis.append(pattern)
                orthonormal = np.vstack([orthonormal, vector / norm])
                if np.linalg.norm(wanted - orthonormal.T @ (orthonormal @ wanted)) < 1e-6:
                    solution = np.linalg.lstsq(np.array(list(map(self._value, basis))).T, wanted)[0]
                    scales = [Fraction(scale).limit_denominator(64) for scale in solution.tolist()]
                    return [pair for pair in zip(scales, basis, strict=True) if pair[0]]
        return None

    def _sets(self) -> list[States]:
        """Unions of classes, widest first: all of them if they are few, and otherwise those at either end."""
        classes, sizes = self._classes, range(len(self._classes) + 1)
        picks = [pick for k in sizes for pick in (classes[:k], classes[k:], classes[k : k + 1])]
        if len(classes) <= 4:
            picks = [pick for k in sizes for pick in itertools.combinations(classes, k)]
        unions: dict[States, None] = dict.fromkeys(frozenset().union(*pick) for pick in picks)
        return sorted(unions, key=len, reverse=True)

    def _patterns(self, overlapping: bool) -> Iterator[Pattern]:
        """Simplest first."""
        sets, reach = self._sets(), self._reach
        # A subset that takes any state tells lengths apart, which squares the number of states in a proof.
        insides = [states for states in sets if states != self._everything or reach <= 6]
        yield from map(Pattern, filter(None, sets))
        kinds = [(range(k, k + 1), False) for k in range(1, reach + 1)]
        kinds += [(range(k), False) for k in range(2, reach + 2)]
        if self._period > 1:
            kinds += [(range(k, k + 1, self._period), True) for k in range(reach + 1)]
        for sizes, endless in kinds:
            for outside, inside in itertools.product(sets, insides):
                if inside and (overlapping or not inside & outside):
                    yield Pattern(outside, inside, sizes, endless)

    def _count(self, states: States) -> Column:
        if states not in self._columns:
            self._columns[states] = self._counts @ np.array(
                [own <= states for own in self._classes], dtype=int
            )
        return self._columns[states]

    def _value(self, pattern: Pattern) -> Column:
        outside, inside, sizes, endless, negative, witnesses = pattern
        if witnesses:
            fits = self._count(self._everything - pattern.states) == 0
            for states, size in witnesses:
                fits &= (self._count(states - outside) <= size) & (size <= self._count(states))
            return np.where(fits, 1, 0)
        forced, possible = self._count(inside - outside), self._count(inside)
        smallest = np.maximum(forced, sizes.start)
        smallest = smallest + (sizes.start - smallest) % sizes.step
        fits = (smallest <= possible) & (endless | (smallest < sizes.stop))
        fits &= self._count(self._everything - outside - inside) == 0
        return np.where(fits, 1 - 2 * (self._count(negative) % 2), 0)


def alike(keys: Sequence[object]) -> list[States]:
    """The states of ζ, in classes that agree on their `keys`."""
    return [frozenset(z for z, own in enumerate(keys) if own == key) for key in dict.fromkeys(keys)]
