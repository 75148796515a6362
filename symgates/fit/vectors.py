"""Terms as numbers at many points at once. A point is a column, with a row for each parameter."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symgates.algebra.arithmetic import coefficients
from symgates.algebra.program import Program
from symgates.algebra.relations import value_at
from symgates.algebra.terms import NUMBER, ONE, QUOTIENT, Rational, Term, parameter

Array = NDArray[Any]

_STEP = 1e-30


def slopes(function: Callable[[Array], Array], points: Array) -> Array:
    """The derivatives as [value, parameter, point]. An imaginary step subtracts nothing, so they lose no digits."""
    size, count = points.shape
    stepped = points[:, None] + 1j * _STEP * np.eye(size)[..., None]
    values = function(stepped.reshape(size, size * count))
    return np.asarray(values.imag.reshape(len(values), size, count) / _STEP)


def _undivided(part: Term, scale: Rational) -> tuple[Rational, Term]:
    is_share = part.op == QUOTIENT and part.args[1].op == NUMBER
    return (Fraction(scale, part.args[1].value), part.args[0]) if is_share else (scale, part)


class Vector:
    """Most weights are affine in the parameters, and come from one matrix. The others are computed one by one."""

    def __init__(self, terms: Sequence[Term], names: Sequence[str]) -> None:
        self.terms, self._names = terms, names
        places = {ONE: -1} | {parameter(name): place for place, name in enumerate(names)}
        matrix, self._curved = np.zeros((len(terms), len(places))), []
        for row, term in enumerate(terms):
            parts = coefficients(_undivided(*pair) for pair in coefficients([(1, term)]).items())
            if parts.keys() <= places.keys():
                matrix[row, [places[part] for part in parts]] = list(map(float, parts.values()))
            else:
                self._curved.append(row)
        self._matrix, self._constants = matrix[:, :-1].copy(), matrix[:, -1:].copy()
        self._program = Program([terms[row] for row in self._curved], list(places)[1:])

    def __len__(self) -> int:
        return len(self._matrix)

    @property
    def is_affine(self) -> bool:
        return not self._curved

    def __call__(self, points: Array) -> Array:
        values: Array = self._matrix @ points + self._constants
        if self._curved:
            values[self._curved] = self._computed(points)
        return values

    def exactly(self, values: Sequence[Rational]) -> Array:
        """Each term to the last digit, or NaN where it divides by 0."""
        point = dict(zip(self._names, values, strict=True))
        return np.array([value_at(term, point) for term in self.terms], float)

    def jacobian(self, point: Array) -> Array:
        if not self._curved:
            return self._matrix
        matrix = self._matrix.copy()
        matrix[self._curved] = slopes(self._computed, point[:, None])[..., 0]
        return matrix

    def pulled_back(self, points: Array, adjoints: Array) -> Array:
        """The gradient at each point, from the gradient in the terms."""
        gradients: Array = self._matrix.T @ adjoints
        if self._curved:
            gradients += np.einsum("tpb,tb->pb", slopes(self._computed, points), adjoints[self._curved])
        return gradients

    def _computed(self, points: Array) -> Array:
        values = np.empty((len(self._curved), points.shape[1]), points.dtype)
        with np.errstate(all="ignore"):  # in cases that are not taken, and outside the assumptions
            for row, value in enumerate(self._program.run(np.minimum, list(points))):
                values[row] = value
        return np.nan_to_num(values, posinf=1e6, neginf=-1e6)
