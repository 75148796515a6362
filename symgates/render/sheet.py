"""Derived entries for any format: each distinct one printed once, with their named subexpressions."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from symgates.algebra.printer import Printer, Spelling
from symgates.algebra.sharing import share
from symgates.algebra.terms import Term, parameter
from symgates.derive.columns import Column
from symgates.derive.symmetry import Renamed, templates_of
from symgates.model.variables import Variable
from symgates.progress import tracked
from symgates.render.renaming import print_renamed, require_writable

_BLOCK = 4096
_REMEMBERED = 8_000_000  # characters


class Sheet(NamedTuple):
    """`texts[k]` has the text of each distinct entry of `columns[k]`."""

    columns: Sequence[Column]
    texts: list[list[str]]
    where: list[tuple[str, str]]

    def cells(self, k: int, dress: Callable[[str], str] | None = None) -> list[str]:
        """The text of column `k` in each row, after `dress` has padded or quoted it."""
        texts = self.texts[k] if dress is None else list(map(dress, self.texts[k]))
        cells: list[str] = np.array(texts, dtype=object)[np.ravel(self.columns[k].places)].tolist()
        return cells

    def width(self, k: int) -> int:
        return max(map(len, self.texts[k]))


def print_columns(columns: Sequence[Column], spelling: Spelling, taken: Iterable[str]) -> Sheet:
    """`taken` has the names, such as those of the parameters, that a subexpression may not get."""
    terms, names = share([term for column in columns for term in templates_of(column)], taken)
    remaining = iter(terms)
    groups = [list(islice(remaining, len(templates_of(column)))) for column in columns]
    renamed = [column.values for column in columns if isinstance(column.values, Renamed)]
    if renamed and len(renamed) == len(columns):
        texts, where = print_renamed(renamed, groups, names, spelling)
    else:
        assert not renamed, "the columns of one table are all derived in one way"
        texts, where = _print_each(groups, names, spelling)
    lengths = [
        np.fromiter(map(len, it), int)[column.places] for it, column in zip(texts, columns, strict=True)
    ]
    require_writable(sum(int(np.sum(it)) for it in lengths))
    return Sheet(columns, texts, where)


def _print_each(
    groups: list[list[Term]], names: dict[Term, str], spelling: Spelling
) -> tuple[list[list[str]], list[tuple[str, str]]]:
    spelled = {term: spelling.leaf(parameter(name)) for term, name in names.items()}
    printer = Printer(spelling, spelled)
    texts: list[list[str]] = [[] for _ in groups]
    blocks = [
        (own, it[k : k + _BLOCK])
        for own, it in zip(texts, groups, strict=True)
        for k in range(0, len(it), _BLOCK)
    ]
    characters = forgotten = 0
    for own, block in tracked(blocks, "printing"):
        own += map(printer.__getitem__, block)
        characters += sum(map(len, own[-len(block) :]))
        require_writable(characters)
        if characters - forgotten > _REMEMBERED:  # the texts of subterms would outweigh the table itself
            printer.clear()
            printer.update(spelled)
            forgotten = characters
    where = [(printer[term], printer.definition(term)) for term in names]
    printer.clear()  # it refers to itself, so the texts of subterms would linger until a collection
    return texts, where


def print_terms(
    terms: Sequence[Term], spelling: Spelling, taken: Iterable[str]
) -> tuple[list[str], list[tuple[str, str]]]:
    """The text of each term, and the named subexpressions that they use."""
    sheet = print_columns([Column([term]) for term in terms], spelling, taken)
    return [texts[0] for texts in sheet.texts], sheet.where


def row_labels(states: Sequence[Sequence[str]], separator: str) -> list[str]:
    """Each combination of the parents' `states`, joined. The last parent varies fastest."""
    if len(states) == 1:
        return list(states[0])
    firsts, lasts = (
        row_labels(half, separator) for half in (states[: len(states) // 2], states[len(states) // 2 :])
    )
    require_writable(len(firsts) * len(lasts) * (len(firsts[0]) + len(lasts[0])))
    return [start + last for start in [first + separator for first in firsts] for last in lasts]


def heading(symbol: str, output: Variable, state: str) -> str:
    """`P(Fever=yes)`: the header of a column of entries."""
    return f"{symbol}({output.name}={state})"
