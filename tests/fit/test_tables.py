"""Fits to tables, judged by brute force, by `check`, by SciPy and by a grid."""

import itertools
import json
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from reference import CALCULI, brute_force, evaluate, random_gate, random_values, seeded, tnorms_of
from scipy.optimize import least_squares

import symgates as sg
from symgates.check.precision import Precision
from symgates.fit.given import Given
from symgates.fit.surface import surface_of

pytestmark = pytest.mark.filterwarnings("ignore::symgates.GateWarning")

ALARM = "X1,X2,P(Y=0),P(Y=1)\n1,1,.05,.95\n1,0,.06,.94\n0,1,.71,.29\n0,0,.999,.001"


def as_csv(gate, rows, spell=str, keep=lambda: True):
    lines = [[*(own.name for own in gate.parents), *(f"P(Y={y})" for y in gate.output.states)]]
    for given, row in zip(itertools.product(*(own.states for own in gate.parents)), rows, strict=True):
        lines.append([*given, *(spell(entry) if keep() else "" for entry in row)])
    return "\n".join(map(",".join, lines))


def to_digits(places):
    unit = Decimal(10) ** -places
    return lambda value: str((Decimal(value.numerator) / value.denominator).quantize(unit, ROUND_HALF_UP))


def drawn(calculus, seed):
    rng = seeded("fit", calculus, seed)
    keys = random_gate(rng, calculus, most_parents=3)
    values = random_values(rng, keys)
    times = tnorms_of(rng.choice(CALCULI[2:]) if calculus == "max-tnorm" else calculus)[0]
    return rng, keys, values, brute_force(keys, values, times), times


@pytest.mark.parametrize("calculus", CALCULI)
@pytest.mark.parametrize("seed", range(8))
def test_a_gate_is_recovered_from_its_exact_table(calculus, seed):
    _, keys, values, rows, times = drawn(calculus, seed)
    gate = sg.Gate(**keys)
    fit = gate.fit(text := as_csv(gate, rows))
    assert fit.exact and fit.proved and fit.largest_error < 1e-12, keys
    assert fit.gate.check(text).verdict == "proved"
    if calculus != "max-tnorm":
        found = {name: value for name, value in fit.values.items() if name not in fit.undetermined}
        assert found == {name: float(values[name]) for name in found}, keys
        assert brute_force(keys, values | dict(fit.estimate.values), times) == rows


@pytest.mark.parametrize("calculus", CALCULI)
@pytest.mark.parametrize("seed", range(8, 16))
def test_and_from_a_rounded_part_of_it(calculus, seed):
    rng, keys, _, rows, _ = drawn(calculus, seed)
    gate, kept = sg.Gate(**keys), itertools.chain([True], iter(lambda: rng.random() < 0.8, None))
    fit = gate.fit(text := as_csv(gate, rows, to_digits(2 + seed % 2), kept.__next__))
    assert fit.exact and fit.gate.check(text).verdict in ("proved", "rounded"), keys


@pytest.mark.parametrize("calculus", CALCULI[2:])
@pytest.mark.parametrize("seed", range(6))
def test_no_point_of_a_grid_has_a_smaller_largest_error(calculus, seed):
    rng = seeded("grid", calculus, seed)
    name = rng.choice(["leaky-uncertain-or", "leaky-uncertain-and", "uncertain-vote"])
    gate = sg.gate(name, n=2, calculus=calculus)
    table = np.reshape([rng.random() for _ in range(8)], (2, 2, 2))
    table = np.maximum(table, gate.evaluate(dict.fromkeys(gate.parameters, 0.2)) - 0.1).round(3)
    grid = np.meshgrid(*[np.linspace(0, 1, 41)] * 3, indexing="ij")
    errors = abs(gate.evaluate(dict(zip(gate.parameters, grid, strict=True))) - table).max(axis=(-3, -2, -1))
    fit = gate.fit(table)
    assert fit.proved and errors.min() - 0.04 <= fit.largest_error <= errors.min() + 1e-6
    assert abs(gate.evaluate(fit.values) - table).max() == pytest.approx(fit.largest_error)


@pytest.mark.parametrize("name", ["leaky-noisy-or", "noisy-xor", "noisy-vote", "nida", "noisy-average"])
def test_least_squares_agree_with_scipy(name):
    gate, rng = sg.gate(name, n=3), np.random.default_rng(1)
    true = gate.evaluate(dict(zip(gate.parameters, rng.uniform(0.1, 0.9, 6), strict=False)))[..., 1]
    true = np.clip(true + rng.normal(0, 0.05, true.shape), 0, 1).round(4)
    table = np.stack([1 - true, true], axis=-1).round(4)

    def misses(point):
        return (gate.evaluate(dict(zip(gate.parameters, point, strict=True))) - table).ravel()

    starts = rng.uniform(0, 1, (5, len(gate.parameters)))
    least = min(2 * least_squares(misses, start, bounds=(0, 1)).cost for start in starts)
    fit = gate.fit(table)
    assert not fit.exact and fit.squared_error == pytest.approx(least, rel=1e-4)
    assert fit.proved == (name == "noisy-average")  # whose entries are linear


