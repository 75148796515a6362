"""Fit the columns of a table between the margins: tighten them, wrap them, or carry some over."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest
from typing import Any, NamedTuple

import numpy as np

from symgates.render.latex import unbroken
from symgates.render.latex_widths import narrowest, width

GAP = 1.2  # in em, between two columns
TIGHT_GAPS = {"": 0.5, "$": 1.0}  # before a parent's states, and before entries
COMFORTABLE = 8.0  # a column is wrapped no narrower than this

_ALL_MEASURED, _SAMPLE = 100, 3


@dataclass(frozen=True, eq=False)
class Strip:
    """A column: its distinct cells, and the place among them of each row's cell."""

    header: str
    texts: Sequence[str]
    places: Any
    align: str = "l"
    mode: str = "$"  # what stands on either side of each cell
    atom: float = 0  # the width of the widest thing that any cell may hold and that cannot break

    @cached_property
    def _longest(self) -> list[str]:
        """Measuring every cell of a large table would take longer than deriving it."""
        texts = self.texts if len(self.texts) <= _ALL_MEASURED else nlargest(_SAMPLE, self.texts, key=len)
        return [self.mode + text + self.mode for text in texts]

    @cached_property
    def natural(self) -> float:
        widest = max(map(width, self._longest))
        if len(self._longest) < len(self.texts):  # the longest cell need not be the widest
            widest = max(1.05 * widest, self.atom)
        return max(width(self.header), widest)

    @cached_property
    def least(self) -> float:
        """The width below which wrapping would overflow, or look cramped."""
        unbroken = 0.5 + max(map(narrowest, [self.header, *self._longest]))
        return min(self.natural, max(COMFORTABLE, unbroken, self.atom + 2.5))

    @property
    def has_fractions(self) -> bool:
        return any(r"\frac" in text for text in self._longest)

    def lines(self, room: float) -> Any:
        """About how many lines each row's cell takes."""
        if room >= self.natural:
            return np.ones(len(self.places))
        widths = np.array([width(self.mode + text + self.mode) for text in self.texts])
        return np.ceil(widths / (0.75 * room))[self.places]

    def cells(self, wrapped: bool) -> list[str]:
        texts = self.texts if wrapped or not self.mode else list(map(unbroken, self.texts))
        cells: list[str] = np.array(texts, dtype=object)[self.places].tolist()
        return cells


class Block(NamedTuple):
    """One tabular. `rooms` has the width that each strip gets, and `gaps` the space after all but the last."""

    strips: Sequence[Strip]
    rooms: Sequence[float]
    gaps: Sequence[float]

    @property
    def width(self) -> float:
        return sum(self.rooms) + sum(self.gaps)

    @property
    def wrapped(self) -> list[bool]:
        return [room < strip.natural for strip, room in zip(self.strips, self.rooms, strict=True)]

    @property
    def is_tall(self) -> bool:
        """Whether rows need space between them: they take several lines, or hold stacked fractions."""
        return any(self.wrapped) or any(strip.has_fractions for strip in self.strips)

    @property
    def height(self) -> float:
        """In lines, with the header and the rules."""
        lines = [strip.lines(room) for strip, room in zip(self.strips, self.rooms, strict=True)]
        header = max(width(it.header) / room for it, room in zip(self.strips, self.rooms, strict=True))
        return float(np.max(lines, axis=0).sum()) * (1.2 if self.is_tall else 1) + 1.5 * header + 2

    @property
    def shares(self) -> list[int]:
        """The thousandths of what `fixed` leaves of the line that each column takes, or 0 if it is not wrapped."""
        rooms = [room * wrapped for room, wrapped in zip(self.rooms, self.wrapped, strict=True)]
        return [math.floor(1000 * room / (sum(rooms) or 1)) for room in rooms]

    @property
    def fixed(self) -> float:
        """The width of the gaps, and of the columns that are not wrapped."""
        return self.width - sum(room * it for room, it in zip(self.rooms, self.wrapped, strict=True))

    @property
    def columns(self) -> list[list[str]]:
        return [strip.cells(wrapped) for strip, wrapped in zip(self.strips, self.wrapped, strict=True)]

    @property
    def separators(self) -> list[str]:
        """What stands between one cell and the next. Adding the dollars here saves a pass over the cells."""
        return [f"{a.mode} & {b.mode}" for a, b in zip(self.strips, self.strips[1:], strict=False)]


def fits(strips: Sequence[Strip], room: float) -> bool:
    return sum(strip.least for strip in strips) + sum(_tight_gaps(strips)) <= room


def blocks_of(labels: Sequence[Strip], entries: Sequence[Strip], room: float) -> list[Block]:
    """As few tabulars as hold all `entries`, each with the `labels` in front."""
    bands: list[list[Strip]] = []
    for strip in entries:
        if bands and fits([*labels, *bands[-1], strip], room):
            bands[-1].append(strip)
        else:
            bands.append([strip])
    return [_fitted([*labels, *band], room) for band in bands]


def _fitted(strips: Sequence[Strip], room: float) -> Block:
    """Past its least width, each column gets a part of the spare room in proportion to what it lacks."""
    usual, tight = [GAP] * (len(strips) - 1), _tight_gaps(strips)
    natural, least = sum(it.natural for it in strips), sum(it.least for it in strips)
    for gaps in (usual, tight):
        if natural + sum(gaps) <= room:
            return Block(strips, [it.natural for it in strips], gaps)
    gaps = usual if len(strips) <= 6 and least + sum(usual) <= room else tight
    spare = room - sum(gaps) - least
    rooms = [it.least for it in strips]
    for k in sorted(range(len(strips)), key=lambda k: strips[k].natural - rooms[k]):
        lack = strips[k].natural - rooms[k]
        if lack <= spare / 3:  # better one line for this column than a little more room for the others
            rooms[k], spare = strips[k].natural, spare - lack
    lacks = [strip.natural - it for strip, it in zip(strips, rooms, strict=True)]
    part = max(spare, 0) / (sum(lacks) or 1)
    return Block(strips, [it + lack * part for it, lack in zip(rooms, lacks, strict=True)], gaps)


def _tight_gaps(strips: Sequence[Strip]) -> list[float]:
    return [TIGHT_GAPS[strip.mode] for strip in strips[1:]]
