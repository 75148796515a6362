"""Familiar mix-ups. One is named only if it accounts for every cell of a table."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress
from operator import getitem
from typing import NamedTuple

from symgates.algebra.arithmetic import divide, multiply, subtract
from symgates.algebra.terms import ONE, ZERO, Term
from symgates.check.verdicts import Judge
from symgates.derive.entries import States, derive_rows
from symgates.errors import InputError
from symgates.model.gate import Latent, Model, Row
from symgates.read.tables.cells import Side
from symgates.read.tables.claims import Claim

_MOST_SINGLE_PARENTS = 12

Printed = tuple[Claim, Sequence[Side]]


class Mixup(NamedTuple):
    """The gate that the author had in mind, and the entry of it that stands at (given, y)."""

    cause: str
    model: Model
    given: Callable[[States], States] = lambda states: states
    reverses_y: bool = False


def find_mixup(model: Model, judge: Judge, cells: Sequence[Printed], are_wrong: Sequence[bool]) -> str | None:
    """One wrong cell is a slip, so it takes at least two."""
    wrong = list(compress(cells, are_wrong))
    for mixup in _mixups(model) if len(wrong) > 1 else ():
        with suppress(InputError):  # the gate in mind may not exist, as where it would divide by 0
            if _explains(mixup, judge, wrong[-1:]) and _explains(mixup, judge, cells):
                return f"Every cell is right if {mixup.cause}."
    return None


def _explains(mixup: Mixup, judge: Judge, cells: Sequence[Printed]) -> bool:
    givens = [mixup.given(claim.given) for claim, _ in cells]
    rows = derive_rows(mixup.model, givens)
    return all(
        judge.accepts(sides, rows[given][-1 - claim.y if mixup.reverses_y else claim.y])
        for given, (claim, sides) in zip(givens, cells, strict=True)
    )


def _mixups(model: Model) -> Iterator[Mixup]:
    output, tops = model.output.name, [parent.size - 1 for parent in model.parents]
    orders = [parent.ascending or tuple(range(parent.size)) for parent in model.parents]

    def by_rank(change: Callable[[States], Iterable[int]]) -> Callable[[States], States]:
        """A parent need not list its lowest state first."""
        return lambda given: tuple(map(getitem, orders, change(tuple(map(tuple.index, orders, given)))))

    def reversing(*places: int) -> Callable[[States], States]:
        return by_rank(lambda ranks: (tops[k] - x if k in places else x for k, x in enumerate(ranks)))

    everyone = range(len(tops))
    yield Mixup(f"the states of {output} are reversed", model, reverses_y=True)
    if tops[1:] and tops == tops[::-1]:
        yield Mixup("the parents are in reverse order", model, by_rank(reversed))
    yield Mixup("the states of the parents are reversed", model, reversing(*everyone))
    yield Mixup(f"the states of {output} and of the parents are reversed", model, reversing(*everyone), True)
    yield from _other_weights(model)
    for k in everyone if 1 < len(tops) <= _MOST_SINGLE_PARENTS else ():
        yield Mixup(f"the states of {model.parents[k].name} are reversed", model, reversing(k))


def _other_weights(model: Model) -> Iterator[Mixup]:
    def complement(row: Row) -> Row:
        return tuple(weight if weight in (ZERO, ONE) else subtract(ONE, weight) for weight in row)

    def inhibiting(weight: Term) -> Row:
        return weight, subtract(ONE, weight)

    rows = (row for latent in model.latents for row in latent.rows if not {ZERO, ONE}.issuperset(row))
    if model.threshold or any(len(row) > 2 for row in rows):
        return
    cause = "links and inhibitors are mixed up: the table has 1 - w where the gate has the weight w"
    yield Mixup(cause, _reweighted(model, complement))
    leaks = [latent.rows[0] for latent in model.latents if latent.is_leak]
    if leaks:
        yield Mixup(f"{cause}, in the leak too", _reweighted(model, complement, leak=True))
    if len(leaks) == 1 and len(leaks[0]) == 2 and model.calculus.subtracts and leaks[0][0] is not ZERO:
        quiet = leaks[0][0]
        yield Mixup(
            "each inhibitor is divided by the leak's, as when the table's links are compound (Henrion) "
            "and the gate's are net (Díez)",
            _reweighted(model, lambda row: inhibiting(divide(row[0], quiet))),
        )
        yield Mixup(
            "each inhibitor is multiplied by the leak's, as when the table's links are net (Díez) "
            "and the gate's are compound (Henrion)",
            _reweighted(model, lambda row: inhibiting(multiply(row[0], quiet))),
        )


def _reweighted(model: Model, change: Callable[[Row], Row], leak: bool = False) -> Model:
    """The gate with `change` applied to each local row of two weights whose outcome is in doubt."""

    def changed(latent: Latent) -> Latent:
        rows = tuple(change(row) if len(row) == 2 and ZERO not in row else row for row in latent.rows)
        return replace(latent, rows=rows) if leak or not latent.is_leak else latent

    return replace(model, latents=tuple(map(changed, model.latents)))
