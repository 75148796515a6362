"""What the fold asks of a kind of weight. Terms, arrays, counts and shared graphs are all semirings."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic, Protocol, TypeVar

Weight = TypeVar("Weight")
Moves = Sequence[Sequence[int]]


class Mixer(Protocol[Weight]):
    """All that the fold needs on its way backwards."""

    def mix_layer(self, row: Sequence[Weight], moves: Moves, after: Sequence[Weight]) -> Sequence[Weight]: ...


class Semiring(ABC, Generic[Weight]):
    """⊕ and ⊗, with their units. ⊗ distributes over ⊕, which is all that the fold relies on."""

    zero: Weight
    one: Weight

    @abstractmethod
    def plus(self, *weights: Weight) -> Weight: ...

    @abstractmethod
    def times(self, *weights: Weight) -> Weight: ...

    def mix(self, pairs: Sequence[tuple[Weight, Weight]]) -> Weight:
        """⊕ of weight ⊗ value over the pairs: one node of the fold."""
        products = [
            self.times(*pair) for pair in pairs if pair[0] is not self.zero and pair[1] is not self.zero
        ]
        return self.plus(*products) if products else self.zero

    def mix_layer(self, row: Sequence[Weight], moves: Moves, after: Sequence[Weight]) -> Sequence[Weight]:
        """`mix` for each node of a layer, over the values that its moves lead to."""
        return [
            self.mix([(weight, after[target]) for weight, target in zip(row, targets, strict=True)])
            for targets in moves
        ]

    def push_layer(self, row: Sequence[Weight], moves: Moves, before: Sequence[Weight]) -> Sequence[Weight]:
        """`mix` for each node after a layer, over the values whose moves lead to it."""
        arrivals: list[list[tuple[Weight, Weight]]] = [[] for _ in range(1 + max(map(max, moves)))]
        for value, targets in zip(before, moves, strict=False):
            for weight, target in zip(row, targets, strict=True):
                arrivals[target].append((weight, value))
        return list(map(self.mix, arrivals))


def weights_by_value(pairs: Sequence[tuple[Weight, Weight]]) -> dict[Weight, list[Weight]]:
    """The weights of each distinct value, so that a `mix` can weigh it once."""
    weights: dict[Weight, list[Weight]] = {}
    for weight, value in pairs:
        weights.setdefault(value, []).append(weight)
    return weights
