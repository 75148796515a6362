"""A gate at every size that its file allows."""

import itertools
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from symgates.algebra.names import canonical
from symgates.errors import InputError, LimitError, quietly
from symgates.model.gate import Model
from symgates.read.definition import written_out
from symgates.read.gate import read_gate
from symgates.read.sources import with_options

Size = int | dict[str, int]  # n, or the size of each group

_MOST_GROUP_SIZES = 40


@dataclass(frozen=True)
class Family:
    keys: Mapping[str, Any]

    def without_formula(self) -> "Family":
        return Family({key: value for key, value in self.keys.items() if key != "formula"})

    def tables_alone(self) -> "Family":
        """A gate with the same causes and a constant effect, which therefore exists at every size."""
        keys = {
            key: value for key, value in self.keys.items() if key not in ("combine", "threshold", "latex")
        }
        return Family(keys | {"formula": "1", "output": {"name": "·", "states": [0]}})

    def with_constants(self, values: Mapping[str, int]) -> "Family":
        return Family({**self.keys, "constants": {**self.keys["constants"], **values}})

    def with_letters(self, values: Mapping[str, int]) -> "Family":
        """Formulas keep these constants by name, and tables take these values."""
        names = set(map(canonical, values))
        settings = {key: own for key, own in self.keys.get("set", {}).items() if canonical(key) not in names}
        return Family({**self.with_constants(values).keys, "set": settings | {name: name for name in values}})

    def at(self, size: Size | None) -> Model:
        with quietly():
            return read_gate(with_options(self.keys, size))

    def up_to(self, largest: int) -> Iterator[tuple[Size, Model]]:
        """Smallest first. f is written out for each, so that a trial does not rest on the automaton."""
        groups = list(self.keys.get("group", {}))
        sizes: list[Any] = [None] if "parent" in self.keys else list(range(1, largest + 1))
        if groups:
            counts = itertools.product(range(5 if groups[1:] else largest + 1), repeat=len(groups[:4]))
            sizes = [
                dict(zip(groups, each, strict=False)) for each in sorted(counts, key=sum)[:_MOST_GROUP_SIZES]
            ]
        for size in sizes:
            try:
                model = self._written_out(size)
            except LimitError:
                return
            except InputError:
                continue  # such as a setting for a parent that this size lacks
            yield size or len(model.parents), model

    def tried(self, size: Size | None) -> Model | None:
        """The gate at one size, if it has that."""
        with suppress(InputError):
            return self._written_out(None if "group" not in self.keys and "parent" in self.keys else size)
        return None

    def _written_out(self, size: Size | None) -> Model:
        model = self.at(size)
        return replace(model, function=written_out(model))
