"""The verdict on one claim or one printed cell, with all that explains it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import filterfalse
from typing import NamedTuple

from symgates import limits
from symgates.algebra.relations import Point, Relation
from symgates.algebra.simplify import Algebra, arithmetic
from symgates.algebra.terms import NUMBER, ZERO, Term, parameters_of
from symgates.check.precision import Precision
from symgates.decide.conditions import holds_if, holds_under
from symgates.decide.consistency import is_met, unmet
from symgates.decide.procedure import (
    PROVED,
    UNDECIDED,
    USUAL_TNORMS,
    WRONG,
    Counterexample,
    completed,
    decide,
    under,
)
from symgates.errors import InputError
from symgates.notation.meaning import Reader
from symgates.read.tables.cells import CellReader, Side

ROUNDED = "rounded"
VERDICTS = (PROVED, ROUNDED, UNDECIDED, WRONG)  # from the best to the worst
EXIT_STATUS = {PROVED: 0, ROUNDED: 0, WRONG: 1, UNDECIDED: 3}


class Judgement(NamedTuple):
    """`part` is the side of an equation, or the link of a chain, that a verdict short of proved is about."""

    verdict: str
    counterexample: Counterexample | None = None
    holds_under: Sequence[str] = ()  # the usual t-norms under which a wrong claim is right
    holds_if: Sequence[Relation] = ()  # orderings that together make it right
    part: str | None = None
    point: Point | None = None  # the counterexample's values, and allowed ones for all other parameters


def worst(verdicts: Iterable[str]) -> str:
    return max(verdicts, key=VERDICTS.index, default=PROVED)


@dataclass(frozen=True)
class Judge:
    """A counterexample gives a value to each of `parameters`. `seconds` limits each proof."""

    algebra: Algebra
    parameters: Collection[str] = ()
    precision: Precision | None = None
    seconds: float = limits.PROOF_SECONDS

    def within(self, divisors: Sequence[Term]) -> "Judge":
        """The judge of a claim that is about the values at which none of `divisors` is 0."""
        key = tuple(divisors)
        if key and key not in self._narrower:
            needed = list(filterfalse(self._follows, (Relation(divisor, "!=", ZERO) for divisor in key)))
            algebra = self.algebra.assuming(*needed)
            if needed and unmet(algebra.assumptions):
                raise InputError(
                    "it is defined nowhere: it divides by 0 at all values that the assumptions allow."
                )
            self._narrower[key] = replace(self, algebra=algebra) if needed else self
        return self._narrower[key] if key else self

    def _follows(self, relation: Relation) -> bool:
        order = self.algebra.order
        return bool(self.algebra.settle(relation)) or (bool(order.assumptions) and order.entails(relation))

    def claims(self, claims: Sequence[tuple[str, Relation]]) -> Judgement:
        """The verdict on claims that stand or fall together, each with its text."""
        undecided = None
        for text, claim in claims:
            part = text if len(claims) > 1 else None
            verdict, found = decide(claim, self.algebra, self.seconds)
            if found is not None:
                return self._explained(claim, found, [link for _, link in claims])._replace(part=part)
            if verdict == UNDECIDED:
                undecided = undecided or Judgement(UNDECIDED, part=part)
        return undecided or Judgement(PROVED)

    def cell(self, sides: Sequence[Side], derived: Term) -> Judgement:
        """Every side of a cell has to equal `derived`, or else be a rounding of it."""
        judge = self.within([divisor for side in sides for divisor in side.divisors])
        if len(sides) == 1 and sides[0].term is derived:
            return Judgement(PROVED)
        key = (*sides, derived)
        if key not in self._known:
            rest = [side for side in sides if not self._is_rounded(side, derived)]
            judgement = judge.claims([(side.text, Relation(side.term, "==", derived)) for side in rest])
            if len(rest) < len(sides) and judgement.verdict == PROVED:
                judgement = Judgement(ROUNDED)
            elif len(rest) == 1 < len(sides) and judgement.verdict != PROVED:
                judgement = judgement._replace(part=rest[0].text)
            if judgement.verdict == WRONG and self.algebra.calculus.takes_tnorm:
                mends = {*judgement.holds_under, *self._rounded_under(sides, derived)}
                judgement = judgement._replace(holds_under=[name for name in USUAL_TNORMS if name in mends])
            self._known[key] = judgement
        return self._known[key]

    def accepts(self, sides: Sequence[Side], derived: Term) -> bool:
        """Whether a cell is proved or rounded. It seeks no reasons, so it is quicker than `cell`."""
        return all(
            self._is_rounded(side, derived)
            or decide(Relation(side.term, "==", derived), self.algebra, self.seconds).verdict == PROVED
            for side in sides
        )

    def _rounded_under(self, sides: Sequence[Side], derived: Term) -> Iterator[str]:
        """The usual t-norms under which a decimal is a rounding of the entry."""
        if not all(side.numeral for side in sides) or parameters_of(derived):
            return
        for name in filter(partial(is_met, self.algebra.assumptions.on_tnorm), USUAL_TNORMS):
            with suppress(InputError):  # under this t-norm it divides by 0
                value = under(name, Relation(derived, "==", derived), self.algebra)[0].left
                yield from [name] * all(self._is_rounded(side, value) for side in sides)

    @cached_property
    def _known(self) -> dict[tuple[object, ...], Judgement]:
        return {}

    @cached_property
    def _narrower(self) -> dict[tuple[Term, ...], "Judge"]:
        return {}

    def _is_rounded(self, side: Side, derived: Term) -> bool:
        if side.numeral is None or self.precision is None or derived.op != NUMBER or side.term is derived:
            return False
        return self.precision.allows(side.numeral.value, derived.value)

    def _explained(self, claim: Relation, found: Counterexample, claims: Sequence[Relation]) -> Judgement:
        """A t-norm or an ordering is a remedy only if it mends all of `claims`."""
        algebra, others = self.algebra, [link for link in claims if link != claim]
        tnorms = holds_under(claim, algebra, refuted_under=found.tnorm)
        for other in others if tnorms else ():
            tnorms = [name for name in holds_under(other, algebra) if name in tnorms]
        orderings = holds_if(claim, algebra, found)
        stronger = algebra.assuming(*orderings) if orderings else None
        if stronger and any(decide(other, stronger).verdict != PROVED for other in others):
            orderings = []
        return Judgement(WRONG, found, tnorms, orderings, point=completed(found, self.parameters, algebra))


def judge(text: str, derived: Term, algebra: Algebra | None = None, digits: int | None = None) -> Judgement:
    """One printed text against one term. A decimal is rounded at the precision that it shows itself.

    >>> from fractions import Fraction
    >>> from symgates.algebra.terms import number
    >>> [judge(text, number(Fraction(4, 13))).verdict for text in ("4/13", "0.31", "0.30")]
    ['proved', 'rounded', 'wrong']
    """
    algebra = algebra or arithmetic()
    sides = CellReader(Reader(algebra)).sides(text)
    return Judge(algebra, precision=Precision.of(sides, digits)).cell(sides, derived)
