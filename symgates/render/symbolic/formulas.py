"""A formula for any n in SymPy. Indices count from 1, so that q[1] is the parameter q1."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import Any

import sympy

from symgates.algebra.names import canonical
from symgates.algebra.symbolic import P
from symgates.errors import InputError, brief
from symgates.formulas.findings import Finding
from symgates.model.symbols import LATENT
from symgates.notation.grounding import meaning_of, scope_name
from symgates.notation.indices import INDEX_LETTER
from symgates.notation.meaning import Reader
from symgates.notation.syntax import NOTHING, Syntax, named, walk
from symgates.notation.writing import write
from symgates.render.symbolic.arithmetic import Arithmetic
from symgates.render.symbolic.lists import (
    ONE,
    ZERO,
    Cause,
    Run,
    among_all,
    as_number,
    causes,
    is_multiple,
    length,
    sliced,
)
from symgates.render.symbolic.operators import If
from symgates.render.symbolic.terms import symbol, to_sympy

_PLAIN: dict[str, Callable[..., Any]] = {
    "+": sympy.Add,
    "·": sympy.Mul,
    "neg": lambda a: -a,
    "/": lambda a, b: a / b,
    "//": lambda a, b: sympy.floor(a / b),
    "%": sympy.Mod,
    "abs": sympy.Abs,
    "round": lambda a: sympy.floor(a + ONE / 2),
    "comb": lambda m, r: If(m >= 0, sympy.binomial(m, r), 0),
}


@dataclass(frozen=True, kw_only=True)
class Translation(Arithmetic):
    """A value is a SymPy expression, a `Cause`, or a list of runs."""

    bound: Mapping[str, Any]
    is_derived: bool = False  # by symgates, whose maxima are all of degrees

    def number(self, tree: Syntax) -> Any:
        return as_number(self._value(tree))

    def _value(self, tree: Syntax) -> Any:
        kind, args, name = tree.kind, tree.args, tree.text
        match tree:
            case Syntax("number"):
                return sympy.Rational(tree.value.numerator, tree.value.denominator)
            case Syntax("group"):
                return self._value(args[0])
            case Syntax("name"):
                return self._name(name)
            case Syntax("index"):
                return self._indexed(name, self._value(args[0]))
            case Syntax("if"):
                return If(self._truth(args[0]), *map(self.number, args[1:]))
            case Syntax("compare" | "and" | "or" | "not") | Syntax("call", text="any" | "all"):
                return self._indicator(self._truth(tree))
            case Syntax("*" | "juxtaposed"):
                return self._times(list(map(self.number, args)))
            case Syntax("**"):
                return self._power(*map(self.number, args))
            case Syntax("call", (event,), "P"):
                return P(replace(self, in_event=True)._truth(event))
            case Syntax("call", (source,), "len"):
                return self._over("sum", self._value(source), lambda inner, item: ONE)
            case Syntax("call", text="sum" | "prod" | "mul" | "max" | "min"):
                return self._joined(name, [self._reduced(name, arg) for arg in args])
            case Syntax("list" | "slice" | "generator") | Syntax(
                "call", text="range" | "indices" | "subsets"
            ):
                return self._runs(tree)
        if (operation := _PLAIN.get(name if kind == "call" else kind)) is None:
            raise _lacking(tree)
        return operation(*map(self.number, args))

    def _truth(self, tree: Syntax) -> Any:
        match tree:
            case Syntax("group", (inner,)):
                return self._truth(inner)
            case Syntax("and" | "or" | "not", args):
                return {"and": sympy.And, "or": sympy.Or, "not": sympy.Not}[tree.kind](
                    *map(self._truth, args)
                )
            case Syntax("compare", (item, source), "in" | "not in"):
                found = self._holds(self._value(source), self._value(item))
                return found if tree.text == "in" else ~found
            case Syntax("compare", (left, right), sign):
                return self._relation(self._value(left), sign, self._value(right))
            case Syntax("call", args, "any" | "all"):
                sign = "!=" if tree.text == "any" else "=="  # of the items that settle it
                found = sympy.Add(*(self._reduced("sum", arg, sign) for arg in args))
                return sympy.Rel(found, 0, ">" if tree.text == "any" else "==")
        return sympy.Ne(self.number(tree), 0)

    def _name(self, name: str) -> Any:
        model, groups = self.model, self.model.keys.get("group", ())
        meaning = meaning_of(name, model.scope) or NOTHING
        if name in self.bound:
            return self.bound[name]
        if name in ("True", "False", "n"):
            return length(causes(self.model)) if name == "n" else sympy.Integer(name == "True")
        if name == "parents":
            return causes(self.model)
        if name in groups or scope_name(name) == LATENT:
            runs = causes(self.model, name if name in groups else None)
            return [run._replace(item=lambda k, run=run: self._of(LATENT, run.item(k))) for run in runs]  # type: ignore[misc]
        if meaning.kind == "number" and name not in model.letters:
            return self._value(meaning)
        if meaning.kind == "list":
            values = sympy.Array(list(map(self.number, meaning.args)))
            return [Run(ZERO, sympy.Integer(len(values) - 1), lambda place: values[place])]
        if meaning != NOTHING or any(parent.name == name for parent in model.parents):
            return symbol(name)
        letter = next((own for own in INDEX_LETTER.findall(name) if own in self.bound), None)
        if letter and canonical(name) not in model.parameters:
            return self._of(re.sub(f"_{letter}(?=_|$)", "", canonical(name)), self.bound[letter])
        found = to_sympy(Reader(model.algebra, model.parameters).build(named(name)))
        self.weights.update(found.free_symbols)
        return found

    def _of(self, stem: str, cause: Any) -> Any:
        """A cause's state, its latent variable or its parameter. The first two carry the name of its group."""
        group, rank = cause[:2] if isinstance(cause, Cause) else ("", cause + 1)
        is_variable = stem in ("X", LATENT)
        base = sympy.IndexedBase(symbol(f"{stem}_{group}" if is_variable and group else stem))
        self.weights.update([] if is_variable else [base])
        return base[rank]

    def _indexed(self, name: str, place: Any) -> Any:
        if name in self.model.keys.get("group", ()):
            return self._of(LATENT, Cause(name, as_number(place) + 1, None))
        if scope_name(name) == LATENT or meaning_of(name, self.model.scope) is None:
            return self._of(scope_name(name), place)
        (run,) = self._name(name)
        return run.item(run.first + as_number(place))

    def _runs(self, tree: Syntax) -> list[Run]:
        match tree:
            case Syntax("list", items):
                return [Run(ONE, ONE, lambda k, own=own: own) for own in map(self._value, items)]  # type: ignore[misc]
            case Syntax("call", (Syntax("name", text=name),), "indices"):
                return causes(self.model, name if name in self.model.keys.get("group", ()) else None)
            case Syntax("call", args, "range"):
                start, stop, step = [*[ZERO][len(args) - 1 :], *map(self.number, args), ONE][:3]
                if step.is_positive:
                    return [Run(start, stop - 1, lambda k: k, lambda k: is_multiple(k - start, step))]
            case Syntax("call", (source, size), "subsets"):
                return [self._subsets(self._value(source), self.number(size))]
            case Syntax("slice", bounds, name) if len(runs := self._name(name)) == 1:
                start, stop, step = (None if own == NOTHING else self.number(own) for own in bounds)
                if step is None or step.is_positive:
                    return [sliced(runs[0], start or ZERO, stop, step or ONE)]
            case Syntax("generator", (item, Syntax("for", (source,), letter), *filters)):
                if all(own.kind == "filter" for own in filters):
                    return [self._filtered(run, letter, item, filters) for run in self._value(source)]
        raise _lacking(tree)

    def _filtered(self, run: Run, letter: str, item: Syntax, filters: Sequence[Syntax]) -> Run:
        def inside(k: Any) -> "Translation":
            return self._within(k)._binding(letter, run.item(k))

        def test(k: Any) -> Any:
            return sympy.And(run.test(k), *(inside(k)._truth(own.args[0]) for own in filters))

        return run._replace(item=lambda k: inside(k)._value(item), test=test)

    def _subsets(self, runs: Sequence[Run], size: Any) -> Run:
        """A set marks its members by their places in all the `runs`."""

        def members(marks: Any, is_among_runs: bool = True) -> Iterator[Run]:
            for number, run in enumerate(runs):
                shift = length(runs[:number]) + 1 - run.first

                def test(k: Any, run: Run = run, shift: Any = shift) -> Any:
                    return sympy.Eq(marks[k + shift], 1) & (sympy.true if is_among_runs else ~run.test(k))

                yield run._replace(test=test)

        def test(marks: Any) -> Any:
            strays = self._within(marks)._over("sum", [*members(marks, False)], lambda inner, item: ONE)
            return sympy.Eq(strays, 0)

        return Run(ONE, length(runs), lambda marks: list(members(marks)), test, size)

    def _holds(self, runs: Sequence[Run], value: Any) -> Any:
        tests = []
        for run in runs:
            own = run.item(value.rank) if isinstance(value, Cause) and run.first != run.last else None
            if isinstance(own, Cause) and own.rank == value.rank:  # the run is of a group's members
                tests.append(run.test(value.rank) if own.group == value.group else sympy.false)
            elif run.first == run.last:
                tests.append(run.test(run.first) & self._relation(run.item(run.first), "==", value))
            else:
                tests.append(
                    self._over("sum", [run], lambda _, item: If(self._relation(item, "==", value), 1, 0)) > 0
                )
        return sympy.Or(*tests)

    def _relation(self, left: Any, sign: str, right: Any) -> Any:
        if isinstance(left, Cause) and isinstance(right, Cause):  # of any two groups
            left, right = among_all(left, self.model), among_all(right, self.model)
        return sympy.Rel(as_number(left), as_number(right), sign)

    def _reduced(self, name: str, source: Syntax, sign: str | None = None) -> Any:
        """With a `sign`, each item counts 1 if it compares so with 0."""

        def counted(value: Any) -> Any:
            return self._indicator(_compared(as_number(value), sign)) if sign else as_number(value)

        def loop(outer: "Translation", item: Syntax, clauses: Sequence[Syntax]) -> Any:
            if not clauses:
                return counted(outer._value(item))
            (kind, (argument,), letter, *_), *rest = clauses
            if kind == "filter":
                return self._guarded(name, outer._truth(argument), loop(outer, item, rest))
            runs = outer._value(argument)
            return outer._over(
                name, runs, lambda inner, own: loop(inner._binding(letter, own), item, rest), letter
            )

        if source.kind == "generator":
            return loop(self, source.args[0], source.args[1:])
        value = self._value(source)
        return (
            self._over(name, value, lambda _, own: counted(own))
            if isinstance(value, list)
            else counted(value)
        )

    def _over(
        self, name: str, runs: Sequence[Run], body: Callable[["Translation", Any], Any], letter: str = "i"
    ) -> Any:
        letters = chain([letter], "jkm", (f"{letter}{number}" for number in count(2)))
        variable = symbol(next(own for own in letters if own not in self.taken))
        parts = []
        for run in runs:
            own = sympy.IndexedBase(variable) if run.size is not None else variable
            item = body(self._within(own), run.item(own))
            # none of its items would be 0 or 1
            if name in ("max", "min") and not (self.is_derived or self._is_degree(item)):
                raise InputError(f"to_sympy takes a {name} over a list only if its items are degrees.")
            parts.append(self._big(name, self._guarded(name, run.test(own), item), own, run))
        return self._joined(name, parts)

    def _power(self, base: Any, exponent: Any) -> Any:
        if self._is_whole(base) or self.model.calculus.multiplies:
            return base**exponent
        return self._over("prod", [Run(ONE, exponent, lambda k: base)], lambda inner, own: own)

    def _binding(self, letter: str, value: Any) -> "Translation":
        return replace(self, bound={**self.bound, letter: value})

    def _within(self, variable: Any) -> "Translation":
        return replace(self, taken=self.taken | set(map(str, variable.free_symbols)))


