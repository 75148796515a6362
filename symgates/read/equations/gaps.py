"""Cases without an "otherwise", which may leave rows or states out."""

from itertools import islice

from symgates.algebra.terms import ZERO as NEVER
from symgates.model.gate import Model
from symgates.notation.syntax import Syntax, node, rewritten, walk
from symgates.read.equations.trees import GAP, ONE, ZERO, joined, reduced
from symgates.read.formula import formula_at

_ROWS = 128  # in which gaps are sought, from either end of the table


def closed(tree: Syntax) -> Syntax:
    """The last case takes all that is left. That claims more than the paper does, so a proof covers the paper."""
    return rewritten(tree, lambda part: part.args[1] if part.kind == "if" and part.args[2] == GAP else part)


def open_rows(tree: Syntax, y: int, model: Model) -> tuple[list[tuple[int, ...]], bool]:
    """Rows in which no case applies, and whether that is so in all that were tried."""
    first = list(islice(model.rows(), _ROWS))
    last = [tuple(size - 1 - place for size, place in zip(model.sizes, row, strict=True)) for row in first]
    rows, test = list(dict.fromkeys(first + last)), _is_open(tree)
    found = [row for row in rows if formula_at(model, test, y, row) is not NEVER]
    return found, len(found) == len(rows)


def _is_open(tree: Syntax) -> Syntax:
    if tree == GAP or GAP not in walk(tree):
        return ONE if tree == GAP else ZERO
    if tree.kind == "if":
        return joined(
            "or", [_is_open(tree.args[0]), node("if", closed(tree.args[0]), *map(_is_open, tree.args[1:]))]
        )
    if tree.kind == "generator":
        return reduced("any", _is_open(tree.args[0]), list(map(closed, tree.args[1:])))
    return joined("or", map(_is_open, tree.args))
