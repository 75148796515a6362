"""Sums over sets, which close once a parent's weights are 0, 1 or shared: to a test, a binomial or a power."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from symgates.algebra.terms import ONE, ZERO, Term
from symgates.formulas.events import joined
from symgates.formulas.laws import NEVER, SURE, is_over_sets
from symgates.formulas.parameters.weights import Context, Restater
from symgates.formulas.sizes import at_least_sizes, ranged, reached, sizes_of
from symgates.formulas.sums import less, shifted
from symgates.formulas.trees import States, indices, loop, only, over, size_of, with_part, with_value
from symgates.notation.segments import Segment
from symgates.notation.syntax import Syntax, call, compare, named, node, walk

Pair = tuple[Term, Term]  # what a parent gives a product if it is in a set, and if it is not


@dataclass
class _Set:
    """`factors` are the products over its members and over the others. `kinds` has the states that give each pair."""

    name: Syntax
    source: Syntax
    size: Syntax
    segment: Segment
    factors: list[Syntax]
    kinds: Mapping[Pair, States]
    is_alone: bool  # in its segment

    @property
    def shared(self) -> list[Pair]:
        return [pair for pair in self.kinds if not {*pair} <= {ZERO, ONE}]

    @property
    def is_free(self) -> bool:
        """Whether those outside it cost nothing, so that a further member can only lower the product."""
        return all(outside is ONE for _, outside in self.kinds)

    def giving(self, inside: Term) -> States:
        return frozenset[int]().union(*(own for pair, own in self.kinds.items() if pair[0] is inside))


class SetSum:
    """One sum or maximum over sets. `term` restates any part of a formula."""

    def __init__(
        self,
        restater: Restater,
        term: Callable[[Syntax, Context], Term],
        item: Syntax,
        clauses: Sequence[Syntax],
        context: Context,
    ) -> None:
        self._restater, self._term, self._calculus = restater, term, restater.model.calculus
        self._factors = list(item.args if item.kind == "*" else [item])
        self._test, sizes = sizes_of(clauses, restater.trees)
        sources = {named(own.text): own.args[0].args[0] for own in filter(is_over_sets, clauses)}
        ranges = {name: restater.range_of(source, context) for name, source in sources.items()}
        for name, own in ranges.items():
            context = context.binding(name.text, *own)
        self._context, self._known, self._sets = context, restater.known, list[_Set]()
        for name, (segment, states) in ranges.items():
            factors = [own for own in self._factors if own.text == "prod" and name in walk(own)]
            kinds: dict[Pair, States] = {}
            for state in sorted(states):
                pair = self._pair(factors, name, segment, state)
                kinds[pair] = kinds.get(pair, frozenset()) | {state}
            is_alone = (
                sources[name].kind != "generator"
                and [own.segment for own in ranges.values()].count(segment) == 1
            )
            self._sets.append(_Set(name, sources[name], sizes[name], segment, factors, kinds, is_alone))
            self._known = self._known.within(NEVER, sizes[name], size_of(segment))

    def _pair(self, factors: Sequence[Syntax], name: Syntax, segment: Segment, state: int) -> Pair:
        terms = {
            first.args[0] == name: self._term(
                item, self._context.binding(first.text, segment, frozenset([state]))
            )
            for item, first, *_ in (own.args[0].args for own in factors)
        }
        return terms.get(True, ONE), terms.get(False, ONE)

    def _count(self, own: _Set, *pairs: Pair) -> Syntax:
        states = frozenset[int]().union(*(own.kinds.get(pair, ()) for pair in pairs))
        count = self._restater.conditions.count(own.segment, states, {})
        self._known = self._known.within(NEVER, count, size_of(own.segment))
        return count

    def _drop(self, own: _Set) -> None:
        self._factors = [factor for factor in self._factors if factor not in own.factors]

    def term(self) -> Term:
        restater, algebra = self._restater, self._restater.algebra
        self._sets = [own for own in self._sets if not self._is_settled(own)]
        tops = {own.size: size_of(own.segment) for own in self._sets}
        if self._calculus.overlaps:
            if (flipped := self._by_parity()) is not None:
                return flipped
            free = [own.size for own in self._sets if own.is_free]
            self._test = at_least_sizes(self._test, free, list(tops), self._known)
        tied = [own for own in self._sets if self._is_tied(own)]
        for own in tied:
            tops[own.size] = self._count(own, (ONE, ONE), *own.shared)
            if self._calculus.overlaps:  # under sum, the binomial coefficient is 0 from there on
                self._test = joined("and", [self._test, compare(own.size, "<=", tops[own.size])])
        values, loops, tests = ranged(self._test, tops, restater.known, self._known)
        inner = [test for test in tests if set(walk(test)) & tops.keys()]
        holds = restater.test(joined("and", [test for test in tests if test not in inner]), self._context)
        if holds is ZERO:
            return ZERO
        if not (tied or loops) and (single := self._single(values)):
            return algebra.times(holds, self._term(single, self._context))
        powers = [self._powers(own, values[own.size]) for own in tied]
        sets = [
            clause for own in self._sets if own not in tied for clause in self._loop(own, values[own.size])
        ]
        term = algebra.times(*powers, *(self._term(own, self._context) for own in self._factors), ONE)
        if term is not ZERO and (loops or sets):
            term = restater.symbol(
                over(self._calculus.plus, restater.tree(term), *loops, *only(*inner), *sets)
            )
        return algebra.times(holds, term)

    def _single(self, values: Mapping[Syntax, Syntax]) -> Syntax | None:
        """Over the parents, in place of a set with one member beside empty ones."""
        if [size for size in values.values() if size != NEVER] != [SURE] or not self._is_all(self._sets):
            return None
        own = next(own for own in self._sets if values[own.size] == SURE)
        inside = [factor.args[0].args for factor in own.factors if factor.args[0].args[1].args[0] == own.name]
        if len(inside) != 1 or not all(each.is_free for each in self._sets):
            return None
        return over(self._calculus.plus, inside[0][0], loop(named(inside[0][1].text), indices(own.segment)))

    def _is_all(self, sets: Sequence[_Set]) -> bool:
        """Whether nothing counts but who is in these sets: no other factor, and no parent that was picked before."""
        is_picked = any(name.islower() for name in self._context.bound)
        return not is_picked and {*self._factors} <= {factor for own in sets for factor in own.factors}

    def _by_parity(self) -> Term | None:
        """Where every other size passes, one parent at most has to leave its most possible state."""
        own = self._sets[0] if len(self._sets) == 1 else None
        if not (own and own.is_alone and self._is_all([own]) and all(ONE in pair for pair in own.kinds)):
            return None
        if not any(part.kind == "%" for part in walk(self._test)):
            return None
        test = self._known.plainest(self._test)
        if not self._known.implies(compare(test, "!=", with_part(test, own.size, shifted(own.size, 1)))):
            return None
        restater, index = self._restater, named(own.factors[0].args[0].args[1].text)
        most = self._count(own, *(pair for pair in own.kinds if pair[0] is ONE))
        holds = restater.test(with_part(test, own.size, most), self._context)
        weights = [
            with_value(item, first.text, index) for item, first, *_ in (f.args[0].args for f in own.factors)
        ]
        flip = over("max", node("*", *weights), loop(index, own.source))
        return restater.algebra.plus(holds, self._term(flip, self._context))

    def _is_settled(self, own: _Set) -> bool:
        """Where each weight is 0 or 1, a set only asks whether there are enough parents for it, and not too many."""
        has_choice = (ONE, ONE) in own.kinds and self._calculus.subtracts
        if not own.is_alone or own.shared or (ZERO, ZERO) in own.kinds or has_choice:
            return False
        low, high = self._count(own, (ONE, ZERO)), self._count(own, (ONE, ZERO), (ONE, ONE))
        if (test := reached(self._test, own.size, low, high, size_of(own.segment), self._known)) is None:
            return False
        self._test = test
        self._drop(own)
        return True

    def _is_tied(self, own: _Set) -> bool:
        """Whether all the parents that may or may not be in the set have the same weights."""
        if not own.is_alone or len(own.shared) != 1 or ZERO in own.shared[0]:
            return False
        is_free = self._calculus.overlaps and own.shared[0][1] is ONE
        others = {(ZERO, ONE), *[(ONE, ONE)] * is_free}
        return own.kinds.keys() <= {*own.shared, *others} and not any(
            map(self._restater.is_own, own.shared[0])
        )

    def _powers(self, own: _Set, size: Syntax) -> Term:
        restater, ((inside, outside),), many = self._restater, own.shared, self._count(own, *own.shared)
        self._drop(own)
        if (ONE, ONE) in own.kinds:  # those that cost nothing are taken first
            return restater.power(inside, call("max", NEVER, less(size, self._count(own, (ONE, ONE)))))
        ways = [restater.symbol(call("comb", many, size))] * (self._calculus.subtracts and size != NEVER)
        return restater.algebra.times(
            *ways, restater.power(inside, size), restater.power(outside, less(many, size))
        )

    def _loop(self, own: _Set, size: Syntax) -> list[Syntax]:
        """Over the sets of one size, with only the parents in the states that a member can be in."""
        restater, (segment, states) = self._restater, self._context.bound[own.name.text]
        terms = {inside for inside, _ in own.kinds}
        is_binary = self._calculus.subtracts and restater.tables[segment].parent.values == (0, 1)
        is_plain = is_binary or len(terms - {ZERO}) > 1  # where the factor shows its 0 at no cost
        allowed = frozenset() if size == NEVER else states if is_plain else states - own.giving(ZERO)
        self._context = self._context.binding(own.name.text, segment, allowed)
        index = next(letter for letter in restater.trees.indices if letter.text not in self._context.bound)
        index, first, *filters = (
            own.source.args if own.source.kind == "generator" else (index, loop(index, own.source))
        )
        tests = restater.conditions.test(named(f"X_{index.text}"), segment, allowed, states)
        tests = [*self._context.apart(filters, allowed), *tests]
        source = node("generator", index, first, *only(*tests)) if tests else first.args[0]
        return [loop(own.name, call("subsets", source, size))] * (size != NEVER)
