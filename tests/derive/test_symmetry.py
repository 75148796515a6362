"""Entries show their symmetry, tied parameters give powers, and terms stand in an author's order."""

import ast
import itertools
import json
import math
import operator
import re
from fractions import Fraction

import pytest
from reference import (
    CALCULI,
    brute_force,
    enumerate_row,
    evaluate,
    evaluate_table,
    local_row,
    parameters_in,
    python_function,
    random_values,
    seeded,
    symmetric_gate,
    tnorms_of,
    up_to_order,
)

import symgates as sg
from symgates.render.latex.spelling import unbroken

pytestmark = pytest.mark.filterwarnings("ignore::symgates.GateWarning")

LINKED = {0: [1, 0], 1: ["rest", "p_i"]}
GRADED = {0: [1, 0, 0], 1: ["a", "rest", 0], 2: ["b", "c", "rest"]}
MEDIAN = "(sum(z >= 1 for z in ζ) > n/2) + (sum(z >= 2 for z in ζ) > n/2)"
VALUES = {
    "a": Fraction(1, 3),
    "b": Fraction(1, 5),
    "c": Fraction(1, 2),
    "p": Fraction(2, 7),
    "r": Fraction(3, 5),
}


def tied(name, n, **values):
    return sg.gate(name, n=n, set={"p_i": "p", **values})


def noisy(combine, n, local=LINKED, **keys):
    return sg.Gate(calculus="sum-product", combine=combine, n=n, local=local, **keys)


@pytest.mark.parametrize(
    ("gate", "y", "expected"),
    [
        (sg.gate("noisy-k-of-n", n=3), 1, "p1*p2 + p1*p3 + p2*p3 - 2*p1*p2*p3"),
        (sg.gate("noisy-k-of-n", n=3), 0, "1 - p1*p2 - p1*p3 - p2*p3 + 2*p1*p2*p3"),
        (sg.gate("noisy-k-of-n", n=3, set={"p_i": "1 - q_i"}), 0, "q1*q2 + q1*q3 + q2*q3 - 2*q1*q2*q3"),
        (
            sg.gate("noisy-adder", n=3),
            1,
            "p1*(1 - p2)*(1 - p3) + p2*(1 - p1)*(1 - p3) + p3*(1 - p1)*(1 - p2)",
        ),
        (
            noisy("sum(ζ) >= 2 or ζL", 3, leak=["rest", "β"]),
            0,
            "(1 - β)*(1 - p1*p2 - p1*p3 - p2*p3 + 2*p1*p2*p3)",
        ),
        (noisy("ζL and not any(ζ)", 2, leak=["rest", "s"]), 1, "s*(1 - p1)*(1 - p2)"),
        (tied("noisy-k-of-n", 5, k=3), 1, "10*p**3 - 15*p**4 + 6*p**5"),
        (
            tied("noisy-k-of-n", 10, k=4),
            1,
            "1 - (1 - p)**10 - 10*p*(1 - p)**9 - 45*p**2*(1 - p)**8 - 120*p**3*(1 - p)**7",
        ),
        (tied("noisy-k-of-n", 200, k=3), 0, "(1 - p)**200 + 200*p*(1 - p)**199 + 19900*p**2*(1 - p)**198"),
        (tied("noisy-adder", 200), 100, f"{math.comb(200, 100)}*p**100*(1 - p)**100"),
        (noisy("max(ζ) - min(ζ)", 30, GRADED), 2, "1 + c**30 - (b + c)**30 - (1 - b)**30"),
        (sg.Gate(calculus="max-tnorm", combine=MEDIAN, n=41, local=GRADED), 1, "c*max(b, c)**20"),
    ],
)
def test_with_every_cause_present(gate, y, expected):
    given = [parent.states[-1] for parent in gate.parents]
    assert json.loads(gate.derive(y, given).render("json"))["entry"] == expected
    if gate.model.row_count <= 1024:
        assert json.loads(gate.table().render("json"))["rows"][-1]["entries"][y] == expected


def test_signs_interleave_in_latex():
    latex = tied("noisy-k-of-n", 5, k=3).derive(1, [1] * 5).render("latex")
    assert r"10\,p^{3} - 15\,p^{4} + 6\,p^{5}" in unbroken(latex)


