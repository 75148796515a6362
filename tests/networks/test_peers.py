"""Networks to and from pgmpy and pyAgrum."""

import itertools
import warnings

import pytest
from manual import EXAMPLES, needs_module, refusal, run

import symgates as sg

VALUES = {"c": "1/3", "f": 0.123456789012345, "p1": 0.4, "p2": "6/7"}
GIVEN = {"Fever": "yes", "Cough": "no"}


@pytest.fixture
def clinic():
    return sg.network(EXAMPLES / "clinic.toml", set=VALUES)


@pytest.fixture
def pgmpy():
    needs_module("pgmpy")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import pgmpy.inference
        import pgmpy.readwrite

        yield pgmpy


@pytest.fixture
def gum():
    needs_module("pyagrum")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import pyagrum

    return pyagrum


def in_pgmpy(pgmpy, model, name, given):
    factor = pgmpy.inference.VariableElimination(model).query([name], given, show_progress=False)
    return dict(zip(factor.state_names[name], factor.values, strict=True))


def in_pyagrum(gum, model, name, given):
    engine = gum.LazyPropagation(model)
    engine.setEvidence(given)
    return dict(zip(model.variable(name).labels(), engine.posterior(name).tolist(), strict=True))


@pytest.mark.parametrize(("format", "reader"), [("bif", "BIFReader"), ("xmlbif", "XMLBIFReader")])
def test_exports_load_in_pgmpy_at_full_precision(format, reader, clinic, pgmpy, tmp_path):
    clinic.export(tmp_path / f"clinic.{format}")
    model = getattr(pgmpy.readwrite, reader)(str(tmp_path / f"clinic.{format}")).get_model()
    assert model.get_cpds("Cold").values[1] == 1 / 3
    for name in ("Cold", "Flu"):
        assert in_pgmpy(pgmpy, model, name, GIVEN) == pytest.approx(
            clinic.query(name, GIVEN).entries, abs=1e-12
        )


@pytest.mark.parametrize("suffix", ["bif", "bifxml"])
def test_exports_load_in_pyagrum(suffix, clinic, gum, tmp_path):
    clinic.export(tmp_path / f"clinic.{suffix}")
    model = gum.loadBN(str(tmp_path / f"clinic.{suffix}"))
    for name in ("Cold", "Flu"):
        assert in_pyagrum(gum, model, name, GIVEN) == pytest.approx(
            clinic.query(name, GIVEN).entries, abs=1e-6
        )


def test_xdsl_of_plain_tables_loads_in_pgmpy(pgmpy, tmp_path):
    assert run("export", "burglary", "-o", tmp_path / "b.xdsl").exit_code == 0
    model, given = pgmpy.readwrite.XDSLReader(str(tmp_path / "b.xdsl")).get_model(), {"MaryCalls": "yes"}
    due = sg.network("burglary").query("Earthquake", given).entries
    assert in_pgmpy(pgmpy, model, "Earthquake", given) == pytest.approx(due)


def test_an_exported_gate_has_its_table_in_pyagrum(gum, tmp_path):
    path = tmp_path / "gate.bifxml"
    assert run("export", f"{EXAMPLES / 'cold.xdsl'}:Fever", "-o", path).exit_code == 0
    model = gum.loadBN(str(path))
    for (cold, flu), row in sg.gate(f"{EXAMPLES / 'cold.xdsl'}:Fever").table():
        assert list(model.cpt("Fever")[{"Cold": cold, "Flu": flu}]) == pytest.approx(list(map(float, row)))


def test_a_network_from_pgmpy(pgmpy):
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.models import DiscreteBayesianNetwork

    model = DiscreteBayesianNetwork([("A", "Y"), ("B", "Y")])
    states = {"A": [2, 0, 1], "B": ["on", "off"], "Y": [True, False]}
    row = [0.1, 0.2, 0.3, 0.5, 0.7, 0.9]
    model.add_cpds(TabularCPD("A", 3, [[0.2], [0.3], [0.5]], state_names={"A": states["A"]}))
    with pytest.raises(sg.InputError, match="node Y: it has no discrete table"):
        sg.network(model)
    model.add_cpds(
        TabularCPD("B", 2, [[0.6], [0.4]], state_names={"B": states["B"]}),
        TabularCPD("Y", 2, [row, [1 - weight for weight in row]], ["B", "A"], [2, 3], state_names=states),
    )
    network = sg.network(model)
    for (b, a), weight in zip(itertools.product(states["B"], states["A"]), row, strict=True):
        assert network.query("Y", {"A": a, "B": b})[True] == pytest.approx(weight)
    answer = network.query("A", {"Y": True})
    assert {state: answer[state] for state in states["A"]} == pytest.approx(
        in_pgmpy(pgmpy, model, "A", {"Y": True})
    )


def test_a_network_from_pyagrum_with_a_noisy_node(gum):
    gum.initRandom(1)
    model = gum.fastBN("A[3]->C<-B;D[4]->C;B->E")
    model.addNoisyOR(gum.LabelizedVariable("Y", "", 2), 0.1)
    model.addWeightedArc("C", "Y", 0.8)
    model.addWeightedArc("E", "Y", 0.6)
    network = sg.network(model)
    assert network.query("Y", "C=1, E=1")[1] == pytest.approx(0.9111, abs=1e-4)
    for name in "ABD":
        assert network.query(name, "Y=1").entries == pytest.approx(in_pyagrum(gum, model, name, {"Y": 1}))


def named(variable, state):
    return sg.Network(
        calculus="sum-product", node={variable: {"states": [state, "other"], "table": [0.25, 0.75]}}
    )


def test_xmlbif_keeps_odd_names_as_text(pgmpy, gum, tmp_path):
    named("Âge & <poids>", "<5 ans").export(tmp_path / "odd.bifxml")
    model = pgmpy.readwrite.XMLBIFReader(str(tmp_path / "odd.bifxml")).get_model()
    assert model.states == {"Âge & <poids>": ["<5 ans", "other"]}
    model = gum.loadBN(str(tmp_path / "odd.bifxml"))
    assert model.variable("Âge & <poids>").labels() == ("<5 ans", "other")


@pytest.mark.parametrize(
    ("format", "variable", "state"),
    [
        *(("bif", "A", state) for state in ("very low", "<5", "¬x", "table")),
        *(("xdsl", "A", state) for state in ("very low", "5", "a-b")),
        ("bif", "1", "x"),
        ("xmlbif", "A", "a\x01b"),
    ],
)
def test_a_name_that_the_format_cannot_hold_is_refused(format, variable, state):
    with pytest.raises(sg.InputError, match=f"{format.upper()} cannot hold the name"):
        named(variable, state).exported(format)


def test_what_cannot_be_exported_leaves_no_file(tmp_path):
    path = tmp_path / "out.bif"
    assert "possibilities" in refusal("export", "uncertain-or", "--set", "κ_i=0.5", "-o", path)
    assert "Give q1, q2 values with --set" in refusal("export", "noisy-or", "-o", path)
    assert "passes the limit" in refusal("export", "noisy-or", "-n", 40, "--set", "q_i=0.5", "-o", path)
    assert "name the format" in refusal("export", "burglary", "-o", tmp_path / "out.net")
    assert not list(tmp_path.iterdir())
