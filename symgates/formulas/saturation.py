"""How little an accumulator has to remember, given what `combine` does with it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from symgates.algebra.terms import Rational
from symgates.automaton.compile import MIRRORED
from symgates.formulas.accumulators import UNBOUNDED, Accumulator, accumulator_of
from symgates.formulas.expansion import Loop, NoPattern, Segment
from symgates.model.gate import Latent
from symgates.notation.grounding import addends
from symgates.notation.syntax import Syntax, literal, node, walk


def with_merged_sums(tree: Syntax) -> Syntax:
    """In each comparison, all that grows with one segment as one sum: n - sum(ζ) counts the ζ that are 0."""
    tree = tree._replace(args=tuple(map(with_merged_sums, tree.args))) if tree.kind != "big" else tree
    if tree.kind != "compare":
        return tree
    items: dict[Segment, list[Syntax]] = {}
    rest: list[Syntax] = []
    for part, scale in addends(node("+", tree.args[0], node("neg", tree.args[1]))):
        if part.kind == "big" and part.text == "sum" and part.value == Loop(part.value.segment):
            items.setdefault(part.value.segment, []).append(node("*", literal(scale), part.args[0]))
        elif part.kind == "size":
            for member in part.value:
                (items.setdefault(member.value.segment, []) if member.kind == "tail" else rest).append(
                    literal(scale)
                )
        else:
            rest.append(node("*", literal(scale), part))
    if all(len(parts) == 1 for parts in items.values()):
        return tree
    for segment, parts in items.items():
        total = node("big", node("+", *parts), text="sum")._replace(value=Loop(segment))
        falls = max(accumulator_of(total).items) <= 0
        rest.append(node("neg", total._replace(args=(node("neg", *total.args),))) if falls else total)
    return node("compare", node("+", *rest), literal(0), text=tree.text)


def neutral(
    own: Accumulator, everyone: Sequence[Accumulator], finish: Syntax, fixed: Mapping[int, Latent]
) -> Accumulator:
    """A max or min over a segment that may be empty has to start where it cannot beat what stands beside it."""
    name = own.big.text
    if name not in ("max", "min") or own.segment.least:
        return own
    limits = Limits({it.big: it for it in everyone}, fixed)
    calls = [it for it in walk(finish) if it.kind == "call" and it.text == name and own.big in it.args]
    ranges = [limits.range(arg) for call in calls for arg in call.args]
    ends = [own.start, *(bounds[name == "min"] for bounds in ranges)]
    return replace(own, start=min(ends) if name == "max" else max(ends))


class Limits:
    """Finds how much of each sum matters: its remainder under %, and its value up to what it is compared with."""

    def __init__(self, accumulators: Mapping[Syntax, Accumulator], fixed: Mapping[int, Latent]) -> None:
        self._fixed = fixed
        self._accumulators = accumulators
        self._caps: dict[Syntax, int] = {}
        self._periods: dict[Syntax, int] = {}

    def bounds(self, finish: Syntax) -> bool:
        try:
            self.range(finish)
        except NoPattern:
            return False
        return True

    def applied(self, it: Accumulator) -> Accumulator:
        return (
            replace(it, cap=self._caps.get(it.big, 0), period=self._periods.get(it.big, 1))
            if self._grows(it.big)
            else it
        )

    def _grows(self, tree: Syntax) -> bool:
        return tree.kind == "big" and self._accumulators[tree].operator == "+"

    def range(self, tree: Syntax) -> tuple[Rational, Rational]:
        """Bounds on an expression, if every sum in it is used only in a way that forgets."""
        kind, args = tree.kind, tree.args
        if kind == "number":
            return tree.value, tree.value
        if kind in ("compare", "and", "or", "not"):
            for difference in [node("+", args[0], node("neg", args[1]))] if kind == "compare" else args:
                self._saturate(difference, tree.text or "!=")
            return 0, 1
        if kind == "if":
            self._saturate(args[0], "!=")
            args = args[1:]
        elif (
            kind == "%" and args[1].kind == "number" and isinstance(args[1].value, int) and args[1].value > 0
        ):
            for big, scale in self._linear(args[0])[0]:
                if not all(isinstance(it, int) for it in (scale, *self._accumulators[big].items)):
                    raise NoPattern(UNBOUNDED)
                self._periods[big] = math.lcm(self._periods.get(big, 1), args[1].value)
            return 0, args[1].value
        elif kind == "call" and tree.text == "min" and len(args) == 2:
            total, ceiling = sorted(args, key=lambda arg: not self._linear(arg)[0])
            sums, low, _ = self._linear(total)
            if sums and all(scale > 0 for _, scale in sums):
                self._saturate(node("+", total, node("neg", ceiling)), ">=")
                least, most = self.range(ceiling)
                return min(low, least), most
        elif kind == "latent":
            values = self._fixed[tree.value].values
            return min(values), max(values)
        elif kind == "big":
            it = self._accumulators[tree]
            if it.operator == "+" or (it.operator == "*" and not set(it.items) <= {-1, 0, 1}):
                raise NoPattern(UNBOUNDED)
            return min(it.start, *it.items), max(it.start, *it.items)
        return _combined(tree, [self.range(arg) for arg in args])

    def _linear(self, tree: Syntax) -> tuple[list[tuple[Syntax, Rational]], Rational, Rational]:
        """The sums in a linear expression with their coefficients, and bounds on the rest of it."""
        parts = addends(tree)
        ranges = [sorted(scale * end for end in self.range(it)) for it, scale in parts if not self._grows(it)]
        sums = [(it, scale) for it, scale in parts if self._grows(it) and scale]
        return sums, sum(low for low, _ in ranges), sum(high for _, high in ranges)

    def _saturate(self, difference: Syntax, relation: str) -> None:
        """Once any one sum outweighs the bounded rest, the comparison with 0 can no longer change."""
        sums, low, high = self._linear(difference)
        if sums and all(scale < 0 for _, scale in sums):
            sums, low, relation = [(big, -scale) for big, scale in sums], -high, relation.translate(MIRRORED)
        for big, scale in sums:
            if scale < 0 or not all(
                isinstance(item, int) and item >= 0 for item in self._accumulators[big].items
            ):
                raise NoPattern(UNBOUNDED)
            needed = Fraction(-low) / scale
            cap = math.ceil(needed) if relation in (">=", "<") else math.floor(needed) + 1
            self._caps[big] = max(cap, self._caps.get(big, 0))


def _combined(tree: Syntax, ranges: list[tuple[Rational, Rational]]) -> tuple[Rational, Rational]:
    lows, highs = [low for low, _ in ranges], [high for _, high in ranges]
    sizes = [max(-low, high) for low, high in ranges]
    if tree.kind == "+":
        return sum(lows), sum(highs)
    if tree.kind == "neg":
        return -highs[0], -lows[0]
    if tree.kind == "if" or tree.text in ("max", "min"):
        return min(lows), max(highs)
    if tree.kind in ("*", "·", "juxtaposed") or tree.text == "abs":
        return 0 if min(lows) >= 0 else -math.prod(sizes), math.prod(sizes)
    if tree.kind in ("//", "/") and lows[1] >= 1:
        return min(0, math.floor(lows[0])), max(0, highs[0])
    raise NoPattern(UNBOUNDED)
