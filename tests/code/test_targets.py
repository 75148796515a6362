"""Generated code in every target against the brute-force enumerator, on every kind of gate."""

import itertools
import operator
from fractions import Fraction
from functools import cache, reduce
from typing import Any, NamedTuple

import numpy as np
import pytest
from compiled import CGate, load, rows_of, run_r
from manual import EXAMPLES, needs_program
from reference import CALCULI, TNORMS, brute_force, random_gate, random_values, seeded, tnorms_of

import symgates as sg
from symgates.code import source

pytestmark = pytest.mark.filterwarnings("ignore::symgates.GateWarning")


class Case(NamedTuple):
    gate: sg.Gate
    values: dict[str, Fraction]
    expected: list[list[Fraction]]
    options: dict[str, Any]

    def floats(self):
        return [float(self.values[name]) for name in self.gate.parameters]

    def check(self, entries):
        absolute = 1e-12 if self.gate.model.calculus.tnorm_name == "lukasiewicz" else 0
        entries, expected = np.ravel(entries), np.ravel(np.array(self.expected, float))
        assert entries.min() >= 0
        np.testing.assert_allclose(entries, expected, rtol=1e-12, atol=absolute or 2e-16)


def enumerated(keys, rng, tnorm=None, **changes):
    """`changes` spell the same gate in another way."""
    values, times = random_values(rng, keys), TNORMS[tnorm] if tnorm else tnorms_of(keys["calculus"])[0]
    gate = sg.Gate(**(keys | {"tnorm": tnorm} | changes))
    options = {}
    if gate.model.calculus.takes_tnorm and rng.random() < 0.6:
        options["tnorm"] = times = operator.mul
    return Case(gate, values, brute_force(keys, values, times), options)


def random_case(calculus, seed, tnorm=None):
    rng = seeded("code", calculus, seed, tnorm)
    return enumerated(random_gate(rng, calculus), rng, tnorm)


def formula_case(calculus):
    parents = [
        {"local": {0: [1, 0, 0], 1: [f"a{i}", "rest", 0], 2: [f"b{i}", f"c{i}", "rest"]}} for i in "123"
    ]
    keys = {"calculus": calculus, "combine": "max(ζ)", "parent": parents, "output": {"states": [0, 1, 2]}}
    formula = "max(P(ζ[i] == y) * prod(P(ζ[j] <= y) for j in parents if j != i) for i in parents)"
    if calculus == "sum-product":
        formula = "prod(P(z <= y) for z in ζ) - prod(P(z < y) for z in ζ)"
    return enumerated(keys, seeded("formula", calculus), combine=None, formula=formula)


def counted_case(calculus):
    """Its diagram is wide, so the code keeps counts. One parent has a table of its own."""
    parents = [{"local": {0: [1, 0], 1: [f"a{i}", "rest"]}} for i in range(6)]
    parents[2] = {"local": {0: ["rest", "b"], 1: [0, 1], 2: ["c", "rest"]}}
    keys = {"calculus": calculus, "combine": "sum(ζ)", "parent": parents, "output": {"states": range(7)}}
    case = enumerated(keys, seeded("counts", calculus))
    assert "counts[k]" in case.gate.code("c")
    return case


def deterministic_case(calculus):
    noisy = {"local": {0: [1, 0], 1: ["a", "rest"]}}
    parents = [noisy, {"local": {0: [1, 0, 0], 1: [0, 1, 0], 2: [0, 0, 1]}}, noisy]
    keys = {
        "calculus": calculus,
        "combine": "(ζ1 + ζ2*ζ3) % 3",
        "parent": parents,
        "output": {"states": range(4)},
    }
    return enumerated(keys, seeded(calculus), parent=[noisy, {"states": [0, 1, 2]}, noisy])


