"""From the keys of a network file to a checked network."""

import math
from collections.abc import Mapping
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from typing import Any, cast

import numpy as np

from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import Term, number, parameters_of
from symgates.errors import InputError, at, listed, unknown
from symgates.model.gate import Model
from symgates.model.network import Factor, Net, Node, Unread
from symgates.model.variables import Variable, label
from symgates.notation.meaning import Reader
from symgates.notation.syntax import exact
from symgates.read import network_gates as gates
from symgates.read.gate import read_calculus
from symgates.read.keys import as_expression, as_list, as_table, as_variable, require_format
from symgates.read.symbols import read_latex
from symgates.read.weights import WeightChecker

NETWORK_KEYS = (
    *("format", "name", "description", "source", "calculus", "tnorm"),
    *("assume", "set", "latex", "node", "joint"),
)
_TABLE_KEYS = ("states", "order", "parents", "table", "description")


def read_network(document: Mapping[str, Any], folder: str = "") -> Net:
    """`folder` is where the gate files that nodes name are looked for."""
    keys = as_table(document)
    if ("node" in keys) == ("joint" in keys):
        hint = " This looks like a gate: name it in a node, with gate = …." if "combine" in keys else ""
        raise InputError(f"a network has either [node.Name] tables or one [joint] table.{hint}")
    for key in sorted(keys.keys() - set(NETWORK_KEYS)):
        raise unknown("key", key, NETWORK_KEYS)
    require_format(keys)
    return _NetworkReader(keys, folder).read()


