"""A section about a gate: its definition, diagram, formula, proof, table and properties."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from symgates.algebra.terms import number
from symgates.check.properties import Finding as Property
from symgates.check.properties import telling
from symgates.errors import LimitError, warn
from symgates.formulas.findings import Finding
from symgates.model.gate import Model
from symgates.render.behaviour import plain as behaviour
from symgates.render.behaviour import properties as latex_properties
from symgates.render.diagrams.drawing import draw_gate
from symgates.render.formulas.propositions import proposition
from symgates.render.latex.sentences import in_words
from symgates.render.mathematics.displays import COLUMN, equation
from symgates.render.sections.definitions import Definition
from symgates.render.sections.paper import Paper
from symgates.render.tables import latex as latex_tables
from symgates.render.tables import plain
from symgates.render.tables.view import View, rows_with

_FIGURE, _SLIDE_FIGURE = 30.0, 17.0  # the height that a diagram may take, in em


class Example(NamedTuple):
    """A way to show the table. One that `is_whole` serves only if it fits one float.

    An excerpt has the rows in which at most so many causes are `present`, or else one for each set of states.
    """

    view: View
    is_compacted: bool = False
    is_whole: bool = False
    present: int = 0
    is_sorted: bool = False

    @property
    def rows(self) -> str:
        few = ("", "at most one cause is present", "at most two causes are present")
        return "the states stand in order" if self.is_sorted else few[self.present]


class Contents(NamedTuple):
    """`example` is the gate at the size of its table. A part that cannot be had is None."""

    formula: Finding | None
    example: Model
    is_smaller: bool  # than the gate
    tables: Iterable[Example]  # to choose from
    properties: Sequence[Property] | None


def render_section(paper: Paper, contents: Contents, layout: dict[str, Any]) -> str:
    """`layout` has the options that shape the table in LaTeX."""
    definition, size = Definition(paper), _size(paper, contents.example)
    table, shown = _table(paper, contents.tables, size, layout)
    drawing = draw_gate(paper.model, any_n=True, with_note=False)
    page = (0.96 * (paper.width or COLUMN) / 10, _SLIDE_FIGURE if paper.bare else _FIGURE)
    try:
        diagram = drawing.tikz(page) if paper.is_latex else drawing.render("mermaid")
    except LimitError as error:
        warn(f"the section leaves out the diagram: {error}")
        diagram = ""
    return paper.filled(
        "section/section.j2",
        ["tikz"] * bool(diagram),
        definition=definition,
        in_section=True,
        diagram=diagram,
        contents=contents,
        size=size,
        formula=_formula(paper, contents.formula, definition),
        equations=_equations(paper, contents.formula),
        table=table,
        shown=shown,
        resting=_resting(paper, contents.example) if shown and shown.present else [],
        properties=_properties(paper, contents.example, contents.properties, size),
    )


def _resting(paper: Paper, example: Model) -> list[str]:
    """The states in which the causes are absent, unless those are their first."""
    (row,) = rows_with(example, 0)
    return list(map(paper.words, example.states_at(row))) if any(row) else []


def _size(paper: Paper, example: Model) -> str:
    """Such as ` for $n = 3$ and $k = 2$`, or nothing for a gate of one size."""
    lexicon, keys = paper.language.lexicon, example.keys
    sizes = [f"$n = {len(example.parents)}$"] * ("parent" not in keys and "group" not in keys)
    groups = {lexicon(lexicon.group(own)): len(example.scope[own].args) for own in keys.get("group", ())}
    if len(groups) > 2 and len(counts := set(groups.values())) == 1:
        sizes.append(f"groups of size ${counts.pop()}$")
    else:
        sizes += [f"$|{name}| = {count}$" for name, count in groups.items()]
    constants = {name: example.scope[name] for name in keys.get("constants", ())}
    sizes += [
        f"${lexicon(lexicon.constant(name))} = {lexicon(number(own.value), True)}$"
        for name, own in constants.items()
        if own.kind == "number"
    ]
    return f" for {in_words(sizes)}" if sizes else ""


def _formula(paper: Paper, found: Finding | None, definition: Definition) -> str:
    if found is None or paper.bare:
        return ""
    return proposition(
        found,
        paper.format,
        label=paper.label("formula"),
        width=paper.width,
        with_tables=False,
        letters=definition.letters(),
        known=[*definition.conventions, *definition.tnorm] if paper.model.function else (),
    ).strip()


def _equations(paper: Paper, found: Finding | None) -> list[str]:
    """Each by itself, since together they may not fit a slide."""
    if found is None or not paper.bare:
        return []
    found = found.cumulative or found
    stated = [*found.equations, *found.restated]
    return [paper.shown(equation(paper.model, own, numbered=False, width=paper.width)) for own in stated]


def _table(
    paper: Paper, tables: Iterable[Example], size: str, layout: dict[str, Any]
) -> tuple[str, Example | None]:
    """The first that fits the page."""
    for table in tables:
        if not paper.is_latex:
            return "".join(plain.render_table(table.view, paper.format, bare=True)).strip(), table
        caption = f"The table of the {paper.name}{size}{table.rows and f', where {table.rows}'}."
        with suppress(LimitError):
            options = layout | paper.frame_options("table", caption)
            return "".join(
                latex_tables.render_table(table.view, is_whole=table.is_whole, **options)
            ).strip(), table
    warn("the section leaves out the table, which is too large for a few pages. `table` gives it.")
    return "", None


def _properties(paper: Paper, example: Model, findings: Sequence[Property] | None, size: str) -> str:
    if findings is None:
        return ""
    if not paper.is_latex:
        return behaviour.render_properties(example, findings, paper.format, bare=paper.bare).strip()
    options = paper.frame_options("properties", f"Properties of the {paper.name}{size}.")
    try:
        return "".join(latex_properties.render_properties(example, telling(findings), **options)).strip()
    except LimitError as error:
        warn(f"the section leaves out the properties: {error}")
        return ""
