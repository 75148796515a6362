"""One row under its header: which entry each of its cells claims to be."""

import re
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

from symgates.algebra.names import canonical
from symgates.errors import InputError, at, brief, listed, unknown
from symgates.model.symbols import ANY_WORDS
from symgates.model.words import NUMERAL
from symgates.read.tables.claims import Claim, Row
from symgates.read.tables.compact import ANY, Count, Facts, counted, together
from symgates.read.tables.grids.headers import Column, Header, Panel
from symgates.read.tables.labels import Vocabulary
from symgates.read.tables.spelling import DOTS

RENAME = "Where the table has its own name for one, pass --rename ITS=OURS."
_OPENS_A_HEADING = re.compile(r"[$\s]*(?:\\\w+\{)?(?:P|Pr|π|\\pi|\\Pr)\}?\s*(?:\\left)?\(")
_BLANKS = {"", "-", "--", "---", "–", "—", "?", "n/a", "N/A", "NA", "NaN", "nan", *DOTS}
_BLANKS |= {r"\dots", r"\ldots", r"\cdots", r"\vdots", r"\ddots"}


def _cell(row: Row, column: Column) -> str:
    return row.cells[column.number] if column.number < len(row.cells) else ""


def _filled(row: Row, columns: Sequence[Column]) -> list[Column]:
    return [column for column in columns if _cell(row, column).strip("$ ") not in _BLANKS]


