"""Sums and quotients of weights, in the form that an author would print."""

from collections.abc import Sequence

from symgates.algebra.arithmetic import add, common_factors, divide, subtract
from symgates.algebra.expansion import Distributor, repeats_a_leaf
from symgates.algebra.semiring import Algebra
from symgates.algebra.terms import (
    MAX,
    NUMBER,
    ONE,
    PRODUCT,
    QUOTIENT,
    TNORM,
    ZERO,
    Term,
    fold,
    operands,
    subterms,
)
from symgates.networks.polynomials import REWRITTEN, length, lowest_terms, preferred, shortened

_FEW_PRODUCTS = 24
_DETAIL = 60  # the size of the parts of a large result that are shortened once more


class Forms:
    def __init__(self, algebra: Algebra) -> None:
        self.algebra = algebra
        self._flat = Distributor(algebra, _FEW_PRODUCTS)
        self._shortened: dict[Term, Term] = {}
        self._polished: dict[Term, Term] = {}

    def total(self, *weights: Term) -> Term:
        """⊕, with what all the weights share taken out in front."""
        algebra = self.algebra
        parts = [weight for weight in weights if weight is not ZERO]
        if len(parts) < 2:
            return parts[0] if parts else ZERO
        shared, rests = common_factors(algebra.calculus.times, parts)
        if algebra.calculus.is_max and rests != parts and not self._are_degrees([shared, *rests]):
            shared, rests = ONE, parts
        return algebra.times(shared, self._short(algebra.plus(*rests)))

    def finished(self, weight: Term) -> Term:
        """Under max, a few products are written out, which shows that none is dominated."""
        if not self.algebra.calculus.is_max:
            form = self._short(fold(weight, self._polish, self._polished))
            divides = any(it.op == QUOTIENT for it in subterms([form]))
            return preferred(form, lowest_terms(form)) if divides else form
        if weight.size <= REWRITTEN and (repeats_a_leaf(weight) or _count_numbers(weight) > 1):
            weight = self._flat(weight) or weight
        return self.algebra.spell(weight)

    def distribution(self, weights: Sequence[Term]) -> list[Term]:
        """Weights that are known to be normalised, so that under sum the longest may be a complement."""
        forms = list(map(self.finished, weights))
        if not self.algebra.calculus.is_max:
            place, rest = _complement(forms)
            forms[place] = min(forms[place], self._short(rest), key=length)
        return forms

    def normalised(self, weights: Sequence[Term], scale: Term = ONE, total: Term | None = None) -> list[Term]:
        """Each weight over the ⊕ of all, where ⊗ is the product. One at least is not 0.

        `total`, if given, is another form of that ⊕ times `scale`.
        """
        algebra = self.algebra
        forms = list(map(self.finished, weights))
        terms = [operands(MAX, form) if algebra.calculus.is_max else (form,) for form in forms]
        parts = [it for own in terms for it in own if it is not ZERO]
        rests = dict(zip(parts, common_factors(PRODUCT, parts)[1], strict=True)) | {ZERO: ZERO}
        if algebra.calculus.is_max:  # the rests need not be degrees
            tops = [algebra.apply(MAX, [rests[it] for it in own]) for own in terms]
            bottom = algebra.apply(MAX, [top for top in tops if top is not ZERO])
            return [divide(top, bottom) for top in tops]
        tops = [rests[form] for form in forms]
        bottom = self.total(*tops)
        if bottom is ONE:
            return self.distribution(tops)
        options = [[divide(top, bottom) for top in tops]]
        if total is not None:
            scale, total = self.finished(scale), self.finished(total)
            options.insert(0, [divide(algebra.times(scale, form), total) for form in forms])
        quotients = list(map(lowest_terms, min(options, key=lambda it: sum(map(length, it)))))
        place, rest = _complement(quotients)
        if quotients[place].size > _DETAIL:
            quotients[place] = preferred(quotients[place], rest)
        return quotients

    def _are_degrees(self, factors: list[Term]) -> bool:
        """A weight such as 0.5*(a + b) or min(1, a + b) is a degree, but its factor a + b is not."""
        return self.algebra.calculus.times == TNORM or all(
            (bounds := self.algebra.order.bounds(it)) and bounds[0] >= 0 and bounds[1] <= 1 for it in factors
        )

    def _short(self, term: Term) -> Term:
        if term.size > REWRITTEN or not term.args:
            return term
        if term not in self._shortened:
            if self.algebra.calculus.is_max:
                self._shortened[term] = min(self._flat(term) or term, term, key=lambda it: it.size)
            else:
                self._shortened[term] = shortened(term)
        return self._shortened[term]

    def _polish(self, term: Term, args: list[Term]) -> Term:
        term = term if tuple(args) == term.args else self.algebra.apply(term.op, args, term.value)
        return self._short(term) if term.size <= _DETAIL else term


def _complement(forms: Sequence[Term]) -> tuple[int, Term]:
    """The place of the longest form, and 1 less the others."""
    place = max(range(len(forms)), key=lambda it: forms[it].size)
    return place, subtract(ONE, add(ZERO, *forms[:place], *forms[place + 1 :]))


def _count_numbers(term: Term) -> int:
    return sum(it.op == NUMBER for it in subterms([term]))
