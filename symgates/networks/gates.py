"""Gates as tables for elimination: a chain of small ones, or one over the few parents that are free."""

import itertools
import math
from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from symgates import limits
from symgates.algebra.expansion import expanded
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import ONE, ZERO
from symgates.automaton.fold import Layer, commute, forward
from symgates.derive.validity import valid_table
from symgates.errors import LimitError, at
from symgates.model.gate import Latent, Model
from symgates.model.network import Factor, Net, Node
from symgates.model.variables import Variable
from symgates.networks.elimination import observed
from symgates.networks.forms import Forms

CHAIN_ENTRIES = 2**24
_WIDE = 6  # parents
FEW_ROWS = 256  # up to this many, a gate's closed forms serve a symbolic query better than its chain


@dataclass(frozen=True, eq=False)
class Link(Factor):
    """The table of one layer of a gate's chain. It gathers the local weights of that layer's latent variable."""

    layer: Layer = field(kw_only=True)

    def places(self, rows: int) -> Any:
        """Where in the flat table each local weight goes, with a row for each node of the layer."""
        moves = np.array(self.layer.moves)
        starts = np.arange(len(moves) * rows).reshape(-1, rows, 1) * self.weights.shape[-1]
        return (starts + moves[:, None]).reshape(len(moves), -1)


def tabulated(gate: Model, evidence: Mapping[str, int]) -> Factor:
    """The gate's closed forms, over the parents that are not observed."""
    free = [parent for parent in gate.parents if parent.name not in evidence]
    shape, size = [parent.size for parent in free], gate.output.size
    with at(f"node {gate.output.name}"):
        if math.prod(shape) * size > limits.TABLE_ENTRIES:
            raise LimitError(
                f"it has to be written out over {len(free)} parents, which passes the limit of "
                f"{limits.TABLE_ENTRIES:,} entries. Only a gate with combine and no threshold stays factorised, "
                "in a query or a TOML file. XDSL keeps only a noisy-MAX, and PGMX also MIN and the tuning gate."
            )
        weights = np.array([column.terms() for column in valid_table(gate, evidence)], dtype=object)
    return Factor.of([*(parent.name for parent in free), gate.output.name], weights.T.reshape(*shape, size))


def chained(gate: Model, ranks: Mapping[str, int]) -> list[Factor]:
    """A table for each layer of f, from what remains of f before the layer to what remains after."""
    assert gate.function is not None
    name, layers = gate.output.name, _in_network_order(gate, gate.function.layers, ranks)
    widths = [*(len(layer.moves) for layer in layers), gate.output.size]
    shapes = [(widths[k], len(gate.latents[z].rows), widths[k + 1]) for k, (z, _) in enumerate(layers)]
    if sum(map(math.prod, shapes)) > CHAIN_ENTRIES:
        raise LimitError(
            f"node {name}: its combine has up to {max(widths):,} cases to remember, so its chain of tables passes "
            f"the limit of {CHAIN_ENTRIES:,} entries. Use fewer parents, or a lower bound on a sum."
        )
    links: list[Hashable] = [*((name, k) for k in range(len(layers))), name]
    tables: list[Factor] = []
    for k, (layer, shape) in enumerate(zip(layers, shapes, strict=True)):
        latent, weights = gate.latents[layer.latent], np.full(shape, ZERO, dtype=object)
        for before, targets in enumerate(layer.moves):
            ends = list(dict.fromkeys(targets))
            step = [Layer(layer.latent, [list(map(ends.index, targets))])]
            for x, row in enumerate(latent.rows):
                weights[before, x, ends] = forward(gate.algebra, step, [row], [ONE]) if ends[1:] else ONE
        cause: Hashable = None if latent.parent is None else gate.parents[latent.parent].name
        if is_ignored := all(len(set(targets)) == 1 for targets in layer.moves):
            cause, weights = None, weights[:, :1]
        elif latent.when:
            tables += _tests(gate, layer.latent)
            cause = tables[-1].variables[-1]
        fixed = {links[0]: 0, None: 0}  # the first layer has one remainder, and a leak one row
        table = observed((links[k], cause, links[k + 1]), weights, fixed)
        tables.append(Factor(*table) if is_ignored else Link(*table, layer=layer))
    return tables


def ranks_of(net: Net) -> dict[str, int]:
    """An order in which variables that depend on each other, wide gates aside, stand close together."""
    near: dict[str, list[str]] = {name: [] for name in net.variables}
    for name, parents in net.parents.items():
        for parent in parents if len(parents) < _WIDE else ():
            near[name].append(parent)
            near[parent].append(name)
    ranks: dict[str, int] = {}
    pending = list(reversed(near))
    while pending:
        name = pending.pop()
        if name not in ranks:
            ranks[name] = len(ranks)
            pending += sorted(near[name], key=lambda other: -len(near[other]))  # dead ends first
    return ranks


