"""The words around a table's entries: the heads of its columns, and the states in front of each row."""

from collections import Counter
from functools import cached_property

from symgates.model.gate import Model
from symgates.model.symbols import ANY_WORDS
from symgates.model.variables import Variable
from symgates.read.tables.claims import Shown
from symgates.render.latex.spelling import BREAK
from symgates.render.latex.symbols import Symbols
from symgates.render.tables.printout import heading
from symgates.render.tables.view import Axis, Head, View


class Headers:
    """In plain text, which each format then quotes in its own way."""

    def __init__(self, view: View) -> None:
        self.view, self.model = view, view.model

    def head(self, head: Head) -> str:
        first = self.model.parents[head.parents[0]]
        if head.counted is None:
            return first.name
        stem = self._stem(head)
        names = f"{stem}_i" if stem else ", ".join(self.model.parents[k].name for k in head.parents)
        return f"#{{{names}={first.states[head.counted]}}}"

    def cells(self, axis: Axis) -> list[list[str]]:
        """For each head of the axis, the text of each choice, and then that for any if the table has such rows."""
        return [
            [self._cell(head, choice[k]) for choice in axis.choices]
            + [self._any(head)] * (self.view.picks is not None)
            for k, head in enumerate(axis.heads)
        ]

    def state(self, variable: Variable, place: int) -> str:
        return self._literal(variable, place) or variable.states[place]

    def entries(self, y: int) -> str:
        """The head of the column for one state of the output."""
        symbol, output = self.model.calculus.symbol, self.model.output
        literal = self._literal(output, y)
        return f"{symbol}({literal})" if literal else heading(symbol, output, output.states[y])

    def _cell(self, head: Head, value: int) -> str:
        return (
            str(value) if head.counted is not None else self.state(self.model.parents[head.parents[0]], value)
        )

    def _any(self, head: Head) -> str:
        parent = self.model.parents[head.parents[0]]
        taken = {word.casefold() for word in (parent.name, *parent.states)}
        return next((word for word in ANY_WORDS if word not in taken), ANY_WORDS[-1])

    def _stem(self, head: Head) -> str | None:
        """X or a group, if the head counts all its members."""
        return next((stem for stem, own in self.model.members.items() if own == head.parents), None)

    def _literal(self, variable: Variable, place: int) -> str | None:
        """`x1` or `¬x1`. A variable whose lower state bears its own name keeps its states, or they would swap."""
        if not (self.view.is_logic and variable.size == 2 and variable.ascending):
            return None
        if variable.name.casefold() == variable.states[variable.ascending[0]].casefold():
            return None
        letter = self._small(variable.name)
        letter = letter if self._letters[letter] == 1 else self._capital(variable.name)
        return letter if place == variable.ascending[1] else self._negated(letter)

    @cached_property
    def _letters(self) -> Counter[str]:
        return Counter(self._small(variable.name) for variable in self.model.variables)

    def _small(self, name: str) -> str:
        return name.lower()

    def _capital(self, name: str) -> str:
        return name

    def _negated(self, letter: str) -> str:
        return f"¬{letter}"


class LatexHeaders(Headers):
    """In LaTeX's text mode, unless a method says otherwise."""

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self.symbols = Symbols(view.model)

    def head(self, head: Head) -> str:
        name = self.model.parents[head.parents[0]].name
        return self.symbols.variable_text(name) if head.counted is None else f"${self._count(head)}$"

    def state(self, variable: Variable, place: int) -> str:
        literal = self._literal(variable, place)
        return f"${literal}$" if literal else self.symbols.state_text(variable.name, variable.states[place])

    def entries(self, y: int, given: str = "x", is_short: bool = False) -> str:
        """A short head leaves out the name of the output."""
        symbols, output = self.symbols, self.model.output
        named = symbols.state(output.name, output.states[y]) if is_short else symbols.event(output, y)
        return f"${symbols.weight(self._literal(output, y) or named, given)}$"

    def event(self, head: Head, value: int) -> str:
        """A choice that is clear without its head, in math mode."""
        if head.counted is not None:
            return f"{self._count(head)} = {value}"
        return self.fact(self.model.parents[head.parents[0]], value)

    def fact(self, variable: Variable, place: int) -> str:
        """`X_{1} = 1` or `x_{1}`, in math mode."""
        return self._literal(variable, place) or self.symbols.event(variable, place)

    def _count(self, head: Head) -> str:
        assert head.counted is not None
        symbols, parents = self.symbols, [self.model.parents[k] for k in head.parents]
        state = parents[0].states[head.counted]
        if stem := self._stem(head):
            return rf"\#\{{i : {symbols.variable(stem, 'i')} = {symbols.state(stem, state, 'i')}\}}"
        names = f", {BREAK}".join(symbols.variable(parent.name) for parent in parents)
        return rf"\#\{{{names} = {Symbols().state('', state)}\}}"

    def _any(self, head: Head) -> str:
        return Symbols().state_text("", super()._any(head))

    def _small(self, name: str) -> str:
        return self.symbols.value(name)

    def _capital(self, name: str) -> str:
        return self.symbols.variable(name)

    def _negated(self, letter: str) -> str:
        return rf"\neg {letter}"


def shown_in_tables(model: Model) -> Shown | None:
    """The author's own symbols, for `check` to know them again."""
    if model.latex.keys() <= set(model.parameters):
        return None
    symbols = Symbols(model)
    return Shown(
        [symbols.variable_text(variable.name) for variable in model.variables],
        [f"${symbols.variable(stem, 'i')}$" for stem in model.members],
        [[symbols.state_text(own.name, state) for state in own.states] for own in model.variables],
    )
