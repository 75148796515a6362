"""A progress bar for long jobs. It shows only where the command line has switched it on."""

from collections.abc import Collection, Iterable
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

visible: ContextVar[bool] = ContextVar("visible", default=False)


def tracked(items: Collection[T], doing: str, fewest: int = 20) -> Iterable[T]:
    if not visible.get() or len(items) < fewest:
        return items
    from tqdm import tqdm

    return tqdm(items, doing, delay=1, leave=False)
