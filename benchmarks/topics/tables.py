"""Full tables as text, against the SymEngine fold"""

import random
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise, product
from typing import Any

import symengine as se

import symgates as sg
from benchmarks.baseline import Fold, completed, inhibited, table_text
from benchmarks.harness import Measurement, best

CALCULI = ("sum-product", "max-tnorm", "max-min", "max-product", "max-lukasiewicz")
CATALOGUE = (
    ("or", 14, 2, Fold(0, max)),
    ("and", 14, 2, Fold(1, min)),
    ("max", 8, 3, Fold(0, max)),
    ("min", 8, 3, Fold(2, min)),
)
ADDER = "sum(ζ)", Fold(0, int.__add__)
NAMES = "rain frost wind hail smog heat dust fog snow ice sun tide moss".split()  # noqa: SIM905


def vote(rng: random.Random, heaviest: int) -> tuple[str, Fold]:
    weights = [rng.randint(1, heaviest) for _ in NAMES]
    bound = sum(weights) // 2

    def step(state: tuple[int, int], z: int) -> tuple[int, int]:
        return state[0] + 1, min(state[1] + z * weights[state[0]], bound)

    combine = " + ".join(f"{weight}*ζ{i}" for i, weight in enumerate(weights, 1)) + f" >= {bound}"
    return combine, Fold((0, 0), step, lambda state: int(state[1] == bound))


def at_least(k: int) -> tuple[str, Fold]:
    return f"sum(ζ) >= {k}", Fold(0, lambda total, z: min(total + z, k), lambda total: int(total >= k))


def drawn_gates(rng: random.Random) -> list[tuple[str, int, int, str, Fold]]:
    """Each with its size, its levels, and its accumulator for the baseline."""
    modulus, k = rng.randint(2, 4), rng.randint(2, 3)
    counts = Fold(
        (0, 0),
        lambda seen, z: (min(k, seen[0] + (z == 1)), min(2, seen[1] + (z == 2))),
        lambda seen: int(seen[0] == k and seen[1] < 2),
    )
    return [
        ("a weighted vote", 13, 2, *vote(rng, 4)),
        ("a vote with weights up to 100", 13, 2, *vote(rng, 100)),
        ("k-of-n", 13, 2, *at_least(rng.randint(2, 7))),
        ("a remainder", 13, 2, f"sum(ζ) % {modulus}", Fold(0, lambda total, z: (total + z) % modulus)),
        ("an adder", 13, 2, *ADDER),
        ("two counts", 8, 3, f"sum(z == 1 for z in ζ) >= {k} and sum(z == 2 for z in ζ) < 2", counts),
    ]


def inhibitors(rng: random.Random) -> list[tuple[str, str, Fold, list[str]]]:
    """Gates whose parents have names, with the inhibitor of each."""
    own, numbers = [f"q_{name}" for name in NAMES], [f"0.{rng.randint(11, 99)}" for _ in NAMES]
    return [
        ("k-of-n with named parents and [latex]", *at_least(4), own),
        ("a vote in which two causes share a parameter", *vote(rng, 4), [own[1], *own[1:]]),
        ("a vote in which all share one", *vote(rng, 4), ["q"] * len(NAMES)),
        ("a vote in which two parameters alternate", *vote(rng, 4), (["q", "r"] * len(NAMES))[: len(NAMES)]),
        ("a vote under a chain of assumptions", *vote(rng, 4), own),
        ("a vote in plain numbers", *vote(rng, 4), numbers),
        ("a vote in which half are numbers", *vote(rng, 4), [*own[::2], *numbers[1::2]]),
        ("a vote with a common factor", *vote(rng, 4), [f"{weight}*s" for weight in own]),
        ("an adder in which all share one", *ADDER, ["q"] * len(NAMES)),
        ("an adder in plain numbers", *ADDER, numbers),
        ("an adder with a common factor", *ADDER, [f"{weight}*s" for weight in own]),
    ]


