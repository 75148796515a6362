"""What `--vary` names: an entry of a table or a gate, or a weight in a gate's local table."""

import re
from collections.abc import Mapping, Sequence

from symgates.algebra.names import canonical, is_family
from symgates.errors import InputError, at, brief, listed, unknown
from symgates.model.cells import Cell, Observation, cell_name, latent_variable
from symgates.model.gate import Model
from symgates.model.network import Net
from symgates.model.variables import Variable
from symgates.notation.meaning import Reader
from symgates.read.network_questions import read_observations
from symgates.read.settings import parameter_name

Varied = str | Sequence[str] | Mapping[object, str]

_WEIGHT = re.compile(r"\s*(?:P|Pr|p|π|Π|pi|Pi)\s*\(([^|]*)(?:\|(.*))?\)\s*", re.S)
_EXAMPLE = '"θ=P(lung=yes | smoke=yes)"'


def read_varied(net: Net, vary: Varied) -> dict[Cell, str]:
    """The symbol of each cell. One symbol may stand for several."""
    if isinstance(vary, Mapping):
        texts = [f"{name}={weight}" for name, weight in vary.items()]
    else:
        texts = list(map(str, vary if isinstance(vary, list | tuple) else [vary]))
    symbols: dict[Cell, str] = {}
    for text in texts:
        with at(f'vary "{brief(text)}"'):
            typed, _, weight = text.partition("=")
            if not (match := _WEIGHT.fullmatch(weight)):
                raise InputError(f"write a symbol and the entry that it stands for, as in {_EXAMPLE}.")
            name = parameter_name(typed, Reader(net.algebra))
            if name in net.parameters or is_family(name):
                raise InputError(f"{name} is taken, by one parameter or by a family. Choose another symbol.")
            cell = _cell(net, match[1], read_observations(net, match[2] or ""))
            if symbols.setdefault(cell, name) != name:
                raise InputError(f"this entry is {symbols[cell]} already. Give it one symbol.")
    return symbols


def _cell(net: Net, event: str, given: list[Observation]) -> Cell:
    name, _, state = event.partition("=")
    node, _, latent = name.rpartition(".")
    if net.find(name) is None and (owner := net.find(node)) and net.joint is None:
        return _local(net, owner.name, latent.strip(), state.removeprefix("="), given)
    seen = read_observations(net, event)
    if net.joint is not None:
        if given:
            raise InputError("an entry of a joint table is given nothing. Name a state for every variable.")
        return Cell(None, None, 0, _row(list(net.variables.values()), seen, "the joint table"))
    if len(seen) != 1:
        raise InputError(f"an entry weighs one state of one variable, as in {_EXAMPLE}.")
    variable, place = seen[0]
    parents = [net.variables[parent] for parent in net.parents[variable.name]]
    return Cell(variable.name, None, _row(parents, given, f"an entry of {variable.name}"), place)


def _local(net: Net, node: str, name: str, state: str, given: list[Observation]) -> Cell:
    gate = net.nodes[node].definition
    if not isinstance(gate, Model):
        raise InputError(f"{node} is a table, and has no latent variables. Name one of its entries.")
    names = [latent.name for latent in gate.latents]
    if canonical(name) not in names:
        raise unknown(f"latent variable of {node}", name, names)
    if gate.formula_names_parameters:
        raise InputError(f"the formula of {node} names its parameters. Make one a symbol with --set.")
    place = names.index(canonical(name))
    latent, variable = gate.latents[place], latent_variable(gate, place)
    row = _row([gate.parents[k] for k in latent.parents], given, f"a weight of {variable.name}")
    cell = Cell(node, place, 1 if latent.when else row, variable.index(state))
    if latent.when and set(given) != {(gate.parents[k], x) for k, x in latent.when}:
        raise InputError(f"a rule has weights only where it applies, as in {cell_name(net, cell)}.")
    return cell


def _row(variables: Sequence[Variable], seen: list[Observation], what: str) -> int:
    states = dict(seen)
    if len(states) < len(seen) or states.keys() != set(variables):
        names = listed(variable.name for variable in variables)
        due = f"one state for each of {names}, and nothing else" if names else "no condition"
        raise InputError(f"{what} takes {due}.")
    row = 0
    for variable in variables:
        row = row * variable.size + states[variable]
    return row
