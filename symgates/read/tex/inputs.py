"""A LaTeX document with the files that it brings in. Only those within its own folder are read."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from symgates import limits
from symgates.errors import InputError, LimitError, at, brief
from symgates.read.files import FilePath, read_saved_text
from symgates.read.tex.dress import DRESS
from symgates.read.tex.macros import definitions, visible

INPUTS, INPUT_DEPTH = 1_000, 15

_INPUT = re.compile(
    r"\\(?:(input|include|subfile)|(usepackage|RequirePackage)\s*(?:\[[^][]*\])?)\s*\{([^{}#]*)\}"
    r"|\\(input)[ \t]+([^\s{}#\\]+)"
)


class Assembly:
    """`lines` has the text of the whole, and `origins` what each line is called. `notes` tell of files not read."""

    def __init__(self, text: str, path: FilePath) -> None:
        self.lines, self.origins, self.notes = [""], ["1"], list[str]()
        self._folder = Path(os.path.realpath(Path(path).parent))
        self._packages: set[Path] = set()
        self.files = self._size = 0
        self._add(visible(text), "", 0)

    def _add(self, text: str, name: str, depth: int) -> None:
        if depth > INPUT_DEPTH:
            raise LimitError(f"files bring each other in more than {INPUT_DEPTH} deep, as {name} does.")
        done, number, suffix = 0, 1, f" of {name}" if name else ""

        def write(piece: str) -> None:
            nonlocal number
            first, *others = piece.split("\n")
            if not self.lines[-1].strip():
                self.origins[-1] = f"{number}{suffix}"
            self.lines[-1] += first
            self.lines += others
            self.origins += [f"{number + k}{suffix}" for k in range(1, len(others) + 1)]
            number += len(others)

        for match in _INPUT.finditer(text):
            given = (match[3] or match[5] or "").strip()
            write(text[done : match.start()])
            done = match.start()  # a command that brings nothing in stays
            if match[2]:
                write(" ".join(self._definitions(given, depth)))
            elif file := self._found(f"{given}.tex") or self._found(given):
                self._add(self._read(file).rstrip(), file.relative_to(self._folder).as_posix(), depth + 1)
                done, number = match.end(), number + match[0].count("\n")
            else:
                self.notes.append(
                    f'Line {len(self.lines)} is not followed: the document\'s folder has no file "{brief(given)}".'
                )
        write(text[done:])

    def _definitions(self, packages: str, depth: int) -> Iterator[str]:
        """A publisher's style redefines LaTeX with TeX's internals. Only plain commands are taken from it."""
        for package in packages.split(","):
            file = self._found(f"{package.strip()}.sty")
            if not file or file in self._packages or depth > INPUT_DEPTH:
                continue
            self._packages.add(file)
            text = self._read(file)
            yield from self._definitions(
                ",".join(own[3] for own in _INPUT.finditer(text) if own[2]), depth + 1
            )
            with suppress(InputError):  # where it changes what a brace is
                for name, macro, start, end in definitions(text):
                    if name not in DRESS and not re.search(
                        r"@(?!\{)|\\end\{tabular\}.*\\begin", text[start:end]
                    ):
                        yield ("{{{}}}" if macro.is_nested else "{}").format(
                            " ".join(text[start:end].split())
                        )

    def _found(self, name: str) -> Path | None:
        """Links and `..` are resolved first, so neither leads out of the folder."""
        with suppress(OSError, ValueError):
            file = Path(os.path.realpath(self._folder / name))
            if file.is_relative_to(self._folder) and file.is_file():
                return file
        return None

    def _read(self, file: Path) -> str:
        with at(file.relative_to(self._folder).as_posix()):
            text = read_saved_text(file)
        self.files, self._size = self.files + 1, self._size + len(text)
        if self.files > INPUTS or self._size > limits.FILE_BYTES:
            raise LimitError(
                f"the document brings in more than {INPUTS:,} files or {limits.FILE_BYTES:,} characters."
            )
        return re.split(r"(?m)^\\endinput\b", visible(text))[0]
