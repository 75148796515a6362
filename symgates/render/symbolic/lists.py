"""The lists that a formula runs over, while their lengths are symbols."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import sympy

from symgates.model.gate import Model
from symgates.model.symbols import LATENT
from symgates.render.symbolic.operators import If
from symgates.render.symbolic.terms import symbol

ZERO, ONE = sympy.S.Zero, sympy.S.One


class Cause(NamedTuple):
    """The member `rank` of a group, or of all parents if that is "". As a number it is its `position`, from 0."""

    group: str
    rank: Any
    position: Any


class Run(NamedTuple):
    """A stretch of a list: the `item` for each number from `first` to `last` that passes the `test`."""

    first: Any
    last: Any
    item: Callable[[Any], Any]
    test: Callable[[Any], Any] = lambda rank: sympy.true
    size: Any = None  # if given, there is an item for each set of so many of those numbers


def length(runs: Sequence[Run]) -> Any:
    """Before any test."""
    return sympy.Add(*(run.last - run.first + 1 for run in runs))


def causes(model: Model, only: str | None = None) -> list[Run]:
    """All of them, the listed ones before the groups, or `only` one group."""
    groups = model.keys.get("group", {})
    listed = len(model.scope[LATENT].args) - sum(len(model.scope[name].args) for name in groups)
    is_open = not groups and not model.keys.keys() & {"parent", "rule"}
    sizes = {"": sympy.Symbol("n") if is_open else sympy.Integer(listed)} if listed else {}
    sizes |= {name: symbol(f"n_{name}") for name in groups}
    runs: list[Run] = []
    for name in sizes if only is None else [only]:
        runs.append(Run(ONE, sizes[name], partial(_member, name, length(runs))))
    return runs


def _member(group: str, before: Any, rank: Any) -> Cause:
    return Cause(group, rank, before + rank - 1)


def among_all(cause: Cause, model: Model) -> Cause:
    """With its position in the list of all causes."""
    members: list[Cause] = [run.item(cause.rank) for run in causes(model)]
    return next(own for own in members if own.group == cause.group)


def as_number(value: Any) -> Any:
    return value.position if isinstance(value, Cause) else value


def is_multiple(number: Any, step: Any) -> Any:
    return sympy.true if step == 1 else sympy.Eq(number % step, 0)


def sliced(run: Run, start: Any, stop: Any, step: Any) -> Run:
    """The whole run stays, and a test picks from it."""

    def place(end: Any) -> Any:
        return run.first + If(end < 0, sympy.Max(0, length([run]) + end), end)

    def test(k: Any) -> Any:
        below = sympy.true if stop is None else k < place(stop)
        return run.test(k) & (k >= place(start)) & below & is_multiple(k - place(start), step)

    return run._replace(test=test)
