"""Which rows and columns of a table are printed, and in which order. Every format lays out a view."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, combinations_with_replacement, product
from typing import NamedTuple

import numpy as np

from symgates import limits
from symgates.algebra.graph import Nodes
from symgates.check.causes import absent_states
from symgates.derive.columns import Column
from symgates.derive.entries import derive_rows
from symgates.derive.validity import require_normalised
from symgates.errors import AmbiguityError, LimitError, at, unknown
from symgates.model.gate import Model
from symgates.model.variables import Variable
from symgates.render.tables.compaction import interchangeable, kinds_of, merged
from symgates.render.tables.printout import row_labels

STATES = ("names", "logic")


class Head(NamedTuple):
    """A column in front of the entries: a parent's state, or how many of several parents are in the `counted` one."""

    parents: tuple[int, ...]
    counted: int | None = None


class Axis(NamedTuple):
    """Heads that vary together. A choice has a state's place or a count for each head.

    For each choice, `samples` has states of the heads' parents that meet it.
    """

    heads: Sequence[Head]
    choices: Sequence[tuple[int, ...]]
    samples: Sequence[tuple[int, ...]]


@dataclass(frozen=True, eq=False)
class View:
    """`columns` has the entries for the states `ys` of the output. The last axis varies fastest.

    Where rows are merged, `picks[k]` has each row's choice on axis k. One past the last choice stands for any.
    """

    model: Model
    ys: Sequence[int]
    columns: Sequence[Column]
    axes: Sequence[Axis]
    picks: Sequence[Nodes] | None = None
    is_logic: bool = False
    is_descending: bool = False

    @property
    def heads(self) -> list[Head]:
        return [head for axis in self.axes for head in axis.heads]

    @property
    def has_counts(self) -> bool:
        return any(head.counted is not None for head in self.heads)

    def picked(self, axis: int) -> Nodes:
        """Each row's choice on one axis."""
        if self.picks is not None:
            return self.picks[axis]
        sizes = [len(own.choices) for own in self.axes]
        return np.arange(np.prod(sizes)) // int(np.prod(sizes[axis + 1 :])) % sizes[axis]

    def labels(self, texts: Sequence[Sequence[str]], separator: str, axes: Sequence[int] = ()) -> list[str]:
        """For each row, the `texts` of its choices joined: on all axes, or on some."""
        if self.picks is None and len(texts) == len(self.axes):
            return row_labels(texts, separator)
        chosen = zip(texts, axes or range(len(texts)), strict=True)
        cells = [np.array(own, object)[self.picked(axis)].tolist() for own, axis in chosen]
        return list(map(separator.join, zip(*cells, strict=True)))


def view_of(
    model: Model,
    columns: Sequence[Column],
    y: object = None,
    compact: bool = False,
    descending: bool = False,
    states: str = "names",
    is_grid: bool = False,
) -> View:
    """`columns` is the whole table, or is empty if that is too large and only a compact one can be derived.

    A grid has a cell for each pair of choices, so it merges no rows, and counts only if that leaves two columns.
    """
    ys, is_logic = _outputs(model.output, y, descending), _is_logic(states)
    columns = [columns[place] for place in ys if columns]
    axes = [_axis(model, [parent], descending) for parent in range(len(model.parents))]
    if compact:
        classes = interchangeable(model, columns)
        if not columns:
            _require_few(model, classes)
        counting = [_axis(model, members, descending) for members in classes]
        if not (is_grid and columns) or [len(axis.heads) for axis in counting] == [1, 1]:
            axes = counting
    if compact or descending:
        columns = _picked(model, axes, columns) if columns else _derived(model, _samples(axes), ys)
    view = View(model, ys, columns, axes, None, is_logic, descending)
    return _with_merged_rows(view) if compact and not is_grid else view


def rows_with(model: Model, present: int) -> set[tuple[int, ...]]:
    """Those in which at most so many causes are `present`."""
    absent = _absent(model)
    return {
        row
        for some in combinations(range(len(absent)), present)
        for row in product(*(range(size) if k in some else [absent[k]] for k, size in enumerate(model.sizes)))
    }


