"""A network file of symgates' own, of which a node may serve as a gate."""

import re
from collections.abc import Collection, Sequence
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path
from typing import Any

from symgates.algebra.printer import Printer, text_spelling
from symgates.algebra.terms import KEPT, parameter, parameters_of, uses
from symgates.errors import InputError, quietly
from symgates.model.gate import Model
from symgates.model.network import Factor, Net
from symgates.model.variables import UNKNOWN
from symgates.read.files import read_toml
from symgates.read.formats.nodes import Keys, NetworkFile
from symgates.read.gate import read_gate
from symgates.read.network import read_network

_open: ContextVar[tuple[Path, ...]] = ContextVar("open", default=())  # the files whose nodes are being read
_DEEPEST = 10


class File(NetworkFile):
    def __init__(self, path: Path, name: str) -> None:
        super().__init__(path, name)
        self._keys = {"name": name, **read_toml(path)}

    def network_keys(self) -> Keys:
        return self._keys

    @cached_property
    def _net(self) -> Net:
        if self.path.resolve() in _open.get() or len(_open.get()) >= _DEEPEST:
            raise InputError(
                f"networks take gates from each other in a circle, or more than {_DEEPEST} deep. "
                "Move the gate to a file of its own."
            )
        token = _open.set((*_open.get(), self.path.resolve()))
        try:
            return read_network(self._keys, str(self.path.parent))
        finally:
            _open.reset(token)

    @cached_property
    def _printer(self) -> Printer:
        return Printer(text_spelling(self._net.calculus))

    @property
    def names(self) -> Collection[str]:
        return self._net.nodes

    def states(self, name: str) -> Sequence[str]:
        return self._net.variables[name].states

    def parents(self, name: str) -> Sequence[str]:
        return self._net.parents[name]

    def variable(self, name: str) -> Keys:
        states, places = self.states(name), self._net.variables[name].ascending
        return {"states": states, "order": UNKNOWN if places is None else [states[k] for k in places]}

    def lowest_first(self, name: str) -> Keys:
        keys = super().lowest_first(name)
        return {"order": keys["states"]} | keys

    def table(self, name: str) -> list[list[str]]:
        table = self._net.nodes[name].typed
        assert isinstance(table, Factor)
        rows = table.weights.reshape(-1, table.weights.shape[-1])
        return [["rest" if weight is None else self._printer[weight] for weight in row] for row in rows]

    def gate(self, name: str) -> Keys:
        """The node as it was typed, with those values, assumptions and symbols of the network that bear on it."""
        net, node = self._net, self._net.nodes[name]
        if isinstance(gate := node.typed, Model):
            keys, settings = self._named(name, gate), self._settings(gate.parameters, gate)
        else:
            keys, settings = (
                super().gate(name),
                self._settings(parameters_of(*filter(None, gate.weights.flat))),
            )
        constants = {
            key: value for key, value in keys.get("set", {}).items() if key in keys.get("constants", ())
        }
        left = set(parameters_of(*node.weights))
        assumed = [own for own in net.algebra.assumptions.about(left) if left.issuperset(own.parameters())]
        more = {
            "set": constants | settings,
            "assume": list(map(self._printer.relation, assumed)),
            "latex": {key: text for key, text in net.latex.items() if key in left},
        }
        keys = {key: value for key, value in (keys | more).items() if value or key not in more}
        return keys | {key: self._keys[key] for key in ("calculus", "tnorm") if key in self._keys}

    def _settings(self, names: Sequence[str], gate: Model | None = None) -> dict[str, str]:
        """The gate's own and then the network's for its `names`. They stay as stated, so that ties outlast --set."""
        net, seen, stated = self._net, list(names), {}
        for name in seen:
            if name in net.settings.stated and name not in stated:
                stated[name] = net.settings.stated[name]
                seen += parameters_of(stated[name])
        own = gate.settings.stated if gate else {}
        own = {name: value for name, value in own.items() if value is not parameter(name)}
        if gate is None or (own.keys().isdisjoint(seen) and not uses(KEPT, *own.values())):
            return {name: self._printer[value] for name, value in (own | stated).items()}
        # One name means one thing inside the gate and another in the network, so only the results can be stated.
        typed = parameters_of(
            *(weight for latent in gate.latents for weight in latent.typed), *gate.typed_formula
        )
        values = {
            term: value
            for term in map(parameter, typed)
            if (value := net.algebra.rebuild(gate.settings.get(term, term), net.settings)) is not term
        }
        final = Printer(text_spelling(net.calculus), {term: f"new({term.value})" for term in values})
        return {term.value: final[value] for term, value in values.items()}

    def _named(self, name: str, gate: Model) -> Keys:
        """The keys of a gate. Parents that it only numbers take the network's names and states."""
        keys: dict[str, Any] = dict(gate.keys) | {"name": name}
        keys["output"] = {**keys["output"], "name": name}
        local, texts = keys.get("local"), f"{keys.get('combine')} {keys.get('formula')}"
        if (
            not keys.keys() & {"parent", "group"}
            and isinstance(local, dict | list)
            and not re.search(r"\bX", texts)
        ):
            with quietly():
                numbered = read_gate(keys | {"output": gate.keys["output"], "latex": {}}).parents[0]
            typed = dict(
                zip(numbered.typed, local.values() if isinstance(local, dict) else local, strict=True)
            )
            keys["parent"] = []
            for parent in gate.parents:
                states = dict(sorted(zip(parent.places_in(numbered), parent.states, strict=True)))
                rows = {state: typed[numbered.states[place]] for place, state in states.items()}
                order = {} if parent.ascending else {"order": UNKNOWN}
                keys["parent"].append({"name": parent.name, "local": rows} | order)
            del keys["local"], keys["n"]
        return keys
