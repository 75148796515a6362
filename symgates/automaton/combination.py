"""`combine`, compiled once: to an automaton for every n where it has one, and to its diagram for the n at hand."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from symgates.algebra.terms import Rational
from symgates.automaton.accumulators import Accumulator, Automaton
from symgates.automaton.compile import Values, compile_function
from symgates.automaton.function import Function
from symgates.errors import InputError
from symgates.notation.grounding import Scope, addends, ground, latents_in, scope_name
from symgates.notation.segments import OUTER, Loop, NoPattern, Segment, Shape, big, length
from symgates.notation.syntax import Syntax, compare, literal, node, rewritten, walk

_BY_NAME = "combine names each parent, so it does not say what a further one would do"
_OPERATIONS = {"any": "max", "all": "min", "sum": "+", "prod": "*", "mul": "*", "max": "max", "min": "min"}


class Combination(NamedTuple):
    """`combine` as it was parsed, with its automaton or else the `obstacle` to one."""

    tree: Syntax
    automaton: Automaton | None = None
    obstacle: str = ""

    @classmethod
    def of(
        cls,
        tree: Syntax,
        scope: Scope,
        values: Mapping[int, tuple[int, ...]],
        order: Sequence[int],
        groups: Sequence[str],
    ) -> "Combination":
        try:
            return cls(tree, _automaton(tree, scope, values, order, groups))
        except NoPattern as error:
            return cls(tree, obstacle=str(error))
        except InputError:  # if it is wrong at this n too, `function` says so
            return cls(tree, obstacle="it uses the parents in a way that depends on how many there are")

    def function(self, scope: Scope, values: Values, order: Sequence[int]) -> Function:
        """The automaton unrolled. Without a finite one, `combine` is written out for these parents."""
        if self.automaton and not self.automaton.obstacle:
            members = {segment: segment.members(scope) for segment in self.automaton.shape.segments}
            if all(members.values()):  # the maximum of an empty list has to be refused
                return self.automaton.unrolled(values, order, members)
        return compile_function(ground(self.tree, scope), values, order)


def _automaton(
    tree: Syntax,
    scope: Scope,
    values: Mapping[int, tuple[int, ...]],
    order: Sequence[int],
    groups: Sequence[str],
) -> Automaton:
    names = {part.text for part in walk(tree)}
    if {"ζ", "parents", *groups}.isdisjoint(names | set(map(scope_name, names))):
        raise NoPattern(_BY_NAME)
    shape = Shape(tree, scope, values, groups)
    finish = rewritten(shape.expand(tree), _guarded)
    if not any(part.kind == "big" for part in walk(finish)):
        raise NoPattern(_BY_NAME)
    # A segment is read where its last member is.
    places = {place: segment.place for segment in shape.segments for place in segment.members(scope)}
    backwards = [*(segment.place for segment in shape.segments if not segment.members(scope))]
    backwards += [places.get(place, place) for place in reversed(order)]
    make = partial(Automaton, shape, list(dict.fromkeys(backwards))[::-1])
    plain = make(finish, _accumulators(finish, shape))
    with suppress(NoPattern):
        return plain.limited()
    try:
        merged = rewritten(finish, _merged)
        return make(merged, _accumulators(merged, shape)).limited()
    except NoPattern as error:
        return replace(plain, obstacle=str(error))


def _accumulators(finish: Syntax, shape: Shape) -> list[Accumulator]:
    found, nodes = [], walk(finish)
    for own in dict.fromkeys(part for part in nodes if part.kind == "big"):
        name, items = own.text, _items(own)
        start = {"any": 0, "sum": 0, "max": min(items), "min": max(items)}.get(name, 1)
        if name in ("max", "min") and not own.value.segment.least:  # over none, it must not beat its rivals
            calls = [part for part in nodes if part.kind == "call" and part.text == name and own in part.args]
            rivals = [
                value for part in calls for arg in part.args for value in _values(arg, name, shape.fixed)
            ]
            start = (min if name == "max" else max)([start, *rivals])
        found.append(Accumulator(own, _OPERATIONS[name], items, start))
    return found


def _items(reduction: Syntax) -> tuple[Rational, ...]:
    """What a "big" node takes from one parent, in each state of its ζ."""
    loop, (item,) = reduction.value, reduction.args
    if (
        not loop.is_plain
        or set(latents_in(item)) - {OUTER}
        or any(part.kind in ("big", "size") for part in walk(item))
    ):
        raise NoPattern("what it takes from one parent depends on the others")
    item = compare(item, "!=", literal(0)) if reduction.text in ("any", "all") else item
    function = compile_function(item, {OUTER: loop.segment.values}, [OUTER])
    if None in function.values():
        raise NoPattern("it divides by 0 for some state of ζ")
    return tuple(function.at({OUTER: z}) for z in range(len(loop.segment.values)))


def _is_simple(arg: Syntax, extreme: str) -> bool:
    return arg.kind in ("number", "latent") or (arg.kind == "big" and arg.text == extreme)


def _values(arg: Syntax, extreme: str, fixed: Values) -> Sequence[Rational]:
    """Those that an argument of max or min can take, where they are plain to see."""
    if not _is_simple(arg, extreme):
        return ()
    return _items(arg) if arg.kind == "big" else fixed[arg.value] if arg.kind == "latent" else [arg.value]


def _guarded(tree: Syntax) -> Syntax:
    """In max or min, a segment that is empty gives way to a rival whose values are not plain to see."""
    rivals = [arg for arg in tree.args if not _is_simple(arg, tree.text)]
    if tree.kind != "call" or tree.text not in ("max", "min") or not rivals:
        return tree
    if any(arg.kind in ("number", "latent") for arg in tree.args):
        return tree  # a start that cannot beat one rival is low enough

    def guarded(arg: Syntax) -> Syntax:
        if arg in rivals or arg.value.segment.least:
            return arg
        if rivals[0].depth > 5:  # it is about to stand twice
            raise NoPattern(f"it nests {tree.text} too deeply around a list that may be empty")
        return node("if", big("any", literal(1), arg.value), arg, rivals[0])

    return tree._replace(args=tuple(map(guarded, tree.args)))


def _merged(tree: Syntax) -> Syntax:
    """In a comparison or a remainder, all that grows with a segment as one sum: n - sum(ζ) counts the ζ at 0."""
    if tree.kind != "compare" and (tree.kind != "%" or tree.args[1].kind != "number"):
        return tree
    left, right = tree.args
    items: dict[Segment, list[Syntax]] = {}
    rest: list[Syntax] = []
    for part, scale in addends(left) + (addends(right, -1) if tree.kind == "compare" else []):
        if part.kind == "big" and part.text == "sum":
            items.setdefault(part.value.segment, []).append(_scaled(part.args[0], scale))
        elif part.kind == "size":
            segments, others = length(part)
            rest.append(literal(scale * others))
            for segment in segments:
                items.setdefault(segment, []).append(literal(scale))
        else:
            rest.append(_scaled(part, scale))
    for segment, parts in items.items():
        item = node("+", *parts)
        sign = -1 if tree.kind == "compare" and max(_items(big("sum", item, Loop(segment)))) <= 0 else 1
        item = node("%", item, right) if tree.kind == "%" else _scaled(item, sign)
        rest.append(_scaled(big("sum", item, Loop(segment)), sign))
    return (
        tree._replace(args=(node("+", *rest), right if tree.kind == "%" else literal(0))) if items else tree
    )


def _scaled(tree: Syntax, scale: Rational) -> Syntax:
    if scale < 0:
        return node("neg", _scaled(tree, -scale))
    return tree if scale == 1 else node("*", literal(scale), tree)
