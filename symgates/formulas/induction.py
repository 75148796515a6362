"""Prove a formula for every n.

Let A_s be the weight of the assignments that leave the gate's accumulators in state s. The invariant says
that each big operator of the formula is a fixed combination of the A_s. Its coefficients are guessed by
running the operator on certain causes; the proof is that the decision procedure then settles the base, the
step, and that the invariant turns the formula into the definition.
"""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from symgates.algebra.relations import Relation
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import ONE, ZERO, Term, parameter
from symgates.decide.procedure import PROVED, decide
from symgates.errors import InputError
from symgates.formulas.accumulators import UNBOUNDED, State, reachable
from symgates.formulas.expansion import NoPattern, Segment
from symgates.formulas.machine import MOST_CASES, Machine, substituted
from symgates.formulas.operators import Operator, next_weights, operator_of, with_lower, with_rows
from symgates.notation.meaning import Reader
from symgates.notation.syntax import Syntax, walk
from symgates.read.definition import event_weight

_SECONDS = 5.0

Rows = Sequence[Sequence[Term]]  # symbols that form normalised rows


class Hypothesis(NamedTuple):
    """One big operator: its symbol, its recurrence, and the invariant with its base and step."""

    symbol: Term
    start: Term
    recurrence: Term
    invariant: Term
    base: Relation
    step: Relation


@dataclass(frozen=True)
class Induction:
    """The induction on the length of one segment, from `segment.least` on."""

    segment: Segment
    states: list[tuple[Term, State]]
    marks: list[tuple[Term, ...]]  # for each state, what the operators come to on its assignments
    hypotheses: Mapping[Operator, Hypothesis]


class Conclusion(NamedTuple):
    """For one state of Y: the formula in the operators' symbols, and the claim that it is the definition."""

    formula: Term
    claim: Relation


@dataclass(frozen=True)
class Proof:
    inductions: list[Induction]
    fixed: Mapping[int, list[Term]]  # the symbols for the row of each fixed latent variable
    conclusions: list[Conclusion]


def prove_formula(machine: Machine, texts: Sequence[str], algebra: Algebra) -> Proof:
    """The proof that the formula for each state of Y is right for all normalised rows, or `NoPattern`."""
    shape = machine.shape
    if not machine.is_finite:
        raise NoPattern(UNBOUNDED)
    try:
        trees = [shape.expand(text, y) for text, y in zip(texts, shape.model.y_values, strict=True)]
        bigs = dict.fromkeys(big for tree in trees for big in _outermost(tree))
        operators = {big: operator_of(big, algebra) for big in bigs}
        numbers = itertools.count(1), itertools.count(0)
        inductions = [
            _induction(
                machine,
                segment,
                [it for it in operators.values() if it.segment == segment],
                algebra,
                *numbers,
            )
            for segment in shape.segments
        ]
        return _concluded(machine, trees, operators, inductions, algebra)
    except InputError as error:
        raise NoPattern("the formula uses n, a position or a parameter outside its big operators") from error


def _outermost(tree: Syntax) -> list[Syntax]:
    return [tree] if tree.kind == "big" else [big for arg in tree.args for big in _outermost(arg)]


