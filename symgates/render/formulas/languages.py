"""The languages in which a derivation or a proof is written: a spelling for the printer, and words around it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from symgates.algebra.printer import Infix, Printer, Spelling, text_spelling
from symgates.algebra.relations import Relation
from symgates.algebra.terms import Rational, Term, number, parameter
from symgates.model.gate import Model
from symgates.notation.syntax import Syntax
from symgates.notation.writing import write
from symgates.read.definition import formula_texts
from symgates.render.latex.spelling import latex_spelling, latex_text
from symgates.render.latex.symbols import Symbols
from symgates.render.latex.web import math_text, web_spelling
from symgates.render.latex.widths import whole_if_short
from symgates.render.latex.wrapping import without_names
from symgates.render.mathematics.lexicon import Lexicon
from symgates.render.mathematics.phrasing import phrased
from symgates.render.tables import notebook
from symgates.render.templates import fill
from symgates.render.texts import markdown_text, one_line


def _without_powers(spelling: Spelling) -> Spelling:
    forms = (spelling.product, spelling.tnorm)
    product, tnorm = (replace(form, power=None) if isinstance(form, Infix) else form for form in forms)
    return replace(spelling, product=product, tnorm=tnorm)


class Text:
    """Plain text, which reads back."""

    def __init__(self, model: Model) -> None:
        self.model = model

    def spelling(self) -> Spelling:
        return text_spelling(self.model.calculus)

    def __call__(self, thing: Term | Relation | Rational | str | list[Any] | tuple[Any, ...]) -> str:
        """The mathematics of a term, a relation, a number or a name, or of several in a row."""
        match thing:
            case Relation():
                return self.relation(thing)
            case list() | tuple():
                return ", ".join(map(self, thing))
            case Term():
                return self.term(thing)
        return self.term(parameter(thing) if isinstance(thing, str) else number(thing))

    def term(self, term: Term) -> str:
        return self._printed(term, lambda spelling: spelling)

    def unsimplified(self, term: Term) -> str:
        """Without powers, which would hide the factors of a step."""
        return self._printed(term, _without_powers)

    def _printed(self, term: Term, respelled: Callable[[Spelling], Spelling]) -> str:
        return Printer(respelled(self.spelling())).deep(term)

    def relation(self, relation: Relation) -> str:
        return Printer(self.spelling()).relation(relation)

    def expression(self, tree: Syntax) -> str:
        """One over numbers, as `combine` is."""
        return write(tree)

    def formula(self, tree: Syntax, text: str) -> str:
        """One over weights, whose `text` is at hand."""
        return " ".join(text.split())

    def words(self, words: str) -> str:
        """Words or a user's name, outside mathematics."""
        return one_line(words)

    def inline(self, mathematics: str) -> str:
        """Mathematics among words."""
        return mathematics

    def state(self, state: str) -> str:
        return one_line(state)

    def weight(self, y: int | None, given: Sequence[int] = ()) -> str:
        """The left side of an entry: for the state at place `y` or any, and at the states `given` or any."""
        model = self.model
        pairs = zip(model.parents, given, strict=False)
        tests = ", ".join(f"{parent.name}={parent.states[place]}" for parent, place in pairs) or "x"
        state = "y" if y is None else model.output.states[y]
        return one_line(f"{model.calculus.symbol}({model.output.name}={state} | {tests})")

    def definition(self, y: int) -> str:
        """What the entries for the state at place `y` are by definition."""
        model = self.model
        if model.function is None:
            return self.formula(model.formula_trees[y], formula_texts(model.keys["formula"], model.output)[y])
        raised = ", raised to 1 at the threshold" * bool(model.threshold)
        return self._total(model.y_values[y]) + (raised and self.text(raised))

    def _total(self, value: int) -> str:
        combine = " ".join(self.model.keys["combine"].split())
        return f"{self.model.calculus.plus} of the weights of the ζ at which {combine} is {value}"

    def text(self, words: str) -> str:
        """Words among mathematics."""
        return words


class Latex(Text):
    """LaTeX's math mode."""

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.model)

    def spelling(self) -> Spelling:
        return latex_spelling(self.model.calculus, self.model.latex, breakable=True)

    def _printed(self, term: Term, respelled: Callable[[Spelling], Spelling]) -> str:
        plain = latex_spelling(self.model.calculus, self.model.latex)
        return without_names(term, respelled(plain), respelled(self.spelling()))

    def relation(self, relation: Relation) -> str:
        return whole_if_short(super().relation(relation))

    def expression(self, tree: Syntax) -> str:
        return self.lexicon(phrased(tree, self.lexicon, of_weights=False))

    def formula(self, tree: Syntax, text: str) -> str:
        return self.lexicon(phrased(tree, self.lexicon))

    def words(self, words: str) -> str:
        return latex_text(words)

    def times(self) -> str:
        return r"\," if self.model.calculus.multiplies else r" \ast "

    def inline(self, mathematics: str) -> str:
        return f"${mathematics}$"

    def state(self, state: str) -> str:
        return Symbols(text=self.text).state("", state)

    def weight(self, y: int | None, given: Sequence[int] = ()) -> str:
        model = self.model
        if y is None:
            return self.lexicon.symbols.weight(self.lexicon.y.value, self.lexicon.x.value)
        symbols = Symbols(model, self.text)
        tests = list(map(symbols.event, model.parents, given))
        return symbols.entry(y, ", ".join(tests) if 0 < len(tests) <= 4 else "x")

    def _total(self, value: int) -> str:
        return self.lexicon.over_all_values(str(value))

    def text(self, words: str) -> str:
        return rf"\text{{{latex_text(words)}}}"


class Notebook(Latex):
    """The part of LaTeX that MathJax and KaTeX both know. All of it is in math mode."""

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.model, for_web=True)

    def spelling(self) -> Spelling:
        return web_spelling(self.model)

    _printed = Text._printed

    def words(self, words: str) -> str:
        return math_text(words)

    text = words

    def inline(self, mathematics: str) -> str:
        return mathematics

    def lines(self, lines: Sequence[str], assumptions: Iterable[Relation]) -> str:
        lines = [*lines, *notebook.worded("assuming", list(map(self.relation, assumptions)))]
        return fill("entry/notebook.tex.j2", lines=[rf"\displaystyle {line}" for line in lines])


class Markdown(Notebook):
    """Words, with mathematics between dollar signs."""

    def words(self, words: str) -> str:
        return markdown_text(words)

    def inline(self, mathematics: str) -> str:
        return f"${mathematics}$"
