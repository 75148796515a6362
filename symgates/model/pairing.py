"""Which parents and states of two gates are the same ones."""

from collections.abc import Sequence
from typing import NamedTuple

from symgates.errors import InputError, listed
from symgates.model.gate import Model
from symgates.model.variables import NameIndex, Variable


class Pairing(NamedTuple):
    """`second` is the second gate over the first one's parents. `outputs` has its place for each state of Y."""

    second: Model
    outputs: list[int]
    renamed: dict[str, str]  # parents of the second that met one of another name, by position


def paired(first: Model, second: Model) -> Pairing:
    """Parents and states meet by name, and those that have no namesake by position."""
    places = _parent_places(first, second)
    ours, theirs = first.variables, [*(second.parents[k] for k in places), second.output]
    if any(one.size != other.size for one, other in zip(ours, theirs, strict=True)):
        raise _other_shape(first, second)
    *turns, outputs = [one.places_in(other) for one, other in zip(ours, theirs, strict=True)]
    renamed = {
        other.name: one.name
        for k, (one, other) in enumerate(zip(first.parents, theirs, strict=False), 1)
        if one.name.casefold() != other.name.casefold() and f"X{k}" not in (one.name, other.name)
    }
    return Pairing(second.over(first.parents, places, turns), outputs, renamed)


def parent_places(ours: Sequence[Variable], theirs: Sequence[Variable]) -> list[int] | None:
    """The place among `theirs` of each of ours. None if their numbers differ, or their names leave it in doubt."""
    names = NameIndex(parent.name for parent in theirs)
    found = [names.find(parent.name) for parent in ours]
    places = [position if place is None else place for position, place in enumerate(found)]
    is_in_doubt = len(set(places)) < len(places) or (None in found and places != sorted(places))
    return None if is_in_doubt or len(ours) != len(theirs) else places


def _parent_places(first: Model, second: Model) -> list[int]:
    if len(first.parents) != len(second.parents):
        raise _other_shape(first, second)
    if (places := parent_places(first.parents, second.parents)) is None:
        ours, theirs = (listed(parent.name for parent in model.parents) for model in (first, second))
        raise InputError(
            f"{first.name} has the parents {ours}, and {second.name} has {theirs}. "
            "Give the same parents the same names."
        )
    return places


def _other_shape(first: Model, second: Model) -> InputError:
    ours, theirs = (
        f"{model.name} has parents of {listed(model.sizes)} states and an output of {model.output.size}"
        for model in (first, second)
    )
    return InputError(f"the tables differ in shape: {ours}, but {theirs}. Use -n or --levels.")
