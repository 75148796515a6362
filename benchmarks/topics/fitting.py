"""Fitting and identifying"""

import tracemalloc
from collections.abc import Iterator
from functools import partial
from importlib.resources import files
from itertools import islice, product

import numpy as np
import pandas as pd
from scipy.optimize import least_squares

import symgates as sg
from benchmarks.harness import Measurement, best, command

CAUSES, DRAWS = 20, 5


def simulated(count: int, rng: np.random.Generator) -> pd.DataFrame:
    """A third of the causes do nothing, as is usual among those that were recorded."""
    links = rng.uniform(0.05, 0.7, CAUSES) * (np.arange(CAUSES) % 3 > 0)
    x = rng.random((count, CAUSES)) < 0.2
    y = rng.random(count) > 0.95 * np.prod(1 - links * x, axis=1)
    return pd.DataFrame(np.column_stack([x, y]).astype(int), columns=[*(f"c{k}" for k in range(CAUSES)), "Y"])


def by_em(cases: pd.DataFrame, goal: float) -> None:
    """Vectorised EM for a leaky noisy-OR, until its log-likelihood reaches the goal."""
    data = cases.to_numpy(float)
    x, y = np.column_stack([data[:, :-1], np.ones(len(data))]), data[:, -1] > 0
    present, absent, totals, links = x[y], x[~y].sum(axis=0), x.sum(axis=0), np.full(CAUSES + 1, 0.5)
    for _ in range(200_000):
        logarithms = np.log1p(-np.minimum(links, 1 - 1e-15))
        effects = -np.expm1(present @ logarithms)
        if np.log(effects).sum() + absent @ logarithms >= goal:
            return
        links = links * ((1 / effects) @ present) / totals


def noisy_max(sizes: tuple[int, ...], levels: int, neutral: tuple[int, ...]):
    """The table of a leaky noisy-MAX from numbers in [0, 1], whose products are its cumulative weights."""

    def table(shares: np.ndarray) -> np.ndarray:
        rows = np.cumprod(shares.reshape(-1, levels - 1)[:, ::-1], axis=1)[:, ::-1]
        total, start = rows[0], 1
        for size, rest in zip(sizes, neutral, strict=True):
            total = total[..., None, :] * np.insert(rows[start : start + size - 1], rest, 1, axis=0)
            start += size - 1
        return np.diff(total, prepend=0, append=1)

    return table, (levels - 1) * (1 + sum(sizes) - len(sizes))


def by_least_squares(given: np.ndarray, neutral: tuple[int, ...]) -> float:
    table, count = noisy_max(given.shape[:-1], given.shape[-1], neutral)
    return (
        2 * least_squares(lambda own: (table(own) - given).ravel(), np.full(count, 0.5), bounds=(0, 1)).cost
    )


def against_em(cases: pd.DataFrame, gap: float) -> Measurement:
    fit = partial(sg.gate("noisy-or-net").fit, cases=cases, effect="Y")
    em = best(partial(by_em, cases, fit().log_likelihood - gap))
    what = f"noisy-OR to {len(cases):,} cases of {CAUSES} causes"
    return Measurement(what, best(fit), f"EM to within {gap:g}", em, faster=3)


def to_cases(rng: np.random.Generator) -> Iterator[Measurement]:
    for _ in range(DRAWS):  # EM's time differs thirtyfold between them
        yield against_em(simulated(300, rng), 1e-6)
    yield against_em(simulated(100_000, rng), 0.1)
    gate, times, peaks = sg.gate("noisy-or-net"), {}, {}
    for count in (100_000, 1_000_000):
        fit = partial(gate.fit, cases=simulated(count, rng), effect="Y")
        times[count] = best(fit)
        tracemalloc.start()
        fit()
        peaks[count] = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
    yield Measurement("to a million cases", times[10**6], "100,000", times[10**5], at_most=15)
    yield Measurement("its peak memory", peaks[10**6], "100,000", peaks[10**5], at_most=15, unit="MB")


def to_tables(rng: np.random.Generator) -> Iterator[Measurement]:
    gate = sg.gate("leaky-noisy-max", n=8)
    exact = gate.evaluate(dict(zip(gate.parameters, rng.uniform(0.05, 0.45, 26), strict=True)))
    noisy = exact * rng.uniform(0.9, 1.1, exact.shape)
    noisy /= noisy.sum(axis=-1, keepdims=True)
    for what, table in (("its own table", exact), ("a perturbed table", noisy)):
        ours, theirs = best(partial(gate.fit, table)), best(partial(by_least_squares, table, (0,) * 8))
        yield Measurement(f"noisy-MAX of 8 parents to {what}", ours, "least_squares", theirs, faster=10)
    uncertain = sg.gate("uncertain-max", n=4, calculus="max-min")
    table = uncertain.evaluate(dict(zip(uncertain.parameters, rng.random(12), strict=True)))
    table = np.clip(table + rng.normal(0, 0.05, table.shape), 0, 1)
    yield Measurement("uncertain MAX of 4 parents, proved", best(lambda: uncertain.fit(table)))


def of_a_network() -> Iterator[Measurement]:
    network = sg.network(files("pgmpy") / "utils" / "example_models" / "hepar2.bif.gz")
    nodes = [node.definition.weights for node in network.net.nodes.values() if node.parents[1:]]
    tables = [np.vectorize(lambda weight: float(weight.value))(weights) for weights in nodes]

    def searched() -> None:
        for table, step in product(tables, (1, -1)):
            for neutral in islice(product(*map(range, table.shape[:-1])), 36):
                by_least_squares(table[..., ::step], neutral)

    ours, theirs = best(lambda: sg.identify(network).render(all=True), repeats=1), best(searched, repeats=1)
    yield Measurement("`identify` on HEPAR II", ours, "noisy-MAX alone", theirs, at_most=0.5)
    files_too = best(lambda: sg.identify(network).render("json"), repeats=1)
    yield Measurement(
        "the same as JSON, with each candidate's gate file", files_too, "noisy-MAX alone", theirs
    )


def measurements() -> Iterator[Measurement]:
    rng = np.random.default_rng()
    yield from to_cases(rng)
    yield from to_tables(rng)
    yield from of_a_network()
    yield Measurement(
        "`symgates fit noisy-or-net burglary:Alarm`", command("fit", "noisy-or-net", "burglary:Alarm")
    )
