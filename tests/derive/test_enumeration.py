"""The engine against the brute-force enumerator."""

import itertools
import json
from fractions import Fraction

import pytest
from reference import (
    CALCULI,
    TNORMS,
    brute_force,
    enumerate_row,
    evaluate,
    evaluate_table,
    local_row,
    parameters_in,
    random_gate,
    random_values,
    seeded,
    tnorms_of,
    with_subexpressions,
)

import symgates as sg

pytestmark = pytest.mark.filterwarnings("ignore::symgates.GateWarning")


@pytest.mark.parametrize("calculus", CALCULI)
@pytest.mark.parametrize("seed", range(60))
def test_table_of_a_random_gate(calculus, seed):
    rng = seeded(calculus, seed)
    keys = random_gate(rng, calculus)
    table = sg.Gate(**keys).table()
    for times in tnorms_of(calculus) * (1 if calculus == "max-tnorm" else 3):
        values = random_values(rng, keys)
        assert evaluate_table(table, values, times) == brute_force(keys, values, times), (keys, values)


@pytest.mark.parametrize("calculus", CALCULI)
@pytest.mark.parametrize("seed", range(15))
def test_entries_of_a_random_gate(calculus, seed):
    rng = seeded("entries", calculus, seed)
    keys = random_gate(rng, calculus)
    gate, values, times = sg.Gate(**keys), random_values(rng, keys), rng.choice(tnorms_of(calculus))
    rows = zip(
        itertools.product(*(it.states for it in gate.parents)), brute_force(keys, values, times), strict=True
    )
    for given, row in rng.sample(list(rows), 2):
        for y, expected in enumerate(row):
            data = json.loads(gate.derive(y, given).render("json"))
            assert (
                evaluate(data["entry"], with_subexpressions(data["where"], values, times), times) == expected
            )


@pytest.mark.parametrize("name", TNORMS)
@pytest.mark.parametrize("seed", range(5))
def test_a_named_tnorm(name, seed):
    rng = seeded(name, seed)
    keys = random_gate(rng, "max-tnorm", most_parents=3)
    table = sg.Gate(**keys, tnorm=name).table()
    for _ in range(3):
        values = random_values(rng, keys)
        assert evaluate_table(table, values, TNORMS[name]) == brute_force(keys, values, TNORMS[name])


@pytest.mark.parametrize("calculus", CALCULI)
@pytest.mark.parametrize("combine", ["sum(ζ) >= 5", "sum(ζ) == 4", "sum(ζ) % 3", "sum(ζ[:5]) > sum(ζ[5:])"])
def test_an_entry_with_named_subexpressions(calculus, combine):
    rng = seeded(calculus, combine)
    parents = [{"local": {1: [f"a{i}", "rest"] if i % 4 else ["rest", f"a{i}"]}} for i in range(1, 13)]
    keys = {"calculus": calculus, "combine": combine, "parent": parents, "output": {"states": [0, 1, 2]}}
    table, values = sg.Gate(**keys).table(), random_values(rng, keys)
    for times in tnorms_of(calculus)[:2]:
        assert evaluate_table(table, values, times) == brute_force(keys, values, times)


def alike_parents(rng, calculus):
    """A gate whose parents come in runs of interchangeable ones, sometimes with one thing that sets one apart."""
    n, width = rng.choice([(3, 3), (4, 3), (5, 2), (6, 2), (9, 2)])
    options = ["{}_i"] * 4 + [0, "s", "0.2"]
    rows = [
        rng.sample(["rest", *(rng.choice(options) for _ in range(width - 1))], width) for _ in range(width)
    ]
    rows[0] = rng.choice([rows[0], [1] + [0] * (width - 1)]) if n < 9 else [1, 0]
    rows = [
        [str(it).format("abcdefghk"[3 * x + z]) for z, it in enumerate(row)] for x, row in enumerate(rows)
    ]
    parents = [
        {"local": {x: [it.replace("_i", str(i)) for it in row] for x, row in enumerate(rows)}}
        for i in range(1, n + 1)
    ]
    forms = ["min(sum({}), 3)", "sum({}) % 3", "sum({}) >= 4", "max({})", "sum(z == 1 for z in {}) == 2"]
    combine = rng.choice(forms).format("ζ")
    if rng.random() < 0.4:
        combine = f"abs(({rng.choice(forms).format('ζ[:2]')}) - ({rng.choice(forms).format('ζ[2:]')}))"
    keys = {"calculus": calculus, "combine": combine, "parent": parents, "output": {"states": [0, 1, 2, 3]}}
    names = parameters_in(keys)
    if len(names) > 1 and rng.random() < 0.3:
        keys["assume"] = ["{} <= {}".format(*rng.sample(names, 2))]
    return keys


@pytest.mark.parametrize("calculus", CALCULI)
@pytest.mark.parametrize("seed", range(16))
def test_a_gate_with_interchangeable_parents(calculus, seed):
    rng = seeded("alike", calculus, seed)
    keys = alike_parents(rng, calculus)
    gate, values, times = sg.Gate(**keys), random_values(rng, keys), rng.choice(tnorms_of(calculus))
    table, givens = gate.table(), list(itertools.product(*(it.states for it in gate.parents)))
    data = json.loads(table.render("json"))
    known = with_subexpressions(data["where"], values, times)
    for row in [-1, *rng.sample(range(len(givens)), 12)]:
        pairs = zip(keys["parent"], givens[row], strict=True)
        single = keys | {"parent": [{"local": {x: parent["local"][int(x)]}} for parent, x in pairs]}
        (expected,) = brute_force(single, values, times)
        assert [evaluate(text, known, times) for text in data["rows"][row]["entries"]] == expected
        if not data["where"] and len(givens) < 512:
            entries = [str(gate.derive(y, givens[row])).partition("\n")[0] for y in range(4)]
            assert entries == data["rows"][row]["entries"]


def test_one_row_of_a_large_gate_is_checked_against_a_flat_entry():
    names = range(1, 161)
    entry = ", ".join("*".join(f"κ{j}" for j in names if j != i) for i in names)
    table = ",".join(f"X{i}" for i in names) + ",Y=0\n" + "1," * 160 + f'"max({entry})"\n'
    assert [cell.verdict for cell in sg.gate("uncertain-k-of-n", 160).check(table, timeout=5).cells] == [
        "proved"
    ]


@pytest.mark.parametrize("calculus", CALCULI)
@pytest.mark.parametrize("bound", [1, 3])
def test_a_long_entry(calculus, bound):
    """The reference keeps the weight of each total, up to one past the bound."""
    rng, n = seeded("long", calculus, bound), 160
    given, times = [rng.randrange(3) for _ in range(n)], tnorms_of(calculus)[0]
    local = {0: [1, 0, 0], 1: ["rest", "a_i", 0], 2: ["rest", "b_i", "c_i"]}
    gate = sg.Gate(calculus=calculus, combine=f"sum(ζ) == {bound}", n=n, local=local)
    values = {name: Fraction(rng.randint(1, 500), 1000) for name in gate.parameters}
    totals = [1] + [0] * (bound + 1)
    for i, x in enumerate(given, 1):
        row = local_row([str(weight).replace("_i", str(i)) for weight in local[x]], values, calculus, times)
        totals = enumerate_row([totals, row], lambda z: min(sum(z), bound + 1), bound + 2, calculus, times)
    data = json.loads(gate.derive(1, given).render("json"))
    assert evaluate(data["entry"], with_subexpressions(data["where"], values, times), times) == totals[bound]
