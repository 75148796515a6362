"""Generated code"""

import random
import tempfile
import time
import timeit
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

import symgates as sg
from benchmarks.harness import Measurement, best, command
from tests.compiled import CGate, load

C_FLAGS = ("-O3", "-march=native")
LINK = {0: ["rest", 0], 1: ["a_i", "rest"]}
VETO = {"n": 20, "local": LINK, "combine": "sum(ζ[:17]) >= 2 and not any(ζ[17:])"}
PAIRS = {"n": 18, "local": LINK, "combine": " or ".join(f"(ζ{i} and ζ{i + 9})" for i in range(1, 10))}


def values_for(gate: sg.Gate) -> list[float]:
    rng = random.Random(0)
    return [rng.uniform(0.05, 0.45) for _ in gate.parameters]


def in_one_loop(*actions: Callable[[], object], repeats: int = 40) -> list[float]:
    """The least processor time of each action, as they take turns with the memory warm."""
    rounds = [
        [timeit.timeit(action, number=1, timer=time.process_time) for action in actions]
        for _ in range(repeats)
    ]
    return list(map(min, zip(*rounds, strict=True)))


def tables(folder: Path) -> Iterator[Measurement]:
    for name, gate, goal in [
        ("noisy-OR, n = 20", sg.gate("noisy-or", 20), 4),
        ("noisy-MAX, n = 12", sg.gate("noisy-max", 12), 4),
        ("uncertain MAX, n = 12", sg.gate("uncertain-max", 12), 6),
        ("noisy 2-of-17 with 3 vetoes", sg.Gate(calculus="sum-product", **VETO), 4),
        ("uncertain 2-of-17 with 3 vetoes", sg.Gate(calculus="max-tnorm", **VETO), 6),
        ("MAX under max-product, n = 12", sg.gate("uncertain-max", 12, calculus="max-product"), 6),
        ("MAX under max-lukasiewicz, n = 12", sg.gate("uncertain-max", 12, calculus="max-lukasiewicz"), 6),
        ("noisy majority, n = 20", sg.gate("noisy-majority", 20), None),
        ("uncertain majority, n = 20", sg.gate("uncertain-majority", 20), None),
        ("noisy adder, n = 17", sg.gate("noisy-adder", 17), None),
        ("uncertain adder, n = 17", sg.gate("uncertain-adder", 17), None),
        ("noisy tuning, n = 12", sg.gate("noisy-tuning", 12), None),
        ("noisy median, n = 12", sg.gate("noisy-median", 12), None),
        ("nine pairs of distant causes", sg.Gate(calculus="sum-product", **PAIRS), None),
        ("MAX with a threshold, n = 12", sg.gate("uncertain-max-threshold", 12), None),
    ]:
        values = values_for(gate)
        table = partial(load(gate, "numpy").table, *values)
        size = table().size
        seconds, filling = in_one_loop(table, partial(np.full, size, 0.5))
        yield Measurement(f"NumPy table: {name}", seconds, "np.full", filling, goal)
        if goal is None:
            continue
        tracemalloc.start()
        table()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        yield Measurement("its peak memory", peak / 1e6, "the table", size * 8 / 1e6, 1.5, unit="MB")
        in_c, seconds = in_one_loop(partial(CGate(gate, folder, *C_FLAGS).table, *values, keep=False), table)
        yield Measurement(f"in C, gcc {' '.join(C_FLAGS)}", in_c, "NumPy", seconds, 1)


def against_pyagrum() -> Measurement:
    import pyagrum

    gate = sg.gate("noisy-or", 20)
    values, network = values_for(gate), pyagrum.BayesNet()
    effect = network.addNoisyORNet(pyagrum.LabelizedVariable("Y", "", 2), 0)
    for parent, inhibitor in zip(gate.parents, values, strict=True):
        network.addWeightedArc(network.add(parent.name, 2), effect, 1 - inhibitor)
    cpt = network.cpt(effect)
    theirs = best(lambda: cpt.reorganize(list(cpt.names)).toarray(), 3)
    ours = best(partial(load(gate, "numpy").table, *values), 30)
    return Measurement("NumPy table: noisy-OR, n = 20", ours, "pyAgrum", theirs, faster=200)


