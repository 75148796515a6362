"""Interchangeable parents. Rows that differ only in which of them take which states have one entry, renamed.

A table of 2ⁿ rows then needs about n derivations, however hard its entries are to simplify.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations_with_replacement, pairwise, product
from typing import Any

import numpy as np

from symgates.algebra.arithmetic import unordered
from symgates.algebra.graph import Graph, Nodes, Template
from symgates.algebra.sharing import share
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import LOCAL, PARAMETER, Term, fold, replaced, subterms, uses
from symgates.automaton.fold import commute
from symgates.automaton.function import Function
from symgates.derive.columns import Column, evaluate
from symgates.derive.operations import FOLD
from symgates.model.gate import Event, Model

_MOST_PARENTS = 24  # past this there is no table, and a few rows gain nothing

# of parent k with the next, given the swap of their parameters
SwapTest = Callable[[int, dict[Term, Term]], bool]


class Symmetry:
    """The parents in `runs` of interchangeable ones. `own[k]` has the parameters that parent k alone has."""

    def __init__(self, model: Model, runs: list[range], own: Sequence[list[Term]]) -> None:
        self._model, self._runs, self._classes = model, runs, [run for run in runs if len(run) > 1]
        self._own = {parent: own[parent] for members in self._classes for parent in members}
        self._seats = {
            term: (parent, place) for parent in self._own for place, term in enumerate(own[parent])
        }
        self._masks: dict[Term, int] = {}

    @property
    def fewest_kinds(self) -> int:
        """How many rows differ in more than which of the interchangeable parents take which states."""
        sizes = self._model.sizes
        return math.prod(math.comb(len(run) + sizes[run.start] - 1, len(run)) for run in self._runs)

    def examples(self) -> Iterator[tuple[int, ...]]:
        """The first row of each of those kinds."""
        sizes = self._model.sizes
        ways = (combinations_with_replacement(range(sizes[run.start]), len(run)) for run in self._runs)
        return (sum(parts, ()) for parts in product(*ways))

    def evaluate(self, plans: Sequence[Term], x: Sequence[Any]) -> list[Column]:
        """As `columns.evaluate`, from one representative of each kind of row."""
        shape = np.broadcast_shapes(*map(np.shape, x))
        rows = np.stack([np.broadcast_to(states, shape).astype(np.int16).ravel() for states in x], axis=1)
        widths = [parent.size for parent in self._model.parents]
        groups: dict[tuple[tuple[bool, ...], ...], list[Term]] = {}
        for plan in plans:
            groups.setdefault(self._speaking(plan), []).append(plan)
        graph, columns = Graph(), dict[Term, Column]()
        for speaking, group in groups.items():
            order = self._order(rows, speaking)
            codes = np.ravel_multi_index(tuple(np.take_along_axis(rows, order, axis=1).T), widths)
            distinct, kinds = np.unique(codes, return_inverse=True)
            if len(distinct) == len(rows):  # no row is a renaming of another
                columns.update(zip(group, evaluate(self._model, group, x), strict=True))
                continue
            derived = evaluate(self._model, group, np.unravel_index(distinct, widths))
            for plan, (terms, places) in zip(group, derived, strict=True):
                chosen = np.broadcast_to(places, len(distinct))[kinds]
                if not self._seats:  # tied causes have nothing to rename
                    columns[plan] = Column(terms, chosen.reshape(shape))
                    continue
                nodes = self._renamed(graph, [terms[place] for place in range(len(terms))], chosen, order)
                columns[plan] = Column(graph, nodes.reshape(shape))
        return [columns[plan] for plan in plans]

    def _renamed(self, graph: Graph, terms: list[Term], chosen: Nodes, order: Nodes) -> Nodes:
        """For each row, the term that it has `chosen`, with the parents of `order` in the places of its own."""
        templates, names = share(terms)
        leaves, bits = np.zeros((order.shape[1], max(map(len, self._own.values()))), np.intp), 1 << order
        for parent, own in self._own.items():
            leaves[parent, : len(own)] = graph.nodes(own)
        made: dict[Term, dict[int, int]] = {}

        def instances(term: Term, rows: Nodes) -> list[int]:
            """A set of parents fixes an instance, since those that bring parameters keep their order."""
            mask, known = self._mask(term), made.setdefault(term, {})
            sets = (bits[rows] @ [mask >> parent & 1 for parent in range(order.shape[1])]).tolist()
            if fresh := sorted(set(sets).difference(known)):
                parts = [term, *(arg for part in subterms(term.args, names) for arg in (part, *part.args))]
                gaps = [part for part in dict.fromkeys([*parts, *term.args]) if part in self._seats]
                named = [part for part in dict.fromkeys([*parts[1:], *term.args]) if part in names]
                example = dict(zip(sets, rows.tolist(), strict=True))
                examples = np.array(list(map(example.__getitem__, fresh)))
                parents, places = np.array([self._seats[gap] for gap in gaps], np.intp).reshape(-1, 2).T
                args = leaves[order[examples][:, parents], places].T
                if named:
                    args = np.vstack([args, np.invert([instances(part, examples) for part in named])])
                nodes = graph.filled(Template(term, (*gaps, *named)), args)
                known.update(zip(fresh, nodes.tolist(), strict=True))
            return list(map(known.__getitem__, sets))

        nodes, by_template = np.empty(len(chosen), np.intp), np.argsort(chosen)
        ends = np.searchsorted(chosen[by_template], np.arange(1, len(templates)))
        for template, rows in zip(templates, np.split(by_template, ends), strict=True):
            nodes[rows] = instances(template, rows)
        return nodes

    def _mask(self, term: Term) -> int:
        """The bits of the parents whose own parameters stand in `term`."""

        def visit(term: Term, inner: list[int]) -> int:
            mask = 1 << self._seats[term][0] if term in self._seats else 0
            for bits in inner:
                mask |= bits
            return mask

        return fold(term, visit, self._masks)

    def _speaking(self, plan: Term) -> tuple[tuple[bool, ...], ...]:
        """For each class, the states in which a parent brings parameters of its own into the plan."""
        events = [node.value for node in subterms([plan]) if node.op == LOCAL]
        found, is_open = [], uses(FOLD, plan)
        for members in self._classes:
            shapes = {event._replace(latent=members[0]) for event in events if event.latent in members}
            if is_open:  # any weight may come in
                shapes = {Event(members[0], (z,)) for z in range(len(self._model.latents[members[0]].values))}
            rows = range(len(self._model.latents[members[0]].rows))
            weights = [[plan, *(self._model.weight(event, row) for event in shapes)] for row in rows]
            # a formula may name them itself
            found.append(tuple(any(map(self._mask, own)) for own in weights))
        return tuple(found)

    def _order(self, rows: Any, speaking: Sequence[Sequence[bool]]) -> Nodes:
        """For each row, the parent that comes to each place of its representative. Silent ones go first."""
        order = np.tile(np.arange(rows.shape[1]), (len(rows), 1))
        for members, flags in zip(self._classes, speaking, strict=True):
            ranks = np.where(flags, len(flags), np.arange(len(flags)))
            part = slice(members.start, members.stop)
            # NumPy sorts many short rows sooner than it gives their order
            order[:, part] = (
                np.sort(ranks[rows[:, part]] * _MOST_PARENTS + order[0, part], axis=1) % _MOST_PARENTS
            )
        return order


def symmetry_of(model: Model) -> Symmetry | None:
    """None unless swapping some neighbours, with their parameters, leaves the whole gate as it is."""
    size = len(model.parents)
    if size > _MOST_PARENTS or model.row_count >= 2**62:
        return None
    if [latent.parent for latent in model.latents[:size]] != list(range(size)):
        return None
    tables = [[term for term in subterms(latent.weights) if term.op == PARAMETER] for latent in model.latents]
    owners = Counter(term for table in tables for term in table)
    own = [[term for term in table if owners[term] == 1] for table in tables]
    plain = Algebra(model.calculus)
    assumed = {relation.map(plain.rebuild) for relation in model.algebra.assumptions}
    is_alike = _alike_in_formula(model) if model.function is None else _alike_in(model.function)

    def is_swappable(k: int) -> bool:
        if len(own[k]) != len(own[k + 1]):
            return False
        swap = dict(zip(own[k] + own[k + 1], own[k + 1] + own[k], strict=True))
        first, second = (
            [[plain.rebuild(weight, change) for weight in row] for row in model.latents[place].rows]
            for place, change in ((k, swap), (k + 1, {}))
        )
        swapped = {relation.map(lambda side: plain.rebuild(side, swap)) for relation in assumed}
        return first == second and swapped == assumed and is_alike(k, swap)

    runs = [range(1)]
    for k in range(size - 1):
        runs[-1:] = [range(runs[-1].start, k + 2)] if is_swappable(k) else [runs[-1], range(k + 1, k + 2)]
    if size - len(runs) < max(1, size // 3):
        return None  # a pair or two save fewer derivations than renaming costs
    return Symmetry(model, runs, own)


def _alike_in(function: Function) -> SwapTest:
    pairs = {(first.latent, second.latent): (first, second) for first, second in pairwise(function.layers)}
    return lambda k, _: (k, k + 1) in pairs and commute(*pairs[k, k + 1])


def _alike_in_formula(model: Model) -> SwapTest:
    """The swap may only reorder its sums, products, maxima and minima."""
    formula = list(map(unordered, model.formula or ()))
    events = [term.value for term in subterms(formula) if term.op == LOCAL]

    def is_alike(k: int, swap: dict[Term, Term]) -> bool:
        indicator = len(model.latents) + k
        places = {k: k + 1, k + 1: k, indicator: indicator + 1, indicator + 1: indicator}
        moved = {own.term(): own._replace(latent=places.get(own.latent, own.latent)).term() for own in events}
        return all(unordered(replaced(term, swap | moved)) is term for term in formula)

    return is_alike
