"""Rows of a table that can be printed as one. Rows are merged only where their entries are known to be equal."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from symgates.algebra.graph import Graph, Nodes
from symgates.derive.columns import Column, distinct_rows, in_one_graph
from symgates.model.gate import Model
from symgates.read.tables.compact import twins

_FEW_NODES = 50_000  # of a graph, whose terms are built in under a second


def kinds_of(columns: Sequence[Column]) -> Nodes:
    """A number for each row. Rows with the same number have the same entries."""
    graph, nodes = in_one_graph(columns)
    if graph.batches and len(graph) <= _FEW_NODES:  # two of their nodes may stand for one term
        (used,), places = distinct_rows([np.array(nodes)])
        nodes = list(Graph().nodes(map(graph.__getitem__, used.tolist()))[places])
    return distinct_rows(nodes)[1]


def interchangeable(model: Model, columns: Sequence[Column]) -> list[list[int]]:
    """The parents in classes, within which it matters only how many are in each state.

    The gate's definition shows some, and the `columns` of its whole table, if there are any, show the rest.
    A parent that never matters stays alone.
    """
    classes = {parent: [parent] for parent in range(len(model.parents))}
    # An array has few axes to spare, and a parent with one state needs none.
    axes = {parent: axis for axis, parent in enumerate(k for k in classes if model.parents[k].size > 1)}

    def are_apart(first: int, second: int) -> bool:
        is_alike = model.parents[first].states == model.parents[second].states
        return is_alike and first in axes and second in axes and classes[first] is not classes[second]

    def join(first: int, second: int) -> None:
        smaller, larger = sorted((classes[first], classes[second]), key=len)
        larger += smaller
        classes.update(dict.fromkeys(smaller, larger))

    if columns:
        kinds = kinds_of(columns).reshape([model.parents[parent].size for parent in axes])
        axes = {parent: axis for parent, axis in axes.items() if not _is_level(kinds, axis).all()}
    for first, second in twins(model):
        if are_apart(first, second):
            join(first, second)
    for first, second in combinations(axes, 2) if columns else ():
        if are_apart(first, second) and _is_symmetric(kinds, axes[first], axes[second]):
            join(first, second)
    return sorted(sorted(members) for parent, members in classes.items() if members[0] == parent)


def _is_symmetric(kinds: Nodes, first: int, second: int) -> bool:
    """Most pairs fail already where all other parents are in their first or their last state."""
    pair = np.moveaxis(kinds, (first, second), (-2, -1))
    parts = (pair[(0,) * (kinds.ndim - 2)], pair[(-1,) * (kinds.ndim - 2)], pair)
    return all(np.array_equal(part, part.swapaxes(-2, -1)) for part in parts)


def _is_level(numbers: Nodes, axis: int) -> np.ndarray:
    """For each line along the axis, whether it holds one number throughout."""
    return np.asarray((numbers == numbers.take([0], axis)).all(axis, keepdims=True))


def merged(kinds: Nodes) -> tuple[Nodes, Nodes]:
    """Disjoint blocks of equal rows that cover the table: the first row of each, and a bit for each axis that it spans.

    The axis that matters least is merged first, which leaves a parent that decides everything in one row.
    """
    spans, is_first = np.zeros(kinds.shape, np.int64), np.ones(kinds.shape, bool)
    level = {axis: _is_level(kinds, axis) for axis, size in enumerate(kinds.shape) if size > 1}
    for axis in sorted(level, key=lambda axis: (level[axis].mean(), axis), reverse=True):
        if level[axis].any():
            joins = level[axis] & _is_level(spans, axis) & is_first.all(axis, keepdims=True)
            spans |= joins.astype(np.int64) << axis
            np.moveaxis(is_first, axis, 0)[1:] &= ~np.moveaxis(joins, axis, 0)
    rows = np.flatnonzero(is_first)
    return rows, spans.ravel()[rows]
