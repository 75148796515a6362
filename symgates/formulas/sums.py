"""Arithmetic on sizes and bounds, as the conditions of a formula write it."""

import math
from collections.abc import Mapping
from fractions import Fraction

from symgates import limits
from symgates.algebra.terms import Rational
from symgates.formulas import laws
from symgates.model.gate import Model
from symgates.notation.grounding import addends
from symgates.notation.segments import NoPattern
from symgates.notation.syntax import Syntax, call, literal, node, rewritten, walk

Form = dict[Syntax, Rational]  # the coefficient of each part of a sum. That of 1 is its constant.


def form_of(tree: Syntax) -> Form:
    form: Form = {}
    for part, scale in addends(tree):
        if part.kind == "/" and part.args[1].kind == "number" and part.args[1].value:
            inner = {own: Fraction(by) / part.args[1].value for own, by in form_of(part.args[0]).items()}
        else:
            inner = {laws.SURE: part.value} if part.kind == "number" else {part: 1}
        for own, by in inner.items():
            form[own] = form.get(own, 0) + scale * by
    return {part: scale for part, scale in form.items() if scale}


def sum_of(form: Mapping[Syntax, Rational]) -> Syntax:
    """With what is added first and the number last, over one denominator."""
    common = math.lcm(*(scale.denominator for scale in form.values()))
    if common > 1 and set(form) != {laws.SURE}:
        return node("/", sum_of({part: scale * common for part, scale in form.items()}), literal(common))
    parts = []
    for part, scale in sorted(form.items(), key=lambda pair: (pair[1] < 0, pair[0] == laws.SURE)):
        term = laws.product([literal(abs(scale)), part])
        parts += [term if scale > 0 else node("neg", term)] * bool(scale)
    return node("+", *parts) if parts[1:] else parts[0] if parts else laws.NEVER


def less(a: Syntax, b: Syntax) -> Syntax:
    return sum_of(form_of(node("+", a, node("neg", b))))


def shifted(tree: Syntax, amount: Rational) -> Syntax:
    return less(tree, literal(-amount))


def is_whole(tree: Syntax, model: Model) -> bool:
    """Whether it is plainly a whole number. Any name that is no constant counts things."""
    if tree.kind in ("compare", "and", "or", "not", "//") or tree.text in ("round", "len", "any", "all"):
        return True
    values = [
        own.value
        for own in (tree, *walk(model.scope.get(tree.text, tree._replace(args=()))))
        if own.kind == "number"
    ]
    divides = tree.kind == "/" or (tree.kind == "**" and tree.args[1].value not in range(limits.EXPONENT))
    is_fraction = divides or tree.text == "P" or any(value.denominator > 1 for value in values)
    return not is_fraction and all(is_whole(arg, model) for arg in tree.args)


def arithmetic(tree: Syntax, model: Model) -> Syntax:
    """A part of `combine` as a formula has to write it, where `*` between two fractions is the t-norm."""

    def spelled(part: Syntax) -> Syntax:
        fractions = [arg for arg in part.args if not is_whole(arg, model)]
        if (part.kind in ("*", "juxtaposed") and fractions[1:]) or (part.text == "prod" and fractions):
            return call("mul", *part.args)
        if part.kind != "**" or is_whole(part.args[0], model):
            return part
        base, exponent = part.args
        if exponent.kind != "number" or exponent.value < 2:
            raise NoPattern(
                "it takes a power of a fraction, which in a formula would be one under the t-norm"
            )
        return call("mul", *[base] * exponent.value)

    return tree if model.calculus.multiplies else rewritten(tree, spelled)
