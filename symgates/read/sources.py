"""GATE and the options of the commands, as the keys of one gate file."""

import math
import numbers
import os
import sys
from collections.abc import Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

from symgates import limits
from symgates.catalogue import CATALOGUE, names_like
from symgates.errors import InputError, LimitError, at, listed, unknown
from symgates.model.labelled import labelled
from symgates.read.constants import keeps_letter
from symgates.read.files import FilePath, read_toml
from symgates.read.formats.extensions import is_foreign, open_network, split_node
from symgates.read.keys import as_count, as_list, as_table, as_text


def keys_of(source: FilePath, levels: int | None = None) -> dict[str, Any]:
    """The keys of a catalogue gate or a gate file."""
    name = str(source).strip().casefold().replace("_", "-").replace(" ", "-")
    listing = CATALOGUE.get(name) if isinstance(source, str) else None
    if levels is not None and not (listing and (listing.levels or levels == 2)):
        raise InputError(
            "levels: this gate fixes its own states. Only graded gates of the catalogue, such as MAX, take it."
        )
    if listing:
        with at("levels"):
            count = as_count(listing.levels or 2 if levels is None else levels, 2)
            if count > limits.LEVELS:
                raise LimitError(f"the limit is {limits.LEVELS}.")
        about = {"name": name, "description": listing.description, "source": listing.source}
        return about | listing.keys(count)
    file, node = split_node(source)
    if node or is_foreign(file):
        with at(file):
            return open_network(file).gate_keys(node)
    path = Path(source)
    if isinstance(source, str) and not path.suffix and len(path.parts) <= 1 and not os.path.exists(path):
        nearby = [f"{source}.toml"] if os.path.exists(f"{source}.toml") else []
        raise unknown("gate", source, nearby or names_like(name))
    with at(str(source)):
        if path.suffix.lower() in (".csv", ".tsv", ".tex", ".md"):
            raise InputError("this is a table, where a gate is due. The gate comes first: check GATE TABLE.")
        keys = read_toml(path)
        if "node" in keys or "joint" in keys:
            raise InputError(
                f"this is a network, where a gate is due. Name a node, as in {path.name}:Node, or use query."
            )
        return {"name": path.stem, **keys}


def with_options(
    keys: Mapping[str, Any],
    n: int | Mapping[str, int] | None = None,
    calculus: str | None = None,
    tnorm: str | None = None,
    assume: str | Sequence[Any] | None = None,
    settings: Mapping[Any, Any] | None = None,
    latex: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    """`keys` with the options written into them. Assumptions, settings and symbols add to the file's own."""
    result = dict(keys)
    if n is not None:
        with at("n"):
            result |= _sized(result, n)
    if calculus is not None:
        result["calculus"] = calculus
        result.pop("tnorm", None)
    if tnorm is not None:
        result["tnorm"] = tnorm
    if assume := plain_values(assume):
        with at("assume"):
            result["assume"] = [*_texts(result.get("assume", [])), *_texts(assume)]
    if settings is not None and len(settings):
        with at("set"):
            result |= _with_settings(result, as_table(plain_values(settings)))
    if latex:
        with at("latex"):
            result["latex"] = as_table(result.get("latex", {})) | as_table(latex)
    return result


def _with_settings(keys: Mapping[str, Any], settings: Mapping[str, Any]) -> dict[str, Any]:
    """A constant that becomes a letter keeps the value that it was set to before."""
    earlier, constants = as_table(keys.get("set", {})), as_table(keys.get("constants", {}))
    kept = {
        name: earlier[name]
        for name in constants.keys() & earlier.keys()
        if keeps_letter(name, settings.get(name)) and not keeps_letter(name, earlier[name])
    }
    return {"set": {**earlier, **settings}} | ({"constants": constants | kept} if kept else {})


def _texts(value: object) -> list[str]:
    return [value] if isinstance(value, str) else [as_text(text) for text in as_list(value)]


def _sized(keys: Mapping[str, Any], n: int | Mapping[str, int]) -> dict[str, Any]:
    groups = as_table(keys.get("group", {}))
    if not isinstance(n, Mapping):
        if not groups:
            return {"n": as_count(n, 1)}
        if len(groups) > 1 or "parent" in keys:
            raise InputError(
                f"the gate has the groups {listed(groups)}. Size each, as in -n {next(iter(groups))}=3."
            )
        n = dict.fromkeys(groups, n)
    for name in n.keys() - groups.keys():
        raise unknown("group", name, groups)
    sized = {name: as_table(groups[name]) | {"n": as_count(size)} for name, size in n.items()}
    return {"group": groups | sized}


def given_keys(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The keys of a file from the arguments of a constructor. The `misspelt` ones stay, to be refused with a mend."""
    keys = {key: value for key, value in arguments.items() if key not in ("self", "misspelt")}
    keys |= arguments["misspelt"]
    return {key: plain_values(value) for key, value in keys.items() if value is not None}


def plain_values(value: Any) -> Any:
    """`value` as a file gives it: SymPy as notation, a float as a decimal, an array as a list, a Series as a table."""
    if isinstance(value, str | int | float) or value is None:
        return Decimal(str(value)) if isinstance(value, float) and math.isfinite(value) else value
    if "sympy" in sys.modules and isinstance(value, sys.modules["sympy"].Basic):
        from symgates.notation.from_sympy import notation_of

        is_truth = value.is_Boolean and value.is_Atom and not value.is_Symbol
        return bool(value) if is_truth else notation_of(value)
    if (items := labelled(value)) is not None:
        return {key if isinstance(key, int) else str(key): plain_values(item) for key, item in items.items()}
    if isinstance(value, list | tuple | range):
        return [plain_values(item) for item in value]
    if hasattr(value, "tolist"):
        return plain_values(value.tolist())
    return str(value) if isinstance(value, numbers.Rational) else value
