"""Short forms of polynomials and their quotients."""

from collections import Counter
from fractions import Fraction
from functools import reduce
from operator import and_
from typing import Any

from symgates.algebra.arithmetic import common_factors, divide, linear, multiply, product, subtract
from symgates.algebra.expansion import Polynomial, TooLarge, ratio, repeats_a_leaf
from symgates.algebra.terms import NUMBER, ONE, PRODUCT, SUM, Term, sort_key, subterms

REWRITTEN = 600  # the size up to which another form of a term is sought
_EXPANDED = 600  # multiplications that one expansion may take
_CANCELLED = 14  # variables up to which a common divisor is sought
_SMALL = 40


def length(term: Term) -> int:
    """The size, where a difference counts extra: a*x + (1 - a)*y reads better than y + a*(x - y)."""
    if term.size > REWRITTEN:
        return term.size
    sums = [part for part in subterms([term]) if part.op == SUM and part.value < len(part.args)]
    return term.size + 3 * sum(part.args[0].op != NUMBER for part in sums)


def preferred(term: Term, other: Term) -> Term:
    """The shape of a large term mirrors the network, so only a much shorter form replaces it."""
    return other if length(other) < length(term) * (1 if term.size <= _SMALL else 0.7) else term


def shortened(term: Term) -> Term:
    """A sum expanded, which shows all that cancels, and then nested again."""
    if term.op != SUM or term.size > REWRITTEN or not repeats_a_leaf(term):
        return term
    try:
        top, bottom = ratio(term, _EXPANDED)
    except TooLarge:
        return term
    return preferred(term, _quotient(top, bottom)) if bottom else term


def lowest_terms(term: Term) -> Term:
    """`term` without any divisor that its numerator and denominator share."""
    if term.size > 2 * REWRITTEN or not repeats_a_leaf(term):
        return term
    try:
        top, bottom = ratio(term, 8 * _EXPANDED)
    except TooLarge:
        return term
    leaves = [{leaf for monomial in side for leaf in monomial} for side in (top, bottom)]
    variables = sorted(leaves[0] | leaves[1], key=sort_key)
    if not leaves[0] & leaves[1] or len(variables) > _CANCELLED:
        return term
    from sympy import QQ, ring

    polynomials = ring([f"x{place}" for place in range(len(variables))], QQ)[0]
    sides = [
        polynomials({tuple(map(m.count, variables)): QQ(c.numerator, c.denominator) for m, c in side.items()})
        for side in (top, bottom)
    ]
    divisor = sides[0].gcd(sides[1])
    if divisor.is_ground:
        return term
    divisor = divisor.quo_ground(divisor.terms()[-1][1])  # as in 1 - p, which leaves the numbers as they are

    def reduced(side: Any) -> Polynomial:
        monomials: Polynomial = {}
        for powers, c in side.quo(divisor).terms():
            factors = Counter(dict(zip(variables, powers, strict=True))).elements()
            monomials[tuple(sorted(factors, key=id))] = Fraction(int(c.numerator), int(c.denominator))
        return monomials

    return _quotient(*map(reduced, sides))


def _quotient(top: Polynomial, bottom: Polynomial) -> Term:
    (sign, above), (other, below) = _nested(top), _nested(bottom)
    return divide(linear([(-1, above)]) if sign != other else above, below)


def _nested(polynomial: Polynomial) -> tuple[int, Term]:
    """A sign, and a short form that is positive where all variables are small, as 1 - a - b is."""
    if sum(Fraction(c, 16 ** len(monomial)) for monomial, c in polynomial.items()) < 0:
        return -1, _horner({monomial: -c for monomial, c in polynomial.items()})
    return 1, _horner(polynomial)


def _horner(polynomial: Polynomial) -> Term:
    """Horner's rule in x, in 1 - x or in both, for the variable x that stands most often."""
    counts = Counter(leaf for monomial in polynomial for leaf in set(monomial))
    plain = linear([(c, product(monomial)) for monomial, c in polynomial.items()])
    x = min(counts, key=lambda leaf: (-counts[leaf], sort_key(leaf)), default=ONE)
    if counts[x] < 2:
        return plain
    slope = {m[: m.index(x)] + m[m.index(x) + 1 :]: c for m, c in polynomial.items() if x in m}
    at_zero = {m: c for m, c in polynomial.items() if x not in m}
    at_one = {m: c for m in slope | at_zero if (c := slope.get(m, 0) + at_zero.get(m, 0))}
    splits = [
        [(x, slope), (ONE, at_zero)],
        [(subtract(ONE, x), {m: -c for m, c in slope.items()}), (ONE, at_one)],
        [(x, at_one), (subtract(ONE, x), at_zero)],
    ]
    best = min(splits, key=lambda split: sum((by is not ONE) + _bulk(part) for by, part in split if part))
    parts = [(by, *_nested(part)) for by, part in best if part]
    shared, rests = common_factors(PRODUCT, [multiply(by, form) for by, _, form in parts])
    total = linear([(sign, rest) for (_, sign, _), rest in zip(parts, rests, strict=True)])
    if shared.op != NUMBER and total.size <= _SMALL:  # of a lower degree, so this ends
        total = shortened(total)
    return min(plain, multiply(shared, total), key=length)


def _bulk(polynomial: Polynomial) -> int:
    """How many variables stand in it once common ones are taken out, and more if it is a difference."""
    common = reduce(and_, map(Counter, polynomial)).total()
    rests = [len(monomial) - common for monomial in polynomial]
    is_difference = all(rests) and len({c > 0 for c in polynomial.values()}) > 1
    return common + sum(rests) + 2 * is_difference
