"""The law of logic: `combine` taking a value, restated as and, or, every and some, with no negation left over."""

from dataclasses import dataclass

from symgates.automaton.combination import items_of
from symgates.errors import InputError
from symgates.formulas.derivation.positions import MOVING
from symgates.formulas.events import (
    BUT,
    EITHER,
    OPPOSITES,
    RANK,
    WITNESS,
    as_test,
    has_letters,
    is_from_top,
    is_logical,
    joined,
    negated,
    passing,
    variables,
)
from symgates.formulas.known import Known
from symgates.formulas.laws import NEVER, SURE
from symgates.formulas.sizes import solved
from symgates.formulas.sums import form_of, less, shifted, sum_of
from symgates.formulas.tables import has_one_size
from symgates.formulas.trees import EACH, membership, require_shallow
from symgates.model.gate import Model
from symgates.notation.grounding import MIRRORED, Scope, ground, latent, meaning_of, scope_name
from symgates.notation.ranks import MIDDLE
from symgates.notation.segments import (
    OUTER,
    NoPattern,
    OpenGrounder,
    Segment,
    Shape,
    big,
    is_unfinished,
)
from symgates.notation.syntax import Syntax, call, compare, literal, named, node, rewritten, walk


class _Expander(OpenGrounder):
    """Keeps a reduction that tells the parents apart as it was typed, in a node of the kind "placed"."""

    def __init__(self, shape: Shape) -> None:
        super().__init__(free=False)
        self._shape = shape

    def _value(self, tree: Syntax, scope: Scope) -> Syntax:
        if self._depth or tree.kind not in ("call", "item", "index") or scope is not self._scope:
            return super()._value(tree, scope)
        try:
            value = super()._value(tree, scope)
            for part in walk(value):
                if part.kind == "big" and not (has_letters(part) and variables(part.args[0]) == set()):
                    items_of(part)
            if value.kind != "list" and is_unfinished(value):
                raise NoPattern("it computes with the position of a parent, or with each number up to n")
        except (NoPattern, InputError):
            self._depth = 0
            return Syntax("placed", value=(tree, self._owner(tree)))
        return value

    def _owner(self, tree: Syntax) -> Segment:
        """The one list, all of whose members are alike, that it picks from."""
        names = {scope_name(part.text) for part in walk(tree)} | {part.text for part in walk(tree)}
        owners = [own for own in self._shape.segments if own.name in names or own.name == "ζ"]
        if len(owners) != 1 or owners[0].skip:
            raise NoPattern(MOVING) from None
        return owners[0]

    def expanded(self, tree: Syntax, scope: Scope) -> Syntax:
        self._scope = scope
        return self.scalar(tree, scope)


def named_constants(model: Model) -> set[str]:
    """Those that stay letters. Beside a list of weights, which has to go by its name, all do."""
    assert model.combination is not None
    used = {part.text for part in walk(model.combination.tree)} & model.keys.get("constants", {}).keys()
    numbers = {
        name for name in model.scope.keys() & {*used, *model.letters} if model.scope[name].kind == "number"
    }
    is_weighted = "parent" not in model.keys and any(model.scope[name].kind == "list" for name in used)
    return numbers if is_weighted else numbers & model.letters


def gathered(model: Model) -> Syntax:
    """`combine`, with sum(ζ) for a sum that names each parent, so that its formula does not tell them apart."""
    assert model.combination is not None
    require_shallow(model.combination.tree)
    causes = sorted(model.scope["ζ"].args)

    def gather(part: Syntax) -> Syntax:
        if part.kind != "+" or not causes[2:]:
            return part
        meanings = [meaning_of(arg.text, model.scope) if arg.kind == "name" else None for arg in part.args]
        others = [arg for arg, own in zip(part.args, meanings, strict=True) if own not in causes]
        if sorted(own for own in meanings if own and own in causes) != causes:
            return part
        return node("+", call("sum", named("ζ")), *others) if others else call("sum", named("ζ"))

    return rewritten(model.combination.tree, gather) if has_one_size(model) else model.combination.tree


def expanded(model: Model, shape: Shape | None) -> Syntax:
    """`combine` with n open, or without a `shape` at the n at hand."""
    letters = {name: named(name) for name in named_constants(model)}
    if shape is None:
        return ground(gathered(model), {**model.scope, **letters})
    return _Expander(shape).expanded(gathered(model), {**shape.scope, **letters})


