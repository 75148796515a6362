"""The calculi, and the t-norms that are known by name."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction
from typing import ClassVar

from symgates.algebra.arithmetic import add, divide, linear, multiply, subtract
from symgates.algebra.relations import Relation
from symgates.algebra.terms import IF, MAX, MIN, ONE, PRODUCT, SUM, TNORM, ZERO, Term, make, number, parameter
from symgates.errors import InputError, unknown

_A, _B = parameter("a"), parameter("b")
_AB, _MIN = multiply(_A, _B), make(MIN, (_A, _B))

TNORMS: dict[str, Term] = {
    "min": _MIN,
    "product": _AB,
    "lukasiewicz": make(MAX, (ZERO, linear([(1, _A), (1, _B), (-1, ONE)]))),
    "drastic": make(IF, (make(MAX, (_A, _B)), ONE, _MIN, ZERO), "=="),
    "nilpotent-minimum": make(IF, (add(_A, _B), ONE, _MIN, ZERO), ">"),
    "hamacher": make(IF, (add(_A, _B), ZERO, ZERO, divide(_AB, linear([(1, _A), (1, _B), (-1, _AB)]))), "=="),
    "einstein": divide(_AB, linear([(1, number(2)), (-1, _A), (-1, _B), (1, _AB)])),
}


class Conditioning(Enum):
    """How a joint weight becomes a conditional one."""

    QUOTIENT = auto()  # it is divided by the weight of the evidence
    RAISING = auto()  # it becomes 1 where it reaches that weight, and otherwise stays


@dataclass(frozen=True)
class Calculus(ABC):
    """A choice of ⊕ and ⊗, as the operators of the terms that they build, and all that follows from the choice.

    Callers ask it what they need to know, and never which calculus it is.
    """

    name: str
    times: str
    tnorm: Term | None = None  # ⊗ in a and b, where the calculus fixes a t-norm
    tnorm_name: str | None = None

    plus: ClassVar[str]
    overlaps: ClassVar[bool]  # a ⊕ a = a, so events may overlap, and a larger weight absorbs a smaller
    subtracts: ClassVar[bool]  # the weight of an event's complement is 1 less its own
    symbol: ClassVar[str]  # of the weight of a state
    event_symbol: ClassVar[str]  # of the weight of several
    total: ClassVar[str]  # what ⊕ is called

    @property
    def multiplies(self) -> bool:
        """Whether ⊗ is the arithmetic product."""
        return self.times == PRODUCT

    @property
    def selects(self) -> bool:
        """Whether a ⊗ b is always a or b, so that the order of weights settles that of their products."""
        return self.times == MIN

    @property
    def adds(self) -> bool:
        """Whether ⊗ is max(0, a + b - 1), so that a long product is one sum with a floor."""
        return self.tnorm is TNORMS["lukasiewicz"]

    @property
    def takes_tnorm(self) -> bool:
        """Whether ⊗ is left open, so that results must hold for every t-norm."""
        return self.times == TNORM and self.tnorm is None

    @property
    def written_tnorm(self) -> Term | None:
        """⊗ in a and b, where terms have no operator for it and results write it out."""
        return self.tnorm if self.times == TNORM else None

    @property
    def conditioning(self) -> Conditioning | None:
        return {PRODUCT: Conditioning.QUOTIENT, MIN: Conditioning.RAISING}.get(self.times)

    @property
    def label(self) -> str:
        """The name, with the t-norm where the name does not tell it."""
        return (
            self.name
            if self.name in CALCULI and CALCULI[self.name] == self
            else f"{self.name}, t-norm {self.tnorm_name}"
        )

    @property
    @abstractmethod
    def general(self) -> "Calculus":
        """The calculus with the fewest laws whose results all hold in this one."""

    @abstractmethod
    def rest(self, others: Sequence[Term], count: int) -> Term:
        """The weight that normalises a row, where it stands `count` times beside the `others`."""

    @abstractmethod
    def ignorance(self, size: int) -> Term:
        """The weight of each state of a variable about which nothing is known."""

    @abstractmethod
    def normalisations(self, row: Sequence[Term]) -> list[tuple[dict[Term, Term], list[Relation]]]:
        """Cases that together cover all the values that normalise a row of symbols: replacements, and assumptions."""


@dataclass(frozen=True)
class Probability(Calculus):
    plus, overlaps, subtracts = SUM, False, True
    symbol, event_symbol, total = "P", "P", "sum"

    def __post_init__(self) -> None:
        if not self.multiplies:
            raise ValueError("no t-norm but the product distributes over a sum")

    @property
    def general(self) -> Calculus:
        return self

    def rest(self, others: Sequence[Term], count: int) -> Term:
        if count > 1:
            raise InputError('"rest" stands twice, and only one weight can take up what the others leave.')
        return subtract(ONE, add(ZERO, *others))

    def ignorance(self, size: int) -> Term:
        return number(Fraction(1, size))

    def normalisations(self, row: Sequence[Term]) -> list[tuple[dict[Term, Term], list[Relation]]]:
        return [({row[0]: self.rest(row[1:], 1)}, [Relation(add(*row[1:]), "<=", ONE)] if row[2:] else [])]


class Possibility(Calculus):
    plus, overlaps, subtracts = MAX, True, False
    symbol, event_symbol, total = "π", "Π", "maximum"

    @property
    def general(self) -> Calculus:
        return MAX_TNORM

    def rest(self, others: Sequence[Term], count: int) -> Term:
        return ONE

    def ignorance(self, size: int) -> Term:
        return ONE

    def normalisations(self, row: Sequence[Term]) -> list[tuple[dict[Term, Term], list[Relation]]]:
        return [({weight: ONE}, []) for weight in row]


SUM_PRODUCT = Probability("sum-product", PRODUCT)
MAX_TNORM = Possibility("max-tnorm", TNORM)
CALCULI: dict[str, Calculus] = {
    calculus.name: calculus
    for calculus in (
        SUM_PRODUCT,
        MAX_TNORM,
        Possibility("max-min", MIN, TNORMS["min"], "min"),
        Possibility("max-product", PRODUCT, TNORMS["product"], "product"),
        Possibility("max-lukasiewicz", TNORM, TNORMS["lukasiewicz"], "lukasiewicz"),
    )
}


def spelling_of(name: object) -> str:
    """A name of a calculus or a t-norm, however it was cased, spaced or accented."""
    return "-".join(str(name).casefold().replace("ł", "l").replace("_", " ").replace("/", " ").split())


def calculus_named(name: object) -> Calculus:
    spelled = spelling_of(name).replace("t-norm", "tnorm")
    if spelled not in CALCULI:
        raise unknown("calculus", name, CALCULI)
    return CALCULI[spelled]


def with_tnorm(name: str, tnorm: Term) -> Calculus:
    """`max-tnorm` with its t-norm fixed."""
    return CALCULI.get(f"max-{name}") or Possibility(MAX_TNORM.name, TNORM, tnorm, name)
