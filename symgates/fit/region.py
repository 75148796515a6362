"""The values that a gate allows its parameters, for optimisers in floats and for results in exact numbers."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from symgates.algebra.arithmetic import subtract
from symgates.algebra.relations import Relation
from symgates.algebra.terms import Rational, number, parameter
from symgates.fit.vectors import Array, Vector
from symgates.model.gate import Model

if TYPE_CHECKING:
    from symgates.algebra.solver import Problem

Values = Sequence[Rational]  # one for each parameter

_APART = 1e-6  # what stands between the sides of a strict inequality
_DECIMALS, _RARE_DECIMALS, _RARE = 6, 10, 1e-4
_SHRINKINGS = (1, 0.75, 0.5, 0.3, 0.1)
_NEAR = [Fraction(1, 10**power) for power in (6, 5, 3)]


class Box(NamedTuple):
    low: Array
    high: Array

    def holding(self, place: int, low: float, high: float) -> "Box":
        """With other bounds for one parameter."""
        box = Box(self.low.copy(), self.high.copy())
        box.low[place], box.high[place] = low, high
        return box


class Region:
    """Each assumption has a slack, which is at least 0 where it holds. An equation has two."""

    def __init__(self, model: Model) -> None:
        self.names, algebra = model.parameters, model.algebra
        self.relations = [relation.map(algebra.spell).ascending() for relation in algebra.assumptions]
        bounds = [relation for relation in self.relations if relation.op != "!="]
        bounds += [Relation(high, op, low) for low, op, high in bounds if op == "=="]
        self._slacks = Vector([subtract(high, low) for low, _, high in bounds], self.names)
        self.is_equation = np.array([op == "==" for _, op, _ in bounds], bool)  # for each slack
        self._margins = np.array([_APART * (op == "<") for _, op, _ in bounds])[:, None]
        ranges = np.array([algebra.assumptions.range_of(parameter(name)) for name in self.names], float)
        self.box = Box(*ranges.reshape(-1, 2).T)

    @property
    def is_box(self) -> bool:
        return not len(self._slacks)

    def starts(self, count: int) -> Array:
        """One near the middle, and others from a fixed seed. No two parameters are equal, which could be a saddle."""
        low, high = (bound[:, None] for bound in self.box)
        shares = np.random.default_rng(0).uniform(0.05, 0.95, (count, len(low))).T
        shares[:, 0] = 0.35 + shares[:, 0] / 10
        # Most assumptions bound a sum of weights, and a start that breaks one tells little.
        options = np.array([low + shares * scale * (high - low) for scale in _SHRINKINGS])
        chosen = np.array(list(map(self.nearly_allows, options))).argmax(axis=0)
        return np.asarray(options[chosen, :, np.arange(count)].T)

    @cached_property
    def middle(self) -> Array:
        """The first of the starts. It is shared, and so not to be changed."""
        return self.starts(1)[:, 0]

    def slacks(self, points: Array) -> Array:
        return np.asarray(self._slacks(points) - self._margins)

    def normals(self, point: Array) -> Array:
        return self._slacks.jacobian(point)

    def penalty(self, points: Array) -> tuple[Array, Array]:
        """The squares of what the assumptions miss by, and their gradient."""
        misses = np.minimum(self.slacks(points), 0)
        return (misses**2).sum(axis=0), self._slacks.pulled_back(points, 2 * misses)

    def nearly_allows(self, points: Array) -> Array:
        return np.asarray((self._slacks(points) >= -1e-10).all(axis=0))

    def allows(self, values: Values) -> bool:
        point = dict(zip(self.names, values, strict=True))
        return all(0 <= value <= 1 for value in values) and all(own.holds_at(point) for own in self.relations)

    def allowed_near(self, point: Array) -> Values | None:
        """Exact values, where rounding a point would break an assumption. The solver finds them."""
        from symgates.algebra.solver import Problem

        centre = [
            round(Fraction(own), _RARE_DECIMALS if min(own, 1 - own) < _RARE else _DECIMALS)
            for own in point.tolist()
        ]
        kept = [
            Relation(parameter(name), "==", number(value))
            for name, value in zip(self.names, centre, strict=True)
        ]
        for reach in _NEAR:
            problem = Problem(self.relations)
            for symbol, _, value in kept:
                problem.require(Relation(symbol, ">=", number(value.value - reach)))
                problem.require(Relation(symbol, "<=", number(value.value + reach)))
            if (values := self._solved(problem, [])) is None:
                continue
            demands: list[Relation] = []
            for relation in kept:  # as few as can be give up their short digits
                if (shorter := self._solved(problem, [*demands, relation])) is not None:
                    values, demands = shorter, [*demands, relation]
            return values
        return None

    def _solved(self, problem: "Problem", demands: list[Relation]) -> Values | None:
        if isinstance(found := problem.solve_with(demands), str):
            return None
        return values if self.allows(values := [found[name] for name in self.names]) else None
