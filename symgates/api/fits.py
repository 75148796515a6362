"""What `fit` and `identify` give."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from symgates.api.gate import Gate
from symgates.errors import InputError, listed
from symgates.fit.cases import CaseEstimate
from symgates.fit.files import fitted_keys
from symgates.fit.identify import Ranking
from symgates.fit.tables import Estimate, TableEstimate
from symgates.model.variables import NameIndex
from symgates.render.fits import estimates, rankings
from symgates.render.latex.labels import as_label, default_label
from symgates.render.output import EXTENSIONS, FLOAT_OPTIONS, Result
from symgates.render.pictures import Pictured
from symgates.render.templates import as_json, fill

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class _Report(Result):
    formats = ("text", "latex", "markdown", "json", "toml")
    options = ("all", *FLOAT_OPTIONS)
    bare_formats = ("text", "latex", "markdown")
    extensions = {**EXTENSIONS, ".toml": "toml"}  # noqa: RUF012

    def _repr_markdown_(self) -> str:
        return self.render("markdown")


@dataclass(frozen=True, repr=False, eq=False)
class Fit(_Report):
    """Values for a gate's parameters. Saved in a file that ends in .toml, it is the gate with those values."""

    estimate: Estimate
    source: str
    notes: Sequence[str] = ()

    @property
    def values(self) -> dict[str, float]:
        """By the parameters' names. That of one which is `undetermined` is only one choice of many."""
        return {name: float(value) for name, value in self.estimate.values.items()}

    @property
    def undetermined(self) -> list[str]:
        """The parameters for which other values fit as well."""
        return list(self.estimate.undetermined)

    @property
    def proved(self) -> bool:
        """Whether no values can do better. Otherwise these are the best that were found."""
        return self.estimate.is_proved

    @property
    def gate(self) -> Gate:
        """The gate with these values. A parameter on which the numbers have no bearing stays a symbol."""
        return Gate(**fitted_keys(self.estimate))

    def _render(self, format: str, all: bool = False, **options: Any) -> str | Iterator[str]:
        if format == "toml":
            return estimates.gate_file(self.estimate)
        if format == "json":
            return self._json(estimates.head_of(self.estimate, self.notes))
        report = estimates.report_of(self.estimate, self.source, self.notes, format, all)
        return report.rendered(format, default_label("tab:fit", self.estimate.model), **options)

    def _json(self, head: dict[str, Any]) -> str:
        return as_json(head) + "\n"


@dataclass(frozen=True, repr=False, eq=False)
class FitToTable(Fit, Pictured):
    """Its picture sets each fitted cell against the given one. With `all=True` it renders every residual."""

    estimate: TableEstimate

    @property
    def exact(self) -> bool:
        """Whether `check` would call every cell proved or rounded."""
        return self.estimate.is_exact

    @property
    def largest_error(self) -> float:
        """Over the cells that are given."""
        return self.estimate.largest_error

    @property
    def squared_error(self) -> float:
        """The sum over the cells that are given."""
        return self.estimate.squared_error

    @property
    def residuals(self) -> list[dict[str, Any]]:
        """For each cell, worst first: its `given` and `y`, and its number in the `table`, `fitted`, and `residual`."""
        return list(estimates.residuals_of(self.estimate))

    def figure(self) -> Figure:
        """A matplotlib Figure, to adjust before saving."""
        return rankings.figure([self.estimate])

    def _json(self, head: dict[str, Any]) -> str:
        return fill("records.json.j2", head=head, key="residuals", records=self.residuals)


@dataclass(frozen=True, repr=False, eq=False)
class FitToCases(Fit):
    """The values of greatest likelihood."""

    estimate: CaseEstimate

    @property
    def log_likelihood(self) -> float:
        """The sum over the cases, in natural logarithms."""
        return self.estimate.log_likelihood

    @property
    def standard_errors(self) -> dict[str, float | None]:
        """From Fisher's information. A parameter that is undetermined, or at an end of its range, has None."""
        return dict(self.estimate.standard_errors)

    @property
    def left_out(self) -> float:
        """How many cases had a missing value."""
        return self.estimate.cases.missing


@dataclass(frozen=True, repr=False, eq=False)
class Identification(_Report, Pictured):
    """`found["Fever"]` has the fits of that node, the best first. Saved in .toml, one table gives its `best` gate."""

    rankings: Sequence[Ranking]
    source: str
    notes: Sequence[str] = ()

    @property
    def nodes(self) -> list[str]:
        """The name of each table's output."""
        return [ranking.numbers.variables[-1].name for ranking in self.rankings]

    @property
    def best(self) -> FitToTable:
        """The winner, where there is one table."""
        if self.rankings[1:]:
            raise InputError(
                f"each of {listed(self.nodes, 4)} has a winner. Name one, as in {self.source}:{self.nodes[0]}."
            )
        return FitToTable(self.rankings[0].candidates[0].estimate, self.source)

    def __getitem__(self, node: str) -> list[FitToTable]:
        ranking = self.rankings[NameIndex(self.nodes).index(node, "node")]
        return [FitToTable(own.estimate, self.source) for own in ranking.candidates]

    def __iter__(self) -> Iterator[str]:
        return iter(self.nodes)

    def figure(self) -> Figure:
        """Each winner's cells against the given ones, as a matplotlib Figure."""
        return rankings.figure(
            [ranking.candidates[0].best for ranking in self.rankings if ranking.candidates]
        )

    def _render(self, format: str, all: bool = False, **options: Any) -> str | Iterator[str]:
        if format == "toml":
            return self.best.render(format)
        if format == "json":
            records = list(map(rankings.record_of, self.rankings))
            return fill("records.json.j2", head={"notes": self.notes}, key="nodes", records=records)
        report = rankings.report_of(self.rankings, self.source, self.notes, format, all)
        return report.rendered(format, as_label("tab:identify", self.source), **options)
