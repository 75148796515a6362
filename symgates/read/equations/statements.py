"""A display, cut into what it states: chains of equal sides, each with the conditions that follow it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from symgates.errors import LimitError, at
from symgates.read.equations.latex.brackets import paired, phrased
from symgates.read.equations.latex.displays import Display
from symgates.read.equations.latex.lexemes import (
    IFF,
    OPERATORS,
    Lexeme,
    Lexemes,
    Place,
    everything,
    has,
    split,
    trimmed,
)
from symgates.read.equations.latex.scanning import Scanner
from symgates.read.equations.names.letters import Aliases
from symgates.read.equations.names.reading import Definition
from symgates.read.tex.macros import expanded

CHARACTERS = 100_000

_SOFT = ("ROW", "GAP")
_BREAKS = (*_SOFT, "COMMA", "STOP", "AND", "WHERE", "IF", "QUANTIFIER")


class Statement(NamedTuple):
    """`opener` is the type of the word before it, such as WHERE or IF."""

    lexemes: tuple[Lexeme, ...]
    opener: str = ""

    @property
    def sides(self) -> list[tuple[Lexeme, ...]]:
        found: list[list[Lexeme]] = [[]]
        for lexeme in self.lexemes:
            if lexeme[:2] == ("RELATION", "=="):
                found.append([])
            else:
                found[-1].append(lexeme)
        return [phrased(trimmed(side)) for side in found]

    @property
    def definition(self) -> Definition | None:
        """The letter that it defines, if it has that form. Of a chain, the last side counts."""
        signs = [own.text for own in self.lexemes if own.type == "RELATION"]
        if is_condition := signs[:1] == [IFF]:
            at = [own.text for own in self.lexemes].index(IFF)
            left, *others = (phrased(trimmed(side)) for side in (self.lexemes[:at], self.lexemes[at + 1 :]))
        else:
            left, *others = self.sides
        if not others or not left or left[0].type != "NAME" or self.opener in ("IF", "QUANTIFIER"):
            return None
        arguments = split(left[-1].inside, "COMMA") if left[-1][:2] == ("GROUP", "(") else []
        symbol = left[:-1] if arguments else left
        is_symbol = all(own.type in ("SUB", "SUP") for own in symbol[1:])
        if (
            not is_symbol
            or (has(others[-1], "COMMA", "RELATION") and not is_condition)
            or any([own.type for own in argument] != ["NAME"] for argument in arguments)
        ):
            return None
        letters = tuple(argument[0].text for argument in arguments)
        return Definition(symbol, letters, others[-1])


def rows_of(lexemes: Lexemes) -> set[int]:
    return {lexeme.place.row for lexeme in everything(lexemes)}


def statements_of(display: Display, aliases: Aliases) -> list[Statement]:
    if sum(len(row.text) for row in display.rows) > CHARACTERS:
        raise LimitError(
            f"line {display.rows[0].line}: the equation is longer than {CHARACTERS:,} characters."
        )
    scanned: list[Lexeme] = []
    for number, row in enumerate(display.rows):
        with at(f"line {row.line}"):
            source = expanded(row.text, display.macros)
            if len(source) > CHARACTERS:
                raise LimitError(f"the equation is longer than {CHARACTERS:,} characters.")
        scanned += Scanner(Place(source, 0, row.line, number), aliases.is_word).lexemes()
    return [Statement(tuple(lexemes), opener) for lexemes, opener in _cut(aliases.applied(paired(scanned)))]


def _cut(lexemes: Lexemes) -> list[tuple[list[Lexeme], str]]:
    """A break starts a statement if a word such as "where" follows, or if there is a relation on either side."""
    found: list[tuple[list[Lexeme], str]] = []
    for breaks, chunk in _chunks(lexemes):
        types = [own.type for own in breaks]
        word = next((type for type in ("WHERE", "QUANTIFIER", "IF") if type in types), "")
        is_aside = found and set(types) & {*_SOFT, "COMMA"} and [own[:2] for own in chunk] == [("GROUP", "(")]
        is_ended = "AND" in types or ("ROW" in types and types[0] in ("COMMA", "STOP"))
        if (
            found
            and _is_condition(found[-1][0])
            and word != "WHERE"
            and not (is_ended and "AND" not in types)
        ):
            found[-1][0].extend(breaks + chunk)
        elif is_aside and has(chunk[0].inside, "RELATION"):  # as in \quad (y > 0)
            found.append((list(chunk[0].inside), "IF"))
        elif is_aside and "ROW" not in types and _is_manual_number(breaks[-1], chunk[0]):
            continue
        elif not found or word or ((_is_opening(chunk) or is_ended) and _is_complete(found[-1][0])):
            found.append((chunk, word or "AND" * ("AND" in types)))
        else:
            found[-1][0].extend(breaks + chunk)
    return found


def _is_condition(lexemes: Lexemes) -> bool:
    """Whether it states one after ⟺, which only punctuation at the end of a row closes."""
    return any(own.text == IFF for own in lexemes)


def _is_manual_number(gap: Lexeme, group: Lexeme) -> bool:
    r"""`\qquad (3)`."""
    return gap.text != "&" and [own.type for own in group.inside] == ["NUMBER"]


def _is_opening(lexemes: Sequence[Lexeme]) -> bool:
    """Whether a run has a relation with its left side."""
    return has(lexemes, "RELATION") and lexemes[0].type not in OPERATORS


def _is_complete(lexemes: Sequence[Lexeme]) -> bool:
    return has(lexemes, "RELATION") and lexemes[-1].type not in OPERATORS


def _goes_on(lexemes: Lexemes) -> bool:
    return has(trimmed(lexemes)[:1], "RELATION")


def _chunks(lexemes: Lexemes) -> Iterator[tuple[list[Lexeme], list[Lexeme]]]:
    """Each run between breaks, with the breaks before it. The & before a relation is none."""
    breaks: list[Lexeme] = []
    chunk: list[Lexeme] = []
    for place, (lexeme, following) in enumerate(pairwise([*lexemes, Lexeme("")])):
        if lexeme.type == "GAP" and following.type == "RELATION":
            continue
        if (
            lexeme.type == "ROW"
            and [own.type for own in chunk] == ["NAME", "GROUP"]
            and _goes_on(lexemes[place : place + 5])
        ):
            continue  # a left side on a row of its own
        if lexeme.type in _BREAKS and chunk:
            yield breaks, chunk
            breaks, chunk = [], []
        (breaks if lexeme.type in _BREAKS else chunk).append(lexeme)
    if chunk:
        yield breaks, chunk
