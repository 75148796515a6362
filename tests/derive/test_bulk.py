"""Large tables take other paths than small ones. Here small gates are sent down them, and brute force judges."""

import ast
import itertools
import json
import pickle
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
    random_combine,
    random_gate,
    random_values,
    seeded,
    tnorms_of,
    with_subexpressions,
)

import symgates as sg
from symgates.algebra.graph import Graph
from symgates.algebra.printer import text_spelling
from symgates.render.tables.printout import print_terms

pytestmark = pytest.mark.filterwarnings("ignore::symgates.GateWarning")


@pytest.fixture(autouse=True)
def small_is_large(monkeypatch):
    monkeypatch.setattr("symgates.derive.entries._MANY_ROWS", 1)
    monkeypatch.setattr("symgates.derive.entries._RENAMED_ROWS", 1)


@pytest.fixture
def short_of_room(monkeypatch):
    monkeypatch.setattr("symgates.algebra.graph._WORTH_A_NAME", 8)
    monkeypatch.setattr("symgates.algebra.graph._LONGEST_FLAT", 3)
    monkeypatch.setattr("symgates.render.tables.node_texts._BLOCK", 150)
    monkeypatch.setattr("symgates.render.tables.node_texts._REMEMBERED", 300)


def independent_gate(rng, calculus, is_plain=False):
    """No two causes share a parameter. Unless it `is_plain`, a row may repeat one or compute with it."""

    def row(width, stem):
        forms = ["{}"] * 4 + ["0"] + ["rest"] * (calculus != "sum-product")
        if not is_plain:
            forms += [f"{stem}0", "min({}, " + f"{stem}0)", "{}*" + f"{stem}0"]
            forms += ["1 - {}", "max({}, " + f"{stem}0)"] * (calculus != "sum-product" or width == 2)
        weights = [rng.choice(forms).format(f"{stem}{k}") for k in range(width)]
        weights[rng.randrange(width)] = "rest"
        return weights

    n, parents = rng.randint(2, 5), []
    for i in range(n):
        width = rng.choice([2, 2, 3])
        local = {x: row(width, "abc"[x] + "hjkmu"[i]) for x in range(rng.choice([2, 2, 3]))}
        parents.append({"local": local | ({0: [1] + [0] * (width - 1)} if rng.random() < 0.4 else {})})
    names = [f"ζ{i + 1}" for i in range(n)]
    vote = " + ".join(f"{rng.randint(1, 4)}*{name}" for name in names)
    combine = rng.choice([random_combine(rng, names), f"{vote} >= {n + 1}", f"({vote}) % 3", "max(ζ)"])
    keys = {"calculus": calculus, "parent": parents, "combine": f"min({combine}, 3)"}
    if rng.random() < 0.3:
        keys |= {"leak": ["rest", "l" if is_plain else "0.2"], "combine": f"({keys['combine']} + ζL) % 4"}
    return keys | {"output": {"states": [0, 1, 2, 3]}}


def assert_right(keys, rng):
    """Both the text of a table, and the terms that are built from its graph."""
    gate, values, times = sg.Gate(**keys), random_values(rng, keys), rng.choice(tnorms_of(keys["calculus"]))
    table, expected = gate.table(), brute_force(keys, values, times)
    assert evaluate_table(table, values, times) == expected, keys
    for y, column in enumerate(table.columns):
        texts, where = print_terms(column.terms(), text_spelling(gate.model.calculus), gate.parameters)
        known = with_subexpressions(where, values, times)
        assert [evaluate(text, known, times) for text in texts] == [row[y] for row in expected], keys
    return table


@pytest.mark.parametrize("calculus", CALCULI)
@pytest.mark.parametrize("seed", range(30))
def test_independent_causes(calculus, seed, request):
    if seed % 2:
        request.getfixturevalue("short_of_room")
    rng = seeded("independent", calculus, seed)
    is_plain = seed % 3 == 0
    table = assert_right(independent_gate(rng, calculus, is_plain), rng)
    assert isinstance(table.columns[0].values, Graph) or not is_plain


