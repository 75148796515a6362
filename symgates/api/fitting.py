"""From numbers back to a gate: `fit` and `identify`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import count
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

from symgates.algebra.calculi import Calculus
from symgates.api.fits import FitToCases, FitToTable, Identification
from symgates.api.network import Network, network
from symgates.catalogue import CATALOGUE
from symgates.errors import InputError, LimitError, at, listed
from symgates.fit.cases import fit_cases
from symgates.fit.identify import Catalogue
from symgates.fit.screening import Screen
from symgates.fit.shapes import Pattern, has_shared_table
from symgates.fit.sources import (
    Numbers,
    UnnamedTable,
    given_in_claims,
    numbers_in_print,
    numbers_of_array,
    numbers_of_node,
)
from symgates.fit.tables import TableFit
from symgates.fit.tnorms import best_of, variants_of
from symgates.model.gate import Model
from symgates.model.pairing import parent_places
from symgates.progress import tracked
from symgates.read.cases import Columns
from symgates.read.datasets import read_dataset
from symgates.read.formats.extensions import is_foreign, shipped, split_node
from symgates.read.gate import read_calculus, read_gate
from symgates.read.sources import keys_of
from symgates.read.tables.claims import Hints
from symgates.read.tables.formats.objects import is_object
from symgates.read.tables.sources import Source, read_source, read_table, source_name
from symgates.render.tables.latex_headers import shown_in_tables

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from symgates.api.gate import TableObject
    from symgates.read.files import FilePath

_MOST_PARAMETERS = 500
_MANY_LINES = 20


def fit_to_table(model: Model, table: Any, hints: Hints) -> FitToTable:
    """The table is read in the gate's words. Failing that, a gate that names no parents takes the table's."""
    _require_few(model)
    name = _name_of(table)
    variants = variants_of(model.keys, model.calculus) if model.calculus.takes_tnorm else [model]
    with at(name):
        if not _is_printed(table):
            numbers = _only(_tables_in(table, hints), name)
        else:
            source = read_source(table)
            try:
                claims = read_table(source, model, hints, shown_in_tables(model))
            except InputError as refusal:
                if (
                    source.format == "csv"
                    and source.text.count("\n") > _MANY_LINES
                    and "." not in source.text
                ):
                    refusal.args = (f"{refusal} If the file has a row for each case, pass it as --cases.",)
                numbers = _in_its_own_words(model, source, hints, refusal)
            else:
                given = given_in_claims(claims, model, hints)
                return FitToTable(best_of([TableFit(own, given) for own in variants]), name, claims.notes)
        return FitToTable(best_of([_fit_over(own, numbers) for own in variants]), name, numbers.notes)


def _in_its_own_words(model: Model, source: Source, hints: Hints, refusal: InputError) -> Numbers:
    """Where the table has names of its own, what is wrong under those says more than that they are unknown."""
    if not has_shared_table(model.keys):
        raise refusal
    try:
        return numbers_in_print(source, hints)
    except UnnamedTable:
        raise refusal from None


def _fit_over(model: Model, numbers: Numbers) -> TableFit:
    """Parents and states meet by name. A gate that names no parents is laid over those of the table."""
    *parents, output = numbers.variables
    if list(numbers.variables) == list(model.variables):
        return TableFit(model, numbers.given)
    if not has_shared_table(model.keys):
        return TableFit(model, numbers.over(model.variables, _places(model, numbers)))
    pattern = Pattern(_levelled(model, output.size))
    if placements := Screen(numbers, keeps_orders=True).placements(pattern):
        return TableFit(*placements[0].laid_over(numbers))
    raise InputError(
        f"over its {len(parents)} parents, {model.name} does not have the {output.size} states of {output.name}. "
        "`identify` lists the gates that do."
    )


def _places(model: Model, numbers: Numbers) -> Sequence[int]:
    """Of the gate's parents in the table."""
    places = parent_places(model.parents, numbers.variables[:-1])
    sizes = None if places is None else [numbers.variables[place].size for place in (*places, -1)]
    if places is not None and sizes == [own.size for own in model.variables]:
        return places
    ours, theirs = (listed(f"{own.name} ({own.size})" for own in side.variables) for side in (model, numbers))
    raise InputError(f"its variables, with the number of their states, are {theirs}, and the gate's {ours}.")


def _levelled(model: Model, levels: int) -> Model:
    """A graded gate of the catalogue takes as many levels as the table has."""
    listing = CATALOGUE.get(model.name)
    if not listing or (listing.levels or 2) == 2:
        return model
    if model.keys["local"] != listing.keys(model.output.size)["local"]:
        return model
    return read_gate({**model.keys, **keys_of(model.name, levels), "calculus": model.keys["calculus"]})


