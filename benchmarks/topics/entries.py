"""Entries, formulas and growth with size"""

from collections.abc import Iterator
from functools import partial

import symgates as sg
from benchmarks.harness import Measurement, best, command, python

LINEAR = (
    ("noisy-or", 1, 1),
    ("uncertain-and", 1, 0),
    ("noisy-xor", 1, 1),
    ("leaky-noisy-max", 2, 1),
    ("uncertain-min", 2, 1),
)
WIDE = "sum(2**(i%8)*(i+1)*ζ[i] for i in parents) >= 3000"


def entry(name: str, x: int, y: int, n: int, **options: object) -> str:
    return sg.gate(name, n=n, **options).derive(y, [x] * n).render()


def rules(count: int) -> str:
    parents = [{"name": f"X{i}", "states": [0, 1]} for i in range(count + 1)]
    rule = [{"when": {f"X{i}": 1, f"X{i + 1}": 1}, "weights": ["a_i", "b_i", 1]} for i in range(count)]
    return sg.Gate(calculus="max-tnorm", parent=parents, rule=rule).derive(1, [1] * (count + 1)).render()


def growth(what: str, job: partial, small: int, large: int, at_most: float | None) -> Measurement:
    return Measurement(
        f"{what}, {large:,}", best(partial(job, large)), f"{small:,}", best(partial(job, small)), at_most
    )


def measurements() -> Iterator[Measurement]:
    for name, x, y in LINEAR:
        yield growth(f"entry of {name}, n", partial(entry, name, x, y), 100, 1000, 15)
    for name, x, y in (
        ("uncertain-max", 2, 1),
        ("noisy-k-of-n", 1, 1),
        ("uncertain-k-of-n", 1, 0),
        ("uncertain-xor", 1, 1),
    ):
        yield growth(f"entry of {name}, n", partial(entry, name, x, y), 100, 1000, 15)
    for name, x, y, options in (
        ("uncertain-and", 1, 0, {"assume": "κ_i + κ1 <= 1"}),
        ("uncertain-and", 1, 0, {"set": {"κ_i": "q_i*l"}}),
        ("uncertain-or", 1, 0, {"assume": "κ_i >= 0.5", "calculus": "max-min"}),
        ("uncertain-max-threshold", 2, 1, {"set": {"θ1": 5000}}),
    ):
        yield growth(
            f"entry of {name} with `{options}`, n", partial(entry, name, x, y, **options), 100, 1000, 15
        )
    yield growth("entry of leaky-noisy-max, n", partial(entry, "leaky-noisy-max", 2, 1), 1000, 10_000, 15)
    yield growth("entry of a rule gate, rules", partial(rules), 10, 30, 30)
    for name, y in (("noisy-k-of-n", 1), ("uncertain-k-of-n", 0)):
        half = partial(lambda name, y, n: entry(name, 1, y, n, set={"k": n // 2}), name, y)
        yield growth(f"entry of {name} with k = n/2, n", half, 17, 50, 30)
    for name, y, values in (("noisy-k-of-n", 1, {"k": 4}), ("noisy-adder", 4, {})):
        tied = partial(entry, name, 1, y, 200, set={"p_i": "p", **values})
        yield Measurement(f"entry of {name} with `p_i=p`, n = 200", best(tied))
    for name in ("leaky-noisy-or", "leaky-uncertain-max", "noisy-nin-and"):
        yield Measurement(f"`formula` of {name}", best(lambda name=name: sg.gate(name).formula().render()))
    yield Measurement(
        "`steps` of uncertain-max, n = 4",
        best(lambda: sg.gate("uncertain-max", n=4).steps(1, [2] * 4).render()),
    )
    bounded = partial(entry, "uncertain-and", 1, 0, 40, assume=["κ_i + κ1 <= 1"])
    yield Measurement("entry of uncertain-and, n = 40, assuming `κ_i + κ1 <= 1`", best(bounded))
    einstein = partial(sg.gate, "uncertain-or", n=13, tnorm="einstein")
    yield Measurement("`steps` under einstein, n = 13", best(lambda: einstein().steps(0, [1] * 13).render()))
    wide = partial(sg.Gate, calculus="sum-product", combine=WIDE, n=40, local={0: [1, 0], 1: ["q_i", "rest"]})
    yield Measurement(
        "entry of a weighted sum with 3,000 totals, n = 40", best(lambda: wide().derive(1, [1] * 40).render())
    )
    sympy = python("-c", "import sympy")
    for line, at_most in (
        ("--help", 1),
        ("list", 1),
        ("table uncertain-max", 1.5),
        ("table noisy-or -n 3 --format latex", 1.5),
        ("entry noisy-or --given 1,1 --y 1 --steps", None),
        ("formula uncertain-max", None),
        ("convert noisy-or-net noisy-or-compound", None),
    ):
        yield Measurement(f"`symgates {line}`", command(*line.split()), "import sympy", sympy, at_most)
    table = command("table", "noisy-or")
    sections = sorted((command("section", name, repeats=2), name) for name in sg.gates())
    # Among so many, the slowest are mostly those that met a busy moment.
    sections = sorted([*sections[:-8], *((command("section", name), name) for _, name in sections[-8:])])
    for rank, (seconds, name) in (("median", sections[len(sections) // 2]), ("slowest", sections[-1])):
        yield Measurement(
            f"`symgates section {name}`, the {rank} of the catalogue", seconds, "a small table", table, 4
        )
