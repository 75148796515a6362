"""A plan over all the rows of a table at once. Each operation runs once for each distinct set of arguments."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from symgates.algebra.expansion import TooLarge
from symgates.algebra.graph import Graph, Nodes
from symgates.algebra.terms import LOCAL, Term, subterms
from symgates.derive.counting import Counting
from symgates.derive.operations import ASSOCIATIVE, FOLD, Operations
from symgates.derive.plans import split_plans
from symgates.derive.thresholds import require_settled
from symgates.derive.witnesses import worth_counting
from symgates.model.gate import Model
from symgates.progress import tracked

MOST_COUNTED = 255  # rows, since each is looked at on its own


class Column(NamedTuple):
    """The entries of many rows: the distinct ones, and for each row its place among them."""

    values: Sequence[Term]
    places: Any = 0  # an integer array that broadcasts over the parents, or 0 if there is one value

    def terms(self) -> list[Term]:
        """The entry of each row, for a column that `derive_table` returned."""
        return list(map(self.values.__getitem__, self.places.tolist()))


def in_one_graph(columns: Sequence[Column]) -> tuple[Graph, list[Nodes]]:
    """The node of each entry. Columns that come from a graph all come from the same."""
    graph = next((values for values, _ in columns if isinstance(values, Graph)), None) or Graph()
    return graph, [
        np.asarray(places if values is graph else graph.nodes(values)[places]) for values, places in columns
    ]


def evaluate(
    model: Model, plans: Sequence[Term], x: Sequence[Any], budget: float = math.inf, may_split: bool = True
) -> list[Column]:
    """The plans at the parents' states `x`, which are integers or arrays that broadcast.

    An event without parts is counted where it can be, and otherwise split one variable at a time.
    It raises `TooLarge` past a `budget` of terms, or in place of a split that it may not make.
    """
    operations = Operations(model)
    events = [node for node in subterms(plans) if node.op == FOLD]
    counted = _counted(model, operations, worth_counting(model, plans) if may_split else events, x)
    splits: dict[Term, Term] = {}
    if uncounted := [node for node in events if node not in counted or None in counted[node].values]:
        if not may_split:
            raise TooLarge
        splits.update(zip(uncounted, split_plans(model, [node.value for node in uncounted]), strict=True))
    columns: dict[Term, Column] = {}
    for node, args in tracked(schedule([*splits.values(), *plans]), "deriving"):
        if node.op == LOCAL:
            columns[node] = _local(model, node, x)
        elif node in splits:
            columns[node] = columns[splits[node]]
            if node in counted:
                columns[node] = _combined(lambda term, split: term or split, [counted[node], columns[node]])
        elif node.op == FOLD:
            columns[node] = counted[node]
        elif not args:
            columns[node] = Column([node])
        else:
            reduce = _reduced if node.op in ASSOCIATIVE else _combined
            columns[node] = reduce(operations.of(node), [columns[arg] for arg in args])
        if (budget := budget - len(columns[node].values)) < 0:
            raise TooLarge
    results = [
        Column(operations.finished(list(columns[plan].values)), columns[plan].places) for plan in plans
    ]
    if model.threshold and not model.threshold.may_be_open:
        require_settled(model, [value for column in results for value in column.values])
    return results


def _counted(model: Model, operations: Operations, nodes: list[Term], x: Sequence[Any]) -> dict[Term, Column]:
    """The weights of events in their symmetric form, and None in rows that have none, unless no row has."""
    if not nodes:
        return {}
    counting, columns = Counting(model), {}
    for node in nodes:
        rows = [model.latents[latent].row_at(x) for latent in counting.support(node.value)]
        distinct, places = [rows], np.array(0)
        if any(isinstance(row, np.ndarray) for row in rows):
            picks, places = distinct_rows(list(map(np.asarray, rows)))
            distinct = np.transpose(picks).tolist() if len(picks[0]) <= MOST_COUNTED else []
        forms = [counting.form(node.value, own) for own in distinct]
        terms: list[Any] = [form and operations.flattened(form.term) for form in forms]
        if any(terms):
            columns[node] = _distinct(terms, places)
    return columns


def schedule(plans: Sequence[Term]) -> list[tuple[Term, list[Term]]]:
    """Each node with its arguments. A chain of one associative operator is one step, in linear time."""
    nodes = list(subterms(plans))
    uses = Counter([*plans, *(arg for node in nodes for arg in node.args)])
    links = {
        arg
        for node in nodes
        if node.op in ASSOCIATIVE
        for arg in node.args
        if arg.op == node.op and uses[arg] == 1
    }
    steps = []
    for node in nodes:
        if node not in links:
            args, pending = [], list(reversed(node.args))
            while pending:
                arg = pending.pop()
                if arg in links:
                    pending += reversed(arg.args)
                else:
                    args.append(arg)
            steps.append((node, args))
    return steps


def _local(model: Model, node: Term, x: Sequence[Any]) -> Column:
    row = model.row_of(node.value, x)
    if isinstance(row, np.ndarray):
        return _distinct(model.weights(node.value), row)
    return Column([model.weight(node.value, int(row))])


def _distinct(values: list[Term], places: Any) -> Column:
    distinct = dict.fromkeys(values)
    if len(distinct) in (1, len(values)):
        return Column(list(distinct), places if len(distinct) > 1 else 0)
    numbers = dict(zip(distinct, range(len(distinct)), strict=True))
    return Column(list(distinct), np.array(list(map(numbers.__getitem__, values)))[places])


def _reduced(operation: Callable[..., Term], columns: list[Column]) -> Column:
    """In halves, so that only the last step is as large as the table."""
    if len(columns) <= 2 or all(len(column.values) == 1 for column in columns):
        return columns[0] if len(columns) == 1 else _combined(operation, columns)
    middle = len(columns) // 2
    return _combined(
        operation, [_reduced(operation, columns[:middle]), _reduced(operation, columns[middle:])]
    )


def _combined(operation: Callable[..., Term], columns: list[Column]) -> Column:
    if all(len(column.values) == 1 for column in columns):
        return Column([operation(*[column.values[0] for column in columns])])
    picks, places = distinct_rows([np.asarray(column.places) for column in columns])
    args = [
        map(column.values.__getitem__, pick.tolist()) for column, pick in zip(columns, picks, strict=True)
    ]
    return _distinct(list(map(operation, *args)), places)


def distinct_rows(columns: Sequence[Nodes]) -> tuple[list[Nodes], Nodes]:
    """The distinct rows of columns that broadcast, and the place of each row among them."""
    sizes = [int(column.max(initial=0)) + 1 for column in columns]
    keys: Nodes = columns[0].astype(np.int64)
    span = sizes[0]
    for column, size in zip(columns[1:], sizes[1:], strict=True):
        if span * size >= 2**63:
            keys, span = _ranked(keys, span)
        keys, span = keys * size + column, span * size
    places, count = _ranked(keys, span)
    picks = [np.empty(count, column.dtype) for column in columns]
    for pick, column in zip(picks, columns, strict=True):
        pick[places] = column
    return picks, places


def _ranked(keys: Nodes, span: int) -> tuple[Nodes, int]:
    """The place of each key among the distinct ones, and their number. A short `span` spares the sorting."""
    if span > 8 * keys.size + 2000:
        distinct, places = np.unique(keys, return_inverse=True)
        return places.reshape(keys.shape), len(distinct)
    is_used, ranks = np.zeros(span, bool), np.empty(span, np.intp)
    is_used[keys] = True
    (distinct,) = is_used.nonzero()
    ranks[distinct] = np.arange(len(distinct))
    return np.asarray(ranks[keys]), len(distinct)
