"""The tree of an expression, and the parser that builds it."""

from collections.abc import Callable, Container, Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, Literal, NamedTuple, cast

from lark import Lark, Transformer, Tree, UnexpectedToken, v_args
from lark import Token as Lexeme
from lark.lexer import Lexer

from symgates import limits
from symgates.algebra.terms import Rational
from symgates.compiled import parser_file
from symgates.errors import InputError, LimitError, brief
from symgates.notation.tokens import YIELDING, Token, tokens, unreadable

# fmt: off
Kind = Literal[
    "number",  # its `value`, and its `text` as typed
    "name", "call", "compare",  # `text` is the name, the function or the relation
    "+", "*", "·", "juxtaposed", "and", "or", "list",  # of any number of arguments
    "neg", "not", "group", "/", "//", "%", "**", "^",
    "if",  # test, then, otherwise
    "generator", "for", "filter",  # an item and then its clauses. `text` is the variable of a `for`
    "index", "slice",  # of the name `text`
    "item", "items",  # the same of a call of sorted, which is the first argument
    "nothing",
    "latent",  # after grounding; `value` is its place
    "big", "tail", "size", "position", "placed", "rank", "middle",  # while n stays open: see `segments` and `ranks`
    "accumulator", "asked", "count", "counts", "diagram", "guarded",  # while f is compiled
    "weight", "either", "but", "witness", "order statistic",  # while a formula is derived
    "entry", "gap", "log",  # while a paper's equation is read
]
# fmt: on


class Syntax(NamedTuple):
    kind: Kind
    args: tuple["Syntax", ...] = ()
    text: str = ""
    value: Any = None
    depth: int = 0


def node(kind: Kind, *args: Syntax, text: str = "") -> Syntax:
    depth = 1 + max([arg.depth for arg in args], default=0)
    if depth > limits.NESTING:
        raise LimitError(f"the expression is nested more than {limits.NESTING} deep. Flatten it.")
    return Syntax(kind, args, text, None, depth)


def literal(value: Rational, text: str = "") -> Syntax:
    return Syntax("number", (), text, value.numerator if value.denominator == 1 else value)


def named(text: str) -> Syntax:
    return Syntax("name", text=text)


def call(function: str, *args: Syntax) -> Syntax:
    return node("call", *args, text=function)


def compare(left: Syntax, sign: str, right: Syntax) -> Syntax:
    return node("compare", left, right, text=sign)


NOTHING = Syntax("nothing")  # a bound that a slice leaves out


def exact(text: str) -> Fraction:
    """The value of a decimal, a percentage or a fraction of two digits."""
    if text.endswith("%") or "/" in text:
        top, _, bottom = text.replace("%", "/100").partition("/")
        if not int(bottom):
            raise InputError("it divides by 0.")
        return exact(top) / int(bottom)
    exponent = text.lower().partition("e")[2]
    if len(exponent) > 8 or len(text) + abs(int(exponent or 0)) > limits.NUMBER_DIGITS:
        raise LimitError(f"the number {brief(text, 30)} has more than {limits.NUMBER_DIGITS:,} digits.")
    return Fraction(Decimal(text))


@v_args(inline=True)
class _Builder(Transformer[Lexeme, Syntax]):
    def __default__(self, rule: str, children: list[Any], meta: object) -> Any:
        is_repetition = rule.startswith("_")  # of Lark's own making
        return Tree(rule, children) if is_repetition else node(cast(Kind, str(rule)), *children)

    def number(self, token: Lexeme) -> Syntax:
        return literal(exact(token), str(token))

    def name(self, token: Lexeme) -> Syntax:
        return named(str(token))

    def conditional(self, then: Syntax, test: Syntax, otherwise: Syntax) -> Syntax:
        return node("if", test, then, otherwise)

    def negated(self, arg: Syntax) -> Syntax:
        return node("not", arg, text="¬")

    def relation(self, sign: str = "in") -> str:
        return str(sign)

    def no_member(self) -> str:
        return "not in"

    def comparison(self, *parts: Any) -> Syntax:
        if parts[0].text == "¬" and parts[2].text != "¬":  # it binds tightly, and yet ¬A = b denies A = b
            if parts[3:] or (parts[1][0] in "<>" and parts[2].kind != "number"):
                raise InputError("¬ or ~ may deny its operand or the whole comparison. Add brackets.")
            return node("not", self.comparison(parts[0].args[0], *parts[1:]))
        links = [compare(*parts[k - 1 : k + 2]) for k in range(1, len(parts), 2)]
        return links[0] if len(links) == 1 else node("and", *links)

    def sum(self, first: Syntax, *rest: Any) -> Syntax:
        return node("+", first, *map(self.sign, rest[::2], rest[1::2]))

    def sign(self, sign: Lexeme, arg: Syntax) -> Syntax:
        return node("neg", arg) if sign == "-" else arg

    def term(self, first: Syntax, *rest: Any) -> Syntax:
        kind: Kind = "nothing"
        sign: Kind = "juxtaposed"
        run = [first]
        for part in rest:
            if isinstance(part, Lexeme):
                sign = cast(Kind, str(part))
                continue
            if sign == "juxtaposed" and (_runs_into(run[-1], part) or kind in ("/", "//", "%")):
                raise InputError("an operator is missing, or brackets that show what is divided.")
            if sign == "/" and kind == "*" and part.kind == run[-1].kind == "number":
                run[-1] = node("/", run[-1], part)  # a fraction of two literals is one number
            elif sign == kind and kind in ("*", "·", "juxtaposed"):
                run.append(part)
            else:
                kind, run = sign, [run[0] if kind == "nothing" else _joined(kind, run), part]
            sign = "juxtaposed"
        return _joined(kind, run)

    def raised(self, base: Syntax, sign: Lexeme, exponent: Syntax) -> Syntax:
        return node("^" if sign == "^" else "**", base, exponent)

    def call(self, function: Lexeme, inside: Any) -> Syntax:
        name = "P" if function in ("π", "Π") else str(function)
        return call(name, *([inside] if isinstance(inside, Syntax) else inside or []))

    def braces(self, inner: Syntax) -> Syntax:
        return inner if inner.kind == "number" else node("group", inner)

    def fraction(self, top: Syntax, bottom: Syntax) -> Syntax:
        return node("group", node("/", top, bottom))

    def sequence(self, first: Syntax, rest: list[Syntax] | None) -> Syntax:
        return node("list", first, *(rest or []))

    def brackets(self, inside: Any) -> Syntax:
        return inside if isinstance(inside, Syntax) else node("list", *(inside or []))

    def index(self, name: Lexeme, place: Syntax) -> Syntax:
        return node("index", place, text=str(name))

    def slice(self, name: Lexeme, *bounds: Syntax | None) -> Syntax:
        return node("slice", *(bound or NOTHING for bound in bounds), text=str(name))

    def part(self, ordered: Syntax, *bounds: Syntax | None) -> Syntax:
        return node("items", ordered, *(bound or NOTHING for bound in bounds))

    def items(self, *items: Syntax) -> list[Syntax]:
        return list(items)

    def loop(self, name: Lexeme, source: Syntax) -> Syntax:
        return node("for", source, text=str(name))