@pytest.mark.parametrize("name", ["κ", "κ_a", "1 - κ", "0.3"])
def test_a_power_under_a_tnorm_is_typeset_as_one_and_reads_back(name, tmp_path):
    gate = sg.gate("uncertain-or", n=3, set={"κ_i": name})
    gate.table().save(path := tmp_path / "table.tex")
    assert r"^{\ast 3}" in path.read_text()
    assert {cell.verdict for cell in gate.check(path).cells} == {"proved"}
    assert str(gate.entry(0, (1, 1, 1))).endswith("**3")


def swaps(keys, given):
    """A renaming for each pair of neighbours in one state whose tables are the same but for their numbers."""
    names, f = parameters_in(keys), keys["combine"]
    tables = [re.sub(r"_\d", "_i", str(parent["local"])) for parent in keys["parent"]]
    for i in range(1, len(given)):
        if given[i - 1] == given[i] and tables[i - 1] == tables[i] and f"[:{i}]" not in f:
            pairs = [(name, f"{name[:-1]}{i + 1}") for name in names if name.endswith(f"_{i}")]
            yield dict(pairs) | {second: first for first, second in pairs}


@pytest.mark.parametrize("calculus", CALCULI)
@pytest.mark.parametrize("seed", range(30))
def test_small_entries_are_right_and_look_symmetric(calculus, seed):
    rng = seeded("symmetric", calculus, seed)
    keys = symmetric_gate(rng, calculus)
    gate, values, times = sg.Gate(**keys), random_values(rng, keys), rng.choice(tnorms_of(calculus))
    table = gate.table()
    assert evaluate_table(table, values, times) == brute_force(keys, values, times), keys
    for row in json.loads(table.render("json"))["rows"]:
        y = rng.randrange(len(row["entries"]))
        assert json.loads(gate.derive(y, row["given"]).render("json"))["entry"] == row["entries"][y]
        for text, renaming in itertools.product(row["entries"], swaps(keys, row["given"])):
            is_small = len(set(re.findall(r"_(\d)", text))) <= (
                4 if len(keys["parent"][0]["local"][0]) == 2 else 3
            )
            assert not is_small or up_to_order(text, renaming) == up_to_order(text), (keys, row["given"])


def test_parents_that_are_not_neighbours_and_a_few_causes_among_many():
    text = str(noisy("ζ1 + 2*ζ2 + ζ3 + 2*ζ4 + ζ5 >= 4", 5).derive(1, [1] * 5))
    for first, second in ("p1", "p3"), ("p3", "p5"), ("p2", "p4"):
        assert up_to_order(text, {first: second, second: first}) == up_to_order(text)
    given = [int(i in (7, 70, 170)) for i in range(1, 201)]
    assert (
        str(sg.gate("noisy-k-of-n", n=200).derive(1, given)) == "p7*p70 + p7*p170 + p70*p170 - 2*p7*p70*p170"
    )


def by_counts(rows, f, calculus, times):
    """The definition, with assignments merged where each group has the same number of causes in each state."""
    weights = {((0, 0, 0), (0, 0, 0)): 1}
    for group, row in rows:
        following = {}
        for (counts, weight), (z, factor) in itertools.product(weights.items(), enumerate(row)):
            key = tuple(
                tuple(count + ((g, s) == (group, z)) for s, count in enumerate(own))
                for g, own in enumerate(counts)
            )
            pair = following.get(key, 0), times(weight, factor)
            following[key] = sum(pair) if calculus == "sum-product" else max(pair)
        weights = following
    totals = {}
    for counts, weight in weights.items():
        first, second = ([z for z, count in enumerate(own) for _ in range(count)] for own in counts)
        y = int(eval(f, {"A": first, "B": second, "ζ": first + second, "n": len(rows)}))
        totals[y] = totals.get(y, 0) + weight if calculus == "sum-product" else max(totals.get(y, 0), weight)
    return totals


@pytest.mark.parametrize("calculus", ["sum-product", "max-tnorm"])
@pytest.mark.parametrize(
    "combine",
    [
        MEDIAN,
        "max(ζ) - min(ζ)",
        "sum(A) >= 3 and sum(B) < 2",
        "sum(z == 2 for z in A) > sum(B)",
        "sum(z == 1 for z in A) >= 3 and sum(z == 2 for z in ζ) < 2 or all(B)",
        "min(2, sum(ζ) // 4)",
    ],
)
def test_tied_groups_on_three_levels_need_no_names(calculus, combine):
    groups = {"A": {"n": 17, "local": GRADED}, "B": {"n": 8, "local": {0: [1, 0, 0], 1: ["rest", "r", 0]}}}
    gate, times = sg.Gate(calculus=calculus, combine=combine, group=groups), tnorms_of(calculus)[-1]
    a, b, c, _, r = VALUES.values()
    rest = (lambda *others: 1 - sum(others)) if calculus == "sum-product" else lambda *_: 1
    rows = [(0, [b, c, rest(b, c)])] * 15 + [(0, [a, rest(a)])] * 2 + [(1, [rest(r), r])] * 8
    for y, expected in by_counts(rows, combine, calculus, times).items():
        data = json.loads(gate.derive(y, [2] * 15 + [1] * 10).render("json"))
        assert data["where"] == []
        assert evaluate(data["entry"], VALUES, times) == expected


