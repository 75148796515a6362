"""The weights of events in many rows, from one fold over columns. A group of causes is read as one variable."""

from collections.abc import Sequence
from functools import reduce
from itertools import chain, product, starmap
from typing import Any

import numpy as np

from symgates.algebra.graph import Nodes, built
from symgates.algebra.semiring import Semiring, weights_by_value
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import ONE, ZERO, Term
from symgates.automaton.absorption import Letter, undominated
from symgates.automaton.diagram import Node, nodes_of
from symgates.automaton.fold import Layer, backward, unrolled
from symgates.derive.bulk import Bulk, Numbered
from symgates.derive.families import Families
from symgates.derive.groups import Group
from symgates.model.gate import Model, Row


class _Unrelated(Semiring[Term]):
    """Terms under max, of which none dominates another. For one row they are quicker than arrays."""

    zero, one = ZERO, ONE

    def __init__(self, algebra: Algebra) -> None:
        self._algebra = algebra

    def plus(self, *weights: Term) -> Term:
        return (
            ONE if ONE in weights else reduce(lambda *pair: built(self._algebra.calculus.plus, pair), weights)
        )

    def times(self, *weights: Term) -> Term:
        factors = [weight for weight in weights if weight is not ONE] or [ONE]
        return reduce(lambda *pair: built(self._algebra.calculus.times, pair), factors)

    def mix(self, pairs: Sequence[tuple[Term, Term]]) -> Term:
        weights = weights_by_value([pair for pair in pairs if pair[0] is not ZERO])
        return super().mix([(self._algebra.plus(*own), value) for value, own in weights.items()])


class BulkFold:
    """For the parents' states `x`. `places` has the rows of each local table that they select."""

    def __init__(self, model: Model, x: Sequence[Any], groups: list[Group]) -> None:
        self._model, self._groups = model, groups
        self.places = [latent.row_at(x) for latent in model.latents]
        self.occurring = [
            range(len(latent.rows)) if np.ndim(row) else [int(row)]
            for latent, row in zip(model.latents, self.places, strict=True)
        ]

    def weights(self, bulk: Bulk, events: list[Node]) -> list[Nodes]:
        """A column for each event. They share what they can."""
        groups, layers, accepts = self._layers(events)
        tables = list(map(self._table, groups))
        if self._model.calculus.overlaps:
            layers, accepts, tables = self._absorbing(layers, accepts, tables)
            if not self._model.calculus.written_tnorm and all(len(table) == 1 for table in tables):
                rows, ends = [row for (row,) in tables], [ONE if flag else ZERO for flag in accepts]
                return list(bulk.graph.nodes(backward(_Unrelated(self._model.algebra), layers, rows, ends)))
        return self._folded(bulk, groups, layers, accepts, tables)

    def flat_weights(self, bulk: Bulk, events: list[Node]) -> list[Nodes]:
        """The same as maxima of products, of which none dominates another. See `Families` for its limits."""
        families = Families(self._model.algebra, self._model.local_weights)
        return families.written(self.numbered(families, events), bulk)

    def numbered(self, semiring: Numbered, events: list[Node]) -> list[Nodes]:
        """The same in any semiring whose weights are numbered."""
        groups, layers, accepts = self._layers(events)
        return self._folded(semiring, groups, layers, accepts, list(map(self._table, groups)))

    def _folded(
        self,
        semiring: Numbered,
        groups: list[Group],
        layers: list[Layer],
        accepts: list[bool],
        tables: list[list[Row]],
    ) -> list[Nodes]:
        weights, places = np.array(accepts, np.intp)[:, None], np.array(0)
        for group, layer, table in reversed(list(zip(groups, layers, tables, strict=True))):
            row, width = list(semiring.leaves(chain(*table)).reshape(len(table), -1).T), weights.shape[1]
            weights = np.asarray(backward(semiring, [layer], [row], list(weights)))
            for latent in filter(lambda latent: np.ndim(self.places[latent]), reversed(group)):
                places = places + width * self.places[latent]
                width *= len(self.occurring[latent])
            if width > places.size:  # rules, or a few chosen rows, leave combinations of local rows unused
                used, inverse = np.unique(places, return_inverse=True)
                weights, places = weights[:, used], inverse.reshape(places.shape)
        return [column[places] for column in weights]

    def _layers(self, events: list[Node]) -> tuple[list[Group], list[Layer], list[bool]]:
        """A layer for each group, then one for each other cause that matters, and which of the last nodes accept."""
        function = self._model.function
        assert function is not None
        diagrams = function.diagrams
        levels = {latent: level for level, latent in enumerate(diagrams.order)}
        heeded = {diagrams.latent(node) for node in nodes_of(*events) if node.children}
        alone = sorted(heeded.difference(*self._groups), key=levels.__getitem__)
        groups = [*self._groups, *((latent,) for latent in alone)]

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
            [self._model.latents[latent].rows[row] for row in self.occurring[latent]] for latent in group
        ]
        if len(group) == 1:
            return tables[0]
        return [tuple(starmap(self._model.algebra.times, product(*rows))) for rows in product(*tables)]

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
