"""MAX with threshold: an entry becomes 1 once enough causes, or combinations of them, support its state."""

from collections.abc import Sequence
from functools import reduce

from symgates.algebra.printer import Printer, text_spelling
from symgates.algebra.relations import Relation
from symgates.algebra.semiring import Semiring, Weight
from symgates.algebra.terms import (
    IF,
    MAX,
    MIN,
    ONE,
    PRODUCT,
    SUM,
    TNORM,
    ZERO,
    Term,
    make,
    number,
    subterms,
    uses,
)
from symgates.automaton.fold import forward, unrolled
from symgates.errors import InputError
from symgates.model.gate import Event, Model


def thresholded(model: Model, y: int, plain: Term) -> Term:
    """The plan of the gate with its threshold, from that of the `plain` gate."""
    return make(IF, (reached(model, y), ZERO, ONE, plain), ">")


def reached(model: Model, y: int) -> Term:
    """1 where the count for state `y` reaches its threshold, and 0 elsewhere. It uses no operator of plans."""
    assert model.threshold is not None
    bound, latents = model.threshold.at[y], model.latents
    if model.threshold.count == "causes":
        causes = [
            place for place, latent in enumerate(latents) if not latent.is_leak and y < len(latent.values)
        ]
        count = _sum([_exceeds(Event(place, (y,), if_applies=True).term(), ZERO) for place in causes])
        return _exceeds(count, number(bound - 1))
    rows = [
        [Event(place, (k,)).term() for k in range(min(y + 1, len(latent.values)))]
        for place, latent in enumerate(latents)
    ]
    leak = next(
        (row[y] for row, latent in zip(rows, latents, strict=True) if latent.is_leak and y < len(row)), ZERO
    )
    if model.calculus.selects:  # a minimum exceeds the leak just when every weight does
        passing = [[_exceeds(weight, leak) for weight in row] for row in rows]
        return _exceeds(_reaching(_Counts(bound), passing, y), number(bound - 1))
    best = _reaching(_Ranking(bound), [[(weight,) for weight in row] for row in rows], y)
    return _exceeds(best[bound - 1] if len(best) >= bound else ZERO, leak)


def _reaching(semiring: Semiring[Weight], rows: Sequence[Sequence[Weight]], y: int) -> Weight:
    """The fold over the assignments whose maximum is y. The rows end at the state y."""
    layers, ends = unrolled(
        [False], range(len(rows)), lambda level, seen: [seen or z == y for z in range(len(rows[level]))]
    )
    return dict(zip(ends, forward(semiring, layers, rows, [semiring.one]), strict=True)).get(
        True, semiring.zero
    )


class _Counts(Semiring[Term]):
    """Whole numbers that stop at a bound, as terms that generated code can compute too."""

    zero, one = ZERO, ONE

    def __init__(self, bound: int) -> None:
        self._bound = number(bound)

    def plus(self, *weights: Term) -> Term:
        return make(MIN, (_sum(list(weights)), self._bound))

    def times(self, *weights: Term) -> Term:
        return make(PRODUCT, weights)


class _Ranking(Semiring[Sequence[Term]]):
    """The best few joint weights, the largest first."""

    zero, one = (), (ONE,)

    def __init__(self, length: int) -> None:
        self._length = length

    def plus(self, *weights: Sequence[Term]) -> Sequence[Term]:
        return reduce(lambda a, b: _merged(list(a), list(b), self._length), weights)

    def times(self, *weights: Sequence[Term]) -> Sequence[Term]:
        (weight,), best = weights
        return [make(TNORM, (joint, weight)) for joint in best]


def _merged(a: list[Term], b: list[Term], length: int) -> list[Term]:
    """Two descending lists as one, by max and min alone, so that generated code can do it too."""
    result = []
    for k in range(min(length, len(a) + len(b))):
        options = a[k : k + 1] + b[k : k + 1]
        options += [make(MIN, (a[i], b[k - 1 - i])) for i in range(min(k, len(a))) if k - 1 - i < len(b)]
        result.append(make(MAX, tuple(options)) if len(options) > 1 else options[0])
    return result


def _exceeds(a: Term, b: Term) -> Term:
    return make(IF, (a, b, ONE, ZERO), ">")


def _sum(terms: list[Term]) -> Term:
    return make(SUM, tuple(terms), len(terms)) if len(terms) > 1 else terms[0] if terms else ZERO


def require_settled(model: Model, entries: list[Term]) -> None:
    """Refuse entries whose count hangs on an order that the assumptions leave open."""
    tests = [term for term in subterms(entries) if term.op == IF and term.args[2:] == (ONE, ZERO)]
    if tests:  # the plainest is named, and a > l would settle 1 > l too
        term = min(tests, key=lambda term: (uses(IF, *term.args), ONE in term.args[:2]))
        text = Printer(text_spelling(model.calculus)).relation
        test = Relation(term.args[0], term.value, term.args[1])
        raise InputError(
            "threshold: the count depends on an order that the assumptions leave open. "
            f'Add --assume "{text(test)}" or --assume "{text(test.negated())}".'
        )
