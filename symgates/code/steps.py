"""The fold written out: each layer as plain arithmetic, which every target prints and `evaluate` runs."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from symgates.algebra.calculi import Calculus
from symgates.algebra.semiring import Moves, Semiring, weights_by_value
from symgates.algebra.terms import LOCAL, MAX, ONE, PRODUCT, SUM, ZERO, Term, make
from symgates.automaton.fold import Layer, forward
from symgates.errors import LimitError

MOVES = 2_000_000  # in all the layers of a fold
LONGEST_CHAIN = 100  # compilers recurse over a longer chain


class Step(NamedTuple):
    """The weights of a layer's next nodes. They come from those of its own `nodes`, n, and its latent's `row`, w."""

    nodes: tuple[Term, ...]
    row: tuple[Term, ...]
    terms: tuple[Term, ...]
    moves: Moves = ()


def cell(array: str | Term, *index: int | str) -> Term:
    """A variable of the code, or an item of one. A family of parameters is an array too."""
    return make(LOCAL, (), (array, *index))


def cells(array: str, count: int) -> list[Term]:
    return [cell(array, place) for place in range(count)]


def chained(op: str, args: Sequence[Term]) -> Term:
    """An associative operator over its arguments as they stand, in runs that a compiler can take."""
    if len(args) > LONGEST_CHAIN:
        runs = [args[start : start + LONGEST_CHAIN] for start in range(0, len(args), LONGEST_CHAIN)]
        return chained(op, [chained(op, run) for run in runs])
    return make(op, tuple(args), len(args) if op == SUM else None) if args[1:] else args[0]


def _joined(op: str, args: Sequence[Term]) -> Term:
    """Without brackets around an argument that has the same operator."""
    return chained(op, [part for arg in args for part in (arg.args if arg.op == op else [arg])])


class Written(Semiring[Term]):
    """Terms with nothing subtracted, so that nothing cancels in floats. `row` is known to be normalised."""

    zero, one = ZERO, ONE

    def __init__(self, calculus: Calculus, row: Sequence[Term] = ()) -> None:
        self._calculus, self._row = calculus, tuple(row)

    def plus(self, *weights: Term) -> Term:
        return ONE if weights == self._row else _joined(self._calculus.plus, weights)

    def times(self, *weights: Term) -> Term:
        return _joined(self._calculus.times, [weight for weight in weights if weight is not ONE] or [ONE])

    def mix(self, pairs: Sequence[tuple[Term, Term]]) -> Term:
        """Each value is weighed once."""
        return super().mix([(value, self.plus(*own)) for value, own in weights_by_value(pairs).items()])


def stepped(calculus: Calculus, moves: Moves, nodes: Sequence[Term], row: Sequence[Term]) -> list[Term]:
    """The weights of the next nodes, once a latent variable with the weights `row` is taken in."""
    return list(forward(Written(calculus, row), [Layer(0, moves)], [row], nodes))


def with_counts(
    steps: Sequence[Step], supports: Sequence[Mapping[int, Term]], bounds: Sequence[int]
) -> list[Step]:
    """The steps of a MAX, with a threshold on causes as further nodes, so that its table can be cut like any other.

    A node (y, k) is 1 once k causes allow the state y. `supports` has, for each step, the weights that tell: 1 or 0.
    """
    reachable = [y for y, bound in enumerate(bounds) if bound <= sum(y in own for own in supports)]
    levels = [(y, k) for y in reachable for k in range(1, bounds[y] + 1)]
    widened = []
    for place, (step, support) in enumerate(zip(steps, supports, strict=True)):
        nodes = cells("n", len(step.nodes) + (1 + len(levels) if place else 0))
        always, *extra = nodes[len(step.nodes) :] or nodes
        before = dict(zip(levels, extra, strict=False)) | {(y, 0): always for y in reachable}
        after = {}
        for y, k in levels:
            ways = [before[y, k]] if (y, k) in before else []
            if y in support and (y, k - 1) in before:
                ways.append(make(PRODUCT, (before[y, k - 1], support[y])))
            after[y, k] = chained(MAX, ways or [ZERO])
        terms = [*step.terms, always, *after.values()]
        if place == len(steps) - 1:
            terms = [
                make(MAX, (own, after[y, bounds[y]])) if y in reachable else own
                for y, own in enumerate(step.terms)
            ]
        row = cells("w", len(step.row) + len(support))
        widened.append(Step(tuple(nodes), tuple(row), tuple(terms)))
    return widened


def steps_of(calculus: Calculus, layers: Sequence[Layer], outputs: int) -> list[Step]:
    """A step for each layer. The first starts from one node, and the last leads to each state of Y."""
    if sum(len(layer.moves) * len(layer.moves[0]) for layer in layers) > MOVES:
        raise LimitError(f"the code would hold more than {MOVES:,} moves. Use fewer parents or states.")

    @cache
    def step(moves: Moves, least: int) -> Step:
        nodes, row = cells("n", len(moves)), cells("w", len(moves[0]))
        terms = stepped(calculus, moves, nodes, row)
        return Step(tuple(nodes), tuple(row), (*terms, *[ZERO] * (least - len(terms))), moves)

    return [step(layer.moves, outputs if layer is layers[-1] else 0) for layer in layers]
