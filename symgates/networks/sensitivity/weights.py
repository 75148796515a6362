"""All the numbers of a network that an answer may be sensitive to: its parameters, and the weights in its tables."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate, chain, product
from typing import Any, NamedTuple

import numpy as np

from symgates.algebra.terms import (
    NUMBER,
    ONE,
    ZERO,
    Rational,
    Term,
    number,
    parameter,
    parameters_of,
)
from symgates.errors import InputError, listed
from symgates.model.cells import Cell, Parameter, blocks_of
from symgates.model.gate import Model
from symgates.model.network import Factor, Net
from symgates.networks.gates import Link
from symgates.networks.sensitivity.parameters import Parameters, Row
from symgates.networks.sensitivity.steadiness import slope_at
from symgates.networks.variation import Variation

_Place = tuple[str | None, int | None]  # a node, and a latent variable of its gate


class Weight(NamedTuple):
    """One that is not `free` cannot change on its own. One that `repeats` another adds nothing to a short list."""

    where: Cell | Parameter
    value: Rational
    is_free: bool
    repeats: bool = False


class Use(NamedTuple):
    """A cell that depends on a parameter. `slope` is None where it has no derivative."""

    cell: Cell
    term: Term
    slope: Rational | None


class Block(NamedTuple):
    """The rows of a table, or of one local table of a gate. Those before the `first` are structural."""

    node: str | None
    latent: int | None
    rows: Any
    first: int
    is_free: Any

    def cells(self) -> Iterator[Cell]:
        places = product(range(self.first, len(self.rows)), range(self.rows.shape[1]))
        return (Cell(self.node, self.latent, row, state) for row, state in places)


class Source(NamedTuple):
    """Which of a node's tables holds one block of its weights, and for a link of a chain, where."""

    table: int
    block: Block
    places: Any


@dataclass(frozen=True)
class Layout:
    """The weights of one node that its tables are linear in, as flat arrays."""

    sources: Sequence[Source]
    numbers: Factor  # each weight; the same with 0 for the largest of each row; 1 less it, or 1 for 0
    flags: Any  # whether it starts a row; whether it is the largest there; whether it is free
    uses: Any  # pairs of the place of a weight and that of a parameter
    slopes: Factor  # of the weight in the parameter, for each pair


class Columns:
    """The cells of some layouts, side by side. There may be millions, so each is made when it is asked for."""

    def __init__(self, layouts: Sequence[Layout]) -> None:
        self.blocks = [source.block for layout in layouts for source in layout.sources]
        self.starts = list(accumulate([block.rows.size for block in self.blocks], initial=0))

    def cell(self, column: int) -> Cell:
        place = bisect_right(self.starts, column) - 1
        node, latent, rows, _, _ = self.blocks[place]
        return Cell(node, latent, *divmod(column - self.starts[place], rows.shape[1]))


