"""Which form is stated, and how it is made sure of."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from symgates.algebra.terms import parameters_of
from symgates.errors import InputError
from symgates.formulas import laws
from symgates.formulas.known import shrunk
from symgates.formulas.laws import is_over_sets
from symgates.formulas.parameters.by_states import by_states
from symgates.formulas.parameters.inline import inline
from symgates.formulas.parameters.weights import Context, Restater
from symgates.formulas.proofs import Prover, state_by_state
from symgates.formulas.sizes import sizes_of
from symgates.formulas.tables import has_one_size
from symgates.formulas.trees import Trees, loop
from symgates.model.equations import Equation
from symgates.model.gate import Model
from symgates.notation.grounding import ground
from symgates.notation.segments import NoPattern
from symgates.notation.syntax import Syntax, call, literal, named, node, rewritten, walk

_MOST_TRIES = 8
_PRUNED = 90  # the symbols of a formula in which needless terms are sought
_LONGEST = 4000  # the nodes of a formula that is written out over listed parents


def in_own_parameters(
    prover: Prover, equations: Sequence[Equation], by_state: Sequence[Equation]
) -> list[Equation]:
    """One for each state, or one in y for an output that grows with n. `NoPattern` says why there are none."""
    model = prover.model
    if not all(prover.is_over_latents(own.tree) for own in equations):
        return list(equations)
    _require_plain_names(prover)
    if prover.is_open and prover.tables:
        with suppress(NoPattern):
            return _tried(prover, [_restated(prover, equation) for equation in equations])
    sources = by_state or [own for _, own in state_by_state(equations, model)]
    if prover.tables:
        return _tried(prover, [_restated(prover, equation) for equation in sources])
    if prover.shape and not has_one_size(model):
        raise NoPattern("the parents do not all have the same local table")
    return _tried(
        prover,
        [
            own._replace(tree=by_states(_written_out(model, own.tree), prover.known, {}, splits=False))
            for own in sources
        ],
    )


def shared_in_parameters(
    prover: Prover, equations: Sequence[Equation], by_state: Sequence[Equation]
) -> list[Equation]:
    """The equations that several states go on sharing: no weight in them depends on y, and `by_state` is longer."""

    def is_shorter(shared: Equation) -> bool:
        apart = [own for own in by_state if not shared.states or {*(own.states or ())} <= {*shared.states}]
        return _symbols(shared.tree) < sum(_symbols(own.tree) for own in apart)

    shared = [
        own
        for own in equations
        if len(own.states or prover.model.y_values) > 2
        and not any(named("y") in walk(part) for part in walk(own.tree) if part.text == "P")
    ]
    restated = [_restated(prover, own) for own in shared] if prover.tables and not prover.is_open else []
    return list(filter(is_shorter, restated))


def _require_plain_names(prover: Prover) -> None:
    """A formula must not read a parameter as something else, nor `set` replace it once more."""
    model, tables = prover.model, prover.tables.values()
    weights = [weight for table in tables for row in table.rows for weight in row]
    taken = {"y", "X_i", *model.scope, *(parent.name for parent in model.parents)}
    if clashes := taken.intersection([*model.parameters, *parameters_of(*weights)]):
        raise NoPattern(f"in a formula, {min(clashes)} means something other than the parameter. Rename that")
    if twice := {name.value for name in model.settings}.intersection(model.parameters):
        raise NoPattern(f"set gives {min(twice)} a value and uses that name too. Use a new name in the value")


def _tried(prover: Prover, equations: list[Equation]) -> list[Equation]:
    try:
        trials = prover.glanced(equations)
    except InputError as error:
        raise NoPattern(str(error).rstrip(".")) from None
    if trials.failure or not trials.sizes:
        raise NoPattern("its names for parameters and parents would be misread")
    return equations


def _written_out(model: Model, tree: Syntax) -> Syntax:
    """Over the parents at hand, and with the letters kept."""
    letters = {name: named(name) for name in model.letters if model.scope[name].kind == "number"}
    tree = rewritten(tree, partial(_over_all_sizes, model)) if letters else tree
    with suppress(InputError):
        if len(walk(grounded := ground(tree, {**model.scope, **letters}, free=True))) <= _LONGEST:
            return grounded
    raise NoPattern("written out over the parents, it is too long")


def _over_all_sizes(model: Model, tree: Syntax) -> Syntax:
    """A sum over sets with a term for each size, beside the test that a letter puts on that."""
    if tree.kind != "call" or not any(map(is_over_sets, tree.args[0].args)):
        return tree
    item, *clauses = tree.args[0].args
    test, sizes = sizes_of(clauses, Trees(model, (), ()))
    sets = [
        loop(named(own.text), call("subsets", own.args[0].args[0], sizes[named(own.text)]))
        for own in filter(is_over_sets, clauses)
    ]
    term = laws.product([test, call(tree.text, node("generator", item, *sets))])
    every_size = call("range", literal(len(model.scope["ζ"].args) + 1))
    return call(tree.text, node("generator", term, *(loop(size, every_size) for size in sizes.values())))


def _restated(prover: Prover, equation: Equation) -> Equation:
    """The form by states counts once it is proved, and unless it is much the longer. Authors like it best in cases."""
    plain = laws.finished(inline(equation.tree, Restater(prover.known, prover.tables), Context({})))
    longest = 5 * _symbols(plain) // 4 + 5

    def holds(tree: Syntax) -> bool:
        return prover.holds([equation._replace(tree=tree)])

    if prover.model.function is None and not any(part.kind == "if" for part in walk(plain)):
        return equation._replace(tree=plain)  # as close as can be to what its author wrote
    for splits in (True, False):
        with suppress(NoPattern):
            tree = by_states(equation.tree, prover.known, prover.tables, splits)
            if laws.most_sets(tree) > 1 and _symbols(tree) >= _symbols(plain):
                break  # it would be slow to prove, and gain nothing
            may_shrink = prover.model.calculus.overlaps and splits and _symbols(tree) <= _PRUNED
            if (may_shrink or _symbols(tree) <= longest) and holds(tree):
                tree = shrunk(tree, holds, _MOST_TRIES * may_shrink)
                if _symbols(tree) <= longest:
                    return equation._replace(tree=tree)
        longest = 3 * _symbols(plain) // 4
    return equation._replace(tree=plain)


def _symbols(tree: Syntax) -> int:
    """How much there is to read."""
    return sum(part.kind in ("name", "number", "if") for part in walk(tree))
