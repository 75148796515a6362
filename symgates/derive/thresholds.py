"""MAX with threshold: an entry becomes 1 once enough causes, or combinations of them, support its state."""

from symgates.algebra.printer import Printer, text_spelling
from symgates.algebra.relations import Relation
from symgates.algebra.terms import IF, MAX, MIN, ONE, PRODUCT, SUM, TNORM, ZERO, Term, make, number, subterms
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
        causes = [place for place, it in enumerate(latents) if not it.is_leak and y < len(it.values)]
        count = _sum([_exceeds(Event(place, (y,), if_applies=True).term(), ZERO) for place in causes])
        return _exceeds(count, number(bound - 1))
    rows = [
        [Event(place, (k,)).term() for k in range(min(y + 1, len(it.values)))]
        for place, it in enumerate(latents)
    ]
    leak = next((row[y] for row, it in zip(rows, latents, strict=True) if it.is_leak and y < len(row)), ZERO)
    if model.calculus.tnorm_name == "min":
        return _exceeds(_count_under_min(rows, y, leak, bound), number(bound - 1))
    return _exceeds(_ranked(rows, y, bound), leak)


def _count_under_min(rows: list[list[Term]], y: int, leak: Term, bound: int) -> Term:
    """A minimum exceeds the leak just when every weight does, so the counts of the rules multiply."""
    lower, exact = ONE, ZERO  # assignments so far that stay under y, and that reach it
    for row in rows:
        passing = [_exceeds(weight, leak) for weight in row]
        exact = _sum([make(PRODUCT, (exact, _sum(passing))), make(PRODUCT, (lower, _sum(passing[y:])))])
        lower = make(PRODUCT, (lower, _sum(passing[:y])))
        lower, exact = (make(MIN, (count, number(bound))) for count in (lower, exact))
    return exact


def _ranked(rows: list[list[Term]], y: int, rank: int) -> Term:
    """The joint weight at `rank` among the assignments with maximum y. Only the best `rank` are kept."""

    def extended(best: list[Term], weights: list[Term]) -> list[Term]:
        result: list[Term] = []
        for weight in weights:
            result = _merged(result, [make(TNORM, (it, weight)) for it in best], rank)
        return result

    lower: list[Term] = [ONE]
    exact: list[Term] = []
    for row in rows:
        lower, exact = extended(lower, row[:y]), _merged(extended(exact, row), extended(lower, row[y:]), rank)
    return exact[rank - 1] if len(exact) >= rank else ZERO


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
    for term in subterms(entries):
        if term.op == IF and term.args[2:] == (ONE, ZERO):
            text = Printer(text_spelling(model.calculus)).relation
            test = Relation(term.args[0], term.value, term.args[1])
            raise InputError(
                "threshold: the count depends on an order that the assumptions leave open. "
                f'Add --assume "{text(test)}" or --assume "{text(test.negated())}".'
            )
