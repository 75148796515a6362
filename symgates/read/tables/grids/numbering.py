"""The one rule by which a column only numbers the rows."""

import re
from collections.abc import Sequence
from itertools import takewhile

Cells = Sequence[str]

NUMBERING = re.compile(r"|#|n[or°º]\.?|id|index|case|row|unnamed: \d+", re.IGNORECASE)  # what heads one

_NUMBER = re.compile(r"\[?[0-9]+[.:,]?\]?")


def numbers_rows(head: str, below: Sequence[Cells], place: int, states: int) -> bool:
    """Whole numbers that all differ, and that are either headed as such or too many to be so many `states`."""
    cells = list(takewhile(_NUMBER.fullmatch, ("".join(row[place : place + 1]) for row in below)))
    is_due = len(cells) > states or bool(NUMBERING.fullmatch(head))
    return is_due and len(set(cells)) == len(cells) >= min(2, len(below) or 1)


def lacks_corner(header: Cells, below: Sequence[Cells], states: int, is_whole: bool) -> bool:
    """Whether row numbers have no cell in the header, as in R.

    Unless the header `is_whole`, it may as well lack the last cell. Then the first name is that of the first column.
    """
    if any(len(row) != len(header) + 1 for row in below):
        return False
    counts_from_1 = all(row[0] != "0" for row in below)
    return numbers_rows("" if is_whole and counts_from_1 else header[0], below, 0, states)
