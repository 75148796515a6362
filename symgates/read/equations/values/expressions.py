"""The value of a phrase, as a tree of the notation."""

from collections.abc import Sequence

from symgates.errors import at
from symgates.notation.syntax import Syntax, call, compare, exact, literal, node
from symgates.read.equations.latex.lexemes import INDICATOR, Lexeme, has
from symgates.read.equations.latex.phrases import Phrase, parse
from symgates.read.equations.names import sets
from symgates.read.equations.names.outcomes import NoFormulaError
from symgates.read.equations.names.reading import Members, Reading
from symgates.read.equations.names.symbols import referent, unknown_symbol
from symgates.read.equations.operators.binders import conjuncts
from symgates.read.equations.operators.loops import Loop
from symgates.read.equations.trees import GAP, ONE, factorial, integer, joined, quotient, reduced
from symgates.read.equations.values import conditions, logarithms, weights
from symgates.read.equations.values.dots import run_in
from symgates.read.equations.values.products import as_exponent, minimum, product, reduction

_INDICATORS = (INDICATOR, "I", "δ", "χ", "1")
_SIGN = ("sgn", "sign")
_FUNCTIONS = ("abs", "round", *_SIGN)
_CAPITALS = {"Π": "prod", "Σ": "sum"}  # with a subscript, people use them for the big operators
_TESTS = ("RELATION", "QUANTIFIER", "PARITY")


