"""Independence, blankets and orderings, against networkx and against the numbers; and Topp's lecture."""

import json
from fractions import Fraction

import networkx as nx
import pytest
from manual import refusal, run
from reference import seeded

import symgates as sg
from symgates.published import topp


def random_network(rng, size, calculus="sum-product"):
    graph, nodes = nx.DiGraph(), {}
    for k in range(size):
        parents = rng.sample(list(nodes), rng.randint(0, min(k, 2)))
        rows = [rng.sample(["rest", rng.randint(1, 9999) / 10007], 2) for _ in range(2 ** len(parents))]
        nodes[f"V{k}"] = {"states": [0, 1], "parents": parents, "table": rows}
        graph.add_node(f"V{k}")
        graph.add_edges_from((parent, f"V{k}") for parent in parents)
    return sg.Network(calculus=calculus, node=nodes), graph


@pytest.mark.parametrize("seed", range(10))
def test_separation_and_blankets_agree_with_networkx(seed):
    rng = seeded("graph", seed)
    network, graph = random_network(rng, 10)
    for _ in range(30):
        a, b, c, *given = rng.sample(list(graph), rng.randint(3, 6))
        assert bool(network.independent([a, b], c, given)) == nx.is_d_separator(
            graph, {a, b}, {c}, set(given)
        )
    for name in graph:
        assert set(network.blanket(name)) == set(nx.moral_graph(graph)[name])


@pytest.mark.parametrize("calculus", ["sum-product", "max-product", "max-min"])
@pytest.mark.parametrize("seed", range(5))
def test_another_order_gives_the_same_joint(seed, calculus):
    rng = seeded("order", seed)
    network, graph = random_network(rng, 5, calculus)
    names, order = list(graph), rng.sample(list(graph), 5)
    joint = network.query(names, exact=True).entries
    variables = {name: [0, 1] for name in names}
    table = sg.Network(calculus=calculus, joint={"variables": variables, "table": list(joint.values())})
    for source in (network, table):
        assert source.reordered(order).query(names, exact=True).entries == joint
    if calculus == "sum-product":  # random numbers show no independence beyond the graph's
        assert table.structure(order).parents == network.structure(order).parents


def test_a_row_that_cannot_occur_does_no_harm():
    network = sg.network("north-american", set={"c": 0.1, "u": 0.2, "m": 0.3})
    names = list(network.variables)
    assert network.reordered(names[::-1]).query(names).entries == network.query(names).entries


def test_independence_in_a_symbolic_joint():
    def table(*weights):
        return sg.Network(
            calculus="sum-product", joint={"variables": {"A": [0, 1], "B": [0, 1]}, "table": weights}
        )

    assert table("a*b", "a*(1 - b)", "(1 - a)*b", "rest").independent("A", "B")
    assert not table("a*b", "a*(1 - b)", "(1 - a)*c", "rest").independent("A", "B")


def test_a_gate_takes_a_number_for_each_parent():
    nodes = {f"X{k}": {"states": [0, 1], "table": [0.5, 0.5]} for k in range(100)}
    nodes["Y"] = {"gate": "leaky-noisy-or", "parents": list(nodes)}
    data = json.loads(sg.Network(calculus="sum-product", node=nodes).structure().render("json"))
    assert (data["numbers"], data["numbers_as_tables"], data["numbers_in_joint"]) == (
        201,
        100 + 2**100,
        2**101 - 1,
    )
    with pytest.raises(sg.LimitError, match="order: its tables would take more than the limit"):
        sg.Network(calculus="sum-product", node=nodes).reordered(list(nodes))


def test_the_command():
    def printed(line):
        return run(f"structure {line}").stdout

    assert "13 numbers, against 31" in printed(
        "burglary --order MaryCalls,JohnCalls,Alarm,Burglary,Earthquake"
    )
    assert "Earthquake, Alarm" in printed("burglary --blanket Burglary")
    assert "are independent" in printed("burglary --independent Burglary Earthquake")
    assert "not d-separated given MaryCalls" in printed(
        "burglary --independent Burglary Earthquake --given MaryCalls"
    )
    assert "are dependent" in printed("dentist --independent Catch Toothache")
    assert "it lacks Earthquake, JohnCalls, MaryCalls" in refusal("structure burglary --order Alarm,Burglary")
    assert "Alarm is named twice" in refusal("structure burglary --independent Alarm Burglary --given Alarm")


def test_every_fact_of_the_lecture_is_derived():
    cells = [cell for section in topp.sections() for cell in section.cells]
    assert {"0.28", "0.0008", "0.000628", "10", "13", "0.31", "0.86"} <= {cell.claimed for cell in cells}
    for printed, derived, _, description, *_ in cells:
        if isinstance(derived, str):
            assert derived == printed, description
        else:
            assert round(derived.value, len(printed.partition(".")[2])) == Fraction(printed), description
