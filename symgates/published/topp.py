"""The numbers and structural facts that Topp 2013 prints about networks, each beside a fresh derivation."""

import itertools
from collections.abc import Callable, Iterator

from symgates.algebra.terms import ONE, Term, number
from symgates.check.sections import Cell, Section
from symgates.check.verdicts import Judgement, judge
from symgates.decide.procedure import PROVED, WRONG
from symgates.model.network import Net, Question
from symgates.networks import structure
from symgates.networks.inference import Inference
from symgates.read.network import read_network
from symgates.read.network_questions import read_question
from symgates.read.network_sources import network_keys


def sections() -> Iterator[Section]:
    for name, facts in _FACTS.items():
        keys, folder = network_keys(name)
        yield Section(f"topp-{name}", keys["source"], list(facts(read_network(keys, folder))), unit="result")


def _fact(description: str, printed: str, derived: Term | int | str) -> Cell:
    """A derived number is exact, and `printed` may round it. A derived text has to match."""
    if isinstance(derived, str):
        return Cell(printed, derived, Judgement(PROVED if printed == derived else WRONG), description)
    value = number(derived) if isinstance(derived, int) else derived
    return Cell(printed, value, judge(printed, value), description)


def _probability(net: Net, printed: str, asked: str, given: str = "") -> Cell:
    (weight,) = Inference(net).answer(read_question(net, asked, given), exact=True)
    assert isinstance(weight, Term)
    return _fact(f"P({asked}{' | ' * bool(given)}{given})", printed, weight)


def _truth(description: str, holds: bool) -> Cell:
    return _fact(description, "true", str(holds).lower())


def _numbers_in_order(net: Net, order: list[str]) -> int:
    families = structure.parents_in_order(net, order).items()
    return sum(structure.table_numbers(net, *family) for family in families)


def _dentist(net: Net) -> Iterator[Cell]:
    yield _probability(net, "0.2", "Toothache=yes")
    yield _probability(net, "0.28", "cavity or toothache")
    yield _probability(net, "0.6", "Cavity=yes", "Toothache=yes")
    yield _probability(net, "0.4", "Cavity=no", "Toothache=yes")
    holds = structure.is_independent(net, ["Catch"], ["Toothache"], ["Cavity"])
    yield _truth("Catch is independent of Toothache given Cavity", holds)
    yield _fact("numbers in the full joint", "7", structure.joint_numbers(net))
    order = ["Cavity", "Toothache", "Catch"]
    yield _fact("numbers with that independence", "5", _numbers_in_order(net, order))


def _meningitis(net: Net) -> Iterator[Cell]:
    yield _probability(net, "0.1", "StiffNeck=yes")
    yield _probability(net, "0.0008", "Meningitis=yes", "StiffNeck=yes")


def _burglary(net: Net) -> Iterator[Cell]:
    yield _probability(net, "0.000628", "JohnCalls, MaryCalls, Alarm, not Burglary, not Earthquake")
    numbers = sum(structure.node_numbers(net, node) for node in net.nodes.values())
    yield _fact("numbers in the network", "10", numbers)
    yield _fact("numbers in the full joint", "31", structure.joint_numbers(net))
    order = ["MaryCalls", "JohnCalls", "Alarm", "Burglary", "Earthquake"]
    yield _fact("numbers in the order M, J, A, B, E", "13", _numbers_in_order(net, order))
    parents = structure.parents_in_order(net, order)
    for name, printed in zip(order[1:], ["M", "J, M", "A", "A, B"], strict=True):
        derived = ", ".join(sorted(parent[0] for parent in parents[name]))
        yield _fact(f"parents of {name[0]} in that order", printed, derived)

    # The graph implies these two by definition, so they are tested on the numbers of the joint.
    names = list(net.variables)
    table = structure.as_joint(Inference(net), names)

    def shields(name: str, given: tuple[str, ...], others: list[str]) -> bool:
        rest = [other for other in others if other not in (name, *given)]
        return structure.is_independent(table, [name], rest, given)

    yield _truth(
        "each node is independent of its non-descendants given its parents",
        all(shields(name, net.parents[name], structure.non_descendants(net, name)) for name in names),
    )
    yield _truth(
        "each node is independent of all others given its Markov blanket",
        all(shields(name, structure.blanket(net, name), names) for name in names),
    )


def _wumpus(net: Net) -> Iterator[Cell]:
    known = "not P11, not P12, not P21, not B11, B12, B21"
    yield _probability(net, "0.31", "P13=yes", known)
    yield _probability(net, "0.86", "P22=yes", known)


def _is_function(net: Net, name: str, state_at: Callable[..., int]) -> bool:
    """Whether the node surely takes the place `state_at(*x)` at all places x of its parents' states."""
    inference, parents = Inference(net), net.parents[name]
    return all(
        inference.answer(Question((net.variables[name],), evidence), exact=True)[state_at(*x)] is ONE
        for x in itertools.product(*(range(net.variables[parent].size) for parent in parents))
        for evidence in [dict(zip(parents, x, strict=True))]
    )


def _north_american(net: Net) -> Iterator[Cell]:
    yield _truth("NorthAmerican = Canadian or US or Mexican", _is_function(net, "NorthAmerican", max))


def _level(net: Net) -> Iterator[Cell]:
    steady = net.variables["Change"].index("steady")
    holds = _is_function(net, "Change", lambda i, p, o, e: steady + i + p - o - e)
    yield _truth("the change of level = inflow + precipitation - outflow - evaporation", holds)


_FACTS = {
    "dentist": _dentist,
    "meningitis": _meningitis,
    "burglary": _burglary,
    "wumpus": _wumpus,
    "north-american": _north_american,
    "level": _level,
}
