"""Clauses that define what typeset mathematics uses, and a reader may not know."""

from collections.abc import Iterator, Sequence

from symgates.algebra.terms import NUMBER, Term, number, parameter, replaced, subterms
from symgates.render.latex.sentences import in_words
from symgates.render.mathematics.lexicon import Lexicon
from symgates.render.mathematics.phrasing import Phraser
from symgates.render.mathematics.plain_terms import shaped
from symgates.render.mathematics.shapes import is_degree, words

_Numbers = tuple[tuple[int, str], ...]  # of a variable's states, with the LaTeX of each

_OF_SHAPES = {
    "group": "the name of a group stands for the set of its members",
    "member": "a group's name with the subscript $k$ is its $k$th member",
    "position": r"$\operatorname{pos}(i)$ is the place of $i$ in its group, counted from $1$",
    "indicator": r"$[\,\cdot\,]$ is $1$ if the condition in it holds and $0$ if not",
    "binomial": r"$\binom{m}{r}$ is $0$ unless $0 \le r \le m$",
    "round": r"$\operatorname{round}$ takes halves up",
    "ranked": "the subscript $(k)$ picks the $k$th smallest value",
    "slice": "$[a:b:c]$ takes a slice as Python does",
    "tnorm power": r"$a^{\ast m}$ is $a \ast \dots \ast a$ with $m$ factors, and $1$ with none",
}
_OF_FUNCTIONS = {
    "median": "the median of an even number of values is the lower of the middle two",
    "sgn": r"$\operatorname{sgn}$ is the sign, which is $-1$, $0$ or $1$",
}


def conventions_of(terms: Sequence[Term], lexicon: Lexicon) -> list[str]:
    """Each stands in the middle of a sentence. Displays that use the same thing have the same clause for it."""
    parts = list(subterms(terms))
    clauses = [*_of_ranges(parts, lexicon), *_of_operators(parts, lexicon), *_of_states(parts, lexicon)]
    shapes = {"ranked" if part is words("rank") else part.op for part in parts}
    clauses += [clause for shape, clause in _OF_SHAPES.items() if shape in shapes]
    return list(dict.fromkeys([*clauses, *_of_constants(parts, lexicon)]))


def _of_ranges(parts: Sequence[Term], lexicon: Lexicon) -> Iterator[str]:
    n = lexicon(lexicon.n)
    everyone = rf"\{{1, \dots, {n}\}}" if n not in ("1", "2") else rf"\{{{', '.join('12'[: int(n)])}\}}"
    sets = {arg for part in parts if part.op == "size" for arg in part.args}
    sets |= {part.args[1] for part in parts if part.op == "compare" and "in" in part.value}
    free = [own for part in parts if part.op == "big" and part.args[1].value for own in part.args[-1].args]
    are_sets = [own in sets or own.value.isupper() for own in free]
    has_groups = "group" in lexicon.model.keys
    if has_groups and (free or lexicon.n in parts):
        yield f"${n}$ is the number of all causes"
    if not all(are_sets):
        yield f"an index with no stated range runs from $1$ to ${n}$"
    if any(are_sets):
        yield f"a set with no stated range runs over the subsets of ${everyone}$"


def _of_operators(parts: Sequence[Term], lexicon: Lexicon) -> Iterator[str]:
    operators = [part for part in parts if part.op == "big"]
    is_big = any(own.value == "tnorm" for own in operators)
    if is_big or any(part.op in ("ast", "tnorm power") for part in parts):
        yield from tnorm_clauses(lexicon, is_big)
    may_be_empty = {own for own in operators if own.args[1].args[0].op not in ("variable", "from")}
    # Beside other states, no number is neutral.
    among = {arg for part in parts if part.op == "call" for arg in part.args if arg.value == part.value}
    among = {own for own in among & may_be_empty if not is_degree(own.args[0])}
    for operator, name, value in (("max", "maximum", 0), ("min", "minimum", 1)):
        if any(own.value == operator for own in may_be_empty - among):
            yield f"an empty {name} is ${value}$"
        if any(own.value == operator for own in among):
            yield f"an empty {name} of states drops out of the {name} around it"
    if any(part.op == "**" and part.args[1].op != NUMBER and part.args[0].op != NUMBER for part in parts):
        yield "$0^0 = 1$"
    if any(part.op == "cases" and part.args[3:] for part in parts):
        yield "the first case that holds applies"
    if any(part.op == "weight" and part.value == r"\Pi" for part in parts):
        yield r"$\Pi$ is the possibility of an event, that is the largest $\pi$ within it"
    functions = {part.value for part in parts if part.op == "call"}
    yield from (clause for name, clause in _OF_FUNCTIONS.items() if name in functions)


