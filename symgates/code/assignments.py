"""A routine for the languages that assign one variable at a time, and loop over an index."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from symgates.algebra.terms import Term, replaced
from symgates.code.routine import Let, Loop, Names, Pick, Statement, variables_in
from symgates.code.steps import cell


@dataclass(frozen=True)
class Assign(Statement):
    """One variable. With a `row`, it takes the item that `value` selects."""

    name: str
    value: Term | None
    kind: str
    declares: bool
    row: Sequence[Term] = ()


def one_at_a_time(body: Sequence[Statement], own: Names, outer: Iterable[str] = ()) -> list[Statement]:
    """The same statements, with `Assign` in place of `Let` and `Pick`."""
    declared, lines = set(outer), list[Statement]()

    def assign(name: str, value: Term | None, kind: str, row: Sequence[Term] = ()) -> None:
        lines.append(Assign(name, value, kind, name not in declared, row))
        declared.add(name)

    for statement in body:
        if isinstance(statement, Let):
            for name, value in _in_turn(statement, own):
                assign(name, value, statement.kind)
        elif isinstance(statement, Pick):
            for name, column in zip(statement.names, zip(*statement.rows, strict=True), strict=True):
                assign(name, statement.state, statement.kind, column)
        elif isinstance(statement, Loop):
            lines.append(
                replace(statement, body=one_at_a_time(_by_index(statement, own("i")), own, declared))
            )
        else:
            lines.append(statement)
    return lines


def _by_index(loop: Loop, index: str) -> list[Statement]:
    """Its body, with `q[i]` in place of `q_i`. Only local tables read the members."""
    items = {
        cell(own.name): cell(own.vector, index + f" + {own.start}" * bool(own.start)) for own in loop.members
    }

    def indexed(pick: Pick) -> Pick:
        rows = [[replaced(weight, items) for weight in row] for row in pick.rows]
        return replace(pick, state=pick.state and replaced(pick.state, items), rows=rows)

    return [indexed(line) if isinstance(line, Pick) else line for line in loop.body]


def _in_turn(let: Let, own: Names) -> Iterator[tuple[str, Term]]:
    """The last first, since a fold mostly moves upwards. A value that is needed after its change is put by."""
    pairs = list(zip(let.names, let.values, strict=True))
    reads = [variables_in([value]) for value in let.values]
    if any(read.intersection(let.names) for read in reads):
        pairs, reads = pairs[::-1], reads[::-1]
    last_read = {name: place for place, read in enumerate(reads) for name in read}
    saved: dict[Term, Term] = {}
    for place, (name, value) in enumerate(pairs):
        value = replaced(value, dict(saved)) if saved else value
        if last_read.get(name, 0) > place:
            saved[cell(name)] = cell(own(f"old_{name}"))
            yield own(f"old_{name}"), cell(name)
        yield name, value
