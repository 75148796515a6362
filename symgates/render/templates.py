"""The Jinja environment that lays out every generated file."""

import json
from collections.abc import Sequence
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined


def line_pieces(
    columns: Sequence[Sequence[str]],
    separator: str | Sequence[str],
    start: str = "",
    end: str = "",
    between: str = "\n",
) -> list[str]:
    """The pieces of a line for each row of `columns`. Of several separators, the last repeats."""
    signs = [separator] if isinstance(separator, str) else separator
    rows, stride = len(columns[0]), 2 * len(columns)
    pieces = [end + between + start] * (rows * stride)
    for place, column in enumerate(columns):
        pieces[2 * place + 1 :: stride] = column
        if place:
            pieces[2 * place :: stride] = [signs[min(place, len(signs)) - 1]] * rows
    pieces[0] = start
    pieces.append(end)
    return pieces


def lines(*args: Any, **options: Any) -> str:
    """`line_pieces`, joined. Nested loops in the template would take longer than deriving the table."""
    return "".join(line_pieces(*args, **options))


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


@cache
def _environment(latex: bool) -> Environment:
    """LaTeX is full of braces, so its templates write (* statements *), ((( values ))) and (# comments #)."""
    delimiters = ("(*", "*)", "(((", ")))", "(#", "#)") if latex else ("{%", "%}", "{{", "}}", "{#", "#}")
    environment = Environment(
        *delimiters,
        loader=PackageLoader("symgates.templates", ""),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(lines=lines, line_pieces=line_pieces, json=as_json)
    return environment


def fill(template: str, /, **values: Any) -> str:
    """A template such as `table/text.j2`, filled in. One that ends in `.tex.j2` has LaTeX's delimiters."""
    return _environment(template.endswith(".tex.j2")).get_template(template).render(values)
