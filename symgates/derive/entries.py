"""Entries, rows and whole tables."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from symgates import limits
from symgates.algebra.arithmetic import subtract
from symgates.algebra.expansion import TooLarge, mentions
from symgates.algebra.graph import ONE_NODE
from symgates.algebra.terms import ONE, ZERO, Term, parameters_of, uses
from symgates.automaton.function import Function
from symgates.automaton.staircase import Staircase
from symgates.derive.columns import MOST_COUNTED, Column, evaluate, in_one_graph
from symgates.derive.exact import derive_exactly
from symgates.derive.families import LONG
from symgates.derive.groups import groups_of, has_own_factors
from symgates.derive.operations import FOLD, PARITY
from symgates.derive.outlines import Outlines, has_outlines, shortcuts_in
from symgates.derive.plans import outlines_of, plans_of
from symgates.derive.symmetry import symmetry_of
from symgates.derive.tallies import LOW_DEGREE
from symgates.derive.thresholds import reached
from symgates.derive.witnesses import worth_counting
from symgates.errors import LimitError
from symgates.model.gate import NONE_SEEN, Model, Seen

States = tuple[int, ...]

_MANY_ROWS = 512  # below these, each entry gets the thorough search for its shortest form
_UNSEARCHED_ROWS = 2048  # from these on, that search would pass its budget, and is not begun
_FEW_KINDS = 64  # of entry, which are derived one by one sooner than a whole table is folded
_MANY_NODES = 300
_JOINT_STATES = 16  # of the causes that are folded as one
_RENAMED_ROWS = 64  # fewer are derived sooner than a symmetry is used
# The terms of a polynomial in tied parameters: in a table, and in one row.
_FEW_POWERS, _MOST_POWERS = 150, 1000
_MOST_TERMS = 60_000  # that are simplified one by one, where a fold in bulk can take over


def derive_entry(model: Model, given: Sequence[int], y: int) -> Term:
    return derive_row(model, given, [y])[0]


def derive_row(model: Model, given: Sequence[int], states: Sequence[int] | None = None) -> list[Term]:
    """The entries of one row, for the places `states` of Y's states or for all of them."""
    if isinstance(stairs := model.function, Staircase):
        return [_on_stairs(model, stairs, given, y) for y in states or range(model.output.size)]
    is_long = model.function is not None and len(model.function.nodes) >= _MANY_NODES
    return [values[int(place)] for values, place in _derive(model, given, 1, states, is_long)]


def _on_stairs(model: Model, stairs: Staircase, given: Sequence[int], y: int) -> Term:
    def weight(event: Function) -> Term:
        return derive_entry(replace(model, function=event), given, 1)

    return subtract(*map(weight, stairs.bounds(y))) if model.calculus.subtracts else weight(stairs.event(y))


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


def _derive(
    model: Model, x: Sequence[Any], count: int, states: Sequence[int] | None = None, is_long: bool = False
) -> list[Column]:
    """The first way that suits the gate and the `count` of rows in `x`.

    An entry that `is_long` has nested products. That takes linear time, but flat ones are easier to compare.
    """
    states = range(model.output.size) if states is None else states
    if model.threshold and (is_long or count >= _MANY_ROWS) and (flags := _reached(model, x, states)):
        plain = _derive(replace(model, threshold=None), x, count, states, is_long)
        return _raised(plain, flags)
    if count >= _MANY_ROWS:
        return _large_table(model, x, count, states)
    plans = plans_of(model, states)
    is_open = uses(FOLD, *plans)
    if is_open and count == 1 and (columns := _one_row(model, x, states)):
        return columns
    if is_long and is_open and has_outlines(model) and (columns := _in_bulk(model, x, states, True)):
        return columns
    if count >= _RENAMED_ROWS and _has_costly_rows(model, plans):
        return _one_by_one(model, x, plans)
    return evaluate(model, plans, x)


def _reached(model: Model, x: Sequence[Any], states: Sequence[int]) -> list[Any] | None:
    """For each state, a flag for each row in which it reaches its threshold. None if that is open anywhere."""
    counts = evaluate(model.with_open_counts(), [reached(model, y) for y in states], x)
    if not all({ZERO, ONE}.issuperset(values) for values, _ in counts):
        return None
    return [np.array([value is ONE for value in values])[places] for values, places in counts]


