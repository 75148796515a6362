"""Which variables a table is over, where no gate says so. Each guess is then put to the test by reading the table."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import dropwhile, product, zip_longest

from symgates.errors import InputError
from symgates.model.symbols import ANY_WORDS
from symgates.model.variables import Variable
from symgates.model.words import NUMERAL, falling_pair, truth
from symgates.read.tables.claims import Document
from symgates.read.tables.grids.numbering import NUMBERING, lacks_corner, numbers_rows
from symgates.read.tables.labels import HEADING, JOINED, NEGATED, VALUES
from symgates.read.tables.spelling import DOTS, loose, tidy
from symgates.read.tex.markup import text_of

Variables = Sequence[Variable]  # the parents, and then the output
Rows = Sequence[Sequence[str]]
Listed = tuple[str, list[str]]  # a name, if there is one, with the labels under or beside it

_MOST_PARENTS, _MOST_LEVELS = 12, 5  # of a table that has no column for each parent
_MOST_GRIDS = 10
_NUMBER = re.compile(rf"(?:{NUMERAL}|[0-9]+[,/][0-9]+) ?%?(?: ?=.*)?")
_STATE = re.compile(r"(?![0-9]*[.,][0-9]).*")
_STATED = re.compile(r"([^\W\d][\w .-]*?) ?(?:= ?(.+)|\((.+)\))")


def in_json(text: str) -> Iterator[Variables]:
    with suppress(ValueError, KeyError, TypeError, RecursionError):
        data = json.loads(text)
        yield [
            _variable(own["name"], list(map(str, own["states"])))
            for own in (*data["parents"], data["output"])
        ]


def numbered(sizes: Sequence[int]) -> Variables:
    """X1, X2, … and Y, with so many levels from 0."""
    return list(map(Variable.of, [*(f"X{k}" for k in range(1, len(sizes))), "Y"], map(range, sizes)))


def unnamed() -> Iterator[Variables]:
    for levels, count in product(range(2, _MOST_LEVELS + 1), range(1, _MOST_PARENTS + 1)):
        yield numbered([levels] * (count + 1))


def in_grid(document: Document, y: str | None) -> Iterator[Variables]:
    """Labels stand to the left of the numbers and above them.

    Any variable with a name may be the output. So may none, if `y` is its state in every cell.
    """
    for grid in document.grids[:_MOST_GRIDS]:
        rows = _without_dots([_cleaned(row.cells, document.is_latex) for row in grid.rows])
        titles = _stated(part for row in rows if len(row) == 1 for part in row[0].split(","))
        rows = [row for row in rows if row[1:] or (row and not re.search("[=:]", row[0]))]
        rows = list(dropwhile(lambda row: not row[1:], rows))
        first = next((k for k, row in enumerate(rows) if k and _NUMBER.fullmatch(row[-1])), len(rows))
        rows = _unnumbered(rows[:first], rows[first:])
        rows[first:] = _spelled_alike(rows[first:])
        with suppress(InputError):
            yield from _beside_headings([row for row in rows if row[1:]])
        for count in range(first, min(first + _MOST_PARENTS, len(rows))):
            heads = rows[:count]
            body = [row for row in rows[count:] if row[1:] and row not in heads]
            with suppress(InputError):
                yield from _under(heads, body, titles, y)
            if rows[count][1:] and not all(map(_STATE.fullmatch, rows[count])):  # it is no row of a header
                break


def _cleaned(cells: Sequence[str], is_latex: bool) -> list[str]:
    return _trimmed([tidy(text_of(cell) if is_latex or "$" in cell else cell) for cell in cells])


def _without_dots(rows: Rows) -> Rows:
    """Rows that are left out are only missing. Columns may hide a variable."""
    rows = [row for row in rows if not {"", *DOTS}.issuperset(row)]
    columns = ([*filter(None, cells)] for cells in zip_longest(*rows))
    if any(cells[2:] and DOTS.issuperset(cells) for cells in columns):
        raise InputError("the printout leaves out columns. Print it in full, or save it as CSV.")
    return [["" if text in DOTS else text for text in row] for row in rows]


def _trimmed(texts: list[str]) -> list[str]:
    return texts[: max((k for k, text in enumerate(texts, 1) if text), default=0)]


def _unnumbered(heads: Rows, body: Rows) -> list[list[str]]:
    """Row numbers are blanked, as long as other labels tell the rows apart. A name over them stays."""
    if len(heads) == 1 and body and lacks_corner(heads[0], body, 2, bool(HEADING.fullmatch(heads[0][-1]))):
        heads = [["", *heads[0]]]
    names = [next(filter(None, cells[::-1]), "") for cells in zip_longest(*heads)]
    full = [row for row in body if len(row) >= len(names)]
    labels = {
        place: cells
        for place, (name, cells) in enumerate(zip(names, zip(*full, strict=False), strict=False))
        if all(map(_STATE.fullmatch, cells)) and not HEADING.fullmatch(name)
    }
    blank: set[int] = set()
    for place in sorted(labels, key=lambda place: not NUMBERING.fullmatch(names[place])):
        others = [cells for other, cells in labels.items() if other not in (place, *blank)]
        if numbers_rows(names[place], body, place, 2) and len(set(zip(*others, strict=True))) == len(full):
            blank.add(place)
    heads = [
        ["" if k in blank and (k or NUMBERING.fullmatch(own)) else own for k, own in enumerate(row)]
        for row in heads
    ]
    body = [["" if k in blank else own for k, own in enumerate(row)] for row in body]
    return list(map(_trimmed, [*heads, *body]))


def _spelled_alike(body: Rows) -> list[list[str]]:
    """Dry is dry, unless that is all that tells two rows apart, as it is with AA and Aa."""

    def labels(rows: Rows) -> set[tuple[str, ...]]:
        return {
            tuple(text for text in row if not _NUMBER.fullmatch(text) or text.isdecimal()) for row in rows
        }

    first: dict[tuple[int, str], str] = {}
    alike = [
        [first.setdefault((k, loose(text).removesuffix(".")), text) for k, text in enumerate(row)]
        for row in body
    ]
    return alike if len(labels(alike)) == len(labels(body)) else list(map(list, body))


def _stated(texts: Iterable[str]) -> dict[str, list[str]]:
    """The states of each variable among the likes of `Flu = yes` and `Flu(yes)`."""
    found: dict[str, list[str]] = {}
    for match in filter(None, (_STATED.fullmatch(text.strip()) for text in texts)):
        if not VALUES.fullmatch(match[1]):
            found.setdefault(match[1], []).append(match[2] or match[3])
    return found


def _beside_headings(rows: Rows) -> Iterator[Variables]:
    """Columns of numbers that are headed as P(Y=1) is may stand anywhere. One with a single word is a remark."""
    columns = [(name, [*filter(None, cells)]) for name, *cells in zip_longest(*rows, fillvalue="")]
    heads = [
        name for name, cells in columns if HEADING.fullmatch(name) and any(map(_NUMBER.fullmatch, cells))
    ]
    parents = [
        _variable(name, cells)
        for name, cells in columns
        if name and name not in heads and cells and all(map(_STATE.fullmatch, cells))
    ]
    if heads and (parents := [own for own in parents if own.size > 1]):
        yield [*parents, _output(heads)]


def _under(heads: Rows, body: Rows, titles: Mapping[str, list[str]], y: str | None) -> Iterator[Variables]:
    columns = [list(dict.fromkeys(filter(None, cells))) for cells in zip_longest(*body)]
    first = max([1, *(k for k, cells in enumerate(columns, 1) if not all(map(_NUMBER.fullmatch, cells)))])
    splits = range(first, min(len(columns), 2 * _MOST_PARENTS))
    # Whole numbers are more likely states, and decimals entries.
    likely = next((k for k in splits if not all(map(_STATE.fullmatch, columns[k]))), splits.stop)
    for split, has_names in product(
        sorted(splits, key=lambda k: (k > likely, abs(k - likely))), (True, False)
    ):
        names = [*heads[-1], *[""] * split] if has_names else [""] * split
        side = [(name, cells) for name, cells in zip(names[:split], columns, strict=False) if cells]
        if not any(HEADING.fullmatch(name) or _NUMBER.fullmatch(name) for name, _ in side):
            with suppress(InputError):
                top = list(_along_the_top(heads, split, has_names, columns))
                yield from _with_each_output([*titles.items(), *side, *top], y)


def _along_the_top(heads: Rows, split: int, has_names: bool, columns: Rows) -> Iterator[Listed]:
    """The name of a row's states stands over them, or else to their left."""
    above = ""
    for number, row in enumerate(heads, 1):
        cells = list(dict.fromkeys(filter(None, row[split:])))
        left = "" if has_names and row is heads[-1] else "".join([*filter(None, row[:split])][-1:])
        left = left if columns[0] else "".join(row[:1]) or left  # over row numbers
        is_lowest = not any(any(below[split:]) for below in heads[number:])
        if len(cells) > 1 or (cells and is_lowest and HEADING.fullmatch(cells[0])):
            yield above or left, cells
            above = ""
        elif cells and not VALUES.fullmatch(cells[0]):
            if row is heads[-1] and columns[split + 1 :]:
                raise InputError("these columns have no states.")
            above = "" if HEADING.fullmatch(cells[0]) else cells[0]


