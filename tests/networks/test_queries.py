"""Queries against enumeration of the joint, in all five calculi, and the forms that they take."""

import itertools
import json
import math
from fractions import Fraction

import pytest
import sympy
from random_networks import expected, joint_of, random_network, random_question, values_of
from reference import CALCULI, seeded, tnorms_of

import symgates as sg
from symgates.networks import gates, inference

BINARY = ["no", "yes"]


@pytest.mark.filterwarnings("ignore::symgates.GateWarning")
@pytest.mark.parametrize("mode", ["numbers", "symbols", "chained symbols"])
@pytest.mark.parametrize("calculus", CALCULI)
def test_random_networks_agree_with_enumeration(calculus, mode, monkeypatch, rounds=range(14)):
    monkeypatch.setattr(gates, "FEW_ROWS", 0 if mode == "chained symbols" else 256)
    compared = 0
    for seed in rounds:
        rng = seeded(calculus, mode, seed)
        monkeypatch.setattr(inference, "_SMALL_TABLE", seed % 2 * 64)
        keys, names, rows = random_network(rng, calculus, mode != "numbers")
        network, times = sg.Network(**keys), rng.choice(tnorms_of(calculus))
        values = {
            name: Fraction(rng.randint(0, 5 if calculus == "sum-product" else 10), 10) for name in names
        }
        worlds = joint_of(keys, rows, values, times)
        for _ in range(4):
            asked, given, events, holds = random_question(rng, keys)
            joint = calculus in ("max-tnorm", "max-lukasiewicz") or rng.random() < 0.3
            due = expected(worlds, events, holds, calculus, joint)
            try:
                answer = network.query(asked, given, joint=joint, exact=True)
            except sg.InputError as error:
                if "no closed form" in str(error):
                    assert calculus == "max-min" and names
                else:
                    assert "impossible" in str(error) and not any(w for world, w in worlds if holds(world))
                continue
            assert due is not None or names
            if due is not None:
                assert values_of(answer, values, times) == due, (seed, asked, given)
                compared += 1
            if not names and calculus != "max-tnorm":
                rounded = network.query(asked, given, joint=joint).entries.values()
                assert list(rounded) == pytest.approx(list(map(float, due)), rel=1e-11)
    assert compared > len(rounds)


def star(n, gate="noisy-or", calculus="sum-product", prior="a{}", **node):
    nodes = {f"X{k}": {"states": BINARY, "table": ["rest", prior.format(k)]} for k in range(1, n + 1)}
    return {
        "calculus": calculus,
        "node": nodes | {"Y": {"states": BINARY, "gate": gate, "parents": list(nodes), **node}},
    }


def texts(answer):
    return list(json.loads(answer.render("json"))["entries"].values())


def test_closed_forms_are_those_of_the_textbook():
    noisy = sg.Network(**star(3, set={"q_i": "1 - p_i"}))
    assert texts(noisy.query("Y=yes")) == ["1 - (1 - a1*p1)*(1 - a2*p2)*(1 - a3*p3)"]
    assert texts(noisy.query("X1=yes", "Y=no")) == ["a1*(1 - p1)/(1 - a1*p1)"]
    assert texts(noisy.query("X1", "X2=yes")) == ["1 - a1", "a1"]
    uncertain = sg.Network(**star(3, "uncertain-or", "max-tnorm"))
    assert texts(uncertain.query("Y")) == ["1", "max(a1, a2, a3)"]
    assert texts(uncertain.query("Y", "X1=yes", joint=True)) == ["a1*κ1", "a1"]


def test_wumpus_is_a_formula_in_the_pit_probability():
    p, known = sympy.Symbol("p"), "not P11, not P12, not P21, not B11, B12, B21"
    wumpus = sg.network("wumpus", set={"p": "p"})
    for square, due in [("P13", p * (2 - p) / (1 + p - p**2)), ("P22", 1 / (1 + p - p**2))]:
        top, bottom = sympy.fraction(wumpus.query(square, known)["yes"])
        assert sympy.cancel(top / bottom - due) == 0
        assert sympy.gcd(top, bottom) == 1


def test_a_divisor_that_no_factor_shows_is_cancelled():
    table = ["0.25 - 0.25*a*a", "0.25 + 0.25*a", 0, "rest"]
    network = sg.Network(
        calculus="sum-product", joint={"variables": {"E": BINARY, "H": BINARY}, "table": table}
    )
    top, bottom = sympy.fraction(network.query("H", "E=no")["yes"])
    assert (top.is_number, sympy.cancel(top / bottom * (2 - sympy.Symbol("a")))) == (True, 1)


def test_min_conditioning_needs_the_order_of_the_weights():
    keys = star(1, "leaky-uncertain-or", "max-min")
    with pytest.raises(sg.InputError, match=r"no closed form.*--joint"):
        sg.Network(**keys).query("X1", "Y=yes")
    assert texts(sg.Network(**keys, assume="κL < a1").query("X1", "Y=yes")) == ["κL", "1"]


@pytest.mark.parametrize("calculus", ["max-tnorm", "max-lukasiewicz"])
def test_conditioning_without_a_definition_points_to_the_joint(calculus):
    with pytest.raises(sg.InputError, match=f"not under .*{calculus[4:]}.*--joint"):
        sg.Network(**star(2, "uncertain-or", calculus)).query("X1", "Y=yes")


def test_a_thousand_parents():
    network = sg.Network(**star(1000, prior="0.001", set={"q_i": 0.25}))
    others = (1 - 0.001 * 0.75) ** 999
    due = 0.001 * (1 - 0.25 * others) / (1 - (1 - 0.001 * 0.75) * others)
    assert network.query("X500", "Y=yes")["yes"] == pytest.approx(due, rel=1e-10)


