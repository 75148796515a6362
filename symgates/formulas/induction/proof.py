"""Prove a formula for every n.

Let A_s be the weight of the assignments that leave the gate's automaton in state s. The invariant says
that each big operator of the formula is a fixed combination of the A_s. Its coefficients are guessed by
running the operator on certain causes; the proof is that the decision procedure then settles the base, the
step, and that the invariant turns the formula into the definition.
"""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from symgates.algebra.relations import Relation
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import ONE, ZERO, Term, parameter
from symgates.automaton.accumulators import Automaton, State, reachable
from symgates.automaton.fold import Layer, forward
from symgates.decide.procedure import PROVED, decide
from symgates.errors import InputError
from symgates.formulas.induction.operators import (
    Operator,
    event_weights,
    next_weights,
    operator_of,
    with_lower,
)
from symgates.formulas.laws import SURE
from symgates.formulas.recurrence import outcomes
from symgates.formulas.sums import form_of, shifted
from symgates.formulas.trees import loop, with_value
from symgates.model.gate import Model
from symgates.notation.meaning import Reader
from symgates.notation.segments import NoPattern, Segment, substituted
from symgates.notation.syntax import Syntax, call, literal, named, node, rewritten, walk
from symgates.read.definition import event_weight

_SECONDS = 5.0
_MOST_CASES = 3000


class Case(NamedTuple):
    """Assignments that leave the automaton in the state at place `reached`, and give the operators these `marks`.

    The marks are for operators that tell more assignments apart than f does.
    """

    reached: int
    totals: State
    marks: tuple[Term, ...]


class Hypothesis(NamedTuple):
    """One big operator: its symbol, its recurrence, and the invariant with its base and step."""

    symbol: Term
    start: Term
    recurrence: Term
    invariant: Relation
    base: Relation
    step: Relation


class Induction(NamedTuple):
    """The induction on the length of one segment, from `segment.least` on."""

    segment: Segment
    row: list[Term]  # the weights of the next cause
    cases: Mapping[Term, Case]  # by the symbol for their weight
    hypotheses: Mapping[Operator, Hypothesis]


class Conclusion(NamedTuple):
    """For one state of Y: the formula in the operators' symbols, and the claim that it is the definition."""

    formula: Term
    claim: Relation


class Proof(NamedTuple):
    inductions: list[Induction]
    fixed: Mapping[int, list[Term]]  # the symbols for the row of each fixed latent variable
    conclusions: Mapping[int, Conclusion]  # by the place of the state


def prove_formula(
    automaton: Automaton, model: Model, formulas: Mapping[int, Syntax], algebra: Algebra
) -> Proof:
    """That the formulas for the states of Y at these places are right for all normalised rows, or `NoPattern`."""
    if automaton.obstacle:
        raise NoPattern(automaton.obstacle)
    try:
        return _Prover(automaton, model, algebra).proof(formulas)
    except InputError as error:
        raise NoPattern("the formula uses n, a position or a parameter outside its big operators") from error


def _require_few_cases(widths: Sequence[int]) -> None:
    if math.prod(widths) > _MOST_CASES:
        raise NoPattern("its accumulators and fixed parents have too many joint states")


def _counted_down(tree: Syntax) -> Syntax:
    """Subsets of n - c members or more, by how many they leave out."""
    match tree:
        case Syntax("generator", (item, Syntax("for", (span,), name), Syntax("filter", (test,)), sets)) if (
            (test.kind, test.text[:1], sets.args[0].text) == ("compare", ">", "subsets")
            and span == call("range", shifted(named("n"), 1))
            and test.args[0] == named(name)
            and (short := form_of(node("+", named("n"), node("neg", test.args[1])))).keys() == {SURE}
            and short[SURE].denominator == 1
        ):
            sizes = loop(named(name), call("range", literal(short[SURE] + (test.text == ">="))))
            size = node("+", named("n"), node("neg", named(name)))
            return node("generator", with_value(item, name, size), sizes, with_value(sets, name, size))
    return tree


def _outermost(tree: Syntax) -> list[Syntax]:
    return [tree] if tree.kind == "big" else [big for arg in tree.args for big in _outermost(arg)]


def _symbols(letter: str, first: int) -> Iterator[Term]:
    return (parameter(f"{letter}{number}") for number in itertools.count(first))


def _equations(lefts: Sequence[Term], rights: Sequence[Term]) -> list[Relation]:
    return [Relation(left, "==", right) for left, right in zip(lefts, rights, strict=True)]


