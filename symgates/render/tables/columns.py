"""Fit the columns of a table between the margins: tighten them, wrap them, or carry some over."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from symgates.render.latex.spelling import unbroken
from symgates.render.latex.text_widths import narrowest, width

GAP = 1.2  # in em, between two columns
TIGHT_GAPS = {"": 0.5, "$": 1.0}  # before a parent's states, and before entries
COMFORTABLE = 8.0  # a column is wrapped no narrower than this

_ALL_MEASURED, _SAMPLE = 100, 3


@dataclass(frozen=True, eq=False)
class TabularColumn:
    """`places` has a number for each row's cell, and `texts` turns such numbers into LaTeX."""

    header: str
    texts: Callable[[Any], list[str]]
    places: Any
    lengths: Any  # of each row's cell
    align: str = "l"
    mode: str = "$"  # what stands on either side of each cell
    atom: float = 0  # the width of the widest thing that any cell may hold and that cannot break

    @classmethod
    def of(
        cls, header: str, texts: Sequence[str], places: Any, align: str, mode: str, atom: float = 0
    ) -> "TabularColumn":
        cells, lengths = np.array(texts, object), np.array(list(map(len, texts)))
        return cls(header, lambda chosen: cells[chosen].tolist(), places, lengths[places], align, mode, atom)

    @cached_property
    def _distinct(self) -> Any:
        return np.flatnonzero(np.bincount(self.places))

    @cached_property
    def _longest(self) -> list[str]:
        """Measuring every cell of a large table would take longer than deriving it."""
        chosen = self._distinct
        if len(chosen) > _ALL_MEASURED:
            chosen = self.places[np.argpartition(self.lengths, -_SAMPLE)[-_SAMPLE:]]
        return [self.mode + text + self.mode for text in self.texts(chosen)]

    @cached_property
    def natural(self) -> float:
        widest = max(map(width, self._longest))
        if len(self._longest) < len(self._distinct):  # the longest cell need not be the widest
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

    def lines(self, room: float, fill: float = 0.75) -> Any:
        """About how many lines each row's cell takes, if they are that full."""
        if room >= self.natural:
            return np.ones(len(self.places))
        widths = np.array([width(self.mode + text + self.mode) for text in self.texts(self.places)])
        return np.ceil(widths / (fill * room))

    def cells(self, rows: slice, wrapped: bool) -> list[str]:
        texts = self.texts(self.places[rows])
        return texts if wrapped or not self.mode else list(map(unbroken, texts))


class Tabular(NamedTuple):
    """One tabular. `rooms` has the width that each column gets, and `gaps` the space after all but the last."""

    columns: Sequence[TabularColumn]
    rooms: Sequence[float]
    gaps: Sequence[float]

    @property
    def width(self) -> float:
        return sum(self.rooms) + sum(self.gaps)

    @property
    def wrapped(self) -> list[bool]:
        return [room < column.natural for column, room in zip(self.columns, self.rooms, strict=True)]

    @property
    def is_tall(self) -> bool:
        """Whether rows need space between them: they take several lines, or hold stacked fractions."""
        return any(self.wrapped) or any(column.has_fractions for column in self.columns)

    @property
    def baselines(self) -> Any:
        """The height of each row in lines of running text. Prose fills its lines better than mathematics does."""
        pairs = zip(self.columns, self.rooms, strict=True)
        lines = [column.lines(room, 0.85 if column.mode else 1) for column, room in pairs]
        return (
            np.max(lines, axis=0)
            + 0.2
            + 0.2 * self.is_tall
            + 0.2 * any(own.has_fractions for own in self.columns)
        )

    @property
    def height(self) -> float:
        """In lines, with the header and the rules."""
        lines = [column.lines(room) for column, room in zip(self.columns, self.rooms, strict=True)]
        header = max(
            width(column.header) / room for column, room in zip(self.columns, self.rooms, strict=True)
        )
        return float(np.max(lines, axis=0).sum()) * (1.2 if self.is_tall else 1) + 1.5 * header + 2

    @property
    def shares(self) -> list[int]:
        """The thousandths of what `fixed` leaves of the line that each column takes, or 0 if it is not wrapped."""
        rooms = [room * wrapped for room, wrapped in zip(self.rooms, self.wrapped, strict=True)]
        return [math.floor(1000 * room / (sum(rooms) or 1)) for room in rooms]

    @property
    def fixed(self) -> float:
        """The width of the gaps, and of the columns that are not wrapped."""
        return self.width - sum(
            room * wrapped for room, wrapped in zip(self.rooms, self.wrapped, strict=True)
        )

    def cells(self, rows: slice) -> list[list[str]]:
        return [
            column.cells(rows, wrapped) for column, wrapped in zip(self.columns, self.wrapped, strict=True)
        ]

    @property
    def separators(self) -> list[str]:
        """What stands between one cell and the next. Adding the dollars here saves a pass over the cells."""
        return [f"{a.mode} & {b.mode}" for a, b in zip(self.columns, self.columns[1:], strict=False)]


def fits(columns: Sequence[TabularColumn], room: float) -> bool:
    return sum(column.least for column in columns) + sum(_tight_gaps(columns)) <= room


def tabulars_of(
    labels: Sequence[TabularColumn], entries: Sequence[TabularColumn], room: float
) -> list[Tabular]:
    """As few tabulars as hold all `entries`, each with the `labels` in front."""
    bands: list[list[TabularColumn]] = []
    for column in entries:
        if bands and fits([*labels, *bands[-1], column], room):
            bands[-1].append(column)
        else:
            bands.append([column])
    return [side_by_side([*labels, *band], room) for band in bands]


def side_by_side(columns: Sequence[TabularColumn], room: float) -> Tabular:
    """Past its least width, each column gets a part of the spare room in proportion to what it lacks."""
    usual, tight = [GAP] * (len(columns) - 1), _tight_gaps(columns)
    natural, least = sum(column.natural for column in columns), sum(column.least for column in columns)
    for gaps in (usual, tight):
        if natural + sum(gaps) <= room:
            return Tabular(columns, [column.natural for column in columns], gaps)
    gaps = usual if len(columns) <= 6 and least + sum(usual) <= room else tight
    spare = room - sum(gaps) - least
    rooms = [column.least for column in columns]
    for k in sorted(range(len(columns)), key=lambda k: columns[k].natural - rooms[k]):
        lack = columns[k].natural - rooms[k]
        if lack <= spare / 3:  # better one line for this column than a little more room for the others
            rooms[k], spare = columns[k].natural, spare - lack
    lacks = [column.natural - room for column, room in zip(columns, rooms, strict=True)]
    part = max(spare, 0) / (sum(lacks) or 1)
    return Tabular(columns, [room + lack * part for room, lack in zip(rooms, lacks, strict=True)], gaps)


def _tight_gaps(columns: Sequence[TabularColumn]) -> list[float]:
    return [TIGHT_GAPS[column.mode] for column in columns[1:]]
