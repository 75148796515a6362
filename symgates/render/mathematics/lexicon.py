"""The symbols of one gate, and the LaTeX of each shape."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from symgates.algebra.names import canonical, parts
from symgates.algebra.printer import Form, Printer
from symgates.algebra.terms import Term, number
from symgates.model.gate import Latent, Model
from symgates.model.symbols import LATENT, latex_member
from symgates.render.latex.spelling import COMPARISONS, latex_name, latex_spelling, latex_text, latex_word
from symgates.render.latex.symbols import Symbols
from symgates.render.latex.web import math_text, web_word
from symgates.render.mathematics.brackets import bracketed
from symgates.render.mathematics.shapes import NOTHING, form, span, words

_SIGNS = COMPARISONS | {"in": r"\in", "not in": r"\notin"}
_SIGNS |= {"⊆": r"\subseteq", "∩": r"\cap", "∪": r"\cup", "∖": r"\setminus"}
_SIGNS |= {name: f"\\{name}" for name in ("sum", "prod", "max", "min")}
_LEAVES = ("words", "variable", "constant", "real", "degree", "group")
_LAYOUTS = dict.fromkeys(_LEAVES, "{value}") | {
    "nothing": "",
    "bound": "",
    "rigid": "{0}",
    "link": "{value[0]}{0}",
    "bracket": "{value[0]}{all}{value[1]}",
    "compare": "{0} {sign} {1}",
    "sets": "{0} {sign} {1}",
    "from": "{0}={1}",
    "such that": "{0} : {1}",
    "commas": "{all}",
    "operator": "{sign}{0}{1}",
    "script": "{value}{{{0}}}",
    "short script": "{value}{0}",
    "frac": r"\frac{{{0}}}{{{1}}}",
    "binomial": r"\binom{{{0}}}{{{1}}}",
    "range": r"\{{{0}, \dots, {1}\}}",
    "list": r"\{{{all}\}}",
    "set": r"\{{{0} : {1}\}}",
    "position": r"\operatorname{{pos}}({0})",
}
_FORMS = {name: Form(layout) for name, layout in _LAYOUTS.items()} | {
    "run": Form("{all}", separator=""),
    "stack": Form(r"\substack{{{all}}}", separator=r" \\ "),
    "rows": Form("\\begin{{cases}}\n{all}\n\\end{{cases}}", separator="\n"),
}


class Lexicon:
    """`for_web` keeps to the part of LaTeX that MathJax and KaTeX both know."""

    def __init__(self, model: Model, for_web: bool = False) -> None:
        self.model, self.for_web = model, for_web
        self._word = web_word if for_web else latex_word
        self.symbols = Symbols(model, self.text)
        self.big_tnorm = r"\mathop{\Large\ast}" if for_web else r"\mathop{\text{\Large$\ast$}}"
        signs = _SIGNS | {"tnorm": self.big_tnorm}
        self.printer = Printer(replace(latex_spelling(model.calculus), forms=_FORMS, comparisons=signs))
        y = "y'" if "y" in (*model.scope, *model.parameters) else "y"
        self.y = words(self.symbols.value(model.output.name) if self._has_letter(model.output.name) else y)
        self.x = words(self.symbols.value("X") if "X" in model.stems else "x")
        self.is_fixed = "parent" in model.keys and "group" not in model.keys
        self.n = number(model.scope["n"].value) if self.is_fixed else form("constant", value="n")
        self.everyone = span(self.n)

    def __call__(self, term: Term, is_small: bool = False) -> str:
        """The LaTeX of a phrased term, on one line."""
        return self.printer.deep(bracketed(term, is_small))

    def text(self, name: str) -> str:
        """A name or words, upright and in math mode."""
        return math_text(name) if self.for_web else rf"\text{{{latex_text(name)}}}"

    def over_all_values(self, y: str) -> str:
        """The weight of f = y by definition."""
        calculus, zeta = self.model.calculus, self.symbols.variable(LATENT)
        times = r"\prod" if calculus.multiplies else r"\min" if calculus.selects else self.big_tnorm
        factor = self.symbols.weight(subscripted(zeta, "i"), self.x.value)
        return rf"\{calculus.plus}_{{{zeta} : f({zeta}) = {y}}} \; {times}_i {factor}"

    def name(self, name: str) -> str:
        """A parameter, a constant or the variable of a loop."""
        if own := self.model.latex.get(name):
            return own
        stem, subscript, label = parts(name)
        is_short = len(subscript) == 1 and subscript.isascii() and not label
        return f"{self._word(stem, 'it')}_{subscript}" if is_short else latex_name(name, self._word)

    def of_family(self, family: str, index: Term) -> Term:
        """The parameter of the parent with that index, where `family` is a name such as `q_i`."""
        shown, typed = self(index, True), self.model.keys.get("latex", {})
        if own := next((typed[key] for key in typed if canonical(key) == canonical(family)), None):
            latex = own if shown == "i" else latex_member(own.strip(), shown)
        elif (name := parts(family)).subscript == "i" and not name.label:
            latex = subscripted(self._word(name.stem, "it"), shown)
        else:
            latex = latex_member(latex_name(family, self._word), shown).replace(
                f"{{{{{shown}}}}}", f"{{{shown}}}"
            )
        return form("degree", index, value=latex)

    def of_list(self, name: str, index: Term) -> Term:
        """An item of a constant that is a list."""
        items = [item.value for item in self.model.scope[name].args]
        kind = "degree" if any(0 < item < 1 for item in items) else "constant"
        return form(kind, index, value=subscripted(self.name(canonical(name)), self(index, True)))

    def constant(self, name: str) -> Term:
        value = self.model.scope[name].value
        kind = "degree" if 0 < value < 1 else "real" if value % 1 else "constant"
        return form(kind, value=self.name(canonical(name)))

    def group(self, name: str) -> Term:
        own = self.model.latex.get(name) if name not in self.model.parameters else None
        return form("group", value=own or latex_name(name, lambda word, _: self._word(word, "rm")))

    def latent(self, index: Term, group: str = "") -> Term:
        """ζ_i, which is given x_i unless it is a rule's."""
        shown = self(index, True)
        given = self.x if "rule" in self.model.keys else self.state(index, group).args[0]
        symbol = words(subscripted(self.symbols.variable(LATENT), shown), index)
        return form("latent", symbol, given, value=self._values(self.members(group), shown))

    def fixed_latent(self, place: int) -> Term:
        latent = self.model.latents[place]
        values = self._values([latent])
        if latent.is_leak:
            return form("latent", words(self._leak(latent.name)), NOTHING, value=values)
        index, group = self._index_of(place)
        own = self.model.latex.get(latent.name)
        symbol, given = self.latent(index, group).args
        return form("latent", words(own) if own else symbol, given, value=values)

    def ranked(self, rank: Term) -> Term:
        """The ζ of that rank, counting from the smallest."""
        symbol = subscripted(self.symbols.variable(LATENT), f"({self(rank, True)})")
        return form(
            "latent",
            words(symbol, rank, form("words", value="rank")),
            self.x,
            value=self._values(self.members()),
        )

    def state(self, index: Term, group: str = "") -> Term:
        """x_i, the number of a parent's state."""
        parents = [latent.parent for latent in self.members(group) if latent.parent is not None]
        symbol = words(subscripted(self.x.value, self(index, True)), index)
        return form("state", symbol, value=self._states(parents, symbol.value))

    def fixed_state(self, place: int) -> Term:
        name = self.model.parents[place].name
        is_numbered = name == f"X{place + 1}" or self._index_of(place)[1]
        symbol = (
            self.state(*self._index_of(place)).args[0] if is_numbered else words(self.symbols.variable(name))
        )
        return form("state", symbol, value=self._states([place], symbol.value))

    def members(self, group: str = "") -> list[Latent]:
        return [self.model.latents[item.value] for item in self.model.scope[group or LATENT].args]

    @cached_property
    def own_symbols(self) -> set[str]:
        """The author's, which no loop may bind."""
        return {self.x.value, self.y.value, *(symbol.strip() for symbol in self.model.latex.values())}

    @cached_property
    def taken(self) -> set[str]:
        """The letters that mean something in the gate."""
        model = self.model
        names = [*model.scope, *model.parameters, *(variable.name for variable in model.variables)]
        states = {state for variable in model.variables for state in variable.states}
        spelled = re.findall(r"(?<![\\A-Za-z])[A-Za-z](?![A-Za-z])", " ".join(model.latex.values()))
        return {
            *(parts(name).stem for name in names),
            *states,
            *spelled,
            *self.own_symbols,
            "x",
            "y",
            "f",
            "P",
        } - {"i"}

    def _has_letter(self, name: str) -> bool:
        return name in self.model.latex and self.symbols.value(name) != self.symbols.variable(name)

    def _leak(self, name: str) -> str:
        if name in self.model.latex and name not in self.model.parameters:
            return self.model.latex[name]
        script = name.removeprefix(LATENT).removeprefix("_") or name
        return subscripted(self.symbols.variable(LATENT), self._word(script, "rm"))

    def _index_of(self, place: int) -> tuple[Term, str]:
        """The index of a cause, and its group if it has one. Beside groups it is the name, as members have numbers."""
        for group in (groups := self.model.keys.get("group", ())):
            places = [item.value for item in self.model.scope[group].args]
            if place in places:
                return form("member", self.group(group), number(places.index(place) + 1)), group
        name = self.model.parents[place].name if groups else ""
        return words(self._word(name, "rm")) if name.isalpha() and name[1:] else number(place + 1), ""

    def _values(self, latents: Sequence[Latent], index: str = "") -> tuple[tuple[int, str], ...]:
        """Each number that any of them may take, with its LaTeX."""
        name = latents[0].name if latents and not index else LATENT
        values = sorted({value for latent in latents for value in latent.values}) or range(3)
        return tuple((value, self.symbols.state(name, str(value), index)) for value in values)

    def _states(self, places: Sequence[int], symbol: str) -> tuple[tuple[int, str], ...]:
        """The same for parents. A state goes by its name if they all agree on it, and it is no x_i itself."""
        names: dict[int, set[str]] = {value: set() for value in range(3 * (not places))}
        for parent in (self.model.parents[place] for place in places):
            for value, state in zip(parent.values, parent.states, strict=True):
                own = self.symbols.state(parent.name, state)
                is_indexed = own != Symbols(text=self.text).state("", state) and ("_" in own or symbol in own)
                names.setdefault(value, set()).add(str(value) if is_indexed else own)
        return tuple((value, own.pop() if len(own) == 1 else str(value)) for value, own in names.items())


def subscripted(symbol: str, index: str) -> str:
    base = f"{{{symbol}}}" if re.search(r"(?<!\\)_", symbol) else symbol
    return f"{base}_{index}" if len(index) == 1 else f"{base}_{{{index}}}"
