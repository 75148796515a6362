"""Simple exact values that respect the assumptions. They can refute a claim, and never prove one."""

import random
from collections.abc import Iterable, Iterator
from fractions import Fraction

from symgates.algebra.assumptions import Assumptions
from symgates.algebra.calculi import TNORMS
from symgates.algebra.names import natural_key
from symgates.algebra.printer import number_text
from symgates.algebra.relations import Point, Relation
from symgates.algebra.terms import PARAMETER, Rational

Values = dict[str, Rational]

SIMPLE: tuple[Rational, ...] = (Fraction(1, 2), Fraction(1, 4), Fraction(3, 4))
_TENTHS = tuple(Fraction(k, 10) for k in range(1, 10))
_INSIDE = (_TENTHS, (*SIMPLE, 0, 1), _TENTHS[5:], tuple(Fraction(k, 100) for k in range(101)), _TENTHS[:3])
_CORNERS = ((1,), (0,), (0, 1))  # where a long product is not small
_POOLS: tuple[tuple[Rational, ...], ...] = (*_INSIDE, *_CORNERS)
ONE_OF_EACH = len(_POOLS)  # tries


def point_text(point: Point) -> str:
    return ", ".join(f"{name} = {number_text(value)}" for name, value in point.items())


def involved(names: Iterable[str], assumptions: Assumptions) -> list[str]:
    """`names`, and every parameter that assumptions tie to them, in natural order."""
    own = list(names)
    tied = [name for relation in assumptions.about(own) for name in relation.parameters()]
    return sorted({*own, *tied}, key=natural_key)


def sample_points(
    names: list[str], assumptions: Assumptions, tries: int, tnorm: str = "min"
) -> Iterator[Values]:
    """Points from a fixed seed, so that a counterexample is the same on every run. Some tries yield none."""
    generator = random.Random(0)
    clusters = assumptions.clusters_about(names)
    for attempt in range(tries):
        pool = _POOLS[attempt % len(_POOLS)]
        point: Values = {name: generator.choice(pool) for name in names}
        if all(_repaired(point, cluster, generator, tnorm) for cluster in clusters):
            yield point


def _repaired(point: Values, relations: list[Relation], generator: random.Random, tnorm: str) -> bool:
    for _ in range(12):
        broken = [relation for relation in relations if not relation.holds_at(point, TNORMS[tnorm])]
        if not broken:
            return True
        for low, op, high in map(Relation.ascending, broken):
            if low.op == high.op == PARAMETER and point[low.value] > point[high.value] and op != "==":
                point[low.value], point[high.value] = point[high.value], point[low.value]
            else:
                point |= {name: generator.choice(_TENTHS) for name in Relation(low, op, high).parameters()}
    return False


def some_point(names: Iterable[str], assumptions: Assumptions, tnorm: str = "min") -> Values | None:
    """Any values for `names` that the assumptions allow."""
    everyone = involved(names, assumptions)
    if (point := next(sample_points(everyone, assumptions, 10, tnorm), None)) is not None:
        return point
    from symgates.algebra.solver import Problem

    relations = assumptions.about(everyone)
    found = Problem(relations).solve()
    if isinstance(found, str):
        return None
    point = dict.fromkeys(everyone, SIMPLE[0]) | found
    return point if all(relation.holds_at(point, TNORMS[tnorm]) for relation in relations) else None
