"""The source text of a gate in a target language: its routine, spelled and laid out by the target's template."""

import inspect
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from symgates.algebra.names import member
from symgates.algebra.printer import Printer, Spelling
from symgates.algebra.sharing import share
from symgates.algebra.terms import IF, MAX, MIN, QUOTIENT, TNORM, Term, parameters_of, subterms
from symgates.code import layout, tables
from symgates.code.cuts import array_plan, compiled_cut
from symgates.code.kernel import describe
from symgates.code.one_n import routine_at_one_n
from symgates.code.preface import example_values, preface
from symgates.code.rounding import OPERANDS, in_floats
from symgates.code.routine import Names, Routine, one_at_a_time, variables_in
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


def source_at_one_n(model: Model, language: str) -> str:
    target = TARGETS[language]
    names, kernel = code_names(model.parameters, target), describe(model, model.calculus, target.exact)
    own, entries = Names(names.values()), model.row_count * model.output.size
    limit = _LISTED_ENTRIES if target.exact else TABLE_ENTRIES
    join, cut = array_plan(model.calculus, kernel.cuts)
    is_large = language == "numpy" and _SMALL_TABLE < entries <= limit
    cut = cut if is_large else compiled_cut(kernel.cuts) if language == "c" else None
    routine, closed = routine_at_one_n(model, kernel, own, cut), _closed_forms(model) if target.exact else []
    if closed:
        routine = replace(routine, body=[], results=[term for row in closed for term in row])
    shared = _shared(model, language, names, own, routine, None if closed else kernel.tnorm)
    spelling = shared["speller"].spelling
    if closed and not shared["operators"] & {IF, MAX, MIN, TNORM}:  # every dividend is a Fraction
        spelling = replace(spelling, fraction=None)
        shared["operators"] -= {QUOTIENT} - _operators(_tested(routine))
    pairs = [(cell("b", node, "j"), cell("a", node)) for node in range(cut.width if cut else 0)]
    return fill(
        target.template,
        **shared,
        example={names[name]: float(value) for name, value in example_values(model).items()},
        closed=[(x, *_named(row, spelling, names)) for x, row in zip(model.rows(), closed, strict=False)],
        sizes=model.sizes,
        last_row=[size - 1 for size in model.sizes],
        entries=entries if entries <= limit else None,
        labels=[layout.python_string(parent.name) for parent in model.parents],
        unclear=[place for place, parent in enumerate(model.parents) if not parent.is_numbered_by_place],
        variables=[
            (layout.r_string(each.name), map(layout.r_string, each.states)) for each in model.variables
        ],
        cut=cut,
        turns=kernel.turns(len(model.parents)),
        join=Written(model.calculus).mix(pairs),
        filling={part.__name__: inspect.getsource(part) for part in tables.PARTS[join]} if is_large else {},
    )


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
    tnorm = model.calculus.written_tnorm
    return fill(
        target.template,
        **_shared(model, language, names, own, routine, tnorm and in_floats(tnorm)),
        formula=list(map(target.escape, formula_lines(model, routine))),
        example=example | {names[name]: float(values[name]) for name in causes.scalars},
        example_states={
            each.name: [each.variable.size - 1] * next(sizes) if each.size else each.variable.size - 1
            for each in routine.arguments
        },
        scalars=[names[name] for name in causes.scalars],
        output_labels=[layout.r_string(state) for state in model.output.states] * has_known_states,
        closed=[],
        cut=None,
        filling={},
    )


def _shared(
    model: Model, language: str, names: Mapping[str, str], own: Names, routine: Routine, tnorm: Term | None
) -> dict[str, Any]:
    """What a template gets for one n and for any n alike. It only has to give each part its place."""
    target, calculus = TARGETS[language], model.calculus
    prefix = identifier(model.name, "gate")
    counts = routine.counts
    wholes = [counts.outcome, *(term for let in counts.digits for term in let.values)] if counts else []
    terms = [*routine.terms(), *_tested(routine), *filter(None, [tnorm]), *wholes]
    speller = Speller(target, calculus, names, prefix)
    return {
        "language": language,
        "routine": routine,
        "arguments": routine.arguments,
        "counts": counts,
        "outputs": routine.outputs,
        "example_outputs": routine.outputs or model.output.size,
        "tests": routine.tests,
        "speller": speller,
        "own": own,
        "in_turn": partial(one_at_a_time, own=own),
        "reads": variables_in,
        "parameters_of": parameters_of,
        "operators": {calculus.times if op == TNORM else op for op in _operators(terms)},
        "preface": list(map(target.escape, preface(model, names, routine))),
        "prefix": prefix,
        "parameters": list(names.values()),
        "takes_tnorm": calculus.takes_tnorm,
        "has_logs": calculus.subtracts and calculus.multiplies,
        "tnorm": tnorm and speller.bare[tnorm],
        "times": speller.bare[Written(calculus).times(*OPERANDS)],
        "on_arrays": inspect.getsource(tables.on_arrays),
        "most_states": max(model.sizes),
        "text": json.dumps,
        "wrap": partial(layout.wrapped, is_free_form=target.is_free_form),
        "comment": layout.comment,
        "enclosed": layout.enclosed,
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
