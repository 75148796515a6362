"""The ways to prove equations about one gate, none of which knows how they were derived."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from symgates import limits
from symgates.algebra.simplify import Algebra
from symgates.automaton.accumulators import Automaton
from symgates.errors import InputError, at, listed
from symgates.formulas.counting.census import Causes
from symgates.formulas.counting.proof import Counting
from symgates.formulas.events import is_logical
from symgates.formulas.induction.proof import Proof, prove_formula
from symgates.formulas.known import Known
from symgates.formulas.tables import Table, has_one_size, shared_tables
from symgates.formulas.trees import require_shallow, with_value
from symgates.formulas.trials import ALL_ROWS, Trials, claims_of, try_sizes
from symgates.model.equations import Equation
from symgates.model.gate import Model
from symgates.model.variables import Variable
from symgates.notation.grounding import folded, latent, meaning_of, scope_name
from symgates.notation.segments import NoPattern, Segment, Shape
from symgates.notation.syntax import Syntax, literal, node, rewritten, walk
from symgates.read.definition import values_of
from symgates.read.family import Family, Size

COUNTING, INDUCTION, ROWS, LAWS, DEFINITION = "counting", "induction", "rows", "laws", "definition"

_LETTERS = (1, 2, 3)  # the values at which a constant that stays a letter is tried, besides its own


class Basis(NamedTuple):
    """What a proof rests on. One that `is_general` holds for all normalised local tables."""

    method: str
    is_general: bool = False


class Prover:
    """`family` has the gate at other sizes. `shape` is None where `combine` names each parent."""

    def __init__(self, model: Model, family: Family) -> None:
        self.family = family if model.function is None else family.without_formula()
        groups = list(model.keys.get("group", {}))
        if empty := {name: 1 for name in groups if not model.scope[name].args}:  # which show no table
            with at(f"with a member in {listed(empty)}"):
                model = family.at(empty)
        self._definition = model.combination.tree if model.combination else node("list", *model.formula_trees)
        self.shape, self.obstacle = None, ""
        try:
            # a setting needs a member, and the formula does not
            unset = Family({**self.family.keys, "set": {}})
            needed = [name for name in groups if not (self.family.tried({name: 0}) or unset.tried({name: 0}))]
            self.shape = Shape(self._definition, model.scope, values_of(model.latents), groups, needed)
        except NoPattern as error:
            self.obstacle = str(error)
        self.model = _widened(model)
        self.known = Known.of(self.model)

    @property
    def segments(self) -> Sequence[Segment]:
        return self.shape.segments if self.shape else ()

    @cached_property
    def tables(self) -> dict[Segment, Table]:
        return shared_tables(self.model, self.segments, self.family)

    def _causes(self, *trees: Syntax) -> Causes:
        """Where each parent is named, those that neither the definition nor the `trees` name are left out."""
        require_shallow(self._definition, *trees)
        if self.shape:
            return Causes(self.segments, self.shape.fixed)
        values, trees = values_of(self.model.latents), (self._definition, *trees)
        meanings = {meaning_of(part.text, self.model.scope) for tree in trees for part in walk(tree)}
        is_whole = self._has_list(*trees)
        return Causes(
            (), {place: own for place, own in values.items() if is_whole or latent(place) in meanings}
        )

    @cached_property
    def is_open(self) -> bool:
        """Whether Y may gain states as n or a letter grows."""
        return not _lists_states(self.model) and self._may_stray()

    @cached_property
    def provisos(self) -> list[str]:
        """What it takes for the gate to exist at another n, or another value of a letter."""
        model, parts = self.model, walk(self._definition)
        places = [part.args[-1] for part in parts if part.kind in ("index", "item")]
        lists = {name for name in model.keys.get("constants", {}) if model.scope[name].kind == "list"}
        may_overrun = any(part.text in model.letters for place in places for part in walk(place)) or (
            not has_one_size(model) and any(part.kind == "index" and part.text in lists for part in parts)
        )
        may_stray = _lists_states(model) and self._may_stray()
        return ["every index is in range"] * may_overrun + ["the effect keeps to its states"] * may_stray

    def _may_stray(self) -> bool:
        model = self.model
        if model.function is None or model.threshold or not (self.shape or model.letters):
            return False
        with suppress(NoPattern):
            return not (
                _is_among(self._definition, model.y_values)
                or Counting(model, self._causes()).stays_within_states()
            )
        return True

    def by_counting(self, equations: Sequence[Equation]) -> Basis:
        """Or else `NoPattern`."""
        trees = [equation.tree for equation in equations]
        if not (self.shape or has_one_size(self.model) or not self._has_list(self._definition, *trees)):
            raise NoPattern(self.obstacle)
        states = None if self.is_open else tuple(range(self.model.output.size))
        equations = [own._replace(states=own.states or states) for own in equations]
        has_tables = "rule" not in self.model.keys and (not self.shape or bool(self.tables))
        try:
            if self.model.threshold or (has_tables and not all(map(self.is_over_latents, trees))):
                raise NoPattern("it rests on the gate's own tables, and no further parent has one")
            Counting(self.model, self._causes(*trees)).prove(equations)
            return Basis(COUNTING, is_general=True)
        except NoPattern:
            if not has_tables:
                raise
        Counting(self.model, self._causes(*trees), self.tables).prove(equations)
        return Basis(COUNTING)

    def holds(self, equations: Sequence[Equation]) -> bool:
        with suppress(NoPattern):
            return bool(self.by_counting(equations))
        return False

    @property
    def names_each_parent(self) -> bool:
        """Whether a further parent would change nothing."""
        return not self._has_list(self._definition)

    def _has_list(self, *trees: Syntax) -> bool:
        lists = {"n", "parents", "ζ", *self.model.keys.get("group", {})}
        return any(
            scope_name(part.text) in lists or part.text in lists for tree in trees for part in walk(tree)
        )

    def is_over_latents(self, tree: Syntax) -> bool:
        """Whether it names no parameter and no state of a parent."""
        nodes = walk(tree)
        known = {"y", *self.model.scope, *(part.text for part in nodes if part.kind == "for")}
        return all(part.text in known for part in nodes if part.kind == "name")

    def proves_normalised(self) -> None:
        if not self.shape:
            raise NoPattern(self.obstacle)
        is_general = all(map(self.is_over_latents, self.model.formula_trees))
        if not (is_general or self.tables):
            raise NoPattern("no further parent has a table")
        Counting(self.model, self._causes(), None if is_general else self.tables).prove_normalised()

    def tried(self, equations: Sequence[Equation], largest: int, all_rows: int = ALL_ROWS) -> Trials:
        sized = self._naming(equations, itertools.islice(self.sized(largest), 200))
        return try_sizes(sized, claims_of(equations, self.model.y_values), all_rows)

    def glanced(self, equations: Sequence[Equation]) -> Trials:
        """A few small sizes, as a last guard on what is proved."""
        all_rows = 256 if has_one_size(self.model) else 9
        sized = self._naming(equations, self._small)
        return try_sizes(sized, claims_of(equations, self.model.y_values), all_rows, is_glance=True)

    def _naming(
        self, equations: Sequence[Equation], sized: Iterable[tuple[Size, Model]]
    ) -> Iterator[tuple[Size, Model]]:
        """An empty group takes along a parameter that its members share, and the equations may name that."""
        names = {part.text for own in equations for part in walk(own.tree)}.intersection(
            self.model.parameters
        )
        for size, model in sized:
            if isinstance(size, int) or all(size.values()) or names.issubset(model.parameters):
                yield size, model

    @cached_property
    def _small(self) -> list[tuple[Size, Model]]:
        return list(itertools.islice(self.sized(3), 6))

    def sized(self, largest: int) -> Iterator[tuple[Size, Model]]:
        """A smaller gate lacks some of the parents that `combine` singles out."""
        model, first = self.model, max([0, *(segment.skip for segment in self.segments)])
        letters = [name for name in sorted(model.letters) if model.scope[name].kind == "number"]
        variants = [
            {name: value} for name in letters for value in _LETTERS if value != model.scope[name].value
        ]
        sizes = (pair for pair in self.family.up_to(first + largest) if self._is_covered(pair[1]))
        # it names ζ9, or sets q9
        if (smallest := next(sizes, None)) is None and (own := self.family.tried(None)):
            smallest = len(own.parents), own
        for size, sized in itertools.chain(filter(None, [smallest]), sizes):
            yield size, sized
            others = (self.family.with_constants(own).tried(size) for own in variants)
            yield from ((size, other) for other in others if other)

    def _is_covered(self, model: Model) -> bool:
        return all(len(model.scope[own.name].args) >= own.skip + own.least for own in self.segments)

    def has_no_larger(self, size: Size) -> bool:
        """Whether a list of constants, with one for each parent, ends the gate at this size."""
        lengths = [len(self.model.scope[name].args) for name in self.model.keys.get("constants", {})]
        return (
            isinstance(size, int)
            and size in lengths
            and not any(map(self.family.tried, (size + 1, 2 * size + 1)))
        )


def gains_states(model: Model) -> bool:
    """Whether Y may have further states at another n, or another value of a letter."""
    if model.function is None or _lists_states(model):
        return False
    try:
        prover = Prover(model, Family(model.keys))
    except InputError:  # an empty group can have no member, so the gate does not grow
        return False
    return prover.model.output != model.output or prover.is_open


def at_state(tree: Syntax, y: int) -> Syntax:
    """With a value for y, and without the tests that this settles."""

    def settled(part: Syntax) -> Syntax:
        if part.kind == "if" and part.args[0].kind == "number":
            return part.args[1 if part.args[0].value else 2]
        is_known = part.kind == "compare" and all(arg.kind == "number" for arg in part.args)
        return folded(part.kind, list(part.args), part.text) if is_known else part

    return rewritten(with_value(tree, "y", literal(y)), settled)


def state_by_state(equations: Sequence[Equation], model: Model) -> list[tuple[int, Equation]]:
    """An equation for each state that they serve, with its place."""
    return [
        (place, Equation(at_state(tree, model.y_values[place]), (place,), sign))
        for tree, states, sign in equations
        for place in states or range(model.output.size)
    ]


def _is_among(tree: Syntax, values: Sequence[int]) -> bool:
    """Whether `combine` plainly takes no other values."""
    if tree.kind in ("if", "group"):
        return all(_is_among(arg, values) for arg in tree.args[tree.kind == "if" :])
    return {0, 1} <= set(values) if is_logical(tree) else tree.kind == "number" and tree.value in values


def _lists_states(model: Model) -> bool:
    output = model.keys.get("output", {})
    return not isinstance(output, str) and "states" in output


def finite_automaton(model: Model) -> Automaton:
    """Or else `NoPattern`."""
    if model.combination is None or model.threshold:
        raise NoPattern("it is more than a function of the latent variables")
    automaton = model.combination.automaton
    if automaton is None or automaton.obstacle:
        raise NoPattern(automaton.obstacle if automaton else model.combination.obstacle)
    return automaton


def _widened(model: Model) -> Model:
    """The gate with the states of Y that larger n reach, unless it lists its own."""
    with suppress(NoPattern):
        top = max(
            [0, *(value for value in finite_automaton(model).output.values() if isinstance(value, int))]
        )
        if model.y_values[-1] < top < limits.STATES and not _lists_states(model):
            values = tuple(range(top + 1))
            return replace(model, output=Variable.of(model.output.name, values), y_values=values)
    return model


def by_induction(model: Model, equations: Sequence[Equation]) -> Proof:
    """Of the weight of each state of Y, or else `NoPattern`."""
    automaton, calculus, everything = finite_automaton(model), model.calculus, range(model.output.size)
    trees = {
        place: tree for tree, states, sign in equations for place in states or everything if sign == "=="
    }
    if model.letters or len(trees) < sum(len(own.states or everything) for own in equations):
        raise NoPattern(
            "an induction takes one formula for each state, in which every constant has its value"
        )
    if calculus.general != calculus:
        with suppress(NoPattern, InputError):  # a proof for every t-norm is the quicker, where there is one
            return prove_formula(automaton, model, trees, Algebra(calculus.general))
    return prove_formula(automaton, model, trees, Algebra(calculus))
