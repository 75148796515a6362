"""A resolved formula in an author's idiom: big operators, powers, counts, cases, and events in words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from symgates.algebra.terms import NUMBER, ONE, QUOTIENT, ZERO, Term, make, number, subterms, uses
from symgates.notation.syntax import Syntax
from symgates.render.latex.spelling import latex_name
from symgates.render.mathematics.conditions import Limits, compared, conjoined, denied, limits_of, merged
from symgates.render.mathematics.lexicon import Lexicon
from symgates.render.mathematics.resolution import resolved
from symgates.render.mathematics.shapes import (
    NOTHING,
    added,
    addends,
    binding,
    form,
    free_variables,
    is_binary,
    is_degree,
    is_whole,
    minus,
    relation,
    words,
)

_LEAVES = ("latent", "state", "words", "variable", "constant", "real", "degree", "group")
_CLAMP = {"max": number(-1), "min": ONE}


def phrased(tree: Syntax, lexicon: Lexicon, of_weights: bool = True) -> Term:
    """`of_weights` says that `*` and `prod` are ⊗, as in a formula, and not arithmetic, as in `combine`."""
    return Phraser(lexicon, of_weights).value(resolved(tree, lexicon, of_weights))


def is_test(term: Term) -> bool:
    return term.op in ("compare", "and", "or", "not") or (term.op == "loop" and term.value in ("any", "all"))


def _idiom(function: str, args: Sequence[Term]) -> Term | None:
    """An empty maximum needs no 0 beside it, and a whole number that is held between -1 and 1 is its sign."""
    bound, *others = sorted(args, key=lambda arg: arg.op != NUMBER)
    if len(others) != 1 or function not in _CLAMP:
        return None
    (inner,) = others
    if (function, bound, inner.op, inner.value) == ("max", ZERO, "big", "max") and _is_level(inner.args[0]):
        return inner
    if inner.op == "call" and {function: bound, inner.value: _CLAMP.get(inner.value)} == _CLAMP:
        free = [arg for arg in inner.args if arg is not _CLAMP[inner.value]]
        if len(inner.args) == 2 and len(free) == 1 and is_whole(free[0]):
            return form("call", *free, value="sgn")
    return None


def _is_level(term: Term) -> bool:
    return term.op == "latent" and all(value >= 0 for value, _ in term.value)


@dataclass(frozen=True)
class Phraser:
    lexicon: Lexicon
    of_weights: bool

    def value(self, term: Term) -> Term:
        if term.op in _LEAVES:
            return term
        if term.op == "not" and is_binary(term.args[0]):
            return minus(ONE, term.args[0])
        if is_test(term):
            return form("indicator", self.test(term))
        if term.op == "loop":
            return self._loop(term.value, term.args[0], term.args[1:])
        if term.op == "weight":
            return self._weight(term.args[0])
        if term.op == "choice":
            test, then, otherwise = self.test(term.args[0]), *map(self.value, term.args[1:])
            return form("cases", then, test, *(otherwise.args if otherwise.op == "cases" else [otherwise]))
        if term.op == "filtered":
            return self._set(term.args[0], term.args[1], list(map(self.test, term.args[2:])))
        args = list(map(self.value, term.args))
        if term.op == "signed":
            return added(zip(term.value, args, strict=True))
        if term.op in ("times", "scaled"):
            return self._product(args, term.op == "times")
        if term.op == QUOTIENT and uses("big", args[0]) and not uses("big", args[1]):
            return self._product([form(QUOTIENT, ONE, args[1]), args[0]], False)
        if term.op == "**" and self._differs(args[0]) and addends(args[1])[0][0] > 0:
            is_reciprocal = args[1].op == NUMBER and args[1].value < 0
            return form("**" if is_reciprocal else "tnorm power", *args)
        if term.op == "call" and (idiom := _idiom(term.value, args)):
            return idiom
        return make(term.op, tuple(args), term.value)

    def test(self, term: Term, holds: bool = True) -> Term:
        """The condition that `term` is true, or that it is false."""
        if term.op == "not":
            return self.test(term.args[0], not holds)
        if term.op in ("and", "or"):
            parts = list(map(self.test, term.args))
            flat = [own for part in parts for own in (part.args if part.op == term.op else [part])]
            flat = conjoined(flat) if term.op == "and" else flat
            whole = form(term.op, *flat) if flat[1:] else flat[0]
            return whole if holds else form("not", whole)
        if term.op == "loop" and is_test(term):
            return self._quantified(
                (term.value == "all") == holds, self.test(term.args[0], holds), term.args[1:]
            )
        if (
            term.op == "compare"
            and term.value in ("==", "!=")
            and is_test(term.args[0])
            and term.args[1] in (ZERO, ONE)
        ):
            return self.test(term.args[0], holds == ((term.value == "==") == (term.args[1] is ONE)))
        if term.op == "compare":
            test = compared(self.value(term.args[0]), term.value, self.value(term.args[1]))
        else:
            test = denied(relation(self.value(term), "==", ZERO))
        return test if holds else denied(test)

    def _differs(self, term: Term) -> bool:
        """Whether ⊗ is not the arithmetic product on it."""
        return self.of_weights and not self.lexicon.model.calculus.multiplies and is_degree(term)

    def _product(self, factors: Sequence[Term], is_tnorm: bool) -> Term:
        degrees = [factor for factor in factors if self._differs(factor)]
        if is_tnorm and degrees[1:]:
            op, name = ("call", "min") if self.lexicon.model.calculus.selects else ("ast", None)
            flat = [
                own
                for part in degrees
                for own in (part.args if (part.op, part.value) == (op, name) else [part])
            ]
            factors = [*(factor for factor in factors if factor not in degrees), form(op, *flat, value=name)]
        flat = [own for factor in factors for own in (factor.args if factor.op == "product" else [factor])]
        # What reaches to the right goes last.
        flat.sort(key=lambda factor: (factor.op in ("big", "cases")) - (factor.op == NUMBER))
        if not degrees:
            runs = [(factor, len(list(run))) for factor, run in groupby(flat)]
            flat = [factor if times == 1 else form("**", factor, number(times)) for factor, times in runs]
        # Side by side, factors could be taken for a t-norm.
        is_dotted = bool(degrees) and sum(own.op != NUMBER or is_degree(own) for own in flat) > 1
        return form("product", *flat, value=is_dotted) if flat[1:] else flat[0]

    def _weight(self, event: Term) -> Term:
        """Given x_i where the event is on ζ_i alone, and otherwise given x. A leak has no cause."""
        calculus, test = self.lexicon.model.calculus, replace(self, of_weights=False).test(event)
        causes = {part.args[1] for part in subterms([test]) if part.op == "latent"} - {NOTHING}
        given = next(iter(causes), NOTHING)
        if len(causes) > 1 or not set(free_variables(given)) <= set(free_variables(test)):
            given = self.lexicon.x
        is_state = test.op == "compare" and test.value == "==" and test.args[0].op == "latent"
        return form(
            "weight", test, given, value=latex_name(calculus.symbol if is_state else calculus.event_symbol)
        )

    def _limits(self, clause: Term, has_top: bool, without: Sequence[Term] = ()) -> Limits:
        variable, members, *filters = clause.args
        if members.op == "subsets" and (universe := members.args[0]).op == "filtered":
            index, base, *inner = universe.args
            own = form("filtered", index, self.value(base), *map(self.test, inner))
            is_plain = all(
                test.value in ("not in", "!=") and test.args[0] is index for test in conjoined(own.args[2:])
            )
            members = form("subsets", own if is_plain else self.value(universe))
        else:
            members = self.value(members)
        tests = [test for test in conjoined(list(map(self.test, filters))) if test not in without]
        return limits_of(variable, members, tests, self.lexicon.everyone, has_top)

    def _loop(self, reduction: str, item: Term, clauses: Sequence[Term]) -> Term:
        if reduction == "list":
            return self._sequence(item, clauses)
        if reduction == "sum" and not clauses[1:] and (counted := self._count(item, clauses[0])):
            return counted
        body, operator = self.value(item), "prod" if reduction == "mul" else reduction
        if reduction == "prod" and self._differs(body):
            operator = "min" if self.lexicon.model.calculus.selects else "tnorm"
        body, spent = self._powered(body, clauses[-1]) if operator == "prod" else (body, [])
        found: list[Limits] = []
        for place, clause in enumerate(clauses):
            limits = self._limits(clause, operator not in ("max", "min"), spent)
            before = clauses[place - 1].args[1:]
            is_bare = place > 0 and before in (
                (self.lexicon.everyone,),
                (form("subsets", self.lexicon.everyone),),
            )
            if is_bare and len(found[-1].variables) == 1 and (both := merged(found[-1], limits)):
                found[-1] = both
            else:
                found.append(limits)
        for limits in reversed(found):
            below = form("stack", *limits.lines, value=limits.implicit)
            body = binding(form("big", body, below, limits.above, value=operator), *limits.variables)
        return body

    def _powered(self, factor: Term, clause: Term) -> tuple[Term, list[Term]]:
        """A factor that stands only where x_i is 1 has the exponent x_i. With the filter that this takes up."""
        tests = conjoined(list(map(self.test, clause.args[2:])))
        for test in tests if self.lexicon.model.calculus.multiplies and not uses("big", factor) else ():
            state, value = test.args[:2] if test.op == "compare" and test.value == "==" else (test, test)
            is_own = state.op == "state" and clause.args[0] in free_variables(state)
            if is_own and is_binary(state) and value in (ZERO, ONE) and not uses("cases", factor):
                return form("**", factor, state if value is ONE else minus(ONE, state)), [test]
        return factor, []

    def _count(self, item: Term, clause: Term) -> Term | None:
        variable, members, *filters = clause.args
        if (item is not ONE and not is_test(item)) or members.op in ("subsets", "tuple"):
            return None
        tests = list(map(self.test, [*filters, *[item] * (item is not ONE)]))
        if not tests:
            return None
        if not tests[1:] and tests[0] is relation(own := tests[0].args[0], "==", ONE) and is_binary(own):
            return self._loop("sum", own, [form("clause", variable, members)])
        return form("count", self._set(variable, members, tests))

    def _set(self, variable: Term, members: Term, tests: Sequence[Term]) -> Term:
        head = variable if members is self.lexicon.everyone else relation(variable, "in", self.value(members))
        return binding(form("set", head, form("commas", *conjoined(tests))), variable)

    def _sequence(self, item: Term, clauses: Sequence[Term]) -> Term:
        """The items of a list, with no brackets around them."""
        variable, members, *filters = clauses[0].args
        body = self.value(item)
        if members is self.lexicon.everyone and not filters and body is self.lexicon.latent(variable):
            first, last = (self.lexicon.latent(end) for end in members.args)
            return form("commas", first, words(r"\dots"), last)
        lines = [line for clause in clauses for line in self._limits(clause, False).lines]
        lines = [relation(own, "in", self.lexicon.everyone) if own.op == "variable" else own for own in lines]
        return binding(form("such that", body, form("commas", *lines)), *(own.args[0] for own in clauses))

    def _quantified(self, is_every: bool, test: Term, clauses: Sequence[Term]) -> Term:
        """`every ζ_i = 0` where that is plain, and otherwise `ζ_i = 0 for all i ∈ S`."""
        limits = [self._limits(clause, False) for clause in clauses]
        variables, lines = (
            [own.variables[0] for own in limits],
            [line for own in limits for line in own.lines],
        )
        is_plain = test.op == "compare" and test.args[0].op in ("latent", "state", "weight", "degree")
        is_plain = is_plain and list(free_variables(test.args[0])) == variables
        if is_plain and lines == variables:
            return binding(form("quantified", test, value="every" if is_every else "some"), *variables)
        return binding(
            form("qualified", test, form("commas", *lines), value="all" if is_every else "some"), *variables
        )
