"""What the gate calls its parameters, constants, variables and groups."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from symgates.algebra.names import canonical, member, parts
from symgates.algebra.terms import parameters_of
from symgates.errors import AmbiguityError, InputError
from symgates.model.gate import Latent, Model
from symgates.model.variables import NameIndex, Variable
from symgates.notation.syntax import Syntax, call, named

CAUSES = ("x", "X")
WEIGHTS = ("P", "p", "Pr", "Prob", "ℙ", "π", "Π", "Poss")
LATENTS = ("ζ", "z", "Z")
_SAMPLE = 100  # of the members of a group, whose parameters show its families
ALL = ""  # in place of a group: all the parents, or all the rules


class Scale(NamedTuple):
    """A variable, with the number that a formula sees for each of its states."""

    variable: Variable
    values: tuple[int, ...]

    def number(self, word: str) -> int | None:
        try:
            return self.values[self.variable.index(word)]
        except AmbiguityError:
            raise
        except InputError:
            return None


class Glossary:
    def __init__(self, model: Model) -> None:
        self.model = model
        typed = (weight for latent in model.latents for weight in latent.typed)
        # Also those that `set` replaces.
        self.parameters = frozenset([*model.parameters, *parameters_of(*typed)])
        self.groups = list(model.keys.get("group", ()))
        self.has_rules = "rule" in model.keys
        self.has_any_size = not self.groups and "parent" not in model.keys
        self.has_one_size = not self.groups and "parent" in model.keys
        self.constants = {canonical(name): name for name in model.keys.get("constants", ())}
        self.leaks = {latent.name: latent for latent in model.latents if latent.is_leak}
        self.output = Scale(model.output, model.y_values)
        self._variables = NameIndex(variable.name for variable in model.variables)
        self._stems = {parts(name).stem + parts(name).label for name in self.parameters}

    @cached_property
    def _words(self) -> set[str]:
        names = [
            *self.parameters,
            *self.constants,
            *self.leaks,
            *self.groups,
            *self._stems,
            "Pr",
            "Prob",
            "Poss",
        ]
        states = [state for variable in self.model.variables for state in variable.states]
        return {*names, *states, "true", "false"}

    def is_word(self, letters: str) -> bool:
        return letters in self._words or self._variables.find(letters) is not None

    @cached_property
    def taken(self) -> frozenset[str]:
        """The letters that no loop may bind in the notation, where they would hide something of the gate's."""
        subscripts = (parts(name).subscript for name in self.parameters)
        names = (variable.name for variable in self.model.variables)
        return frozenset(
            [*self.parameters, *self.constants, *self.model.scope, *subscripts, *names, *"yPXπΠ"]
        )

    def knows(self, name: str) -> bool:
        """Whether a name, such as `k` or `x_1`, has a meaning in the gate."""
        own = canonical(name)
        is_listed = any(own in names for names in (self.parameters, self.constants, self.leaks, self.groups))
        is_numbered = "_" in name and name.partition("_")[0] in (*CAUSES, *LATENTS)
        return is_listed or is_numbered or own == "n" or own in self._variables.names

    def is_indexed(self, stem: str) -> bool:
        """Whether parents have their own ones, so that a subscript on it is a parent's index."""
        is_variable = stem in (*CAUSES, *LATENTS, *self.groups)
        return is_variable or stem in self._families or self.items(stem) is not None

    @cached_property
    def _families(self) -> set[str]:
        """The stems of the parameters that carry the number of a parent, with and without their labels."""
        stems = {
            stem for stem in self._stems for group in self.groups or [ALL] if self.has_family(stem, group)
        }
        return stems | {stem.rstrip("0123456789") for stem in stems}

    def has_family(self, stem: str, group: str) -> bool:
        """Whether the members of a group have parameters of their own with that stem."""
        latents = self.latents(group)[:_SAMPLE]
        if not self.groups:
            return any(member(f"{stem}_i", latent.number) in self.parameters for latent in latents)
        names = (parameters_of(*latent.typed, *latent.weights) for latent in latents)
        found = [
            member(f"{stem}_i", latent.number) in own for latent, own in zip(latents, names, strict=True)
        ]
        return any(found) and (bool(group) or all(found))

    def items(self, name: str) -> Sequence[Syntax] | None:
        """Those of a constant that is a list."""
        value = self.model.scope.get(self.constants.get(canonical(name), ""))
        return value.args if value is not None and value.kind == "list" else None

    def latents(self, group: str) -> list[Latent]:
        return [self.model.latents[item.value] for item in self.model.scope[group or "ζ"].args]

    def indices(self, group: str) -> Syntax:
        return call("indices", named(group)) if group else named("parents")

    def size(self, group: str) -> Syntax:
        return call("len", named(group)) if group else named("n")

    def variable(self, name: str, is_loose: bool = False) -> int | None:
        """The place of a parent, or that of the output, which comes last. A loose name may be in any case."""
        place = self._variables.find(name)
        return place if place is not None and (is_loose or self._variables.names[place] == name) else None

    def state_name(self, parent: int) -> Syntax:
        """What stands in a formula for the number of a parent's state."""
        return named(self.model.parents[parent].name)

    def scale(self, latent: Latent) -> Scale:
        """The states of a ζ go by the names of those of its parent if it copies them, or else of the output."""
        if latent.is_deterministic and latent.parent is not None:
            return Scale(self.model.parents[latent.parent], latent.values)
        numbers = dict(zip(map(str, latent.values), latent.values, strict=True))
        states = zip(self.model.output.states, self.output.values, strict=True)
        # In ζ = 1, 1 stays a number though a state of the output has that name.
        if latent.values == self.output.values and all(numbers.get(name, own) == own for name, own in states):
            return self.output
        return Scale(Variable.of(latent.name, latent.values), latent.values)

    def is_whole(self, tree: Syntax) -> bool:
        """Whether a tree is surely a whole number, on which ⊗ and the arithmetic product agree."""
        if tree.kind == "number":
            return isinstance(tree.value, int)
        if tree.kind in ("name", "index") and canonical(tree.text) in self.constants:
            return self.is_whole(self.model.scope[tree.text])
        if tree.kind == "name":
            return not self.is_parameter(tree.text)
        if tree.kind in ("compare", "//", "filter", "for"):
            return True
        is_weight = tree.kind in ("/", "entry") or (tree.kind, tree.text) == ("call", "P")
        return not is_weight and all(map(self.is_whole, tree.args))

    def is_parameter(self, name: str) -> bool:
        """Also a member of a family, such as `q_j`."""
        return name in self.parameters or (name[-2:-1] == "_" and name[:-2] in self._stems)

    def is_degree(self, tree: Syntax) -> bool:
        """Whether a tree surely lies in [0, 1]."""
        match tree:
            case Syntax("number", value=value):
                return bool(0 <= value <= 1)
            case Syntax("name", text=name):
                is_binary = all(sorted(parent.values) == [0, 1] for parent in self.model.parents)
                return self.is_parameter(name) or (name.startswith("X_") and is_binary)
            case Syntax("+", (Syntax("number", value=1), Syntax("neg", (part,)))) | Syntax(
                "generator", (part, *_)
            ):
                return self.is_degree(part)
            case (
                Syntax("if", (_, *options))
                | Syntax("*", options)
                | Syntax("call", options, "max" | "min" | "prod")
            ):
                return all(map(self.is_degree, options))
        return (tree.kind, tree.text) == ("call", "P")
