"""Pictures through matplotlib, which is an extra, and the results that have one."""

import io
import re
import zlib
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING, Any

from symgates.errors import InputError, unknown
from symgates.read.files import FilePath
from symgates.render.output import Result, write_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

IMAGES = {"png": {}, "pdf": {"CreationDate": None}, "svg": {"Date": None}}  # no date, so that reruns agree

_DRAWING = RLock()  # matplotlib is not safe for threads
_SVG_ID = re.compile(rb'(?:(?<= id=")|(?<=#))[mp][0-9a-f]{10}\b')


def is_available() -> bool:
    return find_spec("matplotlib") is not None


@contextmanager
def canvas(width: float, height: float) -> Iterator["Figure"]:
    """A figure of so many inches. Whatever is written on it stays text, and is never read as mathematics."""
    if not is_available():
        raise InputError("an image needs matplotlib. Run pip install matplotlib, or ask for the numbers.")
    from matplotlib.figure import Figure
    from matplotlib.text import Text

    with _DRAWING:
        picture = Figure(figsize=(width, height), layout="constrained")
        yield picture
        for text in picture.findobj(Text):
            text.set(parse_math=False, usetex=False)


class Pictured(Result):
    """A result that also saves as an image. A file in .pdf gets its LaTeX if it has any, unless the format is pdf."""

    @abstractmethod
    def figure(self) -> "Figure":
        """A matplotlib Figure, to adjust before saving."""

    def image(self, format: str = "png") -> bytes:
        """The picture as `png`, `pdf` or `svg`."""
        if format not in IMAGES:
            raise unknown("format", format, IMAGES)
        picture, buffer = self.figure(), io.BytesIO()
        from matplotlib import patheffects, rcParams, text

        with _DRAWING:  # its settings belong to the whole process, so they are read here and never set
            # publishers refuse these, but take outlines
            if format == "pdf" and rcParams["pdf.fonttype"] == 3:
                for words in picture.findobj(text.Text):
                    words.set_path_effects([patheffects.Normal()])
            picture.savefig(buffer, format=format, dpi=200, metadata=IMAGES[format])
        return _with_steady_ids(buffer.getvalue()) if format == "svg" else buffer.getvalue()

    @classmethod
    def format_of(cls, path: FilePath) -> str:
        suffix = Path(path).suffix.lower()
        if suffix[1:] in IMAGES and (suffix != ".pdf" or "latex" not in cls.formats):
            return suffix[1:]
        try:
            return super().format_of(path)
        except InputError as error:
            raise InputError(f"{error} A plot is saved as .png, .pdf or .svg.") from None

    def write(self, path: FilePath, format: str | None, /, **options: Any) -> None:
        if (format := format or self.format_of(path)) in IMAGES:
            return write_file(path, self.image(format))
        super().write(path, format, **options)


def _with_steady_ids(svg: bytes) -> bytes:
    """matplotlib draws them at random. These agree between reruns, and differ between the pictures of one page."""
    ids, stem = list(dict.fromkeys(_SVG_ID.findall(svg))), zlib.crc32(_SVG_ID.sub(b"", svg))
    return _SVG_ID.sub(lambda match: b"p%x-%d" % (stem, ids.index(match[0])), svg)
