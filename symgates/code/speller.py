"""The terms of a routine in one target's words."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache

from symgates.algebra.calculi import Calculus
from symgates.algebra.names import is_family
from symgates.algebra.printer import FORMS, Call, Form, Printer, text_spelling, up_to
from symgates.algebra.terms import CLAMP, LOCAL, MAX, MIN, SUM, TNORM, Term, fold, make
from symgates.code.assignments import Assign
from symgates.code.routine import WEIGHT, WHOLE, Test
from symgates.code.targets import Target
from symgates.errors import brief


class Speller:
    """`names` has each parameter's name in code, and `prefix` is the gate's."""

    def __init__(self, target: Target, calculus: Calculus, names: Mapping[str, str], prefix: str) -> None:
        self._target, self._calculus, self._names = target, calculus, names
        self._helper = helper = target.helper.format(prefix)
        own = target.spelling
        # Stan takes no function as an argument
        is_argument = calculus.takes_tnorm and helper == target.helper
        call = Call("tnorm(" if is_argument else f"{helper}tnorm(", binary=True)
        forms = FORMS | {CLAMP: Form(f"{helper}clamp({{}})")}
        tnorm = {TNORM: call, MIN: own.minimum}.get(calculus.times, own.product)
        self.spelling = replace(own, leaf=self._leaf, tnorm=tnorm, forms=forms)
        self.plain = Printer(self.spelling)
        self.by_minimum = Printer(replace(self.spelling, tnorm=own.minimum))
        self.bare = Printer(replace(self.spelling, leaf=lambda term: str(term.value)))
        # C and Stan round a quotient towards 0, so they need functions of their own for // and %.
        floors = {"//": Form(f"{helper}quotient({{}}, {{}})"), "%": Form(f"{helper}modulo({{}}, {{}})")}
        self.whole = Printer(replace(target.wholes, leaf=self._leaf, forms=target.wholes.forms or floors))
        self._lifted = cache(self._lifting)

    def _leaf(self, term: Term) -> str:
        if term.op != LOCAL:
            return self._target.parameter.format(self._names[term.value])
        array, *indices = term.value
        text = array if isinstance(array, str) else self._leaf(array)
        for index in indices:
            text = self._target.index.format(
                text, index + self._target.origin if isinstance(index, int) else index
            )
        return text

    def _lifting(self, lift: str) -> Printer:
        """Constants go through the function `lift`, whose numbers may have functions in place of operators."""
        spelling = replace(self.spelling, number=lambda value: f"{lift}({self.spelling.number(value)})")
        times, plus = (Call(f"{self._helper}{name}(", binary=True) for name in ("times", "plus"))
        return Printer(spelling if self._target.overloads else replace(spelling, product=times, maximum=plus))

    def each(self, terms: Iterable[Term]) -> list[str]:
        return [self.plain.deep(term) for term in terms]

    def count(self, counts: str, place: str) -> str:
        return self._target.count.format(counts, place)

    def value(self, term: Term, kind: str = WEIGHT, lift: str = "") -> str:
        """With `lift`, a weight is the kind of number that this function gives."""
        if kind != WEIGHT:
            return (self.whole if kind == WHOLE else self.plain)[term]

        def visit(part: Term, args: list[Term]) -> Term:
            if part.op == "count":  # its place is a whole number
                form = (part.args[1].op == LOCAL and self._target.unshifted) or self._target.count
                return make("words", (), form.format(*map(self.whole.__getitem__, part.args)))
            if part.op == SUM and lift and not self._target.overloads:  # the one ⊕ that is spelled as a call
                return make(MAX, tuple(args))
            return make(part.op, tuple(args), part.value)

        return (self._lifted(lift) if lift else self.plain)[fold(term, visit)]

    def assigned(self, line: Assign, lift: str) -> str:
        """The right side of an assignment."""
        if not line.row:
            assert line.value is not None
            return self.value(line.value, line.kind, lift)
        text = ", ".join(self.each(line.row))
        if line.value is not None:
            text = self._target.row.format(all=text, state=self.plain.grouped(line.value, up_to("compare")))
        return f"{lift}({text})" if lift and line.kind == WEIGHT else text

    def test(self, test: Test, family: str = "{}", scalar: str = "{}") -> str:
        """The two layouts put an index after a family, or an axis after any other parameter."""

        def leaf(term: Term) -> str:
            return (family if is_family(term.value) else scalar).format(self._leaf(term))

        return Printer(replace(self.spelling, leaf=leaf)).relation(test.relation)

    def assumption(self, test: Test) -> str:
        """The message for when it fails, in ASCII."""

        def leaf(term: Term) -> str:
            return self._names[term.value] + "_i" * is_family(term.value)

        printer = Printer(replace(text_spelling(self._calculus), leaf=leaf))
        return "the gate assumes " + brief(printer.relation(test.assumption)).replace("…", "...")
