"""What generated code computes, as statements over terms that belong to no language yet.

A variable is a `cell`. A WEIGHT is what the fold adds and multiplies, and a target may hold it in a number with a
wider range than a float. A PLAIN variable is always a float, and a WHOLE one an integer.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from symgates.algebra.relations import Relation
from symgates.algebra.terms import LOCAL, Term, subterms
from symgates.code.steps import cell
from symgates.model.variables import Variable

WEIGHT, PLAIN, WHOLE = "weight", "plain", "whole"


class Names:
    """Names for the code's own variables, which give way to those of the gate's parameters."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken, self._given = {*taken, "x"}, dict[tuple[str, str], str]()

    def __call__(self, stem: str, role: str = "") -> str:
        """The same name each time, and another for each `role`."""
        if (stem, role) not in self._given:
            name, count = stem, 0
            while name in self._taken:
                count += 1
                name = f"{stem}_{count}"
            self._taken.add(self._given.setdefault((stem, role), name))
        return self._given[stem, role]

    def numbered(self, stem: str, count: int) -> list[str]:
        return [self(f"{stem}{place}") for place in range(count)]


@dataclass(frozen=True)
class Statement:
    @property
    def form(self) -> str:
        return type(self).__name__

    def terms(self) -> Iterable[Term]:
        """All that it reads."""
        return ()


@dataclass(frozen=True)
class Note(Statement):
    text: str


@dataclass(frozen=True)
class Let(Statement):
    """Assigns all its names at once."""

    names: Sequence[str]
    values: Sequence[Term]
    kind: str = WEIGHT

    def terms(self) -> Iterable[Term]:
        return self.values


@dataclass(frozen=True)
class Pick(Statement):
    """Assigns the row of a local table that `state` selects, or its only row. The rows are plain arithmetic."""

    names: Sequence[str]
    state: Term | None
    rows: Sequence[Sequence[Term]]
    kind: str = WEIGHT

    def terms(self) -> Iterable[Term]:
        return [*filter(None, [self.state]), *(weight for row in self.rows for weight in row)]


class Member(NamedTuple):
    """A loop calls each item of `vector[start:stop]` by `name`. A vector with `items` is made of single parameters."""

    name: str
    vector: Term
    start: int = 0
    stop: int | None = None
    items: Sequence[Term] = ()


@dataclass(frozen=True)
class Loop(Statement):
    """Runs `count` times, and changes only the variables that are `carried`. The first member is the state."""

    carried: Sequence[str]
    members: Sequence[Member]
    count: Term
    body: Sequence[Statement]

    def terms(self) -> Iterable[Term]:
        inner = [term for statement in self.body for term in statement.terms()]
        return [
            *inner,
            *(term for member in self.members for term in (member.vector, *member.items)),
        ]


@dataclass(frozen=True)
class Shift(Statement):
    """The new weight in each place k of the counts, from those at k and below."""

    value: Term

    def terms(self) -> Iterable[Term]:
        return [self.value]


@dataclass(frozen=True)
class Meet(Statement):
    """Where a large table is cut in two. These nodes are all that the second half needs of the first."""

    names: Sequence[str]

    def terms(self) -> Iterable[Term]:
        return map(cell, self.names)


class Counts(NamedTuple):
    """A vector with a weight for each value of the counts. `outcome` is the place of Y's state at the place k."""

    layout: Sequence[Let]  # its `size`, and the strides of its axes
    digits: Sequence[Let]  # each count, from k
    outcome: Term
    size: Term
    meaning: str  # of k, for a comment

    def terms(self) -> list[Term]:
        return [self.outcome, *(term for let in self.digits for term in let.values)]


class Argument(NamedTuple):
    """The state of one parent, or, where it has a `size`, those of `least` or more parents with their `families`."""

    name: str
    variable: Variable
    size: str = ""
    families: Sequence[str] = ()
    least: int = 0

    @property
    def too_few(self) -> str:
        return f"{self.name} needs the states of {self.least} or more parents"

    @property
    def no_state(self) -> str:
        return f"{self.name} takes states from 0 to {self.variable.size - 1}"

    def unmatched(self, family: str) -> str:
        return f"{family} needs a value for each state in {self.name}"


class Test(NamedTuple):
    """An assumption, and what code tests for it. With an `argument`, it holds for each of those parents."""

    assumption: Relation
    relation: Relation
    argument: Argument | None = None


@dataclass(frozen=True)
class Routine:
    """The fold ends in `results`, one for each state of Y, or else in the vector of `counts`."""

    body: Sequence[Statement]
    results: Sequence[Term]
    outputs: int | None  # None where it grows with n
    tests: Sequence[Test] = ()
    arguments: Sequence[Argument] = ()  # for any n
    counts: Counts | None = None

    def terms(self) -> list[Term]:
        return [*self.results, *(term for statement in self.body for term in statement.terms())]

    def wholes(self) -> list[Term]:
        """Its arithmetic on integers."""
        lets = [line for line in self.body if isinstance(line, Let) and line.kind == WHOLE]
        return [
            *(value for let in lets for value in let.values),
            *(self.counts.terms() if self.counts else ()),
        ]

    def halves(self, nodes: str) -> "tuple[Routine, Routine]":
        """What comes before its `Meet`, and what comes after, which starts from the array `nodes` or the counts."""
        ((place, meet),) = [(place, own) for place, own in enumerate(self.body) if isinstance(own, Meet)]
        front, back = self.body[:place], self.body[place + 1 :]
        if self.counts:
            return replace(self, body=front), replace(self, body=back)
        start = Let(meet.names, [cell(nodes, node) for node in range(len(meet.names))])
        return replace(self, body=front, results=list(meet.terms())), replace(
            self, body=pruned([start, *back], self.results)
        )


def variables_in(terms: Iterable[Term]) -> set[str]:
    return {term.value[0] for term in subterms(terms) if term.op == LOCAL}


def pruned(body: Sequence[Statement], results: Iterable[Term]) -> list[Statement]:
    """Without what nothing reads, which compilers and linters would complain of."""
    live, kept = variables_in(results), list[Statement]()
    for statement in reversed(body):
        if isinstance(statement, Let):
            pairs = zip(statement.names, statement.values, strict=True)
            changes = {name: value for name, value in pairs if name in live and value is not cell(name)}
            if not changes:
                continue
            statement = replace(statement, names=list(changes), values=list(changes.values()))
            live.difference_update(changes)
        elif isinstance(statement, Pick):
            if not (places := [place for place, name in enumerate(statement.names) if name in live]):
                continue
            rows = [[row[place] for place in places] for row in statement.rows]
            statement = replace(statement, names=[statement.names[place] for place in places], rows=rows)
            live.difference_update(statement.names)
        elif isinstance(statement, Loop):
            inner = pruned(statement.body, map(cell, statement.carried))
            if not inner or live.isdisjoint(statement.carried):
                continue
            read = variables_in(term for own in inner for term in own.terms())
            state, *others = statement.members
            members = [state if state.name in read else state._replace(name="_")]
            members += [member for member in others if member.name in read]
            statement = replace(statement, members=members, body=inner)
            live.update(statement.carried)
        elif isinstance(statement, Shift):
            if statement.value.op == "count":  # no state moves the counts
                continue
        elif isinstance(statement, Note) and not (kept and kept[-1].form != "Note"):
            continue
        live |= variables_in(statement.terms())
        kept.append(statement)
    return kept[::-1]
