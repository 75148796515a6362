"""The words around a table's entries in LaTeX, in the author's own symbols."""

from symgates.model.gate import Model
from symgates.model.variables import Variable
from symgates.read.tables.claims import Shown
from symgates.render.latex.spelling import BREAK
from symgates.render.latex.symbols import Symbols
from symgates.render.tables.headers import Headers
from symgates.render.tables.view import Head, View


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