def _raised(columns: Sequence[Column], flags: Sequence[Any]) -> list[Column]:
    """With 1 in the rows that are flagged."""
    graph, nodes = in_one_graph(columns)
    return [Column(graph, np.where(flag, ONE_NODE, own)) for flag, own in zip(flags, nodes, strict=True)]


def _large_table(model: Model, x: Sequence[Any], count: int, states: Sequence[int]) -> list[Column]:
    if columns := derive_exactly(model, x, states):
        return columns
    plans = plans_of(model, states)
    is_open, is_outlined, overlaps = uses(FOLD, *plans), has_outlines(model), model.calculus.overlaps
    if is_open and not overlaps and _has_ties(model):
        if _has_few_kinds(model, MOST_COUNTED):
            return _one_by_one(model, x, plans)
        if columns := derive_exactly(model, x, states, _FEW_POWERS):
            return columns
    if is_outlined and (columns := _in_bulk(model, x, states, is_open)):
        return columns
    if not is_outlined:
        return _one_by_one(model, x, plans)
    outlines, flat = Outlines(model, x, []), []
    if overlaps:
        with suppress(TooLarge):
            flat = outlines.flat(states)
        if flat and not any((places == LONG).any() for _, places in flat):
            return flat
    if count < _UNSEARCHED_ROWS or (not overlaps and _has_few_kinds(model, _FEW_KINDS // len(states))):
        with suppress(TooLarge):
            return _one_by_one(model, x, plans, _MOST_TERMS if is_open else math.inf)
    nested = outlines.fitted(states)
    return [
        Column(graph, np.where(short == LONG, long, short))
        for (graph, long), (_, short) in zip(nested, flat or nested, strict=True)
    ]


def _one_by_one(
    model: Model, x: Sequence[Any], plans: Sequence[Term], budget: float = math.inf
) -> list[Column]:
    """Each kind of row, or else each row, in its shortest form."""
    symmetry = symmetry_of(model)
    return symmetry.evaluate(plans, x) if symmetry else evaluate(model, plans, x, budget)


def _has_few_kinds(model: Model, most: int) -> bool:
    symmetry = symmetry_of(model)
    return symmetry is not None and symmetry.fewest_kinds <= most


def _has_costly_rows(model: Model, plans: Sequence[Term]) -> bool:
    """Whether each row is looked at on its own. Products, and their maxima and differences, share their halves."""
    return model.function is None or bool(
        worth_counting(model, plans) or uses(PARITY, *plans) or groups_of(model)
    )


def _one_row(model: Model, x: Sequence[Any], states: Sequence[int]) -> list[Column] | None:
    """Counted, or as a polynomial in tied parameters where that is far shorter. None if neither can be had."""
    counted, most_terms = None, _MOST_POWERS
    with suppress(TooLarge):
        counted = evaluate(model, plans_of(model, states), x, may_split=False)
        most_terms = min(most_terms, max(mentions(column.values[0]) for column in counted) // 4)
    if most_terms > LOW_DEGREE < len(model.parents) and _has_ties(model):
        return derive_exactly(model, x, states, most_terms) or counted
    return counted


def _has_ties(model: Model) -> bool:
    """Whether the causes have far fewer parameters than they would if each had its own."""
    tables = [parameters_of(*latent.weights) for latent in model.latents]
    return 0 < 2 * len(set().union(*tables)) <= sum(map(len, tables))


def _in_bulk(model: Model, x: Sequence[Any], states: Sequence[int], is_folded: bool) -> list[Column] | None:
    """None if too many causes share something, or if folding them as one would lose a shortcut."""
    groups = groups_of(model)
    joint = max((math.prod(len(model.latents[own].values) for own in group) for group in groups), default=0)
    if not groups or (joint > _JOINT_STATES and has_own_factors(model)):
        return Outlines(model, x, []).fitted(states)
    if joint > _JOINT_STATES or (not is_folded and shortcuts_in(*plans_of(model, states))):
        return None
    return Outlines(model, x, groups).columns(outlines_of(model, states, "none"))
