"""Numbers, and polynomials in a few tied parameters: the fold over whole numbers, which are exact and quick."""

import math
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from symgates.algebra.arrays import UFUNCS, Arrays
from symgates.algebra.calculi import Calculus
from symgates.algebra.expansion import Polynomial, TooLarge, ratio
from symgates.algebra.packing import Packing
from symgates.algebra.terms import NUMBER, Term, parameter, parameters_of
from symgates.automaton.fold import forward
from symgates.derive.columns import Column
from symgates.model.gate import Model


class _Integers(Arrays):
    """Arrays of Python's own integers, which cannot overflow."""

    zero = 0

    def __init__(self, calculus: Calculus, one: int) -> None:
        self.one = one
        self._plus = partial(UFUNCS[calculus.plus], dtype=object)
        self._times = (
            partial(UFUNCS[calculus.times], dtype=object) if calculus.times in UFUNCS else self._bounded
        )

    def _bounded(self, a: Any, b: Any) -> Any:
        return np.maximum(np.add(a, b, dtype=object) - self.one, 0, dtype=object)


def derive_exactly(
    model: Model, x: Sequence[Any], states: Sequence[int], most_terms: int = 1
) -> list[Column] | None:
    """A column for those states of Y, or None unless its entries are polynomials of so few terms. Numbers have one."""
    is_whole = model.calculus.times in UFUNCS or model.calculus.adds
    if model.function is None or model.threshold or not is_whole:
        return None
    layers = model.function.layers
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
    packing = Packing(degrees, bound, unit ** (1 + len(layers) * model.calculus.multiplies))
    rows = []
    for latent in (model.latents[layer.latent] for layer in layers):
        table = [[packing.packed(polynomials[weight], unit) for weight in row] for row in latent.rows]
        rows.append([column[latent.row_at(x)] for column in np.array(table, object).T])
    totals, columns = forward(_Integers(model.calculus, unit), layers, rows, [unit]), []
    for total in (totals[y] if y < len(totals) else 0 for y in states):
        places: dict[int, int] = defaultdict(count().__next__)
        chosen = np.fromiter(map(places.__getitem__, np.array(total, object).flat), np.intp)
        columns.append(Column(packing.terms(list(places)), chosen.reshape(np.shape(total))))
    return columns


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
