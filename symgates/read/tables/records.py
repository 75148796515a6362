"""A table in the JSON that symgates writes."""

import json
from typing import Any

from symgates.errors import InputError, LimitError, at, brief
from symgates.read.tables.claims import Claim, Claims, Definition
from symgates.read.tables.labels import Vocabulary
from symgates.read.tables.rows import RENAME


def read_json(text: str, words: Vocabulary) -> Claims:
    """Numbers stay text, so that they keep the digits that they show."""
    try:
        data = json.loads(text, parse_float=str, parse_int=str, parse_constant=str)
    except RecursionError:
        raise LimitError("the file is nested too deeply.") from None
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}: this is not valid JSON: {error.msg}.") from None
    rows = _field(data, "rows", list)
    parents = _parents(data, words)
    output = words.variables[words.y]
    with at("output"):
        names = _field(data["output"], "states", list) if "output" in data else output.states
        states = [_state(words, words.y, name) for name in names]
    cells = []
    for number, row in enumerate(rows, 1):
        with at(f"row {number}"):
            given, entries = _field(row, "given", list), _field(row, "entries", list)
            if (len(given), len(entries)) != (len(parents), len(states)):
                raise InputError(f"it needs {len(parents)} states in given, and {len(states)} entries.")
            if not all(isinstance(entry, str | None) for entry in entries):
                raise InputError("an entry is a string, a number or null.")
            pairs = sorted(zip(parents, given, strict=True), key=lambda pair: pair[0])
            places = tuple([_state(words, parent, name) for parent, name in pairs])
        cells += [
            Claim(places, y, entry, f"row {number}, entry {k}")
            for k, (y, entry) in enumerate(zip(states, entries, strict=True), 1)
            if entry is not None
        ]
    return Claims(cells, _where(data))


def _field(data: object, key: str, kind: type) -> Any:
    if not isinstance(data, dict) or not isinstance(data.get(key), kind):
        raise InputError(f'"{key}" is missing, or is not as `symgates table --format json` writes it.')
    return data[key]


def _parents(data: dict[str, Any], words: Vocabulary) -> list[int]:
    if "parents" not in data:
        return list(range(words.y))
    names = [_field(parent, "name", str) for parent in _field(data, "parents", list)]
    found = [words.name(words.cleaned(name)) for name in names]
    if len(found) != words.y or set(found) != set(range(words.y)):
        own = ", ".join(parent.name for parent in words.variables[:-1])
        raise InputError(
            f"parents: the table has {brief(', '.join(names))}, and the gate {brief(own)}. {RENAME}"
        )
    return [place for place in found if place is not None]


def _state(words: Vocabulary, variable: int, name: object) -> int:
    found = words.state(variable, words.cleaned(name)) if isinstance(name, str) else None
    return words.variables[variable].index(name) if found is None else found


def _where(data: dict[str, Any]) -> list[Definition]:
    pairs = _field(data, "where", list) if data.get("where") else []
    if not all(isinstance(pair, list) and [type(part) for part in pair] == [str, str] for pair in pairs):
        raise InputError("where: each item is a name and an expression.")
    return [Definition(name, text, f"where {brief(name)}") for name, text in pairs]
