"""How a gate behaves, for the n at hand. Each property is a list of claims about its table."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import combinations, pairwise
from typing import NamedTuple

from symgates import limits
from symgates.algebra.relations import Relation
from symgates.algebra.terms import MAX, MIN, ONE, Term
from symgates.check.causes import absent_states, with_own_parameters_swapped, with_weak_causes
from symgates.check.prover import Prover, has_tnorm, require_small
from symgates.decide.consistency import unmet
from symgates.decide.procedure import PROVED, UNDECIDED, Counterexample, under
from symgates.derive.entries import derive_rows
from symgates.errors import AmbiguityError, InputError
from symgates.model.gate import Model

REFUTED = "refuted"

NORMALISED, SYMMETRIC, REINFORCING = "normalised", "symmetric", "reinforcing"
MONOTONE, DECREASING = "monotone", "decreasing"
NO_GAIN_IN_CERTAINTY, NO_GAIN_IN_PLAUSIBILITY = "no gain in certainty", "no gain in plausibility"

Given = tuple[int, ...]


class Weight(NamedTuple):
    """The weight of some states of Y in one row, or the greatest or least of those in several."""

    states: range
    rows: Sequence[Given]
    extreme: str | None = None


class Claim(NamedTuple):
    """`left` and `right` say what the sides of `relation` are. A `right` of None is the number 1."""

    relation: Relation
    left: Weight
    right: Weight | None
    swapped: tuple[int, ...] = ()  # the parents whose states differ between the sides of a symmetry
    swaps_parameters: bool = False


class Finding(NamedTuple):
    """`witness` has values at which `claim` fails: they refute the property, or show a gain that it asks for."""

    name: str
    verdict: str
    claim: Claim | None = None
    witness: Counterexample | None = None
    note: str = ""
    parents: tuple[int, ...] = ()  # those that it is about

    @property
    def kind(self) -> str:
        """Its name without the parent."""
        return self.name.partition(" in ")[0] if self.parents else self.name


def examine(model: Model, seconds: float = limits.PROOF_SECONDS) -> list[Finding]:
    """A parent is reported as decreasing only where that is proved, and it is shown not to be monotone."""
    require_small(model)
    table, prover = _ClaimsOfTable(model), Prover(model.algebra, seconds)

    def checked(name: str, check: Callable[[str], Finding]) -> Finding:
        try:
            return check(name)
        except AmbiguityError as error:  # it rests on an order of states that is unknown
            return Finding(name, UNDECIDED, note=str(error))

    def claimed(name: str, claims: Iterable[Claim]) -> Finding:
        return checked(name, partial(_finding, claims=claims, prover=prover))

    findings = [
        claimed(NORMALISED, table.normalised()),
        checked(SYMMETRIC, lambda _: _symmetry(table, prover)),
    ]
    for place, parent in enumerate(model.parents):
        own = [claimed(f"{MONOTONE} in {parent.name}", table.monotone(place))]
        if own[0].verdict == REFUTED:
            falling = claimed(f"{DECREASING} in {parent.name}", table.monotone(place, falls=True))
            own = [falling, *own] if falling.verdict == PROVED else own
        findings += [finding._replace(parents=(place,)) for finding in own]
    return [
        *findings,
        checked(REINFORCING, lambda _: _reinforcement(table, prover)),
        claimed(NO_GAIN_IN_CERTAINTY, table.no_gain_in_certainty()),
        checked(NO_GAIN_IN_PLAUSIBILITY, lambda _: _weak_causes(table, prover)),
    ]


def telling(findings: Sequence[Finding]) -> list[Finding]:
    """Those for a reader, who need not be told that a decreasing cause does not increase the effect."""
    falling = {finding.parents for finding in findings if finding.kind == DECREASING}
    return [finding for finding in findings if finding.kind != MONOTONE or finding.parents not in falling]


def _finding(name: str, claims: Iterable[Claim], prover: Prover) -> Finding:
    """Proved if every claim is, and refuted by the first that is wrong."""
    prover.renew()
    undecided = None
    for claim in claims:
        verdict, found = prover.decide(claim.relation)
        if found is not None:
            return Finding(name, REFUTED, claim, found)
        if verdict == UNDECIDED:
            undecided = undecided or Finding(name, UNDECIDED, claim)
            if prover.is_spent:
                break
    return undecided or Finding(name, PROVED)


def _symmetry(table: "_ClaimsOfTable", prover: Prover) -> Finding:
    first, *others = table.model.parents
    for place, other in enumerate(others, 1):
        if other.size != first.size:
            note = f"{first.name} has {first.size} states, and {other.name} has {other.size}"
            return Finding(SYMMETRIC, REFUTED, note=note, parents=(0, place))
    finding = _finding(SYMMETRIC, table.symmetric(), prover)
    if finding.claim is None:
        return finding
    note = " and ".join(table.model.parents[place].name for place in finding.claim.swapped) + " swapped"
    return finding._replace(
        note=note + ", on the right with their parameters" * finding.claim.swaps_parameters
    )


def _reinforcement(table: "_ClaimsOfTable", prover: Prover) -> Finding:
    """Causes together never count for less than one alone, and sometimes for more than the strongest."""
    name = REINFORCING
    no_loss = _finding(name, table.no_loss(), prover)
    if no_loss.verdict == REFUTED:
        return no_loss
    claims = [*table.no_gain_in_certainty(), *table.no_gain_in_plausibility()]
    no_gain = _finding(name, claims, prover)
    if no_gain.verdict == PROVED:
        return Finding(name, REFUTED, note="causes together never count for more than the strongest alone")
    if no_gain.claim and _has_tnorm(no_gain.claim.relation, *prover.algebra.assumptions):
        no_gain = _gain_for_every_tnorm(name, claims, prover)
        if no_gain.verdict == PROVED:
            note = "under min, causes together count for no more than the strongest"
            return Finding(name, REFUTED, note=note)
    if UNDECIDED in (no_loss.verdict, no_gain.verdict):
        return no_loss if no_loss.verdict == UNDECIDED else no_gain
    return no_gain._replace(verdict=PROVED)


def _gain_for_every_tnorm(name: str, claims: Sequence[Claim], prover: Prover) -> Finding:
    """A gain in which no t-norm occurs holds for all of them, and the lack of any under min shows that none does."""
    free = _finding(name, (claim for claim in claims if not _has_tnorm(claim.relation)), prover)
    if free.verdict == REFUTED and not _has_tnorm(*prover.algebra.assumptions):
        return free
    under_min = Prover(under("min", claims[0].relation, prover.algebra)[1], prover.seconds)
    restated = (claim._replace(relation=under("min", claim.relation, prover.algebra)[0]) for claim in claims)
    if not unmet(under_min.algebra.assumptions) and _finding(name, restated, under_min).verdict == PROVED:
        return Finding(name, PROVED)
    return Finding(name, UNDECIDED, note="there is a gain under some t-norms, but no proof of one under all")


def _has_tnorm(*relations: Relation) -> bool:
    return any(has_tnorm(relation.left, relation.right) for relation in relations)


def _weak_causes(table: "_ClaimsOfTable", prover: Prover) -> Finding:
    name, weak = NO_GAIN_IN_PLAUSIBILITY, with_weak_causes(table.model)
    if weak is table.model:
        return _finding(name, table.no_gain_in_plausibility(), prover)
    try:
        table = _ClaimsOfTable(weak)
    except InputError:  # a threshold whose count hangs on the order of the new weights
        return Finding(name, UNDECIDED, note="write the rows of weak causes into the gate, with their order")
    finding = _finding(name, table.no_gain_in_plausibility(), Prover(weak.algebra, prover.seconds))
    return finding._replace(note="for weak causes, with rows (1, λ)")


class _ClaimsOfTable:
    """The claims that make up each property. Under sum, Y < y says all that Y ≥ y does."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.rows = derive_rows(model, list(model.rows()))
        self._terms: dict[tuple[range, Given], Term] = {}

    @cached_property
    def _lower(self) -> list[range]:
        return [range(y) for y in range(1, len(self.model.output.order("it")))]

    @cached_property
    def _upper(self) -> list[range]:
        return [range(lower.stop, len(self._lower) + 1) for lower in self._lower]

    def normalised(self) -> Iterator[Claim]:
        for x in self.rows:
            total = Weight(range(self.model.output.size), [x])
            yield Claim(Relation(self._term(total), "==", ONE), total, None)

    def symmetric(self) -> Iterator[Claim]:
        model = self.model
        for i, j in combinations(range(len(model.parents)), 2):
            there = model.parents[i].places_in(model.parents[j])
            swapped = with_own_parameters_swapped(model, i, j, there)
            other = self if swapped is model else _ClaimsOfTable(swapped)
            for x, entries in self.rows.items():
                mirror = (*x[:i], there.index(x[j]), *x[i + 1 : j], there[x[i]], *x[j + 1 :])
                for y, (left, right) in enumerate(zip(entries, other.rows[mirror], strict=True)):
                    if left is not right:
                        sides = [Weight(range(y, y + 1), [row]) for row in (x, mirror)]
                        yield Claim(
                            Relation(left, "==", right), sides[0], sides[1], (i, j), other is not self
                        )

    def monotone(self, parent: int, falls: bool = False) -> Iterator[Claim]:
        order = self.model.parents[parent].order("it")
        below = {high: low for low, high in pairwise(order[::-1] if falls else order)}
        for x in self.rows:
            if x[parent] in below:
                yield from self._at_least(x, (*x[:parent], below[x[parent]], *x[parent + 1 :]))

    def no_loss(self) -> Iterator[Claim]:
        for x, singles in self._together:
            for single in singles:
                yield from self._at_least(x, single)

    def no_gain_in_certainty(self) -> Iterator[Claim]:
        for x, singles in self._together:
            for lower in self._lower:
                yield self._claim(Weight(lower, [x]), ">=", Weight(lower, singles, MIN))

    def no_gain_in_plausibility(self) -> Iterator[Claim]:
        for x, singles in self._together:
            for upper in self._upper:
                yield self._claim(Weight(upper, [x]), "<=", Weight(upper, singles, MAX))

    @cached_property
    def _together(self) -> list[tuple[Given, list[Given]]]:
        """Each row with several causes present, and the rows in which one of them is alone. Small ones first."""
        absent = absent_states(self.model)
        none = [states[0] for states in absent]
        rows = [
            (x, [(*none[:i], state, *none[i + 1 :]) for i, state in enumerate(x) if state not in absent[i]])
            for x in self.rows
        ]
        return sorted((row for row in rows if len(row[1]) > 1), key=lambda row: len(row[1]))

    def _at_least(self, high: Given, low: Given) -> Iterator[Claim]:
        """High states of Y are at least as certain, and as plausible, in one row as in another."""
        for lower, upper in zip(self._lower, self._upper, strict=True):
            yield self._claim(Weight(lower, [high]), "<=", Weight(lower, [low]))
            if not self.model.calculus.subtracts:
                yield self._claim(Weight(upper, [high]), ">=", Weight(upper, [low]))

    def _claim(self, left: Weight, op: str, right: Weight) -> Claim:
        return Claim(Relation(self._term(left), op, self._term(right)), left, right)

    def _term(self, weight: Weight) -> Term:
        algebra, states = self.model.algebra, weight.states
        for x in weight.rows:
            if (states, x) not in self._terms:  # `total` does not presume that the entries are degrees
                entries = self.rows[x][states.start : states.stop]
                self._terms[states, x] = algebra.total(entries)
        terms = [self._terms[states, x] for x in weight.rows]
        return algebra.apply(weight.extreme, terms) if weight.extreme else terms[0]
