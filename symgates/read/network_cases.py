"""The columns of a data set as observations in a network."""

from collections.abc import Mapping, Sequence
from typing import Any

from symgates.errors import InputError, listed, warn
from symgates.model.network import Net, Question
from symgates.model.variables import NameIndex
from symgates.read.cases import MISSING, Columns
from symgates.read.datasets import DataSet
from symgates.read.tables.spelling import loose


def read_observed(
    net: Net, question: Question, data: DataSet, rename: Mapping[str, str], ignore: Sequence[str]
) -> dict[str, Any]:
    """For each variable that has a column, the place of its state in each case, or `MISSING`."""
    columns, variables = Columns(data, rename, ignore), NameIndex(net.variables, loose)
    places: dict[str, int] = {}
    for place, text in enumerate(columns.names):
        if (found := variables.find(text)) is not None:
            if places.setdefault(name := variables.names[found], place) != place:
                raise InputError(f"two columns stand for {name}. Keep one.")
            if name in question.evidence:
                raise InputError(
                    f"{name} is given, and has a column too. Add --ignore {text}, or leave it out."
                )
    if not places:
        raise InputError(
            f"the cases have the columns {listed(filter(None, columns.names))}, and the network has the variables "
            f"{listed(net.variables)}. Pair them with --rename ITS=OURS."
        )
    if not len(data.numbers):
        raise InputError("there are no cases.")
    if unused := columns.others(*places.values()):
        warn(
            f"the network has no variable for the columns {listed(unused)}, so they are only copied. "
            "Use --rename ITS=OURS for a misspelt one, or --ignore to say that this is meant."
        )
    seen = {name: columns.states(net.variables[name], place) for name, place in places.items()}
    for name in (own.name for own in question.targets if own.name in seen):
        if (seen[name] != MISSING).all():
            warn(f"every case observes {name}, which is asked for. To predict it, add --ignore {name}.")
    return seen
