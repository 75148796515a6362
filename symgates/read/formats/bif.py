"""The Bayesian Interchange Format, as JavaBayes, bnlearn, pgmpy and pyAgrum write it."""

import itertools
import math
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from symgates.errors import InputError, LimitError, at, brief, listed, unknown
from symgates.model.variables import label
from symgates.read.files import read_text
from symgates.read.formats.nodes import NetworkFile, checked_states
from symgates.read.formats.numbers import Numbers, Row, require_count

DEFAULT_ENTRIES = 2**22  # in all the rows that `default` stands for

# Every repetition is possessive, so that no text takes more than linear time.
_QUOTED = r'"[^"\n]*+"'
_COMMENT = re.compile(rf"({_QUOTED})|//(?<!://)[^\n]*+|/\*.*?(?:\*/|(\Z))", re.S)
_PROPERTY = re.compile(rf'({_QUOTED})|(?<=[{{;])\s*+property[\s"](?:{_QUOTED}|[^;\n])*+(?:;|(?=\n)|\Z)')
_BODY = rf'(?:[^{{}}"]++|{_QUOTED})'
_BLOCK = re.compile(
    rf"\s*+(network|variable|probability)\b({_BODY}*+)\{{((?:{_BODY}|\{{{_BODY}*+\}})*+)\}}\s*+;?", re.I
)
_TYPE = re.compile(r"\s*+type\s++discrete\s*+\[\s*+([0-9]{1,9})\s*+\]\s*+\{(.*)\}[\s;]*+", re.S | re.I)
_STATEMENT = re.compile(rf'(?:[^;"]++|{_QUOTED})++')
_NAME = re.compile(r'"([^"\n]*+)"|([^\s,|"]++)')


class _Block(NamedTuple):
    """A `probability` block, whose body starts in that line."""

    parents: list[str]
    body: str
    line: int


