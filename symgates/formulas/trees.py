"""Patterns and events as the trees of formulas, just as the parser would build them."""

import keyword
from collections.abc import Sequence

from symgates.algebra.relations import COMPARISONS
from symgates.algebra.terms import MAX, NUMBER, QUOTIENT, SUM, Term
from symgates.formulas.patterns import Pattern, States
from symgates.formulas.recurrence import list_length
from symgates.notation.segments import NoPattern, Segment
from symgates.notation.syntax import NOTHING, Syntax, call, compare, literal, named, node


def operation(term: Term, args: list[Syntax]) -> Syntax:
    """One node of a term over weights, given the trees of its arguments."""
    if term.op == NUMBER:
        return literal(term.value)
    if term.op == SUM:
        return node("+", *args[: term.value], *(node("neg", arg) for arg in args[term.value :]))
    return call("max", *args) if term.op == MAX else node("/" if term.op == QUOTIENT else "*", *args)


def loop(variable: Syntax, source: Syntax) -> Syntax:
    return node("for", source, text=variable.text)


def only(left: Syntax, sign: str, right: Syntax) -> Syntax:
    return node("filter", compare(left, sign, right))


class Trees:
    """`plus` names ⊕. With `y`, events are stated relative to that value where they can be, as in `ζ[i] <= y`."""

    def __init__(self, taken: Sequence[str], plus: str, y: int | None = None) -> None:
        if not all(name.isidentifier() and not keyword.iskeyword(name) and name != "y" for name in taken):
            raise NoPattern("a formula could not refer to a group or leak of that name")
        self._plus, self._y = plus, y
        self._i, self._j, self._subset, self.size = (_fresh(letter, taken) for letter in "ijSr")

    def pattern(self, pattern: Pattern, segment: Segment) -> Syntax:
        i, j, indices = self._i, self._j, _indices(segment)
        outside, inside, sizes, endless, negative = pattern
        if pattern.has_only(0):
            factor = self._member(segment, i, outside - negative)
            if negative:
                minus = self._member(segment, i, negative)
                if len(outside) == len(segment.values):
                    factor, minus = literal(1), node("*", literal(2), minus)
                factor = node("+", factor, node("neg", minus)) if outside - negative else node("neg", minus)
            return call("prod", node("generator", factor, loop(i, indices)))
        if pattern.has_only(1):
            own = [self._member(segment, i, inside)] * (len(inside) < len(segment.values))
            others = self._every(segment, outside, loop(j, indices), only(j, "!=", i))
            return self._total(own + others, loop(i, indices))
        if len(sizes) == 1 and not endless:
            return self.subsets(pattern, segment, literal(sizes.start))
        stop = node("+", call("len", indices) if segment.skip else list_length(segment), literal(1))
        bounds = (literal(sizes.start), stop, literal(sizes.step)) if endless else (literal(sizes.stop),)
        return self.subsets(pattern, segment, self.size, loop(self.size, call("range", *bounds)))

    def subsets(self, pattern: Pattern, segment: Segment, size: Syntax, *clauses: Syntax) -> Syntax:
        """⊕ over the subsets of one `size`, which `clauses` may bind."""
        subset, indices = self._subset, _indices(segment)
        inside = self._every(segment, pattern.inside, loop(self._i, subset))
        outside = self._every(
            segment, pattern.outside, loop(self._j, indices), only(self._j, "not in", subset)
        )
        return self._total(inside + outside, *clauses, loop(subset, call("subsets", indices, size)))

    def event(self, variable: Syntax, states: States, values: Sequence[int]) -> Syntax:
        chosen = [values[z] for z in sorted(states)]
        tests = [(sign, self._y, named("y")) for sign in ("==", "<=", ">=", "<", ">") if self._y is not None]
        tests += [(sign, value, literal(value)) for sign in ("==", "<=", ">=", "!=") for value in values]
        for sign, bound, tree in tests:
            if chosen == [value for value in values if COMPARISONS[sign](value, bound)]:
                return call("P", compare(variable, sign, tree))
        listed = node("list", *map(literal, chosen))
        return call("P", compare(variable, "in", listed)) if chosen else literal(0)

    def _member(self, segment: Segment, index: Syntax, states: States) -> Syntax:
        return self.event(node("index", index, text=segment.name), states, segment.values)

    def _every(self, segment: Segment, states: States, *clauses: Syntax) -> list[Syntax]:
        """The factor for all that `clauses` run over being in `states`, unless that is certain."""
        weight = self._member(segment, named(clauses[0].text), states)
        return [call("prod", node("generator", weight, *clauses))] * (len(states) < len(segment.values))

    def _total(self, factors: list[Syntax], *clauses: Syntax) -> Syntax:
        product = node("*", *factors) if factors[1:] else factors[0] if factors else literal(1)
        return call(self._plus, node("generator", product, *clauses))


def _fresh(name: str, taken: Sequence[str]) -> Syntax:
    """A variable for a big operator, which hides none of the gate's groups and leaks."""
    return _fresh(name + name[0], taken) if name in taken else named(name)


def _indices(segment: Segment) -> Syntax:
    if segment.name != "ζ":
        return call("range", list_length(segment))
    rest = node("slice", literal(segment.skip), NOTHING, NOTHING, text="parents")
    return rest if segment.skip else named("parents")
