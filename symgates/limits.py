"""The limits that several parts share. docs/limits.md lists these and all others."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

FILE_BYTES = 50_000_000
EXPRESSION_CHARACTERS = 1_000_000
NESTING = 200
EXPONENT = 20_000
NUMBER_DIGITS = 100_000
PARENTS = 20_000
STATES = 1_000
LEVELS = 100
EXPANDED_TERMS = 1_000_000
DIAGRAM_NODES = 400_000
TABLE_ENTRIES = 2**21
TABLE_CHARACTERS = 500_000_000
PROOF_SECONDS = 20.0


@contextmanager
def headroom() -> Iterator[None]:
    """Room for recursion as deep as a diagram, which has a layer for each parent.

    The cycle collector rests meanwhile: terms and diagrams hold no cycles, and
    scanning them again and again would double the time of a large table.
    """
    depth, collecting = sys.getrecursionlimit(), gc.isenabled()
    sys.setrecursionlimit(max(depth, 10 * PARENTS))
    gc.disable()
    try:
        yield
    finally:
        sys.setrecursionlimit(depth)
        if collecting:
            gc.enable()
