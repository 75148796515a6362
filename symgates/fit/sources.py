"""Tables of numbers from wherever they come: a file or text that `check` reads, an array, or a network's node."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from symgates import limits
from symgates.algebra.calculi import MAX_TNORM, SUM_PRODUCT, Calculus
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import parameters_of
from symgates.check.tables import read_cells
from symgates.errors import AmbiguityError, InputError, LimitError, listed, warn
from symgates.fit.given import Given, given_in_array, given_in_print
from symgates.fit.vectors import Array
from symgates.model.gate import Model
from symgates.model.network import Factor, Net, Node
from symgates.model.variables import Variable, label
from symgates.networks.gates import tabulated
from symgates.read.tables.claims import Claims, Hints
from symgates.read.tables.grids import variables as guessed
from symgates.read.tables.sources import Source, document_of, read_table

_MOST_GUESSES = 40
_UNTESTED = 0.45  # a reading with no whole row loses to one in which half the rows are normalised
_POSSIBILITY = re.compile(r'(?:π|\\pi)\s*(?:\\left)?\(|"max-')


class UnnamedTable(InputError):
    """No guess at its variables made sense."""


class _FaultyCell(InputError):
    """The layout reads, and a cell does not. Only a guess under which every row is normalised overrules that."""


class Numbers(NamedTuple):
    """A table over its own `variables`: the parents, and then the output."""

    variables: Sequence[Variable]
    given: Given
    calculus: Calculus
    notes: Sequence[str] = ()

    @property
    def free(self) -> int:
        """How many numbers it gives. In a whole row, one follows from the others."""
        counts = (~np.isnan(self.given.numbers)).sum(axis=0)
        return int(np.minimum(counts, self.variables[-1].size - 1).sum())

    def over(self, variables: Sequence[Variable], parents: Sequence[int] = ()) -> Given:
        """The table in the order of other variables. `parents` has the place here of each of their parents."""
        given, count, order = self.given, len(self.given.rows), [*(parents or range(len(variables) - 1)), -1]
        *turns, ys = (
            np.array(self.variables[k].places_in(own)) for k, own in zip(order, variables, strict=True)
        )
        rows = np.column_stack([turn[given.rows[:, k]] for k, turn in zip(order, turns, strict=False)])
        exact = {int(ys[cell // count]) * count + cell % count: value for cell, value in given.exact.items()}
        return replace(given, rows=rows, numbers=given.numbers[np.argsort(ys)], exact=exact)


def given_in_claims(claims: Claims, model: Model, hints: Hints) -> Given:
    return given_in_print(read_cells(model, claims, hints)[0], model.output.size, hints.digits)


def numbers_of_node(net: Net, node: Node, digits: int | None = None) -> Numbers:
    if not node.parents:
        raise InputError(f"node {node.name}: it has no parents, and so is no gate.")
    table = node.definition if isinstance(node.definition, Factor) else tabulated(node.definition, {})
    if not table.is_numeric:
        names = listed(parameters_of(*table.weights.flat))
        raise InputError(
            f"node {node.name}: numbers are due, and it has {names or 'an open t-norm'}. Set that."
        )
    numbers = np.array([float(weight.value) for weight in table.weights.flat]).reshape(table.weights.shape)
    variables = [net.variables[str(name)] for name in table.variables]
    return Numbers(variables, given_in_array(numbers, digits, is_stored=True), net.calculus)


def numbers_of_array(table: Any, digits: int | None = None) -> Numbers:
    """An array [x1]…[xn][y], as `evaluate` gives it."""
    try:
        table = np.asarray(table, float)
    except (TypeError, ValueError):
        table = np.zeros(())
    if table.ndim < 2:
        raise InputError("the table is the path of a file, its text, a DataFrame or an array [x1]…[xn][y].")
    given = given_in_array(table, digits)
    return Numbers(guessed.numbered(table.shape), given, _calculus_of(given))


def numbers_in_print(source: Source, hints: Hints) -> Numbers:
    """By the guess at its variables under which the table reads, and under which its rows are normalised best."""
    readings, failures, faults = list[Numbers](), list[InputError](), list[InputError]()
    for variables in _named_in(source, hints):
        try:
            numbers = _read_over(variables, source, hints)
        except LimitError:
            raise
        except InputError as error:
            is_fault = isinstance(error, _FaultyCell | AmbiguityError) and not readings
            (faults if is_fault else failures).append(error)
            continue
        share = _normalised_share(numbers.given)
        if share == 1 or (share is None and not (readings or faults or _has_decimal_states(numbers))):
            return numbers
        readings += [] if faults else [numbers]
    if readings:
        return _likeliest(readings)
    for variables in () if faults or source.format == "json" else guessed.unnamed():  # these suit any layout
        try:
            if set((numbers := _read_over(variables, source, hints)).notes) <= set(source.notes):
                return numbers
        except InputError as error:
            if isinstance(error, _FaultyCell | LimitError):
                raise
    unnamed = UnnamedTable(
        "its parents and its output are not evident. Give each parent a column with its name, and head the "
        "entries as in P(Y=1)."
    )
    raise [*faults, *failures, unnamed][0]


def _has_decimal_states(numbers: Numbers) -> bool:
    return any("." in state for own in numbers.variables for state in own.states)


def _likeliest(readings: Sequence[Numbers]) -> Numbers:
    def merit(numbers: Numbers) -> tuple[float, int]:
        share = _normalised_share(numbers.given)
        share = _UNTESTED * (not _has_decimal_states(numbers)) if share is None else share
        return share, len(numbers.variables)

    *parents, output = (best := max(readings, key=merit)).variables
    others = [own for own in readings if own.variables[-1].name != output.name]
    if others and (merit(best)[0] < _UNTESTED or merit(best) in map(merit, others)):
        raise InputError(
            f"its output may be {output.name} or {max(others, key=merit).variables[-1].name}, and the sums "
            "of its rows do not tell. Head the entries as in P(Y=1)."
        )
    if others:
        warn(f"the table is read as that of {output.name} given {listed(own.name for own in parents)}.")
    return best


def _read_over(variables: Sequence[Variable], source: Source, hints: Hints) -> Numbers:
    model = Model("table", Algebra(SUM_PRODUCT), tuple(variables[:-1]), variables[-1], (), None)
    claims = read_table(source, model, hints)
    if model.row_count * model.output.size > limits.TABLE_ENTRIES:
        raise LimitError(f"in full, the table would pass the limit of {limits.TABLE_ENTRIES:,} entries.")
    try:
        given = given_in_claims(claims, model, hints)
    except InputError as error:
        raise _FaultyCell(str(error)) from None
    calculus = MAX_TNORM if _POSSIBILITY.search(source.text) else _calculus_of(given)
    return Numbers(variables, given, calculus, claims.notes)


def _named_in(source: Source, hints: Hints) -> Iterator[Sequence[Variable]]:
    if source.format == "json":
        return guessed.in_json(source.text)
    with source.locating():
        y = None if hints.y is None else label(hints.y)
        return islice(guessed.in_grid(document_of(source, hints, ()), y), _MOST_GUESSES)


def _whole_rows(given: Given) -> Array:
    return given.numbers[:, ~np.isnan(given.numbers).any(axis=0)]


def _normalised_share(given: Given) -> float | None:
    """How many of its whole rows add up to 1, but for rounding, or else reach 1. None if no row is whole."""
    if not (whole := _whole_rows(given)).size:
        return None
    return float(max((abs(whole.sum(axis=0) - 1) < 0.025).mean(), (whole.max(axis=0) == 1).all()))


def _calculus_of(given: Given) -> Calculus:
    """Rows of possibilities reach 1, and then mostly add up to more."""
    whole = _whole_rows(given)
    is_possibility = (whole.max(axis=0) > 1 - 1e-9).all() and (whole.sum(axis=0) > 1 + 1e-6).any()
    return MAX_TNORM if is_possibility else SUM_PRODUCT
