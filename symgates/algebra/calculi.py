"""The calculi, and the t-norms that are known by name."""

from dataclasses import dataclass

from symgates.algebra.arithmetic import add, divide, linear, multiply
from symgates.algebra.terms import IF, MAX, MIN, ONE, PRODUCT, SUM, TNORM, ZERO, Term, make, number, parameter
from symgates.errors import unknown

_A, _B = parameter("a"), parameter("b")
_AB, _MIN = multiply(_A, _B), make(MIN, (_A, _B))

TNORMS: dict[str, Term] = {
    "min": _MIN,
    "product": _AB,
    "lukasiewicz": make(MAX, (ZERO, linear([(1, _A), (1, _B), (-1, ONE)]))),
    "drastic": make(IF, (make(MAX, (_A, _B)), ONE, _MIN, ZERO), "=="),
    "nilpotent-minimum": make(IF, (add(_A, _B), ONE, _MIN, ZERO), ">"),
    "hamacher": make(IF, (_AB, ZERO, ZERO, divide(_AB, linear([(1, _A), (1, _B), (-1, _AB)]))), "=="),
    "einstein": divide(_AB, linear([(1, number(2)), (-1, _A), (-1, _B), (1, _AB)])),
}


@dataclass(frozen=True)
class Calculus:
    """A choice of ⊕ and ⊗, as the operators of the terms that they build."""

    name: str
    plus: str
    times: str
    tnorm: Term | None = None  # ⊗ in a and b, where a max calculus fixes it
    tnorm_name: str | None = None

    @property
    def is_max(self) -> bool:
        return self.plus == MAX

    @property
    def is_abstract(self) -> bool:
        """Whether results must hold for every t-norm."""
        return self.is_max and self.tnorm is None

    @property
    def symbol(self) -> str:
        return "π" if self.is_max else "P"


SUM_PRODUCT = Calculus("sum-product", SUM, PRODUCT)
MAX_TNORM = Calculus("max-tnorm", MAX, TNORM)
CALCULI = {
    calculus.name: calculus
    for calculus in (
        SUM_PRODUCT,
        MAX_TNORM,
        Calculus("max-min", MAX, MIN, TNORMS["min"], "min"),
        Calculus("max-product", MAX, PRODUCT, TNORMS["product"], "product"),
        Calculus("max-lukasiewicz", MAX, TNORM, TNORMS["lukasiewicz"], "lukasiewicz"),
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
    return CALCULI.get(f"max-{name}") or Calculus(MAX_TNORM.name, MAX, TNORM, tnorm, name)
