"""The texts of a graph's nodes, a batch at a time. The printer spells each leaf and each operator once."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache, partial
from itertools import pairwise, repeat
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from symgates.algebra.graph import DIFFERENCE, Graph, Nodes, Template
from symgates.algebra.numbers import Numbers
from symgates.algebra.printer import Printer, Spelling, decimal_texts
from symgates.algebra.sharing import free_stem, share
from symgates.algebra.terms import (
    MAX,
    MIN,
    NUMBER,
    PARAMETER,
    PRODUCT,
    QUOTIENT,
    SUM,
    TNORM,
    Term,
    make,
    parameter,
)

_ATOM, _OTHER, _GAP = "atom", "other", "gap"
_KINDS = (_ATOM, _OTHER, SUM, PRODUCT, TNORM, MAX, MIN)
_A, _B = parameter("a"), parameter("b")
_BLOCK = 1_500_000  # the total size of the nodes that are asked for at once
_REMEMBERED = 4 * _BLOCK


def blocks(sizes: Nodes) -> list[slice]:
    """Runs of items with these sizes, each of which is printed in little memory."""
    totals = np.cumsum(sizes + 10)
    ends = np.searchsorted(totals, np.arange(_BLOCK, totals.max(initial=0), _BLOCK)).tolist()
    return [slice(*pair) for pair in pairwise([0, *ends, len(sizes)]) if pair[0] < pair[1]]


class NodeTexts:
    """Prints the nodes that `roots` lead to, on demand. `taken` are the names that a subexpression may not get.

    A node's text is kept without the `max(…)` around it, so that a longer maximum can go on with its operands.
    Few texts are kept at a time, so a node has a *slot* for its own, or 0. That of ~k holds the name of node k.
    """

    def __init__(
        self, graph: Graph, roots: Sequence[Nodes], spelling: Spelling, taken: Iterable[str]
    ) -> None:
        self._graph, self._spelling = graph, spelling
        self._slots = np.zeros(2 * len(graph), np.int32)
        self._remembered, self._has_operands = 0, any(len(batch.args) for batch in graph.batches)
        used = self._missing(roots, through_names=True)
        (self.named,) = used[: len(graph) - 1 : -1].nonzero()
        leaves = {node: term for term, node in graph.leaves.items() if used[node]}
        terms, names = share(list(leaves.values()))
        self._leaves = dict(zip(leaves, terms, strict=True))
        count = len(names) + len(self.named)
        self.stem = free_stem(taken) if count else ""
        stem = spelling.leaf(parameter(self.stem)) if count else ""
        spelled = list(map(spelling.numbered.format, repeat(stem), range(1, count + 1)))
        self._names = dict(zip(names, spelled, strict=False))
        self._texts = np.fromiter(["", *spelled[len(names) :]], object)
        self._kinds, self._filled = np.zeros(len(self._texts), np.int8), len(self._texts)
        self._slots[~self.named] = np.arange(1, self._filled)
        self._printer = Printer(spelling, self._names)
        self._pieces = cache(partial(_pieces, spelling))

    def __getitem__(self, nodes: Nodes) -> list[str]:
        if not self._slots[nodes].all():
            self._fill(nodes)
        return self._within(None, nodes)

    def _fill(self, nodes: Nodes) -> None:
        if self._remembered > (_REMEMBERED if self._has_operands else _BLOCK // 2):  # terms take more room
            self._forget()
        missing = self._missing([nodes], through_names=False)
        wanted = np.flatnonzero(missing)
        self._remembered += self._graph.sizes[wanted].sum()
        self._make_room(wanted)
        self._print_leaves(wanted[self._graph.is_leaf[wanted]].tolist())
        for start, form, args in self._graph.batches:
            if not len(places := missing[start : start + args.shape[1]].nonzero()[0]):
                continue
            slots = slice(first := self._slots[start + places[0]], first + len(places))
            if isinstance(form, Numbers):
                self._texts[slots] = self._numbers(form, places)
            else:
                self._print(form, args[:, places], slots)

    def _make_room(self, nodes: Nodes) -> None:
        self._slots[nodes] = np.arange(self._filled, end := self._filled + len(nodes))
        if end > len(self._texts):
            self._texts, self._kinds = (
                np.append(own, np.zeros(end, own.dtype)) for own in (self._texts, self._kinds)
            )
        self._kinds[self._filled : end], self._filled = 0, end

    @property
    def has_names(self) -> bool:
        return bool(self._names or len(self.named))

    def definitions(self) -> Iterator[tuple[list[str], list[str]]]:
        """Blocks of names, and of what they stand for. Each comes before its first use."""
        if self._names:
            yield list(self._names.values()), list(map(self._printer.definition, self._names))
        yield from self.paired(self._texts[1 : 1 + len(self.named)].tolist(), self.named)

    def paired(self, names: list[str], nodes: Nodes) -> Iterator[tuple[list[str], list[str]]]:
        return ((names[block], self[nodes[block]]) for block in blocks(self._graph.sizes[nodes]))

    def _forget(self) -> None:
        self._filled, self._remembered = 1 + len(self.named), 0
        self._texts[self._filled :], self._slots[: len(self._graph)] = None, 0
        self._printer.clear()
        self._printer = Printer(self._spelling, self._names)

    def _missing(self, roots: Sequence[Nodes], through_names: bool) -> NDArray[np.bool_]:
        """Flags for the nodes without a text that the roots need."""
        needed, size = np.zeros(len(self._slots), bool), len(self._graph)
        known = self._slots[:size] > 0
        for nodes in roots:
            needed[nodes] = True
        for start, _, args in reversed(self._graph.batches):
            part = slice(start, start + args.shape[1])
            if through_names:
                needed[part] |= needed[: size - 1 : -1][part]
            needed[args[:, (needed[part] > known[part]).nonzero()[0]]] = True
        if through_names:
            needed[:size] |= needed[: size - 1 : -1]
        return needed if through_names else needed[:size] > known

    def _print_leaves(self, nodes: list[int]) -> None:
        terms, printer = [self._leaves[node] for node in nodes], self._printer
        if not self._has_operands:
            self._texts[self._slots[nodes]] = list(map(printer.__getitem__, terms))
            return
        for slot, term in zip(self._slots[nodes].tolist(), terms, strict=True):
            kind = self._kind(term)
            self._kinds[slot] = _KINDS.index(kind)
            parts = term.args if kind in (MAX, MIN) else [term]
            self._texts[slot] = (self._frame(kind)[1] if parts[1:] else "").join(
                map(printer.__getitem__, parts)
            )

    def _numbers(self, numbers: Numbers, places: Nodes) -> list[str]:
        tops, bottom, spelling = numbers.numerators(places).tolist(), numbers.denominator, self._spelling
        if decimals := decimal_texts(tops, bottom):
            return list(map(spelling.decimal, decimals))
        return [spelling.number(Fraction(top, bottom)) for top in tops]

    def _kind(self, term: Term) -> str:
        if term.op == PARAMETER or term in self._names:
            return _ATOM
        if term.op == NUMBER:
            return _ATOM if self._printer.grouped(term, (SUM, QUOTIENT)) == self._printer[term] else _OTHER
        return term.op if term.op in _KINDS else _OTHER

    def _print(self, form: str | Template, args: Nodes, slots: slice) -> None:
        count = args.shape[1]
        if isinstance(form, Template):
            texts = self._within(_GAP, args.ravel())
            operands = {gap: texts[k * count : (k + 1) * count] for k, gap in enumerate(form.gaps)}
            kind, sign, pieces = _OTHER, "", self._pieces(form)
            streams = [operands[piece] if isinstance(piece, Term) else [piece] * count for piece in pieces]
        else:
            kind, sign = SUM if form == DIFFERENCE else form, self._frame(form)[1]
            streams = [self._within(kind, args[0]), self._within(form, args[1])]
        self._texts[slots] = np.fromiter(map(sign.join, zip(*streams, strict=True)), object, count)
        self._kinds[slots] = _KINDS.index(kind)

    def _within(self, op: str | None, nodes: Nodes) -> list[str]:
        """The nodes as operands of `op`: in their call or their brackets, unless they go on with `op` itself."""
        slots = self._slots.take(nodes).astype(np.intp)
        texts, kinds = self._texts[slots], self._kinds[slots]
        for kind in np.bincount(kinds)[1:].nonzero()[0].tolist():
            if ends := self._ends(op, _KINDS[kind + 1]):
                (chosen,) = (kinds == kind + 1).nonzero()
                texts[chosen] = np.fromiter(
                    map(str.join, texts[chosen].tolist(), repeat(tuple(ends))), object, len(chosen)
                )
        return cast(list[str], texts.tolist())

    def _ends(self, op: str | None, kind: str) -> Sequence[str]:
        if kind in (MAX, MIN):
            return () if kind == op else self._frame(kind)[::2]
        binds = op in (PRODUCT, TNORM) and kind != op
        is_loose = binds or (kind in (SUM, _OTHER) and op not in (None, MAX, MIN, kind))
        return self._spelling.group.split("{}") if is_loose else ()

    def _frame(self, op: str) -> list[Any]:
        """What stands before, between and after two operands."""
        term = make(SUM, (_A, _B), 1) if op == DIFFERENCE else make(op, (_A, _B), 2 if op == SUM else None)
        return self._pieces(Template(term, (_A, _B)))[::2]


def _pieces(spelling: Spelling, template: Template) -> list[str | Term]:
    """The printer's text, with the gaps between its pieces. A gap counts as a name with a subscript."""
    text = Printer(spelling, {gap: f"\0{k}_\0" for k, gap in enumerate(template.gaps)})[template.term]
    return [template.gaps[int(piece[:-1])] if k % 2 else piece for k, piece in enumerate(text.split("\0"))]
