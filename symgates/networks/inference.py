"""Joints, marginals and posteriors, in closed form or in numbers."""

import decimal
import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from symgates.algebra.calculi import Conditioning
from symgates.algebra.expansion import is_zero
from symgates.algebra.relations import Relation
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import ONE, ZERO, Term, number
from symgates.decide.procedure import PROVED, decide
from symgates.errors import InputError, LimitError, listed
from symgates.model.gate import Model
from symgates.model.network import Factor, Net, Node, Question, ancestry
from symgates.networks import domains
from symgates.networks.elimination import Elimination, Schedule, schedule
from symgates.networks.forms import Forms, forms_for
from symgates.networks.gates import FEW_ROWS, chained, closed_tables, ranks_of, tabulated
from symgates.networks.rounding import DIGITS
from symgates.networks.unread import require_read

ANSWER_ENTRIES = 2**16
_SMALL_TABLE = 64  # up to this size, decimals are as quick as floats and need no second attempt
_COMPARISON_SECONDS = 2.0
_ROUNDING = decimal.Context(prec=DIGITS, Emin=decimal.MIN_EMIN)
_JOINT = "Use --joint (joint=True) for the weights together with the evidence."

Found = TypeVar("Found")
Weight = Term | Decimal  # a decimal is rounded, and a term exact


class Task(NamedTuple):
    """The nodes and further tables to multiply, the states to fix in them, and the sizes of the targets."""

    question: Question
    nodes: list[Node]
    tables: list[Factor]
    evidence: dict[str, int]
    keep: dict[str, int]


