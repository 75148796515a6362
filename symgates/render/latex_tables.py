"""A table or an entry as LaTeX for a paper."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from heapq import nlargest
from itertools import chain, count
from operator import attrgetter

import numpy as np

from symgates.algebra.printer import Printer
from symgates.algebra.terms import Term
from symgates.derive.columns import Column
from symgates.derive.symmetry import templates_of
from symgates.errors import InputError, brief, unknown
from symgates.model.gate import Model
from symgates.model.variables import Variable
from symgates.render.latex import BREAK, finished, is_symbol, latex_name, latex_spelling, unbroken
from symgates.render.latex_columns import GAP, Block, Strip, blocks_of, fits
from symgates.render.latex_widths import breakable_text, math_width, widest_fraction
from symgates.render.sheet import Sheet, print_columns, row_labels
from symgates.render.templates import fill

LAYOUTS = ("rows", "grid")

# Widths in em: one column of two, the line of LaTeX's article class at any size, and that of our own document.
_COLUMN, _LINE, _OWN_LINE = 21.0, 32.8, 48.0
_FLOAT_LINES = 32
_WIDEST_FRACTION = 12.0
_LONGEST_CELL = 2500  # characters; a row cannot break across pages, so a longer entry goes below the table
_SOURCE_LINE = 2000  # characters; TeX reads its input by the line, into a buffer of fixed size


def render_table(
    model: Model,
    columns: Sequence[Column],
    layout: str = "rows",
    caption: str | None = None,
    label: str | None = None,
    standalone: bool = False,
) -> str:
    if layout not in LAYOUTS:
        raise unknown("layout", layout, LAYOUTS)
    if caption is None:
        caption = f"The table of {model.name} ({model.calculus.label})."
    if label and not caption:
        raise InputError("a label refers to the number in a caption. Give a caption too, or no label.")
    return finished(
        _table(model, columns, layout, caption, _checked_label(label, model), standalone), standalone
    )


def _table(
    model: Model, columns: Sequence[Column], layout: str, caption: str, label: str, standalone: bool
) -> str:
    room = _OWN_LINE if standalone else _LINE
    sheet = _with_short_cells(print_latex(model, columns), model)
    blocks = (_grids if layout == "grid" else _rows)(model, sheet, room)
    notes = notes_of(model, sheet)
    floats = _fits_a_page(blocks, [caption, *notes["where"], *notes["assumptions"]], room)
    abreast = sum(block.width + 2 * GAP for block in blocks) - 2 * GAP
    return fill(
        f"table/{'float' if floats else 'long'}.tex.j2",
        blocks=blocks,
        caption=breakable_text(caption),
        label=label,
        abreast=abreast <= room,
        wide=not standalone and (abreast if abreast <= room else max(it.width for it in blocks)) > _COLUMN,
        **notes,
    )


def render_entry(model: Model, given: Sequence[int], y: int, term: Term, standalone: bool = False) -> str:
    sheet = print_latex(model, [Column([term])])
    tests = [event(parent, place) for parent, place in zip(model.parents, given, strict=True)]
    equation = f"{weight_of(model, y, f', {BREAK}'.join(tests))} = {sheet.texts[0][0]}"
    displayed = len(equation) < _SOURCE_LINE and math_width(equation) <= (_OWN_LINE if standalone else _LINE)
    equation = unbroken(equation) if displayed else in_lines(equation)
    body = fill("entry/latex.tex.j2", equation=equation, displayed=displayed, **notes_of(model, sheet))
    return finished(body, standalone)


def print_latex(model: Model, columns: Sequence[Column]) -> Sheet:
    """Entries that can break across lines. A stacked fraction cannot, so long ones are written with a slash."""
    spelling = latex_spelling(model.calculus, model.latex, breakable=True)
    largest = [Column([max(templates_of(column), key=attrgetter("size"))]) for column in columns]
    for part in (largest, columns):  # the largest entries mostly settle it, before the whole is printed
        sheet = print_columns(part, spelling, model.parameters)
        if widest_fraction(chain(*sheet.texts, dict(sheet.where).values())) > _WIDEST_FRACTION:
            return print_columns(columns, replace(spelling, fraction=None), model.parameters)
    return sheet


def _atom(model: Model, texts: Sequence[str]) -> float:
    """The width of the widest parameter or fraction, inside which no line can break."""
    symbols = [model.latex.get(name) or latex_name(name) for name in model.parameters]
    return max([widest_fraction(texts), *map(math_width, nlargest(20, symbols, key=len))])


def breakable_math(name: str) -> str:
    """In math mode, with each word apart so that a line can break between them."""
    words = re.split(r"(?<= )|(?<=\\allowbreak\{\})", breakable_text(name))
    if len(name) <= 20:
        words = ["".join(words)]
    return BREAK.join(rf"\text{{{word.removesuffix(BREAK.strip() + '{}')}}}" for word in words)


def _is_integer(state: str) -> bool:
    return re.fullmatch("[-+]?[0-9]{1,18}", state) is not None


def event(variable: Variable, place: int, text: Callable[[str], str] = breakable_math) -> str:
    """`X_{1} = 0`, in math mode."""
    return f"{math_variable(variable.name, text)} = {math_state(variable.states[place], text)}"


def math_variable(name: str, text: Callable[[str], str] = breakable_math) -> str:
    return latex_name(name) if is_symbol(name) else text(name)


def math_state(state: str, text: Callable[[str], str] = breakable_math) -> str:
    return state if _is_integer(state) else text(state)


def weight_of(model: Model, y: int, given: str = "x", text: Callable[[str], str] = breakable_math) -> str:
    r"""`\pi(Y = 0 \mid x)`, in math mode."""
    return rf"{latex_name(model.calculus.symbol)}({event(model.output, y, text)} \mid {given})"


def variable_text(name: str) -> str:
    return f"${latex_name(name)}$" if is_symbol(name) else breakable_text(name)


def _state_text(state: str) -> str:
    return f"${state}$" if _is_integer(state) and state[0] in "+-" else breakable_text(state)


def _rows(model: Model, sheet: Sheet, room: float) -> list[Block]:
    """A column for each parent, or one column of tuples where those would leave the entries too little room."""
    entries = [
        Strip(f"${weight_of(model, y)}$", texts, column.places, atom=_atom(model, texts))
        for y, (texts, column) in enumerate(zip(sheet.texts, sheet.columns, strict=True))
    ]
    names = [variable_text(parent.name) for parent in model.parents]
    states = [list(map(_state_text, parent.states)) for parent in model.parents]
    rows = np.arange(model.row_count)
    labels, stride = [], model.row_count
    for name, texts in zip(names, states, strict=True):
        stride //= len(texts)
        labels.append(Strip(name, texts, rows // stride % len(texts), "c", ""))
        if len(labels) > 1 and not fits([*labels, *sorted(entries, key=lambda it: it.least)[-3:]], room):
            states[0] = [f"({it}" for it in states[0]]
            states[-1] = [f"{it})" for it in states[-1]]
            labels = [Strip(f"({', '.join(names)})", row_labels(states, ", "), rows, "l", "")]
            break
    return blocks_of(labels, entries, room)


def _grids(model: Model, sheet: Sheet, room: float) -> list[Block]:
    """A grid for each state of Y, with the first parent down the side and the second along the top."""
    if len(model.parents) != 2:
        raise InputError(
            f"the layout grid needs two parents, and this gate has {len(model.parents)}. Use the layout rows."
        )
    side, top = ([event(it, place) for place in range(len(it.states))] for it in model.parents)
    blocks = []
    for y, (texts, column) in enumerate(zip(sheet.texts, sheet.columns, strict=True)):
        labels = Strip(f"${weight_of(model, y)}$", side, np.arange(len(side)))
        atom = _atom(model, texts)
        entries = [
            Strip(f"${header}$", [texts[place] for place in places], labels.places, "c", atom=atom)
            for header, places in zip(top, np.reshape(column.places, (len(side), -1)).T, strict=True)
        ]
        blocks += blocks_of([labels], entries, room)
    return blocks


def _with_short_cells(sheet: Sheet, model: Model) -> Sheet:
    """Give a name to each entry that might be taller than a page, and define it with the subexpressions."""
    if max(map(sheet.width, range(len(sheet.texts)))) <= _LONGEST_CELL:
        return sheet
    taken = {*map(latex_name, model.parameters), *model.latex.values()}
    free = (name for k in count(1) if (name := latex_name(f"e{k}")) not in taken)
    long = dict.fromkeys(text for texts in sheet.texts for text in texts if len(text) > _LONGEST_CELL)
    names = dict(zip(long, free, strict=False))
    texts = [[names.get(text, text) for text in texts] for texts in sheet.texts]
    return Sheet(sheet.columns, texts, sheet.where + [(name, text) for text, name in names.items()])


def notes_of(model: Model, sheet: Sheet) -> dict[str, list[str]]:
    printer = Printer(latex_spelling(model.calculus, model.latex, breakable=True))
    return {
        "where": [in_lines(f"{name} = {text}") for name, text in sheet.where],
        "assumptions": [in_lines(printer.relation(it)) for it in model.algebra.assumptions],
    }


def in_lines(latex: str) -> str:
    return latex if len(latex) < _SOURCE_LINE else re.sub(r"(.{100}\S*+(?<!\\)) (?![^{}]*\})", "\\1\n", latex)


def _fits_a_page(blocks: Sequence[Block], notes: Sequence[str], room: float) -> bool:
    if sum(len(block.strips[0].places) for block in blocks) > _FLOAT_LINES or sum(map(len, notes)) > 5000:
        return False
    lines = sum(len(note) / (3 * room) + ("=" in note) + 0.2 for note in notes)
    return sum(block.height for block in blocks) + lines <= _FLOAT_LINES + 4


def _checked_label(label: str | None, model: Model) -> str:
    if label is None:
        return "tab:" + ("-".join(re.findall("[A-Za-z0-9]+", model.name)) or "gate")
    if not re.fullmatch(r"[A-Za-z0-9:._/+-]*", label):
        raise InputError(
            f'the label "{brief(label)}" may hold only ASCII letters, digits and : . _ / + -, as in tab:or.'
        )
    return label
