"""Proofs about maxima and minima of arithmetic products, whose logarithms are linear.

A logarithm needs values above 0. Raising each parameter to at least ε keeps every plain ordering, and both
sides are continuous, so an inequality that is not strict holds at 0 as well.
"""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import z3

from symgates.algebra.relations import Relation
from symgates.algebra.solver import Problem
from symgates.algebra.terms import MAX, MIN, NUMBER, ONE, PARAMETER, PRODUCT, Term, subterms


def has_logarithms(relation: Relation) -> bool:
    return relation.op in ("<=", ">=", "==") and all(
        term.op in (PARAMETER, PRODUCT, MAX, MIN) or (term.op == NUMBER and 0 < term.value <= 1)
        for term in subterms([relation.left, relation.right])
    )


class LogarithmProblem(Problem):
    """Of the logarithms of numbers it knows only their order, so a solution refutes nothing."""

    def __init__(self, premises: Iterable[Relation], goal: Relation) -> None:
        self._numbers: dict[Term, Any] = {}
        plain = [own for own in premises if not own.left.args and not own.right.args and has_logarithms(own)]
        super().__init__([*plain, goal.negated()])
        for low, high in pairwise(sorted(self._numbers, key=lambda number: number.value)):
            self.solver.add(self._numbers[low] < self._numbers[high])

    def encode(self, term: Term, args: list[Any]) -> Any:
        if args:
            return z3.Sum(args) if term.op == PRODUCT else super().encode(term, args)
        logarithm = z3.FreshReal(ctx=self.context)
        self.solver.add(logarithm == 0 if term is ONE else logarithm <= 0)
        if term.op == NUMBER:
            self._numbers[term] = logarithm
        return logarithm
