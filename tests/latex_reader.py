"""The value of a displayed equation as a mathematician reads it. It shares no code with symgates."""

import itertools
import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import reduce

_LAYOUT = re.compile(
    r"\\(?:begin|end)\{(?:equation\*?|aligned|align\*?)\}|\\label\{.*?\}|\\tag\*\{.*\}|\\[bB]igg?[lr]|\\[,;]"
    r"|\\(?:left|right|displaystyle|q?quad|notag|begingroup|endgroup|allowdisplaybreaks)(?![a-z])"
)
_TOKEN = re.compile(
    r"\\text\{.*?\}|\\mathop\{.*?ast\$?\}+|\\(?:begin|end|operatorname)\{\w+\}|\\[a-zA-Z]+|\\\S|\d+\.\d+|\d+|\S"
)
_GREEK = {r"\zeta": "ζ", r"\kappa": "κ", r"\beta": "β", r"\theta": "θ"}
_RELATIONS = {"=": operator.eq, r"\ne": operator.ne, "<": operator.lt, ">": operator.gt}
_RELATIONS |= {r"\le": operator.le, r"\ge": operator.ge, r"\subseteq": lambda a, b: set(a) <= set(b)}
_RELATIONS |= {r"\in": lambda a, b: a in b, r"\notin": lambda a, b: a not in b}
_SUMS = {"+": operator.add, "-": operator.sub}
_SUMS |= {r"\cup": operator.or_, r"\cap": operator.and_, r"\setminus": operator.sub}
_ENDS = {
    ")",
    "]",
    "}",
    r"\}",
    r"\rfloor",
    ",",
    ":",
    "&",
    "\\\\",
    r"\mid",
    ".",
    r"\end{cases}",
    r"\bmod",
    r"\dots",
}


@dataclass
class World:
    """`rows` has the weights of each ζ by its subscript. `names` has numbers, sets, and dictionaries for subscripts."""

    rows: dict
    times: Callable
    names: dict = field(default_factory=dict)
    overlaps: bool | None = None

    def plus(self, weights):
        is_sum = all(sum(row) == 1 and max(row) < 1 for row in self.rows.values())
        return (
            max(weights, default=0)
            if (not is_sum if self.overlaps is None else self.overlaps)
            else sum(weights)
        )


def latex_value(latex, world, y=None):
    """Of the right side of the first equation, with the letters that are defined after it."""
    text = re.sub(r"\\[bB]igg?m\|", r"\\mid ", _LAYOUT.sub(" ", latex))
    text = re.sub(r"&?\\text\{where \}(?: \\\\\n)?", "", text).replace(r"\iff", "=")
    text = re.sub(
        r"\n ?&?(?=[A-Za-z](?:_\w|_\{\d+\}|\([\w, ]*\))? &?=)(?![Pf])", "\n¶", text
    )  # a line that goes on is indented
    text = re.sub(r"\\\\\*?\s*(?:&|(?=¶))|&(?==)|\[1ex\]", " ", text)
    first, *definitions = re.sub(r"(?<!\\)\\ ", " ", text).split("¶")
    names = {"n": sum(isinstance(key, int) for key in world.rows), "y": y, **world.names}
    for definition in definitions:
        head, body = definition.split("=", 1)
        letter, *arguments = re.findall("[A-Za-z]", head)
        if number := re.search(r"\d+", head):
            names.setdefault(f"{letter}#", {})[int(number[0])] = _Letter(arguments, _whole(body, world))
            continue
        names[letter] = _Letter(arguments, _whole(body, world))
    return _whole(re.split(r"\\mid x\)\s*=", first, maxsplit=1)[1], world)(names)


@dataclass
class _Letter:
    arguments: list
    body: Callable


