"""A network as the engine sees it, and a question put to it."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from symgates.algebra.calculi import Calculus
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import NUMBER, PARAMETER, Term, parameters_of, subterms
from symgates.model.gate import Model
from symgates.model.settings import Settings
from symgates.model.variables import NameIndex, Variable


@dataclass(frozen=True, eq=False)
class Factor:
    """An array of terms with an axis for each variable. A node's own variable comes last."""

    variables: tuple[Hashable, ...]
    weights: Any
    converted: dict[str, Any] = field(default_factory=dict)  # the same array in each kind of number

    @classmethod
    def of(cls, variables: Iterable[Hashable], weights: Any) -> "Factor":
        return cls(tuple(variables), np.asarray(weights, dtype=object))

    @cached_property
    def is_numeric(self) -> bool:
        return all(weight.op == NUMBER for weight in self.weights.flat)

    @property
    def signature(self) -> Hashable:
        return self.variables, tuple(self.weights.flat)


@dataclass(frozen=True)
class Unread:
    """In the keys of another tool's network, it stands for the table of a node such as a decision."""

    kind: str


@dataclass(frozen=True, eq=False)
class Node:
    """A variable with its table or its gate, whose parents and output are the network's own variables."""

    variable: Variable
    parents: tuple[str, ...]
    definition: Factor | Model
    before_set: Factor | Model | None = None  # the network's. In a table, None stands for "rest"
    unread: str = ""  # what it is, if it has no table that can be read. A uniform row then stands in

    @property
    def typed(self) -> Factor | Model:
        return self.before_set or self.definition

    @property
    def name(self) -> str:
        return self.variable.name

    @cached_property
    def weights(self) -> set[Term]:
        """The distinct terms that define the node."""
        gate = self.definition
        if isinstance(gate, Factor):
            return set(gate.weights.flat)
        return {*gate.local_weights, *(gate.formula or ())}

    @cached_property
    def is_numeric(self) -> bool:
        return not any(term.op == PARAMETER for term in subterms(self.weights))

    @property
    def signature(self) -> Hashable:
        gate = self.definition
        if isinstance(gate, Factor):
            return self.variable, self.parents, gate.signature, self.unread
        rule = tuple(gate.function.layers) if gate.function else gate.formula
        return self.variable, self.parents, gate.sources, rule, gate.threshold


@dataclass(frozen=True, eq=False)
class Net:
    """Either `nodes`, with parents before their children, or one `joint` table over all the variables."""

    name: str
    algebra: Algebra
    variables: Mapping[str, Variable]
    nodes: Mapping[str, Node]
    joint: Factor | None = None
    latex: Mapping[str, str] = field(default_factory=dict)  # parameters' own LaTeX
    settings: Settings = field(default_factory=Settings)
    joint_before_set: Factor | None = None
    # its file, with the gates of other files written in
    keys: Mapping[str, Any] = field(default_factory=dict)

    @property
    def calculus(self) -> Calculus:
        return self.algebra.calculus

    @cached_property
    def parents(self) -> dict[str, tuple[str, ...]]:
        return {name: node.parents for name, node in self.nodes.items()}

    @cached_property
    def unread(self) -> dict[str, str]:
        return {name: node.unread for name, node in self.nodes.items() if node.unread}

    @cached_property
    def parameters(self) -> list[str]:
        weights = [weight for node in self.nodes.values() for weight in node.weights]
        return parameters_of(*weights, *(self.joint.weights.flat if self.joint else ()))

    @cached_property
    def signature(self) -> Hashable:
        """All that an answer can show, so that networks with one signature are the same network."""
        weights = self.joint.signature if self.joint else tuple(own.signature for own in self.nodes.values())
        heading = self.name, self.calculus, tuple(self.algebra.assumptions), frozenset(self.latex.items())
        return heading, tuple(self.variables.values()), weights

    def variable(self, name: object) -> Variable:
        return self.variables[self._index.names[self._index.index(name, "variable")]]

    def find(self, name: object) -> Variable | None:
        return None if self._index.find(name) is None else self.variable(name)

    @cached_property
    def _index(self) -> NameIndex:
        return NameIndex(self.variables)


@dataclass(frozen=True)
class Question:
    """The weights of `targets` together with `evidence`. Each proposition is one more deterministic node."""

    targets: tuple[Variable, ...]
    evidence: Mapping[str, int] = field(default_factory=dict)
    propositions: tuple[Node, ...] = ()
    claim: str | None = None  # the proposition that is asked for; its node is then the one target
    given: tuple[tuple[Variable, int] | str, ...] = ()  # the evidence as stated: observations, propositions


def ancestry(parents: Mapping[str, tuple[str, ...]], names: Iterable[str]) -> list[str]:
    """`names` with all their ancestors."""
    found = dict.fromkeys(names)
    pending = list(found)
    for name in pending:
        for parent in parents[name]:
            if parent not in found:
                found[parent] = None
                pending.append(parent)
    return pending


def boundary(parents: Mapping[str, tuple[str, ...]], starts: Collection[str], others: set[str]) -> set[str]:
    """Those of `others` that the moral graph of all their ancestors joins to `starts` by way of no other."""
    families: dict[str, list[str]] = defaultdict(list)
    for name in ancestry(parents, [*starts, *others]):
        for member in (name, *parents[name]):
            families[member].append(name)
    reached, pending, opened = set(starts), list(starts), set()
    while pending:
        for child in families[pending.pop()]:
            if child not in opened:
                opened.add(child)
                fresh = {child, *parents[child]} - reached
                reached |= fresh
                pending += fresh - others
    return reached & others
