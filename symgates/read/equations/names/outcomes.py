"""The left side of an equation: an event on the output, given the parents."""

from typing import NamedTuple

from symgates.errors import InputError
from symgates.model.words import truth
from symgates.notation.grounding import MIRRORED
from symgates.read.equations.latex.lexemes import BAR, Lexemes, has, spelled, split
from symgates.read.equations.latex.phrases import Phrase, parse
from symgates.read.equations.names.glossary import CAUSES, LATENTS, Glossary

_ORDERS = ("==", "<=", ">=", "<", ">")


class NoFormulaError(InputError):
    """An equation that may well be right, but is no formula for the gate: a step of a proof, or one row's entry."""


class StateError(InputError):
    """The left side names no state that the output has."""


class Outcome(NamedTuple):
    """`Y sign state`, where the state is that at `place`, or is `level`, such as y - 1. A bare Y has neither."""

    sign: str = "=="
    place: int | None = None
    level: Phrase | None = None
    is_denial: bool = False  # whether it is written ¬y


def outcome(event: Phrase, glossary: Glossary) -> Outcome | None:
    """What an event says of the output, if it is about the output."""
    if event.kind == "relation" and not event.args[2:] and event.args[1].sign in _ORDERS:
        (left, right), sign = event.args, event.args[1].sign
        if not _is_output(left, glossary) or (left.name == "y" and _is_output(right, glossary)):
            left, right, sign = right, left, sign.translate(MIRRORED)
        if not _is_output(left, glossary) or (left.name == "y" and has(right.lexemes(), "SUB", "GROUP")):
            return None  # in ζ_i = y and in f(ζ) = y, y is a number
        place = _place(right, glossary)
        return Outcome(sign, place, right if place is None else None, right.unnegated[1])
    if _is_output(event, glossary) and (event.name == "y" or event.text not in glossary.model.output.states):
        return Outcome(level=event if event.name == "y" else None)
    place = _place(event, glossary, is_certain=False)
    return None if place is None else Outcome(place=place, is_denial=event.unnegated[1])


def _is_output(phrase: Phrase, glossary: Glossary) -> bool:
    """It goes by its own name in any case, or by Y, unless that is something else's."""
    output, name = len(glossary.model.parents), phrase.name
    own = glossary.variable(name)
    if own is not None or glossary.knows(name):
        return output in (own, glossary.variable(name.replace("_", "")))
    return name in ("Y", "y") or (name not in LATENTS and glossary.variable(name, is_loose=True) == output)


def _place(state: Phrase, glossary: Glossary, is_certain: bool = True) -> int | None:
    """That of a state by name or number, or of ¬y, ȳ, +y, -y, y^0 or y^+."""
    variable = glossary.model.output
    plain, is_denied = state.unnegated
    sign = "-" if is_denied else ""
    if state.kind == "sum" and not state.args[1:]:
        plain, sign = state.args[0], state.args[0].sign
    elif state.kind == "NAME" and len(state.scripts) == len(state.superscripts) == 1:
        plain, sign = state._replace(scripts=()), spelled(state.scripts[0].inside)
    is_marked = bool(sign) and _is_output(plain, glossary)
    try:
        if is_marked and sign in ("+", "-"):
            if variable.size != 2:
                raise InputError(
                    f"{variable.name} has {variable.size} states, so it is not true or false. Name one."
                )
            return variable.order("true and false")[sign == "+"]
        if is_marked:
            return variable.index(sign) if sign.isdigit() else None
        if plain.kind == "NUMBER" and not plain.scripts and not is_denied:
            return variable.index(sign + plain.text)
        is_word = state.name and not state.scripts and (state.text[1:] or state.text in "TF")
        is_state = (is_word and state.text[1:] != "′") or state.name in variable.states
        return variable.index(state.text) if is_state else None
    except InputError as error:
        if is_certain or is_marked:
            raise StateError(f"{state.head.place}: {error}") from None
        return None


def listed_parents(given: Lexemes, glossary: Glossary) -> int | None:
    """How many parents the condition of an entry lists one by one. It has to leave all of their states open."""
    places, is_whole = set(), has(given, "DOTS")
    for item in (own for run in split(given, "COMMA", "AND") if run for own in _apart(run)):
        sides = [parse(side, item[0]) for side in split(item, "RELATION") if not _is_vector(side)]
        is_equal = all(own.text == "==" for own in item if own.type == "RELATION")
        if not is_equal or not _leaves_open(sides, is_whole, glossary):
            raise NoFormulaError(
                f"{item[0].place}: the entry is given less than x, or one row of it. State it given x, for all rows."
            )
        if sides and (place := _parent(sides[0], glossary)) is not None:
            places.add(place)
        is_whole |= bool(sides) and sides[0].name in CAUSES
    if is_whole or not places:
        return None
    if places != set(range(len(places) if glossary.has_any_size else len(glossary.model.parents))):
        raise NoFormulaError(f"{given[0].place}: the entry is given some parents only. State it given x.")
    return len(places)


def _is_vector(side: Lexemes) -> bool:
    r"""Dots, `pa(Y)`, or `(x_1, \dots, x_n)`."""
    is_open = all(not has(own.inside, "NOT", "RELATION") for own in side)
    is_tuple = len(side) == 1 and side[0].type == "GROUP" and has(side[0].inside, "DOTS")
    is_named = bool(side[1:]) and side[0].type == "NAME" and side[-1].type == "GROUP"
    return is_open and (is_tuple or is_named or [own.type for own in side] == ["DOTS"])


def _apart(run: Lexemes) -> list[Lexemes]:
    r"""`X_1 X_2` and `x_1 \dots x_n` are lists too."""
    if not has(run, "SUB") or any(own.type not in ("NAME", "SUB", "DOTS") for own in run):
        return [run]
    starts = [at for at, own in enumerate(run) if own.type != "SUB"]
    return [run[start:stop] for start, stop in zip(starts, [*starts[1:], len(run)], strict=False)]


def _leaves_open(sides: list[Phrase], has_dots: bool, glossary: Glossary) -> bool:
    """Whether `X_1` or `X_1 = x_1` says nothing of the state. Any other letter may name x or the parameters."""
    if not sides or not all(side.name and not side.text.endswith(BAR) for side in sides):
        return not sides
    first, last, script = sides[0], sides[-1], spelled(sides[0].subscript)
    is_latent = first.text in LATENTS and glossary.variable(first.text) is None
    is_any_one = first.text in CAUSES and len(script) == 1 and script.isalpha() and not glossary.knows(script)
    states = (state for parent in glossary.model.parents for state in parent.states)
    is_state = first.name.casefold() != last.name.casefold() and (
        truth(last.name) is not None or last.name in states
    )
    return not (is_latent or is_state or (is_any_one and not has_dots))


def _parent(name: Phrase, glossary: Glossary) -> int | None:
    script = spelled(name.subscript)
    if name.text in CAUSES and script.isdigit():
        return int(script[:9]) - 1
    own = script if name.text in CAUSES and script else name.text + script
    return glossary.variable(own, is_loose=not glossary.knows(own))