@pytest.mark.parametrize("calculus", CALCULI)
@pytest.mark.parametrize("seed", range(12))
def test_many_tied_causes(calculus, seed):
    """Enough of them that counts reach the caps past which an event does not heed them."""
    rng = seeded("many", calculus, seed)

    def test():
        count = f"sum(z == {rng.randrange(3)} for z in {rng.choice('AABζ')})"
        return f"{count} {rng.choice(['>', '==', '<='])} {rng.randrange(3)}"

    combine = f"({test()}) + ({test()} {rng.choice(['and', 'or', 'or not'])} {test()})"
    rows = [
        ["b", "c", "rest"],
        rng.choice([["a", "rest", 0], ["rest", "a", "p"]]),
        rng.sample(["r", "rest", 0], 3),
    ]
    groups = {"A": {"n": 14, "local": dict(enumerate(rows[:2]))}, "B": {"n": 8, "local": {0: rows[2]}}}
    gate = sg.Gate(calculus=calculus, combine=combine, group=groups, output={"states": [0, 1, 2]})
    times, given = (
        rng.choice(tnorms_of(calculus)),
        [0] * (count := rng.choice([14, 14, 12, 3])) + [1] * (14 - count),
    )
    values = {name: value if calculus == "sum-product" else 1 - value / 50 for name, value in VALUES.items()}
    weights = [local_row(row, values, calculus, times) for row in rows]
    causes = [*((0, weights[x]) for x in given), *[(1, weights[2])] * 8]
    for y, expected in by_counts(causes, combine, calculus, times).items():
        data = json.loads(gate.derive(y, given + [0] * 8).render("json"))
        assert (evaluate(data["entry"], values, times), data["where"]) == (expected, []), combine


@pytest.mark.parametrize("weights", [["q"], ["q", "r"], ["q", "0.3", "q*r/2", "1 - r"]])
def test_a_weighted_vote_in_tied_parameters_is_a_polynomial(weights):
    parents = [{"local": {0: [1, 0], 1: [weights[i % len(weights)], "rest"]}} for i in range(9)]
    combine = (
        " + ".join(f"{weight}*ζ{i}" for i, weight in enumerate([5, 1, 9, 2, 14, 3, 7, 11, 4], 1)) + " >= 27"
    )
    gate = sg.Gate(calculus="sum-product", combine=combine, parent=parents)
    values, table = {"q": Fraction(2, 7), "r": Fraction(3, 5)}, gate.table()
    found, rows = evaluate_table(table, values), json.loads(table.render("json"))["rows"]
    f = python_function({"combine": combine, "parent": parents})
    for place in [511, *seeded(weights).sample(range(512), 6)]:
        own = zip(parents, rows[place]["given"], strict=True)
        local = [local_row(parent["local"][int(x)], values, "sum-product", operator.mul) for parent, x in own]
        assert found[place] == enumerate_row(local, f, 2, "sum-product", operator.mul)
    assert rows[-1]["entries"][1] == str(gate.derive(1, [1] * 9))
    assert "(" not in rows[-1]["entries"][1]


@pytest.mark.parametrize("n", [4, 10])
@pytest.mark.parametrize("name", ["noisy-adder", "noisy-k-of-n", "noisy-and-substitutes", "leaky-noisy-or"])
def test_bare_factors_stand_before_brackets(name, n):
    data = json.loads(sg.gate(name, n=n).table().render("json"))
    texts = [text for row in data["rows"] for text in row["entries"]] + [text for _, text in data["where"]]
    for node in (node for text in texts for node in ast.walk(ast.parse(text))):
        match node:
            case ast.BinOp(left, ast.Mult(), ast.Name(name)) if name not in dict(data["where"]):
                assert "(" not in ast.unparse(node), ast.unparse(left)
