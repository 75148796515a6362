"""GeNIe's XDSL, as the keys of a network file or of a gate file."""

import itertools
import math
import re
from decimal import Decimal
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException, ElementTree

from symgates.errors import InputError, at, brief, listed, unknown
from symgates.model.variables import UNKNOWN, Variable, label
from symgates.model.words import digits_in, falling_pair
from symgates.read.files import FilePath, read_bytes
from symgates.read.keys import as_variable

_KINDS = ("cpt", "deterministic", "noisymax")
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,4})?")
_NOISE = Decimal("1e-15")


def network_keys(path: FilePath) -> dict[str, Any]:
    file = _XdslFile(path)
    nodes = {}
    for name, element in file.nodes.items():
        with at(f"node {name}"):
            if file.kind(name) == "noisymax" and file.parents(name):
                nodes[name] = file.noisy_max(name)
                del nodes[name]["output"]
            else:
                nodes[name] = {"parents": _words(element, "parents", ""), "table": file.table(name)}
            nodes[name] |= file.variable(name)
    return {"name": Path(path).stem, "calculus": "sum-product", "node": nodes}


def gate_keys(path: FilePath, node: str | None = None) -> dict[str, Any]:
    """The named node, or else the only <noisymax>, or else the only node with parents."""
    file = _XdslFile(path)
    if node is None:
        gates = [name for name, element in file.nodes.items() if element.tag == "noisymax"]
        gates = gates or [name for name, element in file.nodes.items() if _words(element, "parents", "")]
        if len(gates) != 1:
            example = gates and f"Name one of {listed(gates)}, as in {Path(path).name}:{gates[0]}."
            choice = example or "Add one."
            raise InputError(f"it has {len(gates)} nodes that could be the gate. {choice}")
        node = gates[0]
    name = label(node)
    if name not in file.nodes:
        raise unknown("node", name, file.nodes)
    with at(f"node {name}"):
        if not file.parents(name):
            raise InputError("it has no parents, so it is not a gate. Name a node that has some.")
        keys = file.noisy_max(name, may_turn=True) if file.kind(name) == "noisymax" else file.rules(name)
    return {"name": name, "calculus": "sum-product", **keys}


