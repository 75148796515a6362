"""Reports of verdicts: for the terminal, as JSON, and as a list of errata in Markdown or LaTeX."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Context, Decimal
from typing import Any, NamedTuple

from symgates.algebra.calculi import Calculus
from symgates.algebra.printer import Printer, Spelling, decimal_text, text_spelling
from symgates.algebra.relations import Relation
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import NUMBER, Rational, Term, number, parameter, parameters_of
from symgates.check.sections import Cell, Section, counts
from symgates.check.verdicts import ROUNDED, Judgement
from symgates.decide.procedure import PROVED, WRONG, Counterexample
from symgates.read.tables.cells import Side
from symgates.read.tables.compact import Spans
from symgates.render.latex.spelling import finished, latex_name, latex_spelling, latex_text
from symgates.render.latex.widths import whole_if_short
from symgates.render.tables.printout import print_terms
from symgates.render.templates import as_json, fill
from symgates.render.texts import assumed, markdown_text, one_line

FORMATS = ("text", "json", "markdown", "latex")
_ABOUT = ("id", "title", "credit", "url")
_SHOWN_ROUNDED = 10
_SHOWN_OF_A_MIXUP = 3
_LARGEST_SET = 400


class Style(NamedTuple):
    """How a format sets names, mathematics, and text as it was printed."""

    spelling: Spelling
    words: Callable[[str], str]
    math: Callable[[str], str]
    verbatim: Callable[[str], str]

    def relations(self, relations: Iterable[Relation]) -> list[str]:
        return list(map(self.math, map(Printer(self.spelling).relation, relations)))


def style_of(format: str, calculus: Calculus, own: Any = None) -> Style:
    if format == "latex":
        spelling = latex_spelling(calculus, own, breakable=True)
        return Style(spelling, latex_text, _inline, lambda text: rf"\texttt{{{latex_text(text)}}}")
    if format == "markdown":
        return Style(text_spelling(calculus), markdown_text, _code, _code)
    return Style(text_spelling(calculus), one_line, str, one_line)


def _inline(latex: str) -> str:
    return f"${whole_if_short(latex)}$"


def _code(text: str) -> str:
    return "`" + one_line(text).replace("`", "'") + "`"


def reasons(judgement: Judgement, style: Style) -> dict[str, Any]:
    """What explains a verdict, ready for a template."""
    printer, found = Printer(style.spelling), judgement.counterexample
    values = [
        style.math(f"{printer[parameter(name)]} = {printer[number(value)]}")
        for name, value in (found.values.items() if found else ())
    ]
    return {
        "verdict": judgement.verdict,
        "part": judgement.part and style.verbatim(judgement.part),
        "at": values,
        "tnorm": found and found.tnorm,
        "sides": found and [style.math(printer[number(side)]) for side in (found.left, found.right)],
        "holds_under": judgement.holds_under,
        "holds_if": style.relations(judgement.holds_if),
    }


def judgement_data(judgement: Judgement, calculus: Calculus) -> dict[str, Any]:
    data: dict[str, Any] = {"verdict": judgement.verdict, "counterexample": None, "holds_if": []}
    if found := judgement.counterexample:
        data["counterexample"] = witness_data(found._replace(values=dict(judgement.point or found.values)))
        data["holds_if"] = list(map(Printer(text_spelling(calculus)).relation, judgement.holds_if))
        data |= {"holds_under": list(judgement.holds_under)} if found.tnorm else {}
    return data | ({"part": judgement.part} if judgement.part else {})


def witness_data(found: Counterexample | None) -> dict[str, Any] | None:
    if found is None:
        return None
    values = {"values": {name: _fraction(value) for name, value in found.values.items()}}
    tnorm = {"tnorm": found.tnorm} if found.tnorm else {}
    return {**values, **tnorm, "left": _fraction(found.left), "right": _fraction(found.right)}


def _fraction(value: Rational) -> str:
    top = str(Decimal(value.numerator))  # str(int) refuses very long numbers
    return top if value.denominator == 1 else f"{top}/{Decimal(value.denominator)}"


def render_check(section: Section, format: str, all: bool = False, standalone: bool = False) -> str:
    if format == "json":
        return _section_json(section)
    view = _section_view(section, format, all, rounded=_SHOWN_ROUNDED)
    return _report("check", format, standalone, section=view)


def render_verify(
    sections: Sequence[Section], format: str, all: bool = False, standalone: bool = False
) -> str:
    cells = [cell for section in sections for cell in section.cells]
    if format == "json":
        return fill("check/verify.json.j2", tables=list(map(_section_json, sections)), counts=counts(cells))
    views = [_section_view(section, format, all, rounded=0) for section in sections]
    errata = sum(cell.is_erratum for cell in cells)
    surprises = sum(cell.outcome not in (PROVED, ROUNDED) for cell in cells)
    totals = (len(cells), _tally(cells), errata, surprises)
    return _report("verify", format, standalone, sections=views, totals=totals)


def render_proof(claim: str, algebra: Algebra, judgement: Judgement, format: str) -> str:
    calculus = algebra.calculus
    if format == "json":
        return as_json(judgement_data(judgement, calculus) | assumed(algebra)) + "\n"
    style = style_of(format, calculus)
    return fill(
        f"check/proof.{format}.j2",
        claim=style.verbatim(claim),
        calculus=style.words(calculus.label),
        assumptions=style.relations(algebra.assumptions),
        outcome=reasons(judgement, style),
    )


def _report(name: str, format: str, standalone: bool, **values: Any) -> str:
    text = fill(f"check/{name}.{format}.j2", **values)
    return finished(text, standalone) if format == "latex" else text


def _tally(cells: Sequence[Cell]) -> str:
    return ", ".join(f"{count:,} {verdict}" for verdict, count in counts(cells).items() if count)


def _derived(section: Section, cells: Sequence[Cell], spelling: Spelling) -> tuple[list[str], Any]:
    """The text of each cell's derived value, and the subexpressions that these use."""
    terms = [cell.derived for cell in cells if isinstance(cell.derived, Term)]
    taken = section.model.parameters if section.model else parameters_of(*terms)
    texts, where = texts_of(terms, spelling, taken)
    return [cell.derived if isinstance(cell.derived, str) else texts[cell.derived] for cell in cells], where


