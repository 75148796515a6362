"""Derived entries for any format, printed a block of rows at a time, with their named subexpressions."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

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

    def cells(self, rows: slice) -> list[list[str]]:
        """The texts of each column in these rows."""
        return self._cells_of(self.nodes[:, rows])

    def _cells_of(self, nodes: Nodes) -> list[list[str]]:
        texts, count = self.texts[nodes.ravel()], nodes.shape[1]
        return [texts[start : start + count] for start in range(0, len(texts), count)]

    @cached_property
    def only_block(self) -> list[list[str]]:
        """The cells of a table that is small enough to keep, and so is printed once."""
        return self.cells(slice(None))

    def __iter__(self) -> Iterator[tuple[slice, list[list[str]]]]:
        if len(self.blocks) == 1:
            return iter([(self.blocks[0], self.only_block)])
        return ((rows, self.cells(rows)) for rows in tracked(self.blocks, "printing"))

    @property
    def is_repetitive(self) -> bool:
        return _REPEATS * len(self.graph) <= self.nodes.size

    def beside(
        self, labels: list[str], dress: Callable[[list[list[str]]], list[list[str]]]
    ) -> Iterator[Sequence[Sequence[str] | Repeated]]:
        """Blocks of rows as `lines` takes them, with the cells of each column in their last `dress`."""
        if not self.is_repetitive:
            yield from ([labels[rows], *dress(cells)] for rows, cells in self)
        for rows in self.blocks if self.is_repetitive else ():
            distinct, places = distinct_rows(list(self.nodes[:, rows]))
            yield labels[rows], Repeated(dress(self._cells_of(np.array(distinct))), places.tolist())

    @cached_property
    def lengths(self) -> Nodes:
        return np.hstack([[list(map(len, texts)) for texts in cells] for _, cells in self])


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
