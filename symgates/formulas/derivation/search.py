"""The weight of an event that no law of logic takes apart: its plan, with each segment taken as one variable."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce

from symgates.algebra.terms import LOCAL, Rational, Term, fold
from symgates.automaton.accumulators import Automaton
from symgates.automaton.combination import automaton_of
from symgates.automaton.compile import compile_function
from symgates.automaton.saturation import Unproved
from symgates.derive.operations import FLATTEN, MINUS, MIX, PARITY, PLUS, SHORTER, TIMES
from symgates.derive.plans import plan_for
from symgates.errors import LimitError
from symgates.formulas import laws
from symgates.formulas.derivation.patterns import Pattern, Search, States, alike
from symgates.formulas.events import compilable, is_logical, joined, negated, variables
from symgates.formulas.laws import NEVER, SURE, by, conjoined, event_of
from symgates.formulas.sums import shifted
from symgates.formulas.trees import (
    EACH,
    Pick,
    Trees,
    indices,
    loop,
    membership,
    operation,
    over,
    size_of,
)
from symgates.model.gate import Model
from symgates.notation.segments import Loop, NoPattern, Segment, Shape, big
from symgates.notation.syntax import Syntax, call, compare, literal, named, node, walk

_LONGEST_PLAN = 1500


class Synthesis:
    """This is a search, and may err."""

    def __init__(self, model: Model, shape: Shape | None, trees: Trees) -> None:
        self._model, self._shape, self._trees = model, shape, trees
        self._automaton: Automaton | None = None

    def weight(self, event: Syntax) -> Syntax:
        places, tree = variables(event), compilable(event)
        try:
            if self._shape and any(isinstance(own, Segment) for own in places):
                self._automaton = automaton_of(tree, self._shape)
                if self._automaton.obstacle:
                    raise NoPattern(self._automaton.obstacle)
                function = self._automaton.output
            else:
                values = {
                    place: own.values for place, own in enumerate(self._model.latents) if place in places
                }
                function = compile_function(tree, values, list(values))
            with function.diagrams.lock:
                function = function.map(lambda value: int(bool(value)))
            plan = plan_for(function, 1, self._model.calculus)
        except LimitError:
            raise NoPattern("it has to remember too much") from None
        if fold(plan, _length) > _LONGEST_PLAN:
            raise NoPattern("its formula would be as long as its table")
        return fold(plan, self._planned)

    def _planned(self, plan: Term, args: list[Syntax]) -> Syntax:
        if plan.op == LOCAL:
            return self._local(plan.value.latent, frozenset(plan.value.states))
        if plan.op == TIMES:
            return _independent(args)
        if plan.op in (PLUS, MIX):
            return self._cases(
                args if plan.op == PLUS else list(map(_independent, zip(args[::2], args[1::2], strict=True)))
            )
        if plan.op == MINUS:
            return _complement(*args)
        if plan.op == PARITY:
            return by(
                laws.PARITY,
                None,
                node("/", node("+", SURE, args[0] if plan.value else node("neg", args[0])), literal(2)),
            )
        return min(args, key=laws.length) if plan.op in (SHORTER, FLATTEN) else operation(plan, args)

    def _cases(self, weights: Sequence[Syntax]) -> Syntax:
        total = laws.total(weights, self._model.calculus)
        return total if total in weights else by(laws.CASES, conjoined("or", map(event_of, weights)), total)

    def _local(self, place: int, states: States) -> Syntax:
        if place < len(self._model.latents):
            latent = self._model.latents[place]
            test = membership(named(latent.name), states, latent.values)
            return test if test.kind == "number" else call("P", test)
        assert self._automaton is not None
        segment = next(own for own in self._automaton.shape.segments if own.place == place)
        search, moves = self._search(self._automaton, segment), self._automaton.tracks[segment][1]
        target = [reduce(lambda state, z: moves[state][z], sample, 0) in states for sample in search.samples]
        if all(target) or not any(target):
            return literal(int(all(target)))
        if self._model.calculus.overlaps:
            return self._cases([self._pattern(own, segment) for own in search.cover(target)])
        weight = self._combined(search.combination(target), segment)
        if weight.kind != "weight" or event_of(weight):
            return weight
        return by(weight.value.name, self._wording(self._automaton, segment, states), weight.value.result)

    def _wording(self, automaton: Automaton, segment: Segment, states: States) -> Syntax | None:
        """The shortest part of the event, or denial of one, that holds in just these states of the automaton."""
        parts = [own for own in walk(automaton.finish) if is_logical(own) and variables(own) == {segment}]
        everything = range(len(automaton.tracks[segment][0]))
        for part in sorted(parts, key=laws.length):
            with suppress(Unproved):
                function = replace(automaton, finish=part).output
                passed = {state for state in everything if function.at({segment.place: state})}
                if states in (passed, set(everything) - passed):
                    return self._trees.shown(part if states == passed else negated(part))
        return None

    def _search(self, automaton: Automaton, segment: Segment) -> Search:
        accumulators = automaton.of(segment)
        classes = alike([tuple(own.items[z] for own in accumulators) for z in range(len(segment.values))])
        limits = [own.limit or (0, 1 + (own.operation == "*")) for own in accumulators]  # a sign has period 2
        period = math.lcm(*(int(period) for _, period in limits))
        return Search(classes, max([1, *(int(cap) for cap, _ in limits)]) + period - 1, period, segment.least)

    def _combined(self, parts: Sequence[tuple[Rational, Pattern]], segment: Segment) -> Syntax:
        parts = sorted(parts, key=lambda part: part[0] < 0)
        scales, weights = (
            [scale for scale, _ in parts],
            [self._pattern(pattern, segment) for _, pattern in parts],
        )
        if set(scales) == {1}:
            return self._cases(weights)
        if scales == [1, -1]:
            return _complement(*weights)
        common = math.lcm(*(scale.denominator for scale in scales))
        addends = [
            laws.product([literal(abs(scale * common)), own])
            for scale, own in zip(scales, weights, strict=True)
        ]
        total = node(
            "+", *(own if scale > 0 else node("neg", own) for scale, own in zip(scales, addends, strict=True))
        )
        law = laws.PARITY if any(pattern.negative for _, pattern in parts) else laws.INCLUSION
        return by(law, None, total if common == 1 else node("/", total, literal(common)))

    def _pattern(self, pattern: Pattern, segment: Segment) -> Syntax:
        trees, size = self._trees, self._trees.sizes[0]
        outside, inside, sizes, endless, negative, witnesses = pattern
        test = partial(membership, EACH, values=segment.values)
        if negative:
            index = trees.indices[0]
            even, odd = (
                call("P", trees.member(segment, index, test(own))) for own in (outside - negative, negative)
            )
            factor = laws.difference(even, odd) if outside - negative else node("neg", odd)
            is_whole = len(outside) == len(segment.values)
            factor = laws.difference(SURE, node("*", literal(2), odd)) if is_whole else factor
            return over("prod", factor, loop(index, indices(segment)))
        if pattern.has_only(0) and not witnesses:
            return trees.every(segment, test(outside))
        loops, law = [], laws.WITNESSES if witnesses or inside & outside else laws.COUNT
        if len(sizes) == 1 and not endless:
            counts = witnesses or [(inside, sizes.start)]
            picks = [
                Pick(segment, test(own), None if count == 1 else literal(count)) for own, count in counts
            ]
        else:
            stop = shifted(size_of(segment), 1)
            bounds = (literal(sizes.start), stop, literal(sizes.step)) if endless else (literal(sizes.stop),)
            picks, loops = [Pick(segment, test(inside), size)], [loop(size, call("range", *bounds))]
        event = None if endless else trees.shown(_event_of(pattern, segment))
        law = laws.CASES if pattern.has_only(1) else law
        return trees.chosen(law, picks, {segment: test(outside)}, loops, event=event)


def _event_of(pattern: Pattern, segment: Segment) -> Syntax:
    """Each subset takes all the causes that cannot stay outside it, and there are enough to fill it."""

    def each(reduction: str, states: States) -> Syntax:
        return big(reduction, membership(EACH, states, segment.values), Loop(segment))

    tests = [each("all", pattern.states)] * (len(pattern.states) < len(segment.values))
    ends = [(states, size, size) for states, size in pattern.witnesses]
    for states, least, most in ends or [(pattern.inside, pattern.sizes[0], pattern.sizes[-1])]:
        if least == most and not states & pattern.outside:
            tests.append(compare(each("sum", states), "==", literal(most)))
            continue
        if least:
            tests.append(
                each("any", states) if least == 1 else compare(each("sum", states), ">=", literal(least))
            )
        if forced := states - pattern.outside:
            tests.append(compare(each("sum", forced), "<=", literal(most)))
    return joined("and", tests)


def _length(plan: Term, lengths: list[int]) -> int:
    return min(lengths) if plan.op == SHORTER else sum(lengths) or 1


def _independent(weights: Sequence[Syntax]) -> Syntax:
    weights = [weight for weight in weights if weight != SURE]
    if len(weights) < 2 or NEVER in weights:
        return laws.product(weights)
    return by(laws.INDEPENDENCE, conjoined("and", map(event_of, weights)), laws.product(weights))


def _complement(whole: Syntax, part: Syntax) -> Syntax:
    if part == NEVER:
        return whole
    denial = (event := event_of(part)) and node("not", event)
    return by(
        laws.COMPLEMENT,
        denial if whole == SURE else conjoined("and", [event_of(whole), denial]),
        laws.difference(whole, part),
    )
