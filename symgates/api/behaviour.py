"""How gates behave: their properties, one beside another, and plots."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from symgates import limits
from symgates.algebra.simplify import arithmetic
from symgates.api.gate import Gate, Given
from symgates.api.variants import Source, as_sequence, named_by, variants
from symgates.check.comparison import Compared, ComparedCell, compare_models
from symgates.check.curves import Curve, against_causes, against_parameters, present_states
from symgates.check.properties import Finding, examine
from symgates.check.verdicts import EXIT_STATUS
from symgates.decide.procedure import UNDECIDED
from symgates.errors import InputError, at, listed, unknown
from symgates.model.gate import Model
from symgates.notation.meaning import Reader
from symgates.read.settings import read_assumptions
from symgates.render import behaviour, chart
from symgates.render.output import Result, write_file

CAUSES = "causes"
_SHOWN_CELLS = 256


@dataclass(frozen=True, repr=False, eq=False)
class Properties(Result):
    """`properties["symmetric"]` is a finding, whose `verdict` is proved, refuted or undecided."""

    model: Model
    findings: Sequence[Finding]
    formats = ("text", "markdown", "json")

    @property
    def verdicts(self) -> dict[str, str]:
        return {finding.name: finding.verdict for finding in self.findings}

    @property
    def exit_status(self) -> int:
        """A refuted property is an answer like any other, since nobody claimed it."""
        return EXIT_STATUS[UNDECIDED] if UNDECIDED in self.verdicts.values() else 0

    def __getitem__(self, name: str) -> Finding:
        for finding in self.findings:
            if finding.name == name:
                return finding
        raise unknown("property", name, self.verdicts)

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    def _render(self, format: str, **options: Any) -> str:
        return behaviour.render_properties(self.model, self.findings, format, **options)

    def _repr_markdown_(self) -> str:
        return self.render("markdown")


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Result):
    """Each cell has a `relation` of the first entry to the second: =, <=, >=, incomparable or undecided."""

    compared: Compared
    formats = ("text", "markdown", "json")

    @property
    def cells(self) -> Sequence[ComparedCell]:
        return self.compared.cells

    @property
    def exit_status(self) -> int:
        return EXIT_STATUS[UNDECIDED] if any(cell.relation == UNDECIDED for cell in self.cells) else 0

    def relation(self, y: object, given: Given) -> str:
        """The relation in one cell, which is named as in the first gate."""
        model = self.compared.first
        states = tuple(it.states[k] for it, k in zip(model.parents, model.locate(given), strict=True))
        state = model.output.states[model.output.index(y)]
        return next(cell.relation for cell in self.cells if (cell.given, cell.y) == (states, state))

    def _render(self, format: str, **options: Any) -> str:
        return behaviour.render_comparison(self.compared, format, **options)

    def _repr_markdown_(self) -> str:
        return self.render("markdown", most=_SHOWN_CELLS)


@dataclass(frozen=True, repr=False, eq=False)
class Plot(Result):
    """It renders as numbers, and saves as numbers or as an image. `against` is empty for the number of causes."""

    curves: Sequence[Curve]
    against: Sequence[str]
    formats = ("text", "csv", "json")

    def figure(self) -> Any:
        """A matplotlib Figure, to adjust before saving."""
        return chart.figure(self.curves, self.against)

    def image(self, format: str = "png") -> bytes:
        return chart.image(self.figure(), format)

    def save(self, path: str | os.PathLike[str], format: str | None = None, **options: Any) -> None:
        suffix = Path(path).suffix.lower()
        format = format or self.extensions.get(suffix, suffix[1:] or "text")
        if format in self.formats:
            super().save(path, format, **options)
        elif format in chart.IMAGES:
            write_file(path, self.image(format))
        else:
            raise InputError(
                f"{path}: a plot is saved as .png, .pdf or .svg, or as numbers in .csv or .json."
            )

    def _render(self, format: str, **options: Any) -> str:
        return chart.render_numbers(self.curves, self.against, format, **options)

    def _repr_svg_(self) -> str | None:
        return self.image("svg").decode() if chart.is_available() else None


def properties(model: Model, timeout: float = limits.PROOF_SECONDS) -> Properties:
    return Properties(model, examine(model, timeout))


def compare(
    *gates: Source,
    calculus: str | Sequence[str] | None = None,
    match: bool = True,
    timeout: float = limits.PROOF_SECONDS,
    **options: Any,
) -> Comparison:
    """Two gates, or one under two calculi. The other options are those of `gate`.

    >>> compare("uncertain-or", calculus=["max-product", "max-min"]).relation(y=0, given=(1, 1))
    '<='
    """
    calculi = as_sequence(calculus) or [None]
    if not gates or max(len(gates), len(calculi)) != 2:
        raise InputError("compare takes two gates, or one gate with --calculus given twice.")
    pairs = [(gates[0], calculi[0]), (gates[-1], calculi[-1])]
    (first, second), joint = variants(pairs, **options)
    stated = read_assumptions(joint, {*first.parameters, *second.parameters}, Reader(arithmetic()))
    return Comparison(compare_models(first.model, second.model, [it for _, it in stated], match, timeout))


def plot(
    *gates: Source,
    against: str | Sequence[str] | None = None,
    y: object = None,
    given: Given | None = None,
    calculus: str | Sequence[str] | None = None,
    **options: Any,
) -> Plot:
    """An entry of each gate under each calculus, against the number of causes present or against parameters.

    >>> [float(value) for _, value in plot("noisy-or", n=3, y=1, set={"q_i": 0.5}).curves[0].points]
    [0.0, 0.5, 0.75, 0.875]
    """
    if not gates:
        raise InputError("plot takes at least one gate.")
    built, joint = variants(
        [(it, name) for it in gates for name in as_sequence(calculus) or [None]], **options
    )
    if joint:
        raise InputError(f'assume "{joint[0]}": no one gate has all its parameters.')
    names = [str(name) for name in as_sequence(against)]
    if names == [CAUSES] and not any(CAUSES in it.parameters for it in built):
        names = []
    everyone = [name for it in built for name in it.parameters]
    with at("against"):
        for name in names:
            if not named_by(name, everyone):
                raise unknown("parameter", name, [*dict.fromkeys(everyone), CAUSES])
    return Plot([curve for it in built for curve in _curves(it, names, y, given)], names)


def _curves(gate: Gate, against: Sequence[str], y: object, given: Given | None) -> Iterator[Curve]:
    model = gate.model
    with at(model.name):
        with at("y"):
            state = model.output.order("without --y, a plot")[0] if y is None else model.output.index(y)
        states = present_states(model) if given is None else model.locate(given)
        varied = [name for text in against for name in named_by(text, model.parameters)]
        if against and not varied:
            raise InputError(
                f"it has no parameter {listed(against)}. Add --against with one of its own: {listed(model.parameters)}."
            )
    return (
        against_parameters(model, state, states, varied) if against else against_causes(model, state, states)
    )
