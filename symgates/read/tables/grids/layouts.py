"""From grids of text to claims, whatever the layout: each row is a title, a header or a row of entries."""

import math
import re
from itertools import takewhile

from symgates.errors import AmbiguityError, InputError, LimitError, at, brief, listed, unknown
from symgates.model.gate import Model
from symgates.read.tables.claims import Claim, Claims, Document, Grid, Hints, Row, Shown
from symgates.read.tables.compact import Facts, require_checkable
from symgates.read.tables.grids.headers import Header
from symgates.read.tables.grids.numbering import lacks_corner
from symgates.read.tables.grids.rows import RENAME, RowReader
from symgates.read.tables.labels import Vocabulary

ROWS_ABOVE = 50  # of headers in a row, beside one for each parent
LINES_OF_PROSE = 1_000
SPARE_COLUMNS = 200  # beside four times what the gate's whole table could fill

_ROWS_AHEAD = 100  # that show what the columns under a header hold


def read_claims(document: Document, model: Model, hints: Hints, shown: Shown | None = None) -> Claims:
    words = Vocabulary(model, hints.rename, document.is_latex, shown if document.is_latex else None)
    with at("y"):
        context: Facts = {} if hints.y is None else {words.y: model.output.index(hints.y)}
    across = None if hints.across is None else words.name(words.cleaned(hints.across))
    if hints.across is not None and across is None:
        raise InputError(
            f"across: {unknown('variable', hints.across, [variable.name for variable in words.variables])}"
        )
    cells: list[Claim] = []
    notes: list[str] = []
    passed: list[InputError] = []
    for grid in document.grids:
        words.look_over(text for row in grid.rows for text in row.cells)
        try:
            scan = _scanned(grid, words, across, context)
        except InputError as error:
            if words.ambiguity is not None:
                raise AmbiguityError(f"{error} Note that {words.ambiguity}") from None
            heads = [text for row in grid.rows[: ROWS_ABOVE + words.y] for text in row.cells]
            if not document.grids[1:] or isinstance(error, LimitError) or words.is_about_output(heads):
                raise
            passed.append(error)
            line = next((row.line for row in grid.rows if any(row.cells)), grid.rows[0].line)
            notes.append(f"The table at line {line} is not read, as it is not about {model.output.name}.")
            continue
        cells += scan.claims
        notes += scan.notes
    if passed and not cells:
        raise passed[0]
    if context and not any(cell.y == context[words.y] for cell in cells):
        raise InputError(
            f"y: the table's own headings say that none of its cells is for the state {hints.y}."
        )
    return Claims(cells, document.where, list(dict.fromkeys(notes)), document.is_latex)


def _scanned(grid: Grid, words: Vocabulary, across: int | None, context: Facts) -> "_GridScan":
    """Bare states over the columns may be those of either of two variables. Then both readings have to agree."""
    scans, errors = dict[int, _GridScan](), []
    readings = [across]
    if across is None:
        readings = [words.y, 0] if words.y == 1 else [None, *_over_numbers(grid, words)]
    for variable in readings:
        try:
            scan = _GridScan(grid, words, variable, context)
        except InputError as error:
            errors.append(error)
            continue
        if variable is None and words.y == 2 and scan.in_corner is not None:
            variable = scan.in_corner
            readings.append(1 - variable)
        scans.setdefault(words.y if variable is None else variable, scan)
    if not scans:
        raise errors[0]
    usual, *others = scans.values()
    for first, second in (pair for own in others for pair in zip(usual.claims, own.claims, strict=False)):
        if first != second:
            one, other = (words.variables[k].name for k in list(scans)[:2])
            raise AmbiguityError(
                f"{first.place}: the states over the columns may be those of {one} or of {other}. "
                f"Pass --across {one} or --across {other}."
            )
    return usual


def _over_numbers(grid: Grid, words: Vocabulary) -> list[int]:
    """The parent whose name stands over 0, 1, 2, …, where pandas puts the name of the columns."""
    rows = grid.rows[: ROWS_ABOVE + words.most_states]
    firsts = [words.cleaned(row.cells[0]) for row in rows if any(row.cells)]
    heads = list(takewhile(lambda text: text != "0", firsts))
    counts = firsts[len(heads) :] == list(map(str, range(len(firsts) - len(heads))))
    name = words.name(heads[-1]) if counts and heads else None
    return [] if name is None or name == words.y else [name]


def _aligned(rows: list[Row], words: Vocabulary) -> list[Row]:
    head, *body = rows or [Row(0, [])]
    if body and len(head.cells) > words.y:
        is_whole = words.heading(words.cleaned(head.cells[-1])) is not None
        if lacks_corner(head.cells, [row.cells for row in body], words.most_states, is_whole):
            return [Row(head.line, ["", *head.cells]), *body]
    return rows


