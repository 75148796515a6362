"""How a gate best lies over a table: which states do nothing, which way the output runs, and who is in which group.

The gate is built once for each shape. To try another order of states, the table is turned instead, so all the
orders are one batch for the optimiser.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import permutations, product
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from symgates.errors import InputError, quietly
from symgates.fit.descent import roughly
from symgates.fit.given import Given
from symgates.fit.losses import squares_of
from symgates.fit.shapes import Pattern, Shape, Turn
from symgates.fit.sources import Numbers
from symgates.fit.surface import Surface, surface_of
from symgates.fit.vectors import Array
from symgates.model.gate import Model
from symgates.read.gate import read_gate
from symgates.read.tables.grids.variables import numbered

Turns = tuple[Turn, ...]  # one for each parent, and then that of the output

_ROWS = 160  # of a larger table, about so many are drawn
_STEPS = 30
_SMALL_BATCH = 3000  # cells
_MOST_CONSTANTS = 12
_PERMUTED = 3  # states, up to which every order is tried
_AGAINST_THE_NAMES = 0.02  # the share of the squares that turning a variable has to gain

score_of = attrgetter("score")


class Placement(NamedTuple):
    """`score` is the rough sum of squares, and a little more for each variable that is `turned` against its names."""

    score: float
    turned: float
    pattern: Pattern
    shape: Shape
    turns: Turns
    values: Mapping[str, float]
    rivals: Sequence[Turns]  # that were tried along with it

    @property
    def point(self) -> Array:
        return np.array(list(self.values.values()))

    def laid_over(self, numbers: Numbers) -> tuple[Model, Given]:
        """The gate over the table's variables, and the table in the gate's order of states."""
        with quietly():
            model = read_gate(self.pattern.keys(self.shape, numbers.variables, self.turns))
        return model, numbers.over(model.variables)


class Screen:
    """Where it `keeps_orders`, constants stay too, and only those variables are turned whose names give no order."""

    def __init__(self, numbers: Numbers, keeps_orders: bool = False) -> None:
        given, variables, self._keeps_orders = numbers.given, numbers.variables, keeps_orders
        self._sizes = tuple(variable.size for variable in variables)
        self._orders = [variable.ascending or tuple(range(variable.size)) for variable in variables]
        self._are_named = [variable.ascending is not None for variable in variables]
        self._table = np.full(self._sizes, np.nan)
        self._table[tuple(given.rows.T)] = given.numbers.T
        self._rising = _ranked(given.rows, given.numbers[list(self._orders[-1])].T, self._sizes)
        rows = np.indices(self._sizes[:-1]).reshape(len(variables) - 1, -1).T
        drawn = np.random.default_rng(0).permutation(len(rows))[: _ROWS * len(rows) // len(given.rows)]
        self._rows = rows[np.sort(drawn)]
        self._leakless: dict[tuple[str, Shape], list[Placement]] = {}  # of the gates with these rows

    def placements(self, pattern: Pattern) -> list[Placement]:
        """The best with the gate's own rows, where parents can take them, and for a graded gate with free rows."""
        # A group that rests high is one of the others, turned.
        groups = list(filter(pattern.rests_low, pattern.tables)) or list(pattern.tables)
        names, count = list(pattern.model.keys.get("constants", ())), len(self._sizes) - 1
        # With k = n a count is another gate of the catalogue, and a threshold is not.
        bounds = range(2, max(3, count + bool(pattern.model.threshold)))
        values = list(product(bounds, repeat=len(names)))[:_MOST_CONSTANTS]
        choices = [()] if self._keeps_orders else [tuple(zip(names, own, strict=True)) for own in values]
        levels, found = len(pattern.tables[groups[0]]), []
        widths = {tuple(size != levels for size in self._sizes[:-1])}
        widths |= {(True,) * count} if levels > 2 and not self._keeps_orders else set()
        for widened in sorted(widths):
            shapes = (Shape((groups[0],) * count, widened, constants) for constants in choices)
            tried = [own for shape in shapes for own in self._grouped(pattern, shape, groups)]
            found += [self._with_leak(self._climbed(min(tried, key=score_of)))] if tried else []
        return found

    def _with_leak(self, best: Placement) -> Placement:
        """A leak can only help, but is slow to find. So the orders that did best without one get a longer search.

        Under max a large leak makes the entries flat, so the search also sets out from the values without one.
        """
        pattern, shape = best.pattern, best.shape
        earlier = self._leakless.setdefault((repr(pattern.tables), shape), [])
        if "leak" not in pattern.model.keys:
            earlier.append(best)
            return best
        if others := sorted({own.turns for own in earlier} - {best.turns}):
            best = self._best(pattern, shape, [best.turns, *others], 4 * _STEPS) or best
        calculus = pattern.model.calculus
        alike = [own for own in earlier if calculus.overlaps and own.pattern.model.calculus == calculus]
        resumed = (self._best(pattern, shape, [own.turns], start=own.values) for own in alike)
        return min([best, *filter(None, resumed)], key=score_of)

    def _grouped(self, pattern: Pattern, shape: Shape, groups: Sequence[str]) -> list[Placement]:
        """One parent at a time changes its group, for as long as that helps. They are never all in one of several."""
        tried: dict[Shape, Placement | None] = {}
        while True:
            for k, group in product(range(len(shape.groups)), groups):
                other = shape._replace(groups=(*shape.groups[:k], group, *shape.groups[k + 1 :]))
                if other not in tried and len(set(other.groups)) >= min(2, len(groups)):
                    tried[other] = self._first(pattern, other)
            found = [own for own in tried.values() if own]
            if not found or (best := min(found, key=score_of)).shape == shape:
                return found
            shape = best.shape

    def _climbed(self, best: Placement) -> Placement:
        """One parent at a time takes another order."""
        pattern, shape, tried = best.pattern, best.shape, {*best.rivals}
        while near := [own for own in self._near(pattern, shape, best.turns) if own not in tried]:
            tried.update(near)
            best = min(best, self._best(pattern, shape, near) or best, key=score_of)
        return best

    def _near(self, pattern: Pattern, shape: Shape, turns: Turns) -> list[Turns]:
        options = enumerate(self._options(pattern, shape, k) for k in range(len(shape.groups)))
        return [(*turns[:k], turn, *turns[k + 1 :]) for k, own in options for turn in own]

    def _first(self, pattern: Pattern, shape: Shape) -> Placement | None:
        """A small batch costs little more than one order, so it takes the neighbours of the likely ones too."""
        likely = list(self._likely(pattern, shape))
        near = list(
            dict.fromkeys(own for turns in likely for own in [turns, *self._near(pattern, shape, turns)])
        )
        return self._best(pattern, shape, near if len(near) * self._table.size <= _SMALL_BATCH else likely)

    def _surface(self, pattern: Pattern, shape: Shape) -> Surface | None:
        """None if the gate has no such shape, or if f does not reach each state of the output."""

        kind, states = (tuple(sorted(shape.groups)), shape.constants), self._sizes[-1]

        def built() -> Surface | None:
            turns = [tuple(range(size)) for size in self._sizes]
            with suppress(InputError), quietly():
                model = read_gate(pattern.keys(shape, numbered(self._sizes), turns))
                if (
                    not model.function
                    or pattern.reached.setdefault(kind, len(model.function.values())) == states
                ):
                    return surface_of(model, self._rows)
            return None

        if pattern.reached.get(kind, states) != states:
            return None
        return pattern.model.remember((shape, self._sizes, self._rows.tobytes()), built)

    def _options(self, pattern: Pattern, shape: Shape, parent: int) -> list[Turn]:
        """The order of the names comes first."""
        order = self._orders[parent]
        if self._keeps_orders and self._are_named[parent]:
            return [order]
        if not shape.widened[parent]:
            return list(permutations(order)) if len(order) <= _PERMUTED else [order, order[::-1]]
        others = [(*order[:k], *order[k + 1 :]) for k in range(len(order))]
        if pattern.rests_low(shape.groups[parent]):
            return [(rest, *active) for rest, active in zip(order, others, strict=True)]
        return [(*active, rest) for rest, active in zip(order, others, strict=True)][::-1]

    def _likely(self, pattern: Pattern, shape: Shape) -> Iterator[Turns]:
        """For each direction of the output: the states as they are named, and ranked by how they raise it."""
        if not (surface := self._surface(pattern, shape)):
            return
        ours = _ranked(
            self._rows, surface.at(surface.region.middle).reshape(self._sizes[-1], -1).T, self._sizes
        )
        options = [self._options(pattern, shape, k) for k in range(len(shape.groups))]
        for step in (1,) if self._keeps_orders and self._are_named[-1] else (1, -1):
            ranked = []
            for k, own in enumerate(options):
                turn = tuple(self._rising[k][::step][rank] for rank in np.argsort(ours[k]))
                if shape.widened[k]:
                    rest = 0 if pattern.rests_low(shape.groups[k]) else -1
                    turn = next((other for other in own if other[rest] == turn[rest]), turn)
                ranked.append(turn if own[1:] else own[0])
            yield (*ranked, self._orders[-1][::step])
            yield (*(own[0] for own in options), self._orders[-1][::step])

    def _best(
        self,
        pattern: Pattern,
        shape: Shape,
        options: Iterable[Turns],
        steps: int = _STEPS,
        start: Mapping[str, float] | None = None,
    ) -> Placement | None:
        """A parameter that the `start` lacks sets out from 0."""
        if not (surface := self._surface(pattern, shape)):
            return None
        options = list(dict.fromkeys(options))
        *turns, outputs = (np.array(own).T for own in zip(*options, strict=True))  # [state, option]
        rows = (turn[states] for turn, states in zip(turns, self._rows.T, strict=True))
        tables = self._table[*rows, outputs[:, None]].reshape(len(surface), -1)
        names = surface.model.parameters
        point = surface.region.middle if start is None else np.array([start.get(name, 0.0) for name in names])
        first = np.repeat(point[:, None], len(options), axis=1)
        points, losses = roughly(surface, squares_of(tables), first, steps)
        turned = np.array(list(map(self._turned, options)))
        scores = losses + turned * (_AGAINST_THE_NAMES * losses + 1e-7)
        best = int(scores.argmin())
        values = dict(zip(names, points[:, best].tolist(), strict=True))
        return Placement(scores[best], turned[best], pattern, shape, options[best], values, options)

    def _turned(self, turns: Turns) -> float:
        """Names that give no order still stand in one, which counts for little."""
        rows = zip(turns, self._orders, self._are_named, strict=True)
        return sum(1 if is_named else 0.01 for turn, order, is_named in rows if turn != order)


def _ranked(rows: Array, table: Array, sizes: Sequence[int]) -> list[list[int]]:
    """The states of each parent, by how high they leave the output on average. `table` is [row, state of Y]."""
    known = ~np.isnan(table)
    means = np.where(known, table, 0).sum(axis=0) / np.maximum(known.sum(axis=0), 1)
    heights = np.where(known, table, means) @ np.linspace(-1, 1, table.shape[1])
    averages = [
        np.bincount(states, heights, size) / np.maximum(np.bincount(states, None, size), 1)
        for states, size in zip(rows.T, sizes, strict=False)
    ]
    return [np.argsort(own.round(12), kind="stable").tolist() for own in averages]
