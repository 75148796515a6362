"""Variable elimination, written once over any kind of weight."""

import heapq
import math
from collections.abc import Hashable, Mapping, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from symgates.errors import LimitError
from symgates.model.network import Factor
from symgates.networks.domains import Domain

_HOPELESS = 60  # log2 of a table size at which planning stops


class Schedule(NamedTuple):
    """The variables in the order of their elimination, then those that stay. Sizes count entries."""

    order: list[Hashable]
    kept: int
    sizes: Mapping[Hashable, int]
    largest: int
    work: int


def schedule(tables: Sequence[Factor], evidence: Mapping[Any, int], keep: Mapping[Any, int]) -> Schedule:
    """Greedily, the variable that leaves the smallest table. `keep` has the sizes of those that stay."""
    sizes: dict[Hashable, int] = dict(keep)
    near: dict[Hashable, set[Hashable]] = {name: set() for name in keep}
    for table in tables:
        scope = [name for name in table.variables if name not in evidence]
        sizes.update(zip(table.variables, table.weights.shape, strict=True))
        for name in scope:
            near.setdefault(name, set()).update(scope)
    # Whole numbers, so that the running totals are exact and ties fall the same way on every run.
    bits = {name: round(1024 * math.log2(sizes[name])) for name in near}
    cost = {name: sum(map(bits.__getitem__, others)) - bits[name] for name, others in near.items()}
    names = list(near)
    places = {name: place for place, name in enumerate(names)}
    heap = [(cost[name], places[name]) for name in names if name not in keep]
    heapq.heapify(heap)
    order = []
    largest = work = math.prod(keep.values())
    while heap and largest < 2**_HOPELESS:
        score, place = heapq.heappop(heap)
        name = names[place]
        if name not in near or score != cost[name]:
            continue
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
            if other not in keep:
                heapq.heappush(heap, (cost[other], places[other]))
    return Schedule([*order, *keep], len(keep), sizes, largest, work)


def eliminate(
    tables: Sequence[Factor], evidence: Mapping[Any, int], plan: Schedule, domain: Domain
) -> tuple[list[Any], list[Any]]:
    """The weights of the kept variables, the last varying fastest, and the constant factors apart."""
    if plan.work > domain.limit:
        amount = f"{plan.work:,}" if plan.work < 10**12 else "more than a trillion"
        raise LimitError(
            f"the query needs tables of {amount} entries in all, and the limit {domain.name} is "
            f"{domain.limit:,}. {domain.mend}"
        )
    ranks = {name: rank for rank, name in enumerate(plan.order)}
    sizes = [plan.sizes[name] for name in plan.order]
    last = len(plan.order) - plan.kept
    buckets: list[list[tuple[list[int], Any]]] = [[] for _ in range(last + 1)]
    constants = []

    def file(scope: list[int], values: Any) -> None:
        if scope:
            buckets[min(scope[0], last)].append((scope, values))
        else:
            constants.append(values[()] if isinstance(values, np.ndarray) else values)

    def product(bucket: list[tuple[list[int], Any]], scope: list[int]) -> Any:
        arrays = [
            values if own == scope else values.reshape([sizes[axis] if axis in own else 1 for axis in scope])
            for own, values in bucket
        ]
        return domain.times(*sorted(arrays, key=attrgetter("size")))

    for table in tables:
        names, values = observed(table.variables, domain.array(table), evidence)
        scope = [ranks[name] for name in names]
        ordered = sorted(scope)
        file(ordered, values if ordered == scope else values.transpose(list(map(scope.index, ordered))))
    for rank in range(last):
        bucket, buckets[rank] = buckets[rank], []
        scope = sorted({axis for own, _ in bucket for axis in own})
        file(scope[1:], domain.total(product(bucket, scope)))
    if not plan.kept:
        return [domain.one], constants
    scope = list(range(last, len(sizes)))
    unit: Any = np.full(sizes[last:], domain.one, dtype=domain.dtype)
    return list(product([(scope, unit), *buckets[last]], scope).flat), constants


def observed(
    names: tuple[Hashable, ...], values: Any, evidence: Mapping[Any, int]
) -> tuple[tuple[Hashable, ...], Any]:
    """The slice of an array at the evidence, with the variables that are left."""
    left = tuple([name for name in names if name not in evidence])
    if len(left) == len(names):
        return names, values
    return left, values[(*[evidence.get(name, slice(None)) for name in names], ...)]
