"""Results on standard output or in a file, on any console."""

import os
import sys
from collections.abc import Iterable
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from symgates.algebra.names import greek_word
from symgates.errors import InputError

if TYPE_CHECKING:
    from symgates.render.output import Result

IMAGES = ("png", "pdf", "svg")  # as in render/pictures.py, which --help need not import
FALLBACK = "symgates-ascii"
_SIGNS = {"≤": "<=", "≥": ">=", "≠": "!=", "…": "...", "¬": "not ", "−": "-", "Ł": "L", "⊗": "*", "→": "->"}


def spell_out(error: UnicodeError) -> tuple[str, int]:
    """On a console that lacks κ, write kappa, which reads back as the same parameter."""
    assert isinstance(error, UnicodeEncodeError)
    character = error.object[error.start]
    escaped = character.encode("ascii", "backslashreplace").decode()
    return greek_word(character) or _SIGNS.get(character, escaped), error.start + 1


def emit(result: "Result", format: str | None, output: str | None, **options: Any) -> None:
    """A result in the format asked for, or else in the one that the file's extension names."""
    if format in IMAGES and output is None:
        raise InputError(f"an image needs a file. Add -o plot.{format}.")
    if output is not None:
        if (format or result.format_of(output)) == "pdf" and find_spec("matplotlib"):
            import matplotlib

            matplotlib.rcParams["pdf.fonttype"] = 42  # the process is ours, so its text can stay text
        return result.write(output, format, **options)
    format = format or result.default_format()
    write(result.pieces(format, **options), output, is_data=format != "text")


def conclude(result: Any, format: str | None, output: str | None, **options: Any) -> None:
    """Emit a result that holds verdicts, and exit with the status that they call for."""
    emit(result, format, output, **options)
    sys.exit(result.exit_status)


def write(text: str | Iterable[str], output: str | None, is_data: bool = True) -> None:
    """Data that goes into a pipe or a file is UTF-8, whatever the console's encoding."""
    if output is not None:
        from symgates.render.output import write_file

        write_file(output, text)
        return
    if sys.stdout is None:
        raise InputError("cannot write the result: standard output is closed.")
    pieces = [text] if isinstance(text, str) else text
    try:
        is_binary = is_data and not sys.stdout.isatty()
        for piece in pieces:
            if is_binary:
                sys.stdout.buffer.write(piece.encode("utf-8", "replace"))
            else:
                sys.stdout.write(piece)
        sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would flush it again
        if not isinstance(error, BrokenPipeError):  # then the reader has all it wants, and the verdict stands
            raise InputError(f"cannot write the result: {error.strerror}.") from None
