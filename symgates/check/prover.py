"""Many claims about one table. Those that differ only in the names of their parameters are proved once."""

import time
from collections.abc import Hashable

from symgates.algebra.relations import Relation
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import TNORM, Term, parameter, replaced, uses
from symgates.decide.points import involved
from symgates.decide.procedure import PROVED, UNDECIDED, Decision, checked_seconds, decide
from symgates.errors import LimitError
from symgates.model.gate import Model

MOST_ROWS = 4096


class Prover:
    """`seconds` is the time that may go into claims that stay undecided. No one claim gets all of it."""

    def __init__(self, algebra: Algebra, seconds: float) -> None:
        self.algebra = algebra
        self.seconds = self._left = checked_seconds(seconds)
        self._known: dict[Relation, Decision] = {}
        self._proved: set[Hashable] = set()

    @property
    def is_spent(self) -> bool:
        return self._left <= 0

    def renew(self) -> None:
        self._left = self.seconds

    def decide(self, claim: Relation) -> Decision:
        if claim.left is claim.right and claim.op in ("==", "<=", ">="):
            return Decision(PROVED)
        if claim not in self._known:
            shape = self._shape(claim)
            self._known[claim] = Decision(PROVED) if shape in self._proved else self._attempt(claim)
            if self._known[claim].verdict == PROVED:
                self._proved.add(shape)
        return self._known[claim]

    def _attempt(self, claim: Relation) -> Decision:
        start = time.monotonic()
        decision = decide(claim, self.algebra, max(0, min(self._left, self.seconds / 2)))
        if decision.verdict == UNDECIDED:
            self._left -= time.monotonic() - start
        return decision

    def _shape(self, claim: Relation) -> Hashable:
        """The claim and all that is assumed about it, with its parameters numbered."""
        assumptions = self.algebra.assumptions
        names = involved(claim.parameters(), assumptions)
        numbered = {parameter(name): parameter(f"#{k}") for k, name in enumerate(names)}
        relations = (claim, *assumptions.about(names))
        return tuple(relation.map(lambda term: replaced(term, numbered)) for relation in relations)


def has_tnorm(*terms: Term) -> bool:
    """Whether the value of some term hangs on the choice of a t-norm."""
    return uses(TNORM, *terms)


def require_small(model: Model) -> None:
    if model.row_count > MOST_ROWS:
        raise LimitError(
            f"{model.name}: every row has to be examined, and the limit is {MOST_ROWS:,} rows. Use a smaller n."
        )
