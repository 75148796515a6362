"""A gate whose causes are alike, laid over other variables, which may have more states and other orders.

A parent with as many states as the gate's local table takes its rows. In any other, one state takes the resting
row, and each further state gets a copy of the active row, with parameters of its own.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from symgates.algebra.names import is_family, parts
from symgates.model.gate import Model
from symgates.model.variables import Variable
from symgates.notation.syntax import Syntax, compare, literal, named, node, parse, rewritten, walk
from symgates.notation.writing import write
from symgates.read.keys import as_expression

Keys = dict[str, Any]
Turn = tuple[int, ...]  # for each state of the gate, the place of the variable's state that plays it

SHARED = ""  # in place of a group's name

_REPLACED = ("n", "local", "group", "description", "formula", "assume", "latex")


class Shape(NamedTuple):
    """The group of each parent, and whether it takes copies of the active row."""

    groups: tuple[str, ...]
    widened: tuple[bool, ...]
    constants: tuple[tuple[str, int], ...] = ()


def has_shared_table(keys: Mapping[str, Any]) -> bool:
    """Whether the gate serves any number of parents, and names none."""
    return keys.keys().isdisjoint(("parent", "rule", "group"))


class Pattern:
    """The gate that is laid over the variables. `tables` has the rows of each group, lowest first."""

    def __init__(self, model: Model) -> None:
        self.model, self.tables = model, dict[str, list[Any]]()
        self.reached: dict[Hashable, int] = {}  # the number of values of f, by its groups and constants
        for group, spec in model.keys.get("group", {SHARED: model.keys}).items():
            parent, local = model.parents[model.members[group][0] if group else 0], spec["local"]
            rows = local.items() if isinstance(local, Mapping) else enumerate(local)
            placed = {parent.index(state): row for state, row in rows}
            self.tables[group] = [placed[place] for place in parent.ascending or range(parent.size)]
        self._rests = {
            group: next((x for x, row in enumerate(rows) if not _families(row)), 0)
            for group, rows in self.tables.items()
        }

    def rests_low(self, group: str) -> bool:
        """Whether a widened table starts with its resting row, the first without a parameter of its own."""
        return self._rests[group] < len(self.tables[group]) - 1

    def keys(self, shape: Shape, variables: Sequence[Variable], turns: Sequence[Turn]) -> Keys:
        """A gate file over the variables: the parents, and then the output."""
        own, (*parents, output) = self.model.keys, variables
        keys = {key: own[key] for key in own if key not in _REPLACED}
        keys["parent"], copies = [], set()
        for parent, turn, group, is_widened in zip(parents, turns, shape.groups, shape.widened, strict=False):
            rows = self._widened(group, parent.size) if is_widened else self.tables[group]
            local = {parent.states[place]: rows[turn.index(place)] for place in range(parent.size)}
            keys["parent"].append({"name": parent.name, "local": local})
            copies |= set(range(1, parent.size)) if is_widened and parent.size > 2 else {0}
        stated = [own["assume"]] if isinstance(own.get("assume"), str) else own.get("assume", [])
        if assumed := [_copied(text, copy) for text in stated for copy in sorted(copies)]:
            keys["assume"] = list(dict.fromkeys(assumed))
        if shape.constants:
            keys["constants"] = dict(shape.constants)
        return keys | self._definition(shape, output, turns[-1])

    def _widened(self, group: str, size: int) -> list[Any]:
        rows, is_low = self.tables[group], self.rests_low(group)
        active, rest = rows[-1 if is_low else 0], rows[self._rests[group]]
        copies = [[_copied(weight, copy * (size > 2)) for weight in active] for copy in range(1, size)]
        return [rest, *copies] if is_low else [*copies, rest]

    def _definition(self, shape: Shape, output: Variable, turn: Turn) -> Keys:
        """States whose names give their order are listed in it, and f is turned round if it runs the other way."""
        order, own, values = output.ascending or turn, self.model.keys, self.model.y_values
        states = [output.states[place] for place in order]
        spec: Keys = {"name": output.name, "states": states} | ({} if output.ascending else {"order": states})
        numbers = Variable.of(output.name, states, states).values
        first = numbers[0] if numbers[-1] - numbers[0] == len(numbers) - 1 else 0
        sign, offset = (1, first - values[0]) if order == turn else (-1, first + values[-1])
        if "combine" not in own:
            y = named("y") if numbers == tuple(range(first, first + len(numbers))) else _place_among(numbers)
            inverse = _linear(sign, -sign * offset, y)
            return {"output": spec, "formula": _changed(own["formula"], {"y": inverse})}
        members = {
            group: node("list", *(named(f"ζ{k}") for k, own in enumerate(shape.groups, 1) if own == group))
            for group in self.tables
        }
        return {"output": spec, "combine": _changed(own["combine"], members, partial(_linear, sign, offset))}


def _linear(sign: int, offset: int, tree: Syntax) -> Syntax:
    if sign < 0:
        return node("+", literal(offset), node("neg", tree))
    return node("+", tree, literal(offset)) if offset else tree


def _place_among(numbers: Sequence[int]) -> Syntax:
    """That of y, which is how many of them it passes."""
    return node("+", *(compare(named("y"), ">", literal(number)) for number in numbers[:-1]))


def _changed(
    text: str, names: Mapping[str, Syntax], around: Callable[[Syntax], Syntax] = lambda tree: tree
) -> str:
    """The expression with these names replaced. One that does not change keeps its spelling."""
    tree = parse(text)
    changed = around(
        rewritten(tree, lambda part: names.get(part.text, part) if part.kind == "name" else part)
    )
    return text if changed == tree else write(changed)


def _families(weights: Sequence[Any]) -> set[str]:
    trees = (parse(as_expression(weight)) for weight in weights)
    return {
        part.text for tree in trees for part in walk(tree) if part.kind == "name" and is_family(part.text)
    }


def _copied(weight: Any, copy: int) -> Any:
    """The copy's number takes the place of the parent's level in a label: q02_i becomes q01_i, and p_i p1_i."""
    if not copy or not (stems := {name: parts(name) for name in _families([weight])}):
        return weight
    names = {
        name: named(f"{own.stem}{own.label[: len(own.label) // 2]}{copy}_i") for name, own in stems.items()
    }
    return _changed(weight, names)
