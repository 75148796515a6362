"""The Jinja environment that lays out every generated file."""

import json
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from jinja2 import Environment, FileSystemBytecodeCache, PackageLoader, StrictUndefined

from symgates import compiled

# Mathematics breaks only where it offers to, and a product that breaks starts its next line with a sign.
_BREAKS = r"\binoppenalty=10000 \relpenalty=9999 \def\*{\discretionary{}{\hbox{$\times\:$}}{}}"


def lines(
    columns: Sequence[Any],
    separator: str | Sequence[str],
    start: str = "",
    end: str = "",
    between: str = "\n",
) -> str:
    """A line for each row. Of several separators, the last repeats. Loops in a template would be much slower.

    A function may stand for the last columns. It joins them with the separator that it is given.
    """
    signs = [separator] if isinstance(separator, str) else separator
    if callable(last := columns[-1]):
        columns = [*columns[:-1], last(signs[-1])]
    rows, stride = len(columns[0]), 2 * len(columns)
    pieces = [end + between + start] * (rows * stride)
    for place, column in enumerate(columns):
        pieces[2 * place + 1 :: stride] = column
        if place:
            pieces[2 * place :: stride] = [signs[min(place, len(signs)) - 1]] * rows
    pieces[0] = start
    pieces.append(end)
    return "".join(pieces)


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


@cache
def _environment(latex: bool) -> Environment:
    """LaTeX is full of braces, so its templates write (* statements *), ((( values ))) and (# comments #)."""
    delimiters = ("(*", "*)", "(((", ")))", "(#", "#)") if latex else ("{%", "%}", "{{", "}}", "{#", "#}")
    environment = Environment(
        *delimiters,
        loader=PackageLoader("symgates.templates", ""),
        bytecode_cache=FileSystemBytecodeCache(folder) if (folder := compiled.folder()) else None,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(breaks=_BREAKS)
    environment.filters.update(lines=lines, json=as_json)
    return environment


def fill(template: str, /, **values: Any) -> str:
    """A template such as `table/text.j2`, filled in. One that ends in `.tex.j2` has LaTeX's delimiters."""
    return "".join(pieces(template, **values))


def pieces(template: str, /, **values: Any) -> Iterator[str]:
    """The same text bit by bit, so that a large one never has to be whole."""
    return _environment(template.endswith(".tex.j2")).get_template(template).generate(values)
