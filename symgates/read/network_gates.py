"""The nodes of a network that are gates: written in place, deterministic, or taken from elsewhere."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from symgates.algebra.names import canonical, is_family
from symgates.algebra.terms import Term, parameter, parameters_of
from symgates.catalogue import CATALOGUE
from symgates.errors import InputError, at, listed
from symgates.model.gate import Model
from symgates.model.variables import UNKNOWN, NameIndex, Variable, label
from symgates.notation.meaning import Reader
from symgates.read.gate import read_gate
from symgates.read.keys import GATE_KEYS, as_expression, as_list, as_table, as_text, as_variable
from symgates.read.settings import numbers_of
from symgates.read.sources import keys_of, with_options
from symgates.read.symbols import read_latex
from symgates.read.weights import WeightChecker

_OF_THE_NETWORK = ("format", "name", "calculus", "tnorm", "output")
_OF_A_GATE = tuple(key for key in GATE_KEYS if key not in _OF_THE_NETWORK)
_INLINE_KEYS = ("states", "order", "parents", "table", "gate", *_OF_A_GATE)
_BORROWING_KEYS = ("states", "order", "parents", "gate", "n", "levels", "set", "assume", "description")


def written_in(spec: dict[str, Any], folder: str) -> dict[str, Any]:
    """The node with the keys of the gate file that it names, in place of that name."""
    if isinstance(source := spec.get("gate", {}), Mapping):
        return spec
    with at("gate"):
        path = os.path.join(folder, as_text(source))
        if source in CATALOGUE or not ("." in source or os.path.exists(path)):
            return spec
        return spec | {"gate": keys_of(path, spec.get("levels"))}


def completed(
    spec: dict[str, Any],
    calculus: Mapping[str, Any],
    settings: Mapping[str, Any],
    nodes: Mapping[str, Any],
) -> dict[str, Any]:
    """The node with its `parents`, and with the `keys` of its gate under the network's calculus."""
    for key in spec.keys() & set(_OF_THE_NETWORK):
        raise InputError(
            f'"{key}" is not a key of a node. A node has its name and states, and the calculus stands at the top.'
        )
    spec = dict(spec)
    if "gate" in spec:
        keys = _borrowed(as_table(spec, _BORROWING_KEYS), nodes)
    else:
        keys = {key: value for key, value in as_table(spec, _INLINE_KEYS).items() if key in GATE_KEYS}
        if not keys.keys() & {"combine", "formula", "rule"}:
            raise InputError("it needs a table, a gate, or a combine of its own.")
    with at("parent"):
        entries = map(as_table, as_list(keys.get("parent", [])))
        own = [label(entry.get("name", f"X{k}")) for k, entry in enumerate(entries, 1)]
    with at("parents"):
        parents = list(map(label, as_list(spec.get("parents", own))))
    if not parents:
        raise InputError(
            'a gate needs parents, as in parents = ["A", "B"]. A node without any takes a table.'
        )
    places = list(map(NameIndex(own).find, parents))
    if own and len(own) == len(parents) == len(set(places) - {None}):
        parents = [parents[places.index(place)] for place in range(len(own))]
    elif any(found not in (None, place) for place, found in enumerate(places[: len(own)])):
        raise InputError(f"parents: they stand for the gate's {listed(own)}, in that order. Reorder them.")
    spec["parents"] = parents
    if not own and "group" not in keys:
        if "gate" in spec:
            keys["n"] = spec.get("n", len(parents))
        else:
            keys["parent"] = [{"name": name} for name in parents]
    spec["keys"] = keys
    constants = {name: settings[name] for name in constants_of(spec) if name in settings}
    spec["keys"] = with_options(keys, None, calculus["calculus"], calculus.get("tnorm"), None, constants)
    return spec


def constants_of(spec: Mapping[str, Any]) -> list[str]:
    with at("constants"):
        return list(as_table(spec.get("keys", {}).get("constants", {})))


def reopened(specs: Mapping[str, dict[str, Any]], names: Sequence[str]) -> list[str]:
    """Makes a symbol again of each of these `names` that one gate has set, as a fitted one does. Gives those nodes."""
    settings = {node: as_table(spec.get("keys", {}).get("set", {})) for node, spec in specs.items()}
    changed = []
    for name in names:
        owners = [node for node in specs if canonical(name) in map(canonical, settings[node])]
        if owners[1:]:
            raise InputError(
                f"set: the gates of {listed(owners)} each set their own {name}. Change it in its node."
            )
        for node in owners if not is_family(name) else ():
            own = next(key for key in settings[node] if canonical(key) == canonical(name))
            specs[node]["keys"] = with_options(specs[node]["keys"], settings={own: own})
            changed.append(node)
    return changed