def rule_case(calculus, count=None):
    """Rules by their definition. The leak ties with a joint weight under each t-norm, but not in floats."""
    times, plus = tnorms_of(calculus)[0], operator.add if calculus == "sum-product" else max
    rules = [({}, ".01 .3"), ({0: 1}, ".1 .4"), ({1: 2}, ".1 .3"), ({0: 1, 2: 0}, "0 .1"), ({2: 1}, ".07 .9")]
    rules = [(when, [Fraction(weight) for weight in weights.split()]) for when, weights in rules]
    rules = [(when, [1 - sum(row) if plus is operator.add else 1, *row]) for when, row in rules]
    bounds, expected = [9, 4, 5], []
    for x in itertools.product(range(2), range(3), range(2)):
        rows = [row for when, row in rules if all(x[parent] == state for parent, state in when.items())]
        entries, counts = [0] * 3, [0] * 3
        for z in itertools.product(range(3), repeat=len(rows)):
            weight = reduce(times, [row[state] for row, state in zip(rows, z, strict=True)])
            entries[max(z)] = plus(entries[max(z)], weight)
            counts[max(z)] += count == "combinations" and weight > rows[0][max(z)]
        if count == "causes":
            counts, bounds = [sum(row[y] > 0 for row in rows[1:]) for y in range(3)], [9, 2, 3]
        expected.append([1 if counts[y] >= bounds[y] else entries[y] for y in range(3)])
    gate = sg.Gate(
        calculus=calculus,
        parent=[{"name": f"X{i}", "states": range(size)} for i, size in enumerate([2, 3, 2])],
        rule=[
            {"weights": row} | ({"when": {f"X{i}": state for i, state in when.items()}} if when else {})
            for when, row in rules
        ],
        threshold=count and {"at": bounds, "count": count},
    )
    return Case(gate, {}, expected, {})


RECIPES = [
    *((random_case, calculus, seed) for calculus in CALCULI for seed in range(6)),
    *(
        (random_case, "max-tnorm", 0, name)
        for name in ("drastic", "nilpotent-minimum", "hamacher", "einstein")
    ),
    *((make, calculus) for make in (formula_case, deterministic_case, rule_case) for calculus in CALCULI),
    *((counted_case, calculus) for calculus in CALCULI),
    *((rule_case, calculus, "causes") for calculus in CALCULI[1:3]),
    *((rule_case, calculus, "combinations") for calculus in CALCULI[2:]),
]


@cache
def made(recipe):
    return recipe[0](*recipe[1:])


@pytest.fixture(params=RECIPES, ids=lambda recipe: "-".join([recipe[0].__name__, *map(str, recipe[1:])]))
def case(request):
    return made(request.param)


@pytest.mark.parametrize("closed", [True, False], ids=["closed forms", "fold"])
def test_python_is_exact(case, closed, monkeypatch):
    if not closed:
        monkeypatch.setattr(source, "CLOSED_ROWS", 0)
    module = load(case.gate, "python")
    assert hasattr(module, "_closed_forms") == closed
    values = [case.values[name] for name in case.gate.parameters]
    table = module.table(*values, **case.options)
    by_name = dict(zip(module.PARAMETERS, values, strict=True))
    for x, row in zip(rows_of(case.gate), case.expected, strict=True):
        assert reduce(operator.getitem, x, table) == row == module.distribution(x, **by_name, **case.options)
    case.check(np.array(module.table(*case.floats(), **case.options), float))


def test_numpy(case):
    module, values, rows = load(case.gate, "numpy"), case.floats(), rows_of(case.gate)
    table = module.table(*values, **case.options)
    assert table.shape == tuple(len(variable.states) for variable in (*case.gate.parents, case.gate.output))
    case.check(table)
    case.check(module.distribution(rows, *values, **case.options))
    case.check([module.distribution(x, *values, **case.options) for x in rows])
    case.check(np.concatenate([module.distribution([x], *values, **case.options) for x in rows]))
    case.check(case.gate.evaluate({name: case.values[name] for name in case.gate.parameters}, **case.options))
    if values:
        swept = [np.full(2, values[0]), *values[1:]]
        case.check(module.table(*swept, **case.options)[1])
        case.check(module.distribution(np.array(rows)[:, None], *swept, **case.options)[:, 1])


