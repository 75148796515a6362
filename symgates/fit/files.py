"""A fitted gate as the keys of a gate file."""

from decimal import Decimal
from typing import Any

from symgates.algebra.printer import decimal_text, number_text
from symgates.algebra.relations import value_at
from symgates.algebra.terms import Rational, parameter, parameters_of
from symgates.decide.points import involved
from symgates.fit.tables import Estimate


def fitted_keys(estimate: Estimate) -> dict[str, Any]:
    """A parameter on which the numbers have no bearing stays a symbol, unless an assumption ties it to others."""
    model, unshown = estimate.model, set(estimate.unshown)
    symbols = {name for name in unshown if unshown.issuperset(involved([name], model.algebra.assumptions))}
    values = {name: value for name, value in estimate.values.items() if name not in symbols}
    for name, term in model.settings.items():
        # After q_i = "1 - q_i", the q1 of `set` is not the one that was fitted.
        if any(parameter(own) in model.settings for own in parameters_of(term)):
            values[name.value] = value_at(term, estimate.values) or 0
    settings = {**model.keys.get("set", {}), **{name: _written(value) for name, value in values.items()}}
    return {**model.keys, **({"set": settings} if settings else {})}


def _written(value: Rational) -> Decimal | str:
    return Decimal(text) if (text := decimal_text(value)) else number_text(value)
