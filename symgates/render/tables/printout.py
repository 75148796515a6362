"""Derived entries for any format, printed a block of rows at a time, with their named subexpressions."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import islice, repeat
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from symgates import limits
from symgates.algebra.graph import Batch, Nodes
from symgates.algebra.numbers import Numbers
from symgates.algebra.printer import Printer, Spelling
from symgates.algebra.sharing import share
from symgates.algebra.terms import Term, parameter
from symgates.derive.columns import Column, distinct_rows, in_one_graph
from symgates.errors import LimitError
from symgates.model.variables import Variable
from symgates.progress import tracked
from symgates.render.tables.node_texts import NodeTexts, blocks

_SAMPLE = 64  # entries, from which the length of a large table is foretold
_REPEATS = 20  # cells for each entry, from which equal rows are worth seeking


Dress = Callable[[list[str]], list[str]]  # the last form of texts that are more than digits


class Cells(NamedTuple):
    """Part of a column: its distinct texts, and each row's place among them."""

    texts: list[str]
    places: Nodes

    def each(self) -> list[str]:
        return cast(list[str], np.fromiter(self.texts, object, len(self.texts))[self.places].tolist())


class Printout:
    """`nodes[k]` has the entry of column k in each row. `taken` has the names that a subexpression may not get."""

    def __init__(self, columns: Sequence[Column], spelling: Spelling, taken: Iterable[str]) -> None:
        self.graph, nodes = in_one_graph(columns)
        self.nodes = np.array(list(map(np.ravel, nodes)))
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

    def beside(
        self, labels: list[str], widths: Sequence[int] = (), dress: Dress = list
    ) -> Iterator[Sequence[Any]]:
        """Blocks of rows as `lines` takes them. The first columns are padded to the `widths`."""
        widths = [*widths, *[0] * (len(self.nodes) - len(widths))]

        def dressed(cells: list[Cells]) -> list[list[str]]:
            return [
                Cells(list(map(str.ljust, texts, repeat(width))) if width else dress(texts), places).each()
                for width, (texts, places) in zip(widths, cells, strict=True)
            ]

        def repeated(nodes: Nodes, separator: str) -> list[str]:
            distinct, places = distinct_rows(list(nodes))
            ends = map(separator.join, zip(*dressed(self._cells_of(distinct)), strict=True))
            return Cells(list(ends), places).each()

        for rows in tracked(self.blocks, "printing"):
            if self._decimals:
                yield labels[rows], partial(_joined, self._decimals(self.nodes[:, rows].T), widths)
            elif _REPEATS * len(self.graph) <= self.nodes.size:
                yield labels[rows], partial(repeated, self.nodes[:, rows])
            else:
                yield [labels[rows], *dressed(self.cells(rows))]

    def width(self, k: int, most: int) -> int:
        """That of column k, up to `most`. The largest entry mostly settles it, which spares printing twice."""
        if self._decimals:
            return min(most, int(np.strings.str_len(self._decimals(self.nodes[k])).max()))
        if len(self.blocks) == 1:
            return min(most, max(map(len, self._only_block[k].texts)))
        nodes, widest = np.flatnonzero(np.bincount(self.nodes[k])), 0
        sizes = self.graph.sizes[nodes]
        for part in (slice(largest := sizes.argmax(), largest + 1), *blocks(sizes)):
            if (widest := max(widest, *map(len, self.texts[nodes[part]]))) >= most:
                return most
        return widest

    @cached_property
    def _decimals(self) -> Callable[[Nodes], NDArray[np.bytes_]] | None:
        """The texts of nodes, in a table of short decimals. Making a string of each would take longest of all."""
        match self.graph.batches:
            case [Batch(start, Numbers() as numbers)] if not self.graph.is_leaf[self.nodes].any():
                if (texts := numbers.decimals()) is not None:
                    return lambda nodes: texts.take(nodes - start)
        return None

    @cached_property
    def lengths(self) -> Nodes:
        return np.hstack(
            [[np.array(list(map(len, texts)))[places] for texts, places in cells] for cells in self]
        )


def _joined(cells: NDArray[np.bytes_], widths: Sequence[int], separator: str) -> list[str]:
    """Each row of cells as one text. A cell ends in null bytes, which give way to spaces or drop out."""
    room, signs = max(cells.itemsize, *widths), [*[separator] * (len(widths) - 1), "\n"]
    frames = np.array(
        [(" " * width).ljust(room, "\0") + sign for width, sign in zip(widths, signs, strict=True)], "S"
    )
    letters = cells.astype(frames.dtype, order="C").view(np.uint8)
    np.maximum(letters, frames.view(np.uint8), out=letters)
    return str(letters[letters > 0].data, "ascii").split("\n")[:-1]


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