@pytest.mark.parametrize("calculus", CALCULI)
@pytest.mark.parametrize("seed", range(20))
def test_a_few_causes_that_share_something(calculus, seed):
    rng = seeded("groups", calculus, seed)
    keys = independent_gate(rng, calculus, is_plain=True)
    names = parameters_in(keys)
    swaps = {
        name: rng.choice(["s", "s", "t", "0.2", "0.3"]) for name in rng.sample(names, min(3, len(names)))
    }
    for parent in keys["parent"]:
        parent["local"] = {
            x: [swaps.get(weight, weight) for weight in row] for x, row in parent["local"].items()
        }
    if len(names := parameters_in(keys)) > 1:
        keys["assume"] = ["{} <= {}".format(*rng.sample(names, 2))] * (seed % 2)
    assert_right(keys, rng)


@pytest.mark.parametrize("calculus", CALCULI)
@pytest.mark.parametrize("seed", range(12))
def test_weights_whose_parts_are_no_degrees_or_are_shared(calculus, seed, monkeypatch):
    monkeypatch.setattr("symgates.derive.entries._JOINT_STATES", 0)
    rng = seeded("parts", calculus, seed)
    forms = ["min(1, 3*{0})", "max(0, {0} - 0.3)", "{0}*s", "{0}*s*t", "min({0}, s)", "{0}/2", "{0}*(1 - s)"]
    forms = rng.sample(forms, 1 + seed % 3) if seed else forms[:1]
    parents = [{"local": {0: [1, 0], 1: [rng.choice(forms).format(f"q{i}"), "rest"]}} for i in range(5)]
    combine = rng.choice(["max(ζ)", "sum(ζ)", "sum(ζ) >= 3"])
    output = {"states": list(range(6))}
    assert_right({"calculus": calculus, "parent": parents, "combine": combine, "output": output}, rng)


def test_a_common_factor_becomes_a_power(monkeypatch):
    monkeypatch.setattr("symgates.derive.entries._JOINT_STATES", 0)
    gate = sg.Gate(calculus="sum-product", combine="sum(ζ)", n=3, local={0: [1, 0], 1: ["q_i*s", "rest"]})
    assert json.loads(gate.table().render("json"))["rows"][-1]["entries"][0] == "s**3*q1*q2*q3"


@pytest.mark.parametrize("calculus", CALCULI)
@pytest.mark.parametrize("seed", range(8))
def test_plain_numbers(calculus, seed):
    rng = seeded("numbers", calculus, seed)
    keys = independent_gate(rng, calculus, is_plain=True)
    values = {name: rng.choice(["0.123456789012", "1/7", "0.25", "0.4"]) for name in parameters_in(keys)}
    for row in [
        keys.get("leak", []),
        *(row for parent in keys["parent"] for row in parent["local"].values()),
    ]:
        row[:] = [values.get(weight, weight) for weight in row]
    assert_right(keys, rng)


@pytest.mark.parametrize("calculus", [name for name in CALCULI if name != "max-tnorm"])
@pytest.mark.parametrize("digits", [1, 2, 3, 4, 6, 7, 8, 10, 11, 16])
def test_decimals_of_any_length_print_as_in_a_small_table(calculus, digits, short_of_room, monkeypatch):
    """Runs of nines and zeros make carries, and maxima that only the last digits decide."""
    rng = seeded("decimals", calculus, digits)
    tails = ["9" * digits, "1".zfill(digits), "5", "9" * (digits - 1) + "8", str(rng.randrange(10**digits))]
    weights = [f"0.{rng.choice(tails)}" for _ in range(7 if digits < 4 else 5)]
    parents = [{"name": f"X{k}", "local": {0: [1, 0], 1: [own, "rest"]}} for k, own in enumerate(weights, 1)]
    combine = rng.choice(["min(sum(ζ), 3)", "sum(ζ) % 4"])
    keys = {"calculus": calculus, "combine": combine, "parent": parents, "output": {"states": [0, 1, 2, 3]}}

    def printed():
        table = sg.Gate(**keys).table()
        return [*map(table.render, ["text", "csv", "markdown", "json"]), table.render(compact=True)]

    assert_right(keys, rng)
    large = printed()
    monkeypatch.setattr("symgates.derive.entries._MANY_ROWS", 10**9)
    assert large == printed()


