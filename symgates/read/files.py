"""Text and TOML files, with a mend for each of TOML's traps."""

import gzip
import math
import re
import tomllib
import zlib
from contextvars import ContextVar
from decimal import Decimal
from os import PathLike
from pathlib import Path
from typing import Any

from symgates import limits
from symgates.errors import InputError, LimitError, brief

FilePath = str | PathLike[str]

_SAVED = ["utf_8", "utf_16", "cp1252"]
_STRINGS = re.compile(r"""'''.*?'''|'[^'\n]*'|#[^\n]*|(\"\"\".*?\"\"\"|"(?:\\.|[^"\\\n])*")""", re.DOTALL)
_COMMAND = re.compile(
    r"\\\\|(\\(?:theta|tau|times|text|tilde|tfrac|beta|bar|bigl|boldsymbol|nu\b|nu_|neg|rho|right|frac|upsilon"
    r"|[ac-eg-mo-qsv-zA-TV-Z])[A-Za-z]*)"
)


# The files that the running command has read, so that it writes over none of them.
inputs: ContextVar[list[Path] | None] = ContextVar("inputs", default=None)
# The folders of files that are half written, which an interrupted command removes.
drafts: set[str] = set()


def read_bytes(path: FilePath, limit: int = limits.FILE_BYTES) -> bytes:
    """Those of a file, which is unpacked if its name ends in .gz."""
    try:
        with (gzip.open if Path(path).suffix.lower() == ".gz" else open)(path, "rb") as file:
            data = file.read(limit + 1)
    except (OSError, ValueError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read the file: {getattr(error, 'strerror', None) or error}.") from None
    if (read := inputs.get()) is not None:
        read.append(Path(path))
    if len(data) > limit:
        raise LimitError(f"the file is larger than the limit of {limit:,} bytes.")
    return data


def read_text(path: FilePath) -> str:
    data = read_bytes(path)
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line} is not UTF-8 text. Save the file with the encoding UTF-8.") from None
    if "\0" in text:
        raise InputError("the file is not UTF-8 text. Save it with the encoding UTF-8.")
    return re.sub("\r\n?", "\n", text)


def read_saved_text(path: FilePath, limit: int = limits.FILE_BYTES) -> str:
    """Text in any of the encodings that spreadsheets write."""
    from charset_normalizer import from_bytes

    fitting = from_bytes(
        read_bytes(path, limit), threshold=math.inf, cp_isolation=_SAVED, preemptive_behaviour=False
    )
    # Its own ranking goes by how much the text looks like prose, and takes κ for two letters of cp1252.
    text = str(min(fitting, key=lambda own: _SAVED.index(own.encoding), default="\0"))
    if "\0" in text:
        raise InputError("the file is not text. Save it as CSV in UTF-8.")
    return re.sub("\r\n?", "\n", text)


def read_toml(path: FilePath) -> dict[str, Any]:
    """The keys of a TOML file. Its decimals stay exact."""
    text = read_text(path)
    for string in _STRINGS.finditer(text):
        if command := next(filter(None, _COMMAND.findall(string[1] or "")), None):
            raise InputError(
                f"line {text.count(chr(10), 0, string.start()) + 1}: in double quotes, TOML reads the backslash of "
                f"{command} as an escape. Use single quotes: '{brief(string[1].strip(chr(34)))}'."
            )
    try:
        return tomllib.loads(text, parse_float=Decimal)
    except RecursionError:
        raise LimitError("the file is nested too deeply.") from None
    except (ValueError, ArithmeticError) as error:
        raise InputError(f"this is not valid TOML: {brief(error, 200)}.{_mend(text, str(error))}") from None


def _mend(text: str, message: str) -> str:
    place = re.search(r"line (\d+), column (\d+)", message)
    if place is None:
        return ""
    line = text.split("\n")[int(place[1]) - 1]
    if re.search("[“”‘’]", line):
        return ' Use straight quotes (") in place of typographic ones.'
    if line.startswith("```"):
        return " Remove the lines of backticks around it."
    if "\xa0" in line:
        return " Replace the no-break space in that line by a plain one."
    unquoted = _STRINGS.sub('""', line)
    headers = re.findall(r"^\s*\[+(?:\w+\.)*([^\].]+)\]", unquoted)
    for key in re.findall(r"([^\s{,=\[.]+)\s*=", unquoted) + headers:
        if not key.isascii():
            return f' A key with letters outside ASCII needs quotes: "{key}".'
    if "Invalid value" in message or "Unclosed" in message:
        return (
            ' A name, a fraction or an expression needs quotes, as in ["1 - q", "q"], and a decimal a point.'
        )
    return ""