def _whole(text, world):
    text = re.sub(r"\b(and|or|if) (every|some)", r"\1}\\text{\2", text.strip().rstrip(".,"))
    tokens = [_word(token) for token in _TOKEN.findall(text)]
    reader = _Reader(tokens, world)
    value = reader.condition()
    assert reader.tokens == [], reader.tokens
    return value


def _word(token):
    if token.startswith(r"\text{"):
        return f"«{token[6:-1].strip()}»"
    return "TNORM" if token.startswith(r"\mathop") else _GREEK.get(token, token)


def _both(combine, left, right):
    return lambda names: combine(left(names), right(names))


class _Reader:
    """Each method reads one phrase, and gives its value as a function of the names in force."""

    def __init__(self, tokens, world):
        self.tokens, self.world, self.in_bars = tokens, world, False

    def take(self, *options):
        return self.tokens.pop(0) if self.tokens and self.tokens[0] in options else None

    def until(self, closing, read=None):
        outer, self.in_bars = self.in_bars, closing == "|"
        inside = (read or self.condition)()
        assert self.take(closing), (closing, self.tokens)
        self.in_bars = outer
        return inside

    def script(self, read=None):
        return (
            self.until("}", read) if self.take("{") else _Reader([self.tokens.pop(0)], self.world).condition()
        )

    def items(self):
        found = [None if self.take(r"\dots") else self.condition()]
        return found + self.items() if self.take(",") else found

    def condition(self):
        left, words = self.clause(), set()
        while word := self.take("«and»", "«or»"):
            words.add(word)
            right = self.clause()
            left = (lambda a, b, any_: lambda names: int(any_(own(names) for own in (a, b))))(
                left, right, all if word == "«and»" else any
            )
        assert len(words) < 2, "and and or need brackets"
        return left

    def clause(self):
        if self.take("«not»"):
            inner = self.atom()
            return lambda names: not inner(names)
        word, start = self.take("«every»", "«some»"), list(self.tokens)
        test = self.comparison()
        if word and self.tokens[:1] == [","] and self.tokens[2:3] == [r"\in"]:
            self.take(",")
            turns = self.limits()
        elif word:
            turns = _Reader([start[start.index("_") + 1]], self.world).limits()
        elif word := self.take("«for all»", "«for some»"):
            turns = self.limits()
        else:
            return test
        return lambda names: (any if "some" in word else all)(map(test, turns(names)))

    def comparison(self):
        sides, tests = [self.sum()], []
        if word := self.take("«odd»", "«even»", "«is odd»", "«is even»"):
            return lambda names: sides[0](names) % 2 == ("odd" in word)
        while sign := self.take(*_RELATIONS):
            sides.append(self.sum())
            tests.append(_both(_RELATIONS[sign], *sides[-2:]))
            while (
                sign == r"\ne" and self.tokens[:1] == [","] and self.tokens[2:3] in (["}"], [","], ["\\\\"])
            ):
                self.take(",")
                tests.append(_both(operator.ne, sides[-2], self.sum()))
        return (lambda names: all(test(names) for test in tests)) if tests else sides[0]

    def sum(self):
        left = (lambda names: 0) if self.tokens[0] == "-" else self.product()
        while sign := self.take(*_SUMS, r"\bmod"):
            left = _both(_SUMS.get(sign, operator.mod), left, self.product())
        return left

    def product(self, stops_at=()):
        left = self.power()
        while self.tokens and (ahead := self.tokens[self.tokens[0] == r"\times"]) not in stops_at:
            if (
                ahead in _ENDS
                or ahead in _RELATIONS
                or ahead in _SUMS
                or ahead[0] == "«"
                or (ahead == "|" and self.in_bars)
            ):
                break
            sign = self.take(r"\ast", r"\cdot", r"\times", "/")
            assert sign != r"\ast" or self.tokens[0] != "TNORM", (
                "the two asterisks need a bracket between them"
            )
            left = _both(
                {r"\ast": self.world.times, "/": Fraction}.get(sign, operator.mul), left, self.power()
            )
        return left

    def power(self):
        base = self.atom()
        if not self.take("^"):
            return base
        if self.tokens[:2] != ["{", r"\ast"]:
            return _both(lambda a, b: Fraction(a) ** b, base, self.script())
        del self.tokens[1]
        return _both(lambda a, b: reduce(self.world.times, [a] * b, 1), base, self.script())

    def atom(self):
        token = self.tokens.pop(0)
        folds = {r"\sum": sum, r"\prod": math.prod, "TNORM": lambda own: reduce(self.world.times, own, 1)}
        folds |= {r"\max": lambda own: max(own, default=0), r"\min": lambda own: min(own, default=1)}
        folds[r"\operatorname{median}"] = lambda own: sorted(own)[(len(own) - 1) // 2]
        folds[r"\operatorname{round}"] = lambda own: math.floor(own[0] + Fraction(1, 2))
        folds[r"\operatorname{sgn}"] = lambda own: (own[0] > 0) - (own[0] < 0)
        if token in folds and self.take("_"):
            turns = (
                self.until("}", self.limits)
                if self.take("{")
                else _Reader([self.tokens.pop(0)], self.world).limits()
            )
            top = self.take("^") and self.script()
            body = self.product([r"\prod"] * (token == r"\prod" and self.tokens[0] != r"\prod"))
            return lambda names: folds[token]([body(own) for own in turns(names, top)])
        if token in folds and self.take("("):
            args = self.until(")", self.items)
            if None in args:
                return lambda names: folds[token]([names["state"](k + 1) for k in range(names["n"])])
            return lambda names: folds[token](
                [arg(names) for arg in args]
                if args[1:] or token.endswith(("round}", "sgn}"))
                else list(args[0](names))
            )
        if token in ("P", r"\pi", r"\Pi") and self.take("("):
            return self.weight()
        if token in ("(", "{", "["):
            return self.until({"(": ")", "{": "}", "[": "]"}[token])
        if token in ("|", r"\lfloor"):
            inner = self.until("|" if token == "|" else r"\rfloor")
            return lambda names: _magnitude(inner(names)) if token == "|" else math.floor(inner(names))
        if token in (r"\frac", r"\binom"):
            return _both(Fraction if token == r"\frac" else _binomial, self.script(), self.script())
        if token == r"\operatorname{pos}":
            member = self.atom()
            groups = [sorted(own) for own in self.world.names.values() if isinstance(own, frozenset)]
            return lambda names: next(own.index(member(names)) + 1 for own in groups if member(names) in own)
        if token == r"\{":
            return self.until(r"\}", self.set)
        if token == r"\begin{cases}":
            return self.until(r"\end{cases}", self.cases)
        if token[0].isdigit() or token in ("«yes»", "«no»", r"\emptyset"):
            value = {"«yes»": 1, "«no»": 0, r"\emptyset": frozenset()}.get(token)
            return lambda names: (Fraction(token) if "." in token else int(token)) if value is None else value
        return self.name(token)

    def name(self, name):
        if not self.take("_"):
            is_call = name in "ABCDEFGHKQR" and self.tokens[:1] == ["("] and self.tokens[2] in (",", ")")
            args = self.until(")", self.items) if is_call and self.take("(") else []
            return lambda names: _applied(names[name], [arg(names) for arg in args], names)
        is_rank = self.tokens[:2] == ["{", "("] and self.tokens[2] != "("
        index = (lambda names: "L") if self.take("L") else self.script()
        if self.tokens[:2] == ["^", "{"] and re.fullmatch(r"\d\d", self.tokens[2]):
            name += self.tokens[2]
            del self.tokens[:4]

        def value(names):
            if name == "ζ":
                everyone = range(1, names["n"] + 1)
                return (
                    sorted(map(names["state"], everyone))[index(names) - 1]
                    if is_rank
                    else names["state"](index(names))
                )
            if f"{name}#" in names:
                return _applied(names[f"{name}#"][index(names)], [], names)
            own = names[name]
            if isinstance(own, frozenset):
                return sorted(own)[index(names) - 1]
            return own[index(names)] if isinstance(own, dict) else _applied(own, [index(names)], names)

        return value

    def set(self):
        closing = self.tokens.index(r"\}")
        if ":" in self.tokens[:closing]:
            name, turns = self.tokens[0], self.limits()
            return lambda names: frozenset(
                own[name] for own in turns({k: v for k, v in names.items() if k != name})
            )
        items = self.items()
        if None in items:
            return _both(lambda first, last: frozenset(range(first, last + 1)), items[0], items[-1])
        return lambda names: frozenset(item(names) for item in items)

    def cases(self):
        value = self.until("&")
        if self.take("«otherwise»"):
            self.take(".", ",")
            return value
        assert self.take("«if»")
        test = self.until(",")
        assert self.take("\\\\")
        rest = self.cases()
        return lambda names: value(names) if test(names) else rest(names)

    def weight(self):
        """Over every assignment of the latent variables that the event turns out to ask about."""
        event, world = self.condition(), self.world
        cause = self.take(r"\mid") and self.take("x") and (self.script() if self.take("_") else "all")
        assert self.take(")")

        def weights(names, states):
            try:
                holds = event(names | {"state": lambda index: _known(states, index)})
            except _Unknown as unknown:
                (index,) = unknown.args
                assert index == "L" or cause == "all" or (cause and cause(names) == index), (
                    "given the wrong cause"
                )
                own = enumerate(world.rows[index])
                return world.plus(
                    [world.times(weight, weights(names, states | {index: z})) for z, weight in own]
                )
            return int(bool(holds))

        return lambda names: weights(names, {})

    def limits(self):
        """The names at each turn. A letter that is not yet in force runs over the causes, or their subsets."""
        if self.take(r"\substack") and self.take("{"):
            return self.until("}", self.limits)
        start = list(self.tokens)
        is_range = start[1:2] == ["="] and start[0].islower()
        first = self.take(start[0]) and self.take("=") and self.sum() if is_range else self.comparison()
        head, tests = start[: len(start) - len(self.tokens)], [] if is_range else [first]
        while self.take(":", "\\\\") or (
            self.tokens[:1] == [","] and self.tokens[1] != "\\\\" and self.take(",")
        ):
            tests.append(self.condition())
        head = head[: head.index(r"\{")] if r"\{" in head else head
        is_chain = sum(token in ("<", r"\le") for token in head) == 2

        def turns(names, top=None):
            own = [
                token
                for token in dict.fromkeys(head)
                if re.fullmatch("[A-Za-z]", token) and token not in names
            ]
            causes = range(1, names["n"] + 1)
            sets = [
                frozenset(some)
                for size in range(len(causes) + 1)
                for some in itertools.combinations(causes, size)
            ]
            numbers = (
                range(first(names), top(names) + 1) if is_range else range(-3, 20) if is_chain else causes
            )
            assert own, head
            for values in itertools.product(*(sets if letter.isupper() else numbers for letter in own)):
                inner = names | dict(zip(own, values, strict=True))
                if all(test(inner) for test in tests[len(head) == 1 :]):
                    yield inner

        return turns


class _Unknown(Exception):
    pass


def _known(states, index):
    if index not in states:
        raise _Unknown(index)
    return states[index]


def _applied(value, arguments, names):
    if not isinstance(value, _Letter):
        return value
    outer = {name: own for name, own in names.items() if name not in "ijhcrST" or name in value.arguments}
    return value.body(outer | dict(zip(value.arguments, arguments, strict=True)))


def _binomial(top, bottom):
    return math.comb(top, bottom) if 0 <= bottom <= top else 0


def _magnitude(value):
    return len(value) if hasattr(value, "__len__") else abs(value)
