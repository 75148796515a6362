"""The columns in which the words of a printout stand, and which of those words make one name."""

import re
from bisect import bisect
from collections.abc import Container, Iterable, Iterator, Sequence

Word = tuple[int, int, str]  # where it starts and ends in its line, and its text
_Column = dict[int, Word]  # by line, with the header's as 0

_DECIMAL = re.compile(r"[0-9]\.[0-9]")
_START, _END = 0, 1  # of a word
_WORDS = 5  # of a name


def column_ends(lines: Sequence[Sequence[Word]], among: Iterable[int]) -> list[int]:
    """Where each column ends: before a place that is blank in every line."""
    ends: list[int] = []
    for start, end in sorted({word[:2] for k in among for word in lines[k]}):
        if ends and start <= ends[-1]:
            end = max(end, ends.pop())
        ends.append(end)
    return ends


def with_whole_names(lines: list[list[Word]]) -> list[list[Word]]:
    """Where no gate gives the names, a single space parts two words only at the edge of a column."""
    body = [k for k, words in enumerate(lines) if any(_DECIMAL.search(own[2]) for own in words)]
    if not body or not body[0]:
        return lines
    *above, header = lines[: body[0]]
    rows = [header, *map(lines.__getitem__, body)]
    edges = set(column_ends(rows, range(len(rows))))
    for _ in range(_WORDS):
        if not (spaces := set(_within_names(_columns(rows, sorted(edges))))):
            break
        edges -= spaces
    entries = [end for _, end, text in rows[1] if _DECIMAL.search(text)]
    tops = [_joined(words, {*entries, *_corner(words, entries[0])}) for words in above]
    return tops + [_joined(words, edges) for words in lines[len(above) :]]


def _corner(words: Sequence[Word], end: int) -> list[int]:
    """Where a name runs into its first state, which is flush with `end`, any of their spaces may part them."""
    run = [word for word in words if word[1] <= end]
    return [word[1] for word in run] if run and run[-1][1] == end and len(_joined(run, ())) == 1 else []


def _columns(rows: Sequence[Sequence[Word]], ends: Sequence[int]) -> list[_Column]:
    columns = [_Column() for _ in ends]
    for k, words in enumerate(rows):
        for word in _joined(words, ends):
            columns[bisect(ends, word[0])][k] = word
    return columns


def _is_partial(column: _Column) -> bool:
    """Whether it lacks the name or the two states of a variable."""
    return 0 not in column or len({text for k, (*_, text) in column.items() if k}) < 2


def _within_names(columns: Sequence[_Column]) -> Iterator[int]:
    """The space between each partial column and the neighbour that it most likely overhangs."""
    for place, column in enumerate(columns):
        if not _is_partial(column):
            continue
        sides = [(other, _END) for other in columns[place - 1 : place]]
        sides += [(other, _START) for other in columns[place + 1 : place + 2]]
        joints = filter(None, (_joint(column, *side) for side in sides))
        yield from (space for _, space in sorted(joints)[:1])


def _joint(column: _Column, other: _Column, side: int) -> tuple[int, int] | None:
    """The doubt that the two are one, and their space. It is least if the `side` of the other is ragged."""
    left, right = (other, column) if side == _END else (column, other)
    space = max(end for _, end, _ in left.values())
    lines = left.keys() & right if _is_partial(other) else column.keys()
    if not lines or not all(
        k in left and k in right and left[k][1] == space == right[k][0] - 1 for k in lines
    ):
        return None
    if not all((left[k][2][0] + right[k][2][0]).isalpha() for k in lines if k):  # row numbers and entries
        return None
    facing, far = ({word[end] for word in other.values()} for end in (side, 1 - side))
    signs = [len(facing) > 1, _is_partial(other), len(far) == 1 or column.keys() == other.keys()]
    return (signs.index(True), space) if any(signs) else None


def _joined(words: Sequence[Word], edges: Container[int]) -> list[Word]:
    joined: list[Word] = []
    for start, end, text in words:
        if joined and joined[-1][1] == start - 1 and start - 1 not in edges and not _DECIMAL.search(text):
            start, _, before = joined.pop()
            text = f"{before} {text}"
        joined.append((start, end, text))
    return joined