@pytest.mark.parametrize("target", ["jax", "torch"])
def test_tables_in_jax_and_torch(target):
    """JAX compiles each gate, so it takes a few of them."""
    for case in map(made, RECIPES[:: 7 if target == "jax" else 1]):
        module = load(case.gate, target)
        values = [module.xp.asarray(value, dtype=module.xp.float64) for value in case.floats()]
        if values or target == "jax":  # with no tensor given, PyTorch has single precision
            case.check(np.asarray(module.table(*values, **case.options)))


@pytest.mark.parametrize("target", ["python", "numpy", "c"])
def test_logarithms(target, tmp_path):
    needs_program("gcc")
    for case in (made(recipe) for recipe in RECIPES if recipe[1] == "sum-product"):
        module = CGate(case.gate, tmp_path) if target == "c" else load(case.gate, target)
        case.check(np.exp([module.log_distribution(x, *case.floats()) for x in rows_of(case.gate)]))


def test_c(case, tmp_path):
    needs_program("gcc")
    compiled = CGate(case.gate, tmp_path)
    case.check(compiled.table(*case.floats(), **case.options))
    case.check([compiled.distribution(x, *case.floats(), **case.options) for x in rows_of(case.gate)])


def test_r(tmp_path):
    needs_program("Rscript")
    cases, jobs = [made(recipe) for recipe in RECIPES], []
    for case in cases:
        values = [*map(repr, case.floats()), *(["tnorm = function(a, b) prod(a, b)"] if case.options else [])]
        rows = ", ".join(f"c({', '.join(map(str, x))})" for x in rows_of(case.gate))
        call = f"distribution({', '.join(['x', *values])})"
        table = f"aperm(table({', '.join(values)}))"
        jobs.append(
            (case.gate, f"{{ x <- rbind({rows}); c({table}, t({call}), apply(x, 1, function(x) {call})) }}")
        )
    for case, numbers in zip(cases, run_r(tmp_path, jobs), strict=True):
        assert isinstance(numbers, list), numbers
        for entries in np.reshape(numbers, (3, -1)):
            case.check(entries)


def test_the_marseille_model():
    gate = sg.gate(EXAMPLES / "marseille.toml")
    rows = {(1, 0, 0, 0, 0, 0): [1, 0.1, 0.1], (0, 1, 0, 0, 0, 0): [1, 1, 1], (0, 0, 1, 0, 0, 0): [1, 0.3, 1]}
    assert gate.evaluate(x=list(rows)).tolist() == list(rows.values())


def test_a_threshold_that_only_values_settle():
    rules = [{"weights": [1, "l"]}, *({"when": {name: 1}, "weights": [1, name.lower()]} for name in "AB")]
    parents = [{"name": name, "states": [0, 1]} for name in "AB"]
    gate = sg.Gate(
        calculus="max-min", parent=parents, rule=rules, threshold={"at": [9, 3], "count": "combinations"}
    )
    for target in ("python", "numpy"):
        distribution = load(gate, target).distribution
        assert list(distribution((1, 1), a=0.5, b=0.4, l=0.1)) == [1, 1]
        assert list(distribution((1, 1), a=0.5, b=0.1, l=0.1)) == [1, 0.5]


