"""The laws of count and of witnesses: an event by the sets of causes that are in each kind of state."""

from collections.abc import Mapping, Sequence

from symgates.algebra.terms import Rational
from symgates.automaton.combination import items_of
from symgates.formulas import laws
from symgates.formulas.derivation.patterns import alike
from symgates.formulas.derivation.positions import by_sets
from symgates.formulas.events import as_test, compilable, has_letters, negated, variables
from symgates.formulas.known import Known
from symgates.formulas.sizes import at_least_size, keeps, ranged, solved
from symgates.formulas.sums import arithmetic, form_of, less, sum_of
from symgates.formulas.trees import EACH, Pick, Trees, membership, only, size_of, with_part
from symgates.notation.segments import NoPattern, Segment
from symgates.notation.syntax import Syntax, compare, literal, node, rewritten, walk

_MOST_SETS = 4


def _may_be_empty(tree: Syntax) -> bool:
    """Whether a group stands beside rivals in a maximum or a minimum, to which it gives way if it is empty."""
    runs = [arg.value.segment for arg in tree.args if (arg.kind, arg.text) == ("big", tree.text)]
    return tree.kind == "call" and not all(segment.least for segment in runs)


class Counter:
    """Weighs an event on segments alone."""

    def __init__(self, trees: Trees, known: Known) -> None:
        self._model, self._trees, self._known = known.model, trees, known

    def weight(self, event: Syntax, shown: Syntax) -> Syntax:
        trees, picks, rests, counts = self._trees, list[Pick](), {}, dict[Syntax, Syntax]()
        if any(map(_may_be_empty, walk(event))):
            raise NoPattern("it takes a maximum or a minimum over a group that may be empty")
        placed = {part.value[1] for part in walk(event) if part.kind == "placed"}
        segments = sorted(
            (own for own in variables(event) if isinstance(own, Segment)), key=lambda own: own.place
        )
        known = self._known
        for segment in segments:
            bigs = list(
                dict.fromkeys(
                    own for own in walk(event) if own.kind == "big" and own.value.segment == segment
                )
            )
            (rests[segment], *tests), items = self._classes(segment, bigs, segment in placed)
            if len(picks) + len(tests) > _MOST_SETS:
                raise NoPattern("it tells too many kinds of state apart")
            sizes = trees.sizes[len(picks) : len(picks) + len(tests)]
            picks += map(Pick, [segment] * len(tests), tests, sizes, trees.sets[len(picks) :])
            rest = node("+", size_of(segment), *(node("neg", size) for size in sizes))
            counts |= {own: _reduced(own.text, items[own], [rest, *sizes]) for own in bigs}
            known = known.given(*(compare(own, ">=", laws.NEVER) for own in (rest, *sizes)))
        test = trees.shown(rewritten(event, lambda part: self._restated(part, counts, picks)))
        test, law = known.plainest(solved(test, trees.sizes[: len(picks)])), laws.COUNT
        if test.kind == "number" or not picks:
            return arithmetic(test, self._model)
        if self._model.calculus.overlaps and not placed:
            test = _witnessed(test, picks, rests, known)
            law = laws.WITNESSES if laws.SURE in rests.values() else law
        tops = {pick.size: size_of(pick.segment) for pick in picks if pick.size}
        values, loops, tests = ranged(test, tops, self._known, known)
        picks = [pick._replace(size=values[size]) for pick, size in zip(picks, tops, strict=True)]
        tests = [arithmetic(own, self._model) for own in tests]
        if placed:  # and so the tests name each set
            return trees.chosen(law, picks, rests, loops, only(*tests), shown)
        picks = [own for own in picks if own.size != laws.NEVER]
        if loops:
            return trees.chosen(law, picks, rests, [*loops, *only(*tests)], event=shown)
        if len(picks) == 1 and picks[0].size == size_of(picks[0].segment):  # the set is everyone
            rests[picks[0].segment], picks = picks[0].test, []
        picks = [Pick(own.segment, own.test) if own.size == laws.SURE else own for own in picks]
        return laws.product([*tests, trees.chosen(law, picks, rests, event=None if tests else shown)])

    def _classes(
        self, segment: Segment, bigs: Sequence[Syntax], is_placed: bool
    ) -> tuple[list[Syntax], dict[Syntax, list[Rational]]]:
        """A test for each kind of state, first the one that adds nothing, and what each operator takes from it."""
        if len(bigs) == 1 and bigs[0].args[0].kind == "compare" and has_letters(bigs[0]):
            return [negated(bigs[0].args[0]), bigs[0].args[0]], {bigs[0]: [0, 1]}
        if any(map(has_letters, bigs)):
            raise NoPattern("what it takes from one parent depends on a letter")
        items, states = {own: items_of(compilable(own)) for own in bigs}, range(len(segment.values))
        classes = alike([(z if is_placed else 0, *(own[z] for own in items.values())) for z in states])
        idle = next(
            (own for own in classes if not any(each[min(own)] for each in items.values())), classes[0]
        )
        others = [own for own in classes if own != idle]
        if any(min(own) < 0 for own in items.values()):  # pushes up come before pushes down
            others.reverse()
        ordered = [classes[0], *classes[1:]] if is_placed else [idle, *others]
        tests = [membership(EACH, own, segment.values) for own in ordered]
        return tests, {own: [each[min(states)] for states in ordered] for own, each in items.items()}

    def _restated(self, part: Syntax, counts: Mapping[Syntax, Syntax], picks: Sequence[Pick]) -> Syntax:
        if part.kind == "placed":
            tree, segment = part.value
            own = [pick for pick in picks if pick.segment == segment]
            return by_sets(tree, own, self._trees.indices[0], self._model)
        return counts[part] if part.kind == "big" else as_test(part)