class RowReader:
    """Reads the rows under one header, and remembers their labels, since a blank one repeats the last."""

    def __init__(self, header: Header, words: Vocabulary) -> None:
        self.header, self._words = header, words
        self._last: dict[int, str] = {}
        self._is_first = True
        self._inherits = False  # whether the last row took a label from the one above
        self._seen: set[tuple[object, ...]] = set()
        self.unread: dict[int, Column] = {}  # columns with text in them that nothing used

    def read(self, row: Row, context: Facts) -> list[Claim]:
        claims: list[Claim] = []
        used = set(self.header.numbered)
        y, self._inherits = self._words.y, False
        for panel in self.header.panels:
            if not (columns := _filled(row, panel.entries)):
                continue
            stated, implied, doubt = self._labels(row, panel, used)
            for column in columns:
                text, place = _cell(row, column), row.place(column.number)
                facts = context | column.implied | implied | column.facts | stated
                if column.is_foreign:
                    raise self._foreign(column)
                if len(facts) <= y:
                    raise doubt or self._incomplete(facts, place)
                if self._is_heading(text, self._is_first or not stated):
                    raise InputError(f'{place}: "{brief(text)}" is a heading, where an entry is due.')
                claims += self._claims(facts, text, place)
                used.add(column.number)
        if claims:
            self._is_first = False
            self._refuse_doubles(claims)
            if self._inherits and any(claim[:2] in self._seen for claim in claims):
                raise InputError(
                    f"line {row.line}: a blank state repeats the one above, which makes this row a second copy "
                    "of an earlier one. Fill in every state."
                )
            self._seen.update(claim[:2] for claim in claims)
            self._account_for(row, used)
        return claims

    def _claims(self, facts: Facts, text: str, place: str) -> list[Claim]:
        """One for each row of the gate that the cell stands for."""
        y = facts[self._words.y]
        assert isinstance(y, int)
        try:
            return [Claim(given, y, text, place) for given in self._words.spans.rows(facts)]
        except InputError:
            with at(place):
                raise

    def is_header(self, row: Row) -> bool:
        """Whether a row that does not read as entries reads as a header, and so is no row with a typo."""
        words = self._words
        is_labelled = self._is_labelled(row)
        is_bare = not any(_cell(row, column) for column in self._label_columns())
        for column in _filled(row, self.header.entries):
            text = words.cleaned(_cell(row, column))
            if words.heading(text) or words.facts(text, literals=True) or words.name(text) is not None:
                continue
            is_state = any(words.bare(k, text) is not None for k in range(words.y + 1))
            is_settled = words.y in column.facts and is_bare
            if is_labelled or is_settled or not (is_state or words.states(range(words.y), text)):
                return False
        return True

    def is_blank(self, row: Row) -> bool:
        """Whether a row without entries has the labels of a row of entries."""
        panel, words = self.header.panels[0], self._words
        names = [words.name(words.cleaned(text)) for text in row.cells if text]
        if None not in names and len(set(names)) > 1 and not words.has_literals:
            return False  # though Y may stand for yes
        with suppress(InputError):
            stated = self._labels(row, panel, set())[0]
            return bool(stated) and set(range(self._words.y)) <= {*stated, *panel.entries[0].facts}
        return not any(_cell(row, column).strip("$ ") not in _BLANKS for column in self.header.columns)

    def unheaded(self, row: Row) -> InputError | None:
        """Under a header without entries: why a row that has a state for each parent does not read."""
        words, columns = self._words, self.header.columns
        stated = {
            owner
            for column in columns
            for owner in column.owners
            if words.choice(owner, words.cleaned(_cell(row, column))) is not None
        }
        column = next((own for own in columns if own.is_unknown), None)
        if column is None or not stated >= set(range(words.y)):
            return None
        output = words.variables[words.y]
        return self._no_state(
            column, f"Head the entries as in P({output.name}={output.states[-1]}). {RENAME}"
        )

    def _is_labelled(self, row: Row) -> bool:
        """Whether a row opens with anything but the names and headings that a header opens with."""
        words = self._words
        labels = [words.cleaned(_cell(row, column)) for column in self._label_columns()]
        opening = (words.is_generic, words.names, words.heading, lambda text: words.name(text) is not None)
        return not all("/" in label or any(test(label) for test in opening) for label in labels)

    def _label_columns(self) -> list[Column]:
        return [
            column
            for labels, entries in self.header.panels
            for column in labels
            if column.owners or column.number < entries[0].number
        ]

    def _is_heading(self, text: str, may_be_name: bool) -> bool:
        """Whether the text of an entry is in truth a heading, or a variable's name, as where a header starts."""
        words = self._words
        if may_be_name and len(text) < 200:
            name = words.cleaned(text)
            is_name = words.name(name) is not None and not name[:1].isdigit()
            if is_name and canonical(name) not in words.parameters:
                return True
        if not _OPENS_A_HEADING.match(text):
            return False
        heading = words.heading(words.cleaned(text))
        return heading is not None and not heading.is_foreign

    def _labels(self, row: Row, panel: Panel, used: set[int]) -> tuple[Facts, Facts, InputError | None]:
        """What the labels state, what they and the corner imply, and why a label may have been of no use."""
        stated: Facts = {}
        implied: Facts = {}
        words, doubt = self._words, None
        texts = {column.number: words.cleaned(_cell(row, column)) for column in panel.labels}
        for column in panel.labels:
            implied |= column.implied | column.facts
            if not texts[column.number] and any(text for k, text in texts.items() if k > column.number):
                texts[column.number] = self._last.get(column.number, "")
                self._inherits |= bool(texts[column.number])
            if column.owners:
                stated = together(stated, self._owned(column, texts[column.number], row))
                used.add(column.number)
        for column in panel.labels:
            text = texts[column.number]
            if column.owners or not text:
                continue
            missing = [k for k in range(words.y + 1) if k not in stated and k not in panel.entries[0].facts]
            needs_no_y = column.is_unknown or panel.entries[0].implied
            is_spare = not missing or (missing == [words.y] and needs_no_y)
            if is_spare and not self.header.is_grid:  # as remarks are
                continue
            if (found := self._unowned(column, text, missing)) is None:
                doubt = doubt or self._unreadable(column, text, missing, row)
                if self.header.is_grid:
                    raise doubt
            else:
                stated, implied = stated | found[0], implied | found[1]
                used.add(column.number)
        if any(k != words.y and k in column.facts for k in stated for column in panel.entries[:1]):
            raise InputError(f"line {row.line}: the row and its columns both give the state of one parent.")
        self._last |= texts
        return stated, implied, doubt

    def _owned(self, column: Column, text: str, row: Row) -> Facts:
        words, (first, *more) = self._words, column.owners
        if column.counted is not None:
            if re.fullmatch(NUMERAL, text) and (number := Fraction(text)).denominator == 1:
                return counted(Count(column.owners, column.counted, int(number)))
            if text.casefold() in ANY_WORDS:
                return dict.fromkeys(column.owners, ANY)
            raise InputError(f'{row.place(column.number)}: a count or "any" is due, not "{brief(text)}".')
        if not more and (state := words.choice(first, text)) is not None:
            return {first: state}
        if more and (found := words.states(column.owners, text) or words.facts(text, literals=True)):
            return found
        raise self._unreadable(column, text, column.owners, row)

    def _unowned(self, column: Column, text: str, missing: list[int]) -> tuple[Facts, Facts] | None:
        """A label in a column whose header names no variable says all by itself, or gives what is missing."""
        words = self._words
        parents = [k for k in missing if k != words.y]
        if set(parents) == set(self.header.order):
            parents = list(self.header.order)
        for variables in (parents, missing):
            # Under a header that the gate lacks, a lone state may be that of any variable at all.
            is_clear = len(variables) > column.is_unknown and words.name(text) not in variables
            if is_clear and (found := words.states(variables, text)):
                return found, {}
        if heading := words.heading(text):
            return None if heading.is_foreign else (heading.facts, heading.implied)
        if missing == [words.y] and words.name(text) == words.y:
            return {}, words.fact(text, literals=True) or {}
        if found := words.facts(text, words.has_literals):
            return found, {}
        return ({}, {}) if words.name(text) is not None else None

    def _unreadable(self, column: Column, text: str, wanted: Sequence[int], row: Row) -> InputError:
        words, place = self._words, row.place(column.number)
        variables = [words.variables[k] for k in wanted if k != words.y or len(wanted) == 1]
        if column.is_unknown:
            known = [variable.name for variable in variables or words.variables]
            return InputError(f"{column.place}: {unknown('variable', column.text, known)} {RENAME}")
        names = listed(variable.name for variable in variables)
        if not text:
            return InputError(f"{place}: the state of {names} is missing.")
        if len(variables) == 1:
            return InputError(f"{place}: {unknown(f'state of {names}', text, variables[0].states)} {RENAME}")
        wish = f"a state for each of {names}" if variables else "nothing more"
        return InputError(f'{place}: cannot read the label "{brief(text)}". The row needs {wish}.')

    def _foreign(self, column: Column) -> InputError:
        name = self._words.variables[self._words.y].name
        return self._no_state(
            column, f"Where the table has its own name for {name} or a state, pass --rename ITS=OURS."
        )

    def _no_state(self, column: Column, mend: str) -> InputError:
        output = self._words.variables[self._words.y]
        return InputError(
            f'{column.place}: "{brief(column.text)}" names no state of {output.name} ({listed(output.states)}). {mend}'
        )

    def _incomplete(self, facts: Facts, place: str) -> InputError:
        words = self._words
        if any(column.is_left_out for column in self.header.columns):
            return InputError(
                f"{place}: the printout leaves out columns, and with them states of this cell. Print it in full."
            )
        if names := [words.variables[k].name for k in range(words.y) if k not in facts]:
            return InputError(
                f"{place}: nothing gives the state of {listed(names)} for this cell. Add it to the table, "
                f"or if the states over the columns are a parent's, name it, as in --across {names[-1]}."
            )
        output = words.variables[words.y]
        return InputError(
            f"{place}: nothing says for which state of {output.name} this cell is. "
            f"Pass it, as in --y {output.states[-1]}."
        )

    def _refuse_doubles(self, claims: Sequence[Claim]) -> None:
        seen: dict[tuple[object, ...], Claim] = {}
        for claim in claims:
            if (other := seen.setdefault(claim[:2], claim)) is not claim:
                raise InputError(
                    f"{claim.place}: the cell stands for the same entry as that at {other.place}. "
                    "Head each column with its own state."
                )

    def _account_for(self, row: Row, used: set[int]) -> None:
        columns = self.header.columns
        if len(used) == len(row.cells):
            return
        entries = {column.number for column in self.header.entries}
        for number, text in enumerate(row.cells):
            if number in used or number in entries or text.strip("$ ") in _BLANKS:
                continue
            if number >= len(columns) or (not columns[number].text and number > max(entries)):
                raise InputError(
                    f"{row.place(number)}: the row has more cells than its header. "
                    "In CSV, put quotes around a cell that holds a comma."
                )
            if columns[number].is_unknown and re.fullmatch("[xX]_?[0-9]+", columns[number].text):
                raise InputError(
                    f"{columns[number].place}: the gate has no parent {columns[number].text}. "
                    "Give the number of its parents with -n."
                )
            if columns[number].is_unknown:
                self.unread[number] = columns[number]
