"""Under sum: from the gains of all weights to the derivatives of the answer, as whole arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from symgates.networks.domains import Domain
from symgates.networks.sensitivity.weights import Layout


def of_answer(gains: Any, joint: Any, domain: Domain) -> Any:
    """The answer's derivative in each weight alone, over a row with the size of the terms that may cancel in it.

    With one row of gains the answer is that joint weight, and with two it is the second one's share.
    """
    signed: Any = np.array([domain.one], domain.dtype)
    if len(gains) == 2:
        total = joint.sum()
        signed = domain.divided(domain.divided(np.array([-joint[1], joint[0]], domain.dtype), total), total)
    return np.array([signed, abs(signed)]) @ gains


def in_entries(partials: Any, layouts: Sequence[Layout], domain: Domain) -> Any:
    """As an entry θ rises, each other weight w of its row falls by w/(1 - θ)."""
    if not partials.size:
        return partials
    own, smaller, left = np.concatenate([domain.array(layout.numbers) for layout in layouts], 1)
    is_first, is_largest, is_free = np.concatenate([layout.flags for layout in layouts], 1)
    starts, parts = is_first.nonzero()[0], partials * own
    sizes = np.append(starts[1:], len(own)) - starts
    whole, lesser = (
        np.add.reduceat(part, starts, 1).repeat(sizes, 1) for part in (parts, partials * smaller)
    )
    # less the largest, it would lose digits
    rest = domain.divided(np.where(is_largest, lesser, whole - parts), left)
    rest[0] = -rest[0]
    return (partials + rest) * is_free


def in_parameters(partials: Any, layouts: Sequence[Layout], count: int, domain: Domain) -> Any:
    """By the chain rule, over all the weights in which each stands."""
    found: Any = np.zeros((count, 2), domain.dtype)
    start = 0
    for layout in layouts if count else ():
        if layout.uses.size:
            (weights, parameters), slopes = layout.uses, domain.array(layout.slopes)
            np.add.at(found, parameters, (partials[:, start + weights] * [slopes, abs(slopes)]).T)
        start += layout.flags.shape[1]
    return found.T
