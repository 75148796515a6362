"""The answer to a query as text, JSON, LaTeX and Python, and for a notebook."""

import itertools
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

from symgates.algebra.printer import text_spelling
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import Term
from symgates.model.gate import Model
from symgates.model.network import Net, Question
from symgates.model.variables import Variable
from symgates.render import notebook
from symgates.render.latex import BREAK, finished, latex_name
from symgates.render.latex_tables import breakable_math, event, in_lines, print_latex
from symgates.render.plain import assumption_texts, one_line
from symgates.render.sheet import print_terms
from symgates.render.templates import fill

_LISTED = 8  # more observations than these are written as e in each line, and spelled out once

Weights = Sequence[Term | Decimal]


def states_of(question: Question) -> list[tuple[int, ...]]:
    """The places of the targets' states in each entry."""
    if question.claim:
        return [(1,)]
    return list(itertools.product(*(range(target.size) for target in question.targets)))


def keys_of(question: Question) -> list[str]:
    """The name of each entry: a state, several with commas between, or `true` for a proposition."""
    names = [
        [target.states[k] for target, k in zip(question.targets, row, strict=True)]
        for row in states_of(question)
    ]
    return [",".join(row) or "true" for row in names]


def float_text(value: Decimal) -> str:
    """As Python prints a float, but for any exponent."""
    return format(value, "f" if value.adjusted() >= -4 else "e")


def as_model(net: Net, weights: Weights) -> Model:
    """An answer is a gate with no parents, and so can be printed as one."""
    terms = tuple(weight for weight in weights if isinstance(weight, Term))
    algebra = net.algebra if terms else Algebra(net.calculus)
    return Model(net.name, algebra, (), Variable("Y", ()), (), None, terms, latex=net.latex)


def render_plain(net: Net, question: Question, joint: bool, weights: Weights, format: str) -> str:
    model = as_model(net, weights)
    texts, where = print_terms(model.formula or (), text_spelling(net.calculus), model.parameters)
    texts = texts or [float_text(weight) for weight in weights if isinstance(weight, Decimal)]
    heads, evidence = headings(net, question, joint)
    return fill(
        f"network/query.{format}.j2",
        net=net,
        entries=list(zip(keys_of(question), texts, strict=True)),
        lines=list(zip(heads, texts, strict=True)),
        evidence=evidence,
        where=where,
        assumptions=assumption_texts(model.algebra),
    )


def headings(net: Net, question: Question, joint: bool) -> tuple[list[str], str]:
    """`P(A=yes | B=no)` for each entry, and the evidence if they only call it e."""

    def plain(variable: Variable, place: int) -> str:
        return one_line(f"{variable.name}={variable.states[place]}")

    return _headings(net.calculus.symbol, question, joint, plain, one_line, " | ", ", ")


def render_latex(
    net: Net, question: Question, joint: bool, weights: Weights, standalone: bool = False
) -> str:
    model = as_model(net, weights)
    heads, evidence = _math_headings(net, question, joint, breakable_math, f", {BREAK}")
    notes: dict[str, Any] = {"where": [], "assumptions": []}
    texts = [_float_latex(weight) for weight in weights if isinstance(weight, Decimal)]
    if model.formula:
        texts, notes = print_latex(model, model.formula)
    if evidence:
        notes["where"].insert(0, in_lines(f"e = ({evidence})"))
    equations = [in_lines(f"{head} = {text}") for head, text in zip(heads, texts, strict=True)]
    return finished(fill("network/query.tex.j2", equations=equations, **notes), standalone)


def render_notebook(net: Net, question: Question, joint: bool, weights: Weights) -> str:
    model, most = as_model(net, weights), notebook.MOST_ROWS
    heads, _ = _math_headings(net, question, joint, notebook.math_text, ", ")
    texts, notes = notebook.printed(model, (model.formula or ())[:most])
    texts = texts or [_float_latex(weight) for weight in weights[:most] if isinstance(weight, Decimal)]
    lines = [f"{head} = {text}" for head, text in zip(heads, texts, strict=False)]
    return fill("entry/notebook.tex.j2", lines=[*lines, *[r"\vdots"] * (len(heads) > most), *notes])


def _math_headings(
    net: Net, question: Question, joint: bool, text: Callable[[str], str], comma: str
) -> tuple[list[str], str]:
    symbol = latex_name(net.calculus.symbol)
    return _headings(
        symbol, question, joint, lambda target, k: event(target, k, text), text, r" \mid ", comma
    )


def _headings(
    symbol: str,
    question: Question,
    joint: bool,
    state: Callable[[Variable, int], str],
    words: Callable[[str], str],
    bar: str,
    comma: str,
) -> tuple[list[str], str]:
    evidence = comma.join(words(fact) if isinstance(fact, str) else state(*fact) for fact in question.given)
    is_long = len(question.given) > _LISTED and bool(question.targets)
    heads = []
    for row in states_of(question):
        asked = words(question.claim) if question.claim else comma.join(map(state, question.targets, row))
        parts = filter(None, [asked, "e" if is_long else evidence])
        heads.append(f"{symbol}({(comma if joint else bar).join(parts)})")
    return heads, evidence if is_long else ""


def _float_latex(value: Decimal) -> str:
    digits, _, exponent = float_text(value).partition("e")
    return rf"{digits} \times 10^{{{exponent}}}" if exponent else digits
