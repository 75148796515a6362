"""The recurrence of a gate that has accumulators but no formula in big operators."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

from symgates.algebra.terms import ONE, ZERO, Term
from symgates.formulas.accumulators import Accumulator, State
from symgates.formulas.expansion import OUTER, Segment
from symgates.formulas.machine import Machine, substituted
from symgates.model.gate import Model
from symgates.notation.grounding import latent
from symgates.notation.syntax import Syntax, literal, node, walk


class Update(NamedTuple):
    """An accumulator: its name, its value over no causes, and its next value, in itself and z."""

    name: Syntax
    start: Syntax
    step: Syntax


class Recurrence(NamedTuple):
    updates: list[tuple[Segment, list[Update]]]
    finish: Syntax


def _name(text: str) -> Syntax:
    return Syntax("name", text=text)


def accumulator_names(machine: Machine) -> dict[Syntax, Syntax]:
    """a, or a1, a2…, with another letter where the gate has parameters of those names."""
    count, taken = len(machine.accumulators), set(machine.shape.model.parameters)
    suffixes = range(1, count + 1) if count > 1 else [""]
    stems = (letter * length for length in itertools.count(1) for letter in "auv")
    stem = next(it for it in stems if taken.isdisjoint(f"{it}{k}" for k in suffixes))
    return {it.big: _name(f"{stem}{k}") for it, k in zip(machine.accumulators, suffixes, strict=False)}


def size_names(machine: Machine) -> dict[Syntax, Syntax]:
    """Each length in `combine` as a formula writes it: the lengths of segments, and a number for the rest."""
    shape, names = machine.shape, {}
    for size in (it for it in walk(machine.finish) if it.kind == "size"):
        segments = [item.value.segment for item in size.value if item.kind == "tail"]
        lengths = [
            _name("n") if it.name == "ζ" else node("call", _name(it.name), text="len") for it in segments
        ]
        rest = len(size.value) - len(segments) - sum(it.skip for it in segments)
        if len(size.value) == len(shape.scope["ζ"].args) and len(segments) == len(shape.segments):
            lengths, rest = [_name("n")], 0
        names[size] = (
            node("+", *lengths, *[literal(rest)] * bool(rest)) if rest or lengths[1:] else lengths[0]
        )
    return names


def recurrence_of(machine: Machine) -> Recurrence:
    shape, names = machine.shape, accumulator_names(machine)
    updates = [(it, [_update(each, names[each.big]) for each in machine.of(it)]) for it in shape.segments]
    names |= size_names(machine)
    names |= {latent(place): _name(it.name) for place, it in shape.fixed.items()}
    return Recurrence([pair for pair in updates if pair[1]], substituted(machine.finish, names))


def _update(it: Accumulator, name: Syntax) -> Update:
    item = substituted(it.big.args[0], {latent(OUTER): _name("z")})
    if it.big.text in ("any", "all"):
        step = node("or" if it.big.text == "any" else "and", name, item)
    else:
        step = (
            node(it.operator, name, item)
            if it.operator in "+*"
            else node("call", name, item, text=it.operator)
        )
    if it.period == 1:
        step = node("call", step, literal(it.cap), text="min")
    elif it.period and not it.cap:
        step = node("%", step, literal(it.period))
    elif it.period:
        wrapped = node("%", node("+", step, node("neg", literal(it.cap))), literal(it.period))
        step = node("call", step, node("+", literal(it.cap), wrapped), text="min")
    return Update(name, literal(it.start), step)


def run(machine: Machine, model: Model, given: Sequence[int]) -> list[Term]:
    """One row of `model`, which is the machine's gate at any size, by the recurrence."""
    shape, algebra = machine.shape, model.algebra
    rows = [it.rows[int(it.row_at(given))] for it in model.latents]
    folded: list[dict[Any, Term]] = []
    for segment in shape.segments:
        weights: dict[State, Term] = {machine.start(segment): ONE}
        for member in model.scope[segment.name].args[segment.skip :]:
            previous, weights = weights, {}
            for (state, weight), (z, factor) in itertools.product(
                previous.items(), enumerate(rows[member.value])
            ):
                following = machine.step(segment, state, z)
                weights[following] = algebra.plus(weights.get(following, ZERO), algebra.times(weight, factor))
        folded.append(weights)
    places = {it.name: place for place, it in enumerate(model.latents)}
    fixed = [dict(enumerate(rows[places[it.name]])) for it in shape.fixed.values()]
    entries = dict.fromkeys(model.y_values, ZERO)
    for choice in itertools.product(*(it.items() for it in (*folded, *fixed))):
        states = [state for state, _ in choice]
        y = machine.outcome(
            states[: len(folded)], dict(zip(shape.fixed, states[len(folded) :], strict=True)), model
        )
        if (weight := algebra.times(ONE, *(weight for _, weight in choice))) is not ZERO:
            entries[y] = algebra.plus(entries[y], weight)
    return list(map(algebra.spell, entries.values()))
