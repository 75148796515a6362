"""Variable elimination, written once over any kind of weight."""

import heapq
import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from symgates.errors import LimitError
from symgates.model.network import Factor
from symgates.networks.domains import Domain

_RECORDING = 4  # times the memory of a query, since the arrays stay and each has its gains
_SECOND_LOOK = 50_000  # entries for each table, from which another order may save more time than it takes
_HOPELESS = 60  # log2 of a table size at which planning stops


class Schedule(NamedTuple):
    """The variables in the order of their elimination, then those that stay. Sizes count entries."""

    order: list[Hashable]
    kept: int
    sizes: Mapping[Hashable, int]
    largest: int
    work: int


def schedule(tables: Sequence[Factor], evidence: Mapping[Any, int], keep: Mapping[Any, int]) -> Schedule:
    """The order for an elimination. `keep` has the sizes of the variables that stay."""
    sizes: dict[Hashable, int] = dict(keep)
    scopes = [[name for name in table.variables if name not in evidence] for table in tables]
    for table in tables:
        sizes.update(zip(table.variables, table.weights.shape, strict=True))
    plan = _greedy(scopes, sizes, keep, by_fill=False)
    if plan.work > _SECOND_LOOK * len(tables):
        return min(plan, _greedy(scopes, sizes, keep, by_fill=True), key=lambda own: own.work)
    return plan


def _greedy(
    scopes: Sequence[Sequence[Hashable]],
    sizes: Mapping[Hashable, int],
    keep: Mapping[Any, int],
    by_fill: bool,
) -> Schedule:
    """Next goes the variable that leaves the smallest table, or `by_fill` the one that joins the fewest strangers."""
    near: dict[Hashable, set[Hashable]] = {name: set() for name in keep}
    for scope in scopes:
        for name in scope:
            near.setdefault(name, set()).update(scope)
    # Whole numbers, so that the running totals are exact and ties fall the same way on every run.
    bits = {name: round(1024 * math.log2(sizes[name])) for name in near}
    cost = {name: sum(map(bits.__getitem__, others)) - bits[name] for name, others in near.items()}

    def fill(name: Hashable) -> tuple[float, int]:
        if len(others := near[name]) > _HOPELESS:
            return math.inf, cost[name]
        return sum(len(others - near[other]) for other in others), cost[name]

    score: Callable[[Hashable], Any] = fill if by_fill else cost.__getitem__
    names = list(near)
    places = {name: place for place, name in enumerate(names)}
    scores = {name: score(name) for name in names if name not in keep}
    heap = [(own, places[name]) for name, own in scores.items()]
    heapq.heapify(heap)
    order = []
    largest = work = math.prod(keep.values())
    while heap and largest < 2**_HOPELESS:
        least, place = heapq.heappop(heap)
        if scores.get(name := names[place]) != least:
            continue
        del scores[name]
        others = near.pop(name)
        size = math.prod(map(sizes.__getitem__, others))
        largest, work = max(largest, size), work + size
        others.discard(name)
        order.append(name)
        for other in others:
            own = near[other]
            own.discard(name)
            fresh = others - own
            own |= fresh
            cost[other] += sum(map(bits.__getitem__, fresh)) - bits[name]
        for other in others:
            if other in scores:
                scores[other] = own_score = score(other)
                heapq.heappush(heap, (own_score, places[other]))
    return Schedule([*order, *keep], len(keep), sizes, largest, work)


# An array over the variables of these ranks, and its number: the tables come first, then the results of steps.
_Part = tuple[list[int], Any, int]


