"""Sets of parents: all of them, a group, a subset that a big operator binds, and what is made of these."""

from symgates.limits import PARENTS
from symgates.notation.syntax import NOTHING, Syntax, call, compare, literal, named, node
from symgates.read.equations.latex.lexemes import has, spelled
from symgates.read.equations.latex.phrases import Phrase
from symgates.read.equations.names.glossary import ALL, Glossary
from symgates.read.equations.names.reading import Index, Members, Reading
from symgates.read.equations.trees import ZERO, N, integer, joined, offset, plus, reduced

EMPTY = "∅"
_COMPLEMENTS = ("c", "C")


def members(phrase: Phrase, reading: Reading) -> Members | None:
    glossary = reading.glossary
    if phrase.kind == "join":
        return _combined(phrase, reading)
    if phrase.superscripts[-1:] and spelled(phrase.superscripts[-1].inside) in _COMPLEMENTS:
        return _complement(members(phrase._replace(scripts=phrase.scripts[:-1]), reading), reading)
    if phrase.unnegated[1]:
        return _complement(members(phrase.unnegated[0], reading), reading)
    if phrase.name in reading.bound:
        return own if isinstance(own := reading.bound[phrase.name], Members) else None
    is_group = phrase.name in glossary.groups
    if found := reading.defined(phrase) or (not reading.knows(phrase) and reading.defined(phrase, True)):
        return None if found[2] else members(found[0], found[1])
    if _is_all(phrase, glossary):
        return Members(ALL, glossary.indices(ALL))
    if is_group:
        return Members(phrase.name, glossary.indices(phrase.name))
    if ends := ends_of(phrase, reading):
        return between(reading.value(ends[0]), reading.value(ends[1]), glossary)
    if phrase.is_group("(") and has(phrase.head.inside, "JOIN"):
        return members(phrase.inside, reading)
    return _braced(phrase.inside, reading) if phrase.is_group("{") and phrase.head.inside else None


def _is_all(phrase: Phrase, glossary: Glossary) -> bool:
    """Whether it is pa(Y)."""
    name, _, of = "".join(own.text for own in phrase.lexemes()).partition("(")
    return name.lower() in ("pa", "parents") and of in ("Y", "y", glossary.model.output.name)


def between(first: Syntax, last: Syntax, glossary: Glossary) -> Members | None:
    """The parents with the numbers from `first` to `last`, unless some of these may be no parent's."""
    size = len(glossary.latents(ALL))
    if last.text == "min" and N in last.args and len(last.args) == 2:
        last, size = last.args[last.args[0] == N], PARENTS
    (low, start), (high, stop) = offset(first), offset(last)
    if low != ZERO or start < 1 or not (stop <= 0 if high == N else high == ZERO and 0 < stop <= size):
        return None
    is_to_end = not stop or (glossary.has_one_size and stop == size)
    if start == 1 and is_to_end:
        return Members(ALL, glossary.indices(ALL))
    ends = (literal(start - 1) if start > 1 else NOTHING, NOTHING if is_to_end else integer(stop), NOTHING)
    return Members(ALL, node("slice", *ends, text="parents"))


def ends_of(phrase: Phrase, reading: Reading) -> tuple[Phrase, Phrase] | None:
    r"""The first and the last of `\{a, \dots, b\}`, or of `[n]`."""
    if phrase.is_group("[") and not has(phrase.head.inside, "COMMA", "RELATION", "QUANTIFIER"):
        return Phrase("NUMBER", phrase.head._replace(type="NUMBER", text="1")), phrase.inside
    if not phrase.is_group("{") or not has(phrase.head.inside, "DOTS") or has(phrase.head.inside, "COLON"):
        return None
    return run_of(phrase.inside.items("list"), reading)


def run_of(items: list[Phrase], reading: Reading) -> tuple[Phrase, Phrase]:
    """The ends of `a, …, b` or of `a, a + 1, …, b`."""
    is_run = len(items) > 2 and [item.kind == "DOTS" for item in items] == [False] * (len(items) - 2) + [
        True,
        False,
    ]
    shown = [plus(reading.value(item), -step) for step, item in enumerate(items[:-2])] if is_run else []
    if len(set(shown)) != 1:
        raise items[0].error(
            r"dots are read in steps of 1 with both ends, as in 1, \dots, n. State a condition."
        )
    return items[0], items[-1]


