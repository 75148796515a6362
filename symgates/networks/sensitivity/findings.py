"""What the analysis finds for each parameter and weight, and their order."""

import heapq
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from symgates.algebra.terms import ONE, Rational, Term, number
from symgates.errors import InputError
from symgates.model.network import Question
from symgates.networks.inference import Inference
from symgates.networks.rounding import Rounded
from symgates.networks.sensitivity.steadiness import Range, Steadiness
from symgates.networks.sensitivity.weights import Columns, Weight, Weights

Number = Rational | Decimal  # a decimal is rounded

_WHOLE = Range(0, 1)


class Finding(NamedTuple):
    """`derivative` is None where there is none. Under max, the answer stays as it is over the `range`."""

    weight: Weight
    derivative: Number | None
    range: Range | None = None

    @classmethod
    def of(cls, weight: Weight, found: Steadiness) -> "Finding":
        return cls(weight._replace(is_free=False) if found.is_stuck else weight, found.slope, found.range)

    @property
    def matters(self) -> bool:
        return self.weight.is_free and (self.derivative != 0 or self.range not in (None, _WHOLE))

    @property
    def rank(self) -> tuple[float, Fraction]:
        """The largest derivative first. Under max, before that, the least change that tells."""
        size = -abs(Fraction(self.derivative)) if self.derivative is not None else Fraction(1)
        if self.range is None:
            return 0, size
        low, high, has_low, has_high = self.range
        ends = [low] * (low != 0 or not has_low) + [high] * (high != 1 or not has_high)
        return min((float(abs(Fraction(end) - self.weight.value)) for end in ends), default=math.inf), size


@dataclass(frozen=True)
class Ranking:
    """Iterating gives all findings, those that matter most first. Few are read as a rule, so each is made then."""

    weights: Weights
    question: Question
    joint: bool
    exact: bool
    value: Number
    columns: Columns  # `slopes` has a derivative for each parameter, and then for each of these
    slopes: Rounded
    order: Any  # of those that are not 0
    others: Sequence[Finding]

    def leading(self) -> Iterator[Finding]:
        """Those that matter."""
        found = (Finding(self._weight(int(k)), self.slopes.number(k)) for k in self.order)
        others = sorted((own for own in self.others if own.matters), key=lambda own: own.rank)
        return heapq.merge(found, others, key=lambda own: own.rank) if others else found

    def _weight(self, place: int) -> Weight:
        parameters = self.weights.of_parameters
        if place < len(parameters):
            return parameters[place]
        return self.weights.at(self.columns.cell(place - len(parameters)))

    def __iter__(self) -> Iterator[Finding]:
        seen, is_max = set(), self.weights.net.calculus.overlaps
        for finding in self.leading():
            seen.add(finding.weight.where)
            yield finding
        bound = {own.weight.where: own for own in self.others if not own.weight.is_free}
        rest = [weight for weight in self.weights if weight.where not in seen]
        for weight in rest:
            if weight.is_free and weight.where not in bound:
                yield Finding(weight, 0, _WHOLE if is_max else None)
            else:
                bound.setdefault(weight.where, Finding(weight, None, Range(1, 1) if is_max else None))
        yield from bound.values()


def answer_at(
    weights: Weights, question: Question, joint: bool, weight: Weight, value: Rational, exact: bool = False
) -> Number | None:
    """The answer where one weight has another value. None if a row or the evidence does not allow it."""
    with suppress(InputError):
        net, rows = weights.changed(weight.where, number(value))
        if all(net.algebra.total(row) is ONE and min(term.value for term in row) >= 0 for row in rows):
            answer = Inference(net).answer(question, joint, exact)[0]
            return answer.value if isinstance(answer, Term) else answer
    return None
