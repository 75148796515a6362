"""Two readers of general formulas that share no code with symgates: one for their text and one for their LaTeX.

`rows` has the weights of the latent variables: a list of rows under ζ or a group's name, and one row under ζL.
"""

import ast
import itertools
import math
import operator
import re
from fractions import Fraction
from functools import reduce


class Latent:
    def __init__(self, row):
        self.row = row


def weight(event, variable):
    """The weight of the states of `variable` at which `event(state)` holds."""
    weights = [weight for state, weight in enumerate(variable.row) if event(state)]
    return sum(weights) if sum(variable.row) == 1 and max(variable.row) < 1 else max(weights, default=0)


def latents(rows):
    found = {name: Latent(own) if name == "ζL" else list(map(Latent, own)) for name, own in rows.items()}
    return found | {"n": len(rows["ζ"])}


def text_value(text, rows, times, y=None):
    """By Python, once P(…) weighs its event and `*` is the t-norm between degrees."""

    class Rewriter(ast.NodeTransformer):
        def visit_Call(self, call):
            if call.func.id != "P":
                return self.generic_visit(call)
            source = ast.unparse(call.args[0])
            variable = re.search(r"\w+\[.*\]|ζ\w+|\bz\b", source)[0]
            return ast.parse(
                f"P(lambda state: {source.replace(variable, 'state')}, {variable})", mode="eval"
            ).body

        def visit_BinOp(self, node):
            self.generic_visit(node)
            name = {ast.Mult: "times", ast.Div: "Fraction", ast.Pow: "power"}.get(type(node.op))
            return ast.Call(ast.Name(name, ast.Load()), [node.left, node.right], []) if name else node

        def visit_Constant(self, node):
            return ast.parse(f"Fraction('{node.value}')", mode="eval").body if node.value % 1 else node

    def product(a, b):
        return times(a, b) if 0 < a < 1 and 0 < b < 1 else a * b

    names = latents(rows)
    names |= {f"ζ{number}": variable for number, variable in enumerate(names["ζ"], 1)}
    names |= {
        "y": y,
        "parents": range(names["n"]),
        "subsets": itertools.combinations,
        "Fraction": Fraction,
        "times": product,
        "mul": operator.mul,
        "power": lambda base, count: reduce(product, [base] * count, 1),
        "prod": lambda factors: reduce(product, factors, 1),
        "max": lambda *args: max(args if args[1:] else args[0], default=0),
        "P": weight,
    }
    tree = ast.fix_missing_locations(Rewriter().visit(ast.parse(text, mode="eval")))
    return eval(compile(tree, "formula", "eval"), names)


_LAYOUT = r"\\(?:allowbreak|nobreak|\*|Big[lr]|limits|left|right)(?![a-z])|\\mathit"
_TOKEN = r"\\text\{ \w+ \}|\\mathop\{.*?\$\}\}|\\[a-zA-Z]+|\\.|[\d.]+|\S"
_TNORM = r"\mathop{\text{\Large$\ast$}}"
_RELATIONS = {"=": operator.eq, r"\ne": operator.ne, "<": operator.lt, ">": operator.gt}
_RELATIONS |= {r"\le": operator.le, r"\ge": operator.ge}
_RELATIONS |= {r"\in": lambda a, b: a in b, r"\notin": lambda a, b: a not in b}


def latex_value(latex, rows, times, y=None):
    """As a mathematician reads it: indices count from 1, and a big operator reaches to the end of its product."""
    reader = _LatexReader(re.findall(_TOKEN, re.sub(_LAYOUT, "", latex)), times)
    value = reader.expression()
    assert reader.tokens == [], reader.tokens
    return value(latents(rows) | {"y": y})


