"""OpenMarkov's files, read and written, against an enumeration of what the format defines."""

import itertools
import math
import re
from collections import Counter
from fractions import Fraction
from xml.etree import ElementTree

import pytest
from manual import EXAMPLES, ODD_NAMES, refusal, run
from random_networks import random_network
from reference import seeded

import symgates as sg

HEARING = EXAMPLES / "hearing.pgmx"
TEXT = HEARING.read_text()
FUNCTIONS = {
    "OR / MAX": max,
    "AND / MIN": min,
    "Tuning": lambda z: 1 + (sum(z) > len(z)) - (sum(z) < len(z)),
}


def saved(tmp_path, text):
    (tmp_path / "net.pgmx").write_text(text, "utf-8")
    return tmp_path / "net.pgmx"


def joint_in(text):
    """The weight of each world, by the names of its states. In <Values> the first variable varies fastest."""
    net = ElementTree.fromstring(text).find("ProbNet")
    states = {
        own.get("name"): [state.get("name") for state in own.iter("State")] for own in net.find("Variables")
    }

    def weight(potential, world):
        names = [own.get("name") for own in potential.find("Variables")]
        sizes = [len(states[name]) for name in names]
        if potential.get("type") == "Uniform":
            return Fraction(1, sizes[0])
        if potential.get("type") != "ICIModel":
            place = sum(world[name] * math.prod(sizes[:k]) for k, name in enumerate(names))
            return Fraction(potential.findtext("Values").split()[place])
        parts, f = potential.find("Subpotentials"), FUNCTIONS[potential.findtext("Model")]
        return sum(
            math.prod(weight(part, world | {names[0]: z}) for part, z in zip(parts, zs, strict=True))
            for zs in itertools.product(range(sizes[0]), repeat=len(parts))
            if f(zs) == world[names[0]]
        )

    joint = {}
    for places in itertools.product(*(range(len(own)) for own in states.values())):
        world = dict(zip(states, places, strict=True))
        key = ",".join(states[name][place] for name, place in world.items())
        joint[key] = math.prod(weight(potential, world) for potential in net.find("Potentials"))
    return joint


def joint(network, exact=True):
    return network.query(list(network.variables), exact=exact).entries


def renamed(variable, states):
    listing = "".join(f'<State name="{state}" />' for state in states)
    return re.sub(f'(name="{variable}" type.*?<States>).*?</', rf"\1{listing}</", TEXT, count=1, flags=re.S)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("node", "states"),
    [
        ("Whistle", "absent present"),
        ("Whistle", "yes no"),
        ("Whistle", "1 0"),
        ("Loudness", "-1 0 1"),
        ("Loudness", "3 2 1"),
        ("Comfort", "high normal low"),
        ("Comfort", "5 0 20"),
        ("Comfort", "0.5 0.1 0.7"),
        ("Returned", "2 1"),
    ],
)
def test_gates_go_by_the_places_of_states_whatever_their_names(node, states, tmp_path):
    path = saved(tmp_path, text := renamed(node, states.split()))
    network, gate = sg.network(path), sg.gate(f"{path}:{node}")
    assert joint(network) == joint_in(text) == joint(sg.network(saved(tmp_path, text)))
    assert bool(gate.model.latents[0].when) == (node == "Returned")
    for row in itertools.product(*(parent.states for parent in gate.parents)):
        given = {parent.name: state for parent, state in zip(gate.parents, row, strict=True)}
        assert {y: gate.entry(y, given) for y in states.split()} == network.query(
            node, given, exact=True
        ).entries


def test_the_tuning_model_has_the_figures_of_openmarkov(tmp_path):
    """From its TuningPotentialTest, by CISIAD, UNED."""
    values = {"a_i": 1, "b_i": 0, "c_i": 0, "d_i": 1, "a2": 0.1, "b2": 0.2, "c2": 0.2, "d2": 0.1}
    sg.gate("noisy-tuning", n=3, set=values).export(path := tmp_path / "tuning.pgmx")
    assert "<Model>Tuning</Model>" in path.read_text()
    assert sg.gate(str(path)).table()["0", "-1", "-1"] == [Fraction(4, 5), Fraction(1, 5), 0]


def test_what_is_written_keeps_its_gates():
    text = sg.network(HEARING).exported("pgmx")
    assert re.findall("<Model>(.*)<", text) == ["Tuning", "OR / MAX", "AND / MIN"]
    assert joint_in(text) == pytest.approx(joint_in(TEXT), rel=1e-14)
    assert set(Counter(re.findall("<Coordinates.*", text)).values()) == {1}


@pytest.mark.parametrize(
    ("name", "model"),
    [
        *(("noisy-or", "MAX"), ("leaky-noisy-max", "MAX"), ("noisy-and", "MIN"), ("noisy-min", "MIN")),
        *(("noisy-tuning", "Tuning"), ("noisy-xor", None), ("noisy-average", None)),
    ],
)
def test_a_gate_comes_back_from_its_file(name, model, tmp_path):
    values = {parameter: Fraction(k + 1, 40) for k, parameter in enumerate(sg.gate(name).parameters)}
    gate, path = sg.gate(name, set=values), tmp_path / "gate.pgmx"
    gate.export(path)
    assert re.findall(r"(\w+)</Model>", path.read_text()) == [model] * bool(model)
    assert [row for _, row in sg.gate(str(path)).table()] == [row for _, row in gate.table()]


