"""A gate's keys as a gate file to start from."""

import re
from collections.abc import Mapping
from itertools import starmap
from typing import Any

from symgates.model.variables import label
from symgates.read.keys import GATE_KEYS
from symgates.render.templates import as_json, fill

_SECTIONS = ("local", "latex", "parent", "group", "rule")


def render_gate_file(keys: Mapping[str, Any]) -> str:
    """Top-level keys come first, so that none can slip under a table."""
    top = [_assignment(key, keys[key]) for key in GATE_KEYS if key in keys and key not in _SECTIONS]
    sections = [(f"[{key}]", keys[key]) for key in ("local", "latex") if key in keys]
    sections += [("[[parent]]", parent) for parent in keys.get("parent", [])]
    sections += [(f"[group.{_key(name)}]", group) for name, group in keys.get("group", {}).items()]
    sections += [("[[rule]]", rule) for rule in keys.get("rule", [])]
    return fill("gate.toml.j2", top=top, tables=[(header, _assignments(table)) for header, table in sections])


def _assignments(table: Any) -> list[str]:
    return list(starmap(_assignment, table.items() if isinstance(table, Mapping) else enumerate(table)))


def _assignment(key: object, value: object) -> str:
    return f"{_key(key)} = {_value(value)}"


def _key(key: object) -> str:
    return label(key) if re.fullmatch(r"[A-Za-z0-9_-]+", label(key)) else _value(label(key))


def _value(value: object) -> str:
    if isinstance(value, Mapping):
        return f"{{ {', '.join(_assignments(value))} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_value, value))}]"
    if not isinstance(value, str):
        return label(value)
    if "\\" in value and "'" not in value and value.isprintable():
        return f"'{value}'"
    return as_json(value).replace("\x7f", "\\u007f")