@pytest.mark.parametrize("name", ["leaky-noisy-max", "noisy-k-of-n", "noisy-or-compound", "noisy-tuning"])
@pytest.mark.parametrize("n", [2, 6])
def test_the_backward_pass_gives_the_exact_derivatives(name, n):
    gate, rng = sg.gate(name, n=n), np.random.default_rng(n)
    rows = rng.integers(0, gate.parents[0].size, (300, n))
    point = np.sort(rng.integers(5, 45, len(gate.parameters))) / 100
    surface, adjoints = surface_of(gate.model, rows), rng.random((300 * gate.output.size, 1))
    jacobian = np.vstack(list(surface.jacobian(point)))
    assert surface.with_pullback(point[:, None])[1](adjoints) == pytest.approx(jacobian.T @ adjoints)
    entry = gate.entry(gate.output.states[1], [gate.parents[0].states[x] for x in rows[0]])
    at = {symbol: point[gate.parameters.index(str(symbol))] for symbol in entry.free_symbols}
    exact = {str(symbol): float(entry.diff(symbol).xreplace(at)) for symbol in at}
    assert jacobian[300] == pytest.approx([exact.get(name, 0) for name in gate.parameters], abs=1e-12)


def test_the_burglary_alarm():
    fit = sg.gate("noisy-or-net").fit(ALARM)
    assert fit.values == pytest.approx({"l": 0.00122, "p1": 0.9365, "p2": 0.2888}, abs=6e-5)
    assert (fit.exact, fit.proved, fit.undetermined) == (False, False, [])
    assert fit.squared_error == pytest.approx(7.16e-5, rel=1e-3)
    assert fit.residuals[0]["given"] == ("1", "1") and fit.largest_error == abs(fit.residuals[0]["residual"])
    assert "no proof" in str(fit)
    assert sg.gate("noisy-or-net").fit("burglary:Alarm").squared_error == pytest.approx(fit.squared_error)


def test_the_simplest_values():
    gate = sg.gate("leaky-noisy-or")
    rows = gate.evaluate({"l": 0.05, "q1": 0.35, "q2": 0.6}).reshape(4, 2)
    assert gate.fit(as_csv(gate, rows, "{:.3f}".format)).values == {"l": 0.05, "q1": 0.35, "q2": 0.6}
    assert gate.fit(as_csv(gate, rows, "{:.17g}".format)).values == {"l": 0.05, "q1": 0.35, "q2": 0.6}
    thirds = sg.gate("noisy-or").fit("X1,X2,P(Y=0)\n1,0,1/3\n1,1,1/21")
    assert thirds.estimate.values == {"q1": Fraction(1, 3), "q2": Fraction(1, 7)}


def test_values_of_many_digits():
    gate = sg.gate("leaky-noisy-max", n=5)
    values = dict(zip(gate.parameters, np.random.default_rng(0).uniform(0, 0.5, 17), strict=True))
    fit = gate.fit(gate.evaluate(values))
    assert fit.exact and fit.values == pytest.approx(values, abs=1e-11)


@pytest.mark.parametrize(("seed", "digits"), [(0, 17), (1, 2)])
def test_thousands_of_rounded_cells(seed, digits):
    gate = sg.gate("leaky-noisy-max", n=6)
    values = np.random.default_rng(seed).uniform(0.05, 0.45, 20).round(digits)
    table = gate.evaluate(dict(zip(gate.parameters, values, strict=True))).round(4)
    fit = gate.fit(table)
    assert fit.exact and abs(gate.evaluate(fit.values) - table).max() <= 0.5e-4 + 1e-15
    assert list(fit.values.values()) == pytest.approx(values, abs=1e-4 if digits > 2 else 0)


def test_what_a_partial_table_leaves_open():
    fit = sg.gate("leaky-noisy-or", n=4).fit(
        "X1,X2,X3,X4,P(Y=0)\n0,0,0,0,0.900\n1,0,0,0,0.450\n0,1,1,0,0.216"
    )
    assert fit.exact and fit.undetermined == ["q2", "q3", "q4"] and fit.gate.parameters == ["q4"]
    assert (fit.values["l"], fit.values["q1"]) == (0.1, 0.5)
    lines = {line.split()[0]: line for line in str(fit).splitlines() if line}
    assert "undetermined" in lines["q2"] and lines["q4"].split() == ["q4", "any"]
    assert fit.render("toml").startswith("# The numbers do not determine q2, q3.")