def graded_gates(rng: random.Random) -> list[tuple[str, str, Fold]]:
    """Of eight three-level causes."""
    cap, weights = rng.randint(3, 6), [rng.randint(1, 3) for _ in range(8)]
    step = 2 * sum(weights) // 3
    median = Fold(
        (0, 0),
        lambda seen, z: (min(5, seen[0] + (z > 0)), min(5, seen[1] + (z > 1))),
        lambda seen: seen.count(5),
    )
    graded = Fold(
        (0, 0),
        lambda state, z: (state[0] + 1, min(state[1] + z * weights[state[0]], 2 * step)),
        lambda state: state[1] // step,
    )
    total = " + ".join(f"{weight}*ζ{i}" for i, weight in enumerate(weights, 1))
    return [
        ("a median", "median(ζ)", median),
        ("a graded weighted sum", f"min(({total}) // {step}, 2)", graded),
        ("a capped sum", f"min(sum(ζ), {cap})", Fold(0, lambda total, z: min(total + z, cap))),
        ("a three-level adder", *ADDER),
    ]


def graded_inhibitors(rng: random.Random) -> dict[str, list[list[list[str]]]]:
    """For each cause and each of its states, the weights of the lower ones."""
    spellings: dict[str, Callable[[str, int, int], str]] = {
        "in symbols": lambda name, x, z: f"q{z}{x}_{name}",
        "in which all share three": lambda name, x, z: f"q{z}{x}",
        "in plain numbers": lambda name, x, z: f"0.{rng.randint(11, 99 // x)}",
    }
    return {
        kind: [[[weight(name, x, z) for z in range(x)] for x in range(3)] for name in NAMES[:8]]
        for kind, weight in spellings.items()
    }


def with_weights(
    what: str, combine: str, fold: Fold, calculus: str, lower: list[list[list[str]]], **keys: Any
) -> Measurement:
    """A gate whose causes may fall short of their parents' states, with the `lower` weights."""

    def spelled(weight: str) -> Any:  # an open t-norm has no product of two numbers
        return se.Symbol(weight) if calculus == "max-tnorm" and weight[0].isdigit() else se.sympify(weight)

    levels = len(lower[0])
    parents = [
        {"name": name, "local": {x: [*row, "rest", *[0] * (levels - x - 1)] for x, row in enumerate(rows)}}
        for name, rows in zip(NAMES, lower, strict=False)
    ]
    tables = [[completed(list(map(spelled, row)), levels, calculus) for row in rows] for rows in lower]
    make = partial(sg.Gate, calculus=calculus, combine=combine, parent=parents, **keys)
    return compared(what, make, tables, fold, calculus)


def compared(what: str, make: Callable[[], sg.Gate], tables: Any, fold: Fold, calculus: str) -> Measurement:
    size = len(make().output.states)
    ours = best(lambda: make().table().render(), seconds=2)
    theirs = best(lambda: table_text(tables, fold, size, calculus), seconds=1)
    return Measurement(f"{what}, n = {len(tables)}, {calculus}", ours, "SymEngine", theirs, faster=10)


def measurements() -> Iterator[Measurement]:
    rng = random.Random()
    for calculus in CALCULI:
        family = "noisy" if calculus == "sum-product" else "uncertain"
        for name, n, levels, fold in CATALOGUE:
            make = partial(sg.gate, f"{family}-{name}", n=n, calculus=calculus)
            yield compared(f"{family}-{name}", make, inhibited(n, levels, calculus), fold, calculus)
        for what, n, levels, combine, fold in drawn_gates(rng):
            local = sg.gate(f"{family}-max", levels=levels).model.keys["local"]
            make = partial(sg.Gate, calculus=calculus, combine=combine, n=n, local=local)
            yield compared(what, make, inhibited(n, levels, calculus), fold, calculus)
        for what, combine, fold, weights in inhibitors(rng):
            pairs = list(zip(NAMES, weights, strict=True))
            latex = {weight: rf"\rho_{{{name}}}" for name, weight in pairs if "latex" in what}
            chain = [f"{low} <= {high}" for low, high in pairwise(weights) if "chain" in what]
            lower = [[[], [weight]] for weight in weights]
            yield with_weights(what, combine, fold, calculus, lower, latex=latex, assume=chain)
        for (what, combine, fold), (kind, lower) in product(
            graded_gates(rng), graded_inhibitors(rng).items()
        ):
            yield with_weights(f"{what} {kind}", combine, fold, calculus, lower)
    average = best(lambda: sg.gate("noisy-average", n=13).table().render())
    yield Measurement("noisy-average, n = 13, given by its formula", average)
