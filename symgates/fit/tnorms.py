"""Numbers need a definite t-norm. Where a gate leaves it open, the usual ones are tried."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from symgates.algebra.calculi import TNORMS, Calculus, with_tnorm
from symgates.algebra.printer import number_text
from symgates.decide.procedure import USUAL_TNORMS
from symgates.errors import quietly
from symgates.fit.tables import TableEstimate, TableFit
from symgates.model.gate import Model
from symgates.read.gate import read_gate
from symgates.read.sources import with_options

_SAME = 1e-6


def variants_of(keys: Mapping[str, Any], calculus: Calculus) -> list[Model]:
    """The gate under that calculus, or under each usual t-norm."""
    calculi = (
        [with_tnorm(name, TNORMS[name]) for name in USUAL_TNORMS] if calculus.takes_tnorm else [calculus]
    )
    tnorms = [own.tnorm_name if own.label != own.name else None for own in calculi]
    with quietly():
        return [
            read_gate(with_options(keys, None, own.name, tnorm))
            for own, tnorm in zip(calculi, tnorms, strict=True)
        ]


def best_of(fits: Sequence[TableFit]) -> TableEstimate:
    """Of one gate's fits under several t-norms the closest, or the simplest that is exact, and its equals."""
    if not fits[1:]:
        return fits[0].estimate()
    exact = sorted((fit for fit in fits if fit.best.is_exact), key=_digits)
    bound = min(fit.best.largest_error for fit in fits) + _SAME
    first, *others = exact or [fit for fit in fits if fit.best.largest_error <= bound]
    tnorms = [str(fit.best.model.calculus.tnorm_name) for fit in (first, *others)]
    is_proved = first.best.is_exact or all(fit.best.is_proved for fit in fits)
    return replace(first.estimate(), tnorms=tnorms, is_proved=is_proved)


def _digits(fit: TableFit) -> tuple[int, float]:
    longest = max((len(number_text(value)) for value in fit.best.values.values()), default=0)
    return longest, round(fit.best.largest_error, 9)
