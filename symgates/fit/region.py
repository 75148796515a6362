"""The values that a gate allows its parameters, for optimisers in floats and for results in exact numbers."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from symgates.algebra.arithmetic import subtract
from symgates.algebra.relations import Relation
from symgates.algebra.terms import Rational, number, parameter
from symgates.fit.vectors import Array, Vector
from symgates.model.gate import Model

Values = Sequence[Rational]  # one for each parameter

_APART = 1e-6  # what stands between the sides of a strict inequality
_NEAR = (1e-9, 1e-6, 1e-3, 1)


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

        centre = [Fraction(value) for value in point.tolist()]
        for reach in map(Fraction, _NEAR):
            problem = Problem(self.relations)
            for name, value in zip(self.names, centre, strict=True):
                problem.require(Relation(parameter(name), ">=", number(value - reach)))
                problem.require(Relation(parameter(name), "<=", number(value + reach)))
            found = problem.solve()
            if not isinstance(found, str) and self.allows(values := [found[name] for name in self.names]):
                return values
        return None
