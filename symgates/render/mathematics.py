"""A formula as mathematics sets it: loops become big operators, and parents are numbered from 1.

The notation counts from 0. So a loop's variable is shown with an offset, which is taken off again wherever the
variable stands for a number. That keeps the meaning, whichever offset is chosen.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import compress, count
from typing import NamedTuple

from symgates.algebra.arithmetic import coefficients
from symgates.algebra.names import canonical, parts
from symgates.algebra.printer import up_to
from symgates.algebra.terms import (
    MIN,
    NUMBER,
    ONE,
    PRODUCT,
    QUOTIENT,
    SUM,
    TNORM,
    Rational,
    Term,
    fold,
    make,
    number,
    uses,
)
from symgates.algebra.terms import parameter as symbol
from symgates.errors import InputError
from symgates.model.gate import Model
from symgates.notation.grounding import meaning_of, scope_name
from symgates.notation.meaning import Reader
from symgates.notation.syntax import NOTHING, Syntax, literal, named, walk
from symgates.notation.writing import shaped, total

_REDUCTIONS = ("sum", "prod", "mul", "max", "min", "any", "all")


class Domain(NamedTuple):
    """A list, shown as a set whose members are `offset` above its items. Those of a list of ζ index `owner`."""

    shown: Term
    offset: int = 0
    owner: str = ""

    def item(self, member: Term) -> Term:
        return indexed(self.owner, member) if self.owner else _plus(member, -self.offset)


Bound = Mapping[str, Term | Domain]  # the value of each variable of the loops around


def form(name: str, *args: Term, value: str | None = None) -> Term:
    return make(name, args, value)


def relation(left: Term, sign: str, right: Term) -> Term:
    return form("compare", left, right, value=sign)


def indexed(name: str, index: Term) -> Term:
    return form("index", form("bracket", symbol(name)) if parts(name).subscript else symbol(name), index)


def big(operator: str, body: Term, below: Sequence[Term], above: Term | None = None) -> Term:
    under = form("stack", *below) if below[1:] else below[0]
    return form("big", body, under, form("upper limit", above) if above else form("nothing"), value=operator)


def big_product(model: Model) -> str:
    return {PRODUCT: "prod", MIN: "min"}.get(model.calculus.times, "tnorm")


def bracketed(term: Term) -> Term:
    """A big operator reaches to the end of a product, so it needs brackets unless it is the last plain factor."""

    def visit(part: Term, args: list[Term]) -> Term:
        is_product = part.op in (PRODUCT, TNORM, "·")
        for place, arg in enumerate(args if is_product or part.op in (SUM, "big", "%") else ()):
            is_open = arg.op == "big" and (part.op in (TNORM, "%") or (is_product and place < len(args) - 1))
            is_loose = arg.op in up_to(PRODUCT if is_product else "//") or (
                arg.op == NUMBER and arg.value < 0
            )
            if is_open or (is_loose and (part.op != "big" or not place)):
                args[place] = form("tall bracket" if uses("big", arg) else "bracket", arg)
        return make(part.op, tuple(args), part.value)

    return fold(term, visit)


def _plus(term: Term, constant: int) -> Term:
    return total([term, number(constant)]) if constant else term


class Mathematics:
    """`of_weights` says that `*` and `prod` are ⊗, as in a formula, and not arithmetic, as in `combine`."""

    def __init__(self, tree: Syntax, model: Model, of_weights: bool) -> None:
        self._model, self._of_weights, nodes = model, of_weights, walk(tree)
        self._names = {part.text for part in nodes}
        self._subscripts = {name.text for part in nodes if part.kind == "index" for name in walk(part)}
        self._variables = {"y", "True", "False", *(part.text for part in nodes if part.kind == "for")}
        self._within: dict[
            Term, Term
        ] = {}  # the set that each variable of a loop lies in, the innermost last
        self.term = self._shown(tree, {})

    def _shown(self, tree: Syntax, bound: Bound) -> Term:
        match tree:
            case Syntax("name" | "slice", text=name) if isinstance(bound.get(name), Domain):
                domain, index = self._domain(tree, bound, 0), self._fresh_index()
                return form("generator", domain.item(index), relation(index, "in", domain.shown))
            case Syntax("name", text=name) if isinstance(own := bound.get(name), Term):
                return own
            case Syntax("call", (Syntax("name" | "slice", text=name) as items,), reduction) if (
                reduction in _REDUCTIONS and isinstance(bound.get(name), Domain)
            ):
                domain = self._domain(items, bound, 0)
                if reduction in ("max", "min") and not domain.owner:
                    return domain.item(form(reduction, domain.shown))
                item = named(self._fresh_index().value)
                return self._loops(reduction, item, [Syntax("for", (items,), item.text)], bound)
            case Syntax("name", text=name):
                return self._read(tree) if self._is_parameter(name) else self._name(name)
            case Syntax("^" | "**", (Syntax("name", text=name), Syntax("number"))) if self._is_parameter(
                name
            ):
                return self._read(tree)  # the superscript may be a label
            case Syntax("call", (Syntax("generator", (item, *clauses)),), name) if name in _REDUCTIONS:
                return self._loops(name, item, clauses, bound)
            case Syntax("generator", (item, *clauses)):
                conditions, bound = self._conditions(clauses, bound)
                return form("generator", self._shown(item, bound), form("commas", *conditions))
            case Syntax("call", (Syntax("name", text=name),), "len") if name not in bound:
                return self._length(name)
            case Syntax("call", (source,), "len"):
                return form("abs", self._domain(source, bound, 1).shown)
            case Syntax("compare", (item, source), "in" | "not in"):
                shown, offset, owner = self._domain(source, bound, 0)
                if not owner:
                    return relation(_plus(self._shown(item, bound), offset), tree.text, shown)
        args = [self._shown(arg, bound) for arg in tree.args]
        match tree:
            case Syntax("index", (place,), name):
                member = indexed(scope_name(name), _plus(self._from_0(place, args[0], self._length(name)), 1))
                return own.item(member) if isinstance(own := bound.get(name), Domain) else member
            case Syntax("compare", (Syntax("name"), _), sign) if args[0].op == SUM:  # i - 1 < j - 1 is i < j
                return relation(_plus(args[0], 1), sign, _plus(args[1], 1))
            case Syntax("*" | "juxtaposed" | "·") | Syntax("call", (_, _, *_), "prod" | "mul"):
                return self._product(tree, args)
            case Syntax("**" | "^", (base, exponent)):
                return form(
                    "tnorm power" if self._is_degree(base) and exponent.kind != "neg" else "**", *args
                )
            case Syntax("call", (event,), "P"):
                return self._weight(event, args[0])
            case Syntax("call", text="max" | "min" | "abs" as name):
                return form(name, *args)
            case Syntax("//"):
                return form("floor", form(QUOTIENT, *args))
        return shaped(tree, args)

    def _from_0(self, tree: Syntax, place: Term, length: Term) -> Term:
        """An index below 0 counts from the end. Where its sign is not plain, a remainder says so."""
        parts = [part for own in walk(tree) for part in (own, *walk(self._meaning(own.text)))]
        if not any(part.kind == "neg" or (part.kind == "number" and part.value < 0) for part in parts):
            return place
        if self._is_natural([(1, place)]):
            return place
        return (
            total([length, place]) if self._is_natural([(-1, place), (-1, ONE)]) else form("%", place, length)
        )

    def _is_natural(self, addends: list[tuple[Rational, Term]]) -> bool:
        """Whether a sum is at least 0 when each variable of a loop is at the worse end of its range."""
        scales = coefficients(addends)
        for variable, domain in reversed(self._within.items()):
            if domain.op == "range" and (scale := scales.pop(variable, 0)):
                scales = coefficients(
                    [*((own, term) for term, own in scales.items()), (scale, domain.args[scale < 0])]
                )
        constant = scales.pop(ONE, 0) + scales.get(symbol("n"), 0)
        return constant >= 0 and all(
            scale > 0 and (term is symbol("n") or term.op in ("abs", "%")) for term, scale in scales.items()
        )

    def _name(self, name: str) -> Term:
        meaning = self._meaning(name)
        if meaning.kind != "latent" or not self._of_weights:
            return symbol(scope_name(name))
        variable = self._model.latents[meaning.value]
        return symbol(variable.name) if variable.is_leak else indexed("ζ", number(meaning.value + 1))

    def _meaning(self, name: str) -> Syntax:
        return meaning_of(name, self._model.scope) or NOTHING

    def _is_parameter(self, name: str) -> bool:
        return self._of_weights and name not in self._variables and self._meaning(name) == NOTHING

    def _read(self, tree: Syntax) -> Term:
        """Parameters as the gate's reader takes them. One that `set` has replaced is no longer known."""
        with suppress(InputError):
            return Reader(self._model.algebra, self._model.parameters).unsimplified().build(tree)
        return Reader(self._model.algebra).unsimplified().build(tree)

    def _is_degree(self, tree: Syntax) -> bool:
        """Whether ⊗ may differ from the product on it, as it does not on a whole number."""
        nodes = walk(tree)
        names = {part.text for part in nodes if part.kind in ("name", "index")}
        nodes += [part for name in names for part in walk(self._meaning(name))]
        may_differ = self._of_weights and not self._model.calculus.multiplies
        has_fraction = any(
            part.kind == "/" or (part.kind == "number" and 0 < part.value < 1) for part in nodes
        )
        has_weight = any(part.text == "P" for part in nodes) or any(map(self._is_parameter, names))
        return may_differ and (has_fraction or has_weight)

    def _product(self, tree: Syntax, factors: list[Term]) -> Term:
        are_degrees = list(map(self._is_degree, tree.args))
        if sum(are_degrees) > 1 and tree.kind != "·" and tree.text != "mul":
            scales = compress(factors, [not is_degree for is_degree in are_degrees])
            factors = [*scales, form(TNORM, *compress(factors, are_degrees))]
        needs_dot = any(factor.op in (NUMBER, QUOTIENT) for factor in factors[1:])
        return form("·" if needs_dot else PRODUCT, *factors) if factors[1:] else factors[0]

    def _weight(self, tree: Syntax, event: Term) -> Term:
        """Given x_i where ζ_i follows that parent alone, and otherwise given x. A leak has no cause."""
        model, left = self._model, (*event.args, event)[0]
        is_own = left.op == "index" and left.args[0] is symbol("ζ") and "rule" not in model.keys
        is_leak = any(left is symbol(variable.name) for variable in model.latents if variable.is_leak)
        given = [] if is_leak else [indexed("x", left.args[1]) if is_own else symbol("x")]
        sign = model.calculus.symbol if tree.text == "==" else model.calculus.event_symbol
        return form("weight", event, *given, value=sign)

    def _loops(self, reduction: str, item: Syntax, clauses: Sequence[Syntax], bound: Bound) -> Term:
        """One big operator for each `for`, with the filters that follow it."""
        end = next((place for place in range(1, len(clauses)) if clauses[place].kind == "for"), len(clauses))
        (first, *others), bound = self._conditions(clauses[:end], bound)
        rest = clauses[end:]
        body = self._loops(reduction, item, rest, bound) if rest else self._shown(item, bound)
        if reduction == "prod" and self._is_degree(item):
            reduction = big_product(self._model)
        variable, domain = first.args
        if first.value == "in" and domain.op == "range":
            return big(reduction, body, [relation(variable, "==", domain.args[0]), *others], domain.args[1])
        return big(reduction, body, [first, *others])

    def _conditions(self, clauses: Sequence[Syntax], bound: Bound) -> tuple[list[Term], Bound]:
        """What `for`s and filters say, and the variables that they bind."""
        lines, bound = [], dict(bound)
        for kind, (source,), name, *_ in clauses:
            variable = symbol(canonical(name))
            if kind == "filter":
                lines.append(self._shown(source, bound))
            elif source.kind == "call" and source.text == "subsets":
                domain, size = self._domain(source.args[0], bound, 1), self._shown(source.args[1], bound)
                lines += [relation(variable, "⊆", domain.shown), relation(form("abs", variable), "==", size)]
                bound[name] = domain._replace(shown=variable)
            else:
                domain = self._domain(source, bound, int(name in self._subscripts))
                variable = self._fresh_index() if domain.owner else variable
                lines.append(relation(variable, "in", domain.shown))
                bound[name] = domain.item(variable)
            if kind != "filter":
                self._within.pop(variable, None)
                self._within[variable] = self._within.get(domain.shown, domain.shown)
        return lines, bound

    def _fresh_index(self) -> Term:
        name = next(letter * k for k in count(1) for letter in "ijk" if letter * k not in self._names)
        self._names.add(name)
        return symbol(name)

    def _domain(self, source: Syntax, bound: Bound, offset: int) -> Domain:
        """`offset` is the one to take where there is a choice."""
        match source:
            case Syntax("name", text=name) if isinstance(own := bound.get(name), Domain):
                return own
            case Syntax("slice", ends, name) if isinstance(own := bound.get(name), Domain):
                return own._replace(shown=shaped(source, [self._shown(end, bound) for end in ends]))
            case Syntax("call", (_,) | (_, _) | (_, _, Syntax("number")) as args, "range"):
                start, stop = args[:2] if args[1:] else (literal(0), args[0])
                first = _plus(self._shown(start, bound), offset)
                last = _plus(self._shown(stop, bound), offset - 1)
                second = [_plus(first, step.value) for step in source.args[2:] if step.value != 1]
                return Domain(form("stepped range" if second else "range", first, last, *second), offset)
            case Syntax("name" | "slice", ends, name) if name not in bound and not self._is_constant(name):
                start, stop, step = ends or (NOTHING,) * 3
                if step == NOTHING and {start.kind, stop.kind} <= {"nothing", "number"}:
                    last = self._length(name)
                    last = last if stop == NOTHING else form(MIN, number(stop.value), last)
                    owner = "" if name == "parents" else scope_name(name)
                    return Domain(form("range", number((start.value or 0) + 1), last), 1, owner)
        return Domain(self._shown(source, bound))

    def _is_constant(self, name: str) -> bool:
        return name != "parents" and any(item.kind == "number" for item in self._meaning(name).args)

    def _length(self, name: str) -> Term:
        return symbol("n") if scope_name(name) in ("ζ", "parents") else form("abs", symbol(scope_name(name)))
