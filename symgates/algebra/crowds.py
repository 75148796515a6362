"""Maxima and minima of so many operands that comparing each pair would take too long.

An operand is compared with those that are likely to decide: the ones with which it shares a rare parameter or an
assumption, and the first and last that are kept. At worst a dominated operand stays, and the value is the same.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import chain, islice

from symgates.algebra.assumptions import Assumptions
from symgates.algebra.terms import Term, parameters_of

CROWD = 48  # operands, up to which all are compared

_ENDS = 3
_RARE = 8  # operands that have a parameter


def survivors(
    terms: Iterable[Term], yields: Callable[[Term, Term], bool], assumptions: Assumptions
) -> list[Term]:
    """The terms that yield to none of those that they meet."""
    kept: dict[Term, None] = {}
    holders = defaultdict[str, list[Term]](list)
    for term in dict.fromkeys(terms):
        names = [name for name in parameters_of(term) if len(holders[name]) < _RARE]
        ends = [*islice(kept, _ENDS), *islice(reversed(kept), _ENDS)]
        near = (holders[other] for name in names for other in assumptions.beside(name))
        rivals = list(kept) if len(kept) <= CROWD else list(filter(kept.__contains__, chain(ends, *near)))
        if any(yields(term, rival) for rival in rivals):
            continue
        beaten = {rival for rival in rivals if yields(rival, term)}
        if len(beaten.intersection(ends)) > 1:  # then it is likely to beat many
            beaten = {rival for rival in kept if yields(rival, term)}
        for rival in beaten:
            del kept[rival]
        kept[term] = None
        for name in names:
            holders[name].append(term)
    return list(kept)
