"""Tables handed to pgmpy and pyAgrum, and noisy-OR against their own gates."""

import itertools

import numpy as np
import pandas as pd
import pytest
from manual import EXAMPLES, needs_module
from reference import brute_force, random_gate, random_values, seeded, tnorms_of

import symgates as sg

pytestmark = pytest.mark.filterwarnings("ignore::symgates.GateWarning", "ignore::FutureWarning")
LINKS = {"p1": 0.8, "p2": 0.6, "p3": 0.25}


def named_entries(seed):
    """A gate, its values, and each entry by the names of its states."""
    rng = seeded("peers", seed)
    keys = random_gate(rng, "sum-product")
    for parent in keys["parent"]:
        parent["local"] = dict(zip(["very low", "<5", "élevé"], parent["local"].values(), strict=False))
    gate, values = sg.Gate(**keys), random_values(rng, keys)
    variables = [*gate.parents, gate.output]
    cells = itertools.product(
        *([(variable.name, state) for state in variable.states] for variable in variables)
    )
    entries = itertools.chain(*brute_force(keys, values, tnorms_of("sum-product")[0]))
    return gate, values, list(zip(map(dict, cells), map(float, entries), strict=True))


@pytest.mark.parametrize("seed", range(6))
def test_pgmpy_accepts_the_table(seed):
    needs_module("pgmpy")
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.models import DiscreteBayesianNetwork

    gate, values, entries = named_entries(seed)
    cpd = gate.to_pgmpy(values)
    network = DiscreteBayesianNetwork([(parent.name, "Y") for parent in gate.parents])
    for parent in gate.parents:
        size, names = len(parent.states), {parent.name: list(parent.states)}
        network.add_cpds(TabularCPD(parent.name, size, [[1 / size]] * size, state_names=names))
    network.add_cpds(cpd)
    assert network.check_model()
    cells = [cell | {"Y": int(cell["Y"])} for cell, _ in entries]
    assert [cpd.get_value(**cell) for cell in cells] == pytest.approx([entry for _, entry in entries])


@pytest.mark.parametrize("seed", range(6))
def test_pyagrum_accepts_the_table(seed):
    needs_module("pyagrum")
    import pyagrum

    gate, values, entries = named_entries(seed)
    tensor, network = gate.to_pyagrum(values), pyagrum.BayesNet()
    for name in tensor.names:
        network.add(tensor.variable(name))
    for parent in reversed(gate.parents):
        network.addArc(parent.name, "Y")
    network.cpt("Y").fillWith(tensor)
    assert [network.cpt("Y")[cell] for cell, _ in entries] == pytest.approx([entry for _, entry in entries])


def test_pgmpys_default_states_and_a_networks_own():
    needs_module("pgmpy")
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.inference import VariableElimination
    from pgmpy.models import DiscreteBayesianNetwork

    gate = sg.gate("noisy-or-link", 3)
    for states, present in (([0, 1], 1), (["True", "False"], "True")):
        network = DiscreteBayesianNetwork([(f"X{k}", "Y") for k in (1, 2, 3)])
        names = [{} if present == 1 else {f"X{k}": states} for k in (1, 2, 3)]
        network.add_cpds(*(TabularCPD(f"X{k}", 2, [[0.5]] * 2, state_names=names[k - 1]) for k in (1, 2, 3)))
        network.add_cpds(gate.to_pgmpy(pd.Series(LINKS), None if present == 1 else network))
        assert network.check_model()
        posterior = VariableElimination(network).query(["Y"], {"X1": present})
        assert posterior.get_value(Y=0) == pytest.approx(0.2 * 0.7 * 0.875)


@pytest.mark.parametrize("states", ["", "{0|1}", "{yes|no}"])
def test_pyagrums_default_states_and_a_networks_own(states):
    needs_module("pyagrum")
    import pyagrum

    network = pyagrum.fastBN(f"X2{states}->Y{states}<-X1{states};X3{states}->Y")
    network.cpt("Y").fillWith(sg.gate("noisy-or-link", 3).to_pyagrum(LINKS, network if states else None))
    no, yes = ("no", "yes") if "y" in states else (0, 1)
    assert network.cpt("Y")[{"X1": yes, "X2": no, "X3": yes, "Y": no}] == pytest.approx(0.2 * 0.75)


