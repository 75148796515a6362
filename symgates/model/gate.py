"""A gate as the engine sees it: checked, and expanded to one latent variable for each cause."""

import itertools
import math
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeVar

from symgates.algebra.calculi import Calculus
from symgates.algebra.relations import Relation
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import (
    LOCAL,
    NUMBER,
    ONE,
    PRODUCT,
    QUOTIENT,
    SUM,
    ZERO,
    Term,
    make,
    parameters_of,
    replaced,
    subterms,
)
from symgates.automaton.combination import Combination
from symgates.automaton.function import Function
from symgates.errors import InputError, at
from symgates.model.labelled import one_row
from symgates.model.settings import Settings
from symgates.model.symbols import LATENT, stems_of
from symgates.model.variables import Variable
from symgates.notation.syntax import Syntax

Row = tuple[Term, ...]
Seen = Mapping[str, int]  # the place of a state, for some variables by name
Kept = TypeVar("Kept")

NONE_SEEN: Seen = {}


@dataclass(frozen=True)
class Latent:
    """A latent variable and its local table. It follows a parent, or a rule's tests, or nothing (a leak)."""

    name: str
    rows: tuple[Row, ...]  # one for each state of the parent; a rule has (fails, applies), a leak one
    values: tuple[int, ...]  # the number that f sees for each state
    parent: int | None = None
    when: tuple[tuple[int, int], ...] = ()  # a rule's tests, as (parent, state)
    is_deterministic: bool = False
    number: int = field(default=0, compare=False)  # what `_i` is in its table
    drafts: tuple[tuple[Term | None, ...], ...] = field(default=(), compare=False)  # None is "rest"

    @property
    def typed(self) -> list[Term]:
        """Its weights before `set`."""
        return [weight or ZERO for row in self.drafts for weight in row]

    @property
    def is_leak(self) -> bool:
        return self.parent is None and not self.when

    @property
    def parents(self) -> list[int]:
        """Those whose states select its row."""
        return [parent for parent, _ in self.when] if self.parent is None else [self.parent]

    @property
    def weights(self) -> list[Term]:
        return [weight for row in self.rows for weight in row]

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
    may_be_open: bool = False  # whether a count that the assumptions do not settle may stay as a conditional
    presumed: tuple[Relation, ...] = ()  # that symbolic weights are above 0, where no one has said so


