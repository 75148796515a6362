"""Terms in bulk: a graph whose nodes are numbers, so that NumPy makes a whole column of them in one step."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from symgates.algebra.arithmetic import linear, multiply, product
from symgates.algebra.numbers import Numbers
from symgates.algebra.sharing import WRITTEN_OUT
from symgates.algebra.terms import (
    MAX,
    MIN,
    ONE,
    PARAMETER_SIZE,
    PRODUCT,
    SUM,
    TNORM,
    ZERO,
    Term,
    fold,
    joined,
    make,
    merged,
    number,
    subterms,
)

Nodes = NDArray[np.integer]

ZERO_NODE, ONE_NODE = 0, 1
DIFFERENCE = "difference"

_WORTH_A_NAME = 64  # a product with a factor for each of 16 parents is still written out
_BITS_IN_A_SIZE = 16  # five digits take as much room as a unit of a term's size
_LONGEST_FLAT = 32  # operands; copying more into each longer product would take quadratic time


class Template(NamedTuple):
    """A term in which other terms take the places of the `gaps`. Products may fill only those that are summands."""

    term: Term
    gaps: tuple[Term, ...]


class Batch(NamedTuple):
    """The nodes from `start` on: numbers, or uses of one operator or template. `args` has a row for each operand.

    An operand ~k is the node k, which the text refers to by a name.
    """

    start: int
    form: str | Template | Numbers
    args: Nodes


class Notes:
    """A number for each node of a growing graph, which is 0 until it is set."""

    def __init__(self, graph: "Graph", dtype: type[np.generic]) -> None:
        self._graph, self._numbers = graph, np.zeros(1024, dtype)

    def __getitem__(self, nodes: Nodes) -> NDArray[Any]:
        return self._grown()[nodes]

    def __setitem__(self, nodes: Nodes, numbers: ArrayLike) -> None:
        self._grown()[nodes] = numbers

    def _grown(self) -> NDArray[Any]:
        if len(self._numbers) < len(self._graph):
            # Zeros take no memory until they are set.
            grown = np.zeros(2 * len(self._graph), self._numbers.dtype)
            grown[: len(self._numbers)], self._numbers = self._numbers, grown
        return self._numbers


class Graph(Sequence[Term]):
    """`graph[k]` is the term of node k. It is built only when asked for, and printing does without it."""

    def __init__(self) -> None:
        self._worth_a_name = _WORTH_A_NAME
        self.leaves: dict[Term, int] = {}
        self.batches: list[Batch] = []
        self._terms: dict[int, Term] = {}
        self._count = 0
        self.sizes = Notes(self, np.int32)  # as written, with names for some parts
        self.is_leaf = Notes(self, np.bool_)
        self.nodes([ZERO, ONE])

    def __len__(self) -> int:
        return self._count

    def nodes(self, terms: Iterable[Term]) -> Nodes:
        """The leaf of each term."""
        if isinstance(terms, Numbers):
            sizes = np.full(len(terms), 1 + terms.denominator.bit_length() // _BITS_IN_A_SIZE)
            return self._batch(terms, np.empty((0, len(terms)), np.intp), sizes)
        terms = list(terms)
        if fresh := [term for term in dict.fromkeys(terms) if term not in self.leaves]:
            nodes = self._fresh([min(term.size, 2 * WRITTEN_OUT) for term in fresh])
            self.is_leaf[nodes] = True
            self.leaves.update(zip(fresh, nodes.tolist(), strict=True))
            self._terms.update(zip(nodes.tolist(), fresh, strict=True))
        return np.fromiter(map(self.leaves.__getitem__, terms), np.intp, len(terms))

    def parts(self) -> Iterator[Term]:
        """The subterms of its leaves and templates."""
        templates = (form.term for _, form, _ in self.batches if isinstance(form, Template))
        # a fraction over the same denominator stands for all of a batch of numbers
        units = (
            number(Fraction(1, form.denominator)) for _, form, _ in self.batches if isinstance(form, Numbers)
        )
        return subterms([*self.leaves, *templates, *units])

    @contextmanager
    def flat(self) -> Iterator[None]:
        """For nodes that seldom share operands, so that only those too long to write out get names."""
        self._worth_a_name = WRITTEN_OUT
        yield
        self._worth_a_name = _WORTH_A_NAME

    def applied(self, op: str, first: Nodes, second: Nodes) -> Nodes:
        """A node for each pair, with nothing simplified. It refers to a large operand by name."""
        args = np.array([first, second])
        sizes = self.sizes[args]
        if (named := sizes > self._worth_a_name).any():
            args, sizes = np.where(named, ~args, args), np.where(named, PARAMETER_SIZE, sizes)
        return self._batch(op, args, sizes[0] + sizes[1])

    def gets_a_name(self, nodes: Nodes) -> NDArray[np.bool_]:
        """Whether each is too large to be written out as an operand."""
        return self.sizes[nodes] > self._worth_a_name

    def filled(self, template: Template, args: Nodes) -> Nodes:
        """An instance of the template for each column of `args`."""
        size = fold(
            template.term, lambda term, inner: sum(inner) or term.size, dict.fromkeys(template.gaps, 0)
        )
        sizes = np.where(args < 0, PARAMETER_SIZE, self.sizes[np.maximum(args, 0)])
        return self._batch(template, args, min(size, WRITTEN_OUT) + sizes.sum(axis=0))

    def _batch(self, form: str | Template | Numbers, args: Nodes, sizes: Nodes) -> Nodes:
        if len(sizes):
            self.batches.append(Batch(self._count, form, args.astype(np.int32)))
        return self._fresh(sizes)

    def _fresh(self, sizes: Sequence[int] | Nodes) -> Nodes:
        nodes = np.arange(self._count, self._count + len(sizes))
        self._count += len(sizes)
        self.sizes[nodes] = sizes
        return nodes

    def __getitem__(self, node: int) -> Term:  # type: ignore[override]
        terms, pending = self._terms, [range(self._count)[node]]
        while pending:
            if pending[-1] in terms:
                pending.pop()
                continue
            start, form, args = self.batches[bisect_right(self.batches, pending[-1], key=_start) - 1]
            inner = [max(arg, ~arg) for arg in args[:, pending[-1] - start].tolist()]
            if missing := [operand for operand in inner if operand not in terms]:
                pending += missing
            elif isinstance(form, Numbers):
                terms[pending[-1]] = form[pending[-1] - start]
            else:
                terms[pending.pop()] = built(form, [terms[operand] for operand in inner])
        return terms[int(node)]


def _start(batch: Batch) -> int:
    return batch.start


def built(form: str | Template, args: Sequence[Term]) -> Term:
    """The term of a node: in natural order, and flat unless it is long."""
    if isinstance(form, Template):
        return fold(form.term, _in_order, dict(zip(form.gaps, args, strict=True)))
    op, sign = (SUM, -1) if form == DIFFERENCE else (form, 1)
    if any(arg.op == op and len(arg.args) >= _LONGEST_FLAT for arg in args):
        return make(op, tuple(args), (2 if sign > 0 else 1) if op == SUM else None)
    if op == SUM:
        return linear([(1, args[0]), (sign, args[1])])
    return multiply(*args) if op == PRODUCT else merged(op, *args)


def _in_order(term: Term, args: list[Any]) -> Term:
    """`term` over other arguments, which come to stand in their natural order."""
    if term.op == SUM:
        return linear([(1 if place < term.value else -1, arg) for place, arg in enumerate(args)])
    if term.op == PRODUCT:
        return product(args)
    return joined(term.op, args) if term.op in (MAX, MIN, TNORM) else make(term.op, tuple(args), term.value)
