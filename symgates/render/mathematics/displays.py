"""Displayed equations and chains of them, broken to fit a line, for LaTeX and for Markdown."""

import math
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple

from symgates.errors import InputError
from symgates.model.equations import Equation
from symgates.model.gate import Model
from symgates.notation.syntax import Syntax, literal, named, rewritten
from symgates.render.latex.spelling import latex_name, latex_text
from symgates.render.latex.widths import display_width
from symgates.render.mathematics.conventions import conventions_of
from symgates.render.mathematics.letters import Letters, with_letters
from symgates.render.mathematics.lexicon import Lexicon
from symgates.render.mathematics.lines import Statement, has_room, laid_out
from symgates.render.mathematics.phrasing import phrased
from symgates.render.mathematics.shapes import relation, words
from symgates.render.templates import fill

# In points, for type of 10 pt.
COLUMN = 229.0  # of `\documentclass[twocolumn]{article}`
SLIDE = 270.0  # of `beamer`, whose type has 11 pt
_NARROWEST = 150.0
_PAGE = 440.0  # where Markdown is shown
_NUMBER = 28.0  # what an equation's number takes, with the space before it
_TALLEST = 24  # in lines of text; a taller equation has to break across pages


class Row(NamedTuple):
    left: str
    right: str
    law: str = ""

    @property
    def height(self) -> float:
        """In lines of text: each case and each limit adds to it."""
        return (
            1.2
            + 0.8 * self.right.count("\\\\")
            + any(sign in self.right for sign in (r"\sum", r"\prod", r"\frac"))
        )


@dataclass(frozen=True)
class Display:
    """`statements` gives the mathematics in either language. A chain has `laws`, one for each statement."""

    model: Model
    statements: Callable[[Lexicon], Sequence[Statement]]
    width: float | None = None
    numbered: bool = False
    label: str | None = None
    laws: Sequence[str] = ()
    letters: Letters = field(default_factory=dict)  # of the whole text, whose displays are set in their order

    def __post_init__(self) -> None:
        checked_width(self.width)

    @cached_property
    def latex(self) -> str:
        room = (self.width or COLUMN) - _NUMBER * self.numbered
        rows, width = self._rows(Lexicon(self.model), room)
        is_long = bool(self.laws) or sum(row.height for row in rows) > _TALLEST
        layout = "shrunk" if width > (self.width or COLUMN) else "long" if is_long else "short"
        return fill("formula/display.tex.j2", display=self, rows=rows, layout=layout).strip()

    @cached_property
    def markdown(self) -> str:
        """A `$$` block that MathJax and KaTeX both take."""
        lexicon = Lexicon(self.model, for_web=True)
        rows, _ = self._rows(lexicon, self.width or _PAGE)
        return fill("formula/display.markdown.j2", rows=rows).strip()

    @cached_property
    def conventions(self) -> list[str]:
        """Clauses in LaTeX that define what it uses and a reader may not know."""
        return self._conventions(Lexicon(self.model))

    @cached_property
    def markdown_conventions(self) -> list[str]:
        return self._conventions(Lexicon(self.model, for_web=True))

    def _conventions(self, lexicon: Lexicon) -> list[str]:
        return conventions_of([statement.right for statement in self.statements(lexicon)], lexicon)

    def _rows(self, lexicon: Lexicon, room: float) -> tuple[list[Row], float]:
        statements, laws = list(self.statements(lexicon)), list(self.laws)
        for place in reversed(range(1, len(laws))):  # a step that only restates the notation may not show
            if lexicon(statements[place].right) == lexicon(statements[place - 1].right):
                statements[place - 1 : place + 1] = [
                    statements[place]._replace(left=statements[place - 1].left)
                ]
                del laws[place]
        for place, law in enumerate(laws):
            statements[place] = statements[place]._replace(law=lexicon.text(f"({law})"))
        statements = with_letters(statements, lexicon, room, self.letters)
        layout = laid_out(statements, lexicon, room)
        margin = max(display_width(left) for own in layout.rows for left, _ in own)
        rows = []
        for own, statement, law in zip_longest(layout.rows, statements, laws):
            rows += [Row(*row) for row in own]
            if law and (lexicon.for_web or has_room(statement.law, rows[-1].right, room - margin)):
                rows[-1] = rows[-1]._replace(law=statement.law if lexicon.for_web else latex_text(f"({law})"))
            elif law:
                rows += [Row("", "", latex_text(line)) for line in textwrap.wrap(f"({law})", int(room / 5.5))]
        return rows, layout.width


def checked_width(width: float | None) -> float | None:
    if width is not None and not (isinstance(width, int | float) and _NARROWEST <= width < math.inf):
        raise InputError(
            f"width: it is in points, and at least {_NARROWEST:.0f}. "
            f"A column of two has {COLUMN:.0f}, and a page about 345."
        )
    return width


def equation(
    model: Model,
    equation: Equation,
    *,
    label: str | None = None,
    numbered: bool = True,
    width: float | None = None,
    stop: str = "",
    letters: Letters | None = None,
) -> Display:
    """One equation, closed by the punctuation `stop`."""
    return Display(
        model,
        lambda lexicon: [stated(equation, lexicon, stop)],
        width,
        numbered,
        label,
        letters={} if letters is None else letters,
    )


def chain(
    model: Model,
    equation: Equation,
    steps: Sequence[tuple[Syntax, str]],
    *,
    width: float | None = None,
    stop: str = ".",
    letters: Letters | None = None,
) -> Display:
    """The left side of `equation`, and then each step with its law."""

    def statements(lexicon: Lexicon) -> list[Statement]:
        found = [stated(equation._replace(tree=tree), lexicon, stop) for tree, _ in steps]
        found[1:] = [own._replace(left="") for own in found[1:]]
        return [*(own._replace(stop="", tail="") for own in found[:-1]), found[-1]]

    return Display(
        model, statements, width, laws=[law for _, law in steps], letters={} if letters is None else letters
    )


def stated(equation: Equation, lexicon: Lexicon, stop: str) -> Statement:
    model, symbols, (tree, states, sign) = lexicon.model, lexicon.symbols, equation
    state, output = lexicon.y, model.output
    if states is not None and len(states) == 1:
        value = literal(model.y_values[states[0]])
        tree = rewritten(tree, lambda part: value if part == named("y") and "y" not in model.scope else part)
        state = words(symbols.state(output.name, output.states[states[0]]))
    symbol = latex_name(model.calculus.symbol if sign == "==" else model.calculus.event_symbol)
    event = lexicon(relation(words(symbols.variable(output.name)), sign, state))
    left = rf"{symbol}({event} \mid {lexicon.x.value})"
    return Statement(left, phrased(tree, lexicon), stop, _scope(states, lexicon))


def _scope(states: Sequence[int] | None, lexicon: Lexicon) -> str:
    """The y for which an equation holds, unless its left side says so or they are all."""
    values, y = lexicon.model.y_values, lexicon.y.value
    own = sorted(values[place] for place in states or ())
    if len(own) in (0, 1, len(values)):
        return ""
    if all((value in own) == (value >= own[0]) for value in values):
        return rf"\text{{for }} {y} \ge {own[0]}"
    if all((value in own) == (value <= own[-1]) for value in values):
        return rf"\text{{for }} {y} \le {own[-1]}"
    if all((value in own) == (own[0] <= value <= own[-1]) for value in values):
        return rf"\text{{for }} {own[0]} \le {y} \le {own[-1]}"
    return rf"\text{{for }} {y} \in \{{{', '.join(map(str, own))}\}}"
