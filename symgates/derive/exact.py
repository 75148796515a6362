"""Large tables of plain numbers: the fold over whole numbers, which are exact and far quicker than fractions."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from symgates.algebra.arrays import UFUNCS, Arrays
from symgates.algebra.calculi import Calculus
from symgates.algebra.terms import NUMBER, number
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


def derive_numbers(model: Model, x: Sequence[Any]) -> list[Column] | None:
    """A column for each state of Y, or None unless all weights are numbers and ⊗ needs no division."""
    weights = model.local_weights
    is_whole = model.calculus.times in UFUNCS or model.calculus.adds
    if model.function is None or model.threshold or not is_whole:
        return None
    if any(weight.op != NUMBER for weight in weights):
        return None
    unit, layers = math.lcm(*(weight.value.denominator for weight in weights)), model.function.layers
    rows = []
    for latent in (model.latents[layer.latent] for layer in layers):
        table = np.array([[int(weight.value * unit) for weight in row] for row in latent.rows], object)
        rows.append([column[latent.row_at(x)] for column in table.T])
    totals = forward(_Integers(model.calculus, unit), layers, rows, [unit])
    whole, columns = unit ** (1 + len(layers) * model.calculus.multiplies), []
    for total in [*totals, *[0] * (model.output.size - len(totals))]:
        places: dict[int, int] = {}
        found = [places.setdefault(value, len(places)) for value in np.array(total, object).ravel().tolist()]
        columns.append(
            Column([number(Fraction(value, whole)) for value in places], np.reshape(found, np.shape(total)))
        )
    return columns
