"""Pieces of a formula with their heights. A `run` is a row of `link`s, each with the glue that comes before it."""

from collections.abc import Sequence
from typing import NamedTuple

from symgates.algebra.terms import NUMBER, Term
from symgates.render.mathematics.shapes import form, words

SIZES = ("", "big", "Big", "bigg")
STRETCHED = len(SIZES)


class Glue(NamedTuple):
    """What stands before an operand within a line, and at the start of one if it may break there at that cost."""

    within: str
    leading: str | None = None
    cost: int = 0
    closing: str = ""  # what then ends the line before


class Box(NamedTuple):
    """`height` is the size of the brackets that it needs around it, from 0 for plain ones."""

    term: Term
    height: int = 0


def run(*parts: Box | str | Glue) -> Box:
    """A string is glue at which no line breaks."""
    links, glue = [], Glue("")
    for part in parts:
        if isinstance(part, Box):
            links.append(form("link", part.term, value=glue))
        glue = part if isinstance(part, Glue) else Glue(part if isinstance(part, str) else "")
    return Box(form("run", *links), max(part.height for part in parts if isinstance(part, Box)))


def joined(boxes: Sequence[Box], glues: Sequence[Glue | str]) -> Box:
    return run(*(part for pair in zip(glues, boxes, strict=True) for part in pair))


def rigid(box: Box) -> Box:
    """One in which no line breaks."""
    return Box(form("rigid", box.term), box.height)


def text(latex: str) -> Box:
    return Box(words(latex))


def scripted(sign: str, box: Box) -> Term:
    leaf = box.term
    is_short = leaf.op in (NUMBER, "variable", "constant", "words") and len(str(leaf.value)) == 1
    return form("short script" if is_short else "script", box.term, value=sign)


def fenced(box: Box, fences: Sequence[str], nests: bool, breaks: bool) -> Box:
    """A bracket that `nests` calls for larger ones around it. A line may end inside one that `breaks`."""
    size = box.height
    left, right, height = (
        _sized(fences[0], size, "l"),
        _sized(fences[1], size, "r"),
        size + (nests and size < 2),
    )
    if breaks and size < STRETCHED:
        return run(text(left), box, text(right))._replace(height=height)
    return Box(form("bracket", box.term, value=(left, right)), height)


def _sized(fence: str, size: int, side: str) -> str:
    command = (
        ""
        if not size
        else rf"\{SIZES[size]}{side}"
        if size < STRETCHED
        else {"l": r"\left", "r": r"\right"}[side]
    )
    return fence.replace(fence.strip(), command + fence.strip())
