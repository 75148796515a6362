"""Joints, marginals and posteriors, in closed form or in numbers."""

import decimal
from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, reduce
from typing import Any

import numpy as np

from symgates import limits
from symgates.algebra.expansion import is_zero
from symgates.algebra.relations import Relation
from symgates.algebra.terms import MIN, ONE, PRODUCT, TNORM, ZERO, Term, number
from symgates.errors import InputError, LimitError, listed
from symgates.model.gate import Model
from symgates.model.network import Net, Node, Question, Table, ancestry
from symgates.networks import domains
from symgates.networks.elimination import eliminate, schedule
from symgates.networks.forms import Forms
from symgates.networks.gates import chained, closed_tables, has_diagram, tabulated

ANSWER_ENTRIES = 2**16
DIGITS = 12
_SMALL_TABLE = 64  # up to this size, decimals are as quick as floats and need no second attempt
_COMPARISON_SECONDS = 2.0
_WIDE_GATE = 6
_ROUNDING = decimal.Context(prec=DIGITS, Emin=decimal.MIN_EMIN)
_JOINT = "Use --joint (joint=True) for the weights together with the evidence."

Weight = Term | Decimal  # a decimal is rounded, and a term exact


class Inference:
    """Answers questions about one network, and keeps the chains of its gates between them."""

    def __init__(self, net: Net) -> None:
        self.net = net
        self._chains: dict[str, list[Table]] = {}

    def answer(self, question: Question, joint: bool = False, exact: bool = False) -> list[Weight]:
        """A weight for each state of the targets, the last varying fastest, or the one of a proposition."""
        calculus = self.net.calculus
        conditioned = bool(question.given) and not joint
        if conditioned and calculus.times == TNORM:
            which = f"the t-norm {calculus.tnorm_name}" if calculus.tnorm_name else calculus.name
            raise InputError(
                f"conditioning is defined for max-min and max-product, and not under {which}. {_JOINT}"
            )
        keep = {it.name: len(it.states) for it in question.targets}
        if np.prod(list(keep.values()), dtype=float) > ANSWER_ENTRIES:
            raise LimitError(f"the answer would pass the limit of {ANSWER_ENTRIES:,} entries. Ask for less.")
        # A variable with one state is as good as observed. A target has to keep its axis.
        evidence = self._fixed | dict(question.evidence)
        sliced = {name: state for name, state in evidence.items() if name not in keep}
        tables = [
            Table.of([name], [ONE if it == evidence[name] else ZERO for it in range(size)])
            for name, size in keep.items()
            if name in evidence
        ]
        nodes = self._relevant(question)
        tables += [self.net.joint] if self.net.joint else []
        with limits.headroom():
            is_numeric = all(it.is_numeric for it in nodes) and all(it.is_numeric for it in tables)
            if is_numeric and not calculus.is_abstract:
                tables += [table for node in nodes for table in self._tables(node, sliced)]
                values = self._numeric(question, tables, sliced, keep, conditioned, exact)
                weights = [number(it) if exact else _rounded(it) for it in values]
                return weights[1:] if question.claim else weights
            forms = Forms(self.net.algebra)
            tables += closed_tables(nodes, self.net.variables, sliced, keep, forms, self._ranks)
            return list(self._symbolic(question, tables, sliced, keep, conditioned, forms))

    @cached_property
    def _fixed(self) -> dict[str, int]:
        return {name: 0 for name, variable in self.net.variables.items() if len(variable.states) == 1}

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.net.nodes)}

    def _relevant(self, question: Question) -> list[Node]:
        """Only ancestors matter: any other node sums to 1 in every calculus."""
        nodes = self.net.nodes
        asked = [it.name for it in question.targets] + list(question.evidence)
        asked += [parent for node in question.propositions for parent in node.parents]
        names = ancestry(self.net.parents, [name for name in asked if name in nodes])
        return [
            *(nodes[name] for name in sorted(names, key=self._places.__getitem__)),
            *question.propositions,
        ]

    def _tables(self, node: Node, evidence: Mapping[str, int]) -> list[Table]:
        gate = node.definition
        if not isinstance(gate, Model):
            return [gate]
        if not has_diagram(gate):
            return [tabulated(gate, evidence)]
        if node.name not in self.net.nodes:
            return chained(gate, self._ranks)
        if node.name not in self._chains:
            self._chains[node.name] = chained(gate, self._ranks)
        return self._chains[node.name]

    @cached_property
    def _ranks(self) -> dict[str, int]:
        """An order in which variables that depend on each other, wide gates aside, stand close together."""
        near: dict[str, list[str]] = {name: [] for name in self.net.variables}
        for name, parents in self.net.parents.items():
            for parent in parents if len(parents) < _WIDE_GATE else ():
                near[name].append(parent)
                near[parent].append(name)
        ranks: dict[str, int] = {}
        pending = list(reversed(near))
        while pending:
            name = pending.pop()
            if name not in ranks:
                ranks[name] = len(ranks)
                pending += sorted(near[name], key=lambda it: -len(near[it]))  # dead ends first
        return ranks

    def _numeric(
        self,
        question: Question,
        tables: Sequence[Table],
        evidence: Mapping[str, int],
        keep: Mapping[str, int],
        conditioned: bool,
        exact: bool,
    ) -> list[Any]:
        calculus = self.net.calculus
        plan = schedule(tables, evidence, keep)

        def run(domain: domains.Domain) -> list[Any]:
            weights, constants = eliminate(tables, evidence, plan, domain)
            if conditioned and not (any(weights) and all(constants)):
                raise _impossible(question)
            if not conditioned or calculus.times == MIN:  # a product's constants cancel in the quotient
                scale = reduce(domain.times, [np.array([it], domain.dtype) for it in constants], domain.one)
                weights = list(domain.times(np.array(weights, domain.dtype), scale))
            if not conditioned:
                return weights
            total = max(weights) if calculus.is_max else sum(weights)
            if calculus.times == MIN:
                return [1 if weight == total else weight for weight in weights]
            return [weight / (Fraction(total) if exact else total) for weight in weights]

        if exact or calculus.times != PRODUCT:  # ties decide a min-based posterior, so nothing may round
            return run(domains.fractions(calculus))
        if plan.largest > _SMALL_TABLE:
            try:
                with np.errstate(under="raise"):
                    return run(domains.floats(calculus))
            except FloatingPointError:
                pass
        with decimal.localcontext(domains.WIDE_RANGE):
            return run(domains.decimals(calculus))

    def _symbolic(
        self,
        question: Question,
        tables: Sequence[Table],
        evidence: Mapping[str, int],
        keep: Mapping[str, int],
        conditioned: bool,
        forms: Forms,
    ) -> list[Term]:
        algebra = self.net.algebra
        weights, constants = eliminate(
            tables, evidence, schedule(tables, evidence, keep), domains.terms(forms)
        )
        wanted = slice(1 if question.claim else 0, None)
        if conditioned and (all(map(_vanishes, weights)) or any(map(_vanishes, constants))):
            raise _impossible(question)
        if conditioned and algebra.calculus.times == PRODUCT:
            return forms.normalised(weights)[wanted]
        scale = algebra.times(ONE, *constants)
        weights = [algebra.times(scale, weight) for weight in weights]
        if not question.given:
            return forms.distribution(weights)[wanted]
        weights = list(map(forms.finished, weights))
        if not conditioned:
            return weights[wanted]
        total = forms.finished(algebra.plus(*weights))
        return [self._min_conditioned(weight, total) for weight in weights[wanted]]

    def _min_conditioned(self, weight: Term, total: Term) -> Term:
        """1 where the weight reaches that of the evidence, and otherwise the weight itself."""
        from symgates.decide.procedure import PROVED, decide

        if weight is total or weight is ZERO or total is ONE:
            return ONE if weight is total else weight
        for op, result in ((">=", ONE), ("<", weight)):
            if decide(Relation(weight, op, total), self.net.algebra, _COMPARISON_SECONDS).verdict == PROVED:
                return result
        raise InputError(
            "this min-based posterior has no closed form, as it turns on which joint weight is the largest. "
            f"{_JOINT} Or order the parameters strictly with --assume, or give them values with --set."
        )


def _vanishes(weight: Term) -> bool:
    return weight is ZERO or (weight.size < 600 and is_zero(weight, 2000))


def _impossible(question: Question) -> InputError:
    facts = [it if isinstance(it, str) else f"{it[0].name}={it[0].states[it[1]]}" for it in question.given]
    return InputError(
        f"the evidence {listed(facts)} is impossible: its weight is 0, so nothing can be conditioned "
        "on it. Remove or correct an observation."
    )


def _rounded(value: Any) -> Decimal:
    return _ROUNDING.normalize(domains.as_decimal(value))
