"""The rows and cells of one LaTeX tabular, without the commands that only set their look."""

import re

from symgates.errors import InputError, LimitError, at
from symgates.read.tables.claims import Row
from symgates.read.tables.macros import argument, option, rewritten

COLUMNS = 20_000
_DRESS_DEPTH = 20

# How many arguments each command takes before the one that it keeps.
_KEEPS = dict.fromkeys(["textcolor", "colorbox", "rotatebox", "scalebox", "raisebox", "parbox"], 1)
_FONTS = (
    "ensuremath makecell thead shortstack textbf emph underline uline hl boxed fbox bm boldsymbol mathbf "
    "num tablenum"
)
_KEEPS |= dict.fromkeys(_FONTS.split(), 0)
_SWITCHES = (
    "toprule midrule bottomrule hline hdashline addlinespace endhead endfirsthead endfoot endlastfoot "
    "centering raggedright raggedleft arraybackslash bfseries itshape bf it rm boldmath small footnotesize "
    "scriptsize tiny strut hfill xspace footnotemark pagebreak nopagebreak newpage morecmidrules"
)
_ASIDES = (
    "cline cmidrule hhline noalign rowcolor cellcolor color label caption hspace vspace phantom hphantom "
    "vphantom footnote tnote arrayrulecolor"
)
# How many arguments go with each command that leaves nothing.
_DROPS = dict.fromkeys(_SWITCHES.split(), 0) | dict.fromkeys(_ASIDES.split(), 1)
_DROPS |= {"rule": 2, "specialrule": 3}
_BORDER = re.compile(r"(\\\\\*?(?:\[[^\]\n]{0,40}\])?|\\tabularnewline|\\cr\b)|\\.|([&{}])", re.DOTALL)
_SPAN = re.compile("\0[^\0]*\0")  # marks a \multirow, with its count
_TRIM = re.compile(r"\*|\s*\([lr{}0-9.a-z]{1,20}\)")


def read_rows(body: str, line: int) -> list[Row]:
    with at(f"line {line}"):
        body = _undressed(body)
    rows: list[Row] = []
    cells: list[str] = []
    depth = start = top = 0
    for match in _BORDER.finditer(body + r" \\"):
        depth += (match[2] == "{") - (match[2] == "}")
        if depth or not (match[1] or match[2] == "&"):
            continue
        cells.append(body[start : match.start()])
        start = match.end()
        if match[1]:
            source = body[top:start]
            first = line + source.count("\n", 0, len(source) - len(source.lstrip()))
            with at(f"line {first}"):
                rows.append(Row(first, _spread(cells)))
            line, top, cells = line + source.count("\n"), start, []
    if depth:
        raise InputError(f"line {line}: the braces of the table do not match from here on.")
    _fill_spans(rows)
    return rows


def _fill_spans(rows: list[Row]) -> None:
    """A \\multirow stands in each row that it covers, downwards or, if its count is negative, upwards."""
    spans = [
        (k, place, cell) for k, row in enumerate(rows) for place, cell in enumerate(row.cells) if "\0" in cell
    ]
    for k, place, cell in spans:
        text = rows[k].cells[place] = _SPAN.sub("", cell).strip()
        count = int(match[1]) if (match := re.search("\0(-?[0-9]{1,4})\0", cell)) else 1
        for row in rows[k + 1 : k + count] if count > 0 else reversed(rows[max(0, k + count + 1) : k]):
            if place >= len(row.cells) or row.cells[place]:
                break
            row.cells[place] = text


def _undressed(text: str) -> str:
    for _ in range(_DRESS_DEPTH):
        if (changed := rewritten(text, _undress)) == text:
            return text
        text = changed
    raise LimitError(f"commands are nested more than {_DRESS_DEPTH} deep.")


def _undress(name: str, text: str, end: int) -> tuple[str, int] | None:
    if name in ("diagbox", "backslashbox"):
        side, end = argument(text, option(text, end)[1])
        top, end = argument(text, end)
        return f"{side} / {top}", end
    if name == "multirow":
        count, end = argument(text, option(text, end)[1])
        end = argument(text, option(text, end)[1])[1]
        kept, end = argument(text, option(text, end)[1])
        return f" \0{count.strip()}\0{kept} ".replace("\\\\", " "), end
    if name in ("SI", "qty"):
        value, end = argument(text, option(text, end)[1])
        unit, end = argument(text, end)
        return f" {value} {unit} ".replace(r"\percent", r"\%"), end
    if name not in _KEEPS and name not in _DROPS:
        return None
    is_trimmed = name in ("cmidrule", "hspace", "vspace", "caption")
    if is_trimmed and (trim := _TRIM.match(text, option(text, end)[1])):
        end = trim.end()
    for _ in range(_KEEPS.get(name) or _DROPS.get(name, 0)):
        end = argument(text, option(text, end)[1])[1]
    if name in _DROPS:
        return "", option(text, end)[1] if name.endswith(("rule", "space", "break", "mark")) else end
    kept, end = argument(text, option(text, end)[1])
    return f" {kept} ".replace("\\\\", " "), end


def _spread(cells: list[str]) -> list[str]:
    spread: list[str] = []
    for cell in map(str.strip, cells):
        count = 1
        if cell.startswith(r"\multicolumn"):
            width, end = argument(cell, len(r"\multicolumn"))
            if not re.fullmatch(r"\s*[0-9]{1,9}\s*", width):
                raise InputError(r"\multicolumn needs a number of columns.")
            content, end = argument(cell, argument(cell, end)[1])
            count, cell = int(width), (content + cell[end:]).strip()
        if len(spread) + count > COLUMNS:
            raise LimitError(f"the row has more than {COLUMNS:,} columns.")
        spread += ["" if cell in ("{}", "~", "$ $") else cell.replace("\n", " ")] * count
    return spread