def _compared(value: Any, sign: str) -> Any:
    if isinstance(value, If) and value.args[1:] == (1, 0):
        return value.args[0] if sign == "!=" else ~value.args[0]
    return sympy.Rel(value, 0, sign)


def _lacking(tree: Syntax) -> InputError:
    return InputError(f'SymPy has no counterpart of "{brief(write(tree))}".')


def finding_in_sympy(finding: Finding, place: int | None, in_parameters: bool) -> Any:
    """The weight of the state at `place`, or of any state y. A formula that serves all states stays one."""
    model, y = finding.model, symbol("y")
    if finding.failure or not finding.equations:
        raise InputError(
            "the formula is wrong."
            if finding.failure
            else f"there is no formula, only a recurrence: {finding.reason}."
        )
    stated = [*finding.shared, *finding.in_parameters] if in_parameters else []
    equations = [own for own in stated or finding.equations if own.sign == "=="]

    def at(state: int | None) -> Any:
        tree = next((own.tree for own in equations if own.states is None or state in own.states), None)
        if tree is None:
            return None
        value = y if state is None else sympy.Integer(model.y_values[state])
        letters = {part.text for part in walk(tree) if part.kind == "for"}
        names = {"n", "y", *(part.text for part in walk(tree)), *model.parameters} - letters
        return Translation(
            model, frozenset(names), bound={"y": value}, is_derived=bool(finding.chains)
        ).number(tree)

    if not (place is None and model.is_renumbered) and (found := at(place)) is not None:
        return found
    places = range(model.output.size) if place is None else ()
    cases = [
        (own, sympy.Eq(y, model.output.values[state])) for state in places if (own := at(state)) is not None
    ]
    if not cases:
        raise InputError("the formula does not give the weight of that state alone.")
    return sympy.Piecewise(*cases, evaluate=False)
