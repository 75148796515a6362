"""What the header of a table makes of each column: one that holds states, or one that holds entries."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from symgates.read.tables.claims import Row
from symgates.read.tables.compact import Facts
from symgates.read.tables.grids.numbering import Cells, numbers_rows
from symgates.read.tables.labels import Vocabulary
from symgates.read.tables.spelling import DOTS


@dataclass
class Column:
    """`owners` are the variables whose states its cells give. `facts` hold of each entry in it."""

    number: int
    text: str = ""  # the lowest cell of its header
    place: str = ""
    owners: tuple[int, ...] = ()
    counted: int | None = None  # its cells say how many of the owners are in this state
    facts: Facts = field(default_factory=dict)
    implied: Facts = field(default_factory=dict)  # holds unless something else says otherwise
    is_headed: bool = False  # by P(…) or the like
    is_foreign: bool = False  # by the weight of something that the gate lacks
    is_unknown: bool = False
    is_left_out: bool = False  # it stands for columns that a printout lacks
    is_carried: bool = False  # its header is that of the column to its left


class Panel(NamedTuple):
    """Entries, with the labels that go with them. A table may set several panels side by side."""

    labels: list[Column]
    entries: list[Column]


class Header:
    """`across` is the variable whose bare states head the columns, where the table itself does not say.

    `below` has the first rows under the header.
    """

    def __init__(
        self,
        rows: Sequence[Row],
        below: Sequence[Cells],
        words: Vocabulary,
        across: int | None,
        order: tuple[int, ...],
    ) -> None:
        self.rows, self._words, self._across = rows, words, across
        self.order = order  # of the parents, if a heading or a title lists them
        self.numbered = set(self._numbering(below))
        self._read_rows()
        if self.numbered and not any(column.owners for column in self.columns):  # the numbers are states
            self.numbered = set()
            self._read_rows()
        self._take_last_for_entries(len(below[0] if below else rows[-1].cells))
        self.panels = self._panels()
        self.entries = [column for panel in self.panels for column in panel.entries]

    def _numbering(self, below: Sequence[Cells]) -> Iterator[int]:
        """Counts, and percentages without their sign, are whole numbers too."""
        words = self._words
        for place, cells in enumerate(zip_longest(*(row.cells for row in self.rows), fillvalue="")):
            head = words.cleaned(next(filter(None, cells[::-1]), ""))
            name = None if place else words.name(head)
            if name is not None:
                states = 0 if name == self._across != words.y else words.variables[name].size
                yield from [place] * numbers_rows(head, below, place, states)
            elif numbers_rows(head, below, place, words.most_states) and not (
                words.tally(head) or words.heading(head) or words.facts(head, literals=True)
            ):
                yield place

    def _read_rows(self) -> None:
        words, rows = self._words, self.rows
        self.columns = [Column(number) for number in range(max(len(row.cells) for row in rows))]
        self._unnamed: set[int] = set()  # the parents that only the order of a tuple puts along the top
        self._spans_output = False  # whether its name belongs to a row of states, and not to a column
        *_, owner = [self._add(row, is_last=row is rows[-1]) for row in rows]
        headed = {variable for column in self.columns for variable in column.facts if variable != words.y}
        self.is_grid = bool(headed)  # some parents run along the top
        # The one parent along the top, if its name stands where that of the first column would.
        self.in_corner = owner if headed == {owner} else None
        states = {column.facts[words.y] for column in self.columns if words.y in column.facts}
        if len(states) > 1 and self._spans_output:
            headed.add(words.y)
        for column in self.columns:
            if (headed - self._unnamed) & {*column.owners}:  # the name only says what runs along the top
                column.owners, column.text = (), ""

    def _take_last_for_entries(self, width: int) -> None:
        """Once each variable has its column, the one that is left holds the entries, whatever it is called."""
        columns = self.columns + [Column(width - 1)] * (width == len(self.columns) + 1)
        *others, last = [column for column in columns if column.number not in self.numbered]
        owned, y = {owner for column in others for owner in column.owners}, self._words.y
        is_due = owned >= set(range(y)) and not any(map(self._holds_entries, self.columns))
        is_unheaded = not last.text and all(column.owners for column in others)
        if is_due and (is_unheaded or last.owners == (() if y in owned else (y,))):
            last.implied = self._words.fact(last.text, literals=True) or {} if last.owners else {}
            last.owners, last.is_headed, last.is_unknown = (), True, False
            self.columns = columns

    def _add(self, row: Row, is_last: bool) -> int | None:
        """Gives the variable whose name opens the row, if its states follow."""
        texts = [self._words.cleaned(text) for text in row.cells]
        texts += [""] * (len(self.columns) - len(texts))
        over_numbers = self._words.name(texts[0]) if 0 in self.numbered else None  # it names the row's states
        texts = ["" if place in self.numbered else text for place, text in enumerate(texts)]
        owner = self._row_owner(texts, is_last)
        across = next((own for own in (owner, over_numbers) if own is not None), self._across)
        y = self._words.y  # with one parent, the name in the corner may belong to either side
        self._spans_output |= owner == y or (
            (across == y == 1 or not is_last) and y in map(self._words.name, texts)
        )
        first, carried = next((k for k, text in enumerate(texts) if text), 0), ""
        for column, own in zip(self.columns, texts, strict=True):
            # A spreadsheet keeps the text of merged cells in the first of them.
            text = carried = own or (carried if owner is not None or not is_last else "")
            if own in DOTS:  # what the columns behind it would repeat is among those left out
                text, carried, column.is_left_out = "", "", True
            if not text or column.number in self.numbered or (text == column.text and column.owners):
                continue
            corner = column.implied | column.facts if column.is_headed and not column.is_carried else {}
            column.text, column.place, column.is_carried = text, row.place(column.number), not own
            state = None if owner is None or column.number == first else self._words.state(owner, text)
            if owner is not None and state is not None:
                column.facts[owner], column.owners, column.is_unknown = state, (), False
            elif owner is not None:
                column.owners = (owner,)
            elif pair := self._divided(text):
                column.owners, across = pair[:1], pair[1]
            else:
                self._read(column, text, texts, across)
            if column.owners:  # a heading over a column of states is the corner of a grid
                column.facts, column.is_headed = {}, False
                column.implied = {k: state for k, state in corner.items() if k == self._words.y}
        return owner

    def _row_owner(self, texts: Sequence[str], is_last: bool) -> int | None:
        """The variable of a row such as `Flu | yes | no | yes | no`."""
        words, filled = self._words, [(k, text) for k, text in enumerate(texts) if text and text not in DOTS]
        if len(filled) < 2 or (variable := words.name(filled[0][1])) is None:
            return None
        if is_last and self._across is not None and (self._across != variable or variable == words.y):
            return None  # the name is that of its column
        rest = [(k, text) for k, text in filled[1:] if text != filled[0][1] or k > filled[0][0] + 1]
        states = {words.state(variable, text) for _, text in rest}
        if not rest or None in states:
            return None
        if any(words.is_negation(text, variable) for _, text in rest) and (len(states) < 2 or filled[0][0]):
            return None  # x and ¬x, with no name in front
        named = {words.name(text) for _, text in filled}
        above = self.columns[rest[0][0]]
        if above.owners not in ((), (variable,)) or (words.y == 1 and above.is_headed):
            return None
        return None if words.y > 1 and named >= set(range(words.y)) else variable

    def _divided(self, text: str) -> tuple[int, ...]:
        """The variables down the side and along the top, from `X1 \\ X2`."""
        names = [self._words.name(part) for part in re.split(r"\s*[\\/∖]\s*", text, maxsplit=2)]
        is_corner = len(names) == 2 and None not in names and self._words.name(text) is None
        return tuple(name for name in names if name is not None) if is_corner else ()

    def _read(self, column: Column, text: str, row: Sequence[str], across: int | None) -> None:
        words, above = self._words, column.owners
        column.owners, column.counted, column.is_unknown = (), None, False
        variable = words.name(text)
        is_under_name = len(above) == 1 and variable in (None, *above)
        if is_under_name and (state := words.state(above[0], text)) is not None:
            column.facts[above[0]] = state
        elif variable is not None and not any(words.is_negation(cell, variable) for cell in row):
            column.owners = (variable,)
        elif tally := words.tally(text):
            column.owners, column.counted = tally
        elif heading := words.heading(text):
            column.facts = {k: state for k, state in column.facts.items() if k != words.y} | heading.facts
            column.implied, column.is_headed, column.is_foreign = heading.implied, True, heading.is_foreign
            self.order = heading.order or self.order
        elif (names := words.names(text)) and not (words.has_literals and self._has_negations(row)):
            column.owners = names
        elif facts := words.facts(text, literals=True):
            column.facts |= facts
        elif found := self._bare(text, across):
            column.facts |= found
            self._unnamed |= found.keys() if len(found) > 1 else set()
        elif "=" in text and words.name(text.partition("=")[0].strip()) == words.y:
            column.is_headed = column.is_foreign = True
        else:
            column.is_unknown = not words.is_generic(text)
            column.facts, column.implied, column.is_headed = {}, {}, False

    def _has_negations(self, row: Sequence[str]) -> bool:
        """Whether `x1 x2` stands beside the likes of `x1 ¬x2`, and so gives states and not names."""
        words = self._words
        return any(len(words.facts(cell, literals=True) or ()) > 1 and not words.names(cell) for cell in row)

    def _bare(self, text: str, across: int | None) -> Facts | None:
        words = self._words
        alone = words.states([words.y if across is None else across], text)
        return alone or (words.states(self.order or range(words.y), text) if words.y > 1 else None)

    def _holds_entries(self, column: Column) -> bool:
        if self.is_grid:
            return any(variable != self._words.y for variable in column.facts)
        return column.is_headed or bool(column.facts)

    def _panels(self) -> list[Panel]:
        panels = [Panel([], [])]
        for column in self.columns:
            labels, entries = panels[-1]
            if column.is_left_out or column.number in self.numbered:
                continue
            if self._holds_entries(column):
                entries.append(column)
                continue
            repeats = column.text in [label.text for label in labels] and (
                column.owners or column.text == "x"
            )
            if entries and (repeats or (self.is_grid and not column.is_unknown)):
                panels.append(Panel([], []))
            panels[-1].labels.append(column)
        return [panel for panel in panels if panel.entries]
