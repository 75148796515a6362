"""One printer for terms and formulas, which takes each language's spelling as data."""

import math
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cache, lru_cache
from heapq import merge
from itertools import groupby

from symgates.algebra.calculi import Calculus
from symgates.algebra.relations import Relation
from symgates.algebra.terms import (
    IF,
    KEPT,
    MAX,
    MIN,
    NUMBER,
    ONE,
    PRODUCT,
    QUOTIENT,
    SUM,
    TNORM,
    Rational,
    Term,
    degree,
    subterms,
)
from symgates.errors import LimitError

# Operators that may need brackets, from the loosest on. Those in quotes stand in formulas alone.
_LOOSEST_FIRST = (
    "choice",
    IF,
    "or",
    "and",
    "not",
    "compare",
    SUM,
    "%",
    "//",
    TNORM,
    "·",
    PRODUCT,
    QUOTIENT,
    "**",
)


@cache
def up_to(op: str) -> frozenset[str]:
    """`op`, and the operators that bind more loosely."""
    return frozenset(_LOOSEST_FIRST[: _LOOSEST_FIRST.index(op) + 1])


_ADDEND = up_to("//")
_FEW_PLACES = 600


@lru_cache(maxsize=1024)
def decimal_places(denominator: int) -> tuple[int, int] | None:
    """With the factor that makes the denominator that power of 10."""
    twos = (denominator & -denominator).bit_length() - 1
    fives = round(math.log(denominator >> twos, 5))
    places = max(twos, fives, 1)
    return (places, 10**places // denominator) if 5**fives << twos == denominator else None


def as_float(value: Rational) -> float:
    try:
        return float(value)
    except OverflowError:
        raise LimitError("a constant is too large for a float. Use the target python.") from None


def decimal_texts(numerators: Iterable[int], denominator: int) -> list[str] | None:
    """The exact decimal form of each fraction, none of which is negative, if the denominator allows one."""
    if (found := decimal_places(denominator)) is None:
        return None
    places, scale = found

    def text(size: int) -> str:
        digits = str(Decimal(size)).zfill(places + 1)  # str(int) refuses very long numbers
        return f"{digits[:-places]}.{digits[-places:]}".rstrip("0").removesuffix(".")

    one = 10**places if places < _FEW_PLACES else 0  # below it are most numbers, which take a quicker way
    sizes = map(scale.__mul__, numerators) if scale > 1 else numerators
    return ["0." + repr(size).zfill(places).rstrip("0") if 0 < size < one else text(size) for size in sizes]


def decimal_text(value: Rational) -> str | None:
    """The exact decimal form of `value`, if it has one."""
    texts = decimal_texts([abs(value.numerator)], value.denominator)
    return None if texts is None else "-" * (value.numerator < 0) + texts[0]


def number_text(value: Rational) -> str:
    return decimal_text(value) or f"{Decimal(value.numerator)}/{Decimal(value.denominator)}"


@dataclass(frozen=True)
class Infix:
    """An operator between its operands. Repeats become a power where `power` gives a form for one."""

    sign: str
    power: str | None = None


@dataclass(frozen=True)
class Call:
    """A function around its operands. One that is `binary` is nested for more than two."""

    start: str
    end: str = ")"
    separator: str = ", "
    binary: bool = False


@dataclass(frozen=True)
class Form:
    """A node of a formula. `layout` places its arguments by number or `all` joined, and its `value` or that `sign`."""

    layout: str
    loose: frozenset[str] = frozenset()  # arguments with these operators get brackets
    separator: str = ", "


FORMS = {
    "choice": Form("{1} if {0} else {2}", up_to(IF)),
    "or": Form("{all}", up_to("or"), " or "),
    "and": Form("{all}", up_to("and"), " and "),
    "not": Form("not {}", up_to("not")),
    "compare": Form("{0} {sign} {1}", up_to("compare")),
    "%": Form("{} % {}", up_to(QUOTIENT)),
    "//": Form("{} // {}", up_to(QUOTIENT)),
    "**": Form("{}**{}", up_to("**")),
    "call": Form("{value}({all})"),
    "list": Form("[{all}]"),
    "index": Form("{}[{}]"),
    "slice": Form("{0}[{1}:{2}]"),
    "stepped slice": Form("{0}[{1}:{2}:{3}]"),
    "nothing": Form(""),
    "generator": Form("{all}", separator=" "),
    "for": Form("for {} in {}", up_to(IF)),
    "filter": Form("if {}", up_to(IF)),
    "words": Form("{value}"),
}


@dataclass(frozen=True)
class Spelling:
    """How a language writes terms. The defaults are the text notation, which is Python's syntax."""

    leaf: Callable[[Term], str] = lambda term: str(term.value)
    number: Callable[[Rational], str] = number_text
    decimal: Callable[[str], str] = str  # what `number` makes of a decimal's text, for tables of many
    product: Infix | Call = field(default=Infix("*", "{}**{}"))
    multiple: str | None = None  # a whole number times a term, where `product` is a call
    tnorm: Infix | Call = field(default=Infix("*", "{}**{}"))
    maximum: Call = field(default=Call("max("))
    minimum: Call = field(default=Call("min("))
    group: str = "({})"
    kept: str = "new({})"
    numbered: str = "{}{}"  # the name of a subexpression, from its letter and its number
    plus: str = " + "
    minus: str = " - "  # but not in a complement or between single symbols, where no line should break
    fraction: str | None = None  # a form that sets numerator and denominator apart without brackets
    conditional: str = "{then} if {test} else {otherwise}"
    comparisons: Mapping[str, str] = field(default_factory=dict)  # and any other sign that a form shows
    forms: Mapping[str, Form] = field(default_factory=FORMS.copy)
    base: Callable[[Term, str], str] = lambda term, text: text  # a last word on the base of a power


def text_spelling(calculus: Calculus) -> Spelling:
    """Text that reads back under `calculus`, where `*` may be a t-norm other than the product."""
    plain = Spelling()
    return plain if calculus.multiplies else replace(plain, product=Call("mul("), multiple="{}*{}")


class Printer(dict[Term, str]):
    """`printer[term]` is the text of `term`, kept for reuse. `names` stand in for their subterms."""

    def __init__(self, spelling: Spelling, names: Mapping[Term, str] | None = None) -> None:
        super().__init__(names or {})
        self._spelling = spelling
        self._named = names or {}
        self._factors = _Factors(self, up_to(PRODUCT if spelling.fraction else QUOTIENT))
        self._forms = {
            PRODUCT: spelling.product,
            TNORM: spelling.tnorm,
            MAX: spelling.maximum,
            MIN: spelling.minimum,
        }

    def __missing__(self, term: Term) -> str:
        text = self[term] = self.definition(term)
        return text

    def deep(self, term: Term) -> str:
        """`self[term]` from the leaves up, for a term that is too deep to recurse through."""
        return [self[part] for part in subterms([term], self)][-1] if term not in self else self[term]

    def relation(self, relation: Relation) -> str:
        left, op, right = relation
        sides = [self.grouped(side, (IF,)) for side in (left, right)]
        return f"{sides[0]} {self._spelling.comparisons.get(op, op)} {sides[1]}"

    def definition(self, term: Term) -> str:
        """The text of `term` itself, even if it has a name."""
        op, args, spelling = term.op, term.args, self._spelling
        if op == SUM:
            texts = [self.grouped(arg, _ADDEND) if arg.op in _ADDEND else self[arg] for arg in args]
            split = term.value
            if split == 1:
                is_joined = term.size <= 4 or (len(args) == 2 and args[0] is ONE)
                return (" - " if is_joined else spelling.minus).join(texts)
            signs = ["", *[spelling.plus] * (split - 1)] if split else ["-"]
            signs += [spelling.minus] * (len(args) - len(signs))
            return "".join([signs[place] + texts[place] for place in _by_degree(term)])
        form = self._forms.get(op)
        if isinstance(form, Infix):
            return self._infix(form, args)
        if form is not None:
            return self._call(form, term)
        if op == NUMBER:
            return spelling.number(term.value)
        if op == QUOTIENT:
            if spelling.fraction is not None:
                return spelling.fraction.format(self[args[0]], self[args[1]])
            top = self.grouped(args[0], up_to(TNORM))
            is_power = len(set(args[1].args)) == 1 and getattr(self._forms.get(args[1].op), "power", None)
            return f"{top}/{self.grouped(args[1], () if is_power else up_to(QUOTIENT))}"
        if op == IF:
            test = self.relation(Relation(args[0], term.value, args[1]))
            return spelling.conditional.format(
                test=test, then=self.grouped(args[2], (IF,)), otherwise=self[args[3]]
            )
        if own := spelling.forms.get(op):
            texts, sign = [self.grouped(arg, own.loose) for arg in args], spelling.comparisons.get(term.value)
            return own.layout.format(
                *texts, all=own.separator.join(texts), value=term.value, sign=sign or term.value
            )
        return spelling.kept.format(self[args[0]]) if op == KEPT else spelling.leaf(term)

    def grouped(self, term: Term, loose: Container[str]) -> str:
        """The text of `term`, in brackets if its operator is among the `loose` ones."""
        text, op = self[term], term.op
        if op == NUMBER:
            op = SUM if term.value < 0 else QUOTIENT if "/" in text else op
        bare = term in self._named or (isinstance(self._forms.get(op), Call) and not self._is_multiple(term))
        return self._spelling.group.format(text) if op in loose and not bare else text

    def _infix(self, form: Infix, args: tuple[Term, ...]) -> str:
        if form.power is None or len(set(args)) == len(args):
            return form.sign.join(map(self._factors.__getitem__, args))
        texts = []
        for arg, run in groupby(args):
            text, count = self._factors[arg], len(list(run))
            texts.append(text if count == 1 else form.power.format(self._spelling.base(arg, text), count))
        return form.sign.join(texts)

    def _is_multiple(self, term: Term) -> bool:
        scale = term.args[0] if term.op == PRODUCT else term
        return bool(self._spelling.multiple) and scale is not term and scale.op == NUMBER and scale.value > 1

    def _call(self, form: Call, term: Term) -> str:
        texts = list(map(self.__getitem__, term.args))
        if self._spelling.multiple and len(texts) == 2 and self._is_multiple(term):
            return self._spelling.multiple.format(*map(self._factors.__getitem__, term.args))
        while form.binary and len(texts) > 2:  # in pairs, which keeps the nesting shallow
            pairs = [texts[place : place + 2] for place in range(0, len(texts), 2)]
            texts = [form.start + form.separator.join(two) + form.end if two[1:] else two[0] for two in pairs]
        return form.start + form.separator.join(texts) + form.end


def _by_degree(total: Term) -> Iterable[int]:
    """The places of a sum's terms as they are written. Its signs interleave if it is a polynomial.

    The first term stays first, and a number that is subtracted stays last, as in `a + b - 1`.
    """
    places, split = range(len(total.args)), total.value
    if not 1 < split < len(places) or None in (degrees := list(map(degree, total.args))):
        return places
    runs = places[1:split], places[split:]
    return [0, *merge(*runs, key=lambda place: degrees[place] or (math.inf if place >= split else 0))]


class _Factors(dict[Term, str]):
    """The texts of terms as factors, in brackets where they need them."""

    def __init__(self, printer: Printer, loose: Container[str]) -> None:
        self._printer = printer
        self._loose = loose

    def __missing__(self, term: Term) -> str:
        text = self[term] = self._printer.grouped(term, self._loose)
        return text
