"""Terms rewritten so that floats do them justice."""

from fractions import Fraction

from symgates.algebra.arithmetic import subtract
from symgates.algebra.printer import decimal_text
from symgates.algebra.relations import Relation
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import (
    CLAMP,
    IF,
    MAX,
    MIN,
    NUMBER,
    ONE,
    PARAMETER,
    PRODUCT,
    QUOTIENT,
    SUM,
    Term,
    make,
    number,
    parameter,
    subterms,
)

ROUNDING = Fraction(1, 10**12)  # a difference that float error alone may cause
OPERANDS = (parameter("a"), parameter("b"))


def tolerant(assumption: Relation) -> Relation:
    """The test of an assumption, which 0.1 + 0.2 <= 0.3 passes. A lone number goes on the right."""
    left, op, right = assumption.ascending()
    rounded = any(side.args or (side.op == NUMBER and not decimal_text(side.value)) for side in (left, right))
    if rounded and op in ("<=", "=="):
        gaps = [make(SUM, pair, 1) for pair in ((left, right), (right, left))]
        return Relation(gaps[0] if op == "<=" else make(MAX, tuple(gaps)), "<=", number(ROUNDING))
    return Relation(right, op.replace("<", ">"), left) if left.op == NUMBER else Relation(left, op, right)


def in_floats(tnorm: Term | None) -> Term | None:
    """A t-norm with cases keeps its unit apart: 1 + 1e-18 > 1 fails in floats."""
    if tnorm is None or tnorm.op != IF or tnorm.args[:2] == (make(MAX, OPERANDS), ONE):
        return tnorm
    return make(IF, (make(MAX, OPERANDS), ONE, make(MIN, OPERANDS), tnorm), "==")


def floored(term: Term) -> Term:
    """Clamped, if rounding can take it below 0. 1 - q is safe."""
    differences = (part.args for part in subterms([term]) if part.op == SUM and part.value < len(part.args))
    if all(len(args) == 2 and args[0] is ONE and args[1].op == PARAMETER for args in differences):
        return term
    return make(CLAMP, (term,))


def settled(weight: Term, plain: Algebra) -> Term:
    """A weight of a local table, in a form that stays within [0, 1] and keeps a small value."""
    bounds = plain.order.bounds(weight) if weight.args else (0, 1)
    if weight.op == SUM and weight.value == 1 and weight.args[0] is ONE and len(weight.args) == 2:
        weight = _complement(weight.args[1])
    return floored(weight) if bounds and bounds[1] <= 1 else make(CLAMP, (weight,))


def _complement(term: Term) -> Term:
    """1 - (1 - p)/(1 - l) is (p - l)/(1 - l), and 1 - (1 - a)*(1 - b) is a + (1 - a)*b. These keep a p of 1e-18."""
    if term.op == QUOTIENT:
        top, bottom = term.args
        return make(QUOTIENT, (subtract(bottom, top), bottom))
    if term.op == PRODUCT and len(term.args) < 9 and all(arg.op == SUM for arg in term.args):
        parts = [(*term.args[:k], subtract(ONE, arg)) for k, arg in enumerate(term.args)]
        return make(SUM, tuple(make(PRODUCT, part) if part[1:] else part[0] for part in parts), len(parts))
    return make(SUM, (ONE, term), 1)
