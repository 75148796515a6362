"""Try a formula or a recurrence at one size after another. A trial can refute; passing it is only `checked`."""

import itertools
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from symgates.algebra.relations import Relation
from symgates.algebra.terms import Term
from symgates.decide.points import some_point
from symgates.decide.procedure import Counterexample, counterexamples, decide
from symgates.derive.columns import evaluate
from symgates.derive.entries import derive_row, derive_table
from symgates.errors import InputError, LimitError, quietly
from symgates.model.gate import Model
from symgates.read.gate import read_gate
from symgates.read.sources import with_options

Size = int | dict[str, int]
Rival = Callable[[Model, Sequence[int]], list[Term]]

_ALL_ROWS = 100  # up to this many rows, every entry is decided; past it, some rows are sampled
_WORK = 400_000  # the total size of the entries that are compared
_MOST_GROUP_SIZES = 40


class Failure(NamedTuple):
    model: Model
    size: Size
    given: Sequence[int]
    y: int
    claimed: Term
    derived: Term
    counterexample: Counterexample


class Trials(NamedTuple):
    sizes: list[Size]  # those that passed
    failure: Failure | None = None


def resized(
    model: Model, largest: int, changes: Mapping[str, Any] | None = None
) -> Iterator[tuple[Size, Model]]:
    """The gate at each size that its file allows, smallest first. Listed parents have just the one."""
    keys, groups = {**model.keys, **(changes or {})}, list(model.keys.get("group", {}))
    sizes: list[Any] = [None] if "parent" in keys else list(range(1, largest + 1))
    if groups:
        each = sorted(
            itertools.product(range(5 if len(groups) > 1 else largest + 1), repeat=len(groups[:4])), key=sum
        )
        sizes = [dict(zip(groups, it, strict=False)) for it in each[:_MOST_GROUP_SIZES]]
    for size in sizes:
        try:
            with quietly():
                sized = read_gate(with_options(keys, size))
        except LimitError:
            return
        except InputError:
            continue  # such as a setting for a parent that this size lacks
        yield size or len(sized.parents), sized


def own_formula(model: Model, given: Sequence[int]) -> list[Term]:
    assert model.formula is not None
    return [column.values[0] for column in evaluate(model, model.formula, given)]


def try_sizes(models: Iterator[tuple[Size, Model]], rival: Rival = own_formula) -> Trials:
    """Compare `rival` with the definition until a size fails or the budget of work is spent."""
    passed: list[Size] = []
    work = 0
    for size, model in models:
        seen = set()
        for given, claimed, derived in _rows(model, rival):
            for y, pair in enumerate(zip(claimed, derived, strict=True)):
                if pair[0] is pair[1] or pair in seen:
                    continue
                seen.add(pair)
                work += min(pair[0].size, _WORK // 100)
                if found := _refuted(Relation(pair[0], "==", pair[1]), model):
                    return Trials(passed, Failure(model, size, given, y, *pair, found))
        passed.append(size)
        work += 10 * sum(it.size for it in model.formula or ())
        if work > _WORK and len(passed) >= 8:
            break
    return Trials(passed)


def _refuted(claim: Relation, model: Model) -> Counterexample | None:
    if model.row_count > _ALL_ROWS and not any(counterexamples(claim, model.algebra, 3)):
        return None
    found = decide(claim, model.algebra, 1.0).counterexample
    others = some_point(model.parameters, model.algebra.assumptions) if found else None
    return found and found._replace(values=(others or {}) | found.values)


def _rows(model: Model, rival: Rival) -> Iterator[tuple[Sequence[int], list[Term], list[Term]]]:
    if model.row_count <= _ALL_ROWS and rival is own_formula:
        tables = [
            zip(*(it.terms() for it in derive_table(model, plans)), strict=True)
            for plans in (model.formula, None)
        ]
        yield from (
            (given, list(claimed), list(derived))
            for given, claimed, derived in zip(model.rows(), *tables, strict=True)
        )
        return
    generator, widths = random.Random(0), [len(it.states) for it in model.parents]
    rows = [tuple(min(state, width - 1) for width in widths) for state in range(min(max(widths), 4))]
    rows += [tuple(map(generator.randrange, widths)) for _ in range(4)]
    yield from ((given, rival(model, given), derive_row(model, given)) for given in dict.fromkeys(rows))
