"""Where the entries of a table stand in LaTeX: in rows behind the parents' states, or in grids."""

from collections.abc import Callable
from operator import attrgetter

import numpy as np

from symgates.errors import InputError
from symgates.model.variables import NameIndex
from symgates.render.tables.columns import Tabular, TabularColumn, least_width, tabulars_of
from symgates.render.tables.latex_headers import LatexHeaders

# The column with a header, for one of the view's columns and some of its rows or the reverse, and with an alignment.
EntryColumn = Callable[[str, int | slice, int | slice, str], TabularColumn]


def in_rows(headers: LatexHeaders, entries: EntryColumn, room: float, as_tuples: bool) -> list[Tabular]:
    """A column for each parent, or one of tuples: on request, or where the entries would have too little room."""
    view = headers.view
    columns = [
        entries(headers.entries(y, is_short=as_tuples), k, slice(None), "l") for k, y in enumerate(view.ys)
    ]
    return tabulars_of(label_columns(headers, columns, room, as_tuples), columns, room)


def label_columns(
    headers: LatexHeaders, others: list[TabularColumn], room: float, as_tuples: bool = False
) -> list[TabularColumn]:
    """The columns of states and counts that stand in front of the `others`."""
    view, widest = headers.view, sorted(others, key=attrgetter("least"))[-3:]
    listed = [k for k, axis in enumerate(view.axes) if axis.heads[0].counted is None]

    def columns_of(k: int) -> list[TabularColumn]:
        pairs = zip(view.axes[k].heads, headers.cells(view.axes[k]), strict=True)
        return [TabularColumn.of(headers.head(head), texts, view.picked(k), "c", "") for head, texts in pairs]

    def with_tuples() -> list[TabularColumn]:
        counts = (column for k in range(len(view.axes)) if k not in listed for column in columns_of(k))
        return [_tuples(headers, listed, as_tuples), *counts]

    labels: list[TabularColumn] = []
    for k in range(len(view.axes)):
        if least_width(labels := labels + columns_of(k)) > room and len(listed) > 1:
            break
    if len(listed) > 1 and (as_tuples or least_width([*labels, *widest]) > room):
        tuples = with_tuples()
        return tuples if as_tuples or min(least_width(tuples), room) < least_width(labels) else labels
    return labels


def _tuples(headers: LatexHeaders, axes: list[int], is_short: bool) -> TabularColumn:
    """Its head lists the parents, or in short is x, if they are X1 to Xn."""
    view, model = headers.view, headers.model
    states = [headers.cells(view.axes[k])[0] for k in axes]
    states[0] = [f"({state}" for state in states[0]]
    states[-1] = [f"{state})" for state in states[-1]]
    texts = view.labels(states, ", ", axes)
    if is_short and [model.parents[k].name for k in axes] == [f"X{k + 1}" for k in range(len(model.parents))]:
        return TabularColumn.of("$x$", texts, np.arange(len(texts)), "c", "")
    names = ", ".join(headers.head(view.axes[k].heads[0]) for k in axes)
    return TabularColumn.of(f"({names})", texts, np.arange(len(texts)), "l", "")


def in_grids(headers: LatexHeaders, entries: EntryColumn, room: float, across: str | None) -> list[Tabular]:
    """A grid for each state of Y. The second parent runs along the top, unless `across` names the first."""
    view, model = headers.view, headers.model
    if len(model.parents) == 1:
        _place(headers, across or model.parents[0].name)
        return _one_grid(headers, entries, room)
    if [len(axis.heads) for axis in view.axes] != [1, 1]:
        raise InputError(
            f"the layout grid needs two parents or one, and this gate has {len(model.parents)}. Use the layout rows."
        )
    first, second = ([headers.event(axis.heads[0], value) for (value,) in axis.choices] for axis in view.axes)
    if across is not None and _place(headers, across) in view.axes[0].heads[0].parents:
        side, top = second, first
        parts = [slice(k * len(side), (k + 1) * len(side)) for k in range(len(top))]
    else:
        side, top = first, second
        parts = [slice(k, None, len(top)) for k in range(len(top))]
    symbols = [headers.symbols.variable(parent.name) for parent in model.parents]
    names = ("" if all(symbol.endswith(("_{1}", "_{2}")) for symbol in symbols) else ", ").join(symbols)
    given = names if view.is_logic and not view.has_counts else "x"
    tabulars = []
    for k, y in enumerate(view.ys):
        labels = TabularColumn.of(headers.entries(y, given), side, np.arange(len(side)), "l", "$")
        columns = [entries(f"${header}$", k, part, "c") for header, part in zip(top, parts, strict=True)]
        tabulars += tabulars_of([labels], columns, room)
    return tabulars


def _one_grid(headers: LatexHeaders, entries: EntryColumn, room: float) -> list[Tabular]:
    """As a local table is printed: the one parent along the top, and the output down the side."""
    view, symbols, (axis,) = headers.view, headers.symbols, headers.view.axes
    parent, output = (symbols.variable(variable.name) for variable in view.model.variables)
    side = [headers.fact(view.model.output, y) for y in view.ys]
    labels = TabularColumn.of(f"${symbols.weight(output, parent)}$", side, np.arange(len(side)), "l", "$")
    tops = [f"${headers.event(axis.heads[0], value)}$" for (value,) in axis.choices]
    return tabulars_of([labels], [entries(top, slice(None), k, "c") for k, top in enumerate(tops)], room)


def _place(headers: LatexHeaders, name: str) -> int:
    """A group's name stands for its first member."""
    members = headers.model.members.get(name)
    return (
        members[0]
        if members
        else NameIndex(parent.name for parent in headers.model.parents).index(name, "parent")
    )
