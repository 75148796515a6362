"""Where a wrong claim does hold: under which t-norms, and under which orderings of its parameters."""

import time
from contextlib import suppress
from itertools import combinations, islice, permutations

from symgates.algebra.relations import Relation
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import IF, MAX, MIN, parameter, uses
from symgates.decide.consistency import is_met
from symgates.decide.points import some_point
from symgates.decide.procedure import PROVED, USUAL_TNORMS, Counterexample, counterexamples, decide, under
from symgates.errors import InputError

_SECONDS = 2.0
_MOST_PARAMETERS = 12
_MOST_CANDIDATES = 40


def holds_under(claim: Relation, algebra: Algebra, refuted_under: str | None = None) -> list[str]:
    """Those of min, product and Łukasiewicz for which a claim under `max-tnorm` is proved."""
    if not algebra.calculus.takes_tnorm:
        return []
    found = []
    for name in USUAL_TNORMS:
        with suppress(InputError):  # under this t-norm it always divides by 0
            if name != refuted_under and is_met(algebra.assumptions.on_tnorm, name):
                found += [name] * (decide(*under(name, claim, algebra), _SECONDS).verdict == PROVED)
    return found


def holds_if(claim: Relation, algebra: Algebra, known: Counterexample) -> list[Relation]:
    """One or two orderings that together prove the claim without forcing two parameters to be equal."""
    names = claim.parameters()
    if not 2 <= len(names) <= _MOST_PARAMETERS:
        return []
    if claim.op == "==" and not any(uses(op, claim.left, claim.right) for op in (MAX, MIN, IF)):
        return []  # polynomials that agree on a region agree everywhere
    deadline = time.monotonic() + 2 * _SECONDS
    points = [known.values, *(found.values for found in islice(counterexamples(claim, algebra, 40), 30))]
    # Bit k is set if the ordering rules out the k-th counterexample, and a remedy must rule out all.
    excluded = {}
    for low, high in permutations(names, 2):
        bits = sum((point[low] > point[high]) << k for k, point in enumerate(points))
        excluded[Relation(parameter(low), "<=", parameter(high))] = bits
    useful, every = list(filter(excluded.__getitem__, excluded)), (1 << len(points)) - 1
    pairs = [(ordering, ordering) for ordering in useful]
    pairs += sorted(combinations(useful, 2), key=lambda pair: _links(*pair))
    pairs = [(a, b) for a, b in pairs if _links(a, b) < 2 and excluded[a] | excluded[b] == every]
    for remedy in ([a] if a is b else [a, b] for a, b in pairs[:_MOST_CANDIDATES]):
        stronger = algebra.assuming(*remedy)
        strict = algebra.assuming(*(ordering._replace(op="<") for ordering in remedy))
        if some_point(names, strict.assumptions) and decide(claim, stronger, _SECONDS).verdict == PROVED:
            return remedy
        if time.monotonic() > deadline:
            break
    return []


def _links(a: Relation, b: Relation) -> int:
    """1 for a chain such as a <= b <= c, which asks for more than it says, and 2 for a <= b <= a."""
    return (a.left is b.right) + (a.right is b.left)
