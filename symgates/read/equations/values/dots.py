r"""Dots that run over the parents, as in `q_1 q_2 \cdots q_n`."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from symgates.notation.syntax import Syntax
from symgates.read.equations.latex.lexemes import has, spelled
from symgates.read.equations.latex.phrases import Phrase
from symgates.read.equations.names.glossary import ALL
from symgates.read.equations.names.reading import Index, Reading
from symgates.read.equations.names.symbols import LAST
from symgates.read.equations.trees import loop, mentions


class Run(NamedTuple):
    """One `item` for each turn of the `clauses`, between what stands `before` and `after` them."""

    before: Sequence[Phrase]
    item: Syntax
    clauses: list[Syntax]
    after: Sequence[Phrase]


def run_in(
    items: Sequence[Phrase], reading: Reading, read: Callable[[Phrase, Reading], Syntax]
) -> Run | None:
    """The item after the dots is that of parent n, and those before them are the same for parents 1, 2, …."""
    dots = next((at for at, item in enumerate(items) if item.kind == "DOTS"), None)
    if dots is None or not any(has(item.lexemes(), "SUB") for item in items[max(dots - 1, 0) : dots + 2]):
        return None
    index = Index(reading.fresh(), ALL)
    inner = reading.reserving(index.letter)
    for last in items[dots + 1 : dots + 2]:
        if not mentions(item := read(last, inner.binding(LAST, index)), index.letter):
            break
        for shown in range(1, min(dots, 3) + 1):
            first = items[dots - shown : dots]
            is_alike = len({own.sign for own in [*first[1:], items[dots], last]}) == 1
            if is_alike and all(
                _spelling(own, "n") == _spelling(last, str(k)) for k, own in enumerate(first, 1)
            ):
                clauses = [loop(index.letter, reading.glossary.indices(ALL))]
                return Run(items[: dots - shown], item, clauses, items[dots + 2 :])
    raise items[dots].error(
        r"dots are read from the item of parent 1 to that of parent n. Write \prod or \sum."
    )


def _spelling(phrase: Phrase, number: str) -> list[str]:
    """Its lexemes, with `number` for the subscript n."""
    found, is_last = [], False
    for lexeme in phrase.lexemes():
        found.append(number if is_last else lexeme.text)
        is_last = lexeme.type == "SUB" and spelled(lexeme.inside) == "n"
    return found + [own.sign for own in phrase.args]
