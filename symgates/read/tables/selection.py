"""Which of a document's tables is meant."""

from collections.abc import Sequence
from typing import TypeVar

from symgates.errors import InputError, listed, unknown

T = TypeVar("T")


class NoTableError(InputError):
    """No one table is meant, though an equation may be. `labels` are those of the tables that there are."""

    def __init__(self, message: str, labels: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.labels = list(labels)


def choose(tables: Sequence[tuple[Sequence[str], T]], label: str | None) -> T:
    """Of tables with their labels, the one with `label` or with that number, or else the only one."""
    if not tables:
        raise NoTableError("the file holds no table.")
    numbers = [str(k + 1) for k in range(len(tables))]
    names = [labels[0] if labels else number for (labels, _), number in zip(tables, numbers, strict=True)]
    if label is None:
        if len(tables) > 1:
            raise NoTableError(
                f"the file holds {len(tables)} tables: {listed(names)}. Choose one with --label.", names
            )
        return tables[0][1]
    found = [table for labels, table in tables if label in labels]
    if len(found) > 1:
        raise InputError(
            f'{len(found)} tables have the label "{label}". Pass --label with the number of one.'
        )
    if not found and label not in numbers:
        raise NoTableError(str(unknown("label", label, names)), names)
    return found[0] if found else tables[numbers.index(label)][1]
