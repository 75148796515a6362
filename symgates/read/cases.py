"""The columns of a data set as states of variables, with how often each case was seen."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from symgates.errors import InputError, at, brief, listed, unknown
from symgates.model.variables import NameIndex, Variable, label
from symgates.model.words import truth
from symgates.read.datasets import DataSet, Labels
from symgates.read.tables.grids.numbering import NUMBERING
from symgates.read.tables.spelling import loose

MISSING = -1

_BLANKS = {"", "na", "n/a", "#n/a", "nan", "null", "?", "*", ".", "<na>"}  # unless a state is so named
_COUNTS = re.compile(r"counts?|freq|frequency|(n|weights?)", re.IGNORECASE)  # the last may be something else
_COUNT = re.compile(r"[0-9]{1,15}(\.[0-9]*)?(e[-+]?[0-9]{1,2})?", re.IGNORECASE)
_GROUPED = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")


class Cases(NamedTuple):
    """`states` has a column of places for each variable. `missing` is how many cases were left out."""

    states: Sequence[NDArray[np.integer]]
    counts: NDArray[np.float64] | None
    numbers: Any  # what each row is called
    missing: float
    counted_by: str | None
    unused: Sequence[str]

    @property
    def total(self) -> float:
        return len(self.numbers) if self.counts is None else float(self.counts.sum())

    def place(self, case: int) -> str:
        return f"row {brief(self.numbers[case])}"


class Columns:
    """A data set's columns by name. `rename` has the gate's word for a column or a state. Ignored ones have none."""

    def __init__(self, data: DataSet, rename: Mapping[str, str], ignore: Sequence[str] = ()) -> None:
        self._data, self._renamed = data, {loose(label(its)): label(ours) for its, ours in rename.items()}
        self.names = [self._renamed.get(loose(column.name), column.name) for column in data.columns]
        self._index = NameIndex(self.names, loose)
        with at("ignore"):
            ignored = set(map(self.named, [ignore] if isinstance(ignore, str) else ignore))
        self.names = ["" if place in ignored else name for place, name in enumerate(self.names)]
        self._index = NameIndex(self.names, loose)

    def find(self, name: str) -> int | None:
        if (place := self._index.find(name)) is not None and self.names.count(self.names[place]) > 1:
            raise InputError(f'two columns are named "{brief(name)}". Keep one.')
        return place

    def named(self, name: str) -> int:
        if (place := self.find(name)) is None:
            raise unknown("column", name, filter(None, self.names))
        return place

    def of_counts(self, name: str | None, taken: Sequence[str]) -> int | None:
        """The column so named, or else one that is called as counts are and is no variable."""
        if name is not None:
            with at("counts"):
                return self.named(name)
        variables = set(map(self.find, taken))
        found = [k for k, own in enumerate(self.names) if _COUNTS.fullmatch(own) and k not in variables]
        if found[1:]:
            raise InputError(
                f"{listed(self.names[k] for k in found)} may each hold counts. Name one with --counts."
            )
        return found[0] if found else None

    def others(self, *taken: int | None) -> list[str]:
        """The names of all further columns, but for those that only number the rows."""
        names = list(enumerate(self.names))[self._data.in_index :]
        return [name for k, name in names if k not in taken and not NUMBERING.fullmatch(name)]

    def states(self, variable: Variable, place: int) -> NDArray[np.int16]:
        """The place of the variable's state in each row, or `MISSING`."""
        column, found = self._data.columns[place], []
        for code, text in enumerate(self._state(variable, own) for own in column.labels):
            is_blank = text.casefold() in _BLANKS and variable.names.find(text) is None
            try:
                found.append(MISSING if is_blank else variable.index(text))
            except InputError as error:
                mend = "Where the file has its own words, pass --rename ITS=OURS. Remove a column that is no variable."
                self._refuse(column, code, f"{error} {mend}")
                found.append(MISSING)
        if self._may_count_from_1(variable, column):
            raise InputError(
                f'column "{brief(column.name)}": its codes may count from 0 or from 1. Write the states '
                f"{listed(variable.states)}, or name them, as in --rename 1={variable.states[0]}."
            )
        return np.array(found, np.int16).take(column.places)

    def _state(self, variable: Variable, text: str) -> str:
        """The gate's word for it, unless that is a state of another variable: columns may share their codes."""
        ours = self._renamed.get(loose(text), text)
        is_known = variable.names.find(ours) is not None or truth(ours) is not None or _COUNT.fullmatch(ours)
        return ours if is_known or ours.casefold() in _BLANKS else text

    def _may_count_from_1(self, variable: Variable, column: Labels) -> bool:
        """Whether states that have only names are given as numbers, of which none is 0."""
        if variable.boolean_places or any(map(str.isdigit, "".join(variable.states))):
            return False
        used = (column.labels[code] for code in np.flatnonzero(np.bincount(column.places)).tolist())
        codes = [self._state(variable, own) for own in used if own.casefold() not in _BLANKS]
        return bool(codes) and all(_COUNT.fullmatch(own) and float(own) for own in codes)

    def counts(self, place: int) -> NDArray[np.float64]:
        column, found = self._data.columns[place], []
        may_group = self._data.is_continental and all(
            _GROUPED.fullmatch(own) for own in column.labels if "." in own
        )
        for code, text in enumerate(column.labels):
            if not (is_number := _COUNT.fullmatch(text)):
                self._refuse(
                    column, code, f'"{brief(text)}" is no count. Write a number, without separators.'
                )
            elif may_group and _GROUPED.fullmatch(text):
                message = f"{text} may have a point between its thousands. Write {text.replace('.', '')} or {text}0."
                self._refuse(column, code, message)
            found.append(float(text) if is_number else 0)
        return np.array(found).take(column.places)

    def _refuse(self, column: Labels, code: int, message: str) -> None:
        """If any row has that label."""
        for row in np.flatnonzero(column.places == code)[:1]:
            raise InputError(
                f'row {brief(self._data.numbers[row])}, column "{brief(column.name)}": {message}'
            )

    def cases(self, variables: Sequence[Variable], counts: str | None) -> Cases:
        """Those that have a state for each of the variables."""
        names = [variable.name for variable in variables]
        if absent := [name for name in names if self.find(name) is None]:
            mend = "Name the effect's column with --effect, or pass" if names[-1] in absent else "Pass"
            raise InputError(
                f"the cases have the columns {listed(filter(None, self.names))}, and none for {listed(absent)}. "
                f"{mend} --rename ITS=OURS for each."
            )
        places, counted = list(map(self.named, names)), self.of_counts(counts, names)
        states = list(map(self.states, variables, places))
        weights = None if counted is None else self.counts(counted)
        if counts is None and counted is not None:
            _require_tallies(self.names[counted], weights, states)
        is_whole = np.all([column != MISSING for column in states], axis=0)
        missing = float((~is_whole).sum() if weights is None else weights[~is_whole].sum())
        is_kept, numbers = is_whole if weights is None else is_whole & (weights > 0), self._data.numbers
        if not is_kept.any():
            raise InputError(
                "no case is left once those with a missing value are left out."
                if missing
                else "there are no cases."
            )
        if not is_kept.all():
            states, numbers = [column[is_kept] for column in states], np.asarray(numbers)[is_kept]
            weights = None if weights is None else weights[is_kept]
        counted_by = None if counted is None else self.names[counted]
        return Cases(states, weights, numbers, missing, counted_by, self.others(*places, counted))


def _require_tallies(name: str, weights: Any, states: Sequence[Any]) -> None:
    """A column called n or weight holds counts for sure only if no case stands twice, and it numbers no rows."""
    if not (match := _COUNTS.fullmatch(name)) or not match[1]:
        return
    is_numbering = len(weights) > 2 and (np.diff(weights) == 1).all()
    if is_numbering or (weights % 1).any() or np.unique(states, axis=1).shape[1] < len(weights):
        raise InputError(
            f'the column "{name}" may or may not say how often each case was seen. '
            f"Pass --counts {name} or --ignore {name}."
        )