def _borrowed(spec: dict[str, Any], nodes: Mapping[str, Any]) -> dict[str, Any]:
    """A graded gate of the catalogue gets as many levels as its parents have states."""
    with at("parents"):
        parents = [nodes.get(label(parent)) for parent in as_list(spec.get("parents", []))]
    stated = [node["states"] for node in (*parents, spec) if isinstance(node, Mapping) and "states" in node]
    with at("gate"):
        source, levels = spec["gate"], spec.get("levels")
        if isinstance(source, Mapping):
            keys = as_table(source, GATE_KEYS)
        else:
            listing = CATALOGUE.get(source)
            if listing and listing.levels and levels is None and stated:
                levels = len(as_list(stated[0]))
            keys = keys_of(source, levels)
    n = spec.get("n")
    if n is None and "parent" not in keys and len(as_table(keys.get("group", {}))) == 1 and parents:
        n = len(parents)
    settings = spec.get("set") and as_table(spec["set"])
    return with_options(keys, n, assume=spec.get("assume"), settings=settings)


def read_node(name: str, spec: Mapping[str, Any], parents: Sequence[Variable]) -> Model:
    """The gate, over the network's own variables."""
    keys = dict(spec["keys"])
    if "parent" in keys and "local" not in keys:  # a parent with no table of its own has the network's states
        variables = {parent.name: parent for parent in parents}
        keys["parent"] = entries = list(map(as_table, keys["parent"]))
        for entry in entries:
            if list(entry) == ["name"] and label(entry["name"]) in variables:
                entry |= _lowest_first(variables[label(entry["name"])], "rule" not in keys)
    output = keys.get("output", {})
    output = dict(output) if isinstance(output, Mapping) else {}
    if "states" in spec:
        with at("states"):
            ours = as_variable(name, spec)
            if "states" in output:
                _require_same_places(ours, as_variable(name, output))
        output = {}
    # The output gets its name afterwards, as the node may be called X1 and a parent Y.
    output |= {key: spec[key] for key in ("states", "order") if key in spec}
    keys["output"] = output | {"name": "the node"}
    # The variables are the network's, so only the parameters keep their symbols.
    model = read_gate({key: value for key, value in keys.items() if key != "latex"})
    latex = read_latex(keys, model.parameters, Reader(model.algebra), is_strict="gate" not in spec)
    if len(model.parents) != len(parents):
        raise InputError(f"parents: it lists {len(parents)}, and its gate has {len(model.parents)}.")
    turns = [_matched(own, parent) for own, parent in zip(model.parents, parents, strict=True)]
    model = model.over(parents, range(len(parents)), turns)
    typed = model.output.typed if "states" in spec else model.output.states  # its children's tables follow it
    return replace(model, name=name, latex=latex, output=replace(model.output, name=name, typed=typed))


def _require_same_places(node: Variable, output: Variable) -> None:
    """A node's states take the places of its gate's, so the same states in another order would swap."""
    if (places := node.named_in(output)) and places != sorted(places):
        raise InputError(f"its gate lists them as {listed(output.states)}, lowest first. Use that order.")


def _lowest_first(variable: Variable, is_numbered: bool) -> dict[str, Any]:
    """The keys of a parent. A rule tests states by name, so it needs no order."""
    if variable.ascending is None and not is_numbered:
        return {"states": variable.states, "order": UNKNOWN}
    states = [variable.states[place] for place in variable.order("combine")]
    return {"states": states, "order": states}


def _matched(own: Variable, parent: Variable) -> list[int]:
    """For each state of the parent, the place of the gate's state: by name, as yes or no, or by number."""
    with at(f"parent {parent.name}"):
        is_numbered = own.states == tuple(map(str, range(parent.size)))
        if not (is_numbered or parent.named_in(own)):
            raise InputError(
                f"its states are {listed(parent.states)}, and the gate has rows for {listed(own.states)}. "
                "Make them agree."
            )
        return parent.places_in(own)


def refuse_accidental_sharing(
    specs: Mapping[str, Mapping[str, Any]],
    models: Mapping[str, Model],
    values: Mapping[Term, Term],
    reader: Reader,
) -> None:
    """Two gates from the catalogue both call their first parameter q1, and one name is one parameter."""
    owners: dict[str, str] = {}
    for node, model in models.items():
        if "gate" not in specs[node]:
            continue
        written = as_table(specs[node].get("set") or {}).values()
        texts = [as_expression(value) for value in written if not isinstance(value, list | tuple)]
        chosen = set(parameters_of(*map(Reader(reader.algebra, keeps_names=True).term, texts)))
        for name in model.parameters:
            families = (own for own in chosen if is_family(own))
            if name in chosen or any(numbers_of(family, [name]) for family in families):
                continue
            is_left = parameters_of(values.get(parameter(name), parameter(name)))
            if is_left and owners.setdefault(name, node) != node:
                raise InputError(
                    f"node {node}: its gate and that of {owners[name]} both have a parameter {name}, which would tie "
                    f'them. Rename it in one, as in set = {{ "{name}" = "r1" }} or {{ q_i = "r_i" }}, or tie them on '
                    f'purpose with set = {{ "{name}" = "{name}" }}.'
                )


def with_values(model: Model, checker: WeightChecker) -> Model:
    """The gate after the network's `set`."""
    if not checker.values or not any(parameter(name) in checker.values for name in model.parameters):
        return model
    latents = tuple(replace(latent, rows=tuple(map(checker.row, latent.rows))) for latent in model.latents)
    return replace(model, latents=latents, formula=checker.formula(model.formula))
