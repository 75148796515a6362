"""Which variables a table is over, where no gate says so. Each guess is then put to the test by reading the table."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product, takewhile

from symgates.errors import InputError
from symgates.model.variables import Variable
from symgates.model.words import NUMERAL, falling_pair, truth
from symgates.read.tables.claims import Document, Grid
from symgates.read.tables.labels import HEADING, NEGATED, VALUES
from symgates.read.tables.markup import text_of
from symgates.read.tables.spelling import tidy

Variables = Sequence[Variable]  # the parents, and then the output

_MOST_PARENTS, _MOST_LEVELS = 12, 5  # of a table that has no column for each parent
_NUMBER = re.compile(rf"(?:{NUMERAL}|[0-9]+[,/][0-9]+) ?%?(?: ?=.*)?")


def in_json(text: str) -> Iterator[Variables]:
    with suppress(ValueError, KeyError, TypeError, RecursionError):
        data = json.loads(text)
        yield [
            _variable(own["name"], list(map(str, own["states"])))
            for own in (*data["parents"], data["output"])
        ]


def numbered(sizes: Sequence[int]) -> Variables:
    """X1, X2, … and Y, with so many levels from 0."""
    return list(map(Variable.of, [*(f"X{k}" for k in range(1, len(sizes))), "Y"], map(range, sizes)))


def unnamed() -> Iterator[Variables]:
    for levels, count in product(range(2, _MOST_LEVELS + 1), range(1, _MOST_PARENTS + 1)):
        yield numbered([levels] * (count + 1))


def in_columns(document: Document) -> Iterator[Variables]:
    for grid in document.grids[:1]:
        with suppress(InputError):
            yield from _in_columns(grid, document.is_latex)


def _in_columns(grid: Grid, is_latex: bool) -> Iterator[Variables]:
    """A column for each parent, and then one for each state of the output, or the output and a column of values."""
    rows = [
        [tidy(text_of(cell) if is_latex or "$" in cell else cell) for cell in row.cells] for row in grid.rows
    ]
    rows = [row[: max(k for k, cell in enumerate(row, 1) if cell)] for row in rows if sum(map(bool, row)) > 1]
    if not (heads := list(takewhile(lambda row: not _is_body(row, rows[0]), rows))):
        return
    header = heads[-1]
    body = [row + [""] * (len(header) - len(row)) for row in rows[len(heads) :] if row not in heads]
    columns = list(zip(*body, strict=False))[: len(header)]
    for values in _value_columns(header, columns):
        parents = [
            _variable(name, states)
            for k, (name, cells) in enumerate(zip(header, columns, strict=False))
            if name and k not in values and _tell_apart(states := list(filter(None, dict.fromkeys(cells))))
        ]
        if parents and not values[1:] and VALUES.fullmatch(header[values[0]]):
            yield parents
        elif parents:
            with suppress(InputError):
                yield [*parents, _output([header[k] for k in values])]


def _value_columns(header: Sequence[str], columns: Sequence[Sequence[str]]) -> list[Sequence[int]]:
    """Those that are headed as P(Y=1) is, or else any number of the last ones that hold numbers."""
    if headed := [k for k in range(len(columns)) if HEADING.fullmatch(header[k])]:
        return [headed]
    are_numbers = [all(map(_NUMBER.fullmatch, filter(None, column))) for column in columns]
    return [range(split, len(columns)) for split in range(1, len(columns)) if all(are_numbers[split:])]


def _tell_apart(states: Sequence[str]) -> bool:
    """A column with one word in it is a remark, unless that is one of two states."""
    return len(states) > 1 or any(own in ("0", "1") or truth(own) is not None for own in states)


def _is_body(row: Sequence[str], first: Sequence[str]) -> bool:
    """A header may end in states such as 0 and 1, so the first row is one in any case."""
    return row is not first and any(_NUMBER.fullmatch(cell) for cell in _values_in(row, first))


def _values_in(row: Sequence[str], header: Sequence[str]) -> Sequence[str]:
    return [cell for cell, head in zip(row, header, strict=False) if HEADING.fullmatch(head)] or row[-1:]


def _output(heads: Sequence[str]) -> Variable:
    """From P(Y=0) and P(Y=1), from P(Fever) and P(¬Fever), or from its bare states."""
    matches = [HEADING.fullmatch(head) for head in heads]
    if not all(matches):
        if any(matches) or len(heads) < 2:
            raise InputError("these are not the states of one variable.")
        return _variable("Y", heads)
    events = [re.split("[|∣]", match[1])[0].strip() for match in matches if match]
    names, _, states = zip(*(event.partition("=") for event in events), strict=True)
    if all(states):
        return _variable(names[0], [state.strip() for state in states])
    plain = {negated[1] if (negated := NEGATED.fullmatch(event)) else event for event in events}
    return Variable.of(min(plain), ["no", "yes"]) if len(plain) == 1 else _variable("Y", events)


def _variable(name: str, states: Sequence[str]) -> Variable:
    """A table may show one state of two. Words stand lowest first, unless they speak against that."""
    if len(states) == 1 and _tell_apart(states):
        states = (
            ["0", "1"] if states[0] in "01" else ["no", states[0]] if truth(states[0]) else [states[0], "yes"]
        )
    return Variable.of(name, states[::-1] if falling_pair(states) else states)
