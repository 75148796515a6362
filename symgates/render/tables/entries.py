"""Derived entries in LaTeX, with the places at which they may break and the names that they need."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from heapq import nlargest
from itertools import chain, count

import numpy as np

from symgates.algebra.graph import Nodes
from symgates.algebra.printer import Printer, decimal_places
from symgates.algebra.sharing import free_stem
from symgates.algebra.terms import NUMBER, QUOTIENT, Term, parameter
from symgates.derive.columns import Column
from symgates.model.gate import Model
from symgates.render.latex.spelling import latex_name, latex_spelling, unbroken
from symgates.render.latex.widths import math_width, whole_if_short, widest_fraction
from symgates.render.latex.wrapping import Wrapping
from symgates.render.tables.columns import Tabular, TabularColumn
from symgates.render.tables.printout import Printout

SOURCE_LINE = 2000  # characters; TeX reads its input by the line, into a buffer of fixed size

_WIDEST_FRACTION = 12.0  # in em
_WIDEST_BRACKET = 10.0  # for which a column makes room
_AROUND = 1.5  # what a sign and a bracket add to a symbol
_LONGEST_CELL = 2500  # characters; a row cannot break across pages, so a longer entry goes below the table
_FULL_LINES = 12  # the same for a cell that is measured
_MOST_WRAPPED = 400  # cells; measuring the parts of more would take much longer than deriving them


class Entries:
    """The entries of a table, for a `line` of so many em. `taken` has further names that no part may get.

    A table that could go into a paper is wrapped term by term. A larger one is printed in bulk, and so may also
    break inside brackets.
    """

    def __init__(
        self, model: Model, columns: Sequence[Column], line: float, taken: Sequence[str] = ()
    ) -> None:
        self._symbols = parameter_symbols(model)
        names = [
            *model.parameters,
            *taken,
            *model.latex,
            *re.findall("[a-z]+", " ".join(model.latex.values())),
        ]
        plain, breakable = (latex_spelling(model.calculus, model.latex, own) for own in (False, True))
        self.printout = Printout(columns, breakable, names)
        self._fraction = _widest_fraction(self.printout)
        if self._fraction > _WIDEST_FRACTION:  # a stacked fraction cannot break
            plain, breakable = replace(plain, fraction=None), replace(breakable, fraction=None)
            self.printout, self._fraction = Printout(columns, breakable, names), _WIDEST_FRACTION
        self._is_long = self.printout.lengths > _LONGEST_CELL
        self._free = (name for k in count(1) if (name := f"e_{{{k}}}") not in (*self._symbols, *taken))
        self._long_names: dict[int, str] = {}
        self._stem = free_stem(names)
        self._wrapping = None
        if (
            self._is_long.size <= _MOST_WRAPPED
            and not self._is_long.any()
            and not self.printout.texts.has_names
        ):
            stem = plain.leaf(parameter(self._stem))
            self._wrapping = Wrapping(plain, breakable, lambda k: plain.numbered.format(stem, k), line)

    @property
    def names(self) -> list[str]:
        """Those that it may give: to long entries, and as a stem to subexpressions."""
        return [*self._long_names.values(), self._stem]

    def column(self, header: str, y: int | slice, rows: int | slice, align: str) -> TabularColumn:
        """An entry that might be taller than a page gets a name."""
        nodes, is_long = self.printout.nodes[y, rows], self._is_long[y, rows]
        fresh = (node for node in dict.fromkeys(nodes[is_long].tolist()) if node not in self._long_names)
        self._long_names |= dict(zip(fresh, self._free, strict=False))
        atom = max([self._fraction, *map(math_width, nlargest(20, self._symbols, key=len))]) + _AROUND
        if self._wrapping:
            pieces = (self._wrapping.widest_piece(self.printout.graph[node]) for node in set(nodes.tolist()))
            atom = max(atom, min(max(pieces), _WIDEST_BRACKET))
        lengths = np.where(is_long, 0, self.printout.lengths[y, rows])
        return TabularColumn(header, self._cells, nodes, lengths, align, "$", atom, not self._wrapping)

    def _cells(self, nodes: Nodes, room: float) -> list[str]:
        if not (wrapping := self._wrapping):
            return self.texts(nodes, room)
        terms = map(self.printout.graph.__getitem__, nodes.tolist())
        return [
            wrapping(term, room)
            if math_width(wrapping.plain[term]) <= _FULL_LINES * room
            else wrapping.named(term)
            for term in terms
        ]

    def texts(self, nodes: Nodes, room: float) -> list[str]:
        if self._wrapping:
            return [self._wrapping(self.printout.graph[node], room) for node in nodes.tolist()]
        texts = self.printout.texts[nodes]
        texts = list(map(self._long_names.get, nodes.tolist(), texts)) if self._long_names else texts
        return texts if room < math.inf else list(map(unbroken, texts))

    def where(self) -> Iterable[str]:
        """The definitions of the names in the texts so far."""
        texts = self.printout.texts
        if self._wrapping:
            return list(self._wrapping.definitions)
        if not self._long_names and not texts.has_names:
            return ()
        long = texts.paired(list(self._long_names.values()), np.array(list(self._long_names), np.intp))
        return _equations(chain(texts.definitions(), long))

    def name_parts(self, tabulars: Iterable[Tabular]) -> None:
        """In the order in which a reader meets them."""
        for tabular in tabulars if self._wrapping else ():
            for row in range(len(tabular.columns[0].places)):
                tabular.cells(slice(row, row + 1))


def _widest_fraction(printout: Printout) -> float:
    """Or that of any that is too wide."""
    widest = 0.0
    if any(map(_is_fraction, printout.graph.parts())):
        last = printout.cells(slice(-1, None))  # mostly the largest, which spares printing the rest
        entries = (texts for cells in chain([last], printout) for texts, _ in cells)
        definitions = (texts for _, texts in printout.texts.definitions())
        for texts in chain(entries, definitions):
            if (widest := max(widest, widest_fraction(texts))) > _WIDEST_FRACTION:
                break
    return widest


def _is_fraction(term: Term) -> bool:
    return term.op == QUOTIENT or (term.op == NUMBER and decimal_places(term.value.denominator) is None)


def parameter_symbols(model: Model) -> list[str]:
    return [model.latex.get(name) or latex_name(name) for name in model.parameters]


def latex_assumptions(model: Model) -> list[str]:
    printer = Printer(latex_spelling(model.calculus, model.latex, breakable=True))
    return [
        in_lines(whole_if_short(printer.relation(assumption))) for assumption in model.algebra.assumptions
    ]


def _equations(definitions: Iterable[tuple[list[str], list[str]]]) -> Iterator[str]:
    return (in_lines(f"{name} = {text}") for block in definitions for name, text in zip(*block, strict=True))


def in_lines(latex: str) -> str:
    return latex if len(latex) < SOURCE_LINE else re.sub(r"(.{100}\S*+(?<!\\)) (?![^{}]*\})", "\\1\n", latex)
