"""The routine of a gate at its own n. Parents in a row that differ only in their parameters share a loop."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from symgates.algebra.names import ascii_name, family_of, is_family
from symgates.algebra.sharing import share
from symgates.algebra.terms import (
    ONE,
    PARAMETER,
    PRODUCT,
    ZERO,
    Term,
    fold,
    make,
    number,
    replaced,
    subterms,
)
from symgates.code.cuts import Cut
from symgates.code.kernel import Kernel, Local
from symgates.code.routine import (
    PLAIN,
    Let,
    Loop,
    Meet,
    Member,
    Names,
    Pick,
    Routine,
    Statement,
    Test,
    pruned,
)
from symgates.code.steps import Written, cell
from symgates.model.gate import Latent, Model

_SHORTEST_LOOP = 3


class _Cause(NamedTuple):
    """A local table with numbered gaps in place of the parameters that are its alone."""

    place: int
    pattern: tuple[tuple[Term, ...], ...]
    parameters: list[Term]


def routine_at_one_n(model: Model, kernel: Kernel, own: Names, cut: Cut | None) -> Routine:
    writer = _Writer(kernel, own)
    body, results = writer.with_results() if kernel.results else writer.plain(cut)
    tests = list(map(Test, model.algebra.assumptions, kernel.tests))
    counts = kernel.tally.counts if kernel.tally else None
    return Routine(
        pruned(body, results or [cell(own("counts"))]), results, model.output.size, tests, counts=counts
    )


class _Writer:
    def __init__(self, kernel: Kernel, own: Names) -> None:
        self._kernel, self._own = kernel, own

    def plain(self, cut: Cut | None) -> tuple[list[Statement], list[Term]]:
        """The last step gives the entries, unless it is one of a loop."""
        kernel, body = self._kernel, list[Statement]()
        for run in self._runs(cut):
            if cut and run[0].place == cut.layer:
                body.append(Meet(self._nodes(cut.width)))
            if len(run) >= _SHORTEST_LOOP:
                body += self._loop(run)
            else:
                body += [line for cause in run for line in self._single(cause.place)]
        if isinstance(last := body[-1], Let):
            return body[:-1], list(last.values)
        return body, [] if kernel.tally else list(map(cell, self._nodes(len(kernel.steps[-1].terms))))

    def with_results(self) -> tuple[list[Statement], list[Term]]:
        """A formula or a threshold reads the rows of all the local tables, so each keeps names of its own."""
        kernel, own, body = self._kernel, self._own, list[Statement]()
        names: dict[Term, Term] = {}
        for place, (_, latent, rows) in enumerate(kernel.locals):
            weights = own.numbered(f"w{place + 1}_", len(rows[0]))
            names |= {cell("w", place, column): cell(name) for column, name in enumerate(weights)}
            body.append(Pick(weights, _selector(latent), rows, PLAIN))
            if kernel.steps:
                body.append(self._step(place, weights))
        entries = own.numbered("y", len(kernel.results))
        names |= {cell("n", y): cell(name) for y, name in enumerate(own.numbered("n", len(entries)))}
        results, shared = share(kernel.results)
        for term, name in shared.items():
            body.append(Let([own(name)], [replaced(term, names)], PLAIN))
            names[term] = cell(own(name))
        body.append(Pick(entries, None, [[replaced(term, names) for term in results]]))
        return body, list(map(cell, entries))

    def _runs(self, cut: Cut | None) -> Iterator[list[_Cause]]:
        kernel = self._kernel
        found = [_parameters(local) for local in kernel.locals]
        uses = Counter(name for names in found for name in names)

        def cause(place: int) -> _Cause:
            alone = [name for name in found[place] if uses[name] == 1]
            gaps = {name: cell("gap", k) for k, name in enumerate(alone)}
            return _Cause(place, _with(kernel.locals[place].rows, gaps), alone)

        def kind(cause: _Cause) -> object:
            place, parent = cause.place, kernel.locals[cause.place].latent.parent
            if parent is None or (step := self._repeatable(place)) is None:
                return place
            return step, cause.pattern, parent - place, cut and place < cut.layer

        return (list(run) for _, run in groupby(map(cause, range(len(found))), kind))

    def _repeatable(self, place: int) -> object:
        """What a loop would do at this place, if one can. The first step may be a later one, taken from one node."""
        kernel = self._kernel
        if kernel.tally:
            return kernel.tally.distances(kernel.locals[place].place)
        if not place:
            return None if self._start() is None else self._repeatable(1)
        step = kernel.steps[place]
        return step if len(step.terms) == len(step.nodes) else None

    def _start(self) -> int | None:
        """The node from which the second step moves as the first does."""
        first, *others = (step.moves for step in self._kernel.steps[:2])
        return next((node for moves in others for node, own in enumerate(moves) if (own,) == first), None)

    def _nodes(self, count: int) -> list[str]:
        return [self._own("counts")] if self._kernel.tally else self._own.numbered("n", count)

    def _single(self, place: int) -> list[Statement]:
        _, latent, rows = self._kernel.locals[place]
        weights = self._own.numbered("w", len(rows[0]))
        step = self._step(place, weights)
        if isinstance(step, Let) and list(step.values) == list(map(cell, weights)):
            return [Pick(step.names, _selector(latent), rows)]
        return [Pick(weights, _selector(latent), rows), step]

    def _loop(self, run: Sequence[_Cause]) -> list[Statement]:
        own, first = self._own, run[0]
        latent = self._kernel.locals[first.place].latent
        assert latent.parent is not None
        members = [Member(own("x_i"), cell("x"), latent.parent, latent.parent + len(run))]
        for gap, items in enumerate(zip(*(cause.parameters for cause in run), strict=True)):
            family = family_of(items[0].value, latent.number)
            stem = ascii_name(family)[:-2] if is_family(family) else ""
            stem = stem if stem[:1].isalpha() else "value"
            name, vector = (own(f"{stem}_{end}", f"gap {gap}") for end in ("i", f"from_{latent.parent + 1}"))
            members.append(Member(name, cell(vector), items=items))
        rows = _with(first.pattern, {cell("gap", k): cell(each.name) for k, each in enumerate(members[1:])})
        weights = own.numbered("w", len(rows[0]))
        step = self._step(run[-1].place, weights)
        nodes = self._nodes(len(list(step.terms())))
        loop = Loop(nodes, members, number(len(run)), [Pick(weights, cell(own("x_i")), rows), step])
        if first.place or self._kernel.tally:
            return [loop]
        return [Let(nodes, [ONE if node == self._start() else ZERO for node in range(len(nodes))]), loop]

    def _step(self, place: int, weights: Sequence[str]) -> Statement:
        """The kernel's step over variables. The fold starts from 1, which a product can do without."""
        if tally := self._kernel.tally:
            return tally.shift(self._kernel.locals[place].place, weights)
        step, calculus = self._kernel.steps[place], self._kernel.calculus
        nodes = list(map(cell, self._nodes(len(step.nodes)))) if place else [ONE]
        names = dict(zip([*step.nodes, *step.row], [*nodes, *map(cell, weights)], strict=False))

        def renamed(term: Term, args: list[Term]) -> Term:
            is_product = term.op in (PRODUCT, calculus.times) and ONE in args
            return Written(calculus).times(*args) if is_product else make(term.op, tuple(args), term.value)

        values = [fold(term, renamed, names) for term in step.terms]
        return Let(self._nodes(len(values)), values)


def _parameters(local: Local) -> list[Term]:
    return [term for term in subterms(weight for row in local.rows for weight in row) if term.op == PARAMETER]


def _with(rows: Sequence[Sequence[Term]], replacements: Mapping[Term, Term]) -> tuple[tuple[Term, ...], ...]:
    memo = dict(replacements)
    return tuple(tuple(replaced(weight, memo) for weight in row) for row in rows)


def _selector(latent: Latent) -> Term | None:
    """`Latent.row_at`, as a term."""
    if latent.parent is not None:
        return cell("x", latent.parent)
    tests = [
        make("compare", (cell("x", parent), make("words", (), state)), "==") for parent, state in latent.when
    ]
    return make(PRODUCT, (make("words", (), 1), *tests)) if tests else None