class _XdslFile:
    def __init__(self, path: FilePath) -> None:
        data = read_bytes(path)
        try:
            root = ElementTree.fromstring(data)
        except DefusedXmlException:
            raise InputError(
                "it declares XML entities, which are never expanded. Write their text out."
            ) from None
        except (ElementTree.ParseError, LookupError, ValueError) as error:
            raise InputError(f"this is not valid XML: {brief(error, 200)}.") from None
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

    def kind(self, name: str) -> str:
        element = self.nodes[name]
        if element.tag not in _KINDS:
            raise InputError(
                f"<{element.tag}> is a kind of node that symgates does not read. It reads {listed(_KINDS)}. "
                "Remove the node, or turn it into one of these."
            )
        if element.get("dynamic") or name in self._dynamic:
            raise InputError(
                "it is dynamic, and symgates reads static nodes. Unroll the network in GeNIe first."
            )
        return element.tag

    def states(self, name: str) -> list[str]:
        states = [label(state.get("id", "")) for state in self.nodes[name].iterfind("state")]
        with at(f"states of {name}"):
            Variable.of(name, states)
        return states

    def parents(self, name: str) -> list[tuple[str, list[str]]]:
        names = _words(self.nodes[name], "parents", "")
        for parent in (other for other in names if other not in self.nodes):
            raise unknown("parent", parent, self.nodes)
        return [(parent, self.states(parent)) for parent in names]

    def table(self, name: str) -> list[list[Any]]:
        """The last parent varies fastest."""
        element, states = self.nodes[name], self.states(name)
        count = math.prod(len(states) for _, states in self.parents(name))
        if element.tag != "deterministic":  # a <noisymax> without parents is its leak
            tag = "probabilities" if element.tag == "cpt" else "parameters"
            return _rows(element, tag, count, len(states))
        results = _words(element, "resultingstates")
        if len(results) != count:
            raise InputError(
                f"<resultingstates> has {len(results):,} states, and needs one for each combination of the parents."
            )
        for result in (word for word in results if word not in states):
            raise unknown("resulting state", result, states)
        return [[int(state == result) for state in states] for result in results]

    def variable(self, name: str) -> dict[str, Any]:
        """The keys `states` and `order`. The format orders a <noisymax> alone, from the highest down."""
        states = self.states(name)
        if self.nodes[name].tag == "noisymax":
            rising, digits = Variable.of(name, states[::-1]), digits_in(states[::-1]) or ()
            if _is_ascending(rising, states[::-1]) and list(digits) == sorted(digits):
                return {"states": states, "order": states[::-1]}
        return {"states": states, "order": UNKNOWN}

    def noisy_max(self, name: str, may_turn: bool = False) -> dict[str, Any]:
        """GeNIe lists states and rows from the highest down, and a gate from the lowest up."""
        element, states, parents = self.nodes[name], self.states(name), self.parents(name)
        rows = _rows(element, "parameters", sum(len(own) for _, own in parents) + 1, len(states))
        # Where the states are not turned, the gate is the De Morgan dual: the minimum over them as they stand.
        output = _keys(as_variable(name, self.variable(name)))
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
        combine = "min(min(ζ), ζL)" if is_dual else "max(max(ζ), ζL)"
        return {"combine": combine, "output": output, "leak": next(remaining), "parent": entries}

    def rules(self, name: str) -> dict[str, Any]:
        """A table as a gate: a rule for each row, of which exactly one applies."""
        states, parents, rows = self.states(name), self.parents(name), self.table(name)
        names = [parent for parent, _ in parents]
        output, *entries = (_keys(as_variable(node, self.variable(node))) for node in (name, *names))
        places = list(map(states.index, output["states"]))
        rules = [
            {"when": dict(zip(names, given, strict=True)), "weights": [row[place] for place in places]}
            for given, row in zip(itertools.product(*(own for _, own in parents)), rows, strict=True)
        ]
        return {"output": output, "parent": entries, "rule": rules}

    def _order(self, name: str) -> dict[str, Any]:
        """The key `order`, unless the names of the states settle it."""
        keys = self.variable(name)
        return {} if Variable.of(name, keys["states"], UNKNOWN).ascending else {"order": keys["order"]}


def _is_ascending(variable: Variable, states: list[str]) -> bool:
    return [variable.states[place] for place in variable.ascending or ()] == states


def _keys(variable: Variable) -> dict[str, Any]:
    """The keys of a parent or an output, with its states lowest first where that is known."""
    if variable.ascending is None:
        step = -1 if falling_pair(variable.states) else 1  # for the reader's eye alone
        return {"name": variable.name, "states": list(variable.states[::step]), "order": UNKNOWN}
    return {"name": variable.name, "states": [variable.states[place] for place in variable.ascending]}


def _words(element: Element, tag: str, default: str | None = None) -> list[str]:
    found = element.findall(tag)
    if len(found) > 1 or (not found and default is None):
        raise InputError(f"it needs one <{tag}>, and has {len(found)}.")
    return list(map(label, "".join(found[0].itertext()).split())) if found else []


def _rows(element: Element, tag: str, count: int, size: int) -> list[list[Any]]:
    words = _words(element, tag)
    if len(words) != count * size:
        due = f"{count * size:,}: {count:,} rows of {size}" if count < 10**12 else "more than a trillion"
        raise InputError(f"<{tag}> has {len(words):,} numbers, and needs {due}.")
    for word in (entry for entry in words if not _NUMBER.fullmatch(entry)):
        raise InputError(f'<{tag}> holds "{brief(word)}", which is not a number. A decimal takes a point.')
    values = list(map(_denoised, words))
    return [values[start : start + size] for start in range(0, len(values), size)]


def _denoised(word: str) -> Decimal:
    """GeNIe writes 1 - 0.34 as 0.6599999999999999. A short decimal that close to a long one is what was meant."""
    value = Decimal(word)
    if -_NOISE < value < 0:
        return Decimal(0)
    short = round(value, 8).normalize() if 0 < value < 2 else value
    return short if short and abs(short - value) < _NOISE else value


def _strengths(element: Element, parents: list[tuple[str, list[str]]]) -> list[list[int]]:
    """For each parent, the place of the state that owns each row."""
    plain = [list(range(len(states))) for _, states in parents]
    if not (words := _words(element, "strengths", "")):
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
