"""Arithmetic on counts that are not known yet, written for the solver. What is known is computed at once."""

import itertools
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from symgates.algebra.relations import COMPARISONS
from symgates.algebra.terms import Rational
from symgates.notation.segments import NoPattern


class Atom(NamedTuple):
    """An expression in SMT-LIB. One of the sort Bool counts as 0 or 1."""

    text: str
    sort: str = "Int"


@dataclass(frozen=True)
class Unknown:
    """A linear form, with its atoms in order, so that equal forms compare equal."""

    parts: tuple[tuple[Atom, Rational], ...]
    constant: Rational = 0


Count = Rational | Unknown


def _atom(sort: str, *words: str) -> Unknown:
    return Unknown(((Atom(f"({' '.join(words)})" if words[1:] else words[0], sort), 1),))


def is_count(value: object) -> bool:
    return isinstance(value, int | Fraction | Unknown)


def is_plain(value: Count) -> bool:
    """Whether it is a whole sum of variables, with none hidden in another operation."""
    return is_whole(value) and all(own.text[0] != "(" for own, _ in getattr(value, "parts", ()))


def is_flag(value: Count) -> bool:
    """Whether it is plainly 0 or 1."""
    if not isinstance(value, Unknown):
        return value in (0, 1)
    (atom, scale), *others = value.parts
    return not others and atom.sort == "Bool" and (scale, value.constant) in ((1, 0), (-1, 1))


def is_whole(value: Count) -> bool:
    parts, constant = (value.parts, value.constant) if isinstance(value, Unknown) else ((), value)
    return constant.denominator == 1 and all(own.sort != "Real" and by.denominator == 1 for own, by in parts)


def _text(value: Count) -> str:
    if not isinstance(value, Unknown):
        size = str(abs(value)) if is_whole(value) else f"(/ {abs(value.numerator)}.0 {value.denominator}.0)"
        return f"(- {size})" if value < 0 else size
    texts = [_text(value.constant)] * bool(value.constant)
    for (text, sort), scale in value.parts:
        text = f"(ite {text} 1 0)" if sort == "Bool" else text
        texts.append(text if scale == 1 else f"(* {_text(scale)} {text})")
    return f"(+ {' '.join(texts)})" if texts[1:] else texts[0]


def _real(value: Count) -> str:
    return f"(to_real {_text(value)})" if is_whole(value) else _text(value)


def _test(value: Count) -> str:
    """That it is not 0."""
    if not isinstance(value, Unknown):
        return "true" if value else "false"
    if not is_flag(value):
        return f"(distinct {_text(value)} 0)"
    return f"(not {value.parts[0][0].text})" if value.constant else value.parts[0][0].text


def _sort(*values: Count) -> str:
    return "Int" if all(map(is_whole, values)) else "Real"


def linear(addends: Iterable[tuple[Rational, Count]]) -> Count:
    scales: dict[Atom, Rational] = {}
    constant: Rational = 0
    for scale, value in addends:
        constant += scale * (value.constant if isinstance(value, Unknown) else value)
        for atom, own in value.parts if isinstance(value, Unknown) else ():
            scales[atom] = scales.get(atom, 0) + scale * own
    parts = tuple(sorted(pair for pair in scales.items() if pair[1]))
    return Unknown(parts, constant) if parts else constant


def total(values: Iterable[Count]) -> Count:
    return linear((1, value) for value in values)


def less(a: Count, b: Count) -> Count:
    return linear([(1, a), (-1, b)])


def share(value: Count, part: Count) -> Rational:
    """How many times `value` holds the first atom of `part`."""
    if not isinstance(value, Unknown) or not isinstance(part, Unknown):
        return 0
    atom, scale = part.parts[0]
    return Fraction(dict(value.parts).get(atom, 0)) / scale


def times(a: Count, b: Count) -> Count:
    if not isinstance(a, Unknown):
        return linear([(a, b)])
    if not isinstance(b, Unknown):
        return linear([(b, a)])
    if is_flag(a) or is_flag(b):
        return choice(a, b, 0) if is_flag(a) else choice(b, a, 0)
    return _atom(_sort(a, b), "*", _text(a), _text(b))


def quotient(a: Count, b: Count) -> Count:
    return (
        _atom("Real", "/", _real(a), _real(b))
        if isinstance(b, Unknown) or not b
        else times(a, Fraction(1) / b)
    )


