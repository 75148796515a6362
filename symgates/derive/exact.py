"""Large tables of plain numbers: the fold over whole numbers, which are exact and far quicker than fractions."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from symgates.algebra.arrays import Floats
from symgates.algebra.terms import NUMBER, TNORM, number
from symgates.automaton.fold import forward
from symgates.derive.columns import Column
from symgates.model.gate import Model


def derive_numbers(model: Model, x: Sequence[Any]) -> list[Column] | None:
    """A column for each state of Y, or None unless all weights are numbers whose ⊗ is a product or a minimum."""
    weights = [weight for latent in model.latents for row in latent.rows for weight in row]
    if model.function is None or model.threshold or model.calculus.times == TNORM:
        return None
    if any(weight.op != NUMBER for weight in weights):
        return None
    unit, layers = math.lcm(*(weight.value.denominator for weight in weights)), model.function.layers
    rows = []
    for latent in (model.latents[layer.latent] for layer in layers):
        table = np.array([[int(weight.value * unit) for weight in row] for row in latent.rows], object)
        rows.append([np.array(column[latent.row_at(x)], object) for column in table.T])
    totals = forward(Floats(model.calculus), layers, rows, [np.array(unit, object)])
    whole, columns = unit ** (1 + len(layers) * model.calculus.multiplies), []
    for total in [*totals, *[0] * (model.output.size - len(totals))]:
        places: dict[int, int] = {}
        found = [places.setdefault(value, len(places)) for value in np.ravel(total).tolist()]
        columns.append(
            Column(
                [number(Fraction(int(value), whole)) for value in places], np.reshape(found, np.shape(total))
            )
        )
    return columns
