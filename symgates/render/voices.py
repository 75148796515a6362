"""The parts of a derivation or a proof, said in plain text or in LaTeX's math mode."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from symgates.algebra.printer import Infix, Printer, Spelling, text_spelling
from symgates.algebra.relations import Relation
from symgates.algebra.terms import Term, parameter
from symgates.model.gate import Model
from symgates.notation.syntax import Syntax, parse
from symgates.notation.writing import write
from symgates.render import notebook
from symgates.render.latex import latex_name, latex_spelling, latex_text, unbroken
from symgates.render.latex_tables import event, math_state, weight_of
from symgates.render.operators import BIG_TNORM, big_product, formula_latex
from symgates.render.plain import one_line
from symgates.render.templates import fill


class Voice:
    """Plain text, which reads back."""

    def __init__(self, model: Model) -> None:
        self.model = model

    def spelling(self) -> Spelling:
        return text_spelling(self.model.calculus)

    def term(self, term: Term, names: Mapping[Term, str] | None = None) -> str:
        return Printer(self.spelling(), names)[term]

    def unsimplified(self, term: Term) -> str:
        """Without powers, which would hide the factors of a step."""
        spelling = self.spelling()
        product, tnorm = (
            replace(it, power=None) if isinstance(it, Infix) else it
            for it in (spelling.product, spelling.tnorm)
        )
        return Printer(replace(spelling, product=product, tnorm=tnorm))[term]

    def relation(self, relation: Relation) -> str:
        return Printer(self.spelling()).relation(relation)

    def symbol(self, name: str) -> str:
        return self.term(parameter(name))

    def expression(self, tree: Syntax) -> str:
        return write(tree)

    def formula(self, text: str) -> str:
        return " ".join(text.split())

    def words(self, name: str) -> str:
        """A user's name, outside mathematics."""
        return one_line(name)

    def state(self, state: str) -> str:
        return one_line(state)

    def weight(self, y: int | None, given: Sequence[int] | None = None) -> str:
        """The left side of an entry: for the state at place `y` or any, and at the states `given` or any."""
        model = self.model
        pairs = zip(model.parents, given or (), strict=False)
        tests = ", ".join(f"{parent.name}={parent.states[place]}" for parent, place in pairs) or "x"
        state = "y" if y is None else model.output.states[y]
        return one_line(f"{model.calculus.symbol}({model.output.name}={state} | {tests})")

    def over(self, is_product: bool, weight: Term, owner: str, state: str) -> str:
        calculus = self.model.calculus
        name = calculus.plus if not is_product else "min" if calculus.tnorm_name == "min" else "prod"
        return f"{name}({self.term(weight)} over {owner}_i = {self.state(state)})"


class LatexVoice(Voice):
    def spelling(self) -> Spelling:
        return latex_spelling(self.model.calculus, self.model.latex, breakable=True)

    def expression(self, tree: Syntax) -> str:
        return formula_latex(tree, self.model.calculus, self.symbol)

    def formula(self, text: str) -> str:
        return self.expression(parse(text))

    def words(self, name: str) -> str:
        return latex_text(name)

    def _text(self, name: str) -> str:
        return rf"\text{{{latex_text(name)}}}"

    def state(self, state: str) -> str:
        return math_state(state, self._text)

    def weight(self, y: int | None, given: Sequence[int] | None = None) -> str:
        model = self.model
        tests = [
            event(parent, place, self._text)
            for parent, place in zip(model.parents, given or (), strict=False)
        ]
        if y is None:
            return rf"{latex_name(model.calculus.symbol)}(y \mid x)"
        return weight_of(model, y, ", ".join(tests) if 0 < len(tests) <= 4 else "x", self._text)

    def over(self, is_product: bool, weight: Term, owner: str, state: str) -> str:
        operator = big_product(self.model.calculus) if is_product else f"\\{self.model.calculus.plus}"
        factor = Printer(self.spelling()).grouped(weight, ("sum", "if"))
        return rf"{operator}\limits_{{i \colon {self.symbol(owner)}_i = {self.state(state)}}} {factor}"


class NotebookVoice(LatexVoice):
    """The part of LaTeX that MathJax and KaTeX both know."""

    def spelling(self) -> Spelling:
        return notebook.notebook_spelling(self.model)

    def _text(self, name: str) -> str:
        return notebook.math_text(name)

    def words(self, name: str) -> str:
        return notebook.math_text(name)

    def lines(self, lines: Sequence[str], assumptions: Iterable[Relation]) -> str:
        lines = [*lines, *notebook.worded("assuming", list(map(self.relation, assumptions)))]
        plain = [unbroken(line.replace(BIG_TNORM, r"\mathop{\Large\ast}")) for line in lines]
        return fill("entry/notebook.tex.j2", lines=[rf"\displaystyle {line}" for line in plain])
