"""One question for many cases: a single elimination, in which the cases are one more variable that is kept.

What all cases observe alike is evidence. A variable that each observes in its own way leaves the tables, which
are indexed by its states. One that only some observe stays, beside a table of the states that each case allows.
"""

import math
import sys
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from symgates.algebra.calculi import Conditioning
from symgates.derive.columns import distinct_rows
from symgates.errors import InputError, listed
from symgates.model.gate import Model
from symgates.model.network import Factor, Question
from symgates.networks.domains import Domain, Floats
from symgates.networks.elimination import Elimination, Schedule, observed, schedule
from symgates.networks.inference import Inference
from symgates.progress import tracked
from symgates.read.cases import MISSING

_CASE = " case"  # no variable's name starts with a space
_AT_ONCE = 4096  # cases
_FEW = 8  # cases. NumPy is slow along so short an axis
_SHARE = 8  # the arrays of that many may take this fraction of a query's limit
_PER_TABLE = 50_000  # entries that take a few times as long as the handling of one table
_WRITTEN_OUT = 4096  # rows of a gate without a chain, past which it is derived for its parents' states alone


class Weights(NamedTuple):
    """A row of weights for each distinct case, whether that case is possible, and the place of each case."""

    rows: Any
    is_possible: Any
    places: Any


def answer_cases(
    inference: Inference, question: Question, seen: Mapping[str, Any], joint: bool, exact: bool
) -> Weights:
    """`seen` has the place of some variables' states in each case, or `MISSING`. It adds to the evidence."""
    distinct, places = distinct_rows([own - MISSING for own in seen.values()])
    names, states = list(seen), np.array(distinct) + MISSING
    batches = list(_batches(inference, question, names, states, joint))
    jobs = [
        (batch, slice(start, start + batch.size))
        for batch in batches
        for start in range(0, len(batch.cases), batch.size)
    ]
    found = [batch.answered(part, exact) for batch, part in tracked(jobs, "cases", 2)]
    order = np.argsort(np.concatenate([batch.cases for batch in batches]))
    rows, is_possible = (np.concatenate(parts)[order] for parts in zip(*found, strict=True))
    return Weights(rows[:, 1 if question.claim else 0 :], is_possible, places)


def _grouped(cases: Any, columns: Any) -> list[Any]:
    if not len(columns):
        return [cases]
    kinds = distinct_rows(list(columns - MISSING))[1]
    return np.split(cases[np.argsort(kinds, kind="stable")], np.bincount(kinds).cumsum()[:-1])


def _batches(
    inference: Inference, question: Question, names: Sequence[str], states: Any, joint: bool
) -> Iterator["_Batch"]:
    """Cases go together, until the variables that only some of them observe make them worth parting."""
    net, evidence = inference.net, dict.fromkeys(names, 0) | dict(question.evidence)
    gates = [node.definition for node in inference.task(replace(question, evidence=evidence)).nodes]
    wide = {
        parent.name
        for gate in gates
        if isinstance(gate, Model) and not gate.is_plain and gate.row_count > _WRITTEN_OUT
        for parent in gate.parents
    }
    kinds = states[[name in wide for name in names]]
    if net.unread:  # whether their tables matter turns on which variables a case observes
        kinds = np.concatenate([kinds, states == MISSING])
    pending = _grouped(np.arange(states.shape[1]), kinds)
    while pending:
        seen = dict(zip(names, states[:, (cases := pending.pop())], strict=True))
        batch = _Batch(inference, question, seen, cases, joint)
        if parts := batch.parts():
            pending += parts
        else:
            yield batch


