"""Single weights of a network: where each stands, and what it is the weight of."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from symgates.model.gate import Model
from symgates.model.network import Factor, Net
from symgates.model.variables import Variable

Observation = tuple[Variable, int]


class Cell(NamedTuple):
    """An entry of a node, or with `latent` a weight in a local table of its gate. Rows count as in a table.

    A joint table has no node, and is one row.
    """

    node: str | None
    latent: int | None
    row: int
    state: int


class Parameter(NamedTuple):
    """One that `set` gives a number: the `set` of that node, or else the network's."""

    node: str | None
    name: str


def blocks_of(table: Factor | Model, is_joint: bool = False) -> dict[int | None, Any]:
    """A table as a matrix of rows, under None, or each local table of a gate under the place of its latent variable."""
    if isinstance(table, Factor):
        return {None: table.weights.reshape((1, -1) if is_joint else (-1, table.weights.shape[-1]))}
    return {place: np.array(latent.rows, dtype=object) for place, latent in enumerate(table.latents)}


def latent_variable(gate: Model, latent: int) -> Variable:
    """A latent variable goes by its node in a network, as in Fever.ζ1."""
    own = gate.latents[latent]
    return Variable(f"{gate.output.name}.{own.name}", tuple(map(str, own.values)))


def meaning(net: Net, cell: Cell) -> tuple[list[Observation], list[Observation]]:
    """The event that a cell weighs, and what it is given."""
    if cell.node is None:
        return observations(list(net.variables.values()), cell.state), []
    node = net.nodes[cell.node]
    parents, gate = [net.variables[name] for name in node.parents], node.definition
    if cell.latent is None or not isinstance(gate, Model):
        return [(node.variable, cell.state)], observations(parents, cell.row)
    latent = gate.latents[cell.latent]
    tests = latent.when if latent.parent is None else [(latent.parent, cell.row)]
    return [(latent_variable(gate, cell.latent), cell.state)], [(gate.parents[k], x) for k, x in tests]


def observations(variables: Sequence[Variable], row: int) -> list[Observation]:
    """The states in that row of a table, in which the last variable varies fastest."""
    found = []
    for variable in reversed(variables):
        row, state = divmod(row, variable.size)
        found.append((variable, state))
    return found[::-1]


def cell_name(net: Net, cell: Cell) -> str:
    """`P(lung=yes | smoke=yes)`, which `--vary` reads."""
    sides = [", ".join(f"{own.name}={own.states[k]}" for own, k in side) for side in meaning(net, cell)]
    return f"{net.calculus.symbol}({' | '.join(filter(None, sides))})"
