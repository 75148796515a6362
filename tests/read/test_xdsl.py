"""GeNIe's files, read and written."""

import itertools
import math
import re
from fractions import Fraction

import pytest
from manual import EXAMPLES, refusal, run
from reference import seeded

import symgates as sg

COLD = EXAMPLES / "cold.xdsl"
TEXT = COLD.read_text()

# The rows of the file, typed again by state name, over (None, Low, High).
LINKS = {
    "Cold": {"True": ("0.6", "0.3", "0.1"), "False": (1, 0, 0)},
    "Flu": {"Severe": ("0.1", "0.24", "0.66"), "Mild": ("0.3", "0.5", "0.2"), "None": (1, 0, 0)},
}
LEAK = ("0.95", "0.04", "0.01")
LEVELS = ("None", "Low", "High")


def fever(cold, flu):
    rows = [list(map(Fraction, row)) for row in (LINKS["Cold"][cold], LINKS["Flu"][flu], LEAK)]
    at_most = [math.prod(sum(row[:y]) for row in rows) for y in range(4)]
    return [high - low for low, high in itertools.pairwise(at_most)]


def saved(tmp_path, text):
    path = tmp_path / "net.xdsl"
    path.write_text(text, "latin-1")
    return path


def test_noisy_max_is_a_gate_and_a_node():
    gate, network = sg.gate(f"{COLD}:Fever"), sg.network(COLD)
    assert (gate.output.states, gate.parents[1].states) == (LEVELS, ("None", "Mild", "Severe"))
    assert sg.gate(str(COLD)).table().render("csv") == gate.table().render("csv")
    for cold, flu in itertools.product(*LINKS.values()):
        given = {"Cold": cold, "Flu": flu}
        assert gate.table()[given] == fever(cold, flu)
        assert list(network.query("Fever", given, exact=True).entries.values()) == fever(cold, flu)


def test_children_of_a_noisy_max_follow_the_order_of_the_file():
    answer = sg.network(COLD).query("Absent=True", "Cold=True, Flu=Mild")
    rest = 1 - fever("True", "Mild")[0]
    assert answer.value == pytest.approx(rest * 0.8 + (1 - rest) * 0.1)


def test_a_gate_and_its_expansion_have_one_table(tmp_path):
    rows = [fever(*x)[::-1] for x in itertools.product(["True", "False"], ["Severe", "None", "Mild"])]
    numbers = " ".join(str(float(weight)) for row in rows for weight in row)
    text = re.sub("<strengths>.*</parameters>", f"<probabilities>{numbers}</probabilities>", TEXT, flags=re.S)
    table = sg.gate(f"{saved(tmp_path, text.replace('noisymax', 'cpt'))}:Fever").table()
    for cold, flu in itertools.product(*LINKS.values()):
        assert table[cold, flu] == fever(cold, flu)


def test_a_noisy_max_that_lists_no_first_is_a_noisy_and(tmp_path):
    states = '<state id="False"/><state id="True"/>'
    roots = "".join(f'<cpt id="{node}">{states}<probabilities>.5 .5</probabilities></cpt>' for node in "AB")
    gate = (
        f'<noisymax id="Y">{states}<parents>A B</parents><parameters>.9 .1 0 1 .8 .2 0 1 .5 .5</parameters>'
    )
    path = saved(tmp_path, f"<smile><nodes>{roots}{gate}</noisymax></nodes></smile>")
    assert sg.gate(str(path)).entry("True", ("False", "True")) == Fraction(1, 20)
    assert sg.network(path).query("Y")["True"] == pytest.approx(0.55 * 0.6 * 0.5)


def test_export_keeps_the_gate_and_every_number(tmp_path):
    original = sg.network(COLD)
    original.export(tmp_path / "again.xdsl")
    text = (tmp_path / "again.xdsl").read_text()
    assert "<strengths>0 1 0 2 1</strengths>" in text
    assert "<parameters>0.1 0.3 0.6 0.0 0.0 1.0 0.66 0.24 0.1 0.2 0.5 0.3 0.0 0.0 1.0 0.01 0.04 0.95<" in text
    names = list(original.variables)
    again = sg.network(tmp_path / "again.xdsl")
    assert again.query(names, exact=True).entries == original.query(names, exact=True).entries


