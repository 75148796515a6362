"""A function of the latent variables at one n: its diagram, and the same diagram as layers."""

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from symgates.automaton.diagram import Diagrams, Node, nodes_of
from symgates.automaton.fold import Layer, unrolled


@dataclass(frozen=True)
class Function:
    """A function of the latent variables. A leaf that holds None is a division by 0."""

    diagrams: Diagrams
    root: Node
    widths: Mapping[int, int]  # the number of states of each latent variable
    _events: dict[Any, Node] = field(default_factory=dict, init=False, compare=False, repr=False)

    @cached_property
    def layers(self) -> list[Layer]:
        """One for each latent variable, from the root on. The last ones lead to the values of f, as places."""
        layers, leaves = unrolled([self.root], self.diagrams.order, self.moves)
        if not layers:
            return []
        last = tuple(tuple(leaves[place].value for place in targets) for targets in layers[-1].moves)
        return [*layers[:-1], Layer(layers[-1].latent, last)]

    def moves(self, level: int, node: Node) -> tuple[Node, ...]:
        """What remains of `node` after each state of the latent variable at `level`."""
        return node.children_at(level, self.widths[self.diagrams.order[level]])

    @cached_property
    def nodes(self) -> list[Node]:
        return nodes_of(self.root)

    @cached_property
    def support(self) -> frozenset[int]:
        """The latent variables that matter."""
        return frozenset(self.diagrams.latent(node) for node in self.nodes if node.children)

    def values(self) -> list[Any]:
        return [node.value for node in self.nodes if not node.children]

    def at(self, states: Mapping[int, int]) -> Any:
        """The value where each latent variable is in the state at that place."""
        current = self.root
        while current.children:
            current = current.children[states[self.diagrams.latent(current)]]
        return current.value

    def map(self, change: Callable[[Any], Any]) -> "Function":
        return Function(self.diagrams, self.diagrams.map(change, self.root, self.nodes), self.widths)

    def events(self, values: Iterable[Any]) -> list[Node]:
        """Where it takes each of the values."""
        values = list(values)
        with self.diagrams.lock:
            if fresh := set(values).difference(self._events):
                self._events.update(dict.fromkeys(fresh, self.diagrams.false) | self._events_at(fresh))
        return list(map(self._events.__getitem__, values))

    def _events_at(self, values: set[Any]) -> dict[Any, Node]:
        """In one pass, in which a node has an event only for the values that it can reach."""
        diagrams, events = self.diagrams, dict[Node, dict[Any, Node]]()
        for node in reversed(self.nodes):
            children = [events[child] for child in node.children]
            events[node] = {
                value: diagrams.node(node.level, [own.get(value, diagrams.false) for own in children])
                for value in set().union(*children)
            }
            if not children and node.value in values:
                events[node][node.value] = diagrams.true
        return events[self.root]

    def witness(self, value: Any) -> dict[int, int]:
        """States of latent variables at which the function takes `value`, whatever the others are."""
        (event,) = self.events([value])
        states = {}
        while event.children:
            state = next(k for k, child in enumerate(event.children) if child is not self.diagrams.false)
            states[self.diagrams.latent(event)] = state
            event = event.children[state]
        return states

    def reordered(self, order: Sequence[int], budget: int) -> "Function":
        """The same function with its layers in another order. Past `budget` nodes it raises `LimitError`."""
        diagrams, built = Diagrams(order, budget), dict[Node, Node]()
        levels = {latent: level for level, latent in enumerate(order)}
        for node in reversed(self.nodes):
            built[node] = diagrams.leaf(node.value or 0)
            for child, states in node.branches().items():
                flags = [diagrams.leaf(int(state in states)) for state in range(len(node.children))]
                test = diagrams.node(levels[self.diagrams.latent(node)], flags)
                built[node] = diagrams.apply(
                    operator.add, built[node], diagrams.apply(operator.mul, test, built[child])
                )
        return Function(diagrams, built[self.root], self.widths)

    def __reduce__(self) -> tuple[Any, ...]:
        """As a flat list, since pickle would recurse once for each layer."""
        places = {node: place for place, node in enumerate(reversed(self.nodes))}
        flat = [(node.level, [places[child] for child in node.children], node.value) for node in places]
        return _restored, (self.diagrams.order, self.diagrams.budget, flat, dict(self.widths))


def _restored(order: Sequence[int], budget: int, flat: list[Any], widths: dict[int, int]) -> Function:
    diagrams, nodes = Diagrams(order, budget), list[Node]()
    for level, children, value in flat:
        nodes.append(
            diagrams.node(level, [nodes[place] for place in children]) if children else diagrams.leaf(value)
        )
    return Function(diagrams, nodes[-1], widths)
