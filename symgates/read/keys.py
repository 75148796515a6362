"""The shapes of a file's keys and values."""

import numbers
from collections.abc import Collection, Mapping
from decimal import Decimal
from typing import Any

from symgates.errors import InputError, brief, unknown
from symgates.model.variables import UNKNOWN, Variable, label

FORMAT = 1
GATE_KEYS = (
    *("format", "name", "description", "source", "calculus", "tnorm", "combine", "formula", "n", "constants"),
    *("leak", "assume", "set", "threshold", "output", "local", "latex", "parent", "group", "rule"),
)


def as_table(value: object, allowed: Collection[str] | None = None) -> dict[str, Any]:
    """A table whose keys, if `allowed` is given, are among those."""
    if not isinstance(value, Mapping):
        raise InputError(f"a table such as {{ key = value }} is due, not {_shown(value)}.")
    table = {label(key): item for key, item in value.items()}
    if len(table) < len(value):
        raise InputError("two keys differ only in their spelling. Keep one.")
    for key in table:
        if allowed is not None and key not in allowed:
            if allowed is not GATE_KEYS:
                refuse_slipped(key)
            raise unknown("key", key, allowed)
    return table


def refuse_slipped(key: str) -> None:
    if key in GATE_KEYS:
        raise InputError(
            f'"{key}" is a top-level key that slipped under a [table]. Move it above the first one.'
        )


def as_list(value: object) -> list[Any]:
    if not isinstance(value, list | tuple):
        raise InputError(f"a list in square brackets is due, not {_shown(value)}.")
    return list(value)


def as_variable(name: object, spec: Mapping[str, Any], states: object = None) -> Variable:
    """The variable that the keys `states` and `order` describe. `states` is the default for the first."""
    order = spec.get("order")
    if order is not None and order != UNKNOWN and not isinstance(order, list | tuple):
        raise InputError(
            f'order: a list of the states, lowest first, or "{UNKNOWN}" is due, not {_shown(order)}.'
        )
    return Variable.of(name, as_list(spec.get("states", states)), order)


def as_text(value: object) -> str:
    if not isinstance(value, str):
        raise InputError(f"text in quotes is due, not {_shown(value)}.")
    return value


def as_count(value: object, least: int = 0) -> int:
    if isinstance(value, str) and value.strip().isascii() and value.strip().isdigit() and len(value) < 19:
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least:
        raise InputError(f"a whole number from {least} up is due, not {_shown(value)}.")
    return int(value)


def as_expression(value: object) -> str:
    """The notation for a string or a number. A float means the decimal that it prints as."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool) or not isinstance(value, numbers.Real | Decimal):
        raise InputError(f"a number or an expression in quotes is due, not {_shown(value)}.")
    if str(value).lstrip("-").lower().startswith(("nan", "inf")):
        raise InputError(f"{value} is not a number that a gate can use.")
    return str(value)


def require_format(keys: Mapping[str, Any]) -> None:
    if keys.get("format", FORMAT) != FORMAT:
        raise InputError(
            f"format: this release reads format {FORMAT}, not {_shown(keys['format'])}. Upgrade it."
        )


def _shown(value: object) -> str:
    kinds = ((str, f'"{brief(value, 40)}"'), (Mapping, "a table"), (list | tuple, "a list"))
    return next((text for kind, text in kinds if isinstance(value, kind)), brief(label(value), 40))
