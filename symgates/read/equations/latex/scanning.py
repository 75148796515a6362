"""From LaTeX to lexemes, as TeX would print them: fonts, spacing and bare braces leave no trace.

Nothing is refused here, since a document has other mathematics too. What is amiss becomes a BAD lexeme.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import NamedTuple

from symgates.algebra.names import GREEK
from symgates.errors import InputError, LimitError
from symgates.read.equations.latex.brackets import NESTING, bracketed
from symgates.read.equations.latex.lexemes import BAR, INDICATOR, MIDDLE, PHRASES, Lexeme, Place, sign_of
from symgates.read.tex.macros import argument, option
from symgates.read.tex.markup import text_of

_LAYOUT = re.compile(
    r"(?:[\s~\u200b]+|\\[,;:!>/*\s]|\\(?:left|right|[Bb]igg?[lr]?)\s*\."
    r"|\\(?:(?:no)?limits|left|right|middle|[Bb]igg?[lrm]?|(?:allow|no|display)break|(?:display|text|script)style"
    r"|nonumber|notag|relax|strut|hfill|enspace|thinspace|rm|it|bf|cal|[Ll]arge|LARGE|[Hh]uge|small|qedhere)"
    r"(?![A-Za-z]))"
)
_MIDDLE = re.compile(r"\\(?:middle|[Bb]igg?m)\s*(?:\||\\vert(?![A-Za-z]))")
_LONGEST = 200  # characters of a name or a number
_SIGN = re.compile(r"\\[A-Za-z]+|\\.|\.\.\.?|[:<>=]=|.", re.DOTALL)
_NUMBER = re.compile(r"[0-9]+(?:(?:\.|\{,\})[0-9]+)?|\.[0-9]+")
_LETTERS = re.compile(r"[^\W\d_\u00b2\u00b3\u00b9\u2070-\u209f\u1d62-\u1d6a\u2c7c]+")
_WORD = re.compile(r"[^\W\d_](?:[^\W_]|\\_)*")
_SKIP = re.compile(r"\*?(?:\[\s*[-.\d]+\s*[a-z]{2}\s*\])?")  # after \\
# A name has only escapes and accents.
_NO_NAME = re.compile(r"\$|\A\s|\s\Z|\\(?!text[a-z]{4}|allowbreak)[A-Za-z]{3}")
# The reason for a step, such as "(independence)" or "by symmetry", but no condition.
_REMARK = re.compile(
    r"\s*(?:\((?!(?:if|for|when|otherwise|else)\b)[A-Za-z][a-z]{3}[A-Za-z ,]*\)|by [A-Za-z ,]+)\s*"
)
_DIMENSION = re.compile(r"\s*[-.\d]+\s*(?:mu|pt|em|ex)")
_LEFT_BRACE, _NO_RIGHT = re.compile(r"\\left\s*\\(?:\{|lbrace)\s*\Z"), re.compile(r"\s*\\right\s*\.")

_WORD_FONTS = {"mathrm", "mathit", "mathsf", "mathtt", "operatorname"}
_TEXT_FONTS = {"emph", "mbox", "hbox", "text"}
_TEXT_FONTS |= {f"text{font}" for font in ("rm", "it", "bf", "sf", "tt", "sc", "up", "normal")}
_BOLD_FONTS = {"mathbf", "mathbb", "mathbbm", "mathds", "Bbb", "bm", "boldsymbol", "pmb"}
_WRAPPERS = {"vec", "ensuremath", "smash", "boxed", "vcenter", "lefteqn", "shoveleft", "shoveright"}
_WRAPPERS |= {f"math{kind}" for kind in ("cal", "scr", "frak", "normal", "larger", "clap", "llap", "rlap")}
_WRAPPERS |= {f"math{kind}" for kind in ("op", "bin", "rel", "ord", "open", "close")}
# How many arguments print nothing.
_UNPRINTED = dict.fromkeys(
    ["label", "tag", "hspace", "vspace", "phantom", "hphantom", "vphantom", "color", "textcolor"], 1
)
_UNPRINTED |= {"intertext": 1, "shortintertext": 1, "scalebox": 1, "raisebox": 1, "stackrel": 1, "overset": 1}
_UNPRINTED |= {"resizebox": 2}
_ACCENTS = {"bar": BAR, "overline": BAR, "hat": "\u0302", "widehat": "\u0302", "dot": "\u0307"}
_ACCENTS |= {"tilde": "\u0303", "widetilde": "\u0303", "check": "\u030c", "underline": "\u0332"}
_PAIRS = dict.fromkeys(["frac", "dfrac", "tfrac", "cfrac", "nicefrac", "sfrac", "over"], "/")
_PAIRS |= dict.fromkeys(["binom", "dbinom", "tbinom", "choose"], "comb")
_COLUMNED = ("array", "subarray", "alignedat")
_ALIGNMENTS = (*_COLUMNED, "aligned", "split", "gathered", "multlined", "matrix")
_NEGATED = {"==": "!=", "in": "notin"}


class Scanner(NamedTuple):
    """`is_word` tells the letters that are one name, since in mathematics each letter is otherwise its own.

    A `plain` text is an option on the command line, where every run of letters and digits is a name.
    """

    place: Place
    is_word: Callable[[str], bool]
    is_plain: bool = False
    depth: int = 0

    def lexemes(self) -> list[Lexeme]:
        """Those of the whole source, with its brackets not yet paired."""
        try:
            return self._scan(0, len(self.place.source), "word" if self.is_plain else "math")
        except LimitError:
            raise
        except InputError as error:
            return [Lexeme("BAD", f"{error} Mend the LaTeX.", self.place)]

    def _scan(self, start: int, stop: int, mode: str) -> list[Lexeme]:
        """`mode` is math, text, or word for a font in which letters run together."""
        if self.depth > NESTING:
            raise LimitError(f"{self._at(start)}: the equation is nested more than {NESTING} deep.")
        source, found, modes = self.place.source, list[Lexeme](), (mode, "math")
        inner = self._replace(depth=self.depth + 1)
        while start < stop:
            if middle := _MIDDLE.match(source, start, stop):
                found.append(Lexeme("BAR", MIDDLE, self._at(start)))
                start = middle.end()
            elif layout := _LAYOUT.match(source, start, stop):
                start = layout.end()
            elif source.startswith(("$", r"\(", r"\)"), start):
                start, modes = start + 1 + (source[start] != "$"), modes[::-1]
            else:
                more, start = inner._next(start, stop, modes[0])
                found += more
        return self._infixed(found)

    def _at(self, start: int) -> Place:
        return self.place._replace(start=start)

    def _next(self, start: int, stop: int, mode: str) -> tuple[list[Lexeme], int]:
        source, place = self.place.source, self._at(start)
        if number := _NUMBER.match(source, start, stop):
            if len(number[0]) > _LONGEST:
                raise LimitError(f"{place}: the number has more than {_LONGEST} digits.")
            return [Lexeme("NUMBER", number[0].replace("{,}", "."), place)], number.end()
        if letters := _LETTERS.match(source, start, stop):
            return self._words(letters, stop, mode)
        if source[start] == "{":
            return self._argument(start, mode)
        if source[start] in "_^":
            inside, end = self._argument(start + 1, "math", self.is_plain)
            return [Lexeme("SUB" if source[start] == "_" else "SUP", "", place, bracketed(inside, True))], end
        kind, _, plain = unicodedata.decomposition(source[start]).partition(" ")
        if kind in ("<sub>", "<super>") and " " not in plain:
            script = (Lexeme(*sign_of(chr(int(plain, 16))), place),)
            return [Lexeme(kind[1:4].upper(), "", place, script)], start + 1
        sign = _SIGN.match(source, start, stop)
        assert sign is not None, "it takes any character"
        if sign[0] == "\\\\" and (skip := _SKIP.match(source, sign.end())):
            return [Lexeme("ROW", "", place)], skip.end()
        if sign[0][0] == "\\" and (command := self._command(sign[0][1:], place, sign.end(), mode)):
            return command
        type, text = sign_of(sign[0])
        return [Lexeme(type, sign[0] if type == "GAP" else text, place)], sign.end()

    def _words(self, letters: re.Match[str], stop: int, mode: str) -> tuple[list[Lexeme], int]:
        source, start = self.place.source, letters.start()
        place, word = self._at(start), _WORD.match(source, start, min(stop, start + _LONGEST)) or letters
        name = word[0].replace("\\_", "_")
        for pattern, type, text in PHRASES if not self.is_word(name) or mode == "text" else ():
            if phrase := pattern.match(source, start, stop):
                return [Lexeme(type, text, place)], phrase.end()
        if mode != "math" or (name[1:] and self.is_word(name)):
            return [Lexeme("NAME", GREEK.get(name, name) if self.is_plain else name, place)], word.end()
        if letters[0][1:] and self.is_word(letters[0]):
            return [Lexeme("NAME", letters[0], place)], letters.end()
        each = enumerate(letters[0], start)
        return [Lexeme(*sign_of(letter), self._at(at)) for at, letter in each], letters.end()

    def _span(self, start: int) -> tuple[int, int, int]:
        """Where the argument at `start` begins and stops, and where the text goes on."""
        text, end = argument(self.place.source, start)
        stop = end - (self.place.source[start:end].lstrip()[0] == "{")
        return stop - len(text), stop, end

    def _argument(self, start: int, mode: str, takes_word: bool = False) -> tuple[list[Lexeme], int]:
        source = self.place.source
        first, stop, end = self._span(start)
        if takes_word and (word := re.compile(r"[^\W_]+").match(source, start)):
            first, stop, end = start, word.end(), word.end()
        elif stop == end and source[first] == "\\" and not _LAYOUT.match(source, first):
            if self.depth > NESTING:
                raise LimitError(f"{self._at(start)}: the equation is nested more than {NESTING} deep.")
            return self._replace(depth=self.depth + 1)._next(first, len(source), mode)  # as in q_\text{cold}
        return self._scan(first, stop, mode), end

    def _command(self, name: str, place: Place, end: int, mode: str) -> tuple[list[Lexeme], int] | None:
        """What a command with arguments prints, and where they end."""
        source = self.place.source
        end += name in ("operatorname", "tag", "hspace", "vspace") and source.startswith("*", end)
        if name in _UNPRINTED:
            for _ in range(_UNPRINTED[name]):
                end = self._span(end)[2]
            return [], end
        if name in ("mkern", "kern", "hskip", "mskip") and (dimension := _DIMENSION.match(source, end)):
            return [], dimension.end()
        if name in _WORD_FONTS or name in _TEXT_FONTS:
            first, stop, after = self._span(end)
            if name in _TEXT_FONTS and _REMARK.fullmatch(source, first, stop):
                return [], after
            if (whole := self._name(source[first:stop])) is not None:
                return [Lexeme("NAME", whole, place)], after
            return self._argument(end, "word" if name in _WORD_FONTS else "text")
        if name in _BOLD_FONTS or name in _WRAPPERS or name == "substack":
            inside, end = self._argument(option(source, end)[1] if name == "smash" else end, "math")
            is_indicator = name in _BOLD_FONTS and [own.text for own in inside] in (["1"], ["I"])
            return [Lexeme("NAME", INDICATOR, place)] if is_indicator else inside, end
        if name in _ACCENTS:
            inside, end = self._argument(end, mode)
            return _accented(inside, _ACCENTS[name], place), end
        if name in ("over", "choose"):
            return [Lexeme("INFIX", _PAIRS[name], place)], end
        if name in _PAIRS:
            top, end = self._argument(end, "math")
            bottom, end = self._argument(end, "math")
            return [_pair(_PAIRS[name], top, bottom, place)], end
        if name == "underset":
            below, end = self._argument(end, "math")
            operator, end = self._argument(end, "math")
            return [*operator, Lexeme("SUB", "", place, bracketed(below, True))], end
        if name == "not":
            inside, end = self._argument(end, "math")
            if [own.type for own in inside] == ["RELATION"] and inside[0].text in _NEGATED:
                return [Lexeme("RELATION", _NEGATED[inside[0].text], place)], end
        return self._environment(place, end) if name == "begin" else None

    def _name(self, latex: str) -> str | None:
        """The name that all of a text is, however many words and signs it has."""
        if len(latex) > _LONGEST or _NO_NAME.search(latex):
            return None
        text = text_of(latex) if "\\" in latex else latex
        return text if self.is_word(text) and not text.isdigit() else None

    def _environment(self, place: Place, start: int) -> tuple[list[Lexeme], int]:
        source = self.place.source
        name, start = argument(source, start)
        stop, end = next(_ends(source, name, start), (0, 0))
        if not end:
            raise InputError(f"\\begin{{{name}}} has no \\end.")
        if name in _ALIGNMENTS and re.match(r"\[[tbc]\]", source[start : start + 3]):
            start += 3
        start = self._span(start)[2] if name in _COLUMNED else start
        inside = self._scan(start, stop, "math")
        if name.rstrip("*") in ("cases", "dcases"):
            return [Lexeme("CASES", "", place, tuple(inside))], end
        if name not in _ALIGNMENTS:
            return [Lexeme("BAD", f"the environment {name} is not read. Use cases or aligned.", place)], end
        is_braced = _LEFT_BRACE.search(source, max(0, place.start - 40), place.start) and _NO_RIGHT.match(
            source, end
        )
        return [Lexeme("CASES", "{", place, tuple(inside))] if is_braced else inside, end

    def _infixed(self, found: list[Lexeme]) -> list[Lexeme]:
        r"""`{n \choose k}` is a pair, and the brace that opens an array of cases is no bracket."""
        for at, lexeme in enumerate(found):
            if lexeme.type == "INFIX":
                return [_pair(lexeme.text, found[:at], found[at + 1 :], lexeme.place)]
        following = [*found[1:], None]
        return [
            own for own, next in zip(found, following, strict=False) if not next or next[:2] != ("CASES", "{")
        ]


def _ends(source: str, name: str, start: int) -> Iterator[tuple[int, int]]:
    depth = 1
    for mark in re.compile(rf"\\(begin|end)\s*\{{{re.escape(name)}\}}").finditer(source, start):
        depth += 1 if mark[1] == "begin" else -1
        if not depth:
            yield mark.span()


def _pair(text: str, top: list[Lexeme], bottom: list[Lexeme], place: Place) -> Lexeme:
    return Lexeme(
        "PAIR", text, place, tuple(Lexeme("GROUP", "(", place, bracketed(own)) for own in (top, bottom))
    )


def _accented(inside: list[Lexeme], accent: str, place: Place) -> list[Lexeme]:
    r"""`\overline{x_i}` is `\bar x_i`."""
    if inside and inside[0].type == "NAME" and all(own.type in ("SUB", "SUP") for own in inside[1:]):
        return [Lexeme("NAME", inside[0].text + accent, place), *inside[1:]]
    return [Lexeme("BAD", "an accent is read over one symbol only. Write out what it stands for.", place)]
