"""Joints, marginals and posteriors, in closed form or in numbers."""

import decimal
import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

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
from symgates.networks.elimination import eliminate, schedule
from symgates.networks.forms import Forms, forms_for
from symgates.networks.gates import chained, closed_tables, ranks_of, tabulated

ANSWER_ENTRIES = 2**16
DIGITS = 12
_SMALL_TABLE = 64  # up to this size, decimals are as quick as floats and need no second attempt
_COMPARISON_SECONDS = 2.0
_ROUNDING = decimal.Context(prec=DIGITS, Emin=decimal.MIN_EMIN)
_JOINT = "Use --joint (joint=True) for the weights together with the evidence."

Weight = Term | Decimal  # a decimal is rounded, and a term exact


class _Reduction(NamedTuple):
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
        calculus = self.net.calculus
        conditioned = bool(question.evidence) and not joint
        if conditioned and calculus.conditioning is None:
            raise InputError(
                "possibilities are conditioned under max-min and max-product, and not under "
                f"{calculus.name}. {_JOINT}"
            )
        task = self._task(question)
        wanted = slice(1 if question.claim else 0, None)
        is_numeric = all(part.is_numeric for parts in (task.nodes, task.tables) for part in parts)
        if calculus.takes_tnorm or not is_numeric:
            return [*self._symbolic(task, conditioned, wanted)]
        return list(map(number if exact else _rounded, self._numeric(task, conditioned, exact)[wanted]))

    def _task(self, question: Question) -> _Reduction:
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
        return _Reduction(question, nodes + propositions, tables, evidence, keep)

    @cached_property
    def _ranks(self) -> dict[str, int]:
        return ranks_of(self.net)

    def _tables(self, node: Node, evidence: Mapping[str, int]) -> list[Factor]:
        gate = node.definition
        if not isinstance(gate, Model):
            return [gate]
        if not gate.is_plain:
            return [tabulated(gate, evidence)]
        if node.name not in self.net.nodes:
            return chained(gate, self._ranks)
        if node.name not in self._chains:
            self._chains[node.name] = chained(gate, self._ranks)
        return self._chains[node.name]

    def _numeric(self, task: _Reduction, conditioned: bool, exact: bool) -> list[Any]:
        calculus = self.net.calculus
        tables = task.tables + [table for node in task.nodes for table in self._tables(node, task.evidence)]
        plan = schedule(tables, task.evidence, task.keep)

        def run(domain: domains.Domain) -> list[Any]:
            weights, constants = eliminate(tables, task.evidence, plan, domain)
            if conditioned and not (any(weights) and all(constants)):
                raise _impossible(task.question)
            joint: Any = np.array(weights, domain.dtype)
            if conditioned and calculus.conditioning is Conditioning.QUOTIENT:  # the constants cancel
                return list(joint / (Fraction(domain.total(joint)) if exact else domain.total(joint)))
            joint = domain.times(*np.array(constants, domain.dtype)[:, None], joint)
            return list(np.where(joint == domain.total(joint), 1, joint) if conditioned else joint)

        if exact or not calculus.multiplies:  # ties decide a min-based posterior, so nothing may round
            return run(domains.Domain(calculus))
        if plan.largest > _SMALL_TABLE:
            with suppress(FloatingPointError), np.errstate(under="raise"):
                return run(domains.Floats(calculus))
        with decimal.localcontext(domains.WIDE_RANGE):
            return run(domains.Decimals(calculus))

    def _closed(self, task: _Reduction, forms: Forms) -> tuple[list[Term], list[Term]]:
        _, nodes, tables, evidence, keep = task
        tables = tables + closed_tables(nodes, self.net.variables, evidence, keep, forms, self._ranks)
        return eliminate(tables, evidence, schedule(tables, evidence, keep), domains.Terms(forms))

    def _evidence(self, question: Question, forms: Forms) -> Term:
        return forms.algebra.times(ONE, *self._closed(self._task(replace(question, targets=())), forms)[1])

    def _symbolic(self, task: _Reduction, conditioned: bool, wanted: slice) -> list[Term]:
        algebra = Algebra(self.net.calculus, self.net.algebra.assumptions)  # its memos end with the query
        forms = forms_for(algebra)
        weights, constants = self._closed(task, forms)
        if conditioned and (all(map(_vanishes, weights)) or any(map(_vanishes, constants))):
            raise _impossible(task.question)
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
            f"{_JOINT} Or order the parameters strictly with --assume, or give them values with --set."
        )


def _impossible(question: Question) -> InputError:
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


def _rounded(value: Any) -> Decimal:
    return _ROUNDING.normalize(domains.as_decimal(value))
