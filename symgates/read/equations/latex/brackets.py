"""Pairing brackets, and settling the signs whose meaning hangs on their neighbours, such as | and ∧."""

from itertools import pairwise

from symgates.errors import LimitError
from symgates.read.equations.latex.lexemes import (
    MIDDLE,
    OPERANDS,
    OPERATORS,
    Lexeme,
    Lexemes,
    has,
    split,
    trimmed,
)

NESTING = 40

_CLOSERS = dict(zip("([{⌊⌈", ")]}⌋⌉", strict=True))
_LOGIC = {"∧": "AND", "∨": "OR"}
_BIG = {"*": "tnorm", "∧": "min", "∨": "max"}


def bracketed(lexemes: Lexemes, is_script: bool = False) -> tuple[Lexeme, ...]:
    """One phrase, ready for the grammar. The rows of a script are conditions that all hold."""
    return phrased(paired(lexemes), is_script)


def paired(lexemes: Lexemes) -> list[Lexeme]:
    """With a GROUP for each pair of brackets. Rows and gaps stay where they are outside all brackets."""
    levels: list[list[Lexeme]] = [[]]
    for lexeme in lexemes:
        if lexeme.type == "OPEN":
            if len(levels) > NESTING:
                raise LimitError(f"{lexeme.place}: the equation is nested more than {NESTING} deep.")
            levels.append([lexeme])
        elif lexeme.type == "CLOSE" and levels[1:] and _CLOSERS[levels[-1][0].text] == lexeme.text:
            opener, *inside = levels.pop()
            levels[-1].append(opener._replace(type="GROUP", inside=phrased(_with_bars(inside))))
        else:
            levels[-1].append(_unpaired(lexeme) if lexeme.type == "CLOSE" else _with_rows(lexeme))
    unclosed = [own for opener, *inside in levels[1:] for own in (_unpaired(opener), *inside)]
    return _with_bars(levels[0] + unclosed)


def _unpaired(bracket: Lexeme) -> Lexeme:
    return Lexeme("BAD", "this bracket has no partner. Pair each with one of its own shape.", bracket.place)


def _with_bars(lexemes: Lexemes) -> list[Lexeme]:
    """A bar opens |…| where an operand is due or the bars that are left can pair up. Otherwise it is a colon.

    So is the one `\\mid` among bars that pair up without it.
    """
    levels: list[list[Lexeme]] = [[]]
    bars = [lexeme.text for lexeme in lexemes if lexeme.type == "BAR"]
    is_marked = bars.count(MIDDLE) == 1 and len(bars) % 2 == 1
    left = len(bars) - is_marked
    for lexeme in _with_scripts(lexemes):
        if lexeme.type == "BAR":
            lexeme = lexeme._replace(type="COLON" if is_marked and lexeme.text == MIDDLE else "BAR", text="|")
        follows_operand = bool(levels[-1]) and levels[-1][-1].type in OPERANDS
        if lexeme.type != "BAR":
            levels[-1].append(lexeme)
        elif follows_operand and levels[1:]:
            opener, *inside = levels.pop()
            levels[-1].append(opener._replace(type="GROUP", inside=phrased(inside)))
        elif left % 2 and not levels[1:] and levels[0]:
            levels[-1].append(lexeme._replace(type="COLON"))
        elif len(levels) > NESTING:
            raise LimitError(f"{lexeme.place}: the equation is nested more than {NESTING} deep.")
        else:
            levels.append([lexeme])
        left -= lexeme.type == "BAR"
    return levels[0] + [own for opener, *inside in levels[1:] for own in (_unpaired(opener), *inside)]


