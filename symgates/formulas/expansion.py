"""Expand `combine` or a formula while n stays open.

The latent variables fall into fixed ones (leaks, listed parents, those named by number) and segments,
which are runs of any length. A reduction over a segment becomes one node of the kind "big".
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from symgates.automaton.compile import MIRRORED
from symgates.model.gate import Latent, Model
from symgates.notation.grounding import Grounder, Scope, addends, latent, listing, scope_name
from symgates.notation.syntax import NOTHING, Syntax, literal, node, parse, walk

OUTER, INNER = -1, -2  # the places of the latent variable that a loop, and a loop inside it, runs over


class NoPattern(Exception):
    """The expression is outside what can be said for every n. The message says why."""


@dataclass(frozen=True)
class Segment:
    """The list `name` from place `skip` on. It has `least` members or more, all with the states of `like`."""

    name: str
    skip: int
    least: int
    like: Latent


class Sizes(NamedTuple):
    """The one size `first`, or with a `step` that size and every `step`-th one above it."""

    first: int
    step: int = 0


class Loop(NamedTuple):
    """What a "big" node runs over: members or subsets of a segment, or those in a `region` of an outer one."""

    segment: Segment
    region: str = "all"  # or before, after, outside, inside
    sizes: Sizes | None = None  # of the subsets, if it runs over subsets
    complement: bool = False  # whether `sizes` are those of what the subsets leave out
    owner: tuple[Syntax, ...] | None = None  # the list that its items index, if they are indices


_REGIONS = {"!=": "outside", "<": "before", ">": "after", "not in": "outside", "in": "inside"}


class Shape:
    """A gate's fixed latent variables and segments, and the names that refer to them."""

    def __init__(self, model: Model) -> None:
        self.model = model
        scope = dict(model.scope)
        causes = scope["ζ"].args
        groups = list(model.keys.get("group", {}))
        if groups:
            fixed = len(causes) - sum(len(scope[name].args) for name in groups)
            self.segments = [Segment(name, 0, 0, self._like(scope[name].args, name)) for name in groups]
        else:
            fixed = min(_numbered(parse(model.keys["combine"]), scope), len(causes))
            self.segments = [
                Segment("ζ", fixed, int(not fixed), self._like(causes[fixed:] or causes[-1:], "ζ"))
            ]
        self.fixed = {place: it for place, it in enumerate(model.latents) if place < fixed or it.is_leak}
        self.scope = {name: it for name, it in scope.items() if it.kind != "latent" or it.value in self.fixed}
        everyone = (*causes[:fixed], *(_tail(Loop(it)) for it in self.segments))
        self.scope |= {it.name: listing([_tail(Loop(it))]) for it in self.segments}
        self.scope |= {"ζ": listing(list(everyone)), "n": Syntax("size", value=everyone)}
        self.scope["parents"] = _indices(everyone)

    def _like(self, members: Sequence[Syntax], name: str) -> Latent:
        latents: list[Latent] = [self.model.latents[it.value] for it in members]
        if not latents:
            raise NoPattern(f"{name} is empty here, so the states of its members are unknown")
        if any(it.values != latents[0].values for it in latents):
            raise NoPattern("the parents' ζ differ in their states, so no further parent would be like them")
        return latents[0]

    def expand(self, text: str, y: int | None = None) -> Syntax:
        """`combine`, or with `y` a formula."""
        scope = self.scope if y is None else {**self.scope, "y": literal(y)}
        return _OpenGrounder(free=y is not None).scalar(parse(text), scope)


def _numbered(tree: Syntax, scope: Scope) -> int:
    """How many of the first parents `combine` singles out, by name or by a slice."""
    nodes = walk(tree)
    named = [scope.get(it.text, scope.get(scope_name(it.text))) for it in nodes if it.kind == "name"]
    causes = len(scope["ζ"].args)
    places = [it.value + 1 for it in named if it and it.kind == "latent" and it.value < causes]
    bounds = [bound for it in nodes if it.kind == "slice" for bound in it.args[:2]]
    values = [
        scope.get(it.text, it).value if it.kind == "name" and it.text != "n" else it.value for it in bounds
    ]
    return max([0, *places, *(value for value in values if isinstance(value, int))])


