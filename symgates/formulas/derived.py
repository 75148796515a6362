"""The formula of a gate, derived and made sure of."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from symgates.derive.validity import CHECKED_ROWS, require_valid
from symgates.errors import InputError, at
from symgates.formulas import proofs
from symgates.formulas.counting.proof import Differs
from symgates.formulas.derivation.levels import holds_for_any_levels
from symgates.formulas.derivation.logic import gathered
from symgates.formulas.derivation.statements import (
    Statements,
    cumulative_statements,
    derive_statements,
)
from symgates.formulas.findings import Finding
from symgates.formulas.parameters.choice import in_own_parameters, shared_in_parameters
from symgates.formulas.proofs import Basis, Prover
from symgates.formulas.recurrence import run
from symgates.formulas.tables import has_one_size
from symgates.formulas.trials import Trials, try_sizes
from symgates.model.equations import Equation
from symgates.model.gate import Model
from symgates.notation.segments import NoPattern, Shape
from symgates.notation.syntax import parse, walk
from symgates.read.definition import formula_texts, values_of
from symgates.read.family import Family
from symgates.read.keys import as_expression


def find_formula(model: Model, family: Family) -> Finding:
    """Derive it from `combine` alone. `family` has the gate at other sizes."""
    prover = Prover(model, family)
    if model.function is None:
        return as_defined(prover)
    try:
        found = by_laws(prover)
    except NoPattern as error:
        return _recurrence(prover, str(error))
    with suppress(NoPattern):
        if statements := cumulative_statements(prover, found.equations):
            return replace(found, cumulative=_established(prover, statements, must_prove=True))
    return found


def constants_in_use(model: Model) -> set[str]:
    """The whole numbers that `combine` or the threshold has by name. Listed parents have a term for each value."""
    bounds = [parse(as_expression(own)) for own in model.keys["threshold"]["at"]] if model.threshold else []
    trees = [model.combination.tree, *bounds] if model.combination and not has_one_size(model) else []
    names = {part.text for tree in trees for part in walk(tree)} & model.keys.get("constants", {}).keys()
    return {name for name in names & model.scope.keys() if isinstance(model.scope[name].value, int)}


def _recurrence(prover: Prover, reason: str) -> Finding:
    model = prover.model
    automaton = model.combination.automaton if model.combination and not model.threshold else None
    if automaton is None or model.letters:  # the automaton has each constant at its value
        mend = "Give each constant its value." if automaton else "`table` and `entry` serve each n."
        raise InputError(f"{model.name} has no formula for any n: {reason}. {mend}")
    trials = try_sizes(prover.sized(5), partial(run, automaton, model))
    assert trials.failure is None, "the recurrence is the definition, read one cause at a time"
    return replace(finding_of(prover, (), trials), basis=Basis(proofs.LAWS, True), reason=reason)


def finding_of(prover: Prover, equations: Sequence[Equation], trials: Trials) -> Finding:
    found = Finding(prover.model, equations, sizes=trials.sizes, failure=trials.failure)
    return replace(found, tables=prover.tables, segments=prover.segments, provisos=prover.provisos)


def by_laws(prover: Prover) -> Finding:
    """What a search finds has to be proved. What follows by the laws alone only has to pass the trials."""
    model, shape = prover.model, prover.shape
    with suppress(NoPattern):
        if not shape and has_one_size(model):
            shape = Shape(gathered(model), model.scope, values_of(model.latents), [])
    attempts: list[tuple[Shape | None, bool]] = [(shape, True), (shape, False)] * bool(shape)
    attempts += [(None, False)] * (has_one_size(prover.model) or prover.names_each_parent)
    failure = NoPattern(prover.obstacle)
    for shape, searches in attempts:
        try:
            return _established(prover, derive_statements(prover, shape, searches), searches)
        except NoPattern as error:
            failure = error
    raise failure


def _established(prover: Prover, statements: Statements, must_prove: bool) -> Finding:
    equations, chains, by_state = statements
    try:
        basis = prover.by_counting(list(dict.fromkeys([*equations, *by_state])))
    except NoPattern as error:
        if must_prove or isinstance(error, Differs):
            raise
        basis = Basis(proofs.LAWS, is_general=not prover.model.threshold)
    trials = prover.tried(equations, 5, 16) if basis.method == proofs.LAWS else prover.glanced(equations)
    if trials.failure or (basis.method == proofs.LAWS and not trials.sizes):
        raise NoPattern("no sum or maximum of products over the parents fits it")
    any_levels = basis == Basis(proofs.COUNTING, True) and holds_for_any_levels(prover.model, equations)
    found = replace(finding_of(prover, equations, trials), basis=basis, chains=chains)
    found = replace(found, any_levels=any_levels, is_open=prover.is_open)
    return _with_parameters(found, prover, by_state)


def _with_parameters(found: Finding, prover: Prover, by_state: Sequence[Equation]) -> Finding:
    try:
        restated = in_own_parameters(prover, found.equations, by_state)
    except NoPattern as error:
        return replace(found, obstacle=str(error))
    return replace(
        found,
        in_parameters=restated,
        shared=shared_in_parameters(prover, found.equations, restated) if by_state else (),
    )


def own_equations(model: Model) -> tuple[list[Equation], list[str]]:
    texts = formula_texts(model.keys["formula"], model.output)
    if isinstance(model.keys["formula"], str):
        return [Equation(model.formula_trees[0])], texts[:1]
    return [Equation(tree, (place,)) for place, tree in enumerate(model.formula_trees)], texts


def as_defined(prover: Prover) -> Finding:
    """A formula that defines its gate is right as long as it gives distributions."""
    (equations, typed), sizes = own_equations(prover.model), []
    for size, sized in prover.family.up_to(5):
        with at(f"{sized.name} at n = {size}"):
            require_valid(sized)
        sizes.append(size)
    found = _with_parameters(replace(finding_of(prover, equations, Trials(sizes)), typed=typed), prover, ())
    try:
        prover.proves_normalised()
    except NoPattern:
        if prover.model.letters or not (
            has_one_size(prover.model) and prover.model.row_count <= CHECKED_ROWS
        ):
            return replace(found, reason="the formula is the definition itself")
    return replace(found, basis=Basis(proofs.DEFINITION))
