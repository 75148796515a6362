"""The strongest symbolic baseline: a SymEngine fold over the parents.

It adds one parent at a time, shares the prefixes of rows, simplifies nothing of its own accord, and prints
every entry. It is given the accumulator (`start`, `step`, `finish`) that symgates has to find for itself.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import symengine as se


class Fold(NamedTuple):
    start: Hashable
    step: Callable[[Any, int], Hashable]
    finish: Callable[[Any], int] = int


def _add(*terms: Any) -> Any:
    return sum(terms[1:], terms[0])  # three times quicker than symengine.Add


def _times(calculus: str) -> Callable[[Any, Any], Any]:
    if calculus == "max-min":
        return se.Min
    if calculus == "max-lukasiewicz":
        return lambda a, b: se.Max(0, a + b - 1)
    return lambda a, b: a * b


def table_text(tables: Sequence[Sequence[Sequence[Any]]], fold: Fold, size: int, calculus: str) -> str:
    """`tables[i][x]` is the row of parent i in state x, in SymEngine expressions."""
    plus, times = _add if calculus == "sum-product" else se.Max, _times(calculus)
    one, zero = se.Integer(1), se.Integer(0)
    edges = [
        [[(z, w, w == one) for z, w in enumerate(row) if w != zero] for row in table] for table in tables
    ]

    def total(terms: list[Any]) -> Any:
        return terms[0] if len(terms) == 1 else plus(*terms)

    prefixes = [("", {fold.start: one})]
    for table in edges:
        extended = []
        for label, weights in prefixes:
            for x, row in enumerate(table):
                terms: dict[Hashable, list[Any]] = {}
                for state, weight in weights.items():
                    for z, factor, is_one in row:
                        term = weight if is_one else factor if weight is one else times(weight, factor)
                        terms.setdefault(fold.step(state, z), []).append(term)
                extended.append((f"{label}{x} ", {state: total(parts) for state, parts in terms.items()}))
        prefixes = extended
    lines = []
    for label, weights in prefixes:
        entries: list[list[Any]] = [[] for _ in range(size)]
        for state, weight in weights.items():
            entries[fold.finish(state)].append(weight)
        lines.append(label + "  ".join([str(total(terms)) if terms else "0" for terms in entries]))
    return "\n".join(lines)


def completed(lower: list[Any], levels: int, calculus: str) -> list[Any]:
    """The row in which the next state has the rest, and any higher one is impossible."""
    rest = 1 - se.Add(*lower) if calculus == "sum-product" else 1
    return [se.sympify(weight) for weight in (*lower, rest, *[0] * (levels - len(lower) - 1))]


def inhibited(n: int, levels: int, calculus: str) -> list[list[list[Any]]]:
    """The local tables of the catalogue's gates."""

    def row(i: int, x: int) -> list[Any]:
        lower = [se.Symbol(f"q{z}{x}_{i}" if levels > 2 else f"q{i}") for z in range(x)]
        return completed(lower, levels, calculus)

    return [[row(i, x) for x in range(levels)] for i in range(1, n + 1)]
