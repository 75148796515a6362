"""P(…), π(…) and Π(…): the weight of an event on one latent variable, or of one on the output."""

from dataclasses import replace
from itertools import pairwise

from symgates.notation.syntax import Syntax, call, node, walk
from symgates.read.equations.latex.lexemes import Lexeme, Lexemes, everything, has, spelled
from symgates.read.equations.latex.phrases import Phrase, parse
from symgates.read.equations.names.glossary import CAUSES, LATENTS, WEIGHTS
from symgates.read.equations.names.outcomes import NoFormulaError, listed_parents, outcome
from symgates.read.equations.names.reading import Reading
from symgates.read.equations.names.symbols import referent
from symgates.read.equations.operators.binders import link
from symgates.read.equations.trees import Y, integer

OPEN = "y"  # as the sign of an entry: a bare y, which is true or is a variable, as in the equation around it


def is_weight(name: Phrase, group: Phrase, reading: Reading) -> bool:
    """With a parameter p, `p(1 - p)` and `p[x_i = 1]` are products."""
    if (
        name.kind != "NAME"
        or name.text not in WEIGHTS
        or name.superscripts
        or group.text not in ("(", "[", "{")
    ):
        return False
    is_factor = reading.knows(name) or (name.subscript and reading.glossary.is_indexed(name.text))
    inside = group.head.inside
    return not is_factor or (has(inside, "COLON") and not has(inside, "QUANTIFIER") and group.text != "{")


def parted(group: Phrase) -> tuple[Lexemes, Lexemes]:
    """The event and the condition."""
    inside = group.head.inside
    bars = [at for at, own in enumerate(inside) if own[:2] == ("COLON", "|")]
    return (inside[: bars[-1]], inside[bars[-1] + 1 :]) if bars else (inside, ())


def weight(group: Phrase, reading: Reading) -> Syntax:
    """One on the output becomes a node of the kind `entry`, for which another equation has to stand in."""
    event, given = parted(group)
    phrase = parse(event, group.head)
    if _has_hidden_latent(event, reading):  # first, since P(F) could pass for the weight of "false"
        raise _step(group)
    if found := outcome(phrase, reading.glossary):
        listed_parents(given, reading.glossary)
        if found.place is not None:
            return node("entry", integer(reading.glossary.output.values[found.place]), text=found.sign)
        level = reading.value(found.level) if found.level else Y
        return node("entry", level, text=OPEN if (found.sign, level) == ("==", Y) else found.sign)
    if _is_on_many(list(everything(event)), reading):
        raise _step(group)
    if phrase.subscript and phrase.name in reading.bound:  # z_i, which a sum binds, is a state of ζ_i
        phrase = link(phrase._replace(head=phrase.head._replace(text=LATENTS[0])), "==", phrase)
    inner = replace(reading, is_event=True)
    test = inner.condition(phrase)
    symbols = (referent(own, inner) for own in _names(phrase))
    latents = {own.tree: own.causes for own in symbols if own and own.causes is not None}
    if len(latents) > 1:
        raise _step(group)
    if not latents:
        raise group.error(r"a weight takes an event on one ζ, as in P(\zeta_i = 0 \mid x_i).")
    if given:
        _require_causes(parse(given, group.head), next(iter(latents.values())), reading)
    return call("P", test)


def _step(group: Phrase) -> NoFormulaError:
    return NoFormulaError(
        f"{group.head.place}: this event is not plainly on one ζ, as in a step of a proof. "
        "Check the closed form that it leads to."
    )


def _is_on_many(lexemes: Lexemes, reading: Reading) -> bool:
    """Whether an event has a quantifier, a count, an operator with limits, or all of ζ: whole, sorted or up to ζ_n."""
    if has(lexemes, "DOTS") and any(own.type == "SUB" and spelled(own.inside) == "n" for own in lexemes):
        return True
    for own, script in pairwise([*lexemes, Lexeme("")]):
        is_all = (
            own.text in LATENTS and own.text not in reading.bound and not reading.glossary.knows(own.text)
        )
        is_picked = script.type == "SUB" and not has(script.inside[:1], "GROUP")
        if own.type in ("QUANTIFIER", "COLON") or (own.type == "BIG" if is_picked else is_all):
            return True
    return False


def _has_hidden_latent(event: Lexemes, reading: Reading) -> bool:
    """Whether a letter in it stands for something on the latent variables, as one for a long event does."""
    names = [own.text for own in everything(event) if own.type == "NAME"]
    for name in names:
        for definition in reading.definitions(name):
            inner = {own.text for own in everything(definition.body) if own.type == "NAME"}
            if any(own in LATENTS and not reading.glossary.knows(own) for own in inner):
                return True
            names += inner.difference(names)
    return False


def _names(phrase: Phrase) -> list[Phrase]:
    if phrase.kind == "GROUP":
        return _names(phrase.inside)
    return (
        [phrase.unnegated[0]]
        if phrase.kind == "NAME"
        else [own for arg in phrase.args for own in _names(arg)]
    )


def _require_causes(given: Phrase, causes: tuple[Syntax, ...], reading: Reading) -> None:
    """A ζ is given the state of its own parent, or x as a whole. A definite state must be known to hold there."""
    facts = [part for fact in reading.facts for part in (fact.args if fact.kind == "and" else [fact])]
    stated = set()
    for item in given.items("list", "and"):
        is_general = (
            item.kind == "relation" and item.args[0].name.casefold() == item.args[-1].name.casefold() != ""
        )
        variable = item.args[0] if is_general else item
        if variable.name in CAUSES or variable.kind == "DOTS":
            return
        if variable.name and not variable.unnegated[1]:
            stated.add(reading.value(variable))
        elif (test := reading.condition(item)) in facts:
            stated.update(walk(test))
        else:
            raise item.error(
                "a weight is read given the state that the parent has. "
                r"Write \mid x_i, or put this condition under the big operator."
            )
    if not stated.issuperset(causes):
        raise given.error("this is not the parent that the latent variable follows. Give it its own, or x.")
