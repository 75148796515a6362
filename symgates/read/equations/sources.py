"""Whether a file that has no table to check has equations."""

from collections.abc import Sequence
from functools import partial

from symgates.errors import InputError, brief, listed, warn
from symgates.model.gate import Model
from symgates.read.equations.names.outcomes import StateError
from symgates.read.equations.paper import Paper, Stated
from symgates.read.equations.states import enlarged
from symgates.read.tables.claims import Hints
from symgates.read.tables.selection import NoTableError
from symgates.read.tables.sources import Source

_FURTHER = 8  # parents that are added in search of a state
_TABLE_OPTIONS = ("across", "digits", "decimal")


def read_equations(source: Source, model: Model, hints: Hints, refusal: InputError) -> Stated:
    """`refusal` is why no table was read. It stands unless the text has the equation that is asked for."""
    is_guessed = not source.is_named and source.format in ("csv", "text")
    if not is_guessed and not isinstance(refusal, NoTableError):
        raise refusal
    tables = refusal.labels if isinstance(refusal, NoTableError) else []
    paper = partial(Paper, source, hints=hints)
    if hints.label is not None:
        _require_label(str(hints.label), paper(model), tables, refusal)
    elif tables or is_guessed:
        try:
            has_equations = paper(model).has_equations(is_inline_too=not tables)
        except InputError:
            has_equations = False
        if not has_equations:
            raise refusal
        if tables:
            warn(f"not checked: the tables {listed(tables, 30)}. Choose one with --label.")
    for option in _TABLE_OPTIONS:
        if getattr(hints, option) is not None:
            raise InputError(f"--{option} applies to a table, and this is an equation. Leave it out.")
    try:
        return paper(model).stated()
    except StateError:  # which a gate such as an adder may have at a larger n
        return paper(enlarged(model, _FURTHER)).stated()


def _require_label(label: str, paper: Paper, tables: Sequence[str], refusal: InputError) -> None:
    labels = list(dict.fromkeys(own for display in paper.displays for own in display.all_labels))
    if label in labels:
        return
    if tables and not labels:
        raise refusal
    kinds = {"tables": tables, "equations": labels}
    found = [f"The {kind} are {listed(own, 30)}." for kind, own in kinds.items() if own]
    raise InputError(f'unknown label "{brief(label)}". {" ".join(found) or "The file has no labels."}')