class Elimination:
    """`weights` are those of the kept variables, the last varying fastest, with the `constants` factors apart.

    If it `is_recorded`, it keeps its arrays, so that it can be run `backward`.
    """

    def __init__(
        self,
        tables: Sequence[Factor],
        evidence: Mapping[Any, int],
        plan: Schedule,
        domain: Domain,
        is_recorded: bool = False,
    ) -> None:
        limit = domain.limit // (_RECORDING if is_recorded else 1)
        if plan.work > limit:
            amount = f"{plan.work:,}" if plan.work < 10**12 else "more than a trillion"
            raise LimitError(
                f"the query needs tables of {amount} entries in all, and the limit {domain.name} is "
                f"{limit:,}. {domain.mend}"
            )
        self._tables, self._evidence, self._domain = tables, evidence, domain
        self._sizes = [plan.sizes[name] for name in plan.order]
        self._steps: list[list[_Part]] | None = [] if is_recorded else None
        self._scopes: list[list[int]] = []  # of each table, in the order of its own axes
        self._constants: list[_Part] = []
        ranks, last = {name: rank for rank, name in enumerate(plan.order)}, len(plan.order) - plan.kept
        buckets: list[list[_Part]] = [[] for _ in range(last + 1)]

        def file(scope: list[int], values: Any, number: int) -> None:
            if scope:
                buckets[min(scope[0], last)].append((scope, values, number))
            else:
                self._constants.append(
                    (scope, values[()] if isinstance(values, np.ndarray) else values, number)
                )

        for number, table in enumerate(tables):
            names, values = observed(table.variables, domain.array(table), evidence)
            self._scopes.append(scope := [ranks[name] for name in names])
            ordered = sorted(scope)
            file(
                ordered,
                values if ordered == scope else values.transpose(list(map(scope.index, ordered))),
                number,
            )
        for rank in range(last):
            bucket, buckets[rank] = buckets[rank], []
            scope = sorted({axis for own, _, _ in bucket for axis in own})
            file(scope[1:], domain.total(self._product(bucket, scope)), len(tables) + rank)
        scope = list(range(last, len(self._sizes)))
        unit: Any = np.full(self._sizes[last:] or 1, domain.one, dtype=domain.dtype)
        self.weights = self._product([(scope, unit, -1), *buckets[last]], scope).ravel()
        self.constants = [value for _, value, _ in self._constants]

    @property
    def is_impossible(self) -> bool:
        """Whether the evidence has the weight 0, where weights are numbers."""
        return not (any(self.weights) and all(self.constants))

    def scaled(self, weights: Any) -> Any:
        """An array times the constants."""
        return self._domain.times(*np.array(self.constants, self._domain.dtype)[:, None], weights)

    def _product(self, bucket: list[_Part], scope: list[int]) -> Any:
        sizes = self._sizes
        parts = [
            (
                own,
                values if own == scope else values.reshape([sizes[k] if k in own else 1 for k in scope]),
                number,
            )
            for own, values, number in bucket
        ]
        parts.sort(key=lambda part: part[1].size)
        if self._steps is not None:
            self._steps.append(parts)
        return self._domain.times(*[values for _, values, _ in parts])

    def backward(self, wanted: slice, is_scaled: bool) -> list[Any | None]:
        """For each table, what each `wanted` weight gains from each entry: the ⊕ of all that multiplies the entry.

        Under sum that is the derivative. It has a row for each weight, and is None for a table without a part in
        them. The constants are factors of the weights only if `is_scaled`. At most one variable may be kept.
        """
        assert self._steps is not None
        domain, count = self._domain, len(self._tables)
        seeds: Any = np.full((len(self.weights),) * 2, domain.zero, domain.dtype)
        np.fill_diagonal(seeds, domain.one)
        constants: list[_Part] = [
            (own, np.array([value], domain.dtype), k) for own, value, k in self._constants * is_scaled
        ]
        gains: dict[int, Any] = {}
        self._share(seeds[wanted], constants + self._steps[-1], gains)
        for rank in reversed(range(len(self._steps) - 1)):
            if (gain := gains.pop(count + rank, None)) is not None:
                self._share(gain[:, None], self._steps[rank], gains)
        return [self._as_table(k, gains[k]) if k in gains else None for k in range(count)]

    def _share(self, gain: Any, parts: list[_Part], gains: dict[int, Any]) -> None:
        """Hand the `gain` of a product to its factors, by undoing one multiplication at a time."""
        domain, rows = self._domain, len(gain)
        products = list(accumulate([values for _, values, _ in parts[:-1]], domain.times))
        for scope, values, number in reversed(parts):
            own = gain
            if products:
                before = products.pop()
                own = domain.contracted(gain, before, values.shape)
                gain = domain.contracted(gain, values, before.shape)
            if own.shape[1:] != values.shape:  # it is the same all along some axes
                own, same = np.empty((rows, *values.shape), domain.dtype), own
                own[...] = same
            gains[number] = own.reshape(rows, *[self._sizes[rank] for rank in scope])

    def _as_table(self, number: int, gain: Any) -> Any:
        """In the order of the table's own entries, with zero for those that the evidence rules out."""
        table, scope = self._tables[number], self._scopes[number]
        if scope != (ordered := sorted(scope)):
            gain = gain.transpose(0, *[1 + ordered.index(rank) for rank in scope])
        if len(scope) < len(table.variables):
            whole: Any = np.full((len(gain), *table.weights.shape), self._domain.zero, self._domain.dtype)
            observed((None, *table.variables), whole, self._evidence)[1][...] = gain
            gain = whole
        return gain.reshape(len(gain), -1)


def observed(
    names: tuple[Hashable, ...], values: Any, evidence: Mapping[Any, int]
) -> tuple[tuple[Hashable, ...], Any]:
    """The slice of an array at the evidence, with the variables that are left."""
    left = tuple([name for name in names if name not in evidence])
    if len(left) == len(names):
        return names, values
    return left, values[(*[evidence.get(name, slice(None)) for name in names], ...)]
