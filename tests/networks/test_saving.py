"""Any network as a network file, which reads back as the same network."""

import shutil

import pytest
from manual import EXAMPLES, ODD_NAMES, ROOT, needs_module, refusal, run
from random_networks import random_network
from reference import seeded

import symgates as sg
from symgates.read.formats.extensions import shipped

CASES = ROOT / "tests" / "cases"


def again(network, tmp_path):
    network.save(tmp_path / "again.toml")
    found = sg.network(tmp_path / "again.toml")
    assert found.exported("toml") == network.exported("toml")
    return found


@pytest.mark.parametrize(
    "source",
    [
        *shipped(),
        *(EXAMPLES / name for name in ("asia.bif", "cold.xdsl", "hearing.pgmx", "clinic.toml")),
        *(CASES / "networks" / name for name in ("thirds.bif", "accents.xdsl")),
    ],
    ids=lambda source: getattr(source, "name", source),
)
def test_every_example_comes_back(source, tmp_path):
    assert again(network := sg.network(source), tmp_path) == network


@pytest.mark.filterwarnings("ignore::symgates.GateWarning")
@pytest.mark.parametrize("calculus", ["sum-product", "max-min", "max-tnorm"])
def test_random_networks_come_back(calculus, tmp_path, rounds=range(8)):
    for seed in rounds:
        network = sg.Network(**random_network(seeded("saving", seed), calculus, symbolic=True)[0])
        assert again(network, tmp_path) == network


def test_options_are_kept_and_parameters_stay_parameters(tmp_path):
    options = {
        "calculus": "max-tnorm",
        "tnorm": "a*b/(2 - a - b + a*b)",
        "assume": "p1 < p2",
        "set": {"c": 0.1},
    }
    assert again(network := sg.network(EXAMPLES / "clinic.toml", **options), tmp_path) == network
    assert "c" in sg.network(tmp_path / "again.toml", set={"c": "c"}).parameters


def test_gates_of_other_files_are_written_in(tmp_path):
    folder = shutil.copytree(EXAMPLES, tmp_path / "old")
    shutil.copy(CASES / "gates" / "cheng.toml", folder)
    (folder / "net.toml").write_text(
        """calculus = "sum-product"
        node.A = { states = ["no", "yes"], table = ["rest", "a"] }
        node.B = { states = ["no", "yes"], table = [0.5, 0.5] }
        node.C = { gate = "asia.bif:dysp", parents = ["A", "B"] }
        node.D = { gate = "cheng.toml", parents = ["B", "C"], n = { G = 1, H = 1 } }
        node.E = { gate = "burglary:Alarm", parents = ["A", "D"] }
        """
    )
    network = sg.network(folder / "net.toml")
    shutil.rmtree(folder)
    assert again(network, tmp_path) == network


@pytest.mark.parametrize(
    "source", ["burglary", "dentist", EXAMPLES / "cold.xdsl", EXAMPLES / "clinic.toml"], ids="abcd"
)
def test_a_network_in_another_order_comes_back(source, tmp_path):
    network = sg.network(source)
    network = network.reordered(list(network.variables)[::-1])
    network.save(tmp_path / "again.toml")
    found = sg.network(tmp_path / "again.toml")
    assert found.variables == network.variables
    assert all(found.net.nodes[name].signature == node.signature for name, node in network.net.nodes.items())


@pytest.mark.parametrize(
    "name", ["leaky-noisy-or", "uncertain-max-threshold", str(EXAMPLES / "marseille.toml")]
)
def test_a_gate_saves_with_its_parents(name, tmp_path):
    gate = sg.gate(name)
    assert run("export", name, "-o", tmp_path / "net.toml").exit_code == 0
    found = sg.gate(f"{tmp_path / 'net.toml'}:{gate.output.name}")
    assert [row for _, row in found.table()] == [row for _, row in gate.table()]


def test_names_stay_text(tmp_path):
    nodes = {name: {"states": [name, "\\nu \n'"], "table": [0.5, 0.5]} for name in ODD_NAMES}
    network = sg.Network(calculus="sum-product", node=nodes, name='a "b"\n[c]', description="1\nu \t\x7f")
    assert again(network, tmp_path) == network


