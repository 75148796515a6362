"""Rule gates and thresholds, against a literal Algorithm 1 of Dubois 2015."""

import itertools
import json
from fractions import Fraction
from functools import reduce

import pytest
from manual import EXAMPLES, refusal, run
from reference import TNORMS, evaluate, evaluate_table, seeded

import symgates as sg

pytestmark = pytest.mark.filterwarnings("ignore::symgates.GateWarning")


@pytest.fixture(params=[512, 1], ids=["one by one", "in bulk"])
def either_way(request, monkeypatch):
    monkeypatch.setattr("symgates.derive.entries._MANY_ROWS", request.param)


def algorithm_1(keys, values, times):
    names, threshold = [parent["name"] for parent in keys["parent"]], keys.get("threshold")
    rules = [
        (rule.get("when", {}), [evaluate(it, values) for it in rule["weights"]]) for rule in keys["rule"]
    ]
    leak = next((row for when, row in rules if not when), [0, 0, 0])
    table = []
    for x in itertools.product(*(parent["states"] for parent in keys["parent"])):
        state = dict(zip(names, x, strict=True))
        applying = [(when, row) for when, row in rules if all(state[name] == it for name, it in when.items())]
        row, combinations = [0, 0, 0], [0, 0, 0]
        for ys in itertools.product(range(3), repeat=len(applying)):
            beta = reduce(times, [weights[y] for (_, weights), y in zip(applying, ys, strict=True)], 1)
            top = max(ys, default=0)
            row[top] = max(row[top], beta)
            combinations[top] += beta > leak[top]
        if threshold:
            causes = [sum(weights[j] > 0 for when, weights in applying if when) for j in range(3)]
            counts = causes if threshold["count"] == "causes" else combinations
            row = [
                1 if count >= at else it for it, count, at in zip(row, counts, threshold["at"], strict=True)
            ]
        table.append(row)
    return table


def random_rules(rng, weights):
    parents = [{"name": name, "states": ["low", "mid", "high"][: rng.randint(2, 3)]} for name in "ABC"]

    def row():
        return rng.sample([1, rng.choice(weights), rng.choice(weights)], 3)

    rules = [
        {
            "when": {it["name"]: rng.choice(it["states"]) for it in rng.sample(parents, rng.randint(1, 2))},
            "weights": row(),
        }
        for _ in range(rng.randint(1, 6))
    ]
    return {"parent": parents, "rule": rules + [{"weights": row()}] * (rng.random() < 0.6)}


@pytest.mark.parametrize("tnorm", ["min", "product", "lukasiewicz"])
@pytest.mark.parametrize("count", [None, "causes", "combinations"])
@pytest.mark.parametrize("seed", range(10))
def test_numeric_rules(tnorm, count, seed, either_way):
    rng = seeded(tnorm, count, seed)
    keys = random_rules(rng, [0, "0.1", "0.2", "0.5", "0.7", "0.9", 1])
    keys |= {"threshold": {"at": [rng.randint(1, 5) for _ in range(3)], "count": count}} if count else {}
    table = sg.Gate(calculus=f"max-{tnorm}", **keys).table()
    assert evaluate_table(table, {}, TNORMS[tnorm]) == algorithm_1(keys, {}, TNORMS[tnorm])


@pytest.mark.parametrize("count", [None, "causes", "combinations"])
@pytest.mark.parametrize("seed", range(12))
def test_symbolic_rules(count, seed, either_way):
    rng = seeded("symbolic", count, seed)
    keys = random_rules(rng, [0, "a", "b", "c"])
    keys |= {"threshold": {"at": [rng.randint(1, 4) for _ in range(3)], "count": count}} if count else {}
    used = sorted({it for rule in keys["rule"] for it in rule["weights"] if isinstance(it, str)})
    assume = [" < ".join([*used, "1"])] if count == "combinations" and used else []
    gate = sg.Gate(calculus="max-min" if count == "combinations" else "max-tnorm", assume=assume, **keys)
    values = dict(zip("abc", sorted(Fraction(k, 10) for k in rng.sample(range(1, 10), 3)), strict=True))
    times = min if count == "combinations" else rng.choice(list(TNORMS.values()))
    assert evaluate_table(gate.table(), values, times) == algorithm_1(keys, values, times)


@pytest.mark.parametrize(
    ("active", "expected"),
    [
        ({}, (1, ".1", ".1")),
        ({"Stationnarité": "no"}, (1, ".3", ".2")),
        ({"Stationnarité": "no", "PosVoisinage": "marge"}, (1, 1, 1)),
        ({"PercVal": "yes", "atout_gentrification": "yes"}, (1, ".1", 1)),
        ({"PercVal": "yes", "PercDéval": "yes"}, (1, ".4", ".4")),
        ({"PosVoisinage": "enclave", "PercVal": "yes"}, (1, ".3", 1)),
    ],
)
def test_the_marseille_node(active, expected):
    gate = sg.gate(EXAMPLES / "marseille.toml")
    given = {parent.name: parent.states[0] for parent in gate.parents} | {"Stationnarité": "yes"} | active
    assert [gate.entry(y, given) for y in range(3)] == list(map(Fraction, expected))


