"""Building trees of the notation in the shape that its parser gives them."""

from collections.abc import Iterable, Sequence

from symgates.notation.syntax import Kind, Syntax, call, literal, named, node, rewritten

ZERO, ONE, N, Y = literal(0), literal(1), named("n"), named("y")
GAP = Syntax("gap")  # the value where no case applies


def joined(kind: Kind, parts: Iterable[Syntax]) -> Syntax:
    flat = [own for part in parts for own in (part.args if part.kind == kind else [part])]
    return node(kind, *flat) if flat[1:] else flat[0] if flat else literal(int(kind != "or"))


def integer(value: int) -> Syntax:
    return literal(value) if value >= 0 else node("neg", literal(-value))


def offset(tree: Syntax) -> tuple[Syntax, int]:
    """`n - 1` is n and -1, and `2` is 0 and 2."""
    rest, constant = [], 0
    for part in tree.args if tree.kind == "+" else [tree]:
        size = part.args[0] if part.kind == "neg" else part
        if size.kind == "number" and isinstance(size.value, int):
            constant += size.value if size is part else -size.value
        else:
            rest.append(part)
    return joined("+", rest or [ZERO]), constant


def plus(tree: Syntax, amount: int) -> Syntax:
    base, constant = offset(tree)
    if base == ZERO or not constant + amount:
        return integer(constant + amount) if base == ZERO else base
    return joined("+", [base, integer(constant + amount)])


def is_test(tree: Syntax) -> bool:
    return tree.kind in ("compare", "and", "or", "not") or (
        tree.kind == "call" and tree.text in ("any", "all")
    )


def loop(letter: str, source: Syntax) -> Syntax:
    return node("for", source, text=letter)


def filters(tests: Iterable[Syntax]) -> list[Syntax]:
    """One for all the tests, if there are any."""
    return [node("filter", joined("and", found))] if (found := list(tests)) else []


def span(first: Syntax, last: Syntax) -> Syntax:
    return call("range", *[first] * (first != ZERO), plus(last, 1))


def factorial(count: Syntax) -> Syntax:
    return call("prod", span(ONE, count))


def quotient(top: Syntax, bottom: Syntax) -> Syntax:
    """m!/(r!(m - r)!) is a binomial coefficient."""
    parts = [top, *bottom.args] if bottom.kind == "*" else []
    counts = [
        plus(own.args[0].args[-1], -1) for own in parts if own.text == "prod" and own.args[0].text == "range"
    ]
    if len(counts) == 3 and parts == list(map(factorial, counts)):
        for chosen, rest in (counts[1:], counts[:0:-1]):
            if rest == plus(joined("+", [counts[0], node("neg", chosen)]), 0):
                return call("comb", counts[0], chosen)
    return node("/", top, bottom)


def reduced(function: str, item: Syntax, clauses: Sequence[Syntax]) -> Syntax:
    """A sum of sums is one sum, and likewise for the others."""
    inner = item.args[0] if item.kind == "call" and item.text == function and len(item.args) == 1 else item
    letters = {clause.text for clause in clauses} - {""}
    if inner.kind == "generator" and not any(clause.text in letters for clause in inner.args[1:]):
        item, clauses = inner.args[0], [*clauses, *inner.args[1:]]
    return call(function, node("generator", item, *clauses))


def mentions(tree: Syntax, letter: str) -> bool:
    """Whether `letter` is free in `tree`, alone or as the index of a name."""
    if tree.kind == "name":
        return tree.text == letter or tree.text.endswith(f"_{letter}")
    for clause in tree.args[1:] if tree.kind == "generator" else ():
        if mentions(clause, letter):
            return True
        if clause.text == letter:
            return False
    return any(mentions(arg, letter) for arg in (tree.args[:1] if tree.kind == "generator" else tree.args))


def substituted(tree: Syntax, letter: str, value: Syntax) -> Syntax:
    """For a letter that no loop binds."""
    return rewritten(tree, lambda part: value if part == named(letter) else part)
