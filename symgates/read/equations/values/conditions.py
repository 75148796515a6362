"""Conditions: comparisons, logic, and "every" and "some"."""

from symgates.algebra.relations import COMPARISONS
from symgates.notation.syntax import Syntax, compare, named, node
from symgates.read.equations.latex.lexemes import Lexeme, has
from symgates.read.equations.latex.phrases import Phrase
from symgates.read.equations.names.glossary import Scale
from symgates.read.equations.names.reading import Index, Reading
from symgates.read.equations.names.sets import common_group, denied, ends_of, outside, required, set_relation
from symgates.read.equations.names.symbols import Referent, referent
from symgates.read.equations.operators.binders import conjuncts, link, links
from symgates.read.equations.operators.loops import Loop
from symgates.read.equations.trees import ONE, ZERO, integer, is_test, joined, offset, reduced
from symgates.read.equations.values.dots import run_in

KINDS = ("relation", "and", "or", "quantified", "qualified")
_STRICT = {("<=", 1): "<", (">=", -1): ">"}
_MEMBERSHIPS = ("in", "notin")


def condition(phrase: Phrase, reading: Reading) -> Syntax:
    signs = {arg.sign for arg in phrase.args[1:]}
    if phrase.kind == "list" and (run := run_in(phrase.args, reading, condition)):
        before, item, clauses, after = run
        return joined("and", [*map(reading.condition, [*before, *after]), reduced("all", item, clauses)])
    if phrase.kind == "list":
        return joined("and", map(reading.condition, conjuncts(phrase, reading)))
    if phrase.kind == "or" and any(arg.kind == "list" for arg in phrase.args):
        raise phrase.error('the comma and the "or" may be taken in either order. Add brackets.')
    if phrase.kind in ("and", "or") or signs in ({"∧"}, {"∨"}):
        return joined(
            "and" if phrase.kind in ("and", "product") else "or", map(reading.condition, phrase.args)
        )
    if phrase.kind == "relation":
        return _chain(phrase, reading)
    if phrase.kind in ("quantified", "qualified"):
        return _quantified(phrase, reading)
    if phrase.is_group("([{"):
        return reading.condition(phrase.inside)
    if phrase.kind == "not" and phrase.args[0].kind != "NAME":
        return denied(reading.condition(phrase.args[0]))
    if phrase.kind == "BIG" or (phrase.kind == "product" and phrase.args[0].text in ("max", "min")):
        return compare(reading.value(phrase), ">", ZERO)  # as in \bigwedge_i x_i
    name = phrase.args[0] if phrase.kind == "product" else phrase
    if name.kind == "NAME" and reading.definitions(name.text) and is_test(tree := reading.value(phrase)):
        return tree
    plain, is_denied = phrase.unnegated
    found = referent(plain, reading)
    if found is None or not found.is_binary or found.powers:
        raise phrase.error("a condition is due here. Write a comparison, as in x_i = 1.")
    return compare(reading.value(plain), "==", ZERO if is_denied else ONE)


def _chain(phrase: Phrase, reading: Reading) -> Syntax:
    *sides, last = phrase.args
    if any(side.kind == "DOTS" for side in sides) and {side.sign for side in phrase.args[1:]} == {"=="}:
        each = [side._replace(sign="") if side.kind == "DOTS" else link(side, "==", last) for side in sides]
        return condition(Phrase("list", phrase.head, tuple(each)), reading)
    return joined(
        "and", (_comparison(own.args[0], own.args[1].sign, own.args[1], reading) for own in links(phrase))
    )


def _comparison(left: Phrase, sign: str, right: Phrase, reading: Reading) -> Syntax:
    if sign == "ni":
        left, sign, right = right, "in", left
    if sign in _MEMBERSHIPS:
        return _membership(left, sign == "in", right, reading)
    if found := set_relation(left, sign, right, reading):
        return found
    if sign not in COMPARISONS:
        raise right.error(f"{sign} states nothing exact. Write = or an inequality.")
    first, second = (reading.bound.get(side.name) for side in (left, right))
    if isinstance(first, Index) and isinstance(second, Index):
        common_group(left, first, second)
        return compare(named(first.letter), sign, named(second.letter))
    trees = _operand(left, right, reading), _operand(right, left, reading)
    if trees[0] == trees[1] and left.text != right.text:
        raise left.error("both sides are the state of one variable. Write the state itself, as in x_i = 1.")
    (base, low), (other, high) = map(offset, trees)
    if isinstance(first, Index) and (sign, low - high) in _STRICT and other.kind == "name":
        return compare(base, _STRICT[sign, low - high], other)  # j ≤ i - 1 is j < i
    return compare(trees[0], sign, trees[1])


