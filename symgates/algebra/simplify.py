"""The constructors that simplify terms under one calculus and one set of assumptions."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import reduce
from typing import Any

from symgates.algebra.arithmetic import add, common_factors, divide, linear, multiply, product, subtract
from symgates.algebra.assumptions import Assumptions
from symgates.algebra.calculi import SUM_PRODUCT, Calculus
from symgates.algebra.order import Order
from symgates.algebra.relations import COMPARISONS, Relation, value_at
from symgates.algebra.semiring import Semiring
from symgates.algebra.terms import (
    IF,
    MAX,
    MIN,
    NUMBER,
    ONE,
    PARAMETER,
    PRODUCT,
    QUOTIENT,
    SUM,
    TNORM,
    ZERO,
    Term,
    fold,
    joined,
    make,
    merged,
    number,
    operands,
    parameter,
    uses,
)
from symgates.errors import InputError

SHORT = 30  # the size of a term that is read at a glance
_IN_A_ROW = 64  # a t-norm of more is written in halves, since each step may repeat all the earlier ones


class Algebra(Semiring[Term]):
    """Terms as a semiring. `plus` and `times` take weights, known to lie in [0, 1]. `apply` builds any term."""

    zero, one = ZERO, ONE

    def __init__(self, calculus: Calculus, assumptions: Iterable[Relation] = ()) -> None:
        self.calculus = calculus
        self.assumptions = assumptions if isinstance(assumptions, Assumptions) else Assumptions(assumptions)
        self.order = Order(self.assumptions)
        self._spelled: dict[Term, Term] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Algebra, (self.calculus, self.assumptions.relations)

    def assuming(self, *relations: Relation) -> "Algebra":
        return Algebra(self.calculus, (*self.assumptions, *relations))

    def plus(self, *weights: Term) -> Term:
        if self.calculus.plus == SUM:
            return add(*weights)
        assert self.calculus.plus == MAX, "terms have no other operator for ⊕"
        return (
            ONE
            if ONE in weights
            else self._extreme(MAX, [weight for weight in weights if weight is not ZERO], ZERO)
        )

    def total(self, terms: Sequence[Term]) -> Term:
        """⊕ of terms that are not known to be weights."""
        return self.apply(self.calculus.plus, terms, len(terms))

    def mix(self, pairs: Sequence[tuple[Term, Term]]) -> Term:
        """Equal values are weighed once, and what all values share under a sum stands in front."""
        weights: dict[Term, Term] = {}
        for weight, value in pairs:
            if weight is not ZERO and value is not ZERO:
                weights[value] = self.plus(weights[value], weight) if value in weights else weight
        if len(weights) < 2 or not self.calculus.subtracts:
            return super().mix([(weight, value) for value, weight in weights.items()])
        shared, rests = common_factors(PRODUCT, list(weights))
        pairs = list(zip(weights.values(), rests, strict=True))
        total = super().mix(pairs)
        if len(rests) == 2 and ONE in rests and add(*weights.values()) is ONE:  # this row makes it an "or"
            weight, rest = next(pair for pair in pairs if pair[1] is not ONE)
            total = shorter(total, subtract(ONE, multiply(weight, subtract(ONE, rest))))
        return multiply(shared, total)

    def times(self, *weights: Term) -> Term:
        op = self.calculus.times
        if len(weights) == 2:
            a, b = weights
            if op == PRODUCT or a is ONE or b is ONE or a is ZERO or b is ZERO:
                return multiply(a, b)
            if op == TNORM and self.calculus.tnorm is None:
                return merged(op, a, b)
        if ZERO in weights:
            return ZERO
        if op == PRODUCT:
            return product(weights)
        factors = [weight for weight in weights if weight is not ONE]
        return self._extreme(MIN, factors, ONE) if op == MIN else self._tnorm(factors)

    def apply(self, op: str, args: Sequence[Term], value: Hashable = None) -> Term:
        """The simplifying counterpart of `terms.make`."""
        if op == SUM:
            assert isinstance(value, int)
            return linear([(1 if place < value else -1, arg) for place, arg in enumerate(args)])
        if op == PRODUCT:
            return product(args)
        if op == QUOTIENT:
            return divide(*args)
        if op in (MAX, MIN):
            return self._any_extreme(op, args)
        if op == TNORM:
            if not all(map(self.order.is_degree, args)):
                raise InputError(
                    f"under {self.calculus.name}, * is the t-norm, which takes degrees in [0, 1], and here "
                    "it may get more or less. Write mul(a, b) for the arithmetic product."
                )
            return self.times(*args)
        if op == IF:
            left, right, then, otherwise = args
            outcome = self.settle(Relation(left, str(value), right))
            if outcome is not None or then is otherwise:
                return then if outcome else otherwise
        return make(op, tuple(args), value)

    def settle(self, relation: Relation) -> bool | None:
        """The truth of a relation, where the order shows it at once."""
        low, op, high = relation.ascending()
        if low is high or NUMBER == low.op == high.op:
            return bool(COMPARISONS[op](*((0, 0) if low is high else (low.value, high.value))))
        first, second = self.order.bounds(low), self.order.bounds(high)
        if first and second and (first[1] < second[0] or second[1] < first[0]):
            return bool(COMPARISONS[op](first[0], second[0]))
        if op == "<=" and self.order.below(low, high):
            return True
        return False if op == "<" and self.order.below(high, low) else None

    def truth(self, relation: Relation) -> bool | None:
        """`settle`, and then the solver, where the assumptions tell."""
        outcome = self.settle(relation)
        if outcome is None and not uses(IF, relation.left, relation.right):
            holds, fails = self.order.entails(relation), self.order.entails(relation.negated())
            outcome = holds if holds != fails else None
        return outcome

    def rebuild(self, term: Term, replacements: Mapping[Term, Term] | None = None) -> Term:
        """`term` simplified from its leaves up, with `replacements` put in."""
        return fold(term, lambda part, args: self.apply(part.op, args, part.value), dict(replacements or {}))

    def spell(self, term: Term) -> Term:
        """`term` with its t-norms written out, if the calculus has a definite one."""
        if self.calculus.written_tnorm is None:
            return term
        if term.op == TNORM and self.calculus.adds and _is_plain(term.args):  # the bulk of a table
            return make(MAX, (ZERO, make(SUM, (*term.args, number(len(term.args) - 1)), len(term.args))))
        return fold(term, self._spell, self._spelled)

    def _spell(self, term: Term, args: list[Term]) -> Term:
        tnorm = self.calculus.tnorm
        if term.op != TNORM or tnorm is None:
            return term if tuple(args) == term.args else self.apply(term.op, args, term.value)
        if self.calculus.adds:
            return self._any_extreme(MAX, [ZERO, linear([(1 - len(args), ONE), *((1, arg) for arg in args)])])
        if len(args) > _IN_A_ROW:
            args = [self._spell(term, half) for half in (args[: len(args) // 2], args[len(args) // 2 :])]
        return reduce(lambda a, b: self.rebuild(tnorm, {parameter("a"): a, parameter("b"): b}), args)

    def _tnorm(self, weights: list[Term]) -> Term:
        tnorm = self.calculus.tnorm
        if len(weights) == 2 and any(operands(TNORM, weight)[0].op != NUMBER for weight in weights):
            return merged(TNORM, *weights)
        factors = [factor for weight in weights for factor in operands(TNORM, weight)]
        numbers = [factor for factor in factors if factor.op == NUMBER]
        if tnorm is None or len(numbers) < 2:
            return joined(TNORM, factors)
        value = value_at(make(TNORM, tuple(numbers)), {}, tnorm)
        assert value is not None, "a t-norm is defined on all degrees"
        return self.times(number(value), joined(TNORM, [factor for factor in factors if factor.op != NUMBER]))

    def _extreme(self, op: str, terms: Sequence[Term], unit: Term) -> Term:
        if len(terms) < 2:
            return terms[0] if terms else unit
        if len(terms) == 2:
            (own, reach), (bits, upward) = self.order.traces(terms[0]), self.order.traces(terms[1])
            if not (bits & reach or upward & own):
                result = merged(op, *terms)
                self.order.remember(result, (own | bits, reach | upward))
                return result
        return joined(op, self.order.undominated(op, terms))

    def _any_extreme(self, op: str, terms: Sequence[Term]) -> Term:
        """A max or min of terms that need not be degrees, so that 0 and 1 are numbers like any other."""
        args = list(dict.fromkeys(arg for term in terms for arg in operands(op, term)))
        numbers = [arg for arg in args if arg.op == NUMBER]
        others = self.order.undominated(op, [arg for arg in args if arg.op != NUMBER])
        if not numbers:
            return joined(op, others)
        best = (max if op == MAX else min)(numbers, key=lambda term: term.value)
        others = [other for other in others if not self.order.yields(op, other, best)]
        needed = not any(self.order.yields(op, best, other) for other in others)
        return joined(op, [best, *others] if needed else others)


def shorter(*forms: Term) -> Term:
    """One of several equal forms. A long one has to be much shorter to displace the first, which is the plainer."""
    shortest = min(forms, key=lambda form: form.size)
    return shortest if shortest.size <= SHORT or 4 * shortest.size < 3 * forms[0].size else forms[0]


def _is_plain(factors: Sequence[Term]) -> bool:
    """Distinct parameters, or maxima of them, which a sum leaves as they are."""
    return len(set(factors)) == len(factors) and all(
        factor.op == PARAMETER or (factor.op == MAX and all(arg.op == PARAMETER for arg in factor.args))
        for factor in factors
    )


def arithmetic() -> Algebra:
    """An algebra in which `*` is the product and nothing is assumed."""
    return Algebra(SUM_PRODUCT)
