"""Fit the columns of a table between the margins: tighten them, wrap them, or carry some over."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from symgates.render.latex.widths import piece_widths, width
from symgates.render.latex.wrapping import INDENT

GAP = 1.2  # in em, between two columns
TIGHT_GAPS = {"": 0.5, "$": 1.0}  # before a parent's states, and before entries
COMFORTABLE = 7.0  # a column is wrapped no narrower than this

ANY_ROOM = 1e9  # in which a cell is measured: no part needs a name, and none loses its places to break

_ALL_MEASURED, _SAMPLE = 100, 3


@dataclass(frozen=True, eq=False)
class TabularColumn:
    """`places` has a number for each row's cell, and `texts` turns such numbers into LaTeX for some room."""

    header: str
    texts: Callable[[Any, float], list[str]]
    places: Any
    lengths: Any  # of each row's cell
    align: str = "l"
    mode: str = "$"  # what stands on either side of each cell
    atom: float = 0  # the width of the widest thing that any cell may hold and that cannot break
    is_rigid: bool = True  # whether a piece that is too wide stays so, and gets no name

    @classmethod
    def of(cls, header: str, texts: Sequence[str], places: Any, align: str, mode: str) -> "TabularColumn":
        cells, lengths = np.array(texts, object), np.array(list(map(len, texts)))
        return cls(header, lambda chosen, _: cells[chosen].tolist(), places, lengths[places], align, mode)

    @cached_property
    def _distinct(self) -> Any:
        return np.flatnonzero(np.bincount(self.places))

    @cached_property
    def _longest(self) -> list[str]:
        """Measuring every cell of a large table would take longer than deriving it."""
        chosen = self._distinct
        if len(chosen) > _ALL_MEASURED:
            chosen = self.places[np.argpartition(self.lengths, -_SAMPLE)[-_SAMPLE:]]
        return [self.mode + text + self.mode for text in self.texts(chosen, ANY_ROOM)]

    @cached_property
    def _widest(self) -> float:
        widest = max(map(width, self._longest))
        if len(self._longest) < len(self._distinct):  # the longest cell need not be the widest
            widest = max(1.05 * widest, self.atom)
        return widest

    @cached_property
    def natural(self) -> float:
        return max(width(self.header), self._widest)

    @property
    def wanted(self) -> float:
        """Where room is short, a header wraps before any cell does."""
        return max(self.least, self._widest)

    @cached_property
    def least(self) -> float:
        """The width below which wrapping would overflow, or look cramped."""
        measured = [self.header, *self._longest * self.is_rigid]
        widest = max(self.atom, *(max(piece_widths(text)) for text in measured))
        return min(self.natural, max(COMFORTABLE, widest + 0.05 + INDENT * bool(self.mode)))

    @property
    def has_fractions(self) -> bool:
        return any(r"\frac" in text for text in self._longest)

    def lines(self, room: float) -> Any:
        """How many lines each row's cell takes."""
        if room >= self.natural:
            return np.ones(len(self.places))
        texts = self.cells(slice(None), room)
        return np.array(
            [lines_of(self.mode + text + self.mode, room, INDENT * bool(self.mode)) for text in texts]
        )

    def cells(self, rows: slice, room: float) -> list[str]:
        return self.texts(self.places[rows], room if room < self.natural else math.inf)


def lines_of(latex: str, room: float, indent: float) -> int:
    count, used = 1, 0.0
    for piece in piece_widths(latex):
        count, used = (count + 1, indent + piece) if used and used + piece > room else (count, used + piece)
    return count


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
        """The height of each row in lines of running text."""
        lines = [column.lines(room) for column, room in zip(self.columns, self.rooms, strict=True)]
        return (
            np.max(lines, axis=0)
            + 0.2
            + 0.2 * self.is_tall
            + 0.2 * any(own.has_fractions for own in self.columns)
        )

    @property
    def height(self) -> float:
        """In lines, with the header and the rules."""
        pairs = zip(self.columns, self.rooms, strict=True)
        return (
            float(self.baselines.sum())
            + 1.2 * max(lines_of(own.header, room + 1, 0) for own, room in pairs)
            + 1.5
        )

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
        return [column.cells(rows, room) for column, room in zip(self.columns, self.rooms, strict=True)]

    @property
    def separators(self) -> list[str]:
        """What stands between one cell and the next. Adding the dollars here saves a pass over the cells."""
        return [f"{a.mode} & {b.mode}" for a, b in zip(self.columns, self.columns[1:], strict=False)]


def least_width(columns: Sequence[TabularColumn]) -> float:
    return sum(column.least for column in columns) + sum(_tight_gaps(columns))


def tabulars_of(
    labels: Sequence[TabularColumn], entries: Sequence[TabularColumn], room: float
) -> list[Tabular]:
    """As few tabulars as hold all `entries`, each with the `labels` in front."""
    bands: list[list[TabularColumn]] = []
    for column in entries:
        if bands and least_width([*labels, *bands[-1], column]) <= room:
            bands[-1].append(column)
        else:
            bands.append([column])
    return [side_by_side([*labels, *band], room) for band in bands]


def side_by_side(columns: Sequence[TabularColumn], room: float) -> Tabular:
    """Past its least width, a column gets spare room by the root of what it lacks, which keeps rows low."""
    usual, tight = [GAP] * (len(columns) - 1), _tight_gaps(columns)
    natural, least = sum(column.natural for column in columns), sum(column.least for column in columns)
    for gaps in (usual, tight):
        if natural + sum(gaps) <= room:
            return Tabular(columns, [column.natural for column in columns], gaps)
    gaps = usual if len(columns) <= 6 and least + sum(usual) <= 0.8 * room else tight
    rooms = [column.least for column in columns]
    for goals in ([column.wanted for column in columns], [column.natural for column in columns]):
        lacks = sorted(
            (goal - own, k) for k, (goal, own) in enumerate(zip(goals, rooms, strict=True)) if goal > own
        )
        for served, (lack, k) in enumerate(lacks):
            share = lack**0.5 / sum(own**0.5 for own, _ in lacks[served:])
            rooms[k] = min(goals[k], rooms[k] + share * max(room - sum(gaps) - sum(rooms), 0))
    return Tabular(columns, rooms, gaps)


def _tight_gaps(columns: Sequence[TabularColumn]) -> list[float]:
    return [TIGHT_GAPS[column.mode] for column in columns[1:]]
