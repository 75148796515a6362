"""What all results share: formats, display in a notebook, and writing a file without risk to the old one."""

import os
import shutil
import tempfile
import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, ClassVar, Literal, Never

from symgates.errors import InputError, brief, listed, unknown
from symgates.read.files import drafts, inputs

EXTENSIONS = {".txt": "text", ".tex": "latex", ".md": "markdown", ".csv": "csv", ".json": "json"}
FLOAT_OPTIONS = ("caption", "caption_latex", "label", "bare", "standalone")
_DEFAULTS: dict[str, object] = {
    "standalone": False,
    "bare": False,
    "proof": True,
    "induction": False,
    "all": False,
    "compact": False,
    "descending": False,
    "states": "names",
}
_LATEX = ("latex", "tikz")
_SHAPING_LATEX = ("standalone", "layout", "across", "caption", "caption_latex", "label", "bare", "width")


def format_of(path: str | os.PathLike[str], extensions: Mapping[str, str], default: str) -> str:
    """The format that a file's extension names. One without an extension gets the default."""
    suffix = Path(path).suffix.lower()
    if suffix and suffix not in extensions:
        raise InputError(
            f"{path}: its extension names no format of this result. Use {listed(extensions)}, or name the format."
        )
    return extensions.get(suffix, default)


def _options(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords of a call of `render` or `save`."""
    named = {name: value for name, value in arguments.items() if name not in ("self", "path", "format")}
    misspelt: dict[str, Any] = named.pop("misspelt")
    return named | misspelt


class Result(ABC):
    """Prints in its default format, which is text if it has that, and renders in each of its `formats`."""

    formats: ClassVar[tuple[str, ...]] = ("text", "json")
    options: ClassVar[tuple[str, ...]] = ("standalone",)
    bare_formats: ClassVar[tuple[str, ...]] = _LATEX
    extensions: ClassVar[Mapping[str, str]] = EXTENSIONS

    @classmethod
    def default_format(cls) -> str:
        return "text" if "text" in cls.formats else cls.formats[0]

    def render(
        self,
        format: str | None = None,
        *,
        standalone: bool = False,
        y: object = None,
        compact: bool = False,
        descending: bool = False,
        states: Literal["names", "logic"] = "names",
        layout: str | None = None,
        across: str | None = None,
        caption: str | None = None,
        caption_latex: str | None = None,
        label: str | None = None,
        bare: bool = False,
        width: float | None = None,
        proof: bool = True,
        induction: bool = False,
        all: bool = False,
        **misspelt: Never,
    ) -> str:
        """The result as a string, in one of its `formats`.

        A table keeps only the output's states `y`, which is one or a list. `compact` merges rows with equal entries,
        `descending` puts the highest states first, and `states="logic"` writes x and ¬x.
        `standalone` makes LaTeX a whole document. `layout`, `across`, `label` and `caption` shape a table in LaTeX,
        and `caption_latex` is a caption with mathematics or citations.
        `bare` leaves out floats and prose, and `width` is that of a line in points, at which equations break.
        `proof=False` leaves out a formula's proof, and `induction=True` adds its induction.
        `all=True` lists the cells of a check that are right.
        """
        return "".join(self.pieces(format, **_options(locals())))

    def save(
        self,
        path: str | os.PathLike[str],
        format: str | None = None,
        *,
        standalone: bool = False,
        y: object = None,
        compact: bool = False,
        descending: bool = False,
        states: Literal["names", "logic"] = "names",
        layout: str | None = None,
        across: str | None = None,
        caption: str | None = None,
        caption_latex: str | None = None,
        label: str | None = None,
        bare: bool = False,
        width: float | None = None,
        proof: bool = True,
        induction: bool = False,
        all: bool = False,
        **misspelt: Never,
    ) -> None:
        """Write what `render` gives to a file, whose extension picks the format unless one is given.

        In a file that ends in .pdf, LaTeX is typeset by pdflatex.
        """
        self.write(path, format, **_options(locals()))

    def write(self, path: str | os.PathLike[str], format: str | None, /, **options: Any) -> None:
        """`save`, for options that are passed on."""
        format = format or self.format_of(path)
        if format in _LATEX and Path(path).suffix.lower() == ".pdf":
            from symgates.render.latex.pdf import typeset

            write_file(path, typeset(encoded(self.pieces(format, **options | {"standalone": True}))))
        else:
            write_file(path, self.pieces(format, **options))

    def pieces(self, format: str | None = None, **options: Any) -> Iterable[str]:
        """The text of `render`, bit by bit. A large table is printed as its pieces are asked for."""
        format = self.default_format() if format is None else format
        if format not in self.formats:
            raise InputError(
                f'this result has no format "{brief(format)}". Choose from {listed(self.formats)}.'
            )
        options = {name: value for name, value in options.items() if value not in (None, _DEFAULTS.get(name))}
        for name in options:
            if name not in self.options:
                raise unknown("option", name, self.options)
            if name in _SHAPING_LATEX and format not in (self.bare_formats if name == "bare" else _LATEX):
                raise InputError(
                    f"the format {format} takes no {name}. Choose LaTeX, with --format or a file in .tex."
                )
        text = self._render(format, **options)
        return [text] if isinstance(text, str) else text

    @abstractmethod
    def _render(self, format: str, **options: Any) -> str | Iterator[str]: ...

    @classmethod
    def format_of(cls, path: str | os.PathLike[str]) -> str:
        own = {extension: format for extension, format in cls.extensions.items() if format in cls.formats}
        if latex := [format for format in _LATEX if format in cls.formats]:
            own[".pdf"] = latex[0]
        return format_of(path, own, cls.default_format())

    def __str__(self) -> str:
        return self.render().rstrip("\n")

    def __repr__(self) -> str:
        return str(self)


class Source(str):
    """Code or a gate file: a string that also saves itself, and displays as code in a notebook."""

    extensions: tuple[str, ...] = ()

    @classmethod
    def of(cls, text: str, *extensions: str) -> "Source":
        source = cls(text)
        source.extensions = extensions
        return source

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it to a file, unless the extension promises another language."""
        format_of(path, dict.fromkeys((*self.extensions, ".txt"), ""), "")
        write_file(path, self)

    def _repr_markdown_(self) -> str:
        return textwrap.indent(self, "    ")


def encoded(text: str | Iterable[str]) -> Iterator[bytes]:
    return (piece.encode("utf-8", "replace") for piece in ([text] if isinstance(text, str) else text))


def write_file(path: str | os.PathLike[str], content: str | bytes | Iterable[str]) -> None:
    """Replace the file in one step, so that a failure leaves the old one as it was."""

    def fill(file: Path) -> None:
        with file.open("wb") as stream:
            stream.writelines([content] if isinstance(content, bytes) else encoded(content))

    try:
        if Path(path).exists() and not Path(path).is_file():  # a pipe or a device cannot be replaced
            fill(Path(path))
            return
        target = Path(path).resolve()
        if target.exists() and any(map(target.samefile, inputs.get() or ())):
            raise InputError(
                f"{path}: the command reads this file, and would write over it. Give -o another name."
            )
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".symgates-") as folder:
            drafts.add(folder)
            try:
                draft = Path(folder, "draft")
                fill(draft)
                if target.exists():
                    shutil.copymode(target, draft)
                draft.replace(target)
            finally:
                drafts.discard(folder)
    except OSError as error:
        raise InputError(f"{path}: cannot write the file: {error.strerror}.") from None
