"""Queries in networks"""

import gzip
import random
import tempfile
import warnings
from importlib.resources import files
from pathlib import Path

import symgates as sg
from benchmarks.harness import Measurement, best, command, python

QUERIES = 20


def real_networks():
    """Each network of pgmpy's wheel with seeded queries: a variable given three states of a sampled world."""
    import pyagrum
    from pgmpy.inference import VariableElimination
    from pgmpy.readwrite import BIFReader

    for name in ("alarm", "hepar2", "win95pts"):
        text = gzip.decompress((files("pgmpy") / "utils" / "example_models" / f"{name}.bif.gz").read_bytes())
        model = BIFReader(string=text.decode()).get_model()
        network, rng = sg.network(model), random.Random(name)
        worlds = model.simulate(QUERIES, seed=0, show_progress=False).to_dict("records")
        picks = [rng.sample(sorted(model.nodes), 4) for _ in worlds]
        queries = [
            (pick[0], {seen: world[seen] for seen in pick[1:]})
            for pick, world in zip(picks, worlds, strict=True)
        ]
        with tempfile.TemporaryDirectory() as folder:
            network.export(f"{folder}/{name}.bifxml")
            agrum = pyagrum.loadBN(f"{folder}/{name}.bifxml")
        engine = VariableElimination(model)

        def ours(network=network, queries=queries):
            return [network.query(asked, given).entries for asked, given in queries]

        def theirs(engine=engine, queries=queries):
            return [engine.query([asked], given, show_progress=False) for asked, given in queries]

        gap = max(
            abs(entries[state] - value)
            for entries, factor in zip(ours(), theirs(), strict=True)
            for state, value in zip(factor.state_names[factor.variables[0]], factor.values, strict=True)
        )
        yield Measurement(f"{name}: largest difference from pgmpy", gap, "allowed", 1e-6, at_most=1, unit="")
        what, time = f"{name}: a posterior", best(ours) / QUERIES
        yield Measurement(what, time, "pgmpy", best(theirs) / QUERIES, faster=2)
        peer = best(lambda agrum=agrum, queries=queries: [in_pyagrum(agrum, *query) for query in queries])
        yield Measurement(what, time, "pyAgrum", peer / QUERIES)


def in_pyagrum(model, asked, given):
    import pyagrum

    engine = pyagrum.LazyPropagation(model)
    engine.setEvidence(given)
    engine.addTarget(asked)
    return engine.posterior(asked).tolist()


def links(n):
    rng = random.Random(n)
    return [round(rng.uniform(0.1, 0.9), 3) for _ in range(n)]


def star(n, gate="noisy-or", calculus="sum-product", symbolic=False, prior=0.01):
    """The keys of a gate under n independent causes."""
    levels = 3 if gate.endswith("max") else 2
    priors = [["rest", *[f"a{k}" if symbolic else prior] * (levels - 1)] for k in range(n)]
    nodes = {f"X{k}": {"states": list(range(levels)), "table": prior} for k, prior in enumerate(priors)}
    if levels == 3:
        values = {"κ01_i": 0.2, "κ02_i": 0.1, "κ12_i": 0.4}
    else:
        values = {} if symbolic else {f"q{k}": round(1 - link, 3) for k, link in enumerate(links(n), 1)}
    return {
        "calculus": calculus,
        "node": nodes | {"Y": {"gate": gate, "parents": list(nodes), "set": values}},
    }


def first_query(keys):
    """The time of a network's first query, which also builds the chains of its gates."""
    networks = [sg.Network(**keys) for _ in range(3)]
    return best(lambda: str(networks.pop().query("X0", "Y=1")), 3)


def wide_gates():
    import pyagrum

    model = pyagrum.BayesNet()
    model.addNoisyORNet(pyagrum.LabelizedVariable("Y", "", 2), 0.0)
    for k, link in enumerate(links(20)):
        model.add(f"X{k}", 2)
        model.cpt(f"X{k}").fillWith([0.99, 0.01])
        model.addWeightedArc(f"X{k}", "Y", link)
    assert abs(sg.Network(**star(20)).query("X0", "Y=1")[1] - in_pyagrum(model, "X0", {"Y": 1})[1]) < 1e-9
    peer = best(lambda: in_pyagrum(model, "X0", {"Y": 1}))
    yield Measurement(
        "first query through a noisy-OR of 20", first_query(star(20)), "pyAgrum", peer, faster=100
    )
    for what, options in [
        ("noisy-OR", {}),
        ("noisy-OR whose weights pass the range of floats", {"prior": 0.99}),
        ("uncertain MAX, max-min", {"gate": "uncertain-max", "calculus": "max-min"}),
        ("noisy-OR in symbols", {"symbolic": True}),
    ]:
        small, large = (first_query(star(n, **options)) for n in (100, 1000))
        yield Measurement(f"{what}: first query, 1,000 parents", large, "100 parents", small, at_most=15)
    small, large = (sg.Network(**star(n)) for n in (100, 1000))
    times = [best(lambda network=network: network.query("X0", "Y=1")) for network in (large, small)]
    yield Measurement("noisy-OR: later query, 1,000 parents", times[0], "100 parents", times[1], at_most=15)
    times = [best(lambda keys=keys: sg.Network(**keys), 3) for keys in (star(1000), star(100))]
    yield Measurement("noisy-OR: reading, 1,000 parents", times[0], "100 parents", times[1], at_most=15)


def much_evidence(n):
    nodes = {
        f"E{k}": {"states": [0, 1], "parents": ["H"], "table": [[0.9, 0.1], [0.8, 0.2]]} for k in range(n)
    }
    network = sg.Network(calculus="sum-product", node=nodes | {"H": {"states": [0, 1], "table": [0.5, 0.5]}})
    assert 0 < network.query("H", dict.fromkeys(nodes, 1))[1] <= 1
    return best(lambda: network.query("H", dict.fromkeys(nodes, 1)))


def commands():
    sympy = python("-c", "import sympy", repeats=3)
    with tempfile.TemporaryDirectory() as folder:
        wide = Path(folder, "wide.xdsl")
        sg.Network(**star(1000)).export(wide)
        known = "not P11, not P12, not P21, not B11, B12, B21"
        for what, *args in [
            ("query burglary", "query", "burglary", "Burglary", "--given", "JohnCalls,MaryCalls"),
            ("query wumpus, in symbols", "query", "wumpus", "P13", "--given", known, "--set", "p=p"),
            ("query, XDSL with 1,000 parents", "query", wide, "X0", "--given", "Y=State1"),
            ("structure, the same file", "structure", wide),
            ("export, the same file", "export", wide, "--format", "xdsl"),
        ]:
            yield Measurement(f"`symgates` {what}", command(*args, repeats=3), "import sympy", sympy)


def measurements():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield from real_networks()
    yield from wide_gates()
    yield Measurement(
        "a posterior given 10,000 observations", much_evidence(10_000), "1,000", much_evidence(1000), 15
    )
    yield from commands()
