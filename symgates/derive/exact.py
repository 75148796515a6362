"""Numbers, and polynomials in a few tied parameters: the fold over whole numbers, which are exact and quick."""

import math
import operator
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
from symgates.algebra.numbers import Base, Limbs, Numbers
from symgates.algebra.packing import Packing
from symgates.algebra.printer import decimal_places
from symgates.algebra.semiring import Moves
from symgates.algebra.terms import NUMBER, ONE, ZERO, Term, parameter, parameters_of
from symgates.derive.bulk import Numbered
from symgates.derive.bulk_fold import BulkFold
from symgates.derive.columns import Column, distinct_rows
from symgates.model.gate import Model


class _Integers(Numbered):
    """A weight is a place among the `values`, which are whole numbers in some `base` over one `denominator`.

    The `local` weights are over `unit`. If it `merges`, equal values get one place after each layer, as 0 always does.
    """

    def __init__(
        self, calculus: Calculus, base: Base, unit: int, local: Mapping[Term, int], merges: bool
    ) -> None:
        self._plus = base.maximum if calculus.overlaps else operator.iadd
        self._times = UFUNCS.get(calculus.times, self._bounded)
        self._base, self._merges = base, merges
        self._unit, self._growth = unit, unit if calculus.multiplies else 1
        local = {ZERO: 0, ONE: unit, **local}
        self._leaves, self._local = dict(zip(local, count())), list(local.values())
        self.denominator = unit // self._growth
        self.values: Limbs = np.array([[0, self.denominator]], base.dtype)

    def leaves(self, weights: Iterable[Term]) -> Nodes:
        return np.array(list(map(self._leaves.__getitem__, weights)))

    def mix_layer(self, row: Sequence[Nodes], moves: Moves, after: Sequence[Nodes]) -> Sequence[Nodes]:
        self.denominator *= self._growth
        self.values = self._base.widened(self.values, self.denominator)
        self._fresh = [np.zeros_like(self.values[:, :1])]
        mixed = super().mix_layer(row, moves, after)
        del self.values  # before a larger array is made
        self.values, self._fresh = self._base.carried(np.hstack(self._fresh)), []
        return self.merged(mixed) if self._merges else mixed

    def merged(self, weights: Any) -> Any:
        """The same weights, with one place for each value."""
        self.values, places = self._base.distinct(self.values)
        return places[weights]

    def _kept(self, child: Nodes) -> Nodes:
        return self._mixed([ONE_NODE], [child])

    def _mixed(self, weights: list[int], children: list[Nodes]) -> Nodes:
        start = sum(own.shape[1] for own in self._fresh)
        if self._merges:
            children, places = distinct_rows(children)
            places += start
        else:
            (live,) = (reduce(np.bitwise_or, children) > 0).nonzero()
            children, places = [child[live] for child in children], np.zeros_like(children[0])
            places[live] = np.arange(start, start + len(live))
        products = (
            self._times(self._local[weight], self.values.take(child, axis=1))
            for weight, child in zip(weights, children, strict=True)
        )
        self._fresh.append(reduce(self._plus, products))
        return places

    def _bounded(self, a: Any, b: Any) -> Any:
        return np.maximum(b + (a - self._unit), 0)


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
    unit = math.lcm(*(size.denominator for own in polynomials.values() for size in own.values()))
    if unit > 1 and (decimal := decimal_places(unit)):
        unit *= decimal[1]
    scaled = {
        weight: {monomial: size.numerator * (unit // size.denominator) for monomial, size in own.items()}
        for weight, own in polynomials.items()
    }
    norms = {weight: sum(map(abs, own.values())) for weight, own in scaled.items()}
    bound = unit * math.prod(
        max(sum(map(norms.__getitem__, row)) for row in own.rows) for own in model.latents
    )
    packing, calculus = Packing(degrees, bound), model.calculus
    words = Base.of_products(unit, len(model.latents)) if calculus.multiplies else Base.of_one_limb(unit)
    base = Base() if degrees else words
    local = {weight: packing.packed(own) for weight, own in scaled.items()}
    repeats = calculus.overlaps or len(local) < len(model.latents)
    is_cheap = (
        base.digits and calculus.multiplies
    )  # products of machine words take less time than merging does
    integers = _Integers(calculus, base, unit, local, repeats and not is_cheap)
    folded = np.array(BulkFold(model, x, []).numbered(integers, model.function.events(states)))
    places = integers.merged(folded)
    graph, values, divisor = Graph(), integers.values, integers.denominator
    terms = (
        [packing.unpacked(own, divisor) for own in values[0]] if degrees else Numbers(values, base, divisor)
    )
    return [Column(graph, column) for column in graph.nodes(terms)[places]]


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