def _braced(inside: Phrase, reading: Reading) -> Members | None:
    r"""`\{i, j\}` or `\{i \in G : x_i = 1\}`."""
    glossary = reading.glossary
    if inside.kind != "such":
        indices = [
            own for item in inside.items("list") if isinstance(own := reading.bound.get(item.name), Index)
        ]
        if len(indices) < len(inside.items("list")):
            return None
        group = common_group(inside, *indices)

        def is_one(index: Index) -> list[Syntax]:
            return [joined("or", (compare(named(index.letter), "==", named(own.letter)) for own in indices))]

        return Members(group, glossary.indices(group), is_one)
    head, tests = inside.args[0], inside.args[1].items("list", "and")
    name = (head.args[0] if head.kind == "relation" else head).name
    if not name or ("_" in name and name.partition("_")[0] in "xXzZζ"):
        return None
    tests = [head] * (head.kind == "relation") + tests
    within = Members(ALL, glossary.indices(ALL))
    for test in tests:
        is_range = test.kind == "relation" and [test.args[0].name, test.args[-1].sign] == [name, "in"]
        if is_range and not test.args[2:] and (own := members(test.args[1], reading)):
            within, tests = own, [other for other in tests if other is not test]
            break

    def passes(index: Index) -> list[Syntax]:
        inner = reading.reserving(index.letter).binding(name, index)
        return [*within.tests(index), *map(inner.condition, tests)]

    return Members(within.group, within.source, passes)


def _complement(inner: Members | None, reading: Reading) -> Members | None:
    if inner is None or inner.group != ALL:
        return None
    return without(Members(ALL, reading.glossary.indices(ALL)), inner, reading)


def without(whole: Members, part: Members, reading: Reading) -> Members:
    return Members(
        whole.group, whole.source, lambda index: [*whole.tests(index), *outside(index, part, reading)]
    )


def outside(index: Index, part: Members, reading: Reading) -> list[Syntax]:
    test = joined("and", part.contains(index, reading.glossary))
    return [denied(option) for option in test.args] if test.kind == "or" else [denied(test)]


def denied(test: Syntax) -> Syntax:
    opposite = {"in": "not in", "==": "!="}.get(test.text) if test.kind == "compare" else None
    return test._replace(text=opposite) if opposite else node("not", test)


def _combined(phrase: Phrase, reading: Reading) -> Members | None:
    signs = {arg.sign for arg in phrase.args[1:]}
    if signs == {"∨"}:
        return None
    if len(signs) > 1:
        raise phrase.error("these operators may be taken in either order. Add brackets.")
    first, *others = sets = [required(arg, reading) for arg in phrase.args]
    group, glossary = common_group(phrase, *sets), reading.glossary
    if signs == {"∪"}:
        return Members(
            group,
            glossary.indices(group),
            lambda index: [joined("or", (joined("and", own.contains(index, glossary)) for own in sets))],
        )

    def passes(index: Index) -> list[Syntax]:
        tests = (
            own.contains(index, glossary) if signs == {"∩"} else outside(index, own, reading)
            for own in others
        )
        return [*first.tests(index), *(test for own in tests for test in own)]

    return Members(group, first.source, passes)


def required(phrase: Phrase, reading: Reading) -> Members:
    if (found := reading.members(phrase)) is None:
        groups = "".join(f"{group}, " for group in reading.glossary.groups)
        raise phrase.error(
            rf"this is no set of parents. Write {groups}\{{1, \dots, n\}} or \{{i : x_i = 1\}}, "
            'or define it after "where" or by --rename.'
        )
    return found


def common_group(phrase: Phrase, *parts: Index | Members) -> str:
    groups = {part.group for part in parts}
    if len(groups) > 1:
        named_one = max(groups)
        raise phrase.error(
            f"this sets members of {named_one} against other parents. "
            rf"Give each index and each set its range, as in j \in {named_one}."
        )
    return groups.pop()


def size_of(found: Members, reading: Reading) -> Syntax:
    index = Index(reading.fresh(), found.group)
    if tests := found.tests(index):
        return reduced("sum", joined("and", tests), found.clauses(index)[:1])
    if found.source == reading.glossary.indices(found.group):
        return reading.glossary.size(found.group)
    return found.size or call("len", found.source)


def set_relation(left: Phrase, sign: str, right: Phrase, reading: Reading) -> Syntax | None:
    """A comparison of sets, if it is one."""
    if sign == "⊂":
        raise left.error(r"\subset may or may not allow the whole set. Write \subseteq or \subsetneq.")
    if EMPTY in (left.name, right.name) and sign in ("==", "!="):
        size = size_of(required(right if left.name == EMPTY else left, reading), reading)
        return compare(size, "==" if sign == "==" else ">", literal(0))
    if sign not in ("⊆", "⊊") and not (
        sign in ("==", "!=") and isinstance(reading.bound.get(left.name), Members)
    ):
        return None
    part, whole = required(left, reading), required(right, reading)
    index = Index(reading.fresh(), common_group(left, part, whole))
    tests = [reduced("all", joined("and", whole.contains(index, reading.glossary)), part.clauses(index))]
    if sign != "⊆":
        tests.append(compare(size_of(part, reading), "<" if sign == "⊊" else "==", size_of(whole, reading)))
    return denied(joined("and", tests)) if sign == "!=" else joined("and", tests)
