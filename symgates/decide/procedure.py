"""Decide a claim: by normal form, by exact evaluation at a few points, then by a solver with a time limit."""

import math
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from symgates import limits
from symgates.algebra.arithmetic import subtract
from symgates.algebra.calculi import TNORMS, with_tnorm
from symgates.algebra.expansion import Distributor, TooLarge, is_zero
from symgates.algebra.relations import COMPARISONS, Point, Relation, value_at
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import (
    IF,
    MAX,
    MIN,
    PRODUCT,
    QUOTIENT,
    TNORM,
    Rational,
    Term,
    fold,
    operands,
    parameters_of,
    subterms,
    uses,
)
from symgates.decide.cases import open_cases
from symgates.decide.points import SIMPLE, involved, sample_points, some_point
from symgates.errors import InputError

PROVED, WRONG, UNDECIDED = "proved", "wrong", "undecided"
USUAL_TNORMS = ("min", "product", "lukasiewicz")

_MOST_PRODUCTS = 250


class Counterexample(NamedTuple):
    """Values that the assumptions allow, and what the two sides come to there."""

    values: dict[str, Rational]
    tnorm: str | None  # named only where the calculus leaves it open
    left: Rational
    right: Rational


class Decision(NamedTuple):
    verdict: str
    counterexample: Counterexample | None = None


def decide(claim: Relation, algebra: Algebra, seconds: float = limits.PROOF_SECONDS) -> Decision:
    """Whether `claim` holds for all allowed values at which both sides are defined, and for every t-norm."""
    if claim.left is claim.right and claim.op in ("==", "<=", ">=") and not uses(QUOTIENT, claim.left):
        return Decision(PROVED)
    return _ProofSearch(claim.map(algebra.spell), algebra, time.monotonic() + seconds).decide()


def completed(found: Counterexample, names: Collection[str], algebra: Algebra) -> Point:
    """The values of a counterexample, with allowed ones for the rest of `names`, on which it does not depend."""
    rest = [name for name in names if name not in found.values]
    others = some_point(rest, algebra.assumptions, found.tnorm or "min") if rest else {}
    values = (others or {}) | found.values
    return {name: values[name] for name in (*names, *found.values) if name in values}


def under(name: str, claim: Relation, algebra: Algebra) -> tuple[Relation, Algebra]:
    """A claim about every t-norm, restated for the named one."""
    bare = Algebra(with_tnorm(name, TNORMS[name]))

    def rebuilt(term: Term, args: list[Term]) -> Term:  # a t-norm's arguments are known to be degrees
        return bare.times(*args) if term.op == TNORM else bare.apply(term.op, args, term.value)

    def restated(term: Term) -> Term:
        return bare.spell(fold(term, rebuilt))

    return claim.map(restated), bare.assuming(*(relation.map(restated) for relation in algebra.assumptions))


def counterexamples(claim: Relation, algebra: Algebra, tries: int) -> Iterator[Counterexample]:
    """Those that turn up among the sample points."""
    return _ProofSearch(claim, algebra, time.monotonic() + limits.PROOF_SECONDS).sampled(tries, USUAL_TNORMS)


def undefined_at(term: Term) -> Point | None:
    """Values in [0, 1] at which `term` divides by 0, if there are any."""
    if not uses(QUOTIENT, term):
        return None
    import z3

    from symgates.algebra.solver import Problem

    problem = Problem()
    problem.solver.add(z3.Not(problem.defined(term)))
    found = problem.solve(limits.PROOF_SECONDS)
    if found == "unknown":
        raise InputError("it could not be proved in time that it never divides by 0.")
    return None if isinstance(found, str) else found


def checked_seconds(timeout: float) -> float:
    if not (isinstance(timeout, int | float) and 0 < timeout < math.inf):
        raise InputError("timeout: give a number of seconds above 0.")
    return min(timeout, 1e6)  # the solver counts milliseconds in 32 bits