def fit_to_cases(
    model: Model, cases: Any, effect: str | None, counts: str | None, ignore: Sequence[str], hints: Hints
) -> FitToCases:
    if model.calculus.overlaps:
        raise InputError(
            f"cases have no likelihood under {model.calculus.name}. Choose a noisy gate, or fit this one to a table."
        )
    name = str(cases) if isinstance(cases, str | PathLike) else "the cases"
    with at(name):
        columns = Columns(read_dataset(cases, sheet=hints.label), hints.rename, ignore)
        model = _over_columns(model, columns, effect, counts)
        _require_few(model)
        return FitToCases(fit_cases(model, columns.cases(model.variables, counts)), name)


def _over_columns(model: Model, columns: Columns, effect: str | None, counts: str | None) -> Model:
    """With an `effect`, a gate that names no parents takes all other columns. Without, it takes X1, X2, … in full."""
    keys, is_open = dict(model.keys), has_shared_table(model.keys)
    if effect is not None:
        with at("effect"):
            place = columns.named(effect)
        spec, name = keys.get("output"), columns.names[place]
        keys["output"] = {**(spec if isinstance(spec, Mapping) else {}), "name": name}
        if is_open:
            keys.pop("n", None)
            keys["parent"] = [
                {"name": own} for own in columns.others(place, columns.of_counts(counts, [name]))
            ]
    elif is_open and "n" not in keys:
        keys["n"] = max(1, next(k for k in count() if columns.find(f"X{k + 1}") is None))
    # A bootstrap fits the same columns many times.
    return model if keys == model.keys else model.remember(repr(keys), lambda: read_gate(keys))


def identify(
    source: FilePath | TableObject | ArrayLike | Network,
    /,
    *,
    calculus: str | None = None,
    tnorm: str | None = None,
    label: str | int | None = None,
    digits: int | None = None,
    decimal: Literal["point", "comma"] | None = None,
) -> Identification:
    """The catalogue's gates, ranked by how well they fit a table, or each node of a network with several parents.

    The `source` is what `Gate.fit` takes as a table, or what `network` takes. By default the `calculus` is the
    network's, or the one that the table's numbers show. The other options are those of `Gate.check`.

    >>> import symgates
    >>> table = symgates.gate("noisy-or", n=3).evaluate({"q1": 0.6, "q2": 0.2, "q3": 0.1})
    >>> best = identify(table).best
    >>> best.gate.name, best.values
    ('noisy-or', {'q1': 0.6, 'q2': 0.2, 'q3': 0.1})
    """
    name, hints = _name_of(source), Hints(label, digits=digits, decimal=decimal)
    with at(name):
        tables = _tables_in(source, hints)
        catalogue = Catalogue(_chosen(calculus, tnorm) or tables[0].calculus)
        rankings = [catalogue.ranked(numbers) for numbers in tracked(tables, "identifying", 2)]
        if not any(ranking.candidates for ranking in rankings):
            raise InputError("no gate of the catalogue has that many states.")
    return Identification(rankings, name, tables[0].notes)


def _chosen(calculus: str | None, tnorm: str | None) -> Calculus | None:
    keys = {"calculus": calculus or "max-tnorm"} | ({"tnorm": tnorm} if tnorm else {})
    return read_calculus(keys) if calculus or tnorm else None


def _tables_in(source: Any, hints: Hints) -> list[Numbers]:
    if _is_printed(source):
        return [numbers_in_print(read_source(source), hints)]
    if not _is_network(source):
        return [numbers_of_array(source, hints.digits)]
    file, name = split_node(source) if isinstance(source, str | PathLike) else (source, None)
    net = (file if isinstance(file, Network) else network(file)).net
    nodes = (
        [node for node in net.nodes.values() if node.parents[1:] and not node.unread]
        if name is None
        else [net.nodes[net.variable(name).name]]
    )
    for node in (own for own in nodes if own.unread):
        raise InputError(f"{node.name} is {node.unread}, for which symgates has no probabilities.")
    if not nodes:
        raise InputError("it has no node with two parents or more.")
    return [numbers_of_node(net, node, hints.digits) for node in nodes]


def _only(tables: list[Numbers], name: str) -> Numbers:
    if tables[1:]:
        raise InputError(f"it is a network. Name one node, as in {name}:{tables[0].variables[-1].name}.")
    return tables[0]


def _is_network(source: Any) -> bool:
    if isinstance(source, str | PathLike):
        file = split_node(source)[0]
        return "\n" not in file and (
            is_foreign(file) or file.lower().endswith(".toml") or file.casefold() in shipped()
        )
    return isinstance(source, Network) or hasattr(source, "get_cpds") or hasattr(source, "cpt")


def _is_printed(source: Any) -> bool:
    return (isinstance(source, str | PathLike) or is_object(source)) and not _is_network(source)


def _name_of(source: Any) -> str:
    if isinstance(source, str | PathLike):
        return source_name(source)
    return (
        source.name if isinstance(source, Network) else "the network" if _is_network(source) else "the table"
    )


def _require_few(model: Model) -> None:
    if len(model.parameters) > _MOST_PARAMETERS:
        raise LimitError(
            f"the gate has {len(model.parameters):,} parameters, and a fit may have {_MOST_PARAMETERS}."
        )
