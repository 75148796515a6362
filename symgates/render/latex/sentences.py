"""Counterexamples and lists as phrases of a paper, in LaTeX's text mode."""

from collections.abc import Mapping, Sequence

from symgates.algebra.calculi import Calculus
from symgates.algebra.printer import Printer
from symgates.algebra.terms import Rational, number, parameter
from symgates.decide.procedure import Counterexample
from symgates.model.gate import Model
from symgates.render.latex.spelling import BREAK, latex_spelling, latex_text
from symgates.render.latex.widths import whole_if_short

_TNORMS = {"min": "minimum", "lukasiewicz": "Łukasiewicz", "hamacher": "Hamacher", "einstein": "Einstein"}


def in_words(items: Sequence[str]) -> str:
    """`a, b and c`."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def in_clauses(clauses: Sequence[str]) -> str:
    """`a, and b`, or `a; b; and c`."""
    if not clauses[2:]:
        return ", and ".join(clauses)
    return "; ".join([*clauses[:-1], f"and {clauses[-1]}"])


def tnorm_in_words(name: str) -> str:
    return f"the {latex_text(_TNORMS.get(name, name.replace('-', ' ')))} t-norm"


class Sentences:
    """For the parameters of one gate or of several."""

    def __init__(self, calculus: Calculus, *models: Model) -> None:
        own = {
            name: model.latex[name] for model in models for name in model.parameters if name in model.latex
        }
        self.printer = Printer(latex_spelling(calculus, own, breakable=True))

    def where(self, found: Counterexample) -> str:
        """` at $q_1 = 0.5$ under the product t-norm`, or nothing if no value is to be chosen."""
        text = f" at {self._point(found.values)}" if found.values else ""
        return text + (f" under {tnorm_in_words(found.tnorm)}" if found.tnorm else "")

    def _point(self, values: Mapping[str, Rational]) -> str:
        """Parameters with one value share an equation."""
        sharing: dict[Rational, list[str]] = {}
        for name, value in values.items():
            sharing.setdefault(value, []).append(self.printer[parameter(name)])
        return in_words(
            [
                f"${whole_if_short(f' {BREAK}= '.join([*names, self.number(value)]))}$"
                for value, names in sharing.items()
            ]
        )

    def number(self, value: Rational) -> str:
        return self.printer[number(value)]