@pytest.mark.parametrize(
    ("name", "options", "table", "undetermined"),
    [
        ("noisy-or", {}, "1,1,1", []),  # a product at its end fixes both factors
        ("noisy-or", {"set": {"q_i": "q"}}, "1,1,0", []),
        ("noisy-or", {}, "1,0,0.00\n1,1,0.00", ["q2"]),  # hidden by the rounding
        ("noisy-xor", {"set": {"p_i": "p"}}, "1,1,0.6800", ["p"]),  # 0.2 or 0.8
        ("uncertain-or", {"calculus": "max-min"}, "1,1,0.3", ["κ1", "κ2"]),  # either may be the least
        ("uncertain-or", {"calculus": "max-min"}, "1,0,0.30\n1,1,0.30", ["κ2"]),
        ("uncertain-or", {"calculus": "max-min"}, "1,0,0.50\n1,1,0.30", []),
    ],
)
def test_undetermined(name, options, table, undetermined):
    assert sg.gate(name, **options).fit(f"X1,X2,P(Y=0)\n{table}").undetermined == undetermined


def test_under_max_the_natural_value_within_a_range():
    table = "X1,X2,X3,π(Y=0)\n1,0,0,0.30\n0,1,0,0.80\n1,1,0,0.50\n0,0,1,0.65"
    fit = sg.gate("uncertain-or", n=3, calculus="max-min").fit(table)
    assert (fit.values, fit.largest_error) == ({"κ1": 0.4, "κ2": 0.8, "κ3": 0.65}, pytest.approx(0.1))
    assert json.loads(fit.render("json"))["ranges"] == {"κ2": [0.7, 0.9], "κ3": [0.55, 0.75]}
    assert fit.proved and not fit.undetermined


@pytest.mark.parametrize(
    ("tnorm", "joint"), [("min", "0.600"), ("product", "0.420"), ("lukasiewicz", "0.300")]
)
def test_an_open_tnorm_is_found(tnorm, joint):
    fit = sg.gate("uncertain-or").fit(f"X1,X2,π(Y=0)\n1,0,0.6\n0,1,0.7\n1,1,{joint}")
    assert fit.exact and fit.gate.calculus == f"max-{tnorm}" and fit.values == {"κ1": 0.6, "κ2": 0.7}


def test_a_curved_tnorm():
    fit = sg.gate("uncertain-or", tnorm="einstein").fit("X1,X2,π(Y=0)\n1,0,0.60\n0,1,0.70\n1,1,0.60")
    a, b, error = fit.values["κ1"], fit.values["κ2"], fit.largest_error
    errors = [a - 0.6, b - 0.7, 0.6 - a * b / (2 - a - b + a * b)]
    assert errors == pytest.approx([error] * 3, abs=1e-5)


@pytest.mark.parametrize("calculus", ["sum-product", "max-product", "max-min"])
@pytest.mark.parametrize("assumption", ["q1 <= q2", "q1 == q2", "q1 < q2", "q1 + q2 <= 0.4"])
def test_assumptions_hold(calculus, assumption):
    fit = sg.gate("noisy-or", calculus=calculus, assume=assumption).fit("X1,X2,P(Y=0)\n1,0,0.60\n0,1,0.20")
    assert evaluate(assumption, fit.estimate.values) and not fit.exact and not fit.gate.parameters
    assert fit.largest_error == pytest.approx(0.2, abs=1e-5)


def test_a_parameter_that_is_set_to_its_own_complement():
    fit = sg.gate("noisy-or", set={"q_i": "1 - q_i"}).fit(text := "X1,X2,P(Y=1)\n1,0,0.6\n0,1,0.2")
    assert fit.values == {"q1": 0.6, "q2": 0.2} and fit.gate.check(text).verdict == "proved"


def test_thresholds_and_rules():
    gate = sg.gate("uncertain-max-threshold", calculus="max-min")
    values = dict(zip(gate.parameters, [0.1, 0.2, 0.5, 0.3, 0.4, 0.6], strict=True))
    assert gate.fit(gate.evaluate(values)).values == values
    rules = [
        {"when": {"A": 1}, "weights": ["rest", "a"]},
        {"when": {"A": 1, "B": 1}, "weights": ["rest", "s"]},
    ]
    gate = sg.Gate(
        calculus="sum-product", parent=[{"name": own, "states": [0, 1]} for own in "AB"], rule=rules
    )
    assert gate.fit("A,B,P(Y=1)\n1,0,0.50\n1,1,0.85").values == {"a": 0.5, "s": 0.7}


