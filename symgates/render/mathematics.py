"""A formula as mathematics sets it: loops become big operators, and parents are numbered from 1.

The notation counts from 0. So a loop's variable is shown with an offset, which is taken off again wherever the
variable stands for a number. That keeps the meaning, whichever offset is chosen.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count
from typing import NamedTuple

from symgates.algebra.names import canonical, parts
from symgates.algebra.printer import up_to
from symgates.algebra.terms import (
    MAX,
    MIN,
    NUMBER,
    ONE,
    PRODUCT,
    QUOTIENT,
    SUM,
    TNORM,
    Term,
    fold,
    make,
    number,
    parameter,
    subterms,
    uses,
)
from symgates.errors import InputError
from symgates.model.gate import Model
from symgates.notation.grounding import scope_name
from symgates.notation.meaning import Reader
from symgates.notation.syntax import NOTHING, Syntax, named, walk
from symgates.notation.writing import shaped, total

_REDUCTIONS = ("sum", "prod", "mul", "max", "min", "any", "all")
_BLANK = make("nothing")
_ZETA = parameter("ζ")


class Domain(NamedTuple):
    """A list, shown as a set whose members are `offset` above its items. Those of a list of ζ index `owner`."""

    shown: Term
    offset: int = 0
    owner: Term | None = None


Bound = Mapping[str, Term | Domain]  # the value of each variable of the loops around


def big(operator: str, body: Term, below: Sequence[Term], above: Term | None = None) -> Term:
    under = make("stack", tuple(below)) if below[1:] else below[0]
    body = (
        make("tall bracket" if uses("big", body) else "bracket", (body,)) if body.op in up_to("//") else body
    )
    return make("big", (body, under, make("upper limit", (above,)) if above else _BLANK), operator)


def relation(left: Term, sign: str, right: Term) -> Term:
    return make("compare", (left, right), sign)


def indexed(base: Term, index: Term) -> Term:
    return make("index", (make("bracket", (base,)) if parts(base.value).subscript else base, index))


def bracketed(term: Term) -> Term:
    """A big operator reaches to the end of a product, so it needs brackets unless it is the last of plain factors."""

    def visit(part: Term, args: list[Term]) -> Term:
        for place, arg in enumerate(args if part.op in (SUM, PRODUCT, TNORM, "·") else ()):
            is_open = arg.op == "big" and part.op != SUM and (part.op == TNORM or place < len(args) - 1)
            if is_open or (arg.op in up_to("//" if part.op == SUM else PRODUCT) and uses("big", arg)):
                args[place] = make("tall bracket", (arg,))
        return make(part.op, tuple(args), part.value)

    return fold(term, visit)


def big_product(model: Model) -> str:
    return {PRODUCT: "prod", MIN: "min"}.get(model.calculus.times, "tnorm")


def _plus(term: Term, constant: int) -> Term:
    return total([term, number(constant)]) if constant else term


class Mathematics:
    """`of_weights` says that `*` and `prod` are ⊗, as in a formula, and not arithmetic, as in `combine`."""

    def __init__(self, tree: Syntax, model: Model, of_weights: bool) -> None:
        self._model, self._of_weights = model, of_weights
        self._names = {part.text for part in walk(tree)}
        self._subscripts = {name.text for part in walk(tree) if part.kind == "index" for name in walk(part)}
        self.term = bracketed(self._shown(tree, {}))

    def _shown(self, tree: Syntax, bound: Bound) -> Term:
        kind, name = tree.kind, tree.text
        if kind == "name":
            return self._name(name, bound)
        if (
            kind in ("^", "**")
            and tree.args[0].kind == "name"
            and self._is_parameter(tree.args[0].text, bound)
        ):
            with suppress(InputError):  # a superscript may be a label
                return self._read(tree)
        if kind == "call" and name in _REDUCTIONS and [arg.kind for arg in tree.args] == ["generator"]:
            return self._loops(name, tree.args[0].args[0], tree.args[0].args[1:], bound)
        if kind == "generator":
            conditions, bound = self._conditions(tree.args[1:], bound)
            return make(kind, (self._shown(tree.args[0], bound), make("commas", tuple(conditions))))
        if kind == "call" and name == "len":
            listed = self._domain(tree.args[0], bound, 1).shown
            return (
                listed.args[1] if listed.op == "range" and listed.args[0] is ONE else make("abs", (listed,))
            )
        if (
            kind == "compare"
            and name.endswith("in")
            and not (domain := self._domain(tree.args[1], bound, 0)).owner
        ):
            return relation(_plus(self._shown(tree.args[0], bound), domain.offset), name, domain.shown)
        args = [self._shown(arg, bound) for arg in tree.args]
        if kind == "index":
            is_from_end = args[0].op == SUM and not args[0].value
            return indexed(
                self._name(name, {}),
                _plus(total([self._length(name), args[0]]) if is_from_end else args[0], 1),
            )
        if kind == "compare" and tree.args[0].kind == "name" and args[0].op == SUM:  # i - 1 < j - 1 is i < j
            return relation(_plus(args[0], 1), name, _plus(args[1], 1))
        if kind in ("*", "juxtaposed", "·") or (kind == "call" and name in ("prod", "mul") and args[1:]):
            return self._product(tree, args, bound)
        if kind in ("**", "^"):
            return make(
                "tnorm power" if self._is_degree(tree.args[0], bound) and args[1].op != SUM else "**",
                tuple(args),
            )
        if kind == "call" and name == "P":
            return self._weight(args[0])
        if kind == "call" and name in ("max", "min", "abs"):
            return make({"max": MAX, "min": MIN}.get(name, name), tuple(args))
        return make("floor", (make(QUOTIENT, tuple(args)),)) if kind == "//" else shaped(tree, args)

    def _name(self, name: str, bound: Bound) -> Term:
        if own := bound.get(name):
            return own.shown if isinstance(own, Domain) else own
        if self._is_parameter(name, bound):
            return self._read(named(name))
        meaning = self._meaning(name)
        if meaning.kind != "latent" or not self._of_weights:
            return parameter(scope_name(name))
        variable = self._model.latents[meaning.value]
        return parameter(variable.name) if variable.is_leak else indexed(_ZETA, number(meaning.value + 1))

    def _meaning(self, name: str) -> Syntax:
        scope = self._model.scope
        return scope.get(name) or scope.get(canonical(name)) or scope.get(scope_name(name), NOTHING)

    def _is_parameter(self, name: str, bound: Bound) -> bool:
        return (
            self._of_weights and name not in (*bound, "y", "True", "False") and self._meaning(name) == NOTHING
        )

    def _read(self, tree: Syntax) -> Term:
        """Parameters as the gate's reader takes them. One that `set` has replaced is no longer known."""
        with suppress(InputError):
            return Reader(self._model.algebra, self._model.parameters).unsimplified().build(tree)
        return Reader(self._model.algebra).unsimplified().build(tree)

    def _is_degree(self, tree: Syntax, bound: Bound) -> bool:
        """Whether ⊗ may differ from the product on it, as it does not on a whole number."""
        nodes = [
            own
            for part in walk(tree)
            for own in (part, *(walk(self._meaning(part.text)) if part.text else ()))
        ]
        return (
            self._of_weights
            and not self._model.calculus.multiplies
            and any(
                0 < part.value < 1
                if part.kind == "number"
                else self._is_parameter(part.text, bound) and part.text not in loops
                if part.kind == "name"
                else part.kind == "/" or part.text == "P"
                for loops in [{part.text for part in nodes if part.kind == "for"}]
                for part in nodes
            )
        )

    def _product(self, tree: Syntax, factors: list[Term], bound: Bound) -> Term:
        are_degrees = [
            tree.kind != "·" and tree.text != "mul" and self._is_degree(arg, bound) for arg in tree.args
        ]
        if sum(are_degrees) > 1:
            degrees = make(
                TNORM, tuple(own for own, is_degree in zip(factors, are_degrees, strict=True) if is_degree)
            )
            factors = [
                *(own for own, is_degree in zip(factors, are_degrees, strict=True) if not is_degree),
                degrees,
            ]
        needs_dot = any(factor.op in (NUMBER, QUOTIENT) for factor in factors[1:])
        return make("·" if needs_dot else PRODUCT, tuple(factors)) if factors[1:] else factors[0]

    def _weight(self, event: Term) -> Term:
        """Given x_i where ζ_i follows that parent alone, and otherwise given x. A leak has no cause."""
        model, inner = self._model, set(subterms([event]))
        own = [part.args[1] for part in inner if part.op == "index" and part.args[0] is _ZETA]
        given = [
            indexed(parameter("x"), own[0]) if len(own) == 1 and "rule" not in model.keys else parameter("x")
        ]
        is_leak = any(parameter(variable.name) in inner for variable in model.latents if variable.is_leak)
        symbol = model.calculus.symbol if event.value == "==" else model.calculus.event_symbol
        return make("weight", (event, *given[is_leak:]), symbol)

    def _loops(self, reduction: str, item: Syntax, clauses: Sequence[Syntax], bound: Bound) -> Term:
        """One big operator for each `for`, with the filters that follow it."""
        if not clauses:
            return self._shown(item, bound)
        end = next((place for place in range(1, len(clauses)) if clauses[place].kind == "for"), len(clauses))
        (first, *others), bound = self._conditions(clauses[:end], bound)
        body, above = self._loops(reduction, item, clauses[end:], bound), None
        if first.value == "in" and first.args[1].op == "range":
            first, above = relation(first.args[0], "==", first.args[1].args[0]), first.args[1].args[1]
        if reduction in ("prod", "mul"):
            reduction = (
                big_product(self._model) if reduction == "prod" and self._is_degree(item, bound) else "prod"
            )
        return big(reduction, body, [first, *others], above)

    def _conditions(self, clauses: Sequence[Syntax], bound: Bound) -> tuple[list[Term], Bound]:
        """What `for`s and filters say, and the variables that they bind."""
        lines, bound = [], dict(bound)
        for clause in clauses:
            source, variable = clause.args[0], parameter(canonical(clause.text))
            if clause.kind == "filter":
                lines.append(self._shown(source, bound))
            elif source.kind == "call" and source.text == "subsets":
                domain, size = self._domain(source.args[0], bound, 1), self._shown(source.args[1], bound)
                lines += [
                    relation(variable, "⊆", domain.shown),
                    relation(make("abs", (variable,)), "==", size),
                ]
                bound[clause.text] = domain._replace(shown=variable)
            else:
                domain = self._domain(source, bound, int(clause.text in self._subscripts))
                if domain.owner:  # for z in ζ
                    letters = (letter * k for k in count(1) for letter in "ijk")
                    variable = parameter(next(letter for letter in letters if letter not in self._names))
                    self._names.add(variable.value)
                lines.append(relation(variable, "in", domain.shown))
                bound[clause.text] = (
                    indexed(domain.owner, variable) if domain.owner else _plus(variable, -domain.offset)
                )
        return lines, bound

    def _domain(self, source: Syntax, bound: Bound, offset: int) -> Domain:
        """`offset` is the one to take where there is a choice."""
        name, kind = source.text, source.kind
        if isinstance(own := bound.get(name), Domain) and kind == "name":
            return own
        if kind == "call" and name == "range":
            args = [self._shown(arg, bound) for arg in source.args]
            first, last = (
                _plus(args[0] if args[1:] else number(0), offset),
                _plus(args[len(args) > 1], offset - 1),
            )
            if not args[2:] or args[2] is ONE:
                return Domain(make("range", (first, last)), offset)
            if args[2].op == NUMBER:
                return Domain(make("stepped range", (first, last, total([first, args[2]]))), offset)
        items = self._meaning(name).args if kind in ("name", "slice") and name not in bound else ()
        is_of_latents = self._meaning(name).kind == "list" and all(item.kind == "latent" for item in items)
        if kind in ("name", "slice") and name not in bound and (is_of_latents or name == "parents"):
            start, stop, step = source.args or (NOTHING,) * 3
            if step == NOTHING and all(end.kind in ("nothing", "number") for end in (start, stop)):
                last = (
                    self._length(name)
                    if stop == NOTHING
                    else make(MIN, (number(stop.value), self._length(name)))
                )
                shown = make("range", (number((start.value or 0) + 1), last))
                return Domain(shown, 1, self._name(name, {}) if is_of_latents else None)
        return Domain(self._shown(source, bound))

    def _length(self, name: str) -> Term:
        return (
            parameter("n") if scope_name(name) in ("ζ", "parents") else make("abs", (self._name(name, {}),))
        )
