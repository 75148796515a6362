"""What an expression over parameters means under a calculus: its term."""

import re
from collections.abc import Callable, Collection, Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import NoReturn

from symgates import limits
from symgates.algebra.names import canonical, parts
from symgates.algebra.relations import COMPARISONS, Relation, divisors
from symgates.algebra.simplify import Algebra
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
    ZERO,
    Term,
    make,
    number,
    parameter,
)
from symgates.errors import InputError, LimitError, brief, unknown
from symgates.notation.syntax import Syntax, parse, walk

JUXTAPOSITIONS = ("tnorm", "product")
_KINDS = {"compare": "a comparison", "list": "a list", "generator": "a generator"}
_FUNCTIONS = {"max": MAX, "min": MIN, "mul": PRODUCT}
_SUBSCRIPTED = r"[^\W\d_]_?\d+"


@dataclass(frozen=True)
class Reader:
    """Reads terms and relations.

    With `known`, any other parameter is an error. `bound` gives names a value, as for named subexpressions.
    `juxtaposition` settles what `a b` means where the t-norm is not the product. `divisors` gathers what each
    text divides by as it is typed, since simplifying may cancel that.
    """

    algebra: Algebra
    known: Collection[str] | None = None
    bound: Mapping[str, Term] = field(default_factory=dict)
    juxtaposition: str | None = None
    weigh: Callable[[Syntax], Term] | None = None  # P(event), in a formula, whose terms stay unsimplified
    is_latex: bool = False
    keeps_names: bool = False  # whether new(a) may stand, as it may in a value of `set`
    divisors: list[Term] = field(default_factory=list)
    split: Callable[[str], list[str]] | None = None  # takes names for products, and labels for powers

    def tree(self, text: str) -> Syntax:
        return parse(text, True, self.is_latex)

    def unsimplified(self) -> "Reader":
        """A reader that keeps every parameter where it was written, as that of a gate's formula does."""
        return replace(self, weigh=_refuse_event)

    def term(self, text: str) -> Term:
        tree = self.tree(text)
        term = self.algebra.spell(self.build(tree))
        if _may_divide(tree):
            self._gather(self.unsimplified().build(tree))
        return term

    def relations(self, text: str) -> list[Relation]:
        """The links of `a <= b <= c`, or of `a <= b and c <= d`."""
        tree = self.tree(text)
        found = self._relations(tree, text)
        for left, _, right in self.unsimplified()._relations(tree, text) if _may_divide(tree) else ():
            self._gather(left, right)
        return [relation.map(self.algebra.spell) for relation in found]

    def _gather(self, *written: Term) -> None:
        if self.weigh is None:
            typed = [divisor for term in written for divisor in divisors(term)]
            found = [self.algebra.spell(self.algebra.rebuild(divisor)) for divisor in typed]
            self.divisors.extend(divisor for divisor in found if divisor.op != NUMBER)

    def _relations(self, tree: Syntax, text: str) -> list[Relation]:
        if tree.kind in ("and", "group"):
            return [relation for arg in tree.args for relation in self._relations(arg, text)]
        if tree.kind != "compare" or tree.text not in COMPARISONS:
            raise InputError(f'"{brief(text)}" is not a comparison. Write it as A <= B, A >= B or A == B.')
        return [Relation(self.build(tree.args[0]), tree.text, self.build(tree.args[1]))]

    def build(self, tree: Syntax) -> Term:
        """The term of a parsed expression, with any t-norm still abstract."""
        kind, args = tree.kind, tree.args
        if kind == "number":
            return number(tree.value)
        if kind in ("name", "^", "**", "juxtaposed", "index"):
            return self._product(self._factors(tree), "juxtaposed")
        if kind == "group" or (kind == "list" and len(args) == 1):
            return self.build(args[0])
        if kind in ("+", "neg"):
            addends = args if kind == "+" else (tree,)
            added = [self.build(arg) for arg in addends if arg.kind != "neg"]
            subtracted = [self.build(arg.args[0]) for arg in addends if arg.kind == "neg"]
            return self._apply(SUM, added + subtracted, len(added))
        if kind in ("*", "·"):
            return self._product([self.build(arg) for arg in args], kind)
        if kind == "/":
            return self._apply(QUOTIENT, [self.build(arg) for arg in args])
        if kind == "if":
            return self._conditional(args[0], self.build(args[1]), self.build(args[2]))
        if kind in ("or", "and") and self.algebra.calculus.overlaps:  # possibility theory's ∨ and ∧
            return self._apply(MAX if kind == "or" else MIN, [self.build(arg) for arg in args])
        if kind == "call":
            return self._call(tree)
        if kind == "latent":
            raise InputError("a ζ stands outside P(…). Write P(ζ1 == 1) for the weight of an event.")
        what = _KINDS.get(kind, f'"{kind}"')
        raise InputError(
            f"{what} has no place in a weight. Use numbers, parameters, + - * / **, max and min."
        )

    def _apply(self, op: str, args: list[Term], value: Hashable = None) -> Term:
        if self.weigh is not None and any(arg.op != NUMBER for arg in args):
            return make(op, tuple(args), value)
        return self.algebra.apply(op, args, value)

    def _call(self, tree: Syntax) -> Term:
        name = tree.text
        if name == "new" and [arg.kind for arg in tree.args] == ["name"] and self.keeps_names:
            return make(KEPT, (parameter(canonical(tree.args[0].text)),))
        if name == "P" and self.weigh is not None:
            return self.weigh(tree.args[0])
        if name not in (*_FUNCTIONS, "abs") or not tree.args or (name == "abs" and tree.args[1:]):
            raise InputError(f"{name}(…) cannot stand here. A weight may use max, min, mul and abs.")
        args = [self.build(arg) for arg in tree.args]
        if name == "abs":
            return self._apply(MAX, [args[0], self._apply(SUM, args, 0)])
        return args[0] if len(args) == 1 else self._apply(_FUNCTIONS[name], args)

    def _conditional(self, test: Syntax, then: Term, otherwise: Term) -> Term:
        if test.kind == "not":
            return self._conditional(test.args[0], otherwise, then)
        if test.kind in ("and", "group"):
            for part in reversed(test.args):
                then = self._conditional(part, then, otherwise)
            return then
        if test.kind == "or":
            for part in reversed(test.args):
                otherwise = self._conditional(part, then, otherwise)
            return otherwise
        ((left, op, right),) = self._relations(test, "the test after if")
        return self._apply(IF, [left, right, then, otherwise], op)

    def _product(self, factors: list[Term], sign: str) -> Term:
        """`*` between degrees is ⊗. A number outside [0, 1] is no degree, so it multiplies."""
        if len(factors) == 1:
            return factors[0]
        calculus = self.algebra.calculus
        scales = [factor for factor in factors if factor.op == NUMBER and not 0 <= factor.value <= 1]
        degrees = [factor for factor in factors if factor is not ONE and factor not in scales]
        if sign == "·" or calculus.multiplies or len(degrees) < 2 or ZERO in degrees:
            return self._apply(PRODUCT, factors)
        if sign == "juxtaposed" and self.juxtaposition is None:
            raise InputError(
                f"under {calculus.name}, factors side by side may mean the t-norm or the arithmetic product. "
                "Write * or ·, or pass --juxtaposition tnorm or --juxtaposition product."
            )
        if sign == "juxtaposed" and self.juxtaposition == "product":
            return self._apply(PRODUCT, factors)
        combined = self._apply(TNORM, degrees)
        return self._apply(PRODUCT, [*scales, combined]) if scales else combined

    def _factors(self, tree: Syntax) -> list[Term]:
        """The factors that stand side by side in `tree`. A power belongs to the last of them."""
        if tree.kind == "name":
            return self._names(tree.text)
        if tree.kind == "index":  # square brackets as a grouping
            if tree.args[0].kind in ("name", "number"):
                raise InputError(
                    f"a parameter takes no index. Write {tree.text}_i for one of each parent, or {tree.text}1."
                )
            return [*self._names(tree.text), self.build(tree.args[0])]
        if tree.kind == "juxtaposed":
            for left, right in zip(tree.args, tree.args[1:], strict=False):
                self._refuse_call(left, right)
            return [factor for arg in tree.args for factor in self._factors(arg)]
        if tree.kind not in ("^", "**"):
            return [self.build(tree)]
        base, exponent = tree.args
        if tree.kind == "^" and base.kind == "name" and (labelled := self._labelled(base.text, exponent)):
            return self._names(labelled)
        *before, last = self._factors(base)
        return [*before, self._power(last, self.build(exponent))]

    def _labelled(self, name: str, exponent: Syntax) -> str | None:
        stem, subscript, label = parts(canonical(name))
        digits = exponent.text if exponent.kind == "number" else ""
        if not subscript or label or not digits.isdigit() or (self.split and digits[0] != "0"):
            return None
        labelled = f"{stem}{digits}_{subscript}"
        return labelled if len(digits) > 1 or labelled in (self.known or ()) else None

    def _power(self, base: Term, exponent: Term) -> Term:
        count = exponent.value
        if exponent.op != NUMBER or not isinstance(count, int):
            raise InputError("an exponent must be a whole number.")
        if abs(count) > limits.EXPONENT or abs(count) * len(base.args) > limits.EXPANDED_TERMS:
            raise LimitError(f"the power is too large: exponents go up to {limits.EXPONENT:,}.")
        if not count and self.weigh is not None:  # the base still limits where it is defined
            return self._apply(SUM, [ONE, self._apply(PRODUCT, [ZERO, base])], 2)
        if count < 0:
            return self._apply(QUOTIENT, [ONE, self._product([ONE, *[base] * -count], "·")])
        return self._product([ONE, *[base] * count], "*")

    def _names(self, text: str) -> list[Term]:
        """The parameter `text`, or the parameters that run together in it, as in q1q2."""
        name = canonical(text)
        if name in self.bound:
            return [self.bound[name]]
        if self.split:
            return list(map(parameter, self.split(name)))
        if self.known is None:
            run = re.findall(_SUBSCRIPTED, text) if re.fullmatch(f"({_SUBSCRIPTED}){{2,}}", text) else [text]
            return [self.bound.get(own) or parameter(own) for own in map(canonical, run)]
        if name in self.known:
            return [parameter(name)]
        readings = splits(text, self.known) if len(text) <= 400 else []
        if len(readings) != 1:
            raise unknown("parameter", text, self.known)
        return list(map(parameter, readings[0]))

    def _refuse_call(self, left: Syntax, right: Syntax) -> None:
        """`sqrt(a)` and `q(A)` look like products, and are not."""
        if left.kind == "name" and right.kind == "group":
            name = canonical(left.text)
            is_word = len(parts(name).stem) > 1 and name not in (self.known or ()) and name not in self.bound
            if is_word or right.args[0].kind in ("name", "number"):
                raise InputError(f'there is no function "{left.text}". If it is a factor, write * after it.')


def _refuse_event(event: Syntax) -> NoReturn:
    raise InputError("P(…) has no place in a claim. Write the weight itself.")


def _may_divide(tree: Syntax) -> bool:
    return any(part.kind in ("/", "^", "**") and part.args[1].kind != "number" for part in walk(tree))


def splits(text: str, known: Collection[str]) -> list[list[str]]:
    """Up to two ways to read `text` as known names in a row."""
    ways: dict[int, list[list[str]]] = {len(text): [[]]}
    for start in reversed(range(len(text))):
        ends = [end for end in ways if end - start <= 40 and canonical(text[start:end]) in known]
        if found := [[canonical(text[start:end]), *rest] for end in ends for rest in ways[end]]:
            ways[start] = found[:2]
    return ways.get(0, [])
