"""NumPy arrays as a semiring, and the value of a term over arrays."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from symgates.algebra.calculi import Calculus
from symgates.algebra.relations import COMPARISONS
from symgates.algebra.semiring import Semiring
from symgates.algebra.terms import IF, MAX, MIN, NUMBER, PRODUCT, QUOTIENT, SUM, TNORM, Term, fold, parameter

Binary = Callable[[Any, Any], Any]

UFUNCS = {SUM: np.add, PRODUCT: np.multiply, QUOTIENT: np.divide, MAX: np.maximum, MIN: np.minimum}


class Floats(Semiring[Any]):
    """Numbers, or arrays that broadcast. `tnorm` is ⊗ where terms have no operator of their own for it."""

    zero, one = 0.0, 1.0

    def __init__(self, calculus: Calculus, tnorm: Term | Binary = np.minimum) -> None:
        self._plus = UFUNCS[calculus.plus]
        self._times = UFUNCS.get(calculus.times) or (
            self._written(tnorm) if isinstance(tnorm, Term) else tnorm
        )
        self._operators: dict[str, Binary] = {**UFUNCS, TNORM: self._times}

    def plus(self, *weights: Any) -> Any:
        return reduce(self._plus, weights)

    def times(self, *weights: Any) -> Any:
        return reduce(self._times, [weight for weight in weights if weight is not self.one] or [self.one])

    def value(self, term: Term, known: dict[Term, Any]) -> Any:
        """`known` has the value of each leaf, and grows. A case that is not taken may divide by 0."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return fold(term, self._visit, known)

    def _visit(self, term: Term, args: list[Any]) -> Any:
        if term.op == NUMBER:
            return {0: self.zero, 1: self.one}.get(term.value, float(term.value))
        if term.op == IF:
            return np.where(COMPARISONS[term.value](*args[:2]), *args[2:])
        if term.op == SUM:
            return reduce(np.subtract, args[term.value :], sum(args[: term.value]))
        return reduce(self._operators[term.op], args)

    def _written(self, tnorm: Term) -> Binary:
        return lambda a, b: self.value(tnorm, {parameter("a"): a, parameter("b"): b})
