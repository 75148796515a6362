"""Events on a gate's causes and their weights, as the trees that the parser would build for them."""

import itertools
import keyword
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from symgates.algebra.names import parts
from symgates.algebra.relations import COMPARISONS
from symgates.algebra.terms import MAX, MIN, NUMBER, PARAMETER, PRODUCT, QUOTIENT, SUM, TNORM, Term
from symgates.formulas import laws
from symgates.formulas.sums import shifted
from symgates.model.gate import Model
from symgates.notation.grounding import latent
from symgates.notation.ranks import MIDDLE
from symgates.notation.segments import OUTER, NoPattern, Segment, substituted
from symgates.notation.syntax import NOTHING, Syntax, call, compare, literal, named, node, rewritten

States = frozenset[int]

_DEEPEST = 50
_HALF = literal(Fraction(1, 2))

EACH = latent(OUTER)  # in a test on the members of a segment, any one of them


def require_shallow(*trees: Syntax) -> None:
    """The laws and the proof by counting recurse through an expression, and nest it further."""
    if any(tree.depth > _DEEPEST for tree in trees):
        raise NoPattern(f"it is nested more than {_DEEPEST} deep")


def operation(term: Term, args: list[Syntax]) -> Syntax:
    """One node of a term, given the trees of its arguments."""
    if term.op in (NUMBER, PARAMETER):
        return literal(term.value) if term.op == NUMBER else named(term.value)
    if term.op == SUM:
        return node("+", *args[: term.value], *(node("neg", arg) for arg in args[term.value :]))
    if term.op in (MAX, MIN):
        return call(term.op, *args)
    if term.op not in (PRODUCT, TNORM, QUOTIENT):
        return node("if", compare(args[0], term.value, args[1]), *args[2:])
    return node("/" if term.op == QUOTIENT else "*", *args)


def loop(variable: Syntax, source: Syntax) -> Syntax:
    return node("for", source, text=variable.text)


def only(*tests: Syntax) -> list[Syntax]:
    """The filter of a generator, if there is anything to test."""
    return [node("filter", node("and", *tests) if tests[1:] else tests[0])] if tests else []


def over(reduction: str, item: Syntax, *clauses: Syntax) -> Syntax:
    return call(reduction, node("generator", item, *clauses))


def list_length(segment: Segment) -> Syntax:
    """The length of the list that a segment ends."""
    return named("n") if segment.name == "ζ" else call("len", named(segment.name))


def size_of(segment: Segment) -> Syntax:
    return shifted(list_length(segment), -segment.skip)


def indices(segment: Segment) -> Syntax:
    if segment.name != "ζ":
        return call("indices", named(segment.name))
    return (
        node("slice", literal(segment.skip), NOTHING, NOTHING, text="parents")
        if segment.skip
        else named("parents")
    )


def membership(variable: Syntax, states: States, values: Sequence[int]) -> Syntax:
    """That a variable is in these states."""
    chosen = [values[z] for z in sorted(states)]
    if len(chosen) in (0, len(values)):
        return literal(int(bool(chosen)))
    for sign, bound in itertools.product(["==", "<=", ">=", "!="], values):
        if chosen == [value for value in values if COMPARISONS[sign](value, bound)]:
            return compare(variable, sign, literal(bound))
    return compare(variable, "in", node("list", *map(literal, chosen)))


class Pick(NamedTuple):
    """Some members of a segment that pass a `test`: one, or a set of that `size`. None has been picked before."""

    segment: Segment
    test: Syntax
    size: Syntax | None = None
    variable: Syntax = NOTHING  # a fresh one, unless a condition has to name it