def _witnessed(test: Syntax, picks: list[Pick], rests: dict[Segment, Syntax], known: Known) -> Syntax:
    """Under max, where more causes of a kind do no harm, pick some of them and leave the others free."""
    sizes = [pick.size for pick in picks if pick.size]
    for place, (pick, size) in enumerate(zip(picks, sizes, strict=True)):
        segment, top = pick.segment, size_of(pick.segment)
        if sum(own.segment == segment for own in picks) > 1:
            continue
        if not keeps(test, size, 1, top, known):
            if not keeps(test, size, -1, top, known):
                continue
            picks[place], test = pick._replace(test=rests[segment]), with_part(test, size, less(top, size))
        rests[segment], test = laws.SURE, at_least_size(test, size, sizes, known)
    return test


def _reduced(reduction: str, items: Sequence[Rational], sizes: Sequence[Syntax]) -> Syntax:
    """The value of a big operator, from how many causes give it each item."""

    def count(chosen: Sequence[object]) -> Syntax:
        return sum_of(
            form_of(node("+", laws.NEVER, *(size for size, own in zip(sizes, chosen, strict=True) if own)))
        )

    if reduction == "sum":
        scaled = (node("*", literal(item), size) for item, size in zip(items, sizes, strict=True))
        return sum_of(form_of(node("+", *scaled)))
    if reduction == "any":
        return compare(count(items), ">", laws.NEVER)
    if reduction == "all" or (reduction in ("prod", "mul") and set(items) <= {0, 1}):
        return compare(count([not item for item in items]), "==", laws.NEVER)
    if reduction not in ("max", "min"):
        powers = [
            node("**", literal(item), size) for item, size in zip(items, sizes, strict=True) if item != 1
        ]
        return laws.product(powers)
    first, *others = sorted(set(items), reverse=reduction == "min")
    value = literal(first)
    for level in others:
        value = node(
            "if", compare(count([item == level for item in items]), ">", laws.NEVER), literal(level), value
        )
    return value
