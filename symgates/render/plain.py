"""Tables as text, Markdown, CSV and JSON."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, repeat

import numpy as np

from symgates.algebra.printer import Printer, text_spelling
from symgates.algebra.simplify import Algebra
from symgates.derive.columns import Column
from symgates.model.gate import Model
from symgates.render.node_texts import blocks
from symgates.render.printout import Printout, heading, row_labels
from symgates.render.templates import as_json, pieces

_WIDEST_PADDING = 80  # past this, aligning a column would only bury its short entries in spaces
_ALIGNED_LINE = 240  # past this, the line wraps on any screen


def assumption_texts(algebra: Algebra) -> list[str]:
    return list(map(Printer(text_spelling(algebra.calculus)).relation, algebra.assumptions))


def assumed(algebra: Algebra) -> dict[str, list[str]]:
    """The key `assumptions` of a result in JSON, where there are any."""
    return {"assumptions": assumption_texts(algebra)} if algebra.assumptions else {}


def one_line(name: str) -> str:
    """A name for a terminal: nothing in it may break the line or move the cursor."""
    return "".join(character if character.isprintable() else " " for character in name)


def markdown_text(name: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|$&#~!])", r"\\\1", one_line(name))


def csv_text(name: str) -> str:
    """A name that a spreadsheet keeps as text: one that looks like a formula gets a leading apostrophe."""
    is_formula = name.startswith(("=", "+", "-", "@", "'")) and not re.fullmatch(r"[-+]?[0-9]+", name)
    return _csv_cell("'" + name if is_formula else name)


def _csv_cell(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if re.search('[,;"\n\r\t]', text) else text


def _csv_entries(texts: list[str]) -> list[str]:
    guarded = [f"({text})" if text[0] == "-" else text for text in texts]
    return [f'"{text}"' if "," in text else text for text in guarded]


def render_table(model: Model, columns: Sequence[Column], format: str) -> Iterator[str]:
    printout = Printout(columns, text_spelling(model.calculus), model.parameters)
    common = {
        "model": model,
        "where": printout.texts.definitions() if printout.texts.has_names else (),
        "assumptions": [] if format == "csv" and model.is_polynomial else assumption_texts(model.algebra),
        "calculus": model.calculus.label,
        "tnorm": model.calculus.tnorm_name if model.calculus.label != model.calculus.name else None,
    }
    headings = [heading(model.calculus.symbol, model.output, state) for state in model.output.states]
    if format == "text":
        return pieces(
            "table/text.j2", **common, title=one_line(model.name), **_aligned(model, printout, headings)
        )
    quote, separator = _DIALECTS[format]
    labels = row_labels([list(map(quote, parent.states)) for parent in model.parents], separator)
    return pieces(
        f"table/{format}.j2",
        **common,
        header=[quote(name) for name in [*(parent.name for parent in model.parents), *headings]],
        blocks=(
            [labels[rows], *map(_csv_entries if format == "csv" else list, cells)] for rows, cells in printout
        ),
        quote=quote,
        dress=_csv_entries,
    )


def _aligned(model: Model, printout: Printout, headings: list[str]) -> dict[str, object]:
    parents = [[one_line(name) for name in (parent.name, *parent.states)] for parent in model.parents]
    parents = [[name.ljust(max(map(len, names))) for name in names] for names in parents]
    labels = row_labels([names[1:] for names in parents], "  ")
    headings = list(map(one_line, headings))
    widths: list[int] = []
    for k, name in enumerate(headings[:-1]):
        if sum(widths) < _ALIGNED_LINE:
            widths.append(max(len(name), _width(printout, k)))

    def padded(cells: list[list[str]]) -> list[list[str]]:
        pairs = zip(cells, widths, strict=False)
        return [
            *(list(map(str.ljust, texts, repeat(width))) for texts, width in pairs),
            *cells[len(widths) :],
        ]

    return {
        "header": [
            "  ".join(names[0] for names in parents),
            *map(str.ljust, headings, chain(widths, repeat(0))),
        ],
        "blocks": ([labels[rows], *padded(cells)] for rows, cells in printout),
    }


def _width(printout: Printout, k: int) -> int:
    """The largest entry mostly settles it, which spares printing a large table twice."""
    nodes, widest = np.flatnonzero(np.bincount(printout.nodes[k])), 0
    sizes = printout.graph.sizes[nodes]
    for part in (slice(largest := sizes.argmax(), largest + 1), *blocks(sizes)):
        if (widest := max(widest, *map(len, printout.texts[nodes[part]]))) >= _WIDEST_PADDING:
            return _WIDEST_PADDING
    return widest


_DIALECTS: dict[str, tuple[Callable[[str], str], str]] = {
    "markdown": (markdown_text, " | "),
    "csv": (csv_text, ","),
    "json": (as_json, ", "),
}
