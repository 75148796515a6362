"""What `Network.query` returns for many cases."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np

from symgates.api.answers import place_of
from symgates.api.arguments import Given, State
from symgates.api.peers import peer
from symgates.errors import at, listed, warn
from symgates.model.network import Question
from symgates.networks.cases import answer_cases
from symgates.networks.inference import Inference
from symgates.read.datasets import read_dataset
from symgates.read.network_cases import read_observed
from symgates.render.networks import cases as rendering
from symgates.render.output import Result


@dataclass(frozen=True, repr=False, eq=False)
class Answers(Result):
    """`answers["yes"]` is an array with that state's weight in each case, and `values` has a column for each state.

    It renders as CSV or JSON. A case that the network makes impossible has no posterior, and gets NaN.
    """

    replies: rendering.Replies
    frame: Any = None  # the DataFrame that held the cases
    formats = ("csv", "json")
    options = ()

    @cached_property
    def values(self) -> Any:
        """An array of floats with a row for each case. If the query is `exact`, it holds Fractions."""
        rows, is_possible, places = self.replies.weights
        values = np.frompyfunc(Fraction, 1, 1)(rows) if self.replies.exact else rows.astype(float)
        values[~is_possible] = np.nan
        return values[places]

    @property
    def impossible(self) -> list[Any]:
        """The rows without an answer: their numbers in the file, or their labels in the DataFrame."""
        _, is_possible, places = self.replies.weights
        return list(np.asarray(self.replies.data.numbers)[~is_possible[places]].tolist())

    def __len__(self) -> int:
        return len(self.replies.weights.places)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """The entries of each case, by the names that they have in one answer."""
        keys = self.replies.reply.keys
        return (dict(zip(keys, row, strict=True)) for row in self.values.tolist())

    def __getitem__(self, states: State | Given) -> Any:
        return self.values[:, place_of(self.replies.question, states, "`values`")]

    def to_pandas(self) -> Any:
        """The cases' own columns, and then one for each state."""
        pandas = peer("pandas")
        frame, columns = self.frame, self.replies.data.columns
        if frame is None:
            cells = [np.array([text or None for text in own.labels], object)[own.places] for own in columns]
            frame = pandas.DataFrame(np.array(cells).T, columns=[own.name for own in columns])
        answers = pandas.DataFrame(self.values, frame.index, self.replies.reply.headings()[0])
        return pandas.concat([frame, answers], axis=1)

    def _render(self, format: str, **options: Any) -> Iterator[str]:
        return (rendering.render_json if format == "json" else rendering.render_csv)(self.replies)

    def __repr__(self) -> str:
        return f"<Answers for {len(self):,} cases: {listed(self.replies.reply.headings()[0])}>"


def query_cases(
    inference: Inference,
    question: Question,
    cases: object,
    rename: Mapping[str, str],
    ignore: Sequence[str],
    sheet: str | int | None,
    joint: bool,
    exact: bool,
) -> Answers:
    with at(str(cases) if isinstance(cases, str | PathLike) else "cases"):
        data = read_dataset(cases, keeps_blanks=True, sheet=sheet)
        seen = read_observed(inference.net, question, data, rename, ignore)
    weights = answer_cases(inference, question, seen, joint, exact)
    replies = rendering.Replies(inference.net, question, joint, exact, data, weights)
    answers = Answers(replies, cases.copy() if hasattr(cases, "iloc") and hasattr(cases, "copy") else None)
    if rows := answers.impossible:
        which = f"the {len(rows):,} rows {listed(rows)} have" if rows[1:] else f"row {listed(rows)} has"
        warn(f"{which} no answer, since the network makes that evidence impossible.")
    return answers
