"""A row that stands for several: it has "any" for a parent, or says how many parents are in a state."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence, Sized
from functools import cache
from itertools import combinations_with_replacement, pairwise, starmap
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symgates import limits
from symgates.automaton.fold import commute
from symgates.errors import InputError, LimitError
from symgates.model.gate import Model

_MOST_STATES = 64 * limits.TABLE_ENTRIES  # of parents, in the rows that one row spans


class Count(NamedTuple):
    """So many of the `parents` are in the state at that place."""

    parents: tuple[int, ...]
    state: int
    number: int


# In place of a parent's state: each one that meets all these counts.
Open = frozenset[Count]
ANY: Open = frozenset()

Facts = dict[int, int | Open]  # the place of a state, for the place of a variable; the output comes last


def counted(count: Count) -> Facts:
    return dict.fromkeys(count.parents, frozenset([count]))


def together(first: Facts, second: Facts) -> Facts:
    """What two labels of one row say. Where either is open, both have to hold."""

    def as_open(parent: int, state: int | Open) -> Open:
        return frozenset([Count((parent,), state, 1)]) if isinstance(state, int) else state

    joint = first | second
    for parent in first.keys() & second.keys():
        if not (isinstance(first[parent], int) and isinstance(second[parent], int)):
            joint[parent] = as_open(parent, first[parent]) | as_open(parent, second[parent])
    return joint


def twins(model: Model) -> Iterator[tuple[int, int]]:
    """Parents with one local table that f treats alike. Swapping them may regroup an entry, but keeps its value."""
    for upper, lower in pairwise(model.function.layers if model.function else ()):
        first, second = model.latents[upper.latent], model.latents[lower.latent]
        is_pair = first.rows == second.rows and commute(upper, lower)
        if is_pair and first.parent is not None and second.parent is not None:
            yield first.parent, second.parent


class Spans:
    """The rows of a gate that a printed row stands for.

    Where the whole table is too large, one row serves for all that differ from it by swapping twins.
    """

    def __init__(self, model: Model) -> None:
        self._sizes = model.sizes
        self._kinds = list(range(len(model.parents)))  # twins have the same
        if model.row_count * model.output.size > limits.TABLE_ENTRIES:
            for first, second in twins(model):
                if model.parents[first].states == model.parents[second].states:
                    self._kinds[second] = self._kinds[first]
        self._ways = cache(_ways)

    def rows(self, facts: Mapping[int, int | Open]) -> list[tuple[int, ...]]:
        """The places of the parents' states in each row that the facts allow."""
        states = [facts[parent] for parent in range(len(self._sizes))]
        fixed = tuple([state if isinstance(state, int) else 0 for state in states])
        alike: dict[tuple[int, Open], list[int]] = {}
        for parent, state in enumerate(states):
            if not isinstance(state, int):
                alike.setdefault((self._kinds[parent], state), []).append(parent)
        if not alike:
            return [fixed]
        shapes = [(self._sizes[own[0]], len(own)) for own in alike.values()]
        total = stride = math.prod(math.comb(size + length - 1, length) for size, length in shapes)
        if total > limits.TABLE_ENTRIES or total * len(states) > _MOST_STATES:
            raise LimitError(
                f"the row spans more than {min(total - 1, limits.TABLE_ENTRIES):,} rows of the gate. Check a smaller n."
            )
        rows = np.repeat(np.array(fixed, np.int16)[:, None], total, axis=1)
        for parents, ways in zip(alike.values(), starmap(self._ways, shapes), strict=True):
            stride //= len(ways)
            rows[parents] = ways[np.arange(total) // stride % len(ways)].T
        for count in ANY.union(*(state for _, state in alike)):
            rows = rows[:, (rows[list(count.parents)] == count.state).sum(axis=0) == count.number]
        if not rows.size:
            raise InputError("no row of the gate has these counts. Give the number of its parents with -n.")
        return list(map(tuple, rows.T.tolist()))

    def covered(self, cells: Iterable[tuple[Sequence[Hashable], Hashable]]) -> int:
        """How many entries these serve for. Each has the states of the parents, and that of the output."""
        if len(members := Counter(self._kinds)) == len(self._kinds):
            return len(set(cells))
        tallies = {
            (frozenset(Counter(zip(self._kinds, given, strict=True)).items()), y) for given, y in cells
        }
        orders = math.prod(map(math.factorial, members.values()))
        return sum(orders // math.prod(math.factorial(times) for _, times in tally) for tally, _ in tallies)


def _ways(size: int, length: int) -> NDArray[np.int16]:
    """Those in which so many parents can take their states, whatever their order."""
    return np.array(list(combinations_with_replacement(range(size), length)), np.int16)


def require_checkable(claims: Sized) -> None:
    """Rows may overlap, so a short file could stand for any number of cells."""
    if len(claims) > 2 * limits.TABLE_ENTRIES:
        raise LimitError(
            f"the table stands for more than {2 * limits.TABLE_ENTRIES:,} cells. Check a smaller n."
        )
