"""BIF and XMLBIF, and a node of any network's file as a gate."""

import gzip
import itertools
import re
from fractions import Fraction
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from manual import EXAMPLES, ROOT, needs_module, refusal, run
from reference import seeded

import symgates as sg

ASIA = ROOT / "tests/cases/networks/asia.bif"  # with a default row, and blocks on one line
TEXT = ASIA.read_text()
XML = sg.network(ASIA).exported("xmlbif")

# JavaBayes' spelling: quotes, properties, no commas, and a table in which the node varies slowest.
OLD = """network "Two causes" { //3 variables
  property "url = http://example.org/{a}; b" ;
}
probability ( "wet grass" "rain" "hose" ) { /* before its
  variables */ table 0.99 0.9 0.8 0.7 0.2 0.0 0.01 0.1 0.2 0.3 0.8 1.0 ; }
variable "rain" { type discrete[2] { "true" "false" }; property position = (1, 2) ; }
variable hose { type discrete[3] { full on, <half, shut }; }
variable "wet grass" { type discrete[2] { "true" "false" }; }
probability ( "rain" ) { table .2 8e-1; }
probability ( hose ) { table 0.333, 0.333, 0.333; }
"""


def saved(tmp_path, text, name="net.bif"):
    (tmp_path / name).write_text(text, "utf-8")
    return tmp_path / name


def joint(network):
    return network.query(sorted(network.variables), exact=True).entries


def test_the_chest_clinic_has_its_published_marginals():
    network = sg.network(ASIA)
    assert network.query("xray=yes").value == 0.11029004
    assert network.query("dysp=yes").value == 0.4359706


def test_the_older_spelling_is_read(tmp_path):
    network = sg.network(saved(tmp_path, OLD))
    rows = itertools.product(["true", "false"], ["full on", "<half", "shut"])
    wet = [network.query("wet grass", {"rain": rain, "hose": hose})["true"] for rain, hose in rows]
    assert wet == [0.99, 0.9, 0.8, 0.7, 0.2, 0]
    assert network.query("hose", exact=True)["shut"] == Fraction(1, 3)


@pytest.mark.parametrize("name", ["again.bif", "again.xmlbif", "again.xml", "again.xdsl"])
def test_what_is_written_is_read(name, tmp_path):
    network = sg.network(EXAMPLES / "clinic.toml", set={"c": "1/4", "f": 0.123456, "p1": 0.4, "p2": 0.85})
    network.export(tmp_path / name)
    assert joint(sg.network(tmp_path / name)) == joint(network)
    (tmp_path / f"{name}.gz").write_bytes(gzip.compress((tmp_path / name).read_bytes()))
    assert joint(sg.network(tmp_path / f"{name}.gz")) == joint(network)
    assert sg.gate(f"{tmp_path / name}.gz:Fever").entry("no", {"Cold": "yes", "Flu": "yes"}) == Fraction(
        9, 100
    )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["child", "hepar2", "insurance"])
def test_real_networks_have_the_tables_that_pgmpy_reads(name):
    needs_module("pgmpy")
    from pgmpy.readwrite import BIFReader

    path = Path(find_spec("pgmpy").origin).parent / "utils" / "example_models" / f"{name}.bif.gz"
    theirs = sg.network(BIFReader(string=gzip.decompress(path.read_bytes()).decode()).get_model()).net
    ours = sg.network(path).net
    assert (ours.variables, ours.parents) == (theirs.variables, theirs.parents)
    for node in ours.nodes:
        a, b = ([float(w.value) for w in net.nodes[node].definition.weights.flat] for net in (ours, theirs))
        assert np.allclose(a, b, rtol=0, atol=1e-6)


