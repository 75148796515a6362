"""The source text of a gate in a target language: its routine, spelled and laid out by the target's template."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from symgates.algebra.names import member
from symgates.algebra.printer import Printer, Spelling
from symgates.algebra.sharing import share
from symgates.algebra.terms import IF, MAX, MIN, QUOTIENT, TNORM, Term, parameters_of, subterms
from symgates.code import layout, tables
from symgates.code.assignments import one_at_a_time
from symgates.code.counts import tally_at_one_n
from symgates.code.cuts import Cut, array_plan, compiled_cut
from symgates.code.kernel import Kernel, describe
from symgates.code.one_n import routine_at_one_n
from symgates.code.preface import example_values, preface
from symgates.code.rounding import in_floats
from symgates.code.routine import Loop, Names, Routine, variables_in
from symgates.code.runtime import TABLE_ENTRIES
from symgates.code.speller import Speller
from symgates.code.steps import Written, cell
from symgates.code.targets import TARGETS, code_names, identifier
from symgates.derive.validity import valid_table
from symgates.errors import InputError
from symgates.model.gate import Model
from symgates.notation.segments import NoPattern
from symgates.render.templates import fill

CLOSED_ROWS = 1024  # past either limit, the target python holds the fold in place of the closed forms
CLOSED_SIZE = 200_000
_LISTED_ENTRIES = 2**26  # of a table in nested lists
_SMALL_TABLE = 4096  # entries, up to which NumPy takes all the rows at once
_SHOWN_TABLE = 2**21  # entries, up to which the usage example builds it
_SENTENCES = {
    "about_the_fold": "The fold takes in one latent variable at a time. Past the local weights, it subtracts nothing.",
    "about_the_logs": "The logarithm of each weight, even of one that is too small for a float.",
    "outgrown": "with this many parents, combine can give a state that the output lacks",
}


def source_at_one_n(model: Model, language: str) -> str:
    target = TARGETS[language]
    names = code_names(model.parameters, target)
    own, entries = Names(names.values()), model.row_count * model.output.size
    kernel = describe(model, model.calculus, target.exact, tally_at_one_n(model, own))
    has_table = entries <= (_LISTED_ENTRIES if target.exact else TABLE_ENTRIES)
    is_large = language == "numpy" and has_table and entries > _SMALL_TABLE
    cut, copied = _filling(kernel) if is_large else (None, [])
    routine, closed = routine_at_one_n(model, kernel, own, cut), _closed_forms(model) if target.exact else []
    if closed:
        routine = replace(routine, body=[], results=[term for row in closed for term in row], counts=None)
    tnorm = model.calculus.written_tnorm
    tnorm = None if closed else tnorm if target.exact else in_floats(tnorm)
    shared = _shared(model, language, names, own, routine, tnorm, copied)
    spelling = shared["speller"].spelling
    if closed and not shared["operators"] & {IF, MAX, MIN, TNORM}:  # every dividend is a Fraction
        spelling = replace(spelling, fraction=None)
        shared["operators"] -= {QUOTIENT} - _operators(_tested(routine))
    halves = None
    if language == "c" and (cut := compiled_cut(kernel.cuts)):
        halves = routine_at_one_n(model, kernel, own, cut).halves(own("nodes"))
    pairs = [(cell("b", place, "j"), cell("a", node)) for place, node in enumerate(cut.nodes if cut else ())]
    return fill(
        target.template,
        **shared,
        formula=[],
        example={names[name]: float(value) for name, value in example_values(model).items()},
        example_states={"x": [size - 1 for size in model.sizes]},
        shows_table=entries <= _SHOWN_TABLE,
        closed=[(x, *_named(row, spelling, names)) for x, row in zip(model.rows(), closed, strict=False)],
        sizes=model.sizes,
        entries=entries if has_table else None,
        labels=[layout.python_string(parent.name) for parent in model.parents],
        unclear=[place for place, parent in enumerate(model.parents) if not parent.is_numbered_by_place],
        variables=[
            (layout.r_string(each.name), map(layout.r_string, each.states)) for each in model.variables
        ],
        cut=cut,
        halves=halves,
        turns=kernel.turns,
        joined=Written(model.calculus).mix(pairs),
    )


def _filling(kernel: Kernel) -> tuple[Cut | None, list[Callable[..., Any]]]:
    """Where NumPy cuts a large table, and the functions that it copies to fill it. The first does the filling."""
    join, cut = array_plan(
        kernel.calculus, kernel.cuts, kernel.tally.counts.size.value if kernel.tally else 0
    )
    if cut is None:
        return None, [] if kernel.tally else [tables.fill_in_blocks, tables.grid]
    by_state = tables.maxima if kernel.calculus.overlaps else tables.sums
    halves = [tables.counted_halves, by_state] if kernel.tally else [tables.halves]
    return cut, [join, *halves, tables.grid, *[tables.fill_in_turns] * bool(cut.turns)]


def source_for_any_n(model: Model, language: str) -> str:
    # These bring in the derivation of formulas, which code for one n need not wait for.
    from symgates.code.any_n import routine_for_any_n
    from symgates.code.causes import Causes
    from symgates.code.formula import formula_lines

    target = TARGETS[language]
    try:
        causes = Causes(model)
        names = code_names(causes.parameters, target)
        routine = routine_for_any_n(causes, names, own := Names(names.values()))
    except NoPattern as error:
        raise InputError(
            f"{model.name} has no code for any n: {error}. Without --any-n, there is code for each n."
        ) from None
    values = example_values(model)
    example: dict[str, Any] = {
        names[name]: [float(values[member(name, k)]) for k in range(1, causes.sizes[segment.name] + 1)]
        for segment, families in causes.families.items()
        for name in families
    }
    has_known_states = routine.outputs == model.output.size
    sizes = iter(causes.sizes.values())
    return fill(
        target.template,
        **_shared(model, language, names, own, routine, in_floats(model.calculus.written_tnorm)),
        formula=list(map(target.escape, formula_lines(model, routine))),
        example=example | {names[name]: float(values[name]) for name in causes.scalars},
        example_states={
            each.name: [each.variable.size - 1] * next(sizes) if each.size else each.variable.size - 1
            for each in routine.arguments
        },
        output_labels=[layout.r_string(state) for state in model.output.states] * has_known_states,
        shows_table=False,
        cut=None,
        longest_run=_longest_run(routine),
    )


def _longest_run(routine: Routine) -> int:
    """How many parents NumPy looks up at once, by one byte. It is 0 where their matrices would cost too much."""
    states = max(each.variable.size for each in routine.arguments)
    nodes = max((len(loop.carried) for loop in routine.body if isinstance(loop, Loop)), default=0)
    length = int(math.log(256.5, max(2, states)))
    return length if nodes <= length else 0


def _shared(
    model: Model,
    language: str,
    names: Mapping[str, str],
    own: Names,
    routine: Routine,
    tnorm: Term | None,
    copied: Sequence[Callable[..., Any]] = (),
) -> dict[str, Any]:
    """What a template gets for one n and for any n alike. It only has to give each part its place."""
    target, calculus, arguments = TARGETS[language], model.calculus, routine.arguments
    prefix, counts = identifier(model.name, "gate"), routine.counts
    terms = [*routine.terms(), *_tested(routine), *filter(None, [tnorm])]
    wholes = {f"whole {op}" for op in _operators(routine.wholes())}
    speller = Speller(target, calculus, names, prefix)
    families = {name for argument in arguments for name in argument.families}
    on_arrays = [tables.on_arrays] * (language == "numpy" and calculus.takes_tnorm)
    return _SENTENCES | {
        "language": language,
        "exact": target.exact,
        "routine": routine,
        "arguments": arguments,
        "states": [argument.name for argument in arguments] or ["x"],
        "listed": [argument.name for argument in arguments if not argument.size],
        "lengths": [argument.size for argument in arguments if argument.size],
        "parameters": list(names.values()),
        "scalars": [name for name in names.values() if name not in families],
        "counts": counts,
        "about_the_counts": counts and f"the weight so far of {own('k')} = {counts.meaning}",
        "outputs": routine.outputs,
        "example_outputs": routine.outputs or model.output.size,
        "tests": routine.tests,
        "speller": speller,
        "own": own,
        "in_turn": partial(one_at_a_time, own=own),
        "reads": variables_in,
        "parameters_of": parameters_of,
        "operators": {calculus.times if op == TNORM else op for op in _operators(terms)} | wholes,
        "preface": list(map(target.escape, preface(model, names, routine))),
        "prefix": prefix,
        "takes_tnorm": calculus.takes_tnorm,
        "has_logs": calculus.subtracts and calculus.multiplies,
        "folds": not model.formula,
        "tnorm": tnorm and speller.bare[tnorm],
        "join": copied[0].__name__ if copied else None,
        "copied": list(map(inspect.getsource, [*copied, *on_arrays])),
        "most_states": max(model.sizes),
        "wrap": partial(layout.wrapped, is_free_form=target.is_free_form),
        "comment": layout.comment,
        "enclosed": str if target.is_free_form else layout.enclosed,
    }


def _tested(routine: Routine) -> list[Term]:
    return [side for test in routine.tests for side in (test.relation.left, test.relation.right)]


def _operators(terms: Sequence[Term]) -> set[str]:
    return {term.op for term in subterms(terms)}


def _named(
    row: Sequence[Term], spelling: Spelling, names: Mapping[str, str]
) -> tuple[list[tuple[str, str]], list[str]]:
    """The named subexpressions of a row in order of definition, and its entries."""
    terms, named = share(row, names.values())
    own = Printer(spelling, named)
    return [(name, own.definition(term)) for term, name in named.items()], [own[term] for term in terms]


def _closed_forms(model: Model) -> list[tuple[Term, ...]]:
    """The entries of each row, unless they are too long, or a threshold needs values to settle them."""
    if model.row_count > CLOSED_ROWS or model.row_count * model.output.size > CLOSED_SIZE:
        return []
    try:
        columns = valid_table(model)
    except InputError:
        if model.threshold is None:
            raise
        return []
    rows, size = list(zip(*(column.terms() for column in columns), strict=True)), 0
    for row in rows:
        if (size := size + len(row) + sum(len(term.args) for term in subterms(row))) > CLOSED_SIZE:
            return []
    return rows