def test_a_thousand_parents_of_an_uncertain_max():
    nodes = {f"X{k}": {"states": [0, 1, 2], "table": [1, k / 2000, k / 4000]} for k in range(1000)}
    values = {"κ01_i": 0.1, "κ02_i": 0.1, "κ12_i": 0.2}
    nodes["Y"] = {"gate": "uncertain-max", "parents": list(nodes), "set": values}
    answer = sg.Network(calculus="max-min", node=nodes).query("Y")
    assert answer.entries == {"0": 1, "1": 999 / 2000, "2": 999 / 4000}


def test_a_wide_gate_in_symbols_stays_short():
    n = 300
    answer = sg.Network(**star(n)).query("X1=yes", "Y=yes")
    a, q = Fraction(1, 100), Fraction(1, 3)
    values = {f"a{k + 1}": a for k in range(n)} | {f"q{k + 1}": q for k in range(n)}
    module = {}
    exec(answer.render("python"), module)
    others = (1 - a * (1 - q)) ** (n - 1)
    assert module["query"](**values) == {"true": a * (1 - q * others) / (1 - (1 - a * (1 - q)) * others)}
    assert len(str(answer)) < 100 * n


def test_wide_gates_over_dependent_parents_listed_in_any_order():
    """The parents form a Markov chain, and two gates list them in different random orders."""
    n, rng, step = 120, seeded("chain"), [[0.99, 0.01], [0.6, 0.4]]
    nodes = {"X0": {"states": BINARY, "table": step[0]}}
    nodes |= {f"X{k}": {"states": BINARY, "parents": [f"X{k - 1}"], "table": step} for k in range(1, n)}
    causes = list(nodes)
    for name, q in [("Y", 0.9), ("Z", 0.7)]:
        nodes[name] = {"gate": "noisy-or", "parents": rng.sample(causes, n), "set": {"q_i": q}}

    def all_inhibited(q):
        forward = [1, 0]
        for _ in range(n):
            forward = [sum(forward[x] * step[x][y] for x in (0, 1)) * q**y for y in (0, 1)]
        return sum(forward)

    answer = sg.Network(calculus="sum-product", node=nodes).query("Y", "Z=0")
    assert answer[0] == pytest.approx(all_inhibited(0.63) / all_inhibited(0.7), rel=1e-10)


@pytest.mark.parametrize("small", [0, 64])
def test_much_evidence_does_not_underflow(small, monkeypatch):
    """Six hundred witnesses speak against the one state that the last observation leaves open."""
    monkeypatch.setattr(inference, "_SMALL_TABLE", small)
    nodes = {"H": {"states": BINARY, "table": [0.5, 0.5]}}
    for k in range(600):
        nodes[f"E{k}"] = {"states": BINARY, "parents": ["H"], "table": [[0.5, 0.5], [0.999, 0.001]]}
    nodes["Sure"] = {"states": BINARY, "parents": ["H"], "table": [[1, 0], [0, 1]]}
    network, given = sg.Network(calculus="sum-product", node=nodes), dict.fromkeys(list(nodes)[1:], "yes")
    assert network.query("H", given).entries == {"no": 0, "yes": 1}
    assert texts(network.query(given=given)) == ["5e-1801"]


def test_formula_and_threshold_gates_are_nodes_too():
    mean = {"formula": "sum(P(ζ[i] == y) for i in parents)/n", "local": [[1, 0], ["rest", "p_i"]]}
    keys = star(2)
    keys["node"]["Y"] = {"parents": ["X1", "X2"], **mean}
    values = {"a1": Fraction(1, 2), "a2": Fraction(1, 5), "p1": Fraction(1, 3), "p2": Fraction(1, 7)}
    due = (Fraction(1, 6) + Fraction(1, 35)) / 2
    assert values_of(sg.Network(**keys).query("Y=1"), values) == [due]
    assert sg.Network(**keys, set=values).query("Y")[1] == pytest.approx(due)

    keys = star(2, calculus="max-min", prior="0.{}5")
    rules = [{"when": {name: "yes"}, "weights": [1, 0.1]} for name in ("X1", "X2")]
    keys["node"]["Y"] = {
        "parents": ["X1", "X2"],
        "rule": rules,
        "threshold": {"at": [9, 2], "count": "causes"},
    }
    assert sg.Network(**keys).query("Y")[1] == 0.15  # both causes, where the plain gate gives 0.1


def test_a_query_past_the_limit_says_so():
    side = 40
    nodes = {}
    for i, j in itertools.product(range(side), repeat=2):
        parents = [f"G{a}_{b}" for a, b in [(i - 1, j), (i, j - 1)] if min(a, b) >= 0]
        nodes[f"G{i}_{j}"] = {"states": BINARY, "parents": parents, "table": [[0.5, 0.5]] * 2 ** len(parents)}
    grid = sg.Network(calculus="sum-product", node=nodes)
    with pytest.raises(sg.LimitError, match=r"the query needs tables of .* the limit in floats is"):
        grid.query("G39_39")
    with pytest.raises(sg.LimitError, match="the answer would pass the limit"):
        grid.query(list(nodes)[:20])
    assert math.isclose(grid.query("G3_3")["yes"], 0.5)


def test_a_clipped_weight_stays_clipped():
    cause = {"states": ["a", "b", "c"], "table": ["min(1, u + v)", "min(1, s + t)", 1]}
    effect = {"states": ["no", "yes"], "parents": ["A"], "table": [[0, 1], [0, 1], [1, 0]]}
    answer = sg.Network(calculus="max-min", node={"A": cause, "B": effect}).query("B")["yes"]
    assert answer.subs(dict.fromkeys("uvst", 1)) == 1
