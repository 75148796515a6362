"""The equations that are stated for a gate: which states of Y share one."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from symgates.formulas import laws
from symgates.formulas.derivation.thresholds import bound_of, raised
from symgates.formulas.derivation.weighing import Derivation
from symgates.formulas.laws import DEFINITION, SURE, Step, by, chain, event_of, finished, length, most_sets
from symgates.formulas.proofs import Prover
from symgates.model.equations import Equation
from symgates.model.gate import Model
from symgates.notation.segments import NoPattern, Shape
from symgates.notation.syntax import Syntax, call, literal, named, walk

_Y = named("y")
_SHORT = 12  # the length of a difference that is stated as it is, such as that of a leaky MAX

Weights = dict[tuple[int, ...] | None, Syntax]  # by the places of the states that share it, with None for all


class Statements(NamedTuple):
    equations: list[Equation]
    chains: list[list[Step]]
    by_state: list[Equation]  # each state's own formula, which may be simpler than one that it shares


def derive_statements(prover: Prover, shape: Shape | None, searches: bool) -> Statements:
    model, derivation = prover.model, Derivation(prover.known, shape, searches)
    single: dict[int, Syntax] = {}
    if prover.is_open and shape:
        weights: Weights = {None: derivation.weight(None)}
    else:
        single = dict(enumerate(map(derivation.weight, model.y_values)))
        if len(single) == 2 and model.calculus.subtracts and not prover.is_open:
            single = _complemented(single)
        weights = _shared(model, partial(Derivation, prover.known, shape, searches), single)
    if model.threshold:
        general = weights.get(None)
        single = {
            k: raised(model, derivation, own, k, literal(model.y_values[k])) for k, own in single.items()
        }
        weights = _by_threshold(model, derivation, general, single)
    return _statements(weights, single)


def cumulative_statements(prover: Prover, equations: Sequence[Equation]) -> Statements | None:
    """Where a state's formula is a long difference, an author states one of its terms: that for Y ≥ y or Y ≤ y."""
    model, within = prover.model, partial(Derivation, prover.known, prover.shape, False)
    longest = max((own.tree for own in equations), key=length)
    if prover.is_open or model.output.size < 3 or longest.kind != "+" or length(longest) <= _SHORT:
        return None
    options = []
    for sign in (">=", "<="):
        single = {place: within(()).weight(y, sign) for place, y in enumerate(model.y_values)}
        options.append(_statements(_shared(model, within, single, sign), single, sign))
    best = min(options, key=lambda own: _total(own.equations))
    return best if 3 * _total(best.equations) <= 2 * _total(equations) else None


def _total(equations: Sequence[Equation]) -> int:
    return sum(length(own.tree) for own in equations)


def _statements(weights: Weights, single: Mapping[int, Syntax], sign: str = "==") -> Statements:
    """That Y is at least its lowest state goes without saying."""
    weights = {states: own for states, own in weights.items() if sign == "==" or own != SURE}
    return Statements(
        [Equation(finished(weight), states, sign) for states, weight in weights.items()],
        [_chain(weight) for weight in weights.values()],
        [
            Equation(finished(own), (place,), sign)
            for place, own in single.items()
            if sign == "==" or own != SURE
        ],
    )


def _chain(weight: Syntax) -> list[Step]:
    event = event_of(weight)
    first = [Step(call("P", event), DEFINITION)] if event else []
    return laws.shortened([*first, *chain(weight)]) or [Step(weight, laws.LOGIC)]


def _complemented(weights: dict[int, Syntax]) -> dict[int, Syntax]:
    """Of two states, the one with the longer formula is 1 less the other, unless the two are much alike."""
    short, long = sorted(weights, key=lambda place: length(weights[place]))
    other = finished(weights[short])
    if length(weights[long]) <= length(other) + 1 or laws.is_complement(other):
        return weights
    return {**weights, long: by(laws.COMPLEMENT, None, laws.difference(SURE, other))}


def _shared(
    model: Model,
    within: Callable[[Sequence[int]], Derivation],
    single: Mapping[int, Syntax],
    sign: str = "==",
) -> Weights:
    """One formula in y for all the states, or for all but the lowest or the highest, where that is the shorter."""
    apart: Weights = {(place,): weight for place, weight in single.items()}
    places = tuple(single)
    if not places[2:] or model.is_renumbered:
        return apart
    for states in (places, places[1:], places[:-1], places[1:-1]):
        own = [single[place] for place in states]
        with suppress(NoPattern):
            if states[1:] and _serves(
                weight := within([model.y_values[k] for k in states]).weight(None, sign), own
            ):
                kept: Weights = {key: each for key, each in apart.items() if key and key[0] not in states}
                return dict(
                    sorted({**kept, states if kept else None: weight}.items(), key=lambda pair: pair[0] or ())
                )
    return apart


def _serves(weight: Syntax, own: Sequence[Syntax]) -> bool:
    """Whether a formula in y says as much as those of its states, and does not only list them or restate f."""
    tree = finished(weight)
    is_filtered = any(_Y in walk(part) for part in walk(tree) if part.kind == "filter")
    needs_sets = (all if is_filtered else any)(map(most_sets, own))
    return (
        not _asks_for_y(tree)
        and (needs_sets or not most_sets(tree))
        and length(tree) <= sum(map(length, own))
    )


def _asks_for_y(tree: Syntax) -> bool:
    """Whether some test is on y and constants alone."""
    if tree.kind == "compare":
        names = {part.text for part in walk(tree) if part.kind == "name"}
        return names == {"y"}
    return tree.text != "P" and any(map(_asks_for_y, tree.args))


def _by_threshold(
    model: Model, derivation: Derivation, general: Syntax | None, single: Mapping[int, Syntax]
) -> Weights:
    """States go on sharing the `general` formula only if they share their threshold too."""
    groups: dict[object, list[int]] = {}
    for place in single:
        groups.setdefault(bound_of(model, derivation, place) if general and place else place, []).append(
            place
        )
    return {
        (first, *others): raised(model, derivation, general, first, _Y)
        if general and others
        else single[first]
        for first, *others in groups.values()
    }
