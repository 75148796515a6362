"""The entries of some rows of a gate, as a function of its parameters. The cells go by state of Y, then by row."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import accumulate, compress

import numpy as np

from symgates.algebra.arrays import UFUNCS
from symgates.algebra.program import Program
from symgates.algebra.terms import parameter, parameters_of
from symgates.derive.entries import derive_rows
from symgates.fit.region import Region, Values
from symgates.fit.stages import Floats, Pass, Reading, staged
from symgates.fit.vectors import Array, Vector, slopes
from symgates.model.gate import Model

Pullback = Callable[[Array], Array]  # from a gradient in the cells to that in the parameters

_ROUNDING = 2.0**-52
_CHUNK = 16_384  # cells whose derivatives are held at once


class Surface:
    """For any gate, from its entries in closed form. `rows` has the places of the parents' states."""

    def __init__(self, model: Model, rows: Array) -> None:
        self.model, self.rows = model, rows
        self.region: Region = model.remember(Region, lambda: Region(model))

    def __len__(self) -> int:
        return len(self.rows) * self.model.output.size

    def __call__(self, points: Array) -> Array:
        return self._entries(points)

    def at(self, point: Array) -> Array:
        return self(point[:, None])[:, 0]

    def closely(self, values: Values) -> tuple[Array, Array]:
        """The cells at exact values, and a bound on the error of each."""
        cells = self._entries.exactly(values)
        return cells, _ROUNDING * cells

    @property
    def is_affine(self) -> bool:
        return self._entries.is_affine

    def shown(self, known: Array) -> set[str]:
        """The parameters that stand in these cells."""
        return set(parameters_of(*compress(self._entries.terms, known)))

    def with_pullback(self, points: Array) -> tuple[Array, Pullback]:
        return self(points), lambda adjoints: np.einsum("cpb,cb->pb", slopes(self, points), adjoints)

    def jacobian(self, point: Array) -> Iterator[Array]:
        """A block of cells at a time."""
        yield slopes(self, point[:, None])[..., 0]

    def gram(self, point: Array, weights: Array) -> Array:
        """JᵀWJ, which is the curvature of a loss that weighs the cells so."""
        gram, start, roots = np.zeros((len(point), len(point))), 0, np.sqrt(weights)[:, None]
        for block in self.jacobian(point):
            block *= roots[start : start + len(block)]
            gram, start = gram + block.T @ block, start + len(block)
        return gram

    @cached_property
    def _entries(self) -> Vector:
        rows = list(map(tuple, self.rows.tolist()))
        entries = derive_rows(self.model, rows)
        states = range(self.model.output.size)
        return Vector([entries[row][y] for y in states for row in rows], self.model.parameters)


class _Folded(Surface):
    """For a gate that is f over its latent variables, from the fold."""

    def __init__(self, model: Model, rows: Array) -> None:
        super().__init__(model, rows)
        assert model.function is not None
        weights = {weight: place for place, weight in enumerate(dict.fromkeys(model.local_weights))}
        self._weights = Vector(list(map(model.algebra.spell, weights)), model.parameters)
        readings, x = [], list(np.ascontiguousarray(rows.T))
        for layer in model.function.layers:
            latent = model.latents[layer.latent]
            places = np.array([[weights[weight] for weight in row] for row in latent.rows]).T
            readings.append(Reading(layer, places, np.broadcast_to(latent.row_at(x), len(rows))))
        self._levels = staged(readings, len(weights), model.output.size)
        self._semiring = Floats(UFUNCS[model.calculus.plus], _times(model))

    def __call__(self, points: Array) -> Array:
        return self._passes(self._weights(points))[-1][0].values

    def closely(self, values: Values) -> tuple[Array, Array]:
        """With its weights right to the last digit, a fold that subtracts nothing keeps small entries right too."""
        cells = self._passes(self._weights.exactly(values)[:, None])[-1][0].values[:, 0]
        sizes = np.ones_like(cells) if self.model.calculus.written_tnorm else cells
        return cells, _ROUNDING * (1 + len(self.model.local_weights)) * sizes

    @property
    def is_affine(self) -> bool:
        uncertain = [latent for latent in self.model.latents if parameters_of(*latent.weights)]
        return len(uncertain) < 2 and self._weights.is_affine and not self.model.calculus.overlaps

    def _passes(self, weights: Array) -> list[list[Pass]]:
        passes: list[list[Pass]] = []
        for level in self._levels:
            inputs = np.concatenate([own.values for own in passes[-1]]) if passes else weights
            passes.append([stage.run(self._semiring, inputs) for stage in level])
        return passes


class _Summed(_Folded):
    """Under sum, one backward pass gives the derivatives in all the weights."""

    def shown(self, known: Array) -> set[str]:
        """A polynomial whose slope is 0 at a point drawn at random does not depend on the parameter."""
        if not self.model.is_polynomial:
            return super().shown(known)
        point = np.random.default_rng(0).uniform(0.3, 0.45, len(self.model.parameters))
        sizes = np.maximum(abs(self.at(point)), 1e-100)
        return set(compress(self.model.parameters, np.diag(self.gram(point, known / sizes**2)) > 1e-20))

    def with_pullback(self, points: Array) -> tuple[Array, Pullback]:
        passes = self._passes(self._weights(points))

        def pullback(adjoints: Array) -> Array:
            for level in reversed(passes):
                ends = accumulate(len(own.values) for own in level)
                adjoints = sum(  # type: ignore[assignment]
                    own.pulled_back(adjoints[end - len(own.values) : end])
                    for own, end in zip(level, ends, strict=True)
                )
            return self._weights.pulled_back(points, adjoints)

        return passes[-1][0].values, pullback

    def jacobian(self, point: Array) -> Iterator[Array]:
        *inner, (last,) = self._passes(self._weights(point[:, None]))
        inputs, outer = self._weights.jacobian(point), last.jacobian()
        for level in inner:
            inputs = np.vstack([own.jacobian() @ inputs for own in level])
        for start in range(0, len(self), _CHUNK):
            yield (outer[start : start + _CHUNK] if len(self) > _CHUNK else outer) @ inputs


def surface_of(model: Model, rows: Array) -> Surface:
    """The gate's calculus has a definite ⊗."""
    if not model.is_plain:
        return Surface(model, rows)
    return (_Folded if model.calculus.overlaps else _Summed)(model, rows)


def _times(model: Model) -> Callable[[Array, Array], Array]:
    if (written := model.calculus.written_tnorm) is None:
        return UFUNCS[model.calculus.times]
    program = Program([written], [parameter("a"), parameter("b")])

    def times(a: Array, b: Array) -> Array:
        with np.errstate(all="ignore"):  # in cases that are not taken
            return np.asarray(program.run(np.minimum, (a, b))[0])

    return times