def data_set(n: int) -> Measurement:
    gate = sg.gate("noisy-or", n)
    q, x = np.array(values_for(gate)), np.random.default_rng(0).integers(0, 2, (10**6, n))
    ours = best(partial(load(gate, "numpy").distribution, x, *q))
    by_hand = best(lambda: 1 - np.prod(np.where(x, q, 1), axis=1))
    return Measurement(
        f"NumPy distribution: a million rows, n = {n}", ours, "np.prod(np.where(…))", by_hand, 1
    )


def noisy_or(p: np.ndarray, x: np.ndarray) -> np.ndarray:
    return 1 - np.prod(1 - p * x, axis=-1)


def any_n() -> Iterator[Measurement]:
    """50,000 cases of 40 causes, against the line that people write by hand."""
    gate, rng = sg.gate("noisy-or-link"), np.random.default_rng(0)
    p, x, y = rng.uniform(0.02, 0.3, 40), rng.integers(0, 2, (50_000, 40)), rng.integers(0, 2, 50_000)
    ours = partial(load(gate, "numpy", any_n=True).distribution, x, p)
    times = in_one_loop(ours, partial(noisy_or, p, x))
    yield Measurement("NumPy for any n: 50,000 cases of 40 causes", times[0], "by hand", times[1], 1)

    for cases in (1000, 10):
        few, weak = rng.integers(0, 2, (cases, 1000)), rng.uniform(0, 0.003, 1000)
        times = in_one_loop(partial(ours.func, few, weak), partial(noisy_or, weak, few))
        yield Measurement(
            f"NumPy for any n: {cases:,} cases of 1,000 causes", times[0], "by hand", times[1], 1
        )

    module = load(gate, "jax", any_n=True)
    jax, jnp = module.jax, module.xp

    def generated(p, x, y):
        logs = module.log_distribution(x, p)
        return jnp.where(y == 1, logs[:, 1], logs[:, 0]).sum()

    def by_hand(p, x, y):
        on = 1 - jnp.prod(1 - p * x, axis=-1)
        return jnp.log(jnp.where(y == 1, on, 1 - on)).sum()

    for dtype in ("float64", "float32"):
        data = (jnp.asarray(p, dtype), jnp.asarray(x), jnp.asarray(y))
        compiled = [jax.jit(jax.value_and_grad(function)) for function in (generated, by_hand)]
        times = in_one_loop(
            *(lambda f=f, data=data: jax.block_until_ready(f(*data)) for f in compiled), repeats=15
        )
        yield Measurement(
            f"JAX: their log-likelihood and its gradient, {dtype}", times[0], "by hand", times[1], 1.5
        )


def generating() -> Iterator[Measurement]:
    for target in ("python", "numpy", "c", "r"):
        yield Measurement(
            f"`code noisy-max --target {target}`", command("code", "noisy-max", "--target", target, repeats=3)
        )
    yield Measurement("`code noisy-max --any-n`", command("code", "noisy-max", "--any-n", repeats=3))
    small, large = (best(lambda n=n: sg.gate("noisy-max", n).code("numpy"), 3) for n in (40, 400))
    yield Measurement("NumPy code for noisy-MAX, n = 400", large, "n = 40", small, 12)
    gate = sg.gate("noisy-max", 40)
    values = dict(zip(gate.parameters, values_for(gate), strict=True))
    yield Measurement(
        "`evaluate` one row of noisy-MAX, n = 40", best(lambda: gate.evaluate(values, [2] * 40))
    )


def measurements() -> Iterator[Measurement]:
    with tempfile.TemporaryDirectory() as folder:
        yield from tables(Path(folder))
    yield against_pyagrum()
    yield from map(data_set, (3, 20, 40))
    yield from any_n()
    yield from generating()
