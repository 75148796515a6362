"""NETWORK, or an object of pgmpy or pyAgrum, as the keys of a network file."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from symgates.catalogue import CATALOGUE
from symgates.errors import InputError, at, listed, unknown
from symgates.model.variables import UNKNOWN, label
from symgates.read.files import read_toml
from symgates.read.formats.extensions import is_foreign, located, open_network, shipped
from symgates.read.formats.numbers import Numbers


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
    """pgmpy's axes are Y, X1 … Xn, and each table has its own list of every variable's states."""
    tables = {table.variable: table for table in model.get_cpds()}
    for name in model.nodes():
        if not hasattr(tables.get(name), "state_names"):
            raise InputError(f"node {name}: it has no discrete table. Add a TabularCPD for it.")
    nodes = {}
    for name in model.nodes():
        table = tables[name]
        parents, values = table.variables[1:], np.asarray(table.values)
        with at(f"node {name}"):
            if set(parents) != set(model.predecessors(name)):
                raise InputError(
                    f"its table is over {listed(parents) or 'no parents'}, which its arcs are not."
                )
            for axis, parent in enumerate(parents, 1):
                here, there = list(table.state_names[parent]), list(tables[parent].state_names[parent])
                if set(here) != set(there):
                    raise InputError(
                        f"its table gives {parent} the states {listed(here)}, not {listed(there)}."
                    )
                values = values.take(list(map(here.index, there)), axis)
        nodes[name] = _node(name, table.state_names[name], parents, np.moveaxis(values, 0, -1))
    return _network(model.name, nodes)


def _from_pyagrum(model: Any) -> dict[str, Any]:
    """pyAgrum's axes are Xn … X1, Y. Only a reorganised copy has the right values on its noisy nodes."""
    nodes = {}
    for place in sorted(model.nodes()):
        table, variable = model.cpt(place), model.variable(place)
        parents = [name for name in table.names if name != variable.name()]
        values = table.reorganize([variable.name(), *reversed(parents)]).toarray()
        nodes[variable.name()] = _node(variable.name(), variable.labels(), parents, values)
        if "{" not in variable.toFast():  # intervals, which pyAgrum keeps in order
            nodes[variable.name()]["order"] = list(variable.labels())
    return _network(model.propertyWithDefault("name", ""), nodes)


def _node(name: object, states: Any, parents: Any, values: Any) -> dict[str, Any]:
    numbers = Numbers()
    with at(f"node {name}"):
        rows = list(map(numbers.row_of_floats, values.reshape(-1, len(states)).tolist()))
    states, parents = list(map(label, states)), list(map(label, parents))
    return {"states": states, "order": UNKNOWN, "parents": parents, "table": rows}


def _network(name: object, nodes: Mapping[Any, Any]) -> dict[str, Any]:
    return {"name": name or "network", "calculus": "sum-product", "node": nodes}
