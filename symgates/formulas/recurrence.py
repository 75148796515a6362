"""The automaton as a recurrence: how it is written, and the entries that it gives."""

import itertools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from symgates import limits
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import ONE, ZERO, Term
from symgates.automaton.accumulators import Accumulator, Automaton
from symgates.automaton.fold import forward, unrolled
from symgates.automaton.function import Function
from symgates.automaton.saturation import spread
from symgates.formulas.trees import list_length
from symgates.formulas.trials import Claim
from symgates.model.gate import Model
from symgates.notation.grounding import REDUCTIONS, latent
from symgates.notation.segments import OUTER, Segment, substituted
from symgates.notation.syntax import Syntax, call, literal, named, node


class Update(NamedTuple):
    """An accumulator: its name, its value over no causes, and its next value, in itself and z."""

    name: Syntax
    start: Syntax
    step: Syntax


class Recurrence(NamedTuple):
    updates: Mapping[Segment, list[Update]]
    finish: Syntax
    fixed: list[str]  # the names of the other latent variables in `finish`


def recurrence_of(automaton: Automaton, model: Model) -> Recurrence:
    """The accumulators are a, or a1, a2…, with another letter where the gate has parameters or leaks of those names."""
    shown = [own for own in automaton.accumulators if not own.is_length]
    taken = {*model.parameters, *(variable.name for variable in model.latents)}
    suffixes = range(1, len(shown) + 1) if shown[1:] else [""]
    stems = (letter * repeats for repeats in itertools.count(1) for letter in "auv")
    stem = next(stem for stem in stems if taken.isdisjoint(f"{stem}{k}" for k in suffixes))
    names = {own.big: named(f"{stem}{k}") for own, k in zip(shown, suffixes, strict=False)}
    updates: dict[Segment, list[Update]] = {}
    for own in shown:
        updates.setdefault(own.segment, []).append(_update(own, names[own.big]))
    fixed = {place: model.latents[place].name for place in automaton.shape.fixed}
    names |= {latent(place): named(name) for place, name in fixed.items()} | lengths(automaton)
    return Recurrence(updates, substituted(automaton.finish, names), list(fixed.values()))


def _update(accumulator: Accumulator, name: Syntax) -> Update:
    reduction, item = accumulator.big.text, substituted(accumulator.big.args[0], {latent(OUTER): named("z")})
    step = (
        node(REDUCTIONS[reduction][0], name, item) if reduction in REDUCTIONS else call(reduction, name, item)
    )
    if accumulator.limit:
        cap, period = map(literal, accumulator.limit)
        wrapped = node("+", cap, node("%", node("+", step, node("neg", cap)), period))
        capped = call("min", step, cap if period.value == 1 else wrapped)
        step = capped if cap.value or period.value == 1 else node("%", step, period)
    return Update(name, literal(spread(accumulator.start)[0]), step)


def lengths(automaton: Automaton) -> dict[Syntax, Syntax]:
    """The accumulators that only count the parents, as a formula writes them."""
    counts = {own.big: own.segment for own in automaton.accumulators if own.is_length}
    return {big: node("+", list_length(segment), literal(-segment.skip)) for big, segment in counts.items()}


def outcomes(function: Function, rows: Mapping[int, Sequence[Term]], algebra: Algebra) -> dict[object, Term]:
    """The weight of each value that `function` can take, where its variables have these rows of weights."""
    layers, leaves = unrolled([function.root], function.diagrams.order, function.moves)
    weights = forward(algebra, layers, [rows[layer.latent] for layer in layers], [ONE])
    return {leaf.value: weight for leaf, weight in zip(leaves, weights, strict=True) if weight is not ZERO}


def run(automaton: Automaton, own: Model, sized: Model, given: Sequence[int]) -> list[Claim]:
    """One row of `sized` by the recurrence. `own` is the same gate at the size at which it was compiled."""
    algebra, ends = sized.algebra, {}
    local = [variable.rows[int(variable.row_at(given))] for variable in sized.latents]
    places = {variable.name: place for place, variable in enumerate(sized.latents)}
    rows = {place: list(local[places[own.latents[place].name]]) for place in automaton.shape.fixed}
    for segment in automaton.shape.segments:
        members = [member.value for member in sized.scope[segment.name].args[segment.skip :]]
        layers, ends[segment] = automaton.layers(segment, members)
        rows[segment.place] = list(forward(algebra, layers, [local[member] for member in members], [ONE]))
    weights = outcomes(automaton.over(ends, limits.DIAGRAM_NODES), rows, algebra)
    return [Claim(place, "==", algebra.spell(weights.get(y, ZERO))) for place, y in enumerate(sized.y_values)]
