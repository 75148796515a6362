"""One elimination, forwards and backwards, and a query of its own for each weight that this cannot serve."""

import decimal
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from symgates.algebra.terms import Rational, Term, number
from symgates.model.gate import Model
from symgates.model.network import Question
from symgates.networks.domains import UNROUNDED, Domain, ExactDecimals
from symgates.networks.elimination import Elimination, schedule
from symgates.networks.inference import Inference, to_digits
from symgates.networks.rounding import Rounded, rounded
from symgates.networks.sensitivity import slopes
from symgates.networks.sensitivity.findings import Finding, Ranking, answer_at
from symgates.networks.sensitivity.parameters import Row
from symgates.networks.sensitivity.ranges import Ranges, X, answer_term
from symgates.networks.sensitivity.steadiness import slope_at
from symgates.networks.sensitivity.weights import Columns, Weight, Weights


def ranked(inference: Inference, weights: Weights, question: Question, joint: bool, exact: bool) -> Ranking:
    analysis = _Analysis(inference, weights, question, joint, exact)
    if not (calculus := inference.net.calculus).overlaps:
        return inference.in_numbers(analysis.run, analysis.plan, exact, prefers_floats=True)
    # Under max ties decide, so nothing may round.
    if not calculus.written_tnorm:
        with suppress(decimal.Inexact), decimal.localcontext(UNROUNDED):
            return analysis.run(ExactDecimals(calculus))
    return analysis.run(Domain(calculus))


class _Analysis:
    def __init__(
        self, inference: Inference, weights: Weights, question: Question, joint: bool, exact: bool
    ) -> None:
        self._inference, self._weights, self._net = inference, weights, inference.net
        self._question, self._joint, self._exact = question, joint, exact
        self._conditioned = inference.conditions(question, joint)
        self._wanted = slice(0 if self._conditioned else -1, None)  # the joint weights that make the answer
        self._task = task = inference.task(question)
        self._tables = list(task.tables)
        self._layouts = [weights.layout(None, self._tables)] if self._net.joint else []
        self._starts = [0] * len(self._layouts)  # the first table of each layout
        # A gate with a formula or a threshold is written out, and need not be linear in its local weights.
        self._apart: dict[Weight, None] = {}
        for node in task.nodes:
            tables = inference.node_tables(node, task.evidence)
            if isinstance(node.definition, Model) and not node.definition.is_plain:
                self._apart |= dict.fromkeys([*weights.parameters_in(node.name), *weights.of(node.name)])
            elif node.name in self._net.nodes:
                self._layouts.append(weights.layout(node.name, tables))
                self._starts.append(len(self._tables))
            self._tables += tables
        self.plan = schedule(self._tables, task.evidence, task.keep)

    def run(self, domain: Domain) -> Ranking:
        done = Elimination(self._tables, self._task.evidence, self.plan, domain, is_recorded=True)
        if self._conditioned:
            value = self._inference.conditioned(done, self._question, domain)[-1]
        else:
            value = done.scaled(done.weights)[-1]
        is_max = self._net.calculus.overlaps
        gains = self._gains(done.backward(self._wanted, is_max or not self._conditioned), domain)
        if is_max:
            joint, value = done.scaled(done.weights)[self._wanted], number(Fraction(value)).value
            found = self._ranges(Ranges(self._weights, self._layouts, gains, joint, value, domain), value)
            derivatives = Rounded(np.zeros(0), None)
        else:
            found = [self._slope_alone(weight) for weight in self._apart if weight.is_free]
            derivatives = self._slopes(slopes.of_answer(gains, done.weights, domain), domain)
        sizes = abs(derivatives.values)
        order = sizes.nonzero()[0]
        order, columns = order[np.argsort(-sizes[order], kind="stable")], Columns(self._layouts)
        value = value if self._exact else to_digits(value)
        return Ranking(
            self._weights, self._question, self._joint, self._exact, value, columns, derivatives, order, found
        )

    def _gains(self, of_tables: list[Any], domain: Domain) -> Any:
        """Those of the layouts' weights, side by side. A local weight gains at each node of its layer."""
        rows = 2 if self._conditioned else 1
        gains: list[Any] = [np.empty((rows, 0), domain.dtype)]
        for start, layout in zip(self._starts, self._layouts, strict=True):
            for table, block, places in layout.sources:
                if (gain := of_tables[start + table]) is None:
                    gain = np.full((rows, block.rows.size), domain.zero, domain.dtype)
                elif places is not None:
                    gain = domain.total(gain.T[places]).T
                gains.append(gain)
        return np.concatenate(gains, 1)

    def _slopes(self, partials: Any, domain: Domain) -> Rounded:
        """In the parameters and then in the entries, with 0 for those that are not free or are found apart."""
        parameters, are_free = self._weights.of_parameters, self._weights.are_free
        if self._apart:
            are_free = are_free & np.array([weight not in self._apart for weight in parameters], bool)
        found = [
            slopes.in_parameters(partials, self._layouts, len(parameters), domain) * are_free,
            slopes.in_entries(partials, self._layouts, domain),
        ]
        differences, magnitudes = np.concatenate(found, 1)
        return rounded(differences, magnitudes, self._exact)

    def _ranges(self, ranges: Ranges, value: Rational) -> list[Finding]:
        found, apart = [], dict(self._apart)
        for weight, symbol in zip(
            self._weights.of_parameters, self._weights.parameters.symbols.values(), strict=True
        ):
            if weight not in apart and (finding := ranges.of_parameter(weight, symbol)):
                found.append(finding)
            else:
                apart[weight] = None
        found += [self._range_alone(weight, ranges, value) for weight in apart if weight.is_free]
        return [*found, *ranges.of_entries()]

    def _alone(self, weight: Weight) -> tuple[list[Term], set[Row]]:
        """The joint weights where just this one is a symbol, and the rows that have to stay normalised."""
        net, rows = self._weights.changed(weight.where, X)
        both = Inference(net).answer(replace(self._question, claim=None), joint=True, exact=True)
        return [term for term in both if isinstance(term, Term)][self._wanted], rows

    def _slope_alone(self, weight: Weight) -> Finding:
        answer = answer_term(self._alone(weight)[0], self._net.calculus)
        return Finding(weight, slope_at(answer, X, {X.value: weight.value}, self._net.algebra))

    def _range_alone(self, weight: Weight, ranges: Ranges, value: Rational) -> Finding:
        found = Finding.of(weight, steadiness := ranges.steadiness(*self._alone(weight), weight.value))
        if weight not in self._apart:
            return found
        # A threshold stops counting a cause whose weights reach 0, which a symbol never does.
        span, ask = (
            steadiness.range,
            partial(answer_at, self._weights, self._question, self._joint, weight, exact=True),
        )
        span = span._replace(has_low=ask(0) == value) if span.low == 0 else span
        span = span._replace(has_high=ask(1) == value) if span.high == 1 else span
        return found._replace(range=span)
