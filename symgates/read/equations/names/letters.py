"""Letters that stand for something else: the gate's own symbols, `--rename`, and those under "where"."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple

from symgates.algebra.names import canonical, is_family, parts
from symgates.errors import InputError, at, brief
from symgates.model.symbols import LATENT
from symgates.read.equations.latex.brackets import bracketed
from symgates.read.equations.latex.lexemes import BAR, OPERANDS, Lexeme, Lexemes, Place, everything, spelled
from symgates.read.equations.latex.scanning import Scanner
from symgates.read.equations.names.glossary import Glossary

Arguments = dict[str, tuple[Lexeme, ...]]


def matched(pattern: Lexemes, lexemes: Lexemes, wild: Collection[str]) -> Arguments | None:
    """What each of the `wild` letters in the scripts of `pattern` stands for, if `lexemes` start like it."""
    found: Arguments = {}
    if len(lexemes) < len(pattern):
        return None
    for model, own in zip(pattern, lexemes, strict=False):
        if model[:2] != own[:2]:
            return None
        wanted, given = _characters(model.inside), _characters(own.inside)
        if len(wanted) == 1 and wanted[0].text in wild and given:
            found[wanted[0].text] = own.inside
        elif len(wanted) != len(given):
            return None
        else:
            for left, right in zip(wanted, given, strict=True):
                if left.type == "NAME" and left.text in wild and right.type in ("NAME", "NUMBER"):
                    found[left.text] = (right,)
                elif left.text != right.text:
                    return None
    return found


def _characters(script: Lexemes) -> list[Lexeme]:
    """`\\mathrm{ab}`, `ab` and `a,b` are one script."""
    atoms = (own for own in everything(script) if own.type != "COMMA")
    return [own._replace(text=sign) for own in atoms for sign in own.text]


class Alias(NamedTuple):
    """`its` lexemes stand for `ours`. A `state` does so only where one is due, and a `scalar` takes no subscript."""

    its: tuple[Lexeme, ...]
    ours: tuple[Lexeme, ...]
    role: str = ""

    @property
    def wild(self) -> set[str]:
        """The indices: single letters that are the whole of a subscript of ours."""
        scripts = (spelled(own.inside) for own in everything(self.ours) if own.type == "SUB")
        return {script for script in scripts if script.isalpha() and script != "L"}

    def fits(self, before: Lexemes, after: Lexemes) -> bool:
        last, following = (own[0].type if own else "" for own in (before, after))
        if self.role == "state":
            return following not in OPERANDS if last == "RELATION" else (last, following) == ("", "COLON")
        return self.role != "scalar" or following != "SUB"


class Aliases:
    """Turns a paper's symbols into the gate's names. Each is replaced once, so two may swap."""

    def __init__(self, glossary: Glossary, rename: Mapping[str, str]) -> None:
        self._glossary = glossary
        own = [self._renamed(str(its), str(ours)) for its, ours in rename.items()]
        self._words = {alias.its[0].text for alias in own}
        self._by_first: dict[tuple[str, str], list[Alias]] = {}
        for alias in sorted([*own, *self._spelled()], key=lambda alias: (-len(alias.its), len(alias.wild))):
            self._by_first.setdefault(alias.its[0][:2], []).append(alias)

    def is_word(self, letters: str) -> bool:
        return letters in self._words or self._glossary.is_word(letters)

    def applied(self, lexemes: Lexemes) -> tuple[Lexeme, ...]:
        found: list[Lexeme] = []
        start = 0
        while start < len(lexemes):
            first = lexemes[start]
            for alias in self._by_first.get(first[:2], ()):
                stop = start + len(alias.its)
                arguments = matched(alias.its, lexemes[start:stop], alias.wild)
                if arguments is not None and alias.fits(found[-1:], lexemes[stop : stop + 1]):
                    found += _filled(
                        alias.ours, {k: self.applied(own) for k, own in arguments.items()}, first.place
                    )
                    start = stop
                    break
            else:
                found.append(first._replace(inside=self.applied(first.inside)) if first.inside else first)
                start += 1
        return tuple(found)

    def _renamed(self, its: str, ours: str) -> Alias:
        with at(f"rename {brief(its)}"):
            source, target = (_option(text, self._glossary.is_word) for text in (its, ours))
            names = [own.text for own in target if own.type == "NAME"]
            for name in names:
                if not (self._glossary.is_word(name) or self._glossary.is_indexed(name) or name in (*"nyY",)):
                    raise InputError(f'the gate has no "{brief(name)}". Put its own name after the =.')
        is_symbol = all(own.type in ("SUB", "SUP") for own in target[1:])
        return Alias(source, target if is_symbol else (Lexeme("GROUP", "(", inside=target),))

    def _spelled(self) -> Iterator[Alias]:
        """Those of the gate's `[latex]` table."""
        model, states = self._glossary.model, dict[tuple[str, ...], list[Alias]]()
        families = {key: own for key, own in model.keys.get("latex", {}).items() if is_family(key)}
        for key, latex in {**families, **model.latex}.items():
            its = _scanned(latex, self.is_word) if isinstance(latex, str) else ()
            if not its:
                continue
            if key in self._glossary.parameters or canonical(key) in self._glossary.constants:
                yield Alias(its, _subscripted(key), "scalar" * (self._glossary.items(key) is None))
            elif is_family(key):
                yield Alias(its, _subscripted(canonical(key)))
            elif state := self._state(key):
                alias = Alias(its, (Lexeme("NUMBER" if state.isdigit() else "NAME", state),), "state")
                states.setdefault(tuple(own.text for own in everything(its)), []).append(alias)
            else:
                yield Alias(its, (Lexeme("NAME", key),))
                yield from self._small(key, its) if key in (LATENT, "X", model.output.name) else ()
        # A symbol that two variables use for different states is left unread.
        yield from (alike[0] for alike in states.values() if len({alias.ours for alias in alike}) == 1)

    def _small(self, variable: str, its: tuple[Lexeme, ...]) -> Iterator[Alias]:
        """Where C stands for X, c stands for x."""
        letter = its[0].text.lower()
        if letter != its[0].text and not (self._glossary.knows(letter) or self._glossary.is_indexed(letter)):
            ours = variable.lower() if variable in self._glossary.model.stems else "y"
            for accent in ("", BAR):
                yield Alias(
                    (its[0]._replace(text=letter + accent), *its[1:]), (Lexeme("NAME", ours + accent),)
                )

    def _state(self, key: str) -> str:
        model = self._glossary.model
        owners = [*model.stems, *(own.name for own in model.variables), *(own.name for own in model.latents)]
        return next((key[len(owner) + 1 :] for owner in owners if key.startswith(f"{owner}.")), "")