def _operand(phrase: Phrase, other: Phrase, reading: Reading) -> Syntax:
    """A word is a state of the variable on the `other` side."""
    is_word = (phrase.name and phrase.name not in reading.bound) or (
        phrase.kind == "NUMBER" and not phrase.scripts
    )
    variable = referent(other, reading) if is_word and not reading.defines(other) else None
    if variable and variable.scales and (number := _state(phrase, variable, reading)) is not None:
        return integer(number)
    return reading.value(phrase)


def _state(word: Phrase, variable: Referent, reading: Reading) -> int | None:
    def number(scale: Scale) -> int | None:
        is_exact = word.text in scale.variable.states and not word.scripts
        return scale.number(word.text) if is_exact or (word.name and not reading.knows(word)) else None

    numbers = set(map(number, variable.scales))
    if len(numbers) > 1:
        raise word.error("this state is not the same one for all of these variables. Write its number.")
    return None if word.scripts else numbers.pop()


def _membership(item: Phrase, is_member: bool, container: Phrase, reading: Reading) -> Syntax:
    index = reading.bound.get(item.name)
    if ends := ends_of(container, reading):
        test = joined(
            "and", (_comparison(a, "<=", b, reading) for a, b in ((ends[0], item), (item, ends[1])))
        )
    elif isinstance(index, Index) and not (container.is_group("{") and reading.members(container) is None):
        common_group(item, index, found := required(container, reading))
        return joined(
            "and", found.contains(index, reading.glossary) if is_member else outside(index, found, reading)
        )
    elif (near := reading.shifted(_parts(item))) and (among := reading.members(container)):
        other = Index(reading.fresh(), common_group(item, near[0], among))
        test = reduced("any", compare(named(other.letter), "==", near[1]), among.clauses(other))
        if not among.group and not among.tests(other):
            test = compare(near[1], "in", among.source)
    elif container.is_group("{") and not has(container.head.inside, "COLON"):
        options = [_operand(option, item, reading) for option in container.inside.items("list")]
        return compare(reading.value(item), "in" if is_member else "not in", node("list", *options))
    else:
        raise item.error(
            r"this is neither a parent's index in a set of parents nor a number in a list \{…\}."
        )
    return test if is_member else denied(test)


def _parts(phrase: Phrase) -> list[Lexeme]:
    """Those of a sum of two atoms."""
    if phrase.kind != "sum" or [bool(own.args or own.scripts) for own in phrase.args] != [False, False]:
        return []
    return [phrase.args[0].head, Lexeme("SIGN", phrase.args[1].sign), phrase.args[1].head]


def _quantified(phrase: Phrase, reading: Reading) -> Syntax:
    r"""`every x_i = 1, i \in G`, `\forall i \in G : x_i = 1` and `x_i = 1 for all i \in G` are the same."""
    if phrase.kind == "qualified":
        claims, quantifier, conditions = (
            [phrase.args[0]],
            phrase.args[1].sign,
            conjuncts(phrase.args[1], reading),
        )
        if not conditions[0].name and not _is_range(conditions[0]):
            raise phrase.args[1].error(
                'this may go with what comes before or stand apart. Put "and" before it.'
            )
    elif phrase.args[1:]:
        claims, quantifier, conditions = [phrase.args[1]], phrase.text, conjuncts(phrase.args[0], reading)
    else:
        parts, quantifier = conjuncts(phrase.args[0], reading), phrase.text
        conditions, claims = ([own for own in parts if _is_range(own) == side] for side in (True, False))
        is_one = len(claims) == 1 or sum(not _is_range(own) for own in phrase.args[0].items("list")) == 1
        if not claims or not (is_one or quantifier in ("any", "none")):
            raise phrase.error(
                r"it is not plain what is claimed of which parents. Write \forall i \in S : x_i = 1."
            )
    loop = Loop(phrase, conditions, None, [own for claim in claims for own in claim.lexemes()], reading)
    item = joined("and", map(loop.inner.condition, claims))
    found = reduced("all" if quantifier.endswith("all") else "any", item, loop.clauses(item))
    return found if quantifier in ("all", "any") else node("not", found)


def _is_range(phrase: Phrase) -> bool:
    """Whether it speaks of indices alone."""
    sides = (
        [side for side in phrase.args if side.sign not in _MEMBERSHIPS]
        if phrase.kind == "relation"
        else [phrase]
    )
    return any(side.name for side in sides) and not any(has(side.lexemes(), "SUB") for side in sides)