class _NetworkReader:
    """Reads every table as typed first, since `set` and `assume` need to know all the parameters."""

    def __init__(self, keys: dict[str, Any], folder: str) -> None:
        self._keys = dict(keys)
        self._folder = folder
        self._reader = Reader(Algebra(read_calculus(keys)))
        with at("set"):
            self._settings = as_table(keys.get("set", {}))
        self._variables: dict[str, Variable] = {}
        self._weights: dict[str, Term | None] = {"rest": None}

    def read(self) -> Net:
        keys = self._keys
        specs = {} if "joint" in keys else self._specs()
        drafts = [self._node(name, spec) for name, spec in specs.items()]
        joint = typed = self._joint() if "joint" in keys else None
        models = {node.name: node.definition for node in drafts if isinstance(node.definition, Model)}
        names = {name for model in models.values() for name in model.parameters}
        names |= set(parameters_of(*filter(None, self._weights.values())))

        constants = {name for spec in specs.values() for name in gates.constants_of(spec)} - names
        for name in gates.reopened(specs, [own for own in self._settings if own not in names | constants]):
            drafts[list(specs).index(name)] = node = self._node(name, specs[name])
            models[name] = cast(Model, node.definition)
            names |= set(models[name].parameters)
        settings = {name: value for name, value in self._settings.items() if name not in constants}
        inherited = [(f"node {name}", own) for name in models for own in models[name].algebra.assumptions]
        checker = WeightChecker(self._reader, names, settings, keys.get("assume", []), inherited)
        gates.refuse_accidental_sharing(specs, models, checker.values, self._reader)
        definitions = {}
        for node in drafts:
            with at(f"node {node.name}"):
                definitions[node.name] = self._checked(node.definition, checker)
        if joint is not None:
            with at("joint"):
                flat = np.array(checker.row(joint.weights.flat), dtype=object)
            joint = Factor(joint.variables, flat.reshape(joint.weights.shape))
        algebra = checker.algebra()  # each gate takes the assumptions of the whole network
        for name, gate in definitions.items():
            definitions[name] = replace(gate, algebra=algebra) if isinstance(gate, Model) else gate
        nodes = {
            node.name: replace(node, definition=definitions[node.name], before_set=node.definition)
            for node in drafts
        }
        latex = {name: text for model in models.values() for name, text in model.latex.items()}
        latex |= read_latex(keys, sorted(checker.names), self._reader)
        variables = {name: self._variables[name] for name in map(label, keys.get("node", self._variables))}
        title = label(keys.get("name", "network"))
        return Net(title, algebra, variables, nodes, joint, latex, checker.values, typed, keys)

    def _specs(self) -> dict[str, dict[str, Any]]:
        """Each node's keys, with `parents` filled in. Parents come before their children."""
        with at("node"):
            entries = self._keys["node"] = as_table(self._keys["node"])
            if not entries:
                raise InputError("the network has no nodes. Add a [node.Name] table.")
        shared: dict[str, Any] = {key: self._keys[key] for key in ("calculus", "tnorm") if key in self._keys}
        specs = {}
        for name, entry in entries.items():
            with at(f"node {name}"):
                spec = as_table(entry)
                if "table" in spec:
                    spec = as_table(spec, _TABLE_KEYS)
                else:
                    spec = entries[name] = gates.written_in(spec, self._folder)
                    spec = gates.completed(spec, shared, self._settings, entries)
                with at("parents"):
                    parents = spec["parents"] = list(map(label, as_list(spec.get("parents", []))))
                    for parent in (other for other in parents if other not in entries):
                        raise unknown("variable", parent, entries)
                    if len(set(parents)) < len(parents):
                        raise InputError(f"{listed(parents)} repeat one. Name each parent once.")
            specs[name] = spec
        graph = {name: spec["parents"] for name, spec in specs.items()}
        try:
            return {name: specs[name] for name in TopologicalSorter(graph).static_order()}
        except CycleError as error:
            cycle = error.args[1]
            shown = " → ".join(cycle if len(cycle) < 40 else [*cycle[:20], "…", *cycle[-2:]])
            raise InputError(f"the nodes form a cycle: {shown}. Remove one of these arcs.") from None

    def _node(self, name: str, spec: dict[str, Any]) -> Node:
        parents = tuple(spec["parents"])
        with at(f"node {name}"):
            if "table" not in spec:
                model = gates.read_node(name, spec, [self._variables[parent] for parent in parents])
                self._variables[name] = model.output
                return Node(model.output, parents, model)
            if "states" not in spec:
                raise InputError('it needs states, as in states = ["no", "yes"].')
            variable = self._declare(name, spec)
            if isinstance(unread := spec["table"], Unread):
                row = [self._reader.algebra.calculus.ignorance(variable.size)] * variable.size
                return Node(variable, parents, Factor.of([name], row), unread=unread.kind)
            return Node(variable, parents, self._table([*parents, name], spec["table"]))

    def _joint(self) -> Factor:
        with at("joint"):
            spec = as_table(self._keys["joint"], ("variables", "table"))
            if len(spec) < 2 or not as_table(spec["variables"]):
                raise InputError('it needs variables, as in { A = ["no", "yes"] }, and a table.')
            for name, states in as_table(spec["variables"]).items():
                with at(f"variable {name}"):
                    self._declare(name, {"states": states})
            return self._table(list(self._variables), spec["table"], is_joint=True)

    def _declare(self, name: str, spec: Mapping[str, Any]) -> Variable:
        with at("states"):
            self._variables[name] = as_variable(name, spec)
        return self._variables[name]

    def _table(self, names: list[str], table: object, is_joint: bool = False) -> Factor:
        """A list of rows, or lists nested as deep as there are variables. A joint table may be flat."""
        shape = tuple(self._variables[name].size for name in names)
        count, size = math.prod(shape[:-1]), shape[-1]
        with at("table"):
            found, cells = _shape_of(as_list(table))
            if found not in (shape, (count, size), (count * size,) if is_joint else shape):
                rows = f"{count:,} rows, one for each combination of {listed(names[:-1])}, of"
                has = " × ".join(map(str, found)) + (" weights" if found[1:] else " weights in one row")
                due = f"{rows if names[1:] else 'a row of'} {size} weights"
                raise InputError(f"it has {has}, and needs {due}, one for each state of {names[-1]}.")
            if len(names) > 60:
                raise InputError("it spans more than 60 variables. Leave out those with one state.")
            weights = np.array([self._weight(cell) for cell in cells], dtype=object)
        return self._in_order(Factor(tuple(names), weights.reshape(shape)))

    def _weight(self, cell: object) -> Term | None:
        text = as_expression(cell).strip()
        text = "rest" if text.casefold() == "rest" else text
        if text not in self._weights:
            is_decimal = not isinstance(cell, str)  # a number needs no parser
            self._weights[text] = term = number(exact(text)) if is_decimal else self._reader.term(text)
            if not is_decimal and "rest" in parameters_of(term):
                raise InputError('"rest" is a whole weight, and cannot stand inside an expression.')
        return self._weights[text]

    def _checked(self, table: Factor | Model, checker: WeightChecker) -> Factor | Model:
        if isinstance(table, Model):
            return gates.with_values(table, checker)
        *parents, _ = map(str, table.variables)
        weights = np.empty_like(table.weights)
        for states in np.ndindex(*weights.shape[:-1]):
            try:
                weights[states] = checker.row(table.weights[states])
            except InputError:
                pairs = zip(parents, states, strict=True)
                given = listed(f"{name}={self._variables[name].states[k]}" for name, k in pairs)
                with at(f"row {given}" if parents else "table"):
                    raise
        return Factor(table.variables, weights)

    def _in_order(self, table: Factor) -> Factor:
        """A table follows the states as they are typed, and integers or the key `order` may have sorted those."""
        weights = table.weights
        for axis, name in enumerate(map(str, table.variables)):
            states, typed = self._variables[name].states, self._variables[name].typed
            if states != typed:
                weights = weights.take([typed.index(state) for state in states], axis)
        return Factor(table.variables, weights)


def _shape_of(table: list[Any]) -> tuple[tuple[int, ...], list[Any]]:
    shape, cells = [len(table)], table
    while any(isinstance(cell, list | tuple) for cell in cells):
        rows = list(map(as_list, cells))
        for place, row in enumerate(rows, 1):
            if len(row) != len(rows[0]):
                raise InputError(
                    f"row {place} has {len(row)} weights and row 1 has {len(rows[0])}. Make them alike."
                )
        shape.append(len(rows[0]))
        cells = [cell for row in rows for cell in row]
    return tuple(shape), cells
