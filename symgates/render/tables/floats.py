"""What stands around the tabulars of any result: the float, its caption and its label."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, pairwise, starmap

import numpy as np

from symgates.errors import InputError, LimitError, at, brief
from symgates.read.symbols import checked_caption
from symgates.render.latex.spelling import framed, latex_text
from symgates.render.latex.text_widths import breakable_text
from symgates.render.tables.columns import GAP, Tabular
from symgates.render.templates import pieces

FLOAT_OPTIONS = ("caption", "caption_latex", "label", "bare", "standalone")

# Widths in em: one column of two, a slide of beamer, the article class at any size, and our own document.
COLUMN, SLIDE, LINE, OWN_LINE = 21.0, 28.0, 32.8, 48.0
_FLOAT_LINES, _MOST_FLOATS = 32, 24
_BASELINES = 30  # that a page at 12 pt has left beside a caption and a header
_ON_A_SLIDE = 14  # lines of a table under a title


@dataclass(frozen=True)
class Frame:
    """`caption` is LaTeX. A `bare` frame has neither float nor caption."""

    caption: str
    label: str
    bare: bool
    standalone: bool
    is_part: bool = (
        False  # of a longer text, which names the packages, and may stand in two columns or on slides
    )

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
    ) -> "Frame":
        """From the options of `render`. The usual caption is LaTeX."""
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
        return cls(text, usual_label if label is None else checked_label(label), bare, standalone, is_part)

    @property
    def room(self) -> float:
        """The width of a line, in em."""
        return OWN_LINE if self.standalone else SLIDE if self.bare else LINE

    def around(
        self,
        tabulars: Sequence[Tabular],
        *,
        blocks: Sequence[slice] = (slice(None),),
        where: Callable[[], Iterable[str]] = tuple,
        assumptions: Sequence[str] = (),
        remarks: Sequence[str] = (),
        cells: Iterable[str] = (),
    ) -> Iterator[str]:
        """The tabulars with their notes, written a block of rows at a time.

        `where` and `assumptions` are mathematics, and `remarks` are sentences. `cells` has every command of the rows.
        """
        notes = chain([self.caption], where(), assumptions, remarks)
        kind = "bare" if self.bare else "float" if _fits_a_page(tabulars, notes, self.room) else "long"
        if self.is_part:
            if max(tabular.width for tabular in tabulars) > self.room + 0.1:
                raise LimitError("the names in this table are too long for a line.")
            is_whole = kind == "float" or (self.bare and sum(own.height for own in tabulars) <= _ON_A_SLIDE)
            return self._in_pieces(tabulars, is_whole, list(where()), assumptions, remarks)
        laid_out = partial(self._laid_out, kind, tabulars, assumptions=assumptions, remarks=remarks)
        return framed(laid_out(blocks, where=where()), " ".join([*laid_out(()), *cells]), self.standalone)

    def in_floats(
        self,
        tabular: Tabular,
        *,
        where: Sequence[str] = (),
        assumptions: Sequence[str] = (),
        remarks: Sequence[str] = (),
        cells: Iterable[str] = (),
    ) -> Iterator[str]:
        """`around`, with a tall table cut into a few floats. Unlike a longtable, they suit two columns too."""
        notes = _lines_of([*where, *assumptions, *remarks], self.room if tabular.width > COLUMN else COLUMN)
        if self.is_part and self.bare:
            return self.around([tabular], where=lambda: where, assumptions=assumptions, remarks=remarks)
        parts = [] if self.bare or notes > _FLOAT_LINES / 2 else _pages(tabular, notes)
        if not parts:
            return self.around(
                [tabular], where=lambda: where, assumptions=assumptions, remarks=remarks, cells=cells
            )
        frames = [self, *[self._continued] * (len(parts) - 1)]
        body = [
            piece
            for frame, rows in zip(frames[:-1], parts, strict=False)
            for piece in frame._laid_out("float", [tabular], [rows])
        ]
        body += frames[-1]._laid_out("float", [tabular], parts[-1:], where, assumptions, remarks)
        return iter(body) if self.is_part else framed(body, "".join(body), self.standalone)

    def _in_pieces(
        self,
        tabulars: Sequence[Tabular],
        is_whole: bool,
        where: Sequence[str],
        assumptions: Sequence[str],
        remarks: Sequence[str],
    ) -> Iterator[str]:
        """As floats or slides, of which the last has the notes."""
        kind, height = ("bare", _ON_A_SLIDE - 2) if self.bare else ("float", _BASELINES)
        notes = min(
            _lines_of([*where, *assumptions, *remarks] if not self.bare else where, self.room), height / 2
        )
        cuts = [([own], rows) for own in tabulars for rows in _pages(own, notes, height) or [slice(None)]]
        *first, last = [(tabulars, slice(None))] if is_whole else cuts
        frame = self
        for some, rows in first:
            yield from frame._laid_out(kind, some, [rows])
            yield "\n% Continued\n" * self.bare
            frame = self._continued
        yield from frame._laid_out(kind, last[0], [last[1]], where, assumptions, remarks)

    @property
    def _continued(self) -> "Frame":
        return replace(
            self, caption=self.caption and f"{self.caption.removesuffix('.')} (continued).", label=""
        )

    def _laid_out(
        self,
        kind: str,
        tabulars: Sequence[Tabular],
        blocks: Sequence[slice],
        where: Iterable[str] = (),
        assumptions: Sequence[str] = (),
        remarks: Sequence[str] = (),
    ) -> Iterator[str]:
        abreast = sum(tabular.width + 2 * GAP for tabular in tabulars) - 2 * GAP
        widest = abreast if abreast <= self.room else max(tabular.width for tabular in tabulars)
        return pieces(
            f"table/{kind}.tex.j2",
            blocks=tabulars,
            rows=lambda tabular: map(tabular.cells, blocks),
            caption=self.caption,
            label=self.label,
            abreast=abreast <= self.room,
            wide=not self.standalone and widest > COLUMN,
            where=where,
            assumptions=assumptions,
            remarks=remarks,
        )


def _pages(tabular: Tabular, notes: float, height: float = _BASELINES) -> list[slice]:
    """The rows of each float, about equal in height. None if LaTeX could not hold so many floats in waiting."""
    if len(tabular.columns[0].places) > _MOST_FLOATS * _FLOAT_LINES:
        return []
    ends = np.cumsum(tabular.baselines)
    count = math.ceil((ends[-1] + notes) / height)
    cuts = np.searchsorted(ends, np.arange(1, count) * (ends[-1] + notes) / count, "right")
    starts = sorted({0, *np.minimum(cuts, len(ends) - 1).tolist()})
    return list(starmap(slice, pairwise([*starts, len(ends)]))) if count <= _MOST_FLOATS else []


def _lines_of(notes: Iterable[str], room: float) -> float:
    return sum(len(note) / (3 * room) + ("=" in note) + 0.2 for note in notes)


def _fits_a_page(tabulars: Sequence[Tabular], notes: Iterable[str], room: float) -> bool:
    if sum(len(tabular.columns[0].places) for tabular in tabulars) > _FLOAT_LINES:
        return False
    if sum(map(len, notes := list(notes))) > 5000:
        return False
    return sum(tabular.height for tabular in tabulars) + _lines_of(notes, room) <= _FLOAT_LINES + 4


def checked_label(label: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9:._/+-]*", label):
        raise InputError(
            f'the label "{brief(label)}" may hold only ASCII letters, digits and : . _ / + -, as in tab:or.'
        )
    return label
