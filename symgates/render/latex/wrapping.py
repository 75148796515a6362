"""Terms that are too wide for their line: they break before an operator that stands outside all brackets.

A maximum that is a whole term breaks between its arguments. A bracket that fits on no line gets a name.
"""

from collections.abc import Callable

from symgates.algebra.printer import Printer, Spelling
from symgates.algebra.terms import MAX, MIN, NUMBER, PRODUCT, QUOTIENT, SUM, TNORM, Term
from symgates.render.latex.widths import math_pieces, math_width

INDENT = 1.0  # in em, of each line after the first
_SIGN, _CALL = 1.0, 2.7  # what an operator or "max(" takes on the line of an operand
_LEFT_SIDE = 4.0  # of a definition
_COLUMN, _LINE = 16.0, 29.0  # the room for a step, in two columns and in one
_LARGEST = 400  # the size of a step that is still measured

# The operands whose own operators stand outside all brackets too.
_EXPOSED = {SUM: (PRODUCT, TNORM, QUOTIENT), QUOTIENT: (PRODUCT,)}


class Wrapping:
    """TeX chooses among the breaks that are offered. `name` spells the kth name, which is defined on a `line`."""

    def __init__(self, plain: Spelling, breakable: Spelling, name: Callable[[int], str], line: float) -> None:
        self.plain = Printer(plain)
        self._breakable, self._name, self._line = breakable, name, line
        self._names: dict[Term, str] = {}
        self.definitions: list[str] = []  # each before its first use

    def __call__(self, term: Term, room: float) -> str:
        return self.plain[term] if self._width(term) <= room else self._broken(term, room - INDENT)

    def widest_piece(self, term: Term) -> float:
        """The room, beside the indent, in which it breaks only before its own operator."""
        if not term.args:
            return 0 if term.op == NUMBER else self._width(term)
        return max(self._beside(arg, term) for arg in term.args)

    def _broken(self, term: Term, room: float) -> str:
        texts, names = {}, {}
        for arg in term.args:
            if self._beside(arg, term) <= room:
                texts[arg] = self.plain[arg]
            elif self._is_exposed(arg, term) or not arg.args:
                texts[arg] = self._broken(arg, room)
            else:
                names[arg] = self.named(arg)
        while True:  # operands that fit alone may share a piece, as they do around a slash
            printer = Printer(self._breakable, names)
            printer.update(texts)
            text = printer.definition(term)
            wide = [piece for piece, width in math_pieces(text).items() if width > room]
            culprits = [arg for arg in texts if arg.args and any(texts[arg] in piece for piece in wide)]
            if not culprits:
                return text
            del texts[widest := max(culprits, key=self._width)]
            names[widest] = self.named(widest)

    def _beside(self, arg: Term, term: Term) -> float:
        """The width of an operand with its sign and its brackets."""
        operator = _CALL if term.op in (MAX, MIN) else _SIGN + 0.8 * (arg.op == SUM)
        return self._width(arg) + operator

    def _is_exposed(self, arg: Term, term: Term) -> bool:
        is_stacked = term.op == QUOTIENT and self._breakable.fraction is not None
        return arg.op in _EXPOSED.get(term.op, ()) and not is_stacked

    def named(self, term: Term) -> str:
        if term not in self._names:
            text = self(term, self._line - _LEFT_SIDE)
            self._names[term] = self._name(len(self._names) + 1)
            self.definitions.append(f"{self._names[term]} = {text}")
        return self._names[term]

    def _width(self, term: Term) -> float:
        return math_width(self.plain[term])


def without_names(term: Term, plain: Spelling, breakable: Spelling) -> str:
    """For a step of a derivation, which a name would hide. It breaks inside a bracket only if that fits no line."""
    for room in (_COLUMN, _LINE) if term.size <= _LARGEST else ():
        wrapping = Wrapping(plain, breakable, str, room)
        text = wrapping(term, room)
        if not wrapping.definitions:
            return text
    return Printer(breakable).deep(term)
