"""What a big operator or a quantifier runs over, as the clauses of a generator: parents, sets of them, or numbers."""

from collections.abc import Sequence
from typing import NamedTuple

from symgates.notation.syntax import Syntax, call, named, node, walk
from symgates.read.equations.latex.lexemes import Lexeme, has
from symgates.read.equations.latex.phrases import Phrase
from symgates.read.equations.names.glossary import ALL
from symgates.read.equations.names.reading import Index, Members, Reading
from symgates.read.equations.names.sets import EMPTY, between, common_group, required, without
from symgates.read.equations.operators.binders import binders, is_set, sized
from symgates.read.equations.operators.ranges import Ranges
from symgates.read.equations.operators.usage import is_index, is_limit
from symgates.read.equations.trees import ONE, ZERO, N, filters, integer, loop, mentions, offset, span


class _Number(NamedTuple):
    """A letter that runs over numbers. An end that is not stated is left to its use."""

    name: str
    first: Syntax | None
    last: Syntax | None


class Loop:
    """`inner` is the place under the operator. `body` has the lexemes there, which show how each letter is used."""

    def __init__(
        self,
        at: Phrase,
        conditions: Sequence[Phrase],
        above: Phrase | None,
        body: Sequence[Lexeme],
        reading: Reading,
    ) -> None:
        self._at, self._body, self._glossary, self.inner = at, body, reading.glossary, reading
        self._names = binders(conditions, body, reading)
        if not self._names or (not conditions and self._names[1:]):
            raise at.error(r"the index of this operator is not plain. Write it below, as in \prod_{i=1}^{n}.")
        self._lexemes = [*(own for condition in conditions for own in condition.lexemes()), *body]
        self._ranges = ranges = Ranges(conditions, above, self._names)
        for start in filter(ranges.is_ready, ranges.starts):
            if not self._glossary.is_whole(reading.value(start)):
                raise start.error(
                    r"a range starts at a whole number. Write \lceil … \rceil, or a condition with >."
                )
        self._clauses: list[Syntax] = []
        self._numbers: dict[str, _Number] = {}
        for name in self._names:
            if is_set(name, conditions):
                self._bind_set(name)
            elif not self._bind_index(name):
                self._bind_number(name)
            ranges.pending.remove(name)
        own_filters = [clause.args[0] for clause in self._clauses if clause.kind == "filter"]
        self._tests = [*own_filters, *map(self.inner.condition, ranges.left)]
        self.inner = self.inner.given(*self._tests)

    @property
    def letters(self) -> list[str]:
        return [clause.text for clause in self._clauses if clause.kind == "for"]

    def clauses(self, item: Syntax) -> list[Syntax]:
        """Each test follows the last loop that it needs."""
        loops = [self._closed(clause, item) for clause in self._clauses if clause.kind == "for"]
        tests: list[list[Syntax]] = [[] for _ in loops]
        for test in self._tests:
            needed = [at for at, own in enumerate(loops) if mentions(test, own.text)]
            tests[max(needed, default=0)].append(test)
        return [clause for at, own in enumerate(loops) for clause in (own, *filters(tests[at]))]

    def _bind_index(self, name: str) -> bool:
        """Whether the letter runs over parents. A range that may reach past them is one of numbers."""
        reading, ranges = self.inner, self._ranges
        if any(map(_has_numbers, ranges.others(name, "in"))):
            return False
        source = ranges.take(name, "in")
        if source is None and not self._is_index(name):
            return False
        size = (
            None if source else ranges.take(name, "<=", lambda other: sized(other) in self._glossary.groups)
        )
        if size:
            ranges.spend(
                *(
                    end
                    for end in ranges.ends(lambda side: side.name == name, reading)
                    if end and end.value == ONE
                )
            )
        source = size.inside if size else source
        if (within := required(source, reading) if source else self._stretch(name)) is None:
            return False
        index = Index(reading.fresh(name), within.group, within.margins)
        self._clauses += within.clauses(index)
        self.inner = reading.binding(name, index)
        return True

    def _is_index(self, name: str) -> bool:
        def is_parent(other: str) -> bool:
            if other in self._ranges.pending:
                return is_index(other, self._lexemes, self.inner)
            return isinstance(self.inner.bound.get(other), Index)

        is_beside = any(is_parent(own.name) for own in self._ranges.others(name, "!=", "<", ">"))
        is_end = self._ranges.others(name, "<=") and is_limit(name, self._body)
        return bool(is_beside or is_end or self._ranges.others(name, "notin")) or is_index(
            name, self._lexemes, self.inner
        )

    def _stretch(self, name: str) -> Members | None:
        """The parents between the ends of a range. An end that is another index stays a filter."""
        first, last = self._ranges.ends(lambda side: side.name == name, self.inner)
        indices = [named(own.letter) for own in self.inner.bound.values() if isinstance(own, Index)]
        # they count from 0 here
        if first and offset(first.value)[0] in indices and offset(first.value)[1] >= 1:
            first = None
        if last and offset(last.value)[0] in indices and offset(last.value)[1] <= 1:
            last = None
        if within := between(first.value if first else ONE, last.value if last else N, self._glossary):
            self._ranges.spend(first, last)
        return within

    def _bind_number(self, name: str) -> None:
        reading, letter, source = self.inner, self.inner.fresh(name), ZERO
        if options := self._ranges.take(name, "in"):
            source = node("list", *dict.fromkeys(map(reading.value, options.inside.items("list"))))
        else:
            first, last = self._ranges.spend(*self._ranges.ends(lambda side: side.name == name, reading))
            self._numbers[letter] = _Number(name, first, last)
        self._clauses.append(loop(letter, source))
        self.inner = reading.binding(name, named(letter))

    def _closed(self, clause: Syntax, item: Syntax) -> Syntax:
        """A number without stated ends runs over the states of ζ, or the sizes of sets, if it is used so."""
        if (letter := clause.text) not in self._numbers:
            return clause
        name, first, last = self._numbers[letter]
        calls = [part for part in walk(item) if part.kind == "call"]
        choices = [own for own in calls if own.text in ("subsets", "comb") and own.args[1] == named(letter)]
        if any(own.text == "P" and mentions(own, letter) for own in calls):
            states = [value for latent in self._glossary.model.latents for value in latent.values]
            first, last = first or integer(min(states)), last or integer(max(states))
        elif choices:
            top = choices[0].args[0] if choices[0].text == "comb" else N
            inner = {part.text for part in walk(item) if part.kind == "for"} | set(self.letters)
            first, last = first or ZERO, last or (None if any(mentions(top, own) for own in inner) else top)
        elif self._names == [name] and not (first or last or self._tests or mentions(item, letter)):
            return loop(letter, self._glossary.indices(ALL))
        if first is None or last is None:
            raise self._at.error(f"the range of {name} is not stated. Give both of its ends.")
        return loop(letter, span(first, last))

    def _bind_set(self, name: str) -> None:
        """The notation lists the sets of one size, so the size gets a loop of its own unless it is given."""
        reading, ranges = self.inner, self._ranges
        letter = reading.fresh(name)
        if choice := ranges.take(name, "in", lambda other: (other.kind, other.text) == ("PAIR", "comb")):
            top, bottom = (Phrase("GROUP", group).inside for group in choice.head.inside)
            within, size = required(top, reading), reading.value(bottom)
        else:
            within = self._universe(name)
            first, last = ranges.spend(*ranges.ends(lambda side: sized(side) == name, reading))
            size = first if first and first == last else named(self._size_letter(letter))
            if size is not first:
                self._clauses.append(
                    loop(size.text, span(first or ZERO, last or self._glossary.size(within.group)))
                )
                reading = reading.reserving(size.text)
        source = within.listed(Index(reading.reserving(letter).fresh(), within.group))
        self._clauses.append(loop(letter, call("subsets", source, size)))
        self.inner = reading.binding(name, Members(within.group, named(letter), size=size))

    def _size_letter(self, letter: str) -> str:
        """One that the paper does not use here, so that its own letters can stay."""
        used = {lexeme.text for lexeme in self._lexemes if lexeme.type == "NAME"}
        return self.inner.reserving(letter).fresh(first=[own for own in "rstuv" if own not in used])

    def _universe(self, name: str) -> Members:
        r"""What a set lies in: `S \subseteq G`, less any set for which `S \cap T = \emptyset`."""
        reading, ranges = self.inner, self._ranges
        whole = ranges.take(name, "⊆")
        within = required(whole, reading) if whole else Members(ALL, self._glossary.indices(ALL))
        for _, empty, condition in ranges.relations(
            lambda side: [own.sign for own in side.args] == ["", "∩"], ["=="]
        ):
            others = [own for side in condition.args for own in side.args if own.name != name]
            if empty.name == EMPTY and len(others) == 1 and ranges.is_ready(others[0]):
                common_group(condition, within, other := required(others[0], reading))
                within = without(within, other, reading)
                ranges.left.remove(condition)
        return within


def _has_numbers(phrase: Phrase) -> bool:
    return (
        phrase.is_group("{")
        and has(phrase.head.inside, "NUMBER")
        and not has(phrase.head.inside, "COLON", "DOTS")
    )