class _ProofSearch:
    def __init__(self, claim: Relation, algebra: Algebra, deadline: float) -> None:
        self._claim, self._algebra, self._deadline = claim, algebra, deadline
        on_tnorm = algebra.assumptions.on_tnorm  # they narrow the choice of t-norm, whatever their names
        sides = [side for relation in (claim, *on_tnorm) for side in (relation.left, relation.right)]
        self._names = involved(parameters_of(*sides), algebra.assumptions)
        self._premises = list(dict.fromkeys([*algebra.assumptions.about(self._names), *on_tnorm]))
        sides = [side for left, _, right in (claim, *self._premises) for side in (left, right)]
        self._depends_on_tnorm = algebra.calculus.takes_tnorm and uses(TNORM, *sides)

    def decide(self) -> Decision:
        if found := next(self.sampled(1, USUAL_TNORMS), None):
            return self._wrong(found)
        if uses(QUOTIENT, self._claim.left, self._claim.right) and not self._is_ever_defined():
            return Decision(UNDECIDED)
        if not (goals := self._open_goals()):
            return Decision(PROVED)
        if found := next(self.sampled(60, USUAL_TNORMS), None):
            return self._wrong(found)
        # The laws mostly answer at once. Where they do not, cases often do, so those come in between.
        goals = self._beyond_laws(goals, self._left() / 20)
        if not goals or self._holds_in_each_case(time.monotonic() + self._left() / 3):
            return Decision(PROVED)
        if not (goals := self._beyond_laws(goals, self._left() / 2)):
            return Decision(PROVED)
        if self._depends_on_tnorm:
            return self._search_tnorms(goals)
        outcomes = []
        for goal in goals:
            outcomes.append(self._solve(goal, self._premises, self._left()))
            if found := self._confirmed(outcomes[-1], "min"):
                return self._wrong(found)
        return Decision(PROVED if all(outcome == "none" for outcome in outcomes) else UNDECIDED)

    def _left(self) -> float:
        return self._deadline - time.monotonic()

    def _open_goals(self) -> list[Relation]:
        """What remains to be shown once the normal forms have done what they can."""
        algebra, (left, op, right) = self._algebra, self._claim.ascending()
        if algebra.settle(self._claim) or (op in ("==", "<=") and is_zero(subtract(left, right))):
            return []
        if op not in ("==", "<="):
            return [self._claim]
        if not uses(MAX, left, right) and not uses(MIN, left, right) and not self._depends_on_tnorm:
            return [self._claim]
        if algebra.calculus.overlaps:
            flat = Distributor(algebra, _MOST_PRODUCTS)
            left, right = flat(left) or left, flat(right) or right
        goals = []
        for low, high in [(left, right), (right, left)] if op == "==" else [(left, right)]:
            # A part may be defined where the whole is not, which can only make the goal harder.
            uppers = operands(MAX, high)
            for part in operands(MAX, low):
                if part not in uppers and not any(algebra.order.below(part, upper) for upper in uppers):
                    goals.append(Relation(part, "<=", high))
        return goals

    def _beyond_laws(self, goals: list[Relation], seconds: float) -> list[Relation]:
        end = time.monotonic() + seconds
        follows = partial(self._follows_from_laws, premises=self._premises)
        return [goal for goal in goals if not follows(goal, seconds=end - time.monotonic())]

    def _has_lattice_of_products(self, claim: Relation) -> bool:
        """Whether the solver would do badly on the claim as it stands."""
        ops = {term.op for term in subterms([claim.left, claim.right])}
        return self._depends_on_tnorm or (PRODUCT in ops and not ops.isdisjoint((MAX, MIN)))

    def _follows_from_laws(self, goal: Relation, premises: list[Relation], seconds: float) -> bool:
        if seconds <= 0 or not self._has_lattice_of_products(goal):
            return False
        from symgates.decide.logarithms import LogarithmProblem, has_logarithms
        from symgates.decide.monomials import ProductProblem

        if has_logarithms(goal) and LogarithmProblem(premises, goal).solve(seconds) == "none":
            return True
        with suppress(TooLarge):
            op = TNORM if self._depends_on_tnorm else PRODUCT
            return ProductProblem(op, self._algebra.order, premises, goal.negated()).solve(seconds) == "none"
        return False

    def _holds_in_each_case(self, deadline: float) -> bool:
        left, op, right = claim = self._claim
        ops = {term.op for term in subterms([left, right])}
        if ops & {QUOTIENT, IF} or ops.isdisjoint((MAX, MIN)) or not self._has_lattice_of_products(claim):
            return False
        for case in open_cases(claim, self._algebra):
            if (seconds := deadline - time.monotonic()) <= 0:
                return False
            if case is None or (op in ("==", "<=", ">=") and is_zero(subtract(case[0].left, case[0].right))):
                continue
            goal, premises = case[0], [*self._premises, *case[1]]
            halves = [goal._replace(op=half).ascending() for half in (("<=", ">=") if op == "==" else (op,))]
            goals = halves if self._depends_on_tnorm else [goal]
            if all(self._follows_from_laws(part, premises, seconds) for part in goals):
                continue
            if self._depends_on_tnorm or self._solve(goal, premises, seconds) != "none":
                return False
        return True

    def _search_tnorms(self, goals: list[Relation]) -> Decision:
        """The laws give no proof, so all that can still come is a counterexample under some t-norm."""
        if found := next(self.sampled(200, TNORMS), None):
            return self._wrong(found)
        for name in ("min", "lukasiewicz", "drastic", "nilpotent-minimum", "product"):
            for goal in goals:
                restated, algebra = under(name, goal, self._algebra)
                outcome = self._solve(restated, algebra.assumptions.about(self._names), self._left() / 3)
                if found := self._confirmed(outcome, name):
                    return self._wrong(found)
        return Decision(UNDECIDED)

    def _solve(self, goal: Relation, premises: Iterable[Relation], seconds: float) -> Point | str:
        if seconds <= 0:
            return "unknown"
        from symgates.algebra.solver import Problem

        problem = Problem([*premises, goal.negated()])
        for side in () if self._depends_on_tnorm else (self._claim.left, self._claim.right):
            problem.require_defined(side)
        return problem.solve(seconds)

    def _is_ever_defined(self) -> bool:
        """Of a claim that always divides by 0, anything could be proved."""
        left, _, right = self._claim
        for point in sample_points(self._names, self._algebra.assumptions, 20):
            if all(value_at(side, point, TNORMS["min"]) is not None for side in (left, right)):
                return True
        from symgates.algebra.solver import Problem

        problem = Problem(self._premises)
        for side in (left, right):
            problem.require_defined(side)
        return not isinstance(problem.solve(self._left() / 2), str)

    def sampled(self, tries: int, tnorms: Iterable[str]) -> Iterator[Counterexample]:
        for point in sample_points(self._names, self._algebra.assumptions, tries if self._names else 1):
            for name in tnorms if self._depends_on_tnorm else ["min"]:
                if found := self._confirmed(point, name):
                    yield found
            if self._left() <= 0:
                return

    def _confirmed(self, values: Point | str, tnorm: str) -> Counterexample | None:
        """Every counterexample passes through here, and is checked by exact evaluation."""
        if isinstance(values, str):
            return None
        point, formula = {name: values.get(name, SIMPLE[0]) for name in self._names}, TNORMS[tnorm]
        left, right = value_at(self._claim.left, point, formula), value_at(self._claim.right, point, formula)
        if left is None or right is None or COMPARISONS[self._claim.op](left, right):
            return None
        is_in_range = all(0 <= value <= 1 for value in point.values())
        if not (is_in_range and all(premise.holds_at(point, formula) for premise in self._premises)):
            return None
        return Counterexample(point, tnorm if self._algebra.calculus.takes_tnorm else None, left, right)

    def _wrong(self, found: Counterexample) -> Decision:
        """Make the values simpler, one at a time, for as long as they still refute the claim."""
        for name in self._names if len(self._names) <= 16 else ():
            value = Fraction(found.values[name])
            rounded = [round(value, digits) for digits in (1, 2, 3)] if value.denominator > 10 else []
            for simpler in [] if value in SIMPLE else [*SIMPLE, *rounded]:
                if better := self._confirmed(found.values | {name: simpler}, found.tnorm or "min"):
                    found = better
                    break
        return Decision(WRONG, found)
