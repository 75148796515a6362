"""Where a wrong claim does hold: under which t-norms, and under which orderings of its parameters."""

import time
from contextlib import suppress
from itertools import combinations, islice, permutations

from symgates.algebra.relations import Relation
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import IF, MAX, MIN, parameter, subterms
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
    if claim.op == "==" and not any(it.op in (MAX, MIN, IF) for it in subterms([claim.left, claim.right])):
        return []  # polynomials that agree on a region agree everywhere
    deadline = time.monotonic() + 2 * _SECONDS
    points = [known.values, *(it.values for it in islice(counterexamples(claim, algebra, 40), 30))]
    orderings = [Relation(parameter(low), "<=", parameter(high)) for low, high in permutations(names, 2)]
    # Bit k is set if the ordering rules out the k-th counterexample, and a remedy must rule out all.
    excluded = {
        it: sum(1 << k for k, point in enumerate(points) if point[it.left.value] > point[it.right.value])
        for it in orderings
    }
    useful = [it for it in orderings if excluded[it]]
    every = (1 << len(points)) - 1
    # A chain such as a <= b <= c asks for more than it says, so it comes last.
    pairs = sorted(
        combinations(useful, 2), key=lambda it: it[0].left is it[1].right or it[0].right is it[1].left
    )
    candidates = [(it, it) for it in useful] + pairs
    candidates = [(a, b) for a, b in candidates if a.left is not b.right or a.right is not b.left]
    remedies = (
        list(dict.fromkeys(pair)) for pair in candidates if excluded[pair[0]] | excluded[pair[1]] == every
    )
    for remedy in islice(remedies, _MOST_CANDIDATES):
        stronger = algebra.assuming(*remedy)
        strict = algebra.assuming(*(it._replace(op="<") for it in remedy))
        if some_point(names, strict.assumptions) and decide(claim, stronger, _SECONDS).verdict == PROVED:
            return remedy
        if time.monotonic() > deadline:
            break
    return []
