"""Events on the latent variables, as `combine` states them while n stays open."""

from collections.abc import Sequence

from symgates.automaton.compile import compile_function
from symgates.formulas.laws import NEVER, SURE
from symgates.formulas.trees import States
from symgates.notation.grounding import folded, latent, latents_in
from symgates.notation.segments import (
    Segment,
    big,
    substituted,
)
from symgates.notation.syntax import Kind, Syntax, compare, literal, node, rewritten, walk

OPPOSITES = {"==": "!=", "<": ">=", ">": "<=", "any": "all"}
OPPOSITES |= {second: first for first, second in OPPOSITES.items()}

# Kinds of event besides those of the notation.
EITHER: Kind = "either"  # its two arguments exclude each other
BUT: Kind = "but"  # the first argument and not the second, which implies it
WITNESS: Kind = "witness"  # in a segment, the first "big" test holds of some member, and the second of all
RANK: Kind = "order statistic"  # the first argument, an order statistic, is the second


def variables(tree: Syntax) -> set[Segment | int]:
    """The segments and the fixed latent variables that it depends on."""
    found: set[Segment | int] = {place for place in latents_in(tree) if place >= 0}
    found |= {part.value.segment for part in walk(tree) if part.kind == "big"}
    return found | {part.value[1] for part in walk(tree) if part.kind == "placed"}


def has_letters(tree: Syntax) -> bool:
    return any(part.kind in ("name", "placed") for part in walk(tree))


def is_logical(tree: Syntax) -> bool:
    is_quantified = tree.kind in ("big", "call") and tree.text in ("any", "all")
    return is_quantified or tree.kind in ("and", "or", "not", "compare")


def with_state(tree: Syntax, place: int, value: int) -> Syntax:
    """Once a fixed latent variable is known, with what is then constant worked out."""

    def known(part: Syntax) -> Syntax:
        is_constant = part.kind in ("compare", "+", "neg", "not", "*") and all(
            own.kind == "number" for own in part.args
        )
        return folded(part.kind, list(part.args), part.text) if is_constant else part

    return rewritten(substituted(compilable(tree), {latent(place): literal(value)}), known)


def is_from_top(place: Syntax) -> bool:
    """Whether a place in a sorted list counts from its end."""
    return place.kind == "neg" or (place.kind == "number" and place.value < 0)


def joined(kind: Kind, events: Sequence[Syntax]) -> Syntax:
    """`and` or `or`, flat and without what is settled."""
    unit, zero = (SURE, NEVER) if kind == "and" else (NEVER, SURE)
    parts = [
        own for event in events for own in (event.args if event.kind == kind else [event]) if own != unit
    ]
    parts = list(dict.fromkeys(parts))
    return zero if zero in parts else node(kind, *parts) if parts[1:] else parts[0] if parts else unit


def conjuncts(test: Syntax) -> list[Syntax]:
    return list(test.args) if test.kind == "and" else [test] * (test != SURE)


def plainly(event: Syntax) -> Syntax:
    """The event in the kinds of node that `combine` has."""
    if event.kind == RANK:
        return compare(event.args[0], "==", event.args[1])
    args = list(map(plainly, event.args))
    if event.kind == BUT:
        return joined("and", [args[0], negated(args[1])])
    if event.kind in (EITHER, WITNESS):
        return joined("or" if event.kind == EITHER else "and", args)
    return event._replace(args=tuple(args))


def negated(event: Syntax) -> Syntax:
    if event.kind == "number":
        return literal(int(not event.value))
    if event.kind == "not":
        return event.args[0]
    if event.kind in ("and", "or"):
        return joined("or" if event.kind == "and" else "and", list(map(negated, event.args)))
    if event.kind == "big" and is_logical(event):
        return big(OPPOSITES[event.text], negated(event.args[0]), event.value)
    if event.kind == "compare":
        return event._replace(
            text=OPPOSITES.get(event.text) or ("in" if event.text == "not in" else "not in")
        )
    return negated(plainly(event)) if event.kind in (EITHER, BUT, WITNESS, RANK) else node("not", event)


def as_test(tree: Syntax) -> Syntax:
    """One node, without a comparison that only asks whether a test holds, or a denied one."""
    match tree:
        case Syntax("not", (Syntax("compare") as test,)):
            return negated(test)
        case Syntax("compare", (test, Syntax("number", value=0 | 1 as truth)), "==" | "!=") if is_logical(
            test
        ):
            return test if (tree.text == "==") == truth else negated(test)
    return tree


def passing(test: Syntax, place: int, values: Sequence[int]) -> States:
    """The states of one latent variable in which `test` holds."""
    function = compile_function(compilable(test), {place: values}, [place])
    return frozenset(z for z in range(len(values)) if function.at({place: z}))


def compilable(tree: Syntax) -> Syntax:
    """With `in` written out, as the compiler takes it."""

    def written(part: Syntax) -> Syntax:
        if part.kind != "compare" or not part.text.endswith("in"):
            return part
        found = node("or", *(compare(part.args[0], "==", option) for option in part.args[1].args))
        return found if part.text == "in" else node("not", found)

    return rewritten(tree, written)
