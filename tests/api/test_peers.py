"""Tables handed to pgmpy and pyAgrum, and noisy-OR against their own gates."""

import itertools

import numpy as np
import pytest
from manual import needs_module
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
    assert [cpd.get_value(**cell) for cell, _ in entries] == pytest.approx([entry for _, entry in entries])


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