LINK = {0: ["rest", 0], 1: ["a_i", "rest"]}
GRADED = {0: [1, 0, 0], 1: ["a_i", "rest", 0], 2: ["b_i/2", "c_i/2", "rest"]}
PAIRS = " or ".join(f"(ζ{i} and ζ{i + 8})" for i in range(1, 9))
THRESHOLD = {
    "n": 8,
    "local": {0: [1, 0, 0], 1: ["a_i", 1, 0], 2: ["b_i", "c_i", 1]},
    "leak": [1, "l", 0],
    "combine": "max(ζ, ζL)",
    "threshold": {"at": ["n + 1", 5, 2], "count": "causes"},
}
LARGE = {
    "count": {"n": 12, "local": LINK, "leak": ["rest", "l"], "combine": "min(sum(ζ) + ζL, 3)"},
    "deterministic last": {
        "parent": [*[{"local": LINK}] * 10, {"states": [0, 1, 2]}],
        "combine": "sum(ζ[:10]) > ζ11 + ζ1",
    },
    "no order with a cut": {"n": 16, "local": LINK, "combine": PAIRS},
    "rules": {
        "parent": [{"name": f"X{i}", "states": [0, 1]} for i in range(11)],
        "rule": [
            {"when": {f"X{i}": 1, f"X{i // 2 * 2}": 1}, "weights": ["rest", "a_i"]} for i in range(10, -1, -1)
        ],
    },
    "majority": {"n": 13, "local": LINK, "leak": ["rest", "l"], "combine": "sum(ζ) > n/2 or ζL"},
    "adder": {"n": 11, "local": LINK, "combine": "sum(ζ)"},
    "median": {"n": 9, "local": GRADED, "combine": "median(ζ)"},
    "leaky minimum": {"n": 8, "local": GRADED, "leak": ["rest", "l/2", "m/2"], "combine": "max(min(ζ), ζL)"},
    "formula": {"n": 17, "local": LINK, "formula": "sum(P(z == y) for z in ζ)/n"},
}


def test_a_large_table_with_a_threshold(tmp_path):
    needs_program("gcc")
    gate = sg.Gate(calculus="max-product", **THRESHOLD)
    plain = sg.Gate(calculus="max-product", **THRESHOLD | {"threshold": None})
    values = {name: (k + 1) / 30 for k, name in enumerate(gate.parameters)}
    x, expected = np.indices([3] * 8), plain.evaluate(values)
    expected[(x >= 1).sum(0) >= 5, 1] = expected[(x == 2).sum(0) >= 2, 2] = 1
    np.testing.assert_allclose(gate.evaluate(values), expected)
    for module in (load(gate, "numpy"), CGate(gate, tmp_path)):
        np.testing.assert_allclose(module.table(*values.values()), expected)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    ("name", "calculus"),
    [("count", calculus) for calculus in CALCULI]
    + [(name, "sum-product") for name in list(LARGE)[1:]]
    + [(name, calculus) for name in list(LARGE)[-5:-1] for calculus in ("max-tnorm", "max-product")]
    + [("no order with a cut", "max-product"), ("no order with a cut", "max-lukasiewicz")]
    + [("deterministic last", "max-tnorm"), ("rules", "max-product")],
)
def test_a_large_table_agrees_with_exact_rows(name, calculus, tmp_path):
    gate, rng = sg.Gate(calculus=calculus, **LARGE[name]), seeded(name, calculus)
    values = [Fraction(rng.randint(0, 100), 100) for _ in gate.parameters]
    floats, rows = [float(value) for value in values], rows_of(gate)
    sample, exact, module = rng.sample(rows, 25), load(gate, "python"), load(gate, "numpy")
    case = Case(gate, {}, [exact.distribution(x, *values) for x in sample], {})
    table = module.table(*floats)
    case.check([table[x] for x in sample])
    case.check(module.distribution(sample, *floats))
    np.testing.assert_allclose(module.table(np.full(2, floats[0]), *floats[1:])[1], table, atol=1e-14)
    np.testing.assert_allclose(module.distribution(rows, *floats).ravel(), table.ravel(), 1e-12, 1e-14)
    np.testing.assert_allclose(
        gate.evaluate(dict(zip(gate.parameters, floats, strict=True))), table, 1e-12, 1e-14
    )
    needs_program("gcc")
    np.testing.assert_allclose(CGate(gate, tmp_path, "-O2").table(*floats), table, rtol=1e-12, atol=1e-14)
