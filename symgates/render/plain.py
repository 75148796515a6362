"""Tables as text, Markdown, CSV and JSON."""

import re
from collections.abc import Callable, Sequence
from operator import methodcaller

from symgates.algebra.printer import Printer, text_spelling
from symgates.algebra.simplify import Algebra
from symgates.derive.columns import Column
from symgates.model.gate import Model
from symgates.render.sheet import Sheet, heading, print_columns, row_labels
from symgates.render.templates import as_json, fill

_WIDEST_PADDING = 80  # past this, aligning a column would only bury its short entries in spaces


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


def _csv_entry(text: str) -> str:
    text = f"({text})" if text[0] == "-" else text
    return f'"{text}"' if "," in text else text


def render_table(model: Model, columns: Sequence[Column], format: str) -> str:
    sheet = print_columns(columns, text_spelling(model.calculus), model.parameters)
    common = {"model": model, "where": sheet.where, "assumptions": assumption_texts(model.algebra)}
    common |= {
        "calculus": model.calculus.label,
        "tnorm": model.calculus.tnorm_name if model.calculus.label != model.calculus.name else None,
    }
    if format == "csv" and model.is_polynomial:
        common["assumptions"] = []
    headings = [heading(model.calculus.symbol, model.output, state) for state in model.output.states]
    if format == "text":
        return fill("table/text.j2", **common, title=one_line(model.name), **_aligned(model, sheet, headings))
    quote, dress, separator = _DIALECTS[format]
    labels = row_labels([list(map(quote, parent.states)) for parent in model.parents], separator)
    header = [quote(name) for name in [*(parent.name for parent in model.parents), *headings]]
    entries = [sheet.cells(k, dress) for k in range(len(columns))]
    return fill(
        f"table/{format}.j2",
        **common,
        header=header,
        labels=labels,
        entries=entries,
        quote=quote,
        dress=dress,
    )


def _aligned(model: Model, sheet: Sheet, headings: list[str]) -> dict[str, object]:
    parents = [[one_line(name) for name in (parent.name, *parent.states)] for parent in model.parents]
    parents = [[name.ljust(max(map(len, names))) for name in names] for names in parents]
    header = ["  ".join(names[0] for names in parents)]
    body = [row_labels([names[1:] for names in parents], "  ")]
    for k, name in enumerate(map(one_line, headings)):
        width = max(len(name), min(sheet.width(k), _WIDEST_PADDING))
        last = k == len(headings) - 1
        header.append(name if last else name.ljust(width))
        body.append(sheet.cells(k, None if last else methodcaller("ljust", width)))
    return {"header": header, "body": body}


_DIALECTS: dict[str, tuple[Callable[[str], str], Callable[[str], str], str]] = {
    "markdown": (markdown_text, "`{}`".format, " | "),
    "csv": (csv_text, _csv_entry, ","),
    "json": (as_json, '"{}"'.format, ", "),  # the notation has no quotes or backslashes
}
