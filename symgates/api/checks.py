"""Checking a table, proving a claim, and verifying what has been published."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from symgates import limits
from symgates.algebra.simplify import Algebra
from symgates.check.claims import judge_claim
from symgates.check.sections import Cell, Section, counts, exit_status
from symgates.check.tables import check_claims
from symgates.check.verdicts import EXIT_STATUS, Judgement, worst
from symgates.decide.procedure import Counterexample, checked_seconds
from symgates.errors import InputError, at, unknown
from symgates.model.gate import Model
from symgates.read.files import FilePath
from symgates.read.sources import plain_values
from symgates.render.latex import latex_name
from symgates.render.output import Result
from symgates.render.verdicts import FORMATS, render_check, render_proof, render_verify


class _Report(Result):
    """True if nothing is amiss, so that `assert gate.check(path)` means what it says."""

    formats: ClassVar[tuple[str, ...]] = FORMATS

    @property
    @abstractmethod
    def exit_status(self) -> int: ...

    def __bool__(self) -> bool:
        return self.exit_status == 0

    def _repr_markdown_(self) -> str:
        return self.render("markdown")


@dataclass(frozen=True, repr=False, eq=False)
class Check(_Report):
    """A verdict on each cell of a table. `render` takes `all=True`, and for LaTeX `standalone=True`."""

    section: Section

    @property
    def cells(self) -> Sequence[Cell]:
        return self.section.cells

    @property
    def verdict(self) -> str:
        """The worst of the cells' verdicts."""
        return worst({cell.verdict for cell in self.cells})

    @property
    def counts(self) -> dict[str, int]:
        return counts(self.cells)

    @property
    def mixup(self) -> str | None:
        return self.section.mixup

    @property
    def exit_status(self) -> int:
        return exit_status(self.cells)

    def _render(self, format: str, **options: Any) -> str:
        return render_check(self.section, format, **options)


@dataclass(frozen=True, repr=False, eq=False)
class Verification(_Report):
    """`verification["dubois-max"]` is the section with that id."""

    sections: Sequence[Section]

    def __getitem__(self, id: str) -> Section:
        return {section.id: section for section in self.sections}[id]

    @property
    def cells(self) -> list[Cell]:
        return [cell for section in self.sections for cell in section.cells]

    @property
    def counts(self) -> dict[str, int]:
        return counts(self.cells)

    @property
    def exit_status(self) -> int:
        return exit_status(self.cells)

    def _render(self, format: str, **options: Any) -> str:
        return render_verify(self.sections, format, **options)


@dataclass(frozen=True, repr=False, eq=False)
class Proof(_Report):
    claim: str
    algebra: Algebra
    judgement: Judgement
    formats = ("text", "json", "markdown")

    @property
    def verdict(self) -> str:
        return self.judgement.verdict

    @property
    def counterexample(self) -> Counterexample | None:
        return self.judgement.counterexample

    @property
    def exit_status(self) -> int:
        return EXIT_STATUS[self.verdict]

    def _render(self, format: str, **options: Any) -> str:
        return render_proof(self.claim, self.algebra, self.judgement, format, **options)


def check_table(
    model: Model,
    table: FilePath,
    *,
    label: str | int | None = None,
    y: object = None,
    across: str | None = None,
    rename: Mapping[str, str] | None = None,
    digits: int | None = None,
    decimal: str | None = None,
    juxtaposition: str | None = None,
    timeout: float = limits.PROOF_SECONDS,
) -> Check:
    """`table` is a file, or the text of one. The options are those of `symgates check`."""
    from symgates.read.tables.layouts import Hints
    from symgates.read.tables.sources import read_table, source_name

    name = source_name(table)
    with at(name):
        claims = read_table(table, model, label, Hints(y, across, rename or {}))
        odd = {it: latex_name(it) for it in model.parameters if "\\text" in latex_name(it)}
        section = check_claims(
            model,
            claims,
            digits=digits,
            juxtaposition=juxtaposition,
            decimal=decimal,
            spellings=odd | dict(model.latex) if claims.is_latex else None,
            seconds=checked_seconds(timeout),
        )
    return Check(replace(section, title=name))


def prove(
    claim: Any,
    calculus: str | None = None,
    *,
    tnorm: str | None = None,
    assume: Any = None,
    juxtaposition: str | None = None,
    timeout: float = limits.PROOF_SECONDS,
) -> Proof:
    """Prove or refute a claim, a string or a SymPy relation, for all parameters in [0, 1].

    >>> prove("max(a*a, a*b, b*b) == max(a*a, b*b)", "max-tnorm").verdict
    'proved'
    """
    text = plain_values(claim)
    if not isinstance(text, str):
        raise InputError(
            "the claim is no comparison: Python may have evaluated it already. "
            "Write it as a string, or as sympy.Eq(a, b, evaluate=False)."
        )
    if calculus is None:
        calculus = "max-tnorm" if tnorm is not None or _has_tnorm(claim) else "sum-product"
    assumed = plain_values(assume) or []
    return Proof(text, *judge_claim(text, calculus, tnorm, assumed, juxtaposition, checked_seconds(timeout)))


def verify(*ids: str) -> Verification:
    """Compare what has been published with a fresh derivation: everything, or the sections named."""
    from symgates.published import formulas, tables, topp

    found = [*tables.sections(), *formulas.sections(), *topp.sections()]
    credits = list(dict.fromkeys(section.credit for section in found))
    sections = {it.id: it for it in sorted(found, key=lambda section: credits.index(section.credit))}
    for id in ids:
        if id not in sections:
            raise unknown("published table", id, sections)
    return Verification([sections[id] for id in dict.fromkeys(ids or sections)])


def _has_tnorm(claim: Any) -> bool:
    if isinstance(claim, str) or not hasattr(claim, "has"):
        return False
    from symgates.algebra.symbolic import T

    return bool(claim.has(T))
