"""A tree of the notation as the printer takes it, and so as text again."""

from collections.abc import Iterable

from symgates.algebra.printer import Infix, Printer, Spelling
from symgates.algebra.terms import NUMBER, PRODUCT, QUOTIENT, SUM, TNORM, Term, make, number, parameter
from symgates.notation.syntax import NOTHING, Syntax
from symgates.notation.tokens import KEYWORDS

_NOTATION = Spelling(product=Infix("·"), tnorm=Infix("*"))
_OPERATORS = {"*": TNORM, "juxtaposed": TNORM, "·": PRODUCT, "/": QUOTIENT, "if": "choice"}


def write(tree: Syntax) -> str:
    """Text that the parser reads as an equal expression."""
    return Printer(_NOTATION).deep(_term(tree))


def _term(tree: Syntax) -> Term:
    if tree.kind == "name" and (not tree.text.isidentifier() or tree.text in KEYWORDS):
        quote = '"' if "'" in tree.text else "'"
        return parameter(quote + tree.text + quote)
    args = list(map(_term, tree.args))
    if tree.kind != "call" or args[1:]:  # a generator goes without brackets only as a function's one argument
        args = [make("list", (arg,)) if arg.op == "generator" else arg for arg in args]
    return shaped(tree, args)


def shaped(tree: Syntax, args: list[Term]) -> Term:
    """One node, given the terms of its arguments. Nothing is simplified but the signs and numbers of a sum."""
    kind = tree.kind
    if kind in ("number", "name", "group"):
        return args[0] if args else number(tree.value) if kind == "number" else parameter(tree.text)
    if kind in ("+", "neg"):
        return total(args) if kind == "+" else make(SUM, tuple(args), 0)
    if kind in ("index", "slice", "for"):
        is_stepped = kind == "slice" and tree.args[2] != NOTHING
        return make("stepped slice" if is_stepped else kind, (parameter(tree.text), *args))
    if kind in ("item", "items"):
        return make(
            "index" if kind == "item" else "slice" if tree.args[3] == NOTHING else "stepped slice",
            tuple(args),
        )
    return make(_OPERATORS.get(kind, kind), tuple(args), tree.text or None)


def total(addends: Iterable[Term]) -> Term:
    """A sum without brackets around its addends, and with at most one number among them."""
    signed = []
    for addend in addends:
        parts, split = (addend.args, addend.value) if addend.op == SUM else ([addend], 1)
        signed += [(part, 1 if place < split else -1) for place, part in enumerate(parts)]
    constant = sum(sign * part.value for part, sign in signed if part.op == NUMBER)
    others = [(part, sign) for part, sign in signed if part.op != NUMBER]
    if constant or not others:
        others.insert(
            0 if signed[0][0].op == NUMBER else len(others),
            (number(abs(constant)), -1 if constant < 0 else 1),
        )
    added, taken = ([part for part, sign in others if sign == side] for side in (1, -1))
    return make(SUM, (*added, *taken), len(added)) if taken or added[1:] else added[0]
