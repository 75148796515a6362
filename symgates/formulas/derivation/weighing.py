"""The formula for any n, derived law by law from `combine`."""

from collections.abc import Callable, Sequence

from symgates.automaton.combination import without_ranks
from symgates.formulas import laws
from symgates.formulas.derivation.extremes import by_extremes
from symgates.formulas.derivation.logic import Logic, expanded, named_constants
from symgates.formulas.derivation.search import Synthesis
from symgates.formulas.derivation.subsets import Counter
from symgates.formulas.events import (
    BUT,
    EITHER,
    RANK,
    WITNESS,
    compilable,
    has_letters,
    is_from_top,
    is_logical,
    joined,
    negated,
    plainly,
    variables,
    with_state,
)
from symgates.formulas.known import Known
from symgates.formulas.laws import NEVER, SURE, by
from symgates.formulas.sums import arithmetic, less, shifted
from symgates.formulas.trees import Pick, Trees, membership, size_of
from symgates.notation.grounding import latent
from symgates.notation.ranks import MIDDLE
from symgates.notation.segments import NoPattern, Segment, Shape
from symgates.notation.syntax import Syntax, call, compare, literal, named, node, rewritten, walk

_SLIGHTLY = 2
_MOST_FIXED = 5  # latent variables whose states are gone through one by one


class Derivation:
    """Without a `shape`, it is for the parents at hand. Without `searches`, every step is sound by its law.

    The letter y stands for any of the values `ys`, or without them for any state at any n.
    """

    def __init__(
        self, known: Known, shape: Shape | None, searches: bool = True, ys: Sequence[int] = ()
    ) -> None:
        model = known.model
        self._model, self._shape, self._searches = model, shape, searches
        self.segments = shape.segments if shape else ()
        self.trees = Trees(model, self.segments, shape.fixed if shape else range(len(model.latents)))
        known = known.with_segments(self.segments)
        self._known = known.within(literal(min(ys)), named("y"), literal(max(ys))) if ys else known
        self._combine, self._logic = expanded(model, shape), Logic(model, self._known)

    def weight(self, y: int | None, sign: str = "==") -> Syntax:
        """Of `combine` standing in this relation to `y`, which stays a letter if it is None."""
        value = named("y") if y is None else literal(y)
        event, whole = self._logic.takes(self._combine, sign, value), compare(self._combine, sign, value)
        ways: list[Callable[[], Syntax]] = [lambda: self._weighed(event)]
        if event.kind != "compare" and _repeats(self._combine):  # its spelling must not decide the length
            ways.append(lambda: self._searched(whole))
        found = _shortest(ways)
        # too long to repeat in each case
        if y is None and event.kind == EITHER and laws.most_sets(found) > 1:
            found = _shortest([lambda: found, lambda: self._counted(whole)])
        return by(laws.LOGIC, self._stated(sign, value), found)

    def with_constants(self, tree: Syntax) -> Syntax:
        """With the value of each constant that does not stay a letter."""
        numbers = {
            name: own for name, own in self._model.scope.items() if own.kind == "number" and name != "n"
        }
        kept = {part.text for part in walk(tree) if part.kind == "for"} | named_constants(self._model)
        return rewritten(
            tree,
            lambda part: (
                numbers.get(part.text, part) if part.kind == "name" and part.text not in kept else part
            ),
        )

    def _stated(self, sign: str, value: Syntax) -> Syntax:
        assert self._model.combination is not None
        tree = self.with_constants(self._model.combination.tree)
        if is_logical(tree) and sign == "==" and value in (NEVER, SURE):
            return tree if value == SURE else negated(tree) if tree.kind == "compare" else node("not", tree)
        return compare(tree, sign, value)

    def _shown(self, event: Syntax) -> Syntax:
        def worded(part: Syntax) -> Syntax:
            if part.kind == BUT:
                return node("and", part.args[0], node("not", part.args[1]))
            return plainly(part) if part.kind in (EITHER, WITNESS, RANK) else part

        return self.trees.shown(rewritten(event, worded))

    def _weighed(self, event: Syntax) -> Syntax:
        calculus, kind, args, shown = self._model.calculus, event.kind, event.args, self._shown(event)
        places = variables(event)
        if kind == "number":
            return event
        if not places:
            return arithmetic(shown, self._model)
        if kind == "and" and len(parts := _independent(args)) > 1:
            return by(laws.INDEPENDENCE, shown, laws.product(list(map(self._weighed, parts))))
        if len(places) == 1 and not any(isinstance(own, Segment) for own in places):
            return call("P", shown)
        if kind == "big" and event.text == "all":
            return self.trees.every(event.value.segment, args[0])
        if kind == BUT:
            return by(laws.COMPLEMENT, shown, laws.difference(*map(self._weighed, args)))
        if kind == EITHER or (kind == "or" and calculus.overlaps):
            return by(laws.CASES, shown, laws.total(list(map(self._weighed, args)), calculus))
        if kind in ("or", "big") and calculus.subtracts:
            return by(
                laws.COMPLEMENT, shown, laws.difference(SURE, self._weighed(self._logic.opposite(event)))
            )
        if kind in ("big", WITNESS):
            some, every = (event, None) if kind == "big" else args
            rests = {some.value.segment: every.args[0]} if every else {}
            return self.trees.chosen(laws.CASES, [Pick(some.value.segment, some.args[0])], rests, event=shown)
        if kind == RANK and len(args[0].args) == 2:
            return self._ranked(args[0], args[1], shown)
        event = plainly(event)
        return _shortest(
            [
                lambda: self._counted(event),
                lambda: by_extremes(event, self.trees, self._known),
                lambda: by(laws.LOGIC, shown, self._searched(event)),
            ]
        )

    def _ranked(self, ranked: Syntax, value: Syntax, shown: Syntax) -> Syntax:
        """One cause has the value, as many as come before it are no higher, and the others are no lower."""
        place, listed = ranked.args
        segment, signs = listed.value.segment, ["==", "<=", ">="]
        if place == MIDDLE:
            place = node("//", shifted(size_of(segment), -1), literal(2))
        elif is_from_top(place):
            place, signs = less(literal(-1), place), ["==", ">=", "<="]
        own, before, after = (
            self._logic.plain(compare(listed.args[0], sign, value), segment) for sign in signs
        )
        picks = [
            Pick(segment, own),
            Pick(segment, before, None if place == SURE else self.trees.shown(place)),
        ]
        return self.trees.chosen(laws.WITNESSES, picks[: 1 + (place != NEVER)], {segment: after}, event=shown)

    def _searched(self, event: Syntax) -> Syntax:
        is_plain = not any(isinstance(own, Segment) for own in variables(event))
        if has_letters(event) or not (self._searches or is_plain):
            raise NoPattern("")
        return Synthesis(self._model, self._shape, self.trees).weight(event)

    def _simplified(self, part: Syntax) -> Syntax:
        """A test on a maximum or a minimum, as one on every or some cause."""
        is_extreme = (
            part.kind == "compare" and part.args[0].text in ("max", "min") and not part.text.endswith("in")
        )
        return plainly(self._logic.truth(part)) if is_extreme else part

    def _counted(self, event: Syntax) -> Syntax:
        """By the states of each fixed latent variable in turn, and then by the sets of causes."""
        fixed = sorted(place for place in variables(event) if isinstance(place, int))
        if not fixed and self._shape:
            simple = event._replace(args=tuple(rewritten(arg, self._simplified) for arg in event.args))
            counts = without_ranks(compilable(simple), self._shape)
            return Counter(self.trees, self._known).weight(counts, self._shown(event))
        if len(fixed) > _MOST_FIXED:
            raise NoPattern("it counts too many leaks and listed parents together")
        values, rests = self._model.latents[fixed[0]].values, dict[Syntax, set[int]]()
        for z, value in enumerate(values):
            rest = with_state(event, fixed[0], value)
            rests.setdefault(self._logic.truth(rest), set()).add(z)
        cases = [
            joined("and", [membership(latent(fixed[0]), frozenset(own), values), rest])
            for rest, own in rests.items()
        ]
        total = laws.total(list(map(self._weighed, cases)), self._model.calculus)
        return by(laws.CASES, self._shown(event), total)


