"""A loop over sizes r, and one over the subsets of size r, as one loop over subsets under conditions on |S|."""

from collections.abc import Sequence

from symgates.notation.syntax import Syntax, call, compare, literal, named, node, rewritten, walk


def _is_call(tree: Syntax, name: str) -> bool:
    return tree.kind == "call" and tree.text == name


def with_value(tree: Syntax, variable: Syntax, value: Syntax) -> Syntax:
    return rewritten(tree, lambda part: value if part == variable else part)


def by_size(item: Syntax, clauses: Sequence[Syntax]) -> tuple[Syntax, list[Syntax]]:
    """The same generator, where `subsets(L)` with no size lists all the subsets of L."""
    clauses = list(clauses)
    for place in reversed(range(len(clauses))):
        if (later := _subsets_of_that_size(item, clauses, place)) is not None:
            item, clauses[place:] = _merged(item, clauses[place:], later - place)
    return item, clauses


def _subsets_of_that_size(item: Syntax, clauses: Sequence[Syntax], place: int) -> int | None:
    """The place of the loop that uses the variable of `clauses[place]` first, if it does so as a size."""
    loop, size = clauses[place], named(clauses[place].text)
    if loop.kind != "for" or not _is_call(loop.args[0], "range") or _step(loop.args[0]) < 1:
        return None
    later = (k for k in range(place + 1, len(clauses)) if clauses[k].kind == "for")
    first = next((k for k in later if size in walk(clauses[k])), None)
    if first is None or not _is_call(source := clauses[first].args[0], "subsets"):
        return None
    rebound = [part.text for own in (item, *clauses[place:]) for part in walk(own) if part.kind == "for"]
    is_alone = rebound.count(loop.text) == rebound.count(clauses[first].text) == 1
    return first if is_alone and source.args[1:] == (size,) and size not in walk(source.args[0]) else None


def _merged(item: Syntax, clauses: Sequence[Syntax], later: int) -> tuple[Syntax, list[Syntax]]:
    variable, loop = named(clauses[0].text), clauses[later]
    size, universe = call("len", named(loop.text)), loop.args[0].args[0]
    waiting = [clause for clause in clauses[1:later] if variable in walk(clause)]
    merged = [
        *(clause for clause in clauses[1:later] if clause not in waiting),
        node("for", call("subsets", universe), text=loop.text),
        *(node("filter", test) for test in _bounds(size, clauses[0].args[0], universe)),
        *waiting,
        *clauses[later + 1 :],
    ]
    return with_value(item, variable, size), [with_value(clause, variable, size) for clause in merged]


def _step(sizes: Syntax) -> int:
    step = sizes.args[2] if sizes.args[2:] else literal(1)
    return int(step.value) if step.kind == "number" else 0


def _bounds(size: Syntax, sizes: Syntax, universe: Syntax) -> list[Syntax]:
    """What a range says of the size of a subset, but for what holds of every subset."""
    start, stop = sizes.args[:2] if sizes.args[1:] else (literal(0), sizes.args[0])
    step, is_number = _step(sizes), start.kind == "number"
    whole = universe.args[1].args[0] if universe.kind == "generator" and _has_one_loop(universe) else universe
    group = whole.args[0] if _is_call(whole, "indices") else whole
    lengths = [named("n"), call("len", group), call("len", universe)]
    is_whole = stop.kind == "+" and any(_plain(stop.args) == _plain([own, literal(1)]) for own in lengths)
    tests = [] if is_number and start.value < step else [compare(size, ">=", start)]
    tests += [] if is_whole else [compare(size, "<", stop)]
    if step > 1:
        remainder = literal(start.value % step) if is_number else node("%", start, literal(step))
        tests.append(compare(node("%", size, literal(step)), "==", remainder))
    return tests


def _has_one_loop(generator: Syntax) -> bool:
    return sum(clause.kind == "for" for clause in generator.args[1:]) == 1


def _plain(trees: Sequence[Syntax]) -> list[Syntax]:
    """Without what tells a parsed tree from one that was built."""
    return [
        rewritten(tree, lambda part: part._replace(depth=0, text="" if part.kind == "number" else part.text))
        for tree in trees
    ]
