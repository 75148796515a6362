"""Comparisons, their denials, and the limits that say what a variable runs over."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from symgates.algebra.relations import Relation
from symgates.algebra.terms import NUMBER, Term, number
from symgates.notation.grounding import MIRRORED
from symgates.render.mathematics.shapes import (
    NOTHING,
    addends,
    constant_of,
    form,
    free_variables,
    is_binary,
    is_whole,
    plus,
    relation,
    words,
)

_INDICES = ("variable", "position", "size")
_STRICTER = {("<", 1): "<=", (">", -1): ">=", ("<=", -1): "<", (">=", 1): ">"}  # as r < k + 1 is r <= k


def compared(left: Term, sign: str, right: Term) -> Term:
    """With an index alone on its side: i - 1 < j - 1 is i < j. A number stands on the right."""
    if left.op == NUMBER != right.op and "in" not in sign:
        left, sign, right = right, sign.translate(MIRRORED), left
    shift = constant_of(left)
    if left.op == "signed" and plus(left, -shift).op in _INDICES:
        if "in" not in sign:
            left, right = plus(left, -shift), plus(right, -shift)
        elif right.op in ("list", "range"):
            left, right = plus(left, -shift), form(right.op, *(plus(own, -shift) for own in right.args))
    if left.op == right.op == "position" and left.args[1] is right.args[1]:
        left, right = left.args[0], right.args[0]
    shift = constant_of(right) if right.op == "signed" else 0
    if left.op in _INDICES and (sign, shift) in _STRICTER and is_whole(right):
        sign, right = _STRICTER[sign, int(shift)], plus(right, -shift)
    return relation(left, sign, right)


def denied(test: Term) -> Term:
    """The opposite of a comparison."""
    left, right = test.args
    if "in" in test.value:
        return relation(left, "in" if test.value == "not in" else "not in", right)
    if test.value == "==" and is_binary(left) and right.op == NUMBER and right.value in (0, 1):
        return relation(left, "==", number(1 - right.value))
    return relation(left, Relation(left, test.value, right).negated().op, right)


def conjoined(tests: Sequence[Term]) -> list[Term]:
    """The parts of a conjunction, where a ≤ z and z ≤ b stand as one."""
    found: list[Term] = []
    for test in (part for own in tests for part in (own.args if own.op == "and" else [own])):
        found.append(test)
        if len(found) > 1 and (chain := _chained(*found[-2:])):
            found[-2:] = [chain]
    return found


def _chained(first: Term, second: Term) -> Term | None:
    if not all(test.op == "compare" and test.value[0] in "<>" for test in (first, second)):
        return None
    low, high = (_mirrored(test) if ">" in test.value else test for test in (first, second))
    for lower, upper in ((low, high), (high, low)):
        if lower.args[1] is upper.args[0] and lower.args[1].op != NUMBER:
            return form("chain", *lower.args, upper.args[1], value=(lower.value, upper.value))
    return None


def _mirrored(test: Term) -> Term:
    return relation(test.args[1], test.value.translate(MIRRORED), test.args[0])


def _facing(variable: Term, test: Term) -> Term:
    """With the variable on the left."""
    is_behind = test.op == "compare" and "in" not in test.value and test.args[1] is variable
    return _mirrored(test) if is_behind else test


class Limits(NamedTuple):
    """What stands under and over a big operator. `implicit` limits do not say that they keep to the causes."""

    variables: tuple[Term, ...]
    lines: list[Term]
    above: Term = NOTHING
    implicit: bool = False


def limits_of(
    variable: Term, members: Term, filters: Sequence[Term], everyone: Term, has_top: bool
) -> Limits:
    """With `has_top`, a range runs from under the operator to over it."""
    tests = [_facing(variable, test) for test in conjoined(filters)]
    tests = _gathered(variable, tests)
    if members.op == "subsets":
        return _subset_limits(variable, members.args[0], tests, everyone)
    if members is everyone and (tests or not has_top):
        return _implicit(variable, tests, variable)
    if members.op == "range" and has_top:
        return Limits((variable,), [form("from", variable, members.args[0]), *tests], members.args[1])
    if members.op == "range":
        first, last = members.args
        is_strict = last.op == "signed" and constant_of(last) == -1
        ends = form("chain", first, variable, plus(last, is_strict), value=("<=", "<" if is_strict else "<="))
        return Limits((variable,), [ends, *tests])
    if tests and tests[0].value == "not in" and tests[0].args[0] is variable:
        members, tests = form("sets", members, tests[0].args[1], value="∖"), tests[1:]
    return Limits((variable,), [relation(variable, "in", members), *tests])


def _implicit(variable: Term, tests: Sequence[Term], subject: Term) -> Limits:
    """The variable goes without saying where the first test is about its `subject` alone."""
    if not tests or subject in tests[0].args[: 1 + (tests[0].op == "chain")] or _is_parity(tests[0], subject):
        return Limits((variable,), list(tests or [variable]), implicit=True)
    return Limits((variable,), [form("such that", variable, tests[0]), *tests[1:]], implicit=True)


def _is_parity(test: Term, subject: Term) -> bool:
    return test.op == "compare" and test.args[0].op == "%" and test.args[0].args[0] is subject


def _subset_limits(subset: Term, universe: Term, tests: Sequence[Term], everyone: Term) -> Limits:
    apart = []
    if universe.op == "filtered":
        index, base, *filters = universe.args
        filters = conjoined(filters)
        if all(test.value in ("not in", "!=") and test.args[0] is index for test in filters):
            universe, apart = base, [_apart(subset, test) for test in filters]
    if universe is not everyone:
        return Limits((subset,), [relation(subset, "⊆", universe), *apart, *tests])
    size = form("size", subset)
    if apart and apart[0].value == "not in" and tests and tests[0].args[0] is size:
        return Limits((subset,), [*tests, *apart], implicit=True)  # first, i ∉ S would seem to bind i
    return Limits((subset,), [*apart, *tests], implicit=True) if apart else _implicit(subset, tests, size)


def _apart(subset: Term, test: Term) -> Term:
    if test.value == "!=":
        return relation(test.args[1], "not in", subset)
    return relation(form("sets", test.args[1], subset, value="∩"), "==", words(r"\emptyset"))


def _gathered(variable: Term, tests: Sequence[Term]) -> list[Term]:
    """k ≠ i and k ≠ j is k ≠ i, j, and k ∉ S and k ∉ T is k ∉ S ∪ T."""

    def exclusion(test: Term) -> str | None:
        is_plain = test.op == "compare" and test.args[0] is variable and len(addends(test.args[1])) == 1
        return test.value if is_plain and test.value in ("!=", "not in") else None

    found = []
    for sign, run in groupby(tests, exclusion):
        own = list(run)
        if sign is None or not own[1:]:
            found += own
        else:
            others = [test.args[1] for test in own]
            found.append(relation(variable, sign, form("commas" if sign == "!=" else "union", *others)))
    return found


def merged(outer: Limits, inner: Limits) -> Limits | None:
    """One operator for two, as over i ≠ j, where the outer one has no condition and the inner one mentions it."""
    first = inner.lines[0]
    if not (inner.implicit and first.op == "compare" and outer.variables[0] in free_variables(first)):
        return None
    if first.args[1] is outer.variables[0] and "in" not in first.value:
        first = _mirrored(first)
    elif first.args[0].op != "sets":
        return None
    return Limits(outer.variables + inner.variables, [first, *inner.lines[1:]], implicit=True)
