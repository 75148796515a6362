"""A formula in LaTeX, with big operators."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from symgates.algebra.calculi import Calculus
from symgates.algebra.names import canonical
from symgates.algebra.terms import MIN, PRODUCT
from symgates.notation.grounding import scope_name
from symgates.notation.syntax import NOTHING, Syntax, walk
from symgates.notation.writing import PRECEDENCE, precedence, subtrahend
from symgates.render.latex import latex_name, latex_number

BIG_TNORM = r"\mathop{\text{\Large$\ast$}}"
_SIGNS = {"==": "=", "!=": r"\ne", "<=": r"\le", ">=": r"\ge", "in": r"\in", "not in": r"\notin"}
_SIGNS |= {"and": r"\land", "or": r"\lor", "%": r"\bmod", "·": r"\cdot"}
_BIG = {
    "sum": r"\sum",
    "max": r"\max",
    "min": r"\min",
    "any": r"\bigvee",
    "all": r"\bigwedge",
    "mul": r"\prod",
}


def big_product(calculus: Calculus) -> str:
    return {PRODUCT: r"\prod", MIN: r"\min"}.get(calculus.times, BIG_TNORM)


def formula_latex(tree: Syntax, calculus: Calculus, name: Callable[[str], str] = latex_name) -> str:
    """Parents are numbered from 1, unless the formula computes with their indices, which count from 0."""
    return _Writer(calculus, name, not _computes_with_indices(tree)).write(tree)


def _computes_with_indices(tree: Syntax) -> bool:
    """Whether an index is used for more than to pick a ζ, or to be compared with another index."""
    nodes = walk(tree)
    subscripts = [it.args[0] for it in nodes if it.kind == "index"]
    indices = {it.text for it in subscripts}
    sources = [it.args[0] for it in nodes if it.kind == "for" and it.text in indices]
    sources += [it.args[0] for it in nodes if it.text == "subsets" and it.args]
    if any(it.kind != "name" for it in subscripts) or indices - {it.text for it in nodes if it.kind == "for"}:
        return True
    for source in sources:
        ranged = source.text == "range" and len(source.args) == 1 and source.args[0].text in ("len", *indices)
        sliced = (
            source.kind == "slice"
            and source.args[0].kind == "number"
            and source.args[1:] == (NOTHING, NOTHING)
        )
        if not (source.kind == "name" or ranged or sliced):
            return True
    for it in nodes:
        uses = [arg.kind == "name" and arg.text in indices for arg in it.args]
        paired = it.kind == "compare" and (all(uses) or ("in" in it.text and it.args[1].kind == "name"))
        if it.kind == "compare" and "in" in it.text and it.args[1].kind == "name" and not uses[0]:
            return True
        if any(uses) and not (paired or it.kind == "index" or (it.text == "range" and len(uses) == 1)):
            return True
    return False


@dataclass(frozen=True)
class _Writer:
    calculus: Calculus
    name: Callable[[str], str]
    from_one: bool

    def write(self, tree: Syntax) -> str:
        kind, args = tree.kind, tree.args
        level = precedence(tree)
        if kind == "number":
            return latex_number(tree.value)
        if kind == "name":
            return r"\mathit{parents}" if tree.text == "parents" else self.name(scope_name(tree.text))
        if kind == "group":
            return self.write(args[0]) if args[0].kind in ("name", "number") else _round(self.write(args[0]))
        if kind == "index":
            place = self.write(args[0]) + ("" if self.from_one else " + 1")
            if args[0].kind == "neg":  # from the end
                place = f"|{self.name(canonical(tree.text))}| + 1 - {self._inner(args[0].args[0], PRECEDENCE['*'])}"
            own = self.name(canonical(tree.text))
            return f"{own}_{{{place}}}" if "_" not in own else f"({own})_{{{place}}}"
        if kind == "slice":
            bounds = [self.write(it) if it is not NOTHING else "" for it in args]
            return f"{self.name(canonical(tree.text))}[{'{:}'.join(bounds).removesuffix('{:}')}]"
        if kind == "list":
            return rf"\{{{', '.join(map(self.write, args))}\}}"
        if kind == "generator":
            return rf"\{{{self.write(args[0])} : {', '.join(self._conditions(args[1:]))}\}}"
        if kind == "call":
            return self._call(tree)
        if kind in ("neg", "not"):
            return ("-" if kind == "neg" else r"\lnot ") + self._inner(args[0], PRECEDENCE["neg"])
        if kind == "if":
            test, then, otherwise = (self._inner(arg, level + 1) for arg in args)
            return rf"{then} \text{{ if }} {test} \text{{ else }} {otherwise}"
        if kind == "+":
            rest = [
                f" - {self._inner(it, level + 1)}"
                if (it := subtrahend(arg))
                else f" + {self._inner(arg, level)}"
                for arg in args[1:]
            ]
            return self._inner(args[0], level) + "".join(rest)
        if kind in ("/", "//"):
            fraction = rf"\frac{{{self._bare(args[0])}}}{{{self._bare(args[1])}}}"
            return fraction if kind == "/" else rf"\left\lfloor {fraction} \right\rfloor"
        if kind in ("**", "^"):
            return f"{_round(self._bare(args[0]))}^{{{self._bare(args[1])}}}"
        if kind in ("*", "juxtaposed", "·"):
            return self._product(tree)
        sign = tree.text or kind
        return f" {_SIGNS.get(sign, sign)} ".join(self._inner(arg, level + 1) for arg in args)

    def _bare(self, tree: Syntax) -> str:
        return self.write(tree.args[0] if tree.kind == "group" else tree)

    def _inner(self, tree: Syntax, least: int) -> str:
        return self.write(tree) if precedence(tree) >= least else _round(self.write(tree))

    def _product(self, tree: Syntax) -> str:
        """A big operator reaches to the end of a product, so one that is not last needs brackets."""
        texts = [self._inner(arg, precedence(tree) + 1) for arg in tree.args]
        texts[:-1] = [
            _round(text) if _is_big(arg.args[0] if arg.kind == "neg" else arg) else text
            for arg, text in zip(tree.args, texts[:-1], strict=False)
        ]
        scaled = tree.args[0].kind == "number" and tree.args[0].value > 1 and len(texts) == 2
        if tree.kind == "·" or any(arg.kind == "number" for arg in tree.args[1:]):
            sign = r" \cdot " if tree.kind == "·" or self.calculus.multiplies else r" \ast "
        else:
            sign = r"\," if scaled or self.calculus.multiplies else r" \ast "
        return sign.join(texts)

    def _call(self, tree: Syntax) -> str:
        name, args = tree.text, tree.args
        if name == "P":
            symbol = latex_name(self.calculus.symbol if args[0].text == "==" else self.calculus.event_symbol)
            indexed = next(
                (it for it in walk(args[0]) if it.kind == "index" and canonical(it.text) == "ζ"), None
            )
            cause = rf" \mid {self.write(indexed._replace(text='x'))}" if indexed else ""
            return f"{{{symbol}({self.write(args[0])}{cause})}}"  # in braces, so that no line breaks inside
        if name in ("len", "abs"):
            return f"|{self.write(args[0])}|"
        if _is_big(tree):
            item, *clauses = args[0].args
            limits = self._limits(clauses)
            operator = _BIG.get(name) or big_product(self.calculus)
            return rf"{operator}\limits{limits} {self._inner(item, PRECEDENCE['*'])}"
        head = _BIG[name] if name in ("max", "min") else rf"\operatorname{{{name}}}"
        return head + _round(", ".join(map(self.write, args)))

    def _limits(self, clauses: list[Syntax]) -> str:
        source = clauses[0].args[0]
        start = (
            source.args[0] if source.kind == "slice" and source.args[1:] == (NOTHING, NOTHING) else NOTHING
        )
        if (
            len(clauses) == 1
            and source.text == "parents"
            and (source.kind == "name" or start.kind == "number")
        ):
            first = (start.value or 0) + self.from_one
            return f"_{{{self.name(clauses[0].text)}={first}}}^{{{'n' if self.from_one else 'n-1'}}}"
        lines = self._conditions(clauses)
        return f"_{{{lines[0]}}}" if len(lines) == 1 else r"_{\substack{" + r" \\ ".join(lines) + "}}"

    def _conditions(self, clauses: Sequence[Syntax]) -> list[str]:
        lines = []
        for clause, following in zip(clauses, [*clauses[1:], NOTHING], strict=True):
            source, index = clause.args[0], self.name(clause.text) if clause.text else ""
            if clause.kind == "filter":
                lines.append(self.write(source))
            elif source.text == "subsets" and source.kind == "call":
                within = (
                    ""
                    if source.args[0].kind == "name" and source.args[0].text == "parents"
                    else rf"{index} \subseteq {self._set(source.args[0])},\ "
                )
                lines.append(f"{within}|{index}| = {self.write(source.args[1])}")
            elif source.text == "range" and source.kind == "call" and source.args[-1].text != "len":
                lines.append(self._range(index, source))
            elif not (source.kind == "name" and source.text == "parents" and following.kind == "filter"):
                lines.append(rf"{index} \in {self._set(source)}")
        return lines

    def _set(self, source: Syntax) -> str:
        if source.text == "range" and len(source.args) == 1 and source.args[0].text == "len":
            return self.write(source.args[0].args[0])
        if source.kind == "slice" and source.text == "parents" and self.from_one and source.args[0].value:
            return rf"\{{{source.args[0].value + 1}, \dots, n\}}"
        return self.write(source)

    def _range(self, index: str, call: Syntax) -> str:
        if len(call.args) == 1:
            return f"{index} < {self.write(call.args[0])}"
        first, stop = self.write(call.args[0]), call.args[1]
        if call.args[2:] and call.args[2].kind != "number":
            return rf"{index} \in {self.write(call)}"
        if call.args[2:]:
            step = self._inner(call.args[2], PRECEDENCE["neg"])
            return rf"{index} \in {first} + {step}\mathbb{{N}},\ {index} < {self.write(stop)}"
        return rf"{first} \le {index} < {self.write(stop)}"


def _is_big(tree: Syntax) -> bool:
    return (
        tree.kind == "call"
        and tree.text in (*_BIG, "prod")
        and [it.kind for it in tree.args] == ["generator"]
    )


def _round(text: str) -> str:
    """Brackets of a fixed size, since a line cannot break inside those that stretch."""
    return rf"\Bigl({text}\Bigr)" if r"\limits" in text else f"({text})"
