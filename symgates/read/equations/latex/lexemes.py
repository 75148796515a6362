"""The words of an equation, and what each command of LaTeX means among them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from symgates.errors import InputError, brief
from symgates.notation.tokens import tokens

INDICATOR = "𝟙"
MIDDLE = "∣"  # a bar that is set as a relation
IFF = "⟺"
BAR = "\u0304"  # the accent, as part of a name


class Place(NamedTuple):
    """`start` is in `source`, the text of the row with that number."""

    source: str = ""
    start: int = 0
    first_line: int = 1
    row: int = 0

    @property
    def line(self) -> int:
        return self.first_line + self.source.count("\n", 0, self.start)

    def __str__(self) -> str:
        return f'line {self.line}, at "{brief(self.source[self.start : self.start + 200], 32)}"'


class Lexeme(NamedTuple):
    """`type` is a terminal of the grammar, or BAD, whose `text` says what is amiss.

    A GROUP (`text` is its opener), SUB or SUP has lexemes `inside`. A PAIR has two groups there, and CASES its rows.
    """

    type: str
    text: str = ""
    place: Place = Place()
    inside: tuple["Lexeme", ...] = ()

    def error(self, message: str) -> InputError:
        return InputError(f"{self.place}: {message}")


Lexemes = Sequence[Lexeme]

OPERANDS = ("NAME", "NUMBER", "GROUP", "PAIR", "CASES", "SUB", "SUP", "BANG", "DOTS", "PARITY", "BAD")
OPERATORS = ("RELATION", "SIGN", "TIMES", "JOIN", "MOD", "COLON")

# The signs that the notation lacks. For each terminal, each plain sign with all the ways to type it.
_SIGNS = {
    spelling: (type, spellings.split()[0])
    for type, signs in {
        "BIG": [
            *(r"sum \sum ∑", r"prod \prod ∏", r"tnorm \bigotimes ⨂ \bigast \bigstar \Asterisk \bigodot"),
            *(r"max \max \sup \bigvee ⋁", r"min \min \inf \bigwedge ⋀", r"plus \bigoplus ⨁"),
        ],
        "RELATION": [
            r"⟺ \iff \Leftrightarrow \Longleftrightarrow ⇔",
            *(r"== \coloneqq \triangleq \equiv \doteq ≔ :=", r"in \in ∈", r"notin \notin ∉", r"ni \ni ∋"),
            *(r"⊆ \subseteq", r"⊂ \subset", r"⊊ \subsetneq", r"≈ \approx \simeq \propto"),
        ],
        "JOIN": [r"∨ \vee \lor", r"∪ \cup", r"∩ \cap", r"∖ \setminus \backslash \smallsetminus"],
        "TIMES": [r"∧ \wedge \land", r"* \circledast \odot"],
        "MOD": [r"% \bmod \mod"],
        "NOT": [r"¬ \neg \lnot \sim"],
        "QUANTIFIER": [r"all \forall ∀", r"any \exists ∃", r"none \nexists ∄"],
        "OPEN": ["(", r"[ \lbrack \llbracket ⟦", r"{ \{ \lbrace", r"⌊ \lfloor", r"⌈ \lceil"],
        "CLOSE": [") ", r"] \rbrack \rrbracket ⟧", r"} \} \rbrace", r"⌋ \rfloor", r"⌉ \rceil"],
        "BAR": [r"| \vert \lvert \rvert", rf"{MIDDLE} \mid"],
        "COLON": [r": \colon"],
        "COMMA": [", ;"],
        "DOTS": [r"… \dots \ldots \cdots \dotsc \dotsb \dotsm ⋯ ... .."],
        "NAME": [r"Pr \Pr", r"∅ \emptyset \varnothing", r"true \top", r"false \bot", r"# \#", r"′ \prime '"],
        "FUNCTION": [r"exp \exp", r"log \log \ln"],
        "ROW": [r"\\ \cr \atop"],
        "GAP": [r"& \quad \qquad"],
        "BANG": ["!"],
        "STOP": ["."],
    }.items()
    for spellings in signs
    for spelling in spellings.split()
}
_ELEMENTARY = re.compile(r"\\(?:sqrt|int|tanh)")

# Words in text, each with the terminal and the sign that it stands for.
PHRASES = [
    (re.compile(rf"(?:{words})(?!\w)", re.IGNORECASE), type, text)
    for words, type, text in (
        (r"otherwise|elsewhere|else|o\.?/?w\.?", "OTHERWISE", ""),
        (r"(?:for\s+)?(?:all|every|each)", "QUANTIFIER", "all"),
        (r"(?:for\s+)?(?:some|at\s+least\s+one)|any|there\s+(?:is|exists)(?:\s+an)?", "QUANTIFIER", "any"),
        (r"for\s+any", "BAD", '"for any" may mean "for all" or "for some". Write one of these.'),
        (r"if|when|whenever|for", "IF", ""),
        (r"where|with", "WHERE", ""),
        (r"such\s+that|s\.\s?t\.", "COLON", ":"),
        (r"(?:is\s+)?odd", "PARITY", "1"),
        (r"(?:is\s+)?even", "PARITY", "0"),
        (r"is\s+not", "RELATION", "!="),
        (r"is", "RELATION", "=="),
        (r"and", "AND", ""),
        (r"or", "OR", ""),
        (r"not", "NOT", "¬"),
        (r"mod", "MOD", "%"),
        (r"exp", "FUNCTION", "exp"),
        (r"log|ln", "FUNCTION", "log"),
        (r"max", "BIG", "max"),
        (r"min", "BIG", "min"),
    )
]


@lru_cache(maxsize=1024)
def sign_of(typed: str) -> tuple[str, str]:
    """The terminal and the plain spelling of one character or command."""
    if typed in _SIGNS:
        return _SIGNS[typed]
    with suppress(InputError):
        for type, text, _ in list(tokens(typed))[:1]:
            if type in ("NAME", "NUMBER", "SIGN", "RELATION") or text in ("*", "·", "/"):
                return type, text
    if _ELEMENTARY.fullmatch(typed):
        return "BAD", f"{typed} cannot be checked exactly. Write the formula with sums, products and powers."
    if typed[0] == "\\":
        return "BAD", f"{brief(typed)} is unknown. Define it in this file with \\newcommand, or write it out."
    return "BAD", f"the character {typed!r} has no meaning in an equation. Remove it."


def everything(lexemes: Iterable[Lexeme]) -> Iterator[Lexeme]:
    """These lexemes, and all that are inside them."""
    for lexeme in lexemes:
        yield lexeme
        yield from everything(lexeme.inside)


def spelled(lexemes: Iterable[Lexeme]) -> str:
    """A script as part of a name: `c,1` is c1."""
    return "".join(own.text for own in everything(lexemes) if own.type != "COMMA")


def has(lexemes: Iterable[Lexeme], *types: str) -> bool:
    return any(lexeme.type in types for lexeme in lexemes)


def split(lexemes: Lexemes, *types: str) -> list[list[Lexeme]]:
    """The runs between the lexemes of those types."""
    runs: list[list[Lexeme]] = [[]]
    for lexeme in lexemes:
        if lexeme.type in types:
            runs.append([])
        else:
            runs[-1].append(lexeme)
    return runs


def trimmed(lexemes: Lexemes, *types: str) -> list[Lexeme]:
    """Without punctuation and layout at either end, nor any of `types` there."""
    loose = ("COMMA", "STOP", "ROW", "GAP", *types)
    kept = [place for place, lexeme in enumerate(lexemes) if lexeme.type not in loose]
    return list(lexemes[kept[0] : kept[-1] + 1]) if kept else []
