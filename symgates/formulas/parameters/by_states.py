"""The form that authors print: a loop for each state of the parents, split into cases."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from symgates.algebra.arithmetic import divide, linear, subtract
from symgates.algebra.terms import ONE, ZERO, Term
from symgates.formulas import laws
from symgates.formulas.events import is_logical
from symgates.formulas.known import Known
from symgates.formulas.laws import SURE, is_over_sets
from symgates.formulas.parameters.cases import Facts, in_cases
from symgates.formulas.parameters.sets import SetSum
from symgates.formulas.parameters.weights import FOREIGN, Context, Restater, unrolled
from symgates.formulas.spelling import mentions, standard, with_first_index
from symgates.formulas.sums import shifted
from symgates.formulas.tables import Table
from symgates.formulas.trees import States, membership, only, over, with_value
from symgates.notation.segments import NoPattern, Segment
from symgates.notation.syntax import Syntax, compare, literal, named, walk


def by_states(tree: Syntax, known: Known, tables: Mapping[Segment, Table], splits: bool) -> Syntax:
    """With a loop for each state of the parents, and with sums over sets closed. It has yet to be proved."""
    restater = ByStates(known, tables)

    def value(facts: Facts) -> Syntax:
        term = restater.term(tree, Context(facts, splits))
        return with_first_index(restater.tree(term), restater.trees.indices[0].text)

    return in_cases(value, restater.conditions)


class ByStates(Restater):
    def term(self, tree: Syntax, context: Context) -> Term:
        algebra, args = self.algebra, tree.args
        match tree:
            case Syntax("call", (event,), "P"):
                return self.weight(event, context)
            case Syntax("call", (Syntax("generator", (item, *clauses)),), name) if name == "prod":
                return self._product(item, clauses, context)
            case Syntax("call", (Syntax("generator", (item, *clauses)),), name) if (
                name == algebra.calculus.plus
            ):
                return self._total(item, clauses, context)
            case Syntax("if", (test, then, otherwise)):
                holds = self.test(self.counted(test), replace(context, splits=True))
                return self.term(then if holds is ONE else otherwise, context)
            case Syntax("*"):
                return algebra.times(*(self.term(arg, context) for arg in args))
            case _ if not any(part.text == "P" for part in walk(tree)):
                if not is_logical(tree):
                    return self.symbol(tree)
                return self.test(tree, context)
            case Syntax("call", text="max") if algebra.calculus.overlaps:
                return algebra.plus(*(self.term(arg, context) for arg in args))
            case Syntax("+" | "neg"):
                return linear([(1 if tree.kind == "+" else -1, self.term(arg, context)) for arg in args])
            case Syntax("/"):
                return divide(*(self.term(arg, context) for arg in args))
        raise NoPattern(FOREIGN)

    def some(self, segment: Segment, states: States, context: Context, holds: bool = True) -> Term:
        """Whether some member is in these states, or else whether none is. One is, if an index around stands for it."""
        is_there = any(own.segment == segment and own.states <= states for own in context.indices())
        test = SURE if is_there else self.conditions.some(segment, states, context.facts)
        if holds or context.splits:
            return self.test(test, context) if holds else subtract(ONE, self.test(test, context))
        return self.test(self.conditions.denial(test), context)

    def by_state(
        self, item: Syntax, clause: Syntax, context: Context, rest: Sequence[Syntax] = ()
    ) -> dict[Term, States]:
        """Each term that the item of a loop over parents comes to, with the states in which it does."""
        (segment, states), found = self.range_of(clause.args[0], context), dict[Term, States]()
        for state in sorted(states):
            inner = context.binding(clause.text, segment, frozenset([state]))
            term = (
                self._total(item, rest, inner)
                if rest
                else self.term(self._merged(item, clause.text, inner), inner)
            )
            found[term] = found.get(term, frozenset()) | {state}
        return found

    def _depends(self, term: Term, index: Syntax) -> bool:
        """On this index, and not on one of the same name that a loop within it binds."""
        return mentions(standard(self.tree(term)), index.text)

    def _other(
        self, term: Term, clause: Syntax, segment: Segment, own: States, states: States
    ) -> Term | None:
        """The maximum over all the parents in their `own` states, if `term` is that over all but the one at hand."""
        match self.tree(term):
            case Syntax("call", (Syntax("generator", (item, inner, apart)),), "max") if (
                inner.args == clause.args
            ):
                tests = self.conditions.test(named(f"X_{inner.text}"), segment, own, states)
                is_rest = [apart] == only(compare(named(inner.text), "!=", named(clause.text)), *tests)
                if is_rest and not mentions(item, clause.text):
                    return self.symbol(over("max", item, inner, *only(*tests)))
        return None

    def _merged(self, item: Syntax, index: str, context: Context) -> Syntax:
        """A parent that is picked goes back among the others, if it weighs what it would there."""
        match item:
            case Syntax("*", (own, Syntax("call", (Syntax("generator", (each, others, apart)),), "prod"))):
                is_rest = apart.args == (compare(named(others.text), "!=", named(index)),)
                there = with_value(each, others.text, named(index))
                if is_rest and self.term(own, context) is self.term(there, context):
                    return over("prod", each, others)
        return item

    def _product(self, item: Syntax, clauses: Sequence[Syntax], context: Context) -> Term:
        (first, *filters), factors = clauses, []
        (segment, states), index = self.range_of(first.args[0], context), named(first.text)
        terms, is_set = self.by_state(item, first, context), first.args[0].text in context.bound
        state, is_binary = named(f"X_{index.text}"), self.tables[segment].parent.values == (0, 1)
        is_partial = is_set or (context.apart(filters, states) and any(map(self.is_own, terms)))
        has_cases = len(terms.keys() - {ONE}) > 1 or (
            is_binary and len(terms) == 2 and self.for_binary(terms, state)
        )
        if is_partial and has_cases:
            apart = context.apart(filters, states)
            return self.symbol(over("prod", self.factor(terms, first.text, segment), first, *only(*apart)))
        zeros = terms.pop(ZERO, frozenset())
        for term, own in terms.items():
            apart = context.apart(filters, own)
            if term is ONE:
                continue
            if not (is_set or self._depends(term, index) or any(test.text != "!=" for test in apart)):
                count = self.conditions.count(segment, own, context.facts)
                factors.append(self.power(term, shifted(count, -len(apart))))
            else:
                tests = apart + self.conditions.test(state, segment, own, states - zeros)
                factors.append(self.symbol(over("prod", self.tree(term), first, *only(*tests))))
        if zeros and (is_set or context.apart(filters, zeros)):
            allowed = membership(state, states - zeros, self.tables[segment].parent.values)
            factors.append(self.symbol(over("prod", allowed, first, *only(*context.apart(filters, zeros)))))
        elif zeros:
            factors.append(self.some(segment, zeros, context, holds=False))
        return self.algebra.times(ONE, *factors)

    def _total(self, item: Syntax, clauses: Sequence[Syntax], context: Context) -> Term:
        algebra, (first, *rest) = self.algebra, clauses
        if first.kind != "for":
            raise NoPattern(FOREIGN)
        if first.args[0].text in ("range", "subsets"):
            if any(map(is_over_sets, clauses)):
                return SetSum(self, self.term, item, clauses, context).term()
            return algebra.plus(ZERO, *(self.term(own, context) for own in unrolled(item, clauses)))
        filters = rest[: bool(rest) and rest[0].kind == "filter"]
        (segment, states), index, addends = self.range_of(first.args[0], context), named(first.text), []
        for term, own in self.by_state(item, first, context, rest[len(filters) :]).items():
            apart = context.apart(filters, own)
            if term is ZERO:
                continue
            is_same, other = not self._depends(term, index), self._other(term, first, segment, own, states)
            if algebra.calculus.overlaps and (other or (is_same and [test.text for test in apart] == ["!="])):
                # one of a pair only has to be there
                count = self.conditions.count(segment, own, context.facts)
                addends.append(
                    algebra.times(self.test(compare(count, ">=", literal(2)), context), other or term)
                )
            elif apart or not is_same:
                tests = apart + self.conditions.test(named(f"X_{index.text}"), segment, own, states)
                addends.append(
                    self.symbol(over(algebra.calculus.plus, self.tree(term), first, *only(*tests)))
                )
            elif algebra.calculus.overlaps:
                addends.append(algebra.times(self.some(segment, own, context), term))
            else:
                count = self.conditions.count(segment, own, context.facts)
                addends.append(self.symbol(laws.product([count, self.tree(term)])))
        return algebra.plus(ZERO, *addends)
