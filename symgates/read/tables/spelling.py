"""The ways in which a table may spell one name, and lists of names."""

import re
import unicodedata
from collections.abc import Callable, Iterable

from symgates.model.variables import NameIndex

DOTS = frozenset(["..", "...", "…", "⋮", "⋯"])  # for what a table leaves out

_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_SPACING = re.compile(r"[\s_{}$]|(?<=[^\W\d])(?:\.(?=\w)|-(?=[^\W\d]))")
_DOTTED = re.compile(r"P\.(\w+(?:\.\w+)*)\.(\w+)\.")  # what R makes of the heading P(Y=1)
_INDEXED = re.compile(r"(?:¬ ?)?[^\W\d_]_?[0-9]+")


def tidy(text: str) -> str:
    printable = text if text.isprintable() else "".join(sign if sign.isprintable() else " " for sign in text)
    text = " ".join(unicodedata.normalize("NFC", printable).translate(_FULL_WIDTH).split())
    return "P({}={})".format(*dotted.groups()) if (dotted := _DOTTED.fullmatch(text)) else text


def loose(text: str) -> str:
    """R writes a dot for a space or a hyphen in a name."""
    return _SPACING.sub("", unicodedata.normalize("NFKC", text).casefold().replace("−", "-"))


def finder(names: Iterable[str], shown: Iterable[str] = ()) -> Callable[[str], int | None]:
    """In a table, spaces, underscores and braces may differ too. A symbol that is `shown` for a name comes first."""
    by_name = NameIndex(map(tidy, names), loose)
    symbols = [re.sub(r"[\s_{}]", "", text) for text in shown]
    if not any(symbols):
        return by_name.find
    by_symbol = NameIndex(symbols, loose)

    def find(text: str) -> int | None:
        tight = re.sub(r"[\s_{}]", "", text)
        if not tight or symbols.count(tight) > 1:  # they differ in their fonts alone
            return None
        found = by_symbol.find(tight)
        return by_name.find(text) if found is None else found

    return find


def items_of(text: str) -> list[str]:
    inside = text[1:-1] if text[:1] + text[-1:] in ("()", "[]", "⟨⟩") else text
    pieces = re.split("[,;∧&]", inside)
    if len(pieces) == 1 and not _INDEXED.sub("", inside).strip():  # as in x1¬x2
        pieces = _INDEXED.findall(inside)
    elif len(pieces) == 1:
        pieces = re.sub(r"(?<=[¬=]) | (?==)", "", inside).split()
    return [unquoted(piece.strip()) for piece in pieces]


def unquoted(text: str) -> str:
    return text[1:-1] if text[1:] and text[0] == text[-1] in "'\"" else text
