"""A gate's table, and one entry of it."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from symgates.algebra.printer import text_spelling
from symgates.algebra.terms import NUMBER, Term, parameter
from symgates.derive.columns import Column
from symgates.derive.entries import derive_row
from symgates.derive.validity import valid_table
from symgates.errors import at
from symgates.model.gate import Model
from symgates.read.settings import free_parameter
from symgates.render.output import FLOAT_OPTIONS, Result
from symgates.render.tables.plain import render_table
from symgates.render.tables.printout import print_terms
from symgates.render.tables.view import view_of
from symgates.render.templates import as_json, fill
from symgates.render.texts import assumed, assumption_texts

_SHOWN_ROWS = 1024
_OF_THE_VIEW = ("y", "compact", "descending", "states")


@dataclass(frozen=True, repr=False, eq=False)
class Table(Result):
    """`table[1, 0]` is the row at those states of the parents: a SymPy expression for each state of Y.

    One that `is_compact` always prints so. It has no `columns` if the whole table would be too large.
    """

    model: Model
    columns: Sequence[Column]
    is_compact: bool = False
    formats = ("text", "latex", "markdown", "csv", "json")
    options = (*_OF_THE_VIEW, "layout", "across", *FLOAT_OPTIONS)
    bare_formats = ("text", "latex", "markdown")

    def _render(self, format: str, **options: Any) -> Iterator[str]:
        shape = {name: options.pop(name) for name in _OF_THE_VIEW if name in options}
        shape |= {"compact": True} if self.is_compact else {}
        view = view_of(self.model, self.columns, **shape, is_grid=options.get("layout") == "grid")
        if format == "latex":
            from symgates.render.tables import latex

            return latex.render_table(view, **options)
        return render_table(view, format, **options)

    def _repr_latex_(self) -> str | None:
        from symgates.render.tables import notebook

        return None if self.is_compact else notebook.table(self.model, self.columns)

    def __repr__(self) -> str:
        """A notebook stores this beside the mathematics, so a large table only says what it is."""
        if not self.columns or len(self) <= _SHOWN_ROWS:
            return str(self)
        return f"<Table of {self.model.name}: {len(self):,} rows. Use print, render or save to get them all.>"

    def __len__(self) -> int:
        return self.model.row_count

    def __getitem__(self, given: Any) -> list[Any]:
        from symgates.render.symbolic.terms import to_sympy

        row = 0
        places = self.model.locate(given)
        if not self.columns:
            return list(map(to_sympy, derive_row(self.model, places)))
        for parent, place in zip(self.model.parents, places, strict=True):
            row = row * len(parent.states) + place
        return [to_sympy(column.values[column.places[row]]) for column in self.columns]

    def __iter__(self) -> Iterator[tuple[tuple[str, ...], list[Any]]]:
        """Each row as (the parents' states, its entries). The last parent varies fastest."""
        for given in itertools.product(*(parent.states for parent in self.model.parents)):
            yield given, self[given]

    def to_pandas(self) -> Any:
        """A DataFrame, indexed by the parents' states. It holds floats if all entries are numbers, and else SymPy."""
        import numpy as np

        from symgates.api.peers import to_pandas
        from symgates.render.symbolic.terms import to_sympy

        columns, memo = self.columns or valid_table(self.model), dict[Term, Any]()
        is_numeric = all(term.op == NUMBER for column in columns for term in column.values)
        distinct = (
            np.array([float(term.value) if is_numeric else to_sympy(term, memo) for term in column.values])
            for column in columns
        )
        return to_pandas(
            self.model, [own[column.places] for own, column in zip(distinct, columns, strict=True)]
        )


@dataclass(frozen=True, repr=False, eq=False)
class Entry(Result):
    """`given` and `y` are the places of the states. With `wrt`, the `term` is a derivative of the entry."""

    model: Model
    given: Sequence[int]
    y: int
    term: Term
    wrt: tuple[str, ...] = ()
    formats = ("text", "latex", "json")

    def derivative(self, wrt: object) -> "Entry":
        """In a parameter, or in each of a list in turn."""
        entry = self
        for text in wrt if isinstance(wrt, list | tuple) else [] if wrt is None else [wrt]:
            from symgates.algebra.derivatives import derivative

            with at("wrt"):
                name = free_parameter(str(text), self.model)
                term = derivative(entry.term, parameter(name), self.model.algebra)
            entry = replace(entry, term=term, wrt=(*entry.wrt, name))
        return entry

    @property
    def expression(self) -> Any:
        """The entry in SymPy."""
        from symgates.render.symbolic.terms import to_sympy

        return to_sympy(self.term)

    def _render(self, format: str, **options: Any) -> str:
        model = self.model.at_row(self.given) if self.model.algebra.assumptions else self.model
        if format == "latex":
            from symgates.render.tables import latex

            return latex.render_entry(model, self.given, self.y, self.term, self.wrt, **options)
        (text,), where = print_terms([self.term], text_spelling(model.calculus), self.model.parameters)
        if format == "json":
            wrt = {"wrt": self.wrt} if self.wrt else {}
            return as_json({"entry": text, **wrt, "where": where} | assumed(model.algebra)) + "\n"
        assumptions = (
            assumption_texts(model.algebra) if model.algebra.assumptions and not model.is_polynomial else []
        )
        return fill("entry/text.j2", entry=text, where=where, assumptions=assumptions)

    def _repr_latex_(self) -> str:
        from symgates.render.tables import notebook

        return notebook.entry(self.model.at_row(self.given), self.given, self.y, self.term, self.wrt)
