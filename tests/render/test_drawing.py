"""Diagrams have the right arrows, as Graphviz reads them, and compile inside the margins."""

import itertools
import json
import re
import subprocess

import pytest
from manual import EXAMPLES, needs_program
from reference import seeded
from typeset import paper, typeset

import symgates as sg
from symgates.render.diagrams.drawing import draw_gate, draw_graph

AWKWARD = 'a_b%&amp;"\\N'


def arrows(drawing):
    """Each edge as (source, label, target), in the words that Graphviz puts on the page."""
    needs_program("dot")
    done = subprocess.run(
        ["dot", "-Tjson"], input=drawing.render("dot").encode(), capture_output=True, check=True
    )
    graph = json.loads(done.stdout)

    def shown(item):
        return "".join(step.get("text", "") for step in item.get("_ldraw_", []))

    names = list(map(shown, graph["objects"]))
    return {(names[edge["tail"]], shown(edge), names[edge["head"]]) for edge in graph["edges"]}


def switched():
    cause = {"name": AWKWARD, "local": {0: [1, 0], 1: ["q", "rest"]}}
    parents = [cause, {"name": "Switch", "states": ["off", "on"]}]
    return sg.Gate(calculus="sum-product", combine="(ζ1 or ζL) and ζ2", leak=["rest", "l"], parent=parents)


def random_graph(seed, size):
    rng = seeded("graph", seed)
    names = [f"node {'x' * rng.randrange(12)}{k}" for k in range(size)]
    return {name: rng.sample(names[:k], min(k, rng.randrange(3))) for k, name in enumerate(names)}


def test_a_leak_has_no_cause_and_a_deterministic_parent_no_latent():
    expected = {(AWKWARD, "", "ζ1"), ("ζ1", "", "Y"), ("ζL", "", "Y"), ("Switch", "", "Y")}
    assert arrows(draw_gate(switched().model)) == expected


def test_rules_show_the_states_that_they_test():
    parents = [{"name": name, "states": ["no", "yes"]} for name in "AB"]
    rules = [{"when": when, "weights": [1, 0.5]} for when in ({"A": "yes", "B": "no"}, {"B": "yes"})]
    found = arrows(draw_gate(sg.Gate(calculus="max-min", parent=parents, rule=rules).model))
    tests = {("A", "yes", "ζ1"), ("B", "no", "ζ1"), ("B", "yes", "ζ2")}
    assert found == tests | {("ζ1", "", "Y"), ("ζ2", "", "Y")}


@pytest.mark.parametrize("seed", range(3))
def test_both_formats_hold_the_graph_and_no_nodes_collide(seed):
    graph = random_graph(seed, 25)
    drawing = draw_graph("random", graph)
    expected = {(parent, "", node) for node, parents in graph.items() for parent in parents}
    assert arrows(drawing) == expected
    tikz = drawing.render("tikz")
    nodes = {node[0]: node[1:] for node in re.findall(r"\((n\d+)\) at \((.*?),(.*?)\) \{(.*)\};", tikz)}
    edges = re.findall(r"\\draw\[arrow\] \((n\d+).*\((n\d+)\);", tikz)
    assert {(nodes[a][2], "", nodes[b][2]) for a, b in edges} == expected
    scale = float(re.search(r"scale=([\d.]+)", tikz)[1])
    for (x, y, name), (u, v, other) in itertools.combinations(nodes.values(), 2):
        apart = abs(float(x) - float(u)) / (len(name) + len(other)) * 4, abs(float(y) - float(v)) / 2
        assert max(apart) >= scale


def test_tikz_compiles_inside_the_margins(tmp_path):
    gates = [
        sg.gate("leaky-noisy-or"),
        sg.gate("noisy-or", 40),
        sg.gate(EXAMPLES / "marseille.toml"),
        switched(),
    ]
    drawings = [draw_gate(gate.model) for gate in gates]
    drawings += [draw_graph("wide", random_graph(0, 60)), draw_graph("single", {"A": []})]
    pages = typeset(
        paper(*(drawing.render("tikz") + r"\clearpage" for drawing in drawings), options="12pt"), tmp_path, 1
    )
    assert len(pages) == len(drawings)
    assert "enclave" in pages[2]
    assert AWKWARD in pages[3]


def test_extensions_and_standalone(tmp_path):
    drawing = draw_gate(sg.gate(EXAMPLES / "fever.toml").model)
    for name, format in {"a.tex": "tikz", "a.tikz": "tikz", "a.dot": "dot", "a.gv": "dot"}.items():
        drawing.save(tmp_path / name)
        assert (tmp_path / name).read_text("utf-8") == drawing.render(format)
    assert "Malaria" in typeset(drawing.render("tikz", standalone=True), tmp_path, 1)[0]
    with pytest.raises(sg.InputError, match=r"\.tex, \.tikz, \.dot, \.gv"):
        drawing.save(tmp_path / "a.png")


def test_a_diagram_too_large_for_tikz_points_to_dot():
    drawing = draw_gate(sg.gate("noisy-or", 400).model)
    with pytest.raises(sg.LimitError, match="Use DOT"):
        drawing.render("tikz")
    assert drawing.render("dot").count("->") == 800
