"""All the numbers of a network that an answer may be sensitive to: its parameters, and the weights in its tables."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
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
from symgates.networks.sensitivity.parameters import Parameters
from symgates.networks.sensitivity.steadiness import slope_at
from symgates.networks.variation import Variation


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


class Source(NamedTuple):
    """Which of a node's tables holds one block of its weights, and for a link of a chain, where."""

    table: int
    latent: int | None
    places: Any
    size: int


@dataclass(frozen=True)
class Layout:
    """The weights of one node that its tables are linear in, as flat arrays. Structural ones are None."""

    node: str | None
    sources: Sequence[Source]
    weights: Sequence[Weight | None]
    numbers: Factor  # each weight; the same with 0 for the largest of each row; 1 less it, or 1 for 0
    flags: Any  # whether it starts a row; whether it is the largest there; whether it is listed and free
    uses: Any  # pairs of the place of a weight and that of a parameter
    slopes: Factor  # of the weight in the parameter, for each pair


class Weights:
    """Lists them once for all questions. A joint table stands as the node None."""

    def __init__(self, net: Net) -> None:
        _require_numbers(net)
        self.net, self.parameters = net, Parameters(net)
        self._listed: dict[str | None, dict[Cell, Weight]] = {}
        self._layouts: dict[str | None, Layout] = {}
        self.uses: dict[Term, list[Use]] = defaultdict(list)
        self._uses_in: dict[Cell, list[tuple[Term, Use]]] = defaultdict(list)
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
                        self._uses_in[use.cell].append((symbol, use))

    def _is_free(self, symbol: Term) -> bool:
        """Under sum, whether its rows stay normalised as it moves. Under max its range will tell."""
        drifts: dict[object, Rational] = defaultdict(int)
        for use in self.uses[symbol] if self.net.calculus.subtracts else ():
            if use.slope is None:
                return False
            drifts[use.cell[:3]] += use.slope
        return not any(drifts.values())

    def parameters_in(self, node: str | None) -> list[Weight]:
        return [self.of_parameters[self._places[symbol]] for symbol in self.parameters.symbols_in(node)]

    def of(self, node: str | None) -> dict[Cell, Weight]:
        if node not in self._listed:
            self._listed[node] = dict(self._list(node))
        return self._listed[node]

    def __iter__(self) -> Iterator[Weight]:
        yield from self.of_parameters
        for node in [None] if self.net.joint else self.net.variables:
            yield from self.of(node).values()

    @cached_property
    def counts(self) -> tuple[int, int]:
        """Of all, and of the entries that are not free."""
        bound = [not weight.is_free and isinstance(weight.where, Cell) for weight in self]
        return len(bound), sum(bound)

    def _table(self, node: str | None) -> Factor | Model:
        table = self.net.joint if node is None else self.net.nodes[node].definition
        assert table is not None
        return table

    def _list(self, node: str | None) -> Iterator[tuple[Cell, Weight]]:
        """Of a gate, the copy of a parent is no weight of anyone's choosing, and nor is a rule that does not apply."""
        table, subtracts = self._table(node), self.net.calculus.subtracts
        for latent, rows in blocks_of(table, node is None).items():
            first = 0
            if isinstance(table, Model) and latent is not None:
                if table.latents[latent].is_deterministic or table.formula_names_parameters:
                    continue
                first = int(bool(table.latents[latent].when))
            for place, row in enumerate(rows.tolist()[first:], first):
                cells = [Cell(node, latent, place, state) for state in range(len(row))]
                repeats = list(map(self._is_a_parameter, cells))
                if subtracts and len(row) == 2:  # the two mirror each other, and the smaller is shown
                    repeats = (
                        [True, True]
                        if any(repeats)
                        else [row[0].value > row[1].value, row[0].value <= row[1].value]
                    )
                is_bound = subtracts or row.count(ONE) == 1
                for cell, term, is_repeat in zip(cells, row, repeats, strict=True):
                    yield cell, Weight(cell, term.value, not (is_bound and term is ONE), is_repeat)

    def _is_a_parameter(self, cell: Cell) -> bool:
        """Whether it is a parameter that stands nowhere else, but under sum in its own complement."""
        most = 2 if self.net.calculus.subtracts else 1
        return any(
            use.term is symbol
            and len(self.uses[symbol]) <= most
            and all(other.cell[:3] == cell[:3] for other in self.uses[symbol])
            for symbol, use in self._uses_in.get(cell, ())
        )

    def layout(self, node: str | None, tables: Sequence[Factor]) -> Layout:
        """`tables` are those that stand for the node in elimination."""
        if node not in self._layouts:
            self._layouts[node] = self._laid_out(node, tables)
        return self._layouts[node]

    def _laid_out(self, node: str | None, tables: Sequence[Factor]) -> Layout:
        blocks, known = blocks_of(self._table(node), node is None), self.of(node)
        sources, cells, numbers, flags = [], list[Cell](), [], []
        for place, table in enumerate(tables):
            latent = table.layer.latent if isinstance(table, Link) else None
            if (rows := blocks.get(latent)) is None:
                continue
            sources.append(
                Source(place, latent, table.places(len(rows)) if isinstance(table, Link) else None, rows.size)
            )
            for row, terms in enumerate(rows.tolist()):
                largest = terms.index(max(terms, key=lambda term: term.value))
                for state, term in enumerate(terms):
                    cells.append(cell := Cell(node, latent, row, state))
                    numbers.append((term, ZERO if state == largest else term, number(1 - term.value or 1)))
                    flags.append((not state, state == largest, cell in known and known[cell].is_free))
        uses = [
            (k, self._places[x], use)
            for k, cell in enumerate(cells)
            for x, use in self._uses_in.get(cell, ())
        ]
        return Layout(
            node,
            sources,
            list(map(known.get, cells)),
            Factor((), np.array(numbers, object).reshape(-1, 3).T),
            np.array(flags, bool).reshape(-1, 3).T,
            np.array([use[:2] for use in uses], np.intp).reshape(-1, 2).T,
            Factor.of((), [number(use.slope or 0) for _, _, use in uses]),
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
