"""A gate's parents seen as causes: when each is absent, which parameters are its own, and weaker versions."""

from collections import Counter
from dataclasses import replace
from itertools import count

from symgates.algebra.relations import Relation
from symgates.algebra.terms import ONE, ZERO, Term, parameter, parameters_of, replaced
from symgates.model.gate import Latent, Model


def absent_states(model: Model) -> list[int]:
    """For each parent, its first state that sets no cause to work, or else its lowest."""
    active = {test for latent in model.latents for test in latent.when}
    for latent in model.latents:
        if latent.parent is not None:
            active.update((latent.parent, row) for row in range(len(latent.rows)) if latent.applies(row))
    return [
        next((state for state in range(len(parent.states)) if (place, state) not in active), 0)
        for place, parent in enumerate(model.parents)
    ]


def weights_of(*latents: Latent) -> list[Term]:
    return [weight for latent in latents for row in latent.rows for weight in row]


def with_own_parameters_swapped(model: Model, first: int, second: int) -> Model:
    """The gate after two parents trade parameters, if their local tables differ only in those that no other has."""
    owners = [{it.parent, *(parent for parent, _ in it.when)} - {None} for it in model.latents]
    ours, theirs, others = (
        weights_of(*(it for it, owner in zip(model.latents, owners, strict=True) if test(owner)))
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
    if not model.calculus.is_max:
        return model
    stems = (letter * length for length in count(1) for letter in "λμ")
    stem = next(it for it in stems if not any(name.startswith(it) for name in model.parameters))
    fresh: list[Term] = []

    def weakened(latent: Latent, number: int) -> Latent:
        def weight(z: int, x: int) -> Term:
            is_plain = len(latent.values) == len(latent.rows) == 2 and x == 1
            digits = len(str(max(len(latent.values), len(latent.rows)) - 1))
            fresh.append(
                parameter(f"{stem}{number}" if is_plain else f"{stem}{z:0{digits}}{x:0{digits}}_{number}")
            )
            return fresh[-1]

        rows = [
            row
            if row[0] is ONE
            else (ONE, *(it if it is ZERO else weight(z, x) for z, it in enumerate(row) if z))
            for x, row in enumerate(latent.rows)
        ]
        return latent if latent.is_leak or latent.is_deterministic else replace(latent, rows=tuple(rows))

    latents = tuple(weakened(latent, number) for number, latent in enumerate(model.latents, 1))
    if not fresh or latents == model.latents:
        return model
    counted = [Relation(it, ">", ZERO) for it in fresh] if model.threshold else []  # a threshold counts these
    return replace(model, latents=latents, algebra=model.algebra.assuming(*counted))
