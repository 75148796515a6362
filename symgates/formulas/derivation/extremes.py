"""An event on the lowest and the highest ζ alone, such as their spread: one case for each pair of levels."""

from symgates.formulas import laws
from symgates.formulas.events import joined, variables
from symgates.formulas.known import Known
from symgates.formulas.laws import NEVER, SURE, by
from symgates.formulas.sizes import ranged
from symgates.formulas.sums import arithmetic, form_of, less, sum_of
from symgates.formulas.trees import EACH, Pick, Trees, only, over
from symgates.notation.segments import Loop, NoPattern, Segment, big, has_big, substituted
from symgates.notation.syntax import Syntax, compare, literal, node, rewritten


def by_extremes(event: Syntax, trees: Trees, known: Known) -> Syntax:
    segment, *others = variables(event)
    if others or not isinstance(segment, Segment) or not segment.least:
        raise NoPattern("")
    (low, gap), top, model = trees.levels[:2], literal(len(segment.values) - 1), known.model
    lowest, highest = (big(name, EACH, Loop(segment)) for name in ("min", "max"))
    test = substituted(event, {lowest: low, highest: node("+", low, gap)})
    if has_big(test) or variables(test) or segment.values != tuple(range(len(segment.values))):
        raise NoPattern("")
    inside, cases = known.within(NEVER, gap, top).within(NEVER, low, less(top, gap)), []
    for width in (compare(gap, "==", NEVER), compare(gap, ">=", SURE)):
        values, loops, tests = ranged(
            joined("and", [width, trees.shown(test)]), {gap: top, low: less(top, gap)}, known, inside
        )
        if NEVER in tests:
            continue
        first, last = values[low], _collected(node("+", values[low], values[gap]))
        reached = joined("and", [compare(lowest, "==", first), compare(highest, "==", last)])
        weight = _between(segment, first, last, trees.shown(reached), trees, model.calculus.overlaps)
        tests = [arithmetic(rewritten(own, _collected), model) for own in tests]
        if loops:
            cases.append(over(model.calculus.plus, weight, *loops, *only(*tests)))
        else:
            cases.append(laws.product([*tests, weight]))
    return by(laws.CASES, trees.shown(event), laws.total(cases, model.calculus))


def _collected(tree: Syntax) -> Syntax:
    return sum_of(form_of(tree)) if tree.kind == "+" else tree


def _between(
    segment: Segment, low: Syntax, high: Syntax, event: Syntax, trees: Trees, overlaps: bool
) -> Syntax:
    """The weight of `event`, which is that these are the lowest and the highest ζ."""

    def inside(first: str = "<=", last: str = "<=") -> Syntax:
        return node("and", compare(low, first, EACH), compare(EACH, last, high))

    if low == high:
        return trees.every(segment, compare(EACH, "==", low))
    if overlaps:
        picks = [Pick(segment, compare(EACH, "==", level)) for level in (low, high)]
        return trees.chosen(laws.WITNESSES, picks, {segment: inside()}, event=event)
    whole, above, below, both = (trees.every(segment, inside(a, b)) for b in ("<=", "<") for a in ("<=", "<"))
    return by(
        laws.INCLUSION,
        event,
        node("+", whole, node("neg", above), node("neg", below), *[both] * (less(high, low) != SURE)),
    )
