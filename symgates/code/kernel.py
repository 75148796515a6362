"""The one description of a gate's computation, from which every target is printed.

A row of the table takes three steps: pick a row of each local table, fold the rows through the
diagram, and evaluate `results` over them. A `formula` gate has no fold, and a plain gate no results.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from symgates.algebra.calculi import Calculus
from symgates.algebra.printer import decimal_text
from symgates.algebra.relations import COMPARISONS, Relation, value_at
from symgates.algebra.semiring import Moves
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import (
    IF,
    LOCAL,
    MAX,
    MIN,
    NUMBER,
    ONE,
    PARAMETER,
    PRODUCT,
    SUM,
    ZERO,
    Term,
    fold,
    make,
    number,
    parameter,
    subterms,
)
from symgates.code.layers import Cut, cuts_of, in_table_order, moves_of
from symgates.derive.thresholds import reached
from symgates.model.gate import Event, Latent, Model

ROUNDING = Fraction(1, 10**12)  # a difference that float error alone may cause
_OPERANDS = 100  # compilers recurse over a longer chain


class Local(NamedTuple):
    """A latent variable's weights. The columns are its states, then any other events that results weigh."""

    latent: Latent
    rows: list[list[Term]]


@dataclass(frozen=True)
class Kernel:
    """The leaves of `results` are parameters, and LOCAL terms whose value is (layer, column).

    With `moves`, a result is 1 where a threshold raises the fold's entry to 1. Without, it is the entry.
    """

    calculus: Calculus
    locals: list[Local]
    moves: list[Moves]
    results: list[Term]
    cuts: list[Cut]

    @property
    def follows_parents(self) -> bool:
        """Whether the layers, leaks aside, are one for each parent and in their order."""
        parents = [it.latent.parent for it in self.locals if not it.latent.is_leak]
        return parents == list(range(len(parents)))


def describe(model: Model, calculus: Calculus, exact: bool) -> Kernel:
    """`calculus` is the gate's, or fixes its t-norm. Unless arithmetic is `exact`, ties allow for rounding."""
    order: Sequence[int] = range(len(model.latents))
    moves: list[Moves] = []
    if model.function is None:
        results = list(model.formula or ())
    else:
        function = in_table_order(model, model.function)
        order, moves = function.diagrams.order, moves_of(function)
        results = [reached(model, y) for y in range(model.output.size)] if model.threshold else []
        if model.threshold and model.threshold.count == "combinations" and not exact:
            results = [_past_ties(model, result) for result in results]
    columns = {
        it: {Event(it, (state,)): state for state in range(len(model.latents[it].values)) if moves}
        for it in order
    }
    layers = {latent: layer for layer, latent in enumerate(order)}

    def placed(term: Term, args: list[Term]) -> Term:
        if term.op == IF and args[0].op == args[1].op == NUMBER:
            return args[2] if COMPARISONS[term.value](args[0].value, args[1].value) else args[3]
        if term.op != LOCAL:
            return _regrouped(term, args)
        events = columns[term.value.latent]
        return make(LOCAL, (), (layers[term.value.latent], events.setdefault(term.value, len(events))))

    memo: dict[Term, Term] = {}
    results = [fold(result, placed, memo) for result in results]
    plain, tables = Algebra(model.calculus), []
    for place, events in columns.items():
        weights = [model.weights(event) for event in events or [Event(place, (0,))]]
        rows = [[_clamped(weight, plain) for weight in row] for row in zip(*weights, strict=True)]
        tables.append(Local(model.latents[place], rows))
    cuts = [] if results else list(cuts_of(model, [it.latent for it in tables], moves))
    return Kernel(calculus, tables, moves, results if moves else [_floored(it) for it in results], cuts)


def tolerant(assumption: Relation) -> Relation:
    """The test of an assumption, which 0.1 + 0.2 <= 0.3 passes. A lone number goes on the right."""
    left, op, right = assumption.ascending()
    rounded = any(it.args or (it.op == NUMBER and not decimal_text(it.value)) for it in (left, right))
    if rounded and op in ("<=", "=="):
        gaps = [make(SUM, pair, 1) for pair in ((left, right), (right, left))]
        return Relation(gaps[0] if op == "<=" else make(MAX, tuple(gaps)), "<=", number(ROUNDING))
    return Relation(right, op.replace("<", ">"), left) if left.op == NUMBER else Relation(left, op, right)


def float_tnorm(tnorm: Term) -> Term:
    """A t-norm with cases keeps its unit apart: 1 + 1e-18 > 1 fails in floats."""
    pair = (parameter("a"), parameter("b"))
    if tnorm.op != IF or tnorm.args[:2] == (make(MAX, pair), ONE):
        return tnorm
    return make(IF, (make(MAX, pair), ONE, make(MIN, pair), tnorm), "==")


def _floored(term: Term) -> Term:
    """0 at least, if rounding can take it lower. 1 - q is safe."""
    differences = (it for it in subterms([term]) if it.op == SUM and it.value < len(it.args))
    if all(len(it.args) == 2 and it.args[0] is ONE and it.args[1].op == PARAMETER for it in differences):
        return term
    return make(MAX, (ZERO, term))


def _clamped(weight: Term, plain: Algebra) -> Term:
    bounds = plain.order.bounds(weight) if weight.args else (0, 1)
    return _floored(weight) if bounds and bounds[1] <= 1 else make(MIN, (ONE, _floored(weight)))


def _regrouped(term: Term, args: list[Term]) -> Term:
    if term.op not in (SUM, PRODUCT) or len(args) <= _OPERANDS:
        return make(term.op, tuple(args), term.value)

    def grouped(parts: list[Term]) -> list[Term]:
        runs = [tuple(parts[start : start + _OPERANDS]) for start in range(0, len(parts), _OPERANDS)]
        return [make(term.op, it, len(it) if term.op == SUM else None) if it[1:] else it[0] for it in runs]

    split = term.value if term.op == SUM else len(args)
    first, rest = grouped(args[:split]), grouped(args[split:])
    return _regrouped(make(term.op, (), len(first) if term.op == SUM else None), first + rest)


def _past_ties(model: Model, result: Term) -> Term:
    """A joint weight has to exceed the leak by more than rounding: in floats, 0.1*0.1 > 0.01."""
    tnorm = model.calculus.tnorm
    assert tnorm is not None
    weights = (weight for latent in model.latents for row in latent.rows for weight in row)
    if tnorm.op == MIN and not any(weight.args for weight in weights):
        return result
    if tnorm.op != IF and value_at(tnorm, {"a": ROUNDING, "b": ROUNDING}) == 0:  # its error is absolute
        joint, leak, *outcomes = result.args
        return make(IF, (joint, make(SUM, (leak, number(ROUNDING)), 2), *outcomes), ">")

    def widened(term: Term, args: list[Term]) -> Term:
        if term.op == IF and args[1].op == LOCAL:
            args[1] = make(PRODUCT, (number(1 + ROUNDING), args[1]))
        return make(term.op, tuple(args), term.value)

    return fold(result, widened)
