"""What the labels of a table say: the names of variables, their states, and headings such as P(¬Fever)."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from symgates.algebra.names import canonical
from symgates.errors import AmbiguityError, InputError, at, unknown
from symgates.model.gate import Model
from symgates.model.symbols import ANY_WORDS
from symgates.read.tables.claims import Shown
from symgates.read.tables.compact import ANY, Count, Facts, Open, Spans, counted
from symgates.read.tables.spelling import finder, items_of, loose, tidy
from symgates.read.tex.markup import text_of

_LONGEST = 2_000  # characters of a label that is taken apart, plus the names that the gate itself has
NEGATED = re.compile(r"(?:[¬~!−–-]|(?:not|non|no)[ _-])\s*(.+)", re.IGNORECASE)
_BARRED = re.compile("[\u0304\u0305]")
_WEIGHT = r"(?:p|pr|prob|π|pi|poss|ℙ)"
HEADING = re.compile(rf"{_WEIGHT}\s*[(\[](.*)[)\]]", re.IGNORECASE | re.DOTALL)
_HEADING_INSIDE = re.compile(rf"(?<!\w){_WEIGHT}\s*\((?:[^()]|\([^()]*\))*\)", re.IGNORECASE)
VALUES = re.compile(rf"{_WEIGHT}|probability|possibility|value|weight|degree|freq", re.IGNORECASE)
JOINED = re.compile(rf"(?:{VALUES.pattern})[._](.+)", re.IGNORECASE)  # as a wide data frame has it
_CAUSES = re.compile(r"\(?(?:x|given|parents?|causes?|states?|configuration|entry)?\)?", re.IGNORECASE)
_TALLY = re.compile(r"(?:# ?[{(]|\| ?\{)(?: ?i ?[:|])?(.+)(?:[})]|\} ?\|)")
_STATED = re.compile(r"(.+?)\s*(?:\((.+)\)|:\s*(.+))")


class Heading(NamedTuple):
    """P(Fever) only implies that Fever is true, since the same words may stand over both of its states."""

    facts: Facts
    implied: Facts
    order: tuple[int, ...] = ()  # the parents, as its condition lists them
    is_foreign: bool = False  # it is about something else than the output


class Vocabulary:
    """Reads labels for one gate. Every method takes text that `cleaned` returned, and gives None if in doubt."""

    def __init__(
        self, model: Model, rename: Mapping[str, str], is_latex: bool, shown: Shown | None = None
    ) -> None:
        self.variables = model.variables
        self.y = len(model.parents)
        self.most_states = max(variable.size for variable in self.variables)
        self.spans = Spans(model)
        self.parameters = set(model.parameters)
        self._negated: set[int] = set()  # the parents that the table writes as ¬x somewhere
        self.has_literal_conditions = False
        self.ambiguity: AmbiguityError | None = None  # why the last number with two readings was no state
        self._is_latex = is_latex
        self._words = [name for variable in self.variables for name in (variable.name, *variable.states)]
        self._longest = _LONGEST + sum(map(len, self._words))
        symbols, stems, states = shown or Shown((), (), [()] * len(self.variables))
        self._find = finder((variable.name for variable in self.variables), map(self.cleaned, symbols))
        self._find_usual = finder([*(f"x{k + 1}" for k in range(self.y)), "y"])
        self._members = list(model.members.values())
        self._find_stem = finder((f"{stem}_i" for stem in model.members), map(self.cleaned, stems))
        self._find_state = [
            finder(variable.states, map(self.cleaned, own))
            for variable, own in zip(self.variables, states, strict=True)
        ]
        self._renamed: dict[str, str] = {}
        for its, ours in rename.items():
            with at(f"rename {its}"):
                name = tidy(str(ours))
                if self.name(name) is None and all(self.bare(k, name) is None for k in range(self.y + 1)):
                    raise unknown("variable or state", ours, dict.fromkeys(self._words))
            self._renamed[loose(self.cleaned(str(its)))] = name
        self.cleaned = cache(self.cleaned)  # type: ignore[method-assign]
        self.state = cache(self.state)  # type: ignore[method-assign]

    @property
    def has_literals(self) -> bool:
        """Whether x1 may mean a state, as it does in a table that also has ¬x1."""
        return bool(self._negated)

    def cleaned(self, text: str) -> str:
        """A label without its markup. Outside LaTeX, a $ or a backslash may be part of a name."""
        if len(text) > 8 * self._longest:
            return "…"
        is_marked = not self._is_latex and re.search(r"\$.+\$|\\[A-Za-z]{2}", text)
        marked_names = (word for word in self._words if re.search(r"[$\\]", word))
        if self._is_latex or (is_marked and not any(word in text for word in marked_names)):
            text = text_of(text)
        return tidy(text)

    def look_over(self, texts: Iterable[str]) -> None:
        """Learn from all cells of a table whether it writes states as x and ¬x."""
        marked = re.compile(
            r"[¬~!\u0304\u0305ȳ]|\\(?:neg|lnot|bar|overline|sim)|(?:^|[(,|])\s*(?:[-−]|no[nt]?\b)", re.I
        )
        self._negated, self.has_literal_conditions = set(), False
        for text in map(self.cleaned, filter(marked.search, set(texts))):
            match = HEADING.fullmatch(text)
            for piece in items_of(re.split("[|∣]", match[1])[-1] if match else text):
                if (found := self._literal(piece)) and found[0] != self.y and found[1] is False:
                    self._negated.add(found[0])
                    self.has_literal_conditions |= bool(match)
        self.state.cache_clear()  # type: ignore[attr-defined]

    def name(self, text: str) -> int | None:
        """The variable that `text` names. X1, X2, … and Y name the parents and the output of any gate."""
        text = self._renamed.get(loose(text), text) if self._renamed else text
        found = self._find(text)
        return self._find_usual(text) if found is None else found

    def names(self, text: str) -> tuple[int, ...] | None:
        """Several variables, as in `(x1, x2)` or `X1 X2`."""
        if len(text) > self._longest:
            return None
        for pieces in (self._joined(text), items_of(text), re.findall(r"\D+\d*", text)):
            found = [self.name(piece.strip()) for piece in pieces]
            if len(found) == len(set(found)) > 1 and None not in found:
                return tuple(place for place in found if place is not None)
        return None

    def bare(self, variable: int, text: str) -> int | None:
        """A state by its name, its number, or a word for yes or no."""
        text = self._renamed.get(loose(text), text) if self._renamed else text
        found, named = self._find_state[variable](text), self._find(text)
        if named in self._negated and (found is None or named == variable):
            return None  # in a table that writes ¬N, N is the variable and not a word for no
        if found is not None or len(text) > 20:
            return found
        try:
            return self.variables[variable].index(text.replace("–", "-"))
        except AmbiguityError as error:
            self.ambiguity = error
        except InputError:
            pass
        return None

    def state(self, variable: int, text: str) -> int | None:
        """A state of `variable`, bare or with the variable's name."""
        found = self.bare(variable, text)
        stated = (self.fact(text, literals=True) or {}).get(variable) if found is None else found
        return stated if isinstance(stated, int) else None

    def choice(self, variable: int, text: str) -> int | Open | None:
        """A state, or for a parent also "any"."""
        found = self.state(variable, text)
        return ANY if found is None and variable != self.y and text.casefold() in ANY_WORDS else found

    def tally(self, text: str) -> tuple[tuple[int, ...], int] | None:
        """The parents and their state in `#{X_i = 1}` or `#{Cold, Flu = yes}`, the head of a column of counts."""
        if len(text) > self._longest or not (match := _TALLY.fullmatch(text)):
            return None
        for cut in re.finditer("=", match[1]):
            names, state = match[1][: cut.start()].strip(), match[1][cut.end() :].strip()
            stem = self._find_stem(names)
            parents = self.names(names) if stem is None else self._members[stem]
            if parents and self.y not in parents and len({self.variables[k].states for k in parents}) == 1:
                place = self.bare(parents[0], state)
                if place is None:  # as a symbol with the index i
                    place = self.bare(parents[0], re.sub(r"(?<![^\W_])i(?![^\W_])", "1", state))
                if place is not None:
                    return parents, place
        return None

    def states(self, variables: Sequence[int], text: str) -> Facts | None:
        """A state for each of `variables`, as in `(2, 1)`, `T F` or `TF`."""
        for pieces in ([text], items_of(text), self._joined(text), list(text)):
            if len(pieces) == len(variables):
                found = [self.choice(*pair) for pair in zip(variables, pieces, strict=True)]
                if None not in found:
                    return {k: state for k, state in zip(variables, found, strict=True) if state is not None}
        return None

    def fact(self, text: str, literals: bool) -> Facts | None:
        """`Flu=yes`, `Flu(yes)` or `¬flu`, and with `literals` also a plain `flu`."""
        if len(text) > self._longest:
            return None
        pairs = [(text[: cut.start()], text[cut.end() :]) for cut in re.finditer("=", text)]
        pairs += [text.partition("==")[::2]] if "==" in text else []
        if stated := _STATED.fullmatch(text):
            pairs.append((stated[1], stated[2] or stated[3]))
        for name, state in pairs:
            if re.fullmatch(" ?[0-9]{1,6}", state) and (tally := self.tally(name.strip())):
                return counted(Count(*tally, int(state)))
            variable = self.name(name.strip())
            if variable is not None and (place := self.bare(variable, state.strip())) is not None:
                return {variable: place}
            if variable is not None and (found := self._literal(state.strip())) and found[0] == variable:
                return self._truth(*found) if literals or found[1] is not None else None
        found = self._literal(text)
        return self._truth(*found) if found and (literals or found[1] is not None) else None

    def facts(self, text: str, literals: bool) -> Facts | None:
        """One fact, or a list of them."""
        if found := self.fact(text, literals):
            return found
        pieces = items_of(text) if len(text) <= self._longest else []
        each = [self.fact(piece, literals) for piece in pieces]
        merged = {variable: state for facts in each for variable, state in (facts or {}).items()}
        return merged if pieces and len(merged) == len(pieces) else None

    def heading(self, text: str) -> Heading | None:
        if VALUES.fullmatch(text):
            return Heading({}, {})
        if (joined := JOINED.fullmatch(text)) and canonical(text) not in self.parameters:
            state = self.bare(self.y, joined[1])
            return None if state is None else Heading({self.y: state}, {})
        if len(text) > self._longest or not (match := HEADING.fullmatch(text)):
            return None
        inside = match[1]
        cuts = [(inside[: cut.start()], inside[cut.end() :]) for cut in re.finditer("[|∣]", inside)]
        for event, condition in [(inside, ""), *cuts]:
            event, condition = event.strip(), condition.strip()
            given = self.facts(condition, self.has_literal_conditions) or {}
            for piece in () if given else items_of(condition):  # as in P(Y | X1, X2=1)
                given |= self.fact(piece, literals=False) or {}
            order = self.names(condition) or ()
            is_named = self.name(event) == self.y and event not in self.variables[self.y].states
            if is_named or [self.name(side.strip()) for side in event.split("=")] == [self.y, self.y]:
                return Heading(given, self._truth(self.y, True) or {}, order)
            if (state := self.state(self.y, event)) is not None:
                return Heading(given | {self.y: state}, {}, order)
        return Heading({}, {}, is_foreign=True)

    def context(self, title: str) -> Facts:
        """What a title or a caption says of the cells under it."""
        found = [heading.implied | heading.facts for heading in self._headings(title)]
        if found:
            return found[0] if all(facts == found[0] for facts in found) else {}
        return self.facts(title.strip(", "), literals=False) or {}

    def order(self, title: str) -> tuple[int, ...]:
        """The parents as a title or a caption lists them, as in P(Y | X2, X1)."""
        orders = {heading.order for heading in self._headings(title) if heading.order}
        return orders.pop() if len(orders) == 1 else ()

    def is_about_output(self, texts: Iterable[str]) -> bool:
        """Whether a table mentions the output, or else has every parent and weighs no other variable."""
        cleaned = set(map(self.cleaned, texts))
        headings = [heading for text in cleaned for heading in self._headings(text)]
        named = {self.name(word) for text in cleaned for word in (text, *re.findall(r"\w+", text))}
        if self.y in named or not all(heading.is_foreign for heading in headings):
            return True
        return not headings and named >= set(range(self.y))

    def is_generic(self, text: str) -> bool:
        """Whether a header stands for the parents without naming any, as `x` does."""
        return _CAUSES.fullmatch(text) is not None

    def is_negation(self, text: str, variable: int) -> bool:
        return self._literal(text) == (variable, False)

    def _headings(self, title: str) -> list[Heading]:
        return list(filter(None, map(self.heading, _HEADING_INSIDE.findall(title))))

    def _literal(self, text: str) -> tuple[int, bool | None] | None:
        """The variable in `x`, `+x` or `¬x`, and its sign if it has one."""
        if (variable := self.name(text)) is not None:
            return variable, None
        negated, barred = NEGATED.fullmatch(text), unicodedata.normalize("NFD", text)
        if negated or _BARRED.search(barred):
            name, sign = negated[1] if negated else tidy(_BARRED.sub("", barred)), False
        else:
            name, sign = text.removeprefix("+"), True
        return None if (variable := self.name(name)) is None else (variable, sign)

    def _truth(self, variable: int, sign: bool | None) -> Facts | None:
        places = self.variables[variable].ascending or ()
        return {variable: places[sign is not False]} if len(places) == 2 else None

    def _joined(self, text: str) -> list[str]:
        """The items of a list in which some of the gate's own names hold commas."""
        own = [tidy(word) for word in self._words if re.search("[,;∧&]", word)]
        item = "|".join([*map(re.escape, sorted(own, key=len, reverse=True)), "[^,]+?"])
        inside = text[1:-1] if text[:1] + text[-1:] == "()" else text
        return re.findall(rf"\s*({item})\s*(?:,|$)", inside) if own else []
