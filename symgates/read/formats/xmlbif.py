"""XMLBIF 0.3, as JavaBayes, Weka, pgmpy and pyAgrum write it."""

import math
from collections.abc import Collection, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element

from symgates.errors import InputError, brief, unknown
from symgates.read.formats.nodes import NetworkFile, checked_states
from symgates.read.formats.numbers import Numbers, Row
from symgates.read.formats.xml import read_xml, text_of, texts_of


class File(NetworkFile):
    def __init__(self, path: Path, name: str) -> None:
        super().__init__(path, name)
        root = read_xml(path)
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2].upper()
        if root.tag != "BIF" or len(root.findall("NETWORK")) != 1:
            raise InputError("this is not XMLBIF, which has one <NETWORK> inside <BIF>. Check its extension.")
        if root.find("NETWORK/PROBABILITY") is not None:
            raise InputError(
                "it has <PROBABILITY>, as XMLBIF had before 0.3, when tables ran in another order. "
                "Save it as XMLBIF 0.3 or as BIF."
            )
        self._variables = _by_name(root, "VARIABLE", "NAME")
        self._definitions = _by_name(root, "DEFINITION", "FOR")
        self._numbers = Numbers()
        for node in (other for other in self._definitions if other not in self._variables):
            raise unknown("variable", node, self._variables)

    @property
    def names(self) -> Collection[str]:
        return self._variables

    def states(self, name: str) -> Sequence[str]:
        states = texts_of(self._variables[name], "OUTCOME")
        return checked_states(name, states) if any(states) or not self.unread(name) else []

    def parents(self, name: str) -> Sequence[str]:
        return texts_of(self._definitions[name], "GIVEN") if name in self._definitions else []

    def unread(self, name: str) -> str:
        kind = next((text for key, text in self._variables[name].items() if key.upper() == "TYPE"), "")
        return f"a {kind.lower()} node" if kind.lower() in ("decision", "utility") else ""

    def table(self, name: str) -> list[Row]:
        if name not in self._definitions:
            raise InputError("it has no <DEFINITION>. Add one with its table.")
        words = text_of(self._definitions[name], "TABLE").split()
        count = math.prod(map(len, self.parent_states(name)))
        return self._numbers.rows(words, count, len(self.states(name)), "<TABLE>")


def _by_name(root: Element, tag: str, key: str) -> dict[str, Element]:
    found: dict[str, Element] = {}
    for element in root.iterfind(f"NETWORK/{tag}"):
        name = text_of(element, key)
        if found.setdefault(name, element) is not element:
            raise InputError(f'"{brief(name)}" has two <{tag}>. Keep one.')
    return found