@pytest.mark.parametrize("calculus", CALCULI)
@pytest.mark.parametrize("seed", range(30))
def test_any_gate(calculus, seed, short_of_room, monkeypatch):
    monkeypatch.setattr("symgates.derive.entries._MOST_TERMS", 5)
    monkeypatch.setattr("symgates.derive.entries._UNSEARCHED_ROWS", 1 if seed % 4 < 2 else 2048)
    monkeypatch.setattr("symgates.derive.entries._FEW_KINDS", 64 * (seed % 3 == 0))
    monkeypatch.setattr("symgates.derive.families._MOST_PRODUCTS", 1 + seed % 5)
    monkeypatch.setattr("symgates.derive.entries._JOINT_STATES", 3 if seed % 2 else 16)
    rng = seeded("any", calculus, seed)
    assert_right(random_gate(rng, calculus), rng)


@pytest.mark.parametrize("calculus", CALCULI)
@pytest.mark.parametrize("combine", ["sum(ζ) >= 3", "sum(ζ) % 3", "(sum(ζ[:3]) > 1) + all(ζ[3:])"])
def test_alike_parents_under_any_names(calculus, combine, monkeypatch, short_of_room):
    monkeypatch.setattr("symgates.algebra.sharing.WRITTEN_OUT", 30)
    names = ["rain", "flu", "zinc", "age", "diet", "cold"]
    parents = [{"name": name, "local": {0: ["rest", "s"], 1: [f"q_{name}", "rest"]}} for name in names]
    keys = {"calculus": calculus, "combine": combine, "parent": parents, "output": {"states": [0, 1, 2]}}
    table = assert_right(keys | {"latex": {"q_flu": "f"}}, seeded(calculus, combine))
    assert isinstance(table.columns[0].values, Graph)


@pytest.mark.parametrize("calculus", CALCULI)
@pytest.mark.parametrize("seed", range(4))
def test_more_rules_than_parents(calculus, seed):
    rng = seeded("rules", calculus, seed)
    tests = [{f"X{i}": rng.randrange(2) for i in rng.sample(range(3), rng.randint(1, 2))} for _ in range(6)]
    rows = [rng.sample([f"a{k}", f"b{k}", "rest"], 3) for k in range(6)]
    parents = [{"name": f"X{i}", "states": [0, 1]} for i in range(3)]
    rules = [{"when": when, "weights": row} for when, row in zip(tests, rows, strict=True)]
    values = {f"{letter}{k}": Fraction(rng.randint(0, 5), 10) for letter in "ab" for k in range(6)}
    table, times = sg.Gate(calculus=calculus, parent=parents, rule=rules).table(), tnorms_of(calculus)[-1]
    for x, found in zip(
        itertools.product(range(2), repeat=3), evaluate_table(table, values, times), strict=True
    ):
        applying = [
            row
            for when, row in zip(tests, rows, strict=True)
            if all(x[int(name[1])] == when[name] for name in when)
        ]
        weights = [[1], *(local_row(row, values, calculus, times) for row in applying)]
        assert found == enumerate_row(weights, max, 3, calculus, times)


def products(node):
    """A maximum of products, multiplied out."""
    match node:
        case ast.Constant(value):
            return [frozenset()] * value
        case ast.Name(name):
            return [frozenset([name])]
        case ast.BinOp(left, ast.Mult(), right):
            return [a | b for a in products(left) for b in products(right)]
        case ast.Call(ast.Name("max"), args):
            return [product for arg in args for product in products(arg)]


