"""Full tables as text, against the SymEngine fold"""

import random
from collections.abc import Iterator
from functools import partial

import symgates as sg
from benchmarks.baseline import Fold, inhibited, table_text
from benchmarks.harness import Measurement, best

CALCULI = ("sum-product", "max-tnorm", "max-min", "max-product", "max-lukasiewicz")
CATALOGUE = (
    ("or", 14, 2, Fold(0, max)),
    ("and", 14, 2, Fold(1, min)),
    ("max", 8, 3, Fold(0, max)),
    ("min", 8, 3, Fold(2, min)),
)


def drawn_gates(rng: random.Random) -> list[tuple[str, int, int, Fold]]:
    """Gates that are in no catalogue, each with its accumulator for the baseline."""
    k, modulus, level = rng.randint(2, 4), rng.randint(2, 3), rng.randint(1, 2)
    weights = [rng.randint(1, 4) for _ in range(12)]
    bound = sum(weights) // 2
    weighted = Fold(
        (0, 0), lambda a, z: (a[0] + 1, min(a[1] + z * weights[a[0]], bound)), lambda a: int(a[1] == bound)
    )
    return [
        (" + ".join(f"{w}*ζ{i}" for i, w in enumerate(weights, 1)) + f" >= {bound}", 12, 2, weighted),
        (f"sum(ζ) >= {k}", 12, 2, Fold(0, lambda a, z: min(a + z, k), lambda a: int(a >= k))),
        (f"sum(ζ) % {modulus}", 12, 2, Fold(0, lambda a, z: (a + z) % modulus)),
        (
            f"any(z == {level} for z in ζ) and not all(ζ)",
            7,
            3,
            Fold((0, 1), lambda a, z: (a[0] or z == level, a[1] and z > 0), lambda a: int(a[0] and not a[1])),
        ),
    ]


def against_baseline(what: str, make: partial, n: int, levels: int, fold: Fold, calculus: str) -> Measurement:
    tables, size = inhibited(n, levels, calculus), len(make().output.states)
    ours = best(lambda: make().table().render(), seconds=2)
    theirs = best(lambda: table_text(tables, fold, size, calculus), seconds=2)
    return Measurement(f"{what}, n = {n}, {calculus}", ours, "SymEngine", theirs, faster=10)


def measurements() -> Iterator[Measurement]:
    rng = random.Random()
    for calculus in CALCULI:
        family = "noisy" if calculus == "sum-product" else "uncertain"
        for name, n, levels, fold in CATALOGUE:
            make = partial(sg.gate, f"{family}-{name}", n=n, calculus=calculus)
            yield against_baseline(f"{family}-{name}", make, n, levels, fold, calculus)
        for combine, n, levels, fold in drawn_gates(rng):
            local = sg.gate(f"{family}-max", levels=levels).model.keys["local"]
            make = partial(sg.Gate, calculus=calculus, combine=combine, n=n, local=local)
            yield against_baseline(
                f"`{combine}`" if len(combine) < 50 else "a weighted vote", make, n, levels, fold, calculus
            )
