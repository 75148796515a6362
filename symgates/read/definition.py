"""`combine`, `formula` and `output`: what turns the latent variables into the effect."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from symgates import limits
from symgates.algebra.printer import number_text
from symgates.algebra.terms import ONE, ZERO, Term
from symgates.automaton.combination import Combination, compile_combine
from symgates.automaton.compile import build_function, compile_function
from symgates.automaton.function import Function
from symgates.errors import AmbiguityError, InputError, LimitError, at, listed, warn
from symgates.model.gate import Event, Latent, Model
from symgates.model.variables import Variable
from symgates.notation.grounding import (
    Scope,
    ground,
    index,
    latent,
    latents_in,
    listing,
    meaning_of,
    scope_name,
)
from symgates.notation.syntax import Syntax, literal, parse_among, walk
from symgates.read.causes import Layout
from symgates.read.keys import as_table, as_text, as_variable


class Kind(NamedTuple):
    """`combine` gives the place of the output's state from those of the latent variables."""

    combine: str
    neutral: int  # the state in which a leak does nothing, with -1 for the last
    dual: str  # what it is over states that are listed the other way round


# The gates that other tools know.
KINDS = {
    "max": Kind("max(max(ζ), ζL)", 0, "min"),
    "min": Kind("min(min(ζ), ζL)", -1, "max"),
    "tuning": Kind("1 + max(-1, min(1, sum(z - 1 for z in ζ) + ζL - 1))", 1, "tuning"),
}


def read_scope(layout: Layout, constants: Scope) -> dict[str, Syntax]:
    """The names that `combine` and `formula` see. Leaks come after the causes."""
    size = len(layout.causes)
    scope = {"n": literal(size), "parents": listing([index(place, place) for place in range(size)])}
    everyone = layout.causes + layout.leaks
    scope |= {cause.name: latent(place) for place, cause in enumerate(everyone)}
    scope["ζ"] = listing([latent(place) for place in range(size)])
    own = [(cause.alias, latent(place)) for place, cause in enumerate(everyone) if cause.alias]
    own += [(name, listing([latent(place) for place in places])) for name, places in layout.groups.items()]
    for name, meaning in [*own, *constants.items()]:
        if scope.get(name, scope.get(scope_name(name), meaning)) != meaning:
            raise InputError(
                f'the name "{name}" would mean two things in combine. Rename the one that is yours.'
            )
        scope[name] = meaning
    return scope


def read_function(
    text: object, scope: Scope, latents: Sequence[Latent], layout: Layout
) -> tuple[Combination, Function]:
    if isinstance(text, bool):
        raise InputError(
            f"Python has already collapsed it to {text}, since == compares SymPy expressions at once. "
            "Use sympy.Eq, And, Or and Not, or pass a string."
        )
    # Leaks and deterministic parents come first: splitting on them leaves the function of the causes whole.
    order = sorted(range(len(latents)), key=lambda k: not (latents[k].is_leak or latents[k].is_deterministic))
    values = {place: latents[place].values for place in order}
    tree = parse_among(as_text(text), scope)
    _refuse_states(tree, scope, layout.parents)
    combination, function = compile_combine(tree, scope, values, list(layout.groups))
    ignored = [variable for place, variable in enumerate(latents) if place not in function.support]
    for leak in (variable.name for variable in ignored if variable.is_leak):
        raise InputError(
            f'it ignores the leak. Say how the leak joins, as in "any(ζ) or {leak}", or remove leak.'
        )
    if ignored:
        warn(f"combine does not depend on {listed(variable.name for variable in ignored)}.")
    return combination, function


def _refuse_states(tree: Syntax, scope: Scope, parents: Sequence[Variable]) -> None:
    parts = walk(tree)
    free = {part.text for part in parts if part.kind == "name" and not meaning_of(part.text, scope)}
    for name in sorted(free - {"True", "False"} - {part.text for part in parts if part.kind == "for"}):
        for parent in (own for own in parents if name in own.states):
            raise InputError(
                f'"{name}" is a state of {parent.name}. Here {parent.name} stands for its latent variable, '
                "whose states are the numbers 0, 1, …"
            )


def values_of(latents: Sequence[Latent]) -> dict[int, tuple[int, ...]]:
    return {place: variable.values for place, variable in enumerate(latents)}


def written_out(model: Model) -> Function | None:
    """The gate's function, from `combine` written out over each latent variable and without its automaton."""
    if model.combination is None or model.function is None:
        return None
    tree, order = ground(model.combination.tree, model.scope), model.function.diagrams.order
    return compile_function(tree, values_of(model.latents), order).map(model.y_values.index)


