"""Anyone's formula for a gate: proved, or refuted at the smallest n that is found to break it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from symgates.errors import InputError
from symgates.formulas import proofs
from symgates.formulas.derived import as_defined, by_laws, finding_of, own_equations
from symgates.formulas.findings import Finding
from symgates.formulas.laws import most_sets
from symgates.formulas.proofs import Basis, Prover
from symgates.formulas.spelling import as_filters, standard
from symgates.formulas.tables import has_one_size
from symgates.formulas.trials import ALL_ROWS
from symgates.model.equations import Equation
from symgates.model.gate import Model
from symgates.notation.segments import NoPattern
from symgates.notation.syntax import Syntax, rewritten, walk
from symgates.read.family import Family

_LARGEST = 12  # the n up to which a formula without a proof is tried, unless a number in it points further
_FURTHEST = 100
_EVERY_ROW = 4096  # of a gate that has one size


def check_formula(model: Model, family: Family) -> Finding:
    """Prove or refute the gate's own `formula`."""
    if not model.formula_trees:
        raise InputError(
            f"{model.name} has no formula to check. Name a table to check, or add formula to the gate."
        )
    equations, typed = own_equations(model)
    if model.function is None:
        return _against_rules(family, equations, typed) or replace(
            as_defined(Prover(model, family)), in_parameters=(), obstacle=""
        )
    return replace(check_equations(model, family, equations), typed=typed)


def _against_rules(family: Family, equations: Sequence[Equation], typed: Sequence[str]) -> Finding | None:
    """Beside rules, a formula with no `combine` defines the gate. Yet its author most likely means their maximum."""
    with suppress(InputError):
        if "rule" in family.keys:
            found = replace(
                check_equations(family.without_formula().at(None), family, equations), typed=typed
            )
            reason = "the formula is the definition itself, and is not the maximum of the rules"
            return replace(found, failure=None, reason=reason) if found.failure else found
    return None


def check_equations(model: Model, family: Family, equations: Sequence[Equation]) -> Finding:
    """Prove anyone's equations, or find the smallest n that breaks one."""
    prover, reason = Prover(model, family), ""
    try:
        basis: Basis | None = prover.by_counting(equations)
    except NoPattern as error:
        basis, reason = _other_basis(prover, equations), str(error)
    if basis:
        trials = prover.glanced(equations)
    else:
        is_limited = has_one_size(model) or any(own.kind == "list" for own in _constants(model))
        trials = prover.tried(equations, _how_far(model, equations), _EVERY_ROW if is_limited else ALL_ROWS)
        if (
            trials.is_complete
            and not model.letters
            and (has_one_size(model) or prover.has_no_larger(trials.sizes[-1]))
        ):
            basis = Basis(proofs.ROWS)
    found = finding_of(prover, equations, trials)
    return found if trials.failure else replace(found, basis=basis, reason="" if basis else reason)


def _other_basis(prover: Prover, equations: Sequence[Equation]) -> Basis | None:
    """An induction, or else that they are the very equations that the laws give."""
    with suppress(NoPattern):
        proofs.by_induction(prover.model, equations)
        return Basis(proofs.INDUCTION, is_general=True)
    with suppress(NoPattern):
        derived = by_laws(prover) if prover.model.function else as_defined(prover)
        known = [*derived.equations, *derived.in_parameters, *derived.shared]
        if derived.basis and _claims(prover.model, equations) <= _claims(prover.model, known):
            return Basis(proofs.LAWS)
    return None


def _claims(model: Model, equations: Sequence[Equation]) -> set[Equation]:
    """What they say of each state, whatever they call their indices."""
    plainer = partial(as_filters, is_binary=all({*own.values} <= {0, 1} for own in model.parents))
    each = proofs.state_by_state(equations, model)
    return {own._replace(tree=standard(rewritten(own.tree, plainer))) for _, own in each}


def _constants(model: Model) -> list[Syntax]:
    return [model.scope[name] for name in model.keys.get("constants", {}) if name in model.scope]


def _how_far(model: Model, equations: Sequence[Equation]) -> int:
    trees = [*(own.tree for own in equations), *([model.combination.tree] if model.combination else [])]
    numbers = [
        part.value for tree in (*trees, *_constants(model)) for part in walk(tree) if part.kind == "number"
    ]
    if max(map(most_sets, trees)) > 1:
        return _LARGEST // 2  # sets within sets have too many terms further on
    lengths = [len(own.args) for own in _constants(model)]
    return int(max([_LARGEST, *(value + 2 for value in (*numbers, *lengths) if value < _FURTHEST)]))
