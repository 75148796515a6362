"""An equation as it is printed, before any letter has a meaning."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from lark import Lark, Token, Transformer, Tree, UnexpectedToken
from lark.lexer import Lexer

from symgates.compiled import parser_file
from symgates.errors import InputError
from symgates.read.equations.latex.lexemes import BAR, Lexeme, Lexemes, everything, spelled

_UNKEPT = ("MOD", "COMMA", "COLON", "AND", "OR", "ROW")


class Phrase(NamedTuple):
    """A rule of the grammar, or an atom, whose `kind` is the type of its lexeme and which may have `scripts`.

    `sign` is the operator that stands before it in a sum, a product or a relation. `head` is its first lexeme.
    The kind `applied` has a name and the group after it, as in P(…).
    """

    kind: str
    head: Lexeme
    args: tuple["Phrase", ...] = ()
    scripts: tuple[Lexeme, ...] = ()
    sign: str = ""

    @property
    def text(self) -> str:
        return self.head.text

    @property
    def subscript(self) -> tuple[Lexeme, ...]:
        return self.scripts[0].inside if self.scripts and self.scripts[0].type == "SUB" else ()

    @property
    def superscripts(self) -> tuple[Lexeme, ...]:
        return self.scripts[1:] if self.scripts and self.scripts[0].type == "SUB" else self.scripts

    @property
    def name(self) -> str:
        """Such as `q_i`, for a name that has no superscript. Any other phrase has none."""
        if self.kind != "NAME" or self.superscripts:
            return ""
        return f"{self.text}_{spelled(self.subscript)}" if self.scripts else self.text

    @property
    def inside(self) -> "Phrase":
        """What a group holds."""
        return parse(self.head.inside, self.head)

    @property
    def unnegated(self) -> tuple["Phrase", bool]:
        """x for ¬x and for x̄, and whether it is one of these."""
        if self.kind == "not":
            return self.args[0], True
        if self.kind == "NAME" and self.text.endswith(BAR):
            return self._replace(head=self.head._replace(text=self.text[:-1])), True
        return self, False

    def is_group(self, openers: str) -> bool:
        return self.kind == "GROUP" and self.text in openers and not self.scripts

    def items(self, *kinds: str) -> list["Phrase"]:
        """The parts that phrases of those kinds join."""
        return [item for arg in self.args for item in arg.items(*kinds)] if self.kind in kinds else [self]

    def lexemes(self) -> Iterator[Lexeme]:
        """Those of its atoms, at any depth."""
        if not self.args:
            yield from everything([self.head])
        for arg in self.args:
            yield from arg.lexemes()
        yield from everything(self.scripts)

    def error(self, message: str) -> InputError:
        return self.head.error(message)


class _Builder(Transformer[Token, Phrase]):
    def __default__(self, rule: str, children: list[Any], meta: object) -> Any:
        if rule.startswith("_"):  # a repetition of Lark's own making
            return Tree(rule, children)
        args: list[Phrase] = []
        sign = ""
        for child in children:
            if isinstance(child, Token):
                sign = child.value.text
            else:
                args.append(child._replace(sign=sign))
                sign = ""
        first = children[0]
        kind = "and" if rule == "rows" else str(rule)  # the rows of a script all hold
        return Phrase(kind, first.value if isinstance(first, Token) else first.head, tuple(args))

    def scripted(self, children: list[Token]) -> Phrase:
        atom, *scripts = (child.value for child in children)
        return Phrase(atom.type, atom, scripts=tuple(scripts))

    def parity(self, children: list[Any]) -> Phrase:
        number, parity = children[0], children[1].value
        two, rest = (
            Phrase("NUMBER", parity._replace(type="NUMBER", text=text)) for text in ("2", parity.text)
        )
        remainder = Phrase("remainder", number.head, (number, two))
        return Phrase("relation", number.head, (remainder, rest._replace(sign="==")))


class _Lexemes(Lexer):
    """Hands the parser the lexemes that it was given, each as the value of a token."""

    def __init__(self, configuration: object) -> None:
        pass

    def lex(self, lexemes: Lexemes) -> Iterator[Token]:  # type: ignore[override]
        for lexeme in lexemes:
            if lexeme.type == "BAD":
                raise lexeme.error(lexeme.text)
            token = Token("_" * (lexeme.type in _UNKEPT) + lexeme.type, "")
            token.value = lexeme
            yield token


@cache
def _parser() -> Lark:
    grammar = files(__package__).joinpath("grammar.lark").read_text(encoding="utf-8")
    return Lark(
        grammar,
        start="phrase",
        parser="lalr",
        lexer=_Lexemes,
        transformer=_Builder(),
        cache=parser_file("equations"),
    )


def parse(lexemes: Lexemes, around: Lexeme) -> Phrase:
    """`around` gives the place where there are no lexemes."""
    if not lexemes:
        raise around.error("something is missing here. Fill it in.")
    try:
        phrase: Any = _parser().parse(lexemes)
    except UnexpectedToken as error:
        if error.token.type == "$END":
            raise lexemes[-1].error("the expression ends too soon. Finish it.") from None
        stray: Any = error.token.value
        raise stray.error("this cannot stand here. Check the operators and brackets before it.") from None
    assert isinstance(phrase, Phrase)
    return phrase
