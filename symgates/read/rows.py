"""Rows of weights: normalised, within [0, 1], and consistent with the assumptions."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache

from symgates.algebra.arithmetic import coefficients, subtract
from symgates.algebra.assumptions import Assumptions
from symgates.algebra.calculi import Calculus
from symgates.algebra.expansion import is_zero
from symgates.algebra.order import Order
from symgates.algebra.printer import Printer, text_spelling
from symgates.algebra.relations import Relation
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import (
    IF,
    NUMBER,
    ONE,
    PARAMETER,
    QUOTIENT,
    ZERO,
    Term,
    number,
    parameter,
    subterms,
)
from symgates.decide.consistency import require_consistent
from symgates.errors import InputError, at, brief

TOLERANCE = Fraction(1, 10**6)


class RowChecker:
    """Checks rows, and gathers what they imply: [1 - a - b, a, b] needs a + b <= 1."""

    def __init__(self, calculus: Calculus, stated: Iterable[tuple[str, Relation]] = ()) -> None:
        self._plain = Algebra(calculus)
        self._printer = Printer(text_spelling(calculus))
        self._relations: dict[Relation, None] = {}
        self._stated: dict[frozenset[str], list[Relation]] = defaultdict(list)
        for place, relation in stated:
            if not relation.parameters() and self._plain.settle(relation) is False:
                raise InputError(f"{place}: it comes to {self._printer.relation(relation)}, which is false.")
            if not self._plain.settle(relation):
                self._relations[relation] = None
                self._stated[frozenset(relation.parameters())].append(relation)

    def row(self, weights: Sequence[Term | None]) -> tuple[Term, ...]:
        """The row with "rest" (None) filled in, and a numeric one that is nearly normalised made exactly so."""
        given = [weight for weight in weights if weight is not None]
        rest = self._plain.calculus.rest(given, len(weights) - len(given)) if None in weights else ONE
        if rest.op == NUMBER and -TOLERANCE <= rest.value < 0:
            rest = ZERO
        row = [weight or rest for weight in weights]
        total = self._plain.total(row)
        if total is not ONE and all(it.op == NUMBER for it in row) and abs(total.value - 1) <= TOLERANCE:
            largest = max(row, key=lambda weight: weight.value)
            row[row.index(largest)], total = number(largest.value + 1 - total.value), ONE
        for weight in sorted(row, key=lambda it: it is rest):  # "rest" last, as its fault would be another's
            self.require_degree(weight)
        if total is not ONE and self._plain.plus(*row) is not ONE and not self._is_one(total):
            raise InputError(self._not_normalised(row, total))
        return tuple(row)

    def require_degree(self, weight: Term, kind: str = "weight") -> None:
        bounds = self._plain.order.bounds(weight)
        if bounds and bounds[0] >= 0 and bounds[1] <= 1:
            return
        if bounds and (bounds[0] >= 1 or bounds[1] <= 0):
            hint = " Write a percentage as a fraction of 1." if bounds[0] >= 2 else ""
            raise InputError(f"the {kind} {brief(self._printer[weight])} lies outside [0, 1].{hint}")
        guarded = [it for it in subterms([weight]) if it.op == IF]
        for part in subterms([weight], guarded):
            if part.op == QUOTIENT:
                self.require_nonzero(part.args[1])
        if not bounds or bounds[0] < 0:
            self._imply(Relation(ZERO, "<=", weight).balanced())
        if not bounds or bounds[1] > 1:
            self._imply(Relation(weight, "<=", ONE).balanced())

    def require_nonzero(self, divisor: Term) -> None:
        if divisor is ZERO:
            raise InputError("a weight or an assumption divides by 0.")
        is_positive = (self._plain.order.bounds(divisor) or (-1,))[0] >= 0
        self._imply(Relation(ZERO, "<" if is_positive else "!=", divisor).balanced())

    def assume(self, relations: Iterable[Relation]) -> None:
        self._relations.update(dict.fromkeys(relations))

    def algebra(self) -> Algebra:
        """The calculus with all that was stated and implied, if some values satisfy it."""
        algebra = self._plain.assuming(*self._relations)
        with at("assume"):
            require_consistent(algebra)
        return algebra

    def _imply(self, relation: Relation) -> None:
        if (
            relation not in self._relations
            and not self._plain.settle(relation)
            and not self._follows(relation)
        ):
            self._relations[relation] = None

    def _is_one(self, total: Term) -> bool:
        return is_zero(subtract(total, ONE)) or self._follows(Relation(total, "==", ONE))

    def _follows(self, relation: Relation) -> bool:
        """Whether what is stated about just these parameters entails the relation."""
        names = relation.parameters()
        keys = [frozenset(names), *(frozenset([name]) for name in names)]
        premises = [premise for key in dict.fromkeys(keys) for premise in self._stated.get(key, ())]
        parts = coefficients([(1, relation.left), (-1, relation.right)])
        if not premises and all(part.op in (NUMBER, PARAMETER) for part in parts):
            return False  # bounds are exact for a linear form
        renamed = {parameter(name): parameter(f"x{place}") for place, name in enumerate(names)}
        return _entailed(
            *(it.map(lambda side: self._plain.rebuild(side, renamed)) for it in (relation, *premises))
        )

    def _not_normalised(self, row: list[Term], total: Term) -> str:
        shown = brief(self._printer[total])
        if not self._plain.calculus.subtracts:
            return f'the largest weight is {shown}, not 1. Make the most plausible one 1, or write "rest" for it.'
        mend = 'Write "rest" for the weight that takes up the difference.'
        if len(row) == 2:
            pair = [self._printer[it] for it in (subtract(ONE, row[1]), row[1])]
            quoted = [text if row[1].op == NUMBER and "/" not in text else f'"{text}"' for text in pair]
            mend = f"For a link of {brief(pair[1])}, write [{brief(', '.join(quoted))}]."
        return f"the weights sum to {shown}, not 1. {mend}"


@lru_cache(maxsize=256)
def _entailed(relation: Relation, *premises: Relation) -> bool:
    """Cached, because parents that are alike ask the same question."""
    return Order(Assumptions(premises)).entails(relation)
