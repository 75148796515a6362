"""Derivatives of terms. Each distinct subterm is differentiated once, so what a term shares its derivative shares."""

from collections import Counter
from collections.abc import Sequence

from symgates.algebra.arithmetic import add, common_factors, divide, linear, product, signed
from symgates.algebra.polynomials import shortened
from symgates.algebra.sharing import share
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import (
    IF,
    MAX,
    MIN,
    NUMBER,
    ONE,
    PRODUCT,
    QUOTIENT,
    SUM,
    ZERO,
    Term,
    fold,
    joined,
    make,
    number,
    operands,
)
from symgates.errors import InputError

_FEW_FACTORS = 8  # that vary. More are split in halves, since the plain product rule is quadratic
_SMALL = 200  # the size up to which a test is settled, or a numerator tidied


def derivative(term: Term, parameter: Term, algebra: Algebra) -> Term:
    """∂term/∂parameter. Of a max, a min or a conditional it is piecewise, and holds except where pieces meet."""
    rules = _Rules(algebra, parameter)
    (chained,), _ = share([algebra.spell(term)])  # long products that overlap then share their tails
    return _tidied(fold(chained, rules.visit, rules.slopes))


class _Rules:
    def __init__(self, algebra: Algebra, parameter: Term) -> None:
        self._algebra, self._parameter = algebra, parameter
        self.slopes: dict[Term, Term] = {parameter: ONE}

    def visit(self, term: Term, slopes: list[Term]) -> Term:
        if slopes.count(ZERO) == len(slopes):
            return ZERO
        if term.op == SUM:
            return linear([(sign, self.slopes[arg]) for sign, arg in signed(term)])
        if term.op == PRODUCT:
            return self._of_product(list(Counter(term.args).items()))
        if term.op == QUOTIENT:
            return self._of_quotient(*term.args)
        if term.op in (MAX, MIN):
            return self._of_extreme(term.op, term.args)
        if term.op == IF:
            return self._choice(term.args[0], term.value, term.args[1], *slopes[2:])
        raise InputError(
            f"{self._parameter.value} stands inside a t-norm, so the derivative depends on which t-norm it is. "
            "Choose one, with --tnorm or a calculus such as max-product."
        )

    def _of_product(self, powers: list[tuple[Term, int]]) -> Term:
        varying = [power for power in powers if self.slopes[power[0]] is not ZERO]
        if len(varying) < len(powers):
            fixed = [power for power in powers if self.slopes[power[0]] is ZERO]
            return _times(self._of_product(varying), _factors(fixed))
        if len(powers) == 1:
            base, exponent = powers[0]
            return _times(self.slopes[base], [number(exponent), *[base] * (exponent - 1)])
        step = 1 if len(powers) <= _FEW_FACTORS else (len(powers) + 1) // 2
        parts = [(powers[k : k + step], powers[:k] + powers[k + step :]) for k in range(0, len(powers), step)]
        return add(*[_times(self._of_product(own), _factors(others)) for own, others in parts])

    def _of_quotient(self, top: Term, bottom: Term) -> Term:
        """Each varying factor of the divisor rises by one power, where the plain rule would square it."""
        powers = Counter(factor for factor in operands(PRODUCT, bottom) if self.slopes[factor] is not ZERO)
        parts = [(1, _times(self.slopes[top], list(powers)))]
        for base, exponent in powers.items():
            others = [other for other in powers if other is not base]
            parts.append((-exponent, _times(self.slopes[base], [top, *others])))
        above = linear(parts)
        sign, above = _unsigned(_tidied(above) if above.size <= _SMALL else above)
        return linear([(sign, divide(above, product([bottom, *powers])))])

    def _of_extreme(self, op: str, args: Sequence[Term]) -> Term:
        """That of whichever part is the larger, or the smaller. What does not vary makes one part."""
        if len({self.slopes[arg] for arg in args}) == 1:
            return self.slopes[args[0]]
        first = [arg for arg in args if self.slopes[arg] is not ZERO]
        second = [arg for arg in args if self.slopes[arg] is ZERO]
        if not second and (factored := self._factored(op, first)):
            return fold(factored, self.visit, self.slopes)
        if not second:
            first, second = first[: len(args) // 2], first[len(args) // 2 :]
        slopes = self._of_extreme(op, first), self._of_extreme(op, second)
        left, right = (self._factored(op, part) or joined(op, part) for part in (first, second))
        return self._choice(left, ">" if op == MAX else "<", right, *slopes)

    def _factored(self, op: str, args: list[Term]) -> Term | None:
        """max(x ⊗ a, x ⊗ b) as x ⊗ max(a, b), which has one piece less."""
        x, times = self._parameter, self._algebra.calculus.times
        if op != MAX or len(args) < 2 or not all(arg.op == times and x in arg.args for arg in args):
            return None
        rests = [joined(times, (Counter(arg.args) - Counter([x])).elements()) for arg in args]
        return make(times, (x, joined(MAX, rests)))

    def _choice(self, left: Term, op: str, right: Term, then: Term, otherwise: Term) -> Term:
        args = (left, right, then, otherwise)
        if left.size + right.size <= _SMALL:
            return self._algebra.apply(IF, args, op)
        return then if then is otherwise else make(IF, args, op)


def _factors(powers: Sequence[tuple[Term, int]]) -> list[Term]:
    return [base for base, exponent in powers for _ in range(exponent)]


def _times(slope: Term, factors: list[Term]) -> Term:
    """Factors go inside `1 if … else 0`, where a reader looks for them."""
    if slope.op == IF and slope.args[3] is ZERO and slope.args[2].op != IF:
        return make(IF, (*slope.args[:2], product([*factors, slope.args[2]]), ZERO), slope.value)
    return product([*factors, slope])


def _unsigned(term: Term) -> tuple[int, Term]:
    return (-1, linear([(-1, term)])) if term.op == SUM and not term.value else (1, term)


def _tidied(term: Term) -> Term:
    """With what the terms of a sum share in front, and what cancels in a small one gone."""
    sign, term = _unsigned(term)
    if term.op == SUM:
        shared, rests = common_factors(PRODUCT, list(term.args))
        signs = [own for own, _ in signed(term)]
        term = term if shared.op == NUMBER else product([shared, linear(zip(signs, rests, strict=True))])
    if term.op in (SUM, PRODUCT):
        term = product(map(_cancelled, operands(PRODUCT, term)))
    return linear([(sign, term)])


def _cancelled(term: Term) -> Term:
    """A sum that only nests differently loses its symmetry, so the other form has to factor or be far shorter."""
    other = shortened(term)
    return other if other.op != SUM or 2 * other.size <= term.size else term
