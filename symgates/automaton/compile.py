"""The combination function f, compiled once to a decision diagram."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from symgates import limits
from symgates.algebra.terms import Rational
from symgates.automaton.diagram import Diagrams, Node, Operator, nodes_of
from symgates.automaton.function import Function
from symgates.errors import InputError, LimitError
from symgates.notation.grounding import OPERATIONS, addends
from symgates.notation.syntax import Syntax, literal, node

MIRRORED = str.maketrans("<>", "><")


def compile_function(tree: Syntax, values: Mapping[int, Sequence[int]], order: Sequence[int]) -> Function:
    """The diagram of a grounded expression. `values` has the numbers of each latent variable's states.

    One `order` for every spelling of f gives one text. Only where that blows up does the order of
    appearance take over, as it keeps together the variables that f combines first.
    """
    appearance = list(dict.fromkeys([*latents_in(tree), *order]))
    attempts = [(order, limits.DIAGRAM_NODES)]
    if appearance != list(order):
        attempts = [(order, 5_000 + 30 * len(order)), (appearance, limits.DIAGRAM_NODES), *attempts]
    for attempt, (layers, budget) in enumerate(attempts, 1):
        diagrams = Diagrams(layers, budget)
        try:
            root = build_function(tree, values, diagrams)
            break
        except LimitError:
            if attempt == len(attempts):
                raise
    diagrams.budget = len(diagrams) + 4 * limits.DIAGRAM_NODES  # for the events that derivations build
    diagrams.forget()
    return Function(diagrams, root, {latent: len(values[latent]) for latent in diagrams.order})


def build_function(tree: Syntax, values: Mapping[int, Sequence[int]], diagrams: Diagrams) -> Node:
    return _Compiler(diagrams, values).build(tree)


def latents_in(tree: Syntax) -> list[int]:
    """The latent variables of a grounded expression, in order of appearance."""
    found: dict[int, None] = {}
    pending = [tree]
    while pending:
        current = pending.pop()
        if current.kind == "latent":
            found[current.value] = None
        pending += reversed(current.args)
    return list(found)


@cache
def _strict(name: str, then: str = "", constant: Rational = 0) -> Operator:
    """An operation, optionally followed by another with a constant, that passes on a division by 0."""
    first, second = OPERATIONS[name], OPERATIONS.get(then)

    def operator(a: Any, b: Any) -> Any:
        value = None if a is None or b is None else first(a, b)
        return value if second is None or value is None else second(value, constant)

    return operator


def _and(a: Any, b: Any) -> Any:
    return b if a else a


def _or(a: Any, b: Any) -> Any:
    return b if a == 0 else a


def _when(test: Any, value: Any) -> Any:
    return value if test else test


class _Compiler:
    """Sums are accumulators that forget what cannot matter: they saturate at a bound, or wrap at a modulus."""

    def __init__(self, diagrams: Diagrams, values: Mapping[int, Sequence[int]]) -> None:
        self._diagrams = diagrams
        self._values = values
        self._levels = {latent: level for level, latent in enumerate(diagrams.order)}
        self._may_fail = False

    def build(self, tree: Syntax) -> Node:
        diagrams, kind, args = self._diagrams, tree.kind, tree.args
        name = tree.text if kind == "call" else "*" if kind in ("·", "juxtaposed") else kind
        if kind == "number":
            return diagrams.leaf(tree.value)
        if kind == "latent":
            return diagrams.node(
                self._levels[tree.value], [diagrams.leaf(it) for it in self._values[tree.value]]
            )
        if kind == "compare":
            return self._compare(node("+", args[0], node("neg", args[1])), tree.text)
        if kind in ("and", "or"):
            return self._reduce(_and if kind == "and" else _or, [self._compare(arg, "!=") for arg in args])
        if kind == "not":
            return self._compare(args[0], "==")
        if kind == "if":
            then = diagrams.apply(_when, self._compare(args[0], "!="), self.build(args[1]))
            otherwise = diagrams.apply(_when, self._compare(args[0], "=="), self.build(args[2]))
            return diagrams.apply(_strict("+"), then, otherwise)
        if kind == "neg":
            return self._with("*", self.build(args[0]), -1)
        if name == "abs":
            return diagrams.map(lambda value: value and abs(value), self.build(args[0]))
        if kind == "**" and args[1].kind == "number" and args[1].value in range(9):
            return self.build(node("*", literal(1), *[args[0]] * args[1].value))
        if kind == "%" and args[1].kind == "number" and args[1].value > 0:
            wrap = _strict("+", "%", args[1].value)
            return self._reduce(wrap, [*self._addends(args[0]), diagrams.false])
        if name == "min" and len(args) == 2 and "number" in (args[0].kind, args[1].kind):
            total, ceiling = sorted(args, key=lambda arg: arg.kind == "number")
            return self._saturated(self._addends(total), ceiling.value)
        if kind in ("name", "group"):
            raise InputError(f'the index "{(args or [tree])[0].text}" is unbound. Bind it with "for".')
        if name not in OPERATIONS:
            raise InputError(_refusal(name))
        self._may_fail |= name in ("/", "//", "%")
        parts = [self.build(arg) for arg in args]
        if name in ("/", "//", "%"):
            return diagrams.apply(_strict(name), *parts)
        return self._reduce(_strict(name), parts)

    def _reduce(self, operator: Operator, parts: list[Node]) -> Node:
        """From the last layer up, so that each step adds one layer to results already at hand."""
        if not (self._may_fail and operator in (_and, _or)):  # there, the order guards a division
            parts = sorted(parts, key=lambda part: part.level)
        result = parts[-1]
        for part in reversed(parts[:-1]):
            result = self._diagrams.apply(operator, part, result)
        return result

    def _with(self, name: str, part: Node, constant: Rational) -> Node:
        return self._diagrams.apply(_strict(name), part, self._diagrams.leaf(constant))

    def _addends(self, tree: Syntax) -> list[Node]:
        parts = [(self.build(part), scale) for part, scale in addends(tree)]
        return [part if scale == 1 else self._with("*", part, scale) for part, scale in parts]

    def _compare(self, difference: Syntax, relation: str) -> Node:
        """Compare with 0, counting from whichever end of the range is nearer."""
        if difference.kind in ("and", "or", "not", "compare") and relation == "!=":
            return self.build(difference)
        parts = self._addends(difference)
        if len(parts) > 1 and sum(sum(_range(part)) for part in parts) < 0:
            parts, relation = [self._with("*", part, -1) for part in parts], relation.translate(MIRRORED)
        return self._with(relation, parts[0] if len(parts) == 1 else self._saturated(parts, 1), 0)

    def _saturated(self, parts: list[Node], ceiling: Rational) -> Node:
        """min(Σ parts, ceiling). Parts are shifted to start at 0, so a total at its cap stays there."""
        floors = [_range(part)[0] for part in parts]
        shifted = [
            self._with("+", part, -floor) if floor else part
            for part, floor in zip(parts, floors, strict=True)
        ]
        total = self._reduce(_strict("+", "min", max(0, ceiling - sum(floors))), shifted)
        return self._diagrams.apply(_strict("+", "min", ceiling), total, self._diagrams.leaf(sum(floors)))


def _range(root: Node) -> tuple[Rational, Rational]:
    values = [it.value for it in nodes_of(root) if it.value is not None] or [0]
    return min(values), max(values)


def _refusal(name: str) -> str:
    if name == "^":
        return "^ is ambiguous here. Write (a + b) % 2 for exclusive or, and ** for a power."
    if name == "**":
        return "an exponent must be a whole number from 0 to 8."
    return f"{name}(…) belongs in a formula, where it weighs an event on one ζ."
