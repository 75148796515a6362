"""What the names of states say by themselves. Yes and no give an order; other words can only speak against one."""

import itertools
import math
import re
from collections.abc import Sequence
from fractions import Fraction

_YES = frozenset({"yes", "y", "true", "t", "present", "on", "+", "positive", "oui", "vrai", "ja", "⊤"})
_NO = frozenset({"no", "n", "false", "f", "absent", "off", "-", "−", "negative", "non", "faux", "nein", "⊥"})
_NEGATION = re.compile(r"(?:¬|~|!|not[ _-]|no[ _-])\s*(.+)")
NUMERAL = r"[-+]?(?=\.?[0-9])[0-9]{0,18}\.?[0-9]{0,18}(?:[eE][-+]?[0-9]{1,3})?"
_SPAN = re.compile(
    rf"(?:(?P<below>[<≤]=?)|(?P<above>[>≥]=?)|[][(])? ?(?P<first>{NUMERAL})"
    rf"(?: ?(?:[-–;,]|to|\.\.) ?(?P<second>{NUMERAL})|(?P<more>\+))?[][)]?"
)
_NUMBERED = re.compile(r"(\D+?)[ _]?([0-9]{1,9})")

# The grades that each word can stand for. "Normal" lies below "mild", and yet above "low".
_GRADES = {
    word: grades
    for words, grades in (
        ("none absent no false off neg negative never healthy inactive nothing", (0, 0)),
        ("normal ok", (0, 2)),
        ("low mild weak slight light small minor", (1, 1)),
        ("medium moderate mid average", (2, 2)),
        ("high severe strong heavy large major elevated", (3, 3)),
        ("present yes true on pos positive abnormal active sick ill", (1, 3)),
    )
    for word in words.split()
}
_DEGREES = {"very": 0.5, "extremely": 0.75}
_LACKS = frozenset({"none", "absent", "nothing"})


def truth(state: str) -> bool | None:
    """Whether a state's name says yes or no, if it says either."""
    word = state.casefold()
    return True if word in _YES else False if word in _NO else None


def opposes(no: str, yes: str) -> bool:
    """Whether two names are a no and its yes, as `false` and `true` or `not wet` and `wet` are."""
    negated = _NEGATION.fullmatch(no.casefold())
    return (truth(no), truth(yes)) == (False, True) or bool(negated and negated[1] == yes.casefold())


def digits_in(states: Sequence[str]) -> tuple[int, ...] | None:
    """The number that each name ends in, if they differ in nothing else, as `State0` and `State1` do."""
    matches = [match for match in map(_NUMBERED.fullmatch, states) if match]
    if len(matches) < len(states) or len({match[1].casefold() for match in matches}) > 1:
        return None
    return tuple(int(match[2]) for match in matches)


def falling_pair(states: Sequence[str]) -> tuple[str, str] | None:
    """Two states of which the first in the list has the higher name, as in `high, normal`."""
    if len(states) > 1 and states[-1].casefold() in _LACKS and states[0].casefold() not in _GRADES:
        return states[0], states[-1]
    pairs = itertools.combinations(states[:20], 2)
    return next(((a, b) for a, b in pairs if opposes(b, a) or _grades(b)[1] < _grades(a)[0]), None)


def _grades(state: str) -> tuple[float, float]:
    word = re.sub("[ _-]", "", state.casefold())
    for adverb, degree in _DEGREES.items():
        if word.startswith(adverb) and (grades := _GRADES.get(word.removeprefix(adverb))):
            shift = degree * (sum(grades) / 2 - 2)
            return grades[0] + shift, grades[1] + shift
    return _GRADES.get(word, (0, 9))


def span_of(state: str) -> tuple[Fraction | float, Fraction | float] | None:
    """The numbers that a name such as `2`, `0-3`, `[1;5[`, `3+` or `<5` stands for, ends included."""
    if not (match := _SPAN.fullmatch(state)):
        return None
    first = Fraction(match["first"])
    if match["second"]:
        return first, Fraction(match["second"])
    if match["below"]:
        return -math.inf, first
    return first, math.inf if match["above"] or match["more"] else first