def _is_constant(tree: Syntax) -> bool:
    """Whether it has numbers and letters alone."""
    return not any(part.kind in ("latent", "big", "size", "placed") for part in walk(tree))


@dataclass(frozen=True)
class Logic:
    model: Model
    known: Known

    def truth(self, tree: Syntax, holds: bool = True) -> Syntax:
        """That `tree` is not 0, or else that it is."""
        kind, args = tree.kind, tree.args
        if single := self._single(compare(tree, "!=" if holds else "==", NEVER)):
            return single
        if kind == "not":
            return self.truth(args[0], not holds)
        if kind in ("and", "or"):
            parts = [self.truth(arg, holds) for arg in args]
            return joined("and" if (kind == "and") == holds else "or", parts)
        if kind == "compare":
            sign, (left, right) = tree.text if holds else OPPOSITES[tree.text], args
            is_turned = not variables(left) or (left.kind == "number")
            return (
                self.takes(right, sign.translate(MIRRORED), left)
                if is_turned
                else self.takes(left, sign, right)
            )
        if is_logical(tree):
            reduction = tree.text if holds else OPPOSITES[tree.text]
            return self._quantified(reduction, compare(args[0], "!=" if holds else "==", NEVER), tree)
        return self.takes(tree, "!=" if holds else "==", NEVER)

    def opposite(self, event: Syntax) -> Syntax:
        """The negation, with each test worded anew."""

        def worded(part: Syntax) -> Syntax:
            if part.kind in ("and", "or"):
                return joined(part.kind, list(map(worded, part.args)))
            return (
                self._quantified(part.text, part.args[0], part)
                if part.kind == "big"
                else self._single(part) or part
            )

        return worded(negated(event))

    def takes(self, tree: Syntax, sign: str, bound: Syntax) -> Syntax:
        """That `tree` stands in this relation to `bound`."""
        whole = compare(tree, sign, bound)
        if single := self._single(whole):
            return single
        if split := self._by_two_tests(less(tree, bound), sign):
            return split
        if not _is_constant(bound):
            return whole
        if is_logical(tree):
            return self._either(
                *(
                    joined("and", [self.takes(literal(k), sign, bound), self.truth(tree, bool(k))])
                    for k in (0, 1)
                )
            )
        parts = form_of(tree)
        if len(own := [part for part in parts if not _is_constant(part)]) == 1 and tree not in own:
            scale = parts.pop(own[0])  # a multiple of one thing, plus a constant
            rest = sum_of(form_of(node("/", less(bound, sum_of(parts)), literal(scale))))
            return self.takes(own[0], sign if scale > 0 else sign.translate(MIRRORED), rest)
        if tree.kind == "if":
            test, *branches = tree.args
            cases = [
                joined("and", [self.truth(test, holds), self.takes(branch, sign, bound)])
                for holds, branch in zip((True, False), branches, strict=True)
            ]
            return self._either(*cases)
        if tree.kind == "rank" and any(item.text == "each" for item in tree.args):
            return self._ranked(tree, sign, bound)
        if tree.kind in ("call", "big") and tree.text in ("max", "min"):
            return self._extreme(tree, sign, bound)
        return whole

    def _by_two_tests(self, difference: Syntax, sign: str) -> Syntax | None:
        """That it stands so to 0, by the cases of the first, if it adds up two tests on different lists."""
        parts = form_of(difference)
        tests = [part for part in parts if not _is_constant(part)]
        if len(tests) != 2 or has_letters(difference) or variables(tests[0]) & variables(tests[1]):
            return None
        if not all(test.kind == "big" and is_logical(test) for test in tests):
            return None
        scale = literal(parts.pop(tests[0]))
        cases = (
            joined("and", [self.truth(tests[0], holds), self.takes(sum_of(parts), sign, less(NEVER, own))])
            for holds, own in ((True, scale), (False, NEVER))
        )
        return self._either(*cases)

    def _either(self, first: Syntax, second: Syntax) -> Syntax:
        """Of two events that exclude each other."""
        if first == self.opposite(second):
            return SURE
        return (
            joined("or", [first, second]) if {first, second} & {NEVER, SURE} else node(EITHER, first, second)
        )

    def _extreme(self, tree: Syntax, sign: str, bound: Syntax) -> Syntax:
        within, short, past = ("<=", "<", ">") if tree.text == "max" else (">=", ">", "<")
        if sign not in ("==", "!="):
            is_all = sign in (within, short)
            if tree.kind == "big":
                return self._quantified("all" if is_all else "any", compare(tree.args[0], sign, bound), tree)
            parts, settled = [self.takes(arg, sign, bound) for arg in tree.args], NEVER if is_all else SURE
            if all(part.kind == "big" and part.args[0] == settled for part in parts):
                return settled  # it would only ask whether the list is empty, which it never is
            return joined("and" if is_all else "or", parts)
        inside, below = self.takes(tree, within, bound), self.takes(tree, short, bound)
        if sign == "!=":
            return self._either(below, self.takes(tree, past, bound))
        if below == NEVER or inside == NEVER:
            return inside
        limits = [arg for arg in tree.args if tree.kind == "call" and _is_constant(arg)]
        if limits and len(others := [arg for arg in tree.args if arg not in limits]) == len(limits) == 1:
            return self._either(
                joined("and", [self.takes(limits[0], short, bound), self.takes(others[0], "==", bound)]),
                joined("and", [self.takes(limits[0], "==", bound), self.takes(others[0], within, bound)]),
            )
        if self.model.calculus.subtracts:
            return self.opposite(below) if inside == SURE else node(BUT, inside, below)
        if tree.kind == "big":
            reached = self._quantified("any", compare(tree.args[0], "==", bound), tree)
            return reached if inside == SURE or reached.kind != "big" else node(WITNESS, reached, inside)
        cases = []
        for place, arg in enumerate(tree.args):
            rest = [
                self.takes(other, within, bound) for other in (*tree.args[:place], *tree.args[place + 1 :])
            ]
            cases.append(joined("and", [self.takes(arg, "==", bound), *rest]))
        return joined("or", cases)

    def _ranked(self, tree: Syntax, sign: str, bound: Syntax) -> Syntax:
        """An order statistic is above a bound when enough of the values are."""
        place, *listed = tree.args
        if sign == "!=":
            return node(EITHER, self._ranked(tree, "<", bound), self._ranked(tree, ">", bound))
        if sign == "==":
            inside, above = self._ranked(tree, ">=", bound), self._ranked(tree, ">", bound)
            if above == NEVER or inside == SURE:
                return inside if above == NEVER else self._ranked(tree, "<=", bound)
            return node(BUT, inside, above) if self.model.calculus.subtracts else node(RANK, tree, bound)
        tests = [self._tested(own, sign, bound) for own in listed]
        passing = [own.args[0] if own.kind == "big" else own for own in tests]
        if set(passing) in ({NEVER}, {SURE}):
            return passing[0]
        count = node("+", *tests) if tests[1:] else tests[0]
        size = Syntax(
            "size",
            value=tuple(Syntax("tail", value=own.value) if own.kind == "big" else own for own in listed),
        )
        if place == MIDDLE:
            return compare(count, ">" if ">" in sign else ">=", node("/", size, literal(2)))
        if ">" in sign:
            return compare(count, ">=", less(NEVER if is_from_top(place) else size, place))
        return compare(count, ">=", shifted(node("+", size, place) if is_from_top(place) else place, 1))

    def _tested(self, item: Syntax, sign: str, bound: Syntax) -> Syntax:
        if item.kind != "big" or item.text != "each":
            return self._single(test := compare(item, sign, bound)) or test
        return big("sum", self.plain(compare(item.args[0], sign, bound), item.value.segment), item.value)

    def _quantified(self, reduction: str, test: Syntax, like: Syntax) -> Syntax:
        segment = like.value.segment
        test = self.plain(test, segment)
        is_settled = test == (SURE if reduction == "all" else NEVER) or (
            test.kind == "number" and segment.least
        )
        return test if is_settled else big(reduction, test, like.value)

    def plain(self, test: Syntax, segment: Segment) -> Syntax:
        """A test on each member, by the states that pass it."""
        return (
            as_test(test)
            if has_letters(test)
            else membership(EACH, passing(test, OUTER, segment.values), segment.values)
        )

    def _single(self, event: Syntax) -> Syntax | None:
        """An event on one fixed latent variable or on none, by its states."""
        places = variables(event)
        if has_letters(event) and _is_constant(event):
            return self.known.plainest(solved(event, [named("y")]))
        if len(places) > 1 or has_letters(event) or any(part.kind in ("big", "size") for part in walk(event)):
            return None
        place = next(iter(places), 0)
        assert isinstance(place, int)
        values = self.model.latents[place].values
        return membership(latent(place), passing(event, place, values), values)
