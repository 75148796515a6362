"""A gate's computation at one n, from which its code is written and which `evaluate` runs.

For one row of the table, pick a row of each local table, fold these through the steps, and evaluate `results`
over both. A `formula` gate has no steps, and a plain gate no results.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from symgates.algebra.calculi import Calculus
from symgates.algebra.relations import COMPARISONS, Relation, value_at
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import (
    IF,
    LOCAL,
    MAX,
    NUMBER,
    PRODUCT,
    SUM,
    ZERO,
    Term,
    fold,
    make,
    number,
)
from symgates.code.counts import Tally
from symgates.code.cuts import Cut, cuts_of, in_best_order, turns_of
from symgates.code.rounding import ROUNDING, floored, settled, tolerant
from symgates.code.steps import LONGEST_CHAIN, Step, cell, chained, steps_of, with_counts
from symgates.code.wholes import choice
from symgates.derive.thresholds import reached
from symgates.model.gate import Event, Latent, Model


class Local(NamedTuple):
    """A latent variable's weights. The columns are its states, then any other events that results weigh."""

    place: int
    latent: Latent
    rows: list[list[Term]]


@dataclass(frozen=True)
class Kernel:
    """The leaves of `results` are parameters, the last nodes n[y] and the selected weights w[latent][column]."""

    calculus: Calculus
    tests: list[Relation]  # of the assumptions
    locals: list[Local]
    steps: list[Step]
    results: list[Term]
    cuts: list[Cut]
    turns: list[int]  # the parents, in the order in which the fold first reads them
    tally: Tally | None  # where the fold shifts counts, and has no steps


def describe(model: Model, calculus: Calculus, exact: bool, tally: Tally | None = None) -> Kernel:
    """`calculus` is the gate's, or fixes its t-norm. Unless arithmetic is `exact`, ties allow for rounding."""
    layers = in_best_order(model, model.function).layers if model.function and not tally else []
    order = [layer.latent for layer in layers] or sorted(
        range(len(model.sources)), key=lambda latent: sorted(model.sources[latent].parents)
    )
    columns = {
        latent: {Event(latent, (z,)): z for z in range(len(model.latents[latent].values))}
        if model.function
        else {}
        for latent in order
    }
    places = {latent: place for place, latent in enumerate(order)}

    def placed(term: Term, args: list[Term]) -> Term:
        if term.op == IF and args[0].op == args[1].op == NUMBER:
            return args[2] if COMPARISONS[term.value](args[0].value, args[1].value) else args[3]
        if term.op == IF and args[0] is args[1]:
            return args[2] if COMPARISONS[term.value](0, 0) else args[3]
        if term.op != LOCAL:
            return _regrouped(term, args)
        events = columns[term.value.latent]
        return cell("w", places[term.value.latent], events.setdefault(term.value, len(events)))

    memo: dict[Term, Term] = {}
    steps, results = steps_of(calculus, layers, model.output.size), list[Term]()
    if model.threshold and model.threshold.count == "causes":
        supports = [
            {
                y: cell("w", events.setdefault(Event(latent, (y,), if_applies=True), len(events)))
                for y in range(0 if model.latents[latent].is_leak else len(model.latents[latent].values))
            }
            for latent, events in columns.items()
        ]
        steps = with_counts(steps, supports, model.threshold.at)
    elif model.threshold:
        raised = [reached(model, y) for y in range(model.output.size)]
        if not exact:
            raised = [_past_ties(model, result) for result in raised]
        results = [make(MAX, (cell("n", y), fold(result, placed, memo))) for y, result in enumerate(raised)]
    else:
        results = [floored(fold(term, placed, memo)) for term in model.formula or ()]
    plain, tables = Algebra(model.calculus), []

    def column(event: Event) -> list[Term]:
        """Steps only ask whether a cause that applies allows a state."""
        weights = [settled(weight, plain) for weight in model.weights(event)]
        return (
            [choice(weight, ">", ZERO) for weight in weights] if event.if_applies and not results else weights
        )

    for place, events in columns.items():
        weights = map(column, events or [Event(place, (0,))])
        tables.append(Local(place, model.sources[place], list(map(list, zip(*weights, strict=True)))))
    tests = list(map(tolerant, model.algebra.assumptions))
    nodes = tally.reached(order) if tally else (range(len(step.nodes)) for step in steps)
    cuts = [] if results else cuts_of(model, order, nodes)
    return Kernel(calculus, tests, tables, steps, results, cuts, turns_of(model, order), tally)


def _regrouped(term: Term, args: Sequence[Term]) -> Term:
    """A long sum is what it adds less what it subtracts, and each of these is a chain."""
    if term.op == SUM and len(args) > LONGEST_CHAIN:
        parts = (args[: term.value] or [ZERO], args[term.value :] or [ZERO])
        return make(SUM, tuple(chained(SUM, part) for part in parts), 1)
    return chained(PRODUCT, args) if term.op == PRODUCT else make(term.op, tuple(args), term.value)


def _past_ties(model: Model, result: Term) -> Term:
    """A joint weight has to exceed the leak by more than rounding: in floats, 0.1*0.1 > 0.01."""
    tnorm = model.calculus.tnorm
    assert tnorm is not None
    if model.calculus.selects and not any(weight.args for weight in model.local_weights):
        return result
    if tnorm.op != IF and value_at(tnorm, {"a": ROUNDING, "b": ROUNDING}) == 0:  # its error is absolute
        joint, leak, *outcomes = result.args
        return make(IF, (joint, make(SUM, (leak, number(ROUNDING)), 2), *outcomes), ">")

    def widened(term: Term, args: list[Term]) -> Term:
        if term.op == IF and args[1].op == LOCAL:
            args[1] = make(PRODUCT, (number(1 + ROUNDING), args[1]))
        return make(term.op, tuple(args), term.value)

    return fold(result, widened)
