"""Formulas for any n, derivations of entries, and conversions between parameters."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from symgates.algebra.relations import Relation
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import Term
from symgates.api.arguments import Assumptions, Settings, State
from symgates.api.gate import Gate, gate
from symgates.api.tables import Entry
from symgates.derive.steps import Step, derive_steps
from symgates.errors import InputError, at
from symgates.formulas import claims, derived, findings
from symgates.formulas.conversion import conversion, families, for_set
from symgates.model.equations import Equation
from symgates.model.gate import Model
from symgates.notation.writing import write
from symgates.read.family import Family, Size
from symgates.read.files import FilePath
from symgates.render.formulas.derivations import notebook_steps, render_conversion, render_steps
from symgates.render.formulas.findings import render_finding
from symgates.render.formulas.languages import Notebook
from symgates.render.output import Result


@dataclass(frozen=True, repr=False, eq=False)
class Formula(Result):
    """A formula for any number of causes, and how far it is established."""

    finding: findings.Finding
    formats = ("text", "latex", "markdown", "json")
    options = ("proof", "induction", "label", "width", "bare", "standalone")
    bare_formats = ("latex", "markdown")

    @property
    def formula(self) -> str | dict[str, str] | None:
        """As the key `formula` of a gate file takes it, or None where there is only a recurrence."""
        return self.finding.as_in_file

    @property
    def in_parameters(self) -> dict[str, str] | None:
        """For each state of the output, the formula in the gate's own parameters. It too serves as `formula`."""
        return self.finding.parameter_texts

    @property
    def steps(self) -> list[tuple[str, str]]:
        """The lines of the proof, each with its law, for one state of the output after another."""
        return [(write(expression), law) for chain in self.finding.chains for expression, law in chain]

    @property
    def status(self) -> str:
        """`proved` for every n, `checked` at `sizes` alone, or `wrong`."""
        return self.finding.status

    @property
    def sizes(self) -> list[Size]:
        """The n, or the sizes of the groups, at which it was tried and held."""
        return self.finding.sizes

    @property
    def exit_status(self) -> int:
        return int(self.status == findings.WRONG)

    def to_sympy(self, y: State | None = None, *, in_parameters: bool = True) -> Any:
        """The weight of the state `y` in SymPy, or by default of the state whose number is the symbol y.

        It is `in_parameters` if it has such a form, and otherwise over the ζ. Indices count from 1.

        >>> gate("noisy-or").formula().to_sympy(0)
        Product(q[i]**X[i], (i, 1, n))
        """
        from symgates.render.symbolic.formulas import finding_in_sympy

        with at("y"):
            place = None if y is None else self.finding.model.output.index(y)
        return finding_in_sympy(self.finding, place, in_parameters)

    def _render(self, format: str, **options: Any) -> str:
        if format in ("text", "json"):
            return render_finding(self.finding, format, **options)
        from symgates.render.formulas.propositions import render_proposition

        return render_proposition(self.finding, format, **options)

    def _repr_latex_(self) -> str | None:
        from symgates.render.formulas.propositions import notebook_finding

        return notebook_finding(self.finding)


@dataclass(frozen=True, repr=False, eq=False)
class Derivation(Result):
    """The steps from the definition to one entry, each with its law."""

    entry: Entry
    steps: Sequence[Step]
    formats = ("text", "latex", "json")

    def _render(self, format: str, **options: Any) -> str:
        entry = self.entry
        return render_steps(entry.model, entry.given, entry.y, self.steps, format, **options)

    def _repr_latex_(self) -> str:
        return notebook_steps(self.entry.model, self.entry.given, self.entry.y, self.steps)


@dataclass(frozen=True, repr=False, eq=False)
class Conversion(Result):
    """The `values` of the parameters of `target` that give it the table of `source`, where `needs` hold."""

    source: Model
    target: Model
    values: Mapping[str, Term]
    needs: Sequence[Relation]
    formats = ("text", "latex", "json")

    @property
    def formulas(self) -> dict[str, Any]:
        """Each parameter of the target, as a SymPy expression in those of the source."""
        from symgates.render.symbolic.terms import to_sympy

        return {name: to_sympy(value) for name, value in self.values.items()}

    def _render(self, format: str, **options: Any) -> str:
        return render_conversion(self.source, self.target, self.values, self.needs, format, **options)

    def _repr_latex_(self) -> str:
        language = Notebook(self.source)
        lines = [f"{{{language(name)}}}' = {language(value)}" for name, value in self.values.items()]
        return language.lines(lines, self.needs)


def formula(model: Model) -> Formula:
    return Formula(model.remember("formula", lambda: derived.find_formula(model, Family(model.keys))))


def with_letters(model: Model) -> Model:
    """The gate with the constants of its definition kept as letters, if its formula is proved for all their values."""

    def lettered() -> Model:
        with suppress(InputError):
            if names := derived.constants_in_use(model) - model.letters:
                other = (
                    Family(model.keys)
                    .with_letters({name: model.scope[name].value for name in names})
                    .at(None)
                )
                if (found := formula(other).finding).basis and found.in_parameters:
                    return other
        return model

    return model.remember("with letters", lettered)


def check_formula(model: Model) -> Formula:
    return Formula(model.remember("check", lambda: claims.check_formula(model, Family(model.keys))))


def check_equations(model: Model, equations: Sequence[Equation]) -> Formula:
    return Formula(claims.check_equations(model, Family(model.keys), equations))


def derivation(entry: Entry) -> Derivation:
    return Derivation(entry, derive_steps(entry.model, entry.given, entry.y, entry.term))


def convert(
    source: FilePath | Gate,
    target: FilePath | Gate,
    *,
    n: int | Mapping[str, int] | None = None,
    levels: int | None = None,
    calculus: str | None = None,
    tnorm: str | None = None,
    assume: "Assumptions | None" = None,
    set: "Settings | None" = None,
) -> Conversion:
    """The parameters of `target` in terms of those of `source`, such that their tables are equal.

    The options are those of `gate`, and apply to both.

    >>> convert("noisy-or", "noisy-or-link").formulas
    {'p_i': 1 - q_i}
    """
    first, second = (
        gate(each, n, levels=levels, calculus=calculus, tnorm=tnorm, assume=assume, set=set).model
        for each in (source, target)
    )
    values, needs = conversion(first, second)
    values = families(values, Algebra(first.calculus))
    return Conversion(first, second, for_set(values, second), needs)
