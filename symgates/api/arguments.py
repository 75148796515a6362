"""The kinds of value that the public calls take."""

from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from sympy import Basic, Symbol

Expression: TypeAlias = "str | float | Decimal | Fraction | Basic"  # a string is in the notation
Weights: TypeAlias = "Sequence[Expression]"
Assumptions: TypeAlias = "str | Basic | Sequence[str | Basic]"
Settings: TypeAlias = (
    "Mapping[str, Expression | Weights] | Mapping[Symbol, Expression]"  # a constant may be a list
)
Values: TypeAlias = "Mapping[str, ArrayLike]"
TNorm: TypeAlias = "str | Callable[[float, float], float]"  # a name, an expression in a and b, or a function
Size = int | Mapping[str, int]  # the number of parents, in all or in each group
State = str | int | float | bool  # by name, by number, or as yes or no
Given = str | Sequence[State] | Mapping[str, State]  # "1,0", (1, 0) or {"Flu": "yes", "Cold": "no"}
Keys = Mapping[str, object]  # a table of a gate file or a network file
