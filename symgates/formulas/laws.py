"""A derivation: the weight of an event, the law that takes it apart, and the weights that this leaves."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from symgates.algebra.calculi import Calculus
from symgates.notation.syntax import Kind, Syntax, call, literal, node, rewritten, walk
from symgates.notation.writing import write

DEFINITION, LOGIC, INDEPENDENCE, CASES, COMPLEMENT = (
    "definition",
    "logic",
    "independence",
    "cases",
    "complement",
)
COUNT, WITNESSES, PARITY, INCLUSION = "count", "witnesses", "parity", "inclusion and exclusion"
THRESHOLD = "threshold"

NEVER, SURE = literal(0), literal(1)

_MOST_STEPS = 5


class Step(NamedTuple):
    expression: Syntax
    law: str


@dataclass(frozen=True, eq=False)
class Law:
    """By the law `name`, the weight of `event` is `result`. An event with no short wording is None."""

    event: Syntax | None
    name: str
    result: Syntax


def by(name: str, event: Syntax | None, result: Syntax) -> Syntax:
    """The weight of `event`, as a node that remembers how it is found."""
    return result if result.kind == "number" else Syntax("weight", value=Law(event, name, result))


def event_of(weight: Syntax) -> Syntax | None:
    if weight.kind == "weight":
        law: Law = weight.value
        return law.event
    return weight.args[0] if (weight.kind, weight.text) == ("call", "P") else None


def conjoined(kind: Kind, events: Iterable[Syntax | None]) -> Syntax | None:
    """`and` or `or` of events, if they all have a wording."""
    parts: list[Syntax] = []
    for event in events:
        if event is None:
            return None
        parts += event.args if event.kind == kind else [event]
    return node(kind, *parts) if parts[1:] else parts[0]


def product(factors: Sequence[Syntax]) -> Syntax:
    factors = [
        own for factor in factors for own in (factor.args if factor.kind == "*" else [factor]) if own != SURE
    ]
    return (
        NEVER if NEVER in factors else node("*", *factors) if factors[1:] else factors[0] if factors else SURE
    )


def total(addends: Sequence[Syntax], calculus: Calculus) -> Syntax:
    """⊕."""
    addends = [addend for addend in addends if addend != NEVER]
    if calculus.overlaps and SURE in addends:
        return SURE
    if len(addends) < 2:
        return addends[0] if addends else NEVER
    return call(calculus.plus, *addends) if calculus.overlaps else node("+", *addends)


def difference(whole: Syntax, part: Syntax) -> Syntax:
    return whole if part == NEVER else NEVER if whole == part else node("+", whole, node("neg", part))


def is_complement(tree: Syntax) -> bool:
    return tree.kind == "+" and [arg.kind for arg in tree.args[1:]] == ["neg"] and tree.args[0] == SURE


def _flat(tree: Syntax) -> Syntax:
    if tree.kind == "*":
        return product(tree.args)
    if is_complement(tree) and is_complement(taken := tree.args[1].args[0]):
        return taken.args[1].args[0]
    is_max = (tree.kind, tree.text) == ("call", "max") and tree.args[1:]
    inner = [
        arg.args if (arg.kind, arg.text) == ("call", "max") and arg.args[1:] else [arg] for arg in tree.args
    ]
    return call("max", *(own for args in inner for own in args)) if is_max else tree


def finished(tree: Syntax) -> Syntax:
    """The formula, once every law has been applied."""
    return rewritten(tree, lambda part: finished(part.value.result) if part.kind == "weight" else _flat(part))


def length(tree: Syntax) -> int:
    """How much there is to read in the formula: `range`, `for` and the like are set small, or not at all."""
    parts = walk(finished(tree))
    signs = sum(part.kind in ("call", "compare", "number", "neg", "if") for part in parts)
    sums = [part.args[0] for part in parts if part.text == "sum"]
    return signs + sum(any(map(is_over_sets, own.args)) for own in sums)  # which is dear to compute too


def is_over_sets(clause: Syntax) -> bool:
    return clause.kind == "for" and clause.args[0].text == "subsets"


def most_sets(tree: Syntax) -> int:
    """The most sets that one sum or maximum of the formula runs over."""
    loops = (part.args[1:] for part in walk(finished(tree)) if part.kind == "generator")
    return max((sum(map(is_over_sets, clauses)) for clauses in loops), default=0)


def chain(weight: Syntax) -> list[Step]:
    """From the weight of an event to its formula. Each step applies their laws to the outermost weights left."""
    steps: list[Step] = []
    names: dict[str, None] = {}
    while laws := [part.value for part in walk(weight) if part.kind == "weight"]:
        # The last step is the one that leaves weights of single causes, so other laws go first.
        due = [law for law in laws if law.event is None] or [law for law in laws if not _is_last(law)] or laws
        names |= dict.fromkeys(law.name for law in due if law.name)
        weight = _applied(weight, due)
        if all(part.value.event for part in walk(weight) if part.kind == "weight") and names:
            steps.append(Step(rewritten(weight, _shown), ", ".join(names)))
            names = {}
    return shortened(steps)


def _applied(weight: Syntax, laws: Sequence[Law]) -> Syntax:
    return rewritten(
        weight, lambda part: part.value.result if part.kind == "weight" and part.value in laws else part
    )


def _is_last(law: Law) -> bool:
    return law.name == INDEPENDENCE and not any(part.kind == "weight" for part in walk(law.result))


def _shown(tree: Syntax) -> Syntax:
    return call("P", tree.value.event) if tree.kind == "weight" else _flat(tree)


def laws_of(steps: Iterable[Step]) -> list[str]:
    return list(dict.fromkeys(law for step in steps for law in step.law.split(", ")))


def shortened(steps: list[Step]) -> list[Step]:
    """A step that says nothing goes. So does one that the next law only continues, and then the longest."""
    kept: list[Step] = []
    for step in steps:
        if kept and write(step.expression) == write(kept[-1].expression):
            continue
        if kept and set(laws_of([step])) <= set(laws_of(kept[-1:])):
            step = step._replace(law=kept.pop().law)
        kept.append(step)
    while len(kept) > _MOST_STEPS:
        place = max(range(1, len(kept) - 1), key=lambda k: len(walk(kept[k].expression)))
        laws = laws_of(kept[place : place + 2])
        kept[place : place + 2] = [Step(kept[place + 1].expression, ", ".join(laws))]
    return kept
