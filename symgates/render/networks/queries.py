"""The answer to a query as text, JSON, LaTeX and Python, and for a notebook."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from symgates.algebra.printer import text_spelling
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import Term
from symgates.model.gate import Model
from symgates.model.network import Net, Question
from symgates.model.variables import Variable
from symgates.render.latex.spelling import BREAK, breakable_text, finished, latex_name
from symgates.render.latex.symbols import Symbols, breakable_math
from symgates.render.latex.web import math_text
from symgates.render.tables import notebook
from symgates.render.tables.entries import in_lines
from symgates.render.tables.latex import print_latex
from symgates.render.tables.printout import print_terms
from symgates.render.templates import fill
from symgates.render.texts import assumption_texts, one_line

_LISTED = 8  # more observations than these are written as e in each line, and spelled out once


@dataclass(frozen=True)
class Reply:
    """The `weights` that answer a question: all terms, or all decimals. `joint` ones are not conditioned."""

    net: Net
    question: Question
    joint: bool
    weights: Sequence[Term | Decimal]
    remarks: Sequence[str] = ()

    @property
    def terms(self) -> tuple[Term, ...]:
        return tuple(weight for weight in self.weights if isinstance(weight, Term))

    @property
    def floats(self) -> list[str]:
        return [float_text(weight) for weight in self.weights if isinstance(weight, Decimal)]

    @property
    def model(self) -> Model:
        """An answer is a gate with no parents, and so can be printed as one."""
        net, algebra = self.net, self.net.algebra if self.terms else Algebra(self.net.calculus)
        return Model(net.name, algebra, (), Variable("Y", ()), (), None, self.terms, latex=net.latex)

    @property
    def keys(self) -> list[str]:
        """The name of each entry: a state, several with commas between, or `true` for a proposition."""
        rows = itertools.product(*(target.states for target in self.question.targets))
        return ["true"] if self.question.claim else [",".join(row) or "true" for row in rows]

    def headings(self, text: Callable[[str], str] | None = None, comma: str = ", ") -> tuple[list[str], str]:
        """`P(A=yes | B=no)` for each entry, and the evidence if they only call it e. With `text`, they are LaTeX."""
        question, symbol, words = self.question, self.net.calculus.symbol, text or one_line
        symbol, bar = (latex_name(symbol), r" \mid ") if text else (symbol, " | ")

        def state(variable: Variable, place: int) -> str:
            if text:
                return Symbols(text=text).event(variable, place)
            return words(f"{variable.name}={variable.states[place]}")

        evidence = comma.join(
            words(fact) if isinstance(fact, str) else state(*fact) for fact in question.given
        )
        is_long = len(question.given) > _LISTED and bool(question.targets)
        rows = itertools.product(*(range(target.size) for target in question.targets))
        events = (comma.join(map(state, question.targets, row)) for row in rows)
        heads = []
        for asked in [words(question.claim)] if question.claim else events:
            parts = filter(None, [asked, "e" if is_long else evidence])
            heads.append(f"{symbol}({(comma if self.joint else bar).join(parts)})")
        return heads, evidence if is_long else ""


def render_plain(reply: Reply, format: str) -> str:
    model, (heads, evidence) = reply.model, reply.headings()
    texts, where = print_terms(reply.terms, text_spelling(model.calculus), model.parameters)
    entries = list(zip(heads if format == "text" else reply.keys, texts or reply.floats, strict=True))
    notes = {"evidence": evidence, "where": where, "assumptions": assumption_texts(model.algebra)}
    return fill(f"network/query.{format}.j2", net=reply.net, entries=entries, remarks=reply.remarks, **notes)


def render_latex(reply: Reply, standalone: bool = False) -> str:
    heads, evidence = reply.headings(breakable_math, f", {BREAK}")
    notes: dict[str, Any] = {"where": [], "assumptions": []}
    texts = list(map(float_latex, reply.floats))
    if reply.terms:
        texts, notes = print_latex(reply.model, reply.terms)
    if evidence:
        notes["where"].insert(0, in_lines(f"e = ({evidence})"))
    equations = [in_lines(f"{head} {BREAK}= {text}") for head, text in zip(heads, texts, strict=True)]
    return finished(
        fill(
            "network/query.tex.j2",
            equations=equations,
            remarks=list(map(breakable_text, reply.remarks)),
            **notes,
        ),
        standalone,
    )


def render_notebook(reply: Reply) -> str:
    heads, most = reply.headings(math_text)[0], notebook.MOST_ROWS
    texts, notes = notebook.printed(reply.model, reply.terms[:most])
    texts = texts or list(map(float_latex, reply.floats[:most]))
    lines = [f"{head} = {text}" for head, text in zip(heads, texts, strict=False)]
    notes += map(math_text, reply.remarks)
    return fill("entry/notebook.tex.j2", lines=[*lines, *[r"\vdots"] * (len(heads) > most), *notes])


def float_text(value: Decimal) -> str:
    """As Python prints a float, but for any exponent."""
    return format(value, "f" if -4 <= value.adjusted() < 16 else "e")


def float_latex(text: str) -> str:
    digits, _, exponent = text.partition("e")
    return rf"{digits} \times 10^{{{int(exponent)}}}" if exponent else digits
