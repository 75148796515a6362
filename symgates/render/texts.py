"""Names and assumptions as plain text, for any result."""

import re

from symgates.algebra.printer import Printer, text_spelling
from symgates.algebra.simplify import Algebra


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
