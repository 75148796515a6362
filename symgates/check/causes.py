"""A gate's parents seen as causes: when each is absent, which parameters are its own, and weaker versions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from symgates.algebra.names import family_of
from symgates.algebra.relations import Relation
from symgates.algebra.terms import ONE, ZERO, Term, parameter, parameters_of, replaced
from symgates.model.gate import Latent, Model


def absent_states(model: Model) -> list[list[int]]:
    """For each parent, the states in which it does nothing, lowest first. Without any, its 0, or else its lowest."""
    active = {test for latent in model.latents for test in latent.when}
    own = {latent.parent: place for place, latent in enumerate(model.latents)}
    found = []
    for place, parent in enumerate(model.parents):
        states = parent.ascending or range(parent.size)
        untested = [state for state in states if (place, state) not in active]
        idle = _idle_rows(model, own[place]) if place in own else untested
        zero = [state for state in states if parent.has_integer_states and parent.values[state] == 0]
        resting = [state for state in states if state in idle]
        found.append(resting or zero or list(parent.order('"absent"')[:1]))
    return found


def _idle_rows(model: Model, place: int) -> list[int]:
    """The rows that leave ζ surely at rest."""
    rest = _rest(model, place)
    return [state for state, z in _sure_states(model.latents[place]).items() if z == rest]


def _rest(model: Model, place: int) -> int:
    """The lowest state of a ζ, or a middle one from which it pushes both ways."""
    latent = model.latents[place]
    sure = _sure_states(latent).values()
    middles = [z for z in sure if 0 < z < len(latent.values) - 1]
    return next((z for z in middles if _is_centre(model, place, z, is_contested=0 in sure)), 0)


def _sure_states(latent: Latent) -> dict[int, int]:
    others = len(latent.values) - 1
    return {
        x: row.index(ONE) for x, row in enumerate(latent.rows) if ONE in row and row.count(ZERO) == others
    }


def _is_centre(model: Model, place: int, z: int, is_contested: bool) -> bool:
    """Whether one ζ moves Y both up and down while all others stand at z.

    So does a term of a plain sum. Against a row (1, 0, …), it takes the value 0 or the whole range of Y to tell.
    """
    function, values = model.function, model.latents[place].values
    if function is None:
        return False
    others = {k: 0 if own.is_leak else min(z, len(own.values) - 1) for k, own in enumerate(model.latents)}
    low, middle, high = (function.at(others | {place: state}) for state in (0, z, len(values) - 1))
    if not min(low, high) < middle < max(low, high):
        return False
    spans = len(model.parents) > 1 and {low, high} == {min(function.values()), max(function.values())}
    return not is_contested or spans or 0 in (values[z], model.y_values[middle])


def with_own_parameters_swapped(model: Model, first: int, second: int, there: Sequence[int]) -> Model:
    """The gate after two parents trade parameters, if their local tables differ only in those that no other has.

    `there` has the place in the second parent of each state of the first.
    """
    turns = [there if place == second else range(parent.size) for place, parent in enumerate(model.parents)]
    turned = model.over(model.parents, range(len(turns)), turns)
    owned: dict[int | None, list[Term]] = {first: [], second: [], None: []}
    for latent in sorted(turned.latents, key=lambda latent: latent.when):
        members = [
            parameter(name) for name in model.formula_parameters if family_of(name, latent.number) != name
        ]
        owned[latent.parents[0] if latent.parents in ([first], [second]) else None] += (
            latent.weights + members
        )
    ours, theirs, others = owned.values()
    uses = Counter(name for weights in (ours, theirs, others) for name in parameters_of(*weights))
    shared = {name for name in uses if uses[name] > 1}
    names = ([name for weight in side for name in parameters_of(weight)] for side in (ours, theirs))
    left, right = ([parameter(name) for name in dict.fromkeys(own) if name not in shared] for own in names)
    if not left or len(left) != len(right):
        return model
    swap, rebuild = dict(zip(left + right, right + left, strict=True)), model.algebra.rebuild
    if [rebuild(weight, swap) for weight in ours] != list(map(rebuild, theirs)):
        return model

    def swapped(latent: Latent) -> Latent:
        rows = [tuple(replaced(weight, dict(swap)) for weight in row) for row in latent.rows]
        return replace(latent, rows=tuple(rows))

    formula = model.formula and tuple(replaced(term, dict(swap)) for term in model.formula)
    return replace(model, latents=tuple(map(swapped, model.latents)), formula=formula)


def with_weak_causes(model: Model) -> Model:
    """Under max, each row (κ, 1) of a cause becomes (1, λ). A probabilistic row has the form (1 − λ, λ) already."""
    if model.calculus.subtracts or model.indicators:  # a formula in the parents' states has no rows to weaken
        return model
    stems = (letter * length for length in count(1) for letter in "λμ")
    stem = next(stem for stem in stems if not any(name.startswith(stem) for name in model.parameters))
    latents = tuple(
        _weakened(latent, stem, number, _rest(model, number - 1))
        for number, latent in enumerate(model.latents, 1)
    )
    if latents == model.latents:
        return model
    weak = replace(model, latents=latents)
    fresh = [name for name in weak.parameters if name.startswith(stem)]
    # A threshold counts the weights above 0.
    counted = [Relation(parameter(name), ">", ZERO) for name in fresh if model.threshold]
    return replace(weak, algebra=model.algebra.assuming(*counted))


def _weakened(latent: Latent, stem: str, number: int, rest: int) -> Latent:
    """Named as in the catalogue: λ1 in a table of two by two, and otherwise λ12_1 for ζ1 = 1 given X1 = 2."""
    if latent.is_leak or latent.is_deterministic:
        return latent
    size = max(len(latent.values), len(latent.rows))
    digits = len(str(size - 1))

    def weight(z: int, x: int) -> Term:
        label = "" if (size, x) == (2, 1) else f"{z:0{digits}}{x:0{digits}}_"
        return (
            ONE if z == rest else ZERO if latent.rows[x][z] is ZERO else parameter(f"{stem}{label}{number}")
        )

    rows = [
        row if row[rest] is ONE else tuple(weight(z, x) for z in range(len(row)))
        for x, row in enumerate(latent.rows)
    ]
    return replace(latent, rows=tuple(rows))
