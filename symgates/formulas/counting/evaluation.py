"""The value of `combine` or of a formula on a census. It shares nothing with the derivation but the parser."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from symgates.algebra.terms import ONE
from symgates.formulas.counting import integers, ranks
from symgates.formulas.counting.census import Cell
from symgates.formulas.counting.identities import Identities, both_ways
from symgates.formulas.counting.integers import Count, Unknown, Unknowns, is_count
from symgates.formulas.counting.loops import Loops
from symgates.formulas.counting.names import Names
from symgates.formulas.counting.parameters import Binomial, event_weight
from symgates.formulas.counting.values import Values
from symgates.formulas.counting.weights import Weight
from symgates.formulas.counting.world import Entry, Member, Members, Span, Subsets, World
from symgates.model.gate import Model
from symgates.notation.grounding import OPERATIONS, scope_name
from symgates.notation.segments import NoPattern
from symgates.notation.syntax import NOTHING, Syntax, named, node, walk

_PRODUCTS = ("*", "·", "juxtaposed")
_UNROLLED = 40  # the length up to which a range is written out
_MOST_STEPS = 60_000


class _Weighs(Exception):
    """An event has come to this latent variable."""

    def __init__(self, cause: Member) -> None:
        self.cause = cause


class Evaluator:
    def __init__(self, model: Model, names: Names, unknowns: Unknowns) -> None:
        self._names, self._unknowns, self._values = names, unknowns, Values(model)
        self._loops, self._steps = Loops(self._values, unknowns), itertools.count()
        self._has_threshold, self.weights = model.threshold is not None, self._values.weights

    def outcome(self, tree: Syntax, cells: Sequence[Cell]) -> Count:
        """The value of `combine`, where each cell is in the one state of its corner."""
        return self._count(tree, World(cells, is_definition=True))

    def formula(self, tree: Syntax, cells: Sequence[Cell], y: Count) -> Weight:
        world = World(cells, {"y": y})

        def weigh(item: Syntax, clauses: Sequence[Syntax]) -> list[Weight]:
            return [self._values.weight(own.value, world) for own in self._generated(item, clauses, world)]

        tree = Identities(self._values.calculus, weigh).applied(tree)
        return self._values.weight(self._scalar(tree, world), world)

    def _count(self, tree: Syntax, world: World) -> Count:
        value: Count | Weight = self._scalar(tree, world)
        if isinstance(value, Weight) and not value.reads and value.parts.keys() <= {ONE}:
            return value.parts.get(ONE, 0)
        if isinstance(value, Weight) or not is_count(value):
            raise NoPattern("it tests a weight, or computes with a list")
        return value

    def _scalar(self, tree: Syntax, world: World) -> Any:
        """A latent variable is the number of its state."""
        if not isinstance(value := self._value(tree, world), Member):
            return value
        if value.owner:
            raise NoPattern("it computes with the position of a parent")
        if world.is_definition or value.tag in (world.states or ()):
            cell = world.cell(value)
            return cell.kind.values[world.states[value.tag] if world.states else min(cell.corner)]
        raise _Weighs(value) if world.states == {} else NoPattern("it uses a ζ outside an event on it alone")

    def _value(self, tree: Syntax, world: World) -> Any:
        kind, args = tree.kind, tree.args
        match tree:
            case Syntax("number"):
                return tree.value
            case Syntax("name", text=name):
                return self._names.value(name, world)
            case Syntax("group"):
                return self._value(args[0], world)
            case Syntax("list"):
                return [self._value(arg, world) for arg in args]
            case Syntax("generator"):
                return self._filtered(tree, world)
            case Syntax("index" | "slice"):
                return self._selected(tree, world)
            case Syntax("item"):
                entries, place = self._items(args[0].args, world), self._count(args[1], world)
                self._require_longer(entries, [place, integers.less(-1, place)], world)
                return ranks.at(entries, place)
            case Syntax("call"):
                return self._call(tree, world)
            case Syntax("compare", (left, right), sign):
                return self._compared(left, sign, right, world)
            case Syntax("and" | "or", (first, *others)):
                tests = [self._count(first, world), *(self._count(arg, world.guarded()) for arg in others)]
                return (integers.every if kind == "and" else integers.some)(tests)
            case Syntax("not"):
                return integers.denied(self._count(args[0], world))
            case Syntax("if", (test, then, otherwise)):
                holds, world = self._count(test, world), world.guarded()
                if not isinstance(holds, Unknown):
                    return self._value(then if holds else otherwise, world)
                return self._values.choice(
                    holds, self._scalar(then, world), self._scalar(otherwise, world), world
                )
            case Syntax("//" | "%"):
                top, bottom = (self._count(arg, world) for arg in args)
                whole = integers.floor(integers.quotient(top, bottom))
                return whole if kind == "//" else integers.less(top, integers.times(whole, bottom))
            case Syntax("^", (Syntax("name", text=name), Syntax("number"))) if name not in world.names:
                raise NoPattern("a superscript may be a label or a power")
            case Syntax("**" | "^", (base, exponent)):
                return self._values.arithmetic(
                    kind, [self._scalar(base, world), self._count(exponent, world)], world
                )
            case Syntax("+" | "neg" | "/"):
                return self._values.arithmetic(kind, [self._scalar(arg, world) for arg in args], world)
            case Syntax("*" | "·" | "juxtaposed"):
                return self._values.product([self._scalar(arg, world) for arg in _factors(tree)], kind, world)
        raise NoPattern(f'it uses "{kind}"')

    def _selected(self, tree: Syntax, world: World) -> Any:
        items = self._names.value(tree.text, world)
        ends = [None if end == NOTHING else self._value(end, world) for end in tree.args]
        first: Any = ends[0]
        if isinstance(items, list) and tree.kind == "index" and first in range(len(items)):
            return items[first]
        if isinstance(items, Members) and tree.text not in world.names:
            if isinstance(first, Member) and first.owner == scope_name(tree.text) and not items.owner:
                return Member(first.tag)
            fixed = [cell for cell in items.cells if cell.kind.is_fixed]
            if tree.kind == "index" and first in range(len(fixed)) and not items.owner:
                return Member(max(fixed[first].tags))
            if (
                tree.kind == "slice"
                and ends[2] is None
                and all(end in (None, *range(len(fixed) + 1)) for end in ends)
            ):
                rest = [cell for cell in items.cells if not cell.kind.is_fixed] * (ends[1] is None)
                return replace(items, cells=fixed[first : ends[1]] + rest)
        raise NoPattern("it picks parents by positions that move with n")

    def _filtered(self, tree: Syntax, world: World) -> Members:
        """A list such as [i for i in parents if X_i == 1]."""
        item, loop, *filters = tree.args
        members = self._value(loop.args[0], world)
        if (
            item != named(loop.text)
            or not isinstance(members, Members)
            or any(own.kind == "for" for own in filters)
        ):
            raise NoPattern("it builds a list of values over all the parents")
        entries = self._generated(
            node("and", Syntax("number", value=1), *(own.args[0] for own in filters)), [loop], world
        )
        if any(isinstance(entry.value, Unknown) for entry in entries):
            raise NoPattern("what a list holds depends on n")
        return replace(members, cells=[entry.cells[0] for entry in entries if entry.value])

    def _compared(self, left: Syntax, sign: str, right: Syntax, world: World) -> Count:
        if (left.kind, left.text, sign, right.value) == ("call", "P", ">", 0) and self._has_threshold:
            cell, holds = self._event(left.args[0], world)
            # a threshold assumes that each symbolic weight of a cause is above 0
            if cell.kind.state is not None:
                return integers.some(holds.values())
        a, b = self._value(left, world), self._value(right, world)
        if isinstance(a, Member) and a.owner and getattr(b, "owner", "") == a.owner and sign[0] not in "<>":
            cells = b.cells if isinstance(b, Members) else [world.cell(b)]
            return int((world.cell(a) in cells) == (sign in ("==", "in")))
        item = self._count(left, world)
        if not sign.endswith("in"):
            return integers.compared(item, sign, self._count(right, world))
        options = ranks.numbers(self._items([right], world))
        found = integers.some(
            integers.every([times, integers.compared(own, "==", item)]) for own, times in options
        )
        return found if sign == "in" else integers.denied(found)

    def _event(self, event: Syntax, world: World) -> tuple[Cell, dict[int, Count]]:
        """The one latent variable of an event, and whether it holds in each state."""
        try:
            self._count(event, replace(world, states={}))
        except _Weighs as found:
            cell, tag = world.cell(found.cause), found.cause.tag
            worlds = {z: replace(world, states={tag: z}) for z in cell.kind.possible}
            return cell, {z: integers.truth(self._count(event, own)) for z, own in worlds.items()}
        raise NoPattern("an event is on no ζ")

    def _call(self, tree: Syntax, world: World) -> Any:
        name, args = tree.text, tree.args
        if name == "P":
            cell, holds = self._event(args[0], world)
            if not cell.kind.is_fixed:
                return event_weight(holds, cell)
            return self._values.total(
                [Entry(self.weights.of(cell.kind.row[z]), holds[z]) for z in holds], world
            )
        if name in ("len", "indices", "subsets"):
            items = self._value(args[0], world)
            if name == "len" and isinstance(items, Members | list):
                return len(items) if isinstance(items, list) else items.size
            if name == "subsets" and isinstance(items, Members):
                return Subsets(items, self._count(args[1], world))
            if isinstance(items, Members) and args[0].kind == "name" and args[0].text not in world.names:
                return replace(items, owner=scope_name(args[0].text))
            raise NoPattern(f"it takes {name} of something other than parents")
        if name == "range":
            return _range([self._count(arg, world) for arg in args])
        if name in ("abs", "round", "comb"):
            return _function(name, [self._count(arg, world) for arg in args])
        if is_plus := name == self._values.calculus.plus:
            args = tuple(both_ways(arg, self._values.calculus) for arg in args)
        entries = self._items(args, world, is_plus)
        self._require_longer(entries, [0] * (name in ("max", "min", "median")), world)
        return self._values.reduced(name, entries, world)

    def _items(self, args: Sequence[Syntax], world: World, is_plus: bool = False) -> list[Entry]:
        found = []
        for arg in args:
            if arg.kind == "generator":
                found += self._generated(arg.args[0], arg.args[1:], world, is_plus)
            elif arg.kind == "items" or (arg.kind, arg.text) == ("call", "sorted"):
                whole, *ends = arg.args if arg.kind == "items" else (arg,)
                bounds = [None if end == NOTHING else self._count(end, world) for end in ends]
                found += ranks.between(self._items(whole.args, world), *bounds)
            elif isinstance(value := self._value(arg, world), Members | list):
                found += self._generated(
                    named("·"), [node("for", named("··"), text="·")], world.binding("··", value)
                )
            else:
                found.append(Entry(self._scalar(named("·"), world.binding("·", value))))
        return found

    def _generated(
        self, item: Syntax, clauses: Sequence[Syntax], world: World, is_plus: bool = False
    ) -> list[Entry]:
        if next(self._steps) > _MOST_STEPS:
            raise NoPattern("it nests too many loops")
        if not clauses:
            return [Entry(self._values.settled(self._scalar(item, world), world))]
        (kind, (source,), name, *_), rest = clauses[0], clauses[1:]
        if kind == "filter":
            test = integers.truth(self._count(source, world))
            entries = [] if test == 0 else self._generated(item, rest, world.guarded(), is_plus)
            return [entry._replace(times=integers.times(test, entry.times)) for entry in entries]

        if not {"n", "parents"} & world.names.keys():
            source = _as_indices(source, name, [item, *rest])

        def turn(inner: World, value: Any) -> list[Entry]:
            if isinstance(value, Members | list):  # its cells would miss the splits to come
                raise NoPattern("it runs over a list of lists")
            return self._generated(item, rest, inner.binding(name, value), is_plus)

        return self._loops.entries(self._value(source, world), world, turn, is_plus)

    def _require_longer(self, entries: Sequence[Entry], lengths: Sequence[Count], world: World) -> None:
        """The gate does not exist at a size that leaves a list too short for what `combine` takes from it."""
        size = integers.total(entry.times for entry in entries)
        if world.is_definition and not world.is_guarded and self._unknowns.is_outermost(size, *lengths):
            self._unknowns.given += [integers.compared(size, ">", length) for length in lengths]


def _as_indices(source: Syntax, name: str, uses: Sequence[Syntax]) -> Syntax:
    """range(n) and range(len(G)) run over parents where their variable stands as an index."""
    parts = [part for tree in uses for part in walk(tree)]
    is_index = any(
        part.args == (named(name),) if part.kind == "index" else part.text.endswith(f"_{name}")
        for part in parts
    )
    match source:
        case Syntax("call", (Syntax("name", text="n"),), "range") if is_index:
            return named("parents")
        case Syntax("call", (Syntax("call", (Syntax("name"),), "len") as length,), "range") if is_index:
            return length._replace(text="indices")
    return source


def _factors(tree: Syntax) -> list[Syntax]:
    """Those of a product within a product stand with the rest, so that its powers are seen together."""
    inner = [arg.args[0] if arg.kind == "group" else arg for arg in tree.args]
    return [own for arg in inner for own in (_factors(arg) if arg.kind == tree.kind in _PRODUCTS else [arg])]


def _range(bounds: list[Count]) -> Span | list[int]:
    start, stop, step = [0] * (len(bounds) == 1) + bounds + [1] * (len(bounds) < 3)
    if not (isinstance(step, int) and step > 0 and integers.is_whole(start) and integers.is_whole(stop)):
        raise NoPattern("a range has a step that is not fixed and above 0")
    if isinstance(start, Unknown) or isinstance(stop, Unknown) or stop - start > _UNROLLED:
        return Span(start, stop, step)
    return list(range(int(start), int(stop), step))


def _function(name: str, args: list[Count]) -> Count | Binomial:
    first = args[0]
    if name == "abs":
        return integers.choice(integers.compared(first, "<", 0), integers.less(0, first), first)
    if name == "round":
        return integers.floor(integers.total([first, Fraction(1, 2)]))
    value: int | None = OPERATIONS[name](*args) if all(isinstance(arg, int) for arg in args) else None
    return Binomial(*args) if value is None else value
