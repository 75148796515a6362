"""Terms as a list of operations on floats or arrays, which runs with no source text."""

import operator
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from symgates.algebra.relations import COMPARISONS
from symgates.algebra.terms import IF, MAX, MIN, NUMBER, PRODUCT, QUOTIENT, SUM, TNORM, ZERO, Term, subterms
from symgates.code.runtime import Row, TNorm
from symgates.code.targets import as_float

_OPERATORS = {PRODUCT: operator.mul, QUOTIENT: np.divide, MAX: np.maximum, MIN: np.minimum, TNORM: None}


class Program:
    """The inputs fill the first places of one list, and constants and results its last ones."""

    def __init__(self, terms: Sequence[Term], inputs: Sequence[Term]) -> None:
        parts = list(subterms([ZERO, *terms]))
        uses = Counter([*terms, *(arg for term in parts for arg in term.args)])
        places = {leaf: place for place, leaf in enumerate(inputs)}
        free: list[int] = []  # places are used again, since each may hold a large array
        self._scratch: list[float] = []
        self._operations: list[tuple[int, Any, int, int]] = []
        for term in (term for term in parts if term not in places):
            if term.args and free:
                places[term] = free.pop()
            else:
                self._scratch.append(as_float(term.value) if term.op == NUMBER else 0.0)
                places[term] = -len(self._scratch)
            left, *others = [places[arg] for arg in (ZERO,) * (not term.args or term.value == 0) + term.args]
            for function, right in zip(_functions(term), others, strict=False):
                self._operations.append((places[term], function, left, right))
                left = places[term]
            uses.subtract(term.args)
            free += {places[arg] for arg in term.args if arg.args and not uses[arg]}
        self._scratch.reverse()
        self._outputs = [places[term] for term in terms]

    def run(self, tnorm: TNorm, first: Row, second: Row = ()) -> Row:
        """The value of each term. The inputs may come in two parts."""
        values = [*first, *second, *self._scratch]
        for target, function, left, right in self._operations:
            values[target] = (function or tnorm)(values[left], values[right])
        return [values[place] for place in self._outputs]


def _functions(term: Term) -> list[Any]:
    """What joins each argument to those before it. None is the t-norm, and a lone minus follows a 0."""
    if term.op == IF:
        return [
            COMPARISONS[term.value],
            lambda *case: case,
            lambda case, rest: np.where(case[0], case[1], rest),
        ]
    if term.op == SUM:
        return [operator.add] * (term.value - 1) + [operator.sub] * (len(term.args) - term.value)
    return [_OPERATORS[term.op] for _ in term.args]