SYMBOLIC = {
    "calculus": "max-min",
    "parent": [{"name": "A", "states": ["no", "yes"]}, {"name": "B", "states": ["no", "yes"]}],
    "rule": [{"when": {name: "yes"}, "weights": [1, "a"]} for name in "AB"] + [{"weights": [1, "l"]}],
    "threshold": {"at": [9, 3], "count": "combinations"},
}


def test_a_missing_order_is_named(either_way):
    with pytest.raises(sg.InputError, match='--assume "a > l" or --assume "a <= l"'):
        sg.Gate(**SYMBOLIC).table()
    assert sg.Gate(**SYMBOLIC, assume="a > l").entry(1, ("yes", "yes")) == 1
    assert str(sg.Gate(**SYMBOLIC, assume="a <= l").entry(1, ("yes", "yes"))) == "l"


@pytest.mark.parametrize("values", [{}, {"κ01_i": 0.3, "κ02_i": 0.2, "κ12_i": 0.6}])
def test_a_large_table_with_a_threshold_is_as_compact_as_a_small_one(values, monkeypatch):
    def labels():
        gate = sg.gate("uncertain-max-threshold", n=4, calculus="max-min", set=values)
        return [line.split()[:3] for line in gate.table().render(compact=True, y=2).splitlines()]

    small = labels()
    monkeypatch.setattr("symgates.derive.entries._MANY_ROWS", 1)
    assert labels() == small


def test_equal_entries_of_a_large_table_with_a_threshold_are_merged():
    rows = [[1, "a"], [1, "b"], [1, "c"], [0.5, 1], [1, 0], [1, "d"], [1, 0], [1, "e"], ["f", 1]]
    parents = [{"name": f"X{k}", "local": {0: [1, 0], 1: row}} for k, row in enumerate(rows, 1)]
    threshold = {"at": [9, 9], "count": "causes"}
    gate = sg.Gate(calculus="max-min", combine="max(ζ)", threshold=threshold, parent=parents)
    assert len(json.loads(gate.table().render("json", compact=True))["rows"]) <= 35


def test_symbolic_weights_are_listed_as_above_zero():
    assert sg.Gate(**SYMBOLIC).assumptions == ["a > 0", "l > 0"]
    assert "κ12_1 > 0" in run("table uncertain-max-threshold").stdout


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"rule": [{"when": {"C": "yes"}, "weights": [1, 0]}]}, 'rule 1: unknown parent "C"'),
        ({"rule": [{"when": {"A": "maybe"}, "weights": [1, 0]}]}, 'rule 1: unknown state of A "maybe"'),
        ({"threshold": {"at": [1, 2, 3], "count": "causes"}}, "threshold: at has 3 numbers"),
        ({"threshold": {"at": [1, 2]}}, "threshold: say what it counts"),
        ({"calculus": "max-tnorm"}, "depends on the t-norm"),
        ({"calculus": "max-product"}, "Set a, l"),
        ({"combine": "all(ζ) or ζL"}, "belongs to the MAX gate"),
    ],
)
def test_bad_rules(change, message):
    with pytest.raises(sg.InputError, match=message):
        sg.Gate(**SYMBOLIC | change)


@pytest.mark.parametrize(
    ("tnorm", "law"),
    [
        ("(a + b)/2", r"T\(a, 1\) = a fails at a = "),
        ("a**2*b", r"T\(a, 1\) = a fails"),
        ("a*b*(2 - b)", r"T\(a, b\) = T\(b, a\) fails"),
        ("a + b - 1", r"T\(a, b\) >= 0 fails"),
        ("a*b*max(a, b)", r"T\(T\(a, b\), c\) = T\(a, T\(b, c\)\) fails"),
        ("a*b/(a + b - a*b)", "divides by 0 at a = 0, b = 0"),
        ("hamaker", 'Did you mean "hamacher"'),
        ("a*c", 'unknown parameter "c"'),
    ],
)
def test_what_is_no_tnorm_is_refused(tnorm, law):
    with pytest.raises(sg.InputError, match=law):
        sg.gate("uncertain-or", tnorm=tnorm)


@pytest.mark.parametrize(
    ("tnorm", "name"),
    [
        ("a*b/(1 + (1 - a)*(1 - b))", "einstein"),
        ("0 if a + b == 0 else a*b/(a + b - a*b)", "hamacher"),
        ("min(a, b) if a + b > 1 else 0", "nilpotent-minimum"),
        ("max(a + b - 1, 0)", "lukasiewicz"),
        ("Nilpotent Minimum", "nilpotent-minimum"),
    ],
)
def test_a_users_tnorm(tnorm, name):
    a, b, c = Fraction(3, 4), Fraction(2, 3), Fraction(9, 10)
    text = sg.gate("uncertain-or", n=3, tnorm=tnorm).derive(0, (1, 1, 1))
    assert evaluate(text, {"κ1": a, "κ2": b, "κ3": c}, TNORMS[name]) == reduce(TNORMS[name], (a, b, c))


def test_a_tnorm_needs_max_tnorm():
    assert "Choose the calculus max-tnorm" in refusal("table noisy-or --tnorm einstein")