def _with_scripts(lexemes: Lexemes) -> list[Lexeme]:
    """A prime joins its name, a subscript comes before a superscript, and a sign with limits is a big operator."""
    found: list[Lexeme] = []
    for lexeme in lexemes:
        last = found[-1] if found else Lexeme("")
        is_prime = lexeme.text == "′" or (
            lexeme.type == "SUP" and [own.text for own in lexeme.inside] == ["′"]
        )
        if is_prime and last.type == "NAME":
            found[-1] = last._replace(text=f"{last.text}′")
        elif lexeme.type == last.type in ("SUB", "SUP") and lexeme.place.start == last.place.start + len(
            last.inside
        ):
            found[-1] = last._replace(inside=last.inside + lexeme.inside)  # as in q₁₂
        elif lexeme.type == "SUB" and last.type == "SUP":
            found.insert(-1, lexeme)
        else:
            found.append(lexeme)
    for at, (lexeme, script) in enumerate(pairwise(list(found))):
        if script.type == "SUB" and lexeme.type in ("TIMES", "JOIN") and lexeme.text in _BIG:
            found[at] = lexeme._replace(type="BIG", text=_BIG[lexeme.text])
    return found


def _with_rows(cases: Lexeme) -> Lexeme:
    """Each row of CASES becomes two groups: its value, and its condition, which is empty for "otherwise"."""
    if cases.type != "CASES":
        return cases
    rows: list[tuple[list[Lexeme], list[Lexeme]]] = []
    for line in filter(trimmed, split(paired(cases.inside), "ROW")):
        line, is_open = trimmed(line), bool(rows) and not rows[-1][1]
        marks = [at for at, own in enumerate(line) if own.type in ("IF", "OTHERWISE", "QUANTIFIER")]
        gaps = [at for at, own in enumerate(line) if own.type == "GAP"]
        tested = [at for at in gaps if has(line[at:], "RELATION", "PARITY") or line[at].text == "&"]
        cut = min(marks or tested, default=len(line))
        if marks and line[cut].type == "QUANTIFIER":
            cut = min([*tested, cut])
        if rows and not is_open and (line[0].type in ("AND", "OR") or rows[-1][1][-1].type in ("AND", "OR")):
            rows[-1][1].extend(line)
        else:
            rows.append(((rows.pop()[0] if is_open else []) + line[:cut], line[cut:]))
    if not rows or not all(condition for _, condition in rows):
        return Lexeme(
            "BAD", r"a case has no condition. End it in & \text{if } … or & \text{otherwise}.", cases.place
        )
    cells = [trimmed(cell, "IF") for row in rows for cell in row]
    groups = (Lexeme("GROUP", "(", (cell or [cases])[0].place, phrased(cell)) for cell in cells)
    return cases._replace(inside=tuple(groups))


def phrased(lexemes: Lexemes, is_script: bool = False) -> tuple[Lexeme, ...]:
    """Without layout. Between comparisons, ∧ and ∨ are "and" and "or"."""
    is_logic = has(lexemes, "RELATION")
    found: list[Lexeme] = []
    for lexeme, following in pairwise([*lexemes, Lexeme("")]):
        last = found[-1] if found else Lexeme("")
        if lexeme.type in ("ROW", "GAP"):
            is_between = last.type in OPERANDS and following.type not in (
                *OPERATORS,
                "AND",
                "OR",
                "COMMA",
                "",
            )
            found += [Lexeme("ROW", "", lexeme.place)] if is_script and is_between else []
            continue
        if is_logic and lexeme.type != "BIG" and lexeme.text in _LOGIC:
            lexeme = lexeme._replace(type=_LOGIC[lexeme.text])
        elif lexeme[:2] == ("NAME", "no") and last.type != "RELATION" and following.type == "NAME":
            lexeme = lexeme._replace(type="QUANTIFIER", text="none")
        elif lexeme.type == "QUANTIFIER" and last.type == "NOT":
            lexeme = lexeme._replace(text={"all": "not all", "any": "none"}.get(lexeme.text, "any"))
            found.pop()
        elif lexeme.type == last.type == "NAME" and found[-2:-1] and found[-2].type == "QUANTIFIER":
            found += [Lexeme("COLON", ":", lexeme.place)] if following.type == "SUB" else []  # ∀i x_i = 1
        elif (
            lexeme[:2] == last[:2] and (lexeme.type == "TIMES" or lexeme.text == "+") and has(lexemes, "ROW")
        ):
            continue  # the sign at a break is printed on both lines
        if lexeme.type in ("AND", "OR", "QUANTIFIER") and last.type == "COMMA":
            found.pop()
        found.append(lexeme)
    return tuple(found)