class _LatexReader:
    """Each method reads one phrase, and gives its value as a function of the names in force."""

    def __init__(self, tokens, times):
        self.tokens, self.times = tokens, times

    def take(self, *options):
        return self.tokens.pop(0) if self.tokens and self.tokens[0] in options else None

    def until(self, closing, read=None):
        inside = (read or self.expression)()
        assert self.take(closing), (closing, self.tokens)
        return inside

    def braced(self, read=None):
        assert self.take("{"), self.tokens
        return self.until("}", read)

    def chain(self, read, operators):
        left = read()
        while sign := self.take(*operators):
            left = lambda names, a=left, b=read(), f=operators[sign]: f(a(names), b(names))  # noqa: B008, E731
        return left

    def expression(self):
        then = self.chain(self.comparison, {r"\lor": lambda a, b: a or b, r"\land": lambda a, b: a and b})
        if not self.take(r"\text{ if }"):
            return then
        test, otherwise = self.until(r"\text{ else }"), self.expression()
        return lambda names: then(names) if test(names) else otherwise(names)

    def comparison(self):
        return self.chain(
            lambda: self.chain(self.product, {"+": operator.add, "-": operator.sub}), _RELATIONS
        )

    def product(self):
        signs = {r"\,": operator.mul, r"\cdot": operator.mul, r"\ast": self.times, r"\bmod": operator.mod}
        return self.chain(self.power, signs)

    def power(self):
        base = self.atom()
        if not self.take("^"):
            return base
        times, count = self.braced(
            lambda: (self.times if self.take(r"\ast") else operator.mul, self.expression())
        )
        return lambda names: reduce(times, [base(names)] * count(names), 1)

    def items(self):
        found = [None if self.take(r"\dots") else self.expression()]
        return found + self.items() if self.take(",") else found

    def atom(self):
        token = self.tokens.pop(0)
        folds = {r"\sum": (operator.add, 0), r"\prod": (operator.mul, 1), _TNORM: (self.times, 1)}
        folds |= {r"\max": (max, 0), r"\min": (min, 1)}
        if token in folds and self.take("_"):
            return self.big(*folds[token])
        if token in folds and self.take("("):
            args = self.until(")", self.items)
            if not args[1:]:
                return lambda names: reduce(folds[token][0], args[0](names))
            return lambda names: reduce(folds[token][0], [arg(names) for arg in args])
        if token in ("P", r"\pi", r"\Pi") and self.take("("):
            return self.weight()
        if token in ("(", "{"):
            return self.until({"(": ")", "{": "}"}[token])
        if token == r"\{":
            return self.set(self.until(r"\}", self.items))
        if token == r"\frac":
            top, bottom = self.braced(), self.braced()
            return lambda names: Fraction(top(names), bottom(names))
        if token in ("|", r"\lfloor", "-", r"\lnot"):
            inner = (
                self.until({"|": "|"}.get(token, r"\rfloor"))
                if token in ("|", r"\lfloor")
                else self.product()
            )
            apply = {r"\lfloor": math.floor, "-": operator.neg, r"\lnot": operator.not_}.get(
                token, _magnitude
            )
            return lambda names: apply(inner(names))
        if token[0].isdigit():
            return lambda names: Fraction(token) if "." in token else int(token)
        name = token.replace(r"\zeta", "ζ")
        if not self.take("_"):
            return lambda names: names[name]
        if self.tokens[1] == "L":
            del self.tokens[:3]
            return lambda names: _seen(names["ζL"], names)
        index = self.braced()
        return lambda names: _seen(dict(enumerate(names[name], 1))[index(names)], names)

    def set(self, items):
        if None not in items:
            return lambda names: [item(names) for item in items]
        if items[-1]:
            return lambda names: range(items[0](names), items[-1](names) + 1)
        assert self.take(r"\cap") and self.take("[")
        _, last = self.until("]", self.items)
        return lambda names: range(items[0](names), last(names) + 1, items[1](names) - items[0](names))

    def weight(self):
        event = self.expression()
        cause = self.take(r"\mid") and self.take("x") and self.take("_") and self.braced()
        assert self.take(")")

        def value(names):
            seen = []
            event(names | {"seen": seen, "state": 0})
            assert not cause or seen[0] is names["ζ"][cause(names) - 1]
            return weight(lambda state: event(names | {"seen": [], "state": state}), seen[0])

        return value

    def big(self, combine, unit):
        def limits():
            if self.take(r"\substack"):
                return self.braced(limits)
            first, lines = (self.tokens.pop(0), self.tokens.pop(0), self.expression()), []
            while self.take("\\\\"):
                lines.append(self.expression())
            return first, lines

        (name, sign, source), tests = self.braced(limits)
        last, body = self.take("^") and self.braced(), self.product()

        def value(names):
            members = range(source(names), last(names) + 1) if sign == "=" else source(names)
            if sign == r"\subseteq":
                members = [own for k in range(len(members) + 1) for own in itertools.combinations(members, k)]
            inner = [names | {name: member} for member in members]
            return reduce(combine, [body(own) for own in inner if all(test(own) for test in tests)], unit)

        return value


def _seen(variable, names):
    if not isinstance(variable, Latent):
        return variable
    names["seen"].append(variable)
    return names["state"]


def _magnitude(value):
    return len(value) if hasattr(value, "__len__") else abs(value)
