r"""`\exp` of a sum of logarithms, which is a product of powers. Nothing else with them can be checked exactly."""

from symgates.notation.syntax import Syntax, node, walk
from symgates.read.equations.names.glossary import Glossary
from symgates.read.equations.trees import ONE, ZERO, joined, reduced

REFUSAL = (
    r"\exp and \log are read only where they cancel, as in \exp(\sum_i x_i \log q_i) under a product. "
    "Write the formula with sums, products and powers."
)


def logarithm(tree: Syntax) -> Syntax:
    return node("log", tree)


def has_logarithm(tree: Syntax) -> bool:
    return any(part.kind == "log" for part in walk(tree))


def exponential(tree: Syntax, glossary: Glossary, is_inverse: bool = False) -> Syntax | None:
    """e to the power `tree`, or to minus that. As usual, 0 log 0 is 0."""

    def inner(part: Syntax) -> Syntax | None:
        return exponential(part, glossary, is_inverse)

    match tree:
        case Syntax("log", (argument,)):
            return node("/", ONE, argument) if is_inverse else argument
        case Syntax("neg", (part,)):
            return exponential(part, glossary, not is_inverse)
        case Syntax("+", parts):
            factors = [own for part in parts if (own := inner(part))]
            return joined("*", factors) if len(factors) == len(parts) else None
        case Syntax("call", (Syntax("generator", (item, *clauses)),), "sum"):
            return (factor := inner(item)) and reduced("prod", factor, clauses)
        case Syntax("*", parts):
            counts = [part for part in parts if glossary.is_whole(part) and not has_logarithm(part)]
            others = [part for part in parts if part not in counts]
            base = inner(others[0]) if len(others) == 1 else None
            return base and node("**", base, joined("*", counts))
    return ONE if tree == ZERO else None