class Translation(Reading):
    def condition(self, phrase: Phrase) -> Syntax:
        return conditions.condition(phrase, self.inside(phrase.head))

    def members(self, phrase: Phrase) -> Members | None:
        return sets.members(phrase, self.inside(phrase.head))

    def value(self, phrase: Phrase) -> Syntax:
        return self.inside(phrase.head)._value(phrase)

    def _value(self, phrase: Phrase) -> Syntax:
        kind, args = phrase.kind, phrase.args
        if found := self.defined(phrase):
            return self._raised(found[1].value(found[0]), found[2])
        if kind in conditions.KINDS:
            return self.condition(phrase)
        if kind in ("product", "BIG"):
            return product(self._applied(args or [phrase]), self)
        if kind in ("NAME", "NUMBER") and phrase.subscript and self._is_indicator(phrase):
            return self._raised(self._indicator(parse(phrase.subscript, phrase.head)), phrase.superscripts)
        match kind:
            case "NAME" | "not":
                return self._symbol(phrase)
            case "elementary":
                return self._elementary(phrase)
            case "sum":
                return self._sum(args)
            case "join" if {arg.sign for arg in args[1:]} == {"∨"}:
                return call("max", *self._arguments("max", args))
            case "remainder":
                return node("%", *map(self.value, args))
            case "factorial":
                return factorial(self._whole(args[0], "only a whole number has a factorial."))
            case "NUMBER" | "GROUP" | "PAIR" | "CASES" | "applied":
                return self._raised(self._atom(phrase), phrase.scripts)
        raise phrase.error(
            "a number is due here, and this is a list or a set. Check its brackets and commas."
        )

    def _elementary(self, phrase: Phrase) -> Syntax:
        argument = self.value(phrase.args[0])
        if phrase.text == "log":
            return logarithms.logarithm(argument)
        found = logarithms.exponential(argument, self.glossary)
        if found is None or not self.glossary.model.calculus.multiplies:
            raise phrase.error(logarithms.REFUSAL)
        return found

    def _atom(self, phrase: Phrase) -> Syntax:
        if phrase.kind == "NUMBER":
            with at(str(phrase.head.place)):
                return literal(exact(phrase.text))
        if phrase.kind == "applied":
            return self._application(phrase)
        if phrase.kind == "GROUP":
            return self._group(phrase._replace(scripts=()))
        parts = [Phrase("GROUP", group) for group in phrase.head.inside]
        if phrase.kind == "CASES":
            return self._cases(parts)
        top, bottom = (self.value(part.inside) for part in parts)
        return quotient(top, bottom) if phrase.text == "/" else call("comb", top, bottom)

    def _raised(self, base: Syntax, scripts: Sequence[Lexeme]) -> Syntax:
        r"""A power repeats ⊗, as in the notation, so `^{\ast k}` is the same as `^{k}`."""
        for script in scripts:
            if script.type == "SUB":
                raise script.error("a subscript has no meaning here. Remove it.")
            is_marked = script.inside[1:] and script.inside[0][:2] == ("TIMES", "*")
            power = parse(script.inside[bool(is_marked) :], script)
            exponent = self._whole(power, "an exponent must be a whole number.")
            base = base if exponent == ONE else node("**", base, as_exponent(exponent, self.glossary))
        return base

    def _whole(self, phrase: Phrase, complaint: str) -> Syntax:
        if not self.glossary.is_whole(tree := self.value(phrase)):
            raise phrase.error(complaint)
        return tree

    def _symbol(self, phrase: Phrase) -> Syntax:
        plain, is_denied = phrase.unnegated
        found = referent(plain, self)
        if found is None and (remote := self.defined(phrase, is_remote=True)):
            return self._raised(remote[1].value(remote[0]), remote[2])
        if found is None and phrase.text == "e" and [own.type for own in phrase.scripts] == ["SUP"]:
            return self._elementary(
                Phrase("elementary", phrase.head, (parse(phrase.scripts[0].inside, phrase.head),))
            )
        if is_denied and plain.kind != "NAME":
            return self.condition(phrase)
        if found is None:
            raise unknown_symbol(plain, self)
        if is_denied and not found.is_binary:
            raise phrase.error(
                "only a variable with two states has a negation. Write 1 - … for a complement."
            )
        if found.causes is not None and not self.is_event:
            raise NoFormulaError(
                rf"{phrase.head.place}: a latent variable stands outside P(…). Write P(\zeta_i = 1 \mid x_i)."
            )
        if self.is_event and found.scales and found.causes is None and found.tree.text[:2] not in ("X_", "y"):
            raise phrase.error(
                r"a weight takes an event on one ζ, and this is a parent. Write \zeta for its latent."
            )
        return self._raised(
            joined("+", [ONE, node("neg", found.tree)]) if is_denied else found.tree, found.powers
        )

    def _sum(self, addends: Sequence[Phrase]) -> Syntax:
        if addends[0].kind == "sum":  # it has the sign that stands first
            addends = [*addends[0].args, *addends[1:]]
        for addend in addends if addends[1:] else ():
            if addend.kind == "product" and addend.args[-1].sign == "∧":
                raise addend.error(r"\wedge and the sum may be taken in either order. Add brackets.")
        return joined("+", self._addends(addends))

    def _addends(self, addends: Sequence[Phrase]) -> list[Syntax]:
        def signed(tree: Syntax, sign: str) -> Syntax:
            return node("neg", tree) if sign == "-" else tree

        if not (run := run_in(addends, self, _value_of)):
            return [signed(self.value(addend), addend.sign) for addend in addends]
        first, last = addends[len(run.before)], addends[-len(run.after) - 1]
        if (first.sign or "+") != last.sign:
            raise first.error(r"the signs around these dots differ. Write \sum.")
        middle = signed(reduced("sum", run.item, run.clauses), last.sign)
        return [*self._addends(run.before), middle, *self._addends(run.after)]

    def _group(self, group: Phrase) -> Syntax:
        inside = group.inside
        if group.text == "|":
            found = self.members(inside)
            return sets.size_of(found, self) if found else call("abs", self.value(inside))
        tree = self.value(inside)
        if group.text not in ("⌊", "⌈"):
            return tree
        top, bottom = tree.args if tree.kind == "/" else (tree, ONE)
        return (
            node("//", top, bottom)
            if group.text == "⌊"
            else node("neg", node("//", node("neg", top), bottom))
        )

    def _cases(self, cells: Sequence[Phrase]) -> Syntax:
        """The first case whose condition holds applies."""
        tree = GAP
        for value, test in reversed(list(zip(cells[::2], cells[1::2], strict=True))):
            if [own.type for own in test.head.inside] != ["OTHERWISE"]:
                holds = self.condition(test.inside)
                tree = node("if", holds, self.given(holds).value(value.inside), tree)
            elif tree is GAP:
                tree = self.value(value.inside)
            else:
                raise test.error('"otherwise" stands before another case. Put it last.')
        return tree

    def _applied(self, factors: Sequence[Phrase]) -> list[Phrase]:
        """The factors, with each function joined to the brackets after it."""
        found: list[Phrase] = []
        for factor in _with_arguments(factors):
            last = found[-1] if found else factor
            if factor.text in _CAPITALS and factor.subscript and not self.glossary.is_indexed(factor.text):
                factor = factor._replace(kind="BIG", head=factor.head._replace(text=_CAPITALS[factor.text]))
            applied = Phrase(
                "applied", last.head, (last, factor._replace(scripts=())), factor.scripts, last.sign
            )
            if found and factor.kind == "GROUP" and not factor.sign and self._is_function(applied):
                found[-1] = applied
            else:
                found.append(factor)
        return found

    def _is_function(self, applied: Phrase) -> bool:
        name, group = applied.args
        if name.kind == "BIG":
            is_list = has(group.head.inside, "COMMA", "COLON") and group.text in "({["
            return name.text in ("max", "min") and not name.scripts and is_list
        if weights.is_weight(name, group, self) or self.defines(applied):
            return True
        if self._is_indicator(name) and not name.scripts:
            return name.text == INDICATOR or has(group.head.inside, *_TESTS, "COMMA")
        is_unknown = name.name and not self.knows(name)
        return bool(is_unknown and (name.name in ("#", *_FUNCTIONS) or self.defines(applied, is_remote=True)))

    def _is_indicator(self, phrase: Phrase) -> bool:
        is_free = not self.glossary.knows(phrase.text) and not self.glossary.is_indexed(phrase.text)
        is_tested = (
            not phrase.subscript or phrase.text == INDICATOR or has(phrase.lexemes(), *_TESTS, "COMMA")
        )
        return phrase.kind in ("NAME", "NUMBER") and phrase.text in _INDICATORS and is_free and is_tested

    def _indicator(self, inside: Phrase) -> Syntax:
        r"""Kronecker's `\delta_{x_i, 1}` is one too."""
        if inside.kind == "list" and [arg.kind in conditions.KINDS for arg in inside.args] == [False, False]:
            return compare(self.value(inside.args[0]), "==", self.value(inside.args[1]))
        return self.condition(inside)

    def _application(self, applied: Phrase) -> Syntax:
        name, group = applied.args
        if name.kind == "BIG":
            trees = self._arguments(name.text, group.inside.items("list"))
            if not trees[1:]:
                return trees[0]
            return minimum(trees, self) if name.text == "min" else call("max", *trees)
        if weights.is_weight(name, group, self):
            return weights.weight(group, self)
        if remote := self.defined(applied._replace(scripts=()), is_remote=True):
            return remote[1].value(remote[0])
        if name.name == "#":
            return sets.size_of(sets.required(group, self), self)
        if name.name in _SIGN:
            whole = self._whole(group.inside, "the sign is read of whole numbers only. Write cases.")
            return call("max", integer(-1), call("min", ONE, whole))
        return (
            call(name.name, self.value(group.inside))
            if name.name in _FUNCTIONS
            else self._indicator(group.inside)
        )

    def _arguments(self, function: str, items: Sequence[Phrase]) -> list[Syntax]:
        r"""Those of max or min, which may be `q_1, \dots, q_n` or `q_i : x_i = 1`."""
        if items[0].kind == "such":
            term, limits = items[0].args
            loop = Loop(term, conjuncts(limits, self), None, list(term.lexemes()), self)
            item = loop.inner.value(term)
            return [reduction(function, item, loop.clauses(item), self)]
        if run := run_in(items, self, _value_of):
            return [
                *map(self.value, run.before),
                reduction(function, run.item, run.clauses, self),
                *map(self.value, run.after),
            ]
        return list(map(self.value, items))


def _with_arguments(factors: Sequence[Phrase]) -> list[Phrase]:
    r"""`\exp` and `\log` take the brackets after them, or the last factor, or a big operator."""
    at = next((at for at, factor in enumerate(factors) if factor.kind == "FUNCTION"), None)
    if at is None:
        return list(factors)
    function, rest = factors[at], factors[at + 1 :]
    if (
        function.scripts
        or not rest
        or rest[0].sign
        or (rest[1:] and rest[0].kind != "BIG" and not rest[0].is_group("([{"))
    ):
        raise function.error(
            "it is not plain what this function takes. Put that in brackets, with no script."
        )
    argument, after = (
        (Phrase("product", rest[0].head, tuple(rest)), rest[:0])
        if rest[0].kind == "BIG"
        else (rest[0], rest[1:])
    )
    return [*factors[:at], function._replace(kind="elementary", args=(argument,)), *_with_arguments(after)]


def _value_of(phrase: Phrase, reading: Reading) -> Syntax:
    return reading.value(phrase)
