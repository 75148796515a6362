"""The routine of a gate for any number of parents: a loop over each segment, and then what `combine` does with them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial

from symgates.algebra.arithmetic import add, multiply, subtract
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import IF, MAX, ONE, SUM, ZERO, Term, make, number, parameter, replaced, uses
from symgates.automaton.accumulators import Accumulator, State, reachable
from symgates.automaton.compile import small_budget
from symgates.automaton.function import Function
from symgates.automaton.saturation import Onward, spread
from symgates.code.causes import Causes
from symgates.code.counts import Tally, described
from symgates.code.rounding import settled, tolerant
from symgates.code.routine import (
    WHOLE,
    Argument,
    Let,
    Loop,
    Member,
    Names,
    Note,
    Pick,
    Routine,
    Statement,
    Test,
    pruned,
)
from symgates.code.steps import cell, stepped
from symgates.code.targets import identifier
from symgates.code.wholes import Ratio, choice, ratio_of
from symgates.model.gate import Latent
from symgates.notation.segments import NoPattern, Segment
from symgates.notation.syntax import Syntax, parse_among
from symgates.read.keys import as_expression, as_list

_LONGEST_INLINE = 40  # the size of terms that wait for the next step without a name
_LOGICAL = ("compare", "and", "or", "not")
_TRUTHS = {"any": ("none", "some"), "all": ("not_all", "every")}


def routine_for_any_n(causes: Causes, names: Mapping[str, str], own: Names) -> Routine:
    """`names` has each parameter's name in code."""
    writer = _Writer(causes, names, own)
    routine = writer.by_states(output) if (output := writer.finite_output()) else writer.by_counts()
    if causes.model.threshold:
        routine = writer.with_threshold(routine)
    tests = [
        Test(relation, tolerant(relation), segment and writer.arguments[segment.place])
        for relation, segment in causes.assumptions
    ]
    body = pruned(routine.body, routine.results or [cell(own("counts"))])
    return replace(routine, body=body, tests=tests, arguments=list(writer.arguments.values()))


