"""Interchangeable parents. Rows that differ only in which of them take which states have one entry, renamed.

A table of 2ⁿ rows then needs about n derivations. The representative of a row has the parents that bring no
parameter first and the others in their order, so renaming keeps the natural order of every entry.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, overload

import numpy as np

from symgates.algebra.names import family_of
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import LOCAL, Term, fold, parameter, parameters_of, replaced, subterms
from symgates.automaton.function import Function
from symgates.derive.columns import Column, evaluate
from symgates.model.gate import Model

_MOST_PARENTS = 24  # past this there is no table, and one entry gains nothing


class Symmetry:
    """`classes` are runs of interchangeable parents, and `own[k]` the parameters that parent k alone has."""

    def __init__(self, model: Model, classes: list[range], own: dict[int, list[Term]]) -> None:
        self.model, self.classes, self.own = model, classes, own
        self.seat = {it: (parent, k) for parent, names in own.items() for k, it in enumerate(names)}
        self._masks: dict[Term, int] = {}

    def parents_in(self, term: Term) -> list[int]:
        """Those whose own parameters stand in `term`."""
        mask = self._mask(term)
        return [parent for parent in self.own if mask >> parent & 1]

    def _mask(self, term: Term) -> int:
        def visit(term: Term, inner: list[int]) -> int:
            mask = 1 << self.seat[term][0] if term in self.seat else 0
            for bits in inner:
                mask |= bits
            return mask

        return fold(term, visit, self._masks)

    def renaming(self, sources: Sequence[int], targets: Sequence[int]) -> dict[Term, Term]:
        pairs = zip(sources, targets, strict=True)
        return {old: new for a, b in pairs for old, new in zip(self.own[a], self.own[b], strict=True)}

    def representative(self, plan: Term, given: Sequence[int]) -> tuple[list[int], dict[Term, Term]]:
        """The row that is derived in place of `given`, and the renaming that leads back."""
        (order,) = self._order(np.array([given]), self._speaking(plan)).tolist()
        return [given[parent] for parent in order], self.renaming(
            list(self.own), [order[it] for it in self.own]
        )

    def evaluate(self, plans: Sequence[Term], x: Sequence[Any]) -> list[Column]:
        """As `columns.evaluate`, from the representatives alone."""
        shape = np.broadcast_shapes(*map(np.shape, x))
        rows = np.stack([np.broadcast_to(it, shape).astype(np.int16).ravel() for it in x], axis=1)
        widths = [len(parent.states) for parent in self.model.parents]
        groups: dict[tuple[tuple[bool, ...], ...], list[Term]] = {}
        for plan in plans:
            groups.setdefault(self._speaking(plan), []).append(plan)
        columns = {}
        for speaking, group in groups.items():
            order = self._order(rows, speaking)
            codes = np.ravel_multi_index(tuple(np.take_along_axis(rows, order, axis=1).T), widths)
            distinct, kinds = np.unique(codes, return_inverse=True)
            derived = evaluate(self.model, group, np.unravel_index(distinct, widths))
            for plan, (templates, places) in zip(group, derived, strict=True):
                chosen = np.broadcast_to(places, len(distinct))[kinds]
                used = np.array([self._mask(it) for it in templates])[chosen]
                targets = sum((used >> k & 1) << order[:, k] for k in self.own)
                pairs, inverse = np.unique(chosen << _MOST_PARENTS | targets, return_inverse=True)
                columns[plan] = Column(Renamed(self, templates, pairs), inverse.reshape(shape))
        return [columns[plan] for plan in plans]

    def _speaking(self, plan: Term) -> tuple[tuple[bool, ...], ...]:
        """For each class, the states in which a parent brings parameters of its own into the plan."""
        events = [it.value for it in subterms([plan]) if it.op == LOCAL]
        found = []
        for members in self.classes:
            shapes = {event._replace(latent=members[0]) for event in events if event.latent in members}
            rows = range(len(self.model.latents[members[0]].rows))
            found.append(tuple(any(self._mask(self.model.weight(it, row)) for it in shapes) for row in rows))
        return tuple(found)

    def _order(self, rows: Any, speaking: Sequence[Sequence[bool]]) -> Any:
        """For each row, the parent that comes to stand at each place of its representative."""
        order = np.tile(np.arange(rows.shape[1], dtype=np.int32), (len(rows), 1))
        for members, flags in zip(self.classes, speaking, strict=True):
            ranks = np.where(flags, len(flags), np.arange(len(flags))).astype(np.int16)
            part = slice(members.start, members.stop)
            order[:, part] = members.start + np.argsort(ranks[rows[:, part]], axis=1, kind="stable")
        return order


class Renamed(Sequence[Term]):
    """Terms that are built only when asked for: each is a template, with other parents in place of its own."""

    def __init__(self, symmetry: Symmetry, templates: Sequence[Term], pairs: Any) -> None:
        self.symmetry, self.templates = symmetry, templates
        self._kinds, self._targets = np.divmod(pairs, 1 << _MOST_PARENTS)

    def __len__(self) -> int:
        return len(self._kinds)

    @overload
    def __getitem__(self, place: int) -> Term: ...
    @overload
    def __getitem__(self, place: slice) -> Sequence[Term]: ...
    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            return [self[k] for k in range(len(self))[place]]
        template, mask, symmetry = (
            self.templates[self._kinds[place]],
            int(self._targets[place]),
            self.symmetry,
        )
        targets = [parent for parent in symmetry.own if mask >> parent & 1]
        return replaced(template, symmetry.renaming(symmetry.parents_in(template), targets))

    def targets(self) -> Iterator[Any]:
        """For each template, a bit mask of parents for each of its terms, in their order."""
        ends = np.searchsorted(self._kinds, np.arange(1, len(self.templates)))
        return iter(np.split(self._targets, ends))


def templates_of(column: Column) -> Sequence[Term]:
    """Terms that have every shape among the column's entries."""
    return column.values.templates if isinstance(column.values, Renamed) else column.values