class Inference:
    """Answers questions about one network, and keeps the chains of its gates between them."""

    def __init__(self, net: Net) -> None:
        self.net = net
        self._chains: dict[str, list[Factor]] = {}
        self._places = {name: place for place, name in enumerate(net.nodes)}
        self._certain = {name: 0 for name, variable in net.variables.items() if variable.size == 1}

    def answer(self, question: Question, joint: bool = False, exact: bool = False) -> list[Weight]:
        """A weight for each state of the targets, the last varying fastest, or the one of a proposition."""
        calculus, conditioned = self.net.calculus, self.conditions(question, joint)
        task = self.task(question)
        wanted = slice(1 if question.claim else 0, None)
        is_numeric = all(part.is_numeric for parts in (task.nodes, task.tables) for part in parts)
        if calculus.takes_tnorm or not is_numeric:
            return [*self._symbolic(task, conditioned, wanted)]
        return list(map(number if exact else to_digits, self._numeric(task, conditioned, exact)[wanted]))

    def conditions(self, question: Question, joint: bool) -> bool:
        """Whether the answer is a posterior. One that the network does not settle is refused."""
        calculus, conditioned = self.net.calculus, bool(question.evidence) and not joint
        require_read(self.net, question, conditioned)
        if conditioned and calculus.conditioning is None:
            raise InputError(
                "possibilities are conditioned under max-min and max-product, and not under "
                f"{calculus.name}. {_JOINT}"
            )
        return conditioned

    def task(self, question: Question) -> Task:
        keep = {target.name: target.size for target in question.targets}
        if math.prod(keep.values()) > ANSWER_ENTRIES:
            raise LimitError(f"the answer would pass the limit of {ANSWER_ENTRIES:,} entries. Ask for less.")
        evidence = self._certain | dict(question.evidence)
        tables = [self.net.joint] if self.net.joint else []
        for name in [name for name in keep if name in evidence]:  # a target has to keep its axis
            state = evidence.pop(name)
            tables.append(Factor.of([name], [ONE if k == state else ZERO for k in range(keep[name])]))
        # Only ancestors matter: any other node sums to 1 in every calculus.
        propositions = [node for node in question.propositions if node.name in keep or node.name in evidence]
        asked = [*keep, *question.evidence, *(parent for node in propositions for parent in node.parents)]
        names = ancestry(self.net.parents, [name for name in asked if name in self._places])
        nodes = [self.net.nodes[name] for name in sorted(names, key=self._places.__getitem__)]
        return Task(question, nodes + propositions, tables, evidence, keep)

    @cached_property
    def _ranks(self) -> dict[str, int]:
        return ranks_of(self.net)

    def node_tables(self, node: Node, evidence: Mapping[str, int]) -> list[Factor]:
        gate = node.definition
        if not isinstance(gate, Model):
            return [gate]
        if not gate.is_plain:
            if gate.row_count > FEW_ROWS:
                return [tabulated(gate, evidence)]
            return [gate.remember("whole table", lambda: tabulated(gate, {}))]
        if node.name not in self.net.nodes:
            return chained(gate, self._ranks)
        if node.name not in self._chains:
            self._chains[node.name] = chained(gate, self._ranks)
        return self._chains[node.name]

    def tables(self, task: Task) -> list[Factor]:
        return task.tables + [table for node in task.nodes for table in self.node_tables(node, task.evidence)]

    def _numeric(self, task: Task, conditioned: bool, exact: bool) -> list[Any]:
        tables = self.tables(task)
        plan = schedule(tables, task.evidence, task.keep)

        def run(domain: domains.Domain) -> list[Any]:
            done = Elimination(tables, task.evidence, plan, domain)
            return (
                self.conditioned(done, task.question, domain)
                if conditioned
                else list(done.scaled(done.weights))
            )

        return self.in_numbers(run, plan, exact)

    def conditioned(self, done: Elimination, question: Question, domain: domains.Domain) -> list[Any]:
        if done.is_impossible:
            raise impossible(question)
        if self.net.calculus.conditioning is Conditioning.QUOTIENT:  # the constants cancel
            return list(domain.divided(done.weights, domain.total(done.weights)))
        joint = done.scaled(done.weights)
        return list(np.where(joint == domain.total(joint), 1, joint))

    def in_numbers(
        self,
        run: Callable[[domains.Domain], Found],
        plan: Schedule,
        exact: bool,
        prefers_floats: bool = False,
    ) -> Found:
        """What `run` finds in the quickest kind of number that is safe."""
        calculus = self.net.calculus
        if exact or not calculus.multiplies:  # ties decide a min-based posterior, so nothing may round
            return run(domains.Domain(calculus))
        if prefers_floats or plan.largest > _SMALL_TABLE:
            with suppress(FloatingPointError), np.errstate(under="raise", over="raise"):
                return run(domains.Floats(calculus))
        with decimal.localcontext(domains.WIDE_RANGE):
            return run(domains.Decimals(calculus))

    def _closed(self, task: Task, forms: Forms) -> tuple[list[Term], list[Term]]:
        _, nodes, tables, evidence, keep = task
        tables = tables + closed_tables(nodes, self.net.variables, evidence, keep, forms, self._ranks)
        done = Elimination(tables, evidence, schedule(tables, evidence, keep), domains.Terms(forms))
        return list(done.weights), done.constants

    def _evidence(self, question: Question, forms: Forms) -> Term:
        return forms.algebra.times(ONE, *self._closed(self.task(replace(question, targets=())), forms)[1])

    def _symbolic(self, task: Task, conditioned: bool, wanted: slice) -> list[Term]:
        algebra = Algebra(self.net.calculus, self.net.algebra.assumptions)  # its memos end with the query
        forms = forms_for(algebra)
        weights, constants = self._closed(task, forms)
        if conditioned and (all(map(_vanishes, weights)) or any(map(_vanishes, constants))):
            raise impossible(task.question)
        scale = algebra.times(ONE, *constants)
        if conditioned and algebra.calculus.conditioning is Conditioning.QUOTIENT:
            return forms.normalised(weights, scale, lambda: self._evidence(task.question, forms))[wanted]
        weights = [algebra.times(scale, weight) for weight in weights]
        if not task.question.evidence:
            return forms.distribution(weights)[wanted]
        weights = list(map(forms.finished, weights))
        if not conditioned:
            return weights[wanted]
        whole = forms.finished(algebra.plus(*weights))
        return [self._min_conditioned(weight, whole) for weight in weights[wanted]]

    def _min_conditioned(self, weight: Term, total: Term) -> Term:
        """1 where the weight reaches that of the evidence, and otherwise the weight itself."""
        if weight is total or weight is ZERO or total is ONE:
            return ONE if weight is total else weight
        for op, result in ((">=", ONE), ("<", weight)):
            if decide(Relation(weight, op, total), self.net.algebra, _COMPARISON_SECONDS).verdict == PROVED:
                return result
        raise InputError(
            "this min-based posterior has no closed form, as it turns on which joint weight is the largest. "
            f"{_JOINT} Or order the network's own parameters strictly with --assume, or give them values with --set."
        )


def impossible(question: Question) -> InputError:
    facts = [
        fact if isinstance(fact, str) else f"{fact[0].name}={fact[0].states[fact[1]]}"
        for fact in question.given
    ]
    return InputError(
        f"the evidence {listed(facts)} is impossible: its weight is 0, so nothing can be conditioned "
        "on it. Remove or correct an observation."
    )


def _vanishes(weight: Term) -> bool:
    return weight is ZERO or (weight.size < 600 and is_zero(weight, 2000))


def to_digits(value: Any) -> Decimal:
    return _ROUNDING.normalize(domains.as_decimal(value))
