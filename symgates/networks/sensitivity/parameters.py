"""The parameters that `set` gives numbers, and the network as it depends on them."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from symgates.algebra.terms import (
    NUMBER,
    PARAMETER,
    Rational,
    Term,
    fold,
    number,
    parameter,
    parameters_of,
    replaced,
)
from symgates.model.cells import Cell, Parameter, blocks_of
from symgates.model.gate import Model
from symgates.model.network import Factor, Net, Node
from symgates.model.settings import Settings

Row = tuple[Term, ...]


class Parameters:
    """`tables` has each table or gate that may depend on any, in symbols. A joint table stands under None.

    Each parameter gets a symbol of its own here, since the `set` of two nodes may use one name.
    """

    def __init__(self, net: Net) -> None:
        self._net = net
        self.symbols: dict[Parameter, Term] = {}
        self.point: dict[str, Rational] = {}  # the value of each symbol
        self._shared = self._opened(None, net.settings)
        self.tables: dict[str | None, Factor | Model] = {}
        self._owners: dict[Term, list[str | None]] = {}
        if net.joint and net.joint_before_set:
            self._add(None, net.joint, net.joint_before_set)
        for name, node in net.nodes.items():
            self._add(name, node.definition, node.typed)
        self.symbols = {own: symbol for own, symbol in self.symbols.items() if symbol in self._owners}
        self._uses = Counter(own.name for own in self.symbols)

    def value(self, own: Parameter) -> Rational:
        return self.point[self.symbols[own].value]

    def symbols_in(self, node: str | None) -> list[Term]:
        return list(map(parameter, parameters_of(*_terms(self.tables[node])))) if node in self.tables else []

    def label(self, own: Parameter) -> Parameter:
        """Without its node, where the name alone tells which it is."""
        return own if self._uses[own.name] > 1 else Parameter(None, own.name)

    def _opened(self, node: str | None, settings: Settings) -> dict[Term, Term]:
        """What stands in place of each parameter that is set, with a symbol for each plain number."""
        numbers = {}
        for name, value in settings.stated.items():
            if value.op == NUMBER:
                numbers[name] = self.symbols[Parameter(node, name)] = parameter(f"{name} {len(self.symbols)}")
                self.point[numbers[name].value] = value.value
        return Settings.of({**settings.stated, **numbers}, self._net.algebra)

    def _add(self, name: str | None, table: Factor | Model, typed: Factor | Model) -> None:
        own = self._opened(name, table.settings) if isinstance(table, Model) else {}
        if not own and not self._shared:
            return
        algebra = self._net.algebra
        inner = {term: algebra.rebuild(value, self._shared) for term, value in own.items()}

        def opened(term: Term) -> Term:
            found = {
                part: inner.get(part) or self._shared.get(part, part)
                for part in map(parameter, parameters_of(term))
            }
            return replaced(term, found)

        def row(draft: Sequence[Term | None], actual: Sequence[Term]) -> Row:
            given = [algebra.rebuild(opened(weight)) for weight in draft if weight is not None]
            if not parameters_of(*given):
                return tuple(actual)
            rest, remaining = algebra.calculus.rest(given, 1), iter(given)
            return tuple(rest if weight is None else next(remaining) for weight in draft)

        if isinstance(table, Factor):
            rows = list(map(row, *(blocks_of(own, name is None)[None] for own in (typed, table))))
            table = Factor(table.variables, np.array(rows, dtype=object).reshape(table.weights.shape))
        else:
            latents = tuple(
                replace(z, rows=tuple(map(row, z.drafts or z.rows, z.rows))) for z in table.latents
            )
            table = replace(
                table, latents=latents, formula=table.formula and tuple(map(opened, table.typed_formula))
            )
        self.tables[name] = table
        for symbol in self.symbols_in(name):
            self._owners.setdefault(symbol, []).append(name)

    def _with_values(self, symbol: Term, value: Term) -> Callable[[Term], Term]:
        """A function that puts `value` in place of one symbol, and their own values in place of the others."""

        def visit(term: Term, args: list[Term]) -> Term:
            if term.op == PARAMETER:
                return number(self.point[term.value])
            return self._net.algebra.apply(term.op, args, term.value)

        return partial(fold, visit=visit, memo={symbol: value})

    def rows_with(self, symbol: Term, value: Term, cells: Sequence[Cell]) -> dict[Cell, Row]:
        """The row of each cell, with another value for one symbol."""
        weight, rows = self._with_values(symbol, value), {}
        for cell in cells:
            table = self.tables[cell.node]
            if isinstance(table, Model) and cell.latent is not None:
                rows[cell] = tuple(map(weight, table.latents[cell.latent].rows[cell.row]))
            else:
                rows[cell] = tuple(map(weight, blocks_of(table, cell.node is None)[None][cell.row]))
        return rows

    def changed(self, own: Parameter, value: Term) -> tuple[Net, set[Row]]:
        """The network with another value for that parameter, and the rows that change with it."""
        net, symbol = self._net, self.symbols[own]
        weight = self._with_values(symbol, value)
        nodes, joint, rows = dict(net.nodes), net.joint, set[Row]()
        for name in self._owners[symbol]:
            table = _mapped(self.tables[name], weight)
            rows.update(tuple(row) for block in blocks_of(table, name is None).values() for row in block)
            if name is not None:
                nodes[name] = Node(nodes[name].variable, nodes[name].parents, table)
            elif isinstance(table, Factor):
                joint = table
        return replace(net, nodes=nodes, joint=joint), rows


def _terms(table: Factor | Model) -> list[Term]:
    return (
        list(table.weights.flat)
        if isinstance(table, Factor)
        else [*table.local_weights, *(table.formula or ())]
    )


def _mapped(table: Factor | Model, weight: Callable[[Term], Term]) -> Factor | Model:
    if isinstance(table, Factor):
        return Factor(table.variables, np.frompyfunc(weight, 1, 1)(table.weights))
    latents = tuple(replace(z, rows=tuple(tuple(map(weight, row)) for row in z.rows)) for z in table.latents)
    values = {term: weight(term) for term in map(parameter, parameters_of(*(table.formula or ())))}
    formula = table.formula and tuple(replaced(term, dict(values)) for term in table.formula)
    return replace(table.with_latents(latents), formula=formula)