class _Batch:
    """Cases that share one plan. `size` of them go at once."""

    def __init__(
        self, inference: Inference, question: Question, seen: Mapping[str, Any], cases: Any, joint: bool
    ) -> None:
        net, self._inference, self.cases = inference.net, inference, cases
        seen = {name: own for name, own in seen.items() if own.max() != MISSING}
        fixed = {name: int(own[0]) for name, own in seen.items() if own.min() == own.max()}
        varying = {
            name: own for name, own in seen.items() if name not in fixed and net.variables[name].size > 1
        }
        targets = {target.name for target in question.targets}
        evidence = {**question.evidence, **fixed}
        self._conditioned = inference.conditions(
            replace(question, evidence=evidence | dict.fromkeys(varying, 0)), joint
        )
        others = dict.fromkeys([name for name in varying if name not in targets], 0)
        task = inference.task(replace(question, evidence=evidence | others))
        self._task = task = task._replace(
            evidence={k: v for k, v in task.evidence.items() if k not in others}
        )
        self._tables = inference.tables(task)
        if net.calculus.takes_tnorm or not all(table.is_numeric for table in self._tables):
            mend = (
                f"Give {listed(net.parameters)} values with --set" if net.parameters else "Choose a --tnorm"
            )
            raise InputError(
                f"many cases are answered in numbers. {mend}, or ask with --given for a formula."
            )
        self._indexed = {name: varying[name] for name in others if varying[name].min() != MISSING}
        self._allowed = {name: own for name, own in varying.items() if name not in self._indexed}
        self._plan = cache(self._planned)

    @cached_property
    def size(self) -> int:
        return self._size(Floats.limit, min(len(self.cases), _AT_ONCE))

    def parts(self) -> list[Any]:
        """Fewer cases at a time, if the arrays take far longer than planning anew would.

        They part by whether they observe the variable that stays longest in the elimination.
        """
        cases = self.cases
        plan = self._plan(size := min(len(cases), _AT_ONCE))
        if plan.work * len(cases) < _PER_TABLE * len(self._tables) * size and plan.work < Floats.limit * size:
            return []
        if 1 < len(cases) <= _FEW:
            return list(cases[:, None])
        places = {name: place for place, name in enumerate(plan.order)}  # a hopeless plan lacks the last ones
        partial = [name for name in self._allowed if name not in self._task.keep]
        if not partial:
            return []
        is_blank = self._allowed[max(partial, key=lambda name: places.get(name, len(places)))] == MISSING
        return [cases[is_blank], cases[~is_blank]]

    def _planned(self, size: int) -> Schedule:
        sizes = {name: self._inference.net.variables[name].size for name in self._allowed}
        shapes: list[dict[Hashable, int]] = [{name: own, _CASE: size} for name, own in sizes.items()]
        for table in self._tables:
            axes = zip(table.variables, table.weights.shape, strict=True)
            shape = {name: own for name, own in axes if name not in self._indexed}
            shapes.append(shape | ({_CASE: size} if len(shape) < len(table.variables) else {}))
        outlines = [Factor(tuple(shape), np.broadcast_to(0, [*shape.values()])) for shape in shapes]
        return schedule(outlines, self._task.evidence, self._task.keep | {_CASE: size})

    def _size(self, limit: int, size: int) -> int:
        """How many cases go at once. Fewer are no help where most of the work is the same for all."""
        while size > 1 and (work := self._plan(size).work) > limit // _SHARE:
            if work <= limit and 2 * self._plan(size // 4 or 1).work > work:
                break
            size = size // 4 or 1
        return size

    def answered(self, part: slice, exact: bool) -> tuple[Any, Any]:
        """A row of weights for each of these cases, and whether it is possible."""
        calculus, cases = self._inference.net.calculus, np.arange(len(self.cases))[part]

        def run(domain: Domain) -> tuple[Any, Any]:
            size = self._size(domain.limit, self.size)
            found = [
                self._run(cases[k : k + size], self._plan(size), domain) for k in range(0, len(cases), size)
            ]
            return np.concatenate([rows for rows, _ in found]), np.concatenate([flags for _, flags in found])

        if calculus.selects and not exact and self._floats_keep_order:
            return run(Floats(calculus))
        return self._inference.in_numbers(run, self._plan(self.size), exact, prefers_floats=True)

    @cached_property
    def _floats_keep_order(self) -> bool:
        """Then max and min choose in floats just as they do in exact numbers."""
        values = [weight.value for weight in {own for table in self._tables for own in table.weights.flat}]
        floats = {float(value) for value in {*values, 0, 1}}
        return len(floats) == len({*values, 0, 1}) and min(floats - {0}) >= sys.float_info.min

    def _run(self, cases: Any, plan: Schedule, domain: Domain) -> tuple[Any, Any]:
        cancels = self._conditioned and self._inference.net.calculus.conditioning is Conditioning.QUOTIENT
        plan = plan._replace(sizes={**plan.sizes, _CASE: len(cases)})
        done = Elimination(list(self._tables_for(cases, domain, cancels)), self._task.evidence, plan, domain)
        weights = done.weights if cancels else done.scaled(done.weights)
        weights = weights.reshape(math.prod(self._task.keep.values()), len(cases))
        if not self._conditioned:
            return weights.T, np.ones(len(cases), bool)
        totals = domain.total(weights)
        is_possible = (totals != 0) & all(done.constants)
        if cancels:
            return domain.divided(weights, np.where(is_possible, totals, domain.one)).T, is_possible
        return np.where(weights == totals, domain.one, weights).T, is_possible

    def _tables_for(self, cases: Any, domain: Domain, cancels: bool) -> Iterator[Factor]:
        def ready(names: Sequence[Hashable], values: Any) -> Factor:
            return Factor((*names, _CASE), values, {domain.name: values})

        units: Any = np.array([domain.zero, domain.one], domain.dtype)
        for name, states in self._allowed.items():
            own, places = states[cases], np.arange(self._inference.net.variables[name].size)[:, None]
            yield ready([name], units.take((own == places) | (own == MISSING)))
        for table in self._tables:
            if self._indexed.keys().isdisjoint(table.variables):
                yield table
                continue
            names, values = observed(table.variables, domain.array(table), self._task.evidence)
            indexed = {
                axis: self._indexed[str(name)][cases]
                for axis, name in enumerate(names)
                if name in self._indexed
            }
            values = np.moveaxis(values, list(indexed), range(-len(indexed), 0))[(..., *indexed.values())]
            # only whether it is 0 matters, and many of these would underflow
            if cancels and values.ndim == 1:
                values = units.take(values != 0)
            yield ready([name for name in names if name not in self._indexed], np.ascontiguousarray(values))
