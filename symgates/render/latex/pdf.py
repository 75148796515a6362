"""A LaTeX document, typeset by pdflatex."""

import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

from symgates import limits
from symgates.errors import InputError, LimitError, brief, warn
from symgates.read.files import drafts

_RUNS = 4  # a longtable with references settles in three
_OPTIONS = ("-interaction=batchmode", "-halt-on-error", "-no-shell-escape")
# TeX Live's settings: no file outside the folder and its own tree is read or written, and the log keeps its lines.
_SETTINGS = {"openin_any": "p", "openout_any": "p", "max_print_line": "1000"}
_INSTEAD = "Write a .tex file with --standalone, and typeset that."


def typeset(document: Iterable[bytes]) -> bytes:
    """The PDF. All other files stay in a folder of their own, which is removed."""
    if (program := shutil.which("pdflatex")) is None:
        raise InputError(
            "a PDF needs pdflatex, which is not on the PATH. Install TeX Live or MiKTeX, or write a .tex file."
        )
    with tempfile.TemporaryDirectory(prefix="symgates-") as folder:
        drafts.add(folder)
        try:
            source = Path(folder, "result.tex")
            with source.open("wb") as stream:
                stream.writelines(document)
            deadline = time.monotonic() + limits.TYPESETTING_SECONDS
            for _ in range(_RUNS):
                if "Rerun" not in (log := _run(program, source, deadline)):
                    break
            if re.search("Warning: (?:Citation|Reference) .* undefined", log):
                warn(
                    "the PDF stands alone, so it has a question mark for each citation or reference to a paper."
                )
            return source.with_suffix(".pdf").read_bytes()
        finally:
            drafts.discard(folder)


def _run(program: str, source: Path, deadline: float) -> str:
    """The log of one run."""
    try:
        done = subprocess.run(
            [program, *_OPTIONS, source.name],
            cwd=source.parent,
            env=os.environ | _SETTINGS,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=deadline - time.monotonic(),
        )
    except subprocess.TimeoutExpired:
        raise LimitError(
            f"pdflatex took more than {limits.TYPESETTING_SECONDS:g} seconds. {_INSTEAD}"
        ) from None
    except OSError as error:
        raise InputError(f"pdflatex does not start: {error.strerror}. {_INSTEAD}") from None
    path = source.with_suffix(".log")
    log = path.read_text("utf-8", "replace") if path.exists() else ""
    if done.returncode or not source.with_suffix(".pdf").exists():
        fault = re.search(r"^! (.*)(?:\n.*\\(\w+) *$)?", log, re.MULTILINE)
        cause = fault[1] if fault else done.stderr.decode(errors="replace") or "it wrote no page"
        command = f" \\{fault[2]}" if fault and fault[2] and "Undefined" in cause else ""
        raise InputError(f"pdflatex failed: {brief(cause, 200).rstrip('.')}{command}. {_INSTEAD}")
    return log
