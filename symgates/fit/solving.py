"""Under max, values that put every cell in a band, or the proof that there are none.

Under min and Łukasiewicz an entry is piecewise linear, and under the product its logarithm is. The solver decides
such bands exactly, and others as far as its budget goes. It gets only those cells that an answer has missed, so a
large table costs little more.
"""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Literal

import numpy as np

from symgates.algebra.arithmetic import linear, subtract
from symgates.algebra.relations import Relation
from symgates.algebra.terms import (
    MAX,
    MIN,
    NUMBER,
    ONE,
    PARAMETER,
    PRODUCT,
    QUOTIENT,
    Term,
    fold,
    make,
    number,
    parameter,
    subterms,
    uses,
)
from symgates.derive.entries import derive_row
from symgates.fit.region import Box
from symgates.fit.surface import Surface
from symgates.fit.vectors import Array

Outcome = Array | Literal["none", "unknown"]

_DEPTH = 60  # e**-60 stands for 0 in logarithms, which moves no entry by more than 1e-26
_ADDED, _MOST_CELLS = 8, 600
_DIVIDING_STEPS = 100_000  # under a t-norm with a quotient, each step takes far longer
_SLACK = 1e-13


class Solver:
    def __init__(self, surface: Surface, in_logarithms: bool) -> None:
        from symgates.algebra.solver import STEPS, Problem

        self._surface, self._in_logarithms = surface, in_logarithms
        self._symbols = list(map(parameter, surface.region.names))
        divides = uses(QUOTIENT, surface.model.calculus.written_tnorm or ONE)
        relations = (relation.map(self._encoded) for relation in surface.region.relations)
        self._problem = Problem(relations, _DIVIDING_STEPS if divides else STEPS)
        for symbol in self._symbols:  # so that each gets a value, whether or not a cell has it
            self._problem.value(symbol)
        self._cells: dict[int, Term] = {}
        self._has_given_up = False

    def within(self, low: Array, high: Array, start: Array, box: Box, wish: Term | None = None) -> Outcome:
        """A point in the box at which the `wish` is at least 0. The cells that `start` misses are tried first."""
        point, demands = start, [Relation(wish, ">=", number(0))] if wish else []
        for symbol, *ends in zip(self._symbols, *box, strict=True):
            demands += self._between(symbol, *ends)
        missed = self._missed(low, high, point)
        while len(self._cells) < _MOST_CELLS and not self._has_given_up:
            self._add(missed)
            bands = [self._between(term, low[cell], high[cell], _SLACK) for cell, term in self._cells.items()]
            found = self._problem.solve_with([*demands, *(relation for band in bands for relation in band)])
            if isinstance(found, str):
                self._has_given_up = found == "unknown"
                return found
            point = np.clip([self._decoded(found[symbol.value]) for symbol in self._symbols], *box)
            if not (missed := self._missed(low, high, point)):
                return point
            if self._cells.keys() >= set(missed):  # it divides by 0 there
                break
        return "unknown"

    def apart(self, point: Array, places: Iterable[int], distance: float) -> Term:
        """The wish that one of these parameters be that far from the point."""
        gaps = []
        for place in places:
            symbol, low, high = self._symbols[place], point[place] - distance, point[place] + distance
            gaps += [subtract(self._number(low), symbol)] if low > 0 else []
            gaps += [subtract(symbol, self._number(high))]
        return make(MAX, tuple(gaps))

    def _missed(self, low: Array, high: Array, point: Array) -> list[int]:
        cells = self._surface.at(point)
        misses = np.maximum(low - cells, cells - high)
        misses[list(self._cells)] -= 1e-10  # an irrational answer is rounded
        worst = np.argsort(-misses, kind="stable")[:_ADDED]
        return list(worst[misses[worst] > _SLACK].tolist())

    def _add(self, cells: Iterable[int]) -> None:
        for cell in cells:
            y, row = divmod(cell, len(self._surface.rows))
            (entry,) = derive_row(self._surface.model, self._surface.rows[row].tolist(), [y])
            self._cells[cell] = self._encoded(entry)

    def _between(self, term: Term, low: float, high: float, slack: float = 0) -> list[Relation]:
        ends = [(">=", low - slack)] * int(low - slack > 0) + [("<=", high + slack)] * int(high + slack < 1)
        return [Relation(term, op, self._number(end)) for op, end in ends]

    def _number(self, value: float) -> Term:
        if self._in_logarithms:
            value = 1 + max(math.log(value), -_DEPTH) / _DEPTH if value > 0 else 0
        return number(Fraction(value))

    def _decoded(self, value: Fraction | int) -> float:
        return (math.exp(_DEPTH * (value - 1)) if value else 0) if self._in_logarithms else float(value)

    def _encoded(self, term: Term) -> Term:
        """In logarithms a parameter is 1 + log/depth, which keeps it in [0, 1]."""

        def visit(part: Term, args: list[Term]) -> Term:
            if part.op == PRODUCT:
                return linear([(1 - len(args), ONE), *((1, arg) for arg in args)])
            return (
                self._number(float(part.value))
                if part.op == NUMBER
                else make(part.op, tuple(args), part.value)
            )

        return fold(term, visit) if self._in_logarithms else term


def solver_for(surface: Surface) -> Solver | None:
    model = surface.model
    if not model.calculus.overlaps or not model.parameters:
        return None
    ops = {term.op for term in subterms([*model.local_weights, *(model.formula or ())])}
    are_orders = not any(left.args or right.args for left, _, right in surface.region.relations)
    is_plain = model.is_plain and are_orders and ops <= {NUMBER, PARAMETER, PRODUCT, MAX, MIN}
    return Solver(surface, in_logarithms=is_plain and model.calculus.multiplies)
