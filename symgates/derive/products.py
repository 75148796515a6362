"""Products of whole columns of a graph, with their factors in the order in which an author writes them."""

from collections.abc import Callable, Container
from functools import partial
from itertools import islice

import numpy as np

from symgates.algebra.graph import ONE_NODE, ZERO_NODE, Graph, Nodes, Notes
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import NUMBER, ONE, PARAMETER, Term, joined, operands, subterms
from symgates.derive.columns import distinct_rows


def termwise(graph: Graph, operation: Callable[..., Term], *columns: Nodes) -> Nodes:
    """An operation on terms, once for each distinct set of arguments."""
    args, places = distinct_rows(columns)
    terms = [operation(*map(graph.__getitem__, nodes)) for nodes in zip(*args, strict=True)]
    return graph.nodes(terms)[places]


def factors_of(weight: Term, algebra: Algebra) -> tuple[Term, ...]:
    """It stays whole unless they are all degrees: min(1, 2*a) is a degree, and 2*a need not be."""
    factors = operands(algebra.calculus.times, weight)
    return factors if all(map(algebra.order.is_degree, factors)) else (weight,)


class Products:
    """A product is kept in three parts: what causes have in common, its other bare factors, and its brackets.

    A factor is common if it has no parameter but `shared` ones. Those alone are multiplied as terms, so that
    numbers and powers merge.
    """

    def __init__(self, graph: Graph, algebra: Algebra, shared: Container[Term]) -> None:
        self._graph, self._algebra, self._shared = graph, algebra, shared
        # A node that has none noted counts as a bracket.
        self._parts = [Notes(graph, np.int32) for _ in range(3)]
        self._sorted_leaves = 0

    def __call__(self, first: Nodes, second: Nodes) -> Nodes:
        self._sort_leaves()
        commons, bares, brackets = zip(self._parts_of(first), self._parts_of(second), strict=True)
        parts = self._joined(*commons, self._merged), self._joined(*bares), self._joined(*brackets)
        nodes = self._joined(self._joined(*parts[:2]), parts[2])
        for notes, part in zip(self._parts, parts, strict=True):
            notes[nodes] = part
        return nodes

    def _sort_leaves(self) -> None:
        """Note the parts of each leaf that is new."""
        graph, op = self._graph, self._algebra.calculus.times
        split = (
            partial(operands, op)
            if self._algebra.calculus.multiplies
            else partial(factors_of, algebra=self._algebra)
        )
        while fresh := list(islice(graph.leaves, self._sorted_leaves, None)):
            self._sorted_leaves += len(fresh)
            parts: list[list[list[Term]]] = [[[] for _ in fresh] for _ in self._parts]
            for place, leaf in enumerate(fresh):
                for factor in split(leaf):
                    parts[0 if self._is_common(factor) else 1 + bool(factor.args)][place].append(factor)
            for notes, part in zip(self._parts, parts, strict=True):
                notes[graph.nodes(fresh)] = graph.nodes([joined(op, factors) for factors in part])

    def _is_common(self, factor: Term) -> bool:
        if factor.op == NUMBER and self._algebra.calculus.takes_tnorm:  # which merges only equal numbers
            return factor is ONE or factor in self._shared
        return all(term in self._shared for term in subterms([factor]) if term.op == PARAMETER)

    def _parts_of(self, nodes: Nodes) -> list[Nodes]:
        """A large product stays whole, since it gets a name."""
        common, bare, brackets = (notes[nodes] for notes in self._parts)
        is_whole = (common == ZERO_NODE) | (self._graph.gets_a_name(nodes) & (common != nodes))
        common[is_whole], bare[is_whole], brackets[is_whole] = ONE_NODE, ONE_NODE, nodes[is_whole]
        return [common, bare, brackets]

    def _merged(self, first: Nodes, second: Nodes) -> Nodes:
        nodes = termwise(self._graph, self._algebra.times, first, second)
        self._sorted_leaves = len(self._graph.leaves)  # sorting them one by one would take as long again
        common, bare, brackets = self._parts
        common[nodes], bare[nodes], brackets[nodes] = nodes, ONE_NODE, ONE_NODE
        return nodes

    def _joined(
        self, first: Nodes, second: Nodes, join: Callable[[Nodes, Nodes], Nodes] | None = None
    ) -> Nodes:
        nodes, both = np.where(first == ONE_NODE, second, first), (first != ONE_NODE) & (second != ONE_NODE)
        if both.any():
            pair = first[both], second[both]
            nodes[both] = join(*pair) if join else self._graph.applied(self._algebra.calculus.times, *pair)
        return nodes