def texts_of(terms: Sequence[Term], spelling: Spelling, taken: Sequence[str]) -> tuple[dict[Term, str], Any]:
    """`print_terms`, for terms of which many are the same."""
    distinct = list(dict.fromkeys(terms))
    texts, where = print_terms(distinct, spelling, taken)
    return dict(zip(distinct, texts, strict=True)), where


def _section_json(section: Section) -> str:
    derived, where = _derived(section, section.cells, text_spelling(section.calculus))
    cells = [
        ({"subject": cell.subject} if cell.y is None else {"given": cell.given, "y": cell.y})
        | {"claimed": cell.claimed, "derived": text, **judgement_data(cell.judgement, section.calculus)}
        | ({"place": cell.place} if cell.place else {})
        | ({"erratum": True} if cell.is_erratum else {})
        for cell, text in zip(section.cells, derived, strict=True)
    ]
    head: dict[str, Any] = {key: getattr(section, key) for key in _ABOUT if getattr(section, key)}
    head |= {"calculus": section.calculus.name} | (assumed(section.model.algebra) if section.model else {})
    head |= {"counts": counts(section.cells), "missing": _missing(section), "mixup": section.mixup}
    head |= {"notes": list(section.notes), "where": where}
    return fill("records.json.j2", head=head, key="cells", records=cells)


def _missing(section: Section) -> int:
    """How many of the gate's entries the table does not print."""
    if section.model is None or any(cell.y is None for cell in section.cells):
        return 0
    entries = section.model.row_count * section.model.output.size
    return entries - Spans(section.model).covered((cell.given, cell.y) for cell in section.cells)