def tnorm_clauses(lexicon: Lexicon, is_big: bool) -> list[str]:
    big = f"${lexicon.big_tnorm}$ applies it over an index and gives $1$ if there are no terms"
    return [_tnorm(lexicon), *[big] * is_big]


def _tnorm(lexicon: Lexicon) -> str:
    tnorm = lexicon.model.calculus.tnorm
    if tnorm is None:
        return r"$\ast$ is any t-norm"
    letters = replaced(tnorm, {parameter("a"): parameter("u"), parameter("b"): parameter("v")})
    body = Phraser(lexicon, False).value(shaped(letters, lexicon))
    return rf"$\ast$ is the t-norm $u \ast v = {' '.join(lexicon(body, True).split())}$"


def _of_states(parts: Sequence[Term], lexicon: Lexicon) -> Iterator[str]:
    """Where a state that has a name stands as a number."""
    tested = {id(part) for part in parts if part.op == "compare" and part.value in ("==", "!=")}
    counted = {arg for part in parts if id(part) not in tested for arg in part.args if arg.op == "state"}
    if any(str(value) != name for part in counted for value, name in part.value):
        yield from numbering_of_causes(lexicon)
    if lexicon.y in parts and not lexicon.model.output.has_integer_states:
        yield from numbering_of_effect(lexicon)


def numbering_of_causes(lexicon: Lexicon) -> Iterator[str]:
    """Causes that have the same states share a clause."""
    model, kinds = lexicon.model, dict[_Numbers, dict[str, None]]()
    groups = {
        latent.parent: lexicon(lexicon.group(group))
        for group in model.keys.get("group", ())
        for latent in lexicon.members(group)
    }
    for place, parent in enumerate(model.parents):
        name = groups.get(place) or lexicon.symbols.variable(parent.name)
        kinds.setdefault(tuple(sorted(lexicon.fixed_state(place).value)), {})[f"${name}$"] = None
    for numbers, names in kinds.items():
        yield from _numbering(numbers, in_words(list(names)) if len(kinds) > 1 else "a cause")


def numbering_of_effect(lexicon: Lexicon) -> Iterator[str]:
    output, symbols = lexicon.model.output, lexicon.symbols
    names = [symbols.state(output.name, state) for state in output.states]
    numbers = tuple(zip(lexicon.model.y_values, names, strict=True))
    return _numbering(numbers, f"${symbols.variable(output.name)}$")


def _numbering(numbers: _Numbers, owner: str) -> Iterator[str]:
    if any(str(value) != name for value, name in numbers):
        values, names = (in_words([f"${own}$" for own in side]) for side in zip(*numbers, strict=True))
        plural = len(numbers) > 1
        yield f"the state{'s' * plural} {names} of {owner} count{'s' * (not plural)} as {values}"


def _of_constants(parts: Sequence[Term], lexicon: Lexicon) -> Iterator[str]:
    """The value of each that is not kept as a letter."""
    model, kept = lexicon.model, lexicon.model.letters
    for name in (own for own in model.keys.get("constants", ()) if own not in kept):
        meaning = model.scope[name]
        if meaning.kind == "number" and lexicon.constant(name) in parts:
            yield f"${lexicon(lexicon.constant(name))} = {lexicon(number(meaning.value), True)}$"
        elif meaning.kind == "list" and any(
            part.args and part is lexicon.of_list(name, part.args[0])
            for part in parts
            if part.op in ("constant", "degree")
        ):
            items = r",\allowbreak " if len(meaning.args) > 6 and not lexicon.for_web else ", "
            yield f"${lexicon.name(name)} = ({items.join(lexicon(number(own.value), True) for own in meaning.args)})$"
