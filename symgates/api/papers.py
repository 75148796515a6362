"""A gate's definition as mathematics, and a whole section about it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Any, TypeVar

from symgates import limits
from symgates.algebra.expansion import mentions
from symgates.derive.validity import valid_table
from symgates.errors import InputError, warn
from symgates.model.gate import Model
from symgates.read.family import Family, Size
from symgates.render.output import Result
from symgates.render.sections.definitions import render_definition
from symgates.render.sections.paper import Paper
from symgates.render.sections.section import Contents, Example, render_section
from symgates.render.tables.view import View, excerpt_of, rows_with, view_of

_FEW_ROWS, _MOST_MENTIONS = 9, 150  # more rows with more parameters in them would fill several floats
_OF_THE_PAPER = ("label", "width", "bare", "standalone")
_OF_THE_VIEW = ("y", "compact", "descending", "states")
_ROWS, _ROWS_ON_A_SLIDE = 27, 9
_MOST_PAGES = 4  # or slides, for a table that no smaller size shortens
_MOST_COMPACTED = 256  # rows that are derived in the hope that few remain
_MOST_IN_AN_EXCERPT = 12  # parents, whose states stand in front of each row
_Part = TypeVar("_Part")


@dataclass(frozen=True, repr=False, eq=False)
class Definition(Result):
    """f, the local tables and the ranges of the parameters, in words and mathematics."""

    model: Model
    formats = bare_formats = ("latex", "markdown")
    options = _OF_THE_PAPER

    def _render(self, format: str, **options: Any) -> str:
        return render_definition(self.model, format, **options)

    def _repr_markdown_(self) -> str:
        return self.render("markdown")


@dataclass(frozen=True, repr=False, eq=False)
class Section(Result):
    """The definition, the diagram, the formula with its proof, the table and the properties, for a paper."""

    model: Model
    formats = bare_formats = ("latex", "markdown")
    options = (*_OF_THE_PAPER, *_OF_THE_VIEW, "layout", "across")

    def _render(self, format: str, **options: Any) -> str:
        from symgates.api.formulas import formula, with_letters
        from symgates.check.properties import SYMMETRIC, Finding, examine
        from symgates.decide.procedure import PROVED

        model = with_letters(self.model)
        paper = Paper(model, format, **{name: options.pop(name) for name in _OF_THE_PAPER if name in options})
        shape = {name: options.pop(name) for name in _OF_THE_VIEW if name in options}
        shape["is_grid"] = options.get("layout") == "grid"
        rows = _ROWS_ON_A_SLIDE if paper.bare else _ROWS
        example, tables = _example(self.model, shape, rows)
        found = _attempt("the closed form", lambda: formula(model).finding)
        properties = _attempt("the properties", lambda: examine(example, limits.PROOF_SECONDS))
        is_symmetric = Finding(SYMMETRIC, PROVED) in (properties or ())
        choices = _choices(example, tables, shape, rows, is_symmetric)
        return render_section(
            paper, Contents(found, example, example is not self.model, choices, properties), options
        )

    def _repr_markdown_(self) -> str:
        return self.render("markdown")


def _attempt(part: str, compute: Callable[[], _Part]) -> _Part | None:
    """A gate may have no formula, or be too large for its properties."""
    try:
        return compute()
    except InputError as error:
        warn(f"the section leaves out {part}: {error}")
        return None


def _example(model: Model, shape: dict[str, Any], rows: int) -> tuple[Model, list[Example]]:
    """The largest gate whose table is short. With the ways to show all of that table, the best first."""
    example, tables = model, []
    compacting: dict[str, Any] = shape | {"compact": True}
    for example in _ever_smaller(model):
        if example.row_count > _MOST_COMPACTED:
            continue
        columns = valid_table(example)
        tables = [Example(own := view_of(example, columns, **shape))]
        if _length(own) > rows and _length(compact := view_of(example, columns, **compacting)) < _length(own):
            tables.insert(0, Example(compact, is_compacted=True))
        if (length := _length(tables[0].view)) <= rows and (length <= _FEW_ROWS or _is_light(tables[0].view)):
            break
    return example, [table for table in tables if _length(table.view) <= _MOST_PAGES * rows]


def _choices(
    model: Model, tables: list[Example], shape: dict[str, Any], rows: int, is_symmetric: bool
) -> Iterator[Example]:
    """Rather than run over several floats, a symmetric table leaves out the rows that only permute another."""
    options = {name: shape[name] for name in ("y", "descending", "states") if name in shape}
    has_excerpts = not shape["is_grid"] and len(model.parents) <= _MOST_IN_AN_EXCERPT
    if has_excerpts and is_symmetric and tables and len({own.states for own in model.parents}) == 1:
        yield from (table._replace(is_whole=True) for table in tables)
        in_order = combinations_with_replacement(range(model.sizes[0]), len(model.parents))
        yield Example(excerpt_of(model, in_order, **options), is_sorted=True)
    yield from tables
    if has_excerpts:
        present = 2 if len(rows_with(model, 2)) <= rows else 1
        yield Example(excerpt_of(model, rows_with(model, present), **options), present=present)


def _is_light(view: View) -> bool:
    return sum(mentions(term) for column in view.columns for term in column.terms()) <= _MOST_MENTIONS


def _length(view: View) -> int:
    return len(view.columns[0].places)


def _ever_smaller(model: Model) -> Iterator[Model]:
    """The gate, and then the same with fewer causes, down to two or to one in each group."""
    yield model
    groups = {name: len(model.scope[name].args) for name in model.keys.get("group", ())}
    if not groups and "parent" in model.keys:
        return
    largest = _MOST_COMPACTED.bit_length()
    sizes: list[Size] = list(range(min(len(model.parents) - 1, largest), 1, -1)) if not groups else []
    groups = {name: min(size, largest) for name, size in groups.items()}
    while groups and groups[last := max(reversed(groups), key=groups.__getitem__)] > 1:
        groups = groups | {last: groups[last] - 1}
        sizes.append(groups)
    for size in sizes:
        with suppress(InputError):  # such as a setting for a parent that this size lacks
            yield Family(model.keys).at(size)
