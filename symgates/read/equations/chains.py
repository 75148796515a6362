"""From a claim about the output to its equations: one for each side of its chain."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from symgates.errors import InputError, LimitError, at
from symgates.model.equations import Equation
from symgates.notation.syntax import Syntax, literal, node, walk
from symgates.read.equations.claims import Claim
from symgates.read.equations.gaps import closed
from symgates.read.equations.latex.lexemes import Lexemes, has, spelled
from symgates.read.equations.latex.phrases import parse
from symgates.read.equations.names.glossary import CAUSES
from symgates.read.equations.names.outcomes import NoFormulaError, listed_parents
from symgates.read.equations.names.reading import PHRASES, Progress, Reading
from symgates.read.equations.states import States, covered, stated
from symgates.read.equations.trees import ONE, N, Y, integer, mentions, offset, substituted
from symgates.read.equations.values.logarithms import REFUSAL, has_logarithm
from symgates.read.equations.values.weights import OPEN

_REFERENCES = 10  # equations that rest on each other


class Draft(NamedTuple):
    """A claim's sides as trees that may still have gaps, and entries for which other equations have to stand in."""

    trees: list[Syntax]
    states: States


class Equations:
    """`y` is the place of the state that the user named. `others` gives all the claims of the document."""

    def __init__(self, reading: Reading, y: int | None, others: Callable[[], Iterable[Claim]]) -> None:
        self._reading, self._y, self._others = reading, y, others
        self._model = reading.glossary.model
        self._room = PHRASES
        self._drafts: dict[Claim, Draft] = {}
        self.steps: list[NoFormulaError] = []  # the first of each chain that has some
        self.sources: dict[Claim, None] = {}  # the claims that others rest on, which have to be checked too

    def of(self, claim: Claim) -> list[Equation]:
        trees, states = self._draft(claim)
        if self._y is not None and self._y not in (states or [self._y]):
            return []
        states = states if self._y is None else (self._y,)
        with at(str(claim.head.place)):
            trees = [self._resolved(tree, claim, (claim,)) for tree in trees]
            return [
                Equation(closed(tree), covered(tree, states, self._model), claim.outcome.sign)
                for tree in trees
            ]

    def _draft(self, claim: Claim) -> Draft:
        if claim not in self._drafts:
            reading = self._reading_of(claim)
            is_listed = listed_parents(claim.given, reading.glossary)
            trees = self._sides(claim, reading)
            if is_listed and not self._sees_parents(trees, claim.given):
                raise NoFormulaError(
                    f"{claim.head.place}: this reads as the entry of one row, since the right side has no x_i. "
                    "State it for all rows, as in q_1^{x_1}."
                )
            states = stated(claim, trees, reading, self._y is not None)
            self._drafts[claim] = Draft(trees, states)
        return self._drafts[claim]

    def _sides(self, claim: Claim, reading: Reading) -> list[Syntax]:
        """A chain may pass through steps that are no formulas, on its way to one that is."""
        trees, steps = [], []
        for side in claim.sides:
            try:
                trees.append(reading.value(parse(_side(side), claim.head)))
                if has_logarithm(trees[-1]):
                    raise side[0].error(REFUSAL)
            except NoFormulaError as step:
                steps.append(step)
        if not trees:
            raise steps[0]
        self.steps += steps[:1]
        return trees

    def _reading_of(self, claim: Claim) -> Reading:
        r"""The left side may bring letters: the k of `P(Y = k)`, and the u and m of `u_1, \dots, u_m`."""
        reading, level = (
            replace(self._reading, letters=claim.letters, progress=Progress()),
            claim.outcome.level,
        )
        if level and (not level.name or (reading.knows(level) and level.name != "y")):
            raise level.error("the state on the left is a name, a number or a free letter such as y.")
        for letter in ("y", level.name if level else "y"):
            reading = reading if letter in reading.glossary.parameters else reading.binding(letter, Y)
        last = next((spelled(own.inside) for own in reversed(claim.given) if own.type == "SUB"), "")
        is_count = (
            has(claim.given, "DOTS")
            and len(last) == 1
            and last.isalpha()
            and not reading.glossary.knows(last)
        )
        return reading.binding(last, N) if is_count else reading

    def _sees_parents(self, trees: Sequence[Syntax], given: Lexemes) -> bool:
        """Where it does not, the x_1 and x_2 of its condition may mean that those causes are present."""
        names = {parent.name for parent in self._model.parents}
        parts = [part for tree in trees for part in walk(tree)]
        is_literal = not any(own.text in CAUSES[1:] or own.text in names for own in given)
        return not is_literal or any(
            own.kind == "entry" or own.text in ("P", *names) or own.text[:2] == "X_" for own in parts
        )

    def _resolved(self, tree: Syntax, claim: Claim, path: tuple[Claim, ...]) -> Syntax:
        """With the right side of another equation for each entry, as in P(y) = 1 - P(¬y)."""
        if tree.kind != "entry":
            return tree._replace(args=tuple(self._resolved(arg, claim, path) for arg in tree.args))
        if len(path) > _REFERENCES or self._room < 0:
            raise LimitError(
                f"it rests on more than {_REFERENCES} equations in a row, or {PHRASES:,} parts. Write it out."
            )
        model, level, sign = self._model, tree.args[0], "==" if tree.text == OPEN else tree.text
        states = self._draft(claim).states
        if states and not states[1:]:
            level = substituted(level, "y", integer(model.y_values[states[0]]))
        base, value = offset(level)
        place = model.y_values.index(value) if base == literal(0) and value in model.y_values else None
        for source in [*claim.neighbours, *self._others()]:
            if source.outcome.sign == sign and source not in path and (found := self._stated(source, place)):
                self.sources[source] = None
                self._room -= len(walk(found))
                return self._at(self._resolved(found, source, (*path, source)), level)
        return self._by_own_chain(claim, place, sign)

    def _stated(self, source: Claim, place: int | None) -> Syntax | None:
        """The last side of a claim, if it holds of that state, or of all where there is no `place`."""
        try:
            trees, states = self._draft(source)
        except NoFormulaError:
            return None
        return trees[-1] if states is None or place in states else None

    def _at(self, tree: Syntax, level: Syntax) -> Syntax:
        if any(mentions(level, part.text) for part in walk(tree) if part.kind == "for"):
            raise InputError(
                "the equation that this rests on binds one of its letters again. Use another letter."
            )
        return substituted(tree, "y", level)

    def _by_own_chain(self, claim: Claim, place: int | None, sign: str) -> Syntax:
        """In P(y) = 1 - P(¬y) = A, the chain itself says what the entry is."""
        trees, states = self._draft(claim)
        is_closed = all(part.kind != "entry" for part in walk(trees[-1]))
        if (
            is_closed
            and place is not None
            and sign == claim.outcome.sign == "=="
            and states
            and not states[1:]
        ):
            if place == states[0]:
                return trees[-1]
            if self._model.output.size == 2 and self._model.calculus.subtracts:
                return node("+", ONE, node("neg", trees[-1]))
        raise NoFormulaError(
            "it rests on another entry of the gate, which no equation of the file states. Write it out."
        )


def _side(lexemes: Lexemes) -> Lexemes:
    for lexeme in lexemes:
        if lexeme.type == "RELATION":
            raise lexeme.error("only equalities are checked. Put this relation into an equation of its own.")
    return lexemes
