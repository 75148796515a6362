"""Gates as tables for elimination: a chain of small ones, or one over the few parents that are free."""

import itertools
import math
from collections import Counter
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from symgates import limits
from symgates.algebra.calculi import MAX_TNORM
from symgates.algebra.expansion import expanded
from symgates.algebra.semiring import Algebra
from symgates.algebra.terms import ONE, TNORM, ZERO
from symgates.derive.columns import evaluate
from symgates.derive.plans import plan_of
from symgates.derive.validity import require_normalised
from symgates.errors import LimitError, at
from symgates.model.diagram import next_layer
from symgates.model.gate import Event, Latent, Model
from symgates.model.network import Net, Node, Table
from symgates.model.variables import Variable
from symgates.networks.elimination import observed
from symgates.networks.forms import Forms

CHAIN_ENTRIES = 2**24
_WIDE = 6  # parents
_FEW_ROWS = 256  # up to this many, a gate's closed forms serve a symbolic query better than its chain

Steps = list[list[int]]  # for each remainder of f before a layer and each state of ζ, the remainder after it


def has_diagram(gate: Model) -> bool:
    """Whether the gate is nothing but f over independent latent variables, as a chain needs."""
    return gate.function is not None and gate.threshold is None


def tabulated(gate: Model, evidence: Mapping[str, int]) -> Table:
    """The gate's closed forms, over the parents that are not observed."""
    free = [parent for parent in gate.parents if parent.name not in evidence]
    shape, size = [len(parent.states) for parent in free], len(gate.output.states)
    with at(f"node {gate.output.name}"):
        if math.prod(shape) * size > limits.TABLE_ENTRIES:
            raise LimitError(
                f"it has to be written out over {len(free)} parents, which passes the limit of "
                f"{limits.TABLE_ENTRIES:,} entries. Only a gate with combine and no threshold stays factorised, "
                "in a query, and only a noisy-MAX in an XDSL file."
            )
        axes = iter(np.indices(shape, sparse=True))
        x = [evidence[parent.name] if parent.name in evidence else next(axes) for parent in gate.parents]
        columns = evaluate(gate, [plan_of(gate, y) for y in range(size)], x)
        arrays = [
            np.array(values, dtype=object)[np.broadcast_to(places, shape), ...] for values, places in columns
        ]
        weights = np.stack(arrays, axis=-1)
        if gate.function is None:
            given = zip(*(np.broadcast_to(it, shape).ravel().tolist() for it in x), strict=True)
            for row, states in dict(zip(map(tuple, weights.reshape(-1, size)), given, strict=True)).items():
                require_normalised(gate, states, row)
    return Table.of([*(parent.name for parent in free), gate.output.name], weights)


def chained(gate: Model, ranks: Mapping[str, int]) -> list[Table]:
    """A table for each layer of f's diagram, from what remains of f before the layer to what remains after."""
    name, size = gate.output.name, len(gate.output.states)
    latents, layers, leaves = _layers(gate)
    _sort_interchangeable(gate, latents, layers, ranks)
    if not layers:
        return [Table.of([name], [ONE if y == leaves[0] else ZERO for y in range(size)])]
    layers[-1] = [[leaves[it] for it in step] for step in layers[-1]]
    widths = [*map(len, layers), size]
    shapes = [(widths[k], len(gate.latents[it].rows), widths[k + 1]) for k, it in enumerate(latents)]
    if sum(map(math.prod, shapes)) > CHAIN_ENTRIES:
        raise LimitError(
            f"node {name}: its combine has up to {max(widths):,} cases to remember, so its chain of tables passes "
            f"the limit of {CHAIN_ENTRIES:,} entries. Use fewer parents, or a lower bound on a sum."
        )
    links: list[Hashable] = [*((name, k) for k in range(len(layers))), name]
    tables: list[Table] = []
    for k, (place, steps, shape) in enumerate(zip(latents, layers, shapes, strict=True)):
        weights = np.full(shape, ZERO, dtype=object)
        for before, step in enumerate(steps):
            for after in set(step):
                states = tuple(state for state, it in enumerate(step) if it == after)
                weights[before, :, after] = gate.weights(Event(place, states))
        latent = gate.latents[place]
        cause: Hashable = None if latent.parent is None else gate.parents[latent.parent].name
        if latent.when:
            tables += _tests(gate, place)
            cause = tables[-1].variables[-1]
        fixed = {links[0]: 0, None: 0}  # the first layer has one remainder, and a leak one row
        tables.append(Table(*observed((links[k], cause, links[k + 1]), weights, fixed)))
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
            pending += sorted(near[name], key=lambda it: -len(near[it]))  # dead ends first
    return ranks


