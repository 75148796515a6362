"""Identities that hold for any number of parents, and put a formula in a form that a census can take.

A census has no order, and counts each outcome once. Papers have sums over j < i, and terms that cancel.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from symgates.algebra.calculi import Calculus
from symgates.formulas.counting.weights import Weight
from symgates.formulas.events import conjuncts, joined
from symgates.formulas.laws import NEVER, SURE, difference, product
from symgates.formulas.spelling import in_order, mentions, renamed
from symgates.formulas.sums import form_of, sum_of
from symgates.formulas.trees import loop, over
from symgates.notation.syntax import Syntax, call, compare, literal, named, node, rewritten, walk

_INDEX = named("§")  # no user's


def both_ways(tree: Syntax, calculus: Calculus) -> Syntax:
    """A ⊕ over the pairs i < j of a symmetric term is one over all i ≠ j, halved under sum."""
    match tree:
        case Syntax(
            "generator", (item, Syntax("for") as first, Syntax("for") as second, Syntax("filter", (test,)))
        ):
            i, j = named(first.text), named(second.text)
            swapped = rewritten(item, partial(renamed, names={i.text: j.text, j.text: i.text}))
            is_symmetric = rewritten(item, in_order) == rewritten(swapped, in_order)
            if test in (*_before(i, j), *_before(j, i)) and first.args == second.args and is_symmetric:
                each = item if calculus.overlaps else node("/", item, literal(2))
                return node("generator", each, first, second, node("filter", compare(i, "!=", j)))
    return tree


def _before(first: Syntax, second: Syntax) -> tuple[Syntax, Syntax]:
    return compare(first, "<", second), compare(second, ">", first)


class _Each(NamedTuple):
    """A sum or a product with one loop."""

    item: Syntax
    letter: Syntax
    source: Syntax
    tests: list[Syntax]

    @staticmethod
    def of(tree: Syntax, reduction: str) -> "_Each | None":
        match tree:
            case Syntax("call", (Syntax("generator", (item, first, *filters)),), name) if (
                name == reduction and all(own.kind == "filter" for own in filters)
            ):
                tests = [test for own in filters for test in conjuncts(own.args[0])]
                return _Each(item, named(first.text), first.args[0], tests)
        return None

    @property
    def is_over_parents(self) -> bool:
        return self.source == named("parents") or (self.source.kind, self.source.text) == ("call", "indices")

    @property
    def is_simple(self) -> bool:
        return not any(part.kind == "generator" for own in (self.item, *self.tests) for part in walk(own))

    def term(self, unit: Syntax) -> Syntax:
        """What any one parent gives it, in `_INDEX`."""
        item = node("if", joined("and", self.tests), self.item, unit) if self.tests else self.item
        return rewritten(item, partial(renamed, names={self.letter.text: _INDEX.text}))


def _bare(tree: Syntax) -> Syntax:
    """Brackets around a name keep a power from being a label. Others say nothing."""
    return tree.args[0] if tree.kind == "group" and tree.args[0].kind != "name" else tree


def _times(item: Syntax, source: Syntax) -> Syntax:
    return over("prod", item, loop(_INDEX, source))


def _signed(tree: Syntax, sign: int = 1) -> list[tuple[Syntax, int]]:
    if tree.kind not in ("+", "neg"):
        return [(tree, sign)]
    return [own for arg in tree.args for own in _signed(arg, -sign if tree.kind == "neg" else sign)]


def _added(parts: Sequence[tuple[Syntax, int]]) -> Syntax:
    """Only the numbers are collected, since under max a factor 1/2 is no coefficient."""
    number = sum(sign * own.value for own, sign in parts if own.kind == "number")
    others = [own if sign > 0 else node("neg", own) for own, sign in parts if own.kind != "number"]
    addends = [literal(number)] * bool(number or not others) + others
    return node("+", *addends) if addends[1:] else addends[0]


def _factors(tree: Syntax, sign: int = 1) -> list[tuple[Syntax, int]]:
    """With -1 for a divisor."""
    if tree.kind == "/":
        return _factors(tree.args[0], sign) + _factors(tree.args[1], -sign)
    is_product = tree.kind in ("*", "·", "juxtaposed")
    return [own for arg in tree.args for own in _factors(arg, sign)] if is_product else [(tree, sign)]


class Identities:
    """`weigh` gives the weights that an item comes to in some loops, or raises `NoPattern` where it is none."""

    def __init__(self, calculus: Calculus, weigh: Callable[[Syntax, Sequence[Syntax]], list[Weight]]) -> None:
        self._weigh = weigh
        self._rules = [self._telescoped, _alternating, _shared_out] * calculus.subtracts
        self._rules += [self._bounded_sum] * calculus.adds

    def applied(self, tree: Syntax) -> Syntax:
        """Outside all loops and events, where each name has the meaning that the gate gives it."""
        return self._applied(rewritten(tree, _bare)) if self._rules else tree

    def _applied(self, tree: Syntax) -> Syntax:
        if tree.kind == "generator" or tree.text == "P":
            return tree
        found = next((own for rule in self._rules for own in rule(tree)), None)
        return found or tree._replace(args=tuple(map(self._applied, tree.args)))

    def _telescoped(self, tree: Syntax) -> Iterator[Syntax]:
        """Σ_i (c_i - b_i) ∏_{j<i} b_j ∏_{j>i} c_j = ∏ c - ∏ b, and the same with the order reversed."""
        if not (outer := _Each.of(tree, "sum")) or not outer.is_over_parents:
            return
        sides, rest, i = dict[bool, Syntax](), list[Syntax](), outer.letter
        for factor in outer.item.args if outer.item.kind == "*" else [outer.item]:
            if not (inner := _Each.of(factor, "prod")):
                rest.append(factor)
                continue
            earlier, later = _before(inner.letter, i), _before(i, inner.letter)
            order = [own in later for own in inner.tests if own in (*earlier, *later)]
            inner = inner._replace(tests=[own for own in inner.tests if own not in (*earlier, *later)])
            if (
                len(order) != 1
                or (side := order[0]) in sides
                or not inner.is_simple
                or inner.source != outer.source
            ):
                return
            sides[side] = inner.term(SURE)
            if inner.letter == i or mentions(sides[side], i.text):
                return
        if sides and (outer := outer._replace(item=product(rest))).is_simple:
            ends = [sides.get(side, SURE) for side in (False, True)]
            for b, c in (ends, ends[::-1]):
                gap = node("+", outer.term(NEVER), b, node("neg", c))
                if not any(own.parts for own in self._weigh(gap, [loop(_INDEX, outer.source)])):
                    yield node("+", _times(c, outer.source), node("neg", _times(b, outer.source)))

    def _bounded_sum(self, tree: Syntax) -> Iterator[Syntax]:
        """Łukasiewicz's t-norm of c and the degrees a_i is max(0, c + Σ (a_i - 1))."""
        if (tree.kind, tree.text, len(tree.args)) != ("call", "max", 2):
            return
        zero, total = sorted(tree.args, key=lambda arg: arg.kind != "number")
        each, rest, parents = [(SURE, 1)], [], named("parents")
        for part, sign in _signed(total):
            if (own := _Each.of(part, "sum")) and own.is_simple and own.source == parents:
                each += _signed(own.term(NEVER), sign)
            elif part == named("n"):
                each.append((SURE, sign))
            else:
                rest.append((part, sign))
        if zero.value == 0 and any(part.kind != "number" for part, _ in each):
            self._weigh(_added(each), [loop(_INDEX, parents)])
            self._weigh(_added(rest), [])
            yield product([_added(rest), _times(_added(each), parents)])


