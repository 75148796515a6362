"""Entries that are renamings of a few templates: each template is printed once, with gaps for the names."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import repeat
from typing import Any

import numpy as np

from symgates import limits
from symgates.algebra.printer import Printer, Spelling
from symgates.algebra.terms import Term, parameter
from symgates.derive.symmetry import Renamed
from symgates.errors import LimitError
from symgates.progress import tracked

_GAP = re.compile("\0([0-9]+)\1[^\2]*\2")  # it holds one of the names, since a spelling may look at them


def require_writable(characters: int) -> None:
    if characters > limits.TABLE_CHARACTERS:
        raise LimitError(
            f"the table would take more than {limits.TABLE_CHARACTERS:,} characters. "
            "Use `entry` for single entries."
        )


def print_renamed(
    columns: Sequence[Renamed],
    templates: Sequence[Sequence[Term]],
    names: dict[Term, str],
    spelling: Spelling,
) -> tuple[list[list[str]], list[tuple[str, str]]]:
    """The text of each column's entries, and the named subexpressions. `names` are those of the `templates`."""
    forms = _Forms(columns[0], names, spelling)
    jobs = [
        (k, forms.pieces(template), template, masks)
        for k, (column, own) in enumerate(zip(columns, templates, strict=True))
        for template, masks in zip(own, column.targets(), strict=True)
    ]
    where = forms.define([job[1:] for job in jobs])
    texts: list[list[str]] = [[] for _ in columns]
    for k, pieces, template, masks in tracked(jobs, "printing"):
        texts[k] += forms.filled(pieces, template, masks)
    return texts, where


class _Forms:
    """An instance of a term is a bit mask of the parents that take the places of its own, in their order."""

    def __init__(self, column: Renamed, names: dict[Term, str], spelling: Spelling) -> None:
        self._symmetry = symmetry = column.symmetry
        self._names, self._spelling = names, spelling
        self._gaps = [*symmetry.seat, *names]
        marked = {term: spelling.leaf(parameter(names.get(term, term.value))) for term in self._gaps}
        marked = {term: f"\0{k}\1{text}\2" for k, (term, text) in enumerate(marked.items())}
        leaves = replace(spelling, leaf=lambda term: marked.get(term) or spelling.leaf(term))
        self._printer = Printer(leaves, {term: marked[term] for term in names})
        self._spelled = np.empty((max(symmetry.own) + 1, max(map(len, symmetry.own.values()))), dtype=object)
        for term, seat in symmetry.seat.items():
            self._spelled[seat] = spelling.leaf(term)
        self._instances: dict[Term, tuple[Any, Any]] = {}  # of each named term: its masks, and their names
        self._characters = 0

    def pieces(self, term: Term, defining: bool = False) -> list[Any]:
        """The text of `term`, with the parameter or named term of each gap in its place."""
        pieces: list[Any] = _GAP.split(self._printer.definition(term) if defining else self._printer[term])
        pieces[1::2] = [self._gaps[int(number)] for number in pieces[1::2]]
        return pieces

    def define(self, entries: list[Any]) -> list[tuple[str, str]]:
        """Name and print each instance of a named term that the entries use, or that those use in turn."""
        needed: dict[Term, list[Any]] = {term: [] for term in self._names}

        def request(pieces: list[Any], term: Term, masks: Any) -> None:
            if named := needed.keys() & pieces[1::2]:
                parents = self._parents(term, masks)
                for inner in named:
                    needed[inner].append(np.unique(self._masks(inner, parents, len(masks))))

        for entry in entries:
            request(*entry)
        jobs = []
        for term in reversed(self._names):
            jobs.append((self.pieces(term, defining=True), term, np.unique(np.concatenate(needed[term]))))
            request(*jobs[-1])
        where: list[tuple[str, str]] = []
        for pieces, term, masks in reversed(jobs):
            stem, first = self._names[term].rstrip("0123456789"), len(where) + 1
            head, tail = self._spelling.leaf(parameter(f"{stem}7")).split("7")
            names = [f"{head}{number}{tail}" for number in range(first, first + len(masks))]
            self._instances[term] = masks, np.array(names, dtype=object)
            where += zip(names, self.filled(pieces, term, masks), strict=True)
        return where

    def filled(self, pieces: list[Any], term: Term, masks: Any) -> list[str]:
        """The text of each instance."""
        if len(pieces) == 1:
            return pieces * len(masks)
        self._characters += len(masks) * (sum(map(len, pieces[::2])) + len(pieces))
        require_writable(self._characters)
        parents, fillers = self._parents(term, masks), {}
        for gap in set(pieces[1::2]):
            if gap in self._names:
                known, names = self._instances[gap]
                fillers[gap] = names[np.searchsorted(known, self._masks(gap, parents, len(masks)))].tolist()
            else:
                parent, place = self._symmetry.seat[gap]
                fillers[gap] = self._spelled[parents[parent], place].tolist()
        streams = [fillers[piece] if k % 2 else repeat(piece) for k, piece in enumerate(pieces)]
        return list(map("".join, zip(*streams, strict=False)))

    def _parents(self, term: Term, masks: Any) -> dict[int, Any]:
        """For each of the term's own parents, the one that takes its place in each instance."""
        own = self._symmetry.parents_in(term)
        _, bits = np.nonzero(masks[:, None] >> np.arange(len(self._spelled)) & 1)
        return dict(zip(own, bits.reshape(len(masks), len(own)).T, strict=True))

    def _masks(self, inner: Term, parents: dict[int, Any], count: int) -> Any:
        return sum((1 << parents[it] for it in self._symmetry.parents_in(inner)), np.zeros(count, dtype=int))
