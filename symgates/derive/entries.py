"""Entries, rows and whole tables."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from symgates import limits
from symgates.algebra.expansion import TooLarge
from symgates.algebra.terms import Term
from symgates.derive.columns import Column, evaluate
from symgates.derive.exact import derive_numbers
from symgates.derive.independent import MANY_ROWS, derive_in_bulk, plain_fold
from symgates.derive.plans import plan_of
from symgates.derive.symmetry import symmetry_of
from symgates.errors import LimitError
from symgates.model.gate import NONE_SEEN, Model, Seen

States = tuple[int, ...]

_RENAMED_ROWS = 256  # fewer are derived sooner than a symmetry is used
_MOST_TERMS = 60_000  # that are simplified one by one, where a fold in bulk can take over


def derive_entry(model: Model, given: Sequence[int], y: int) -> Term:
    return derive_row(model, given, [y])[0]


def derive_row(model: Model, given: Sequence[int], states: Sequence[int] | None = None) -> list[Term]:
    """The entries of one row, for the places `states` of Y's states or for all of them."""
    return [values[int(place)] for values, place in _derive(model, given, 1, states)]


def derive_rows(model: Model, rows: Sequence[States]) -> dict[States, Sequence[Term]]:
    """The entries of just these rows, however many more the gate has."""
    distinct = list(dict.fromkeys(rows))
    columns = _derive(model, list(np.array(distinct, dtype=np.intp).T), len(distinct))
    entries = [Column(values, np.broadcast_to(places, len(distinct))).terms() for values, places in columns]
    return dict(zip(distinct, zip(*entries, strict=True), strict=True))


def derive_table(model: Model, plans: Sequence[Term] | None = None, seen: Seen = NONE_SEEN) -> list[Column]:
    """A column for each state of Y, or for each of `plans`, over the rows of `model.rows(seen)`."""
    choices = model.choices(seen)
    shape = [len(states) for states in choices if len(states) > 1]
    if (count := math.prod(shape)) * model.output.size > limits.TABLE_ENTRIES:
        rows = f"{count:,}" if count < 10**12 else "more than a trillion"
        raise LimitError(
            f"the table has {rows} rows, and the limit is {limits.TABLE_ENTRIES:,} entries. "
            "Use `entry` for single entries, or `formula` for all of them at once."
        )
    axes = iter(np.indices(shape, sparse=True))
    x = [next(axes) if len(states) > 1 else states[0] for states in choices]
    columns = evaluate(model, plans, x) if plans else _derive(model, x, count)
    return [Column(values, np.broadcast_to(places, shape).ravel()) for values, places in columns]


def _derive(model: Model, x: Sequence[Any], count: int, states: Sequence[int] | None = None) -> list[Column]:
    """`count` is the number of rows in `x`."""
    states = range(model.output.size) if states is None else states
    if count >= MANY_ROWS and (columns := derive_numbers(model, x)):
        return [columns[y] for y in states]
    if columns := derive_in_bulk(model, states, x, count):
        return columns
    plans = [plan_of(model, y) for y in states]
    if count >= _RENAMED_ROWS and (symmetry := symmetry_of(model)):
        return symmetry.evaluate(plans, x)
    last_resort = plain_fold(model, states, x, count)
    try:
        return evaluate(model, plans, x, _MOST_TERMS if last_resort else math.inf)
    except TooLarge:
        assert last_resort is not None
        return last_resort()