def _runs_into(left: Syntax, right: Syntax) -> bool:
    """Side by side, 1 and \\frac{1}{2} may be one and a half, and 0.(3) a third."""
    is_numeric = all(part.kind in ("number", "group", "/") for part in walk(right))
    return right.kind == "number" or (left.kind == "number" and is_numeric)


def _joined(kind: Kind, operands: list[Syntax]) -> Syntax:
    """A factor's minus sign belongs to the whole product: under a t-norm, -a*b can only mean -(a*b)."""
    signs = [place for place, operand in enumerate(operands) if operand.kind == "neg"]
    if not signs or kind not in ("*", "juxtaposed"):
        return node(kind, *operands)
    operands[signs[0]] = operands[signs[0]].args[0]
    return node("neg", _joined(kind, operands))


class _Tokens(Lexer):
    """Hands the parser the tokens that it was given."""

    def __init__(self, configuration: object) -> None:
        pass

    def lex(self, scanned: Iterable[Token]) -> Iterator[Lexeme]:  # type: ignore[override]
        return (Lexeme(*token) for token in scanned)


@cache
def _parser() -> Lark:
    grammar = files(__package__).joinpath("grammar.lark").read_text(encoding="utf-8")
    return Lark(
        grammar,
        start="expression",
        parser="lalr",
        lexer=_Tokens,
        transformer=_Builder(),
        cache=parser_file("notation"),
    )


@lru_cache(maxsize=4096)
def parse(
    text: str, is_weight: bool = False, is_latex: bool = False, own: frozenset[str] = frozenset()
) -> Syntax:
    """The tree of `text`, in which the `own` names are no functions. The other options are those of `tokens`."""
    if len(text) > limits.EXPRESSION_CHARACTERS:
        raise LimitError(f"the expression is longer than {limits.EXPRESSION_CHARACTERS:,} characters.")
    if not (scanned := list(tokens(text, is_weight, is_latex))):
        raise InputError("the expression is empty.")
    if taken := YIELDING if is_weight else own:
        scanned = [token._replace(type="NAME") if _is_call(token, taken) else token for token in scanned]
    try:
        tree: Any = _parser().parse(scanned)
    except UnexpectedToken as error:
        if error.token.type == "$END":
            raise InputError(f'"{brief(text)}" ends too soon. Close its brackets and finish it.') from None
        raise unreadable(text, error.token.start_pos, _HINTS.get(error.token.type, "")) from None
    assert isinstance(tree, Syntax)
    return tree


def parse_among(text: str, names: Container[str]) -> Syntax:
    """The tree of `combine` or a formula, in a gate that has these `names`."""
    return parse(text, own=frozenset(name for name in YIELDING if name in names))


def _is_call(token: Token, functions: Container[str]) -> bool:
    return token.value in functions and token.type in ("FUNCTION", "SORTED")


_HINTS = {
    "_COMMA": " A decimal takes a point, and the only functions are max, min, sum, any, all, abs, prod and mul.",
    "_NEGATION": " ~ and ¬ mean not, so an operator is missing before it.",
}


def walk(tree: Syntax) -> list[Syntax]:
    """Every node of `tree`, parents first."""
    nodes = [tree]
    for current in nodes:
        nodes += current.args
    return nodes


def rewritten(tree: Syntax, rule: Callable[[Syntax], Syntax]) -> Syntax:
    """`tree` with `rule` applied to each node, from the leaves up."""
    return rule(tree._replace(args=tuple([rewritten(arg, rule) for arg in tree.args])))
