"""The fold written out: each layer as plain arithmetic, which every target prints and `evaluate` runs."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from symgates.algebra.calculi import Calculus
from symgates.algebra.semiring import Moves, Semiring, weights_by_value
from symgates.algebra.terms import LOCAL, ONE, SUM, ZERO, Term, make
from symgates.automaton.fold import Layer, forward
from symgates.errors import LimitError

MOVES = 2_000_000  # in all the layers of a fold
LONGEST_CHAIN = 100  # compilers recurse over a longer chain


class Step(NamedTuple):
    """The weights of a layer's next nodes. `inputs` are those of its own nodes, n, and of its latent's states, w."""

    inputs: tuple[Term, ...]
    terms: tuple[Term, ...]


def cell(array: str, *index: int | str) -> Term:
    """A number that the code holds in an array."""
    return make(LOCAL, (), (array, *index))


def cells(array: str, count: int) -> list[Term]:
    return [cell(array, place) for place in range(count)]


def chained(op: str, args: Sequence[Term]) -> Term:
    """An associative operator over its arguments as they stand, in runs that a compiler can take."""
    if len(args) > LONGEST_CHAIN:
        runs = [args[start : start + LONGEST_CHAIN] for start in range(0, len(args), LONGEST_CHAIN)]
        return chained(op, [chained(op, run) for run in runs])
    return make(op, tuple(args), len(args) if op == SUM else None) if args[1:] else args[0]


class Written(Semiring[Term]):
    """Terms with nothing subtracted, so that nothing cancels in floats. `row` is known to be normalised."""

    zero, one = ZERO, ONE

    def __init__(self, calculus: Calculus, row: Sequence[Term] = ()) -> None:
        self._calculus, self._row = calculus, tuple(row)

    def plus(self, *weights: Term) -> Term:
        return ONE if weights == self._row else chained(self._calculus.plus, weights)

    def times(self, *weights: Term) -> Term:
        return chained(self._calculus.times, [weight for weight in weights if weight is not ONE] or [ONE])

    def mix(self, pairs: Sequence[tuple[Term, Term]]) -> Term:
        """Each value is weighed once."""
        return super().mix([(value, self.plus(*own)) for value, own in weights_by_value(pairs).items()])


def steps_of(calculus: Calculus, layers: Sequence[Layer], outputs: int) -> list[Step]:
    """A step for each layer. The first starts from one node, and the last leads to each state of Y."""
    if sum(len(layer.moves) * len(layer.moves[0]) for layer in layers) > MOVES:
        raise LimitError(f"the code would hold more than {MOVES:,} moves. Use fewer parents or states.")

    @cache
    def step(moves: Moves, least: int) -> Step:
        nodes, row = cells("n", len(moves)), cells("w", len(moves[0]))
        terms = forward(Written(calculus, row), [Layer(0, moves)], [row], nodes)
        return Step((*nodes, *row), (*terms, *[ZERO] * (least - len(terms))))

    return [step(layer.moves, outputs if layer is layers[-1] else 0) for layer in layers]
