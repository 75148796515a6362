"""Brackets where they are needed and as tall as what they hold, and the places where a line may break."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from symgates.algebra.printer import decimal_text, number_text
from symgates.algebra.terms import NUMBER, ONE, QUOTIENT, ZERO, Term, make, number, uses
from symgates.render.mathematics.boxes import (
    SIZES,
    STRETCHED,
    Box,
    Glue,
    fenced,
    joined,
    rigid,
    run,
    scripted,
    text,
)
from symgates.render.mathematics.shapes import (
    LOGICAL,
    NOTHING,
    final_cases,
    form,
    free_variables,
    stopped,
)

_SUMS = ("signed", "%", *LOGICAL)
_PRODUCTS = (*_SUMS, "product", "ast")
_FENCES = {"abs": ("|", "|"), "size": ("|", "|"), "count": ("|", "|"), "floor": (r"\lfloor ", r" \rfloor")}
_FENCES |= {"tuple": ("(", ")"), "indicator": ("[", "]")}
_RELATIONS = {"<": " < ", "<=": r" \le "}
_MOST_ARGUMENTS = 6

_PLUS, _MINUS = Glue(" + ", "+ ", 1), Glue(" - ", "- ", 1)
_AST, _DOT = Glue(r" \ast ", r"\ast ", 3), Glue(r" \cdot ", r"\times ", 3)


def bracketed(term: Term, is_small: bool = False, stop: str = "", is_step: bool = False) -> Term:
    """`is_small` is for a script, where nothing is stacked. `stop` is the punctuation at the end.

    A maximum or a minimum that is the whole term may break between its arguments, if they are many or it `is_step`
    of a proof. There letters would hide what it does.
    """
    is_open = (
        term.op == "call" and term.value in ("max", "min") and (is_step or len(term.args) > _MOST_ARGUMENTS)
    )
    return _Setter(is_small, term if is_open else None).closed(term, stop).term


class _Setter(NamedTuple):
    is_small: bool
    opened: Term | None = None  # the one call that may break

    def closed(self, term: Term, stop: str) -> Box:
        """The stop after cases goes in their last row."""
        if stop and final_cases(term):
            return self.box(stopped(term, stop))
        return run(self.box(term), text(stop)) if stop else self.box(term)

    def box(self, term: Term) -> Box:
        op, args = term.op, term.args
        if op == NUMBER:
            return (
                text(number_text(term.value))
                if self.is_small
                else Box(term, 3 * (decimal_text(term.value) is None))
            )
        if op in ("latent", "state"):
            return self.box(args[0])
        if not args or op in ("words", "degree", "constant", "bound"):
            return Box(make(op, (), term.value))
        if own := getattr(self, f"_{op.replace(' ', '_')}", None):
            found: Box = own(term)
            return found
        if op in _FENCES:
            return self.fenced(self.box(args[0]), *_FENCES[op], nests=False)
        if op in ("and", "or", "quantified"):
            return self.worded("", term)
        if op in ("**", "tnorm power"):
            return self.power(term)
        if op == "%":
            return run(
                self.operand(args[0], (*_PRODUCTS, "big", QUOTIENT)),
                r" \bmod ",
                self.operand(args[1], _PRODUCTS),
            )
        boxes = list(map(self.box, args))
        height = max(box.height for box in boxes)
        return Box(make(op, tuple(box.term for box in boxes), term.value), height)

    def operand(self, term: Term, loose: Sequence[str]) -> Box:
        is_loose = term.op in loose or (term.op == NUMBER and term.value < 0 and "signed" in loose)
        return self.fenced(self.box(term)) if is_loose else self.box(term)

    def fenced(self, box: Box, *fences: str, nests: bool = True, breaks: bool = False) -> Box:
        is_plain = self.is_small or (not nests and box.height < 2)
        return fenced(box._replace(height=0) if is_plain else box, fences or ("(", ")"), nests, breaks)

    def _signed(self, term: Term) -> Box:
        glues = [_PLUS if sign > 0 else _MINUS for sign in term.value[1:]]
        return joined([self.operand(arg, _SUMS) for arg in term.args], ["-" * (term.value[0] < 0), *glues])

    def _ast(self, term: Term) -> Box:
        boxes = [self.operand(arg, (*_PRODUCTS, "big", "cases")) for arg in term.args]
        return joined(boxes, ["", *[_AST] * (len(boxes) - 1)])

    def _product(self, term: Term) -> Box:
        """A big operator reaches to the end of a product. Only ∏ stops at the next ∏."""
        boxes, glues = [], list[Glue | str]([""])
        for factor, after in zip(term.args, [*term.args[1:], None], strict=True):
            is_last = after is None and factor.value != "tnorm"
            is_closed = is_last or (after is not None and _is_plain_product(factor) and after.value == "prod")
            is_slash = self.is_small and factor.op == QUOTIENT
            boxes.append(
                self.operand(
                    factor, (*_PRODUCTS, *["big", "cases"] * (not is_closed), *[QUOTIENT] * is_slash)
                )
            )
            if after is not None:
                is_number = after.op in (NUMBER, QUOTIENT) or (
                    after.op == "**" and after.args[0].op == NUMBER
                )
                is_number = is_number or (_is_name(factor) and _is_name(after))
                is_spaced = after.op != "big" and (_is_word(factor) or _is_word(after))
                glues.append(
                    _DOT if term.value or is_number else _DOT._replace(within=r" \, " if is_spaced else " ")
                )
        return joined(boxes, glues)

    def _big(self, term: Term) -> Box:
        body, below, above, bound = term.args
        small, is_product = _Setter(True), term.value in ("prod", "tnorm")
        lines = [small.box(line).term for line in below.args]
        limits = [scripted("_", Box(form("stack", *lines) if lines[1:] else lines[0]))]
        limits.append(above if above is NOTHING else form("script", small.box(above).term, value="^"))
        is_plain = body.op == "product" and term.value == "prod" and _all_vary(body, bound)
        inner = self.operand(body, _PRODUCTS if is_product and not is_plain else _SUMS)
        inner = rigid(inner) if is_product else inner
        first = body.args[0] if body.op == "product" else body
        gap = r" \; " if first.op == "big" and below.args[0].op not in ("variable", "from") else " "
        is_large = term.value in ("sum", "prod")
        height = (
            2
            + (is_large and (above is not NOTHING or len(lines) > 1))
            - (not is_large and lines[0].op == "variable")
        )
        return run(
            Box(form("operator", *limits, value=term.value), 0 if self.is_small else height), gap, inner
        )

    def power(self, term: Term) -> Box:
        """A number over a subscripted name would read as a label."""
        base, exponent = term.args
        symbol = base.args[0].value if base.op in ("state", "latent") else base.value
        is_bare = base.op in ("indicator", "size", "count", "abs") or (
            base.op == NUMBER and base.value >= 0 and decimal_text(base.value) is not None
        )
        if isinstance(symbol, str) and base.op in (
            "degree",
            "constant",
            "real",
            "variable",
            "state",
            "latent",
            "words",
        ):
            is_bare = not re.search("[_^']" if exponent.op == NUMBER else "[\\^']", symbol)
        script = _Setter(True).box(exponent)
        if term.op == "tnorm power":
            script = run(text(r"\ast "), _Setter(True).operand(exponent, _PRODUCTS))
        inner = self.box(base) if is_bare else self.fenced(self.box(base))
        return rigid(run(inner, Box(scripted("^", script))))

    def _quotient(self, term: Term) -> Box:
        if self.is_small:
            top, bottom = (
                self.operand(term.args[0], (*_SUMS, "big")),
                self.operand(term.args[1], (*_PRODUCTS, QUOTIENT)),
            )
            return Box(rigid(run(top, "/", bottom)).term)
        return Box(form("frac", *(self.box(arg).term for arg in term.args)), 3)

    def _binomial(self, term: Term) -> Box:
        return Box(
            form("binomial", *(_Setter(True).box(arg).term for arg in term.args)), 3 * (not self.is_small)
        )

    def _call(self, term: Term) -> Box:
        name = f"\\{term.value}" if term.value in ("max", "min") else rf"\operatorname{{{term.value}}}"
        glue = Glue(", ", "", 6, ",") if term is self.opened else Glue(", ")
        inside = joined([rigid(self.box(arg)) for arg in term.args], ["", *[glue] * (len(term.args) - 1)])
        return run(text(name), self.fenced(inside, breaks=term is self.opened))

    def _round(self, term: Term) -> Box:
        return self._call(form("call", *term.args, value="round"))

    def _weight(self, term: Term) -> Box:
        event, given = self.box(term.args[0]), term.args[1]
        size = 0 if self.is_small else min(event.height, STRETCHED - 1)
        bar = rf" \{SIZES[size]}m| " if size else r" \mid "
        inside = event if given is NOTHING else run(event, bar, self.box(given))
        return run(text(term.value), self.fenced(inside._replace(height=size)))

    def _compare(self, term: Term) -> Box:
        """A state goes by its name, and a simple fraction has a slash."""
        if (
            term.value == "=="
            and term.args[0].op == "%"
            and term.args[0].args[1] is number(2)
            and term.args[1] in (ZERO, ONE)
        ):
            is_limit = self.is_small and term.args[0].args[0].op == "size"
            parity = "is " * (not is_limit) + ("odd" if term.args[1] is ONE else "even")
            return run(self.box(term.args[0].args[0]), " ", text(rf"\text{{ {parity}}}"))
        left, right = (self.side(arg) for arg in term.args)
        if (
            term.args[0].op in ("state", "latent")
            and term.args[1].op == NUMBER
            and term.value in ("==", "!=")
        ):
            right = text(dict(term.args[0].value).get(term.args[1].value, str(term.args[1].value)))
        return Box(form("compare", left.term, right.term, value=term.value), max(left.height, right.height))

    def side(self, term: Term) -> Box:
        is_simple = term.op in (QUOTIENT, "floor") and term.size < 20
        return (_Setter(True) if is_simple else self).operand(term, ("cases",))

    def _chain(self, term: Term) -> Box:
        return rigid(joined(list(map(self.side, term.args)), ["", *map(_RELATIONS.__getitem__, term.value)]))

    def _not(self, term: Term) -> Box:
        return run(text(r"\text{not }"), " ", self.operand(term.args[0], LOGICAL))

    def worded(self, before: str, test: Term) -> Box:
        """A condition after a word such as `if`, which joins its own first word."""
        if test.op in ("and", "or"):
            parts: list[Box | Glue] = []
            for arg in test.args:
                word = " ".join(
                    filter(None, [test.op if parts else before, arg.value if arg.op == "quantified" else ""])
                )
                lead = rf"\text{{{word} }} " if word else ""
                parts.append(Glue(rf" \text{{ {word} }} ", lead, 8) if parts else Glue(lead))
                parts.append(self.unworded(arg))
            return run(*parts)
        word = " ".join(filter(None, [before, test.value if test.op == "quantified" else ""]))
        return run(rf"\text{{{word} }} ", self.unworded(test))

    def unworded(self, test: Term) -> Box:
        return self.box(test.args[0]) if test.op == "quantified" else self.operand(test, ("and", "or"))

    def _qualified(self, term: Term) -> Box:
        test = self.operand(term.args[0], ("and", "or", "qualified"))
        glue = Glue(rf" \text{{ for {term.value} }} ", rf"\text{{for {term.value} }} ", 12)
        return run(test, glue, self.box(term.args[1]))

    def _union(self, term: Term) -> Box:
        return joined(list(map(self.box, term.args)), ["", *[r" \cup "] * (len(term.args) - 1)])

    def _sets(self, term: Term) -> Box:
        return Box(form("sets", *(self.operand(arg, ("union",)).term for arg in term.args), value=term.value))

    def _member(self, term: Term) -> Box:
        return run(self.box(term.args[0]), Box(scripted("_", _Setter(True).box(term.args[1]))))

    def _ranked(self, term: Term) -> Box:
        small = _Setter(True)
        items = self.operand(term.args[0], ("commas", "such that"))
        return run(items, Box(scripted("_", small.fenced(small.box(term.args[1])))))

    def _slice(self, term: Term) -> Box:
        whole, *ends = map(self.box, term.args)
        return run(whole, self.fenced(joined(ends, ["", ":", ":"]), "[", "]"))

    def _cases(self, term: Term) -> Box:
        values = [self.operand(own, ("cases",)) for own in term.args[::2]]
        tests = [_Setter(True).worded("if", own) for own in term.args[1::2]]
        gap = "[1ex]" * any(value.height > 1 for value in values)
        ends = [*[rf", \\{gap}"] * len(tests), term.value or ""]
        rows = [
            run(
                r"\displaystyle " * (value.height > 1 or uses("operator", value.term)),
                value,
                " & ",
                test,
                text(end),
            ).term
            for value, test, end in zip(values, [*tests, text(r"\text{otherwise}")], ends, strict=True)
        ]
        return Box(form("rows", *rows), STRETCHED)


def _is_word(factor: Term) -> bool:
    """Whether it would run into a factor beside it."""
    return factor.op == "weight" or _is_name(factor)


def _is_name(factor: Term) -> bool:
    symbol = factor.args[0].value if factor.op == "state" else factor.value
    return isinstance(symbol, str) and symbol.startswith((r"\math", r"\text"))


def _is_plain_product(term: Term) -> bool:
    return term.op == "big" and term.value == "prod" and term.args[0].op not in ("big", "cases")


def _all_vary(product: Term, bound: Term) -> bool:
    """Whether each factor shows by its index that it belongs under the ∏."""
    return all(own.op != "big" and set(free_variables(own)) & set(bound.args) for own in product.args)
