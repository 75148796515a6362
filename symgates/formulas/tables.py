"""The local table that all the members of a segment share, with `_i` for a member's number."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from symgates.algebra.names import family_of, is_family, member, parts
from symgates.algebra.relations import Relation
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import ZERO, Term, parameter, parameters_of, replaced
from symgates.errors import InputError
from symgates.model.gate import Model, Row
from symgates.model.variables import Variable
from symgates.notation.segments import Segment
from symgates.read.family import Family


class Table(NamedTuple):
    """A row for each state of `parent`, and what `set` and `assume` say of any one member."""

    parent: Variable
    rows: tuple[Row, ...]
    settings: Mapping[Term, Term]
    assumptions: tuple[Relation, ...]


def has_one_size(model: Model) -> bool:
    """Whether the file lists every parent, so that no further one has a table."""
    return "parent" in model.keys and "group" not in model.keys


def shared_tables(model: Model, segments: Sequence[Segment], family: Family) -> dict[Segment, Table]:
    """One for each segment, or none at all."""
    if has_one_size(model) or not segments:
        return {}
    if (larger := _enlarged(model, family.tables_alone(), family)) is None:  # `assume` may need the formula
        return {}
    tables = {}
    for segment in segments:
        size = len(larger.scope[segment.name].args)
        before, last = (_table(larger, segment, size - back) for back in (1, 0))
        if before.rows != last.rows or not _serves(last, model, segment):
            return {}
        tables[segment] = last
    return tables


def general_assumptions(model: Model) -> list[Relation]:
    """Those that a further member would bring too stand once, with `_i`."""
    assumed = list(model.algebra.assumptions)
    if has_one_size(model) or not assumed:
        return assumed
    general = model.remember(_of_further_members, partial(_of_further_members, model))
    shown = (lifted if (lifted := _of_any_member(own)) in general else own for own in assumed)
    return list(dict.fromkeys([*shown, *general]))


def _of_further_members(model: Model) -> list[Relation]:
    family, assumed = Family(model.keys), set(model.algebra.assumptions)
    larger = _enlarged(model, family, family.tables_alone())  # a threshold or a formula may bring some
    further = [own for own in larger.algebra.assumptions if own not in assumed] if larger else []
    return list(dict.fromkeys(map(_of_any_member, further)))


def _of_any_member(relation: Relation) -> Relation:
    """With `_i` for the highest number."""
    names = relation.parameters()
    last = max((int(own) for name in names if (own := parts(name).subscript).isdecimal()), default="")
    return relation.map(partial(replaced, replacements=as_families(names, last)))


def as_families(names: Iterable[str], number: int | str) -> dict[Term, Term]:
    """The renaming that puts `_i` for that number."""
    return {parameter(name): parameter(family_of(name, number)) for name in names}


def _enlarged(model: Model, *families: Family) -> Model | None:
    """With two more members, which no setting for a single parent reaches, and no leak's number can pass for."""
    sizes = {name: len(model.scope[name].args) + 2 for name in model.keys.get("group", ["ζ"])}
    for family in families:
        with suppress(InputError):
            return family.at(sizes.get("ζ") or sizes)
    return None


def _table(model: Model, segment: Segment, number: int) -> Table:
    algebra, latent = Algebra(model.calculus), model.latents[model.scope[segment.name].args[number - 1].value]
    assumed = list(model.algebra.assumptions)
    terms = [
        *latent.weights,
        *model.settings,
        *model.settings.values(),
        *(own for each in assumed for own in each[::2]),
    ]
    families = as_families(parameters_of(*terms), number)
    general = partial(algebra.rebuild, replacements=families)
    assert latent.parent is not None
    rows = tuple(tuple(map(general, row)) for row in latent.rows)
    own = set(parameters_of(*latent.weights))
    return Table(
        model.parents[latent.parent],
        rows,
        {general(name): general(value) for name, value in model.settings.items()},
        tuple(relation.map(general) for relation in assumed if own.issuperset(relation.parameters())),
    )


def _serves(table: Table, model: Model, segment: Segment) -> bool:
    """Whether it gives the table of each member at hand, once that member's own settings are put in."""
    algebra, names = Algebra(model.calculus), parameters_of(*(weight for row in table.rows for weight in row))
    for number, place in enumerate(segment.members, segment.skip + 1):
        own = {parameter(name): parameter(member(name, number)) for name in names if is_family(name)}
        settled = {family: model.settings.get(name, name) for family, name in own.items()}
        rows = [
            tuple(tuple(algebra.rebuild(weight, each) for weight in row) for row in table.rows)
            for each in (own, settled)
        ]
        zeros = [
            [[weight is ZERO for weight in row] for row in each]
            for each in (table.rows, model.latents[place].rows)
        ]
        # it counts the others
        if model.latents[place].rows not in rows or (model.threshold and zeros[0] != zeros[1]):
            return False
    return True
