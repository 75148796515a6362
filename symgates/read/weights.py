"""Rows of weights with `set` applied: normalised, within [0, 1], and consistent with `assume`."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from fractions import Fraction

from symgates.algebra.arithmetic import coefficients, subtract
from symgates.algebra.assumptions import Assumptions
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
    parameters_of,
    replaced,
    subterms,
)
from symgates.decide.consistency import require_consistent
from symgates.errors import InputError, at, brief
from symgates.notation.meaning import Reader
from symgates.read.settings import read_assumptions, read_settings, typed_divisors

TOLERANCE = Fraction(1, 10**6)


class WeightChecker:
    """Checks rows, and gathers what they imply: [1 - a - b, a, b] needs a + b <= 1."""

    def __init__(
        self,
        reader: Reader,
        names: Collection[str],
        settings: Mapping[str, object],
        assume: object,
        inherited: Iterable[tuple[str, Relation]] = (),
    ) -> None:
        """`reader` has read the rows, whose parameters are `names`. Each inherited assumption has its place."""
        self._reader, self._plain = reader, Algebra(reader.algebra.calculus)
        self._printer = Printer(text_spelling(self._plain.calculus))
        self.values = read_settings(settings, names, reader)
        self.names = {*names, *parameters_of(*self.values.values())}
        self._relations: dict[Relation, None] = {}
        self._stated: dict[frozenset[str], list[Relation]] = defaultdict(list)
        self._rows: dict[tuple[Term | None, ...], tuple[Term, ...]] = {}
        self._entailed: dict[tuple[Relation, ...], bool] = {}  # parents that are alike ask the same question
        for place, typed in [*read_assumptions(assume, self.names, reader), *inherited]:
            relation = typed.map(self._substituted)
            if not relation.parameters() and self._plain.settle(relation) is False:
                raise InputError(f"{place}: it comes to {self._printer.relation(relation)}, which is false.")
            if not self._plain.settle(relation):
                self._relations[relation] = None
                self._stated[frozenset(relation.parameters())].append(relation)
        for name, value in self.values.items():
            with at(f"set {name.value}"):
                self._require_degree(value, "value")

    def row(self, weights: Iterable[Term | None]) -> tuple[Term, ...]:
        """The row with "rest" (None) filled in, and a numeric one that is nearly normalised made exactly so."""
        if (key := tuple(weights)) not in self._rows:
            self._rows[key] = self._checked([weight and self._substituted(weight) for weight in key])
        return self._rows[key]

    def formula(self, formula: tuple[Term, ...] | None) -> tuple[Term, ...] | None:
        return formula and tuple(replaced(term, dict(self.values)) for term in formula)

    def has(self, relation: Relation) -> bool:
        """Whether it was stated or implied in just these words."""
        return relation in self._relations

    def algebra(self, *more: Relation) -> Algebra:
        """The calculus with all that was stated and implied, if some values satisfy it."""
        for divisor in typed_divisors(self._reader, self.names):
            self._require_nonzero(self._substituted(divisor))
        algebra = self._plain.assuming(*self._relations, *more)
        with at("assume"):
            require_consistent(algebra)
        return algebra

    def _substituted(self, term: Term) -> Term:
        return self._reader.algebra.rebuild(term, self.values) if self.values else term

    def _checked(self, weights: Sequence[Term | None]) -> tuple[Term, ...]:
        given = [weight for weight in weights if weight is not None]
        rest = self._plain.calculus.rest(given, len(weights) - len(given)) if None in weights else ONE
        if rest.op == NUMBER and -TOLERANCE <= rest.value < 0:
            rest = ZERO
        row = [weight or rest for weight in weights]
        total = self._plain.total(row)
        is_numeric = all(weight.op == NUMBER for weight in row)
        if total is not ONE and is_numeric and abs(total.value - 1) <= TOLERANCE:
            largest = max(row, key=lambda weight: weight.value)
            row[row.index(largest)], total = number(largest.value + 1 - total.value), ONE
        for weight in sorted(row, key=lambda own: own is rest):  # "rest" last: its fault is another's
            self._require_degree(weight)
        if total is not ONE and self._plain.plus(*row) is not ONE and not self._is_one(total):
            raise InputError(self._not_normalised(row, total))
        return tuple(row)

    def _require_degree(self, weight: Term, kind: str = "weight") -> None:
        bounds = self._plain.order.bounds(weight)
        if bounds and bounds[0] >= 0 and bounds[1] <= 1:
            return
        if bounds and (bounds[0] >= 1 or bounds[1] <= 0):
            hint = " Write a percentage as a fraction of 1." if bounds[0] >= 2 else ""
            raise InputError(f"the {kind} {brief(self._printer[weight])} lies outside [0, 1].{hint}")
        guarded = [term for term in subterms([weight]) if term.op == IF]
        for part in subterms([weight], guarded):
            if part.op == QUOTIENT:
                self._require_nonzero(part.args[1])
        if not bounds or bounds[0] < 0:
            self._imply(Relation(ZERO, "<=", weight).balanced())
        if not bounds or bounds[1] > 1:
            self._imply(Relation(weight, "<=", ONE).balanced())

    def _require_nonzero(self, divisor: Term) -> None:
        if divisor is ZERO:
            raise InputError("a weight or an assumption divides by 0.")
        is_positive = (self._plain.order.bounds(divisor) or (-1,))[0] >= 0
        self._imply(Relation(ZERO, "<" if is_positive else "!=", divisor).balanced())

    def _imply(self, relation: Relation) -> None:
        if not (relation in self._relations or self._plain.settle(relation) or self._follows(relation)):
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
        key = tuple(own.map(lambda side: self._plain.rebuild(side, renamed)) for own in (relation, *premises))
        if key not in self._entailed:
            self._entailed[key] = Order(Assumptions(key[1:])).entails(key[0])
        return self._entailed[key]

    def _not_normalised(self, row: list[Term], total: Term) -> str:
        shown = brief(self._printer[total])
        if not self._plain.calculus.subtracts:
            return f'the largest weight is {shown}, not 1. Make the most plausible one 1, or write "rest" for it.'
        mend = 'Write "rest" for the weight that takes up the difference.'
        if len(row) == 2:
            pair = [self._printer[weight] for weight in (subtract(ONE, row[1]), row[1])]
            quoted = [text if row[1].op == NUMBER and "/" not in text else f'"{text}"' for text in pair]
            mend = f"For a link of {brief(pair[1])}, write [{brief(', '.join(quoted))}]."
        return f"the weights sum to {shown}, not 1. {mend}"
