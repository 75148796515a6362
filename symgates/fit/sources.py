"""Tables of numbers from wherever they come: a file or text that `check` reads, an array, or a network's node."""

import math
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
from symgates.errors import InputError, LimitError, listed
from symgates.fit.given import Given, given_in_array, given_in_print
from symgates.model.gate import Model
from symgates.model.network import Factor, Net, Node
from symgates.model.variables import Variable
from symgates.networks.gates import tabulated
from symgates.read.tables import variables as guessed
from symgates.read.tables.claims import Claims, Hints
from symgates.read.tables.sources import Source, document_of, read_table

_MOST_GUESSES = 40
_POSSIBILITY = re.compile(r'(?:π|\\pi)\s*(?:\\left)?\(|"max-')


class UnnamedTable(InputError):
    """No guess at its variables made sense."""


class Numbers(NamedTuple):
    """A table over its own `variables`: the parents, and then the output."""

    variables: Sequence[Variable]
    given: Given
    calculus: Calculus
    notes: Sequence[str] = ()

    @property
    def free(self) -> int:
        """How many numbers the full table takes. One in each row follows from the others."""
        *parents, output = self.variables
        return math.prod(parent.size for parent in parents) * (output.size - 1)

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
    """By the first guess at its variables under which the table reads, and which has the output in its place."""
    failure = doubtful = None
    for variables, is_named in _guesses(source, hints):
        if doubtful and not is_named:
            break
        model = Model("table", Algebra(SUM_PRODUCT), tuple(variables[:-1]), variables[-1], (), None)
        try:
            claims = read_table(source, model, hints)
        except InputError as error:
            failure = failure or (error if is_named else None)
            continue
        if model.row_count * model.output.size > limits.TABLE_ENTRIES:
            raise LimitError(f"in full, the table would pass the limit of {limits.TABLE_ENTRIES:,} entries.")
        if is_named or set(claims.notes) <= set(source.notes):
            given = given_in_claims(claims, model, hints)
            calculus = MAX_TNORM if _POSSIBILITY.search(source.text) else _calculus_of(given)
            numbers = Numbers(variables, given, calculus, claims.notes)
            if not is_named or _is_normalised(given, bool(doubtful)):
                return numbers
            doubtful = doubtful or numbers
    if doubtful:
        return doubtful
    raise failure or UnnamedTable(
        "its parents and its output are not evident. Give each parent a column with its name, and head the "
        "entries as in P(Y=1)."
    )


def _guesses(source: Source, hints: Hints) -> Iterator[tuple[Sequence[Variable], bool]]:
    """Each with whether the table names them. X1, X2, … with levels from 0 suit any layout."""
    if source.format == "json":
        yield from ((own, True) for own in guessed.in_json(source.text))
        return
    with source.locating():
        document = document_of(source, hints, ())
    yield from ((own, True) for own in islice(guessed.in_grid(document), _MOST_GUESSES))
    yield from ((own, False) for own in guessed.unnamed())


def _is_normalised(given: Given, needs_rows: bool) -> bool:
    """Whether its whole rows add up to 1, but for rounding, or all reach 1."""
    whole = given.numbers[:, ~np.isnan(given.numbers).any(axis=0)]
    holds = (abs(whole.sum(axis=0) - 1) < 0.025).all() or (whole.max(axis=0) == 1).all()
    return bool(holds and (whole.size or not needs_rows))


def _calculus_of(given: Given) -> Calculus:
    """Rows of possibilities reach 1, and then mostly add up to more."""
    whole = given.numbers[:, ~np.isnan(given.numbers).any(axis=0)]
    is_possibility = (whole.max(axis=0) > 1 - 1e-9).all() and (whole.sum(axis=0) > 1 + 1e-6).any()
    return MAX_TNORM if is_possibility else SUM_PRODUCT
