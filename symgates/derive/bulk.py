"""Columns of a graph as a semiring, for gates whose causes share nothing.

There no weight cancels or dominates that of another cause. All that is left to simplify is the units 0 and 1,
and the weights within one row of a local table, so no entry has to be looked at on its own.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Iterable, Sequence
from functools import partial, reduce

import numpy as np

from symgates.algebra.arithmetic import multiply, subtract
from symgates.algebra.calculi import Calculus
from symgates.algebra.graph import DIFFERENCE, ONE_NODE, ZERO_NODE, Graph, Nodes, Notes
from symgates.algebra.semiring import Moves, Semiring
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import MAX, ONE, SUM, Term, number
from symgates.derive.columns import distinct_rows
from symgates.derive.products import Products, termwise

MOST_STATES = 60  # of one layer, each of which takes a bit

Finish = Callable[[list[Term]], list[Term]]


class Numbered(ABC):
    """A weight is an array of numbers that stand for values. Those of 0 and 1 are 0 and 1."""

    @abstractmethod
    def leaves(self, weights: Iterable[Term]) -> Nodes:
        """The number of each local weight."""

    @abstractmethod
    def _mixed(self, weights: list[int], children: list[Nodes]) -> Nodes:
        """⊕ of each weight ⊗ its column of children."""

    def _kept(self, child: Nodes) -> Nodes:
        """A column whose weight is 1."""
        return child

    def mix_layer(self, row: Sequence[Nodes], moves: Moves, after: Sequence[Nodes]) -> Sequence[Nodes]:
        """Each weight has an item for each row of a local table, and the results one for each such row and value."""
        targets, values, parts = np.array(moves), np.asarray(after), []
        for weights in np.transpose(row):
            (states,) = weights.nonzero()
            children = [values[targets[:, state]].ravel() for state in states]
            mixed = (
                self._kept(children[0])
                if len(states) == 1
                else self._mixed(weights[states].tolist(), children)
            )
            parts.append(mixed.reshape(len(targets), -1))
        return np.hstack(parts)  # type: ignore[return-value]


class Bulk(Numbered, Semiring[Nodes]):
    """The numbers are nodes of a graph, and arrays broadcast. `finished` brings local weights into their last form."""

    zero, one = np.array(ZERO_NODE), np.array(ONE_NODE)

    def __init__(self, algebra: Algebra, finished: Finish, shared: Container[Term], is_table: bool) -> None:
        self.graph = Graph()
        self._products = Products(self.graph, algebra, shared)
        self._algebra, self._finished = algebra, finished
        # One long entry names its parts, and comes out no shorter in complements.
        self._seeks_complements = is_table and algebra.calculus.subtracts
        self._complemented = Notes(self.graph, np.int32)  # the a of a node 1 - a

    def leaves(self, weights: Iterable[Term]) -> Nodes:
        return self.graph.nodes(self._finished(list(weights)))

    def monomials(self, coefficients: Nodes, factors: Sequence[Term], powers: Sequence[Nodes]) -> Nodes:
        """Each coefficient times the factors, which have a column of powers each. They are in order, and none merge."""

        def join(a: Nodes, b: Nodes) -> Nodes:
            return _paired(
                a, b, ONE_NODE, ZERO_NODE, partial(self.graph.applied, self._algebra.calculus.times)
            )

        def power(factor: Term, count: int) -> Term:
            return self._algebra.times(ONE, *[factor] * count)

        return join(coefficients, self._gathered(power, join, factors, powers))

    def _gathered(
        self,
        power: Callable[[Term, int], Term],
        join: Callable[[Nodes, Nodes], Nodes],
        factors: Sequence[Term],
        powers: Sequence[Nodes],
    ) -> Nodes:
        """In halves, each of which is made once."""
        powers, places = distinct_rows(powers)
        if len(factors) == 1:
            return self.leaves(power(factors[0], count) for count in powers[0].tolist())[places]
        halves = slice(len(factors) // 2), slice(len(factors) // 2, None)
        return join(*(self._gathered(power, join, factors[half], powers[half]) for half in halves))[places]

    def plus(self, *weights: Nodes) -> Nodes:
        absorbing = ONE_NODE if self._algebra.calculus.overlaps else None
        return reduce(lambda a, b: _paired(a, b, ZERO_NODE, absorbing, self._sum), weights)

    def times(self, *weights: Nodes) -> Nodes:
        """In halves, so that only the last step is as large as the table."""
        if len(weights) == 1:
            return weights[0]
        halves = self.times(*weights[: len(weights) // 2]), self.times(*weights[len(weights) // 2 :])
        return _paired(*halves, ONE_NODE, ZERO_NODE, self._product)

    def minus(self, a: Nodes, b: Nodes) -> Nodes:
        a, b = np.broadcast_arrays(a, b)
        result = np.where(a == b, ZERO_NODE, a)
        pending = (b != ZERO_NODE) & (a != b)
        leaves = self.graph.is_leaf[a] & self.graph.is_leaf[b] & pending
        if leaves.any():
            result[leaves] = termwise(self.graph, subtract, a[leaves], b[leaves])
        twice = (a == ONE_NODE) & (self._complemented[b] > 0)
        result[twice] = self._complemented[b[twice]]
        pending &= ~(leaves | twice)
        result[pending] = fresh = self.graph.applied(DIFFERENCE, a[pending], b[pending])
        self._complemented[fresh] = np.where(a[pending] == ONE_NODE, b[pending], 0)
        return result

    def shorter(self, *forms: Nodes) -> Nodes:
        return reduce(lambda a, b: np.where(self.graph.sizes[b] < self.graph.sizes[a], b, a), forms)

    def finished(self, entries: Nodes) -> Nodes:
        return entries

    def _mixed(self, weights: list[int], children: list[Nodes]) -> Nodes:
        """Equal children are weighed once, so that a cause which makes no difference drops out."""
        children, places = distinct_rows(children)
        shares = []
        for state, child in enumerate(children):
            alike = reduce(np.add, [(child == other) << bit for bit, other in enumerate(children)])
            shares.append(np.where(alike == 1 << state, weights[state], ZERO_NODE))
            if (leads := (alike > 1 << state) & (alike & (1 << state) - 1 == 0)).any():
                groups, kinds = np.unique(alike[leads], return_inverse=True)
                shares[-1][leads] = np.array([self._total(weights, group) for group in groups.tolist()])[
                    kinds
                ]
        factors = np.array(shares), np.array(children)
        mixed = self.plus(*self.times(*factors))
        if self._seeks_complements:
            self._as_complements(mixed, *factors)
        return mixed[places]

    def _total(self, weights: list[int], group: int) -> int:
        """⊕ of the weights whose bits are in `group`."""
        members = [self.graph[weight] for bit, weight in enumerate(weights) if group >> bit & 1]
        return (
            ONE_NODE if len(members) == len(weights) else int(self.leaves([self._algebra.plus(*members)])[0])
        )

    def _as_complements(self, mixed: Nodes, shares: Nodes, children: Nodes) -> None:
        """(1 - w) + w*v is also 1 - w*(1 - v), which is shorter where v is a complement itself."""
        is_open = (shares != ZERO_NODE) & (children != ONE_NODE)
        (chosen,) = ((is_open.sum(axis=0) == 1) & (children == ONE_NODE).any(axis=0)).nonzero()
        if not len(chosen):
            return
        state = is_open[:, chosen].argmax(axis=0)
        failure = self.times(shares[state, chosen], self.minus(self.one, children[state, chosen]))
        mixed[chosen] = self.shorter(mixed[chosen], self.minus(self.one, failure))

    def _sum(self, a: Nodes, b: Nodes) -> Nodes:
        return self.graph.applied(self._algebra.calculus.plus, a, b)

    def _product(self, a: Nodes, b: Nodes) -> Nodes:
        return self._products(a, b)


class _Lukasiewicz(Bulk):
    """max(0, a + max(0, b) - 1) = max(0, a + b - 1), since a ≤ 1. So an entry is floored once, at the end.

    A product stays a plain sum while it grows, and counts the 1s that it owes.
    """

    def __init__(self, algebra: Algebra, finished: Finish, shared: Container[Term], is_table: bool) -> None:
        super().__init__(algebra, finished, shared, is_table)
        self._owed, self._may_be_negative = Notes(self.graph, np.int32), Notes(self.graph, np.bool_)

    def monomials(self, coefficients: Nodes, factors: Sequence[Term], powers: Sequence[Nodes]) -> Nodes:
        """c ⊗ a ⊗ a ⊗ b is 2*a + b - (3 - c)."""

        def join(a: Nodes, b: Nodes) -> Nodes:
            return _paired(a, b, ZERO_NODE, None, partial(self.graph.applied, SUM))

        sums = self._gathered(lambda factor, count: multiply(number(count), factor), join, factors, powers)
        degrees = np.sum(powers, axis=0)
        counts = self.graph.nodes(map(number, range(degrees.max() + 1)))[degrees]
        debts = termwise(self.graph, subtract, counts, coefficients)
        nodes, owing = np.where(degrees > 0, sums, coefficients), (degrees > 0) & (debts != ZERO_NODE)
        nodes[owing] = self.graph.applied(DIFFERENCE, sums[owing], debts[owing])
        self._may_be_negative[nodes[owing]] = True
        return nodes

    def finished(self, entries: Nodes) -> Nodes:
        entries = np.array(entries)
        low = self._may_be_negative[entries]
        entries[low] = self.graph.applied(MAX, np.full(low.sum(), ZERO_NODE), self._paid(entries[low]))
        return entries

    def _sum(self, a: Nodes, b: Nodes) -> Nodes:
        nodes = self.graph.applied(MAX, self._paid(a), self._paid(b))
        self._may_be_negative[nodes] = self._may_be_negative[a] & self._may_be_negative[b]
        return nodes

    def _product(self, a: Nodes, b: Nodes) -> Nodes:
        nodes = self.graph.applied(SUM, a, b)
        self._owed[nodes], self._may_be_negative[nodes] = 1 + self._owed[a] + self._owed[b], True
        return nodes

    def _paid(self, nodes: Nodes) -> Nodes:
        owed, nodes = self._owed[nodes], nodes.copy()
        amounts, places = np.unique(owed[owed > 0], return_inverse=True)
        numbers = self.graph.nodes(map(number, amounts.tolist()))[places]
        nodes[owed > 0] = self.graph.applied(DIFFERENCE, nodes[owed > 0], numbers)
        return nodes


def bulk_of(calculus: Calculus) -> type[Bulk] | None:
    """None for a t-norm that repeats its arguments when it is written out."""
    if calculus.written_tnorm is None:
        return Bulk
    return _Lukasiewicz if calculus.adds else None


def _paired(
    a: Nodes, b: Nodes, unit: int, absorbing: int | None, operation: Callable[[Nodes, Nodes], Nodes]
) -> Nodes:
    a, b = (a, b) if a.shape == b.shape else np.broadcast_arrays(a, b)
    result, pending = np.where(a == unit, b, a), (a != unit) & (b != unit)
    if absorbing is not None:
        absorbed = (a == absorbing) | (b == absorbing)
        result[absorbed] = absorbing
        pending &= ~absorbed
    if pending.any():
        result[pending] = operation(a[pending], b[pending])
    return result
