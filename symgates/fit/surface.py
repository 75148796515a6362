"""The entries of some rows of a gate, as a function of its parameters. The cells go by state of Y, then by row."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, reduce
from itertools import accumulate, compress, pairwise

import numpy as np

from symgates.algebra.arrays import UFUNCS
from symgates.algebra.program import Program
from symgates.algebra.terms import IF, MAX, MIN, parameter, parameters_of, subterms
from symgates.derive.entries import derive_rows
from symgates.fit.region import Region, Values
from symgates.fit.stages import Floats, Pass, Reading, Sums, staged
from symgates.fit.vectors import Array, Vector, slopes
from symgates.model.gate import Model

Rows = Array | slice
Pullback = Callable[[Array], Array]  # from a gradient in the cells to that in the parameters

_SAMPLED_CELLS, _ROWS_FOR_EACH = 400, 8  # in all, and for each parameter, at least
_ONE_IN = 32  # rows of a very large table
_UNEVEN = 30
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

    @cached_property
    def has_kinks(self) -> bool:
        """Then a slope at one point says nothing of the other side."""
        parts = subterms([*self.model.local_weights, *(self.model.formula or ())])
        return self.model.calculus.overlaps or any(part.op in (IF, MAX, MIN) for part in parts)

    def unshown(self, names: Sequence[str], known: Array) -> list[str]:
        """Those of the parameters that stand in none of these cells."""
        shown = self._shown(known) if names else set()
        return [name for name in names if name not in shown]

    def _shown(self, known: Array) -> set[str]:
        return set(parameters_of(*compress(self._entries.terms, known)))

    def with_pullback(self, points: Array) -> tuple[Array, Pullback]:
        return self(points), lambda adjoints: np.einsum("cpb,cb->pb", slopes(self, points), adjoints)

    def jacobian(self, point: Array) -> Iterator[Array]:
        """A block of cells at a time."""
        yield slopes(self, point[:, None])[..., 0]

    def gram(self, point: Array, weights: Array) -> Array:
        """JᵀWJ, which is the curvature of a loss that weighs the cells so."""
        return self.grams(point, np.sqrt(weights))[0]

    def grams(self, point: Array, *roots: Array) -> list[Array]:
        """The same for the roots of several sets of weights, from one Jacobian."""
        grams, start = [np.zeros((len(point), len(point))) for _ in roots], 0
        for block in self.jacobian(point):
            for gram, own in zip(grams, roots, strict=True):
                weighed = block * own[start : start + len(block), None]
                gram += weighed.T @ weighed
            start += len(block)
        return grams

    def rough_gram(self, point: Array, weights: Array) -> Array:
        """From the sample, which is close enough to guide a descent, unless it could miss the cells that weigh most."""
        if weights.max() > _UNEVEN * weights.mean():
            return self.gram(point, weights)
        rows, sample = self.sample
        weights = weights.reshape(-1, len(self.rows))[:, rows].ravel()
        return sample.gram(point, weights * (len(self) / len(sample)))

    @cached_property
    def sample(self) -> tuple[Rows, "Surface"]:
        """Of a large table some rows, drawn with a fixed seed, and of a small one all."""
        model, size = self.model, len(self.rows)
        wanted = max(
            _SAMPLED_CELLS // model.output.size, _ROWS_FOR_EACH * len(model.parameters), size // _ONE_IN
        )
        if size <= 2 * wanted:
            return slice(None), self
        rows = np.random.default_rng(0).choice(size, wanted, replace=False)
        return rows, surface_of(model, self.rows[rows])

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
        self._semiring = Floats(np.maximum, _times(model)) if model.calculus.overlaps else Sums()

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

    def _shown(self, known: Array) -> set[str]:
        """A polynomial whose slope is 0 at a point drawn at random does not depend on the parameter."""
        if not self.model.is_polynomial:
            return super()._shown(known)
        point = np.random.default_rng(0).uniform(0.3, 0.45, len(self.model.parameters))
        sizes = np.maximum(abs(self.at(point)), 1e-100)
        return set(compress(self.model.parameters, np.diag(self.gram(point, known / sizes**2)) > 1e-20))

    def with_pullback(self, points: Array) -> tuple[Array, Pullback]:
        passes = self._passes(self._weights(points))

        def pullback(adjoints: Array) -> Array:
            for level in reversed(passes):
                cuts = [0, *accumulate(len(own.values) for own in level)]
                parts = [adjoints[start:end] for start, end in pairwise(cuts)]
                adjoints = reduce(np.add, map(Pass.pulled_back, level, parts))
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