def _in_network_order(gate: Model, layers: Sequence[Layer], ranks: Mapping[str, int]) -> list[Layer]:
    """Where f is symmetric, take the parents in the network's order, which keeps dependent ones together."""

    def rank(place: int) -> int:
        return next((ranks[gate.parents[parent].name] for parent in gate.latents[place].parents), -1)

    cuts = [k for k in range(1, len(layers)) if not commute(layers[k - 1], layers[k])]
    runs = [layers[start:end] for start, end in itertools.pairwise([0, *cuts, len(layers)])]
    latents = [latent for run in runs for latent in sorted((layer.latent for layer in run), key=rank)]
    return [Layer(latent, layer.moves) for latent, layer in zip(latents, layers, strict=True)]


def _tests(gate: Model, place: int) -> Iterator[Factor]:
    """Whether a rule applies, one test at a time."""
    links = [(gate.output.name, place, k) for k in range(len(gate.latents[place].when) + 1)]
    for k, (parent, state) in enumerate(gate.latents[place].when):
        variable = gate.parents[parent]
        weights = np.full((2, variable.size, 2), [ONE, ZERO], dtype=object)
        weights[1, state] = [ZERO, ONE]
        yield Factor(*observed((links[k], variable.name, links[k + 1]), weights, {links[0]: 1}))


def closed_tables(
    nodes: Sequence[Node],
    variables: Mapping[str, Variable],
    evidence: Mapping[str, int],
    keep: Collection[str],
    forms: Forms,
    ranks: Mapping[str, int],
) -> list[Factor]:
    """Tables for a symbolic query, from nodes that come after their parents.

    A parent that nothing else needs is summed into its local table. What is left is again a gate,
    so the closed forms of single gates carry over: 1 - ∏(1 - a*p) for a noisy-OR.
    """
    uses = Counter(parent for node in nodes for parent in node.parents)
    tables: list[Factor] = []
    private: dict[Hashable, Factor] = {}  # those with one user and at most one free parent
    for node in nodes:
        gate = node.definition
        if isinstance(gate, Factor):
            seen = {name: evidence[name] for name in node.parents if name in evidence}
            table = Factor(*observed(gate.variables, gate.weights, seen))
        elif not gate.is_plain:
            table = tabulated(gate, evidence)
        else:
            gate = _absorbing(gate, private, variables, forms)
            if math.prod(parent.size for parent in gate.parents if parent.name not in evidence) > FEW_ROWS:
                tables += chained(gate, ranks)
                continue
            table = tabulated(_unspelled(gate), evidence)
        is_needed = uses[node.name] != 1 or node.name in evidence or node.name in keep
        if not is_needed and len(table.variables) <= 2:
            private[node.name] = table
        else:
            tables.append(table)
    return [*private.values(), *tables]


def _absorbing(
    gate: Model, private: dict[Hashable, Factor], variables: Mapping[Any, Variable], forms: Forms
) -> Model:
    """The gate after it has taken its parents out of `private`."""
    if any(latent.when for latent in gate.latents):
        return gate
    places: dict[Hashable, int] = {}
    latents: list[Latent] = []
    for latent in gate.latents:
        rows = latent.rows
        cause: Hashable = None if latent.parent is None else gate.parents[latent.parent].name
        while cause in private:
            table = private.pop(cause)
            columns = list(zip(*rows, strict=True))
            rows = tuple(
                tuple(forms.total(*map(forms.algebra.times, prior, column)) for column in columns)
                for prior in table.weights.reshape(-1, len(rows))
            )
            if len(columns) > 2 and gate.calculus.subtracts:  # so that the sum of several states cancels
                rows = tuple(tuple(expanded(weight, 40) for weight in row) for row in rows)
            cause = table.variables[0] if table.variables[1:] else None
        parent = None if cause is None else places.setdefault(cause, len(places))
        latents.append(replace(latent, rows=rows, parent=parent))
    return replace(gate, parents=tuple(variables[name] for name in places), latents=tuple(latents))


def _unspelled(gate: Model) -> Model:
    """The gate with its t-norm left abstract, since one that is written out hides what dominates."""
    if not gate.calculus.written_tnorm:
        return gate
    return replace(gate, algebra=Algebra(gate.calculus.general, gate.algebra.assumptions))
