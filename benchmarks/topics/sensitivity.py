"""Sensitivity, and reading BIF"""

import gzip
import random
import warnings
from contextlib import suppress
from importlib.resources import files

import symgates as sg
from benchmarks.harness import Measurement, best
from benchmarks.topics.networks import star

MODELS = files("pgmpy") / "utils" / "example_models"
QUESTIONS = 20


def loading():
    from pgmpy.readwrite import BIFReader

    times = {}
    for path in sorted((own for own in MODELS.iterdir() if own.name.endswith(".bif.gz")), key=str):
        ours = best(lambda path=path: sg.network(str(path)), 1)
        theirs = best(
            lambda path=path: BIFReader(string=gzip.decompress(path.read_bytes()).decode()).get_model(), 1
        )
        times[path.name.removesuffix(".bif.gz")] = ours, theirs
    ours, theirs = map(sum, zip(*times.values(), strict=True))
    yield Measurement(f"reading the {len(times)} networks of pgmpy's wheel", ours, "pgmpy", theirs, faster=1)
    worst = max(times, key=lambda name: times[name][0] / times[name][1])
    yield Measurement(f"the worst of them, {worst}", times[worst][0], "pgmpy", times[worst][1], faster=1)


def questions(network):
    """Seeded ones: a state of one variable, given possible states of three others."""
    rng, found = random.Random(network.name), []
    while len(found) < QUESTIONS:
        names = rng.sample(sorted(network.variables), 4)
        asked, *given = (f"{name}={rng.choice(network.variables[name].states)}" for name in names)
        with suppress(sg.InputError):
            network.query(asked, given)
            found.append((asked, given))
    return found


def each(action, cases):
    return best(lambda: [action(*case) for case in cases]) / len(cases)


def real_network(name):
    network = sg.network(str(MODELS / f"{name}.bif.gz"))
    cases = questions(network)
    query = each(network.query, cases)
    yield Measurement(
        f"{name}: all sensitivities, ranked", each(network.sensitivity, cases), "the query", query, 5
    )
    if name in ("alarm", "hepar2"):
        printed = [
            each(lambda *case, ask=ask: str(ask(*case)), cases)
            for ask in (network.sensitivity, network.query)
        ]
        yield Measurement(f"{name}: the same, as text", printed[0], "the query", printed[1], 5)
        varied = [(*case, f"t={network.sensitivity(*case)[0].name}") for case in cases]
        formula = each(lambda asked, given, vary: network.query(asked, given, vary=vary), varied)
        yield Measurement(f"{name}: a posterior with `--vary`", formula, "the query", query)


def wide_gates():
    for what, options in [
        ("noisy-OR", {}),
        ("noisy-OR whose weights pass the range of floats", {"prior": 0.99}),
        ("ranges, uncertain MAX under max-min", {"gate": "uncertain-max", "calculus": "max-min"}),
        ("ranges, uncertain MAX under max-product", {"gate": "uncertain-max", "calculus": "max-product"}),
    ]:
        network = sg.Network(**star(1000, **options))
        ours, query = (each(ask, [("X0=1", "Y=1")]) for ask in (network.sensitivity, network.query))
        yield Measurement(f"{what}, 1,000 parents", ours, "the query", query, 5)


def measurements():
    for name in ("alarm", "hepar2", "win95pts", "andes", "pathfinder", "munin2", "barley", "mildew"):
        yield from real_network(name)
    yield from wide_gates()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield from loading()
