"""Which statements of a display are about the output, and what goes with each."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from symgates.errors import InputError, LimitError
from symgates.read.equations.latex.lexemes import Lexeme, Lexemes, everything, has, spelled
from symgates.read.equations.latex.phrases import Phrase, parse
from symgates.read.equations.names.glossary import CAUSES, Glossary
from symgates.read.equations.names.outcomes import Outcome, outcome
from symgates.read.equations.names.reading import Definition, Reading
from symgates.read.equations.statements import Statement, rows_of
from symgates.read.equations.values.weights import is_weight, parted


@dataclass(eq=False)
class Claim:
    """The weight of `outcome`, `given` the parents, equals each of the `sides` for the y that meet the `conditions`."""

    head: Lexeme
    outcome: Outcome
    given: Lexemes
    sides: list[tuple[Lexeme, ...]]
    rows: set[int]
    letters: Sequence[Definition] = ()
    conditions: list[Statement] = field(default_factory=list)
    neighbours: Sequence["Claim"] = ()  # all those of its display


def claims_in(statements: Sequence[Statement], reading: Reading, takes_any: bool = False) -> list[Claim]:
    """If it `takes_any`, the first statement counts whatever stands on its left, or if nothing does."""
    claims: list[Claim] = []
    letters: list[Definition] = []
    is_explaining, last = False, None
    for statement in statements:
        is_explaining |= statement.opener == "WHERE"
        claim = _claim(statement, reading) or (_unnamed(statement) if takes_any and not claims else None)
        definition = statement.definition if _is_definition(statement, claims[-1:]) else None
        if claim and _defines_the_gate(claim, reading.glossary):  # which holds of any f
            continue
        if claim:
            claims.append(last := claim)
            claim.letters, claim.neighbours, is_explaining = letters, claims, False
        elif definition:
            letters += [definition] * is_explaining
        elif last and not _is_apart(statement, last.rows) and not _is_idle(statement, reading):
            last.conditions.append(statement)
    return claims


def _claim(statement: Statement, reading: Reading) -> Claim | None:
    """Names may come before the weight, as in R = P(y | x) = …."""
    sides = statement.sides
    # then e to the power of each side is the weight
    if sides[0] and (log := sides[0][0])[:2] == (
        "FUNCTION",
        "log",
    ):
        powers = [(log._replace(text="exp"), Lexeme("GROUP", "(", log.place, side)) for side in sides[1:]]
        sides = [sides[0][1:], *powers]
    for at, side in enumerate(sides[:-1]):
        if not _is_symbol(side):
            return None
        name, group = Phrase("NAME", side[0], scripts=side[1:-1]), Phrase("GROUP", side[-1])
        if side[-1].type == "GROUP" and is_weight(name, group, reading):
            event, given = parted(group)
            try:
                phrase = parse(event, side[0])
            except LimitError:
                raise
            except InputError:
                continue
            if found := outcome(phrase, reading.glossary):
                return Claim(side[0], found, given, sides[at + 1 :], rows_of(statement.lexemes))
    return None


def _defines_the_gate(claim: Claim, glossary: Glossary) -> bool:
    """Whether it is ⊕ over all ζ with f(ζ) = y of ⊗ over their weights, in the operators of the gate's calculus."""
    model, (sign, _, level, _) = glossary.model, claim.outcome
    calculus = model.calculus
    times = ["tnorm", *["prod"] * calculus.multiplies, *["min"] * calculus.selects]
    usual = [f"{calculus.plus}ζ:f(ζ==y{own}i{calculus.symbol}(ζi|{x}" for own in times for x in CAUSES]
    is_about_any = sign == "==" and level is not None and level.name == "y"
    return model.is_plain and is_about_any and not claim.sides[1:] and spelled(claim.sides[0]) in usual


def _unnamed(statement: Statement) -> Claim | None:
    first, *others = statement.sides
    if others and _is_symbol(first) and has(first[-1].inside, "COLON", "RELATION"):
        return None  # the weight of something else
    sides = others if others and _is_symbol(first) else [first, *others]
    return Claim(statement.lexemes[0], Outcome(), (), sides, rows_of(statement.lexemes))


def _is_symbol(side: Lexemes) -> bool:
    """A name, with any scripts and brackets."""
    scripts = side[1:-1] if side[1:] and side[-1].type == "GROUP" else side[1:]
    return bool(side) and side[0].type == "NAME" and all(own.type in ("SUB", "SUP") for own in scripts)


def _is_definition(statement: Statement, claims: Sequence[Claim]) -> bool:
    """`y = 1` after an equation is a condition, and so is `x_1 = 1`."""
    states = {"y", *(claim.outcome.level.text for claim in claims if claim.outcome.level)}
    return statement.lexemes[0].text not in (*states, *CAUSES, "n")


def _is_apart(statement: Statement, rows: Collection[int]) -> bool:
    """Whether it is another equation, on a row of its own or with a weight on its left."""
    if statement.opener in ("IF", "QUANTIFIER", "WHERE") or statement.lexemes[0].text == "y":
        return False
    left = statement.sides[0]
    is_new_row = statement.lexemes[0].place.row > max(rows) and statement.opener != "AND"
    return is_new_row or (_is_symbol(left) and left[-1].type == "GROUP")


def _is_idle(statement: Statement, reading: Reading) -> bool:
    r"""Whether it restricts nothing: `\forall x`, `x_i \in \{0, 1\}`, or `i = 1, \dots, n` after `A_i = …`."""
    first, *rest = [own for own in statement.lexemes if own.type not in ("SUB", "SUP")] or statement.lexemes
    if not rest:
        return statement.opener == "QUANTIFIER" and first.type == "NAME"
    if first.text in CAUSES and rest[0].text == "in" and len(rest) == 2:
        states = {own.text for own in everything(rest[1:]) if own.type != "COMMA"} - {"{"}
        return all(states == set(parent.states) for parent in reading.glossary.model.parents)
    return spelled(rest) == "==1…n" and first.text != "y"
