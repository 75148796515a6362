"""One entry of a gate as exact numbers: against a parameter, or against the number of causes present."""

from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from symgates.algebra.calculi import TNORMS
from symgates.algebra.printer import Printer, text_spelling
from symgates.algebra.relations import Point, value_at
from symgates.algebra.terms import Rational, Term, parameters_of
from symgates.check.causes import absent_states
from symgates.check.prover import has_tnorm
from symgates.decide.points import involved
from symgates.decide.procedure import USUAL_TNORMS
from symgates.derive.entries import derive_entry
from symgates.errors import InputError
from symgates.model.gate import Model
from symgates.progress import tracked

STEPS = 100  # of a parameter from 0 to 1, and at most of the number of causes
UNSET = Fraction(1, 2)


class Curve(NamedTuple):
    """A value is None where the assumptions fail. `unset` has the parameters that were taken as 1/2."""

    model: Model
    tnorm: str | None
    y: int
    points: Sequence[tuple[Rational, Rational | None]]
    unset: Sequence[str]


def present_states(model: Model) -> list[int]:
    """For each parent, its highest state in which it is not absent."""
    found = []
    for parent, absent in zip(model.parents, absent_states(model), strict=True):
        present = [state for state in range(parent.size) if state not in absent] or absent[:1]
        order = parent.order("without --given, a plot") if present[1:] else present
        found.append(max(present, key=order.index))
    return found


def against_parameters(model: Model, y: int, given: Sequence[int], names: Collection[str]) -> Iterator[Curve]:
    """All of `names` run from 0 to 1 together."""
    entry = derive_entry(model, given, y)
    steps = [Fraction(k, STEPS) for k in range(STEPS + 1)]
    return _curves(model, y, [(step, entry, dict.fromkeys(names, step)) for step in steps], names)


def against_causes(model: Model, y: int, given: Sequence[int]) -> Iterator[Curve]:
    """The first k parents are in their states `given`, and the others are absent."""
    n, absent = len(model.parents), [states[0] for states in absent_states(model)]
    counts = sorted({n * k // STEPS for k in range(STEPS + 1)})
    samples = [(k, derive_entry(model, [*given[:k], *absent[k:]], y)) for k in tracked(counts, "deriving")]
    return _curves(model, y, [(k, entry, {}) for k, entry in samples], ())


def _curves(
    model: Model, y: int, samples: Sequence[tuple[Rational, Term, Point]], varied: Collection[str]
) -> Iterator[Curve]:
    """One curve, or one for each usual t-norm where the entry depends on it."""
    entries, assumptions = [entry for _, entry, _ in samples], model.algebra.assumptions
    names = involved([*parameters_of(*entries), *varied], assumptions)
    unset = [name for name in names if name not in varied]
    premises, middle = assumptions.about(names), dict.fromkeys(unset, UNSET)
    for name in USUAL_TNORMS if has_tnorm(*entries) else (None,):
        tnorm, points = TNORMS[name or "min"], []
        for x, entry, values in samples:
            point = {**middle, **values}
            broken = next((premise for premise in premises if not premise.holds_at(point, tnorm)), None)
            points.append((x, None if broken else value_at(entry, point, tnorm)))
        if broken and all(value is None for _, value in points):
            raise InputError(
                f"{model.name}: {Printer(text_spelling(model.calculus)).relation(broken)} fails, "
                "as parameters without a value are taken as 0.5. Give them values with --set."
            )
        yield Curve(model, name, y, points, unset)
