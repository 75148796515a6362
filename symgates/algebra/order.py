"""A sound test of a ≤ b, from the shape of the terms, the ranges of their parameters and the assumptions."""

import itertools
import math
import operator
from collections import deque
from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property, partial, reduce

from symgates.algebra.arithmetic import subtract
from symgates.algebra.assumptions import Assumptions
from symgates.algebra.calculi import TNORMS
from symgates.algebra.crowds import CROWD, survivors
from symgates.algebra.relations import Point, Relation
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
    Rational,
    Term,
    fold,
    operands,
    parameter,
    parameters_of,
    replaced,
    subterms,
)

Interval = tuple[Rational, Rational] | None  # None: no bounds are known
Traces = tuple[int, int]
_Rival = tuple[Term, int, int]  # with the bits that it needs of a term below it, and those that it lacks

_LARGEST = 1500  # of the terms that are compared; larger ones come from a fold, whose shape orders them
_LARGEST_SOLVED = 60
_MOST_SOLVED = 32  # operands, of which each pair is compared under all the assumptions
_LARGEST_FACTOR = 30  # of which the solver is asked whether it is a degree
_POINTS = 100
_MINIMUM = TNORMS["min"]  # what fails under one t-norm does not hold for all
_BOUNDED = 1  # the bit of terms that may compare by their ranges alone


