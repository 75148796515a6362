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
from symgates.model.gate import Model
from symgates.notation.grounding import latent
from symgates.notation.segments import OUTER, Segment, length, substituted
from symgates.notation.syntax import Syntax, call, literal, named, node, walk


class Update(NamedTuple):
    """An accumulator: its name, its value over no causes, and its next value, in itself and z."""

    name: Syntax
    start: Syntax
    step: Syntax


class Recurrence(NamedTuple):
    updates: Mapping[Segment, list[Update]]
    finish: Syntax


def recurrence_of(automaton: Automaton, model: Model) -> Recurrence:
    """The accumulators are a, or a1, a2…, with another letter where the gate has parameters of those names."""
    count, taken = len(automaton.accumulators), set(model.parameters)
    suffixes = range(1, count + 1) if count > 1 else [""]
    stems = (letter * repeats for repeats in itertools.count(1) for letter in "auv")
    stem = next(stem for stem in stems if taken.isdisjoint(f"{stem}{k}" for k in suffixes))
    names = {own.big: named(f"{stem}{k}") for own, k in zip(automaton.accumulators, suffixes, strict=False)}
    updates = {
        segment: [_update(own, names[own.big]) for own in automaton.of(segment)]
        for segment in automaton.shape.segments
    }
    names |= {latent(place): named(model.latents[place].name) for place in automaton.shape.fixed}
    return Recurrence(updates, substituted(automaton.finish, names | size_names(automaton)))


def _update(accumulator: Accumulator, name: Syntax) -> Update:
    reduction, item = accumulator.big.text, substituted(accumulator.big.args[0], {latent(OUTER): named("z")})
    kind = {"any": "or", "all": "and"}.get(reduction, accumulator.operation)
    step = call(kind, name, item) if kind in ("max", "min") else node(kind, name, item)
    if accumulator.limit:
        cap, period = map(literal, accumulator.limit)
        wrapped = node("+", cap, node("%", node("+", step, node("neg", cap)), period))
        capped = call("min", step, cap if period.value == 1 else wrapped)
        step = capped if cap.value or period.value == 1 else node("%", step, period)
    return Update(name, literal(spread(accumulator.start)[0]), step)


def size_names(automaton: Automaton) -> dict[Syntax, Syntax]:
    """Each length in `combine` as a formula writes it: n, or the lengths of lists and a number."""
    names = {}
    for size in (part for part in walk(automaton.finish) if part.kind == "size"):
        segments, others = length(size)
        rest = others - sum(segment.skip for segment in segments)
        parts = [*map(list_length, segments), *[literal(rest)] * bool(rest)]
        names[size] = named("n") if length(size) == length(automaton.shape.scope["n"]) else node("+", *parts)
    return names


def list_length(segment: Segment) -> Syntax:
    """The length of the list that a segment ends."""
    return named("n") if segment.name == "ζ" else call("len", named(segment.name))


def outcomes(function: Function, rows: Mapping[int, Sequence[Term]], algebra: Algebra) -> dict[object, Term]:
    """The weight of each value that `function` can take, where its variables have these rows of weights."""
    layers, leaves = unrolled([function.root], function.diagrams.order, function.moves)
    weights = forward(algebra, layers, [rows[layer.latent] for layer in layers], [ONE])
    return {leaf.value: weight for leaf, weight in zip(leaves, weights, strict=True) if weight is not ZERO}


def run(automaton: Automaton, own: Model, sized: Model, given: Sequence[int]) -> list[Term]:
    """One row of `sized` by the recurrence. `own` is the same gate at the size at which it was compiled."""
    local = {variable.name: variable.rows[int(variable.row_at(given))] for variable in sized.latents}
    rows: dict[int, Sequence[Term]] = {
        place: local[own.latents[place].name] for place in automaton.shape.fixed
    }
    ends, lengths = {}, {}
    for segment in automaton.shape.segments:
        members = segment.members(sized.scope)
        layers, ends[segment] = automaton.layers(segment, members)
        rows[segment.place] = forward(
            sized.algebra, layers, [local[sized.latents[k].name] for k in members], [ONE]
        )
        lengths[segment] = len(members)
    sizes = {size: length(size) for size in size_names(automaton)}
    numbers = {
        size: literal(others + sum(lengths[each] for each in segments))
        for size, (segments, others) in sizes.items()
    }
    function = automaton.over(substituted(automaton.finish, numbers), ends, limits.DIAGRAM_NODES)
    weights = outcomes(function, rows, sized.algebra)
    return [sized.algebra.spell(weights.get(y, ZERO)) for y in sized.y_values]
