"""The formula for any n: the plan of the gate, with each segment taken as one variable."""

import math
from dataclasses import replace
from functools import reduce

from symgates.algebra.arithmetic import divide, linear
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import LOCAL, ONE, ZERO, Term, fold, number, parameter
from symgates.automaton.accumulators import Automaton
from symgates.derive.operations import Operations
from symgates.derive.plans import plan_for
from symgates.formulas.induction import require_few_cases
from symgates.formulas.patterns import Pattern, Search, States, alike
from symgates.formulas.recurrence import lengths
from symgates.formulas.trees import Trees, loop, only, operation
from symgates.model.gate import Model
from symgates.notation.grounding import latents_in
from symgates.notation.segments import NoPattern, Segment, substituted
from symgates.notation.syntax import Syntax, call, literal, named, node


class Synthesis:
    """What holds for every t-norm serves all the max calculi, so it works in the most general one."""

    def __init__(self, automaton: Automaton, model: Model) -> None:
        require_few_cases(list(automaton.output.widths.values()))
        self._automaton, self._model = automaton, model
        self.algebra = Algebra(model.calculus.general)
        self._operations = Operations(replace(model, algebra=self.algebra))
        with automaton.output.diagrams.lock:
            self._output = automaton.output.map(lambda value: -math.inf if value is None else value)
        self._searches = {
            segment.place: (segment, self._search(segment)) for segment in automaton.shape.segments
        }
        self._symbols: dict[tuple[int, Pattern | States], Term] = {}

    def formula(self, y: int, in_y: bool = False) -> Syntax:
        """The formula for the value `y`. If `in_y`, events are stated relative to it."""
        term = fold(plan_for(self._output, y, self.algebra.calculus), self._evaluated)
        trees, leaves = _trees(self._automaton, self._model, y if in_y else None), {}
        for (place, event), symbol in self._symbols.items():
            if isinstance(event, Pattern):
                leaves[symbol] = trees.pattern(event, self._searches[place][0])
            else:
                variable = self._model.latents[place]
                leaves[symbol] = trees.event(named(variable.name), event, variable.values)
        return fold(term, operation, leaves)

    def _search(self, segment: Segment) -> Search:
        accumulators = self._automaton.of(segment)
        classes = alike([tuple(own.items[z] for own in accumulators) for z in range(len(segment.values))])
        limits = [
            own.limit or (0, 2 if own.operation == "*" else 1) for own in accumulators
        ]  # a sign has period 2
        period = math.lcm(*(int(period) for _, period in limits))
        return Search(classes, max([1, *(int(cap) for cap, _ in limits)]) + period - 1, period, segment.least)

    def _evaluated(self, plan: Term, args: list[Term]) -> Term:
        if plan.op != LOCAL:
            return self._operations.of(plan)(*args) if args else plan
        place, states = plan.value.latent, frozenset(plan.value.states)
        if len(states) == self._output.widths[place]:
            return ONE
        return self._over_segment(place, states) if place in self._searches else self._symbol(place, states)

    def _over_segment(self, place: int, accepted: States) -> Term:
        """The weight of a segment coming to one of these states of the automaton."""
        segment, search = self._searches[place]
        moves = self._automaton.tracks[segment][1]
        target = [
            reduce(lambda state, z: moves[state][z], sample, 0) in accepted for sample in search.samples
        ]
        if not any(target):
            return ZERO
        certain = Pattern(frozenset(range(len(segment.values))))

        def symbol(pattern: Pattern) -> Term:
            return ONE if pattern == certain else self._symbol(place, pattern)

        if self.algebra.calculus.overlaps:
            return self.algebra.plus(*map(symbol, search.cover(target)))
        parts = search.combination(target)
        common = math.lcm(*(scale.denominator for scale, _ in parts))
        return divide(linear([(scale * common, symbol(pattern)) for scale, pattern in parts]), number(common))

    def _symbol(self, place: int, event: Pattern | States) -> Term:
        rank = self._automaton.shape.order.index(place)  # factors stand in the order of their symbols
        return self._symbols.setdefault((place, event), parameter(f"s{len(self._symbols)}_{rank}"))


def counting_formula(automaton: Automaton, model: Model, obstacle: str) -> Syntax:
    """Where f depends on one count and on n, the formula runs over the subsets of each size that fits."""
    automaton = replace(automaton, accumulators=[own._replace(limit=None) for own in automaton.accumulators])
    (segment, *more), trees = automaton.shape.segments, _trees(automaton, model)
    counters = [own for own in automaton.accumulators if not own.is_length]
    finish = substituted(automaton.finish, lengths(automaton) | {own.big: trees.size for own in counters})
    if more or latents_in(finish) or [(own.operation, set(own.items)) for own in counters] != [("+", {0, 1})]:
        raise NoPattern(obstacle)
    counted = frozenset(z for z, item in enumerate(counters[0].items) if item)
    pattern = Pattern(frozenset(range(len(segment.values))) - counted, counted)
    if finish == trees.size:
        return trees.subsets(pattern, segment, named("y"))
    sizes = loop(trees.size, call("range", node("+", named("n"), literal(1))))
    return trees.subsets(pattern, segment, trees.size, sizes, only(finish, "==", named("y")))


def _trees(automaton: Automaton, model: Model, y: int | None = None) -> Trees:
    taken = [segment.name for segment in automaton.shape.segments]
    return Trees(
        taken + [model.latents[place].name for place in automaton.shape.fixed], model.calculus.plus, y
    )
