"""Checking a table, proving a claim, and verifying what has been published."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from typing import TYPE_CHECKING, ClassVar, Literal

from symgates import limits
from symgates.algebra.simplify import Algebra
from symgates.api.arguments import Assumptions
from symgates.check.claims import judge_claim
from symgates.check.sections import Cell, Section, counts
from symgates.check.tables import check_claims
from symgates.check.verdicts import EXIT_STATUS, Judgement, worst
from symgates.decide.procedure import Counterexample, checked_seconds
from symgates.errors import InputError, LimitError, at, unknown
from symgates.model.gate import Model
from symgates.read.sources import plain_values
from symgates.read.tables.claims import Hints
from symgates.render.latex.spelling import latex_name
from symgates.render.output import Result
from symgates.render.tables.latex_headers import shown_in_tables
from symgates.render.verdicts import FORMATS, render_check, render_proof, render_verify

if TYPE_CHECKING:
    from sympy import Basic

    from symgates.api.formulas import Formula
    from symgates.read.tables.sources import Source


class _Verdict(Result):
    """True if nothing is amiss, so that `assert gate.check(path)` means what it says."""

    formats: ClassVar[tuple[str, ...]] = FORMATS

    @property
    @abstractmethod
    def exit_status(self) -> int:
        """As the command gives it: 0 if all is well, 1 if something is wrong, and 3 if something is undecided."""

    def __bool__(self) -> bool:
        return self.exit_status == 0

    def _repr_markdown_(self) -> str:
        return self.render("markdown")


@dataclass(frozen=True, repr=False, eq=False)
class _CellVerdicts(_Verdict):
    options = ("all", "standalone")
    sections: Sequence[Section]

    @property
    def cells(self) -> list[Cell]:
        """Each printed value, with what it `claimed`, what was `derived`, and its `verdict`."""
        return [cell for section in self.sections for cell in section.cells]

    @property
    def counts(self) -> dict[str, int]:
        """How many cells have each verdict."""
        return counts(self.cells)

    @property
    def exit_status(self) -> int:
        return EXIT_STATUS[worst({cell.outcome for cell in self.cells})]


class Check(_CellVerdicts):
    """A verdict on each cell of a table. `render` takes `all=True`, and for LaTeX `standalone=True`."""

    @property
    def section(self) -> Section:
        """The cells, with the gate and the `notes` on what was left unread."""
        return self.sections[0]

    @property
    def verdict(self) -> str:
        """The worst of the cells' verdicts."""
        return worst({cell.verdict for cell in self.cells})

    @property
    def mixup(self) -> str | None:
        """The one mistake that accounts for every wrong cell, if there is one."""
        return self.section.mixup

    def _render(self, format: str, **options: bool) -> str:
        return render_check(self.section, format, **options)


class Verification(_CellVerdicts):
    """`verification["dubois-max"]` is the section with that id. It renders as a `Check` does."""

    def __getitem__(self, id: str) -> Section:
        return {section.id: section for section in self.sections}[id]

    def _render(self, format: str, **options: bool) -> str:
        return render_verify(self.sections, format, **options)


@dataclass(frozen=True, repr=False, eq=False)
class Proof(_Verdict):
    """The verdict on a claim, with its reasons."""

    claim: str
    algebra: Algebra
    judgement: Judgement
    formats = ("text", "json", "markdown")

    @property
    def verdict(self) -> str:
        """`proved`, `wrong` or `undecided`."""
        return self.judgement.verdict

    @property
    def counterexample(self) -> Counterexample | None:
        """Exact `values` at which a wrong claim fails, and its sides there, `left` and `right`."""
        return self.judgement.counterexample

    @property
    def exit_status(self) -> int:
        return EXIT_STATUS[self.verdict]

    def _render(self, format: str, **options: bool) -> str:
        return render_proof(self.claim, self.algebra, self.judgement, format, **options)


def check_file(model: Model, table: object, hints: Hints, timeout: float) -> Check | Formula:
    """The verdict on a table, or else on the equations that stand in its place."""
    from symgates.read.formats.extensions import split_node
    from symgates.read.tables.sources import read_source, read_table, source_name

    if isinstance(table, str | PathLike) and "\n" not in str(table) and split_node(table)[1]:
        raise InputError(f"{table} is a node, and no printed table. Give it to `fit` or to `compare`.")
    with at(title := source_name(table)):
        source, timeout = read_source(table), checked_seconds(timeout)
        try:
            claims = read_table(source, model, hints, shown_in_tables(model))
        except InputError as refusal:
            return _check_equations(model, source, hints, refusal)
        odd = {name: latex_name(name) for name in model.parameters if "\\text" in latex_name(name)}
        own = {name: model.latex[name] for name in model.parameters if name in model.latex}
        spellings = odd | own if claims.is_latex else {}
        section = check_claims(model, claims, hints, spellings, timeout)
    return Check([replace(section, title=title)])


def _check_equations(model: Model, source: Source, hints: Hints, refusal: InputError) -> Formula:
    from symgates.api.formulas import check_equations
    from symgates.read.equations.sources import read_equations

    with source.locating(refusal):
        stated = read_equations(source, model, hints, refusal)
    verdict = check_equations(*stated)
    if verdict.status == "checked" and not verdict.sizes:
        raise LimitError("written out, the equation is past a limit even for the smallest gate. Shorten it.")
    return verdict


def prove(
    claim: str | Basic,
    calculus: str | None = None,
    *,
    tnorm: str | None = None,
    assume: Assumptions | None = None,
    juxtaposition: Literal["tnorm", "product"] | None = None,
    timeout: float = limits.PROOF_SECONDS,
) -> Proof:
    """Prove or refute a claim, a string or a SymPy relation, for all parameters in [0, 1] that meet `assume`.

    `*` is the ⊗ of the `calculus`. The default is sum-product, or max-tnorm if a t-norm is in play.
    `juxtaposition` is what factors side by side mean under max. After `timeout` seconds the claim is undecided.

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
    found.sort(key=lambda section: credits.index(section.credit))
    sections = {section.id: section for section in found}
    for id in ids:
        if id not in sections:
            raise unknown("published table", id, sections)
    return Verification([sections[id] for id in dict.fromkeys(ids or sections)])


def _has_tnorm(claim: object) -> bool:
    if isinstance(claim, str) or not hasattr(claim, "has"):
        return False
    from symgates.algebra.symbolic import T

    return bool(claim.has(T))
