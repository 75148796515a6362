"""Numbers, and polynomials in a few tied parameters: the fold over whole numbers, which are exact and quick."""

import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from itertools import count
from typing import Any

import numpy as np

from symgates.algebra.arrays import UFUNCS
from symgates.algebra.calculi import Calculus
from symgates.algebra.expansion import Polynomial, TooLarge, ratio
from symgates.algebra.graph import ONE_NODE, Graph, Nodes
from symgates.algebra.packing import Packing
from symgates.algebra.semiring import Moves
from symgates.algebra.terms import NUMBER, ONE, ZERO, Term, parameter, parameters_of
from symgates.derive.bulk import Numbered
from symgates.derive.bulk_fold import BulkFold
from symgates.derive.columns import Column, distinct_rows
from symgates.model.gate import Model


class _Integers(Numbered):
    """A weight is a place among the `values`: Python's own integers, which cannot overflow, over one `denominator`.

    The `local` weights are over `unit`. Equal values are merged after each layer if they are likely to `repeat`.
    """

    def __init__(self, calculus: Calculus, unit: int, local: Mapping[Term, int], repeat: bool) -> None:
        self._plus, self._times = UFUNCS[calculus.plus], UFUNCS.get(calculus.times, self._bounded)
        self._unit, self._growth, self._repeat = unit, unit if calculus.multiplies else 1, repeat
        local = {ZERO: 0, ONE: unit, **local}
        self._leaves, self._local = dict(zip(local, count())), np.array(list(local.values()), object)
        self.values, self.denominator = self._local[:2], unit

    def leaves(self, weights: Iterable[Term]) -> Nodes:
        return np.array(list(map(self._leaves.__getitem__, weights)))

    def mix_layer(self, row: Sequence[Nodes], moves: Moves, after: Sequence[Nodes]) -> Sequence[Nodes]:
        self._fresh: list[Any] = []
        mixed = super().mix_layer(row, moves, after)
        self.values, self.denominator = np.concatenate(self._fresh), self.denominator * self._growth
        return self.merged(mixed) if self._repeat else mixed

    def merged(self, weights: Any) -> Any:
        """The same weights, with one place for each value."""
        firsts = map(dict[int, int]().setdefault, self.values.tolist(), count())
        return np.fromiter(firsts, np.intp, len(self.values))[weights]

    def _kept(self, child: Nodes) -> Nodes:
        return self._mixed([ONE_NODE], [child])

    def _mixed(self, weights: list[int], children: list[Nodes]) -> Nodes:
        children, places = distinct_rows(children)
        start = sum(map(len, self._fresh))
        self._fresh.append(
            reduce(self._plus, self._times(self._local[weights, None], self.values[np.array(children)]))
        )
        return start + places

    def _bounded(self, a: Any, b: Any) -> Any:
        return np.maximum(a + (b - self._unit), 0)


def derive_exactly(
    model: Model, x: Sequence[Any], states: Sequence[int], most_terms: int = 1
) -> list[Column] | None:
    """A column for those states of Y, or None unless its entries are polynomials of so few terms. Numbers have one."""
    is_whole = model.calculus.times in UFUNCS or model.calculus.adds
    if model.function is None or model.threshold or not is_whole:
        return None
    if (found := _polynomials(model, most_terms if model.is_polynomial else 1)) is None:
        return None
    polynomials, degrees = found
    unit = math.lcm(
        *(size.denominator for polynomial in polynomials.values() for size in polynomial.values())
    )
    norms = {
        weight: int(unit * sum(max(size, -size) for size in own.values()))
        for weight, own in polynomials.items()
    }
    bound = unit * math.prod(
        max(sum(map(norms.__getitem__, row)) for row in own.rows) for own in model.latents
    )
    packing = Packing(degrees, bound)
    local = {weight: packing.packed(own, unit) for weight, own in polynomials.items()}
    integers = _Integers(
        model.calculus, unit, local, model.calculus.overlaps or len(local) < len(model.latents)
    )
    folded = BulkFold(model, x, []).numbered(integers, model.function.events(states))
    (used,), places = distinct_rows([integers.merged(np.array(folded))])
    graph = Graph()
    nodes = graph.nodes(packing.terms(integers.values[used], integers.denominator))
    return [Column(graph, column) for column in nodes[places]]


def _polynomials(model: Model, most_terms: int) -> tuple[dict[Term, Polynomial], dict[Term, int]] | None:
    """Each local weight multiplied out, and the degree that each parameter can reach in an entry."""
    weights = dict.fromkeys(model.local_weights)
    parameters = list(map(parameter, parameters_of(*weights)))
    if 2 ** len(parameters) > most_terms or not all(weight.op == NUMBER or parameters for weight in weights):
        return None
    polynomials: dict[Term, Polynomial] = {}
    for weight in weights:
        try:
            top, bottom = ratio(weight, most_terms)
        except TooLarge:
            return None
        polynomials[weight] = {monomial: Fraction(size) / bottom[()] for monomial, size in top.items()}
    tables = [
        [monomial for weight in latent.weights for monomial in polynomials[weight]]
        for latent in model.latents
    ]
    degrees = {
        own: sum(max(monomial.count(own) for monomial in table) for table in tables) for own in parameters
    }
    return (
        (polynomials, degrees) if math.prod(degree + 1 for degree in degrees.values()) <= most_terms else None
    )
