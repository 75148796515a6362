"""Named subexpressions, for terms that would be too long or too deep if written out."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from symgates.algebra.terms import MAX, MIN, PRODUCT, TNORM, Term, fold, make, subterms

WRITTEN_OUT = 400  # the size up to which a term is never abbreviated
_WORTH_A_NAME = 16
_DEEPEST = 20
_SHALLOW, _MANY_POWERS = 12, 50_000  # the depth and the size up to which sums of powers are written out
_LONG_TAIL = 16  # the least number of operands in a shared tail that is set apart


class Shared(NamedTuple):
    """Terms, and the names of their subexpressions in order of definition."""

    terms: Sequence[Term]
    names: dict[Term, str]


def share(terms: Sequence[Term], taken: Iterable[str] = ()) -> Shared:
    """Name what repeats within the large `terms`, avoiding the names in `taken`."""
    large = list(dict.fromkeys([term for term in terms if term.size > WRITTEN_OUT]))
    shapes: dict[Term, tuple[int, int]] = {}
    large = [term for term in large if not _is_legible(term, *fold(term, _shape, shapes))]
    if not large:
        return Shared(terms, {})
    chained = _chained(large)
    roots = [chained[term] for term in large]
    inner = list(subterms(roots))
    uses = Counter(arg for term in inner for arg in set(term.args))
    stem = free_stem(taken)
    names: dict[Term, str] = {}
    depth: dict[Term, int] = {}
    size: dict[Term, int] = {}
    for term in inner:
        depth[term] = 1 + max([depth[arg] for arg in term.args], default=0)
        size[term] = sum([size[arg] for arg in set(term.args)]) or term.size
        if uses[term] and (depth[term] > _DEEPEST or (uses[term] > 1 and size[term] >= _WORTH_A_NAME)):
            names[term] = f"{stem}{len(names) + 1}"
            depth[term], size[term] = 1, _WORTH_A_NAME // 2
    rewritten = dict(zip(large, roots, strict=True))
    return Shared([rewritten.get(term, term) for term in terms], names)


def _shape(term: Term, inner: list[tuple[int, int]]) -> tuple[int, int]:
    """The depth, and the size where a power writes its base once."""
    own = dict(zip(term.args, inner, strict=True)).values()
    return 1 + max([depth for depth, _ in own], default=0), sum([size for _, size in own]) or term.size


def _is_legible(term: Term, depth: int, size: int) -> bool:
    """Whether powers make it short, or it is a few sums of them, as tied parameters give."""
    return size <= WRITTEN_OUT or (depth <= _SHALLOW and 2 * size < term.size and size <= _MANY_POWERS)


def _chained(roots: list[Term]) -> dict[Term, Term]:
    """Undo flattening where it repeats work: a*c*d*… and b*c*d*… become a*(c*d*…) and b*(c*d*…)."""
    inner = list(subterms(roots))
    tails: dict[tuple[object, Term], int] = {}  # a number for each distinct tail, by its rest and its head
    paths: dict[Term, list[int]] = {}
    for term in inner:
        # powers stay whole
        if term.op in (PRODUCT, TNORM, MAX, MIN) and len(set(term.args)) == len(term.args):
            tail: Any = term.op
            paths[term] = [tail := tails.setdefault((tail, arg), len(tails)) for arg in reversed(term.args)]
    whole = {path[-1] for path in paths.values()}
    heads = Counter(tail for tail, _ in tails)
    built: dict[int, Term] = {}
    memo: dict[Term, Term] = {}
    for term in inner:
        args = [memo[arg] for arg in term.args]
        if path := paths.get(term):
            run: list[Term] = []
            for length, (tail, arg) in enumerate(zip(path, reversed(args), strict=True), 1):
                run.append(arg)
                if length >= _LONG_TAIL and heads[tail] + (tail in whole) > 1:
                    run = [built.get(tail) or built.setdefault(tail, make(term.op, tuple(reversed(run))))]
            args = run[::-1]
        memo[term] = args[0] if path and len(args) == 1 else make(term.op, tuple(args), term.value)
    return memo


def free_stem(taken: Iterable[str]) -> str:
    stems = {re.sub(r"\d+$", "", name) for name in taken}
    return next(
        stem for length in range(1, 99) for letter in "stuvw" if (stem := letter * length) not in stems
    )