def _induction(
    machine: Machine,
    segment: Segment,
    used: list[Operator],
    algebra: Algebra,
    operator_numbers: Iterator[int],
    state_numbers: Iterator[int],
) -> Induction:
    operators = with_lower([*used, Operator(segment, ONE)])  # the empty product keeps the A_s normalised
    row = next_weights(segment)
    certain = [[ONE if it is weight else ZERO for it in row] for weight in row]

    # A state also holds what the operators come to on certain causes, in case they tell more apart than f does.
    def advance(state: tuple[State, tuple[Term, ...]], z: int) -> tuple[State, tuple[Term, ...]]:
        values = dict(zip(operators, state[1], strict=True))
        return machine.step(segment, state[0], z), tuple(
            it.step(values, certain[z], algebra) for it in operators
        )

    empty = (machine.start(segment), tuple(it.start for it in operators))
    firsts = [advance(empty, z) for z in range(len(row))]
    states = sorted(reachable(firsts if segment.least else [empty], advance, len(row)), key=lambda it: it[0])
    symbols = [parameter(f"A{next(state_numbers)}") for _ in states]
    moves = [
        (advance(state, z), algebra.times(a, w))
        for state, a in zip(states, symbols, strict=True)
        for z, w in enumerate(row)
    ]

    def combination(k: int, weights: Sequence[tuple[tuple[State, tuple[Term, ...]], Term]]) -> Term:
        return algebra.plus(ZERO, *(algebra.times(state[1][k], weight) for state, weight in weights))

    own = {it: parameter(f"B{next(operator_numbers)}") for it in operators}
    invariants = {
        it: combination(k, list(zip(states, symbols, strict=True))) for k, it in enumerate(operators)
    }
    starts = {it: it.start for it in operators}
    hypotheses = {}
    for k, it in enumerate(operators):
        base = Relation(it.start, "==", combination(k, [(empty, ONE)]))
        if segment.least:
            base = Relation(
                it.step(starts, row, algebra), "==", combination(k, list(zip(firsts, row, strict=True)))
            )
        step = Relation(it.step(invariants, row, algebra), "==", combination(k, moves))
        _settle(base, [row], algebra, "the base of the induction")
        _settle(step, [row], algebra, "the step of the induction")
        hypotheses[it] = Hypothesis(own[it], it.start, it.step(own, row, algebra), invariants[it], base, step)
    described = [(symbol, state[0]) for symbol, state in zip(symbols, states, strict=True)]
    return Induction(segment, described, [state[1] for state in states], hypotheses)


def _concluded(
    machine: Machine,
    trees: list[Syntax],
    operators: Mapping[Syntax, Operator],
    inductions: list[Induction],
    algebra: Algebra,
) -> Proof:
    shape = machine.shape
    fixed = {
        place: [parameter(f"u{z}_{k}" if len(shape.fixed) > 1 else f"u{z}") for z in range(len(it.values))]
        for k, (place, it) in enumerate(shape.fixed.items(), 1)
    }
    rows = [*([symbol for symbol, _ in it.states] for it in inductions), *fixed.values()]
    if math.prod(map(len, rows)) > MOST_CASES:
        raise NoPattern("its accumulators and fixed parents have too many joint states")
    terms: dict[object, list[Term]] = {}
    for choice in itertools.product(*(range(len(row)) for row in rows)):
        states = [it.states[k][1] for it, k in zip(inductions, choice, strict=False)]
        value = machine.outcome(states, dict(zip(fixed, choice[len(inductions) :], strict=True)))
        terms.setdefault(value, []).append(
            algebra.times(ONE, *(row[k] for row, k in zip(rows, choice, strict=True)))
        )
    if set(terms) - set(shape.model.y_values):
        raise NoPattern(f"for some other n, combine leaves the states of {shape.model.output.name}")
    hypotheses = {operator: it for induction in inductions for operator, it in induction.hypotheses.items()}
    names = {big: Syntax("name", text=hypotheses[it].symbol.value) for big, it in operators.items()}
    bound = {it.symbol.value: it.symbol for it in hypotheses.values()}
    reader = Reader(algebra, (), bound, weigh=lambda event: event_weight(event, shape.fixed))
    conclusions = []
    for tree, y in zip(trees, shape.model.y_values, strict=True):
        if any(it.kind == "name" for it in walk(tree)):
            raise NoPattern("the formula names parameters")
        formula = reader.build(substituted(tree, names))
        left = with_rows(formula, fixed, algebra, {it.symbol: it.invariant for it in hypotheses.values()})
        claim = Relation(left, "==", algebra.plus(ZERO, *terms.get(y, [])))
        _settle(claim, rows, algebra, "the last step, from the invariant to the definition,")
        conclusions.append(Conclusion(with_rows(formula, fixed, algebra), claim))
    return Proof(inductions, fixed, conclusions)


def _settle(claim: Relation, rows: Rows, algebra: Algebra, what: str) -> None:
    """Prove a claim for all normalised `rows`: one weight is 1 under max, and they sum to 1 under sum."""
    if claim.left is claim.right:
        return
    present = {parameter(name) for name in claim.parameters()}
    rows = [row for row in rows if present & set(row)]
    for cases in itertools.product(*map(algebra.calculus.normalisations, rows)):
        replacements = {symbol: value for own, _ in cases for symbol, value in own.items()}
        stronger = algebra.assuming(*(relation for _, assumed in cases for relation in assumed))
        restated = claim.map(partial(algebra.rebuild, replacements=replacements)).map(algebra.spell)
        if decide(restated, stronger, _SECONDS).verdict != PROVED:
            raise NoPattern(f"{what} does not go through")