class _Writer:
    def __init__(self, causes: Causes, names: Mapping[str, str], own: Names) -> None:
        self._causes, self._names, self._own = causes, names, own
        self._model, self._automaton = causes.model, causes.automaton
        self._settled = partial(settled, plain=Algebra(self._model.calculus))
        output = self._model.keys.get("output")
        self._y_values = self._model.y_values if isinstance(output, Mapping) and "states" in output else None
        self._has_groups = causes.segments[0].name != "ζ"
        listed = range(causes.segments[0].members.start if self._has_groups else 0)
        self._labels = {place: self._model.parents[place].name for place in listed}
        self._labels |= {segment.place: segment.name for segment in causes.segments}
        self.arguments = {
            place: Argument(self._named("x", place), self._model.parents[place]) for place in listed
        }
        for segment in causes.segments:
            state, size = (self._named(stem, segment.place) for stem in "xn")
            families = [names[name] for name in causes.families[segment]]
            parent = causes.tables[segment].parent
            self.arguments[segment.place] = Argument(state, parent, size, families, causes.least(segment))

    def _named(self, stem: str, place: int) -> str:
        """`x`, or `x_generative` where there are groups."""
        if not self._has_groups:
            return "x" if stem == "x" else self._own(stem)
        label = identifier(self._labels[place], "group").rstrip("_")
        return self._own(f"{stem}_{label}", f"of {place}")

    def finite_output(self) -> Function | None:
        """f over the states in which the segments can end, if a few named states do.

        Counts also serve where only some n give a state that Y lacks.
        """
        automaton = self._automaton
        if automaton.obstacle:
            return None
        ends = {own: [states[k] for k in self._ends(own)] for own, (states, _) in automaton.tracks.items()}
        output = automaton.over(ends, small_budget(automaton.shape.order))
        return output if all(value in (self._y_values or range(1000)) for value in output.values()) else None

    def _ends(self, segment: Segment) -> list[int]:
        """The states that its fewest members or more lead to. max(ζ) - min(ζ) makes no sense of the start."""
        (_, moves), reached = self._automaton.tracks[segment], {0}
        for _ in range(self.arguments[segment.place].least - segment.skip):
            reached = {after for state in reached for after in moves[state]}
        return sorted(reachable(reached, moves.__getitem__)[0])

    def by_states(self, output: Function) -> Routine:
        calculus, automaton, body = self._model.calculus, self._automaton, list[Statement]()
        rows: dict[int, Sequence[str]] = {}
        for segment, (states, moves) in automaton.tracks.items():
            names = self._state_names(segment, states)
            rows[segment.place] = [names[state] for state in self._ends(segment)]
            weights = self._own.numbered("w", len(segment.values))
            terms = stepped(calculus, moves, list(map(cell, names)), list(map(cell, weights)))
            body += [
                Note(
                    f"{', '.join(names)}: the weight of each case of {_remembered(automaton.of(segment))} so far"
                ),
                Let(names, [ONE, *[ZERO] * len(names[1:])]),
                self._loop(segment, names, [Let(names, [*terms, *[ZERO] * (len(names) - len(terms))])]),
            ]
        y_values = self._y_values or range(max(self._model.output.size, 1 + int(max(output.values()))))
        nodes = [ONE]
        for layer in output.map(y_values.index).layers:
            if sum(node.size for node in nodes) > _LONGEST_INLINE:
                body.append(Let(self._own.numbered("node", len(nodes)), nodes))
                nodes = list(map(cell, self._own.numbered("node", len(nodes))))
            if layer.latent not in rows:
                body.append(pick := self._fixed(layer.latent))
                rows[layer.latent] = pick.names
            nodes = stepped(calculus, layer.moves, nodes, list(map(cell, rows[layer.latent])))
        return Routine(body, [*nodes, *[ZERO] * (len(y_values) - len(nodes))], len(y_values))

    def by_counts(self) -> Routine:
        automaton, own, body = self._automaton, self._own, list[Statement]()
        y_values = self._y_values or (range(2) if automaton.finish.kind in _LOGICAL else None)
        lengths = {segment: self._length(segment) for segment in self._causes.segments}
        tally = Tally(self._model, automaton, lengths, y_values, own)
        for segment in self._causes.segments:
            step = tally.shift(segment.place, own.numbered("w", len(segment.values)))
            body.append(self._loop(segment, [own("counts")], [step]))
        for place in automaton.shape.fixed:
            body += [pick := self._fixed(place), tally.shift(place, pick.names)]
        return Routine(body, [], len(y_values) if y_values else None, counts=tally.counts)

    def with_threshold(self, routine: Routine) -> Routine:
        """Beside the maximum, count the causes that allow each state."""
        model, own, threshold = self._model, self._own, self._model.threshold
        assert threshold is not None
        if threshold.count != "causes" or routine.counts:
            raise NoPattern("its threshold counts combinations, which no accumulator holds")
        support = own.numbered("support", len(routine.results))
        body: list[Statement] = [Let(support, [ZERO] * len(support))]

        def counted(pick: Pick, latent: Latent) -> list[Statement]:
            names = own.numbered("allows", len(pick.names))
            rows = [
                [choice(weight, ">", ZERO) if latent.applies(x) else ZERO for weight in row]
                for x, row in enumerate(pick.rows)
            ]
            totals = [
                make(SUM, (cell(total), cell(name)), 2) for total, name in zip(support, names, strict=False)
            ]
            return [Pick(names, pick.state, rows), Let(support[: len(totals)], totals)]

        for place in self._automaton.shape.fixed:
            body += [] if model.latents[place].is_leak else counted(self._fixed(place), model.latents[place])
        body += routine.body
        for segment in self._causes.segments:
            loop = self._loop(segment, support, [])
            (pick,) = loop.body
            assert isinstance(pick, Pick)
            latent = Latent(segment.name, self._causes.tables[segment].rows, segment.values, parent=0)
            body.append(replace(loop, body=counted(pick, latent)))
        entries = []
        for entry, total, text in zip(
            routine.results, support, as_list(model.keys["threshold"]["at"]), strict=True
        ):
            tree = self._automaton.shape.expand(parse_among(as_expression(text), model.scope), y=0)
            top, bottom, _ = ratio_of(tree, self._size)
            if uses("//", top) or uses("%", top) or uses(IF, top, bottom):  # not plain arithmetic
                body.append(Let([own(f"least_{total}")], [top], WHOLE))
                top = cell(own(f"least_{total}"))
            entries.append(make(MAX, (entry, choice(multiply(bottom, cell(total)), ">=", top))))
        names = own.numbered("y", len(entries))
        return replace(routine, body=[*body, Pick(names, None, [entries])], results=list(map(cell, names)))

    def _size(self, tree: Syntax) -> Ratio:
        lengths = [self._length(item.value.segment) if item.kind == "tail" else ONE for item in tree.value]
        return Ratio(add(ZERO, *lengths))

    def _length(self, segment: Segment) -> Term:
        return subtract(cell(self.arguments[segment.place].size), number(segment.skip))

    def _loop(self, segment: Segment, carried: Sequence[str], steps: Sequence[Statement]) -> Loop:
        own, families = self._own, self._causes.families[segment]
        members = [Member(own("x_i"), cell(self.arguments[segment.place].name), segment.skip)]
        members += [
            Member(own(f"{self._names[name]}_i", "member"), parameter(name), segment.skip)
            for name in families
        ]
        rows = self._rows(segment, {member.vector: cell(member.name) for member in members[1:]})
        pick = Pick(own.numbered("w", len(segment.values)), cell(own("x_i")), rows)
        return Loop(carried, members, self._length(segment), [pick, *steps])

    def _rows(self, segment: Segment, members: dict[Term, Term]) -> list[list[Term]]:
        rows = self._causes.tables[segment].rows
        return [[replaced(self._settled(weight), members) for weight in row] for row in rows]

    def _fixed(self, place: int) -> Pick:
        """The weights of a leak, of a listed parent, or of one of the first few that `combine` singles out."""
        latent, segment = self._model.latents[place], self._causes.segments[0]
        leaks = [own for own in self._model.latents if own.is_leak]
        if latent.is_leak:
            stem = f"leak{leaks.index(latent) + 1}_" if leaks[1:] else "leak"
            names = self._own.numbered(stem, len(latent.values))
        elif self._has_groups:
            names = [self._named(f"w{z}", place) for z in range(len(latent.values))]
        else:
            names = self._own.numbered(f"zeta{place + 1}_", len(latent.values))
        if latent.is_leak or self._has_groups:
            state = None if latent.is_leak else cell(self.arguments[place].name)
            return Pick(names, state, [list(map(self._settled, row)) for row in latent.rows])
        members = {parameter(name): cell(parameter(name), place) for name in self._causes.families[segment]}
        return Pick(names, cell("x", place), self._rows(segment, members))

    def _state_names(self, segment: Segment, states: Sequence[State]) -> list[str]:
        accumulators = self._automaton.of(segment)
        words = ["_".join(map(_word, accumulators, state)) for state in states]
        if len(set(words)) < len(words) or not all(word.isidentifier() and len(word) < 25 for word in words):
            words = [f"case{place}" for place in range(len(states))]
        return [self._named(word, segment.place) for word in words]


def _word(accumulator: Accumulator, total: object) -> str:
    """A name for one value of an accumulator, such as `some`, `max2` or `sum3_up`."""
    assert isinstance(total, Onward | int | Fraction)
    value, stride = spread(total)
    if accumulator.big.text in _TRUTHS:
        return _TRUTHS[accumulator.big.text][int(value)]
    if stride == 2 and accumulator.limit and not accumulator.limit.cap:
        return "odd" if value else "even"
    return f"{accumulator.big.text}{value}{'_up' * bool(stride)}".replace("-", "_minus")


def _remembered(accumulators: Sequence[Accumulator]) -> str:
    return " and ".join(described(own.big.text, own.segment, own.items) for own in accumulators)
