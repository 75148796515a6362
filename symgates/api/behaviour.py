"""How gates behave: their properties, one beside another, and plots."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from symgates import limits
from symgates.algebra.simplify import arithmetic
from symgates.api.arguments import Assumptions, Given, Settings, Size, State
from symgates.api.gate import Gate
from symgates.api.variants import as_sequence, named_by, variants, with_symbols
from symgates.check.comparison import ComparedCell, ComparedGates, compare_models
from symgates.check.curves import Curve, against_causes, against_parameters, present_states
from symgates.check.properties import Finding, telling
from symgates.check.verdicts import EXIT_STATUS
from symgates.decide.procedure import UNDECIDED
from symgates.errors import InputError, at, listed, unknown
from symgates.model.gate import Model
from symgates.notation.meaning import Reader
from symgates.read.files import FilePath
from symgates.read.settings import read_assumptions
from symgates.render.behaviour import chart
from symgates.render.behaviour import comparison as latex_comparison
from symgates.render.behaviour import plain as behaviour
from symgates.render.behaviour import properties as latex_properties
from symgates.render.output import FLOAT_OPTIONS, Result
from symgates.render.pictures import Pictured, is_available

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CAUSES = "causes"
_SHOWN_CELLS = 256


@dataclass(frozen=True, repr=False, eq=False)
class Properties(Result):
    """`properties["symmetric"]` is a finding, whose `verdict` is proved, refuted or undecided."""

    model: Model
    findings: Sequence[Finding]
    formats = ("text", "latex", "markdown", "json")
    options = FLOAT_OPTIONS
    bare_formats = ("text", "latex", "markdown")

    @property
    def verdicts(self) -> dict[str, str]:
        """The verdict on each property, by its name."""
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

    def _render(self, format: str, **options: Any) -> str | Iterator[str]:
        if format == "latex":
            return latex_properties.render_properties(self.model, telling(self.findings), **options)
        return behaviour.render_properties(self.model, self.findings, format, **options)

    def _repr_markdown_(self) -> str:
        return self.render("markdown")


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Result):
    """Each cell has a `relation` of the first entry to the second: =, <=, >=, incomparable or undecided."""

    compared: ComparedGates
    formats = ("text", "latex", "markdown", "json")
    options = FLOAT_OPTIONS

    @property
    def cells(self) -> Sequence[ComparedCell]:
        """Every cell, in the order of the first gate's table."""
        return self.compared.cells

    @property
    def exit_status(self) -> int:
        """0, unless a relation is undecided."""
        return EXIT_STATUS[UNDECIDED] if any(cell.relation == UNDECIDED for cell in self.cells) else 0

    def relation(self, y: State, given: Given) -> str:
        """The relation in one cell, which is named as in the first gate."""
        model = self.compared.first
        states, state = model.states_at(model.locate(given)), model.output.states[model.output.index(y)]
        return next(cell.relation for cell in self.cells if (cell.given, cell.y) == (states, state))

    def _render(self, format: str, **options: Any) -> str | Iterator[str]:
        if format == "latex":
            return latex_comparison.render_comparison(self.compared, **options)
        return behaviour.render_comparison(self.compared, format)

    def _repr_markdown_(self) -> str:
        return behaviour.render_comparison(self.compared, "markdown", _SHOWN_CELLS)


@dataclass(frozen=True, repr=False, eq=False)
class Plot(Pictured):
    """It renders as numbers, and saves as numbers or as an image. `against` is empty for the number of causes."""

    curves: Sequence[Curve]
    against: Sequence[str]
    formats = ("text", "csv", "json")

    def figure(self) -> Figure:
        """A matplotlib Figure, to adjust before saving."""
        return chart.figure(self.curves, self.against)

    def _render(self, format: str, **options: bool) -> str:
        return chart.render_numbers(self.curves, self.against, format, **options)

    def _repr_svg_(self) -> str | None:
        return self.image("svg").decode() if is_available() else None


def compare(
    *gates: FilePath | Gate,
    calculus: str | Sequence[str] | None = None,
    match: bool = True,
    timeout: float = limits.PROOF_SECONDS,
    n: Size | None = None,
    levels: int | None = None,
    tnorm: str | None = None,
    assume: Assumptions | None = None,
    set: Settings | None = None,
    latex: Mapping[str, str] | None = None,
) -> Comparison:
    """Two gates, or one under two calculi, cell by cell.

    With `match`, parameters in the same place of the two local tables, such as q1 and κ1, are read as one.
    Claims that stay undecided may take `timeout` seconds in all. The other options are those of `gate`.

    >>> compare("uncertain-or", calculus=["max-product", "max-min"]).relation(y=0, given=(1, 1))
    '<='
    """
    calculi = as_sequence(calculus) or [None]
    if not gates or max(len(gates), len(calculi)) != 2:
        raise InputError("compare takes two gates, or one gate with --calculus given twice.")
    pairs = [(gates[0], calculi[0]), (gates[-1], calculi[-1])]
    (first, second), joint = variants(pairs, n, levels, tnorm, assume, set)
    first, second = with_symbols([first, second], latex or {})
    stated = read_assumptions(joint, {*first.parameters, *second.parameters}, Reader(arithmetic()))
    return Comparison(compare_models(first.model, second.model, [tie for _, tie in stated], match, timeout))


def plot(
    *gates: FilePath | Gate,
    against: str | Sequence[str] | None = None,
    y: State | None = None,
    given: Given | None = None,
    calculus: str | Sequence[str] | None = None,
    n: Size | None = None,
    levels: int | None = None,
    tnorm: str | None = None,
    assume: Assumptions | None = None,
    set: Settings | None = None,
) -> Plot:
    """An entry of each gate under each calculus, against the number of causes present or `against` parameters.

    By default `y` is the lowest state, and `given` has every cause present. The other options are those of `gate`.

    >>> [float(value) for _, value in plot("noisy-or", n=3, y=1, set={"q_i": 0.5}).curves[0].points]
    [0.0, 0.5, 0.75, 0.875]
    """
    if not gates:
        raise InputError("plot takes at least one gate.")
    pairs = [(source, name) for source in gates for name in as_sequence(calculus) or [None]]
    built, joint = variants(pairs, n, levels, tnorm, assume, set)
    if joint:
        raise InputError(f'assume "{joint[0]}": no one gate has all its parameters.')
    names = [str(name) for name in as_sequence(against)]
    everyone = [name for gate in built for name in gate.parameters]
    if names == [CAUSES] and CAUSES not in everyone:
        names = []
    with at("against"):
        for name in names:
            if not named_by(name, everyone):
                raise unknown("parameter", name, [*dict.fromkeys(everyone), CAUSES])
    return Plot([curve for gate in built for curve in _curves(gate.model, names, y, given)], names)


def _curves(model: Model, against: Sequence[str], y: State | None, given: Given | None) -> Iterator[Curve]:
    with at(model.name):
        with at("y"):
            state = model.output.order("without --y, a plot")[0] if y is None else model.output.index(y)
        states = present_states(model) if given is None else model.locate(given)
        varied = [name for text in against for name in named_by(text, model.parameters)]
        if against and not varied:
            raise InputError(
                f"it has no parameter {listed(against)}. Add --against with one of its own: {listed(model.parameters)}."
            )
    if varied:
        return against_parameters(model, state, states, varied)
    return against_causes(model, state, states)
