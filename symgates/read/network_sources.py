"""NETWORK, or an object of pgmpy or pyAgrum, as the keys of a network file."""

import os
from collections.abc import Mapping
from typing import Any

from symgates.catalogue import CATALOGUE
from symgates.errors import InputError, at, listed, unknown
from symgates.model.variables import UNKNOWN, label
from symgates.read.files import read_toml
from symgates.read.formats.extensions import is_foreign, located, open_network, shipped
from symgates.read.formats.numbers import Numbers
from symgates.read.tables.formats.objects import axes_of


def is_network(source: str) -> bool:
    """Whether GATE-OR-NETWORK names a network. Another tool's whole file is one, and a node in it is a gate."""
    if source.strip().casefold() in shipped() or is_foreign(source):
        return True
    if source in CATALOGUE or not os.path.isfile(source):
        return False
    with at(source):
        return bool(read_toml(source).keys() & {"node", "joint"})


def network_keys(source: object) -> tuple[dict[str, Any], str]:
    """The keys, and the folder of the gate files that they name."""
    makers = {kind.__module__.partition(".")[0].lower() for kind in type(source).__mro__}
    if "pgmpy" in makers and hasattr(source, "get_cpds"):
        return _from_pgmpy(source), ""
    if "pyagrum" in makers and hasattr(source, "cpt") and not hasattr(source, "utility"):
        return _from_pyagrum(source), ""
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"a name, a path, or a Bayesian network of pgmpy or pyAgrum is due, not a {type(source).__name__}."
        )
    path = located(source)
    if isinstance(source, str) and not path.suffix and len(path.parts) <= 1 and not os.path.exists(path):
        raise unknown("network", source, shipped())
    with at(str(source)):
        return open_network(path).network_keys(), os.path.dirname(path)


def _from_pgmpy(model: Any) -> dict[str, Any]:
    """Each table has its own list of every variable's states."""
    tables = {table.variable: table for table in model.get_cpds()}
    for name in model.nodes():
        if not hasattr(tables.get(name), "state_names"):
            raise InputError(f"node {name}: it has no discrete table. Add a TabularCPD for it.")
    nodes = {}
    for name in model.nodes():
        states, values = axes_of(tables[name])
        *parents, _ = states
        with at(f"node {name}"):
            if set(parents) != set(model.predecessors(name)):
                raise InputError(
                    f"its table is over {listed(parents) or 'no parents'}, which its arcs are not."
                )
            for axis, parent in enumerate(parents):
                here, there = states[parent], list(tables[parent].state_names[parent])
                if set(here) != set(there):
                    raise InputError(
                        f"its table gives {parent} the states {listed(here)}, not {listed(there)}."
                    )
                values = values.take(list(map(here.index, there)), axis)
        nodes[name] = _node(name, states[name], parents, values)
    return _network(model.name, nodes)


def _from_pyagrum(model: Any) -> dict[str, Any]:
    nodes = {}
    for place in sorted(model.nodes()):
        states, values = axes_of(model.cpt(place))
        *parents, name = states
        nodes[name] = _node(name, states[name], parents, values)
        if "{" not in model.variable(place).toFast():  # intervals, which pyAgrum keeps in order
            nodes[name]["order"] = states[name]
    return _network(model.propertyWithDefault("name", ""), nodes)


def _node(name: object, states: Any, parents: Any, values: Any) -> dict[str, Any]:
    numbers = Numbers()
    with at(f"node {name}"):
        rows = list(map(numbers.row_of_floats, values.reshape(-1, len(states)).tolist()))
    states, parents = list(map(label, states)), list(map(label, parents))
    return {"states": states, "order": UNKNOWN, "parents": parents, "table": rows}


def _network(name: object, nodes: Mapping[Any, Any]) -> dict[str, Any]:
    return {"name": name or "network", "calculus": "sum-product", "node": nodes}
