"""GeNIe's XDSL, whose <noisymax> nodes stay gates."""

import itertools
import math
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from symgates.errors import InputError, brief, listed, unknown
from symgates.model.variables import UNKNOWN, Variable, label
from symgates.model.words import digits_in
from symgates.read.definition import KINDS
from symgates.read.formats.nodes import Keys, NetworkFile, as_node, checked_states
from symgates.read.formats.numbers import Numbers, Row
from symgates.read.formats.xml import read_xml, text_of

_KINDS = ("cpt", "deterministic", "noisymax")


class File(NetworkFile):
    def __init__(self, path: Path, name: str) -> None:
        super().__init__(path, name)
        root, self._numbers = read_xml(path), Numbers()
        if root.tag != "smile" or root.find("nodes") is None:
            raise InputError(
                "this is not XDSL, which has <nodes> inside <smile>. Save it from GeNIe as .xdsl."
            )
        self.nodes: dict[str, Element] = {}
        for element in root.iterfind("nodes/*"):
            name = label(element.get("id", ""))
            if not name or name in self.nodes:
                fault = f'two nodes have the id "{brief(name)}"' if name else f"a <{element.tag}> has no id"
                raise InputError(f"{fault}. Give each node its own.")
            self.nodes[name] = element
        self._dynamic = {label(element.get("id", "")) for element in root.iterfind("dynamic/*")}
        for name in sorted(self._dynamic - self.nodes.keys()):
            raise InputError(f'node "{brief(name)}" is dynamic. Unroll the network in GeNIe first.')

    @property
    def names(self) -> Collection[str]:
        return self.nodes

    def likely_gates(self) -> list[str]:
        return [name for name in self.nodes if self.nodes[name].tag == "noisymax"] or super().likely_gates()

    def node(self, name: str) -> Keys:
        if self.nodes[name].tag != "noisymax" or not self.parents(name):
            return super().node(name)
        return as_node(self.noisy_max(name))

    def gate(self, name: str) -> Keys:
        is_gate = self.nodes[name].tag == "noisymax"
        return self.noisy_max(name, may_turn=True) if is_gate else super().gate(name)

    def unread(self, name: str) -> str:
        element = self.nodes[name]
        if element.tag in ("decision", "utility"):
            return f"a {element.tag} node"
        if element.tag not in _KINDS:
            return f"a node of the kind <{brief(element.tag)}>"
        if element.get("dynamic") or name in self._dynamic:
            return "a dynamic node"
        known = [parent for parent in self.parents(name) if parent in self.nodes]
        return "" if all(map(self.states, known)) else "a node with a numeric parent"

    def states(self, name: str) -> Sequence[str]:
        states = [state.get("id", "") for state in self.nodes[name].iterfind("state")]
        return checked_states(name, states) if states or self.nodes[name].tag in _KINDS else []

    def parents(self, name: str) -> Sequence[str]:
        return text_of(self.nodes[name], "parents", "").split()

    def table(self, name: str) -> Sequence[Sequence[Any]]:
        element, states = self.nodes[name], self.states(name)
        count = math.prod(map(len, self.parent_states(name)))
        if element.tag != "deterministic":  # a <noisymax> without parents is its leak
            tag = "probabilities" if element.tag == "cpt" else "parameters"
            return self._rows(name, tag, count)
        results = text_of(element, "resultingstates").split()
        if len(results) != count:
            raise InputError(
                f"<resultingstates> has {len(results):,} states, and needs one for each combination of the parents."
            )
        for result in (word for word in results if word not in states):
            raise unknown("resulting state", result, states)
        return [[int(state == result) for state in states] for result in results]

    def variable(self, name: str) -> Keys:
        """The keys `states` and `order`. The format orders a <noisymax> alone, from the highest down."""
        states = self.states(name)
        if self.nodes[name].tag == "noisymax":
            rising, digits = Variable.of(name, states[::-1]), digits_in(states[::-1]) or ()
            if _is_ascending(rising, states[::-1]) and list(digits) == sorted(digits):
                return {"states": states, "order": states[::-1]}
        return {"states": states, "order": UNKNOWN}

    def noisy_max(self, name: str, may_turn: bool = False) -> Keys:
        """GeNIe lists states and rows from the highest down, and a gate from the lowest up."""
        element, states = self.nodes[name], self.states(name)
        parents = list(zip(self.parents(name), self.parent_states(name), strict=True))
        rows = self._rows(name, "parameters", sum(len(own) for _, own in parents) + 1)
        # Where the states are not turned, the gate is the De Morgan dual: the minimum over them as they stand.
        output = self.lowest_first(name)
        if may_turn and "order" in output and digits_in(states):  # the last stays the one that does nothing
            output["states"] = states[::-1]
        is_dual = output["states"] == states
        if not is_dual and output["states"] != states[::-1]:
            raise InputError(f"the states {listed(states)} run neither up nor down. Rename them.")
        step = 1 if is_dual else -1
        remaining = (row[::step] for row in rows)
        entries = []
        for (parent, own), order in zip(parents, _strengths(element, parents), strict=True):
            local = [(own[place], next(remaining)) for place in order]
            entries.append({"name": parent, "local": dict(local[::step])} | self._order(parent))
        combine = KINDS["min" if is_dual else "max"].combine
        return {"combine": combine, "output": output, "leak": next(remaining), "parent": entries}

    def _rows(self, name: str, tag: str, count: int) -> list[Row]:
        words = text_of(self.nodes[name], tag).split()
        return self._numbers.rows(words, count, len(self.states(name)), f"<{tag}>")

    def _order(self, name: str) -> Keys:
        """The key `order`, unless the names of the states settle it."""
        keys = self.variable(name)
        return {} if Variable.of(name, keys["states"], UNKNOWN).ascending else {"order": keys["order"]}


def _is_ascending(variable: Variable, states: Sequence[str]) -> bool:
    return [variable.states[place] for place in variable.ascending or ()] == states


def _strengths(element: Element, parents: list[tuple[str, Sequence[str]]]) -> list[list[int]]:
    """For each parent, the place of the state that owns each row."""
    plain = [list(range(len(states))) for _, states in parents]
    if not (words := text_of(element, "strengths", "").split()):
        return plain
    remaining = iter(words)
    orders = [list(itertools.islice(remaining, len(places))) for places in plain]
    for (parent, _), order, places in zip(parents, orders, plain, strict=True):
        if sorted(order) != sorted(map(str, places)):
            raise InputError(
                f"<strengths> gives {parent} the rows {listed(order)}, and needs each of {listed(places)}."
            )
    if next(remaining, None):
        raise InputError("<strengths> has more numbers than the parents have states.")
    return [list(map(int, order)) for order in orders]
