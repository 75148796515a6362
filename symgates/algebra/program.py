"""Terms as a list of operations on floats or arrays, which runs with no source text."""

import operator
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from symgates.algebra.printer import as_float
from symgates.algebra.relations import COMPARISONS
from symgates.algebra.terms import (
    CLAMP,
    IF,
    MAX,
    MIN,
    ONE,
    PRODUCT,
    QUOTIENT,
    SUM,
    TNORM,
    ZERO,
    Term,
    make,
    subterms,
)

_OPERATORS = {PRODUCT: operator.mul, QUOTIENT: np.divide, MAX: np.maximum, MIN: np.minimum, TNORM: None}


class Program:
    """The inputs fill the first places of one list, and constants and results its last ones."""

    def __init__(self, terms: Sequence[Term], inputs: Sequence[Term]) -> None:
        parts = list(subterms([ZERO, ONE, *terms]))
        uses = Counter([*terms, *(arg for term in parts for arg in term.args)])
        places = {leaf: place for place, leaf in enumerate(inputs)}
        free: list[int] = []  # places are used again, since each may hold a large array
        self._scratch: list[float] = []
        self._operations: list[tuple[int, Any, int, int]] = []
        for term in (term for term in parts if term not in places):
            if term.args and free:
                places[term] = free.pop()
            else:
                self._scratch.append(0.0 if term.args else as_float(term.value))
                places[term] = -len(self._scratch)
            for function, left, right in _operations(term, term) if term.args else ():
                self._operations.append((places[term], function, places[left], places[right]))
            uses.subtract(term.args)
            free += {places[arg] for arg in term.args if arg.args and not uses[arg]}
        self._scratch.reverse()
        self._outputs = [places[term] for term in terms]

    def run(
        self, tnorm: Callable[[Any, Any], Any], first: Sequence[Any], second: Sequence[Any] = ()
    ) -> list[Any]:
        """The value of each term. The inputs may come in two parts."""
        values = [*first, *second, *self._scratch]
        for target, function, left, right in self._operations:
            values[target] = (function or tnorm)(values[left], values[right])
        return [values[place] for place in self._outputs]


def _operations(term: Term, target: Term) -> Iterator[tuple[Any, Term, Term]]:
    """Functions of two values that leave the term's own in the place of `target`. None stands for the t-norm."""
    args = term.args
    if term.op == CLAMP:
        return iter([(np.maximum, args[0], ZERO), (np.minimum, target, ONE)])
    if not args[1:] or (term.op == SUM and not term.value):  # a lone argument, or a leading minus
        return _operations(make(SUM, (ZERO, *args), 1 + (term.value if term.op == SUM else 1)), target)
    if term.op == IF:
        functions: list[Any] = [COMPARISONS[term.value], lambda *case: case, _chosen]
    elif term.op == SUM:
        functions = [operator.add if k < term.value else operator.sub for k in range(1, len(args))]
    else:
        functions = [_OPERATORS[term.op]] * (len(args) - 1)
    return zip(functions, [args[0], *[target] * (len(args) - 2)], args[1:], strict=True)


def _chosen(case: tuple[Any, Any], otherwise: Any) -> Any:
    return np.where(*case, otherwise)
