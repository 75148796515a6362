"""A data set as named columns of labels, from CSV, a workbook, a DataFrame or a mapping."""

import csv
import io
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, count, islice
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from symgates import limits
from symgates.errors import InputError
from symgates.model.labelled import labelled
from symgates.model.variables import label
from symgates.read import workbook
from symgates.read.files import read_saved_text
from symgates.read.tables.formats.delimited import delimiter_of

_CHUNK = 4096  # rows
_TITLES = 20  # rows that may stand above the header


class Labels(NamedTuple):
    """A column: its distinct labels, and for each row the place of its own. A missing value is blank."""

    name: str
    labels: Sequence[str]
    places: NDArray[np.integer]


class DataSet(NamedTuple):
    """`numbers` has what each row is called: its number in a file, or its label in a DataFrame."""

    columns: Sequence[Labels]
    numbers: Any
    is_continental: bool = False  # with semicolons, as where the comma is the decimal sign
    in_index: int = 0  # how many of the first columns are the index of a DataFrame


def read_dataset(source: object, keeps_blanks: bool = False, sheet: str | int | None = None) -> DataSet:
    """With `keeps_blanks`, a row of blank cells is a case of which nothing is known."""
    is_workbook = isinstance(source, str | PathLike) and workbook.is_workbook(source)
    if sheet is not None and not is_workbook:
        raise InputError("label: it names a sheet, and these cases are no workbook.")
    if not isinstance(source, str | PathLike):
        return _of_object(source)
    if is_workbook:
        rows = workbook.chosen_rows(workbook.read_sheets(source), None if sheet is None else str(sheet))
        while rows and not any(rows[-1]):
            rows.pop()
        return _of_rows((row if any(row) else ["", ""] for row in rows), keeps_blanks)
    text, delimiter = delimiter_of(read_saved_text(source, limits.CASE_BYTES))
    reader = csv.reader(
        io.StringIO(text.rstrip("\n")), delimiter=delimiter, skipinitialspace=delimiter != " "
    )
    try:
        return _of_rows(reader, keeps_blanks)._replace(is_continental=delimiter == ";")
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: this is not valid CSV: {error}.") from None


def _of_rows(rows: Iterator[list[str]], keeps_blanks: bool) -> DataSet:
    first = list(islice(rows, _TITLES))
    last = _header_place(first) + 1
    header, rows = first[last - 1], chain(first[last:], rows)

    def has_cells(row: list[str]) -> bool:
        """An empty line is no case, unless a case has just one cell."""
        return len(row) > 1 or len(header) == 1 or any(map(str.strip, row))

    is_case: Callable[[list[str]], bool] = has_cells if keeps_blanks else any
    codes = [defaultdict[str, int](count().__next__) for _ in header]
    places, numbers = [[np.zeros(0, np.int32)] for _ in header], [np.zeros(0, np.intp)]
    while chunk := list(islice(rows, _CHUNK)):
        numbers.append(last + 1 + np.flatnonzero(list(map(is_case, chunk))))
        last, chunk = last + len(chunk), list(filter(is_case, chunk))
        if set(map(len, chunk)) != {len(header)}:
            chunk = list(_evened(chunk, numbers[-1], len(header)))
        for own, known, cells in zip(places, codes, zip(*chunk, strict=True), strict=False):
            own.append(np.fromiter(map(known.__getitem__, cells), np.int32, len(cells)))
    columns = zip(header, codes, places, strict=True)
    return DataSet(
        [Labels(_cell(name), list(map(_cell, known)), np.concatenate(own)) for name, known, own in columns],
        np.concatenate(numbers),
    )


def _header_place(rows: Sequence[list[str]]) -> int:
    """The first row with two cells or more, or else the first with one. pandas gives row numbers no name."""
    filled = [[bool(cell.strip()) for cell in row] for row in rows]
    wide = [place for place, row in enumerate(filled) if sum(row) > 1 or row == [False, True]]
    for place in [*wide, *(place for place, row in enumerate(filled) if any(row))]:
        return place
    raise InputError(
        "it needs a row of names, and under it a row for each case, with commas or tabs between."
    )


def _evened(rows: Iterable[list[str]], numbers: Iterable[int], width: int) -> Iterator[list[str]]:
    """Spreadsheets may drop blank cells at the end of a row, or add some."""
    for number, row in zip(numbers, rows, strict=True):
        if any(map(str.strip, row[width:])):
            raise InputError(
                f"row {number} has {len(row)} cells, and the header names {width}. Name each column."
            )
        yield row[:width] + [""] * (width - len(row))


def _cell(text: str) -> str:
    """An apostrophe in front keeps a spreadsheet from taking a cell for a formula."""
    return label(text).removeprefix("'")


def _text(value: object) -> str:
    return "" if value is None or (isinstance(value, float) and math.isnan(value)) else label(value)


def _of_object(data: Any) -> DataSet:
    items = labelled(data)
    if (
        not items
        or len(shapes := {np.shape(column) for column in items.values()}) > 1
        or len(min(shapes)) != 1
    ):
        raise InputError(
            "give a file, a DataFrame with named columns, or a mapping from names to equally long lists."
        )
    index = getattr(data, "index", None) if hasattr(data, "columns") else None
    levels = [name for name in getattr(index, "names", ()) if name is not None and name not in items]
    items = {name: data.index.get_level_values(name) for name in levels} | items
    columns = [Labels(label(name), *_factorised(column)) for name, column in items.items()]
    return DataSet(columns, range(*min(shapes)) if index is None else index, in_index=len(levels))


def _factorised(column: Any) -> tuple[list[str], NDArray[np.integer]]:
    values = np.asarray(column)
    if values.dtype.kind in "iub" and 0 <= values.min(initial=0) <= values.max(initial=0) < limits.STATES:
        distinct = np.arange(int(values.max(initial=0)) + 1).astype(values.dtype)
        return list(map(label, distinct.tolist())), values.astype(np.int16)
    if hasattr(column, "factorize"):  # pandas knows what it counts as missing, and gives that the place -1
        places, distinct = column.factorize()
        return ["", *map(_text, distinct.tolist())], places + 1
    distinct, places = np.unique(
        list(map(_text, values)) if values.dtype == object else values, return_inverse=True
    )
    return list(map(_text, distinct.tolist())), places
