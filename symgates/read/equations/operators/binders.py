"""What stands under a big operator: its conditions one by one, and which letters they bind."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import attrgetter

from symgates.read.equations.latex.lexemes import Lexeme, everything, has, spelled
from symgates.read.equations.latex.phrases import Phrase, parse
from symgates.read.equations.names.glossary import LATENTS, WEIGHTS
from symgates.read.equations.names.outcomes import NoFormulaError
from symgates.read.equations.names.reading import Reading
from symgates.read.equations.names.sets import ends_of, run_of
from symgates.read.equations.operators.usage import subscripts

_RANGES = ("in", "⊆", "⊂", "⊊")


def link(left: Phrase, sign: str, right: Phrase) -> Phrase:
    return Phrase("relation", left.head, (left._replace(sign=""), right._replace(sign=sign)))


def links(relation: Phrase) -> list[Phrase]:
    """`a < b ≤ c` is two comparisons."""
    if [side.sign for side in relation.args].count("!=") > 1:
        raise relation.error(r"a chain of \ne may or may not set its ends apart. Write each pair.")
    return [link(left, right.sign, right) for left, right in pairwise(relation.args)]


def conjuncts(phrase: Phrase, reading: Reading) -> list[Phrase]:
    """Conditions that all hold, with each comparison of two sides only. A letter may stand alone among them."""
    found = []
    for part in phrase.items("such", "and"):
        for item in _listed(part.items("list"), reading):
            for own in links(item) if item.kind == "relation" else [item]:
                is_member = own.kind == "relation" and own.args[1].sign == "in"
                ends = ends_of(own.args[1], reading) if is_member else None
                found += (
                    [link(ends[0], "<=", own.args[0]), link(own.args[0], "<=", ends[1])] if ends else [own]
                )
    return found


def _listed(items: list[Phrase], reading: Reading) -> Iterator[Phrase]:
    r"""Commas also stand within a condition: `i = 1, \dots, n`, `k \ne i, j` and `i, j \in S`."""
    relations = [at for at, item in enumerate(items) if item.kind == "relation"]
    before = items[: relations[0]] if relations else items
    for at, stop in zip(relations, [*relations[1:], len(items)], strict=False):
        relation, after = items[at], items[at + 1 : stop]
        left, right = relation.args[0], relation.args[-1]
        is_shared = right.sign in ("==", *_RANGES) and left.name not in [item.name for item in before]
        subjects = [*before, left] if is_shared and not relation.args[2:] and left.name else [left]
        yield from before[len(subjects) - 1 :]
        before = []
        for subject in subjects:
            if right.sign == "==" and any(item.kind == "DOTS" for item in after):
                first, last = run_of([right, *after], reading)
                yield from (link(first, "<=", subject), link(subject, "<=", last))
            elif right.sign == "==" and after and all(item.kind == "NUMBER" for item in after):
                yield Phrase("or", subject.head, tuple(link(subject, "==", item) for item in [right, *after]))
            else:
                yield relation._replace(args=(subject, *relation.args[1:]))
                if right.sign == "!=" and all(reading.knows(item) or item.kind == "NUMBER" for item in after):
                    yield from (link(subject, "!=", item) for item in after)
                else:
                    before = after
    yield from before


def sized(phrase: Phrase) -> str:
    """The S of |S|."""
    return phrase.inside.name if phrase.is_group("|") else ""


def binders(conditions: Sequence[Phrase], body: Sequence[Lexeme], reading: Reading) -> list[str]:
    r"""In `\max_{i \ne j}` both letters are new, or one is bound already and the other is new.

    Where none is new, the operator binds one again, as the second does in `\prod_{i \in S} a_i \prod_{i \notin S} b_i`.
    """
    found, candidates = [], []
    for at, condition in enumerate(conditions):
        subject, sign = (
            (condition.args[0], condition.args[1].sign) if condition.kind == "relation" else (condition, "")
        )
        is_ranged = (sign in _RANGES and subject.name not in reading.bound) or (
            sign in ("==", *_RANGES) and not at
        )
        if _is_letter(subject, reading) and (is_ranged or not sign):
            found.append(subject.name)
        sides = condition.args[: 1 if sign in ("==", "notin", *_RANGES) else 2] if sign else ()
        for letter in (own for side in sides for own in _letters(side) if _is_letter(own, reading)):
            candidates.append(letter.name)
            found += [] if reading.knows(letter) or reading.defines(letter, is_remote=True) else [letter.name]
    indices = subscripts([own for condition in conditions for own in condition.lexemes()], reading)
    indices = indices or ([] if candidates else subscripts(body, reading))
    new = [index for index in indices if index not in reading.bound]
    again = sorted(candidates, key=candidates.count, reverse=True)[:1]  # in a chain, the one in the middle
    return list(dict.fromkeys(found or new or again or indices))


def _letters(side: Phrase) -> list[Phrase]:
    """The side, the sets that it joins in the order of the alphabet, or those whose sizes it holds."""
    if side.kind in ("NAME", "join"):
        return sorted(side.items("join"), key=attrgetter("name"))
    return _sized_in(side)


def _sized_in(phrase: Phrase) -> list[Phrase]:
    if phrase.is_group("|"):
        return [phrase.inside]
    parts = [phrase.inside] if phrase.is_group("(") and not has(phrase.head.inside, "BIG") else phrase.args
    return [own for part in parts for own in _sized_in(part)]


def _is_letter(phrase: Phrase, reading: Reading) -> bool:
    """One that an operator can bind: not x_1 or q_i, though S_1 may be, and so may z_i, a state of ζ_i."""
    is_numbered = spelled(phrase.subscript).isdigit() and not reading.glossary.knows(phrase.name)
    is_state = phrase.text == "z" and spelled(phrase.subscript) in reading.bound
    return phrase.name not in ("", "∅", "n", "y") and (is_numbered or is_state or not phrase.subscript)


def is_set(letter: str, conditions: Sequence[Phrase]) -> bool:
    relations = [condition.args for condition in conditions if condition.kind == "relation"]
    for left, right in relations:
        is_named = letter in [own.name for side in (left, right) for own in side.items("join")]
        is_choice = (right.kind, right.sign) == ("PAIR", "in")
        is_of_sets = right.sign in ("ni", *_RANGES[1:]) or "∅" in (left.name, right.name) or is_choice
        if letter in [own.name for own in _sized_in(left) + _sized_in(right)] or (is_named and is_of_sets):
            return True
    return letter[0].isupper() and all(left.name != letter for left, _ in relations)


def limits_of(operator: Phrase, reading: Reading) -> tuple[list[Phrase], Phrase | None]:
    """The conditions under a big operator, and what stands above it."""
    if operator.superscripts[1:] or any(own.type == "SUB" for own in operator.superscripts):
        raise operator.error("a big operator has one script below and one above. Remove the others.")
    above = parse(operator.superscripts[0].inside, operator.head) if operator.superscripts else None
    if not operator.subscript:
        return [], above
    texts = {
        own.text
        for own in everything(operator.subscript)
        if own.type != "DOTS" or has(operator.subscript, "SUB")
    }
    if texts & {*LATENTS} and texts & {"f", "ζ", "max", "min", "sum", "…"} and not texts & {*WEIGHTS}:
        raise NoFormulaError(
            f"{operator.head.place}: this runs over all values of ζ, as the gate's definition does. "
            "Check the closed form that it leads to."
        )
    below = parse(operator.subscript, operator.head)
    is_braced = below.is_group("{") and has(below.head.inside, "COLON")  # as in \prod_{\{i : x_i = 1\}}
    return conjuncts(below.inside if is_braced else below, reading), above
