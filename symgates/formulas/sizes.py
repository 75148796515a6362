"""The sizes of sets: from a test on them to the loops that a formula has, and back."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from symgates.algebra.relations import COMPARISONS
from symgates.formulas.events import conjuncts, joined
from symgates.formulas.known import Known
from symgates.formulas.laws import NEVER, SURE, is_over_sets
from symgates.formulas.sums import form_of, is_whole, shifted, sum_of
from symgates.formulas.trees import Trees, loop, with_part
from symgates.notation.grounding import MIRRORED
from symgates.notation.segments import NoPattern
from symgates.notation.syntax import Syntax, call, compare, literal, named, node, rewritten, walk

_LONGEST_STEP = 64


class Ranges(NamedTuple):
    """The value of each size, which is itself if it has one of the `loops`, and the `tests` that are left."""

    values: dict[Syntax, Syntax]
    loops: list[Syntax]
    tests: list[Syntax]


def solved(test: Syntax, sizes: Sequence[Syntax]) -> Syntax:
    """Each comparison of sums, with the sizes that count upwards on the left and all else on the right."""
    return rewritten(test, lambda part: _solved(part, sizes))


def _solved(test: Syntax, sizes: Sequence[Syntax]) -> Syntax:
    if test.kind != "compare" or test.text.endswith("in"):
        return test
    sign, form = test.text, form_of(node("+", test.args[0], node("neg", test.args[1])))
    if not (scales := [form[size] for size in sizes if size in form]):
        return test
    unit = scales[0] if len(set(map(abs, scales))) == 1 else 1 if max(scales) > 0 else -1
    form = {part: Fraction(scale) / unit for part, scale in form.items()}
    left = {part: scale for part, scale in form.items() if part in sizes and scale > 0}
    right = {part: -scale for part, scale in form.items() if part not in left}
    sign = sign.translate(MIRRORED) if unit < 0 else sign
    return compare(sum_of(left), sign, sum_of(right))


def _bounds(
    tests: Sequence[Syntax], size: Syntax, others: Sequence[Syntax], known: Known
) -> dict[str, tuple[Syntax, Syntax]]:
    """The whole numbers that a size is equal to, at least and below, each with the test that says so."""
    found = {}
    for test in tests:
        if test.kind != "compare" or test.args[0] != size or set(others) & set(walk(test.args[1])):
            continue
        sign, bound = {">": ">=", "<=": "<"}.get(test.text, test.text), test.args[1]
        bound = shifted(bound, int(sign != test.text))
        if is_whole(bound, known.model) if sign == "<" else sign in ("==", ">=") and known.is_natural(bound):
            found[sign] = bound, test
    return found


def _steps(tests: Sequence[Syntax], size: Syntax) -> tuple[Syntax, Syntax, Syntax] | None:
    """The first size and the step, where a test leaves one remainder, and that test."""
    for test in tests:
        match test:
            case Syntax("compare", (Syntax("%", (own, step)), Syntax("number", value=rest)), sign) if (
                own == size and step.value in range(_LONGEST_STEP)
            ):
                fitting = [k for k in range(step.value) if COMPARISONS[sign](k, rest)]
                if len(fitting) == 1:
                    return literal(fitting[0]), step, test
    return None


def ranged(test: Syntax, tops: Mapping[Syntax, Syntax], known: Known, inside: Known) -> Ranges:
    """The sizes that pass `test`. `inside` knows that none is past its top, though its loop may run further."""
    tests = conjuncts(inside.plainest(solved(test, list(tops))))
    values, loops = dict[Syntax, Syntax](), []
    for size, top in tops.items():
        bounds = _bounds(tests, size, list(tops), known)
        if "==" in bounds:
            values[size], spent = bounds["=="]
            rest = with_part(joined("and", [own for own in tests if own != spent]), size, values[size])
            tests = conjuncts(inside.given(spent).plainest(solved(rest, list(tops))))
            continue
        for earlier, value in values.items():
            top = with_part(top, earlier, value)
        (start, first), (stop, last) = (
            bounds.get(">=", (NEVER, SURE)),
            bounds.get("<", (shifted(top, 1), SURE)),
        )
        ends = [stop] if start == NEVER else [start, stop]
        if start == NEVER and (steps := _steps(tests, size)):
            ends, first = [steps[0], stop, steps[1]], steps[2]
        values[size], tests = size, [own for own in tests if own not in (first, last)]
        loops.append(loop(size, call("range", *ends)))
    return Ranges(values, loops, tests)


def sizes_of(clauses: Sequence[Syntax], trees: Trees) -> tuple[Syntax, dict[Syntax, Syntax]]:
    """What the clauses say of the sizes of their sets, and a letter for the size of each."""
    tests, sizes, ranges = [], dict[Syntax, Syntax](), list[Syntax]()
    spare = [own for own in trees.sizes if own.text not in [clause.text for clause in clauses]]
    for clause in clauses:
        name, (source,) = named(clause.text), clause.args
        if clause.kind == "filter" and sizes.keys().isdisjoint(walk(source)):
            tests.append(source)
        elif is_over_sets(clause) and (source.args[1] in ranges or spare):
            sizes[name] = source.args[1] if source.args[1] in ranges else spare.pop(0)
            tests += [compare(sizes[name], "==", source.args[1])] * (sizes[name] != source.args[1])
        elif source.text == "range" and all(
            own.kind == "number" for own in source.args[::2] * bool(source.args[2:])
        ):
            start, stop, *steps = source.args if source.args[1:] else (NEVER, *source.args)
            is_implied = steps and start.value in range(steps[0].value)
            tests += [compare(name, "<", stop), *[compare(name, ">=", start)] * (not is_implied)]
            tests += [
                compare(node("%", name, step), "==", literal(start.value % step.value)) for step in steps
            ]
            ranges.append(name)
        else:
            raise NoPattern("it asks for more of its sets than their sizes")
    if not set(ranges) <= set(sizes.values()):
        raise NoPattern("it counts something other than the sizes of sets")
    return joined("and", tests), sizes


def keeps(test: Syntax, size: Syntax, step: int, top: Syntax, known: Known) -> bool:
    """Whether `test` goes on holding as a size moves this way."""
    moved = shifted(size, step)
    return known.given(test).within(NEVER, moved, top).implies(with_part(test, size, moved))


def at_least_sizes(test: Syntax, sizes: Sequence[Syntax], others: Sequence[Syntax], known: Known) -> Syntax:
    """The test that only the smallest `sizes` pass. Once one of them is settled, an earlier one may be too."""
    empty = joined("and", [compare(size, "==", NEVER) for size in sizes])
    if sizes[1:] and known.given(empty).implies(test):
        return empty
    for size in [*sizes, *sizes[:-1]]:
        test = at_least_size(test, size, others, known)
    return test


def at_least_size(test: Syntax, size: Syntax, others: Sequence[Syntax], known: Known) -> Syntax:
    """The test that only the smallest size passes, if that is the same whatever the other sizes are."""
    test = known.plainest(solved(test, others))
    least, _ = _bounds(conjuncts(test), size, others, known).get(">=", (NEVER, SURE))
    there = with_part(test, size, least)
    return joined("and", [compare(size, "==", least), there]) if known.given(test).implies(there) else test


def reached(
    test: Syntax, size: Syntax, low: Syntax, high: Syntax, top: Syntax, known: Known
) -> Syntax | None:
    """That some size from `low` to `high` passes, where that is plain to say."""
    for end, step in ((high, 1), (low, -1)):
        if low == high or keeps(test, size, step, top, known):
            return with_part(test, size, end)
    test = at_least_size(test, size, [size], known) if low == NEVER else test
    if (only_one := _bounds(conjuncts(test), size, [size], known).get("==")) is None:
        return None
    return with_part(
        joined("and", [test, compare(low, "<=", size), compare(high, ">=", size)]), size, only_one[0]
    )
