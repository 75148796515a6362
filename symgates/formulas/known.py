"""What is known of the numbers in a formula, and the plainest test that says the same as another."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from symgates.formulas.counting import integers, ranks
from symgates.formulas.counting.integers import Count, Unknowns
from symgates.formulas.counting.world import Entry
from symgates.formulas.events import joined
from symgates.formulas.laws import NEVER, SURE
from symgates.formulas.sums import form_of, is_whole, shifted
from symgates.formulas.trees import size_of
from symgates.model.gate import Model
from symgates.notation.segments import Segment
from symgates.notation.syntax import Syntax, compare, literal, named, node, walk

if TYPE_CHECKING:
    from symgates.algebra.solver import Questions

_SIGNS = ("==", "<", "<=", ">=", ">", "!=")
_STRICTER = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}  # as r < k + 1 is r <= k


class _Answers:
    """Whether a test follows from some facts. Each question is put to the solver once."""

    def __init__(self) -> None:
        self.given: dict[tuple[Syntax, ...], bool] = {}

    @cached_property
    def solver(self) -> "Questions":
        from symgates.algebra.solver import Questions

        return Questions()


@dataclass(frozen=True)
class Known:
    """The solver takes linear arithmetic as it is, and any other part as a number of which nothing is known."""

    model: Model
    facts: tuple[Syntax, ...]
    _answers: _Answers = field(default_factory=_Answers)

    @staticmethod
    def of(model: Model) -> "Known":
        values = {name: model.scope[name].value for name in sorted(model.letters)}
        facts = [
            compare(named(k), ">=", SURE) for k, own in values.items() if isinstance(own, int) and own > 0
        ]
        return Known(model, (*facts, compare(named("y"), ">=", literal(min(model.y_values)))))

    def with_segments(self, segments: Iterable[Segment]) -> "Known":
        return self.given(*(compare(size_of(own), ">=", literal(own.least)) for own in segments))

    def given(self, *facts: Syntax) -> "Known":
        return replace(self, facts=(*self.facts, *facts))

    def within(self, low: Syntax, value: Syntax, high: Syntax) -> "Known":
        return self.given(compare(low, "<=", value), compare(value, "<=", high))

    def implies(self, test: Syntax) -> bool:
        answers, key = self._answers, (test, *self.facts)
        if key not in answers.given:
            unknowns, parts = Unknowns(), dict[Syntax, Count]()
            claim, *unknowns.given = (self._value(tree, unknowns, parts) for tree in key)
            denial = integers.denied(claim)
            answers.given[key] = denial == 0 or answers.solver.is_unsatisfiable(unknowns.script(denial))
        return answers.given[key]

    def is_natural(self, tree: Syntax) -> bool:
        return is_whole(tree, self.model) and self.implies(compare(tree, ">=", NEVER))

    def plainest(self, test: Syntax) -> Syntax:
        def is_same(other: Syntax) -> bool:
            return self.implies(compare(node("not", test), "==", node("not", other)))

        return next(filter(is_same, (SURE, NEVER)), None) or shrunk(test, is_same)

    def _value(self, tree: Syntax, unknowns: Unknowns, parts: dict[Syntax, Count]) -> Count:
        def values(trees: Sequence[Syntax]) -> list[Count]:
            return [self._value(own, unknowns, parts) for own in trees]

        match tree:
            case Syntax("number"):
                value: Count = tree.value
                return value
            case Syntax("compare", args, sign) if sign in _SIGNS:
                left, right = values(args)
                return integers.compared(left, sign, right)
            case Syntax("and" | "or", args):
                return (integers.every if tree.kind == "and" else integers.some)(values(args))
            case Syntax("not", args):
                return integers.denied(*values(args))
            case Syntax("//", (top, Syntax("number", value=bottom))) if bottom > 0:
                return integers.floor(integers.quotient(values([top])[0], bottom))
            case Syntax("%", (top, Syntax("number", value=bottom) as step)) if bottom > 0:
                whole, times = values([top, node("//", top, step)])
                return integers.linear([(1, whole), (-bottom, times)])
            case Syntax("if", args):
                return integers.choice(*values(args))
            case Syntax("call", args, "max" | "min") if _is_choice(tree) and not args[3:]:
                return ranks.reduced(tree.text, list(map(Entry, values(args))))
        if list((form := form_of(tree)).items()) != [(tree, 1)]:
            return integers.linear(zip(form.values(), values(list(form)), strict=True))
        if tree not in parts:
            parts[tree] = unknowns.new() if is_whole(tree, self.model) else unknowns.fraction()
        return parts[tree]


def shrunk(tree: Syntax, is_same: Callable[[Syntax], bool], most_tries: int = 200) -> Syntax:
    """Without the parts that others make needless."""
    tries = iter(range(most_tries))
    while shorter := next((own for own, _ in zip(_shorter(tree), tries, strict=False) if is_same(own)), None):
        tree = shorter
    return tree


def _is_choice(tree: Syntax) -> bool:
    is_plain = not any(arg.kind in ("generator", "list", "items") for arg in tree.args)
    return tree.kind == "call" and tree.text in ("max", "min") and len(tree.args) > 1 and is_plain


def _shorter(tree: Syntax) -> Iterator[Syntax]:
    """Each tree that lacks one test, case, term of a maximum or number, or has one comparison for two."""
    args, is_logical = tree.args, tree.kind in ("and", "or")
    if tree.kind == "if" and args[0].kind == "compare":
        yield args[2]
        # there may be none
        if args[2].kind == "call" and any(part.text == "subsets" for part in walk(args[2])):
            yield tree._replace(args=(*args[:2], NEVER))
    if tree.kind == "compare" and tree.text in _STRICTER and abs(one := form_of(args[1]).get(SURE, 0)) == 1:
        yield from [compare(args[0], _STRICTER[tree.text], shifted(args[1], -one))] * (args[1].kind == "+")
    for place in reversed(range(len(args) * (is_logical or (tree.text == "max" and len(args) > 1)))):
        others = (*args[:place], *args[place + 1 :])
        yield tree._replace(args=others) if others[1:] else others[0]
        for twin in (own for own in args[:place] if own.kind == "compare" and own.args == args[place].args):
            for sign in _SIGNS * is_logical:
                yield joined(tree.kind, [own._replace(text=sign) if own is twin else own for own in others])
    for place, arg in enumerate(args if tree.kind != "generator" else ()):
        yield from (tree._replace(args=(*args[:place], own, *args[place + 1 :])) for own in _shorter(arg))
