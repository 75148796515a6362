"""Letters for the parts of a formula that repeat or fit on no line, each defined after `where`."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, count

from symgates.algebra.terms import ONE, QUOTIENT, Term, replaced, subterms
from symgates.render.latex.widths import display_width
from symgates.render.mathematics.lexicon import Lexicon, subscripted
from symgates.render.mathematics.lines import Statement, laid_out, overflow
from symgates.render.mathematics.shapes import (
    final_cases,
    form,
    free_variables,
    is_count,
    is_degree,
    relation,
)

_VALUES = ("big", "signed", "product", "ast", "call", "cases", "count", "indicator", "weight", "**", QUOTIENT)
_MOST_TRIED = 24
_SLACK = 3.0  # in points; letters change places at the end, and differ in width


def with_letters(statements: Sequence[Statement], lexicon: Lexicon, room: float) -> list[Statement]:
    """The statements and then the definitions. The last of them all has the stop of the last statement."""
    sheet = _Sheet(statements, lexicon, room - _SLACK)
    while part := sheet.misplaced() or sheet.repeated():
        sheet.name(part)
    place = 0
    while place < len(sheet.statements):
        place += not sheet.narrow(place)
    return sheet.punctuated()


class _Sheet:
    def __init__(self, statements: Sequence[Statement], lexicon: Lexicon, room: float) -> None:
        self.statements, self._lexicon, self._room = list(statements), lexicon, room
        self._stated, self._stop = len(statements), statements[-1].stop
        used = [part.value for part in subterms(own.right for own in statements) if part.op == "variable"]
        self._taken = {*lexicon.taken, *used}
        self._parts: dict[Term, Term] = {}  # what each letter stands for

    def _occurrences(self) -> Iterator[tuple[Term, Term | None]]:
        """Each part, with what it stands in."""
        pending: list[tuple[Term, Term | None]] = [(own.right, None) for own in self.statements]
        for part, around in pending:
            yield part, around
            pending += [(arg, part) for arg in part.args if part.op not in ("words", "latent", "state")]

    def misplaced(self) -> Term | None:
        """Cases in the middle of a line, or a count at the end of a range."""
        ends = {final_cases(own.right) for own in self.statements}
        for part, around in self._occurrences():
            if (
                part.op == "cases"
                and around is not None
                and (part not in ends or around.op not in ("big", "product"))
            ):
                return part
            if part.op == "big" and (counts := list(filter(is_count, subterms([part.args[2]])))):
                return counts[-1]
        return None

    def repeated(self) -> Term | None:
        """A count that one statement repeats, or a big operator that lengthens it by doing so."""
        for statement in self.statements:
            alone = _Sheet([statement], self._lexicon, self._room)
            times = Counter(part for part, _ in alone._occurrences() if part.op in ("big", "count"))
            parts = [part for part in times if times[part] > 1]
            if counts := list(filter(is_count, parts)):
                return counts[0]
            if parts and len(laid_out([statement], self._lexicon, self._room).rows[0]) > 2:
                return parts[0]
        return None

    def name(self, part: Term) -> None:
        letter = self._letter(part, self._parts)
        self.statements = [_shortened(own, part, letter) for own in self.statements]
        self.statements.append(_definition(letter, part))
        self._parts[letter] = part

    def narrow(self, place: int) -> bool:
        """Name the part that does most to make a statement fit, if any helps."""
        statement = self.statements[place]
        if not (excess := self._overflow(statement)):
            return False
        culprit = self._culprit(statement)
        parts = [own for own in subterms(culprit.args) if own.op in (*_VALUES, "and", "or")]
        parts += [culprit] * (culprit is not statement.right)
        if statement.right.op == "indicator":  # whose whole condition would only be named again
            parts = [part for part in parts if part is not statement.right.args[0]]
        parts = sorted(parts, key=lambda part: -display_width(self._lexicon(part)))[:_MOST_TRIED]
        best = min(parts, key=lambda part: self._overflow_with(statement, part), default=None)
        if best is not None and self._overflow_with(statement, best) < excess:
            self.name(best)
            return True
        calls = (
            own for own in subterms([statement.right]) if own.value in ("max", "min") and own.op == "call"
        )
        if longest := max(
            (own for own in calls if own.args[2:]), key=lambda own: len(own.args), default=None
        ):
            half = len(longest.args) // 2
            rest = form("call", *longest.args[half:], value=longest.value)
            halved = form("call", *longest.args[:half], rest, value=longest.value)
            self.statements[place] = statement._replace(right=replaced(statement.right, {longest: halved}))
            self.name(rest)
        return longest is not None

    def _culprit(self, statement: Statement) -> Term:
        """The smallest addend or factor that is too wide by itself."""
        term = statement.right
        while term.op in ("signed", "product", "ast"):
            wide = [arg for arg in term.args if self._overflow(statement._replace(right=arg))]
            if not wide:
                break
            term = wide[0]
        return term

    def _overflow(self, statement: Statement) -> float:
        return overflow(statement._replace(stop=","), self._lexicon, self._room)

    def _overflow_with(self, statement: Statement, part: Term) -> float:
        letter = self._letter(part, self._parts)
        return self._overflow(_shortened(statement, part, letter)) + self._overflow(_definition(letter, part))

    def _letter(self, part: Term, others: Collection[Term]) -> Term:
        """The next free one, with the indices that the part depends on."""
        taken = self._taken | {re.split(r"\(|_[a-z]", other.value)[0] for other in others}
        letters = chain("mMNuv" if is_count(part) else "", "ABCDEFUVW", (f"A_{{{k}}}" for k in count(1)))
        name, variables = next(letter for letter in letters if letter not in taken), free_variables(part)
        names = sorted(variable.value for variable in variables)
        if names in (["i"], ["j"], ["k"]) and "_" not in name:
            name = subscripted(name, names[0])
        elif names:
            name += f"({', '.join(names)})"
        return form("degree" if is_degree(part) else "words", *variables, value=name)

    def punctuated(self) -> list[Statement]:
        """With the letters in the order in which a reader meets them."""
        stated, letters = self.statements[: self._stated], dict[Term, Term]()
        definitions = dict(zip(self._parts, self.statements[self._stated :], strict=True))
        for statement in stated:
            for old in (
                own for own in subterms([statement.right]) if own in definitions and own not in letters
            ):
                new = letters[old] = self._letter(self._parts[old], list(letters.values()))
                word = "and" if len(letters) > 1 else "where"
                stated.append(definitions[old]._replace(left=rf"\text{{{word} }} {new.value}"))
        if letters:
            last = self._stated - 1
            stated[last], stated[-1] = stated[last]._replace(stop=","), stated[-1]._replace(stop=self._stop)
        return [own._replace(right=replaced(own.right, dict(letters))) for own in stated]


def _shortened(statement: Statement, part: Term, letter: Term) -> Statement:
    shown = relation(letter, "==", ONE) if part.op in ("and", "or") else letter
    return statement._replace(right=replaced(statement.right, {part: shown}))


def _definition(letter: Term, part: Term) -> Statement:
    right = form("indicator", part) if part.op in ("and", "or") else part
    return Statement(letter.value, right, is_definition=True)
