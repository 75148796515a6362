"""Relations between terms, handed to the z3 solver. Importing this module imports z3."""

from collections.abc import Iterable
from concurrent.futures import Future, wait
from fractions import Fraction
from functools import reduce
from threading import Thread
from typing import Any, Literal

import z3

from symgates.algebra.relations import COMPARISONS, Relation
from symgates.algebra.terms import (
    IF,
    MAX,
    MIN,
    NUMBER,
    PARAMETER,
    PRODUCT,
    QUOTIENT,
    SUM,
    Rational,
    Term,
    fold,
)

Outcome = dict[str, Rational] | Literal["none", "unknown"]

STEPS = 2_000_000  # a budget of solver steps, unlike one of seconds, gives the same text on every run


class Problem:
    """Constraints over parameters in [0, 1]. An abstract t-norm is any value from 0 up to its arguments."""

    def __init__(self, relations: Iterable[Relation] = (), steps: int = STEPS) -> None:
        self._steps = steps
        self.context = z3.Context()  # of its own, so that no answer depends on earlier questions
        z3.Z3_enable_concurrent_dec_ref(self.context.ref())  # any thread may collect its terms while it works
        self.solver = z3.Solver(ctx=self.context)
        self.variables: dict[str, Any] = {}
        self._values: dict[Term, Any] = {}
        self._defined: dict[Term, Any] = {}
        for relation in relations:
            self.require(relation)

    def require(self, relation: Relation) -> None:
        """Both sides are defined, and the relation holds."""
        left, op, right = relation
        self.solver.add(COMPARISONS[op](self.value(left), self.value(right)))
        self.require_defined(left)
        self.require_defined(right)

    def require_defined(self, term: Term) -> None:
        if (condition := self.defined(term)) is not None:
            self.solver.add(condition)

    def value(self, term: Term) -> Any:
        return fold(term, self.encode, self._values)

    def defined(self, term: Term) -> Any:
        """The condition under which `term` divides by no zero, or None if it never does."""
        self.value(term)
        return fold(term, self._condition, self._defined)

    def solve(self, seconds: float | None = None) -> Outcome:
        """Values that meet every constraint. Irrational ones are rounded, so callers recheck them."""
        if seconds is None:
            self.solver.set(rlimit=self._steps)
        else:
            self.solver.set(timeout=max(1, int(1000 * seconds)))
        answer = self._check()
        if answer != z3.sat:
            return "none" if answer == z3.unsat else "unknown"
        model = self.solver.model()
        return {name: _rational(model.eval(symbol, True)) for name, symbol in self.variables.items()}

    def solve_with(self, relations: Iterable[Relation]) -> Outcome:
        """`solve` with more relations, which are forgotten afterwards. A side that divides by 0 may be anything."""
        demands = [COMPARISONS[op](self.value(left), self.value(right)) for left, op, right in relations]
        self.solver.push()
        self.solver.add(demands)
        outcome = self.solve()
        self.solver.pop()
        return outcome

    def _check(self) -> Any:
        """z3 would swallow Ctrl-C and answer "unknown". It works in a thread, so that this one hears the signal."""
        self.solver.set(ctrl_c=False)
        answer: Future[Any] = Future()

        def work() -> None:
            try:
                answer.set_result(self.solver.check())
            except z3.Z3Exception as error:
                answer.set_exception(error)

        Thread(target=work, daemon=True).start()
        try:
            while not wait([answer], timeout=0.1).done:  # on Windows, no signal ends an unlimited wait
                pass
        except BaseException:
            self.context.interrupt()
            raise
        return answer.result()

    def encode(self, term: Term, args: list[Any]) -> Any:
        op = term.op
        if op == NUMBER:
            return z3.RealVal(str(term.value), self.context)
        if op == SUM:
            zero = z3.RealVal(0, self.context)
            return z3.Sum([zero, *args[: term.value], *(-arg for arg in args[term.value :])])
        if op == PRODUCT:
            return z3.Product(args)
        if op == QUOTIENT:
            return args[0] / args[1]
        if op in (MAX, MIN):
            return reduce(lambda a, b: z3.If(a >= b if op == MAX else a <= b, a, b), args)
        if op == IF:
            return z3.If(COMPARISONS[term.value](args[0], args[1]), args[2], args[3])
        symbol = z3.FreshReal(ctx=self.context)
        self.solver.add(symbol >= 0, symbol <= 1, *(z3.Or(symbol <= arg, symbol == 0) for arg in args))
        if op == PARAMETER:
            self.variables[term.value] = symbol
        return symbol

    def _condition(self, term: Term, inner: list[Any]) -> Any:
        if term.op == QUOTIENT:
            inner = [*inner, self._values[term.args[1]] != 0]
        elif term.op == IF:
            test = COMPARISONS[term.value](*(self._values[side] for side in term.args[:2]))
            guards = (test, z3.Not(test))
            branches = zip(guards, inner[2:], strict=True)
            inner = [*inner[:2], *(z3.Implies(guard, own) for guard, own in branches if own is not None)]
        conditions = [condition for condition in inner if condition is not None]
        return z3.And(conditions) if conditions else None


class Questions(Problem):
    """Many small questions about whole numbers, which take less time to answer than a solver does to start."""

    def is_unsatisfiable(self, script: str) -> bool:
        self.solver.push()
        self.solver.add(z3.parse_smt2_string(script, ctx=self.context))
        outcome = self.solve()
        self.solver.pop()
        return outcome == "none"


def is_unsatisfiable(script: str) -> bool | None:
    """Of assertions in SMT-LIB about whole numbers, or None if the budget of steps does not tell."""
    problem = Problem()
    if "(exists " in script:  # the default solver searches for instances, and may never end
        problem.solver = z3.Then("simplify", "qe-light", "simplify", "qsat", ctx=problem.context).solver()
    problem.solver.from_string(script)
    outcome = problem.solve()
    return None if outcome == "unknown" else outcome == "none"


def _rational(value: Any) -> Fraction:
    return Fraction((value.approx(12) if z3.is_algebraic_value(value) else value).as_fraction())
