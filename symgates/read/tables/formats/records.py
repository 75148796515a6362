"""A table in the JSON that symgates writes."""

import json
from functools import partial
from typing import Any

from symgates.errors import InputError, LimitError, at, brief, listed
from symgates.read.keys import as_count
from symgates.read.tables.claims import Claim, Claims, Definition
from symgates.read.tables.compact import ANY, Count, Facts, counted, require_checkable, together
from symgates.read.tables.grids.rows import RENAME
from symgates.read.tables.labels import Vocabulary


def read_json(text: str, words: Vocabulary) -> Claims:
    """Numbers stay text, so that they keep the digits that they show."""
    try:
        data = json.loads(text, parse_float=str, parse_int=str, parse_constant=str)
    except RecursionError:
        raise LimitError("the file is nested too deeply.") from None
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}: this is not valid JSON: {error.msg}.") from None
    rows = _field(data, "rows", list)
    heads, output = _heads(data, words), words.variables[words.y]
    state = partial(_state, words, is_logic=data.get("states") == "logic")
    with at("output"):
        names = _field(data["output"], "states", list) if "output" in data else output.states
        states = [state(words.y, name) for name in names]
    cells: list[Claim] = []
    for number, row in enumerate(rows, 1):
        with at(f"row {number}"):
            given, entries = _field(row, "given", list), _field(row, "entries", list)
            if (len(given), len(entries)) != (len(heads), len(states)):
                raise InputError(f"it needs {len(heads)} states in given, and {len(states)} entries.")
            if not all(isinstance(entry, str | None) for entry in entries):
                raise InputError("an entry is a string, a number or null.")
            facts: Facts = {}
            for (parents, tallied), item in zip(heads, given, strict=True):
                if item is None or tallied is not None:
                    facts = together(facts, _open(parents, tallied, item))
                else:
                    facts[parents[0]] = state(parents[0], item)
            spanned = words.spans.rows(facts)
        cells += [
            Claim(places, y, entry, f"row {number}, entry {k}")
            for k, (y, entry) in enumerate(zip(states, entries, strict=True), 1)
            if entry is not None
            for places in spanned
        ]
        require_checkable(cells)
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


def _heads(data: dict[str, Any], words: Vocabulary) -> list[tuple[tuple[int, ...], int | None]]:
    """For each item of a row's `given`: its parent, or the parents and the state that it counts."""
    parents = _parents(data, words)
    if "given" not in data:
        return [((parent,), None) for parent in parents]
    heads = []
    with at("given"):
        for head in _field(data, "given", list):
            is_count = isinstance(head, dict) and "count" in head
            names = _field(head, "among", list) if is_count else [_field(head, "parent", str)]
            found = [words.name(words.cleaned(str(name))) for name in names]
            places = tuple(place for place in found if place is not None and place != words.y)
            if len(set(places)) < len(names) or len({words.variables[k].states for k in places}) != 1:
                raise InputError(
                    f"{listed(names)} are not parents of the gate with the same states. {RENAME}"
                )
            heads.append((places, _state(words, places[0], head["count"]) if is_count else None))
        named = [places[0] for places, tallied in heads if tallied is None]
        among = {place for places, tallied in heads if tallied is not None for place in places}
        if sorted([*named, *among]) != sorted(parents):
            raise InputError("it has to name each parent once, or else count it.")
    return heads


def _open(parents: tuple[int, ...], tallied: int | None, item: object) -> Facts:
    if item is None or tallied is None:
        return dict.fromkeys(parents, ANY)
    return counted(Count(parents, tallied, as_count(item)))


def _state(words: Vocabulary, variable: int, name: object, is_logic: bool = False) -> int:
    """In logic, f is true of the variable F, and no word for false."""
    text = words.cleaned(name) if isinstance(name, str) else ""
    own = words.variables[variable]
    literal = (
        (words.fact(text, literals=True) or {}).get(variable) if is_logic and name not in own.states else None
    )
    found = literal if isinstance(literal, int) else words.state(variable, text)
    return own.index(name) if found is None else found


def _where(data: dict[str, Any]) -> list[Definition]:
    pairs = _field(data, "where", list) if data.get("where") else []
    if not all(isinstance(pair, list) and [type(part) for part in pair] == [str, str] for pair in pairs):
        raise InputError("where: each item is a name and an expression.")
    return [Definition(name, text, f"where {brief(name)}") for name, text in pairs]
