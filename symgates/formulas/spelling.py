"""One spelling for formulas that differ only in order, and in what they call their indices."""

from functools import partial

from symgates.formulas.events import joined
from symgates.formulas.laws import NEVER, SURE
from symgates.formulas.sums import form_of
from symgates.formulas.trees import loop, only, over
from symgates.notation.syntax import Syntax, call, compare, named, node, rewritten, walk

_COMMUTATIVE = ("+", "*", "·", "juxtaposed", "and", "or")


def standard(tree: Syntax) -> Syntax:
    return rewritten(_numbered(rewritten(tree, _loops_in_order)), in_order)


def as_filters(tree: Syntax, is_binary: bool) -> Syntax:
    """One node, with a filter for the step of a range, and for an exponent X_i if every parent `is_binary`."""
    match tree:
        case Syntax("generator", (item, *clauses)):
            return tree._replace(args=(item, *(own for clause in clauses for own in _unstepped(clause))))
        case Syntax(
            "call", (Syntax("generator", (Syntax("**", (base, power)), first, *filters)),), "prod"
        ) if is_binary and all(own.kind == "filter" for own in filters):
            state = named(f"X_{first.text}")
            for value, form in ((SURE, {state: 1}), (NEVER, {SURE: 1, state: -1})):
                if form_of(power) == form:
                    tests = [*(own.args[0] for own in filters), compare(state, "==", value)]
                    return over("prod", base, first, *only(joined("and", tests)))
    return tree


def _unstepped(clause: Syntax) -> list[Syntax]:
    match clause:
        case Syntax(
            "for", (Syntax("call", (Syntax("number") as start, stop, Syntax("number") as step), "range"),)
        ) if 0 <= start.value < step.value:
            variable = named(clause.text)
            return [
                loop(variable, call("range", stop)),
                *only(compare(node("%", variable, step), "==", start)),
            ]
    return [clause]


def in_order(tree: Syntax) -> Syntax:
    """One node, with its arguments sorted if their order does not matter."""
    is_free = tree.kind in _COMMUTATIVE or (tree.kind, tree.text) in (("call", "max"), ("call", "min"))
    is_symmetric = tree.kind == "compare" and tree.text in ("==", "!=")
    args = tuple(sorted(tree.args, key=repr)) if is_free or is_symmetric else tree.args
    return tree._replace(args=args, text="" if tree.kind == "number" else tree.text, depth=0)


def renamed(tree: Syntax, names: dict[str, str]) -> Syntax:
    """One node with other indices, as those of `q_i` and `X_i` too."""
    stem, bar, index = tree.text.rpartition("_")
    is_named = tree.kind in ("name", "for", "index", "slice") and index in names
    return tree._replace(text=stem + bar + names[index]) if is_named else tree


def with_first_index(tree: Syntax, index: str) -> Syntax:
    """With this letter for each loop over parents that stands alone."""
    if tree.kind != "generator":
        return tree._replace(args=tuple(with_first_index(arg, index) for arg in tree.args))
    first = tree.args[1]
    is_free = first.args[0].text not in ("range", "subsets") and not mentions(tree, index)
    return rewritten(tree, partial(renamed, names={first.text: index})) if is_free else tree


def _loops_in_order(tree: Syntax) -> Syntax:
    """A maximum of maxima is one, and loops over numbers and their filters stand before those that they do not need."""
    match tree:
        case Syntax("group", (inner,)) if inner.kind != "name":
            return inner
        case Syntax(
            "call", (Syntax("generator", (Syntax("call", (inner,), own), *clauses)) as loops,), name
        ) if own == name and name in ("max", "sum") and inner.kind == "generator":
            merged = loops._replace(args=(inner.args[0], *clauses, *inner.args[1:]))
            return tree._replace(args=(_loops_in_order(merged),))
        case Syntax("generator", (item, *clauses)):
            early, late = list[Syntax](), list[Syntax]()
            for clause in clauses:
                is_needed = any(mentions(clause, own.text) for own in late if own.kind == "for")
                is_plain = clause.kind == "filter" or clause.args[0].text == "range"
                (early if is_plain and not is_needed else late).append(clause)
            return tree._replace(args=(item, *early, *late))
    return tree


def mentions(tree: Syntax, name: str) -> bool:
    return any(renamed(part, {name: "·"}) != part for part in walk(tree))


def _numbered(tree: Syntax, depth: int = 0) -> Syntax:
    """With each variable of a loop named after how deep the loop stands."""
    if tree.kind != "generator":
        return tree._replace(args=tuple(_numbered(arg, depth) for arg in tree.args))
    parts = [*tree.args[1:], tree.args[0]]  # in the order in which they see each other's variables
    for place, part in enumerate(parts):
        if part.kind != "for":
            parts[place] = _numbered(part, depth)
            continue
        rename = partial(renamed, names={part.text: f"·{depth}"})
        parts[place] = part._replace(args=(_numbered(part.args[0], depth),), text=f"·{depth}")
        parts[place + 1 :], depth = [rewritten(later, rename) for later in parts[place + 1 :]], depth + 1
    return tree._replace(args=(parts[-1], *parts[:-1]))
