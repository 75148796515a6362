"""The formula for any n: the plan of the gate, with each segment taken as one variable."""

import math
from dataclasses import replace
from functools import partial, reduce

from symgates.algebra.arithmetic import divide, linear
from symgates.algebra.printer import Printer, Spelling
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import LOCAL, ONE, ZERO, Term, fold, number, parameter
from symgates.automaton.compile import latents_in
from symgates.automaton.diagram import Diagrams, Node
from symgates.automaton.function import Function
from symgates.derive.operations import Operations
from symgates.derive.plans import plan_for
from symgates.formulas.expansion import NoPattern, Segment
from symgates.formulas.machine import Machine, substituted
from symgates.formulas.patterns import Pattern, Search, States, alike
from symgates.formulas.recurrence import size_names
from symgates.formulas.texts import event_text, over_subsets, pattern_text, with_bound_names
from symgates.notation.syntax import NOTHING, Syntax
from symgates.notation.writing import write


def abstract_algebra(machine: Machine) -> Algebra:
    """What holds for every t-norm serves all the max calculi."""
    return Algebra(machine.shape.model.calculus.general)


class Synthesis:
    def __init__(self, machine: Machine) -> None:
        self._machine, self._shape = machine, machine.shape
        self._algebra = abstract_algebra(machine)
        self._states = [machine.states(segment) for segment in self._shape.segments]
        self._function = self._over_segments()
        self._searches = [self._search(segment) for segment in self._shape.segments]
        self._symbols: dict[tuple[int, Pattern | States], Term] = {}
        self._terms: dict[int, Term] = {}

    def formula(self, y: int, in_y: bool = False) -> str:
        """The formula for the value `y`. If `in_y`, events are written relative to it, as in `ζ[i] <= y`."""
        if y not in self._terms:
            self._terms[y] = self._term(y)
        fixed, texts = list(self._shape.fixed.values()), {}
        for (place, what), symbol in self._symbols.items():
            if isinstance(what, Pattern):
                texts[symbol] = pattern_text(
                    what, self._shape.segments[place - len(fixed)], self._algebra, y if in_y else None
                )
            else:
                texts[symbol] = event_text(fixed[place].name, what, fixed[place].values, y if in_y else None)
        return with_bound_names(Printer(Spelling(), texts)[self._terms[y]], self._machine)

    def _over_segments(self) -> Function:
        """f as a function of the fixed latent variables, and then of the state of each segment."""
        fixed = self._shape.fixed
        widths = [*(len(it.values) for it in fixed.values()), *map(len, self._states)]
        diagrams = Diagrams(range(len(widths)))

        def build(choice: tuple[int, ...]) -> Node:
            if len(choice) < len(widths):
                return diagrams.node(len(choice), [build((*choice, k)) for k in range(widths[len(choice)])])
            states = [own[k] for own, k in zip(self._states, choice[len(fixed) :], strict=True)]
            value = self._machine.outcome(states, dict(zip(fixed, choice, strict=False)))
            return diagrams.leaf(-math.inf if value is None else value)

        return Function(diagrams, build(()), dict(enumerate(widths)))

    def _search(self, segment: Segment) -> Search:
        accumulators = self._machine.of(segment)
        classes = alike(len(segment.like.values), lambda z: tuple(it.items[z] for it in accumulators))
        periods = [it.period or (2 if it.operator == "*" else 1) for it in accumulators]
        period = math.lcm(*periods)
        return Search(classes, max([1, *(it.cap for it in accumulators)]) + period - 1, period, segment.least)

    def _term(self, y: int) -> Term:
        operations = Operations(replace(self._shape.model, algebra=self._algebra))

        def visit(node: Term, args: list[Term]) -> Term:
            if node.op == LOCAL:
                return self._weight(node.value.latent, frozenset(node.value.states))
            return operations.of(node)(*args) if args else node

        return fold(plan_for(self._function, y, self._algebra.calculus), visit)

    def _weight(self, place: int, states: States) -> Term:
        fixed = list(self._shape.fixed.values())
        if place < len(fixed):
            return ONE if len(states) == len(fixed[place].values) else self._symbol(place, states)
        k = place - len(fixed)
        segment, search = self._shape.segments[k], self._searches[k]
        accepted = {self._states[k][state] for state in states}
        step, start = partial(self._machine.step, segment), self._machine.start(segment)
        target = [reduce(step, sample, start) in accepted for sample in search.samples]
        if not any(target):
            return ZERO
        certain = Pattern(frozenset(range(len(segment.like.values))))

        def symbol(pattern: Pattern) -> Term:
            return ONE if pattern == certain else self._symbol(place, pattern)

        if self._algebra.calculus.overlaps:
            return self._algebra.plus(*map(symbol, search.cover(target)))
        parts = search.combination(target)
        scale = math.lcm(*(it.denominator for it, _ in parts))
        return divide(linear([(it * scale, symbol(pattern)) for it, pattern in parts]), number(scale))

    def _symbol(self, place: int, what: Pattern | States) -> Term:
        return self._symbols.setdefault((place, what), parameter(f"s{len(self._symbols)}_{place}"))


def counting_formula(machine: Machine) -> str:
    """Where f depends on one count and on n, the formula runs over the subsets of each size that fits."""
    shape, (counter, *others) = machine.shape, machine.accumulators
    if (
        others
        or latents_in(substituted(machine.finish, {counter.big: NOTHING}))
        or len(shape.segments) > 1
        or counter.operator != "+"
        or set(counter.items) != {0, 1}
    ):
        raise NoPattern("it adds up values that no bound or modulus keeps small")
    segment, counted = counter.segment, frozenset(z for z, item in enumerate(counter.items) if item)
    pattern = Pattern(frozenset(range(len(counter.items))) - counted, counted)
    names = size_names(machine)
    finish = write(
        substituted(machine.finish, names | {counter.big: Syntax("name", text="@r")}), operand=True
    )
    sizes = ("y", "") if finish == "@r" else ("@r", f"for @r in range(n + 1) if {finish} == y ")
    return with_bound_names(over_subsets(pattern, segment, abstract_algebra(machine), None, *sizes), machine)