class _GridScan:
    """One pass over a grid. A row is dropped only as a title, and under the first header only with a note."""

    def __init__(self, grid: Grid, words: Vocabulary, across: int | None, context: Facts) -> None:
        self.claims: list[Claim] = []
        self.notes: list[str] = []
        self.in_corner: int | None = None  # as the header of the last entries has it
        self._words, self._across = words, across
        self._outer = words.context(words.cleaned(grid.caption)) | context
        self._context = self._outer
        self._order = words.order(words.cleaned(grid.caption))
        self._titles: Facts = {}  # what the titles since the last entry say
        self._prose = 0  # how many there are
        self._above: list[Row] = []  # the header rows since the last entry
        self._reader: RowReader | None = None
        self._failure: InputError | None = None  # why the first of those rows was no row of entries
        self._unheaded: InputError | None = None  # why a row of states was taken for a header
        self._widest = SPARE_COLUMNS + 4 * (words.y + math.prod(own.size for own in words.variables))
        for row in grid.rows:
            while row.cells and not row.cells[-1]:
                row.cells.pop()
        self._rows = _aligned([row for row in grid.rows if row.cells], words)
        for taken, row in enumerate(self._rows, 1):
            self._taken = taken
            self._take(row)
        self._close()
        if self._failure or not self.claims:
            raise self._failure or self._unheaded or self._headless(grid)

    def _take(self, row: Row) -> None:
        reader, failure = self._reader, None
        if reader is not None:
            if any(row.cells == above.cells for above in reader.header.rows) and not self._titles:
                return  # the header again, as on a new page
            try:
                if claims := reader.read(row, self._context | self._titles):
                    self.in_corner = reader.header.in_corner
                    return self._accept(claims)
            except LimitError:
                raise
            except InputError as error:
                failure = error
        if (title := self._as_title(row, failure)) is not None:
            self._title(row, title)
        elif reader is None or not reader.header.entries:
            self._unheaded = self._unheaded or (reader.unheaded(row) if reader else None)
            self._head(row, failure)
        elif failure is not None:
            if not reader.is_header(row):
                raise failure if self.claims else self._unheaded or failure
            self._head(row, failure)
        elif self._above and not reader.is_blank(row):
            self._head(row, failure)

    def _as_title(self, row: Row, failure: InputError | None) -> str | None:
        """The words of a row that has one cell, at the left, unless they are the states of a faulty row."""
        texts = set(row.cells) - {""}
        if len(texts) > 1 or not row.cells[0]:
            return None
        title = self._words.cleaned(row.cells[0])
        if self._above and self._words.name(title) is not None:  # it heads the column of labels
            return None
        is_faulty = failure is not None and self._words.states(range(self._words.y), title) is not None
        return title if any(map(str.isalpha, title)) and not is_faulty else None

    def _accept(self, claims: list[Claim]) -> None:
        self.claims += claims
        require_checkable(self.claims)
        self._prose = 0
        self._context = self._context | self._titles
        self._titles, self._above, self._failure = {}, [], None

    def _title(self, row: Row, text: str) -> None:
        self._prose += 1
        if self._prose > LINES_OF_PROSE:
            raise LimitError(f"line {row.line}: more than {LINES_OF_PROSE:,} lines in a row hold no table.")
        facts = self._words.context(text)
        self._titles |= facts
        self._order = self._words.order(text) or self._order
        if not facts:  # it may give a parent another state, so the one that it had no longer holds
            named = set(map(self._words.name, re.findall(r"\w+", text))) - {self._words.y}
            self._context = {k: state for k, state in self._context.items() if k not in named}
        if self.claims and not facts:
            self.notes.append(f'Line {row.line} is not read: "{brief(text, 40)}".')

    def _head(self, row: Row, failure: InputError | None) -> None:
        if len(row.cells) > self._widest:
            raise LimitError(
                f"line {row.line} has {len(row.cells):,} columns, and the limit for this gate is {self._widest:,}."
            )
        if len(self._above) >= ROWS_ABOVE + self._words.y:
            raise self._failure or self._headless(Grid(self._above))
        if not self._above:
            self._close()
            self._context = self._outer
        self._above = [*self._above, row]
        self._failure = self._failure or (failure if self.claims else None)
        below = [own.cells for own in self._rows[self._taken : self._taken + _ROWS_AHEAD]]
        header = Header(self._above, below, self._words, self._across, self._order)
        self._reader = RowReader(header, self._words)

    def _close(self) -> None:
        for column in self._reader.unread.values() if self._reader else ():
            if len({claim[:2] for claim in self.claims}) < len(self.claims):
                raise InputError(
                    f'{column.place}: rows repeat their states, so "{brief(column.text)}" seems to be a parent, '
                    f"and the gate has none of that name. {RENAME}"
                )
            self.notes.append(f'The column "{brief(column.text, 40)}" is not checked.')

    def _headless(self, grid: Grid) -> InputError:
        *parents, output = self._words.variables
        rows = [row for row in grid.rows if any(row.cells)]
        place = f"line {rows[0].line}: " if rows else ""
        header = self._reader and self._reader.header
        entries = header.entries if header else []
        if not rows or any(column.is_headed or len(self._above) == 1 for column in entries):
            return InputError(f"{place}the table has no cell to check.")
        names = [*(parent.name for parent in parents[:6]), f"P({output.name}={output.states[-1]})"]
        return InputError(
            f"{place}no cell can be checked, as no header says which entries the table holds. Head its columns "
            f"{listed(names)}. Where the table has its own names, pass --rename ITS=OURS for each."
        )
