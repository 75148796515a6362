"""Sums and quotients of weights, in the form that an author would print."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from symgates.algebra.arithmetic import add, common_factors, divide, subtract
from symgates.algebra.expansion import Distributor, repeats_a_leaf
from symgates.algebra.polynomials import REWRITTEN, length, lowest_terms, preferred, shortened
from symgates.algebra.simplify import Algebra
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
    uses,
)

_FEW_PRODUCTS = 24
_DETAIL = 60  # the size of the parts of a large result that are shortened once more


class Forms(ABC):
    """Plans the text of an answer, as `derive.plans` does that of an entry."""

    def __init__(self, algebra: Algebra) -> None:
        self.algebra = algebra
        self._shortened: dict[Term, Term] = {}

    def total(self, *weights: Term) -> Term:
        """⊕, with what all the weights share taken out in front."""
        parts = [weight for weight in weights if weight is not ZERO]
        if len(parts) < 2:
            return parts[0] if parts else ZERO
        shared, rests = self._factored(parts)
        return self.algebra.times(shared, self._short(self.algebra.plus(*rests)))

    @abstractmethod
    def finished(self, weight: Term) -> Term: ...

    def distribution(self, weights: Sequence[Term]) -> list[Term]:
        """Weights that are known to be normalised."""
        return list(map(self.finished, weights))

    @abstractmethod
    def normalised(self, weights: Sequence[Term], scale: Term, evidence: Callable[[], Term]) -> list[Term]:
        """Each weight over the ⊕ of all, where ⊗ is the product. `evidence` is another form of that ⊕ times `scale`."""

    def _factored(self, weights: list[Term]) -> tuple[Term, list[Term]]:
        return common_factors(self.algebra.calculus.times, weights)

    def _short(self, term: Term) -> Term:
        if term.size > REWRITTEN or not term.args:
            return term
        return self._shortened.get(term) or self._shortened.setdefault(term, self._shorten(term))

    @abstractmethod
    def _shorten(self, term: Term) -> Term: ...


def forms_for(algebra: Algebra) -> Forms:
    return _Maxima(algebra) if algebra.calculus.overlaps else _Sums(algebra)


class _Maxima(Forms):
    def __init__(self, algebra: Algebra) -> None:
        super().__init__(algebra)
        self._flat = Distributor(algebra, _FEW_PRODUCTS)

    def finished(self, weight: Term) -> Term:
        """A few products are written out, which shows that none is dominated."""
        if weight.size <= REWRITTEN and (repeats_a_leaf(weight) or _count_numbers(weight) > 1):
            weight = self._flat(weight) or weight
        return self.algebra.spell(weight)

    def normalised(self, weights: Sequence[Term], scale: Term, evidence: Callable[[], Term]) -> list[Term]:
        terms = [operands(MAX, self.finished(weight)) for weight in weights]
        rests = _without_common_factors([term for own in terms for term in own])  # which need not be degrees
        tops = [self.algebra.total([rests[term] for term in own]) for own in terms]
        bottom = self.algebra.total([top for top in tops if top is not ZERO])
        return [divide(top, bottom) for top in tops]

    def _factored(self, weights: list[Term]) -> tuple[Term, list[Term]]:
        """A weight such as 0.5*(a + b) or min(1, a + b) is a degree, but its factor a + b is not."""
        shared, rests = super()._factored(weights)
        if rests == weights or self.algebra.calculus.times == TNORM:
            return shared, rests
        ranges = map(self.algebra.order.bounds, [shared, *rests])
        are_degrees = all(bounds and bounds[0] >= 0 and bounds[1] <= 1 for bounds in ranges)
        return (shared, rests) if are_degrees else (ONE, weights)

    def _shorten(self, term: Term) -> Term:
        return min(self._flat(term) or term, term, key=lambda form: form.size)


class _Sums(Forms):
    def __init__(self, algebra: Algebra) -> None:
        super().__init__(algebra)
        self._polished: dict[Term, Term] = {}

    def finished(self, weight: Term) -> Term:
        form = self._short(fold(weight, self._polish, self._polished))
        return preferred(form, lowest_terms(form)) if uses(QUOTIENT, form) else form

    def distribution(self, weights: Sequence[Term]) -> list[Term]:
        """The longest may be a complement."""
        forms = super().distribution(weights)
        place, rest = _complement(forms)
        forms[place] = min(forms[place], self._short(rest), key=length)
        return forms

    def normalised(self, weights: Sequence[Term], scale: Term, evidence: Callable[[], Term]) -> list[Term]:
        forms = list(map(self.finished, weights))
        tops = list(map(_without_common_factors(forms).__getitem__, forms))
        if (bottom := self.total(*tops)) is ONE:
            return self.distribution(tops)
        scale, total = self.finished(scale), self.finished(evidence())  # asked for alone, it is often shorter
        options = (
            [divide(self.algebra.times(scale, form), total) for form in forms],
            [divide(top, bottom) for top in tops],
        )
        quotients = list(map(lowest_terms, min(options, key=lambda option: sum(map(length, option)))))
        place, rest = _complement(quotients)
        if quotients[place].size > _DETAIL:
            quotients[place] = preferred(quotients[place], rest)
        return quotients

    def _shorten(self, term: Term) -> Term:
        return shortened(term)

    def _polish(self, term: Term, args: list[Term]) -> Term:
        term = term if tuple(args) == term.args else self.algebra.apply(term.op, args, term.value)
        return self._short(term) if term.size <= _DETAIL else term


def _without_common_factors(terms: Sequence[Term]) -> dict[Term, Term]:
    """What is left of each term. One at least is not 0."""
    parts = [term for term in terms if term is not ZERO]
    return dict(zip(parts, common_factors(PRODUCT, parts)[1], strict=True)) | {ZERO: ZERO}


def _complement(forms: Sequence[Term]) -> tuple[int, Term]:
    """The place of the longest form, and 1 less the others."""
    place = max(range(len(forms)), key=lambda place: forms[place].size)
    return place, subtract(ONE, add(ZERO, *forms[:place], *forms[place + 1 :]))


def _count_numbers(term: Term) -> int:
    return sum(part.op == NUMBER for part in subterms([term]))
