"""What assumptions say about single parameters: their ranges, their order, and which ones they tie."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, reduce
from typing import TypeVar

from symgates.algebra.relations import Relation
from symgates.algebra.terms import NUMBER, PARAMETER, TNORM, Rational, Term, parameter, uses

Value = TypeVar("Value")


class Assumptions:
    """Relations that hold on top of 0 ≤ parameter ≤ 1."""

    def __init__(self, relations: Iterable[Relation] = ()) -> None:
        self.relations = tuple(dict.fromkeys(relations))

    def __iter__(self) -> Iterator[Relation]:
        return iter(self.relations)

    def __len__(self) -> int:
        return len(self.relations)

    def about(self, names: Iterable[str]) -> list[Relation]:
        """The relations that bear on the parameters `names`, directly or through other parameters."""
        return [relation for cluster in self.clusters_about(names) for relation in cluster]

    def clusters_about(self, names: Iterable[str]) -> list[list[Relation]]:
        places = {self._cluster_of[name] for name in names if name in self._cluster_of}
        return [self.clusters[place] for place in sorted(places)]

    def cluster(self, name: str) -> int | None:
        """The place in `clusters` of the relations that bear on a parameter."""
        return self._cluster_of.get(name)

    def is_simple(self, name: str) -> bool:
        """Whether all that bears on a parameter is an order between parameters and numbers."""
        return self.cluster(name) not in self._involved

    def beside(self, name: str) -> list[str]:
        """A parameter, and those that stand in a relation with it."""
        return [name, *(other for names in self._mentions.get(name, ()) for other in names if other != name)]

    def among(self, names: Sequence[str]) -> list[Relation]:
        """The relations that have no other parameters than these."""
        found = (pair for name in names for pair in self._filed.get(name, ()))
        return [relation for relation, own in found if set(own).issubset(names)]

    @property
    def are_simple(self) -> bool:
        return not self._involved

    def upwards(
        self, own: Callable[[Term], Value], join: Callable[[Value, Value], Value]
    ) -> Mapping[Term, Value]:
        """For each term, the `join` over the parameters and numbers that a chain of assumptions puts at or above it."""
        return _Closure(self._edges[0], own, join)

    def range_of(self, term: Term) -> tuple[Rational, Rational]:
        floors, ceilings = self._ranges
        return (floors[term], ceilings[term]) if self._has_numbers else (0, 1)

    @cached_property
    def _ranges(self) -> tuple[Mapping[Term, Rational], Mapping[Term, Rational]]:
        up, down = self._edges
        return (
            _Closure(down, lambda term: max(0, term.value) if term.op == NUMBER else 0, max),
            _Closure(up, lambda term: min(1, term.value) if term.op == NUMBER else 1, min),
        )

    @cached_property
    def _mentions(self) -> dict[str, list[list[str]]]:
        """For each parameter, the parameters of each relation that it stands in."""
        found = defaultdict(list)
        for relation in self.relations:
            for name in (names := relation.parameters()):
                found[name].append(names)
        return found

    @cached_property
    def _filed(self) -> dict[str, list[tuple[Relation, list[str]]]]:
        """Each relation under its rarest parameter."""
        found = defaultdict(list)
        for relation in self.relations:
            if names := relation.parameters():
                found[min(names, key=lambda name: len(self._mentions[name]))].append((relation, names))
        return found

    @cached_property
    def clusters(self) -> list[list[Relation]]:
        """The relations, grouped so that no two groups share a parameter."""
        links: dict[Term, list[Term]] = defaultdict(list)
        leads = []
        for relation in self.relations:
            lead, *others = [parameter(name) for name in relation.parameters()] or [relation.left]
            leads.append(lead)
            for other in others:
                links[lead].append(other)
                links[other].append(lead)
        group_of: dict[Term, list[Relation]] = {}
        groups: list[list[Relation]] = []
        for lead, relation in zip(leads, self.relations, strict=True):
            if lead not in group_of:
                groups.append([])
                group_of.update(dict.fromkeys(_reachable(lead, links), groups[-1]))
            group_of[lead].append(relation)
        return groups

    @cached_property
    def on_tnorm(self) -> list[Relation]:
        """The clusters in which an abstract t-norm stands. They share it, though they share no parameter."""
        sides = ([side for left, _, right in cluster for side in (left, right)] for cluster in self.clusters)
        return [
            relation
            for cluster, own in zip(self.clusters, sides, strict=True)
            if uses(TNORM, *own)
            for relation in cluster
        ]

    @cached_property
    def _cluster_of(self) -> dict[str, int]:
        groups = enumerate(self.clusters)
        return {
            name: place for place, group in groups for relation in group for name in relation.parameters()
        }

    @cached_property
    def _involved(self) -> set[int]:
        groups = enumerate(self.clusters)
        return {
            place
            for place, group in groups
            if any(relation.left.args or relation.right.args for relation in group)
        }

    @cached_property
    def _has_numbers(self) -> bool:
        return any(NUMBER in (relation.left.op, relation.right.op) for relation in self.relations)

    @cached_property
    def _edges(self) -> tuple[dict[Term, list[Term]], dict[Term, list[Term]]]:
        up: dict[Term, list[Term]] = defaultdict(list)
        down: dict[Term, list[Term]] = defaultdict(list)
        for low, op, high in map(Relation.ascending, self.relations):
            if op != "!=" and {low.op, high.op} <= {NUMBER, PARAMETER}:
                for a, b in [(low, high), (high, low)] if op == "==" else [(low, high)]:
                    up[a].append(b)
                    down[b].append(a)
        return up, down


class _Closure(dict[Term, Value]):
    """For each term, the `join` of the `own` values of all that its edges lead to. Joining twice changes nothing."""

    def __init__(
        self,
        edges: Mapping[Term, list[Term]],
        own: Callable[[Term], Value],
        join: Callable[[Value, Value], Value],
    ) -> None:
        self._edges, self._own, self._join = edges, own, join

    def __missing__(self, start: Term) -> Value:
        """The furthest first, so that the walk from a nearer term stops at them."""
        for term in reversed(_reachable(start, self._edges, self)):
            reached = _reachable(term, self._edges, self)
            self[term] = reduce(self._join, [self[own] if own in self else self._own(own) for own in reached])
        return self[start]


def _reachable(start: Term, edges: Mapping[Term, list[Term]], ends: Container[Term] = ()) -> list[Term]:
    """The nearest first. The walk does not go on from the `ends`."""
    found, seen = [start], {start}
    for term in found:
        fresh = [
            after for after in dict.fromkeys(() if term in ends else edges.get(term, ())) if after not in seen
        ]
        seen.update(fresh)
        found += fresh
    return found