def floor(value: Count) -> Count:
    if not isinstance(value, Unknown):
        return math.floor(value)
    common = math.lcm(value.constant.denominator, *(scale.denominator for _, scale in value.parts))
    if not is_whole(scaled := times(common, value)):
        return _atom("Int", "to_int", _text(value))
    return value if common == 1 else _atom("Int", "div", _text(scaled), str(common))


def compared(a: Count, sign: str, b: Count) -> Count:
    if not isinstance(gap := less(a, b), Unknown):
        return int(COMPARISONS[sign](gap, 0))
    common = math.lcm(gap.constant.denominator, *(scale.denominator for _, scale in gap.parts))
    return _atom("Bool", {"==": "=", "!=": "distinct"}.get(sign, sign), _text(times(common, gap)), "0")


def truth(value: Count) -> Count:
    return value if is_flag(value) else compared(value, "!=", 0)


def denied(value: Count) -> Count:
    return less(1, truth(value))


def every(values: Iterable[Count]) -> Count:
    return _joined("and", 1, values)


def some(values: Iterable[Count]) -> Count:
    return _joined("or", 0, values)


def _joined(word: str, unit: int, values: Iterable[Count]) -> Count:
    tests = list(dict.fromkeys(test for value in values if (test := truth(value)) != unit))
    if 1 - unit in tests:
        return 1 - unit
    return _atom("Bool", word, *map(_test, tests)) if tests[1:] else tests[0] if tests else unit


def choice(test: Count, then: Count, otherwise: Count) -> Count:
    if not isinstance(test, Unknown) or then == otherwise:
        return then if test else otherwise
    if is_flag(then) and is_flag(otherwise):
        return some([every([test, then]), every([denied(test), otherwise])])
    return _atom(_sort(then, otherwise), "ite", _test(test), _text(then), _text(otherwise))


def repeated(value: Count, size: Count) -> Count:
    """The product of `size` factors that are alike."""
    if not isinstance(size, Unknown) and not isinstance(value, Unknown):
        return value ** int(size)
    if is_flag(size):
        return choice(size, value, 1)
    if is_flag(value):
        return some([compared(size, "==", 0), value])
    if value != -1:
        raise NoPattern("it takes a power that grows with n")
    is_even = compared(times(2, floor(quotient(size, 2))), "==", size)
    return linear([(2, is_even), (-1, 1)])


class Unknowns:
    """The whole numbers of one proof, and what is given about them. No name of a user's reaches the solver."""

    def __init__(self) -> None:
        self._numbers = itertools.count()
        self._free: dict[Unknown, None] = {}
        self._bound: set[str] = set()
        self.given: list[Count] = []

    def new(self, least: int | None = None) -> Unknown:
        variable = _atom("Int", f"v{next(self._numbers)}")
        self._free[variable] = None
        self.given += [] if least is None else [compared(variable, ">=", least)]
        return variable

    def fraction(self) -> Unknown:
        variable = _atom("Real", f"v{next(self._numbers)}")
        self._free[variable] = None
        return variable

    def is_outermost(self, *values: Count) -> bool:
        """Whether they are made of the numbers of causes and of constants alone, and of no number that a loop binds."""
        return self._bound.isdisjoint(re.findall(r"v\d+", " ".join(map(_text, values))))

    def bound(self) -> Unknown:
        """A number that a loop binds."""
        self._bound.add(_text(variable := self.new()))
        return variable

    def exists(self, variables: Sequence[Unknown], test: Count) -> Count:
        if not isinstance(test, Unknown) or not variables:
            return truth(test)
        return _atom(
            "Bool", "exists", f"({' '.join(f'({_text(own)} Int)' for own in variables)})", _test(test)
        )

    def never(self, tests: Sequence[Count]) -> bool | None:
        """Whether no numbers meet any of the `tests`, or None if the solver cannot tell within its budget."""
        from symgates.algebra.solver import is_unsatisfiable

        # With quantifiers, the solver gets much further on one test at a time.
        hard = [test for test in dict.fromkeys(tests) if "(exists " in _test(test)]
        for test in (some(test for test in tests if test not in hard), *hard):
            if test != 0 and not (verdict := is_unsatisfiable(self.script(test))):
                return verdict
        return True

    def script(self, test: Count) -> str:
        """That `test` holds, with all that is given."""
        declared = "".join(f"(declare-const {_text(own)} {_sort(own)})" for own in self._free)
        return f"{declared}(assert {_test(every([*self.given, test]))})"