class Trees:
    """Names for indices, sets and sizes hide none of the gate's own."""

    def __init__(self, model: Model, segments: Sequence[Segment], fixed: Iterable[int]) -> None:
        names = [*(segment.name for segment in segments), *(model.latents[place].name for place in fixed)]
        if not all(name.isidentifier() and not keyword.iskeyword(name) and name != "y" for name in names):
            raise NoPattern("a formula could not refer to a group or leak of that name")
        self._model, self._segments = model, segments
        used = [*model.parameters, *(own.name for own in model.variables)]
        self._taken = {*model.scope, *used, *(part for name in used for part in parts(name)[:2])}
        self.indices, self.sets = self._fresh("ijkhuv"), self._fresh("STUVW")
        self.sizes, self.levels = self._fresh("rstmc"), self._fresh("abde")

    def _fresh(self, letters: str) -> list[Syntax]:
        """Where one letter is not to be had, a second makes it a word. An index has to be a single letter."""
        spare = "mtwzoefg" if "i" in letters else [letter * 2 for letter in letters]
        free = [name for name in [*letters, *spare] if name not in self._taken][:5]
        self._taken.update(free)
        return list(map(named, free))

    def member(self, segment: Segment, index: Syntax, test: Syntax = EACH) -> Syntax:
        return self.shown(substituted(test, {EACH: node("index", index, text=segment.name)}))

    def shown(self, tree: Syntax) -> Syntax:
        """An expanded expression in the notation again."""
        if tree.kind == "big":
            segment, index = tree.value.segment, self.indices[0]
            item = self.member(segment, index, tree.args[0])
            is_plain = tree.args[0] == EACH and not segment.skip
            return (
                call(tree.text, named(segment.name))
                if is_plain
                else over(tree.text, item, loop(index, indices(segment)))
            )
        if tree.kind == "size":
            sizes = [size_of(item.value.segment) for item in tree.value if item.kind == "tail"]
            is_all = len(sizes) == len(self._segments) and len(tree.value) - len(sizes) == self._listed
            return named("n") if is_all else shifted(node("+", *sizes), len(tree.value) - len(sizes))
        if tree.kind == "latent":
            return named(self._model.latents[tree.value].name)
        if tree.kind == "rank":
            place, *items = map(self.shown, tree.args)
            items = [item.args[0] if item.text == "each" else item for item in items]
            return call("median", *items) if place == MIDDLE else node("item", call("sorted", *items), place)
        if (
            tree.kind == "//"
            and tree.args[1] == laws.SURE
            and tree.args[0] == node("+", *tree.args[0].args[:1], _HALF)
        ):
            return call("round", self.shown(tree.args[0].args[0]))
        if tree.kind == "placed":
            written: Syntax = tree.value[0]
            return written
        args = list(map(self.shown, tree.args))
        if tree.kind == "call" and tree.text in ("max", "min"):  # max(0, A) is defined for an empty group
            args = [
                own.args[0] if old.kind == "big" and old.text == tree.text else own
                for old, own in zip(tree.args, args, strict=True)
            ]
        return tree._replace(args=tuple(args))

    @property
    def _listed(self) -> int:
        return len(self._model.scope["ζ"].args) - sum(len(segment.members) for segment in self._segments)

    def every(self, segment: Segment, test: Syntax) -> Syntax:
        """The weight of all members passing `test`."""
        if test == laws.NEVER:
            return node(
                "if", compare(list_length(segment), "==", literal(segment.skip)), laws.SURE, laws.NEVER
            )
        return self.chosen("", [], {segment: test})

    def chosen(
        self,
        law: str,
        picks: Sequence[Pick],
        rests: Mapping[Segment, Syntax],
        before: Sequence[Syntax] = (),
        after: Sequence[Syntax] = (),
        event: Syntax | None = None,
    ) -> Syntax:
        """⊕ over the ways to make the `picks`, with the other members of each segment passing its test in `rests`.

        The clauses `before` bind the sizes, and those `after` test the sets.
        """
        letters, sets = (
            iter(self.indices),
            (own for own in self.sets if own not in [pick.variable for pick in picks]),
        )
        named_picks = [pick._replace(variable=next(letters)) if pick.size is None else pick for pick in picks]
        named_picks = [
            pick._replace(variable=next(sets)) if pick.variable == NOTHING else pick for pick in named_picks
        ]
        free, clauses = list(letters), [*before]
        if not free:
            raise NoPattern("it needs too many indices")
        spare = itertools.chain(free[:3], itertools.repeat(free[:3][-1]))
        tests: dict[Segment, list[tuple[Syntax, list[Syntax]]]] = {}
        for number, (segment, test, size, variable) in enumerate(named_picks):
            index = variable if size is None else next(spare)
            among = [loop(index, indices(segment)), *only(*_apart(index, segment, named_picks[:number]))]
            source = node("generator", index, *among) if among[1:] else indices(segment)
            clauses += among if size is None else [loop(variable, call("subsets", source, size))]
            inside = [] if size is None else [loop(index, variable)]
            tests.setdefault(segment, []).append((self.member(segment, index, test), inside))
        for (segment, test), index in zip(
            rests.items(), spare if picks else itertools.repeat(free[0]), strict=False
        ):
            among = [loop(index, indices(segment)), *only(*_apart(index, segment, named_picks))]
            tests.setdefault(segment, []).append((self.member(segment, index, test), among))
        parts = [(test, among) for own in tests.values() for test, among in own if test != laws.SURE]
        events = [over("all", test, *among) if among else test for test, among in parts]
        factors = [over("prod", _weighed(test), *among) if among else _weighed(test) for test, among in parts]
        each = laws.product(factors)
        if any(among for _, among in parts) or parts[1:]:
            # A line for the event of each set would only say the product twice.
            has_sets = any(pick.size for pick in picks)
            each = laws.by(laws.INDEPENDENCE, None if has_sets else laws.conjoined("and", events), each)
        if not picks or each == laws.NEVER:
            return each
        return laws.by(law, event, over(self._model.calculus.plus, each, *clauses, *after))


def _weighed(test: Syntax) -> Syntax:
    return test if test.kind == "number" else call("P", test)


def _apart(index: Syntax, segment: Segment, picks: Sequence[Pick]) -> Iterator[Syntax]:
    for pick in picks:
        if pick.segment == segment:
            yield compare(index, "!=" if pick.size is None else "not in", pick.variable)


def with_part(tree: Syntax, old: Syntax, new: Syntax) -> Syntax:
    return rewritten(tree, lambda part: new if part == old else part)


def with_value(tree: Syntax, name: str, value: Syntax) -> Syntax:
    return with_part(tree, named(name), value)
