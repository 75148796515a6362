"""The answers for many cases, beside the columns that they came from."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from symgates.algebra.printer import number_text
from symgates.model.network import Net, Question
from symgates.networks.cases import Weights
from symgates.networks.inference import to_digits
from symgates.networks.rounding import DIGITS
from symgates.read.datasets import DataSet
from symgates.render.networks.queries import Reply, float_text
from symgates.render.templates import lines, pieces
from symgates.render.texts import csv_text

_ROWS = 2**14  # in one piece of text
_SIGNED = re.compile(r"[-+][0-9]*[.,]?[0-9]+([eE][-+]?[0-9]+)?")


@dataclass(frozen=True)
class Replies:
    net: Net
    question: Question
    joint: bool
    exact: bool
    data: DataSet
    weights: Weights

    @property
    def reply(self) -> Reply:
        """One without weights, which names the entries. In a joint weight, e is what the case observes."""
        given = (*self.question.given, *["e"] * self.joint)
        return Reply(self.net, replace(self.question, given=given), self.joint, ())

    def texts(self) -> Any:
        """For each distinct case, its weights as `query` prints them, or blanks if it is impossible."""

        @cache
        def text(value: Any) -> str:
            if isinstance(value, float):
                return f"{value:.{DIGITS}g}"
            return number_text(value) if self.exact else float_text(to_digits(value))

        texts = np.frompyfunc(text, 1, 1)(self.weights.rows)
        texts[~self.weights.is_possible] = ""
        return texts


def render_csv(replies: Replies) -> Iterator[str]:
    data, places, texts = replies.data, replies.weights.places, replies.texts()
    names = [*(column.name for column in data.columns), *replies.reply.headings()[0]]
    yield ",".join(map(csv_text, names)) + "\n"
    columns = [(np.array(list(map(_cell, own.labels)), object), own.places) for own in data.columns]
    columns += [(own, places) for own in texts.T]
    for start in range(0, len(places), _ROWS):
        yield lines([cells[own[start : start + _ROWS]].tolist() for cells, own in columns], ",") + "\n"


def _cell(text: str) -> str:
    """A number with a sign is no formula, and stays a number."""
    return (f'"{text}"' if "," in text else text) if _SIGNED.fullmatch(text) else csv_text(text)


def render_json(replies: Replies) -> Iterator[str]:
    """Numbers are text, as in the JSON of one query."""
    keys, texts, columns = replies.reply.keys, replies.texts().tolist(), replies.data.columns
    records = [
        {
            "case": {own.name: own.labels[own.places[case]] or None for own in columns},
            "entries": dict(zip(keys, texts[place], strict=True)) if texts[place][0] else None,
        }
        for case, place in enumerate(replies.weights.places.tolist())
    ]
    head = {"network": replies.net.name, "calculus": replies.net.calculus.name}
    return pieces("records.json.j2", head=head, key="cases", records=records)
