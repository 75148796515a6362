"""Events that see interchangeable causes only through their tally: how many of them are in each state.

Such an event is a flag for each tally. Here it is written as few patterns, each of which is symmetric.
"""

import math
from collections.abc import Callable, Container, Iterator, Sequence
from functools import lru_cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symgates.derive.laws import COMPLEMENT, COUNT, INDEPENDENCE, SIEVE, WITNESSES

Flags = NDArray[np.bool_]
Counts = NDArray[np.intp]  # a row for each tally, and a column for each state
Pool = tuple[int, ...]  # states

LOW_DEGREE = 7  # up to which an author multiplies a polynomial out
_SPARSE = 4  # tallies for each one of an event, from which its complement is the longer
_KEPT = 500  # counts, of the small tallies that every row asks for again


class Pattern(NamedTuple):
    """`times` the weight of each way to put so many causes in each pool. Any other cause may be in any state."""

    times: int
    parts: tuple[tuple[Pool, int], ...]
    law: str

    def ways(self, size: int) -> int:
        ways = 1
        for _, count in self.parts:
            ways, size = ways * math.comb(size, count), size - count
        return ways


class Tallies(NamedTuple):
    """Those of `size` causes over some `states`. With a `cap`, a count that reaches it stands for any larger too.

    A cap is at most size/states, so that some count reaches it.
    """

    size: int
    states: int
    cap: int | None = None

    @property
    def length(self) -> int:
        if self.cap:
            return int((self.cap + 1) ** self.states - self.cap**self.states)
        return math.comb(self.size + self.states - 1, self.size)

    def counts(self) -> Counts:
        """They are shared, and so not to be changed."""
        return _kept(self) if self.length * self.states <= _KEPT else self._listed()

    def _listed(self) -> Counts:
        if self.cap:
            return np.argwhere(np.indices([self.cap + 1] * self.states).max(axis=0) == self.cap)
        counts = np.array([[self.size]])
        for _ in range(self.states - 1):  # the last count is split in two in every way
            splits = counts[:, -1] + 1
            first = np.arange(splits.sum()) - np.repeat(np.cumsum(splits) - splits, splits)
            counts = np.repeat(counts, splits, axis=0)
            counts = np.column_stack([counts[:, :-1], first, counts[:, -1] - first])
        return counts

    def examples(self) -> Counts:
        """Counts that add up to the size: one that has reached the cap takes the other causes."""
        if not self.cap:
            return self.counts()
        counts = self._listed()
        counts[np.arange(len(counts)), counts.argmax(axis=1)] += self.size - counts.sum(axis=1)
        return counts


_kept = lru_cache(maxsize=128)(Tallies._listed)


