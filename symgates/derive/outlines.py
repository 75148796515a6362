"""Outlines of plans over columns of a graph: how large tables and long entries are derived in bulk."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from symgates.algebra.graph import Nodes, Template
from symgates.algebra.terms import (
    LOCAL,
    NUMBER,
    ONE,
    QUOTIENT,
    SUM,
    ZERO,
    Term,
    make,
    number,
    parameter,
    subterms,
)
from symgates.derive.bulk import MOST_STATES, Bulk, bulk_of
from symgates.derive.bulk_fold import BulkFold
from symgates.derive.columns import Column, schedule
from symgates.derive.groups import Group, shared_in
from symgates.derive.operations import FOLD, MINUS, PARITY, PLUS, SHORTER, TIMES, Operations
from symgates.derive.plans import outlines_of
from symgates.derive.products import termwise
from symgates.model.gate import Model


def has_outlines(model: Model) -> bool:
    is_narrow = all(len(latent.values) <= MOST_STATES for latent in model.latents)
    return model.is_plain and is_narrow and bulk_of(model.calculus) is not None


def shortcuts_in(*outlines: Term) -> list[Term]:
    """Their parities, and their differences other than complements."""
    nodes = subterms(outlines)
    return [node for node in nodes if node.op == PARITY or (node.op == MINUS and node.args[0] is not ONE)]


class Outlines:
    """For the parents' states `x`. Outside the `groups`, causes are taken to share nothing."""

    def __init__(self, model: Model, x: Sequence[Any], groups: list[Group]) -> None:
        self._model, self._operations = model, Operations(model)
        self._bulk = (bulk_of(model.calculus) or Bulk)(
            model.algebra, self._operations.finished, shared_in(model), any(map(np.ndim, x))
        )
        self._fold = BulkFold(model, x, groups)

    def fitted(self, states: Sequence[int]) -> list[Column]:
        """Shortcuts are short, unless these rows would make their factors cancel."""
        outlines = dict(zip(states, outlines_of(self._model, states, "shortcuts"), strict=True))
        spoilt = [y for y, outline in outlines.items() if any(map(self._cancels, shortcuts_in(outline)))]
        outlines.update(zip(spoilt, outlines_of(self._model, spoilt, "parts"), strict=True))
        return self.columns([outlines[y] for y in states])

    def flat(self, states: Sequence[int]) -> list[Column]:
        """Under max, maxima of products that heed all that the causes share. An entry with too many is `LONG`."""
        assert self._model.function is not None
        columns = self._fold.flat_weights(self._bulk, self._model.function.events(states))
        return [Column(self._bulk.graph, column) for column in columns]

    def _cancels(self, shortcut: Term) -> bool:
        events = [node.value for node in subterms([shortcut]) if node.op == LOCAL]
        rows = self._fold.occurring
        counts = Counter(self._model.weight(event, row) for event in events for row in rows[event.latent])
        if shortcut.op == PARITY:  # a certain cause would bring a factor -1
            return ONE in counts
        return any(counts[weight] > 1 for weight in counts.keys() - {ZERO, ONE})

    def columns(self, outlines: Sequence[Term]) -> list[Column]:
        bulk, events = self._bulk, [node for node in subterms(outlines) if node.op == FOLD]
        own: dict[str, Callable[..., Nodes]] = {
            PLUS: bulk.plus,
            TIMES: bulk.times,
            MINUS: bulk.minus,
            SHORTER: bulk.shorter,
        }
        weights = self._fold.weights(bulk, [event.value for event in events]) if events else []
        values = dict(zip(events, weights, strict=True))
        for node, args in schedule(outlines):
            columns = [values[arg] for arg in args]
            if node.op == LOCAL:
                values[node] = bulk.leaves(self._model.weights(node.value))[
                    self._fold.places[node.value.latent]
                ]
            elif node.op == NUMBER:
                values[node] = bulk.leaves([node])[0]
            elif node.op == PARITY:
                values[node] = self._parity(node, *columns)
            elif node.op in own:
                values[node] = own[node.op](*columns)
            elif node.op != FOLD:
                values[node] = termwise(bulk.graph, self._operations.of(node), *columns)
        return [Column(bulk.graph, bulk.finished(values[outline])) for outline in outlines]

    def _parity(self, node: Term, bias: Nodes) -> Nodes:
        result, gap = np.array(bias), parameter("bias")
        leaves = self._bulk.graph.is_leaf[result]
        half = Template(make(QUOTIENT, (make(SUM, (ONE, gap), 2 if node.value else 1), number(2))), (gap,))
        result[~leaves] = self._bulk.graph.filled(half, result[~leaves][None])
        result[leaves] = termwise(self._bulk.graph, self._operations.of(node), result[leaves])
        return result
