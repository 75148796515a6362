"""A gate's parents seen as causes: when each is absent, which parameters are its own, and weaker versions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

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
        idle = (
            _idle_rows(model, own[place])
            if place in own
            else [it for it in states if (place, it) not in active]
        )
        zero = [state for state in states if parent.has_integer_states and parent.values[state] == 0]
        found.append(
            [state for state in states if state in idle] or zero or list(parent.order('"absent"')[:1])
        )
    return found


def _idle_rows(model: Model, place: int) -> list[int]:
    """The rows that leave ζ surely at rest: at its lowest, or at a middle state from which it pushes both ways."""
    latent = model.latents[place]
    sure = {
        state: row.index(ONE)
        for state, row in enumerate(latent.rows)
        if ONE in row and row.count(ZERO) == len(row) - 1
    }
    middles = [z for z in sure.values() if 0 < z < len(latent.values) - 1]
    rest = next((z for z in middles if _is_centre(model, place, z, is_contested=0 in sure.values())), 0)
    return [state for state, z in sure.items() if z == rest]


def _is_centre(model: Model, place: int, z: int, is_contested: bool) -> bool:
    """Whether one ζ moves Y both up and down while all others stand at z.

    So does a term of a plain sum. Against a row (1, 0, …), it takes the value 0 or the whole range of Y to tell.
    """
    function, values = model.function, model.latents[place].values
    if function is None:
        return False
    others = {
        k: min(z, len(latent.values) - 1) * (not latent.is_leak) for k, latent in enumerate(model.latents)
    }
    low, middle, high = (function.at(others | {place: state}) for state in (0, z, len(values) - 1))
    if not min(low, high) < middle < max(low, high):
        return False
    spans = len(model.parents) > 1 and {low, high} == {min(function.values()), max(function.values())}
    return not is_contested or spans or 0 in (values[z], model.y_values[middle])


def weights_of(*latents: Latent) -> list[Term]:
    return [weight for latent in latents for row in latent.rows for weight in row]


def with_own_parameters_swapped(model: Model, first: int, second: int, there: Sequence[int]) -> Model:
    """The gate after two parents trade parameters, if their local tables differ only in those that no other has.

    `there` has the place in the second parent of each state of the first.
    """
    turns = [there if place == second else range(it.size) for place, it in enumerate(model.parents)]
    aligned = sorted(
        model.over(model.parents, range(len(turns)), turns).latents, key=lambda latent: latent.when
    )
    owners = [{it.parent, *(parent for parent, _ in it.when)} - {None} for it in aligned]
    ours, theirs, others = (
        weights_of(*(it for it, owner in zip(aligned, owners, strict=True) if test(owner)))
        for test in ({first}.__eq__, {second}.__eq__, lambda owner: owner not in ({first}, {second}))
    )
    uses = Counter(name for weights in (ours, theirs, others) for name in parameters_of(*weights))
    shared = {name for name in uses if uses[name] > 1} | set(parameters_of(*(model.formula or ())))
    left, right = (
        list(
            dict.fromkeys(
                parameter(name) for it in weights for name in parameters_of(it) if name not in shared
            )
        )
        for weights in (ours, theirs)
    )
    if not left or len(left) != len(right):
        return model
    swap = dict(zip(left + right, right + left, strict=True))
    if [model.algebra.rebuild(it, swap) for it in ours] != [model.algebra.rebuild(it) for it in theirs]:
        return model

    def swapped(latent: Latent) -> Latent:
        rows = [tuple(replaced(weight, dict(swap)) for weight in row) for row in latent.rows]
        return replace(latent, rows=tuple(rows))

    return replace(model, latents=tuple(map(swapped, model.latents)))


def with_weak_causes(model: Model) -> Model:
    """Under max, each row (κ, 1) of a cause becomes (1, λ). A probabilistic row has the form (1 − λ, λ) already."""
    if model.calculus.subtracts:
        return model
    stems = (letter * length for length in count(1) for letter in "λμ")
    stem = next(it for it in stems if not any(name.startswith(it) for name in model.parameters))
    latents = tuple(_weakened(latent, stem, number) for number, latent in enumerate(model.latents, 1))
    if latents == model.latents:
        return model
    fresh = [name for name in parameters_of(*weights_of(*latents)) if name.startswith(stem)]
    # A threshold counts the weights above 0.
    counted = [Relation(parameter(name), ">", ZERO) for name in fresh if model.threshold]
    return replace(model, latents=latents, algebra=model.algebra.assuming(*counted))


def _weakened(latent: Latent, stem: str, number: int) -> Latent:
    """Named as in the catalogue: λ1 in a table of two by two, and otherwise λ12_1 for ζ1 = 1 given X1 = 2."""
    if latent.is_leak or latent.is_deterministic:
        return latent
    size = max(len(latent.values), len(latent.rows))
    digits = len(str(size - 1))

    def weight(z: int, x: int) -> Term:
        label = "" if (size, x) == (2, 1) else f"{z:0{digits}}{x:0{digits}}_"
        return ONE if z == 0 else ZERO if latent.rows[x][z] is ZERO else parameter(f"{stem}{label}{number}")

    rows = [
        row if row[0] is ONE else tuple(weight(z, x) for z in range(len(row)))
        for x, row in enumerate(latent.rows)
    ]
    return replace(latent, rows=tuple(rows))