def _shown(section: Section, rounded: int) -> list[Cell]:
    faults = [cell for cell in section.cells if cell.is_erratum or cell.verdict not in (PROVED, ROUNDED)]
    roundings = [cell for cell in section.cells if cell.verdict == ROUNDED and not cell.is_erratum]
    return faults[:_SHOWN_OF_A_MIXUP] if section.mixup else faults + roundings[:rounded]


def _section_view(section: Section, format: str, all: bool, rounded: int) -> dict[str, Any]:
    model = section.model
    style = style_of(format, section.calculus, model and model.latex)
    shown = section.cells if all else _shown(section, rounded)
    derived, where = _derived(section, shown, style.spelling)
    missing, count = _missing(section), len(section.cells)
    return {
        **{key: style.words(getattr(section, key)) for key in _ABOUT},
        "calculus": style.words(model.calculus.label if model else section.calculus.name),
        "assumptions": style.relations(model.algebra.assumptions if model else ()),
        "count": f"{count:,} {section.unit}{'s' * (count != 1)}",
        "missing": f"{missing:,}" if missing < 10**15 else f"about 1e{round(math.log10(missing))}",
        "tally": _tally(section.cells),
        "mixup": section.mixup and style.words(section.mixup),
        "notes": list(map(style.words, section.notes)),
        "cells": [_cell_view(section, *pair, style, format) for pair in zip(shown, derived, strict=True)],
        "unlisted": count - counts(section.cells)[PROVED] - (len(shown) - counts(shown)[PROVED]),
        "where": [style.math(f"{name} = {text}") for name, text in where],
    }


def _cell_view(section: Section, cell: Cell, derived: str, style: Style, format: str) -> dict[str, Any]:
    exact = cell.derived.value if isinstance(cell.derived, Term) and cell.derived.op == NUMBER else None
    return reasons(cell.judgement, style) | {
        "subject": style.words(cell.subject) if cell.y is None else _entry_name(section, cell, style, format),
        "place": cell.place,
        "claimed": _claimed(cell, style, format),
        "derived": style.verbatim(derived) if isinstance(cell.derived, str) else style.math(derived),
        "about": None if exact is None or decimal_text(exact) else _approximate(exact),
        "erratum": cell.is_erratum
        and ("a recorded erratum" if cell.verdict == WRONG else "yet recorded as an erratum"),
    }


def _approximate(value: Rational) -> str:
    return str(Context(prec=10).divide(Decimal(value.numerator), Decimal(value.denominator)))


def _claimed(cell: Cell, style: Style, format: str) -> str:
    """LaTeX sets a cell from the terms that were read, never from its source, which could hold any command."""
    if format != "latex" or not cell.sides or not all(map(_is_typeset, cell.sides)):
        return style.verbatim(cell.claimed)
    printer = Printer(style.spelling)
    texts = [side.text if re.fullmatch(r"[0-9.]+", side.text) else printer[side.term] for side in cell.sides]
    return style.math(" = ".join(texts))


def _is_typeset(side: Side) -> bool:
    """Arithmetic on numbers has become its result, which is not what was printed."""
    is_faithful = side.numeral is not None or side.term.op != NUMBER or side.text.isdigit()
    return is_faithful and side.term.size <= _LARGEST_SET


def _entry_name(section: Section, cell: Cell, style: Style, format: str) -> str:
    """`P(Fever=yes | Cold=no, Flu=yes)`."""
    model = section.model
    assert model is not None and cell.y is not None
    pairs = zip([model.output, *model.parents], [cell.y, *cell.given], strict=True)
    effect, *causes = [style.words(f"{variable.name}={state}") for variable, state in pairs]
    if format == "latex":
        symbol = f"${latex_name(model.calculus.symbol)}$"
        return rf"{symbol}({effect} $\mid$ {', '.join(causes)})"
    return f"{model.calculus.symbol}({effect} | {', '.join(causes)})"
