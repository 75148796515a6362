"""Variables and their states in LaTeX's math mode, as the gate's `[latex]` table spells them."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from symgates.algebra.names import parts
from symgates.model.gate import Model
from symgates.model.symbols import latex_member, state_key, stems_of
from symgates.model.variables import Variable
from symgates.render.latex.spelling import BREAK, breakable_text, is_symbol, latex_name

Words = Callable[[str], str]


def breakable_math(name: str) -> str:
    """In math mode, with each word apart so that a line can break between them."""
    words = re.split(r"(?<= )|(?<=\\allowbreak\{\})", breakable_text(name))
    if len(name) <= 20:
        words = ["".join(words)]
    return BREAK.join(rf"\text{{{word.removesuffix(BREAK.strip() + '{}')}}}" for word in words)


class Symbols(NamedTuple):
    r"""`text` sets a name that is a word. Without a `model`, nothing has a symbol of its own.

    >>> import symgates
    >>> symbols = Symbols(symgates.gate("leaky-noisy-or", latex={"ζ": "Z", "X": "C", "Y.1": "e"}).model)
    >>> symbols.variable("ζ", "i"), symbols.variable("ζL"), symbols.variable("X2"), symbols.value("X", "j")
    ('Z_{i}', 'Z_{L}', 'C_{2}', 'c_{j}')
    >>> symbols.state("Y", "1"), symbols.state("X1", "yes")
    ('e', '\\text{yes}')
    """

    model: Model | None = None
    text: Words = breakable_math

    def variable(self, name: str, index: str = "") -> str:
        """A parent, a latent variable, a leak, a group or the output. With an `index`, a member of ζ, X or a group."""
        plain = self._own_variable(name) or self._usual(name, self._stems(name))
        return _subscripted(plain, index) if index else plain

    def value(self, name: str, index: str = "") -> str:
        """The small letter that stands for a state of the variable, as x does for X, unless a parameter has it."""
        symbol = self._own_variable(name)
        if symbol is None:
            symbol = self._usual(name.lower(), [(stem.lower(), number) for stem, number in self._stems(name)])
        elif symbol.lower() not in self._parameter_stems():
            symbol = re.sub(
                r"^((?:\\math(?:rm|it|bf|sf)\{)?)([A-Z])", lambda at: at[1] + at[2].lower(), symbol
            )
        return _subscripted(symbol, index) if index else symbol

    def state(self, name: str, state: str, index: str = "") -> str:
        """A state of the variable with that name, or with an `index` of a member of ζ, X or a group."""
        return self._own_state(name, state, index) or (state if _is_integer(state) else self.text(state))

    def event(self, variable: Variable, place: int) -> str:
        """`X_{1} = 0`."""
        return f"{self.variable(variable.name)} = {self.state(variable.name, variable.states[place])}"

    def entry(self, y: int, given: str = "x") -> str:
        r"""`\pi(Y = 0 \mid x)`, for the state at place `y`."""
        assert self.model is not None
        return self.weight(self.event(self.model.output, y), given)

    def weight(self, event: str, given: str = "x") -> str:
        assert self.model is not None
        return rf"{latex_name(self.model.calculus.symbol)}({event} \mid {given})"

    def partial(self, wrt: Sequence[str]) -> str:
        """The operator of a derivative in these parameters, to stand before a weight. For none it is empty."""
        own = self.model.latex if self.model else {}
        below = r" \, ".join(rf"\partial {own.get(name) or latex_name(name)}" for name in wrt)
        order = f"^{{{len(wrt)}}}" if len(wrt) > 1 else ""
        return rf"\frac{{\partial{order}}}{{{below}}} " if wrt else ""

    def variable_text(self, name: str) -> str:
        """`variable`, for text mode."""
        is_math = self._own_variable(name) or is_symbol(name) or self._stems(name)
        return f"${self.variable(name)}$" if is_math else breakable_text(name)

    def state_text(self, name: str, state: str) -> str:
        """`state`, for text mode."""
        is_math = self._own_state(name, state) or (_is_integer(state) and state[0] in "+-")
        return f"${self.state(name, state)}$" if is_math else breakable_text(state)

    def _parameter_stems(self) -> set[str]:
        return {parts(name).stem for name in self.model.parameters} if self.model else set()

    def _usual(self, name: str, stems: list[tuple[str, str]]) -> str:
        if is_symbol(name):
            return latex_name(name)
        return _subscripted(self._usual(stems[0][0], []), stems[0][1]) if stems else self.text(name)

    def _own(self, key: str) -> str | None:
        """A key that names both a parameter and a variable spells the parameter."""
        found = self.model.latex.get(key) if self.model else None
        return found if self.model and found and key not in self.model.parameters else None

    def _own_variable(self, name: str) -> str | None:
        members = (_subscripted(own, index) for stem, index in self._stems(name) if (own := self._own(stem)))
        return self._own(name) or next(members, None)

    def _own_state(self, name: str, state: str, index: str = "") -> str | None:
        for stem, number in [(name, index), *self._stems(name)]:
            if own := self._own(state_key(stem, state)):
                return latex_member(own, number) if number else own
        return None

    def _stems(self, name: str) -> list[tuple[str, str]]:
        """The output Y1 is no member of a group Y, and nor is the parent A1 one of the parent A."""
        if self.model is None or name == self.model.output.name:
            return []
        return [(stem, index) for stem, index in stems_of(name) if stem in self.model.stems]


def _subscripted(symbol: str, index: str) -> str:
    return f"{{{symbol}}}_{{{index}}}" if re.search(r"(?<!\\)_", symbol) else f"{symbol}_{{{index}}}"


def _is_integer(state: str) -> bool:
    return re.fullmatch("[-+]?[0-9]{1,18}", state) is not None
