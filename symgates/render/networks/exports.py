"""Networks as BIF, XMLBIF, XDSL and PGMX, with every number at the full precision of a float."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from xml.sax.saxutils import escape

import numpy as np

from symgates.algebra.terms import ONE, Term
from symgates.errors import InputError, brief, listed, unknown
from symgates.model.network import Factor, Net, Node
from symgates.networks.canonical import Canonical, as_canonical
from symgates.networks.gates import tabulated
from symgates.read.files import FilePath
from symgates.read.formats.extensions import EXTENSIONS
from symgates.render.diagrams.placement import layered
from symgates.render.tables.printout import row_labels
from symgates.render.templates import fill

FORMATS = ("bif", "xmlbif", "xdsl", "pgmx", "toml")
_EXTENSIONS = EXTENSIONS | {".toml": "toml"}
_MODELS = {"max": "OR / MAX", "min": "AND / MIN", "tuning": "Tuning"}
_GRID = (180, 120)  # pixels between nodes in OpenMarkov

# What both pgmpy and pyAgrum read back unchanged, and for XDSL what GeNIe takes as an id.
_BIF_WORD = (
    r"(?!(?:network|variable|probability|property|type|discrete|default|table)$)[A-Za-z_][A-Za-z0-9_.-]*"
)
_XML_TEXT = r"(?!.*  )[^\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+"
_LETTER = r"(?:[A-Za-z]|[^\x00-\x9f\s\ud800-\udfff\ufffe\uffff])"
_ID = rf"{_LETTER}(?:{_LETTER}|[0-9_])*"
_NAMES = {
    "bif": (
        _BIF_WORD,
        f"{_BIF_WORD}|-?[0-9]+",
        "ASCII letters, digits and _, no keyword of BIF, or export XMLBIF",
    ),
    "xmlbif": (_XML_TEXT, _XML_TEXT, "printable characters and single spaces"),
    "xdsl": (_ID, _ID, "a letter and then letters, digits and _, or export XMLBIF"),
    "pgmx": (_XML_TEXT, _XML_TEXT, "printable characters and single spaces"),
}


class _ExportedNode(NamedTuple):
    name: str
    states: Sequence[str]
    parents: Sequence[str]
    rows: Sequence[str]
    labels: Sequence[str] = ()
    strengths: Sequence[int] = ()
    model: str = ""
    point: tuple[int, int] = (0, 0)


def export_format(path: FilePath | None, format: str | None) -> str:
    """The format asked for, or else the one that the file's extension names."""
    if format is None:
        format = _EXTENSIONS.get(Path(path or "").suffix.lower())
        if format is None:
            raise InputError(f"name the format, with --format or a file in {listed(_EXTENSIONS)}.")
    if format.lower() not in FORMATS:
        raise unknown("format", format, FORMATS)
    return format.lower()


def require_exportable(net: Net) -> None:
    if not net.calculus.subtracts:
        raise InputError(
            f"its weights are possibilities ({net.calculus.name}), which other tools would take for "
            "probabilities. Only sum-product can be exported, but any network saves as .toml."
        )
    if net.parameters:
        raise InputError(f"these formats hold numbers only. Give {listed(net.parameters)} values with --set.")


def render_export(net: Net, format: str) -> str:
    if format == "pgmx":
        return fill("network/pgmx.j2", nodes=_for_openmarkov(net))
    found = {name: _for_genie(node) for name, node in net.nodes.items() if format == "xdsl"}
    gates = {name: gate for name, gate in found.items() if gate}
    states = {name: _state_names(net, name, format) for name in net.nodes}
    # GeNIe lists a noisy-MAX's states from the highest down, and its children's tables follow suit.
    states |= {name: states[name][::-1] for name in gates}
    nodes = [
        _noisy_max(node, gates, states) if name in gates else _table(node, gates, states, format)
        for name, node in net.nodes.items()
    ]
    title = re.sub(r"[^A-Za-z0-9]+", "_", net.name).strip("_")
    is_plain = re.fullmatch(_ID, title) and re.fullmatch(_BIF_WORD, title)
    return fill(f"network/{format}.j2", name=title if is_plain else "unnamed", nodes=nodes)


