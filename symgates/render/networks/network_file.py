"""A network as a network file that needs no other file."""

from collections.abc import Mapping
from typing import Any

from symgates.algebra.printer import Printer, text_spelling
from symgates.algebra.terms import NUMBER, Term
from symgates.model.gate import Model
from symgates.model.network import Net, Node
from symgates.model.variables import UNKNOWN, Variable
from symgates.read.network import NETWORK_KEYS
from symgates.render.gate_file import assignment, toml_key, toml_value
from symgates.render.templates import fill

_LINE = 100
_SECTIONS = ("latex", "joint", "node")
_FIRST = ("name", "description", "source", "states", "order", "parents")


def render_network_file(net: Net) -> str:
    """From the keys that it was read from, so that gates, parameters and `set` stay as they were typed."""
    keys = {**net.keys, "name": net.name}
    if not keys.keys() & {"node", "joint"}:
        keys |= _derived(net)
    top = [_assignment(key, keys[key]) for key in NETWORK_KEYS if key not in _SECTIONS and keys.get(key)]
    tables = [(f"[{key}]", _assignments(keys[key])) for key in ("latex", "joint") if keys.get(key)]
    for name, node in keys.get("node", {}).items():
        gate = node["gate"] if isinstance(node.get("gate"), Mapping) else None
        own = {key: value for key, value in node.items() if key != "gate" or gate is None}
        if "table" in own and not own.get("parents") and isinstance(own["table"][0], list | tuple):
            own["table"] = own["table"][0]
        tables.append((f"[node.{toml_key(name)}]", _assignments(own)))
        tables += [(f"[node.{toml_key(name)}.gate]", _assignments(gate))] if gate else []
    return fill("gate.toml.j2", top=top, tables=tables)


def _assignments(table: Mapping[str, Any]) -> list[str]:
    keys = [*(key for key in _FIRST if key in table), *(key for key in table if key not in _FIRST)]
    return [_assignment(key, table[key]) for key in keys if key != "parents" or table[key]]


def _assignment(key: object, value: Any) -> str:
    """A long list of rows, parents or rules has a line for each."""
    if not isinstance(value, list | tuple) or not value or not isinstance(value[0], list | tuple | Mapping):
        return assignment(key, value)
    items, start = list(map(toml_value, value)), f"{toml_key(key)} = ["
    if len(line := f"{start}{', '.join(items)}]") <= _LINE:
        return line
    return "".join([start, *(f"\n    {item}," for item in items), "\n]"])


def _derived(net: Net) -> dict[str, Any]:
    """The keys of a network that was computed, such as one in another order."""
    printer, known = Printer(text_spelling(net.calculus)), set(net.parameters)
    keys: dict[str, Any] = {"node": {name: _node(net.nodes[name], printer) for name in net.variables}}
    if not any(isinstance(node.definition, Model) for node in net.nodes.values()):  # a gate brings its own
        assumed = [own for own in net.algebra.assumptions if known.issuperset(own.parameters())]
        keys["assume"] = list(map(printer.relation, assumed))
        keys["latex"] = {name: text for name, text in net.latex.items() if name in known}
    return keys


def _node(node: Node, printer: Printer) -> dict[str, Any]:
    def weight(term: Term) -> object:
        return term.value if term.op == NUMBER else printer[term]

    table, variable = node.definition, node.variable
    if isinstance(table, Model):
        return {"parents": node.parents, "gate": table.keys}
    keys: dict[str, Any] = {"states": variable.states, "parents": node.parents}
    if variable.ascending is None:
        keys["order"] = UNKNOWN
    elif Variable.of(node.name, variable.states).ascending is None:  # the words speak against it
        keys["order"] = variable.states
    rows = [list(map(weight, row)) for row in table.weights.reshape(-1, variable.size)]
    return keys | {"table": rows}
