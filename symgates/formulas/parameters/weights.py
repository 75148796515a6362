"""The weights of events on single causes, put in from their local tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from symgates.algebra.arithmetic import multiply, subtract
from symgates.algebra.names import is_family, with_index
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import ONE, PRODUCT, TNORM, ZERO, Term, fold, number, parameter, parameters_of
from symgates.formulas import laws
from symgates.formulas.events import conjuncts, passing
from symgates.formulas.known import Known
from symgates.formulas.parameters.cases import Conditions, Facts, Undecided
from symgates.formulas.sizes import solved
from symgates.formulas.spelling import standard
from symgates.formulas.sums import less
from symgates.formulas.tables import Table
from symgates.formulas.trees import States, Trees, indices, membership, operation, with_part, with_value
from symgates.model.gate import Event
from symgates.notation.grounding import ground, latent, latents_in, meaning_of
from symgates.notation.segments import NoPattern, Segment
from symgates.notation.syntax import Syntax, call, literal, named, node, rewritten, walk

FOREIGN = "it has an operator that does not follow from the laws"


class Range(NamedTuple):
    """The members of a segment that are in these states, which are those of the parents and not of their ζ."""

    segment: Segment
    states: States


@dataclass(frozen=True)
class Context:
    """Unless it `splits` into cases, each test on the parents' states stays in the formula as a factor."""

    facts: Facts
    splits: bool = False
    bound: Mapping[str, Range] = field(default_factory=dict)  # an index is in one state, and a set in several

    def binding(self, name: str, segment: Segment, states: States) -> "Context":
        return replace(self, bound={**self.bound, name: Range(segment, states)})

    def indices(self) -> list[Range]:
        return [own for name, own in self.bound.items() if name.islower()]

    def apart(self, filters: Sequence[Syntax], states: States) -> list[Syntax]:
        """The tests of `filters`, less those that keep out parents who are in other states anyway."""
        tests = [own for clause in filters for own in conjuncts(clause.args[0])]
        if any(
            test.kind != "compare" or test.args[1].text not in self.bound or test.text not in ("!=", "not in")
            for test in tests
        ):
            raise NoPattern(FOREIGN)
        return [test for test in tests if self.bound[test.args[1].text].states & states]