@pytest.mark.parametrize(
    ("network", "complaint"),
    [
        ("X1->Y", 'unknown node "X2"'),
        ("X1->Y<-X2[3]", "node X2: it has the states"),
        ("X1{a|b}->Y<-X2", "order"),
    ],
)
def test_a_network_that_does_not_fit(network, complaint):
    needs_module("pyagrum")
    import pyagrum

    with pytest.raises(sg.InputError, match=complaint):
        sg.gate("noisy-or").to_pyagrum({"q_i": 0.5}, pyagrum.fastBN(network))


@pytest.mark.parametrize("name", sg.gates())
def test_a_table_goes_to_pandas_and_back(name):
    gate = sg.gate(name)
    table = gate.table()
    frame, last = table.to_pandas(), [parent.states[-1] for parent in gate.parents]
    assert list(frame.iloc[-1]) == table[last] and frame.index.names == [own.name for own in gate.parents]
    assert gate.check(frame).counts["proved"] == frame.size == len(table) * gate.output.size


def test_a_table_of_numbers_holds_floats():
    frame = sg.gate("noisy-or-link", 3, set=pd.Series(LINKS)).table().to_pandas()
    assert frame.loc[(1, 0, 1), 0] == 0.15 and set(frame.dtypes) == {np.dtype(float)}
    assert sg.gate("noisy-or", 1).table().to_pandas().index.tolist() == [0, 1]


@pytest.mark.parametrize("form", ["Net", "Compound"])
def test_noisy_or_is_pyagrums(form):
    needs_module("pyagrum")
    import pyagrum

    gate = (
        sg.gate("leaky-noisy-or", 3, set={"q_i": "1 - p_i"})
        if form == "Net"
        else sg.gate("noisy-or-compound", 3)
    )
    network = pyagrum.BayesNet()
    effect = getattr(network, f"addNoisyOR{form}")(pyagrum.LabelizedVariable("Y", "", 2), 0.1)
    for parent, link in zip(gate.parents, LINKS.values(), strict=True):
        network.addWeightedArc(network.add(parent.name, 2), effect, link)
    theirs, ours = network.cpt(effect), gate.to_pyagrum(LINKS | {"l": 0.1})
    np.testing.assert_allclose(ours.toarray(), theirs.reorganize(list(ours.names)).toarray(), rtol=1e-12)


def test_noisy_or_is_pgmpys():
    needs_module("pgmpy")
    from pgmpy.factors.discrete import NoisyORCPD

    theirs = NoisyORCPD("Y", list(LINKS.values()), ["X1", "X2", "X3"])
    ours = sg.gate("noisy-or", 3, set={"q_i": "1 - p_i"}).to_pgmpy(LINKS)
    np.testing.assert_allclose(ours.values, np.flip(theirs.values), rtol=1e-12)  # its true is the first state


@pytest.mark.parametrize("bridge", [sg.Gate.to_pgmpy, sg.Gate.to_pyagrum])
def test_refusals(bridge):
    with pytest.raises(sg.InputError, match="possibility table"):
        bridge(sg.gate("uncertain-or"), {"κ_i": 0.5})
    with pytest.raises(sg.InputError, match="no value for l, q2"):
        bridge(sg.gate("leaky-noisy-or"), {"q1": 0.5})
    with pytest.raises(sg.InputError, match="one number"):
        bridge(sg.gate("noisy-or"), {"q_i": [0.5, 0.6]})


def test_both_peers_load_the_manuals_network():
    needs_module("pgmpy")
    needs_module("pyagrum")
    import pyagrum
    from pgmpy.readwrite import BIFReader

    path = str(EXAMPLES / "asia.bif")
    ours, *theirs = (
        sg.network(own).query("lung=yes", "xray=yes").value
        for own in (path, pyagrum.loadBN(path), BIFReader(path).get_model())
    )
    assert theirs == pytest.approx([ours] * 2)
