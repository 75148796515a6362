"""Semirings whose weights are NumPy arrays that broadcast."""

from functools import reduce
from typing import Any

import numpy as np

from symgates.algebra.semiring import Semiring
from symgates.algebra.terms import MAX, MIN, PRODUCT, SUM

UFUNCS: dict[str, np.ufunc] = {SUM: np.add, PRODUCT: np.multiply, MAX: np.maximum, MIN: np.minimum}


class Arrays(Semiring[Any]):
    """A subclass gives ⊕ and ⊗ as functions of two arrays."""

    _plus: Any
    _times: Any

    def plus(self, *weights: Any) -> Any:
        return reduce(self._plus, weights)

    def times(self, *weights: Any) -> Any:
        return reduce(self._times, weights)