def _with_each_output(listed: Sequence[Listed], y: str | None) -> Iterator[Variables]:
    """One variable may lack a name, or stand in P(…), and is then the output."""
    named, outputs = [], []
    for name, cells in listed:
        if len(stated := _stated(cells)) == 1 and len(cells) == len(stated[min(stated)]):
            named.append(_variable(*stated.popitem()))
        elif name and not any(map(HEADING.fullmatch, cells)):
            named.append(_variable(name, cells))
        else:
            outputs.append(_output(cells))
    for output in outputs or [*named[::-1], *([] if y is None else [_variable("Y", [y])])]:
        parents = [own for own in named if own is not output]
        if parents and not outputs[1:] and len({own.name for own in (*parents, output)}) > len(parents):
            yield [*parents, output]


def _output(heads: Sequence[str]) -> Variable:
    """From P(Y=0) and P(Y=1), from P(Fever) and P(¬Fever), or from its bare states."""
    matches = [HEADING.fullmatch(head) for head in heads]
    if all(joined := list(map(JOINED.fullmatch, heads))):
        return _variable("Y", [match[1] for match in joined if match])
    if not all(matches):
        if any(matches) or len(heads) < 2:
            raise InputError("these are not the states of one variable.")
        return _variable("Y", heads)
    events = [re.split("[|∣]", match[1])[0].strip() for match in matches if match]
    names, _, states = zip(*(event.partition("=") for event in events), strict=True)
    if all(states):
        return _variable(names[0], [state.strip() for state in states])
    plain = {negated[1] if (negated := NEGATED.fullmatch(event)) else event for event in events}
    return Variable.of(min(plain), ["no", "yes"]) if len(plain) == 1 else _variable("Y", events)


def _variable(name: str, states: Sequence[str]) -> Variable:
    """A table may show one state of two. Words stand lowest first, unless they speak against that."""
    states = list(dict.fromkeys(states))
    if (definite := [state for state in states if state.casefold() not in ANY_WORDS])[1:]:
        states = definite
    if states[1:2] == ["0"] and states[0][:1].isalpha():
        raise InputError(f"{states[0]} is a name, and no state of {name}.")
    if len(states) == 1 and (states[0] in "01" or truth(states[0]) is not None):
        states = (
            ["0", "1"] if states[0] in "01" else ["no", states[0]] if truth(states[0]) else [states[0], "yes"]
        )
    return Variable.of(name, states[::-1] if falling_pair(states) else states)