@pytest.mark.parametrize("f", ["max", "min"])
def test_several_leaks_become_one(f):
    nodes = {"A": {"states": [0, 1], "table": [0.3, 0.7]}}
    nodes["Y"] = {
        "parent": [{"name": "A", "local": [[0.1, 0.2, 0.7], [0.5, 0.25, 0.25]]}],
        "leak": {"u": [0.6, 0.3, 0.1], "v": [0.2, 0.3, 0.5]},
        "combine": f"{f}(ζ1, u, v)",
    }
    network = sg.Network(calculus="sum-product", node=nodes)
    assert joint_in(text := network.exported("pgmx")) == joint(network) and f.upper() in text


@pytest.mark.filterwarnings("ignore::symgates.GateWarning")
def test_random_networks_mean_the_same_in_the_file(tmp_path, rounds=range(20)):
    for seed in rounds:
        network = sg.Network(**random_network(seeded("pgmx", seed), "sum-product", symbolic=False)[0])
        text, due = network.exported("pgmx"), pytest.approx(joint(network, exact=False), abs=1e-12)
        assert joint(sg.network(saved(tmp_path, text)), exact=False) == due
        assert len(network.variables) > 4 or joint_in(text) == due


def test_names_stay_text(tmp_path):
    names = [name for name in ODD_NAMES if "  " not in name] + ["n", "max", "ζ1", "ζL", "parents"]
    nodes = {name: {"states": ["no", "yes"], "table": [0.5, 0.5]} for name in names}
    nodes["Y"] = {"gate": "noisy-or", "states": ["<a>", '"b"'], "parents": names, "set": {"q_i": 0.9}}
    network = sg.Network(calculus="sum-product", node=nodes)
    again = sg.network(saved(tmp_path, network.exported("pgmx")))
    assert list(again.variables) == list(nodes) and again.query("Y").entries == network.query("Y").entries


@pytest.mark.parametrize("state", ["<State>up</State>", "<StateIndex>2</StateIndex>"])
def test_a_delta_is_one_state_and_a_leak_may_be_left_out(state, tmp_path):
    text = TEXT.replace('"Uniform">', f'"Delta">{state}')
    text = re.sub(
        r'<Potential type="Table">\s*<Variables><Variable name="\w+" /></.*?</Potential>',
        "",
        text,
        flags=re.S,
    )
    answer = sg.network(saved(tmp_path, text)).query("Loudness, Whistle, Comfort", "Wax=absent")
    assert answer["louder", "absent", "good"] == pytest.approx(0.9 * 0.7 * 0.5)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("ProbModelXML", "BIF", "this is not PGMX"),
        ('"Wax" type', '"Gain" type', 'two variables are named "Gain"'),
        ('directed="true"', 'directed="false"', "reads directed networks"),
        ("Tuning", "Tuned", 'node Loudness: unknown model "Tuned"'),
        ("OR / MAX", "Tuning", "a tuning node has three states, and this has 2"),
        ("0.8 0.2<", "0.8<", "node Wax: <Values> has 1 numbers, and needs 2"),
        ("0.9999 1.0E-4", "1", "the subpotential of the leak has 1 numbers"),
        ("0.6 0.4 0.0", "0.6 0.1 0.0", "the weights sum to 0.7"),
        (
            '"Wax" /></Variables>\n        <Model>T',
            '"Wax" /><Variable name="Whistle" /></Variables><Model>T',
            "for Whistle",
        ),
        ('"Gain" /></Variables>\n      </', '"Wax" /></Variables></', '"Wax" has two potentials'),
        ('"Uniform"', '"Tree/ADD"', 'depends on Gain. It is a node with a potential of the type "Tree/ADD"'),
        (
            '"Wax" type="finiteStates" role="chance"',
            '"Wax" type="finiteStates" role="decision"',
            "a decision node",
        ),
        ('"Wax" type="finiteStates"', '"Wax" type="numeric"', "Wax. It is a numeric variable"),
        ('name="Wax"', 'name="Wax" timeSlice="0"', "Wax [0]. It is a dynamic node"),
        (
            "<ProbModelXML",
            '<!DOCTYPE a [<!ENTITY a "0.1">]><ProbModelXML',
            "entities, which are never expanded",
        ),
    ],
)
def test_a_faulty_file_names_its_fault(old, new, message, tmp_path):
    assert message in refusal("query", saved(tmp_path, TEXT.replace(old, new)), "Returned")


@pytest.mark.filterwarnings("ignore::symgates.GateWarning")
def test_damaged_files_end_in_a_message(tmp_path, rounds=range(60)):
    pieces = re.findall(r'"[^"]*"|<\w+ name="\w+" />|[\w.]+|\s+|.', TEXT)
    words = [k for k, piece in enumerate(pieces) if piece[0] in '"01' or piece.endswith("/>")]
    for seed in rounds:
        rng, damaged = seeded("pgmx", seed), list(pieces)
        for place in rng.sample(words, rng.randint(1, 2)):
            alike = [pieces[k] for k in words if pieces[k][0] == pieces[place][0]]
            odd = ['""', '"Delta"', '"utility"', '"numeric"'] if alike[0][0] == '"' else ["", "-1", "1e9999"]
            damaged[place] = rng.choice([*rng.choices(alike, k=4), *odd])
        path, node = saved(tmp_path, "".join(damaged)), rng.choice(["Loudness", "Comfort", "Returned"])
        for command in (
            ["query", path, node],
            ["table", f"{path}:{node}"],
            ["export", path, "--format", "toml"],
        ):
            assert run(*command).exit_code in (0, 2)
