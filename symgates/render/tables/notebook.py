"""Tables and entries for a notebook."""

from collections.abc import Sequence

import numpy as np

from symgates.algebra.printer import Printer
from symgates.algebra.terms import Term
from symgates.derive.columns import Column
from symgates.model.gate import Model
from symgates.render.latex.symbols import Symbols
from symgates.render.latex.web import math_text, web_spelling
from symgates.render.tables.printout import print_terms
from symgates.render.templates import fill

MOST_ROWS, MOST_COLUMNS, MOST_NOTES, LONGEST_ENTRY = 32, 12, 12, 1500

_LEFT_OUT = r"\text{(too long to show)}"


def table(model: Model, columns: Sequence[Column]) -> str:
    """The first and last rows, and the first columns, of a table that is too large to show."""
    total, half = model.row_count, MOST_ROWS // 2
    rows = list(range(total)) if total <= MOST_ROWS else [*range(half), *range(total - half, total)]
    shown = columns[:MOST_COLUMNS]
    texts, notes = printed(model, [column.values[column.places[row]] for row in rows for column in shown])
    symbols = Symbols(model, math_text)
    states = [[symbols.state(parent.name, state) for state in parent.states] for parent in model.parents]
    strides = total // np.cumprod([len(names) for names in states])
    body = [
        [names[row // stride % len(names)] for names, stride in zip(states, strides, strict=True)]
        + texts[k * len(shown) : (k + 1) * len(shown)]
        for k, row in enumerate(rows)
    ]
    if len(rows) < total:
        body.insert(half, [r"\vdots"] * len(body[0]))
        notes.insert(0, math_text(f"{len(rows)} of {total:,} rows"))
    if len(shown) < len(columns):
        notes.insert(0, math_text(f"{len(shown)} of {len(columns):,} states of {model.output.name}"))
    return fill(
        "table/notebook.tex.j2",
        parents=[symbols.variable(parent.name) for parent in model.parents],
        headings=[symbols.entry(y) for y in range(len(shown))],
        rows=body,
        notes=notes,
    )


def entry(model: Model, given: Sequence[int], y: int, term: Term, wrt: Sequence[str] = ()) -> str:
    (text,), notes = printed(model, [term])
    symbols = Symbols(model, math_text)
    tests = list(map(symbols.event, model.parents, given))
    weight = symbols.entry(y, ", ".join(tests) if len(tests) <= 6 else "x")
    return fill("entry/notebook.tex.j2", lines=[f"{symbols.partial(wrt)}{weight} = {text}", *notes])


def printed(model: Model, terms: Sequence[Term]) -> tuple[list[str], list[str]]:
    """The terms, and a line for each subexpression and assumption."""
    spelling = web_spelling(model)
    texts, where = print_terms(terms, spelling, model.parameters)
    definitions = [f"{name} = {text}" for name, text in where]
    assumptions = list(map(Printer(spelling).relation, model.algebra.assumptions))
    return list(map(_cut, texts)), [*worded("where", definitions), *worded("assuming", assumptions)]


def _cut(text: str) -> str:
    return text if len(text) <= LONGEST_ENTRY else _LEFT_OUT


def worded(word: str, items: Sequence[str]) -> list[str]:
    notes = [rf"\text{{{'and' if k else word} }} {_cut(item)}" for k, item in enumerate(items[:MOST_NOTES])]
    return notes + [math_text(f"and {len(items) - MOST_NOTES:,} more")] * (len(items) > MOST_NOTES)
