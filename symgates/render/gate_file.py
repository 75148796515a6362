"""A gate's keys as a gate file to start from."""

import re
from collections.abc import Mapping
from fractions import Fraction
from itertools import starmap
from typing import Any

from symgates.algebra.printer import number_text
from symgates.model.variables import label
from symgates.read.keys import GATE_KEYS
from symgates.render.templates import as_json, fill

_SECTIONS = ("local", "latex", "parent", "group", "rule")


def render_gate_file(keys: Mapping[str, Any]) -> str:
    """Top-level keys come first, so that none can slip under a table."""
    top = [assignment(key, keys[key]) for key in GATE_KEYS if key in keys and key not in _SECTIONS]
    sections = [(f"[{key}]", keys[key]) for key in ("local", "latex") if key in keys]
    sections += [("[[parent]]", parent) for parent in keys.get("parent", [])]
    sections += [(f"[group.{toml_key(name)}]", group) for name, group in keys.get("group", {}).items()]
    sections += [("[[rule]]", rule) for rule in keys.get("rule", [])]
    return fill("gate.toml.j2", top=top, tables=[(header, _assignments(table)) for header, table in sections])


def _assignments(table: Any) -> list[str]:
    return list(starmap(assignment, table.items() if isinstance(table, Mapping) else enumerate(table)))


def assignment(key: object, value: object) -> str:
    return f"{toml_key(key)} = {toml_value(value)}"


def toml_key(key: object) -> str:
    return label(key) if re.fullmatch(r"[A-Za-z0-9_-]+", label(key)) else toml_value(label(key))


def toml_value(value: object) -> str:
    if isinstance(value, Mapping):
        return f"{{ {', '.join(_assignments(value))} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(toml_value, value))}]"
    if isinstance(value, Fraction):
        return f'"{text}"' if "/" in (text := number_text(value)) else text
    if not isinstance(value, str):
        return label(value)
    if "\\" in value and "'" not in value and value.isprintable():
        return f"'{value}'"
    # as \n, a new line before a u would look like \nu
    pieces = re.split(r"(\x7f|[\b\f\n\r\t](?=[a-z]))", value)
    escaped = (f"\\u{ord(own):04x}" if k % 2 else as_json(own)[1:-1] for k, own in enumerate(pieces))
    return f'"{"".join(escaped)}"'
