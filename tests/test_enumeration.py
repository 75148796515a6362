"""The engine against the brute-force enumerator."""

import itertools
import json

import pytest
from reference import (
    CALCULI,
    TNORMS,
    brute_force,
    evaluate,
    evaluate_table,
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
