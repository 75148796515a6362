"""A gate given by `formula` is not normalised by construction, so its rows are checked."""

import math
import random
from collections.abc import Iterable, Sequence
from dataclasses import replace
from operator import mul

from symgates.algebra.arithmetic import add, subtract
from symgates.algebra.expansion import is_zero
from symgates.algebra.printer import Printer, number_text, text_spelling
from symgates.algebra.relations import Relation
from symgates.algebra.terms import LOCAL, ONE, ZERO, Term, replaced, subterms
from symgates.decide.points import ONE_OF_EACH
from symgates.decide.procedure import PROVED, counterexamples, decide
from symgates.derive.columns import Column
from symgates.derive.entries import derive_row, derive_table
from symgates.derive.symmetry import symmetry_of
from symgates.errors import InputError, brief, listed
from symgates.model.gate import NONE_SEEN, Event, Model, Seen

CHECKED_ROWS = 256  # up to this many rows, all are checked as soon as the gate is read
_EXPANDED = 20_000  # products, in the one check that may stand for all rows


def require_valid(model: Model) -> None:
    """Check every row of a small gate, and a sample of a large one, whose other rows are checked on demand."""
    if _is_always_valid(model):
        return
    if model.row_count <= CHECKED_ROWS:
        valid_table(model)
    elif len(model.parents) <= 100:
        generator = random.Random(0)
        for _ in range(4):
            given = [generator.randrange(len(parent.states)) for parent in model.parents]
            require_normalised(model, given, derive_row(model, given))


def valid_table(model: Model, seen: Seen = NONE_SEEN) -> list[Column]:
    columns = derive_table(model, seen=seen)
    if not _is_always_valid(model):
        checked: set[tuple[Term, ...]] = set()
        for place, given in _telling_rows(model, seen):
            if (entries := tuple(values[places[place]] for values, places in columns)) not in checked:
                # What an algebra remembers of all the rows would outweigh the table.
                if len(checked) % CHECKED_ROWS == 0:
                    model = replace(model, algebra=model.algebra.assuming())
                require_normalised(model, given, entries)
                checked.add(entries)
    return columns


def _telling_rows(model: Model, seen: Seen) -> Iterable[tuple[int, Sequence[int]]]:
    """Each with its place in the table. A renaming of a valid row is valid."""
    if seen or not (symmetry := symmetry_of(model)):
        return enumerate(model.rows(seen))
    strides = [math.prod(model.sizes[k + 1 :]) for k in range(len(model.parents))]
    return ((sum(map(mul, given, strides)), given) for given in symmetry.examples())


def _is_always_valid(model: Model) -> bool:
    """Whether the rows are distributions whatever the local ones are, as those of a weighted mean are."""

    def spelled(event: Event) -> Term:
        """Over the weights of all states but the first, which has the rest."""
        outside = [z for z in range(len(model.sources[event.latent].values)) if z not in event.states]
        weights = [Event(event.latent, (z,)).term() for z in (event.states if 0 in outside else outside)]
        return add(*weights) if 0 in outside else subtract(ONE, add(*weights))

    def holds(formula: Sequence[Term]) -> bool:
        events = [term.value for term in subterms(formula) if term.op == LOCAL]
        if any((model.algebra.order.bounds(term) or (-1,))[0] < 0 for term in formula):
            return False
        weights = {event.term(): spelled(event) for event in events if not event.if_applies}
        return is_zero(replaced(subtract(add(*formula), ONE), weights), _EXPANDED)

    if model.function is not None:
        return True
    return model.is_polynomial and model.remember(_is_always_valid, lambda: holds(model.formula or ()))


def require_normalised(model: Model, given: Sequence[int], entries: Sequence[Term]) -> None:
    algebra = model.algebra
    total = algebra.total(entries)
    states = listed(model.states_at(given))
    decision = decide(Relation(total, "==", ONE), algebra)
    found = decision.counterexample
    if decision.verdict != PROVED:
        shown = Printer(text_spelling(model.calculus))[total] if total.size < 200 else "…"
        values = (
            listed(f"{name} = {number_text(value)}" for name, value in found.values.items()) if found else ""
        )
        raise InputError(
            f"formula: the row ({states}) {'is not' if found else 'could not be proved'} normalised: "
            f"its {model.calculus.total} is {brief(shown)}"
            + (f", which is {number_text(found.left)} at {values}" if found and values else "")
            + ". Correct the formula, or define the gate by combine."
        )
    for state, entry in zip(model.output.states, entries, strict=True):
        surely = (algebra.order.bounds(entry) or (-1,))[0] >= 0
        if not surely and next(counterexamples(Relation(entry, ">=", ZERO), algebra, ONE_OF_EACH), None):
            raise InputError(
                f'formula: in the row ({states}), the entry of "{state}" can be negative. Correct it.'
            )
