"""Named subexpressions, for terms that would be too long or too deep if written out."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from symgates.algebra.terms import MAX, MIN, PRODUCT, TNORM, Term, make, replaced, subterms

_WRITTEN_OUT = 400  # the size up to which a term is never abbreviated
_WORTH_A_NAME = 16
_DEEPEST = 20


class Shared(NamedTuple):
    """Terms, and the names of their subexpressions in order of definition."""

    terms: Sequence[Term]
    names: dict[Term, str]


def share(terms: Sequence[Term], taken: Iterable[str] = ()) -> Shared:
    """Name what repeats within the large `terms`, avoiding the names in `taken`."""
    large = list(dict.fromkeys([term for term in terms if term.size > _WRITTEN_OUT]))
    if not large:
        return Shared(terms, {})
    chained = _chained(large)
    roots = [chained[term] for term in large]
    inner = list(subterms(roots))
    uses = Counter(arg for term in inner for arg in term.args)
    stem = _free_stem(taken)
    names: dict[Term, str] = {}
    depth: dict[Term, int] = {}
    size: dict[Term, int] = {}
    for term in inner:
        depth[term] = 1 + max([depth[arg] for arg in term.args], default=0)
        size[term] = sum([size[arg] for arg in term.args]) or term.size
        if uses[term] and (depth[term] > _DEEPEST or (uses[term] > 1 and size[term] >= _WORTH_A_NAME)):
            names[term] = f"{stem}{len(names) + 1}"
            depth[term], size[term] = 1, _WORTH_A_NAME // 2
    return Shared([chained[term] if term.size > _WRITTEN_OUT else term for term in terms], names)


def _chained(roots: list[Term]) -> dict[Term, Term]:
    """Undo flattening where it repeats work: with b*c*d at hand, a*b*c*d becomes a*(b*c*d)."""
    flat = {(it.op, it.args): it for it in subterms(roots) if it.op in (PRODUCT, TNORM, MAX, MIN)}
    memo: dict[Term, Term] = {}
    for (op, args), term in sorted(flat.items(), key=lambda item: item[1].size):
        tail = flat.get((op, args[1:])) if len(args) > 4 else None
        parts = (args[0], tail) if tail else args
        memo[term] = make(op, tuple([replaced(part, memo) for part in parts]))
    return {root: replaced(root, memo) for root in roots}


def _free_stem(taken: Iterable[str]) -> str:
    stems = {re.sub(r"\d+$", "", name) for name in taken}
    return next(
        stem for length in range(1, 99) for letter in "stuvw" if (stem := letter * length) not in stems
    )
