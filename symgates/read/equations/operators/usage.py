"""Which letters run over parents. An operator's limits often leave that open, and the use of the letter shows it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from symgates.read.equations.latex.lexemes import BAR, Lexeme, everything, has, spelled, split
from symgates.read.equations.names.letters import matched
from symgates.read.equations.names.reading import Definition, Members, Reading

_MEMBERSHIPS = ("in", "notin", "!=", "ni")


def subscripts(lexemes: Sequence[Lexeme], reading: Reading) -> list[str]:
    """The letters that stand as subscripts on what each parent has, also by way of a letter such as A_i or B(i, j)."""
    found = []
    for at, (name, script) in enumerate(pairwise(lexemes)):
        if (
            name.type == "NAME"
            and script.type == "SUB"
            and reading.glossary.is_indexed(name.text.rstrip(BAR))
        ):
            is_shifted = [own.type for own in script.inside] == ["NAME", "SIGN", "NUMBER"]
            found.append(spelled(script.inside[:1] if is_shifted else script.inside))
        elif (
            name.type == "NAME" and script.type in ("SUB", "GROUP") and not reading.glossary.knows(name.text)
        ):
            found += _through_definitions(name, script, reading)
            # In W_1(i), the subscript is part of the name.
            later = (own for own in lexemes[at + 2 : at + 3 + len(script.inside)] if own.type == "GROUP")
            for group in later if script.type == "SUB" else ():
                found += _through_definitions(name, group, reading)
    return [own for own in dict.fromkeys(found) if len(own) == 1 and own.isalpha() and own not in "nL"]


def _through_definitions(name: Lexeme, script: Lexeme, reading: Reading) -> Iterator[str]:
    for definition in reading.definitions(name.text):
        if script.type == "SUB":
            arguments = matched(definition.symbol[:2], [name, script], definition.indices) or {}
        else:
            arguments = dict(
                zip(definition.arguments, map(tuple, split(script.inside, "COMMA")), strict=False)
            )
        yield from (
            spelled(given) for letter, given in arguments.items() if _takes_index(definition, letter, reading)
        )


def _takes_index(definition: Definition, letter: str, reading: Reading) -> bool:
    known, key = reading.progress.indices, (definition.symbol[0].place, letter)
    if key not in known:
        known[key] = False  # for a letter that defines itself
        known[key] = is_index(letter, list(everything(definition.body)), reading.inside(definition.symbol[0]))
    return known[key]


def is_index(letter: str, lexemes: Sequence[Lexeme], reading: Reading) -> bool:
    """Whether a letter is used as that of a parent: as a subscript, or under an operator beside ∈, ∉ or ≠."""
    for below in (own.inside for own in lexemes if own.type == "SUB"):
        for left, sign, right in zip(below, below[1:], below[2:], strict=False):
            is_beside = letter in (left.text, right.text) and left.type == right.type == "NAME"
            if is_beside and sign.type == "RELATION" and sign.text in _MEMBERSHIPS:
                return True
    members = (
        left.text
        for left, sign, right in zip(lexemes, lexemes[1:], lexemes[2:], strict=False)
        if sign.text in ("in", "notin") and isinstance(reading.bound.get(right.text), Members)
    )
    return letter in members or letter in subscripts(lexemes, reading)


def is_limit(letter: str, lexemes: Sequence[Lexeme]) -> bool:
    r"""Whether a letter ends the range of another, as j does in `\prod_{i=1}^{j}`."""
    is_ranged = False
    for lexeme in lexemes:
        if lexeme.type == "SUP" and is_ranged and letter in [own.text for own in lexeme.inside]:
            return True
        is_ranged = has(lexeme.inside, "RELATION") if lexeme.type in ("SUB", "SUP") else is_ranged
    return False
