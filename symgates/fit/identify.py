"""The catalogue's gates, ranked by how well each fits a table."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from symgates.algebra.calculi import Calculus, calculus_named
from symgates.catalogue import CATALOGUE
from symgates.errors import InputError, warn
from symgates.fit.screening import Placement, Screen
from symgates.fit.shapes import Pattern
from symgates.fit.sources import Numbers
from symgates.fit.tables import TableEstimate, TableFit
from symgates.fit.tnorms import variants_of
from symgates.progress import tracked
from symgates.read.sources import keys_of

_SAME_ERROR, _SAME_SHARE = 1e-6, 0.01  # within which two fits are equal


class Candidate:
    """A gate laid over a table. It `saves` so many of the table's numbers."""

    def __init__(self, placement: Placement, numbers: Numbers) -> None:
        self.model, given = placement.laid_over(numbers)
        self._fit = TableFit(self.model, given, placement.point)
        self.best, self.turned = self._fit.best, round(placement.turned)
        self.is_reversed = self.model.output.states[0] != numbers.variables[-1].states[placement.turns[-1][0]]
        self.saves = numbers.free - len(self.model.parameters)

    @cached_property
    def estimate(self) -> TableEstimate:
        """`best`, with what the table leaves undetermined."""
        return self._fit.estimate()

    @property
    def mean_error(self) -> float:
        return math.sqrt(self.best.squared_error / self.best.given.known.sum())

    @property
    def error(self) -> float:
        """What its calculus makes small, on the scale of one cell."""
        return self.best.largest_error if self.model.calculus.overlaps else self.mean_error


class Ranking(NamedTuple):
    numbers: Numbers
    candidates: Sequence[Candidate]


class Catalogue:
    """Its gates under one calculus. Each is read once, and keeps the shapes that it has taken."""

    def __init__(self, calculus: Calculus) -> None:
        self._calculus = calculus
        self._patterns: dict[tuple[str, int | None], list[Pattern]] = {}

    def ranked(self, numbers: Numbers) -> Ranking:
        """Each gate in its best form. One that saves nothing could fit anything, and so comes last."""
        screen, found = Screen(numbers), []
        for name in tracked(CATALOGUE, f"gates for {numbers.variables[-1].name}"):
            forms = []
            for patterns in self._of(name, numbers.variables[-1].size):
                for alike in zip(*map(screen.placements, patterns), strict=False):
                    forms += _fitted(min(alike, key=lambda own: round(own.score, 6)), numbers)
            found += _ranked(forms)[:1]
        return Ranking(numbers, _ranked(found))

    def _of(self, name: str, states: int) -> Iterator[list[Pattern]]:
        """For each number of levels that may suit, the gate under each t-norm. MAX on two levels would be OR."""
        listing = CATALOGUE[name]
        if calculus_named(listing.keys(2)["calculus"]).overlaps != self._calculus.overlaps:
            return
        usable = [levels for levels in sorted({2, states}) if levels > 2 or listing.levels == 2]
        for levels in usable if listing.levels else [None]:
            if (name, levels) not in self._patterns:
                self._patterns[name, levels] = list(
                    map(Pattern, variants_of(keys_of(name, levels), self._calculus))
                )
            yield self._patterns[name, levels]


def _fitted(placement: Placement, numbers: Numbers) -> list[Candidate]:
    try:
        return [Candidate(placement, numbers)]
    except InputError as error:
        if not (model := placement.pattern.model).threshold:  # whose f cannot be turned round
            warn(f"{model.name} is left out for {numbers.variables[-1].name}: {error}")
        return []


def _ranked(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Exact fits are equal, and so are close ones. Then fewer parameters, less squares and fewer turns win."""
    left, ranked = list(candidates), []
    while left:
        rivals = [own for own in left if own.saves > 0] or left
        rivals = [own for own in rivals if own.best.is_exact] or _closest(rivals)
        most = max(own.saves for own in rivals)
        rivals = _closest([own for own in rivals if own.saves == most])
        ranked.append(min(_closest(rivals, attrgetter("mean_error")), key=lambda own: own.turned))
        left.remove(ranked[-1])
    return ranked


def _closest(
    candidates: Sequence[Candidate], error: Callable[[Candidate], float] = attrgetter("error")
) -> list[Candidate]:
    bound = min(map(error, candidates)) * (1 + _SAME_SHARE) + _SAME_ERROR
    return [own for own in candidates if error(own) <= bound]