def refuse_quantities(
    tree: Syntax, scope: Scope, latents: Sequence[Latent], parents: Sequence[Variable], function: Function
) -> None:
    """f sees the ranks of states such as 0.5 and 1.5. If their values would do as well, it has two readings."""
    owners = {
        k: parents[own.parent]
        for k, own in enumerate(latents)
        if own.is_deterministic and own.parent is not None
    }
    quantities: dict[int, Any] = {k: owner.quantities for k, owner in owners.items() if owner.quantities}
    if not quantities:
        return
    other = compile_function(ground(tree, scope), values_of(latents) | quantities, function.diagrams.order)
    is_rival = other.root.children and set(other.values()) <= set(function.values())
    if is_rival and other.layers != function.layers:
        parent = owners[next(iter(quantities))]
        raise AmbiguityError(
            f"{parent.name} could stand for the values {listed(parent.states)} or for their ranks 0, 1, …, "
            "and the gate differs. Name its states by words or whole numbers, or give it a local table."
        )


def read_output(keys: Mapping[str, Any], default: Sequence[object]) -> Variable:
    with at("output"):
        spec = keys.get("output", {})
        spec = as_table({"name": spec} if isinstance(spec, str) else spec, ("name", "states", "order"))
        output = as_variable(spec.get("name", "Y"), spec, list(default))
        if output.ascending or "order" not in spec:  # otherwise f gives the places of the states
            output.require_ascending()
    return output


def default_states(function: Function, formula: object) -> range:
    """Up to the largest value of f, or the last state that a formula lists, which a small n may not reach."""
    listed_states = map(str, formula) if isinstance(formula, Mapping) else ()
    numbered = [int(state) for state in listed_states if state.isdecimal() and len(state) < 9]
    top = max([0, *numbered, *(value for value in function.values() if value is not None)])
    if top >= limits.STATES:
        raise LimitError(
            f"it reaches {number_text(top)}, and the output may have up to {limits.STATES:,} states."
        )
    return range(int(top) + 1)


def numbering(function: Function, output: Variable, latents: Sequence[Latent]) -> tuple[int, ...]:
    """The value of f that means each state: its own number, or its place if f takes just those."""
    taken, places = set(function.values()), tuple(range(len(output.states)))
    if taken <= set(output.values):
        return output.values
    if taken == set(places):
        note = f"combine gives {listed(places)}, which are read as the places of the states {listed(output.states)}."
        warn(note)
        return places
    stray = next(value for value in function.values() if value not in output.values)
    witness = sorted(function.witness(stray).items())
    where = [f"{latents[place].name} = {latents[place].values[z]}" for place, z in witness]
    outcome = "divides by 0" if stray is None else f"gives {number_text(stray)}"
    raise InputError(
        f"it {outcome}{' at ' + listed(where) if where else ''}, and the states of {output.name} are numbered "
        f"{listed(output.values)}. Bound it with min, max or //, or list more states under output."
    )


def is_of_kind(model: Model, kind: str) -> bool:
    """Whether f is that function of all the latent variables, leaks among them, however it is spelled."""
    if model.function is None:
        return False
    places = {k: tuple(range(len(own.values))) for k, own in enumerate(model.latents)}
    combine, neutral, _ = KINDS[kind]
    scope = {"ζ": listing(list(map(latent, places))), "ζL": literal(neutral % model.output.size)}
    tree = ground(parse_among(combine, scope), scope)
    return build_function(tree, places, model.function.diagrams) is model.function.root


def is_maximum(model: Model) -> bool:
    """A threshold counts levels, so each latent state has to be its own place."""
    is_numbered = all(own.values == tuple(range(len(own.values))) for own in model.latents)
    return is_numbered and is_of_kind(model, "max")


def formula_texts(formula: object, output: Variable) -> list[str]:
    """The formula of each state of the output."""
    if not isinstance(formula, Mapping):
        return [as_text(formula)] * len(output.states)
    texts = {output.index(state): str(text) for state, text in as_table(formula).items()}
    if len(texts) < len(formula):
        raise InputError(f"two of its keys mean one state of {output.name}. Keep one.")
    for place, state in enumerate(output.states):
        if place not in texts:
            raise InputError(f'the state "{state}" has no formula. Give one for each state of {output.name}.')
    return [texts[place] for place in range(len(output.states))]


def event_weight(event: Syntax, values: Mapping[int, Sequence[int]], names: Mapping[int, str] = {}) -> Term:
    """The meaning of P(event). An event that is certain weighs 1, since rows are normalised."""
    places = latents_in(event)
    if len(places) > 1:
        involved = listed(names.get(place, "ζ") for place in places)
        raise InputError(
            f"P(…) takes an event on one ζ, and this one involves {involved}. Split it into a product."
        )
    function = compile_function(event, values, places)
    if None in function.values():
        raise InputError("an event divides by 0.")
    if not function.root.children:
        return ONE if function.root.value else ZERO
    states = tuple(state for state, leaf in enumerate(function.root.children) if leaf.value)
    return Event(places[0], states).term()