def test_a_network_of_a_peer_comes_back(tmp_path):
    needs_module("pgmpy")
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.models import DiscreteBayesianNetwork

    model = DiscreteBayesianNetwork([(1, "B")])
    model.add_cpds(
        TabularCPD(1, 3, [[0.333]] * 3), TabularCPD("B", 2, [[0.1, 0.2, 0.3], [0.9, 0.8, 0.7]], [1], [3])
    )
    assert again(network := sg.network(model), tmp_path) == network
    assert network.query("B")[0] == 0.2


def test_rounded_thirds_are_thirds_also_through_pyagrum():
    path = CASES / "networks" / "thirds.bif"
    assert str(sg.network(path).query("Die=a", exact=True)) == "P(Die=a) = 1/3"
    needs_module("pyagrum")
    import pyagrum

    assert str(sg.network(pyagrum.loadBN(str(path))).query("Die=a", exact=True)) == "P(Die=a) = 1/3"


def test_xdsl_holds_any_letter(tmp_path):
    network = sg.network(CASES / "networks" / "accents.xdsl")
    network.save(tmp_path / "accents.xdsl")
    assert sg.network(tmp_path / "accents.xdsl") == network
    assert "saves as .toml" in refusal("export marseille --format xdsl")


def test_a_value_that_one_gate_has_set_can_be_set_again():
    def network(*settings, q1):
        nodes = {
            f"Y{k}": {"gate": "noisy-or", "parents": ["A"], "set": own} for k, own in enumerate(settings)
        }
        nodes["A"] = {"states": [0, 1], "table": [0, 1]}
        return sg.Network(calculus="sum-product", node=nodes, set={"q1": q1})

    assert network({"q1": 0.3}, q1=0.9).query("Y0=0").value == 0.9
    assert network({"q1": 0.3}, q1="q1").parameters == ["q1"]
    assert network({"q1": 0.3}, {}, q1=0.9).query("Y0=0").value == 0.3
    with pytest.raises(sg.InputError, match="Y0, Y1 each set"):
        network({"q1": 0.3}, {"q1": 0.4}, q1=0.9)


def test_an_exported_gate_checks_against_itself(tmp_path):
    gate = sg.gate("noisy-max", 3, set={"q01_i": 0.123457, "q02_i": 0.234569, "q12_i": 0.345671})
    gate.export(tmp_path / "gate.bif")
    assert gate.check(sg.gate(tmp_path / "gate.bif").table().render("csv"))


@pytest.mark.parametrize(
    ("in_node", "in_network", "option", "inhibitors"),
    [
        ('q1 = "q2"', "q2 = 0.3", {"q2": 0.1}, (0.1, 0.1)),
        ("", 'q1 = "q2", q2 = 0.3', {"q2": 0.1}, (0.1, 0.1)),
        ('q_i = "t"', "t = 0.2", {}, (0.2, 0.2)),
        ('q_i = "r_i"', 'r1 = "r2/2", r2 = 0.2', {"r2": 0.6}, (0.3, 0.6)),
        ('q_i = "q_i"', 'q1 = "q2", q2 = 0.3', {"q2": 0.1}, (0.1, 0.1)),
        ('q1 = "new(q2)"', "q2 = 0.3", {}, (0.3, 0.3)),
        ('q1 = "1 - q1", q2 = "t"', "q1 = 0.3, t = 0.2", {}, (0.7, 0.2)),
    ],
)
def test_a_node_keeps_the_settings_and_ties_of_its_network(in_node, in_network, option, inhibitors, tmp_path):
    roots = "".join(f'[node.{name}]\nstates = ["no", "yes"]\ntable = [0.5, 0.5]\n' for name in "AB")
    node = f'[node.Y]\ngate = "noisy-or"\nparents = ["A", "B"]\nset = {{ {in_node} }}\n'
    (path := tmp_path / "net.toml").write_text(
        f'calculus = "sum-product"\nset = {{ {in_network} }}\n{roots}{node}'
    )
    table = sg.gate(f"{path}:Y", set=option).evaluate()
    assert (table[1, 0, 0], table[0, 1, 0]) == pytest.approx(inhibitors)
    answer = sg.network(path, set=option).query("Y=0", given="A=yes, B=yes")
    assert float(answer) == pytest.approx(table[1, 1, 0])