def excerpt_of(
    model: Model,
    rows: Iterable[tuple[int, ...]],
    y: object = None,
    descending: bool = False,
    states: str = "names",
) -> View:
    ys = _outputs(model.output, y, descending)
    axes = [_axis(model, [parent], descending) for parent in range(len(model.parents))]
    orders = [[state for (state,) in axis.choices] for axis in axes]
    picked = sorted((list(map(list.index, orders, row)), row) for row in rows)
    columns = _derived(model, [row for _, row in picked], ys)
    picks = list(np.array([places for places, _ in picked]).T)
    return View(model, ys, columns, axes, picks, _is_logic(states), descending)


def _is_logic(states: str) -> bool:
    if states not in STATES:
        raise unknown("way to write states", states, STATES)
    return states == "logic"


def plain_view(model: Model) -> View:
    """Every row, without entries."""
    return View(model, (), (), [_axis(model, [parent], False) for parent in range(len(model.parents))])


def _outputs(output: Variable, y: object, descending: bool) -> list[int]:
    order = in_order(output, descending)
    if y is None:
        return order
    with at("y"):
        chosen = set(map(output.index, y if isinstance(y, list | tuple | set | range) else [y]))
    return [place for place in order if place in chosen or not chosen]


def in_order(variable: Variable, descending: bool) -> list[int]:
    return list(variable.order("descending")[::-1] if descending else range(variable.size))


def _axis(model: Model, members: Sequence[int], descending: bool) -> Axis:
    order = in_order(model.parents[members[0]], descending)
    if len(members) == 1:
        choices = [(state,) for state in order]
        return Axis([Head((*members,))], choices, choices)
    absent = _absent(model)[members[0]]
    counted = [state for state in order if state != absent]
    ways = combinations_with_replacement([absent, *counted], len(members))
    samples = {tuple(map(states.count, counted)): states[::-1] for states in ways}
    counts = sorted(samples, reverse=descending)
    return Axis([Head((*members,), state) for state in counted], counts, [samples[own] for own in counts])


def _absent(model: Model) -> list[int]:
    try:
        return [states[0] for states in absent_states(model)]
    except AmbiguityError:  # then the first state serves as well
        return [0] * len(model.parents)


def _picked(model: Model, axes: Sequence[Axis], columns: Sequence[Column]) -> list[Column]:
    """A row of the whole table for each combination of choices."""
    rows: Nodes = np.zeros(1, np.intp)
    for axis in axes:
        strides = [math.prod(model.sizes[parent + 1 :]) for parent in axis.heads[0].parents]
        rows = np.add.outer(rows, np.dot(axis.samples, strides)).ravel()
    return [Column(values, places[rows]) for values, places in columns]


def _samples(axes: Sequence[Axis]) -> list[tuple[int, ...]]:
    """The same rows, as the states of the parents."""
    seats = np.argsort([parent for axis in axes for parent in axis.heads[0].parents])
    samples = np.array([sum(parts, ()) for parts in product(*(axis.samples for axis in axes))])
    return list(map(tuple, samples[:, seats].tolist()))


def _derived(model: Model, chosen: list[tuple[int, ...]], ys: Sequence[int]) -> list[Column]:
    """Some rows, without the whole table."""
    rows = derive_rows(model, chosen)
    for given, entries in rows.items() if model.function is None else ():
        require_normalised(model, given, entries)
    return [Column([entries[y] for entries in rows.values()], np.arange(len(rows))) for y in ys]


def _require_few(model: Model, classes: Sequence[Sequence[int]]) -> None:
    rows = math.prod(math.comb(len(own) + model.parents[own[0]].size - 1, len(own)) for own in classes)
    if rows > limits.COMPACT_ROWS or rows * len(model.parents) > limits.TABLE_ENTRIES:
        raise LimitError(
            f"the whole table is too large, and the limit for a compact one is then {limits.COMPACT_ROWS:,} rows, "
            f"and {limits.TABLE_ENTRIES:,} rows times parents. Causes are counted where they have one local table, "
            "as with --set q_i=q. Use `entry` for single entries, or `formula` for all of them at once."
        )


def _with_merged_rows(view: View) -> View:
    sizes = {k: len(axis.choices) for k, axis in enumerate(view.axes) if len(axis.choices) > 1}
    kept, spans = merged(kinds_of(view.columns).reshape(list(sizes.values())))
    if not spans.any():
        return view
    picks = [view.picked(k)[kept] for k in range(len(view.axes))]
    for bit, k in enumerate(sizes):
        picks[k][spans >> bit & 1 == 1] = sizes[k]
    return replace(
        view, picks=picks, columns=[Column(values, places[kept]) for values, places in view.columns]
    )
