"""What assumptions say about single parameters: their ranges, their order, and which ones they tie."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from symgates.algebra.relations import Relation
from symgates.algebra.terms import NUMBER, PARAMETER, TNORM, Rational, Term, parameter, uses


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

    def above(self, term: Term) -> set[Term]:
        """The parameters and numbers that a chain of assumptions puts at or above `term`."""
        return _reachable(term, self._edges[0])

    def range_of(self, term: Term) -> tuple[Rational, Rational]:
        up, down = self._edges
        if not self._has_numbers:
            return 0, 1
        floors, ceilings = ([t.value for t in _reachable(term, e) if t.op == NUMBER] for e in (down, up))
        return max([0, *floors]), min([1, *ceilings])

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


def _reachable(start: Term, edges: Mapping[Term, list[Term]]) -> set[Term]:
    seen, pending = {start}, [start]
    while pending:
        fresh = [term for term in edges.get(pending.pop(), ()) if term not in seen]
        seen.update(fresh)
        pending += fresh
    return seen
