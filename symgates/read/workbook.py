"""The cells of an Excel workbook as text. Formulas give the values that Excel saved, and nothing is evaluated."""

import io
import re
import zipfile
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from symgates import limits
from symgates.errors import InputError, LimitError, brief
from symgates.read.files import FilePath, read_bytes
from symgates.read.tables.selection import choose

_EXTENSIONS = (".xlsx", ".xlsm")
_UNREAD = (".xls", ".ods", ".numbers", ".docx", ".pdf")
_UNPACKED = 20 * limits.FILE_BYTES
_PLACE = re.compile(r"\bline ([0-9]+), column ([1-9][0-9]{0,3})\b")
_MOST_CELLS = 50_000_000


class Sheet(NamedTuple):
    """Row k stands in place k - 1."""

    rows: list[list[str]]
    uncalculated: str = ""  # the first cell with a formula that was saved without its value


def is_workbook(path: FilePath) -> bool:
    if (suffix := Path(path).suffix.lower()) in _UNREAD:
        raise InputError(f"symgates does not read {suffix} files. Save the table as CSV or .xlsx.")
    return suffix in _EXTENSIONS


def chosen_rows(sheets: Mapping[str, Sheet], label: str | None) -> list[list[str]]:
    name = choose([([name], name) for name in sheets], label)
    if cell := sheets[name].uncalculated:
        raise InputError(
            f'cell {cell} of the sheet "{brief(name)}" holds a formula without its value, '
            "and symgates evaluates none. Open the workbook in a spreadsheet program, and save it again."
        )
    return sheets[name].rows


def with_cell_names(message: str) -> str:
    """A spreadsheet knows line 8, column 5 as E8."""
    from openpyxl.utils import get_column_letter

    return _PLACE.sub(lambda place: f"cell {get_column_letter(int(place[2]))}{place[1]}", message)


def read_sheets(path: FilePath) -> dict[str, Sheet]:
    """By their names. Empty sheets are left out."""
    data = read_bytes(path)
    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > _UNPACKED:
            raise LimitError(f"unpacked, the workbook is larger than the limit of {_UNPACKED:,} bytes.")
        return {name: sheet for name, sheet in _sheets(data) if any(map(any, sheet.rows))}
    except InputError:
        raise
    except Exception as error:  # a broken file fails anywhere inside the library
        raise InputError(
            f"this is not a workbook that can be read: {brief(error)}. Save it as .xlsx again."
        ) from None


def _sheets(data: bytes) -> Iterator[tuple[str, Sheet]]:
    """openpyxl shows either formulas or their saved values, so a sheet that has any is read twice."""
    from openpyxl import load_workbook

    book = cache(
        lambda saved: load_workbook(io.BytesIO(data), read_only=True, data_only=saved, keep_links=False)
    )
    cells = 0
    for sheet in book(False).worksheets:
        sheet.reset_dimensions()  # some programs state wrong ones
        rows: list[list[str]] = []
        for row in sheet.iter_rows(values_only=True):
            rows.append(list(map(_text, row)))
            if (cells := cells + 1 + len(row)) > _MOST_CELLS:
                raise LimitError(f"the workbook has more than {_MOST_CELLS:,} cells.")
        has_formulas = any(text[:1] == "=" for row in rows for text in row)
        yield sheet.title, _with_values(rows, book(True)[sheet.title]) if has_formulas else Sheet(rows)


def _with_values(rows: list[list[str]], saved: Any) -> Sheet:
    """A formula without its value stays as text, so that its sheet does not pass for an empty one."""
    saved.reset_dimensions()
    uncalculated = ""
    for row, cells in zip(rows, saved.iter_rows(), strict=True):
        for place, cell in enumerate(cells):
            if row[place] and cell.value is None and cell.data_type != "str":  # which is the value ""
                uncalculated = uncalculated or cell.coordinate
            else:
                row[place] = _text(cell.value)
    return Sheet(rows, uncalculated)


def _text(value: object) -> str:
    """Excel shows 15 digits, and the others are noise. A formula over a range of cells is an object."""
    if isinstance(value, float):
        return f"{Decimal(f'{value:.15g}'):f}"
    return "" if value is None else "=" if hasattr(value, "ref") else str(value).strip()
