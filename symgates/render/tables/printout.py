"""Derived entries for any format, printed a block of rows at a time, with their named subexpressions."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple, cast

import numpy as np

from symgates import limits
from symgates.algebra.graph import Graph, Nodes
from symgates.algebra.printer import Printer, Spelling
from symgates.algebra.sharing import share
from symgates.algebra.terms import Term, parameter
from symgates.derive.columns import Column, distinct_rows
from symgates.errors import LimitError
from symgates.model.variables import Variable
from symgates.progress import tracked
from symgates.render.tables.node_texts import NodeTexts, blocks
from symgates.render.templates import Repeated

_SAMPLE = 64  # entries, from which the length of a large table is foretold
_REPEATS = 20  # cells for each entry, from which equal rows are worth seeking


Dress = Callable[[int, list[str]], list[str]]  # the last form of some texts of column k


class Cells(NamedTuple):
    """Part of a column: its distinct texts, and each row's place among them."""

    texts: list[str]
    places: Nodes

    def each(self) -> list[str]:
        return cast(list[str], np.fromiter(self.texts, object, len(self.texts))[self.places].tolist())


class Printout:
    """`nodes[k]` has the entry of column k in each row. `taken` has the names that a subexpression may not get."""

    def __init__(self, columns: Sequence[Column], spelling: Spelling, taken: Iterable[str]) -> None:
        self.graph = next((values for values, _ in columns if isinstance(values, Graph)), None) or Graph()
        self.nodes = np.array(
            [
                np.ravel(places if isinstance(values, Graph) else self.graph.nodes(values)[places])
                for values, places in columns
            ]
        )
        self.texts = NodeTexts(self.graph, [self.nodes], spelling, taken)
        self.blocks = blocks(self.graph.sizes[self.nodes].sum(axis=0))
        if len(self.blocks) > 1:
            sample = self.texts[np.random.default_rng(0).choice(self.nodes.ravel(), _SAMPLE)]
            _require_writable(sum(map(len, sample)) * self.nodes.size // _SAMPLE)

    def cells(self, rows: slice) -> list[Cells]:
        """Those of each column in these rows."""
        return self._only_block if self.blocks == [rows] else self._cells_of(self.nodes[:, rows])

    def _cells_of(self, nodes: Sequence[Nodes] | Nodes) -> list[Cells]:
        columns = [distinct_rows([column]) for column in nodes]
        texts = iter(self.texts[np.concatenate([own for (own,), _ in columns])])
        return [Cells(list(islice(texts, len(own))), places) for (own,), places in columns]

    @cached_property
    def _only_block(self) -> list[Cells]:
        """A table that is small enough to keep is printed once."""
        return self._cells_of(self.nodes)

    def __iter__(self) -> Iterator[list[Cells]]:
        return map(self.cells, tracked(self.blocks, "printing"))

    def beside(self, labels: list[str], dress: Dress) -> Iterator[Sequence[Sequence[str] | Repeated]]:
        """Blocks of rows as `lines` takes them."""

        def dressed(cells: list[Cells]) -> list[list[str]]:
            return [Cells(dress(k, texts), places).each() for k, (texts, places) in enumerate(cells)]

        for rows in tracked(self.blocks, "printing"):
            if _REPEATS * len(self.graph) > self.nodes.size:
                yield [labels[rows], *dressed(self.cells(rows))]
            else:
                distinct, places = distinct_rows(list(self.nodes[:, rows]))
                yield labels[rows], Repeated(dressed(self._cells_of(distinct)), places.tolist())

    @cached_property
    def lengths(self) -> Nodes:
        return np.hstack(
            [[np.array(list(map(len, texts)))[places] for texts, places in cells] for cells in self]
        )


def print_terms(
    terms: Sequence[Term], spelling: Spelling, taken: Iterable[str]
) -> tuple[list[str], list[tuple[str, str]]]:
    """The text of each term, and the named subexpressions that they use."""
    terms, names = share(terms, taken)
    printer = Printer(spelling, {term: spelling.leaf(parameter(name)) for term, name in names.items()})
    return list(map(printer.__getitem__, terms)), [
        (printer[term], printer.definition(term)) for term in names
    ]


def _require_writable(characters: int) -> None:
    if characters > limits.TABLE_CHARACTERS:
        raise LimitError(
            f"the table would take more than {limits.TABLE_CHARACTERS:,} characters. "
            "Use `entry` for single entries."
        )


def row_labels(states: Sequence[Sequence[str]], separator: str) -> list[str]:
    """Each combination of the parents' `states`, joined. The last parent varies fastest."""
    if len(states) == 1:
        return list(states[0])
    firsts, lasts = (
        row_labels(half, separator) for half in (states[: len(states) // 2], states[len(states) // 2 :])
    )
    _require_writable(len(firsts) * len(lasts) * (len(firsts[0]) + len(lasts[0])))
    return [start + last for start in [first + separator for first in firsts] for last in lasts]


def heading(symbol: str, output: Variable, state: str) -> str:
    """`P(Fever=yes)`: the header of a column of entries."""
    return f"{symbol}({output.name}={state})"
