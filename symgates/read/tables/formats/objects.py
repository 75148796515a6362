"""A DataFrame, a Series, a CPD of pgmpy or a tensor of pyAgrum, as the cells of a sheet."""

import math
from collections.abc import Iterable, Mapping
from itertools import product
from typing import Any

import numpy as np

from symgates import limits
from symgates.errors import InputError, LimitError
from symgates.model.variables import label
from symgates.read.sources import plain_values


def is_object(table: object) -> bool:
    return any(hasattr(table, mark) for mark in ("to_numpy", "state_names", "reorganize"))


def axes_of(table: Any) -> tuple[dict[Any, list[Any]], Any]:
    """The states of each variable of a CPD or a tensor, and its numbers, in the order X1 … Xn, Y."""
    if hasattr(table, "reorganize"):
        child, *parents = table.names
        states = {name: list(table.variable(name).labels()) for name in (*parents, child)}
        # pyAgrum's axes run against its names. Only a reorganised copy has the right values on a noisy node.
        return states, table.reorganize(list(states)[::-1]).toarray()
    child, *parents = table.variables
    states = {name: list(table.state_names[name]) for name in (*parents, child)}
    return states, np.moveaxis(np.asarray(table.values), 0, -1)


def rows_of(table: Any) -> list[list[str]]:
    if hasattr(table, "index"):
        return _of_frame(
            table if table.ndim > 1 else table.to_frame("value" if table.name is None else table.name)
        )
    if hasattr(table, "to_numpy"):
        return _of_columns(table)
    _require_few(table.domainSize() if hasattr(table, "reorganize") else math.prod(table.values.shape))
    return _crossed(*axes_of(table))


def _crossed(variables: Mapping[Any, Iterable[object]], values: Any) -> list[list[str]]:
    """A row for each joint state of all but the last variable, whose states head the columns."""
    names = list(map(label, variables))
    *sides, top = [list(map(label, states)) for states in variables.values()]
    rows = zip(product(*sides), values.reshape(-1, len(top)), strict=True)
    header = [[""] * len(sides) + names[-1:], names[:-1] + top]
    return header + [[*states, *map(_text, row)] for states, row in rows]


def _of_columns(frame: Any) -> list[list[str]]:
    """A DataFrame without an index, as that of polars."""
    if not hasattr(frame, "columns"):
        raise InputError(f"a {type(frame).__name__} has no named columns. Make it a DataFrame.")
    _require_few(math.prod(frame.shape) // 16)
    columns = ([label(name), *map(_text, frame[name])] for name in frame.columns)
    return list(map(list, zip(*columns, strict=True)))


def _of_frame(frame: Any) -> list[list[str]]:
    """Each level of the columns is a row of the header. Row numbers are left out."""
    _require_few(frame.size // 16)
    if moved := [own for own in frame.columns if isinstance(own, tuple) and own[1:] and set(own[1:]) == {""}]:
        frame = frame.set_index(moved).rename_axis([own[0] for own in moved])  # as before `reset_index`
    index, heads = frame.index, frame.columns
    is_numbered = index.nlevels == 1 and index.name is None and index.dtype.kind in "iu" and index.is_unique
    is_numbered = is_numbered and not (heads.nlevels > 1 and None not in heads.names)
    sides = [] if is_numbered else [index.get_level_values(level) for level in range(index.nlevels)]
    levels = [
        (_text(name), list(map(_text, heads.get_level_values(k)))) for k, name in enumerate(heads.names)
    ]
    if sides:  # as pandas prints it
        header = [[*[""] * (len(sides) - 1), name, *cells] for name, cells in levels]
        if heads.names[-1] is not None:
            header.append([""] * len(header[0]))
        header[-1][: len(sides)] = [_text(side.name) for side in sides]
    else:  # after `reset_index`, a level's name is about the columns of floats alone
        first = next((k for k, dtype in enumerate(frame.dtypes) if dtype.kind == "f"), len(heads))
        header = [row for name, cells in levels for row in ([""] * first + [name], cells)]
    columns = [*sides, *(column for _, column in frame.items())]
    return header + list(map(list, zip(*map(_texts, columns), strict=True)))


def _texts(column: Any) -> list[str]:
    cells = zip(column.to_numpy(), column.isna(), strict=True)
    return ["" if is_missing else _text(value) for value, is_missing in cells]


def _text(value: object) -> str:
    """A float keeps its point, since an integer is never rounded. Past 15 digits it has only noise."""
    if isinstance(value, float):
        return "" if math.isnan(value) else repr(float(f"{value:.15g}"))
    return "" if value is None else label(plain_values(value) if hasattr(value, "free_symbols") else value)


def _require_few(entries: int) -> None:
    if entries > limits.TABLE_ENTRIES:
        raise LimitError(f"the table passes the limit of {limits.TABLE_ENTRIES:,} entries.")
