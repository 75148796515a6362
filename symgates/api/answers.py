"""What questions about a network return."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, ClassVar

from symgates.algebra.printer import number_text
from symgates.algebra.terms import Term
from symgates.errors import InputError
from symgates.model.labelled import in_order
from symgates.model.network import Net, Question
from symgates.render import queries
from symgates.render.output import Result, latex_options
from symgates.render.plain import markdown_text, one_line
from symgates.render.templates import as_json, fill


@dataclass(frozen=True, repr=False, eq=False)
class Answer(Result):
    """`answer["yes"]` is one entry: a float, or a SymPy expression if the answer is symbolic or exact."""

    net: Net
    question: Question
    joint: bool
    weights: Sequence[Term | Decimal]
    formats = ("text", "latex", "json", "python")
    extensions: ClassVar[Mapping[str, str]] = {**Result.extensions, ".py": "python"}

    @cached_property
    def entries(self) -> dict[str, Any]:
        """Every entry, under the name that it has in JSON."""
        return dict(zip(queries.keys_of(self.question), map(_value, self.weights), strict=True))

    @property
    def value(self) -> Any:
        """The one entry of a proposition."""
        if len(self.weights) > 1:
            raise InputError('this answer has an entry for each state. Pick one, as in answer["yes"].')
        return _value(self.weights[0])

    def __float__(self) -> float:
        return float(self.value)

    def __getitem__(self, states: Any) -> Any:
        targets, row = self.question.targets, 0
        names = in_order(targets, states) or (states if isinstance(states, tuple) else (states,))
        if self.question.claim or len(names) != len(targets):
            raise InputError(
                "name one state for each variable of the query. A proposition has a .value instead."
            )
        for variable, state in zip(targets, names, strict=True):
            row = row * variable.size + variable.index(state)
        return _value(self.weights[row])

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        return iter(self.entries.items())

    def _render(self, format: str, **options: Any) -> str:
        options = latex_options(format, options, ("standalone",))
        parts = (self.net, self.question, self.joint, self.weights)
        if format == "python":
            from symgates.code.queries import python_module

            return python_module(*parts)
        return (
            queries.render_latex(*parts, **options)
            if format == "latex"
            else queries.render_plain(*parts, format)
        )

    def _repr_latex_(self) -> str:
        return queries.render_notebook(self.net, self.question, self.joint, self.weights)


def _value(weight: Term | Decimal) -> Any:
    if isinstance(weight, Decimal):
        return float(weight)
    from symgates.algebra.symbolic import to_sympy

    return to_sympy(weight)


@dataclass(frozen=True, repr=False, eq=False)
class Structure(Result):
    """Each variable's parents and free numbers, with the totals."""

    name: str
    parents: Mapping[str, tuple[str, ...]]
    counts: Mapping[str, int]
    numbers_as_tables: int
    numbers_in_joint: int

    @property
    def numbers(self) -> int:
        return sum(self.counts.values())

    def _render(self, format: str, **options: Any) -> str:
        if format == "json":
            return fill("network/structure.json.j2", it=self, whole=number_text)
        cells = self._cells()
        widths = [max(len(row[k]) for row in cells) for k in range(2)]
        return fill(
            "network/structure.text.j2",
            title=one_line(self.name),
            rows=[f"{a.ljust(widths[0])}  {b.rjust(widths[1])}  {c}".rstrip() for a, b, c in cells],
            numbers=_amount(self.numbers),
            as_tables=_amount(self.numbers_as_tables),
            joint=_amount(self.numbers_in_joint),
        )

    def _cells(self) -> list[tuple[str, str, str]]:
        rows = [
            (one_line(it), _amount(self.counts[it]), one_line(", ".join(own)))
            for it, own in self.parents.items()
        ]
        return [("variable", "numbers", "parents"), *rows]

    def _repr_markdown_(self) -> str:
        header, *rows = (f"| {' | '.join(map(markdown_text, row))} |" for row in self._cells())
        return "\n".join([header, "|---|--:|---|", *rows, "", str(self).rpartition("\n")[2]])


def _amount(count: int) -> str:
    return f"{count:,}" if count < 10**15 else f"{Decimal(count):.2e}"


@dataclass(frozen=True, repr=False, eq=False)
class Blanket(Result):
    """The Markov blanket of a variable. Iterating gives its members."""

    variable: str
    members: tuple[str, ...]

    def __iter__(self) -> Iterator[str]:
        return iter(self.members)

    def _render(self, format: str, **options: Any) -> str:
        if format == "json":
            return as_json({"variable": self.variable, "blanket": self.members}) + "\n"
        return one_line(f"Markov blanket of {self.variable}: {', '.join(self.members) or 'empty'}") + "\n"


@dataclass(frozen=True, repr=False, eq=False)
class Independence(Result):
    """True if the independence holds. In a network, one that the graph does not imply counts as false."""

    first: Sequence[str]
    second: Sequence[str]
    given: Sequence[str]
    holds: bool
    by_graph: bool
    assumptions: Sequence[str] = ()  # on which a verdict by the numbers rests

    def __bool__(self) -> bool:
        return self.holds

    def _render(self, format: str, **options: Any) -> str:
        if format == "json":
            sides = {"first": self.first, "second": self.second, "given": self.given}
            sides |= {"assumptions": self.assumptions} if self.assumptions else {}
            return (
                as_json({**sides, "independent": self.holds, "by": "graph" if self.by_graph else "numbers"})
                + "\n"
            )
        first, second, given = (", ".join(side) for side in (self.first, self.second, self.given))
        verdict = "independent" if self.holds else "not d-separated" if self.by_graph else "dependent"
        assuming = f", assuming {', '.join(self.assumptions)}" if self.assumptions else ""
        return (
            one_line(f"{first} and {second} are {verdict}{' given ' * bool(given)}{given}{assuming}") + "\n"
        )
