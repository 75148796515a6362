"""The states of the output that an equation is about."""

from collections.abc import Iterable, Sequence

from symgates.errors import InputError, at, listed
from symgates.model.gate import Model
from symgates.notation.grounding import ground
from symgates.notation.syntax import Syntax, literal, rewritten, walk
from symgates.read.equations.claims import Claim
from symgates.read.equations.gaps import open_rows
from symgates.read.equations.latex.brackets import phrased
from symgates.read.equations.latex.phrases import parse
from symgates.read.equations.names.reading import Reading
from symgates.read.equations.trees import GAP, ONE, Y, joined, mentions
from symgates.read.equations.values.weights import OPEN
from symgates.read.family import Family

States = tuple[int, ...] | None  # their places, or None for all that there are at any n


def stated(claim: Claim, trees: Sequence[Syntax], reading: Reading, is_chosen: bool) -> States:
    """A bare y is true beside ¬y or where the formula does not use it, and is otherwise a variable.

    `is_chosen` says that the user has named a state.
    """
    output, (sign, place, level, is_denial) = reading.glossary.model.output, claim.outcome
    is_used = any(mentions(_without_open_entries(tree), "y") for tree in trees)
    if is_used and is_denial:
        raise claim.head.error("y is a state on the left and a number on the right. Write Y = y on the left.")
    is_beside = any(other.outcome.is_denial for other in claim.neighbours)
    is_variable = is_used or claim.conditions or sign != "==" or (level and level.name != "y")
    if place is None and output.size == 2 and not is_chosen and (is_beside or not is_variable):
        place = output.order("true and false")[1]
    if place is None and level is None and not is_variable and not is_chosen:
        raise claim.head.error(
            f"this names no state of {output.name}. Pass --y with one of {listed(output.states)}."
        )
    if not claim.conditions:
        return None if place is None else (place,)
    test = _condition(claim, reading)
    with at(str(claim.conditions[0].lexemes[0].place)):
        return _meeting(test, place, reading.glossary.model)


def _without_open_entries(tree: Syntax) -> Syntax:
    return rewritten(tree, lambda part: ONE if (part.kind, part.text) == ("entry", OPEN) else part)


def _condition(claim: Claim, reading: Reading) -> Syntax:
    for statement in claim.conditions:
        if not any(reading.bound.get(own.text) == Y for own in statement.lexemes):
            raise statement.lexemes[0].error(
                r"only a condition on y may follow an equation. Put others into cases with \text{otherwise}, "
                "or into the text."
            )
    phrases = (parse(phrased(statement.lexemes), statement.lexemes[0]) for statement in claim.conditions)
    return joined("and", map(reading.condition, phrases))


def _meeting(test: Syntax, place: int | None, model: Model) -> States:
    def holding(gate: Model) -> list[int]:
        values = [ground(test, {**gate.scope, "y": literal(y)}, free=True) for y in gate.y_values]
        if any(value.kind != "number" for value in values):
            raise InputError("this condition hangs on more than y. Put it into cases.")
        return [y for y, value in zip(gate.y_values, values, strict=True) if value.value]

    found = [y for y in holding(model) if place is None or y == model.y_values[place]]
    if not found:
        raise InputError(f"none of the states {listed(model.output.states)} meets this condition. Mend it.")
    larger = enlarged(model)
    return _as_states(found, model, holding(larger), larger) if place is None else (place,)


def covered(tree: Syntax, states: States, model: Model) -> States:
    """Cases may leave out a state altogether, but not some of its rows."""
    if GAP not in walk(tree):
        return states

    def closed(gate: Model, values: Iterable[int]) -> list[int]:
        gaps = {y: open_rows(tree, y, gate) for y in values}
        for rows, is_left_out in gaps.values():
            if rows and not (is_left_out and not all(own for own, _ in gaps.values())):
                given = ", ".join(gate.states_at(rows[0]))
                raise InputError(
                    rf"no case applies where the parents are {given}. Add one with \text{{otherwise}}."
                )
        return [y for y, (rows, _) in gaps.items() if not rows]

    if states is not None:
        return tuple(map(model.y_values.index, closed(model, (model.y_values[place] for place in states))))
    found, larger = closed(model, model.y_values), enlarged(model)
    return _as_states(found, model, found if larger is model else closed(larger, larger.y_values), larger)


def _as_states(values: Sequence[int], model: Model, later: Sequence[int], larger: Model) -> States:
    """`values` are those of the states that are meant, and `later` the same for the `larger` gate."""
    if len(values) == model.output.size and len(later) == larger.output.size:
        return None
    if set(later) - set(values):
        raise InputError(
            f"{model.output.name} has more states as n grows, so an equation is about all of them or a fixed few. "
            r"Give the others too, in cases with \text{otherwise}."
        )
    return tuple(map(model.y_values.index, values))


def enlarged(model: Model, further: int = 2) -> Model:
    """The gate with more parents if it then has more states, as an adder does, and otherwise the gate itself."""
    groups = {name: len(model.scope[name].args) + further for name in model.keys.get("group", ())}
    try:
        larger = Family(model.keys).at(groups or len(model.parents) + further)
    except InputError:  # its size is fixed, or it would be past a limit
        return model
    return model if larger.y_values == model.y_values else larger
