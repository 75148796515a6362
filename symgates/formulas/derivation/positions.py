"""A part of `combine` that tells the parents apart, as a weighted vote does, in terms of sets of them."""

from collections.abc import Sequence

from symgates.formulas import laws
from symgates.formulas.spelling import mentions
from symgates.formulas.sums import sum_of
from symgates.formulas.trees import Pick, indices, list_length, loop, over
from symgates.model.gate import Model
from symgates.notation.grounding import meaning_of, scope_name
from symgates.notation.segments import NoPattern, Segment
from symgates.notation.syntax import Syntax, call, compare, named, node, rewritten, walk

MOVING = "it picks parents by positions that move with n"


def by_sets(tree: Syntax, picks: Sequence[Pick], index: Syntax, model: Model) -> Syntax:
    """There is a pick for each state of ζ but the lowest, so the set that i is in tells ζ[i]."""
    segment = picks[0].segment
    lowest, *values = segment.values
    steps = {pick.variable: value - lowest for pick, value in zip(picks, values, strict=True)}
    taken = {own.text for pick in picks for own in (pick.variable, pick.size) if own}
    sources = [part.args[0] for part in walk(tree) if part.kind == "for"]
    starts = [
        arg
        for own in sources
        for arg in (own.args[::2] * (len(own.args) > 1) if own.text == "range" else [own])
    ]

    def restated(part: Syntax) -> Syntax:
        if not lowest and (weighted := _weighted(part, segment)):
            return sum_of(
                {over("sum", weighted[0], loop(weighted[1], each)): by for each, by in steps.items()}
            )
        if part in (indices(segment), list_length(segment)):
            return part
        if part.kind == "slice" and part.text == segment.name == "ζ" and not mentions(tree, index.text):
            members = loop(index, part._replace(text="parents"))
            return node("generator", restated(node("index", index, text="ζ")), members)
        if part.kind == "index" and part.text == segment.name:
            place = restated(part.args[0])
            if any(_may_be_negative(own, model) for own in (place, *starts)):  # it would count from the end
                is_fixed = place.kind == "neg" and place.args[0].kind == "number" and place.args[0].value
                place = (
                    node("+", list_length(segment), place)
                    if is_fixed
                    else node("%", place, list_length(segment))
                )
            return sum_of(
                {laws.SURE: lowest} | {compare(place, "in", each): by for each, by in steps.items()}
            )
        meaning = meaning_of(part.text, model.scope) if part.kind in ("name", "slice", "index") else None
        if (meaning and any(own.kind == "latent" for own in walk(meaning))) or part.text in taken:
            raise NoPattern(MOVING)
        return part._replace(args=tuple(map(restated, part.args)))

    return restated(
        rewritten(tree, lambda part: part._replace(text="ζ") if scope_name(part.text) == "ζ" else part)
    )


def _may_be_negative(tree: Syntax, model: Model) -> bool:
    parts = [
        own
        for part in walk(tree)
        for own in (part, *walk(model.scope.get(part.text, part._replace(args=()))))
    ]
    return any(part.kind == "neg" or (part.kind == "number" and part.value < 0) for part in parts)


def _weighted(tree: Syntax, segment: Segment) -> tuple[Syntax, Syntax] | None:
    """The weight and the index, if it is the sum over all parents of a weight times ζ[i]."""
    match tree:
        case Syntax("call", (Syntax("generator", (item, Syntax("for", (source,), name), *filters)),), "sum"):
            own, factors = (
                node("index", named(name), text=segment.name),
                list(item.args if item.kind == "*" else [item]),
            )
            if segment.values == (0, 1) and filters in (
                [node("filter", test)] for test in (own, compare(own, "==", laws.SURE))
            ):
                factors, filters = [*factors, own], []
            weight = laws.product([factor for factor in factors if factor != own])
            is_plain = not any(part.text == segment.name for part in walk(weight))
            everyone = (indices(segment), call("range", list_length(segment)))
            if source in everyone and not filters and factors.count(own) == 1 and is_plain:
                return weight, named(name)
    return None
