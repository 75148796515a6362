"""What stands around the tabulars of any result: the float, its caption and its label."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise, starmap
from typing import NamedTuple

import numpy as np

from symgates.errors import InputError, LimitError, at
from symgates.read.symbols import checked_caption
from symgates.render.latex.labels import checked_label
from symgates.render.latex.spelling import breakable_text, framed, latex_text
from symgates.render.tables.columns import GAP, Tabular, lines_of
from symgates.render.templates import pieces

# Widths in em: one column of two, a slide of beamer, the article class at any size, and our own document.
COLUMN, SLIDE, LINE, OWN_LINE = 21.0, 28.0, 32.8, 48.0
_ON_A_PAGE, _ON_A_SLIDE = 38, 16  # lines of running text, at 12 pt or under a title
_MOST_FLOATS = 24
_SMALL = 1.17  # how many more em a line holds, and lines a page, in footnotesize, at least
_LONGEST_NOTE = 20_000  # characters, which fill a page in any case
_ALL = (slice(None),)


class Notes(NamedTuple):
    """What stands under a table. `where` and `assumptions` are mathematics, and `remarks` are sentences."""

    where: Callable[[], Iterable[str]] = tuple
    assumptions: Sequence[str] = ()
    remarks: Sequence[str] = ()


_Piece = tuple[Sequence[Tabular], slice, Notes]


@dataclass(frozen=True)
class Frame:
    """`caption` is LaTeX. A `bare` frame has neither float nor caption.

    One that `is_part` of a longer text names no packages, and may stand in two columns or on slides.
    """

    caption: str
    label: str
    bare: bool
    standalone: bool
    is_part: bool = False
    most_floats: int = _MOST_FLOATS
    is_small: bool = False

    @classmethod
    def of(
        cls,
        usual_caption: str,
        usual_label: str,
        caption: str | None = None,
        caption_latex: str | None = None,
        label: str | None = None,
        bare: bool = False,
        standalone: bool = False,
        is_part: bool = False,
        is_whole: bool = False,
    ) -> "Frame":
        """From the options of `render`. The usual caption is LaTeX. A part that `is_whole` takes one float at most."""
        if caption is not None and caption_latex is not None:
            raise InputError("there are two captions, one as text and one as LaTeX. Give one.")
        if bare and (caption or caption_latex or label):
            raise InputError(
                "a bare table has no float, and so takes no caption or label. Leave out one of them."
            )
        if caption_latex is not None:
            with at("caption"):
                usual_caption = re.sub(
                    "[^ -~]", lambda sign: latex_text(sign[0]), checked_caption(caption_latex)
                )
        text = "" if bare else usual_caption if caption is None else breakable_text(caption)
        if label and not text:
            raise InputError("a label refers to the number in a caption. Give a caption too, or no label.")
        label = usual_label if label is None else checked_label(label)
        return cls(text, label, bare, standalone, is_part, 1 if is_whole else _MOST_FLOATS)

    @property
    def _scale(self) -> float:
        return _SMALL if self.is_small else 1

    @property
    def room(self) -> float:
        """The width of a line, in em."""
        return (OWN_LINE if self.standalone else SLIDE if self.bare else LINE) * self._scale

    def around(
        self,
        tabulars: Sequence[Tabular],
        notes: Notes,
        blocks: Sequence[slice] = _ALL,
        cells: Iterable[str] = (),
    ) -> Iterator[str]:
        """The tabulars with their notes, written a block of rows at a time. `cells` has every command of the rows."""
        if self.is_part:
            return self.in_floats(tabulars, notes)
        kind = "bare" if self.bare else "float" if self._fits_a_page(tabulars, notes) else "long"
        sample = [*self._laid_out(kind, tabulars, (), notes._replace(where=tuple)), *cells]
        return framed(self._laid_out(kind, tabulars, blocks, notes), " ".join(sample), self.standalone)

    def in_floats(
        self, tabulars: Sequence[Tabular], notes: Notes, cells: Iterable[str] = ()
    ) -> Iterator[str]:
        """`around`, with a tall table cut into floats or slides. Unlike a longtable, they suit two columns too."""
        pieces = self._pieces(tabulars, notes) if self.is_part or not self.bare else None
        if self.is_part and (pieces is None or max(own.width for own in tabulars) > self.room + 0.1):
            raise LimitError("the table is too large for a few floats, or its names are too long for a line.")
        if pieces is None:
            return self.around(tabulars, notes, cells=cells)
        kind = "bare" if self.bare else "float"
        body = ("\n% Continued\n" if self.bare else "").join(
            "".join(self._laid_out(kind, some, [rows], own, is_continued=place > 0))
            for place, (some, rows, own) in enumerate(pieces)
        )
        return iter([body]) if self.is_part else framed([body], body, self.standalone)

    def _pieces(self, tabulars: Sequence[Tabular], notes: Notes) -> list[_Piece] | None:
        """The last has the notes. None if these fill a page, or LaTeX could not hold so many floats in waiting."""
        if sum(len(own.columns[0].places) for own in tabulars) > _MOST_FLOATS * _ON_A_PAGE:
            return None
        height = (_ON_A_SLIDE if self.bare else _ON_A_PAGE) * self._scale
        below = self._lines_of(tabulars, Notes(notes.where) if self.bare else notes)
        if sum(own.height for own in tabulars) + below <= height:
            return [(tabulars, slice(None), notes)]
        pages = [_pages(own, height, below * (own is tabulars[-1])) for own in tabulars]
        cuts: list[_Piece] = []
        for own, some in zip(tabulars, pages, strict=True):
            above = cuts[-1][0] if cuts and cuts[-1][1] == slice(0, len(own.columns[0].places)) else ()
            if above and sum(each.height for each in (*above, own)) + below * (own is tabulars[-1]) <= height:
                cuts[-1] = ([*above, own], cuts[-1][1], Notes())
            else:
                cuts += [([own], rows, Notes()) for rows in some]
        return [*cuts[:-1], (*cuts[-1][:2], notes)] if all(pages) and len(cuts) <= self.most_floats else None

    def _fits_a_page(self, tabulars: Sequence[Tabular], notes: Notes) -> bool:
        if sum(len(tabular.columns[0].places) for tabular in tabulars) > _ON_A_PAGE:
            return False
        return sum(tabular.height for tabular in tabulars) + self._lines_of(tabulars, notes) <= _ON_A_PAGE + 4

    def _lines_of(self, tabulars: Sequence[Tabular], notes: Notes) -> float:
        """Those that the caption and the notes take, as far as they could fit a page."""
        room = self.room if self._is_wide(tabulars) or self.bare or self.standalone else COLUMN
        sentences = " ".join([*map("${}$".format, notes.assumptions[: 10 * _ON_A_PAGE]), *notes.remarks])
        paragraphs = [self.caption, sentences, *map("${}$".format, islice(notes.where(), _ON_A_PAGE + 4))]
        return sum(
            1.1 * lines_of(own[:_LONGEST_NOTE], room, 2) + 0.5 * (place < 3)
            for place, own in enumerate(paragraphs)
            if own
        )

    def _is_abreast(self, tabulars: Sequence[Tabular]) -> bool:
        return _abreast(tabulars) <= self.room

    def _is_wide(self, tabulars: Sequence[Tabular]) -> bool:
        """Whether it needs both columns of a page."""
        widest = _abreast(tabulars) if self._is_abreast(tabulars) else max(own.width for own in tabulars)
        return widest > COLUMN and not self.standalone

    def _laid_out(
        self,
        kind: str,
        tabulars: Sequence[Tabular],
        blocks: Sequence[slice],
        notes: Notes,
        is_continued: bool = False,
    ) -> Iterator[str]:
        return pieces(
            f"table/{kind}.tex.j2",
            blocks=tabulars,
            rows=lambda tabular: map(tabular.cells, blocks),
            caption=self.caption,
            label=self.label,
            is_continued=is_continued and bool(self.caption),
            abreast=self._is_abreast(tabulars),
            wide=self._is_wide(tabulars),
            small=self.is_small,
            where=notes.where(),
            assumptions=notes.assumptions,
            remarks=notes.remarks,
        )


def _abreast(tabulars: Sequence[Tabular]) -> float:
    return sum(tabular.width + 2 * GAP for tabular in tabulars) - 2 * GAP


def _pages(tabular: Tabular, height: float, notes: float) -> list[slice]:
    """The rows of each float, about equal in height. The last leaves room for `notes`. Empty if they fit nowhere."""
    ends = np.cumsum(tabular.baselines)
    total, room = ends[-1] + notes, height - (tabular.height - ends[-1])
    for count in range(math.ceil(total / max(room, 1)), _MOST_FLOATS + 1):
        cuts = np.searchsorted(ends, np.arange(1, count) * total / count, "right")
        starts = sorted({0, *np.minimum(cuts, len(ends) - 1).tolist()})
        if np.diff([0, *(ends[start - 1] for start in starts[1:]), total]).max() <= room:
            return list(starmap(slice, pairwise([*starts, len(ends)])))
    return []