def _alternating(tree: Syntax) -> Iterator[Syntax]:
    """Inclusion and exclusion: the sum over all sets S of (-1)^|S| ∏_{i∈S} a_i is ∏ (1 - a_i)."""
    if (tree.kind, tree.text, [arg.kind for arg in tree.args]) != ("call", "sum", ["generator"]):
        return
    item, *clauses = tree.args[0].args
    match item.args:
        case (power, Syntax("call", (Syntax("generator", (inner, *more)),), "sum")) if item.kind == "*":
            if not any(mentions(power, own.text) for own in more):
                item, clauses = node("*", power, inner), [*clauses, *more]
    match (item, *clauses):
        case (
            Syntax("*", (Syntax("**", (base, exponent)), factor)),
            Syntax("for", (Syntax("call", (*starts, stop), "range"),), r),
            *filters,
            Syntax("for", (Syntax("call", (source, size), "subsets"),), name),
        ):
            pass
        case _:
            return
    inside, universe = _Each.of(factor, "prod"), _Each.of(call("list", source), "list")
    universe = universe or _Each(_INDEX, _INDEX, source, [])
    if not (inside and inside.is_simple and universe.is_simple and universe.is_over_parents):
        return
    lengths = [named("n"), *(call("len", group) for group in universe.source.args)]
    signs = form_of(rewritten(exponent, lambda part: size if part == call("len", named(name)) else part))
    nonempty = [form_of(own) for own in starts] == [{SURE: 1}] or bool(filters)
    shift, each = signs.pop(SURE, 0), inside.term(SURE)
    if (
        (size, inside.source, universe.item, form_of(base))
        == (named(r), named(name), universe.letter, {SURE: -1})
        and signs == {size: 1}
        and shift.denominator == 1
        and form_of(stop) in [{own: 1, SURE: 1} for own in lengths]
        and [form_of(own) for own in starts] in ([], [{}], [{SURE: 1}])
        and all(rewritten(own, in_order) in _not_empty(size) for own in filters)
        and not any(mentions(own, bound) for own in (each, source) for bound in (r, name))
    ):
        is_listed = universe._replace(item=SURE).term(NEVER)
        whole = _times(node("if", is_listed, difference(SURE, each), SURE), universe.source)
        whole = difference(whole, SURE) if nonempty else whole
        yield node("neg", whole) if shift % 2 else whole


def _not_empty(size: Syntax) -> list[Syntax]:
    tests = (compare(size, ">", NEVER), compare(size, ">=", SURE), compare(size, "!=", NEVER))
    return [rewritten(node("filter", test), in_order) for test in tests]


def _shared_out(tree: Syntax) -> Iterator[Syntax]:
    """c^(k - Σ e_i) ∏ a_i = c^k ∏ a_i/c^(e_i), wherever that divides by no 0."""
    factors = _factors(tree)
    for power, sign in (pair for pair in factors if pair[0].kind == "**"):
        base, form = power.args[0], {part: sign * by for part, by in form_of(power.args[1]).items()}
        for count in (part for part, by in form.items() if by == -1):
            for factor in (own for own, by in factors if by > 0):
                counted, each = _Each.of(count, "sum"), _Each.of(factor, "prod")
                if (
                    counted
                    and each
                    and counted.source == each.source
                    and counted.is_simple
                    and each.is_simple
                ):
                    others = [own if by > 0 else node("/", SURE, own) for own, by in factors]
                    places = [factors.index(pair) for pair in ((power, sign), (factor, 1))]
                    others[places[0]] = node("**", base, sum_of({**form, count: 0}))
                    shared = node("/", each.term(SURE), node("**", base, counted.term(NEVER)))
                    others[places[1]] = _times(shared, each.source)
                    yield node("*", *others)
