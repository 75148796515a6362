"""What a formula asks about the parents' states, and the cases into which those questions split it."""

from collections.abc import Callable, Mapping

from symgates.formulas.events import joined, negated
from symgates.formulas.laws import NEVER, SURE
from symgates.formulas.tables import Table
from symgates.formulas.trees import States, indices, loop, membership, over, size_of
from symgates.notation.segments import NoPattern, Segment
from symgates.notation.syntax import Syntax, compare, literal, named, node

Facts = Mapping[Syntax, bool]  # the answers in the case at hand

_MOST_QUESTIONS, _MOST_CASES = 8, 5
_INDEX, _STATE = named("i"), named("X_i")


class Undecided(Exception):
    def __init__(self, test: Syntax) -> None:
        self.test = test


class Conditions:
    """States here are the places of a parent's states."""

    def __init__(self, tables: Mapping[Segment, Table]) -> None:
        self._tables = tables
        self._meanings: dict[Syntax, tuple[Segment, States]] = {}

    def _all(self, segment: Segment) -> States:
        return frozenset(range(len(self._tables[segment].rows)))

    def _answered(self, segment: Segment, facts: Facts, answer: bool) -> list[States]:
        asked = (self._meanings.get(test) for test, own in facts.items() if own == answer)
        return [states for owner, states in filter(None, asked) if owner == segment]

    def possible(self, segment: Segment, facts: Facts) -> States:
        """The states in which some member may be."""
        return self._all(segment).difference(*self._answered(segment, facts, False))

    def test(self, variable: Syntax, segment: Segment, states: States, within: States) -> list[Syntax]:
        """What tells `states` from the others `within`, if there are any."""
        return [] if within <= states else [membership(variable, states, self._tables[segment].parent.values)]

    def _over(self, reduction: str, segment: Segment, states: States) -> Syntax:
        return over(
            reduction,
            membership(_STATE, states, self._tables[segment].parent.values),
            loop(_INDEX, indices(segment)),
        )

    def some(self, segment: Segment, states: States, facts: Facts) -> Syntax:
        """That some member is in these states, or the answer if the facts give it."""
        possible = self.possible(segment, facts)
        certain = [possible] * segment.least + [
            own & possible for own in self._answered(segment, facts, True)
        ]
        if not states & possible or any(own <= states for own in certain):
            return literal(int(bool(states & possible)))
        is_any = states == self._all(segment)
        test = compare(size_of(segment), ">", NEVER) if is_any else self._over("any", segment, states)
        self._meanings[test] = segment, states
        return test

    def count(self, segment: Segment, states: States, facts: Facts) -> Syntax:
        """How many members are in these states."""
        possible = self.possible(segment, facts)
        if possible <= states or not states & possible:
            return size_of(segment) if states & possible else NEVER
        if self._tables[segment].parent.values != (0, 1):
            return self._over("sum", segment, states)
        present = over("sum", _STATE, loop(_INDEX, indices(segment)))
        return present if 1 in states else node("+", size_of(segment), node("neg", present))

    def denial(self, test: Syntax) -> Syntax:
        if test.text == "any" and test in self._meanings:
            segment, states = self._meanings[test]
            return self._over("all", segment, self._all(segment) - states)
        return negated(test)

    def is_about_absence(self, test: Syntax) -> bool:
        """Whether its denial is the more natural thing to say, as "every cause is present" is."""
        return test.text == "any" and test in self._meanings and 0 in self._meanings[test][1]


# a test and a value, of which the first to hold counts. The last is `SURE`.
Cases = list[tuple[Syntax, Syntax]]


def in_cases(value: Callable[[Facts], Syntax], conditions: Conditions) -> Syntax:
    """`value` raises `Undecided` for each question that the facts leave open."""

    def split(facts: Facts) -> Cases:
        try:
            return [(SURE, value(facts))]
        except Undecided as undecided:
            test = undecided.test
        if len(facts) == _MOST_QUESTIONS:
            raise NoPattern("it has too many cases")
        sides = [
            (test, split({**facts, test: True})),
            (conditions.denial(test), split({**facts, test: False})),
        ]
        if sides[0][1] == sides[1][1]:
            return sides[0][1]
        orders = [sides[::-1], sides] if conditions.is_about_absence(test) else [sides, sides[::-1]]
        found = min((_joined(own, first, second) for (own, first), (_, second) in orders), key=_awkwardness)
        if len(found) > _MOST_CASES:
            raise NoPattern("it has too many cases")
        return found

    *cases, (_, tree) = split({})
    for test, then in reversed(cases):
        tree = node("if", test, then, tree)
    return tree


def _joined(test: Syntax, first: Cases, second: Cases) -> Cases:
    """The cases `first` where `test` holds, and `second` elsewhere."""
    cases = [(joined("and", [test, own]), value) for own, value in first]
    if second == first[-1:]:
        return cases[:-1] + second
    if cases[-1][1] == second[0][1]:
        return [*cases[:-1], (joined("or", [cases[-1][0], second[0][0]]), second[0][1]), *second[1:]]
    return cases + second


def _awkwardness(cases: Cases) -> tuple[int, int, bool]:
    """Fewer cases are better, then fewer tests, and 0 reads best as "otherwise"."""
    tests = sum(len(test.args) if test.kind in ("and", "or") else 1 for test, _ in cases)
    return len(cases), tests, any(value == NEVER for _, value in cases[:-1])
