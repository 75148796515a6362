"""Tables as text, Markdown, CSV and JSON."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, repeat

from symgates.algebra.printer import text_spelling
from symgates.render.tables.headers import Headers
from symgates.render.tables.printout import Printout
from symgates.render.tables.view import Axis, Head, View, in_order
from symgates.render.templates import as_json, pieces
from symgates.render.texts import assumption_texts, csv_text, markdown_text, one_line

_WIDEST_PADDING = 80  # past this, aligning a column would only bury its short entries in spaces
_ALIGNED_LINE = 240  # past this, the line wraps on any screen


def _csv_entries(texts: list[str]) -> list[str]:
    guarded = [f"({text})" if text[0] == "-" else text for text in texts]
    return [f'"{text}"' if "," in text else text for text in guarded]


def render_table(view: View, format: str, bare: bool = False) -> Iterator[str]:
    model, headers = view.model, Headers(view)
    printout = Printout(view.columns, text_spelling(model.calculus), model.parameters)
    common = {
        "model": model,
        "bare": bare,
        "where": printout.texts.definitions() if printout.texts.has_names else (),
        "assumptions": [] if format == "csv" and model.is_polynomial else assumption_texts(model.algebra),
        "calculus": model.calculus.label,
        "tnorm": model.calculus.tnorm_name if model.calculus.label != model.calculus.name else None,
    }
    if format == "text":
        return pieces("table/text.j2", **common, title=one_line(model.name), **_aligned(headers, printout))
    quote, separator = _DIALECTS[format]
    if format == "json":
        common |= _described(headers)
        cells = [_json_cells(headers, axis) for axis in view.axes]
    else:
        cells = [[list(map(quote, texts)) for texts in headers.cells(axis)] for axis in view.axes]
    labels = _labels(view, cells, separator)
    return pieces(
        f"table/{format}.j2",
        **common,
        header=list(map(quote, [*map(headers.head, view.heads), *map(headers.entries, view.ys)])),
        blocks=printout.beside(labels, dress=_csv_entries if format == "csv" else list),
        quote=quote,
        dress=_csv_entries,
    )


def _labels(view: View, cells: Sequence[Sequence[Sequence[str]]], separator: str) -> list[str]:
    """`cells` has the texts of each choice, for each head of each axis."""
    return view.labels([list(map(separator.join, zip(*axis, strict=True))) for axis in cells], separator)


def _described(headers: Headers) -> dict[str, object]:
    """What JSON says of the variables. Only a table that counts has to say what stands in `given`."""
    view, model = headers.view, headers.model
    orders = [in_order(parent, view.is_descending) for parent in model.parents]

    def described(head: Head) -> dict[str, object]:
        parents = [model.parents[place] for place in head.parents]
        if head.counted is None:
            return {"parent": parents[0].name}
        return {"count": parents[0].states[head.counted], "among": [parent.name for parent in parents]}

    return {
        "states": [
            [headers.state(variable, place) for place in places]
            for variable, places in zip(model.variables, [*orders, view.ys], strict=True)
        ],
        "is_logic": view.is_logic,
        "given": list(map(described, view.heads)) if view.has_counts else None,
    }


def _json_cells(headers: Headers, axis: Axis) -> list[list[str]]:
    """A state is a string, a count is a number, and any is null."""
    size = len(axis.choices)
    return [
        [*map(as_json if head.counted is None else str, texts[:size]), *["null"] * len(texts[size:])]
        for head, texts in zip(axis.heads, headers.cells(axis), strict=True)
    ]


def _aligned(headers: Headers, printout: Printout) -> dict[str, object]:
    def padded_alike(names: list[str]) -> list[str]:
        return list(map(str.ljust, map(one_line, names), repeat(max(map(len, names)))))

    view = headers.view
    axes = [
        [
            padded_alike([headers.head(head), *texts])
            for head, texts in zip(axis.heads, headers.cells(axis), strict=True)
        ]
        for axis in view.axes
    ]
    labels = _labels(view, [[texts[1:] for texts in axis] for axis in axes], "  ")
    headings = [one_line(headers.entries(y)) for y in view.ys]
    widths: list[int] = []
    for k, name in enumerate(headings[:-1]):
        if sum(widths) < _ALIGNED_LINE:
            widths.append(max(len(name), printout.width(k, _WIDEST_PADDING)))
    return {
        "header": [
            "  ".join(texts[0] for axis in axes for texts in axis),
            *map(str.ljust, headings, chain(widths, repeat(0))),
        ],
        "blocks": printout.beside(labels, widths),
    }


_DIALECTS: dict[str, tuple[Callable[[str], str], str]] = {
    "markdown": (markdown_text, " | "),
    "csv": (csv_text, ","),
    "json": (as_json, ", "),
}
