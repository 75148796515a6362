"""What a letter with its scripts is in the gate: a parameter, a constant, a parent's state or a latent variable."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from symgates.algebra.names import canonical, family_of, parts
from symgates.errors import InputError, listed
from symgates.model.gate import Latent
from symgates.notation.syntax import NOTHING, Syntax, compare, literal, named, node
from symgates.read.equations.latex.lexemes import BAR, Lexeme, spelled
from symgates.read.equations.latex.phrases import Phrase, parse
from symgates.read.equations.names.glossary import ALL, CAUSES, LATENTS, Glossary, Scale
from symgates.read.equations.names.reading import Index, Members, Reading
from symgates.read.equations.trees import GAP, N, Y, filters, integer, loop, offset, plus, reduced

LAST = "_n"  # bound to what the subscript n stands for, in the last item of a list with dots


class Referent(NamedTuple):
    """`scales` are those of the variables that it may be. A ζ has `causes`, the states that select its weights."""

    tree: Syntax
    scales: tuple[Scale, ...] = ()
    causes: tuple[Syntax, ...] | None = None
    powers: tuple[Lexeme, ...] = ()  # the superscripts that are no part of its name

    @property
    def is_binary(self) -> bool:
        return bool(self.scales) and all(sorted(scale.values) == [0, 1] for scale in self.scales)


def referent(phrase: Phrase, reading: Reading) -> Referent | None:
    """As in the notation, a superscript of digits on a subscripted name is a label if that makes a parameter."""
    if phrase.kind != "NAME" or phrase.text.endswith(BAR):
        return None
    stem, powers = phrase.text, phrase.superscripts
    label = spelled(powers[0].inside) if powers and phrase.subscript else ""
    if label.isdigit() and powers[0].inside[0].type == "NUMBER" and stem not in CAUSES:
        if found := _subscripted(stem + label, phrase, reading):
            return found._replace(powers=powers[1:])
        if label[0] == "0" and label[1:]:
            return None
    found = _subscripted(stem, phrase, reading) if phrase.subscript else _plain(stem, phrase, reading)
    return found and found._replace(powers=powers)


def _plain(name: str, phrase: Phrase, reading: Reading) -> Referent | None:
    glossary, own = reading.glossary, canonical(name)
    if name in reading.bound:
        return _bound(reading.bound[name], phrase, reading)
    if own in glossary.leaks and (reading.is_event or own not in glossary.parameters):
        return _latent(named(own), [glossary.leaks[own]], (), glossary)
    if own in glossary.parameters:
        return Referent(named(own))
    if own in glossary.constants and glossary.items(own) is None:
        return Referent(named(glossary.constants[own]))
    if name == "n":
        if len(glossary.latents(ALL)) != len(glossary.model.parents):
            raise phrase.error("n may count the parents or the rules, and the two differ. Write the number.")
        return Referent(N)
    if name == "ℓ":
        return _plain("l", phrase, reading)
    place = glossary.variable(own, is_loose=True)
    return _parent(glossary.variable(name, is_loose=True) if place is None else place, glossary)


def _bound(binding: Index | Members | Syntax, phrase: Phrase, reading: Reading) -> Referent:
    if isinstance(binding, Members):
        raise phrase.error(f"a set stands where a number is due. Its size is |{phrase.text}|.")
    if isinstance(binding, Syntax):
        return Referent(binding, (reading.glossary.output,) * (binding == Y))
    if reading.is_event:
        raise phrase.error(
            f"{phrase.text} may run over the parents or over states. Give both ends of its range."
        )
    if binding.group:
        raise phrase.error(
            f"a member of {binding.group} has no number of its own. Use it as a subscript only."
        )
    return Referent(plus(named(binding.letter), 1))


def _parent(place: int | None, glossary: Glossary) -> Referent | None:
    if place is None or not 0 <= place < len(parents := glossary.model.parents):
        return None
    return Referent(glossary.state_name(place), (Scale(parents[place], parents[place].values),))


def _latent(
    tree: Syntax, latents: Iterable[Latent], causes: tuple[Syntax, ...], glossary: Glossary
) -> Referent:
    kinds = {(latent.values, latent.is_deterministic and latent.parent): latent for latent in latents}
    return Referent(tree, tuple(map(glossary.scale, kinds.values())), causes)


def _subscripted(stem: str, phrase: Phrase, reading: Reading) -> Referent | None:
    script = spelled(phrase.subscript)
    if f"{stem}_{script}" in reading.bound:
        return _bound(reading.bound[f"{stem}_{script}"], phrase, reading)
    binding = reading.bound.get(LAST if script == "n" else script)
    if isinstance(binding, Index):
        return _member(stem, binding, phrase, reading.glossary)
    if binding is None and script == "n" and reading.glossary.has_any_size:
        return _at(stem, integer(-1), phrase, reading) or _fixed(stem, script, phrase, reading)
    if (near := reading.shifted(phrase.subscript)) is not None:
        return _at(stem, near[1], phrase, reading)
    if isinstance(binding, Syntax) and binding.kind == "number":
        return _fixed(stem, str(binding.value), phrase, reading)
    if isinstance(binding, Syntax) or any(own.type == "SIGN" for own in phrase.subscript):
        return _by_number(stem, phrase, reading)
    return _fixed(stem, script, phrase, reading)


def _member(stem: str, index: Index, phrase: Phrase, glossary: Glossary) -> Referent | None:
    """That of the parent with a running index."""
    letter, latents = named(index.letter), glossary.latents(index.group)
    state = named(f"X_{index.letter}")
    if glossary.has_family(stem, index.group):
        return Referent(named(f"{stem}_{index.letter}"))
    if glossary.items(stem) is not None:
        return Referent(node("index", letter, text=glossary.constants[canonical(stem)]))
    if stem in CAUSES or (stem == index.group and stem):
        if glossary.has_rules:
            raise phrase.error(
                "in a gate with rules, an index runs over the rules. Write the parents by name."
            )
        parents = {
            glossary.model.parents[latent.parent or 0].states: latent.parent or 0 for latent in latents
        }
        variables = [glossary.model.parents[place] for place in parents.values()]
        return Referent(state, tuple(Scale(variable, variable.values) for variable in variables))
    if stem in LATENTS:
        return _latent(node("index", letter, text=index.group or "ζ"), latents, (state,), glossary)
    owners = [group for group in glossary.groups if glossary.has_family(stem, group)]
    if owners:
        raise phrase.error(
            rf"only the members of {owners[0]} have this. Write {index.letter} \in {owners[0]}."
        )
    return None


def _at(stem: str, place: Syntax, phrase: Phrase, reading: Reading) -> Referent | None:
    """That of the parent at a place, or at -1 for the last.

    The notation has no name for its state or parameter, but a sum over it alone gives them.
    """
    letter = reading.fresh()
    if (found := _member(stem, Index(letter, ALL), phrase, reading.glossary)) is None:
        return None
    alone = [loop(letter, named("parents")), *filters([compare(named(letter), "==", place)])]
    if place == integer(-1):
        alone = [loop(letter, node("slice", place, NOTHING, NOTHING, text="parents"))]
    if found.causes is None:
        return found._replace(tree=reduced("sum", found.tree, alone))
    causes = tuple(reduced("sum", cause, alone) for cause in found.causes)
    return found._replace(tree=node("index", place, text="ζ"), causes=causes)


def _fixed(stem: str, script: str, phrase: Phrase, reading: Reading) -> Referent | None:
    """A name whose subscript is a number or a word."""
    glossary, name = reading.glossary, f"{stem}_{script}"
    if any(canonical(name) in names for names in (glossary.parameters, glossary.constants, glossary.leaks)):
        return _plain(canonical(name), phrase, reading)
    number = int(script) if script.isascii() and script.isdigit() and len(script) < 9 else None
    if (items := glossary.items(stem)) is not None and number and number <= len(items):
        return Referent(items[number - 1])
    place = glossary.variable(script, is_loose=True) if number is None else number - 1
    if stem in LATENTS:
        return _fixed_latent(script, place, number is not None, glossary)
    own = glossary.variable(canonical(name))
    own = glossary.variable(name) if own is None else own
    return _parent(place if own is None and stem in CAUSES else own, glossary)


def _fixed_latent(script: str, place: int | None, is_number: bool, glossary: Glossary) -> Referent | None:
    for name in (canonical(script), canonical(f"ζ_{script}")):
        if name in glossary.leaks:
            return _latent(named(name), [glossary.leaks[name]], (), glossary)
    latents = glossary.latents(ALL)
    if place is None or not 0 <= place < len(latents) or (glossary.has_rules and not is_number):
        return None
    causes = tuple(map(glossary.state_name, latents[place].parents))
    return _latent(named(latents[place].name), [latents[place]], causes, glossary)


def _by_number(stem: str, phrase: Phrase, reading: Reading) -> Referent | None:
    """θ_y is θ1 where y is 1, θ2 where it is 2, and so on. A list counts from 1, so t_{y+1} is its item y."""
    glossary = reading.glossary
    number = replace(reading, is_event=False).value(parse(phrase.subscript, phrase.head))
    if glossary.items(stem) is not None and offset(number)[1] > 0:
        return Referent(node("index", plus(number, -1), text=glossary.constants[canonical(stem)]))
    if glossary.is_indexed(stem):
        raise phrase.error(
            "this subscript may leave the parents, which count from 1 to n. Let a letter run over them."
        )
    tree, names = GAP, {name: name for name in glossary.parameters} | glossary.constants
    numbered = {
        int(own.subscript): name
        for name in names
        if (own := parts(name)).subscript.isdigit() and own.stem + own.label == stem
    }
    for value in sorted(numbered, reverse=True):
        tree = node("if", compare(number, "==", literal(value)), named(names[numbered[value]]), tree)
    return Referent(tree) if numbered else None


def unknown_symbol(phrase: Phrase, reading: Reading) -> InputError:
    glossary, script = reading.glossary, spelled(phrase.subscript)
    name = f"{phrase.text}_{script}" if script else phrase.text
    is_free = len(script) == 1 and script.isalpha() and script not in reading.bound
    if is_free and glossary.is_indexed(phrase.text):
        return phrase.error(
            f"nothing binds the index {script} here. A big operator reaches over one product, so put a sum "
            "after it in brackets."
        )
    families = (
        family_of(own, parts(own).subscript) if glossary.is_indexed(parts(own).stem) else own
        for own in glossary.model.parameters
    )
    names = [*dict.fromkeys(families), *glossary.constants, *glossary.groups, "x_i", "n"]
    return phrase.error(
        f"the gate has no {name}. It has {listed(names)}. "
        f'Pass --rename {name}=… with the gate\'s name for it, or define it after "where".'
    )
