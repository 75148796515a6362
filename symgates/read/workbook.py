"""The cells of an Excel workbook as text. Formulas give the values that Excel saved, and nothing is evaluated."""

import io
import re
import zipfile
from decimal import Decimal
from pathlib import PurePath

from symgates import limits
from symgates.errors import InputError, LimitError, brief
from symgates.read.files import FilePath, read_bytes

EXTENSIONS = (".xlsx", ".xlsm")
UNREAD = (".xls", ".ods", ".numbers", ".docx", ".pdf")

_UNPACKED = 20 * limits.FILE_BYTES
_MOST_CELLS = 50_000_000
_UNCALCULATED = re.compile(rb'<c r="(\w+)"(?![^<>]*t="str")[^<>]*><f[^<>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')


def read_sheets(path: FilePath) -> dict[str, list[list[str]]]:
    """The rows of each sheet by its name, with row k in place k - 1. Empty sheets are left out."""
    from openpyxl import load_workbook

    stream, sheets, cells = io.BytesIO(read_bytes(path)), dict[str, list[list[str]]](), 0
    try:
        _require_readable(zipfile.ZipFile(stream))
        for sheet in load_workbook(stream, read_only=True, data_only=True, keep_links=False).worksheets:
            sheet.reset_dimensions()  # some programs state wrong ones
            rows = sheets[sheet.title] = []
            for row in sheet.iter_rows(values_only=True):
                rows.append(list(map(_text, row)))
                if (cells := cells + 1 + len(row)) > _MOST_CELLS:
                    raise LimitError(f"the workbook has more than {_MOST_CELLS:,} cells.")
    except InputError:
        raise
    except Exception as error:  # a broken file fails anywhere inside the library
        raise InputError(
            f"this is not a workbook that can be read: {brief(error)}. Save it as .xlsx again."
        ) from None
    return {name: rows for name, rows in sheets.items() if any(map(any, rows))}


def _require_readable(archive: zipfile.ZipFile) -> None:
    """A formula that was saved without its value would pass for a blank cell."""
    if sum(part.file_size for part in archive.infolist()) > _UNPACKED:
        raise LimitError(f"unpacked, the workbook is larger than the limit of {_UNPACKED:,} bytes.")
    for name in archive.namelist():
        if "worksheets/" in name and (cell := _UNCALCULATED.search(archive.read(name))):
            raise InputError(
                f"cell {cell[1].decode()} of {PurePath(name).stem} holds a formula without its value, "
                "and symgates evaluates none. Open the workbook in a spreadsheet program, and save it again."
            )


def _text(value: object) -> str:
    """Excel shows 15 digits, and the others are noise."""
    if isinstance(value, float):
        return f"{Decimal(f'{value:.15g}'):f}"
    return "" if value is None else str(value).strip()