def _state_names(net: Net, name: str, format: str) -> list[str]:
    """The states as the format writes them, once it is known to hold them and the variable's name."""
    variables, states, mend = _NAMES[format]
    names = list(net.variables[name].states)
    if format == "xdsl" and names == list(map(str, range(len(names)))):
        names = [f"State{state}" for state in names]  # GeNIe's own names for numbered states
    for pattern, text in [(variables, name), *((states, state) for state in names)]:
        if not re.fullmatch(pattern, text):
            raise InputError(
                f'node {brief(name)}: {format.upper()} cannot hold the name "{brief(text)}". Use {mend}.'
            )
    if format == "bif" and len(names) < 2:
        raise InputError(f"node {name}: BIF needs two states at least. Add one, or export XMLBIF.")
    return list(map(_escaped, names))


def _escaped(name: str) -> str:
    return escape(name, {'"': "&quot;"})


def _weights(node: Node) -> Any:
    return (
        node.definition if isinstance(node.definition, Factor) else tabulated(node.definition, {})
    ).weights


def _table(
    node: Node, turned: Mapping[str, Canonical], states: Mapping[str, list[str]], format: str
) -> _ExportedNode:
    weights = np.flip(_weights(node), tuple(k for k, name in enumerate(node.parents) if name in turned))
    rows = _rows(weights.reshape(-1, weights.shape[-1]).tolist(), ", " if format == "bif" else " ")
    given = [states[parent] for parent in node.parents]
    labels = row_labels(given, ", ") if format == "bif" and given else ()
    return _ExportedNode(
        _escaped(node.name), states[node.name], list(map(_escaped, node.parents)), rows, labels
    )


def _for_genie(node: Node) -> Canonical | None:
    """GeNIe's noisy-MAX needs a state of each parent that does nothing."""
    gate = as_canonical(node.definition, ["max"])
    return gate if gate and all(any(row[0] is ONE for row in rows) for rows in gate.parents) else None


def _noisy_max(node: Node, gates: Mapping[str, Canonical], states: Mapping[str, list[str]]) -> _ExportedNode:
    gate, rows, strengths = gates[node.name], [], []
    for parent, local in zip(node.parents, gate.parents, strict=True):
        weakest_first = sorted(enumerate(local), key=lambda pair: [w.value for w in pair[1][::-1]])
        for place, row in reversed(weakest_first):
            strengths.append(len(local) - 1 - place if parent in gates else place)
            rows.append(row[::-1])
    rows.append(gate.leak[::-1])
    return _ExportedNode(node.name, states[node.name], node.parents, _rows(rows, " "), (), strengths)


def _for_openmarkov(net: Net) -> list[_ExportedNode]:
    """In a table the first parent varies fastest. A gate has a line for each parent, and one for the leak."""
    points, nodes = _points(net), []
    for name in net.variables:
        node, states = net.nodes[name], _state_names(net, name, "pgmx")
        if gate := as_canonical(node.definition):
            rows = [" ".join(_rows(local, " ")) for local in [*gate.parents, [gate.leak]]]
        else:
            rows = _rows(np.moveaxis(_weights(node).T, 0, -1).reshape(-1, len(states)).tolist(), " ")
        parents, model = list(map(_escaped, node.parents)), _MODELS[gate.kind] if gate else ""
        nodes.append(_ExportedNode(_escaped(name), states, parents, rows, model=model, point=points[name]))
    return nodes


def _points(net: Net) -> dict[str, tuple[int, int]]:
    """Parents above their children, since OpenMarkov lays out nothing by itself."""
    names = list(net.variables)
    places = {name: place for place, name in enumerate(names)}
    edges = [(places[parent], places[name]) for name in names for parent in net.parents[name]]
    return {
        names[place]: (_GRID[0] * column, _GRID[1] * row)
        for row, layer in enumerate(layered(len(names), edges).layers, 1)
        for column, place in enumerate([own for own in layer if own < len(names)], 1)
    }


def _rows(rows: Iterable[Sequence[Term]], separator: str) -> list[str]:
    text = cache(lambda weight: repr(float(weight.value)))
    return [separator.join(map(text, row)) for row in rows]
