"""Patterns and events, written in the notation of formulas."""

import itertools
import re
from collections.abc import Sequence

from symgates.algebra.relations import COMPARISONS
from symgates.algebra.simplify import Algebra
from symgates.formulas.expansion import NoPattern, Segment
from symgates.formulas.machine import Machine
from symgates.formulas.patterns import Pattern, States


def pattern_text(pattern: Pattern, segment: Segment, algebra: Algebra, y: int | None) -> str:
    """A big operator in the notation of formulas. Its own variables are marked with @."""
    outside, inside, sizes, endless, negative = pattern
    values, indices = segment.like.values, _indices(segment)

    def weight(index: str, states: States) -> str:
        return event_text(f"{segment.name}[{index}]", states, values, y)

    if sizes == range(1) and not endless:
        positive = "1 - 2*" if len(outside) == len(values) else f"{weight('@i', outside - negative)} - "
        factor = (
            (positive if outside - negative else "-") + weight("@i", negative)
            if negative
            else weight("@i", outside)
        )
        return f"prod({factor} for @i in {indices})"
    if sizes == range(1, 2) and not endless:
        own = [weight("@i", inside)] * (len(inside) < len(values))
        others = [f"prod({weight('@j', outside)} for @j in {indices} if @j != @i)"] * (
            len(outside) < len(values)
        )
        return f"{algebra.calculus.plus}({'*'.join(own + others) or 1} for @i in {indices})"
    if len(sizes) == 1 and not endless:
        return over_subsets(pattern, segment, algebra, y, str(sizes.start), "")
    size = (
        "n"
        if segment.name == "ζ" and not segment.skip
        else f"len({indices if segment.skip else segment.name})"
    )
    bounds = f"{sizes.start}, {size} + 1, {sizes.step}" if endless else str(sizes.stop)
    return over_subsets(pattern, segment, algebra, y, "@r", f"for @r in range({bounds}) ")


def over_subsets(
    pattern: Pattern, segment: Segment, algebra: Algebra, y: int | None, size: str, loop: str
) -> str:
    values, indices = segment.like.values, _indices(segment)
    regions = [("@i", pattern.inside, "@S"), ("@j", pattern.outside, f"{indices} if @j not in @S")]
    products = [
        f"prod({event_text(f'{segment.name}[{index}]', states, values, y)} for {index} in {source})"
        for index, states, source in regions
        if len(states) < len(values)
    ]
    return f"{algebra.calculus.plus}({'*'.join(products) or 1} {loop}for @S in subsets({indices}, {size}))"


def with_bound_names(text: str, machine: Machine) -> str:
    """Name the variables of big operators so that they hide none of the gate's groups and leaks."""
    taken = {it.name for it in machine.shape.segments} | {it.name for it in machine.shape.fixed.values()}
    if "y" in taken or not all(name.isidentifier() for name in taken):
        raise NoPattern("a formula could not refer to a group or leak of that name")
    return re.sub(
        r"@(\w)", lambda it: next(name for k in range(1, 99) if (name := it[1] * k) not in taken), text
    )


def _indices(segment: Segment) -> str:
    if segment.name != "ζ":
        return f"range(len({segment.name}))"
    return f"parents[{segment.skip}:]" if segment.skip else "parents"


def event_text(variable: str, states: States, values: Sequence[int], y: int | None) -> str:
    chosen = [values[z] for z in sorted(states)]
    bounds = itertools.chain([] if y is None else [(y, "y")], ((it, str(it)) for it in values))
    tests = [(sign, *bound) for bound in bounds for sign in ("==", "<=", ">=", "<", ">")]
    for sign, bound, text in sorted(tests, key=lambda it: (it[2] != "y", it[0] != "==", "=" not in it[0])):
        if chosen == [it for it in values if COMPARISONS[sign](it, bound)]:
            return f"P({variable} {sign} {text})"
    if len(missing := [it for it in values if it not in chosen]) == 1:
        return f"P({variable} != {missing[0]})"
    return f"P({variable} in ({', '.join(map(str, chosen))}))" if chosen else "0"
