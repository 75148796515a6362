"""The words around a table's entries: the heads of its columns, and the states in front of each row."""

from collections import Counter
from functools import cached_property

from symgates.model.symbols import ANY_WORDS
from symgates.model.variables import Variable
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
