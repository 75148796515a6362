"""A parsed expression, written back as notation."""

from symgates.algebra.printer import number_text
from symgates.notation.syntax import Syntax

PRECEDENCE = {"if": 1, "or": 2, "and": 3, "not": 4, "compare": 5, "+": 6, "neg": 8, "**": 9, "^": 9}
PRECEDENCE |= dict.fromkeys(("*", "·", "juxtaposed", "/", "//", "%"), 7)
TIGHTEST = 10


def precedence(tree: Syntax) -> int:
    if tree.kind == "number":
        return 7 if "/" in number_text(tree.value) else 8 if tree.value < 0 else TIGHTEST
    return PRECEDENCE.get(tree.kind, TIGHTEST)


def subtrahend(tree: Syntax) -> Syntax | None:
    """What an addend takes away, if it is negative."""
    if tree.kind == "number" and tree.value < 0:
        return tree._replace(value=-tree.value)
    return tree.args[0] if tree.kind == "neg" else None


def write(tree: Syntax, operand: bool = False) -> str:
    """The text of an expression over single values. As an `operand` of a comparison, it may need brackets."""
    kind, level = tree.kind, precedence(tree)

    def inner(arg: Syntax, least: int = level + 1) -> str:
        return write(arg) if precedence(arg) >= least else f"({write(arg)})"

    if operand:
        return inner(tree, PRECEDENCE["+"])
    if kind in ("name", "number"):
        return number_text(tree.value) if kind == "number" else tree.text
    if kind in ("call", "group"):
        return f"{tree.text}({', '.join(map(write, tree.args))})"
    if kind in ("not", "neg"):
        return ("not " if kind == "not" else "-") + inner(tree.args[0])
    if kind == "if":
        return f"{inner(tree.args[1])} if {inner(tree.args[0])} else {write(tree.args[2])}"
    if kind == "+":
        rest = [
            f" - {inner(taken)}" if (taken := subtrahend(it)) else f" + {inner(it, level)}"
            for it in tree.args[1:]
        ]
        return inner(tree.args[0], level) + "".join(rest)
    sign = {"compare": f" {tree.text} ", "juxtaposed": "*", "·": "*", "*": "*", "/": "/", "**": "**"}.get(
        kind, f" {kind} "
    )
    return sign.join(map(inner, tree.args))