def _layers(gate: Model) -> tuple[list[int], list[Steps], list[int]]:
    """The latent variable and the steps of each layer, and the state of Y at each end."""
    assert gate.function is not None
    latents, layers = [], []
    live = [gate.function.root]
    while (top := min(live, key=lambda it: it.level)).children:
        steps, live = next_layer(live, top.level, len(top.children))
        layers.append(steps)
        latents.append(gate.function.diagrams.latent(top))
    return latents, layers, [leaf.value for leaf in live]


def _sort_interchangeable(
    gate: Model, latents: list[int], layers: list[Steps], ranks: Mapping[str, int]
) -> None:
    """Where f is symmetric, take the parents in the network's order, which keeps dependent ones together."""

    def commute(first: Steps, second: Steps) -> bool:
        pairs = list(itertools.combinations(range(len(first[0])), 2))
        return len(first[0]) == len(second[0]) and all(
            second[step[a]][b] == second[step[b]][a] for step in first for a, b in pairs
        )

    def rank(place: int) -> int:
        latent = gate.latents[place]
        parent = latent.when[0][0] if latent.when else latent.parent
        return -1 if parent is None else ranks[gate.parents[parent].name]

    cuts = [k for k in range(1, len(layers)) if not commute(layers[k - 1], layers[k])]
    for start, end in itertools.pairwise([0, *cuts, len(layers)]):
        latents[start:end] = sorted(latents[start:end], key=rank)


def _tests(gate: Model, place: int) -> Iterator[Table]:
    """Whether a rule applies, one test at a time."""
    links = [(gate.output.name, place, k) for k in range(len(gate.latents[place].when) + 1)]
    for k, (parent, state) in enumerate(gate.latents[place].when):
        variable = gate.parents[parent]
        weights = np.full((2, len(variable.states), 2), [ONE, ZERO], dtype=object)
        weights[1, state] = [ZERO, ONE]
        yield Table(*observed((links[k], variable.name, links[k + 1]), weights, {links[0]: 1}))


def closed_tables(
    nodes: Sequence[Node],
    variables: Mapping[str, Variable],
    evidence: Mapping[str, int],
    keep: Collection[str],
    forms: Forms,
    ranks: Mapping[str, int],
) -> list[Table]:
    """Tables for a symbolic query, from nodes that come after their parents.

    A parent that nothing else needs is summed into its local table. What is left is again a gate,
    so the closed forms of single gates carry over: 1 - ∏(1 - a*p) for a noisy-OR.
    """
    uses = Counter(parent for node in nodes for parent in node.parents)
    tables: list[Table] = []
    private: dict[Hashable, Table] = {}  # those with one user and at most one free parent
    for node in nodes:
        gate = node.definition
        if isinstance(gate, Table):
            seen = {name: evidence[name] for name in node.parents if name in evidence}
            table = Table(*observed(gate.variables, gate.weights, seen))
        elif not has_diagram(gate):
            table = tabulated(gate, evidence)
        else:
            gate = _absorbing(gate, private, variables, forms)
            if math.prod(len(it.states) for it in gate.parents if it.name not in evidence) > _FEW_ROWS:
                tables += chained(gate, ranks)
                continue
            table = tabulated(_unspelled(gate), evidence)
        if (
            uses[node.name] == 1
            and len(table.variables) <= 2
            and not (node.name in evidence or node.name in keep)
        ):
            private[node.name] = table
        else:
            tables.append(table)
    return [*private.values(), *tables]


def _absorbing(
    gate: Model, private: dict[Hashable, Table], variables: Mapping[Any, Variable], forms: Forms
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
            if len(columns) > 2 and not gate.calculus.is_max:  # so that the sum of several states cancels
                rows = tuple(tuple(expanded(weight, 40) for weight in row) for row in rows)
            cause = table.variables[0] if table.variables[1:] else None
        parent = None if cause is None else places.setdefault(cause, len(places))
        latents.append(replace(latent, rows=rows, parent=parent))
    return replace(gate, parents=tuple(variables[name] for name in places), latents=tuple(latents))


def _unspelled(gate: Model) -> Model:
    """The gate with its t-norm left abstract, since one that is written out hides what dominates."""
    if gate.calculus.times != TNORM or gate.calculus.is_abstract:
        return gate
    return replace(gate, algebra=Algebra(MAX_TNORM, gate.algebra.assumptions))
