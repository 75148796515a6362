"""Discrete variables, and the ways in which people name their states."""

import itertools
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from symgates import limits
from symgates.errors import InputError, LimitError, listed, unknown

_YES = frozenset({"yes", "y", "true", "t", "present", "on", "+", "positive", "oui", "vrai", "ja", "⊤"})
_NO = frozenset({"no", "n", "false", "f", "absent", "off", "-", "−", "negative", "non", "faux", "nein", "⊥"})
_GRADES = {"none": 0, "absent": 0, "low": 1, "mild": 1, "weak": 1, "medium": 2, "moderate": 2}
_GRADES |= {"high": 3, "severe": 3, "strong": 3}
_NUMERAL = re.compile(r"[-+]?[0-9]{0,18}\.?[0-9]{1,18}")
_NEGATION = re.compile(r"(?:¬|~|!|not[ _-]|no[ _-])\s*(.+)")


def label(name: object) -> str:
    """A name as text, the same whether it was typed as a string, a number or a Boolean."""
    text = str(name).lower() if isinstance(name, bool) else str(name)
    return unicodedata.normalize("NFC", text).strip()


def truth(state: str) -> bool | None:
    """Whether a state's name says yes or no, if it says either."""
    word = state.casefold()
    return True if word in _YES else False if word in _NO else None


def _integers(states: Iterable[str]) -> tuple[int, ...] | None:
    names = list(states)
    return tuple(map(int, names)) if all(re.fullmatch(r"[-+]?[0-9]{1,18}", it) for it in names) else None


@dataclass(frozen=True)
class Variable:
    """A parent or an output. Its states run from the lowest to the highest."""

    name: str
    states: tuple[str, ...]

    @classmethod
    def of(cls, name: object, states: Iterable[object]) -> "Variable":
        """A checked variable. Integer states are put in the order of their values."""
        names = [label(state) for state in states]
        if not label(name) or not names or not all(names):
            raise InputError("a variable needs a name and at least one state, and none may be blank.")
        if len(names) > limits.STATES:
            raise LimitError(f"{name} has {len(names):,} states, and the limit is {limits.STATES:,}.")
        values = _integers(names)
        if len(set(values or names)) < len(names):
            raise InputError(f"the states {listed(names)} repeat one. Give each state its own name.")
        return cls(label(name), tuple(sorted(names, key=int) if values else names))

    @cached_property
    def values(self) -> tuple[int, ...]:
        """The number of each state: its value if all are integers, and otherwise its place."""
        return _integers(self.states) or tuple(range(len(self.states)))

    @cached_property
    def _numerals(self) -> tuple[Fraction, ...] | None:
        return tuple(map(Fraction, self.states)) if all(map(_NUMERAL.fullmatch, self.states)) else None

    def index(self, state: object) -> int:
        """The place of a state, given by name, by number, or as yes or no. A name wins over a number."""
        name = label(state)
        if name in self.states:
            return self.states.index(name)
        alike = [place for place, it in enumerate(self.states) if it.casefold() == name.casefold()]
        if len(alike) == 1:
            return alike[0]
        if name in ("0", "1") and self.boolean_places() == (1, 0):
            raise InputError(
                f'{self.name} lists "{self.states[0]}" first, so {name} could mean either state. Name it.'
            )
        numbers = self._numerals or self.values
        if _NUMERAL.fullmatch(name) and Fraction(name) in numbers:
            return numbers.index(Fraction(name))
        if (meaning := truth(name)) is not None and (places := self.boolean_places()):
            return places[meaning]
        raise unknown(f"state of {self.name}", name, self.states)

    def boolean_places(self) -> tuple[int, int] | None:
        """The places of no and of yes, if the variable has just these two states under any usual names."""
        if self.states == ("0", "1"):
            return 0, 1
        if len(self.states) == 2:
            for no, yes in ((0, 1), (1, 0)):
                if _opposes(self.states[no], self.states[yes]):
                    return no, yes
        return None

    @cached_property
    def is_descending(self) -> bool:
        """Whether the names show a higher state before a lower: yes before no, high before low, 1.5 before 0.5."""
        if self._numerals:
            return list(self._numerals) != sorted(self._numerals)
        return any(
            _opposes(later, first) or _GRADES.get(later.casefold(), 9) < _GRADES.get(first.casefold(), 0)
            for first, later in itertools.combinations(self.states[:20], 2)
        )

    def require_ascending(self) -> None:
        """For a variable whose numbering feeds `combine`, `formula` or a comparison."""
        if self.is_descending:
            raise InputError(
                f'"{self.states[0]}" comes before "{self.states[-1]}", so it would count as the lower state. '
                f"List the states lowest first: {listed(reversed(self.states))}."
            )


def _opposes(no: str, yes: str) -> bool:
    negated = _NEGATION.fullmatch(no.casefold())
    return (truth(no), truth(yes)) == (False, True) or bool(negated and negated[1] == yes.casefold())