class Restater:
    """Each big operator is a symbol in a term, so that the algebra simplifies what stands around it."""

    def __init__(self, known: Known, tables: Mapping[Segment, Table]) -> None:
        model = known.model
        self.model, self.tables = model, tables
        self.algebra, self.conditions = Algebra(model.calculus), Conditions(tables)
        self.trees, self.known = Trees(model, list(tables), ()), known.with_segments(tables)
        self._algebras = {own: self.algebra.assuming(*table.assumptions) for own, table in tables.items()}
        self._symbols: dict[Syntax, Term] = {}
        self._trees: dict[Term, Syntax] = {}

    def symbol(self, tree: Syntax) -> Term:
        if tree.kind == "number":
            return number(tree.value)
        symbol = self._symbols.setdefault(standard(tree), parameter(f"∏{len(self._symbols):04}"))
        self._trees.setdefault(symbol, tree)
        return symbol

    def is_own(self, term: Term) -> bool:
        """Whether it has a parameter of the parent that some index stands for."""
        return any(name not in self.model.parameters for name in parameters_of(term))

    def tree(self, term: Term) -> Syntax:
        calculus = self.model.calculus

        def visit(part: Term, args: list[Syntax]) -> Syntax:
            is_times = part.op == calculus.times and all(map(self.algebra.order.is_degree, part.args))
            if part.op not in (PRODUCT, TNORM) and not is_times:
                return operation(part, args)
            pairs = sorted(zip(part.args, args, strict=True), key=lambda pair: self._first_symbol(pair[0]))
            factors = [tree for _, tree in pairs]
            is_plain = part.op != PRODUCT or calculus.multiplies
            return laws.product(factors) if is_plain else call("mul", *factors)

        return fold(term, visit, dict(self._trees))

    def _first_symbol(self, term: Term) -> str:
        """Parameters stand before big operators, and those in the order in which they came."""
        symbols = (own for own in parameters_of(term) if parameter(own) in self._trees)
        return min((own for own in symbols if self._trees[parameter(own)].kind != "name"), default="")

    def test(self, test: Syntax, context: Context) -> Term:
        """1 where it holds and 0 elsewhere."""
        if test not in context.facts and test.kind in ("compare", "and", "or"):
            facts = (own if answer else node("not", own) for own, answer in context.facts.items())
            test = self.plainest(test, *facts)
        if test.kind == "number" or test in context.facts:
            return number(int(bool(test.value if test.kind == "number" else context.facts[test])))
        if context.splits:
            raise Undecided(test)
        return self.symbol(test)

    def plainest(self, test: Syntax, *facts: Syntax) -> Syntax:
        """With the counts of parents on the left, or else y or a letter."""
        counts = [part for part in walk(test) if part.text == "sum"]
        names = [name for name in map(named, ["y", *sorted(self.model.letters)]) if name in walk(test)]
        return self.known.given(*facts).plainest(solved(test, counts or names[:1]))

    def counted(self, test: Syntax) -> Syntax:
        """A threshold counts the causes whose weight is above 0, as every symbolic one is assumed to be."""
        context = Context({})

        def count(part: Syntax) -> Syntax:
            if (part.kind, part.text) != ("call", "sum") or not any(own.text == "P" for own in walk(part)):
                return part
            item, clause = part.args[0].args
            segment, states = self.range_of(clause.args[0], context)
            events = [own.args[0] for own in walk(item) if own.text == "P"]
            inner = {state: context.binding(clause.text, segment, frozenset([state])) for state in states}
            passed = [
                state for state in states if all(self.weight(own, inner[state]) is not ZERO for own in events)
            ]
            return self.conditions.count(segment, frozenset(passed), {})

        def fixed(part: Syntax) -> Syntax:
            if part.kind != "compare" or part.args[0].text != "P" or not (places := latents_in(part)):
                return part
            weights = self.model.weights(self._event(part.args[0].args[0], places[0]))
            return self.tree(self._by_row(places[0], [ZERO if own is ZERO else ONE for own in weights]))

        return rewritten(rewritten(test, fixed), count)

    def _event(self, event: Syntax, place: int) -> Event:
        return Event(place, tuple(sorted(passing(event, place, self.model.latents[place].values))))

    def weight(self, event: Syntax, context: Context) -> Term:
        """Where the event names y or a letter, the weights of some states stand beside each test on that."""
        member = next((part for part in walk(event) if part.kind == "index"), None)
        if member is None:
            event = rewritten(event, self._resolved)
            (place,) = latents_in(event)
            member, values, weigh = (
                latent(place),
                self.model.latents[place].values,
                partial(self._of_fixed, place),
            )
        elif (index := member.args[0].text) in context.bound:
            values, weigh = context.bound[index].segment.values, partial(self._of_member, index, context)
        else:
            raise NoPattern(FOREIGN)
        has_letters = any(
            part.kind == "name" and part.text in ("y", *self.model.letters) for part in walk(event)
        )
        flags: dict[Term, list[int]] = {}
        for z, value in enumerate(values):
            test = with_part(event, member, literal(value))
            flag = (
                self.test(test, context)
                if has_letters
                else number(int(bool(ground(test, self.model.scope).value)))
            )
            flags.setdefault(flag, []).append(z)
        if len(flags) == 1:
            return next(iter(flags))
        return self.algebra.plus(*(self.algebra.times(flag, weigh(states)) for flag, states in flags.items()))

    def _of_fixed(self, place: int, states: Sequence[int]) -> Term:
        rows = self.model.latents[place].rows
        return self._by_row(place, [self.algebra.plus(*(row[z] for z in states)) for row in rows])

    def _of_member(self, index: str, context: Context, states: Sequence[int]) -> Term:
        segment, (state,) = context.bound[index]
        weight = self._algebras[segment].plus(*(self.tables[segment].rows[state][z] for z in states))
        families = filter(is_family, parameters_of(weight))
        return self.algebra.rebuild(
            weight, {parameter(name): parameter(with_index(name, index)) for name in families}
        )

    def _resolved(self, part: Syntax) -> Syntax:
        meaning = meaning_of(part.text, self.model.scope) if part.kind == "name" else None
        return meaning if meaning and meaning.kind == "latent" else part

    def _by_row(self, place: int, weights: Sequence[Term]) -> Term:
        """A weight of a fixed latent variable, which has one for each state of its parent, or of its rule."""
        algebra, variable = self.algebra, self.model.latents[place]
        if len(set(weights)) == 1:
            return weights[0]
        flags: dict[Term, Term] = {}
        if variable.parent is None:
            applies = algebra.times(
                *(self._is_in(parent, frozenset([state])) for parent, state in variable.when)
            )
            flags = {weights[0]: subtract(ONE, applies), weights[1]: applies}
        for weight in weights if variable.parent is not None else ():
            flags[weight] = self._is_in(
                variable.parent or 0, frozenset(k for k, own in enumerate(weights) if own is weight)
            )
        if ZERO not in flags:
            powers = (
                node("**", self.tree(own), self.tree(flag)) for own, flag in flags.items() if own is not ONE
            )
            return algebra.times(*map(self.symbol, powers))
        return algebra.plus(*(algebra.times(flag, weight) for weight, flag in flags.items()))

    def _is_in(self, place: int, states: States) -> Term:
        parent = self.model.parents[place]
        if parent.values != (0, 1):
            return self.symbol(membership(named(parent.name), states, parent.values))
        own = self.symbol(named(parent.name))
        return own if 1 in states else subtract(ONE, own)

    def range_of(self, source: Syntax, context: Context) -> Range:
        if source.text in context.bound:
            return context.bound[source.text]
        if source.kind == "generator":
            return self.range_of(source.args[1].args[0], context)
        for segment in self.tables:
            if source == indices(segment):
                return Range(segment, self.conditions.possible(segment, context.facts))
        raise NoPattern(FOREIGN)

    def for_binary(self, terms: Mapping[Term, States], state: Syntax) -> Term | None:
        """For a parent that is 0 or 1, a factor such as p_i X_i or 1 - p_i X_i, where that is the shortest."""
        absent, present = (next(term for term in terms if own in terms[term]) for own in (0, 1))
        flag = self.symbol(state)
        if ZERO in (absent, present) and absent is not present:
            return self.algebra.times(*((present, flag) if absent is ZERO else (absent, subtract(ONE, flag))))
        if ONE not in terms and absent is not present:
            return self.algebra.times(self.power(present, state), self.power(absent, less(laws.SURE, state)))
        link = subtract(ONE, present)
        is_shorter = absent is ONE and self.model.calculus.subtracts and link.size < present.size
        return subtract(ONE, multiply(link, flag)) if is_shorter else None

    def factor(self, terms: Mapping[Term, States], index: str, segment: Segment) -> Syntax:
        """One expression for a parent that has each of the `terms` in some of its states."""
        state, values = named(f"X_{index}"), self.tables[segment].parent.values
        if values == (0, 1) and len(terms) == 2 and (short := self.for_binary(terms, state)):
            return self.tree(short)
        if terms.keys() == {ZERO, ONE}:
            return membership(state, terms[ONE], values)
        *others, last = sorted(terms, key=lambda term: (not parameters_of(term), term is ZERO))
        weight = self.tree(last)
        for term in reversed(others):
            weight = node("if", membership(state, terms[term], values), self.tree(term), weight)
        return weight

    def power(self, base: Term, exponent: Syntax) -> Term:
        if base is ONE or exponent == laws.NEVER:
            return ONE
        return base if exponent == laws.SURE else self.symbol(node("**", self.tree(base), exponent))


def unrolled(item: Syntax, clauses: Sequence[Syntax]) -> list[Syntax]:
    """The items of loops over levels."""
    if not clauses:
        return [item]
    first, *rest = clauses
    if any(part.kind == "name" for part in walk(first)) or (
        first.kind == "for" and first.args[0].text != "range"
    ):
        raise NoPattern(FOREIGN)
    if first.kind == "filter":
        return unrolled(item, rest) if ground(first.args[0], {}).value else []
    levels = map(literal, range(*(ground(end, {}).value for end in first.args[0].args)))
    turns = ([with_value(own, first.text, level) for own in (item, *rest)] for level in levels)
    return [own for each, *later in turns for own in unrolled(each, later)]