@pytest.mark.parametrize("seed", range(40))
def test_no_product_is_dominated(seed, monkeypatch):
    monkeypatch.setattr("symgates.algebra.graph._WORTH_A_NAME", 10**6)
    keys = independent_gate(seeded("minimal", seed), "max-tnorm", is_plain=True)
    tables = [list(parent["local"].values()) for parent in keys["parent"]] + [[keys.get("leak", [1])]]
    f, printed = python_function(keys), json.loads(sg.Gate(**keys).table().render("json"))["rows"]
    for rows, found in zip(itertools.product(*tables), printed, strict=True):
        families = [set() for _ in range(4)]
        for z in itertools.product(*([k for k, w in enumerate(row) if str(w) != "0"] for row in rows)):
            families[f(z)].add(frozenset(row[k] for row, k in zip(rows, z, strict=True)) - {"rest", 1})
        for family, entry in zip(families, found["entries"], strict=True):
            minimal = [product for product in family if not any(other < product for other in family)]
            written = products(ast.parse(entry, mode="eval").body)
            assert sorted(map(sorted, written)) == sorted(map(sorted, minimal)), keys


def sharing_gate(rng, calculus):
    """All causes draw their weights from a few parameters, their products and numbers, in a random partial order."""
    keys = independent_gate(rng, calculus, is_plain=True)
    pool = rng.sample(["a", "b", "c", "d", "e", "a*b", "c*c", "0.3", "0.8", "0.75"], rng.randint(2, 7))
    for row in (row for parent in keys["parent"] for row in parent["local"].values()):
        row[:] = [weight if weight in ("rest", "0", 0, 1) else rng.choice(pool) for weight in row]
    names = sorted(set(parameters_in(keys)) - {"l"})
    pairs = [pair for pair in itertools.combinations(names, 2) if rng.random() < 0.4]
    return keys | {"assume": [f"{low} <= {high}" for low, high in pairs]}, pairs


@pytest.fixture
def all_flat(monkeypatch):
    monkeypatch.setattr("symgates.derive.entries._JOINT_STATES", 0)
    monkeypatch.setattr("symgates.derive.entries._UNSEARCHED_ROWS", 1)


@pytest.mark.parametrize("calculus", CALCULI[1:])
@pytest.mark.parametrize("seed", range(25))
def test_causes_that_share_everything(calculus, seed, all_flat, monkeypatch):
    monkeypatch.setattr("symgates.derive.families._MOST_PRODUCTS", 2 if seed % 2 else 16)
    monkeypatch.setattr("symgates.derive.families._COMPARED", 200 if seed % 3 else 10**6)
    rng = seeded("sharing", calculus, seed)
    keys, _ = sharing_gate(rng, calculus)
    table, times = sg.Gate(**keys).table(), rng.choice(tnorms_of(calculus))
    names = sorted(parameters_in(keys))
    values = dict(zip(names, sorted(Fraction(rng.randint(3, 10), 10) for _ in names), strict=True))
    assert evaluate_table(table, values, times) == brute_force(keys, values, times), keys


@pytest.mark.parametrize("seed", range(30))
def test_no_product_is_dominated_under_a_partial_order(seed, all_flat):
    keys, pairs = sharing_gate(seeded("ordered", seed), "max-tnorm")
    below = set(pairs) | set(itertools.combinations(["0.3", "0.75", "0.8"], 2))
    for middle, low, high in itertools.product("abcde", repeat=3):
        below |= {(low, high)} if {(low, middle), (middle, high)} <= below else set()

    def factors(text):
        powers = [[*part.split("^"), 1][:2] for part in text.replace("**", "^").split("*")]
        return [base for base, power in powers for _ in range(int(power))]

    def is_below(lower, upper):
        partners = itertools.permutations(lower, len(upper))
        return any(
            all(a == b or (a, b) in below for a, b in zip(own, upper, strict=True)) for own in partners
        )

    for row in json.loads(sg.Gate(**keys).table().render("json"))["rows"]:
        for entry in row["entries"]:
            written = list(map(factors, entry.removeprefix("max(").removesuffix(")").split(", ")))
            assert not any(itertools.starmap(is_below, itertools.permutations(written, 2))), (keys, entry)


