"""Networks as BIF, XMLBIF and XDSL, with every number at the full precision of a float."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

import numpy as np

from symgates.algebra.terms import Term
from symgates.errors import InputError, brief, listed, unknown
from symgates.model.network import Factor, Net, Node
from symgates.networks.gates import tabulated
from symgates.networks.noisy_max import NoisyMax, as_noisy_max
from symgates.read.files import FilePath
from symgates.read.formats.extensions import EXTENSIONS
from symgates.render.tables.printout import row_labels
from symgates.render.templates import fill

FORMATS = ("bif", "xmlbif", "xdsl")

# What both pgmpy and pyAgrum read back unchanged, and for XDSL what GeNIe takes as an id.
_BIF_WORD = (
    r"(?!(?:network|variable|probability|property|type|discrete|default|table)$)[A-Za-z_][A-Za-z0-9_.-]*"
)
_XML_TEXT = r"(?!.*  )[^\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+"
_ID = r"[A-Za-z][A-Za-z0-9_]*"
_NAMES = {
    "bif": (
        _BIF_WORD,
        f"{_BIF_WORD}|-?[0-9]+",
        "ASCII letters, digits and _, no keyword of BIF, or export XMLBIF",
    ),
    "xmlbif": (_XML_TEXT, _XML_TEXT, "printable characters and single spaces"),
    "xdsl": (_ID, _ID, "an ASCII letter and then letters, digits and _, or export XMLBIF"),
}


class _ExportedNode(NamedTuple):
    name: str
    states: Sequence[str]
    parents: Sequence[str]
    rows: Sequence[str]
    labels: Sequence[str] = ()
    strengths: Sequence[int] = ()


def export_format(path: FilePath | None, format: str | None) -> str:
    """The format asked for, or else the one that the file's extension names."""
    if format is None:
        format = EXTENSIONS.get(Path(path or "").suffix.lower())
        if format is None:
            raise InputError(f"name the format, with --format or a file in {listed(EXTENSIONS)}.")
    if format.lower() not in FORMATS:
        raise unknown("format", format, FORMATS)
    return format.lower()


def require_exportable(net: Net) -> None:
    if not net.calculus.subtracts:
        raise InputError(
            f"its weights are possibilities ({net.calculus.name}), which other tools would take for "
            "probabilities. Only sum-product can be exported."
        )
    if net.parameters:
        raise InputError(f"these formats hold numbers only. Give {listed(net.parameters)} values with --set.")


def render_export(net: Net, format: str) -> str:
    found = {name: as_noisy_max(node.definition) for name, node in net.nodes.items() if format == "xdsl"}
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
    return list(map(escape, names))


def _table(
    node: Node, turned: Mapping[str, NoisyMax], states: Mapping[str, list[str]], format: str
) -> _ExportedNode:
    table = node.definition if isinstance(node.definition, Factor) else tabulated(node.definition, {})
    weights = np.flip(table.weights, tuple(k for k, name in enumerate(node.parents) if name in turned))
    rows = _rows(weights.reshape(-1, weights.shape[-1]).tolist(), ", " if format == "bif" else " ")
    given = [states[parent] for parent in node.parents]
    labels = row_labels(given, ", ") if format == "bif" and given else ()
    return _ExportedNode(escape(node.name), states[node.name], list(map(escape, node.parents)), rows, labels)


def _noisy_max(node: Node, gates: Mapping[str, NoisyMax], states: Mapping[str, list[str]]) -> _ExportedNode:
    gate, rows, strengths = gates[node.name], [], []
    for parent, local in zip(node.parents, gate.parents, strict=True):
        for place, row in reversed(local.items()):
            strengths.append(len(local) - 1 - place if parent in gates else place)
            rows.append(row[::-1])
    rows.append(gate.leak[::-1])
    return _ExportedNode(node.name, states[node.name], node.parents, _rows(rows, " "), (), strengths)


def _rows(rows: Iterable[Sequence[Term]], separator: str) -> list[str]:
    text = cache(lambda weight: repr(float(weight.value)))
    return [separator.join(map(text, row)) for row in rows]
