"""A gate in one of the shapes that other tools know: noisy-MAX, noisy-MIN and the tuning model."""

from collections.abc import Sequence
from typing import NamedTuple

from symgates.algebra.arithmetic import add, product, subtract
from symgates.algebra.terms import ONE, ZERO
from symgates.model.gate import Model, Row
from symgates.model.network import Factor
from symgates.read.definition import KINDS, is_of_kind


class Canonical(NamedTuple):
    """Rows over the output's states, lowest first: for each state of each parent, and for the one leak."""

    kind: str
    parents: Sequence[Sequence[Row]]
    leak: Row


def as_canonical(gate: Model | Factor, kinds: Sequence[str] = tuple(KINDS)) -> Canonical | None:
    """A numeric gate's local tables, if f is one of these `kinds`, however it is spelled."""
    if isinstance(gate, Factor) or not gate.is_plain:
        return None
    size = gate.output.size
    if any(own.when or len(own.values) > size for own in gate.latents):
        return None
    tables = [[(*row, *[ZERO] * (size - len(row))) for row in own.rows] for own in gate.latents]
    parents = [rows for rows, own in zip(tables, gate.latents, strict=True) if not own.is_leak]
    leaks = [rows[0] for rows, own in zip(tables, gate.latents, strict=True) if own.is_leak]
    may_tune = size == 3 and len(leaks) < 2 and all(len(own.values) == 3 for own in gate.latents)
    for kind in kinds:
        if (kind != "tuning" or may_tune) and is_of_kind(gate, kind):
            return Canonical(kind, parents, _one_leak(kind, leaks, size))
    return None


def _one_leak(kind: str, leaks: Sequence[Row], size: int) -> Row:
    if kind == "tuning":
        return leaks[0] if leaks else (ZERO, ONE, ZERO)
    step = 1 if kind == "max" else -1
    at_most = [product([add(*row[::step][: y + 1]) for row in leaks]) for y in range(size)]
    return tuple(map(subtract, at_most, [ZERO, *at_most]))[::step]