class Order:
    """Answers True only where the inequality holds for every t-norm and all values that are allowed.

    One that `is_hasty` gives the solver only the assumptions among the parameters of a question.
    """

    def __init__(self, assumptions: Assumptions, is_hasty: bool = False) -> None:
        self.assumptions, self._is_hasty = assumptions, is_hasty
        self._known: dict[tuple[Term, Term], bool] = {}
        self._bounds: dict[Term, Interval] = {}
        self._traces: dict[Term, Traces] = {}
        self._needs: dict[Term, int] = {}
        self._rivals: dict[Term, _Rival] = {}
        self._degrees: dict[Term, bool] = {}
        self._answers: dict[tuple[Relation, ...], bool] = {}
        self._bit = partial(_bit, {}, itertools.count())
        self._above = assumptions.upwards(self._bit, operator.or_)
        # A point that refuted one relation mostly refutes others.
        self._points: deque[Point] = deque(maxlen=_POINTS)

    @cached_property
    def _hasty(self) -> "Order":
        return Order(self.assumptions, is_hasty=True)

    def below(self, a: Term, b: Term) -> bool:
        if a is b:
            return True
        known = self._known.get((a, b))
        if known is None:
            try:
                known = self._known[a, b] = self._below(a, b)
            except RecursionError:  # terms nested this deep come from a fold, whose shape orders them
                known = self._known[a, b] = False
        return known

    def yields(self, op: str, term: Term, other: Term) -> bool:
        """Whether `other` dominates `term` in a max or min."""
        return self.below(term, other) if op == MAX else self.below(other, term)

    def undominated(self, op: str, terms: Sequence[Term]) -> list[Term]:
        """The operands of a max or min over `terms` that no other dominates: max(a, a*b) = a, as b ≤ 1."""
        sizes = [len(operands(op, term)) for term in terms]
        if sum(sizes) > _MOST_SOLVED and not (self._is_hasty or self.assumptions.are_simple):
            left = self._hasty.undominated(op, terms)
            return left if len(left) > _MOST_SOLVED else self.undominated(op, left)
        if _is_crowd(sizes) and not self.are_unrelated(terms):
            all_operands = (arg for term in terms for arg in operands(op, term))
            return survivors(all_operands, partial(self.yields, op), self.assumptions)
        kept: list[_Rival] = []
        own = reach = 0
        for term in terms:
            bits, upward = self.traces(term)
            fresh = [self._rivals.get(arg) or self._rival(arg) for arg in operands(op, term)]
            if bits & reach or upward & own:
                fresh = self._unbeaten(op, fresh, kept)
                kept = self._unbeaten(op, kept, fresh)
            kept += fresh
            own, reach = own | bits, reach | upward
        return [term for term, _, _ in kept]

    def _unbeaten(self, op: str, terms: list[_Rival], rivals: list[_Rival]) -> list[_Rival]:
        if op != MAX:
            return [own for own in terms if not any(self.below(rival[0], own[0]) for rival in rivals)]
        unbeaten = []
        for own in terms:
            term, _, lacks = own
            for rival, need, _ in rivals:
                if not need & lacks and self.below(term, rival):
                    break
            else:
                unbeaten.append(own)
        return unbeaten

    def _rival(self, term: Term) -> _Rival:
        found = self._rivals[term] = term, fold(term, self._need, self._needs), ~self.traces(term)[1]
        return found

    def _need(self, term: Term, inner: list[int]) -> int:
        """The bits of the free parameters that have to stand in any term below this one."""
        if term.op == PARAMETER:
            return self._bit(term) if self.assumptions.cluster(term.value) is None else 0
        if term.op in (MAX, MIN) or self._is_conjunction(term):
            return reduce(operator.and_ if term.op == MAX else operator.or_, inner)
        return 0

    def are_unrelated(self, terms: Sequence[Term]) -> bool:
        """Whether no part of one of `terms` compares with a part of another."""
        own = reach = 0
        for bits, upward in map(self.traces, terms):
            if bits & reach or upward & own:
                return False
            own, reach = own | bits, reach | upward
        return True

    def is_degree(self, term: Term) -> bool:
        """Whether `term` surely lies in [0, 1]."""
        known = self._degrees.get(term)
        if known is None:
            low, high = self.bounds(term) or (-1, 2)
            known = self._degrees[term] = (low >= 0 or self.entails(Relation(ZERO, "<=", term))) and (
                high <= 1 or self.entails(Relation(term, "<=", ONE))
            )
        return known

    def entails(self, relation: Relation) -> bool:
        """Whether the solver shows, within its budget, that the assumptions imply `relation`."""
        if not (names := relation.parameters()) and NUMBER == relation.left.op == relation.right.op:
            return relation.holds_at({})
        opposite = relation.negated()
        if any(
            opposite.holds_at(point, _MINIMUM)
            for point in list(self._points)
            if all(name in point for name in names)
        ):
            return False
        near = self.assumptions.among(names)
        if self._is_hasty:
            return self._follows(relation, near)
        assumed = self.assumptions.about(names)
        is_shown = len(near) < len(assumed) and self._follows(relation, near)
        return is_shown or self._follows(relation, assumed, is_all=True)

    def _follows(self, relation: Relation, premises: Sequence[Relation], is_all: bool = False) -> bool:
        """From some of what is assumed, or all. Each parent raises the same question under other names."""
        relations = relation.negated(), *premises
        leaves = subterms(side for left, _, right in relations for side in (left, right))
        found = (term for term in leaves if term.op == PARAMETER)
        renaming = {term: parameter(f"_{place}") for place, term in enumerate(found)}
        question = tuple(each.map(partial(replaced, replacements=renaming)) for each in relations)
        if question not in self._answers:
            self._answers[question] = self._is_impossible(relations[0], premises, is_all)
        return self._answers[question]

    def _is_impossible(self, relation: Relation, premises: Sequence[Relation], is_all: bool) -> bool:
        from symgates.algebra.solver import Problem

        outcome = Problem([*premises, relation]).solve()
        if (
            isinstance(outcome, dict)
            and is_all
            and all(each.holds_at(outcome, _MINIMUM) for each in premises)
        ):
            self._points.appendleft(outcome)
        return outcome == "none"

    def bounds(self, term: Term) -> Interval:
        return fold(term, self._interval, self._bounds)

    def traces(self, term: Term) -> Traces:
        """Two sets of bits, such that a ≤ b is not worth testing unless a's second meets b's first."""
        return self._traces.get(term) or fold(term, self._trace, self._traces)

    def remember(self, term: Term, traces: Traces) -> None:
        """Record traces that the caller has at hand, which spares a pass over a long term."""
        self._traces.setdefault(term, traces)

    def _below(self, a: Term, b: Term) -> bool:
        if a.size + b.size > _LARGEST or not self.traces(a)[1] & self.traces(b)[0]:
            return self._apart(a, b)
        if a.op == MAX:
            return all(self.below(arg, b) for arg in a.args)
        if b.op == MIN:
            return all(self.below(a, arg) for arg in b.args)
        if b.op == MAX and any(self.below(a, arg) for arg in b.args):
            return True
        if a.op == MIN:
            return any(self.below(arg, b) for arg in a.args)
        if self._is_conjunction(a):
            if b.op == a.op and self._is_conjunction(b):
                return self._matches(a.args, b.args) or self._apart(a, b)
            if any(self.below(arg, b) for arg in a.args):
                return True
        return self._apart(a, b) or (TNORM not in (a.op, b.op) and self._arithmetic_below(a, b))

    def _apart(self, a: Term, b: Term) -> bool:
        first, second = self.bounds(a), self.bounds(b)
        return first is not None and second is not None and first[1] <= second[0]

    def _is_conjunction(self, term: Term) -> bool:
        """A t-norm of degrees, which is monotone and at most each of them."""
        return term.op == TNORM or (term.op == PRODUCT and all(map(self._is_plain_degree, term.args)))

    def _is_plain_degree(self, term: Term) -> bool:
        """The solver takes seconds over the brackets of a t-norm that is written out."""
        if term.size <= _LARGEST_FACTOR:
            return self.is_degree(term)
        return self._apart(ZERO, term) and self._apart(term, ONE)

    def _matches(self, lower: Sequence[Term], upper: Sequence[Term]) -> bool:
        """Whether each factor of `upper` has a factor of its own in `lower` that is at most as large."""
        if len(lower) < len(upper):
            return False
        spare, needed = list(lower), []
        for factor in upper:
            if factor in spare:
                spare.remove(factor)
            else:
                needed.append(factor)
        partner: dict[int, Term] = {}

        def place(factor: Term, tried: set[int]) -> bool:  # an augmenting path of a bipartite matching
            for slot, candidate in enumerate(spare):
                if slot not in tried and self.below(candidate, factor):
                    tried.add(slot)
                    if slot not in partner or place(partner[slot], tried):
                        partner[slot] = factor
                        return True
            return False

        return all(place(factor, set()) for factor in needed)

    def _arithmetic_below(self, a: Term, b: Term) -> bool:
        if not a.args and not b.args:
            if self._above[a] & self._bit(b):
                return True
            if all(leaf.op != PARAMETER or self.assumptions.is_simple(leaf.value) for leaf in (a, b)):
                return False
        if b.op == MAX and a.op != SUM:
            return False
        ops = {term.op for term in subterms([a, b])}
        if ops <= {PARAMETER, PRODUCT, MAX} and not (self.traces(a)[0] | self.traces(b)[0]) & _BOUNDED:
            return False  # where parameters are only ordered, the shapes have told all
        if self._apart(ZERO, subtract(b, a)):
            return True
        names = parameters_of(a, b)
        if self.assumptions.clusters_about(names):
            return a.size + b.size <= _LARGEST_SOLVED and self.entails(Relation(a, "<=", b))
        # Bounds are exact for linear forms. A few values refute most of the rest before the solver is asked.
        if (
            a.size + b.size > _LARGEST_SOLVED // 2
            or ops & {MAX, MIN, TNORM, IF}
            or not ops & {PRODUCT, QUOTIENT}
        ):
            return False
        points = (
            {name: Fraction(1 + (step * k + step) % 10, 11) for k, name in enumerate(names)}
            for step in range(10)
        )
        claim = Relation(a, "<=", b)
        return not any(map(claim.negated().holds_at, points)) and self.entails(claim)

    def _interval(self, term: Term, inner: list[Interval]) -> Interval:
        op = term.op
        if op == NUMBER:
            return term.value, term.value
        if not inner:
            return self.assumptions.range_of(term) if self.assumptions else (0, 1)
        known = [interval for interval in (inner[2:] if op == IF else inner) if interval is not None]
        if op == TNORM:  # its arguments are degrees, whatever their bounds
            return 0, min([1, *(high for _, high in known)])
        if len(known) < (2 if op == IF else len(inner)):
            return None
        lows, highs = zip(*known, strict=True)
        if op == SUM:
            split = term.value
            return sum(lows[:split]) - sum(highs[split:]), sum(highs[:split]) - sum(lows[split:])
        if op == QUOTIENT:
            if lows[1] <= 0 <= highs[1]:
                return None
            return _product([known[0], (Fraction(1) / highs[1], Fraction(1) / lows[1])])
        if op == PRODUCT:
            return (math.prod(lows), math.prod(highs)) if min(lows) >= 0 else _product(known)
        return (max if op == MAX else min)(lows), (min if op == MIN else max)(highs)

    def _trace(self, term: Term, inner: list[Traces]) -> Traces:
        own = reach = 0
        for bits, upward in inner:
            own, reach = own | bits, reach | upward
        if term.op in (MAX, MIN, TNORM, PRODUCT):
            return own, reach
        shared = 0 if self.bounds(term) == (0, 1) else _BOUNDED
        if term.op == PARAMETER and self.assumptions.is_simple(term.value):
            own = self._bit(term)
            reach = self._above[term]
            if (cluster := self.assumptions.cluster(term.value)) is not None:
                own, reach = own | self._bit((cluster, "up")), reach | self._bit((cluster, "down"))
        else:  # arithmetic may turn an order round, so it meets everything that shares its assumptions
            for name in parameters_of(term) if self.assumptions else ():
                if (cluster := self.assumptions.cluster(name)) is not None:
                    shared |= _BOUNDED | self._bit((cluster, "up")) | self._bit((cluster, "down"))
        return own | shared, reach | shared


def _bit(bits: dict[Hashable, int], places: Iterator[int], owner: Hashable) -> int:
    return bits.get(owner) or bits.setdefault(owner, 2 << next(places))


def _is_crowd(sizes: Sequence[int]) -> bool:
    """Whether each operand would meet too many others. Those of one term have met already."""
    total = sum(sizes)
    return total > CROWD and total**2 - sum([size**2 for size in sizes]) > 2 * CROWD * total


def _product(intervals: list[tuple[Rational, Rational]]) -> Interval:
    low: Rational = 1
    high: Rational = 1
    for interval in intervals:
        corners = [a * b for a in (low, high) for b in interval]
        low, high = min(corners), max(corners)
    return low, high
