"""The conditions under a big operator, from which the range of each of its letters is taken. The rest are filters."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from symgates.notation.grounding import MIRRORED
from symgates.notation.syntax import Syntax
from symgates.read.equations.latex.lexemes import has
from symgates.read.equations.latex.phrases import Phrase
from symgates.read.equations.names.reading import Reading
from symgates.read.equations.operators.binders import link
from symgates.read.equations.trees import plus

_SHIFTS = {">=": 0, ">": 1, "<=": 0, "<": -1}


class End(NamedTuple):
    """The least or the greatest whole value of a letter, and the condition that states it."""

    value: Syntax
    condition: Phrase


class Ranges:
    """`pending` has the letters that are not bound yet, so that nothing which mentions them can be read."""

    def __init__(self, conditions: Sequence[Phrase], above: Phrase | None, names: Sequence[str]) -> None:
        self.pending = list(names)
        self.left: list[Phrase] = []
        self.starts: list[Phrase] = []  # the a of each `i = a`, which with b above is a ≤ i ≤ b
        subjects: list[Phrase] = []
        for condition in (own for own in conditions if own.name not in names):
            left, right = condition.args if condition.kind == "relation" else (condition, condition)
            is_new = left.name in names and left.name not in [own.name for own in subjects]
            if right.sign == "==" and is_new and (above or not self.left):
                if above is None:
                    raise condition.error("this range has no end. Write it above the operator.")
                subjects.append(left)
                self.starts.append(right)
                condition = link(left, ">=", right)
            self.left.append(condition)
        for limit in [*self.starts, above]:
            if limit and not names[1:] and not self.is_ready(limit):
                raise limit.error(f"{names[0]} stands in its own limits. Use another letter for the index.")
        if above is not None:
            first = Phrase("NAME", above.head._replace(type="NAME", text=names[0], inside=()))
            self.left[:0] = [link(subject, "<=", above) for subject in subjects or [first]]

    def is_ready(self, phrase: Phrase) -> bool:
        """A sum in the limit of the last letter may have an index of the same name."""
        lexemes = list(phrase.lexemes())
        binds_its_own = not self.pending[1:] and has(lexemes, "BIG", "COLON")
        return binds_its_own or not any(own.type == "NAME" and own.text in self.pending for own in lexemes)

    def relations(
        self, is_subject: Callable[[Phrase], bool], signs: Collection[str]
    ) -> list[tuple[str, Phrase, Phrase]]:
        """The sign and the other side of each such relation, read with the subject on the left, and the relation."""
        found = []
        for condition in (own for own in self.left if own.kind == "relation"):
            (left, right), sign = condition.args, condition.args[1].sign
            if not is_subject(left) and sign in ("==", *_SHIFTS):
                left, right, sign = right, left, sign.translate(MIRRORED)
            if sign in signs and is_subject(left) and self.is_ready(right):
                found.append((sign, right, condition))
        return found

    def others(self, name: str, *signs: str) -> list[Phrase]:
        """What a letter is set against by those signs, whether or not that can be read yet."""
        pairs = [own.args for own in self.left if own.kind == "relation" and own.args[1].sign in signs]
        return [other for pair in pairs for side, other in (pair, pair[::-1]) if side.name == name]

    def take(
        self, name: str, sign: str, is_wanted: Callable[[Phrase], bool] = lambda other: True
    ) -> Phrase | None:
        """The other side of the first such relation, which has then served."""
        for _, other, condition in self.relations(lambda side: side.name == name, [sign]):
            if is_wanted(other):
                self.left.remove(condition)
                return other
        return None

    def ends(self, is_subject: Callable[[Phrase], bool], reading: Reading) -> tuple[End | None, End | None]:
        """An equality gives both. A bound that may be a fraction gives none."""
        first = last = None
        for sign, other, condition in [
            *self.relations(is_subject, ["=="]),
            *self.relations(is_subject, _SHIFTS),
        ]:
            end = End(plus(reading.value(other), _SHIFTS.get(sign, 0)), condition)
            if reading.glossary.is_whole(end.value):
                first, last = first or (None if "<" in sign else end), last or (None if ">" in sign else end)
        return first, last

    def spend(self, *ends: End | None) -> list[Syntax | None]:
        """The values of ends that go into a range, and so need no filter."""
        self.left = [own for own in self.left if own not in [end.condition for end in ends if end]]
        return [end.value if end else None for end in ends]