def _shortest(ways: Sequence[Callable[[], Syntax]]) -> Syntax:
    """A later one has to be more than slightly shorter. If no way leads there, the first says why."""
    found, failures = [], []
    for way in ways:
        try:
            found.append(way())
        except NoPattern as failure:
            failures.append(failure)
    if not found:
        raise failures[0]
    best = min(enumerate(found), key=lambda pair: laws.length(pair[1]) + _SLIGHTLY * bool(pair[0]))[1]
    return min((own for own in found if laws.finished(own) == laws.finished(best)), key=_proof_length)


def _proof_length(weight: Syntax) -> int:
    return sum(laws.length(step.expression) for step in laws.chain(weight))


def _repeats(tree: Syntax) -> bool:
    """Whether two parts of it share a latent variable."""
    parts = [variables(arg) for arg in tree.args] * (tree.kind not in ("big", "rank"))
    return sum(map(len, parts)) > len(variables(tree)) or any(map(_repeats, tree.args[: len(parts)]))


def _independent(events: Sequence[Syntax]) -> list[Syntax]:
    """A conjunction in parts that share no latent variable."""
    parts: list[list[Syntax]] = []
    for event in events:
        linked = [part for part in parts if any(variables(event) & variables(own) for own in part)]
        place = parts.index(linked[0]) if linked else len(parts)
        parts = [part for part in parts if part not in linked]
        parts.insert(place, [*(own for part in linked for own in part), event])
    return [
        joined("and", part)
        for part in sorted(
            parts, key=lambda own: any(isinstance(each, Segment) for each in variables(own[0]))
        )
    ]
