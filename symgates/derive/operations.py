"""The operators of plans, and what each does once its arguments are weights."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

from symgates.algebra.arithmetic import add, common_factors, divide, multiply, subtract
from symgates.algebra.expansion import Distributor, expanded, mentions, repeats_a_leaf
from symgates.algebra.relations import Relation
from symgates.algebra.simplify import SHORT, shorter
from symgates.algebra.terms import (
    IF,
    MAX,
    MIN,
    ONE,
    PARAMETER,
    PRODUCT,
    SUM,
    TNORM,
    ZERO,
    Term,
    degree,
    number,
    operands,
    parameters_of,
)
from symgates.derive.tallies import LOW_DEGREE
from symgates.model.gate import Model

PLUS = "plus"  # ⊕
TIMES = "times"  # ⊗
MINUS = "minus"  # of an event and one within it
MIX = "mix"  # ⊕ of args[0] ⊗ args[1], args[2] ⊗ args[3], …
SHORTER = "shorter"  # of forms that are equal
PARITY = "parity"  # (1 - args[0])/2, or (1 + args[0])/2 if `value`
FOLD = "fold"  # the weight of the event `value`, which has no parts: it is counted, split or folded
FLATTEN = "flatten"  # to a max of products, where that is short

ASSOCIATIVE = (PLUS, TIMES, PRODUCT, TNORM, MAX, MIN)

_FEW_PRODUCTS = 24
_REWRITTEN = 1200  # the size up to which another form of a term is sought


class _LocalWeights:
    """The weights that an event on one latent variable can have: those of a row, and maxima of them."""

    def __init__(self, model: Model) -> None:
        self._model = model

    @cached_property
    def _rows(self) -> dict[Term, set[frozenset[Term]]]:
        rows = defaultdict(set)
        for row in {row for latent in self._model.latents for row in latent.rows}:
            parts = frozenset(part for weight in row for part in operands(MAX, weight))
            for part in parts:
                rows[part].add(parts)
        return rows

    def __contains__(self, term: Any) -> bool:
        parts = operands(MAX, term)
        return any(row.issuperset(parts) for row in self._rows.get(parts[0], ()))


class Operations:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._algebra = algebra = model.algebra
        self._by_events = Distributor(algebra, max(_FEW_PRODUCTS, len(model.latents)), _LocalWeights(model))
        self._fully = Distributor(algebra, _FEW_PRODUCTS)
        self._settled: dict[Relation, bool | None] = {}

    def of(self, node: Term) -> Callable[..., Term]:
        """The function that evaluates a node of a plan."""
        algebra = self._algebra
        if node.op == PARITY:
            return partial(_parity, node.value)
        if node.op == IF:
            return partial(self._conditional, node.value)
        own: dict[str, Callable[..., Term]] = {
            PLUS: algebra.plus,
            TIMES: algebra.times,
            MINUS: _difference,
            MIX: lambda *args: algebra.mix(list(zip(args[::2], args[1::2], strict=True))),
            SHORTER: shorter,
            FLATTEN: self.flattened,
        }
        return own.get(node.op) or (lambda *args: algebra.apply(node.op, args, node.value))

    def finished(self, entries: list[Term]) -> list[Term]:
        """Entries in their final form, with a definite t-norm written out."""
        if self.is_entangled:
            entries = list(map(self.shortened, entries))
        return list(map(self._algebra.spell, entries)) if self._algebra.calculus.written_tnorm else entries

    @cached_property
    def is_entangled(self) -> bool:
        """Whether weights of different latent variables can cancel or dominate, which no plan foresees."""
        model = self._model
        tables = [latent.weights for latent in model.latents]
        owners = Counter(name for table in tables for name in parameters_of(*table))
        if model.function is None or any(count > 1 for count in owners.values()):
            return True
        plain = all(weight.op == PARAMETER or weight in (ZERO, ONE) for table in tables for weight in table)
        return model.calculus.overlaps and (bool(model.algebra.assumptions) or not plain)

    def flattened(self, term: Term) -> Term:
        if (
            term.size > _REWRITTEN
            or not self._algebra.calculus.overlaps
            or term.op not in (MAX, self._algebra.calculus.times)
            or not repeats_a_leaf(term)
        ):
            return term
        flat = self._by_events(term)
        if flat is None or flat.size > _REWRITTEN:
            return term
        return self.shortened(flat) if flat.size <= SHORT else flat

    def shortened(self, term: Term) -> Term:
        """The normal form, where it is no longer: it shows every cancellation and every dominated term."""
        if term.size > _REWRITTEN or not term.args:
            return term
        if self._algebra.calculus.overlaps:
            flat = self._fully(term)
            return flat if flat is not None and flat.size <= term.size else term
        if not repeats_a_leaf(term) or _is_plain_power(term):
            return term
        length = mentions(term)
        if (flat := expanded(term, 600, length - 1)) is term:
            return term
        is_high = any((degree(part) or 0) > LOW_DEGREE for part in operands(SUM, flat))
        return flat if (1 + is_high) * mentions(flat) < length else term  # a binomial sum stays

    def _conditional(self, op: str, left: Term, right: Term, then: Term, otherwise: Term) -> Term:
        algebra = self._algebra
        test = Relation(left, op, right).map(algebra.spell)
        if test not in self._settled:
            self._settled[test] = algebra.truth(test)
        if (outcome := self._settled[test]) is None:
            return algebra.apply(IF, (test.left, test.right, then, otherwise), op)
        return then if outcome else otherwise


def _is_plain_power(term: Term) -> bool:
    """Whether it is like 3*q**2*(1 - q)**4, in which nothing can cancel."""
    brackets = {factor for factor in operands(PRODUCT, term) if factor.args}
    return (
        term.op == PRODUCT and len(brackets) < 2 and not any(arg.args for own in brackets for arg in own.args)
    )


def _difference(a: Term, b: Term) -> Term:
    if a is ONE or PRODUCT not in (a.op, b.op):
        return subtract(a, b)
    shared, rests = common_factors(PRODUCT, [a, b])
    return multiply(shared, subtract(*rests))


def _parity(even: bool, bias: Term) -> Term:
    two = number(2)
    if (
        bias.op == PRODUCT
        and len(bias.args) == 2
        and all(factor.op == SUM and factor.size <= 5 for factor in bias.args)
    ):
        a, b = (divide(subtract(ONE, factor), two) for factor in bias.args)  # for two, the cases are shorter
        b = subtract(ONE, b) if even else b
        return add(multiply(a, subtract(ONE, b)), multiply(subtract(ONE, a), b))
    return divide(add(ONE, bias) if even else subtract(ONE, bias), two)