def test_a_gate_without_names_takes_the_tables():
    frame = pd.DataFrame({"Cold": ["no", "yes", "no"], "Flu": ["yes", "no", "no"], "P(Fever)": [0.8, 0.4, 0]})
    fit = sg.gate("noisy-or").fit(frame)
    assert fit.values == {"q1": 0.6, "q2": 0.2} and fit.gate.output.name == "Fever" and "Cold=yes" in str(fit)
    shuffled = frame[["P(Fever)", "Cold", "Flu"]].assign(Remark="checked")
    assert sg.gate("noisy-or").fit(shuffled).values == fit.values


@pytest.mark.parametrize(
    ("table", "complaint"),
    [
        ("X1,X2,P(Y=1)\n1,0,1 - q1", "line 2, column 3: .* is no number"),
        ("X1,X2,P(Y=1)\n1,0,40", "outside"),
        ("X1,X2,P(Y=1)\n1,0,1e999", "outside"),
        ("Cold,Flu,P(Fever=yes)\nno,yes,0.8\nyes,no,#DIV/0!", "line 3.*DIV"),
        ("X1,X2,P(Y=1)\n1,0,0.4\n1,0,0.5", "line 3.*before"),
        (np.ones((2, 2, 3)) / 3, "does not have the 3 states"),
        (np.full((2, 2, 2), np.nan), "numbers from 0 to 1"),
        ("burglary:Burglary", "no parents"),
        (None, "either a table or cases"),
    ],
)
def test_refusals(table, complaint):
    with pytest.raises(sg.InputError, match=complaint):
        sg.gate("noisy-or").fit(table)


def test_check_points_to_fit():
    assert "symgates fit" in str(sg.gate("leaky-noisy-or").check(ALARM))
    assert "symgates fit" not in str(sg.gate("noisy-or", set={"q_i": 0.5}).check(ALARM))


@pytest.mark.parametrize("precision", [Precision(2, 2), Precision(4, 2), Precision(3, 3)])
def test_the_bands_are_those_of_check(precision):
    printed = [0, 0.01, 0.05, 0.1, 0.25, 1]
    bands = Given(np.zeros((6, 1)), np.array([printed], float), precision).bands
    for ends, outwards in zip(bands, (-1e-9, 1e-9), strict=True):
        for value, end in zip(map(Fraction, map(str, printed)), ends, strict=True):
            if end > 0:
                assert precision.allows(value, Fraction(end - outwards))
                assert not precision.allows(value, Fraction(end + outwards))


def test_irrational_values_are_not_ruled_out():
    gate = sg.gate("uncertain-or", calculus="max-product", set={"κ_i": "κ"})
    fit = gate.fit("X1,X2,π(Y=0)\n1,1,1/2\n")
    assert fit.values["κ"] == pytest.approx(0.5**0.5, abs=1e-6) and "No values" not in str(fit)


def test_only_the_t_norms_that_were_tried_are_ruled_out():
    table = "X1,X2,π(Y=0)\n0,1,0.50\n1,0,0.50\n1,1,1/3\n"
    assert "No values give this table under any of min, product" in str(sg.gate("uncertain-or").fit(table))
    assert sg.gate("uncertain-or", tnorm="hamacher").fit(table).exact


def test_a_threshold_does_not_count_a_weight_that_is_fitted_as_0():
    gate, values = (
        sg.gate("uncertain-max-threshold", calculus="max-min"),
        {"κ01_i": 0.3, "κ02_i": 0.2, "κ12_i": 0},
    )
    fit = gate.fit(sg.gate("uncertain-max-threshold", calculus="max-min", set=values).table().render("csv"))
    assert fit.exact and list(fit.values.values()) == [0.3, 0.2, 0] * 2


def test_a_range_leaves_out_the_0_at_which_a_threshold_stops_counting():
    rules = [{"when": {"A": 1}, "weights": [1, 0.5]}, {"when": {"B": 1}, "weights": [1, "a"]}]
    parents, threshold = [{"name": own, "states": [0, 1]} for own in "AB"], {"at": [9, 2], "count": "causes"}
    gate = sg.Gate(calculus="max-min", parent=parents, rule=rules, threshold=threshold)
    fit = gate.fit("A,B,π(Y=0),π(Y=1)\n1,0,1,1/2\n1,1,1,1")
    assert fit.exact and json.loads(fit.render("json"))["ranges"] == {"a": [1e-6, 1]}
