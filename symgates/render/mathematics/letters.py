"""Letters for the parts of a formula that repeat or fit on no line, each defined after `where`."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, count

from symgates.algebra.terms import QUOTIENT, Term, make, replaced, subterms, uses
from symgates.render.latex.widths import display_width
from symgates.render.mathematics.lexicon import Lexicon, subscripted
from symgates.render.mathematics.lines import Statement, laid_out, overflow
from symgates.render.mathematics.shapes import final_cases, form, free_variables, is_count, is_degree

Letters = dict[Term, Term]  # the letter of each part that has one

_VALUES = ("big", "signed", "product", "ast", "call", "cases", "count", "indicator", "weight", "**", QUOTIENT)
_CONDITIONS = ("and", "or", "qualified")
_OPEN = ("signed", "product", "ast", "and", "or")  # a line may break between their operands
_MOST_TRIED = 24
_SLACK = 3.0  # in points; letters change places at the end, and differ in width


def with_letters(
    statements: Sequence[Statement], lexicon: Lexicon, room: float, known: Letters
) -> list[Statement]:
    """The statements and then the definitions. The last of them all has the stop of the last statement.

    The text before has defined the `known` letters, to which the new ones are added.
    """
    sheet = _Sheet(statements, lexicon, room - _SLACK, known)
    while part := sheet.misplaced() or sheet.repeated():
        sheet.name(part)
    needed = set(sheet.letters)
    sheet.recall()
    while part := sheet.narrowing():
        sheet.name(part)
    for part in [own for own in sheet.letters if own not in needed]:
        sheet.spare(part)
    for part in [own for own in sheet.letters if own not in needed]:
        sheet.flatten(part)
    return sheet.punctuated()


class _Sheet:
    """Its `letters` stand for parts of the statements as they were given."""

    def __init__(
        self, statements: Sequence[Statement], lexicon: Lexicon, room: float, known: Letters
    ) -> None:
        self._stated, self._lexicon, self._room, self._known = statements, lexicon, room, known
        self._parts = set(subterms(own.right for own in statements))
        self._taken = {*lexicon.taken, *(part.value for part in self._parts if part.op == "variable")}
        self.letters: Letters = {}

    def name(self, part: Term) -> None:
        """`part` may have letters in it."""
        self.letters = self._with(part, self.letters)

    def _with(self, part: Term, letters: Letters) -> Letters:
        whole = _replaced(part, {letter: own for own, letter in letters.items()})
        return letters | {whole: self._known.get(whole) or self._letter(whole, letters.values())}

    def recall(self) -> None:
        self.letters |= {part: letter for part, letter in self._known.items() if part in self._parts}

    def spare(self, part: Term) -> None:
        """Write it out again if it is short and there is room, as there may be once other parts have letters."""
        fewer = {own: letter for own, letter in self.letters.items() if own is not part}
        is_short = display_width(self._lexicon(_replaced(part, fewer))) < self._room
        if is_short and self._excess(fewer) <= self._excess(self.letters):
            self.letters = fewer

    def flatten(self, part: Term) -> None:
        """Where A = B ∑… would rest on another letter, the operator gets the letter, as in 1 - AB."""
        fewer = {own: letter for own, letter in self.letters.items() if own is not part}
        shown = _replaced(part, fewer)
        operators = [own for own, around in _occurrences(shown) if own.op == "big" and around]
        if part not in self._known and operators and set(subterms([shown])) & set(fewer.values()):
            flatter = self._with(operators[0], fewer)
            if not uses("big", _replaced(part, flatter)) and self._excess(flatter) <= self._excess(
                self.letters
            ):
                self.letters = flatter

    def _shown(self, letters: Letters) -> list[Statement]:
        """With a definition for each new letter, in the order in which a reader meets them."""
        shown = [own._replace(right=_replaced(own.right, letters)) for own in self._stated]
        new = {letter: part for part, letter in letters.items() if part not in self._known}
        for statement in shown:
            for letter in (own for own in subterms([statement.right]) if own in new):
                part = new.pop(letter)
                right = make(part.op, tuple(_replaced(arg, letters) for arg in part.args), part.value)
                sign = r"\iff" if part.op in _CONDITIONS else "="
                shown.append(Statement(letter.value, right, ",", sign=sign, letter=letter))
        return shown

    def misplaced(self) -> Term | None:
        """Cases in the middle of a line, or a count at the end of a range."""
        for statement in self._shown(self.letters):
            end = final_cases(statement.right)
            for part, around in _occurrences(statement.right):
                if part.op == "cases" and around and (part is not end or around.op not in ("big", "product")):
                    return part
                if part.op == "big" and (counts := list(filter(is_count, subterms([part.args[2]])))):
                    return counts[-1]
        return None

    def repeated(self) -> Term | None:
        """A count that one statement repeats, or a big operator that lengthens it by doing so."""
        for statement in self._shown(self.letters):
            times = Counter(part for part, _ in _occurrences(statement.right) if part.op in ("big", "count"))
            parts = [part for part in times if times[part] > 1]
            if counts := list(filter(is_count, parts)):
                return counts[0]
            if parts and len(laid_out([statement], self._lexicon, self._room).rows[0]) > 2:
                return parts[0]
        return None

    def narrowing(self) -> Term | None:
        """The part whose letter does most for the first statement that any helps to fit.

        Of equals it is a condition that other statements have too, so that a proof shows where it goes.
        """
        shown = self._shown(self.letters)
        for statement in filter(self._overflow, shown):
            culprit = self._culprit(statement)
            parts = [own for own in subterms([culprit]) if own.op in (*_VALUES, *_CONDITIONS)]
            parts = [own for own in parts if own is not statement.right]
            parts = sorted(parts, key=lambda part: -display_width(self._lexicon(part)))[:_MOST_TRIED]
            uses = Counter(
                own for other in shown for own in subterms([other.right]) if own.op in ("and", "or")
            )
            left = {part: self._overflow_with(statement, part) for part in parts}
            best = min(parts, key=lambda part: (left[part], -max(uses[part], 1)), default=None)
            # Cases narrow only once each of their widest rows has, so the first letter may gain nothing.
            tolerance = _SLACK if final_cases(statement.right) else 0
            if best is not None and left[best] < self._overflow(statement) + tolerance:
                return best
        return None

    def _culprit(self, statement: Statement) -> Term:
        """The smallest addend, factor or clause that is too wide by itself."""
        term = statement.right
        while term.op in _OPEN:
            wide = [arg for arg in term.args if self._overflow(statement._replace(right=arg))]
            if not wide:
                break
            term = wide[0]
        return term

    def _excess(self, letters: Letters) -> float:
        return sum(map(self._overflow, self._shown(letters)))

    def _overflow(self, statement: Statement) -> float:
        return overflow(statement._replace(stop=","), self._lexicon, self._room)

    def _overflow_with(self, statement: Statement, part: Term) -> float:
        letter = self._letter(part, self.letters.values())
        definition = Statement(
            letter.value, part, sign=r"\iff" if part.op in _CONDITIONS else "=", letter=letter
        )
        shortened = statement._replace(right=replaced(statement.right, {part: letter}))
        return self._overflow(shortened) + self._overflow(definition)

    def _letter(self, part: Term, others: Collection[Term]) -> Term:
        """The next free one, with the indices that the part depends on."""
        taken = self._taken | {
            re.split(r"\(|_[a-z]", own.value)[0] for own in (*others, *self._known.values())
        }
        usual = "EFGH" if part.op in _CONDITIONS else "ABCDKQRVJ"
        stem = next((own for own in "WUO" if own not in self._taken), r"\Xi")
        letters = chain("mMNuv" * is_count(part), usual, (f"{stem}_{{{k}}}" for k in count(1)))
        name, variables = next(letter for letter in letters if letter not in taken), free_variables(part)
        names = sorted(variable.value for variable in variables)
        if names in (["i"], ["j"], ["k"]) and "_" not in name:
            name = subscripted(name, names[0])
        elif names:
            name += f"({', '.join(names)})"
        return form("degree" if is_degree(part) else "words", *variables, value=name)

    def punctuated(self) -> list[Statement]:
        """With the new letters in the order of the alphabet."""
        parts, last = {letter: part for part, letter in self.letters.items()}, len(self._stated) - 1
        fresh: Letters = {}
        for definition in self._shown(self.letters)[last + 1 :]:
            assert definition.letter is not None
            fresh[parts[definition.letter]] = self._letter(parts[definition.letter], fresh.values())
        shown = self._shown(self.letters | fresh)
        self._known |= fresh
        if fresh:
            shown[last], shown[-1] = shown[last]._replace(stop=","), shown[-1]._replace(stop=shown[last].stop)
            shown[last + 1] = shown[last + 1]._replace(lead=r"\text{where }")
        return shown


def _occurrences(term: Term) -> Iterator[tuple[Term, Term | None]]:
    """Each part, with what it stands in."""
    pending: list[tuple[Term, Term | None]] = [(term, None)]
    for part, around in pending:
        yield part, around
        pending += [(arg, part) for arg in part.args if part.op not in ("words", "latent", "state")]


def _replaced(term: Term, letters: Letters) -> Term:
    return replaced(term, dict(letters))
