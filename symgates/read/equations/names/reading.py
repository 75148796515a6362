"""Where in an equation a phrase stands: the letters that are bound or defined there, and what is known to hold."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from symgates.errors import LimitError
from symgates.notation.syntax import Syntax, compare, named, node, walk
from symgates.read.equations.latex.lexemes import Lexeme, Place, everything, has, split
from symgates.read.equations.latex.phrases import Phrase, parse
from symgates.read.equations.names.glossary import Glossary
from symgates.read.equations.names.letters import matched
from symgates.read.equations.trees import filters, loop, offset, plus

DEPTH = 60  # of brackets, big operators and letters inside each other
PHRASES = 20_000  # in one equation, once its letters are written out

_INDICES, _SETS = "ijkhmrstuvabcdefglopqw", "STUVWRABCDEFGHIJKLMNOQ"


class Index(NamedTuple):
    """A letter that runs over parents: all of them, or a group. The paper counts them from 1, the notation from 0."""

    letter: str
    group: str
    # how many parents its range surely leaves out, at the start and at the end
    margins: tuple[int, int] = (
        0,
        0,
    )


class Members(NamedTuple):
    """A set of parents: the items of the list `source`, within `group`, that pass the `tests`."""

    group: str
    source: Syntax
    tests: Callable[[Index], list[Syntax]] = lambda index: []
    size: Syntax | None = None

    @property
    def margins(self) -> tuple[int, int]:
        ends = [offset(end)[1] for end in self.source.args[:2]] if self.source.kind == "slice" else [0, 0]
        return ends[0], max(-ends[1], 0)

    def clauses(self, index: Index) -> list[Syntax]:
        return [loop(index.letter, self.source), *filters(self.tests(index))]

    def contains(self, index: Index, glossary: Glossary) -> list[Syntax]:
        is_whole = self.source == glossary.indices(self.group)
        return [compare(named(index.letter), "in", self.source)] * (not is_whole) + self.tests(index)

    def listed(self, index: Index) -> Syntax:
        return (
            node("generator", named(index.letter), *self.clauses(index)) if self.tests(index) else self.source
        )


Binding = Index | Members | Syntax


class Definition(NamedTuple):
    """`A_i = …` or `W(S) = …`. `symbol` is the name with its scripts, and `arguments` are the letters in brackets."""

    symbol: tuple[Lexeme, ...]
    arguments: tuple[str, ...]
    body: tuple[Lexeme, ...]

    @property
    def indices(self) -> set[str]:
        return {own.text for own in everything(self.symbol[1:2]) if own.type == "NAME" and len(own.text) == 1}


@dataclass
class Progress:
    """What all the places in an equation share: how much may still be read, and which definitions take an index."""

    left: int = PHRASES
    indices: dict[tuple[Place, str], bool] = field(default_factory=dict)


@dataclass(frozen=True)
class Reading(ABC):
    """`letters` are defined beside the equation, and hide the gate's names. `remote` ones are found elsewhere."""

    glossary: Glossary
    juxtaposition: str | None = None
    letters: Sequence[Definition] = ()
    remote: Callable[[str], Sequence[Definition]] = lambda name: ()
    bound: Mapping[str, Binding] = field(default_factory=dict)
    reserved: frozenset[str] = frozenset()  # letters of the notation that a loop must not bind again
    facts: tuple[Syntax, ...] = ()  # the conditions under which the phrase counts
    is_event: bool = False  # inside P(…), where a ζ may stand
    depth: int = 0
    progress: Progress = field(default_factory=Progress)

    @abstractmethod
    def value(self, phrase: Phrase) -> Syntax: ...

    @abstractmethod
    def condition(self, phrase: Phrase) -> Syntax: ...

    @abstractmethod
    def members(self, phrase: Phrase) -> Members | None:
        """The set of parents that a phrase is, if it is one."""

    def inside(self, at: Lexeme) -> Self:
        self.progress.left -= 1
        if self.depth > DEPTH:
            raise LimitError(
                f"{at.place}: the equation is nested more than {DEPTH} deep, or a letter defines itself."
            )
        if self.progress.left < 0:
            raise LimitError(f"{at.place}: the equation has more than {PHRASES:,} parts.")
        return replace(self, depth=self.depth + 1)

    def binding(self, name: str, meaning: Binding) -> Self:
        return replace(self, bound={**self.bound, name: meaning})

    def given(self, *facts: Syntax) -> Self:
        return replace(self, facts=(*self.facts, *facts))

    def fresh(self, name: str = "", first: Sequence[str] = ()) -> str:
        """A letter of the notation for the paper's letter `name`: the same one, where that hides nothing."""
        used = {own for other, binding in self.bound.items() if other != name for own in _letters(binding)}
        spare = _SETS + _INDICES if name[:1].isupper() else _INDICES + _SETS
        for letter in [*first, *[name] * (len(name) == 1 and name.isascii() and name.isalpha()), *spare]:
            if letter not in used | self.reserved and letter not in self.glossary.taken:
                return letter
        raise LimitError("the equation binds more letters at once than the alphabet has.")

    def reserving(self, letter: str) -> Self:
        return replace(self, reserved=self.reserved | {letter})

    def shifted(self, lexemes: Sequence[Lexeme]) -> tuple[Index, Syntax] | None:
        """The index in `i + 1` or `i - 2`, and the place of that parent, if there surely is one."""
        if [own.type for own in lexemes] != ["NAME", "SIGN", "NUMBER"] or not lexemes[2].text.isdigit():
            return None
        index, step = self.bound.get(lexemes[0].text), int(lexemes[1].text + lexemes[2].text)
        if not isinstance(index, Index):
            return None
        if not -index.margins[0] <= step <= index.margins[1]:
            raise lexemes[0].error(
                "this may leave the parents, which count from 1 to n. Give the index a range that keeps it inside."
            )
        return index, plus(named(index.letter), step)

    def knows(self, phrase: Phrase) -> bool:
        name = phrase.name
        return name in self.bound or self.glossary.knows(name) or self.defines(phrase)

    def definitions(self, name: str) -> Sequence[Definition]:
        """Those of a letter with any scripts or arguments: beside the equation, or else where the gate lacks it."""
        near = [own for own in self.letters if own.symbol[0].text == name]
        is_taken = name in self.bound or self.glossary.knows(name) or self.glossary.is_indexed(name)
        return near or (() if is_taken else self.remote(name))

    def defines(self, phrase: Phrase, is_remote: bool = False) -> bool:
        return any(self._matches(phrase, self.remote(phrase.text) if is_remote else self.letters))

    def defined(
        self, phrase: Phrase, is_remote: bool = False
    ) -> tuple[Phrase, Self, tuple[Lexeme, ...]] | None:
        """What a letter stands for, the place in which to read that, and the superscripts that are left."""
        name = phrase.args[0] if phrase.kind == "applied" else phrase
        if (
            name.kind != "NAME"
            or name._replace(scripts=name.scripts[: bool(name.subscript)]).name in self.bound
        ):
            return None
        matches = list(self._matches(phrase, self.remote(name.text) if is_remote else self.letters))
        if not matches:
            return None
        definition, arguments = matches[0]
        if len({tuple(own[:2] for own in everything(other.body)) for other, _ in matches}) > 1:
            lines = " and ".join(str(other.symbol[0].place.line) for other, _ in matches[:2])
            raise phrase.error(
                f"lines {lines} define this letter in two ways. Define it beside the equation."
            )
        indices = {own: meaning for own, meaning in self.bound.items() if not self.glossary.knows(own)}
        for letter, lexemes in arguments.items():
            indices |= self._argument(letter, parse(lexemes, phrase.head))
        reserved = self.reserved | {letter for own in self.bound.values() for letter in _letters(own)}
        rest = phrase.scripts if phrase.kind == "applied" else phrase.scripts[len(definition.symbol) - 1 :]
        inner = replace(self.inside(phrase.head), bound=indices, reserved=reserved)
        return parse(definition.body, definition.symbol[0]), inner, rest

    def _matches(
        self, phrase: Phrase, definitions: Sequence[Definition]
    ) -> Iterator[tuple[Definition, dict[str, tuple[Lexeme, ...]]]]:
        name, given = phrase, []
        if phrase.kind == "applied":
            name, given = phrase.args[0], split(phrase.args[1].head.inside, "COMMA")
        for definition in definitions:
            symbol, letters = definition.symbol, definition.arguments
            wild = {own for own in definition.indices if self.glossary.variable(own) is None} - {
                *self.glossary.groups
            }
            found = matched(symbol, [name.head, *name.scripts], wild)
            if (
                found is not None
                and len(given) == len(letters)
                and not has(name.scripts[len(symbol) - 1 :], "SUB")
            ):
                yield definition, found | dict(zip(letters, map(tuple, given), strict=True))

    def _argument(self, letter: str, given: Phrase) -> dict[str, Binding]:
        """In η_{ij}, where nothing binds i and j, these only name the letter."""
        if given.name in self.bound:
            return {letter: self.bound[given.name]}
        if given.name == letter:
            return {}
        return {letter: self.members(given) or self.value(given)}


def _letters(binding: Binding) -> set[str]:
    """Those of the notation that a binding refers to."""
    if isinstance(binding, Index):
        return {binding.letter}
    trees = [binding.source, binding.size or binding.source] if isinstance(binding, Members) else [binding]
    return {part.text.rpartition("_")[2] for tree in trees for part in walk(tree) if part.kind == "name"}