@lru_cache(maxsize=4)
def symmetry_of(model: Model) -> Symmetry | None:
    """None unless swapping some neighbours, with their parameters, leaves the whole gate as it is."""
    function, size = model.function, len(model.parents)
    if function is None or size > _MOST_PARENTS or model.row_count >= 2**62 or model.latex:
        return None
    if [it.parent for it in model.latents[:size]] != list(range(size)):
        return None
    tables = [parameters_of(*(weight for row in it.rows for weight in row)) for it in model.latents]
    owners = Counter(name for names in tables for name in names)
    numbers = [re.sub(r".*?(\d*)$", r"\1", parent.name, count=1, flags=re.DOTALL) for parent in model.parents]
    own = [
        [parameter(name) for name in names if owners[name] == 1 and family_of(name, number) != name]
        for names, number in zip(tables, numbers, strict=False)
    ]
    plain = Algebra(model.calculus)

    def is_swappable(k: int) -> bool:
        first, second = model.latents[k : k + 2]
        families = [[family_of(it.value, numbers[j]) for it in own[j]] for j in (k, k + 1)]
        if families[0] != families[1] or (own[k] and int(numbers[k]) >= int(numbers[k + 1])):
            return False
        swap = dict(zip(own[k] + own[k + 1], own[k + 1] + own[k], strict=True))
        rows = tuple(tuple(plain.rebuild(weight, swap) for weight in row) for row in first.rows)
        assumed = {it.map(plain.rebuild) for it in model.algebra.assumptions}
        swapped = {it.map(lambda side: plain.rebuild(side, swap)) for it in assumed}
        return rows == second.rows and swapped == assumed and _is_symmetric(function, k, k + 1)

    classes = [range(1)]
    for k in range(size - 1):
        classes[-1:] = (
            [range(classes[-1].start, k + 2)] if is_swappable(k) else [classes[-1], range(k + 1, k + 2)]
        )
    classes = [members for members in classes if len(members) > 1]
    if sum(len(members) - 1 for members in classes) < max(1, size // 3):
        return None  # a pair or two save fewer derivations than renaming costs
    return Symmetry(model, classes, {k: own[k] for members in classes for k in members})


def _is_symmetric(function: Function, first: int, second: int) -> bool:
    """Whether f is the same with two latent variables swapped, if they are neighbours in its diagram."""
    level = function.diagrams.order.index(first)
    if function.diagrams.order[level + 1 : level + 2] != (second,):
        return False
    entered = [function.root, *(child for it in function.nodes if it.level < level for child in it.children)]
    for node in set(entered):
        if node.level == level + 1:
            return False  # here f heeds the second variable and ignores the first
        if node.level == level:
            square = [it.children_at(level + 1, len(node.children)) for it in node.children]
            if square != list(zip(*square, strict=True)):
                return False
    return True
