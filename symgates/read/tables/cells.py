"""What one cell says: a number with the digits that it shows, an expression, or an equation of these."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from symgates.algebra.names import canonical
from symgates.algebra.terms import Term, number
from symgates.errors import InputError, at, brief, unknown
from symgates.notation.meaning import Reader
from symgates.notation.syntax import exact, walk
from symgates.notation.tokens import tokens
from symgates.read.tables.claims import Definition

DECIMAL_SIGNS = ("point", "comma")

_NUMERAL = re.compile(
    r"([-+]?)\s*(?=\.?[0-9])([0-9]*)(?:\.([0-9]*))?"
    r"(?:[eE]([-+]?[0-9]{1,9})|\s*[·*]\s*10\s*(?:\^|\*\*)\s*[{(]?\s*([-+]?\s*[0-9]{1,9})\s*[})]?)?\s*(%?)"
)
_EQUALS = re.compile(r"(?<![<>=!])==?(?!=)|[≈≃]|^~(?=\s*[0-9.])|\\(?:approx|simeq)(?![A-Za-z])")
_TIGHT_COMMA = re.compile(r"(?<![\w.^])(?<![_^]\{)([0-9]+),(?=[0-9]+(?![0-9.]))")
_COMMA_NUMERAL = re.compile(r"[0-9]+,[0-9]+\s*%?")
_OTHER_NAME = r"\\math(?:rm|it)\{[^{}]*\}|\\[A-Za-z]+"
_CALL = re.compile(r"max|min|mul")


class Numeral(NamedTuple):
    """A decimal as it is printed. 94% shows two decimals and two significant digits."""

    value: Fraction
    decimals: int
    significant: int


class Side(NamedTuple):
    """One side of the equation in a cell. `numeral` is set where it is a decimal, which may be rounded."""

    text: str
    term: Term
    numeral: Numeral | None = None
    divisors: tuple[Term, ...] = ()  # as it is typed


def has_decimal_commas(texts: Iterable[str]) -> bool:
    return any(map(_COMMA_NUMERAL.fullmatch, texts))


class CellReader:
    """`decimal` is the decimal sign if the user named one, and `commas` whether the table shows any.

    `spellings` gives the LaTeX of each parameter that the notation alone would not recognise.
    """

    def __init__(
        self,
        reader: Reader,
        decimal: str | None = None,
        commas: bool = False,
        spellings: Mapping[str, str] | None = None,
    ) -> None:
        if decimal not in (None, *DECIMAL_SIGNS):
            raise unknown("decimal sign", decimal, DECIMAL_SIGNS)
        self._bound = dict(reader.bound)
        self._reader = replace(reader, bound=self._bound, divisors=[])
        self._decimal, self._commas = decimal, commas
        self._spellings = sorted((spellings or {}).items(), key=lambda pair: -len(pair[1]))
        patterns = [f"({_spelling_pattern(latex)})" for _, latex in self._spellings]
        self._spelled = re.compile("|".join([*patterns, _OTHER_NAME]))
        self._divisors: dict[str, tuple[Term, ...]] = {}
        self._known: dict[str, tuple[Side, ...]] = {}

    def define(self, definition: Definition) -> None:
        with at(definition.place):
            name = canonical(self._spelled_out(definition.name))
            if name in self._bound or name in (self._reader.known or ()):
                raise InputError(
                    f'"{brief(name)}" has a meaning already. Give the subexpression another name.'
                )
            self._bound[name], divisors = self._read(self._named(definition.text))
            self._divisors |= {name: divisors} if divisors else {}

    def sides(self, text: str) -> tuple[Side, ...]:
        if text not in self._known:
            parts = [text] if re.search(r"\bif\b", text) else _EQUALS.split(text)
            # A cell may open with ≈, or with a spreadsheet's =.
            self._known[text] = tuple(map(self._side, parts if parts[0].strip(" $") else parts[1:] or parts))
        return self._known[text]

    def as_written(self, side: Side) -> Side:
        """The side with nothing simplified, for a report that quotes it."""
        if side.numeral:
            return side
        return side._replace(
            term=self._reader.unsimplified().build(self._reader.tree(self._source(side.text)))
        )

    def _source(self, text: str) -> str:
        return self._pointed(self._named(text))

    def _side(self, text: str) -> Side:
        source = self._source(text)
        if not re.search(r"[^\W\deE⁰¹²³⁴⁵⁶⁷⁸⁹]", re.sub(r"\\[A-Za-z]+", "", source)):  # it has no parameter
            match = _NUMERAL.fullmatch(source) or _NUMERAL.fullmatch(
                self._spelled_out(source, " ").strip("{ }")
            )
            if match and (numeral := _numeral(match)):
                return Side(text.strip(" $"), number(numeral.value), numeral)
        term, divisors = self._read(source)
        return Side(text.strip(" $"), term, None, divisors)

    def _read(self, source: str) -> tuple[Term, tuple[Term, ...]]:
        """The term, and what it or a subexpression that it names divides by."""
        found = self._reader.divisors
        found.clear()
        term = self._reader.term(source)
        for part in walk(self._reader.tree(source)) if self._divisors else ():
            found += self._divisors.get(canonical(part.text), ()) if part.kind == "name" else ()
        return term, tuple(dict.fromkeys(found))

    def _spelled_out(self, text: str, separator: str = "") -> str:
        return separator.join(token.value for token in tokens(text, True, self._reader.is_latex))

    def _named(self, text: str) -> str:
        def name(match: re.Match[str]) -> str:
            return f" {self._spellings[match.lastindex - 1][0]} " if match.lastindex else match[0]

        return self._spelled.sub(name, text) if self._spellings else text

    def _pointed(self, text: str) -> str:
        """`text` with decimal points. Only between the arguments of a function can a comma be in doubt."""
        if "," not in text and ";" not in text:
            return text
        pointed = _TIGHT_COMMA.sub(r"\1.", text)
        if re.search(r"(?<!\\);", text):
            return re.sub(r"(?<!\\);", ",", pointed)
        if pointed == text or self._decimal == "point":
            return text
        if self._decimal == "comma" or not _CALL.search(text):
            return pointed
        if self._commas or ", " in text:
            raise InputError(
                f'a comma in "{brief(text)}" may be a decimal sign or may part two arguments. '
                "Pass --decimal comma or --decimal point."
            )
        return text


def _numeral(match: re.Match[str]) -> Numeral | None:
    """None for an integer, which is never rounded."""
    sign, whole, fraction, exponent, power, percent = (group or "" for group in match.groups())
    shift = int(exponent or "".join(power.split()) or 0) - 2 * bool(percent)
    if not fraction and shift >= 0:
        return None
    value = exact(f"{sign}{whole or 0}.{fraction}e{shift}")
    return Numeral(value, len(fraction) - shift, len((whole + fraction).lstrip("0")))


def _spelling_pattern(latex: str) -> str:
    """Matches `latex` however it is spaced, with or without braces around a script of one letter."""
    pieces = []
    for token in re.findall(r"[_^]\{\w\}|[_^]\w|\\[A-Za-z]+|\\.|\S", latex):
        if token[0] in "_^" and (script := token[1:].strip("{}")):
            pieces.append(rf"\{token[0]}\s*(?:\{{\s*{script}\s*\}}|{script}(?![0-9]))")
        else:
            pieces.append(re.escape(token) + ("(?![A-Za-z])" if token[1:].isalpha() else ""))
    start = r"(?<![\w^])(?<![_^]\{)" if latex[0].isalnum() else ""
    end = r"(?![A-Za-z0-9])" if re.search(r"(?<![_^])[A-Za-z0-9]$", latex) else ""
    return start + r"\s*".join(pieces) + end + r"(?!\s*_)"
