"""The names of a formula in parameters: `q_i`, `X_i` and the parents' own."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from symgates.algebra.names import canonical, is_family, member
from symgates.errors import AmbiguityError, InputError
from symgates.notation.grounding import Index, Scope, bound_in, latent, meaning_of, scope_name
from symgates.notation.syntax import Syntax, named

INDEX_LETTER = re.compile(r"_([^\W\d_])(?=_|$)")


@dataclass(frozen=True)
class Member:
    """A cause as an index finds it. `number` is what `_i` becomes for it, and a rule has no `parent`."""

    name: str
    number: int
    parent: int | None
    parameters: Collection[str]


@dataclass(frozen=True)
class Names:
    """Resolves the names that depend on an index or on the row."""

    members: Sequence[Member]
    parents: Mapping[str, int]
    state: Callable[[int], Syntax]  # the number of the state of the parent at a place
    parameters: Collection[str]
    has_groups: bool  # so that a plain number could count within a group or among all parents
    brings: bool  # whether a family that the gate lacks is a new one
    _owners: dict[str, Member] = field(default_factory=dict, init=False)
    _families: dict[str, bool] = field(default_factory=dict, init=False)

    def resolve(self, name: str, scope: Scope, in_event: bool) -> Syntax | None:
        """None for a name that means what it does in `combine`, or is a plain parameter."""
        bound, meaning = bound_in(scope), meaning_of(name, scope)
        if name in bound:
            return None
        parent = self.parents.get(name, self.parents.get(canonical(name)))
        if parent is not None and meaning is None:  # with rules, a parent has no ζ
            return None if canonical(name) in self.parameters else self.state(parent)
        if parent is not None and meaning is not None and meaning.kind == "latent" and not in_event:
            if canonical(name) in self.parameters:
                raise AmbiguityError(f'"{name}" is both a parent and a parameter. Rename one of them.')
            return self.state(parent)
        return None if meaning else self._indexed(canonical(name), bound)

    def labelled(self, name: str, label: str) -> str | None:
        """`κ_i^{12}` is `κ12_i`, as `κ_1^{12}` is `κ12_1`."""
        if not label.isdigit() or not (match := re.fullmatch(r"([^\W\d_]+)_([^\W\d_])", canonical(name))):
            return None
        is_label = len(label) > 1 or self._has(f"{match[1]}{label}_i")
        return f"{match[1]}{label}_{match[2]}" if is_label and match[1] != "X" else None

    def _indexed(self, name: str, bound: Scope) -> Syntax | None:
        indices = {canonical(letter): value for letter, value in bound.items()}
        letters = [letter for letter in INDEX_LETTER.findall(name) if letter in indices]
        if not letters and is_family(name):
            raise InputError(f'the index of {name} is unbound. Add "for i in parents".')
        if not letters:
            return None
        family = INDEX_LETTER.sub(lambda match: "_i" if match[1] == letters[0] else match[0], name)
        if name in self.parameters and not self._has(family):
            return None
        if letters[1:] or (letters != ["i"] and is_family(name)):
            raise InputError(f"{name} has two indices, and a parameter belongs to one parent.")
        place = self._place(name, letters[0], indices[letters[0]])
        own = self.members[place]
        if family == "X_i" or (family == "x_i" and not self._has(family)):
            if own.parent is None:
                raise InputError(
                    f"with rules, the index of {name} runs over the rules. Name the parent itself."
                )
            return self.state(own.parent)
        if family in ("ζ_i", "z_i") and not self._has(family):
            return latent(place)
        return named(self._parameter(name, family, own))

    def _place(self, name: str, letter: str, index: Syntax) -> int:
        if index.kind == "latent" and index.value < len(self.members):
            return int(index.value)
        if isinstance(index.value, Index):
            return index.value.place
        if index.kind != "number" or not isinstance(index.value, int) or index.text or self.has_groups:
            raise AmbiguityError(
                f"it is unclear which parent {name} means. "
                f'Bind {letter} by "for {letter} in parents", or for a group G by "for {letter} in indices(G)".'
            )
        if index.value not in range(len(self.members)):
            raise InputError(
                f"indices count from 0 to {len(self.members) - 1}, so {name} has no parent at {letter} = "
                f'{index.value}. Write "for {letter} in parents".'
            )
        return index.value

    def _parameter(self, name: str, family: str, own: Member) -> str:
        wanted = member(family, own.number)
        if wanted in own.parameters:
            return wanted
        is_brought = self.brings and not self._has(family) and scope_name(wanted) not in self.parents
        if not is_brought:
            raise InputError(
                f"{name} reaches {own.name}, which has no such parameter. "
                'Name the parameters of its local table, or leave it out, as "for i in indices(G)" does.'
            )
        if (owner := self._owners.setdefault(wanted, own)) is not own:
            raise InputError(
                f"{name} gives {wanted} to both {owner.name} and {own.name}. Use another letter for one of them."
            )
        return wanted

    def _has(self, family: str) -> bool:
        if family not in self._families:
            self._families[family] = any(member(family, own.number) in own.parameters for own in self.members)
        return self._families[family]