@pytest.mark.parametrize(
    ("row", "is_rounding"),
    [
        ("0.33, 0.33, 0.33", True),
        ("0.16667, 0.16667, 0.66667", True),
        ("0.900903, 0.0990972, 0", True),
        ("0.3, 0.3, 0.3", False),
        ("0.5, 0.49, 0", False),
        ("0.333333, 0.5, 0.16", False),
    ],
)
def test_only_a_rounded_row_is_scaled(row, is_rounding, tmp_path):
    path = saved(tmp_path, OLD.replace("0.333, 0.333, 0.333", row))
    if not is_rounding:
        assert "node hose: table: the weights sum to 0.9" in refusal("query", path, "hose")
        return
    printed = list(map(Fraction, row.split(",")))
    found = sg.network(path).query("hose", exact=True).entries
    assert list(found.values()) == [weight / sum(printed) for weight in printed]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(no, yes) 0.7, 0.3;", "", "node dysp: line 19: its block has no row for (no, yes)"),
        ("(no, yes)", "(yes, yes)", "line 21: the row (yes, yes) stands twice"),
        ("(no, yes)", "(no, yess)", 'line 21: unknown state of either "yess"'),
        ("(no, yes)", "(no)", "names 1 states, and dysp has 2 parents"),
        ("0.7, 0.3;", "0,7 0,3;", "line 21: the row has 4 numbers, and needs 2"),
        ("0.7, 0.3;", "0.7, x;", '"x", which is not a number'),
        ("0.7, 0.3;", "0.7, 0.2;", "row bronc=no, either=yes: the weights sum to 0.9"),
        ("default", "defalt", "is no row"),
        (
            "tub { type discrete [ 2 ]",
            "tub { type discrete [ 3 ]",
            "line 5: tub declares 3 states, and lists 2",
        ),
        ("tub { type discrete", "tub { type continuous", "tub needs its states"),
        ("variable tub", "variable asia", 'two variables are named "asia"'),
        ("( smoke )", "( smok )", 'line 13: unknown variable "smok"'),
        ("( smoke )", "( asia )", "asia has two probability blocks"),
        ("| asia", "| asya", 'unknown parent "asya"'),
        ("| asia", "| xray", "form a cycle"),
        ("probability ( smoke ) { table 0.5, 0.5; }", "", "node smoke: it has no probability block"),
        ("probability ( smoke )", "probabilty ( smoke )", 'line 13: "probabilty'),
        ("// The", "/* The", "line 1: a comment opens with /* and never closes"),
    ],
)
def test_faulty_bif_names_its_fault(old, new, message, tmp_path):
    assert message in refusal("query", saved(tmp_path, TEXT.replace(old, new)), "xray")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("BIF", "smile", "this is not XMLBIF"),
        ("DEFINITION", "PROBABILITY", "Save it as XMLBIF 0.3"),
        ('"nature"', '"decision"', "It is a decision node"),
        ("0.5 0.5", "0.5", "node smoke: <TABLE> has 1 numbers, and needs 2"),
        ("<FOR>smoke", "<FOR>asia", '"asia" has two <DEFINITION>'),
        ("<FOR>smoke</FOR>", "", "<DEFINITION> needs one <FOR>"),
        ("<BIF", '<!DOCTYPE BIF [<!ENTITY a "0.1">]><BIF', "entities, which are never expanded"),
    ],
)
def test_faulty_xmlbif_names_its_fault(old, new, message, tmp_path):
    assert message in refusal("query", saved(tmp_path, XML.replace(old, new), "net.xml"), "xray")


def test_a_default_cannot_stand_for_too_much(tmp_path):
    names = [f"x{k}" for k in range(40)]
    text = "".join(f"variable {name} {{ type discrete [2] {{a, b}}; }}" for name in names)
    text += f"probability ({' '.join(names)}) {{ default 1, 0; }}"
    assert "more than the limit" in refusal("query", saved(tmp_path, text), "x0")


@pytest.mark.filterwarnings("ignore::symgates.GateWarning")
@pytest.mark.parametrize(("text", "name"), [(TEXT, "a.bif"), (OLD, "b.bif"), (XML, "c.xml")], ids="abc")
def test_damaged_files_end_in_a_message(text, name, tmp_path, rounds=range(60)):
    pieces = re.findall(r"[\w.]+|\s+|.", text)
    for seed in rounds:
        rng, damaged = seeded(name, seed), list(pieces)
        for place in rng.sample(range(len(pieces)), rng.randint(1, 2)):
            damaged[place] = rng.choice([rng.choice(pieces), "", "-1", "1e9999", "nan", "0", '"', "/*"])
        path = saved(tmp_path, "".join(damaged), name)
        for command in (["structure", path], ["table", f"{path}:{'wet grass' if text is OLD else 'dysp'}"]):
            assert run(*command).exit_code in (0, 2)


NODES = """calculus = "sum-product"
assume = ["a <= b"]
set = { c = 0.25, r1 = "1 - r1", l = "c/2" }
node.A = { states = ["yes", "no"], table = ["a", "rest"] }
node.B = { states = ["lo", "hi"], parents = ["A"], table = [["a", "rest"], ["b*c", "rest"]] }
node.C = { states = [2, 1], parents = ["A", "B"], table = [["c", "rest"], [0, 1], ["1/3", "rest"], ["b", "rest"]] }
node.D = { gate = "leaky-noisy-or", states = ["off", "on"], parents = ["A", "B"], set = { q_i = "r_i" } }
node.E = { parents = ["A", "D"], combine = "A and not D" }
"""


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("node", "BCDE")
def test_a_node_of_a_network_file_is_a_gate(node, tmp_path):
    path = saved(tmp_path, NODES, "net.toml")
    network, gate = sg.network(path), sg.gate(f"{path}:{node}")
    assert (gate.output.name, [parent.name for parent in gate.parents]) == (
        node,
        [*network.net.parents[node]],
    )
    for states in itertools.product(*(parent.states for parent in gate.parents)):
        given = dict(zip(network.net.parents[node], states, strict=True))
        for state, due in network.query(node, given, exact=True):
            assert (gate.entry(state, given) - due).simplify() == 0


def test_a_network_cannot_take_a_gate_from_itself(tmp_path):
    path = saved(tmp_path, NODES.replace("leaky-noisy-or", "net.toml:D"), "net.toml")
    assert "in a circle" in refusal("query", path, "A")
