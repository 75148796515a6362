"""Judged cells, grouped by the table or other source that printed them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from symgates.algebra.calculi import SUM_PRODUCT, Calculus
from symgates.algebra.terms import Term
from symgates.check.verdicts import EXIT_STATUS, VERDICTS, Judgement, worst
from symgates.decide.procedure import PROVED, UNDECIDED, WRONG
from symgates.model.gate import Model
from symgates.read.tables.cells import Side


class Cell(NamedTuple):
    """One printed value beside the derived one.

    A table's cell has `given` and `y`, the names of the states. Anything else says in `subject` what it is.
    """

    claimed: str
    derived: Term | str
    judgement: Judgement
    subject: str = ""
    given: tuple[str, ...] = ()
    y: str | None = None
    place: str = ""
    sides: Sequence[Side] = ()  # what `claimed` was read as
    is_erratum: bool = False  # on record as wrong in its source

    @property
    def verdict(self) -> str:
        return self.judgement.verdict

    @property
    def outcome(self) -> str:
        """The verdict against the record: an erratum is as it should be only while it is refuted."""
        if not self.is_erratum or self.verdict == UNDECIDED:
            return self.verdict
        return PROVED if self.verdict == WRONG else WRONG


@dataclass(frozen=True, eq=False)
class Section:
    """`model` is the gate, where the cells are its entries. `mixup` is the one cause of all that is wrong."""

    id: str
    credit: str
    cells: Sequence[Cell]
    title: str = ""
    url: str = ""
    calculus: Calculus = SUM_PRODUCT
    model: Model | None = None
    mixup: str | None = None
    notes: Sequence[str] = ()
    unit: str = "cell"  # what the report counts

    @property
    def exit_status(self) -> int:
        return EXIT_STATUS[worst({cell.outcome for cell in self.cells})]


def counts(cells: Sequence[Cell]) -> dict[str, int]:
    found = Counter(cell.verdict for cell in cells)
    return {verdict: found[verdict] for verdict in VERDICTS}