class Weights:
    """Lists them once for all questions. A joint table stands as the node None."""

    def __init__(self, net: Net) -> None:
        _require_numbers(net)
        self.net, self.parameters = net, Parameters(net)
        self._blocks: dict[str | None, dict[int | None, Block]] = {}
        self._layouts: dict[str | None, Layout] = {}
        self._rows: dict[tuple[Term, Term], dict[Cell, Row]] = {}
        self.uses: dict[Term, list[Use]] = defaultdict(list)
        self._uses_in: dict[_Place, dict[Cell, list[tuple[Term, Use]]]] = defaultdict(dict)
        self._find_uses()
        self._places = {symbol: place for place, symbol in enumerate(self.parameters.symbols.values())}
        self.of_parameters = [
            Weight(own, self.parameters.value(own), self._is_free(symbol))
            for own, symbol in self.parameters.symbols.items()
        ]
        self.are_free = np.array([weight.is_free for weight in self.of_parameters], bool)

    def _find_uses(self) -> None:
        algebra, point = self.net.algebra, self.parameters.point

        @cache
        def uses(term: Term) -> list[tuple[Term, Rational | None]]:
            symbols = map(parameter, parameters_of(term))
            return [(x, slope_at(term, x, point, algebra)) for x in symbols]

        for name, table in self.parameters.tables.items():
            for latent, rows in blocks_of(table, name is None).items():
                for (row, state), term in np.ndenumerate(rows):
                    for symbol, slope in uses(term) if term.op != NUMBER else ():
                        use = Use(Cell(name, latent, row, state), term, slope)
                        self.uses[symbol].append(use)
                        self._uses_in[name, latent].setdefault(use.cell, []).append((symbol, use))

    def _is_free(self, symbol: Term) -> bool:
        """Under sum, whether its rows stay normalised as it moves. Under max its range will tell."""
        drifts: dict[object, Rational] = defaultdict(int)
        for use in self.uses[symbol] if self.net.calculus.subtracts else ():
            if use.slope is None:
                return False
            drifts[use.cell[:3]] += use.slope
        return not any(drifts.values())

    def rows_with(self, symbol: Term, value: Term) -> dict[Cell, Row]:
        """The row of each cell that a symbol stands in, with another value for it."""
        if (symbol, value) not in self._rows:
            cells = [use.cell for use in self.uses[symbol]]
            self._rows[symbol, value] = self.parameters.rows_with(symbol, value, cells)
        return self._rows[symbol, value]

    def parameters_in(self, node: str | None) -> list[Weight]:
        return [self.of_parameters[self._places[symbol]] for symbol in self.parameters.symbols_in(node)]

    def of(self, node: str | None) -> Iterator[Weight]:
        return (self.at(cell) for block in self._blocks_of(node).values() for cell in block.cells())

    def at(self, cell: Cell) -> Weight:
        block = self._blocks_of(cell.node)[cell.latent]
        row, repeats = block.rows[cell.row], self._is_a_parameter(cell)
        if self.net.calculus.subtracts and len(row) == 2:  # they mirror each other, and the smaller is shown
            is_larger = cell.state == (row[0].value <= row[1].value)
            repeats = repeats or is_larger or self._is_a_parameter(cell._replace(state=1 - cell.state))
        return Weight(cell, row[cell.state].value, bool(block.is_free[cell.row, cell.state]), repeats)

    @property
    def _nodes(self) -> Iterable[str | None]:
        return [None] if self.net.joint else self.net.variables

    def __iter__(self) -> Iterator[Weight]:
        return chain(self.of_parameters, *map(self.of, self._nodes))

    @cached_property
    def counts(self) -> tuple[int, int]:
        """Of all, and of the entries that are not free."""
        flags = [own.is_free[own.first :] for node in self._nodes for own in self._blocks_of(node).values()]
        entries = sum(own.size for own in flags)
        return len(self.of_parameters) + entries, entries - sum(map(np.count_nonzero, flags))

    def _blocks_of(self, node: str | None) -> dict[int | None, Block]:
        if node not in self._blocks:
            self._blocks[node] = {block.latent: block for block in self._split(node)}
        return self._blocks[node]

    def _split(self, node: str | None) -> Iterator[Block]:
        """Of a gate, the copy of a parent is no weight of anyone's choosing, and nor is a rule that does not apply."""
        table = self.net.joint if node is None else self.net.nodes[node].definition
        assert table is not None
        for latent, rows in blocks_of(table, node is None).items():
            first = len(rows) if node in self.net.unread else 0
            if isinstance(table, Model) and latent is not None:
                is_structural = table.latents[latent].is_deterministic or table.formula_names_parameters
                first = len(rows) if is_structural else int(bool(table.latents[latent].when))
            is_bound = rows == np.array([ONE], object)
            if not self.net.calculus.subtracts:  # under max, only the one 1 of a row is
                is_bound &= is_bound.sum(1, keepdims=True) == 1
            is_bound[:first] = True
            yield Block(node, latent, rows, first, ~is_bound)

    def _is_a_parameter(self, cell: Cell) -> bool:
        """Whether it is a parameter that stands nowhere else, but under sum in its own complement."""
        most = 2 if self.net.calculus.subtracts else 1
        return any(
            use.term is symbol
            and len(self.uses[symbol]) <= most
            and all(other.cell[:3] == cell[:3] for other in self.uses[symbol])
            for symbol, use in self._uses_in[cell[:2]].get(cell, ())
        )

    def layout(self, node: str | None, tables: Sequence[Factor]) -> Layout:
        """`tables` are those that stand for the node in elimination."""
        if node not in self._layouts:
            self._layouts[node] = self._laid_out(node, tables)
        return self._layouts[node]

    def _laid_out(self, node: str | None, tables: Sequence[Factor]) -> Layout:
        sources, numbers, flags = [], [np.empty((3, 0), object)], [np.empty((3, 0), bool)]
        uses: list[tuple[int, int, Rational]] = []
        size, start = np.frompyfunc(cache(lambda term: float(term.value)), 1, 1), 0
        left = np.frompyfunc(cache(lambda term: number(1 - term.value or 1)), 1, 1)
        for place, table in enumerate(tables):
            latent = table.layer.latent if isinstance(table, Link) else None
            if (block := self._blocks_of(node).get(latent)) is None:
                continue
            rows, states = block.rows, np.arange(block.rows.shape[1])
            sources.append(Source(place, block, table.places(len(rows)) if isinstance(table, Link) else None))
            is_largest = size(rows).astype(float).argmax(1)[:, None] == states
            numbers.append(
                np.array([rows, np.where(is_largest, np.array(ZERO), rows), left(rows)]).reshape(3, -1)
            )
            flags.append(np.array([[states == 0] * len(rows), is_largest, block.is_free]).reshape(3, -1))
            uses += [
                (start + cell.row * len(states) + cell.state, self._places[symbol], use.slope or 0)
                for cell, own in self._uses_in[node, latent].items()
                for symbol, use in own
            ]
            start += rows.size
        return Layout(
            sources,
            Factor((), np.concatenate(numbers, 1)),
            np.concatenate(flags, 1),
            np.array([use[:2] for use in uses], np.intp).reshape(-1, 2).T,
            Factor.of((), [number(slope) for _, _, slope in uses]),
        )

    def changed(self, where: Cell | Parameter, value: Term) -> tuple[Net, set[tuple[Term, ...]]]:
        """The network with another value there, and the rows that this might keep from being normalised."""
        if isinstance(where, Parameter):
            return self.parameters.changed(where, value)
        return Variation(self.net, {where: value}).net, set()


def _require_numbers(net: Net) -> None:
    if net.parameters:
        raise InputError(
            f"sensitivities are ranked by their values, so give {listed(net.parameters)} numbers with --set. "
            "For the answer as a formula in them, use query."
        )
    if net.calculus.takes_tnorm:
        raise InputError(
            "how far a weight can move depends on the t-norm. Choose one, with --tnorm or --calculus."
        )
