"""Statements broken into lines of a given width, before operators that stand outside all brackets."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from symgates.algebra.terms import Term
from symgates.render.latex.widths import display_width
from symgates.render.mathematics.boxes import Glue
from symgates.render.mathematics.brackets import bracketed
from symgates.render.mathematics.lexicon import Lexicon

_LINE = 10  # the cost of one more line, beside those of the places to break
_NESTED = 11  # that of a break within an operand, and again if its line has a looser operator
_BEFORE_LAW = 12.0  # in points
_TAIL = Glue(r" \quad ", "", 4)


class Statement(NamedTuple):
    """`left sign right`, then a `tail` such as the y for which it holds, and the punctuation."""

    left: str
    right: Term
    stop: str = ""
    tail: str = ""
    sign: str = "="
    law: str = ""  # in math mode, to stand at the right
    letter: Term | None = None  # that it defines, which never stands alone on a line
    lead: str = ""  # a word before the left side


class Piece(NamedTuple):
    glue: Glue
    latex: str
    depth: int | None = None  # how deep its operator lies, if it starts with one


class Layout(NamedTuple):
    """The rows of each statement, as what stands before and after the `&`."""

    rows: list[list[tuple[str, str]]]
    cost: float
    width: float


def overflow(statement: Statement, lexicon: Lexicon, room: float) -> float:
    """By how much its unbreakable pieces are too wide for a line."""
    pieces = _pieces(statement, lexicon)
    pieces = _from_margin(statement, pieces) if statement.letter else pieces
    widths = [_width(_start(piece) + piece.latex) for piece in pieces]
    return sum(max(0, width - room) for width in widths)


def has_room(law: str, line: str, room: float) -> bool:
    return not law or _width(line) + _BEFORE_LAW + display_width(law) <= room


def laid_out(statements: Sequence[Statement], lexicon: Lexicon, room: float) -> Layout:
    """Aligned at their signs, unless they need fewer or better breaks when they start at the margin."""
    pieces = [_pieces(statement, lexicon) for statement in statements]
    layouts = [_aligned(statements, pieces, room, at_sign) for at_sign in (True, False)]
    return min(layouts, key=lambda layout: (max(layout.width, room), layout.cost))


def _aligned(
    statements: Sequence[Statement], pieces: Sequence[list[Piece]], room: float, at_sign: bool
) -> Layout:
    lefts = [f"{statement.lead} {statement.left}".strip() for statement in statements]
    margin = max(map(display_width, lefts)) * at_sign
    rows, cost = [], 0.0 if at_sign else 0.5
    for statement, left, own in zip(statements, lefts, pieces, strict=True):
        lines, price = _broken(own if at_sign else _from_margin(statement, own), room - margin)
        rows.append([(left * (at_sign and not place), line) for place, line in enumerate(lines)])
        cost += price + _LINE * (not has_room(statement.law, lines[-1], room - margin))
    return Layout(rows, cost, margin + max(_width(line) for own in rows for _, line in own))


def _from_margin(statement: Statement, pieces: list[Piece]) -> list[Piece]:
    """With the left side in front."""
    if statement.letter is None:
        return [Piece(Glue(""), statement.left)] * bool(statement.left) + pieces
    first = Piece(Glue(" ", ""), statement.left + pieces[0].glue.within + pieces[0].latex)
    return [Piece(Glue(""), statement.lead)] * bool(statement.lead) + [first, *pieces[1:]]


def _broken(pieces: Sequence[Piece], room: float) -> tuple[list[str], float]:
    """The cheapest lines that fit, and of those the most even. A piece that fits nowhere has a line to itself."""
    best: dict[int, tuple[list[str], float]] = {len(pieces): ([], 0)}
    for start in reversed(range(len(pieces))):
        line, best[start] = _start(pieces[start]) + pieces[start].latex, ([], math.inf)
        for end in range(start + 1, len(pieces) + 1):
            rest, cost = best[end]
            cost += _LINE + (pieces[end].glue.cost if rest else 0) + (_width(line) / max(room, 1)) ** 2 / 4
            cost += _NESTED * _misleads(pieces[start : end + 1], end - start)
            best[start] = min(
                best[start],
                ([line + (pieces[end].glue.closing if rest else ""), *rest], cost),
                key=lambda found: found[1],
            )
            if not rest:
                break
            line += pieces[end].glue.within + pieces[end].latex
            if _width(line + "".join(own.glue.closing for own in pieces[end + 1 : end + 2])) > room:
                break
    return best[0]


def _misleads(pieces: Sequence[Piece], length: int) -> bool:
    """Whether a line of so many pieces starts or ends within an operand, and yet has a looser operator."""
    inner = [piece.depth for piece in pieces[1:length] if piece.depth is not None]
    return bool(inner) and min(inner) < max(piece.depth or 0 for piece in (pieces[0], *pieces[length:]))


def _start(piece: Piece) -> str:
    return piece.glue.leading or ""


def _width(line: str) -> float:
    return display_width("{}" + line)


def _pieces(statement: Statement, lexicon: Lexicon) -> list[Piece]:
    """What stands from the sign on, cut at each place where a line may break."""
    sign, tail = statement.sign, statement.tail
    right = bracketed(statement.right, stop="" if tail else statement.stop, is_step=bool(statement.law))
    pieces = [Piece(Glue(f" {sign} ", f"{sign} "), "")]
    for glue, latex, depth in _links(right, lexicon, 0):
        if glue.leading is None:
            pieces[-1] = pieces[-1]._replace(latex=pieces[-1].latex + glue.within + latex)
        else:
            is_lone = pieces[-1].latex.isdigit()  # as the 1 in 1 - a would be
            pieces.append(Piece(glue._replace(cost=glue.cost + 2 * _LINE * is_lone), latex, depth))
    return [*pieces, Piece(_TAIL._replace(leading=r"\qquad "), tail + statement.stop)] if tail else pieces


def _links(term: Term, lexicon: Lexicon, depth: int) -> Iterator[Piece]:
    """A break within an operand costs more than one between operands, and its line is indented further."""
    if term.op != "run":
        yield Piece(Glue(""), lexicon.printer.deep(term))
        return
    breaks = any(link.value.leading is not None for link in term.args)
    for link in term.args:
        glue = link.value
        if glue.leading is not None:
            indent = r"\qquad " if depth else r"\quad "
            glue = glue._replace(leading=indent + glue.leading, cost=glue.cost + _NESTED * depth)
        first, *others = _links(link.args[0], lexicon, depth + breaks)
        yield from [Piece(glue, first.glue.within + first.latex, depth), *others]
