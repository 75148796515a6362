"""Large tables and entries, derived in bulk. A few causes that share something are folded as one."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import product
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
    uses,
)
from symgates.automaton.absorption import Letter, undominated
from symgates.automaton.diagram import Node, nodes_of
from symgates.automaton.fold import Layer, backward, unrolled
from symgates.derive.bulk import MOST_STATES, Bulk, bulk_of
from symgates.derive.columns import Column, schedule
from symgates.derive.operations import FOLD, MINUS, PARITY, PLUS, SHORTER, TIMES, Operations
from symgates.derive.plans import outline_of
from symgates.model.gate import Model, Row

MANY_ROWS = 512  # below these, each entry gets the thorough search for its shortest form
_MANY_NODES = 300
_JOINT_STATES = 16  # of the causes that are folded as one

Group = tuple[int, ...]  # latent variables


def derive_in_bulk(model: Model, states: Sequence[int], x: Sequence[Any], count: int) -> list[Column] | None:
    """The `count` entries for each of Y's `states` at the parents' states `x`, or None if bulk does not suit them."""
    if not _can_fold(model) or (
        count < MANY_ROWS and model.function and len(model.function.nodes) < _MANY_NODES
    ):
        return None
    groups = model.remember("groups", lambda: _groups_of(model))
    if any(
        math.prod(len(model.latents[latent].values) for latent in group) > _JOINT_STATES for group in groups
    ):
        return None
    evaluation = _Evaluation(model, x, count, groups)
    outlines = [evaluation.outline(y) for y in states]
    if not uses(FOLD, *outlines) and (count < MANY_ROWS or (groups and _shortcuts_in(*outlines))):
        return None
    return evaluation.columns([outline_of(model, y, "none") for y in states] if groups else outlines)


def plain_fold(
    model: Model, states: Sequence[int], x: Sequence[Any], count: int
) -> Callable[[], list[Column]] | None:
    """A last resort for a gate without structure, if it has one. It ignores what different causes share."""
    if (
        count < MANY_ROWS
        or not _can_fold(model)
        or not uses(FOLD, *(outline_of(model, y, "shortcuts") for y in states))
    ):
        return None
    return lambda: _Evaluation(model, x, count, []).columns([outline_of(model, y, "none") for y in states])


def _can_fold(model: Model) -> bool:
    is_narrow = all(len(latent.values) <= MOST_STATES for latent in model.latents)
    return bool(model.function and bulk_of(model.calculus) and is_narrow and not model.threshold)


def _groups_of(model: Model) -> list[Group]:
    """The causes that a parameter or an assumption joins. Numbers combine, so they count as one parameter."""
    leaders: dict[object, object] = {}

    def leader(member: object) -> object:
        while (above := leaders.setdefault(member, member)) != member:
            leaders[member] = member = leaders[above]
        return member

    assumed = [relation[::2] for relation in model.algebra.assumptions if model.calculus.overlaps]
    for owner, terms in enumerate([*(sum(latent.rows, ()) for latent in model.latents), *assumed]):
        for term in subterms(terms):
            if not term.args and term not in (ZERO, ONE):
                leaders[leader(term if term.op == PARAMETER else NUMBER)] = leader(owner)
    groups: dict[object, list[int]] = {}
    for latent in range(len(model.latents)):
        groups.setdefault(leader(latent), []).append(latent)
    return [tuple(group) for group in groups.values() if len(group) > 1]


def _shortcuts_in(*outlines: Term) -> list[Term]:
    return [
        node
        for node in subterms(outlines)
        if node.op == PARITY or (node.op == MINUS and node.args[0] is not ONE)
    ]


class _Evaluation:
    def __init__(self, model: Model, x: Sequence[Any], count: int, groups: list[Group]) -> None:
        self._count = count
        self._model, self._operations, self._groups = model, Operations(model), groups
        self._bulk = (bulk_of(model.calculus) or Bulk)(model.algebra, self._operations.finished)
        self._places = [latent.row_at(x) for latent in model.latents]
        self._occurring = [
            range(len(latent.rows)) if np.ndim(row) else [int(row)]
            for latent, row in zip(model.latents, self._places, strict=True)
        ]

    def outline(self, y: int) -> Term:
        """Differences and parities are short, unless this gate's rows would make their factors cancel."""
        outline = outline_of(self._model, y, "shortcuts")
        for node in () if self._groups else _shortcuts_in(outline):
            events = [part.value for part in subterms([node]) if part.op == LOCAL]
            counts = Counter(
                self._model.weight(event, row) for event in events for row in self._occurring[event.latent]
            )
            if (
                ONE in counts
                if node.op == PARITY
                else any(counts[weight] > 1 for weight in counts.keys() - {ZERO, ONE})
            ):
                return outline_of(self._model, y, "parts")
        return outline

    def columns(self, outlines: Sequence[Term]) -> list[Column]:
        bulk, events = self._bulk, [node for node in subterms(outlines) if node.op == FOLD]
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
                values[node] = self._parity(node, *columns)
            elif node.op in own:
                values[node] = own[node.op](*columns)
            elif node.op != FOLD:
                values[node] = bulk.termwise(self._operations.of(node), *columns)
        return [Column(bulk.graph, bulk.finished(values[outline])) for outline in outlines]

    def _parity(self, node: Term, bias: Nodes) -> Nodes:
        result, gap = np.array(bias), parameter("bias")
        leaves = self._bulk.graph.is_leaf[result]
        half = Template(make(QUOTIENT, (make(SUM, (ONE, gap), 2 if node.value else 1), number(2))), (gap,))
        result[~leaves] = self._bulk.graph.filled(half, result[~leaves][None])
        result[leaves] = self._bulk.termwise(self._operations.of(node), result[leaves])
        return result

    def _folded(self, events: list[Node]) -> list[Nodes]:
        """The weights of all the events, from one fold in which they share what they can."""
        groups, layers, accepts = self._layers(events)
        tables = list(map(self._table, groups))
        if self._model.calculus.overlaps:
            layers, accepts, tables = self._absorbing(layers, accepts, tables)
        rows = [[self._bulk.leaves(weights) for weights in zip(*table, strict=True)] for table in tables]
        weights, places = np.array(accepts, np.intp)[:, None], np.array(0)
        for group, layer, row in reversed(list(zip(groups, layers, rows, strict=True))):
            stride = weights.shape[1]
            weights = np.asarray(backward(self._bulk, [layer], [row], list(weights)))
            for latent in reversed(group):
                if np.ndim(self._places[latent]):
                    places, stride = (
                        places + stride * self._places[latent],
                        stride * len(self._occurring[latent]),
                    )
            if (
                stride > self._count
            ):  # rules, or a few chosen rows, leave most combinations of local rows unused
                used, inverse = np.unique(places, return_inverse=True)
                weights, places = weights[:, used], inverse.reshape(places.shape)
        return [column[places] for column in weights]

    def _layers(self, events: list[Node]) -> tuple[list[Group], list[Layer], list[bool]]:
        """A layer for each group, then one for each other cause that matters, and which of the last nodes accept."""
        function = self._model.function
        assert function is not None
        diagrams = function.diagrams
        levels = {latent: level for level, latent in enumerate(diagrams.order)}
        heeded = {diagrams.latent(node) for event in events for node in nodes_of(event) if node.children}
        groups = [
            *self._groups,
            *((latent,) for latent in sorted(heeded.difference(*self._groups), key=levels.__getitem__)),
        ]

        def step(place: int, node: Node) -> Sequence[Node]:
            own = [levels[latent] for latent in groups[place]]
            if len(own) == 1:
                return function.moves(own[0], node)
            joint = product(*(range(function.widths[latent]) for latent in groups[place]))
            return [diagrams.restricted(node, dict(zip(own, states, strict=True))) for states in joint]

        with diagrams.lock:
            layers, ends = unrolled(events, [group[0] for group in groups], step)
        return groups, layers, [end is diagrams.true for end in ends]

    def _table(self, group: Group) -> list[Row]:
        """The joint weights of a group's states, for each combination of its local rows."""
        tables = [
            [self._model.latents[latent].rows[row] for row in self._occurring[latent]] for latent in group
        ]
        times = self._model.algebra.times
        return (
            [tuple(times(*weights) for weights in product(*rows)) for rows in product(*tables)]
            if group[1:]
            else tables[0]
        )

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
