"""A gate's table as an object of pandas, pgmpy or pyAgrum."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

from symgates.errors import InputError, at, listed, unknown
from symgates.model.gate import Model
from symgates.model.variables import UNKNOWN, Variable


def to_pandas(model: Model, columns: Sequence[Sequence[Any]]) -> Any:
    """A row for each joint state of the parents, and a column for each state of the output."""
    pandas, names = peer("pandas"), [parent.name for parent in model.parents]
    index = pandas.MultiIndex.from_product(list(map(_states, model.parents)), names=names)
    frame = pandas.DataFrame(dict(enumerate(columns)), index if names[1:] else index.get_level_values(0))
    return frame.set_axis(pandas.Index(_states(model.output), name=model.output.name), axis="columns")


def to_pgmpy(model: Model, values: Any, network: Any) -> Any:
    """A TabularCPD, whose axes are Y, X1 … Xn."""
    table = _probabilities(model, values, "pgmpy")
    states = {own.name: _states(own) for own in model.variables}
    if network is not None:
        known = {name: own for cpd in network.get_cpds() for name, own in cpd.state_names.items()}
        _require_nodes(model, list(network.nodes()))
        states = {name: known.get(name, own) for name, own in states.items()}
        table = _in_order_of(table, model, list(states.values()))
    return peer("pgmpy.factors.discrete").TabularCPD(
        model.output.name,
        model.output.size,
        table.reshape(-1, model.output.size).T,
        evidence=[parent.name for parent in model.parents],
        evidence_card=list(model.sizes),
        state_names=states,
    )


def to_pyagrum(model: Model, values: Any, network: Any) -> Any:
    """A Tensor over Y, X1 … Xn. Its first variable varies fastest, so its axes are Xn … X1, Y."""
    table, gum = _probabilities(model, values, "pyAgrum"), peer("pyagrum")
    if network is None:
        variables = [_in_pyagrum(own, gum) for own in model.variables]
    else:
        _require_nodes(model, sorted(network.names()))
        variables = [network.variable(own.name) for own in model.variables]
        table = _in_order_of(table, model, [own.labels() for own in variables])
    tensor = gum.Tensor()
    for variable in (variables[-1], *variables[:-1]):
        tensor.add(variable)
    tensor.fillWith(table.transpose(*reversed(range(len(model.parents))), -1).ravel().tolist())
    return tensor


def _states(variable: Variable) -> list[Any]:
    """Integers as such, as these libraries have them by default."""
    return list(variable.values if variable.has_integer_states else variable.states)


def _in_pyagrum(variable: Variable, gum: Any) -> Any:
    low, name = variable.values[0], variable.name
    if _states(variable) == list(range(low, low + variable.size)):
        return gum.RangeVariable(name, name, low, low + variable.size - 1)
    return gum.LabelizedVariable(name, name, list(variable.states))


def _require_nodes(model: Model, nodes: Sequence[str]) -> None:
    for name in (own.name for own in model.variables if own.name not in nodes):
        raise InputError(f"network: {unknown('node', name, list(map(str, nodes)))} Give the gate its names.")


def _in_order_of(table: Any, model: Model, states: Sequence[Sequence[Any]]) -> Any:
    """The table with each axis in the order of a network's own states."""
    for axis, (ours, theirs) in enumerate(zip(model.variables, states, strict=True)):
        with at(f"network: node {ours.name}"):
            if len(theirs) != ours.size:
                raise InputError(f"it has the states {listed(theirs)}, and the gate {listed(ours.states)}.")
            other = Variable.of(ours.name, theirs, UNKNOWN)
            places = other.places_in(ours)
            table = table.take([places[other.states.index(state)] for state in other.typed], axis)
    return table


def _probabilities(model: Model, values: Any, tool: str) -> Any:
    from symgates.api.code import evaluate

    if not model.calculus.subtracts:
        raise InputError(
            f"{model.name} is a possibility table ({model.calculus.name}), which {tool} would take for "
            'probabilities. Use calculus="sum-product" for its noisy twin.'
        )
    table = evaluate(model, values)
    if table.ndim > len(model.parents) + 1:
        raise InputError(f"{tool} takes one table. Give each parameter one number, not an array.")
    return table


def peer(module: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        extra = module.partition(".")[0]
        raise ImportError(f"this needs {extra}. Install it with: pip install {extra}") from error
