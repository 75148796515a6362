"""What all formats share: a file of nodes with tables, as the keys of a network file or of a gate file."""

import itertools
import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from symgates.errors import InputError, at, listed, unknown
from symgates.model.network import Unread
from symgates.model.variables import UNKNOWN, Variable, label
from symgates.model.words import falling_pair
from symgates.read.keys import as_variable

Keys = dict[str, Any]

_TAKEN = re.compile(r"n|parents|(ζ|zeta)_?L?[0-9]*")


class NetworkFile(ABC):
    """A format gives each node's states, parents and table. One that has gates of its own overrides the rest."""

    def __init__(self, path: Path, name: str) -> None:
        self.path, self.name = path, name

    @property
    @abstractmethod
    def names(self) -> Collection[str]:
        """Those of the nodes, in the order of the file."""

    @abstractmethod
    def states(self, name: str) -> Sequence[str]: ...

    @abstractmethod
    def parents(self, name: str) -> Sequence[str]: ...

    @abstractmethod
    def table(self, name: str) -> Sequence[Sequence[Any]]:
        """A row for each combination of the parents, the last varying fastest."""

    def unread(self, name: str) -> str:
        """What the node is, as in "a decision node", if it has no table or gate that can be read."""
        return ""

    def network_keys(self) -> Keys:
        nodes = {}
        for name in self.names:
            with at(f"node {name}"):
                if kind := self.unread(name):  # its arcs still tell which questions depend on it
                    variable = self.variable(name) if self.states(name) else {"states": ["value"]}
                    nodes[name] = variable | {"parents": self.parents(name), "table": Unread(kind)}
                else:
                    nodes[name] = self.node(name) | self.variable(name)
        return {"name": self.name, "calculus": "sum-product", "node": nodes}

    def gate_keys(self, node: str | None = None) -> Keys:
        """The named node, or else the only one that could be meant."""
        if node is None:
            gates = self.likely_gates()
            if len(gates) != 1:
                example = gates and f"Name one of {listed(gates)}, as in {self.path.name}:{gates[0]}."
                raise InputError(f"it has {len(gates)} nodes that could be the gate. {example or 'Add one.'}")
            node = gates[0]
        name = label(node)
        if name not in self.names:
            raise unknown("node", name, self.names)
        with at(f"node {name}"):
            if kind := self.unread(name):
                raise InputError(f"it is {kind}, for which symgates has no probabilities. Name another node.")
            if not self.parents(name):
                raise InputError("it has no parents, so it is not a gate. Name a node that has some.")
            return {"name": name, "calculus": "sum-product"} | self.gate(name)

    def likely_gates(self) -> list[str]:
        return [name for name in self.names if self.parents(name) and not self.unread(name)]

    def variable(self, name: str) -> Keys:
        """The keys `states` and `order`."""
        return {"states": self.states(name), "order": UNKNOWN}

    def node(self, name: str) -> Keys:
        return {"parents": self.parents(name), "table": self.table(name)}

    def gate(self, name: str) -> Keys:
        """A table as a gate: a rule for each row, of which exactly one applies."""
        parents, rows = self.parents(name), self.table(name)
        output, *entries = map(self.lowest_first, (name, *parents))
        places = list(map(self.states(name).index, output["states"]))
        rules = [
            {"when": dict(zip(parents, given, strict=True)), "weights": [row[place] for place in places]}
            for given, row in zip(itertools.product(*self.parent_states(name)), rows, strict=True)
        ]
        keys: Keys = {"output": output, "parent": entries, "rule": rules}
        if (combine := in_values("max(ζ)", as_variable(name, output).values)) != "max(ζ)":
            keys["combine"] = combine
        return keys

    def parent_states(self, name: str) -> list[Sequence[str]]:
        for parent in (other for other in self.parents(name) if other not in self.names):
            raise unknown("parent", parent, self.names)
        return list(map(self.states, self.parents(name)))

    def lowest_first(self, name: str) -> Keys:
        """The keys of a parent or an output, with its states lowest first where that is known."""
        variable = as_variable(name, self.variable(name))
        if variable.ascending is None:
            step = -1 if falling_pair(variable.states) else 1  # for the reader's eye alone
            return {"name": name, "states": list(variable.states[::step]), "order": UNKNOWN}
        return {"name": name, "states": [variable.states[place] for place in variable.ascending]}


def as_node(gate: Keys) -> Keys:
    """The keys of a gate as those of a node. Inside it, a parent cannot go by a name that `combine` has already."""
    keys, parents = {key: gate[key] for key in gate if key != "output"}, gate["parent"]
    if any(_TAKEN.fullmatch(parent["name"]) for parent in parents):
        keys["parents"] = [parent["name"] for parent in parents]
        keys["parent"] = [parent | {"name": f"cause {k}"} for k, parent in enumerate(parents, 1)]
    return keys


def in_values(place: str, values: Sequence[int]) -> str:
    """A `combine` that gives the place of a state, turned into one that gives the state's own number."""
    if list(values) == list(range(values[0], values[0] + len(values))):
        return f"{place} {'+-'[values[0] < 0]} {abs(values[0])}" if values[0] else place
    return " + ".join(f"{value}*({place} == {k})" for k, value in enumerate(values))


def checked_states(name: str, states: Sequence[str]) -> Sequence[str]:
    with at(f"states of {name}"):
        return list(Variable.of(name, states).typed)
