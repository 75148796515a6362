"""Large tables and entries of a gate whose causes share nothing, derived in bulk."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from symgates.algebra.graph import Nodes, Template
from symgates.algebra.terms import (
    LOCAL,
    NUMBER,
    ONE,
    PARAMETER,
    QUOTIENT,
    SUM,
    ZERO,
    Term,
    make,
    number,
    parameter,
    subterms,
)
from symgates.automaton.absorption import Letter, undominated
from symgates.automaton.diagram import Node, nodes_of
from symgates.automaton.fold import Layer, backward, unrolled
from symgates.derive.bulk import Bulk, bulk_of
from symgates.derive.columns import Column, schedule
from symgates.derive.operations import FOLD, MINUS, PARITY, PLUS, SHORTER, TIMES, Operations
from symgates.derive.plans import outline_of
from symgates.model.gate import Model, Row

MANY_ROWS = 512  # below these, each entry gets the thorough search for its shortest form
_MANY_NODES = 300
_MOST_STATES = 12  # of a latent variable, whose subsets are counted


def derive_in_bulk(model: Model, states: Sequence[int], x: Sequence[Any], count: int) -> list[Column] | None:
    """The `count` entries for each of Y's `states` at the parents' states `x`, or None if bulk does not suit them."""
    kind, function = bulk_of(model.calculus), model.function
    if function is None or (count < MANY_ROWS and len(function.nodes) < _MANY_NODES):
        return None
    if kind is None or model.threshold or not model.remember("independent", lambda: _are_independent(model)):
        return None
    evaluation = _Evaluation(model, kind(model.algebra), x)
    outlines = [evaluation.outline(y) for y in states]
    events = [node for node in subterms(outlines) if node.op == FOLD]
    if not (evaluation.can_fold(count) if events else count >= MANY_ROWS):
        return None
    return evaluation.columns(outlines, events)


def _are_independent(model: Model) -> bool:
    """Whether no parameter or assumption joins two causes. Numbers combine, so they count as one parameter."""

    def symbols(terms: Sequence[Term]) -> set[Term | str]:
        leaves = (term for term in subterms(terms) if not term.args and term not in (ZERO, ONE))
        return {leaf if leaf.op == PARAMETER else NUMBER for leaf in leaves}

    owned = [symbols([weight for row in latent.rows for weight in row]) for latent in model.latents]
    owners = {symbol: own for own in owned for symbol in own}
    assumed = [
        symbols([left, right]) for left, _, right in model.algebra.assumptions if model.calculus.overlaps
    ]
    return len(owners) == sum(map(len, owned)) and all(
        joined and NUMBER not in joined and joined <= owners.get(next(iter(joined)), set())
        for joined in assumed
    )


class _Evaluation:
    def __init__(self, model: Model, bulk: Bulk, x: Sequence[Any]) -> None:
        self._model, self._bulk = model, bulk
        self._places = [latent.row_at(x) for latent in model.latents]
        self._occurring = [
            range(len(latent.rows)) if np.ndim(row) else [int(row)]
            for latent, row in zip(model.latents, self._places, strict=True)
        ]

    def outline(self, y: int) -> Term:
        """Differences and parities are short, unless this gate's rows would make their factors cancel."""
        outline = outline_of(self._model, y, shortcuts=True)
        for node in subterms([outline]):
            if node.op == PARITY and ONE in self._weights_in(node):
                return outline_of(self._model, y, shortcuts=False)
            if node.op == MINUS and node.args[0] is not ONE:
                counts = self._weights_in(node)
                if any(counts[weight] > 1 for weight in counts.keys() - {ZERO, ONE}):
                    return outline_of(self._model, y, shortcuts=False)
        return outline

    def _weights_in(self, plan: Term) -> Counter[Term]:
        events = [node.value for node in subterms([plan]) if node.op == LOCAL]
        return Counter(
            self._model.weight(event, row) for event in events for row in self._occurring[event.latent]
        )

    def can_fold(self, count: int) -> bool:
        """The fold runs over all combinations of local rows, which rules or a few chosen rows leave mostly unused."""
        widest = max(len(latent.values) for latent in self._model.latents)
        return widest <= _MOST_STATES and math.prod(map(len, self._occurring)) <= 4 * count

    def columns(self, outlines: Sequence[Term], events: Sequence[Term]) -> list[Column]:
        bulk, operations = self._bulk, Operations(self._model)
        own: dict[str, Callable[..., Nodes]] = {
            PLUS: bulk.plus,
            TIMES: bulk.times,
            MINUS: bulk.minus,
            SHORTER: bulk.shorter,
        }
        values = (
            dict(zip(events, self._folded([event.value for event in events]), strict=True)) if events else {}
        )
        for node, args in schedule(outlines):
            columns = [values[arg] for arg in args]
            if node.op == LOCAL:
                values[node] = bulk.leaves(self._model.weights(node.value))[self._places[node.value.latent]]
            elif node.op == NUMBER:
                values[node] = bulk.leaves([node])[0]
            elif node.op == PARITY:
                values[node] = self._parity(node, operations, *columns)
            elif node.op != FOLD:
                values[node] = (
                    own[node.op](*columns) if node.op in own else bulk.termwise(operations.of(node), *columns)
                )
        return [Column(bulk.graph, bulk.finished(values[outline])) for outline in outlines]

    def _parity(self, node: Term, operations: Operations, bias: Nodes) -> Nodes:
        result, gap = np.array(bias), parameter("bias")
        leaves = self._bulk.graph.is_leaf[result]
        half = Template(make(QUOTIENT, (make(SUM, (ONE, gap), 2 if node.value else 1), number(2))), (gap,))
        result[~leaves] = self._bulk.graph.filled(half, result[~leaves][None])
        result[leaves] = self._bulk.termwise(operations.of(node), result[leaves])
        return result

    def _folded(self, events: list[Node]) -> list[Nodes]:
        """The weights of all the events, from one fold in which they share what they can."""
        function = self._model.function
        assert function is not None
        levels = sorted({int(node.level) for event in events for node in nodes_of(event) if node.children})
        latents = [function.diagrams.order[level] for level in levels]
        layers, ends = unrolled(events, latents, lambda k, node: function.moves(levels[k], node))
        accepts = [end is function.diagrams.true for end in ends]
        tables = [
            [self._model.latents[latent].rows[row] for row in self._occurring[latent]] for latent in latents
        ]
        if self._model.calculus.overlaps:
            layers, accepts, tables = self._absorbing(layers, accepts, tables)
        rows = [[self._bulk.leaves(weights) for weights in zip(*table, strict=True)] for table in tables]
        place = 0
        for latent in latents:
            if np.ndim(self._places[latent]):
                place = place * len(self._occurring[latent]) + self._places[latent]
        weights = backward(self._bulk, layers, rows, [np.array([int(flag)]) for flag in accepts])
        return [column[place] for column in weights]

    def _absorbing(
        self, layers: list[Layer], accepts: list[bool], tables: list[list[Row]]
    ) -> tuple[list[Layer], list[bool], list[list[Row]]]:
        """The same fold without the products that others dominate, if those can be told in good time."""
        spelled = [list(map(self._letters, table)) for table in tables]
        letters = [list(dict.fromkeys(letter for row in table for letter in row)) for table in spelled]
        if (found := undominated(layers, accepts, letters)) is None:
            return layers, accepts, tables
        return *found, [
            [tuple(row.get(letter, ZERO) for letter in alphabet) for row in table]
            for table, alphabet in zip(spelled, letters, strict=True)
        ]

    def _letters(self, row: Row) -> dict[Letter, Term]:
        """A weight yields only to one of higher rank, so that weights which are assumed equal cannot all drop out."""
        weights = [weight for weight in dict.fromkeys(row) if weight is not ZERO]
        below = self._model.algebra.order.below
        ranked = sorted(weights, key=lambda weight: sum(below(other, weight) for other in weights))
        letters = {}
        for weight in weights:
            larger = [other for other in ranked[ranked.index(weight) + 1 :] if below(weight, other)]
            states = (tuple(z for z, own in enumerate(row) if own in kind) for kind in ([weight], larger))
            letters[Letter(*states)] = weight
        return letters
