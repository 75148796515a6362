"""The parents' states as Python holds them. Data that has labels goes by its labels, and never by position."""

from collections.abc import Callable, Mapping, Sequence, Set
from typing import Any

import numpy as np

from symgates.errors import InputError, listed
from symgates.model.variables import NameIndex, Variable, label


def labelled(data: Any) -> dict[Any, Any] | None:
    """The items of a mapping, a named tuple, a record array, a Series or a DataFrame. None if it has no labels."""
    if isinstance(data, Mapping):
        return dict(data)
    if isinstance(data, tuple) and hasattr(data, "_asdict"):
        return dict(data._asdict())
    if hasattr(data, "columns") or hasattr(data, "keys"):
        labels = list(data.columns if hasattr(data, "columns") else data.keys())
    else:
        labels = list(getattr(getattr(data, "dtype", None), "names", None) or ())
    if labels == list(range(len(labels))):  # the numbers that pandas gives to data without labels
        return None
    if len(set(labels)) < len(labels):
        raise InputError(f"the labels {listed(labels)} repeat one. Keep one of each.")
    return {name: data[name] for name in labels}


def in_order(parents: Sequence[Variable], data: Any) -> list[Any] | None:
    """What labelled data holds for each parent. A data set may have further columns, and a mapping no other keys."""
    if (items := labelled(data)) is None:
        return None
    names, found = NameIndex(parent.name for parent in parents), dict[int, Any]()
    for name, item in items.items():
        place = names.index(name, "parent") if isinstance(data, Mapping) else names.find(name)
        if place is not None:
            if place in found:
                raise InputError(f"{parents[place].name} is named twice.")
            found[place] = item
    if missing := [parent.name for place, parent in enumerate(parents) if place not in found]:
        raise InputError(
            f"the gate needs a state for each parent, and {listed(missing)} is not among {listed(items)}. "
            "Label each state with its parent's name, or pass a plain list or array in the parents' order."
        )
    return [found[place] for place in range(len(parents))]


def one_row(parents: Sequence[Variable], given: Any) -> list[Any]:
    """The states in `1,0`, in `Flu=yes,Cold=no`, in a sequence or in labelled data, in the parents' order."""
    if isinstance(given, str):
        given = _from_text(parents, given)
    if _holds_labelled(given) and len(given) == 1:
        return one_row(parents, given[0])
    if isinstance(given, Set):
        raise InputError("a set has no order. Pass a list, or a mapping from each parent to its state.")
    states = in_order(parents, given)
    cells = [np.asarray(state, dtype=object) for state in ([given] if states is None else states)]
    if any(cell.size != 1 for cell in cells) if states else cells[0].ndim > 1 and len(cells[0]) > 1:
        raise InputError("one row of states is due, and this has several.")
    return [state for cell in cells for state in cell.flat]


def _holds_labelled(data: Any) -> bool:
    kinds = dict(zip(map(type, data), data, strict=True)) if isinstance(data, list | tuple) else {}
    return any(hasattr(row, "keys") or labelled(row) for row in kinds.values())


def _from_text(parents: Sequence[Variable], text: str) -> list[str] | dict[str, str]:
    items = [item.strip() for item in text.strip("() ").split(",")]
    pairs = [item.partition("=") for item in items]
    if not pairs[0][1] or parents[0].names.find(items[0]) is not None:
        return items
    states = {label(name): state for name, _, state in pairs}
    if len(states) < len(items):
        raise InputError("a parent is named twice.")
    return states


def many_rows(parents: Sequence[Variable], data: Any) -> Any:
    """The places of the states in one row or in an array of rows, with the parents along the last axis."""
    data = _from_text(parents, data) if isinstance(data, str) else data
    if (columns := in_order(parents, data)) is not None:
        if len({tuple(column.keys()) for column in columns if hasattr(column, "keys")}) > 1:
            raise InputError("the parents' columns label their rows differently. Join them in one DataFrame.")
        places = [_places(column, parent.index) for parent, column in zip(parents, columns, strict=True)]
        if len({column.shape for column in places} - {()}) > 1:
            raise InputError("the parents' columns differ in length.")
        return np.stack(np.broadcast_arrays(*places), axis=-1)
    if _holds_labelled(data):
        return np.array([many_rows(parents, row) for row in data])
    try:
        rows = np.asarray(data)
    except ValueError:
        raise InputError("its rows differ in length.") from None
    if rows.shape[-1:] != (len(parents),):
        raise InputError(f"it needs the states of {len(parents)} parents in each row.")
    if rows.dtype.kind in "iu" and _are_places(parents, rows):
        return rows
    return np.stack([_places(rows[..., k], parent.at_place) for k, parent in enumerate(parents)], axis=-1)


def _are_places(parents: Sequence[Variable], rows: Any) -> bool:
    """The usual case, which needs no copy: every number is in range, and can mean nothing but its place."""
    sizes = [parent.size for parent in parents if parent.is_numbered_by_place]
    if len(sizes) < len(parents) or rows.min(initial=0) < 0:
        return False
    return bool(rows.max(initial=0) < min(sizes) or (rows < np.array(sizes)).all())


def _places(states: Any, index: Callable[[object], int]) -> Any:
    states = np.asarray(states)
    if states.dtype == object:  # it may hold values that do not sort
        states = states.astype(str)
    distinct, inverse = np.unique(states, return_inverse=True)
    return np.array(list(map(index, distinct.tolist())), dtype=np.intp)[inverse].reshape(states.shape)
