"""The equations that a document states of a gate: those with a label, or all that are about the output."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from typing import NamedTuple

from symgates.errors import InputError, LimitError, at, brief, unknown, warn
from symgates.model.equations import Equation
from symgates.model.gate import Model
from symgates.notation.meaning import JUXTAPOSITIONS
from symgates.read.equations.chains import Equations
from symgates.read.equations.claims import Claim, claims_in
from symgates.read.equations.latex.displays import Display, displays_of
from symgates.read.equations.names.glossary import Glossary
from symgates.read.equations.names.letters import Aliases
from symgates.read.equations.names.outcomes import NoFormulaError, listed_parents
from symgates.read.equations.names.reading import Definition
from symgates.read.equations.statements import Statement, rows_of, statements_of
from symgates.read.equations.values.expressions import Translation
from symgates.read.gate import read_gate
from symgates.read.tables.claims import Hints
from symgates.read.tables.sources import Source

MATHEMATICS = 1_000_000  # characters in all the equations that are looked through


class Stated(NamedTuple):
    """`model` is the gate, with its parents listed if the equations are about a definite number of them."""

    model: Model
    equations: list[Equation]


class Paper:
    def __init__(self, source: Source, model: Model, hints: Hints) -> None:
        if hints.juxtaposition not in (None, *JUXTAPOSITIONS):
            raise unknown("juxtaposition", hints.juxtaposition, JUXTAPOSITIONS)
        self._source, self._model, self._hints = source, model, hints
        self.displays = displays_of(source.text, source.format == "markdown")
        self._statements: dict[int, list[Statement]] = {}
        self._claims: dict[int, list[Claim]] = {}
        self._room = MATHEMATICS

    @cached_property
    def _reading(self) -> Translation:
        return Translation(Glossary(self._model), self._hints.juxtaposition, remote=cache(self._definitions))

    @cached_property
    def _aliases(self) -> Aliases:
        return Aliases(self._reading.glossary, self._hints.rename)

    def has_equations(self, is_inline_too: bool) -> bool:
        """Whether any is about the output."""
        return any(self._claims_of(own) for own in self.displays if is_inline_too or not own.is_inline)

    def stated(self) -> Stated:
        label = self._hints.label
        claims = self._unlabelled() if label is None else self._labelled(str(label))
        claims, size = self._of_one_size(claims)
        if size is not None:
            keys = {**self._model.keys, "parent": [{}] * size, "n": size}
            return Paper(self._source, read_gate(keys), self._hints).stated()
        with at("y"):
            y = None if self._hints.y is None else self._model.output.index(self._hints.y)
        equations = Equations(self._reading, y, self._all_claims)
        found, passed = [], []
        for claim in claims:
            try:
                found += equations.of(claim)
            except NoFormulaError as error:
                passed.append(error)
        if passed and (label is not None or not found):
            raise passed[0]
        if not found:
            raise InputError(
                f"y: the equation is about another state than {brief(self._hints.y)}. Leave out --y."
            )
        for reason in [*passed, *equations.steps]:
            warn(self._source.located(f"not checked: {reason}"))
        for source in [own for own in equations.sources if own not in claims]:
            found += Equations(self._reading, None, self._all_claims).of(source)
        return Stated(self._model, list(dict.fromkeys(found)))

    def _of_one_size(self, claims: list[Claim]) -> tuple[list[Claim], int | None]:
        """An equation given x_1, x_2 is about two parents, though the gate may take any number."""
        glossary, sizes = self._reading.glossary, {}
        for claim in claims if glossary.has_any_size else ():
            try:
                sizes[claim] = listed_parents(claim.given, glossary)
            except NoFormulaError:
                continue
        if len(set(sizes.values())) < 2:
            return claims, next(iter(sizes.values()), None)
        if None not in sizes.values() or self._hints.label is not None:
            raise claims[0].head.error("the equations are about different numbers of parents. Label each.")
        for claim in filter(sizes.get, claims):
            warn(
                self._source.located(
                    f"not checked: {claim.head.place}: it is about {sizes[claim]} parents only."
                )
            )
        return [claim for claim in claims if not sizes.get(claim)], None

    def _unlabelled(self) -> list[Claim]:
        """Those that are displayed, or else those in the text."""
        for is_inline in (False, True):
            displays = [own for own in self.displays if own.is_inline == is_inline]
            if claims := [claim for display in displays for claim in self._claims_of(display)]:
                return claims
        only = [] if self.displays[1:] else self.displays
        if only and (claims := self._by_option(self._statements_of(only[0]))):
            return claims
        raise self._not_about_output("the file holds no table, and no equation", only)

    def _labelled(self, label: str) -> list[Claim]:
        displays = [display for display in self.displays if label in display.all_labels]
        if displays[1:] and not all(label in display.labels for display in displays):
            lines = " and ".join(str(display.rows[0].line) for display in displays[:2])
            raise InputError(
                f'the equations of lines {lines} both have the label "{brief(label)}". Change one.'
            )
        found = []
        for display in displays:
            statements = self._statements_of(display)
            rows = {at for at, row in enumerate(display.rows) if label in (*display.labels, *row.labels)}
            claims = [claim for claim in self._claims_of(display) if claim.rows & rows]
            if not claims and not displays[1:]:
                claims = self._by_option(
                    [own for own in statements if max(rows_of(own.lexemes)) >= min(rows)]
                )
            found += [_on_rows(claim, rows, display) for claim in claims]
        if not found:
            raise self._not_about_output(
                f'line {displays[0].rows[0].line}: "{brief(label)}" is no equation', displays
            )
        return found

    def _by_option(self, statements: Sequence[Statement]) -> list[Claim]:
        """With --y, the first statement is about that state, whatever its left side."""
        return [] if self._hints.y is None else claims_in(statements, self._reading, takes_any=True)[:1]

    def _not_about_output(self, what: str, displays: Sequence[Display]) -> InputError:
        """The cause may be a slip in the LaTeX."""
        statements = [statement for display in displays for statement in self._statements_of(display)]
        for lexeme in (own for statement in statements for own in statement.lexemes if own.type == "BAD"):
            return lexeme.error(lexeme.text)
        name = self._model.output.name
        if any(own.lexemes and own.lexemes[0].text == "N" for own in statements):
            return InputError("a necessity is not read. State the possibility of the opposite event.")
        return InputError(
            rf"{what} of the form P({name} = … \mid x) = …. If the paper has its own name for {name}, "
            f"pass --rename ITS={name}. If its left side names no state, pass --y."
        )

    def _statements_of(self, display: Display) -> list[Statement]:
        if display.start not in self._statements:
            self._room -= display.stop - display.start + 20
            if self._room < 0:
                raise LimitError(
                    f"the file has more than {MATHEMATICS:,} characters of mathematics. Copy out the equation."
                )
            self._statements[display.start] = statements_of(display, self._aliases)
        return self._statements[display.start]

    def _claims_of(self, display: Display) -> list[Claim]:
        if display.start not in self._claims:
            self._claims[display.start] = claims_in(self._statements_of(display), self._reading)
        return self._claims[display.start]

    def _all_claims(self) -> Iterator[Claim]:
        return (
            claim for display in self.displays if not display.is_inline for claim in self._claims_of(display)
        )

    def _definitions(self, name: str) -> list[Definition]:
        """Those of a letter in any display, or in the words "where …" after one.

        Those that share a number with the labelled equation hide the others.
        """
        families = {own.labels for own in self.displays if own.labels and self._hints.label in own.all_labels}
        found = [
            (display.labels in families, definition)
            for display in self.displays
            if display.explains or not display.is_inline
            for own in self._statements_of(display)
            if own.lexemes[0].text == name and (definition := own.definition)
        ]
        return [own for is_near, own in found if is_near] or [own for _, own in found]


def _on_rows(claim: Claim, rows: set[int], display: Display) -> Claim:
    """Of a chain, a side with a number of its own is another equation."""
    others = {at for at, row in enumerate(display.rows) if row.is_numbered} - rows
    sides = [side for side in claim.sides if rows_of(side) & rows or not rows_of(side) & others]
    return claim if len(sides) in (0, len(claim.sides)) else replace(claim, sides=sides)
