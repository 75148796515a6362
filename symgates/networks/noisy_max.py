"""A gate in the shape that other tools know as noisy-MAX."""

from typing import NamedTuple

from symgates.algebra.arithmetic import add, product, subtract
from symgates.algebra.terms import ONE, ZERO
from symgates.model.gate import Model, Row
from symgates.model.network import Factor
from symgates.read.definition import is_maximum


class NoisyMax(NamedTuple):
    """Rows over the output's states, lowest first. Each parent's rows run from its absence to its strongest."""

    parents: list[dict[int, Row]]  # by the place of the parent's state
    leak: Row


def as_noisy_max(gate: Model | Factor) -> NoisyMax | None:
    """A numeric gate's local tables, if f is the maximum and each parent has a state in which it does nothing."""
    if isinstance(gate, Factor) or not gate.is_plain:
        return None
    size = gate.output.size
    if any(latent.when or len(latent.values) > size for latent in gate.latents) or not is_maximum(gate):
        return None
    inert = (ONE, *[ZERO] * (size - 1))
    parents, leaks = [], []
    for latent in gate.latents:
        rows = [row + inert[len(row) :] for row in latent.rows]
        if latent.is_leak:
            leaks += rows
        elif inert in rows:
            parents.append(dict(sorted(enumerate(rows), key=lambda pair: [w.value for w in pair[1][::-1]])))
        else:
            return None
    at_most = [product([add(*row[: y + 1]) for row in leaks]) for y in range(size)]
    return NoisyMax(parents, tuple(map(subtract, at_most, [ZERO, *at_most])))
