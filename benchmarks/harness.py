"""Timing, and goals stated as a ratio to a reference that is measured in the same run."""

import gc
import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple


class Measurement(NamedTuple):
    """`ours` against `reference`. The goal, if any, is to be `at_most` or `faster` by that factor."""

    what: str
    ours: float
    against: str = ""
    reference: float | None = None
    at_most: float | None = None
    faster: float | None = None
    unit: str = "s"


def best(action: Callable[[], object], repeats: int = 5, seconds: float = 3.0) -> float:
    """The shortest of up to `repeats` runs. Slow actions get as many as fit in `seconds`."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < seconds:
        gc.collect()
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)


def python(*args: str, repeats: int = 7) -> float:
    """The time of a whole Python process."""
    return best(
        lambda: subprocess.run([sys.executable, *args], check=True, stdout=subprocess.DEVNULL), repeats
    )


def command(*args: str, repeats: int = 7) -> float:
    """The time of a symgates command, start-up included."""
    return python("-m", "symgates", *args, repeats=repeats)