def _scanned(text: str, is_word: Callable[[str], bool], is_plain: bool = False) -> tuple[Lexeme, ...]:
    return bracketed(Scanner(Place(text), is_word, is_plain).lexemes())


def _option(text: str, is_word: Callable[[str], bool]) -> tuple[Lexeme, ...]:
    """One side of `--rename`, in LaTeX or in the notation, where `p0` is `p_0`."""
    if is_word(text) and not re.search("[0-9_]", text):
        return (Lexeme("NAME", text),)
    lexemes = _scanned(text, is_word, is_plain="\\" not in text)
    if not lexemes or any(own.type == "BAD" for own in lexemes):
        raise InputError(f'cannot read "{brief(text)}". Write a symbol, as in theta_i=q_i or K=n.')
    found: list[Lexeme] = []
    for lexeme, following in zip(lexemes, [*lexemes[1:], Lexeme("")], strict=True):
        found += (
            _subscripted(canonical(lexeme.text))
            if lexeme.type == "NAME" and following.type != "SUB"
            else [lexeme]
        )
    return tuple(found)


def _subscripted(name: str) -> tuple[Lexeme, ...]:
    stem, subscript, label = parts(name)
    script = (Lexeme("NUMBER" if subscript.isdigit() else "NAME", subscript),)
    return (Lexeme("NAME", stem + label), *[Lexeme("SUB", inside=script)] * bool(subscript))


def _filled(ours: Lexemes, arguments: Arguments, place: Place) -> tuple[Lexeme, ...]:
    def filled(own: Lexeme) -> Lexeme:
        given = arguments.get(spelled(own.inside)) if own.type == "SUB" else None
        return own._replace(place=place, inside=given or _filled(own.inside, arguments, place))

    return tuple(map(filled, ours))
