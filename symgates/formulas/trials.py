"""Try equations or a recurrence at one size after another. A trial can refute, and proves nothing of other sizes."""

import itertools
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from symgates.algebra.relations import COMPARISONS, Relation
from symgates.algebra.terms import ZERO, Term
from symgates.decide.points import some_point
from symgates.decide.procedure import PROVED, Counterexample, counterexamples, decide
from symgates.derive.entries import derive_row, derive_table
from symgates.errors import LimitError
from symgates.model.equations import Equation
from symgates.model.gate import Model
from symgates.read.family import Size
from symgates.read.formula import formula_at

ALL_ROWS = 100  # up to this many rows, every entry is decided; past it, some rows are sampled
_WORK = 200_000  # the total size of the entries that are compared
_SAMPLES = 4


class Claim(NamedTuple):
    """That `term` is the weight of Y standing in the relation `sign` to its state at the place `y`."""

    y: int
    sign: str
    term: Term


Rival = Callable[[Model, Sequence[int]], Iterable[Claim]]


class Failure(NamedTuple):
    model: Model
    size: Size
    given: Sequence[int]
    claim: Claim
    derived: Term
    counterexample: Counterexample


class Trials(NamedTuple):
    sizes: list[Size]  # those that passed
    failure: Failure | None = None
    is_complete: bool = False  # whether every entry of every size was proved equal


def claims_of(equations: Sequence[Equation], values: Sequence[int]) -> Rival:
    """`values` are the numbers of the states that the equations mean. Other sizes may have fewer, or more."""

    def claims(model: Model, given: Sequence[int]) -> Iterator[Claim]:
        for tree, states, sign in equations:
            for place, y in enumerate(model.y_values):
                if states is None or y in (values[state] for state in states):
                    yield Claim(place, sign, formula_at(model, tree, y, given))

    return claims


def try_sizes(
    models: Iterable[tuple[Size, Model]], rival: Rival, all_rows: int = ALL_ROWS, is_glance: bool = False
) -> Trials:
    """Compare `rival` with the definition until a size fails or the budget of work is spent."""
    passed: list[Size] = []
    work, is_complete = 0, True
    for size, model in models:
        is_whole, seen = model.row_count <= all_rows, set()
        is_complete &= is_whole
        try:
            for given, row in _rows(model, is_whole, is_glance):
                for claim in rival(model, given):
                    equality = Relation(claim.term, "==", _weight(model, row, claim))
                    if equality in seen:
                        continue
                    seen.add(equality)
                    work += min(claim.term.size, _WORK // 50)
                    is_proved, found = _decided(equality, model, is_whole)
                    if found:
                        return Trials(passed, Failure(model, size, given, claim, equality.right, found))
                    is_complete &= is_proved
        except LimitError:  # written out, the formula has grown too long
            return Trials(passed)
        passed += [size] * (size not in passed)
        if work > _WORK or (work > _WORK // 10 and len(passed) >= 8):
            return Trials(passed)
    return Trials(passed, None, is_complete and bool(passed))


def _weight(model: Model, row: Sequence[Term], claim: Claim) -> Term:
    holds, bound = COMPARISONS[claim.sign], model.y_values[claim.y]
    entries = [entry for y, entry in zip(model.y_values, row, strict=True) if holds(y, bound)]
    return entries[0] if len(entries) == 1 else model.algebra.total([ZERO, *entries])


def _decided(claim: Relation, model: Model, insists: bool) -> tuple[bool, Counterexample | None]:
    if claim.left is claim.right:
        return True, None
    if not insists and not any(counterexamples(claim, model.algebra, 3)):
        return False, None
    verdict, found = decide(claim, model.algebra, 1.0)
    others = some_point(model.parameters, model.algebra.assumptions) if found else None
    return verdict == PROVED, found and found._replace(values=(others or {}) | found.values)


def _rows(model: Model, is_whole: bool, is_glance: bool) -> Iterator[tuple[Sequence[int], Sequence[Term]]]:
    """Rows with their entries. A sample has random ones and, but at a glance, those where nearly all agree."""
    if is_whole:
        return zip(model.rows(), zip(*(own.terms() for own in derive_table(model)), strict=True), strict=True)
    generator, widths = random.Random(0), model.sizes
    levels = itertools.product(range(0 if is_glance else min(max(widths), 3)), repeat=2)
    rows = [
        tuple(min(rest if k else first, width - 1) for k, width in enumerate(widths))
        for first, rest in levels
    ]
    rows += [tuple(map(generator.randrange, widths)) for _ in range(_SAMPLES)]
    return ((given, derive_row(model, given)) for given in dict.fromkeys(rows))
