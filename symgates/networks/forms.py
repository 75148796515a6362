"""Sums and quotients of weights, in the form that an author would print."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from symgates.algebra.arithmetic import add, common_factors, divide, linear, multiply, product, subtract
from symgates.algebra.expansion import Distributor, Polynomial, TooLarge, ratio, repeats_a_leaf
from symgates.algebra.semiring import Algebra
from symgates.algebra.terms import (
    MAX,
    NUMBER,
    ONE,
    PRODUCT,
    QUOTIENT,
    SUM,
    ZERO,
    Term,
    operands,
    sort_key,
    subterms,
)

_REWRITTEN = 600  # the size up to which another form of a term is sought
_EXPANDED = 600  # multiplications that one expansion may take
_FEW_PRODUCTS = 24
_CANCELLED = 14  # variables up to which a common divisor is sought


class Forms:
    def __init__(self, algebra: Algebra) -> None:
        self.algebra = algebra
        self._flat = Distributor(algebra, _FEW_PRODUCTS)
        self._shortened: dict[Term, Term] = {}

    def total(self, *weights: Term) -> Term:
        """⊕, with what all the weights share taken out in front."""
        algebra = self.algebra
        parts = [weight for weight in weights if weight is not ZERO]
        if len(parts) < 2:
            return parts[0] if parts else ZERO
        shared, rests = common_factors(algebra.calculus.times, parts)
        if algebra.calculus.is_max and shared is not ONE and not self._splits_into_degrees(shared, rests):
            shared, rests = ONE, parts
        return algebra.times(shared, self.shortened(algebra.plus(*rests)))

    def _splits_into_degrees(self, shared: Term, rests: list[Term]) -> bool:
        """A weight such as 0.5*(a + b) is a degree, but its factor a + b is not."""
        order = self.algebra.order
        return self.algebra.calculus.times != PRODUCT or all(
            (bounds := order.bounds(it)) and bounds[0] >= 0 and bounds[1] <= 1 for it in (shared, *rests)
        )

    def shortened(self, term: Term) -> Term:
        if term.size > _REWRITTEN or not term.args:
            return term
        if term not in self._shortened:
            if self.algebra.calculus.is_max:
                self._shortened[term] = min(self._flat(term) or term, term, key=lambda it: it.size)
            else:
                self._shortened[term] = min(term, _rearranged(term), key=_length)
        return self._shortened[term]

    def finished(self, weight: Term) -> Term:
        """Under max, a few products are written out, which shows that none is dominated."""
        if not self.algebra.calculus.is_max:
            form = self.shortened(weight)
            return _lowest_terms(form) if any(it.op == QUOTIENT for it in subterms([form])) else form
        if weight.size <= _REWRITTEN and (repeats_a_leaf(weight) or _count_numbers(weight) > 1):
            weight = self._flat(weight) or weight
        return self.algebra.spell(weight)

    def distribution(self, weights: Sequence[Term]) -> list[Term]:
        """Weights that are known to be normalised, so that under sum the longest may be a complement."""
        forms = list(map(self.finished, weights))
        if not self.algebra.calculus.is_max:
            place = max(range(len(forms)), key=lambda it: forms[it].size)
            rest = subtract(ONE, add(ZERO, *forms[:place], *forms[place + 1 :]))
            forms[place] = min(forms[place], self.finished(rest), key=_length)
        return forms

    def normalised(self, weights: Sequence[Term]) -> list[Term]:
        """Each weight over the ⊕ of all, where ⊗ is the product. One at least is not 0."""
        is_max = self.algebra.calculus.is_max
        forms = list(map(self.finished, weights))
        parts = [it for form in forms if form is not ZERO for it in operands(MAX if is_max else "", form)]
        rests = dict(zip(parts, common_factors(PRODUCT, parts)[1], strict=True)) | {ZERO: ZERO}
        if is_max:  # the rests need not be degrees
            tops = [self.algebra.apply(MAX, [rests[it] for it in operands(MAX, form)]) for form in forms]
            bottom = self.algebra.apply(MAX, [top for top in tops if top is not ZERO])
            return [divide(top, bottom) for top in tops]
        tops = [rests[form] for form in forms]
        bottom = self.total(*tops)
        return (
            self.distribution(tops) if bottom is ONE else [_lowest_terms(divide(it, bottom)) for it in tops]
        )


def _count_numbers(term: Term) -> int:
    return sum(it.op == NUMBER for it in subterms([term]))


def _length(term: Term) -> int:
    """The size, where a difference such as x - y counts extra: a*x + (1 - a)*y reads better than y + a*(x - y)."""
    if term.size > _REWRITTEN:
        return term.size
    sums = [it for it in subterms([term]) if it.op == SUM and it.value < len(it.args)]
    return term.size + 3 * sum(it.args[0].op != NUMBER for it in sums)


def _rearranged(term: Term) -> Term:
    """`term` expanded, which shows all that cancels, and then nested again."""
    if not repeats_a_leaf(term):
        return term
    try:
        top, bottom = ratio(term, _EXPANDED)
    except TooLarge:
        return term
    return _quotient(top, bottom) if bottom else term


def _lowest_terms(term: Term) -> Term:
    """`term` without any divisor that its numerator and denominator share."""
    if term.size > 2 * _REWRITTEN or not repeats_a_leaf(term):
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
    return divide(linear([(sign * other, above)]) if sign != other else above, below)


def _nested(polynomial: Polynomial) -> tuple[int, Term]:
    """A sign and a short form that is positive amid the cube: Horner's rule, in x or in 1 - x."""
    if sum(c * 0.5 ** len(monomial) for monomial, c in polynomial.items()) < -1e-300:
        return -1, _horner({monomial: -c for monomial, c in polynomial.items()})
    return 1, _horner(polynomial)


def _horner(polynomial: Polynomial) -> Term:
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
    signs, forms = [], []
    for by, part in best:
        if part:
            sign, form = _nested(part)
            signs.append(sign)
            forms.append(multiply(by, form))
    shared, rests = common_factors(PRODUCT, forms)
    return min(plain, multiply(shared, linear(zip(signs, rests, strict=True))), key=_length)


def _bulk(polynomial: Polynomial) -> int:
    is_difference = () not in polynomial and len({c > 0 for c in polynomial.values()}) > 1
    return sum(map(len, polynomial)) + 2 * is_difference
