"""Proofs that hold for every t-norm, from the laws that all of them obey.

A t-norm is monotone on a total order, so it distributes over max and min. What is left is a lattice of
products. Each product becomes an unknown, tied to the others only by consequences of the laws. If no
values of these unknowns break a claim, no t-norm does. The converse may fail, so they refute nothing.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import permutations
from typing import Any

import z3

from symgates.algebra.expansion import TooLarge
from symgates.algebra.order import Order
from symgates.algebra.relations import Relation
from symgates.algebra.solver import Problem
from symgates.algebra.terms import MAX, MIN, ONE, TNORM, Term, joined

_MOST_PRODUCTS = 200
_ALL_PAIRS = 16  # up to this many products, each is tied to every other


class ProductProblem(Problem):
    """`op` is the t-norm's operator: TNORM, or PRODUCT, which is a t-norm where its factors are degrees."""

    def __init__(self, op: str, order: Order, relations: Iterable[Relation], goal: Relation) -> None:
        self._op, self._order = op, order
        self._products: dict[Term, Any] = {}
        self._spread: dict[Term, Any] = {}
        super().__init__(relations)
        self.value(goal.left)
        lefts = set(self._products)
        self.require(goal)
        products = list(self._products)
        for low, high in permutations(products, 2):
            if len(products) <= _ALL_PAIRS or low in lefts:
                self._tie(low, high)

    def encode(self, term: Term, args: list[Any]) -> Any:
        return self._product(term) if self._is_tnorm(term) else super().encode(term, args)

    def _product(self, term: Term) -> Any:
        if not self._is_tnorm(term):
            return self.value(term)
        if term not in self._spread:
            self._spread[term] = self._distributed(term)
        return self._spread[term]

    def _distributed(self, term: Term) -> Any:
        for place, factor in enumerate(term.args):
            if factor.op in (MAX, MIN) and all(map(self._order.is_degree, factor.args)):
                others = [*term.args[:place], *term.args[place + 1 :]]
                branches = [self._product(self._joined([*others, arg])) for arg in factor.args]
                return super().encode(factor, branches)
        if len(self._products) >= _MOST_PRODUCTS:
            raise TooLarge
        unknown = self._products[term] = z3.FreshReal(ctx=self.context)
        factors = [self.value(factor) for factor in term.args]
        self.solver.add(unknown >= 0, *(unknown <= factor for factor in factors))
        for place, factor in enumerate(factors):  # 1 is the unit
            ones = [other == 1 for other in (*factors[:place], *factors[place + 1 :])]
            self.solver.add(z3.Implies(z3.And(ones), unknown == factor))
        return unknown

    def _joined(self, factors: Iterable[Term]) -> Term:
        """A factor that is itself a product joins in only if it is a product of degrees."""
        parts = [term.args if self._is_tnorm(term) else (term,) for term in factors if term is not ONE]
        return joined(self._op, [factor for part in parts for factor in part])

    def _is_tnorm(self, term: Term) -> bool:
        return term.op == self._op and (term.op == TNORM or all(map(self._order.is_degree, term.args)))

    def _tie(self, low: Term, high: Term) -> None:
        """Monotonicity: low ≤ high if that holds of what is left once their common factors are set aside."""
        have, want = Counter(low.args), Counter(high.args)
        spare, needed = list((have - want).elements()), list((want - have).elements())
        conclusion = self._products[low] <= self._products[high]
        lower, upper = [self.value(term) for term in spare], [self.value(term) for term in needed]
        # Hall's condition on a total order: each factor under 1 finds a factor of its own that is no larger.
        matched = [z3.Or(top == 1, self._count(lower, top) >= self._count(upper, top)) for top in upper]
        self.solver.add(z3.Implies(z3.And(*matched, self.context), conclusion))
        if have & want and len(self._products) < 4 * _ALL_PAIRS:
            rests = [self._product(self._joined(factors)) for factors in (spare, needed)]
            self.solver.add(z3.Implies(rests[0] <= rests[1], conclusion))

    def _count(self, values: list[Any], top: Any) -> Any:
        return z3.Sum([z3.IntVal(0, self.context), *(z3.If(value <= top, 1, 0) for value in values)])