class _Prover:
    def __init__(self, automaton: Automaton, model: Model, algebra: Algebra) -> None:
        self._automaton, self._model, self._algebra = automaton, model, algebra
        self._case_symbols, self._operator_symbols = _symbols("A", 0), _symbols("B", 1)

    def proof(self, formulas: Mapping[int, Syntax]) -> Proof:
        shape, algebra = self._automaton.shape, self._algebra
        ys = [self._model.y_values[place] for place in formulas]
        trees = [
            shape.expand(rewritten(own, _counted_down), y)
            for own, y in zip(formulas.values(), ys, strict=True)
        ]
        if any(part.kind == "name" for tree in trees for part in walk(tree)):
            raise NoPattern("the formula names parameters")
        operators = {big: operator_of(big, algebra) for tree in trees for big in _outermost(tree)}
        inductions = [self._induction(segment, list(operators.values())) for segment in shape.segments]
        fixed = {
            place: [parameter(f"u{z}_{k}" if len(shape.fixed) > 1 else f"u{z}") for z in range(len(values))]
            for k, (place, values) in enumerate(shape.fixed.items(), 1)
        }
        rows = [*(list(induction.cases) for induction in inductions), *fixed.values()]
        _require_few_cases(list(map(len, rows)))
        definition = self._definition(inductions, fixed)
        hypotheses = {operator: own for each in inductions for operator, own in each.hypotheses.items()}
        names = {big: named(hypotheses[operator].symbol.value) for big, operator in operators.items()}
        invariants = {own.symbol: own.invariant.right for own in hypotheses.values()}
        reader = Reader(algebra, weigh=partial(event_weight, values=shape.fixed))
        conclusions = []
        for tree, y in zip(trees, ys, strict=True):
            formula = reader.build(substituted(tree, names))  # unsimplified, as a B need not lie in [0, 1]
            weights = event_weights(formula, fixed, algebra)
            claim = Relation(algebra.rebuild(formula, weights | invariants), "==", definition.get(y, ZERO))
            self._settle(claim, rows, "the last step, from the invariant to the definition,")
            conclusions.append(Conclusion(algebra.rebuild(formula, weights), claim))
        return Proof(inductions, fixed, dict(zip(formulas, conclusions, strict=True)))

    def _induction(self, segment: Segment, used: list[Operator]) -> Induction:
        algebra, row, (states, moves) = self._algebra, next_weights(segment), self._automaton.tracks[segment]
        own = [operator for operator in used if operator.segment == segment]
        operators = with_lower([*own, Operator(segment, ONE)])  # the empty product keeps the A_s normalised
        certain = [[ONE if other is weight else ZERO for other in row] for weight in row]

        def stepped(values: Sequence[Term], weights: Sequence[Term]) -> tuple[Term, ...]:
            before = dict(zip(operators, values, strict=True))
            return tuple(operator.step(before, weights, algebra) for operator in operators)

        def advance(case: Case) -> list[Case]:
            return [
                Case(k, states[k], stepped(case.marks, sure))
                for k, sure in zip(moves[case.reached], certain, strict=True)
            ]

        def combined(cases: Sequence[Case], weights: Sequence[Term]) -> list[Term]:
            """What the invariant makes of each operator, where the cases have these weights."""
            marks = zip(*(case.marks for case in cases), strict=True)
            return [algebra.plus(ZERO, *map(algebra.times, own, weights)) for own in marks]

        empty = Case(0, states[0], tuple(operator.start for operator in operators))
        firsts = advance(empty) if segment.least else [empty]
        cases, case_moves = reachable(firsts, advance)
        named_cases = {next(self._case_symbols): case for case in cases}
        weights = list(named_cases)
        symbols = [next(self._operator_symbols) for _ in operators]
        invariants = combined(cases, weights)
        following = forward(algebra, [Layer(segment.place, case_moves)], [row], weights)
        base = (stepped(empty.marks, row), combined(firsts, row)) if segment.least else (empty.marks,) * 2
        step = (stepped(invariants, row), combined(cases, following))
        equations = [_equations(symbols, invariants), _equations(*base), _equations(*step)]
        for claims, what in zip(equations[1:], ("base", "step"), strict=True):
            for claim in claims:
                self._settle(claim, [row], f"the {what} of the induction")
        hypotheses = map(Hypothesis, symbols, empty.marks, stepped(symbols, row), *equations)
        return Induction(segment, row, named_cases, dict(zip(operators, hypotheses, strict=True)))

    def _definition(self, inductions: list[Induction], fixed: Mapping[int, list[Term]]) -> dict[object, Term]:
        """The weight of each value of f, in the A_s and the rows of the fixed latent variables."""
        rows = dict(fixed)
        for segment, _, cases, _ in inductions:
            rows[segment.place] = [
                self._algebra.plus(ZERO, *(weight for weight, case in cases.items() if case.reached == state))
                for state in range(self._automaton.output.widths[segment.place])
            ]
        weights = outcomes(self._automaton.output, rows, self._algebra)
        if weights.keys() - set(self._model.y_values):
            raise NoPattern(f"for some other n, combine leaves the states of {self._model.output.name}")
        return weights

    def _settle(self, claim: Relation, rows: Sequence[Sequence[Term]], what: str) -> None:
        """Prove a claim for all normalised `rows` of symbols."""
        if claim.left is claim.right:
            return
        algebra, present = self._algebra, set(map(parameter, claim.parameters()))
        rows = [row for row in rows if present.intersection(row)]
        for cases in itertools.product(*map(algebra.calculus.normalisations, rows)):
            replacements = {symbol: value for own, _ in cases for symbol, value in own.items()}
            stronger = algebra.assuming(*(relation for _, assumed in cases for relation in assumed))
            restated = claim.map(partial(algebra.rebuild, replacements=replacements)).map(algebra.spell)
            if decide(restated, stronger, _SECONDS).verdict != PROVED:
                raise NoPattern(f"{what} does not go through")