def test_assumptions_within_a_row_drop_products():
    table = sg.gate("uncertain-max", n=2, assume=["κ02_i <= κ12_i"]).table()
    assert json.loads(table.render("json"))["rows"][-1]["entries"][1] == "κ12_1*κ12_2"


def test_weights_that_are_assumed_equal_do_not_drop_each_other():
    parents = [{"local": {0: [f"a{i}", f"b{i}", "rest"]}} for i in range(1, 4)]
    keys = {"calculus": "max-min", "combine": "max(ζ) < 2 and sum(ζ) != 1", "parent": parents}
    keys["output"] = {"states": [0, 1]}
    values = {f"{letter}{i}": i / 4 for letter in "ab" for i in range(1, 4)}
    table = sg.Gate(**keys, assume=[f"a{i} == b{i}" for i in range(1, 4)]).table()
    assert evaluate_table(table, values, min) == brute_force(keys, values, min)


@pytest.mark.parametrize("seed", range(5))
def test_without_absorption(seed, monkeypatch):
    monkeypatch.setattr("symgates.automaton.absorption._MOST_STATES", 1)
    rng = seeded("plain", seed)
    assert_right(independent_gate(rng, "max-tnorm"), rng)


@pytest.mark.parametrize("calculus", CALCULI)
@pytest.mark.parametrize("format", ["text", "csv", "markdown", "json", "latex"])
@pytest.mark.parametrize("weight", ["q", "0.35", "1/3"])
def test_equal_rows_and_numbers_print_as_in_a_small_table(calculus, format, weight, monkeypatch):
    def printed():
        local = {0: [1, 0], 1: [weight, "rest"]}
        return sg.Gate(calculus=calculus, combine="sum(ζ)", n=4, local=local).table().render(format)

    monkeypatch.setattr("symgates.render.tables.printout._REPEATS", 0)
    large = printed()
    monkeypatch.setattr("symgates.render.tables.printout._REPEATS", 10**9)
    if weight != "q":
        monkeypatch.setattr("symgates.derive.entries._MANY_ROWS", 512)
    assert large == printed()


@pytest.mark.parametrize("calculus", CALCULI)
@pytest.mark.parametrize("format", ["text", "csv", "markdown", "json", "latex"])
def test_each_format_reads_back(calculus, format, short_of_room, tmp_path):
    local = {0: [1, 0], 1: ["q_i", "rest"]}
    gate = sg.Gate(calculus=calculus, combine="(2*ζ1 + ζ2 + ζ3 + 2*ζ4 + ζ5) % 3", n=5, local=local)
    table = pickle.loads(pickle.dumps(gate.table()))
    assert len(list(table.pieces(format))) > 5 and "where" in table.render(format)
    path = tmp_path / {"text": "t.txt", "markdown": "t.md", "latex": "t.tex"}.get(format, f"t.{format}")
    table.save(path)
    assert [cell.verdict for cell in gate.check(path).cells] == ["proved"] * 96


@pytest.mark.parametrize("calculus", CALCULI)
@pytest.mark.parametrize("seed", range(6))
def test_single_entries(calculus, seed):
    rng = seeded("single", calculus, seed)
    keys = independent_gate(rng, calculus)
    gate, values, times = sg.Gate(**keys), random_values(rng, keys), rng.choice(tnorms_of(calculus))
    givens = itertools.product(*(parent.states for parent in gate.parents))
    for given, row in rng.sample(list(zip(givens, brute_force(keys, values, times), strict=True)), 3):
        entries = [json.loads(gate.derive(y, given).render("json")) for y in range(4)]
        known = [with_subexpressions(entry["where"], values, times) for entry in entries]
        assert [evaluate(a["entry"], b, times) for a, b in zip(entries, known, strict=True)] == row
