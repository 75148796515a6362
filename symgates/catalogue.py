"""The gates that ship with symgates. Each is the keys of a gate file, and the engine knows none by name."""

from collections.abc import Callable
from typing import Any, NamedTuple

Keys = dict[str, Any]

DEFAULT_LEVELS = 3
DUBOIS = "D. Dubois, G. Fusco, H. Prade, A. Tettamanzi, Uncertain Logical Gates in Possibilistic Networks, SUM 2015"


class Family(NamedTuple):
    """What noisy and uncertain twins differ in."""

    adjective: str
    calculus: str
    stem: str
    leak: str


class Listing(NamedTuple):
    """`keys` takes the number of levels, which only a `graded` gate uses."""

    description: str
    source: str
    keys: Callable[[int], Keys]
    graded: bool = False


NOISY = Family("noisy", "sum-product", "q", "l")
UNCERTAIN = Family("uncertain", "max-tnorm", "κ", "κL")

Definition = Callable[[Family, int], Keys]
CATALOGUE: dict[str, Listing] = {}


def _add(
    name: str, description: str, source: str, define: Definition, *families: Family, graded: bool = False
) -> None:
    """List a gate for each family, whose adjective takes the place of {} in the name."""
    for family in families or (NOISY, UNCERTAIN):

        def keys(levels: int, family: Family = family) -> Keys:
            return {"calculus": family.calculus, **define(family, levels)}

        CATALOGUE[name.format(family.adjective)] = Listing(description, source, keys, graded)


def _inhibited(family: Family, levels: int = 2) -> Keys:
    """A cause at level x gives ζ = x unless it falls short: the weight of ζ = z < x is labelled zx."""
    width = len(str(levels - 1))

    def weight(z: int, x: int) -> str | int:
        label = f"{z:0{width}}{x:0{width}}" if levels > 2 else ""
        return f"{family.stem}{label}_i" if z < x else 0 if z > x else "rest" if x else 1

    return {str(x): [weight(z, x) for z in range(levels)] for x in range(levels)}


def _leak(family: Family, levels: int = 2) -> list[str]:
    return ["rest", *(f"{family.leak}{z if levels > 2 else ''}" for z in range(1, levels))]


def _canonical(name: str, description: str, combine: str, leaky: str, graded: bool) -> None:
    def plain(family: Family, levels: int) -> Keys:
        return {"combine": combine, "local": _inhibited(family, levels if graded else 2)}

    def with_leak(family: Family, levels: int) -> Keys:
        return plain(family, levels) | {"combine": leaky, "leak": _leak(family, levels if graded else 2)}

    _add(f"{{}}-{name}", description, DUBOIS, plain, graded=graded)
    _add(f"leaky-{{}}-{name}", f"{description}, or a leak", DUBOIS, with_leak, graded=graded)


_canonical("or", "any cause that is not inhibited", "any(ζ)", "any(ζ) or ζL", graded=False)
_canonical("and", "all causes, none inhibited", "all(ζ)", "all(ζ) or ζL", graded=False)
_canonical("max", "the highest level that a cause reaches", "max(ζ)", "max(max(ζ), ζL)", graded=True)
_canonical("min", "the lowest level that a cause reaches", "min(ζ)", "max(min(ζ), ζL)", graded=True)


def _linked(family: Family) -> Keys:
    """A present cause acts with the link p_i. Its uncertain twin acts unless inhibited, as in the slides."""
    return {"0": [1, 0], "1": ["rest", "p_i"]} if family is NOISY else _inhibited(family)


def _compound(family: Family, levels: int) -> Keys:
    local = {"0": [1, 0], "1": ["(1 - p_i)/(1 - l)", "rest"]}
    return {"combine": "any(ζ) or ζL", "leak": _leak(family), "assume": ["l <= p_i", "l < 1"], "local": local}


def _substitutes(family: Family, levels: int) -> Keys:
    return {"combine": "all(ζ)", "local": _inhibited(family) | {"0": ["rest", "s_i"]}}


_add("{}-or-compound", "leaky OR whose links p_i include the leak", "", _compound, NOISY)
_add("{}-and-substitutes", "all causes, where s_i stands in for an absent one", "", _substitutes)
_add(
    "{}-xor",
    "an odd number of causes",
    "",
    lambda family, _: {"combine": "sum(ζ) % 2", "local": _linked(family)},
)
_add(
    "{}-k-of-n",
    "at least k causes",
    "",
    lambda family, _: {"combine": "sum(ζ) >= k", "constants": {"k": 2}, "local": _linked(family)},
)


def gates() -> dict[str, str]:
    """The name of each catalogue gate, with a line on what it does."""
    return {name: listing.description for name, listing in CATALOGUE.items()}
