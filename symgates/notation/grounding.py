"""Expand an expression over lists of latent variables into one over single ones, for a definite n."""

import itertools
import math
import operator
import re
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

from symgates import limits
from symgates.algebra.names import canonical, is_family
from symgates.algebra.relations import COMPARISONS
from symgates.algebra.terms import Rational
from symgates.errors import InputError, LimitError, unknown
from symgates.notation.ranks import rank
from symgates.notation.syntax import NOTHING, Kind, Syntax, literal, named, node

Scope = Mapping[str, Syntax]

# What each operator does to whole numbers. None is the value of a division by 0.
OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "*": operator.mul,
    "/": lambda a, b: Fraction(a) / b if b else None,
    "//": lambda a, b: a // b if b else None,
    "%": lambda a, b: a % b if b else None,
    "max": max,
    "min": min,
    "comb": lambda m, r: None if m % 1 or r % 1 else math.comb(int(m), int(r)) if 0 <= r <= m else 0,
    **{sign: lambda a, b, test=test: int(test(a, b)) for sign, test in COMPARISONS.items()},
}
MIRRORED = str.maketrans("<>", "><")  # a comparison, once its sides are swapped
REDUCTIONS: dict[str, tuple[Kind, int]] = {"sum": ("+", 0), "prod": ("*", 1), "mul": ("·", 1)}
REDUCTIONS |= {"any": ("or", 0), "all": ("and", 1)}
_NEEDS_BRACKETS = ("name", "juxtaposed", "^", "**")  # a power would take only their last factor


class Index(int):
    """An item of `parents` or of `indices(…)`: a position in its list, which knows the `place` of its cause."""

    place: int


def index(position: int, place: int) -> Syntax:
    value = Index(position)
    value.place = place
    return Syntax("number", value=value)


def latent(place: int) -> Syntax:
    return Syntax("latent", value=place)


def latents_in(tree: Syntax, outside: str | None = None) -> list[int]:
    """The latent variables of a grounded expression, in order of appearance, and not in calls of `outside`."""
    found: dict[int, None] = {}
    pending = [tree]
    while pending:
        current = pending.pop()
        if current.kind == "latent":
            found[current.value] = None
        pending += reversed(current.args) if current.text != outside else ()
    return list(found)


def listing(items: list[Syntax]) -> Syntax:
    return node("list", *items)


def scope_name(name: str) -> str:
    """`zeta1`, `z1` and `ζ_1` are all `ζ1`."""
    return re.sub(r"^z(?=\d+$|L$)", "ζ", canonical(name))


def meaning_of(name: str, scope: Scope) -> Syntax | None:
    return scope.get(name) or scope.get(canonical(name)) or scope.get(scope_name(name))


def bound_in(scope: Scope) -> Scope:
    """The names that the loops around a node have bound."""
    return scope.maps[0] if isinstance(scope, ChainMap) else {}


def ground(tree: Syntax, scope: Scope, free: bool = False) -> Syntax:
    """`tree` without generators, lists or bound names. If `free`, other names stay, as parameters."""
    return Grounder(free).scalar(tree, scope)


def addends(tree: Syntax, scale: Rational = 1) -> list[tuple[Syntax, Rational]]:
    """The parts of a linear expression, each with its coefficient."""
    factors = [arg for arg in tree.args if arg.kind != "number"]
    if tree.kind in ("*", "·", "juxtaposed") and len(factors) == 1:
        return addends(factors[0], scale * math.prod(arg.value for arg in tree.args if arg.kind == "number"))
    if tree.kind in ("+", "neg"):
        return [part for arg in tree.args for part in addends(arg, -scale if tree.kind == "neg" else scale)]
    return [(tree, scale)]