def _tail(loop: Loop) -> Syntax:
    """Stands in a list for all the items that a segment gives it."""
    return Syntax("tail", value=loop)


def _indices(items: tuple[Syntax, ...]) -> Syntax:
    return listing(
        [
            _tail(it.value._replace(owner=items)) if it.kind == "tail" else literal(k)
            for k, it in enumerate(items)
        ]
    )


def _is_open(items: Sequence[Syntax]) -> bool:
    return any(item.kind == "tail" for item in items)


def _size_plus(tree: Syntax) -> tuple[tuple[Syntax, ...], int] | None:
    """(list, c) if `tree` is the length of an open list plus a whole number c."""
    sizes = [part for part in addends(tree) if part[0].kind != "number"]
    offset = sum(scale * it.value for it, scale in addends(tree) if it.kind == "number")
    if [(it.kind, scale) for it, scale in sizes] != [("size", 1)] or not isinstance(offset, int):
        return None
    return sizes[0][0].value, offset


def _whole_segment(items: Sequence[Syntax]) -> Loop:
    if len(items) != 1 or items[0].value.region != "all" or items[0].value.sizes is not None:
        raise NoPattern("it takes subsets or counts of a list that is not one run of alike parents")
    loop: Loop = items[0].value
    return loop


class _OpenGrounder(Grounder):
    def __init__(self, free: bool) -> None:
        super().__init__(free)
        self._depth = 0

    def _value(self, tree: Syntax, scope: Scope) -> Syntax:
        if tree.kind == "compare" and "in" in tree.text and _is_open(self._list(tree.args[1], scope)):
            test = node("compare", tree.args[0], Syntax("name", text="·"), text="==")
            found = node("call", node("generator", test, node("for", tree.args[1], text="·")), text="any")
            tree = found if tree.text == "in" else node("not", found)
        return super()._value(tree, scope)

    def _items(self, args: tuple[Syntax, ...], scope: Scope, reduction: str) -> list[Syntax]:
        items: list[Syntax] = []
        each = Syntax("name", text="·")
        for item in super()._items(args, scope, reduction):
            is_tail = item.kind == "tail"
            items += (
                self._iterate(item, each, [Syntax("for", text="·")], scope, reduction) if is_tail else [item]
            )
        return items

    def _iterate(
        self, value: Syntax, item: Syntax, clauses: Sequence[Syntax], scope: Scope, reduction: str
    ) -> Iterator[Syntax]:
        if value.kind == "counts":  # for r in range(a, n + 1) for S in subsets(…, r)
            source = clauses[1].args[0] if clauses[1:] and clauses[1].kind == "for" else NOTHING
            if source.text != "subsets" or source.args[-1] != Syntax("name", text=clauses[0].text):
                raise NoPattern("it counts up to n for something other than the sizes of subsets")
            return super()._iterate(value._replace(kind="count"), item, clauses, scope, reduction)
        if value.kind != "tail":
            return super()._iterate(value, item, clauses, scope, reduction)
        if not reduction or self._depth == 2:
            raise NoPattern("it builds a list of all the parents, or nests three loops over them")
        loop, role = value.value, (OUTER, INNER)[self._depth]
        if region := self._region(loop, clauses, scope):
            loop, clauses = loop._replace(region=region), [clauses[0], *clauses[2:]]
        if loop.sizes is not None:
            bound = Syntax("list", (_tail(Loop(loop.segment, "inside", owner=loop.owner)),))
        else:
            bound = latent(role) if loop.owner is None else Syntax("position", value=(loop, role))
        self._depth += 1
        items = list(super()._iterate(bound, item, clauses, scope, reduction))
        self._depth -= 1
        return iter(
            [node("big", it, text=reduction)._replace(value=loop._replace(owner=None)) for it in items]
        )

    def _region(self, loop: Loop, clauses: Sequence[Syntax], scope: Scope) -> str | None:
        """The region that a filter such as `if j != i` or `if j not in S` selects."""
        test = clauses[1].args[0] if clauses[1:] and clauses[1].kind == "filter" else NOTHING
        if test.kind != "compare" or loop != Loop(loop.segment, owner=loop.owner) or loop.owner is None:
            return None
        own = Syntax("name", text=clauses[0].text)
        sign, (left, right) = test.text, test.args
        if right == own and "in" not in sign:
            sign, left, right = sign.translate(MIRRORED), right, left
        other = scope.get(right.text) if left == own and right.kind == "name" and right != own else None
        subset = Syntax("list", (_tail(loop._replace(region="inside")),))
        expected = subset if "in" in sign else Syntax("position", value=(loop, OUTER))
        return _REGIONS.get(sign) if other == expected else None

    def _select(self, tree: Syntax, scope: Scope) -> Syntax:
        items = self._list(Syntax("name", text=tree.text), scope)
        bounds = [None if it is NOTHING else self.scalar(it, scope) for it in tree.args]
        if tree.kind == "index" and bounds[0] and bounds[0].kind == "position":
            loop, role = bounds[0].value
            if loop.owner == items and all(it.kind != "tail" or it.value.owner is None for it in items):
                return latent(role)
        elif not _is_open(items):
            return super()._select(tree, scope)
        else:
            last = sum(it.kind != "tail" for it in items) - (tree.kind == "index")
            if not any(bounds[2:]) and all(
                not it or (it.kind == "number" and 0 <= it.value <= last) for it in bounds
            ):
                return super()._select(tree, scope)
        raise NoPattern("it picks parents by positions that move with n")

    def _call(self, tree: Syntax, scope: Scope) -> Syntax:
        name = tree.text
        if name not in ("len", "range", "subsets") or not tree.args:
            result = super()._call(tree, scope)
            is_wrapper = name in ("any", "all") and len(result.args) == 1 and result.args[0].text == name
            return result.args[0] if is_wrapper else result
        args = [self._value(arg, scope) for arg in tree.args]
        if name == "range":
            return self._open_range(args) or super()._call(tree, scope)
        if any(it.kind == "counts" for it in args[0].args):
            raise NoPattern("it counts up to n for something other than the sizes of subsets")
        if args[0].kind != "list" or not _is_open(args[0].args):
            return super()._call(tree, scope)
        if name == "len" and any(
            it.kind == "tail" and it.value[1:4] != ("all", None, False) for it in args[0].args
        ):
            raise NoPattern("it takes the length of a subset, or of a list of subsets")
        if name == "len":
            return Syntax("size", value=args[0].args)
        loop, size = _whole_segment(args[0].args), args[-1]
        if size.kind == "number" and isinstance(size.value, int):
            return listing([_tail(loop._replace(sizes=Sizes(size.value)))] if size.value >= 0 else [])
        if size.kind == "count" and size.value[0] == loop.segment:
            return listing([_tail(loop._replace(sizes=size.value[1]))])
        items, offset = _size_plus(size) or ((), 1)
        if offset > 0 or _whole_segment(items).segment != loop.segment:
            raise NoPattern("the size of its subsets is neither fixed nor n less a fixed number")
        return listing([_tail(loop._replace(sizes=Sizes(-offset), complement=True))])

    def _open_range(self, args: list[Syntax]) -> Syntax | None:
        start, stop, step = (literal(0), args[0], literal(1)) if len(args) == 1 else (*args, literal(1))[:3]
        plain = start.value == 0 and step.value == 1 and start.kind == step.kind == "number"
        if plain and stop.kind == "position" and stop.value[1] == OUTER and len(stop.value[0].owner) == 1:
            loop = stop.value[0]
            return listing([_tail(loop._replace(region="before"))]) if loop.region == "all" else None
        if (size := _size_plus(stop)) is None:
            return None
        items, offset = size
        if (
            plain
            and offset == 0
            and all(it.kind != "tail" or it.value == Loop(it.value.segment) for it in items)
        ):
            return _indices(items)
        whole = all(it.kind == "number" and isinstance(it.value, int) for it in (start, step))
        if offset > 0 and whole and start.value >= 0 and step.value > 0:
            sizes = Sizes(start.value, step.value)
            return listing([Syntax("counts", value=(_whole_segment(items).segment, sizes))])
        return None
