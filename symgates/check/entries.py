"""The entries of just those rows that a table prints, however many more the gate has."""

from collections.abc import Sequence

import numpy as np

from symgates.algebra.terms import Term
from symgates.derive.entries import evaluate
from symgates.derive.plans import plan_of
from symgates.model.gate import Model

States = tuple[int, ...]


def derive_rows(model: Model, rows: Sequence[States]) -> dict[States, Sequence[Term]]:
    distinct = list(dict.fromkeys(rows))
    plans = [plan_of(model, y) for y in range(len(model.output.states))]
    columns = evaluate(model, plans, list(np.array(distinct, dtype=np.intp).T))
    entries = [
        [values[place] for place in np.broadcast_to(places, len(distinct)).tolist()]
        for values, places in columns
    ]
    return dict(zip(distinct, zip(*entries, strict=True), strict=True))
