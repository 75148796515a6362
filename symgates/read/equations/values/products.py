"""Products, and how far a big operator reaches in one.

A big operator takes the rest of its product. A sum or a maximum may as well, since ⊗ distributes over it. A big
product may not: it stops before another big operator, bare or in brackets, that does not use its index. Any other
last factor without its index has two readings.
"""

from collections.abc import Sequence
from itertools import pairwise

from symgates.notation.syntax import Kind, Syntax, call, compare, node
from symgates.read.equations.latex.lexemes import has
from symgates.read.equations.latex.phrases import Phrase
from symgates.read.equations.names.glossary import Glossary
from symgates.read.equations.names.reading import Reading
from symgates.read.equations.operators.binders import limits_of
from symgates.read.equations.operators.loops import Loop
from symgates.read.equations.trees import ONE, ZERO, joined, mentions, reduced
from symgates.read.equations.values.dots import run_in

Factor = tuple[Phrase, Syntax]  # the phrase has the sign before it, and its place


def product(phrases: Sequence[Phrase], reading: Reading) -> Syntax:
    _refuse_numerals(phrases)
    signs = {phrase.sign for before, phrase in pairwise(phrases) if before.kind != "BIG"}
    if "∧" in signs and len(signs) > 1:
        raise phrases[0].error(r"\wedge and the product may be taken in either order. Add brackets.")
    return _multiplied(_factors(phrases, reading), reading)


def _factors(phrases: Sequence[Phrase], reading: Reading) -> list[Factor]:
    big = next((at for at, phrase in enumerate(phrases) if phrase.kind == "BIG"), len(phrases))
    found = _plain_factors(phrases[:big], reading)
    return (
        found + _big(phrases[big], phrases[big + 1 :], reading.inside(phrases[big].head))
        if phrases[big:]
        else found
    )


def _plain_factors(phrases: Sequence[Phrase], reading: Reading) -> list[Factor]:
    if not (run := run_in(phrases, reading, lambda phrase, inner: inner.value(phrase))):
        return [(phrase, reading.value(phrase)) for phrase in phrases]
    dots = next(phrase for phrase in phrases if phrase.kind == "DOTS")
    if dots.sign == "/":
        raise dots.error(r"dots are read in a product, and not between divisors. Write \prod.")
    function = "min" if dots.sign == "∧" else "prod" if _kind(dots, [run.item] * 2, reading) == "*" else "mul"
    middle = phrases[len(run.before)], reduction(function, run.item, run.clauses, reading)
    return [*_plain_factors(run.before, reading), middle, *_plain_factors(run.after, reading)]


def _big(operator: Phrase, rest: Sequence[Phrase], reading: Reading) -> list[Factor]:
    if not rest or rest[0].sign:
        raise operator.error("this operator has nothing to run over. Write its term right after it.")
    lexemes = [own for phrase in rest for own in phrase.lexemes()]
    loop = Loop(operator, *limits_of(operator, reading), lexemes, reading)
    factors = _factors(rest, loop.inner)
    used = [at for at, (_, tree) in enumerate(factors) if any(mentions(tree, own) for own in loop.letters)]
    reach = max(used, default=0) + 1
    if _distributes(operator, factors[reach:]):  # the reading with all under it is the one that proofs take
        reach = next((at for at in range(reach, len(factors)) if _is_apart(factors[at][0])), len(factors))
    inside, outside = factors[:reach], factors[reach:]
    if outside and not _has_operator(outside[0][0]) and not _distributes(operator, outside):
        raise outside[0][0].error(
            "this factor lacks the index, so it may stand under the big operator before it or beside it. "
            "Put brackets around all that is under the operator, or move the factor to the front."
        )
    item = _multiplied(inside, reading)
    return [
        (operator, reduction(_function(operator, item, reading), item, loop.clauses(item), reading)),
        *outside,
    ]


def _distributes(operator: Phrase, factors: Sequence[Factor]) -> bool:
    has_minimum = any(phrase.sign == "∧" for phrase, _ in factors)
    return operator.text == "max" or (operator.text in ("sum", "plus") and not has_minimum)


def _has_operator(factor: Phrase) -> bool:
    return factor.kind == "BIG" or (
        factor.kind == "GROUP"
        and any(own.type == "BIG" and script.type == "SUB" for own, script in pairwise(factor.head.inside))
    )


