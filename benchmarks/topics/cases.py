"""Many cases at once"""

import csv
import random
import tempfile
from pathlib import Path

import symgates as sg
from benchmarks.harness import Measurement, best, command
from benchmarks.topics.sensitivity import MODELS

UNKNOWN = 0.15  # the share of blank cells


def drawn(network, names, count):
    rng, states = random.Random(count), [network.variables[name].states for name in names]
    return [["" if rng.random() < UNKNOWN else rng.choice(own) for own in states] for _ in range(count)]


def saved(folder, names, rows):
    with (path := Path(folder, "cases.csv")).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([names, *rows])
    return path


def against_single_queries(what, network, asked, names, count, folder):
    rows = drawn(network, names, count)
    path = saved(folder, names, rows)
    cases = [{name: state for name, state in zip(names, row, strict=True) if state} for row in rows]
    single = best(lambda: [network.query(asked, case).entries for case in cases])
    together = best(lambda: str(network.query(asked, cases=path)))
    return Measurement(f"{what}, {count:,} cases, CSV to CSV", together, "one by one", single, faster=20)


def measurements():
    with tempfile.TemporaryDirectory() as folder:
        marseille = sg.network("marseille")
        inputs = [name for name, parents in marseille.structure().parents.items() if not parents]
        yield against_single_queries("Marseille", marseille, "SituationT2", inputs, 439, folder)
        line = ["query", "marseille", "SituationT2"]
        whole = command(*line, "--cases", f"{folder}/cases.csv")
        yield Measurement("the same, the whole command", whole, "one query", command(*line))
        for name, asked in [("alarm", "HYPOVOLEMIA"), ("hepar2", "Cirrhosis")]:
            network = sg.network(str(MODELS / f"{name}.bif.gz"))
            parents = {parent for own in network.structure().parents.values() for parent in own}
            leaves = [own for own in network.variables if own not in parents]
            yield against_single_queries(f"{name}, its leaves observed", network, asked, leaves, 1000, folder)
        times = []
        for count in (100_000, 1_000_000):
            path = saved(folder, inputs, drawn(marseille, inputs, count))
            times.append(best(lambda path=path: str(marseille.query("SituationT2", cases=path))))
        yield Measurement("Marseille, a million cases", times[1], "100,000", times[0], at_most=15)
