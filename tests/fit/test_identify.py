"""Which gate a table is. Each winner is read back from its file and judged by its own numbers."""

import gzip
import itertools
import json
import tomllib
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
from manual import needs_module, refusal, run
from typeset import paper, typeset

import symgates as sg

pytestmark = pytest.mark.filterwarnings("ignore::symgates.GateWarning")


def table_of(name, n, seed=0, **options):
    gate = sg.gate(name, n=n, **options)
    values = np.random.default_rng(seed).permutation(np.arange(6, 46))[: len(gate.parameters)] / 100
    return gate, gate.evaluate(dict(zip(gate.parameters, values, strict=True)))


def as_frame(table, states, outputs):
    rows = itertools.product(*states.values())
    frame = pd.DataFrame(rows, columns=list(states))
    return frame.assign(**{f"P(Out={y})": table[..., k].ravel() for k, y in enumerate(outputs)})


@pytest.mark.parametrize(
    ("name", "n", "options"),
    [
        ("noisy-or", 3, {}),
        ("leaky-noisy-or", 3, {}),
        ("noisy-xor", 3, {}),
        ("noisy-k-of-n", 4, {"set": {"k": 3}}),
        ("leaky-noisy-max", 2, {}),
        ("noisy-min", 2, {}),
        ("uncertain-or", 3, {"calculus": "max-product"}),
        ("uncertain-max-threshold", 3, {"calculus": "max-min", "set": {"θ1": 3}}),
    ],
)
def test_a_gate_wins_its_own_table(name, n, options):
    gate, table = table_of(name, n, **options)
    best = sg.identify(table).best
    assert (best.gate.name, best.exact, len(best.values)) == (name, True, len(gate.parameters))
    assert best.gate.evaluate({}) == pytest.approx(table)


def test_neutral_states_and_the_direction_are_found(tmp_path):
    _, table = table_of("leaky-noisy-max", 2)
    states = {"Soil": ["clay", "loam", "sand"], "Seed": ["ash", "elm", "oak"]}
    frame = as_frame(table[[1, 0, 2]][:, [2, 1, 0], ::-1], states, ["red", "green", "blue"])
    frame.to_csv(path := tmp_path / "table.csv", index=False)
    report = run("identify", path).stdout
    assert "from blue to red, and in these states a cause is absent: Soil=loam, Seed=oak" in report
    assert run("identify", path, "-o", tmp_path / "winner.toml").exit_code == 0
    assert sg.gate(tmp_path / "winner.toml").check(path).verdict in ("proved", "rounded")


def test_of_equal_fits_fewer_parameters_come_first():
    (node,) = json.loads(sg.identify(table_of("noisy-or", 3)[1]).render("json"))["nodes"]
    exact = [own for own in node["candidates"] if own["largest_error"] < 1e-9]
    counts = [own["parameters"] for own in exact]
    assert node["candidates"][: len(exact)] == exact and counts == sorted(counts) and counts[0] < counts[-1]
    assert all(own["saves"] == 8 - own["parameters"] for own in node["candidates"])


def test_each_candidates_file_has_the_error_that_is_stated():
    table = np.random.default_rng(0).dirichlet([1, 1], (2, 3)).round(2)
    (node,) = json.loads(sg.identify(table).render("json"))["nodes"]
    for candidate in node["candidates"]:
        gate = sg.Gate(**tomllib.loads(candidate["file"]))
        errors = gate.evaluate(dict.fromkeys(gate.parameters, 0.5)) - table
        stated = candidate["largest_error"], candidate["squared_error"]
        assert (abs(errors).max(), (errors**2).sum()) == pytest.approx(stated, abs=1e-9), candidate


def test_the_carcinoma_of_hepar_ii(tmp_path):
    needs_module("pgmpy")
    packed = files("pgmpy") / "utils" / "example_models" / "hepar2.bif.gz"
    (path := tmp_path / "hepar2.bif").write_bytes(gzip.decompress(packed.read_bytes()))
    fit = sg.gate("noisy-or-net").fit(f"{path}:carcinoma")
    assert fit.exact and list(fit.values.values()) == [0.01, 0.292929, 0.191919, 0.090909]
    assert sg.identify(f"{path}:carcinoma").best.gate.name == "leaky-noisy-or"


def test_a_network_has_a_ranking_for_each_node_with_several_parents(tmp_path):
    found = sg.identify("burglary")
    assert found.nodes == ["Alarm"] and found["Alarm"][0].squared_error == pytest.approx(7.16e-5, rel=1e-3)
    assert "no parents" in refusal("identify", "burglary:Burglary")


@pytest.mark.parametrize("options", ["10pt", "twocolumn"])
def test_reports_go_into_a_paper(options, tmp_path):
    table = np.random.default_rng(0).dirichlet([1, 1], (2, 2)).round(2)
    frame = as_frame(table, {"50%_dose": ["no", "yes"], "R&D #1": ["no", "yes"]}, ["no", "yes"])
    cases = {"50%_dose": [0, 1, 1, 1], "Y": [0, 1, 1, 0]}
    gate = sg.gate("leaky-noisy-or")
    results = [sg.identify(frame), gate.fit(frame), gate.fit(cases=cases, effect="Y")]
    text = "".join(typeset(paper(*(own.render("latex") for own in results), options=options), tmp_path))
    assert "R&D #1" in text and "standard error" in text and "leaky-noisy-or" in text


def test_the_plot_sets_fitted_against_given(tmp_path):
    fit = sg.gate("noisy-or-net").fit("burglary:Alarm")
    drawn = fit.figure().axes[0].lines[-1].get_xydata().tolist()
    assert sorted(drawn) == sorted([own["table"], own["fitted"]] for own in fit.residuals)
    assert run("identify", "burglary", "-o", tmp_path / "plot.png").exit_code == 0
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("outputs", [(0, 2, 4), (-5, 0, 10), (1, 2, 3)])
def test_a_gate_given_by_its_formula_takes_any_numbers_for_states(outputs):
    _, table = table_of("noisy-average", 2, levels=3)
    best = sg.identify(as_frame(table, {"A": range(3), "B": range(3)}, outputs)).best
    assert best.gate.name == "noisy-average" and np.allclose(best.gate.evaluate(), table)


def test_a_gate_saves_only_numbers_that_were_given():
    found = sg.identify("A,B,C,P(Y=1)\n0,0,0,0.13\n1,0,0,0.57\n0,1,0,0.31\n0,0,1,0.92\n")
    (node,) = json.loads(found.render("json"))["nodes"]
    assert node["numbers"] == 4 and all(own["saves"] == 4 - own["parameters"] for own in node["candidates"])


def test_of_equal_largest_errors_the_least_squares_come_first():
    first, *others = sg.identify("marseille:parc_attractif")["parc_attractif"]
    rivals = [own for own in others if (own.largest_error, len(own.values)) == (first.largest_error, 4)]
    assert (
        first.squared_error
        <= min(own.squared_error for own in rivals)
        < max(own.squared_error for own in rivals)
    )


def test_a_leak_does_no_harm_under_max():
    values = dict(
        zip(["κ1", "κ2", "κ3"], np.random.default_rng(13).uniform(0.05, 0.9, 3).round(2), strict=True)
    )
    found = sg.identify(sg.gate("uncertain-or", n=3, calculus="max-product").evaluate(values).round(3))
    assert list(found) == ["Y"]
    assert {"uncertain-or", "leaky-uncertain-or"} <= {fit.gate.name for fit in found["Y"] if fit.exact}
