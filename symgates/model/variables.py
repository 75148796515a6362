"""Discrete variables, and the one place that settles which variable or state a name or a number means."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

from symgates import limits
from symgates.errors import AmbiguityError, InputError, LimitError, listed, unknown
from symgates.model.words import NUMERAL, digits_in, falling_pair, opposes, span_of, truth

UNKNOWN = "unknown"  # as the key `order` of a variable

_INTEGER = re.compile(r"[-+]?[0-9]{1,18}")
_NUMERAL = re.compile(NUMERAL)


def label(name: object) -> str:
    """A name as text, the same whether it was typed as a string, a number or a Boolean."""
    text = str(name).lower() if isinstance(name, bool) else str(name)
    return unicodedata.normalize("NFC", text).strip()


class NameIndex:
    """Finds a name as it is, or else by its `loose` spelling, if that leaves only one."""

    def __init__(self, names: Iterable[str], loose: Callable[[str], str] = str.casefold) -> None:
        self.names, self._loose = list(names), loose
        self._places = {name: place for place, name in enumerate(self.names)}
        self._loosely: dict[str, int | None] = {"": None}
        for name, place in self._places.items():
            self._loosely[loose(name)] = None if loose(name) in self._loosely else place

    def find(self, name: object) -> int | None:
        text = label(name)
        return self._places[text] if text in self._places else self._loosely.get(self._loose(text))

    def index(self, name: object, kind: str) -> int:
        if (place := self.find(name)) is None:
            raise unknown(kind, label(name), self._places)
        return place


@dataclass(frozen=True)
class Variable:
    """A parent, an output or a node. `ascending` has the places of its states from the lowest up, if that is known."""

    name: str
    states: tuple[str, ...]
    ascending: tuple[int, ...] | None = field(default=None, repr=False)
    typed: tuple[str, ...] = field(default=(), repr=False, compare=False)  # in the order of their file

    @classmethod
    def of(cls, name: object, states: Iterable[object], order: Sequence[object] | None = None) -> "Variable":
        """A checked variable. `order` has its states lowest first, or is "unknown". By default they stand as listed.

        Numbers, and yes and no, have their own order wherever they come from.
        """
        typed = tuple(map(label, states))
        if not label(name) or not typed or not all(typed):
            raise InputError("a variable needs a name and at least one state, and none may be blank.")
        if len(typed) > limits.STATES:
            raise LimitError(f"{name} has {len(typed):,} states, and the limit is {limits.STATES:,}.")
        integers = _integers(typed)
        if len(set(integers or typed)) < len(typed):
            raise InputError(f"the states {listed(typed)} repeat one. Give each state its own name.")
        stated = typed if order is None or order == UNKNOWN else tuple(map(label, order))
        if sorted(stated) != sorted(typed):
            raise InputError(f'order: list each of {listed(typed)} once, lowest first, or write "{UNKNOWN}".')
        names = tuple(sorted(typed, key=int)) if integers else stated
        places = tuple(range(len(names)))
        if numerals := _numerals(names):
            ascending: tuple[int, ...] | None = tuple(sorted(places, key=numerals.__getitem__))
        else:
            is_doubtful = order == UNKNOWN or (order is None and falling_pair(names))
            ascending = _no_and_yes(names) or (None if is_doubtful and names[1:] else places)
        if order not in (None, UNKNOWN) and tuple(names[place] for place in ascending or ()) != stated:
            raise InputError("order: numbers, and yes and no, have their own order. Remove this key.")
        return cls(label(name), names, ascending, typed)

    @property
    def size(self) -> int:
        return len(self.states)

    @cached_property
    def values(self) -> tuple[int, ...]:
        """The number that an expression sees for each state: its value if all are integers, else its rank."""
        places = tuple(range(self.size))
        return _integers(self.states) or tuple(map((self.ascending or places).index, places))

    @cached_property
    def quantities(self) -> tuple[Fraction, ...] | None:
        """A number within each state, where their names are quantities and `values` are only their ranks."""
        spans = [span for span in map(span_of, self.states) if span]
        if len(spans) < self.size:
            return None
        found = tuple(Fraction(high if low == -math.inf else low) for low, high in spans)
        return None if found == self.values else found

    @cached_property
    def has_integer_states(self) -> bool:
        return _integers(self.states) is not None

    @cached_property
    def boolean_places(self) -> tuple[int, int] | None:
        """The places of no and of yes, if the variable has just these two states under any usual names."""
        return (0, 1) if self.states == ("0", "1") else _no_and_yes(self.states)

    @cached_property
    def names(self) -> NameIndex:
        return NameIndex(self.states)

    def index(self, state: object) -> int:
        """The place of a state, given by name, by number, or as yes or no. A name wins over a number."""
        name = label(state)
        if (place := self.names.find(name)) is not None:
            return place
        if _NUMERAL.fullmatch(name) and (readings := self._readings(Fraction(name))):
            return self._only(name, readings)
        if (meaning := truth(name)) is not None and self.boolean_places:
            return self.boolean_places[meaning]
        raise unknown(f"state of {self.name}", name, self.states)

    def at_place(self, number: object) -> int:
        """`index`, where numbers are also known to go by their place, as they do in an array."""
        if isinstance(number, bool | str) or number not in range(self.size):
            return self.index(number)
        is_range = all(span and span[0] < span[1] for span in map(span_of, self.states))
        place = int(float(label(number))) if is_range else self.index(number)
        readings = {int(float(label(number))): "by its place"} | {place: "by its value"}
        return self._only(label(number), readings)

    @cached_property
    def is_numbered_by_place(self) -> bool:
        """Whether 0, 1, … can mean nothing but its states in the order of their list."""
        try:
            return all(self.at_place(place) == place for place in range(self.size))
        except InputError:
            return False

    def _readings(self, number: Fraction) -> dict[int, str]:
        """Each state that a number could mean, and why."""
        spans = list(map(span_of, self.states))
        if (number, number) in spans or _numerals(self.states):
            return {spans.index((number, number)): "by its value"} if (number, number) in spans else {}
        holding = [place for place, span in enumerate(spans) if span and span[0] <= number <= span[1]]
        within = dict.fromkeys(holding if all(spans) else (), "by its value")
        places = range(self.size)
        numberings: dict[str, Sequence[int] | None] = {"by its place in the list": places}
        if self.boolean_places:
            numberings["with 0 for no and 1 for yes"] = self.values
        else:
            digits = numberings["by the digits in its name"] = digits_in(self.states)
            if self.typed not in ((), self.states) and digits != tuple(places):
                numberings = {"counting from the lowest": places} | numberings
                numberings["by its place in the list"] = list(map(self.typed.index, self.states))
        readings = {
            numbers.index(int(number)): why
            for why, numbers in numberings.items()
            if numbers and number.denominator == 1 and int(number) in numbers
        }
        return readings if readings.keys() >= within.keys() or not readings else within | readings

    def _only(self, number: str, readings: dict[int, str]) -> int:
        if len(readings) > 1:
            both = " or ".join(f'"{self.states[place]}" {why}' for place, why in readings.items())
            raise AmbiguityError(
                f"for {self.name}, {number} could mean either state: {both}. Name it, as text."
            )
        return next(iter(readings))

    def order(self, needed_for: str) -> tuple[int, ...]:
        """`ascending`, for a use that cannot do without it."""
        if self.ascending is None:
            raise AmbiguityError(f"{needed_for} needs the order of the states of {self.name}. {self.doubt}")
        return self.ascending

    @property
    def doubt(self) -> str:
        """Why the order is unknown, with the mend."""
        if pair := falling_pair(self.states):
            return (
                f'"{pair[0]}" comes before "{pair[1]}", so it would count as the lower state. '
                f"List the states lowest first, or give them in that order under the key order."
            )
        return f"Its file does not say whether {listed(self.states)} rise, fall or do neither."

    def require_ascending(self) -> None:
        """For a variable whose list of states is numbered for `combine` or `formula`."""
        ascending = self.order("numbering them")
        if list(ascending) != sorted(ascending):
            raise InputError(
                f'"{self.states[0]}" comes before "{self.states[-1]}", so it would count as the lower state. '
                f"List the states lowest first: {listed(self.states[place] for place in ascending)}."
            )

    def named_in(self, other: "Variable") -> list[int] | None:
        """The place in `other` of each state, if the two have the same ones: by name, or as no and yes."""
        if self.size == other.size:
            places = [other.names.find(state) for state in self.states]
            if len(set(places) - {None}) == len(places):
                return [place for place in places if place is not None]
            if self.boolean_places and other.boolean_places:
                return [other.boolean_places[value] for value in self.values]
        return None

    def places_in(self, other: "Variable") -> list[int]:
        """The place in `other` of each state. Those with different names meet in their order, from the lowest up."""
        if (places := self.named_in(other)) is not None:
            return places
        use = f"pairing {listed(self.states)} with {listed(other.states)}"
        pairs = dict(zip(self.order(use), other.order(use), strict=True))
        for place, namesake in self._namesakes(other).items():
            if namesake != pairs[place]:
                raise AmbiguityError(
                    f'"{self.states[place]}" of {self.name} could meet "{other.states[pairs[place]]}" by its place '
                    f'or "{other.states[namesake]}" by its name. Give the states the same names.'
                )
        return [pairs[place] for place in range(self.size)]

    def _namesakes(self, other: "Variable") -> dict[int, int]:
        """States that share a word, or all of them where both have the same digits, as 0, 1 and State1, State0 do."""
        ours, theirs = (_integers(side.states) or digits_in(side.states) or () for side in (self, other))
        if ours and theirs:
            return dict(enumerate(map(theirs.index, ours))) if set(ours) == set(theirs) else {}
        found = enumerate(map(other.names.find, self.states))
        return {place: namesake for place, namesake in found if namesake is not None}


def _integers(states: Sequence[str]) -> tuple[int, ...] | None:
    return tuple(map(int, states)) if all(map(_INTEGER.fullmatch, states)) else None


def _numerals(states: Sequence[str]) -> tuple[Fraction, ...] | None:
    return tuple(map(Fraction, states)) if all(map(_NUMERAL.fullmatch, states)) else None


def _no_and_yes(states: Sequence[str]) -> tuple[int, int] | None:
    orders = ((0, 1), (1, 0)) if len(states) == 2 else ()
    return next(((no, yes) for no, yes in orders if opposes(states[no], states[yes])), None)
