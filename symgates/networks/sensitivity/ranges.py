"""Under max: the range over which each weight and parameter leaves the answer unchanged."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from symgates.algebra.calculi import Calculus, Conditioning
from symgates.algebra.terms import (
    IF,
    MAX,
    MIN,
    NUMBER,
    QUOTIENT,
    SUM,
    ZERO,
    Rational,
    Term,
    make,
    number,
    parameter,
)
from symgates.model.cells import Cell
from symgates.networks.domains import Domain
from symgates.networks.sensitivity.findings import Finding
from symgates.networks.sensitivity.parameters import Row
from symgates.networks.sensitivity.steadiness import Steadiness
from symgates.networks.sensitivity.weights import Columns, Layout, Weight, Weights

X = parameter("θ")  # whichever one moves

# a joint weight without X, and each term ⊗ gain with it
_Reach = tuple[Rational, tuple[tuple[Term, Rational], ...]]


def answer_term(joint: Sequence[Term], calculus: Calculus) -> Term:
    """The one joint weight, or the second of two conditioned. It divides by 0 where the evidence is impossible."""
    if len(joint) == 1:
        return joint[0]
    total = make(calculus.plus, tuple(joint), 2 if calculus.plus == SUM else None)
    quotient = make(QUOTIENT, (joint[1], total))
    if calculus.conditioning is Conditioning.QUOTIENT:
        return quotient
    return make(IF, (joint[1], total, quotient, joint[1]), "==")


class Ranges:
    """`gains` has a row for each of the `joint` weights, and a column for each weight of the `layouts`."""

    def __init__(
        self,
        weights: Weights,
        layouts: Sequence[Layout],
        gains: Any,
        joint: Any,
        value: Rational,
        domain: Domain,
    ) -> None:
        self._weights, self._algebra, self._gains, self._joint, self._value = (
            weights,
            weights.net.algebra,
            gains,
            joint,
            value,
        )
        self._columns = columns = Columns(layouts)
        self._through = domain.times(
            gains, np.concatenate([[], *(domain.array(own.numbers)[0] for own in layouts)])
        )
        spans = map(slice, columns.starts, columns.starts[1:])
        self._blocks = {block[:2]: span for block, span in zip(columns.blocks, spans, strict=True)}
        self._known: dict[object, Steadiness] = {}

    def of_entries(self) -> Iterator[Finding]:
        """Those that could tell. The best world that avoids an entry takes the best other entry of its table."""
        gains, floors = self._gains, np.empty_like(self._gains)
        for block in self._blocks.values():
            for floor, row, best in zip(
                floors[:, block], self._through[:, block].tolist(), self._joint, strict=True
            ):
                place = row.index(best)
                floor[:], floor[place] = best, max(row[:place] + row[place + 1 :], default=0)
        could_tell = ((gains > floors) | (floors < self._joint[:, None])).any(0)
        for k in could_tell.nonzero()[0].tolist():
            if (weight := self._weights.at(self._columns.cell(k))).is_free:
                reaches = [
                    (floor, ((X, gain),)) for floor, gain in zip(floors[:, k], gains[:, k], strict=True)
                ]
                yield self._finding(weight, tuple(reaches), ())

    def of_parameter(self, weight: Weight, symbol: Term) -> Finding | None:
        """None if it stands in several tables that matter, since each one's gains then depend on it."""
        rows = self._weights.rows_with(symbol, X)
        active = [cell for cell in rows if cell[:2] in self._blocks]
        if len({cell[:2] for cell in active}) > 1:
            return None
        reaches: list[_Reach] = [(best, ()) for best in self._joint]
        if active:
            block = self._blocks[active[0][:2]]
            terms = {_place(cell, rows[cell]): rows[cell][cell.state] for cell in active}
            reaches = [
                (
                    max([own for place, own in enumerate(through) if place not in terms], default=0),
                    tuple([(term, gains[place]) for place, term in terms.items()]),
                )
                for through, gains in zip(
                    self._through[:, block].tolist(), self._gains[:, block].tolist(), strict=True
                )
            ]
        return self._finding(weight, tuple(reaches), tuple(rows.values()))

    def _finding(self, weight: Weight, reaches: tuple[_Reach, ...], rows: tuple[Row, ...]) -> Finding:
        algebra = self._algebra
        if (found := self._known.get(key := (weight.value, reaches, rows))) is None:
            joint = [
                make(
                    MAX,
                    (
                        number(Fraction(floor)),
                        *(algebra.times(term, number(Fraction(gain))) for term, gain in own),
                    ),
                )
                for floor, own in reaches
            ]
            found = self._known[key] = self.steadiness(joint, rows, weight.value)
        return Finding.of(weight, found)

    def steadiness(self, joint: Sequence[Term], rows: Iterable[Row], start: Rational) -> Steadiness:
        """Where the answer from these joint weights stays as it is, and the `rows` stay normalised."""
        terms = [(answer_term(joint, self._algebra.calculus), self._value)]
        for row in (own for own in rows if any(term.op != NUMBER for term in own)):
            terms += [(make(MAX, row), 1), (make(MIN, (ZERO, *row)), 0)]
        return Steadiness([(self._algebra.spell(term), value) for term, value in terms], X, start)


def _place(cell: Cell, row: Row) -> int:
    return cell.row * len(row) + cell.state
