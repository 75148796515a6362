"""Reduced decision diagrams: a function of the latent variables, with equal remainders merged."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import count
from threading import RLock
from typing import Any

from symgates import limits
from symgates.automaton.fold import State, unrolled
from symgates.errors import LimitError

Operator = Callable[[Any, Any], Any]


class Node:
    """A test of the variable at `level`, with a child for each state, or a leaf that holds a `value`."""

    __slots__ = ("children", "level", "value")

    def __init__(self, level: float, children: tuple["Node", ...] = (), value: Any = None) -> None:
        self.level = level
        self.children = children
        self.value = value

    def children_at(self, level: float, width: int) -> tuple["Node", ...]:
        """What remains after each state of the variable at `level`, which a deeper node ignores."""
        return self.children if self.level == level else (self,) * width

    def branches(self) -> dict["Node", tuple[int, ...]]:
        """Each distinct child, with the states that lead to it."""
        found: dict[Node, tuple[int, ...]] = {}
        for state, child in enumerate(self.children):
            found[child] = (*found.get(child, ()), state)
        return found


class Diagrams:
    """A store in which equal functions are one node. `order` lists the latent variable of each layer."""

    def __init__(self, order: Sequence[int], budget: int = limits.DIAGRAM_NODES) -> None:
        self.order = tuple(order)
        self.budget = budget
        self.lock = RLock()  # for whoever adds nodes once a gate holds the store
        self._nodes: dict[Hashable, Node] = {}
        self._results: dict[Operator, dict[tuple[Node, Node], Node]] = {}
        self.false, self.true = self.leaf(0), self.leaf(1)

    def __len__(self) -> int:
        return len(self._nodes)

    def latent(self, node: Node) -> int:
        """The latent variable that `node` tests."""
        return self.order[int(node.level)]

    def leaf(self, value: Any) -> Node:
        # 4/2 may serve as a place
        value = value.numerator if getattr(value, "denominator", 0) == 1 else value
        return self._nodes.get(value) or self._keep(value, Node(math.inf, (), value))

    def node(self, level: float, children: Sequence[Node]) -> Node:
        if children.count(children[0]) == len(children):
            return children[0]
        key = (level, tuple(children))
        return self._nodes.get(key) or self._keep(key, Node(*key))

    def _keep(self, key: Hashable, node: Node) -> Node:
        if len(self._nodes) >= self.budget:
            raise _too_large()
        self._nodes[key] = node
        return node

    def apply(self, operator: Operator, a: Node, b: Node) -> Node:
        """The pointwise `operator` of two functions. Results are kept, so pass the same object each time."""
        return self._apply(operator, a, b, self._results.setdefault(operator, {}))

    def map(self, function: Callable[[Any], Any], root: Node, nodes: Sequence[Node] = ()) -> Node:
        """`nodes` are `nodes_of(root)`, if the caller has them."""
        made: dict[Node, Node] = {}
        for node in reversed(nodes or nodes_of(root)):
            children = [made[child] for child in node.children]
            made[node] = self.node(node.level, children) if children else self.leaf(function(node.value))
        return made[root]

    def unrolled(
        self,
        start: State,
        levels: Sequence[int],
        step: Callable[[int, State], Iterable[State]],
        output: Callable[[State], Any],
    ) -> Node:
        """The function of an automaton that reads the variables at `levels`. `step` is that of `fold.unrolled`."""
        steps = count()

        def counted(place: int, state: State) -> Iterable[State]:
            if next(steps) > 4 * self.budget:
                raise _too_large()
            return step(place, state)

        layers, ends = unrolled([start], levels, counted)
        nodes = [self.leaf(output(end)) for end in ends]
        for level, moves in reversed(layers):
            nodes = [self.node(level, [nodes[target] for target in targets]) for targets in moves]
        return nodes[0]

    def restricted(self, root: Node, states: Mapping[float, int]) -> Node:
        """What remains of a function once the variables at some levels are in these `states`."""
        remains: dict[Node, Node] = {}
        for node in reversed(nodes_of(root)):
            children = [remains[child] for child in node.children]
            if node.level in states:
                remains[node] = children[states[node.level]]
            else:
                remains[node] = self.node(node.level, children) if children else node
        return remains[root]

    def copy(self, root: Node) -> Node:
        """The function of another store that has the same order."""
        return self.map(lambda value: value, root)

    def forget(self) -> None:
        """Drop the results of `apply`. The nodes stay."""
        self._results.clear()

    def _apply(self, operator: Operator, a: Node, b: Node, known: dict[tuple[Node, Node], Node]) -> Node:
        """With a stack of its own, since a diagram is as deep as the gate has parents."""
        pending = [(a, b)]
        while pending:
            pair = left, right = pending.pop()
            if pair in known:
                continue
            if left.level < right.level:
                level, pairs = left.level, [(child, right) for child in left.children]
            elif right.level < left.level:
                level, pairs = right.level, [(left, child) for child in right.children]
            elif left.children:
                level, pairs = left.level, list(zip(left.children, right.children, strict=True))
            else:
                known[pair] = self.leaf(operator(left.value, right.value))
                continue
            children: list[Any] = list(map(known.get, pairs))
            if None in children:
                pending += [pair, *reversed(pairs)]
            else:
                known[pair] = self.node(level, children)
                if len(known) > 4 * self.budget:
                    raise _too_large()
        return known[a, b]


def _too_large() -> LimitError:
    return LimitError(
        f"its decision diagram passes the limit of {limits.DIAGRAM_NODES:,} nodes. "
        "Use fewer parents or states, or a function that needs to remember less."
    )


def nodes_of(*roots: Node) -> list[Node]:
    """Every node under the roots, from the top layer to the leaves, in the same order on every run."""
    found = list(dict.fromkeys(roots))
    seen = set(found)
    for node in found:
        for child in node.children:
            if child not in seen:
                seen.add(child)
                found.append(child)
    return sorted(found, key=lambda node: node.level)
