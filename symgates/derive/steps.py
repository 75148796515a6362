"""The derivation of one entry: the engine's own operations, replayed one at a time with the law of each."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, product
from typing import NamedTuple

from symgates.algebra.semiring import Semiring
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import (
    IF,
    LOCAL,
    MAX,
    MIN,
    NUMBER,
    ONE,
    QUOTIENT,
    SUM,
    TNORM,
    ZERO,
    Term,
    make,
    number,
    operands,
)
from symgates.automaton.fold import backward
from symgates.automaton.function import Function
from symgates.derive.columns import evaluate, schedule
from symgates.derive.operations import FLATTEN, MINUS, MIX, PARITY, PLUS, SHORTER, TIMES, Operations
from symgates.derive.plans import plan_of
from symgates.derive.thresholds import reached
from symgates.errors import LimitError
from symgates.model.gate import Model

Paths = list[tuple[tuple[int, int], ...]]  # each has a state for some latent variables

_MOST_TERMS = 16
_LARGEST_PLAN = 1500

DEFINITION = "definition, with the terms that are 0 left out"


class Step(NamedTuple):
    """A term that equals the one before it, by `law`."""

    term: Term
    law: str


def derive_steps(model: Model, given: Sequence[int], y: int) -> list[Step]:
    entry = evaluate(model, [plan_of(model, y)], given)[0].values[0]
    if model.threshold:
        if evaluate(model, [reached(model, y)], given)[0].values[0] is ONE:
            return [
                Step(
                    entry, f"threshold: the count of {model.threshold.count} reaches {model.threshold.at[y]}"
                )
            ]
        model = replace(model, threshold=None)
    plan = plan_of(model, y)
    replay = _Replay(model, given, plan)
    steps = replay.definition(y)
    if steps[0].term is not replay.values[plan]:
        steps += replay.simplifications()
    else:
        del steps[1:]
    if replay.operations.is_entangled:
        steps.append(Step(replay.operations.shortened(replay.values[plan]), replay.rewriting_law()))
    steps.append(Step(entry, "the t-norm, written out" if model.calculus.overlaps else "arithmetic"))
    kept = steps[:1]
    for step in steps[1:]:
        if step.term is not kept[-1].term:
            kept[len(kept) - (step.law == kept[-1].law and len(kept) > 1) :] = [step]
    return kept


class _FewPaths(Semiring[Paths]):
    """Assignments, as far as one more than can be shown."""

    def __init__(self) -> None:
        self.zero, self.one = [], [()]

    def plus(self, *weights: Paths) -> Paths:
        return list(chain(*weights))[: _MOST_TERMS + 1]

    def times(self, *weights: Paths) -> Paths:
        return [sum(parts, ()) for parts in product(*weights)]


class _Replay:
    def __init__(self, model: Model, given: Sequence[int], plan: Term) -> None:
        self._model, self._plan = model, plan
        self._rows = [latent.rows[int(latent.row_at(given))] for latent in model.latents]
        self.operations = Operations(model)
        self._unassuming = Operations(replace(model, algebra=Algebra(model.calculus)))
        self._args = dict(schedule([plan]))
        self.values: dict[Term, Term] = {}
        for node, args in self._args.items():
            if node.op == LOCAL:
                self.values[node] = model.weight(
                    node.value, int(model.latents[node.value.latent].row_at(given))
                )
            else:
                self.values[node] = (
                    self.operations.of(node)(*map(self.values.__getitem__, args)) if args else node
                )
        for node, args in self._args.items():
            if node.op == SHORTER:  # only the form that the engine chose is derived
                self._args[node] = [next(arg for arg in args if self.values[arg] is self.values[node])]

    def definition(self, y: int) -> list[Step]:
        """The terms that remain, where they are few, and then the plan."""
        model, written = self._model, self._written({})
        if written.size > _LARGEST_PLAN:
            raise LimitError("the derivation is too long to show. Use a smaller n, or `formula` for all n.")
        if model.function is None:
            return [Step(written, "the formula, with the local weights put in")]
        terms = self._terms(model.function, y)
        regrouping = (
            "regrouping: overlaps do not change a maximum" if model.calculus.overlaps else "independence"
        )
        if not model.calculus.overlaps and any(node.op == MINUS for node in self._used()):
            regrouping = "complement, and independence"
        if any(node.op == PARITY for node in self._used()):
            regrouping = "parity: 1 - 2P multiplies under exclusive or"
        if terms is None:
            return [Step(written, f"definition, by {regrouping}")]
        return [Step(_raw(model.calculus.plus, terms, ZERO), DEFINITION), Step(written, regrouping)]

    def _terms(self, function: Function, y: int) -> list[Term] | None:
        """A product for each assignment that gives y and has no weight of 0, or None if they are many."""
        layers = function.layers
        rows: list[list[Paths]] = [
            [
                [] if weight is ZERO else [((layer.latent, z),)]
                for z, weight in enumerate(self._rows[layer.latent])
            ]
            for layer in layers
        ]
        ends: list[Paths] = [[()] if state == y else [] for state in range(self._model.output.size)]
        (paths,) = backward(_FewPaths(), layers, rows, ends)
        if len(paths) > _MOST_TERMS:
            return None
        times = self._model.calculus.times
        return [
            _raw(times, [self._rows[latent][z] for latent, z in path], ONE)
            for path in sorted(map(sorted, paths))
        ]

    def _used(self) -> list[Term]:
        """The nodes that the entry comes from, arguments first."""
        used = {self._plan}
        for node in reversed(self._args):
            if node in used:
                used.update(self._args[node])
        return [node for node in self._args if node in used]

    def simplifications(self) -> list[Step]:
        """From the leaves up. All the nodes that are ready for one law go in one step."""
        shown: dict[Term, Term] = {}
        stages = {node: self._stages(node) for node in self._used()}
        steps = []
        while stages:
            ready = [node for node in stages if not any(arg in stages for arg in self._args[node])]
            law = stages[ready[0]][0].law
            for node in ready:
                if stages[node][0].law in (law, ""):
                    shown[node] = stages[node].pop(0).term
                    if not stages[node]:
                        del stages[node]
            steps += [Step(self._written(shown), law)] if law else []
        return steps

    def _stages(self, node: Term) -> list[Step]:
        """How one node comes to its value, once its arguments have come to theirs."""
        algebra, value = self._model.algebra, self.values[node]
        args = [self.values[arg] for arg in self._args[node]]
        if node.op == LOCAL:
            weights = self._weights(node)
            whole = algebra.plus(ZERO, *weights)
            law = "normalisation" if whole is ONE else self._law(PLUS, weights, whole)
            stages = [Step(whole, law if whole is not self._raw(node, args) else "")]
            if value is not whole:
                covered = Algebra(algebra.calculus)
                rival = covered.plus(ZERO, *(self._rows[node.value.latent][z] for z in node.value.unless))
                plain = covered.order.below(covered.plus(ZERO, *weights), rival)
                law = (
                    "normalisation"
                    if value is ONE
                    else "absorption by a wider term"
                    if plain
                    else "assumption"
                )
                stages.append(Step(value, law))
            return stages
        if value is self._raw(node, args):
            return [Step(value, "")]
        if node.op != MIX:
            return [Step(value, self._law(node.op, args, value, node))]
        pairs = list(zip(args[::2], args[1::2], strict=True))
        products = [algebra.times(*pair) for pair in pairs]
        changed = [
            (pair, term)
            for pair, term in zip(pairs, products, strict=True)
            if term is not _raw(algebra.calculus.times, pair, ONE)
        ]
        stages = (
            [Step(_raw(algebra.calculus.plus, products, ZERO), self._law(TIMES, *changed[0]))]
            if changed
            else []
        )
        merged = len(set(args[1::2])) < len(pairs) and ZERO not in products
        return [*stages, Step(value, "common factor" if merged else self._law(PLUS, products, value))]

    def _law(self, op: str, args: Sequence[Term], value: Term, node: Term | None = None) -> str:
        calculus = self._model.calculus
        assumes = calculus.overlaps and self._model.algebra.assumptions and op not in (IF, TNORM)
        if assumes and self._unassuming.of(node or make(op))(*args) is not value:
            return "assumption"
        if op == FLATTEN:
            return self.rewriting_law()
        op = {PLUS: calculus.plus, TIMES: calculus.times}.get(op, op)
        if ZERO in args:
            return "a weight of 0"
        if ONE in args and op not in (SUM, MINUS, PARITY, QUOTIENT):
            return "normalisation: no degree exceeds 1" if op == MAX else "1 is the unit"
        if all(arg.op == NUMBER for arg in args) or op in (PARITY, QUOTIENT, IF):
            return "arithmetic"
        if op in (SUM, MINUS):
            return "complement" if ONE in (value, args[0]) else "like terms"
        dropped = {operand for arg in args for operand in operands(op, arg)} - set(operands(op, value))
        repeated = len(set(args)) < len(args)
        return "absorption" if op in (MAX, MIN) and (dropped or repeated) else "reordering"

    def rewriting_law(self) -> str:
        if not self._model.calculus.overlaps:
            return "expansion, and like terms"
        return "distributivity, and absorption" + " under the assumptions" * bool(
            self._model.algebra.assumptions
        )

    def _weights(self, node: Term) -> list[Term]:
        return [self._rows[node.value.latent][z] for z in node.value.states]

    def _written(self, shown: dict[Term, Term]) -> Term:
        """The plan over the local weights, with the nodes in `shown` at the form that they have reached."""
        memo = dict(shown)
        for node in self._used():
            if node not in memo:
                memo[node] = self._raw(node, [memo[arg] for arg in self._args[node]])
        return memo[self._plan]

    def _raw(self, node: Term, args: Sequence[Term]) -> Term:
        """A node as a term, with nothing simplified."""
        plus, times = self._model.calculus.plus, self._model.calculus.times
        if node.op in (LOCAL, PLUS):
            return _raw(plus, self._weights(node) if node.op == LOCAL else args, ZERO)
        if node.op == MIX:
            return _raw(plus, [_raw(times, args[k : k + 2], ONE) for k in range(0, len(args), 2)], ZERO)
        if node.op in (TIMES, SHORTER, FLATTEN):
            return _raw(times, args, ONE)
        if node.op == MINUS:
            return make(SUM, tuple(args), 1)
        if node.op == PARITY:
            return make(QUOTIENT, (make(SUM, (ONE, args[0]), 2 if node.value else 1), number(2)))
        return make(node.op, tuple(args), node.value)


def _raw(op: str, args: Sequence[Term], unit: Term) -> Term:
    if len(args) < 2:
        return args[0] if args else unit
    return make(op, tuple(args), len(args) if op == SUM else None)
