"""A table's claims against a gate, cell by cell."""

from collections.abc import Mapping

from symgates import limits
from symgates.algebra.terms import NUMBER, Term, parameters_of
from symgates.check.mixups import Printed, find_mixup
from symgates.check.precision import Precision
from symgates.check.sections import Cell, Section
from symgates.check.verdicts import Judge
from symgates.decide.procedure import WRONG
from symgates.derive.entries import derive_rows
from symgates.derive.validity import require_normalised
from symgates.errors import InputError, at, unknown
from symgates.model.gate import Model
from symgates.notation.meaning import JUXTAPOSITIONS, Reader
from symgates.progress import tracked
from symgates.read.tables.cells import CellReader, has_decimal_commas
from symgates.read.tables.claims import Claims, Hints

_TO_FIT = "The table has numbers, and the gate has symbols. `symgates fit` finds their values."


def check_claims(
    model: Model,
    claims: Claims,
    hints: Hints,
    spellings: Mapping[str, str] | None = None,
    seconds: float = limits.PROOF_SECONDS,
) -> Section:
    printed, reader = read_cells(model, claims, hints, spellings)
    precision = Precision.of((side for _, sides in printed for side in sides), hints.digits)
    judge = Judge(model.algebra, model.parameters, precision, seconds)
    cells = _judged(model, printed, judge, reader)
    mixup = find_mixup(model, judge, printed, [cell.verdict == WRONG for cell in cells])
    notes = [*claims.notes, *[_TO_FIT] * _is_to_fit(cells)]
    return Section(model.name, "", cells, calculus=model.calculus, model=model, mixup=mixup, notes=notes)


def read_cells(
    model: Model, claims: Claims, hints: Hints, spellings: Mapping[str, str] | None = None
) -> tuple[list[Printed], CellReader]:
    """What each cell says, and the reader that knows the table's subexpressions."""
    if not claims.cells:
        raise InputError("the table has no cell to check.")
    if hints.juxtaposition not in (None, *JUXTAPOSITIONS):
        raise unknown("juxtaposition", hints.juxtaposition, JUXTAPOSITIONS)
    known = dict.fromkeys(model.parameters)
    notation = Reader(model.algebra, known, juxtaposition=hints.juxtaposition, is_latex=claims.is_latex)
    commas = has_decimal_commas(claim.text for claim in claims.cells)
    reader = CellReader(notation, hints.decimal, commas, spellings)
    for definition in claims.where:
        reader.define(definition)
    printed: list[Printed] = []
    try:
        for claim in tracked(claims.cells, "reading"):
            printed.append((claim, reader.sides(claim.text)))
    except InputError:
        with at(claims.cells[len(printed)].place):
            raise
    return printed, reader


def _judged(model: Model, printed: list[Printed], judge: Judge, reader: CellReader) -> list[Cell]:
    rows = derive_rows(model, [claim.given for claim, _ in printed])
    if model.function is None:
        for given, row in rows.items():
            require_normalised(model, given, row)
    names = {given: model.states_at(given) for given in rows}
    cells, outputs = list[Cell](), model.output.states
    try:
        for (given, y, text, place), sides in tracked(printed, "checking"):
            derived = rows[given][y]
            judgement = judge.cell(sides, derived)
            if judgement.verdict == WRONG:
                sides = [reader.as_written(side) for side in sides]
            cells.append(Cell(text, derived, judgement, "", names[given], outputs[y], place, sides))
    except InputError:
        with at(printed[len(cells)][0].place):
            raise
    return cells


def _is_to_fit(cells: list[Cell]) -> bool:
    in_numbers = all(any(side.term.op == NUMBER for side in cell.sides) for cell in cells)
    wrong = [cell.derived for cell in cells if cell.verdict == WRONG and isinstance(cell.derived, Term)]
    return in_numbers and bool(parameters_of(*wrong))