def added(
    tallies: Tallies,
    event: Flags,
    plain: Container[Pool],
    cost: Callable[[Sequence[Pattern]], tuple[int, int]],
) -> list[Pattern]:
    """The cheapest patterns found that add up to the event: directly, or as 1 less its complement.

    Those of a low degree may be multiplied out in the weight of a `plain` pool.
    """
    if tallies.cap:
        return list(_uncapped(tallies, tallies.cap, event))
    size, states, counts, forms = tallies.size, tallies.states, tallies.counts(), []
    wholes = (0, 1) if _SPARSE * np.count_nonzero(event) > len(event) else (0,)
    for whole, gains in product(wholes, ([1], [size // 2, 1])[: 1 + (states > 2 and size > 3)]):
        patterns = [Pattern(1, (), COMPLEMENT)] * whole
        families: dict[Pool, list[Pattern]] = {}
        for pattern in _peeled(counts, event.astype(np.intp) - whole, gains):
            families.setdefault(_counted_state(pattern, states), []).append(pattern)
        for state, family in families.items():
            others = tuple(other for other in range(states) if other not in state)
            pools = [pool for pool in (state, others) if state and size <= LOW_DEGREE and pool in plain]
            patterns += min([family, *(_sieved(family, pool, size) for pool in pools)], key=cost)
        forms.append(patterns)
    return min(forms, key=lambda form: (cost(form), any(pattern.law == SIEVE for pattern in form)))


def _uncapped(tallies: Tallies, cap: int, event: Flags) -> Iterator[Pattern]:
    """To reach the cap is to have any count, less each lower one. The states with any count are then one pool."""
    times = np.zeros([cap + 1] * tallies.states, np.intp)
    times[tuple(tallies.counts().T)] = event
    for axis in range(tallies.states):
        along = np.moveaxis(times, axis, 0)
        along[:cap] -= along[cap]
    for counts in np.argwhere(times).tolist():
        exact = {(state,): count for state, count in enumerate(counts) if count < cap}
        pool = tuple(state for state, count in enumerate(counts) if count == cap)
        if not exact:
            yield Pattern(1, (), COMPLEMENT)
        elif pool:  # without one, the counts fall short of the size
            rest = tallies.size - sum(exact.values())
            yield _exactly(int(times[tuple(counts)]), [*exact, pool], [*exact.values(), rest])


def _peeled(tallies: Counts, rest: NDArray[np.intp], gains: Sequence[int]) -> Iterator[Pattern]:
    """Patterns that add up to `rest`, which is a number for each tally.

    One that fixes only some counts is taken where it spares more tallies than the first of `gains`, then the next.
    """
    size, states = int(tallies[0].sum()), tallies.shape[1]
    is_mixed = tallies.max(axis=1) < size  # the others are single products, and cost next to nothing
    for fixed, gain in product(range(1, min(states - 1, 3)), gains):
        for exact in combinations(range(states), fixed) if np.count_nonzero(rest) > gain else ():
            shape, pool = [size + 1] * fixed, tuple(state for state in range(states) if state not in exact)
            keys = np.ravel_multi_index(tuple(tallies[:, exact].T), shape)
            low = rest.min(initial=0)
            span = rest.max(initial=0) - low + 1
            seen = np.bincount(keys * span + rest - low, is_mixed, math.prod(shape) * span).reshape(-1, span)
            times = np.where(seen.max(axis=1) - seen[:, -low] > gain, seen.argmax(axis=1) + low, 0)
            rest = rest - times[keys]
            for key in np.flatnonzero(times):
                counts = list(map(int, np.unravel_index(key, shape)))
                yield _exactly(int(times[key]), [*zip(exact), pool], [*counts, size - sum(counts)])
    for times, counts in zip(rest[rest != 0].tolist(), tallies[rest != 0].tolist(), strict=True):
        yield _exactly(times, list(zip(range(states))), counts)


def _exactly(times: int, pools: Sequence[Pool], counts: Sequence[int]) -> Pattern:
    parts = tuple((pool, count) for pool, count in zip(pools, counts, strict=True) if count)
    return Pattern(times, parts, COUNT if parts[1:] else INDEPENDENCE)


def _counted_state(pattern: Pattern, states: int) -> Pool:
    """The state whose count is all that the pattern fixes, if there is one."""
    pools = {pool for pool, _ in pattern.parts}
    for state in range(states):
        if pools <= {(state,), tuple(other for other in range(states) if other != state)}:
            return (state,)
    return ()


def _sieved(family: Sequence[Pattern], pool: Pool, size: int) -> list[Pattern]:
    """Patterns that fix the count of `pool`, multiplied out: exactly r is the sum over k of ±C(k, r) any k."""
    exact = [(pattern.times, dict(pattern.parts).get(pool, 0)) for pattern in family]
    sums = [sum(times * (-1) ** (k + r) * math.comb(k, r) for times, r in exact) for k in range(size + 1)]
    return [Pattern(times, ((pool, k),) * bool(k), SIEVE) for k, times in enumerate(sums) if times]


def covering(tallies: Tallies, event: Flags, sure: Pool) -> Iterator[Pattern]:
    """Patterns within the event whose maximum is its weight. The states in `sure` weigh 1, and are left out.

    Each grows from one tally. It covers every tally that has its factors, since more factors weigh no more.
    """
    size, states, cap, counts = tallies.size, range(tallies.states), tallies.cap or math.inf, tallies.counts()
    pools = [list(pool) for width in reversed(states) for pool in combinations(states, width + 1)]
    doubtful = [state for state in states if state not in sure]
    outside, pending = counts[~event], event.copy()
    lightness = tallies.examples()[:, doubtful].sum(axis=1)

    def grown(tally: Counts) -> Iterator[tuple[Flags, Pattern]]:
        """For each pool, the tally with as many of its causes as can be left to take any state of the pool."""
        for pool in pools:
            least, fixed = tally.copy(), [state for state in states if state not in pool]
            rivals = outside[(outside[:, fixed] == tally[fixed]).all(axis=1)]
            if (tally[fixed] == cap).any() or (rivals >= tally).all(axis=1).any():
                continue
            for state in sorted(pool, key=sure.__contains__):
                least[state] = 0
                least[state] = rivals[(rivals >= least).all(axis=1), state].max(initial=-1) + 1
            covered: Flags = np.all(counts[:, doubtful] >= least[doubtful], axis=1)
            parts: list[tuple[Pool, int]] = [
                ((state,), int(least[state])) for state in doubtful if least[state]
            ]
            if set(pool).isdisjoint(sure) and (spare := size - int(least.sum())):
                covered &= (counts[:, fixed] < cap).all(axis=1) & (
                    counts[:, fixed].sum(axis=1) <= tally[fixed].sum()
                )
                parts.append((tuple(pool), spare))
            is_product = len(parts) == 1 and parts[0][1] == size
            yield covered, Pattern(1, tuple(parts), INDEPENDENCE if is_product else WITNESSES)

    while pending.any():
        lightest = counts[pending][lightness[pending].argmin()]
        options = []
        for covered, pattern in grown(lightest):
            if not (left := np.count_nonzero(pending > covered)):
                yield pattern
                return
            options.append((left, covered, pattern))
        _, covered, pattern = min(options, key=lambda option: option[0])
        pending &= ~covered
        yield pattern
