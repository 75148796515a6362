"""What questions about a network return."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

from symgates.algebra.printer import number_text
from symgates.algebra.terms import Term
from symgates.api.arguments import Given, State
from symgates.errors import InputError
from symgates.model.labelled import in_order
from symgates.model.network import Question
from symgates.render.networks import queries
from symgates.render.output import Result
from symgates.render.templates import as_json, fill
from symgates.render.texts import markdown_text, one_line

if TYPE_CHECKING:
    from sympy import Expr


@dataclass(frozen=True, repr=False, eq=False)
class Answer(Result):
    """`answer["yes"]` is one entry: a float, or a SymPy expression if the answer is symbolic or exact.

    It renders as text, LaTeX, JSON or a Python module. LaTeX takes `standalone=True`.
    """

    reply: queries.Reply
    formats = ("text", "latex", "json", "python")
    extensions: ClassVar[Mapping[str, str]] = {**Result.extensions, ".py": "python"}

    @cached_property
    def entries(self) -> dict[str, float | Expr]:
        """Every entry, under the name that it has in JSON."""
        return dict(zip(self.reply.keys, map(_value, self.reply.weights), strict=True))

    @property
    def value(self) -> float | Expr:
        """The one entry of a proposition."""
        if len(self.reply.weights) > 1:
            raise InputError('this answer has an entry for each state. Pick one, as in answer["yes"].')
        return _value(self.reply.weights[0])

    def __float__(self) -> float:
        return float(self.value)

    def __getitem__(self, states: State | Given) -> float | Expr:
        return _value(self.reply.weights[place_of(self.reply.question, states, "a .value")])

    def __iter__(self) -> Iterator[tuple[str, float | Expr]]:
        return iter(self.entries.items())

    def _render(self, format: str, standalone: bool = False, **options: bool) -> str:
        if format == "python":
            from symgates.code.queries import python_module

            return python_module(self.reply)
        if format == "latex":
            return queries.render_latex(self.reply, standalone)
        return queries.render_plain(self.reply, format)

    def _repr_latex_(self) -> str:
        return queries.render_notebook(self.reply)


def place_of(question: Question, states: State | Given, instead: str) -> int:
    """That of the entry for one state of each target."""
    targets, place = question.targets, 0
    names = in_order(targets, states) or (states if isinstance(states, tuple) else (states,))
    if question.claim or len(names) != len(targets):
        raise InputError(
            f"name one state for each variable of the query. A proposition has {instead} instead."
        )
    for variable, state in zip(targets, names, strict=True):
        place = place * variable.size + variable.index(state)
    return place


def _value(weight: Term | Decimal) -> float | Expr:
    if isinstance(weight, Decimal):
        return float(weight)
    from symgates.render.symbolic.terms import to_sympy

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
        """The free numbers of all the variables."""
        return sum(self.counts.values())

    def _render(self, format: str, **options: bool) -> str:
        if format == "json":
            return fill("network/structure.json.j2", structure=self, whole=number_text)
        rows = self._cells()
        widths = [max(len(row[k]) for row in rows) for k in range(2)]
        layout = {"title": one_line(self.name), "rows": rows, "widths": widths, "amount": _amount}
        return fill("network/structure.text.j2", structure=self, **layout)

    def _cells(self) -> list[tuple[str, str, str]]:
        rows = [("variable", "numbers", "parents")]
        for name, parents in self.parents.items():
            rows.append((one_line(name), _amount(self.counts[name]), one_line(", ".join(parents))))
        return rows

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

    def _render(self, format: str, **options: bool) -> str:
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

    def _render(self, format: str, **options: bool) -> str:
        if format == "json":
            sides = {"first": self.first, "second": self.second, "given": self.given}
            sides |= {"assumptions": self.assumptions} if self.assumptions else {}
            basis = "graph" if self.by_graph else "numbers"
            return as_json({**sides, "independent": self.holds, "by": basis}) + "\n"
        verdict = "independent" if self.holds else "not d-separated" if self.by_graph else "dependent"
        text = f"{', '.join(self.first)} and {', '.join(self.second)} are {verdict}"
        text += f" given {', '.join(self.given)}" if self.given else ""
        text += f", assuming {', '.join(self.assumptions)}" if self.assumptions else ""
        return one_line(text) + "\n"
