"""The published tables of gates. Each file beside this one holds those of one kind of source, as printed."""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from importlib.resources import files
from typing import Any

from symgates.check.sections import Section
from symgates.check.tables import check_claims
from symgates.model.gate import Model
from symgates.read.gate import read_gate
from symgates.read.sources import keys_of
from symgates.read.tables.claims import Claim, Claims, Hints

_FILES = ("dubois-2015.toml", "topp-2013.toml", "tools.toml")


@dataclass(frozen=True)
class PublishedTable:
    """`gate` is a catalogue name or a gate's keys. A row is the parents' states, then a cell for each `y`."""

    id: str
    title: str
    credit: str
    gate: str | Mapping[str, Any]
    y: list[str]
    rows: list[list[str]]
    errata: tuple[Mapping[str, str], ...] = ()
    url: str = ""

    @cached_property
    def model(self) -> Model:
        return read_gate(keys_of(self.gate) if isinstance(self.gate, str) else {"name": self.id, **self.gate})

    def claims(self) -> list[Claim]:
        return [
            Claim(tuple(self.model.locate(given)), self.model.output.index(y), text)
            for given, *texts in self.rows
            for y, text in zip(self.y, texts, strict=True)
            if text
        ]

    def section(self) -> Section:
        section = check_claims(self.model, Claims(self.claims()), Hints())
        errata = {(tuple(erratum["given"].split(",")), erratum["y"]) for erratum in self.errata}
        cells = [cell._replace(is_erratum=(cell.given, cell.y) in errata) for cell in section.cells]
        return replace(section, id=self.id, title=self.title, credit=self.credit, url=self.url, cells=cells)


def published_tables() -> Iterator[PublishedTable]:
    return (PublishedTable(**keys) for keys in records("table"))


def records(kind: str) -> Iterator[dict[str, Any]]:
    """Each [[table]] or [[formula]], with the credit of its file."""
    for name in _FILES:
        data = tomllib.loads(files(__package__).joinpath(name).read_text("utf-8"), parse_float=Decimal)
        shared = {key: value for key, value in data.items() if isinstance(value, str)}
        yield from (shared | record for record in data.get(kind, []))


def sections() -> Iterator[Section]:
    return (table.section() for table in published_tables())