class Grounder:
    """`reduction` names the function, such as sum, that takes the items of a generator."""

    def __init__(self, free: bool, budget: int = limits.EXPANDED_TERMS) -> None:
        self._free = free
        self._budget = budget

    def scalar(self, tree: Syntax, scope: Scope) -> Syntax:
        result = self._value(tree, scope)
        if result.kind == "list":
            name = tree.text if tree.kind in ("name", "slice") else "…"
            raise InputError(
                f"a list stands where one value is due. Reduce it, as in any({name}) or sum({name})."
            )
        return result

    def _value(self, tree: Syntax, scope: Scope) -> Syntax:
        self._spend(1)
        kind = tree.kind
        if kind == "number":
            return tree
        if kind == "name":
            return self._lookup(tree.text, scope)
        if kind == "group":
            inner = self._value(tree.args[0], scope)
            return node("group", inner) if self._free and inner.kind in _NEEDS_BRACKETS else inner
        if kind == "list":
            return listing([self._value(item, scope) for item in tree.args])
        if kind == "generator":
            return listing(list(self._generate(tree.args[0], tree.args[1:], scope, "")))
        if kind in ("index", "slice"):
            return self._select(tree, scope)
        if kind in ("item", "items") or (kind == "call" and tree.text in ("median", "sorted")):
            return self._ordered(tree, scope)
        if kind == "call" and tree.text in (*REDUCTIONS, "max", "min"):
            return self._reduced(tree.text, self._items(tree.args, scope, tree.text))
        if kind == "call":
            return self._call(tree, scope)
        if kind == "if":
            if (test := self._test(tree.args[0], scope)).kind == "number":
                return self._value(tree.args[1 if test.value else 2], scope)
            return node("if", test, self.scalar(tree.args[1], scope), self.scalar(tree.args[2], scope))
        if kind == "^" and (labelled := self._labelled(tree, scope)):
            return labelled
        if kind == "compare" and tree.text.endswith("in"):
            item, options = self.scalar(tree.args[0], scope), self._list(tree.args[1], scope)
            found = folded("or", [self._equals(item, option) for option in options])
            return found if tree.text == "in" else folded("not", [found])
        args = []
        for arg in tree.args:
            args.append(self.scalar(arg, scope))
            if kind == "juxtaposed" and arg.kind == "group" and args[1:] and args[-2].kind == "name":
                args[-1] = node("group", args[-1])  # so that sqrt(…) is still seen for what it is
            if kind in ("and", "or") and args[-1].kind == "number" and bool(args[-1].value) == (kind == "or"):
                break  # as in Python, so that `i > 0 and ζ[i - 1]` is safe
        return folded(kind, args, tree.text)

    def _labelled(self, power: Syntax, scope: Scope) -> Syntax | None:
        """The parameter that a name and a superscript spell together, if the name has an index."""
        return None

    def _test(self, tree: Syntax, scope: Scope) -> Syntax:
        return self.scalar(tree, scope)

    def _lookup(self, name: str, scope: Scope) -> Syntax:
        if meaning := meaning_of(name, scope):
            return meaning
        if name in ("True", "False"):
            return literal(int(name == "True"))
        if self._free and is_family(name):
            raise InputError(f"{name} has no index here. Write P(ζ[i] == …) for its weight.")
        if self._free and not scope_name(name).startswith("ζ"):
            return named(name)
        raise unknown("name", name, [*scope, *REDUCTIONS, "max", "min", "abs", "median", "sorted", "round"])

    def _list(self, tree: Syntax, scope: Scope) -> tuple[Syntax, ...]:
        result = self._value(tree, scope)
        if result.kind == "name":
            raise unknown(
                "list", result.text, [name for name, value in scope.items() if value.kind == "list"]
            )
        if result.kind != "list":
            raise InputError("one value stands where a list such as ζ or parents is due.")
        return result.args

    def _integer(self, tree: Syntax, scope: Scope) -> int:
        return self._whole(self.scalar(tree, scope))

    def _whole(self, result: Syntax) -> int:
        if result.kind == "name":
            raise InputError(f'the index "{result.text}" is unbound. Add "for {result.text} in parents".')
        if result.kind != "number" or not isinstance(result.value, int):
            raise InputError("an index or a count must be a whole number that does not depend on ζ.")
        return result.value

    def _select(self, tree: Syntax, scope: Scope) -> Syntax:
        return self._pick(tree.text, self._list(named(tree.text), scope), tree.args, scope)

    def _pick(self, name: str, items: Sequence[Syntax], bounds: Sequence[Syntax], scope: Scope) -> Syntax:
        """The item at one index, or the slice within three `bounds`."""
        if bounds[1:]:
            start, stop, step = (None if end == NOTHING else self._integer(end, scope) for end in bounds)
            if step == 0:
                raise InputError(f"the slice of {name} has a step of 0.")
            return listing(list(items[start:stop:step]))
        place = self._integer(bounds[0], scope)
        if isinstance(place, Index) and scope_name(name) in ("ζ", "parents"):  # a group's member, among all
            place = place.place
        if bounds[0].kind == "number" and items and items[0].kind == "latent":
            raise InputError(
                f"{name}[{place}] is ambiguous, since {name}1 counts from 1 and Python from 0. "
                f"Write {name}1 for the first, {name}2 for the second, and so on."
            )
        if not -len(items) <= place < len(items):
            raise InputError(f"{name} has {len(items)} items, counted from 0, so it has no index {place}.")
        return items[place]

    def _ordered(self, tree: Syntax, scope: Scope) -> Syntax:
        """A median, or a sorted list, or an item or a slice of one."""
        items, places = self._places(tree, scope)
        self._spend(len(places) * len(items))
        ranks = [rank(place, items) for place in places]
        return ranks[0] if tree.kind == "item" or tree.text == "median" else listing(ranks)

    def _places(self, tree: Syntax, scope: Scope) -> tuple[list[Syntax], Sequence[int]]:
        """The items that are sorted, and the places that are taken from them."""
        whole, *bounds = [tree] if tree.kind == "call" else tree.args
        items = self._items(whole.args, scope, whole.text)
        if any(item.kind == "guarded" for item in items):
            raise InputError(
                f"{whole.text} takes a list whose length does not depend on the parents' states."
            )
        if tree.text == "median" and not items:
            raise InputError("median gets an empty list.")
        if not bounds:
            return items, [(len(items) - 1) // 2] if tree.text == "median" else range(len(items))
        picked = Grounder._pick(self, "sorted(…)", list(map(literal, range(len(items)))), bounds, scope)
        return items, [place.value for place in (picked.args if bounds[1:] else [picked])]

    def _summands(self, part: Syntax, scope: Scope) -> list[Syntax]:
        """Those of a slice of a sorted list. Most of it is all but the rest, and that has less to remember."""
        items, places = self._places(part, scope)
        others = sorted(set(range(len(items))) - set(places))
        self._spend(min(len(places), len(others)) * len(items))
        if len(places) <= len(others):
            return [rank(place, items) for place in places]
        return [*items, *(folded("neg", [rank(place, items)]) for place in others)]

    def _equals(self, item: Syntax, option: Syntax) -> Syntax:
        return folded("compare", [item, option], "==")

    def _reduced(self, name: str, items: list[Syntax]) -> Syntax:
        if name in REDUCTIONS:
            kind, unit = REDUCTIONS[name]
            return folded(kind, items or [literal(unit)])
        if not items:
            if not self._free:
                raise InputError(f"{name} gets an empty list.")
            return literal(int(name == "min"))  # over degrees
        return folded("call", items, name)

    def _call(self, tree: Syntax, scope: Scope) -> Syntax:
        name, args = tree.text, tree.args
        if len(args) not in {"range": (1, 2, 3), "subsets": (2,), "comb": (2,)}.get(name, (1,)):
            raise InputError(f"{name} cannot take {len(args)} arguments.")
        if name == "len":
            return self._length(self._list(args[0], scope))
        if name == "range":
            return self._range(args, scope)
        if name == "subsets":
            return self._subsets(self._list(args[0], scope), args[1], scope)
        if name == "round":  # halves go up
            return folded(
                "//", [folded("+", [self.scalar(args[0], scope), literal(Fraction(1, 2))]), literal(1)]
            )
        if name == "indices":
            members = self._list(args[0], scope)
            if any(member.kind != "latent" for member in members):
                raise InputError("indices takes a group. For another list, write range(len(…)).")
            return listing([index(position, member.value) for position, member in enumerate(members)])
        return folded("call", list(map(self.scalar, args, itertools.repeat(scope))), name)

    def _length(self, items: Sequence[Syntax]) -> Syntax:
        return literal(len(items))

    def _range(self, args: Sequence[Syntax], scope: Scope) -> Syntax:
        start, stop = [0, *(self._integer(arg, scope) for arg in args[:2])][-2:]
        values = range(start, stop, self._step(args[2:], scope))
        self._spend(len(values[: limits.EXPANDED_TERMS + 1]))
        return listing(list(map(literal, values)))

    def _step(self, given: Sequence[Syntax], scope: Scope) -> int:
        if not (step := self._integer(given[0], scope) if given else 1):
            raise InputError("range has a step of 0.")
        return step

    def _subsets(self, items: Sequence[Syntax], size: Syntax, scope: Scope) -> Syntax:
        if not 0 <= (count := self._integer(size, scope)) <= len(items):
            return listing([])
        self._spend(math.comb(len(items), count))
        return listing([listing(list(subset)) for subset in itertools.combinations(items, count)])

    def _items(self, args: tuple[Syntax, ...], scope: Scope, reduction: str) -> list[Syntax]:
        items: list[Syntax] = []
        for arg in args:
            if arg.kind == "generator":
                items += self._generate(arg.args[0], arg.args[1:], scope, reduction)
            elif (arg.kind, arg.text) == ("call", "sorted"):  # no reduction minds the order
                items += self._items(arg.args, scope, reduction)
            elif arg.kind == "items" and reduction == "sum":
                items += self._summands(arg, scope)
            else:
                value = self._value(arg, scope)
                items += value.args if value.kind == "list" else [value]
        self._spend(len(items))
        if any((item.args[1] if item.kind == "guarded" else item).kind == "list" for item in items):
            raise InputError("a list of lists stands where a list of values is due.")
        return items

    def _generate(
        self, item: Syntax, clauses: Sequence[Syntax], scope: Scope, reduction: str
    ) -> Iterator[Syntax]:
        if not clauses:
            yield self._value(item, scope)
        elif clauses[0].kind == "for":
            for value in self._list(clauses[0].args[0], scope):
                yield from self._iterate(value, item, clauses, scope, reduction)
        elif (test := self._test(clauses[0].args[0], scope)).kind == "number":
            if test.value:
                yield from self._generate(item, clauses[1:], scope, reduction)
        else:
            yield from self._filtered(test, self._generate(item, clauses[1:], scope, reduction), reduction)

    def _filtered(self, test: Syntax, values: Iterator[Syntax], reduction: str) -> Iterator[Syntax]:
        """The `values` under a filter that the indices do not settle."""
        if reduction not in REDUCTIONS:
            raise InputError(
                "this filter is not fixed by the indices, so the list could be empty. "
                'Bind each index with "for", or write "a if condition else 0" as the item.'
            )
        return (node("if", test, value, literal(REDUCTIONS[reduction][1])) for value in values)

    def _iterate(
        self, value: Syntax, item: Syntax, clauses: Sequence[Syntax], scope: Scope, reduction: str
    ) -> Iterator[Syntax]:
        """One turn of the loop `clauses[0]`."""
        self._spend(1)
        outer = scope.maps[1] if isinstance(scope, ChainMap) else scope
        inner = ChainMap({**bound_in(scope), clauses[0].text: value}, outer)  # type: ignore[arg-type]
        return self._generate(item, clauses[1:], inner, reduction)

    def _spend(self, amount: int) -> None:
        self._budget -= amount
        if self._budget < 0:
            raise LimitError(f"it expands to more than {limits.EXPANDED_TERMS:,} terms. Use a smaller n.")


def folded(kind: Kind, args: list[Syntax], text: str = "") -> Syntax:
    """The node, or its value if it is constant. A product of fractions waits, as it may be a t-norm."""
    values = [arg.value for arg in args if arg.kind == "number"]
    if len(values) < len(args) or text == "P":
        single = len(args) == 1 and (kind in ("+", "*", "·") or text in ("max", "min"))
        return args[0] if single else node(kind, *args, text=text)
    if kind == "compare" and all(isinstance(value, Index) for value in values):  # of any two groups
        values = [value.place for value in values]
    if kind in ("and", "or", "not"):
        return literal(int(all(values) if kind == "and" else any(values) == (kind == "or")))
    if kind == "neg" or text == "abs":
        return literal(-values[0] if kind == "neg" else abs(values[0]))
    name = text or ("*" if kind in ("·", "juxtaposed") else kind)
    waits = sum(not isinstance(value, int) for value in values) > 1 or any(
        abs(value) >= 2**64 for value in values
    )
    if name not in OPERATIONS or (name == "*" and waits):
        return node(kind, *args, text=text)
    if name in ("max", "min"):  # an index stays one
        return args[values.index((max if name == "max" else min)(values))]
    if name == "comb" and values[0] > limits.EXPONENT:
        raise LimitError(f"comb takes numbers up to {limits.EXPONENT:,}.")
    result = values[0]
    for value in values[1:]:
        if (result := OPERATIONS[name](result, value)) is None:
            return node(kind, *args, text=text)
    return literal(result)
