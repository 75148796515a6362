"""A gate as the engine sees it: checked, and expanded to one latent variable for each cause."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

from symgates.algebra.calculi import Calculus
from symgates.algebra.semiring import Algebra
from symgates.algebra.terms import LOCAL, ONE, ZERO, Term, make, parameters_of
from symgates.errors import InputError, at, unknown
from symgates.model.combination import Function
from symgates.model.variables import Variable, label
from symgates.notation.syntax import Syntax

Row = tuple[Term, ...]


@dataclass(frozen=True)
class Latent:
    """A latent variable and its local table. It follows a parent, or a rule's tests, or nothing (a leak)."""

    name: str
    rows: tuple[Row, ...]  # one for each state of the parent; a rule has (fails, applies), a leak one
    values: tuple[int, ...]  # the number that f sees for each state
    parent: int | None = None
    when: tuple[tuple[int, int], ...] = ()  # a rule's tests, as (parent, state)
    is_deterministic: bool = False

    @property
    def is_leak(self) -> bool:
        return self.parent is None and not self.when

    def row_at(self, x: Sequence[Any]) -> Any:
        """The row that the parents' states select. They may be NumPy arrays that broadcast."""
        if self.parent is not None:
            return x[self.parent]
        return math.prod([x[parent] == state for parent, state in self.when]) if self.when else 0

    def applies(self, row: int) -> bool:
        """Whether a row is that of a cause at work: a rule that applies, or a parent that is not inert."""
        inert = (ONE, *[ZERO] * (len(self.values) - 1))
        return bool(row) if self.when else not self.is_leak and self.rows[row] != inert


class Event(NamedTuple):
    """States of one latent variable. Its weight is the leaf of every plan and formula."""

    latent: int
    states: tuple[int, ...]
    unless: tuple[int, ...] = ()  # the weight is 0 where these states alone reach it
    if_applies: bool = False  # the weight is 0 where the cause is not at work

    def term(self) -> Term:
        return make(LOCAL, (), self)


@dataclass(frozen=True)
class Threshold:
    at: tuple[int, ...]
    count: Literal["causes", "combinations"]


@dataclass(frozen=True, eq=False)
class Model:
    """`function` gives the place of Y's state, and defines the gate if present. Otherwise `formula` does."""

    name: str
    algebra: Algebra
    parents: tuple[Variable, ...]
    output: Variable
    latents: tuple[Latent, ...]
    function: Function | None
    formula: tuple[Term, ...] | None = None  # over the weights of events, one for each state of Y
    threshold: Threshold | None = None
    latex: Mapping[str, str] = field(default_factory=dict)  # parameters' own LaTeX
    keys: Mapping[str, Any] = field(default_factory=dict)  # the gate file that it came from
    scope: Mapping[str, Syntax] = field(default_factory=dict)  # the names that `combine` and `formula` see
    y_values: tuple[int, ...] = ()  # the number that `combine` gives, and `formula` sees, for each state

    @property
    def calculus(self) -> Calculus:
        return self.algebra.calculus

    @cached_property
    def parameters(self) -> list[str]:
        weights = [weight for latent in self.latents for row in latent.rows for weight in row]
        assumed = [side for left, _, right in self.algebra.assumptions for side in (left, right)]
        return parameters_of(*weights, *assumed, *(self.formula or ()))

    @property
    def row_count(self) -> int:
        return math.prod(len(parent.states) for parent in self.parents)

    def rows(self) -> Iterator[tuple[int, ...]]:
        """The places of the parents' states in each row. The last parent varies fastest."""
        return itertools.product(*(range(len(parent.states)) for parent in self.parents))

    def weights(self, event: Event) -> list[Term]:
        """The weight of an event in each row of its local table."""
        return [self.weight(event, row) for row in range(len(self.latents[event.latent].rows))]

    def weight(self, event: Event, row: int) -> Term:
        algebra, latent = self.algebra, self.latents[event.latent]
        weights = latent.rows[row]
        if event.if_applies and not latent.applies(row):
            return ZERO
        if len(event.states) == len(weights) and not event.unless:
            return ONE
        weight = algebra.plus(*[weights[state] for state in event.states] or [ZERO])
        if event.unless and algebra.order.below(weight, self.weight(Event(event.latent, event.unless), row)):
            return ZERO
        return weight

    def locate(self, given: str | Sequence[object] | Mapping[str, object]) -> list[int]:
        """The place of each parent's state, from `1,0`, `Flu=yes,Cold=no`, a sequence or a mapping."""
        names = [parent.name for parent in self.parents]
        if isinstance(given, str):
            items = [item.strip() for item in given.strip("() ").split(",")]
            pairs = [item.partition("=") for item in items]
            by_name = all(sign and name.strip() in names for name, sign, _ in pairs[:1])
            given = {name: state for name, _, state in pairs} if by_name else items
            if len(given) < len(items):
                raise InputError("given: a parent is named twice.")
        with at("given"):
            if isinstance(given, Mapping):
                states = {label(name): state for name, state in given.items()}
                for name in states.keys() - set(names):
                    raise unknown("parent", name, names)
                given = [states[name] for name in names if name in states]
            if len(given) != len(names):
                raise InputError(
                    f"the gate has {len(names)} parents, and needs a state for each, not {len(given)}."
                    + f" For that many, add -n {len(given)}."
                    * ("parent" not in self.keys and "group" not in self.keys)
                )
            return [parent.index(state) for parent, state in zip(self.parents, given, strict=True)]
