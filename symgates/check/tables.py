"""A table's claims against a gate, cell by cell."""

from collections.abc import Mapping

from symgates import limits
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
from symgates.read.tables.claims import Claims


def check_claims(
    model: Model,
    claims: Claims,
    *,
    digits: int | None = None,
    juxtaposition: str | None = None,
    decimal: str | None = None,
    spellings: Mapping[str, str] | None = None,
    seconds: float = limits.PROOF_SECONDS,
) -> Section:
    if not claims.cells:
        raise InputError("the table has no cell to check.")
    if juxtaposition not in (None, *JUXTAPOSITIONS):
        raise unknown("juxtaposition", juxtaposition, JUXTAPOSITIONS)
    reader = Reader(
        model.algebra,
        dict.fromkeys(model.parameters),
        juxtaposition=juxtaposition,
        is_latex=claims.is_latex,
    )
    commas = has_decimal_commas(claim.text for claim in claims.cells)
    cell_reader = CellReader(reader, decimal, commas, spellings)
    printed = _read(claims, cell_reader)
    precision = Precision.of((side for _, sides in printed for side in sides), digits)
    judge = Judge(model.algebra, model.parameters, precision, seconds)
    cells = _judged(model, printed, judge, cell_reader)
    wrong, others = (
        [it for it, cell in zip(printed, cells, strict=True) if (cell.verdict == WRONG) == is_wrong]
        for is_wrong in (True, False)
    )
    mixup = find_mixup(model, judge, wrong, others)
    return Section(
        model.name, "", cells, calculus=model.calculus, model=model, mixup=mixup, notes=claims.notes
    )


def _read(claims: Claims, reader: CellReader) -> list[Printed]:
    for definition in claims.where:
        reader.define(definition)
    printed: list[Printed] = []
    try:
        for claim in tracked(claims.cells, "reading"):
            printed.append((claim, reader.sides(claim.text)))
    except InputError:
        with at(claims.cells[len(printed)].place):
            raise
    return printed


def _judged(model: Model, printed: list[Printed], judge: Judge, reader: CellReader) -> list[Cell]:
    rows = derive_rows(model, [claim.given for claim, _ in printed])
    if model.function is None:
        for given, row in rows.items():
            require_normalised(model, given, row)
    names = {given: tuple(it.states[x] for it, x in zip(model.parents, given, strict=True)) for given in rows}
    cells: list[Cell] = []
    try:
        for (given, y, text, place), sides in tracked(printed, "checking"):
            derived = rows[given][y]
            judgement = judge.cell(sides, derived)
            if judgement.verdict == WRONG:
                sides = [reader.as_written(side) for side in sides]
            cells.append(
                Cell(text, derived, judgement, "", names[given], model.output.states[y], place, sides)
            )
    except InputError:
        with at(printed[len(cells)][0].place):
            raise
    return cells
