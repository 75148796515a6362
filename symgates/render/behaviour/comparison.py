"""Two gates side by side, as a table for a paper."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from symgates.check.comparison import (
    AT_LEAST,
    AT_MOST,
    EQUAL,
    INCOMPARABLE,
    RELATIONS,
    ComparedCell,
    ComparedGates,
)
from symgates.check.prover import has_tnorm
from symgates.decide.procedure import UNDECIDED
from symgates.derive.columns import Column
from symgates.render.latex.labels import as_label
from symgates.render.latex.sentences import Sentences, in_words, tnorm_in_words
from symgates.render.latex.spelling import breakable_text
from symgates.render.latex.symbols import Symbols
from symgates.render.latex.widths import whole_if_short
from symgates.render.tables.columns import TabularColumn, side_by_side
from symgates.render.tables.entries import Entries, in_lines, parameter_symbols
from symgates.render.tables.floats import Frame, Notes
from symgates.render.tables.latex_headers import LatexHeaders
from symgates.render.tables.layouts import label_columns
from symgates.render.tables.view import plain_view

_SIGNS = {EQUAL: "=", AT_MOST: r"\le", AT_LEAST: r"\ge", INCOMPARABLE: r"\lessgtr", UNDECIDED: "?"}


def render_comparison(compared: ComparedGates, **options: Any) -> Iterator[str]:
    """`options` are those of the frame."""
    first, second = models = compared.first, compared.second
    titles = [f"{model.name} ({model.calculus.label})" for model in models]
    label = as_label("tab:compare", " ".join(f"{model.name} {model.calculus.label}" for model in models))
    if first.name == second.name and first.calculus != second.calculus:
        titles = [f"{first.name} under {first.calculus.label}", second.calculus.label]
    frame = Frame.of(breakable_text(f"The entries of {titles[0]} and {titles[1]}."), label, **options)
    cells, rows = compared.cells, np.arange(len(compared.cells))
    ours = Entries(first, [Column([cell.first for cell in cells], rows)], frame.room, second.parameters)
    heads = [model.name if first.name != second.name else model.calculus.label for model in models]
    relations = np.array([RELATIONS.index(cell.relation) for cell in cells])
    left = ours.column(breakable_text(heads[0]), 0, slice(None), "r")
    theirs = Entries(
        second, [Column([cell.second for cell in cells], rows)], frame.room, [*first.parameters, *ours.names]
    )
    columns = [
        left,
        TabularColumn.of("", [_SIGNS[relation] for relation in RELATIONS], relations, "c", "$"),
        theirs.column(breakable_text(heads[1]), 0, slice(None), "l"),
    ]
    headers = LatexHeaders(plain_view(replace(first, parents=first.variables)))  # the output has a column too
    labels = label_columns(headers, columns, frame.room)
    sentences = Sentences(compared.algebra.calculus, first, second)
    states = [text for axis in headers.view.axes for texts in headers.cells(axis) for text in texts]
    tabular = side_by_side([*labels, *columns], frame.room)
    for entries in (ours, theirs):
        entries.name_parts([tabular])
    assumptions = map(sentences.printer.relation, compared.algebra.assumptions)
    notes = Notes(
        lambda: [*ours.where(), *theirs.where()],
        [in_lines(whole_if_short(relation)) for relation in assumptions],
        [" ".join(_remarks(compared, sentences))],
    )
    symbols = [*states, *parameter_symbols(first), *parameter_symbols(second)]
    return frame.in_floats([tabular], notes, [*symbols, *(_SIGNS[own.relation] for own in cells)])


def _remarks(compared: ComparedGates, sentences: Sentences) -> Iterator[str]:
    first, cells = compared.first, compared.cells
    symbols = Symbols(first)
    yield "Each equality and inequality holds for all values of the parameters" + (
        r" and for every t-norm~$\ast$."
        if has_tnorm(*(term for cell in cells for term in (cell.first, cell.second)))
        else "."
    )
    if compared.matched:
        pairs = [
            f"${sentences.printer[name]} = {sentences.printer[own]}$"
            for name, own in compared.matched.items()
        ]
        yield f"The parameters are identified as {in_words(pairs)}."
    if compared.renamed:
        pairs = [
            f"{symbols.variable_text(a)} stands for {symbols.variable_text(b)}"
            for b, a in compared.renamed.items()
        ]
        yield f"In the second gate, {in_words(pairs)}."
    if any(cell.relation == UNDECIDED for cell in cells):
        yield "A question mark shows a relation that is open."
    for cell in islice((cell for cell in cells if cell.relation == INCOMPARABLE), 1):
        yield rf"The sign $\lessgtr$ shows that either entry can be the larger. {_example(cell, symbols, sentences)}"


def _example(cell: ComparedCell, symbols: Symbols, sentences: Sentences) -> str:
    assert symbols.model is not None
    pairs = zip(symbols.model.variables, (*cell.given, cell.y), strict=True)
    row = ", ".join(symbols.state_text(variable.name, state) for variable, state in pairs)
    found = [
        f"${sentences.number(own.left)} {sign} {sentences.number(own.right)}${sentences.where(own)}"
        for sign, own in (("<", cell.standing.less), (">", cell.standing.greater))
        if own
    ]
    text = f"The row ({row}) gives {', but '.join(found)}."
    signs = [f"${_SIGNS[own]}$ under {tnorm_in_words(name)}" for name, own in cell.by_tnorm.items()]
    is_told = set(cell.by_tnorm.values()) - {INCOMPARABLE, UNDECIDED}
    return f"{text} The relation in that row is {in_words(signs)}." if is_told else text