@dataclass(frozen=True, eq=False)
class Model:
    """`function` gives the place of Y's state, and defines the gate if present. Otherwise `formula` does."""

    name: str
    algebra: Algebra
    parents: tuple[Variable, ...]
    output: Variable
    latents: tuple[Latent, ...]
    function: Function | None
    formula: tuple[Term, ...] | None = (
        None  # over the weights of events, for each state of Y, if it defines the gate
    )
    threshold: Threshold | None = None
    latex: Mapping[str, str] = field(default_factory=dict)  # the author's own symbols, see model/symbols.py
    keys: Mapping[str, Any] = field(default_factory=dict)  # the gate file that it came from
    scope: Mapping[str, Syntax] = field(default_factory=dict)  # the names that `combine` and `formula` see
    y_values: tuple[int, ...] = ()  # the number that `combine` gives, and `formula` sees, for each state
    combination: Combination | None = None  # `combine`, for every n
    formula_trees: tuple[Syntax, ...] = ()  # `formula` as it was parsed, for each state
    has_other_calculus: bool = False  # than the one that its file or the catalogue gives it
    settings: Settings = field(default_factory=Settings)
    typed_formula: tuple[Term, ...] = ()  # `formula` before `set`
    letters: frozenset[str] = frozenset()  # the constants that formulas keep by name
    indicators: tuple[Latent, ...] = ()  # copies of the parents, for a `formula` that reads their states
    _memo: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def calculus(self) -> Calculus:
        return self.algebra.calculus

    def remember(self, key: Hashable, compute: Callable[[], Kept]) -> Kept:
        """Keep a result for as long as this gate lives. Threads that ask at once all get the first one."""
        result: Kept = self._memo[key] if key in self._memo else self._memo.setdefault(key, compute())
        return result

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, tuple(getattr(self, own.name) for own in fields(self) if own.init)

    @property
    def variables(self) -> tuple[Variable, ...]:
        """The parents, and then the output."""
        return (*self.parents, self.output)

    @cached_property
    def stems(self) -> set[str]:
        """The names from which variables are numbered: ζ, the groups, and X where parents go without a name."""
        has_x = any(re.fullmatch("X[0-9]+", parent.name) for parent in self.parents)
        names = {variable.name for variable in self.variables}
        return {LATENT, *self.keys.get("group", ()), *["X"] * has_x} - names

    @cached_property
    def members(self) -> dict[str, tuple[int, ...]]:
        """The places of the parents that are numbered from each stem."""
        stems = [dict(stems_of(parent.name)) for parent in self.parents]
        return {stem: tuple(k for k, own in enumerate(stems) if stem in own) for stem in sorted(self.stems)}

    @property
    def sizes(self) -> tuple[int, ...]:
        """The number of states of each parent."""
        return tuple(parent.size for parent in self.parents)

    @property
    def local_weights(self) -> list[Term]:
        return [weight for latent in self.latents for weight in latent.weights]

    @property
    def is_plain(self) -> bool:
        """Whether it is nothing but f over independent latent variables, so that the fold gives its entries."""
        return self.function is not None and self.threshold is None

    @property
    def is_renumbered(self) -> bool:
        """Whether Y's states are integers for which f gives other numbers, so that Y = y has two readings."""
        return self.output.has_integer_states and self.y_values != self.output.values

    @property
    def formula_names_parameters(self) -> bool:
        """If so, the local weights alone do not settle its entries."""
        return bool(parameters_of(*self.typed_formula))

    @cached_property
    def formula_parameters(self) -> list[str]:
        """Those that its formula has, and no local table."""
        return sorted(set(parameters_of(*(self.formula or ()))) - set(parameters_of(*self.local_weights)))

    @cached_property
    def parameters(self) -> list[str]:
        assumed = [side for left, _, right in self.algebra.assumptions for side in (left, right)]
        return parameters_of(*self.local_weights, *assumed, *(self.formula or ()))

    @cached_property
    def is_polynomial(self) -> bool:
        """Whether its entries are identities between polynomials, which rest on no assumption."""
        terms = subterms([*self.local_weights, *(self.formula or ())])
        return not self.calculus.overlaps and all(
            not term.args or term.op in (SUM, PRODUCT) or (term.op == QUOTIENT and term.args[1].op == NUMBER)
            for term in terms
        )

    def at_row(self, given: Sequence[int]) -> "Model":
        """The gate with just those assumptions that bear on the weights of one row."""
        weights = [weight for latent in self.latents for weight in latent.rows[int(latent.row_at(given))]]
        assumptions = self.algebra.assumptions
        kept = {*assumptions.about(parameters_of(*weights, *(self.formula or ()))), *assumptions.on_tnorm}
        return replace(self, algebra=Algebra(self.calculus, filter(kept.__contains__, assumptions)))

    @property
    def row_count(self) -> int:
        return math.prod(self.sizes)

    def choices(self, seen: Seen) -> list[Sequence[int]]:
        """The places of the states that each parent can take."""
        return [[seen[parent.name]] if parent.name in seen else range(parent.size) for parent in self.parents]

    def rows(self, seen: Seen = NONE_SEEN) -> Iterator[tuple[int, ...]]:
        """The places of the parents' states in each row. The last parent varies fastest."""
        return itertools.product(*self.choices(seen))

    def states_at(self, given: Sequence[int]) -> tuple[str, ...]:
        """The names of the parents' states at those places."""
        return tuple(parent.states[place] for parent, place in zip(self.parents, given, strict=True))

    @cached_property
    def sources(self) -> tuple[Latent, ...]:
        """All that an event can be on."""
        return self.latents + self.indicators

    def row_of(self, event: Event, x: Sequence[Any]) -> Any:
        """The row of its local table that the parents' states select."""
        return self.sources[event.latent].row_at(x)

    def with_latents(self, latents: Iterable[Latent]) -> "Model":
        """The gate with other local weights, of whose order nothing is assumed."""
        return replace(self.with_open_counts(), latents=tuple(latents))

    def with_open_counts(self) -> "Model":
        """The gate, where a count that the assumptions do not settle stays a test."""
        return replace(self, threshold=self.threshold and replace(self.threshold, may_be_open=True))

    def at_any_values(self) -> "Model":
        """The gate as `set` would take it: with a threshold that counts a weight only where it is above 0."""
        if not (threshold := self.threshold):
            return self
        stated = (own for own in self.algebra.assumptions if own not in threshold.presumed)
        return replace(self.with_open_counts(), algebra=Algebra(self.calculus, stated))

    def with_settings(self, terms: Iterable[Term]) -> tuple[Term, ...]:
        return tuple(replaced(term, dict(self.settings)) for term in terms)

    def weights(self, event: Event) -> list[Term]:
        """The weight of an event in each row of its local table."""
        return [self.weight(event, row) for row in range(len(self.sources[event.latent].rows))]

    def weight(self, event: Event, row: int) -> Term:
        algebra, latent = self.algebra, self.sources[event.latent]
        weights = latent.rows[row]
        if event.if_applies and not latent.applies(row):
            return ZERO
        if len(event.states) == len(weights) and not event.unless:
            return ONE
        weight = algebra.plus(*[weights[state] for state in event.states] or [ZERO])
        if event.unless and algebra.order.below(weight, self.weight(Event(event.latent, event.unless), row)):
            return ZERO
        return weight

    def locate(self, given: object) -> list[int]:
        """The place of each parent's state, from `1,0`, `Flu=yes,Cold=no`, a sequence or labelled data."""
        with at("given"):
            states = one_row(self.parents, given)
            if len(states) != len(self.parents):
                raise InputError(
                    f"the gate has {len(self.parents)} parents, and needs a state for each, not {len(states)}."
                    + f" For that many, add -n {len(states)}."
                    * ("parent" not in self.keys and "group" not in self.keys)
                )
            return [parent.index(state) for parent, state in zip(self.parents, states, strict=True)]

    def over(
        self, parents: Sequence[Variable], places: Sequence[int], turns: Sequence[Sequence[int]]
    ) -> "Model":
        """The same gate over other variables. `parents[k]` is its parent `places[k]`, with the states `turns[k]`."""
        new = {old: place for place, old in enumerate(places)}

        def moved(latent: Latent) -> Latent:
            if latent.parent is None:
                tests = ((new[parent], turns[new[parent]].index(state)) for parent, state in latent.when)
                return replace(latent, when=tuple(sorted(tests)))
            turn = turns[new[latent.parent]]
            drafts = latent.drafts and tuple(latent.drafts[row] for row in turn)
            rows = tuple(latent.rows[row] for row in turn)
            return replace(latent, parent=new[latent.parent], rows=rows, drafts=drafts)

        latents, indicators = (tuple(map(moved, own)) for own in (self.latents, self.indicators))
        return replace(self, parents=tuple(parents), latents=latents, indicators=indicators)