class File(NetworkFile):
    def __init__(self, path: Path, name: str) -> None:
        super().__init__(path, name)
        self._states: dict[str, Sequence[str]] = {}
        self._blocks: dict[str, _Block] = {}
        self._numbers, self._defaults = Numbers(), 0
        for kind, head, body, line in _blocks(read_text(path)):
            with at(f"line {line}"):
                if kind == "variable":
                    self._add_variable(head, body)
                elif kind == "probability":
                    self._add_block(head, body, line)
        if not self._states:
            raise InputError("it has no variable block, so it is not a network in BIF.")
        for node in (other for other in self._blocks if other not in self._states):
            with at(f"line {self._blocks[node].line}"):
                raise unknown("variable", node, self._states)

    def _add_variable(self, head: str, body: str) -> None:
        name, declared = label(head.strip().strip('"')), _TYPE.fullmatch(body)
        if name in self._states:
            raise InputError(f'two variables are named "{brief(name)}". Give each its own name.')
        if not declared:
            raise InputError(f"{brief(name)} needs its states, as in type discrete [ 2 ] {{ no, yes }};")
        states = _names(declared[2], int(declared[1]))
        if len(states) != int(declared[1]):
            raise InputError(f"{brief(name)} declares {declared[1]} states, and lists {len(states)}.")
        self._states[name] = checked_states(name, states)

    def _add_block(self, head: str, body: str, line: int) -> None:
        head = head.strip()
        names = _names(head[1:-1])
        if not (head.startswith("(") and head.endswith(")") and names):
            raise InputError("a block names its variables, as in probability ( Child | Parent1, Parent2 ).")
        if '"' not in head and not self._states.keys() >= set(names):  # they may have spaces
            names = list(map(label, re.split("[,|]", head[1:-1]))) if re.search("[,|]", head) else names
            names = [label(head[1:-1])] if label(head[1:-1]) in self._states else names
        if names[0] in self._blocks:
            raise InputError(f"{brief(names[0])} has two probability blocks. Keep one.")
        self._blocks[names[0]] = _Block(names[1:], body, line)

    @property
    def names(self) -> Collection[str]:
        return self._states

    def states(self, name: str) -> Sequence[str]:
        return self._states[name]

    def parents(self, name: str) -> Sequence[str]:
        return self._blocks[name].parents if name in self._blocks else []

    def table(self, name: str) -> list[Row]:
        if name not in self._blocks:
            raise InputError("it has no probability block. Add one with its table.")
        block, choices = self._blocks[name], self.parent_states(name)
        rows: dict[tuple[str, ...] | None, Row] = {}  # the default under None
        known = list(map(set, choices))
        for statement in _STATEMENT.finditer(block.body):
            try:
                for given, row in self._rows(name, statement[0].strip(), choices):
                    if given and not all(map(set.__contains__, known, given)):
                        place = list(map(set.__contains__, known, given)).index(False)
                        raise unknown(f"state of {block.parents[place]}", given[place], choices[place])
                    if given in rows:
                        raise InputError(f"the row ({listed(given or ['default'])}) stands twice. Keep one.")
                    rows[given] = row
            except InputError:
                start = statement.end() - len(statement[0].lstrip())
                with at(f"line {block.line + block.body.count(chr(10), 0, start)}"):
                    raise
        if default := rows.pop(None, None):
            self._defaults += (math.prod(map(len, choices)) - len(rows)) * len(default)
            if self._defaults > DEFAULT_ENTRIES:
                raise LimitError(
                    f"default rows stand for more than the limit of {DEFAULT_ENTRIES:,} entries."
                )
            return [rows.get(given, default) for given in itertools.product(*choices)]
        for given in itertools.filterfalse(rows.__contains__, itertools.product(*choices)):
            missing = f"row for ({listed(given)})" if given else "table"
            raise InputError(f"line {block.line}: its block has no {missing}. Add one.")
        return [rows[given] for given in itertools.product(*choices)]

    def _rows(
        self, name: str, statement: str, choices: list[Sequence[str]]
    ) -> Iterator[tuple[tuple[str, ...] | None, Row]]:
        """Each row that a statement gives, after the states of the parents."""
        size = len(self._states[name])
        if statement.startswith("(") and ")" in statement:
            head, _, numbers = statement.rpartition(")")
            given, words = _names(head[1:], len(choices)), numbers.replace(",", " ").split()
            if len(given) != len(choices):
                raise InputError(f"the row names {len(given)} states, and {name} has {len(choices)} parents.")
            require_count(words, 1, size, "the row")
            yield tuple(given), self._numbers.row(words)
            return
        keyword, *words = statement.replace(",", " ").split() or [""]
        if keyword.lower() == "default":
            require_count(words, 1, size, "the default")
            yield None, self._numbers.row(words)
        elif keyword.lower() == "table":  # the node's own state varies slowest
            count = math.prod(map(len, choices))
            require_count(words, count, size, "the table")
            for place, states in enumerate(itertools.product(*choices)):
                yield states, self._numbers.row(words[place::count])
        elif statement:
            raise InputError(f'"{brief(statement, 40)}" is no row. A row starts with (, table or default.')


def _blocks(text: str) -> Iterator[tuple[str, str, str, int]]:
    """The kind, head and body of each block, with the line of its opening brace."""
    text = _PROPERTY.sub(_blanked, _COMMENT.sub(_blanked, text)).rstrip()
    start, line = 0, 1
    while start < len(text):
        block = _BLOCK.match(text, start)
        if not block:
            rest = text[start:].lstrip()
            raise InputError(
                f'line {text.count(chr(10), 0, len(text) - len(rest)) + 1}: "{brief(rest[:200], 40)}" does not '
                "start a whole network, variable or probability block. Close its braces and quotes, or put // "
                "before a comment."
            )
        yield block[1].lower(), block[2], block[3], line + text.count("\n", start, block.start(3))
        start, line = block.end(), line + text.count("\n", start, block.end())


def _blanked(match: re.Match[str]) -> str:
    """What is in quotes stays, and the rest leaves its line breaks."""
    if match.lastindex == 2:
        line = match.string.count("\n", 0, match.start()) + 1
        raise InputError(f"line {line}: a comment opens with /* and never closes. Add */.")
    return match[1] or " " + "\n" * match[0].count("\n")


def _names(text: str, count: int | None = None) -> list[str]:
    """Spaces part names as commas do, unless only the commas give the `count` that is due."""
    names = [quoted or bare for quoted, bare in _NAME.findall(text)]
    if count not in (None, len(names)) and '"' not in text and text.count(",") + 1 == count:
        names = text.split(",")
    return list(map(str.strip if text.isascii() else label, names))