def _is_apart(factor: Phrase) -> bool:
    return factor.kind == "BIG" or factor.sign == "/"


def _function(operator: Phrase, item: Syntax, reading: Reading) -> str:
    r"""`\prod` is the arithmetic product, unless the user has said that factors side by side are joined by ⊗."""
    glossary = reading.glossary
    calculus = glossary.model.calculus
    if operator.text == "plus":
        if glossary.is_whole(item):
            raise operator.error(
                r"⊕ of whole numbers may be their sum or its parity. Write \sum, with \bmod 2 if so."
            )
        return "max" if calculus.overlaps else "sum"
    if operator.text == "prod":
        return (
            "prod"
            if calculus.multiplies or glossary.is_whole(item) or reading.juxtaposition == "tnorm"
            else "mul"
        )
    return "prod" if operator.text == "tnorm" else operator.text


def reduction(function: str, item: Syntax, clauses: Sequence[Syntax], reading: Reading) -> Syntax:
    is_times = (
        function == "min" and reading.glossary.model.calculus.selects and reading.glossary.is_degree(item)
    )
    return reduced("prod" if is_times else function, item, clauses)


def as_exponent(tree: Syntax, glossary: Glossary) -> Syntax:
    """There, a product of x_i or of 1 - x_i that are 0 or 1 is a condition, as the η of DINA is."""
    match tree:
        case Syntax("call", (Syntax("generator", (item, *clauses)),), "prod") if glossary.is_degree(item):
            state = item.args[1].args[0] if item.kind == "+" else item
            if state.text.startswith("X_"):
                return reduced("all", compare(state, "==", ONE if state is item else ZERO), clauses)
    return tree._replace(args=tuple(as_exponent(arg, glossary) for arg in tree.args))


def minimum(trees: Sequence[Syntax], reading: Reading) -> Syntax:
    """Where ⊗ is the minimum, that of degrees is written as ⊗, whose laws the prover knows."""
    is_times = reading.glossary.model.calculus.selects and all(map(reading.glossary.is_degree, trees))
    return joined("*", trees) if is_times else call("min", *trees)


def _multiplied(factors: Sequence[Factor], reading: Reading) -> Syntax:
    tree, is_quotient = factors[0][1], False
    for phrase, factor in factors[1:]:
        if is_quotient and not phrase.sign:
            raise phrase.error(r"this may be part of the divisor or a factor after it. Write \frac.")
        is_quotient = phrase.sign == "/"
        if phrase.sign in ("/", "∧"):
            tree = node("/", tree, factor) if is_quotient else minimum([tree, factor], reading)
        else:
            kept = [own for own in (tree, factor) if own != ONE] or [ONE]
            tree = joined(_kind(phrase, [tree, factor], reading), kept)
    return tree


def _kind(second: Phrase, trees: Sequence[Syntax], reading: Reading) -> Kind:
    """`*` for ⊗, which also serves wherever the two agree, and `·` for the arithmetic product."""
    glossary = reading.glossary
    calculus = glossary.model.calculus
    if second.sign == "*" or calculus.multiplies or any(map(glossary.is_whole, trees)):
        return "*"
    if not second.sign and reading.juxtaposition is None:
        raise second.error(
            f"under {calculus.name}, factors side by side may mean the t-norm or the arithmetic product. "
            r"Write \ast or \cdot, or pass --juxtaposition tnorm or --juxtaposition product."
        )
    return "*" if not second.sign and reading.juxtaposition == "tnorm" else "·"


def _refuse_numerals(phrases: Sequence[Phrase]) -> None:
    r"""`2^10` prints a 0 after the power, and `1\frac{1}{2}` may be one and a half."""
    for before, phrase in pairwise(phrases):
        is_numeral = phrase.kind == "NUMBER" and not phrase.subscript and before.kind != "BIG"
        is_mixed = (before.kind, phrase.kind) == ("NUMBER", "PAIR") and not has(phrase.lexemes(), "NAME")
        is_number_run = (
            is_numeral and (before.kind in ("NUMBER", "NAME") or before.scripts) and not phrase.scripts
        )
        if not phrase.sign and (is_mixed or is_number_run):
            raise phrase.error("an operator is missing before this number, or braces around a script.")
