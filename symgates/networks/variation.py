"""A network in which some weights are replaced, and the rest of their rows scaled in proportion."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from symgates.algebra.arithmetic import add, divide, multiply, subtract
from symgates.algebra.expansion import is_zero
from symgates.algebra.relations import Relation
from symgates.algebra.terms import ONE, ZERO, Term, number, parameters_of
from symgates.derive.entries import derive_row
from symgates.errors import InputError, listed
from symgates.model.cells import Cell, blocks_of, cell_name, observations
from symgates.model.gate import Model
from symgates.model.network import Factor, Net, Node
from symgates.model.variables import Variable
from symgates.networks.gates import FEW_ROWS, tabulated

_Changes = dict[int, dict[Cell, Term]]  # for each row


class Variation:
    """`net` has the new weights. The `notes` say where scaling was undefined."""

    def __init__(self, net: Net, changes: Mapping[Cell, Term]) -> None:
        self._old, self._nodes, self._joint = net, dict(net.nodes), net.joint
        self._helpers: dict[str, list[Node]] = {}  # the further nodes that stand before a wide gate
        self._relations: list[Relation] = []
        self.notes: list[str] = []
        tables: dict[tuple[str | None, int | None], _Changes] = {}
        for cell in sorted(changes, key=lambda own: own.latent is None):  # local weights shape the entries
            tables.setdefault(cell[:2], {}).setdefault(cell.row, {})[cell] = changes[cell]
        for (name, latent), rows in tables.items():
            self._change(name, latent, rows)
        nodes = {
            own.name: own
            for name, node in self._nodes.items()
            for own in [*self._helpers.get(name, ()), node]
        }
        variables = {**net.variables, **{name: node.variable for name, node in nodes.items()}}
        algebra = net.algebra.assuming(*self._relations)
        self.net = replace(net, algebra=algebra, variables=variables, nodes=nodes, joint=self._joint)

    def _change(self, name: str | None, latent: int | None, rows: _Changes) -> None:
        if name is None:
            assert self._joint is not None
            self._joint = self._changed(self._joint, rows, is_joint=True)
            return
        node = self._nodes[name]
        table = node.definition
        if node.unread:
            raise InputError(f"vary: {name} is {node.unread}, which has no entries.")
        if isinstance(table, Factor):
            table = self._changed(table, rows)
        elif latent is not None:
            local = tuple(map(tuple, self._scaled(np.array(table.latents[latent].rows, dtype=object), rows)))
            latents = list(table.latents)
            latents[latent] = replace(latents[latent], rows=local)
            table = table.with_latents(latents)
            if table.threshold:  # it counts a symbolic weight as above 0
                new = [weight for changes in rows.values() for weight in changes.values()]
                self._relations += [Relation(weight, ">", ZERO) for weight in new if parameters_of(weight)]
        elif table.row_count <= FEW_ROWS:
            table = self._changed(tabulated(table, {}), rows)
        else:
            self._nodes[name] = self._overridden(node, table, rows)
            return
        self._nodes[name] = Node(node.variable, node.parents, table)

    def _changed(self, table: Factor, rows: _Changes, is_joint: bool = False) -> Factor:
        return Factor(
            table.variables, self._scaled(blocks_of(table, is_joint)[None], rows).reshape(table.weights.shape)
        )

    def _scaled(self, weights: Any, rows: _Changes) -> Any:
        weights = weights.copy()
        for row, changes in rows.items():
            weights[row] = self._row(weights[row], changes)
        return weights

    def _row(self, row: Sequence[Term], changes: Mapping[Cell, Term]) -> list[Term]:
        new = {cell.state: weight for cell, weight in changes.items()}
        others = {state: weight for state, weight in enumerate(row) if state not in new}
        names, algebra = listed(cell_name(self._old, cell) for cell in changes), self._old.algebra
        if not others:
            raise InputError(
                f"vary: {names} would leave no weight to normalise the row. Vary one entry less."
            )
        held = algebra.plus(*others.values())
        if algebra.calculus.subtracts:
            others = self._shares(others, held, add(*new.values()), names)
        elif held is not ONE:
            raise InputError(
                f"vary: only {names} is sure to be 1 in its row, which needs a 1. Vary another entry."
            )
        return [(new | others)[state] for state in range(len(row))]

    def _shares(self, others: dict[int, Term], held: Term, taken: Term, names: str) -> dict[int, Term]:
        """What is not `taken` goes to the `others`, which `held` so much between them before."""
        left, count = subtract(ONE, taken), len(others)
        if taken.args:
            self._relations.append(Relation(taken, "<=", ONE))
        if is_zero(held):
            rest = "The one other state takes" if count == 1 else f"The {count} other states share equally"
            self.notes.append(
                f"The rest of the row of {names} is 0, so scaling it in proportion is undefined. {rest} what is left."
            )
        elif count > 1:
            self._relations += [Relation(ZERO, "<", held).balanced()] * bool(parameters_of(held))
            return {state: multiply(divide(weight, held), left) for state, weight in others.items()}
        return dict.fromkeys(others, multiply(number(Fraction(1, count)), left))

    def _overridden(self, node: Node, gate: Model, rows: _Changes) -> Node:
        """A wide gate stays a chain. A second chain tells which changed row holds, and a table applies it."""
        inner = replace(node.variable, name=f" {node.name}")  # no variable's name starts with a space
        helpers = self._helpers[node.name] = [Node(inner, node.parents, replace(gate, output=inner))]
        given = [[state for _, state in observations(gate.parents, row)] for row in rows]
        alive: list[frozenset[int]] = [frozenset(range(len(rows)))]  # which rows the parents so far allow
        for k, parent in enumerate(gate.parents):
            moves = [
                frozenset(r for r in own if given[r][k] == x) for own in alive for x in range(parent.size)
            ]
            alive = list(dict.fromkeys(moves))
            link = Variable(f" {node.name} {k}", tuple(map(str, range(len(alive)))))
            before = [helpers[-1].variable] if k else []
            helpers.append(
                _table(
                    link,
                    [*before, parent],
                    [[ONE if own == move else ZERO for own in alive] for move in moves],
                )
            )
        changed = [self._row(derive_row(gate, x), own) for x, own in zip(given, rows.values(), strict=True)]
        states = range(inner.size)
        weights = [
            changed[min(own)] if own else [ONE if a == b else ZERO for b in states]
            for own in alive
            for a in states
        ]
        return _table(node.variable, [helpers[-1].variable, inner], weights)


def _table(variable: Variable, parents: Sequence[Variable], rows: Sequence[Sequence[Term]]) -> Node:
    names, shape = [own.name for own in (*parents, variable)], [own.size for own in (*parents, variable)]
    return Node(variable, tuple(names[:-1]), Factor.of(names, np.array(rows, dtype=object).reshape(shape)))
