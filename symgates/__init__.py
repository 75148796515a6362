"""Closed forms, proofs, LaTeX and code for noisy and uncertain gates.

Start from `gate`, `Gate` or `network`: `print(symgates.gate("noisy-or", n=3).table())`.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from symgates.errors import GateWarning, InputError, LimitError

if TYPE_CHECKING:
    from symgates.algebra.symbolic import P, T, zeta
    from symgates.api.behaviour import compare, plot
    from symgates.api.checks import prove, verify
    from symgates.api.fitting import identify
    from symgates.api.formulas import convert
    from symgates.api.gate import Gate, gate
    from symgates.api.network import Network, network
    from symgates.catalogue import gates

# Each name is imported at its first use, so that a command loads only what it needs.
_HOMES = {
    "symgates.algebra.symbolic": ("P", "T", "zeta"),
    "symgates.api.behaviour": ("compare", "plot"),
    "symgates.api.checks": ("prove", "verify"),
    "symgates.api.fitting": ("identify",),
    "symgates.api.formulas": ("convert",),
    "symgates.api.gate": ("Gate", "gate"),
    "symgates.api.network": ("Network", "network"),
    "symgates.catalogue": ("gates",),
}

__all__ = [
    "Gate",
    "GateWarning",
    "InputError",
    "LimitError",
    "Network",
    "P",
    "T",
    "compare",
    "convert",
    "gate",
    "gates",
    "identify",
    "network",
    "plot",
    "prove",
    "verify",
    "zeta",
]


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(module), name)
    raise AttributeError(f"module 'symgates' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
