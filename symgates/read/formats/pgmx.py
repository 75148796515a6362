"""OpenMarkov's ProbModelXML, whose MAX, MIN and tuning nodes stay gates."""

import math
from collections.abc import Collection, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from symgates import limits
from symgates.errors import InputError, LimitError, brief, listed, unknown
from symgates.model.variables import UNKNOWN, Variable, label
from symgates.read.definition import KINDS
from symgates.read.formats.nodes import Keys, NetworkFile, as_node, checked_states, in_values
from symgates.read.formats.numbers import Numbers, Row
from symgates.read.formats.xml import read_xml, text_of

_GATE = "ICIModel"
_KINDS = ("Table", "ProbTable", _GATE, "Uniform", "Delta")
_MODELS = {
    "OR / MAX": "max",
    "GeneralizedMax": "max",
    "AND / MIN": "min",
    "GeneralizedMin": "min",
    "Tuning": "tuning",
}


class File(NetworkFile):
    def __init__(self, path: Path, name: str) -> None:
        super().__init__(path, name)
        root, self._numbers = read_xml(path), Numbers()
        if root.tag != "ProbModelXML" or len(root.findall("ProbNet")) != 1:
            raise InputError(
                "this is not PGMX, which has one <ProbNet> inside <ProbModelXML>. Check its extension."
            )
        self._variables: dict[str, Element] = {}
        for element in root.iterfind("ProbNet/Variables/Variable"):
            if self._variables.setdefault(_name(element), element) is not element:
                raise InputError(
                    f'two variables are named "{brief(_name(element))}". Give each its own name.'
                )
        self._linked: dict[str, list[str]] = {name: [] for name in self._variables}
        for link in root.iterfind("ProbNet/Links/Link"):
            ends = self._known(link.findall("Variable"))
            if len(ends) != 2 or link.get("directed", "").lower() != "true":
                raise InputError(
                    f"the link of {listed(ends) or 'nothing'} is no arc from one variable to another, and "
                    "symgates reads directed networks."
                )
            self._linked[ends[1]].append(ends[0])
        self._potentials: dict[str, Element] = {}
        for element in root.iterfind("ProbNet/Potentials/Potential"):
            if element.find("UtilityVariable") is None and (family := self._family(element)):
                is_chance = self._variables[family[0]].get("role") == "chance"
                if is_chance and self._potentials.setdefault(family[0], element) is not element:
                    raise InputError(f'"{brief(family[0])}" has two potentials. Keep one.')

    def _known(self, elements: Sequence[Element]) -> list[str]:
        for name in (own for own in map(_name, elements) if own not in self._variables):
            raise unknown("variable", name, self._variables)
        return list(dict.fromkeys(map(_name, elements)))

    def _family(self, potential: Element) -> list[str]:
        """The child, and then its parents. A gate may list them twice."""
        return self._known(potential.findall("Variables/Variable"))

    @property
    def names(self) -> Collection[str]:
        return self._variables

    def unread(self, name: str) -> str:
        variable, potential = self._variables[name], self._potentials.get(name)
        if variable.get("role") != "chance":
            return f"a {brief(variable.get('role', 'nameless kind of'))} node"
        if variable.get("timeSlice") is not None:
            return "a dynamic node"
        if variable.get("type") not in ("finiteStates", "discretized"):
            return "a numeric variable"
        if potential is None:
            return "a node without a potential"
        if (kind := potential.get("type", "")) not in _KINDS:
            return f'a node with a potential of the type "{brief(kind)}"'
        return "" if all(map(self.states, self.parents(name))) else "a node with a numeric parent"

    def states(self, name: str) -> Sequence[str]:
        variable = self._variables[name]
        states = [state.get("name", "") for state in variable.iterfind("States/State")]
        if variable.get("type") == "numeric" or (not states and variable.get("role") != "chance"):
            return []
        return checked_states(name, states)

    def parents(self, name: str) -> Sequence[str]:
        if name in self._potentials:
            return self._family(self._potentials[name])[1:]
        return list(dict.fromkeys(self._linked[name]))

    def _is_gate(self, name: str) -> bool:
        return name in self._potentials and self._potentials[name].get("type") == _GATE

    def likely_gates(self) -> list[str]:
        return list(filter(self._is_gate, self.names)) or super().likely_gates()

    def variable(self, name: str) -> Keys:
        """The format lists states from the lowest up, which holds unless their names speak against it."""
        states = self.states(name)
        variable = Variable.of(name, states)
        if variable.ascending is None:
            return {"states": states, "order": UNKNOWN}
        rising = [variable.states[place] for place in variable.ascending]
        return {"states": states} | ({"order": rising} if self._is_gate(name) and rising != states else {})

    def table(self, name: str) -> Sequence[Sequence[Any]]:
        potential, states = self._potentials[name], self.states(name)
        sizes, kind = list(map(len, self.parent_states(name))), potential.get("type")
        if kind == _GATE:  # without parents it is its leak
            return self._local_tables(name)[None]
        if kind in ("Uniform", "Delta"):
            if math.prod(sizes) * len(states) > limits.TABLE_ENTRIES:
                raise LimitError(f"its table would pass the limit of {limits.TABLE_ENTRIES:,} entries.")
            row = [Fraction(1, len(states))] * len(states) if kind == "Uniform" else _sure(potential, states)
            return [row] * math.prod(sizes)
        rows = self._rows(potential, math.prod(sizes), len(states))
        # In the file the first parent varies fastest.
        places = np.arange(len(rows)).reshape([size for size in reversed(sizes) if size > 1]).T
        return list(map(rows.__getitem__, places.ravel().tolist()))

    def _rows(self, potential: Element, count: int, size: int, place: str = "<Values>") -> list[Row]:
        return self._numbers.rows(text_of(potential, "Values").split(), count, size, place)

    def node(self, name: str) -> Keys:
        if not self._is_gate(name) or not self.parents(name):
            return super().node(name)
        return as_node(self.gate(name))

    def gate(self, name: str) -> Keys:
        """Over states that are listed from the highest down, such as yes and no, a MAX is a MIN."""
        if not self._is_gate(name):
            return super().gate(name)
        model, states, tables = self._model(name), self.states(name), self._local_tables(name)
        output = {"name": name} | self.variable(name)
        variable = Variable.of(name, states, output.get("order"))
        step = -1 if variable.states != tuple(states) == variable.states[::-1] else 1
        values = [variable.values[variable.states.index(state)] for state in states[::step]]
        parents = [
            {"name": parent, "local": dict(zip(own, [row[::step] for row in tables[parent]], strict=True))}
            | ({"order": UNKNOWN} if self.variable(parent).get("order") == UNKNOWN else {})
            for parent, own in zip(self.parents(name), self.parent_states(name), strict=True)
        ]
        combine = in_values(KINDS[model if step > 0 else KINDS[model].dual].combine, values)
        return {"combine": combine, "output": output, "leak": tables[None][0][::step], "parent": parents}

    def _model(self, name: str) -> str:
        if (text := text_of(self._potentials[name], "Model")) not in _MODELS:
            raise unknown("model", text, _MODELS)
        if _MODELS[text] == "tuning" and len(self.states(name)) != 3:
            raise InputError(f"a tuning node has three states, and this has {len(self.states(name))}.")
        return _MODELS[text]

    def _local_tables(self, name: str) -> dict[str | None, Sequence[Sequence[Any]]]:
        """That of each parent, and under None the leak, which by default does nothing."""
        size, parents = len(self.states(name)), self.parents(name)
        tables: dict[str | None, Sequence[Sequence[Any]]] = {}
        for part in self._potentials[name].iterfind("Subpotentials/Potential"):
            family = self._family(part)
            parent = family[1] if family[1:] else None
            if family[:1] != [name] or family[2:] or parent not in (None, *parents) or parent in tables:
                raise InputError(
                    f"it has a subpotential over {listed(family) or 'nothing'}, and takes one over itself and "
                    "each parent, and one over itself alone."
                )
            count = 1 if parent is None else len(self.states(parent))
            tables[parent] = self._rows(part, count, size, f"the subpotential of {parent or 'the leak'}")
        if absent := [parent for parent in parents if parent not in tables]:
            raise InputError(f"it has no subpotential for {listed(absent)}. Save it from OpenMarkov again.")
        neutral = KINDS[self._model(name)].neutral % size
        return {None: [[int(place == neutral) for place in range(size)]]} | tables


def _name(element: Element) -> str:
    """A variable of a dynamic network goes by its slice too, as in `State [1]`."""
    name, moment = label(element.get("name", "")), element.get("timeSlice")
    if not name:
        raise InputError("a <Variable> has no name. Give each its own.")
    return name if moment is None else f"{name.removesuffix(f' [{moment}]')} [{moment}]"


def _sure(potential: Element, states: Sequence[str]) -> list[int]:
    """The row of a potential that names one state, or its place."""
    tag = "StateIndex" if potential.find("State") is None else "State"
    known = states if tag == "State" else list(map(str, range(len(states))))
    if (state := text_of(potential, tag)) not in known:
        raise unknown("state", state, known)
    return [int(own == state) for own in known]