def test_a_noisy_max_under_another_and_a_wide_one_stay_gates(tmp_path):
    nodes = {f"X{k}": {"states": ["no", "yes"], "table": [0.99, 0.01]} for k in range(60)}
    nodes["Y"] = {"gate": "leaky-noisy-or", "parents": list(nodes), "set": {"q_i": 0.3, "l": 0.125}}
    nodes["Z"] = {"gate": "noisy-or", "parents": ["Y", "X0"], "set": {"q1": 0.2, "q2": 0.6}}
    network = sg.Network(calculus="sum-product", node=nodes)
    network.export(tmp_path / "wide.xdsl")
    assert (tmp_path / "wide.xdsl").read_text().count("<noisymax") == 2
    again = sg.network(tmp_path / "wide.xdsl")
    assert again.query("X0", "Z=State1", exact=True).entries == network.query("X0", "Z=1", exact=True).entries


@pytest.mark.parametrize(
    "name", ["noisy-max", "leaky-noisy-max", "noisy-min", "noisy-xor", "leaky-noisy-and"]
)
def test_a_gate_comes_back_from_its_file(name, tmp_path):
    values = {parameter: Fraction(k + 1, 40) for k, parameter in enumerate(sg.gate(name).parameters)}
    gate, path = sg.gate(name, set=values), tmp_path / "gate.xdsl"
    gate.export(path)
    assert ("<noisymax" in path.read_text()) == name.endswith("max")
    assert [row for _, row in sg.gate(str(path)).table()] == [row for _, row in gate.table()]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("noisymax", "noisyadder", "depends on Fever. It is a node of the kind <noisyadder>"),
        ('id="Cold"', 'id="Cold" dynamic="plate"', "depends on Cold. It is a dynamic node"),
        ("</nodes>", '</nodes><dynamic><cpt id="Flu" order="1"/></dynamic>', "Flu. It is a dynamic node"),
        ('id="Rest"', 'id="Cold"', 'two nodes have the id "Cold"'),
        ("0.1 0.9<", "0.1 0.8 0.1<", "node Cold: <probabilities> has 3 numbers, and needs 2"),
        ("0.1 0.9<", "0,1 0,9<", '"0,1", which is not a number'),
        ("0.1 0.9<", "0.1 0.8<", "node Cold: table: the weights sum to 0.9"),
        ("0 1 0 2 1", "0 1 0 2 2", "<strengths> gives Flu the rows 0, 2, 2"),
        ("0 1 0 2 1", "0 1 0 2 1 0", "<strengths> has more numbers"),
        ("Cold Flu", "Cold Flue", 'unknown parent "Flue". Did you mean "Flu"?'),
        ("True True False", "True Maybe False", 'unknown resulting state "Maybe"'),
        ("True True False", "True True", "node Rest: <resultingstates> has 2 states"),
        ("smile", "BIF", "this is not XDSL"),
        ("</smile>", "", "this is not valid XML"),
        ("<smile", '<!DOCTYPE smile [<!ENTITY a "0.1">]><smile', "entities, which are never expanded"),
    ],
)
def test_a_faulty_file_names_its_fault(old, new, message, tmp_path):
    assert message in refusal("query", saved(tmp_path, TEXT.replace(old, new)), "Fever")


def test_the_gate_of_a_file_has_to_be_clear(tmp_path):
    assert 'unknown node "Fevre"' in refusal("table", f"{COLD}:Fevre")
    assert "it has no parents" in refusal("table", f"{COLD}:Cold")
    plain = re.sub("<noisymax.*</noisymax>", "", TEXT, flags=re.S)
    assert "Name one of Rest, Absent, as in net.xdsl:Rest" in refusal("table", saved(tmp_path, plain))


def test_the_declared_encoding_is_used(tmp_path):
    assert "Fièvre=High" in run("query", saved(tmp_path, TEXT.replace("Fever", "Fièvre")), "Fièvre").stdout


@pytest.mark.filterwarnings("ignore::symgates.GateWarning")
def test_damaged_files_end_in_a_message(tmp_path, rounds=range(150)):
    pieces = re.findall(r"[\w.]+|\s+|.", TEXT)
    words = [place for place, piece in enumerate(pieces) if piece[0].isalnum()]
    for seed in rounds:
        rng, damaged = seeded("xdsl", seed), list(pieces)
        for place in rng.sample(words, rng.randint(1, 2)):
            damaged[place] = rng.choice([pieces[rng.choice(words)], "", "-1", "1e9999", "nan", "0", "n"])
        path = saved(tmp_path, "".join(damaged))
        for command in (
            ["query", path, "Absent"],
            ["table", f"{path}:{rng.choice(['Fever', 'Absent', 'Rest'])}"],
        ):
            assert run(*command).exit_code in (0, 2)
