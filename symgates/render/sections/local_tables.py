"""The local tables of a gate as one table, in which causes that are alike stand once, with the index i."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from symgates.algebra.names import canonical, family_of, is_family, member, parts
from symgates.algebra.printer import Printer
from symgates.algebra.relations import Relation
from symgates.algebra.terms import Term, parameter, parameters_of
from symgates.formulas.tables import Table, general_assumptions, has_one_size, shared_tables
from symgates.model.gate import Latent, Model, Row
from symgates.model.symbols import LATENT
from symgates.notation.segments import Segment
from symgates.notation.syntax import walk
from symgates.read.family import Family
from symgates.render.formulas.languages import Latex
from symgates.render.latex.spelling import BREAK, latex_spelling
from symgates.render.latex.web import web_spelling
from symgates.render.latex.widths import whole_if_short
from symgates.render.mathematics.shapes import form, relation
from symgates.render.tables.columns import TabularColumn, tabulars_of
from symgates.render.tables.floats import Frame, Notes

INDEX = form("variable", value="i")


class Line(NamedTuple):
    """In math mode. `latent` is blank where the line above has named it."""

    latent: str
    given: str
    weights: Row


class LocalTables:
    """`shared` has the table of each group whose members are alike. That of a gate without groups has the name ""."""

    def __init__(self, language: Latex) -> None:
        self._lexicon, self._model = language.lexicon, language.model
        self.shared = _shared(self._model)
        self.lines = list(self._lines())
        self.levels = max((len(line.weights) for line in self.lines), default=0)

    def _lines(self) -> Iterator[Line]:
        lexicon, model = self._lexicon, self._model
        groups = {item.value: group for group in self.shared for item in model.scope[group or LATENT].args}
        causes = [place for place, own in enumerate(model.latents) if not own.is_leak and place not in groups]
        for place in causes:
            yield from self._own(place, model.latents[place])
        for group, (parent, rows, *_) in self.shared.items():
            if not any(latent.is_deterministic for latent in lexicon.members(group)):
                among = rf",\ {lexicon(relation(INDEX, 'in', lexicon.group(group)))}" if group else ""
                name, state = lexicon(lexicon.latent(INDEX, group)) + among, lexicon.state(INDEX, group)
                for place, (value, row) in enumerate(zip(parent.values, rows, strict=True)):
                    yield Line(name * (not place), f"{lexicon(state)} = {dict(state.value)[value]}", row)
        for place, latent in enumerate(model.latents):
            if latent.is_leak:
                yield from self._own(place, latent)

    def _own(self, place: int, latent: Latent) -> Iterator[Line]:
        lexicon, parents = self._lexicon, self._model.parents
        name, comma = lexicon(lexicon.fixed_latent(place)), r",\ " + BREAK * (not lexicon.for_web)
        if latent.parent is None:
            tests = [lexicon.symbols.event(parents[parent], state) for parent, state in latent.when]
            yield Line(name, comma.join(tests), latent.rows[-1])
        elif not latent.is_deterministic:
            for state, row in enumerate(latent.rows):
                yield Line(name * (not state), lexicon.symbols.event(parents[latent.parent], state), row)

    @property
    def parameters(self) -> list[str]:
        """With those that only the gate's formula has. It names a family where it does not name the member."""
        model = self._model
        typed = {
            canonical(part.text) for tree in model.formula_trees for part in walk(tree) if part.kind == "name"
        }
        own = (
            name if name in typed or has_one_size(model) else family_of(name, parts(name).subscript)
            for name in model.formula_parameters
        )
        return parameters_of(
            *(weight for line in self.lines for weight in line.weights), *map(parameter, own)
        )

    @property
    def assumptions(self) -> list[str]:
        settings = [Relation(name, "==", value) for name, value in self._single_settings()]
        relations = [*settings, *general_assumptions(self._model)]
        relations.sort(key=lambda own: not any(map(is_family, own.parameters())))
        return [f"${whole_if_short(self._printer().relation(own))}$" for own in relations]

    def _single_settings(self) -> Iterator[tuple[Term, Term]]:
        """The values of those members of a family that have one of their own."""
        for family in filter(is_family, self.parameters):
            names = (parameter(member(family, k + 1)) for k in range(len(self._model.latents)))
            yield from ((name, self._model.settings[name]) for name in names if name in self._model.settings)

    def _printer(self) -> Printer:
        """One that also knows the author's symbols for families."""
        lexicon, model = self._lexicon, self._model
        spelling = (
            web_spelling(model)
            if lexicon.for_web
            else latex_spelling(model.calculus, model.latex, breakable=True)
        )
        families = {name: self._lexicon.of_family(name, INDEX) for name in self.parameters if is_family(name)}
        return Printer(spelling, {parameter(name): own.value for name, own in families.items()})

    @property
    def symbols(self) -> list[str]:
        return [f"${self._printer()[parameter(name)]}$" for name in self.parameters]

    def columns(self) -> list[list[str]]:
        """Each with its header first, and with dollar signs around its mathematics."""
        symbols, printer = self._lexicon.symbols, self._printer()
        zeta, names = symbols.variable(LATENT), [line.latent for line in self.lines]
        texts = {"Variable": names, "Given": [line.given for line in self.lines]}
        if "" in self.shared and not any(names[1:]):
            zeta = texts.pop("Variable")[0]
        for level in range(self.levels):
            # blank where a variable lacks the state
            texts[f"${zeta} = {symbols.state(LATENT, str(level))}$"] = [
                "".join(whole_if_short(printer.deep(own)) for own in line.weights[level : level + 1])
                for line in self.lines
            ]
        return [
            [head, *(cell and f"${cell}$" for cell in cells)] for head, cells in texts.items() if any(cells)
        ]

    def in_latex(self, frame: Frame) -> str:
        places = np.arange(len(self.lines))
        columns = [TabularColumn.of(head, cells, places, "l", "") for head, *cells in self.columns()]
        return "".join(
            frame.around(tabulars_of(columns[: -self.levels], columns[-self.levels :], frame.room), Notes())
        )


def _shared(model: Model) -> dict[str, Table]:
    found = {}
    names = model.keys.get("group", [] if "parent" in model.keys else [LATENT])
    for name in names:
        places = [item.value for item in model.scope[name].args]
        segment = Segment(name, 0, 0, (), range(places[0], places[-1] + 1) if places else range(0), 0)
        for table in shared_tables(model, [segment], Family(model.keys)).values():
            found["" if name == LATENT else name] = table
    return found
