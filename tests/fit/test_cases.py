"""Fits to cases, judged by EM, by closed forms, and by SciPy on the likelihood that brute force gives."""

import io
import itertools
import json
import re

import numpy as np
import pandas as pd
import pytest
from manual import refusal, run
from reference import brute_force, random_gate, random_values, seeded
from scipy.optimize import minimize

import symgates as sg

pytestmark = pytest.mark.filterwarnings("ignore::symgates.GateWarning")

COUNTED = "Cold,Flu,Fever,count\nyes,no,yes,4\nyes,no,no,6\nno,yes,yes,16\nno,yes,no,4\nno,no,no,30\n"


def simulated(links, leak, count, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.random((count, len(links))) < 0.3
    y = rng.random(count) > (1 - leak) * np.prod(1 - np.array(links) * x, axis=1)
    return pd.DataFrame(np.column_stack([x, y]).astype(int), columns=[*"abcdefghijkl"[: len(links)], "Y"])


def by_em(cases):
    x, y = np.column_stack([np.ones(len(cases)), cases.drop(columns="Y")]), cases["Y"].to_numpy() > 0
    links = np.full(x.shape[1], 0.5)
    for _ in range(600):
        effects = 1 - np.prod(1 - links * x[y], axis=1)
        links = links * ((1 / effects) @ x[y]) / x.sum(axis=0)
    effects = 1 - np.prod(1 - links * x, axis=1)
    return links, np.log(np.where(y, effects, 1 - effects)).sum()


@pytest.mark.parametrize("count", [200, 3000])
def test_noisy_or_agrees_with_em_on_the_boundary_too(count):
    cases = simulated([0.8, 0, 0.3, 1, 0, 0.5, 0, 0.1, 0, 0.2], 0.05, count)
    fit, (links, likelihood) = sg.gate("noisy-or-net").fit(cases=cases, effect="Y"), by_em(cases)
    assert fit.proved and likelihood - 1e-6 <= fit.log_likelihood <= likelihood + 0.01
    assert list(fit.values.values()) == pytest.approx(links, abs=2e-3)
    assert fit.values["p4"] == 1 and 0 in fit.values.values()
    assert [error is None for error in fit.standard_errors.values()] == [
        value in (0, 1) for value in fit.values.values()
    ]


def test_a_sample_that_suits_the_boundary_hides_no_case():
    cases = simulated([0.9] * 12, 0.001, 20_000)
    fit = sg.gate("noisy-or-net").fit(cases=cases, effect="Y")
    absent = 0.999 * 0.1 ** cases.drop(columns="Y").sum(axis=1)
    of_the_truth = np.log(np.where(cases["Y"], 1 - absent, absent)).sum()
    assert fit.proved and of_the_truth < fit.log_likelihood < of_the_truth + 20


@pytest.mark.parametrize("seed", range(8))
def test_any_gate_is_at_least_as_likely_as_the_truth(seed):
    rng = seeded("cases", seed)
    keys = random_gate(rng, "sum-product", most_parents=3)
    gate, rows = sg.Gate(**keys), brute_force(keys, random_values(rng, keys), lambda a, b: a * b)
    draw = np.random.default_rng(seed).multinomial
    counts = np.array([draw(200, np.array(row, float)) for row in rows]).ravel()
    variables = (*gate.parents, gate.output)
    cells = itertools.product(*(own.states for own in variables))
    cases = pd.DataFrame(cells, columns=[own.name for own in variables]).assign(count=counts)

    def likelihood(table):
        return counts[counts > 0] @ np.log(np.array(table, float).ravel()[counts > 0])

    fit = gate.fit(cases=cases)
    found = brute_force(keys, random_values(rng, keys) | dict(fit.estimate.values), lambda a, b: a * b)
    assert fit.log_likelihood == pytest.approx(likelihood(found)), keys
    assert fit.log_likelihood >= likelihood(rows) - 1e-6, keys


def test_standard_errors_are_those_of_the_curvature():
    cases, gate = simulated([0.6, 0.3, 0.5], 0.2, 20_000), sg.gate("leaky-noisy-or", n=3)
    counts = np.bincount(np.ravel_multi_index(cases.to_numpy().T, (2,) * 4))

    def surprise(point):
        return -counts @ np.log(gate.evaluate(dict(zip(gate.parameters, point, strict=True))).ravel())

    best = minimize(surprise, [0.5] * 4, method="SLSQP", bounds=[(0.01, 0.99)] * 4, tol=1e-9).x
    steps = 1e-3 * np.eye(4)
    corners = list(itertools.product((1, -1), repeat=2))
    curvature = [
        [sum(s * t * surprise(best + s * a + t * b) for s, t in corners) for a in steps] for b in steps
    ]
    errors = np.sqrt(np.diag(np.linalg.inv(np.array(curvature) / 4e-6)))
    fit = gate.fit(cases=cases, effect="Y")
    assert list(fit.values.values()) == pytest.approx(best, abs=1e-4)
    assert list(fit.standard_errors.values()) == pytest.approx(errors, rel=0.03)


def test_causes_that_never_act_or_always_act_together():
    cases = {"a": [1, 1, 1, 0], "b": [1, 1, 1, 0], "c": [0] * 4, "Y": [1, 1, 0, 0]}
    fit = sg.gate("noisy-or").fit(cases=cases, effect="Y")
    assert fit.undetermined == ["q1", "q2", "q3"] and set(fit.standard_errors.values()) == {None}
    assert fit.values["q1"] * fit.values["q2"] == pytest.approx(1 / 3, abs=1e-3)
    assert fit.gate.parameters == ["q3"]


def saved(folder, name):
    frame, path = pd.read_csv(io.StringIO(COUNTED)), folder / name
    if name.endswith(".xlsx"):
        frame.to_excel(path, index=False)
    elif name == "unicode.txt":
        frame.to_csv(path, sep="\t", index=False, encoding="utf-16")
    elif name == "french.csv":
        frame.assign(Id=range(5))[["Id", "count", "Fever", "Cold", "Flu"]].to_csv(path, sep=";", index=False)
    elif name == "each.csv":
        frame.loc[frame.index.repeat(frame["count"])].drop(columns="count").to_csv(path)
    else:
        path.write_text(f"Patients in May\n\n{COUNTED}\n,,,\n".replace("\n", "\r\n"), "utf-8-sig", newline="")
    return path


@pytest.mark.parametrize("name", ["book.xlsx", "unicode.txt", "french.csv", "each.csv", "titled.csv"])
def test_files_as_they_are_saved(name, tmp_path):
    result = run("fit", "noisy-or", "--cases", saved(tmp_path, name), "--effect", "Fever", "--format", "json")
    found = json.loads(result.stdout)
    assert (found["values"], found["cases"], found["undetermined"]) == ({"q1": 0.6, "q2": 0.2}, 60, [])
    binomial = {"q1": (0.6 * 0.4 / 10) ** 0.5, "q2": (0.2 * 0.8 / 20) ** 0.5}
    assert found["standard_errors"] == pytest.approx(binomial)
    assert found["log_likelihood"] == pytest.approx(np.log(0.4**4 * 0.6**6 * 0.8**16 * 0.2**4))


def test_missing_values_are_counted_and_left_out(tmp_path):
    (path := tmp_path / "cases.csv").write_text(COUNTED + "yes,,yes,3\nNA,no,no,2\n")
    for cases in (path, pd.read_csv(path)):
        fit = sg.gate("noisy-or").fit(cases=cases, effect="Fever")
        assert (fit.left_out, fit.values) == (5, {"q1": 0.6, "q2": 0.2}) and "value: 5 more" in str(fit)


def test_the_fitted_file_is_a_gate(tmp_path):
    (path := tmp_path / "cases.csv").write_text(COUNTED)
    run("fit", "noisy-or", "--cases", path, "--effect", "Fever", "-o", tmp_path / "fitted.toml")
    assert float(sg.gate(tmp_path / "fitted.toml").entry("no", {"Cold": "yes", "Flu": "yes"})) == 0.12


@pytest.mark.parametrize(
    ("text", "options", "complaint"),
    [
        (COUNTED + "no,no,yes,1", [], "row 7: Fever=1 given Cold=0, Flu=0 is impossible.* leak"),
        (COUNTED + "no,maybe,no,1", [], 'row 7, column "Flu".*maybe'),
        (COUNTED + "no,no,no,-1", [], "row 7.*no count"),
        (COUNTED.replace(",", ";") + "no;no;no;1.600", [], "row 7.*Write 1600 or 1.6000"),
        (COUNTED + "no,no,no,1,1", [], "row 7 has 5 cells"),
        (COUNTED.replace("Flu", "Cold"), [], "Cold"),
        (COUNTED.replace("Fever", "Fevers"), [], "Fevers"),
        (COUNTED, ["--calculus", "max-min"], "no likelihood"),
        (COUNTED, ["--digits", "2"], "only to a table"),
        ("Cold,Fever\n,yes", [], "no case is left"),
    ],
)
def test_refusals(text, options, complaint, tmp_path):
    (path := tmp_path / "cases.csv").write_text(text)
    message = refusal("fit", "noisy-or", "--cases", path, "--effect", "Fever", *options)
    assert re.search(complaint, message), message


@pytest.mark.parametrize(
    "column", [range(1, 9), [70.5] * 8, [2, 1] * 4], ids=["rows", "a covariate", "repeats"]
)
def test_a_column_that_may_not_hold_counts_is_asked_about(column):
    gate, cases = sg.gate("noisy-or", 1), {"X1": [1] * 8, "Y": [0, 1, 1, 1] * 2, "n": list(column)}
    with pytest.raises(sg.InputError, match="--counts n or --ignore n"):
        gate.fit(cases=cases)
    assert gate.fit(cases=cases, ignore="n").values == {"q1": 0.25}
    assert gate.fit(cases=cases, effect="Y", ignore=["n"]).values == {"q1": 0.25}
    assert gate.fit(cases={"X1": [1, 1], "Y": [0, 1], "n": [1, 4]}).values == {"q1": 0.2}


def test_codes_that_may_count_from_1_are_asked_about():
    local = {"dry": [1, 0], "light": ["rest", "a"], "heavy": ["rest", "b"]}
    gate = sg.Gate(calculus="sum-product", combine="any(ζ)", parent=[{"name": "Rain", "local": local}])
    cases = {"Rain": [1, 2, 2], "Y": [0, 0, 1]}
    with pytest.raises(sg.InputError, match="from 0 or from 1"):
        gate.fit(cases=cases)
    assert gate.fit(cases=cases, rename={"1": "dry", "2": "light"}).values["a"] == 0.5
    assert gate.fit(cases={"Rain": [0, 1, 1], "Y": [0, 0, 1]}).values["a"] == 0.5


TIED = "X1,X2,Y,count\n1,0,1,500\n1,0,0,500\n0,1,1,500\n0,1,0,500\n1,1,1,700\n1,1,0,300\n"


@pytest.mark.parametrize("assumption", ["q1 == q2", "q1 <= q2"])
def test_values_that_move_along_an_assumption_widen_the_other_errors(assumption):
    cases = pd.read_csv(io.StringIO(TIED))
    errors = sg.gate("leaky-noisy-or", assume=assumption).fit(cases=cases).standard_errors
    # By the delta method: 1 - l is a**2/b, for the shares a = 0.5 of 2,000 cases and b = 0.3 of 1,000.
    assert errors["l"] == pytest.approx(0.25 / 0.3 * np.sqrt(4 / 2000 + 0.7 / 300), rel=1e-4)
    assert (errors["q1"] is None) == ("<" in assumption)


def test_rare_events_leave_the_same_parameters_undetermined():
    for scale in (1, 1000):
        rows = [(1, 0, 1, 30), (1, 0, 0, 100 * scale), (1, 1, 1, 50), (1, 1, 0, 100 * scale)]
        fit = sg.gate("noisy-or-net").fit(cases=pd.DataFrame(rows, columns=["X1", "X2", "Y", "count"]))
        assert fit.undetermined == ["l", "p1"] and fit.standard_errors["l"] is None


def test_a_flat_peak_has_no_standard_error():
    fit = sg.gate("noisy-xor", set={"p_i": "p"}).fit(cases={"X1": [1] * 40, "X2": [1] * 40, "Y": [0, 1] * 20})
    assert fit.standard_errors == {"p": None} and "too flat" in str(fit)


def counted(gate, rows):
    """`rows` has the counts of each state of Y, for each row of the gate's table."""
    variables = (*gate.parents, gate.output)
    cells = itertools.product(*(own.states for own in variables))
    return pd.DataFrame(cells, columns=[own.name for own in variables]).assign(count=np.ravel(rows))


@pytest.mark.parametrize("many", [10**3, 10**5, 10**7])
def test_rare_events_reach_the_closed_form(many):
    gate = sg.gate("leaky-noisy-or")
    fit = gate.fit(cases=counted(gate, [[100 * many, 2], [5, 5], [many, 3], [0, 0]]))
    leak = 2 / (100 * many + 2)
    assert fit.proved and fit.values["l"] == pytest.approx(leak, rel=0.01)
    assert 1 - fit.values["q1"] == pytest.approx(1 - many / (many + 3) / (1 - leak), rel=0.01)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("name", ["leaky-noisy-or", "leaky-noisy-and", "noisy-max", "leaky-noisy-min"])
def test_extreme_values_do_not_hold_the_search(name, seed):
    rng, gate = np.random.default_rng(seed), sg.gate(name, n=2)
    many = 10 ** rng.integers(2, 8)
    choices = [3 / many, 30 / many, 0.01, 0.45, *[0.99, 1 - 3 / many] * (len(gate.output.states) == 2)]
    table = gate.evaluate({name: rng.choice(choices) for name in gate.parameters})
    table = table.reshape(-1, table.shape[-1])
    counts = np.array([rng.multinomial(many // rng.choice([1, 10]), row) for row in table])
    truth = counts[counts > 0] @ np.log(table[counts > 0])
    assert gate.fit(cases=counted(gate, counts)).log_likelihood > truth - 1e-3


def test_a_case_that_is_less_likely_than_its_share_of_the_cases():
    gate = sg.gate("noisy-or", n=12, set={"q_i": "q"})
    cases = pd.DataFrame([[1] + [0] * 11 + [1, 9000], [1] + [0] * 11 + [0, 988], [1] * 12 + [0, 1]])
    fit = gate.fit(cases=cases.set_axis([*(own.name for own in gate.parents), "Y", "count"], axis=1))
    assert fit.values["q"] == pytest.approx(0.1) and fit.log_likelihood == pytest.approx(
        9000 * np.log(0.9) + 1000 * np.log(0.1)
    )


def test_a_product_that_is_0_determines_neither_factor():
    cases = "X1,X2,X3,Y,count\n0,0,0,0,90\n0,0,0,1,10\n1,1,0,1,25\n0,0,1,0,30\n0,0,1,1,20\n"
    fit = sg.gate("leaky-noisy-or").fit(cases=pd.read_csv(io.StringIO(cases)))
    assert list(fit.undetermined) == ["q1", "q2"]


def test_a_parameter_of_unseen_cells_alone_is_undetermined():
    local = {0: [1, 0, 0], 1: ["c", "rest", "d"]}
    gate = sg.Gate(
        calculus="sum-product", combine="max(sum(ζ) >= 2, ζL)", local=local, leak=[0.4, "l", "rest"]
    )
    fit = gate.fit(cases=counted(gate, [[81, 105, 14], [1, 0, 0], [65, 115, 20], [0, 0, 100]]))
    assert list(fit.undetermined) == ["c"]


def test_a_strict_assumption_that_binds_leaves_short_values():
    gate = sg.gate("leaky-noisy-or", assume=["l > 0"])
    fit = gate.fit(cases=counted(gate, [[50, 0], [0, 40], [20, 30], [0, 10]]))
    assert fit.values == {"l": 0.000001, "q1": 0.4, "q2": 0}


def test_an_outlier_among_many_causes_counts():
    size = 60
    rows = [[0] * size + [y, count] for y, count in ((0, 900), (1, 100))] + [[1] * size + [0, 1]]
    rows += [[*x, y, count] for x in np.eye(size, dtype=int).tolist() for y, count in ((0, 1), (1, 199))]
    cases = pd.DataFrame(rows, columns=[*(f"X{k + 1}" for k in range(size)), "Y", "count"])

    def surprise(own):
        spared, q = own
        alone = np.log(spared * q) + 199 * np.log(1 - spared * q) + np.log(q)
        return -901 * np.log(spared) - 100 * np.log(1 - spared) - size * alone

    best = minimize(surprise, [0.9, 0.01], method="Nelder-Mead", tol=1e-9)
    fit = sg.gate("leaky-noisy-or").fit(cases=cases)
    assert fit.proved and fit.log_likelihood == pytest.approx(-best.fun)


def test_a_cap_that_hides_a_rare_case_is_left():
    capped = "min(1, l + sum(p_i*X_i for i in parents))"
    gate = sg.Gate(
        calculus="sum-product", local={0: [1, 0], 1: ["rest", "p_i"]}, formula={0: f"1 - {capped}", 1: capped}
    )
    fit = gate.fit(cases=counted(gate, [[90, 10], [45, 55], [40, 60], [1, 9999]]))
    assert 1 - sum(fit.values.values()) == pytest.approx(1e-4, rel=0.05)


def test_rare_values_inside_an_assumption_have_errors():
    gate = sg.gate("noisy-or-net", assume=["l <= p1"])
    fit = gate.fit(cases=counted(gate, [[10**7, 2], [45, 55], [10**7, 10], [0, 0]]))
    assert fit.standard_errors["l"] == pytest.approx(2**0.5 / 10**7, rel=0.01)


def test_counts_may_be_tiny_shares():
    gate = sg.gate("leaky-noisy-or")
    fit = gate.fit(cases=counted(gate, np.array([[9, 1], [3, 7], [4, 6], [0, 0]]) / 10**7))
    assert list(fit.values.values()) == pytest.approx([0.1, 4 / 9, 1 / 3], abs=1e-6)


def test_an_equation_without_fractions_near_the_peak_is_named():
    gate = sg.gate("leaky-noisy-or", assume=["q1**2 + q2**2 == 1"])
    with pytest.raises(sg.InputError, match="no fractions near"):
        gate.fit(cases=counted(gate, [[90, 10], [45, 55], [40, 60], [10, 90]]))
