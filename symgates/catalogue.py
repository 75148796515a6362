"""The gates that ship with symgates. Each is the keys of a gate file, and the engine knows none by name."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

Keys = dict[str, Any]

DUBOIS = (
    "Dubois, Fusco, Prade and Tettamanzi, Uncertain Logical Gates in Possibilistic Networks, SUM 2015 slides"
)
ICI = "a classic model of independent causal influences"

_TITLES = {
    "uncertain-max-threshold": "thresholded uncertain MAX",
    "noisy-or-link": "noisy-OR",
    "noisy-or-net": "net noisy-OR",
    "noisy-or-compound": "compound noisy-OR",
    "noisy-and-substitutes": "noisy-AND",
    "uncertain-and-substitutes": "uncertain AND",
    "noisy-and-inhibited": "inhibited noisy-AND",
    "demorgan": "DeMorgan",
    "cheng": "Cheng",
}


class Family(NamedTuple):
    """What noisy and uncertain twins differ in: the calculus, and the letters of inhibitors and the leak."""

    adjective: str
    calculus: str
    inhibitor: str
    leak: str


NOISY = Family("noisy", "sum-product", "q", "l")
UNCERTAIN = Family("uncertain", "max-tnorm", "κ", "κL")

Definition = Callable[[Family, int], Keys]


class Listing(NamedTuple):
    """`keys` takes the number of levels. `levels` is its default, for a gate that lets it be chosen."""

    description: str
    source: str
    keys: Callable[[int], Keys]
    levels: int | None


CATALOGUE: dict[str, Listing] = {}


def gates() -> dict[str, str]:
    """The name of each catalogue gate, with a line on what it does."""
    return {name: listing.description for name, listing in CATALOGUE.items()}


def title_of(name: str) -> str:
    """What a paper calls a gate of the catalogue. Any other goes by its name."""
    if name not in CATALOGUE or name in _TITLES:
        return _TITLES.get(name, name)
    capitals = re.sub(
        r"\b(?:x?or|and|not|nin|max|min|din[ao]|nida|rrum)\b", lambda word: word[0].upper(), name
    )
    return re.sub(r"(?<=leaky)-|(?<=uncertain)-|(?<=noisy)-(?=[a-z])", " ", capitals)


def names_like(name: str) -> list[str]:
    """The gates that have these words in their name, or else in their description. Failing that, all."""
    words = set(name.split("-"))
    named = [own for own in CATALOGUE if words <= set(own.split("-"))]
    described = [own for own, line in gates().items() if words <= set(re.findall(r"\w+", line.casefold()))]
    return named or described or [own for own in CATALOGUE if own in words] or list(CATALOGUE)


def _listed(
    name: str, description: str, source: str, levels: int | None = None
) -> Callable[[Definition], None]:
    """List a definition. A `*` in the name stands for both families. Any other is noisy, unless it says uncertain."""

    def keys(define: Definition, family: Family, count: int) -> Keys:
        return {"calculus": family.calculus, **define(family, count)}

    def add(define: Definition) -> None:
        only = UNCERTAIN if UNCERTAIN.adjective in name else NOISY
        for family in (NOISY, UNCERTAIN) if "*" in name else [only]:
            listing = Listing(description, source, partial(keys, define, family), levels)
            CATALOGUE[name.replace("*", family.adjective)] = listing

    return add


def _inhibited(family: Family, levels: int = 2) -> Keys:
    """A cause at level x gives ζ = x unless it falls short: the weight of ζ = z < x is labelled zx."""
    width = len(str(levels - 1))

    def weight(z: int, x: int) -> str | int:
        label = f"{z:0{width}}{x:0{width}}" if levels > 2 else ""
        return f"{family.inhibitor}{label}_i" if z < x else 0 if z > x else "rest" if x else 1

    return {str(x): [weight(z, x) for z in range(levels)] for x in range(levels)}


def _linked(family: Family, second: bool = False) -> Keys:
    """A present cause acts with its link probability, or in the uncertain twin unless it is inhibited."""
    link, inhibitor = ("r_i", "λ_i") if second else ("p_i", "κ_i")
    return {"0": [1, 0], "1": ["rest", link] if family is NOISY else [inhibitor, "rest"]}


def _leak(family: Family, levels: int = 2) -> list[str]:
    return ["rest", *(f"{family.leak}{z if levels > 2 else ''}" for z in range(1, levels))]


def _canonical(name: str, description: str, combine: str, leaky: str, levels: int | None = None) -> None:
    @_listed(f"*-{name}", description, DUBOIS, levels)
    def _(family: Family, count: int) -> Keys:
        return {"combine": combine, "local": _inhibited(family, count)}

    @_listed(f"leaky-*-{name}", f"{description}, or a leak", DUBOIS, levels)
    def _(family: Family, count: int) -> Keys:
        return {"combine": leaky, "leak": _leak(family, count), "local": _inhibited(family, count)}


_canonical("or", "any cause that is not inhibited", "any(ζ)", "any(ζ) or ζL")
_canonical("and", "all causes, with none inhibited", "all(ζ)", "all(ζ) or ζL")
_canonical("max", "the highest level that a cause reaches", "max(ζ)", "max(max(ζ), ζL)", levels=3)
_canonical("min", "the lowest level that a cause reaches", "min(ζ)", "max(min(ζ), ζL)", levels=3)


@_listed(
    "uncertain-max-threshold", "MAX, where θj causes that allow level j make it fully possible", DUBOIS, 3
)
def _(family: Family, levels: int) -> Keys:
    bounds = {f"θ{level}": 2 for level in range(1, levels)}
    threshold = {"at": ["n + 1", *bounds], "count": "causes"}  # no count of causes speaks for level 0
    return {
        "combine": "max(ζ)",
        "constants": bounds,
        "threshold": threshold,
        "local": _inhibited(family, levels),
    }


@_listed("noisy-or-link", "OR with link probabilities p_i in place of inhibitors", ICI)
def _(family: Family, levels: int) -> Keys:
    return {"combine": "any(ζ)", "local": _linked(family)}


@_listed("noisy-or-net", "leaky OR whose links p_i leave the leak out", "the net parameters of Díez")
def _(family: Family, levels: int) -> Keys:
    return {"combine": "any(ζ) or ζL", "leak": _leak(family), "local": _linked(family)}


@_listed(
    "noisy-or-compound", "leaky OR whose links p_i include the leak", "the compound parameters of Henrion"
)
def _(family: Family, levels: int) -> Keys:
    local = {"0": [1, 0], "1": ["(1 - p_i)/(1 - l)", "rest"]}
    return {"combine": "any(ζ) or ζL", "leak": _leak(family), "assume": ["l <= p_i", "l < 1"], "local": local}


@_listed("*-and-substitutes", "all causes, where a substitute s_i may stand in for an absent one", ICI)
def _(family: Family, levels: int) -> Keys:
    return {"combine": "all(ζ)", "local": _inhibited(family) | {"0": ["rest", "s_i"]}}


@_listed(
    "noisy-and-inhibited",
    "AND where an absent cause blocks with p_i, and h blocks all",
    "Netica and BayesiaLab",
)
def _(family: Family, levels: int) -> Keys:
    return {
        "combine": "all(ζ) and not ζL",
        "leak": ["rest", "h"],
        "local": {"0": ["p_i", "rest"], "1": [0, 1]},
    }


@_listed("*-xor", "an odd number of causes", ICI)
def _(family: Family, levels: int) -> Keys:
    return {"combine": "sum(ζ) % 2", "local": _linked(family)}


@_listed("*-k-of-n", "at least k causes", ICI)
def _(family: Family, levels: int) -> Keys:
    return {"combine": "sum(ζ) >= k", "constants": {"k": 2}, "local": _linked(family)}


@_listed("*-adder", "the sum of the levels that the causes reach", ICI, levels=2)
def _(family: Family, levels: int) -> Keys:
    return {"combine": "sum(ζ)", "local": _linked(family) if levels == 2 else _inhibited(family, levels)}


@_listed("*-and-not", "any generative cause, and no preventive one", ICI)
def _(family: Family, levels: int) -> Keys:
    groups = {
        "generative": {"n": 2, "local": _linked(family)},
        "preventive": {"n": 1, "local": _linked(family, True)},
    }
    return {"combine": "any(generative) and not any(preventive)", "group": groups}


@_listed("*-tuning", "the sign of a sum of pushes down and up", "the tuning model of OpenMarkov")
def _(family: Family, levels: int) -> Keys:
    local = {"-1": ["a_i", "rest", "b_i"], "0": [0, 1, 0], "1": ["c_i", "rest", "d_i"]}  # ζ - 1 is the push
    return {
        "combine": "max(-1, min(1, sum(z - 1 for z in ζ)))",
        "output": {"states": [-1, 0, 1]},
        "local": local,
    }


@_listed(
    "*-nin-and",
    "two groups whose causes reinforce within and undermine between",
    "the NIN-AND trees of Xiang",
)
def _(family: Family, levels: int) -> Keys:
    def group(second: bool) -> Keys:  # ζ is absent, fails or succeeds
        return {"n": 2, "local": {"0": [1, 0, 0], "1": [0, *_linked(family, second)["1"]]}}

    combine = "max(0, A) != 1 and max(0, B) != 1 and max(ζ) == 2"
    return {"combine": combine, "group": {"A": group(False), "B": group(True)}}


@_listed("noisy-average", "the mean of the causes' distributions", ICI, levels=2)
def _(family: Family, levels: int) -> Keys:
    local = _linked(family) if levels == 2 else _inhibited(family, levels)
    return {"formula": "sum(P(ζ[i] == y) for i in parents)/n", "local": local}


@_listed("*-majority", "more than half of the causes", ICI)
def _(family: Family, levels: int) -> Keys:
    return {"combine": "sum(ζ) > n/2", "n": 3, "local": _inhibited(family)}


@_listed("*-median", "the middle level that the causes reach, the lower one for even n", ICI, levels=3)
def _(family: Family, levels: int) -> Keys:
    return {"combine": "median(ζ)", "n": 3, "local": _inhibited(family, levels)}


@_listed("*-vote", "at least k causes, or a common cause of weight β", ICI)
def _(family: Family, levels: int) -> Keys:
    vote = {"combine": "sum(ζ) >= k or ccf", "constants": {"k": 2}, "n": 3}
    return vote | {"leak": {"ccf": ["rest", "β"]}, "local": _linked(family)}


def _acting(link: str, state: int = 1) -> Keys:
    """A parent that acts with its link probability in one state, and does nothing in the other."""
    return {str(x): ["rest", link] if x == state else [1, 0] for x in (0, 1)}


@_listed(
    "demorgan",
    "a cause or an absent barrier, unless an inhibitor or an absent requirement blocks it",
    "Maaskant and Druzdzel 2008",
)
def _(family: Family, levels: int) -> Keys:
    kinds = {"cause": ("c_i", 1), "barrier": ("b_i", 0), "requirement": ("r_i", 0), "inhibitor": ("h_i", 1)}
    return {
        "combine": "(any(cause) or any(barrier) or ζL) and not any(requirement) and not any(inhibitor)",
        "leak": _leak(family),
        "group": {name: {"n": 1, "local": _acting(*kind)} for name, kind in kinds.items()},
    }


@_listed(
    "cheng", "causal power: a generative cause G or the background, and no preventive cause H", "Cheng 1997"
)
def _(family: Family, levels: int) -> Keys:
    groups = {"G": {"n": 2, "local": _acting("w_i")}, "H": {"n": 1, "local": _acting("v_i")}}
    return {"combine": "(any(G) or ζL) and not any(H)", "leak": ["rest", "w0"], "group": groups}


def _slip_and_guess(name: str, quantifier: str, source: str) -> None:
    @_listed(name, f"a right answer with {quantifier} of the skills, but for a slip s or a guess g", source)
    def _(family: Family, levels: int) -> Keys:
        return {
            "combine": f"(not slip) if {quantifier}(ζ) else guess",
            "leak": {"slip": ["rest", "s"], "guess": ["rest", "g"]},
            "local": {"0": [1, 0], "1": [0, 1]},
        }


_slip_and_guess("dina", "all", "Junker and Sijtsma 2001")
_slip_and_guess("dino", "any", "Templin and Henson 2006")


@_listed(
    "nida", "all skills are applied, each with its own slip s_i and guess g_i", "Junker and Sijtsma 2001"
)
def _(family: Family, levels: int) -> Keys:
    return {"combine": "all(ζ)", "local": {"0": ["rest", "g_i"], "1": ["s_i", "rest"]}}


@_listed(
    "rrum", "reduced RUM: a base rate b, times a penalty r_i for each skill that is missing", "Hartz 2002"
)
def _(family: Family, levels: int) -> Keys:
    return {
        "combine": "all(ζ) and base",
        "leak": {"base": ["rest", "b"]},
        "local": {"0": ["rest", "r_i"], "1": [0, 1]},
    }
