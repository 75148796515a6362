"""What `Network.sensitivity` returns."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

from symgates.algebra.names import canonical
from symgates.errors import unknown
from symgates.networks.sensitivity.findings import Number, Ranking
from symgates.render.networks import sensitivities
from symgates.render.output import FLOAT_OPTIONS
from symgates.render.pictures import Pictured

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Sensitivity:
    """How the answer depends on one parameter or entry. Where `derivative` is None, the `note` says why.

    Under max the answer is unchanged over the `range`, whose ends belong to it where they are `closed`.
    An entry has its `node`, its `state` and what it is `given`, and a local weight of a gate also its `latent`.
    """

    name: str
    value: float | Fraction
    derivative: float | Fraction | None
    range: tuple[float | Fraction, float | Fraction] | None = None
    closed: tuple[bool, bool] | None = None
    node: str | None = None
    latent: str | None = None
    state: str | Mapping[str, str] | None = None
    given: Mapping[str, str] | None = None
    note: str = ""


@dataclass(frozen=True, repr=False, eq=False)
class Sensitivities(Pictured):
    """Iterating gives each `Sensitivity`, the largest first. `result[0]` and `result["q1"]` pick one.

    Text, Markdown, LaTeX and the tornado plot show the `top` ones, unless `all=True`. JSON and CSV have them all.
    """

    ranking: Ranking
    top: int
    formats = ("text", "latex", "markdown", "csv", "json")
    options = ("all", *FLOAT_OPTIONS)
    bare_formats = ("text", "latex", "markdown")

    @property
    def value(self) -> float | Fraction:
        """The answer itself."""
        return self._number(self.ranking.value)

    def _number(self, value: Number) -> float | Fraction:
        return Fraction(value) if self.ranking.exact and not isinstance(value, Decimal) else float(value)

    def __iter__(self) -> Iterator[Sensitivity]:
        return (
            Sensitivity(**sensitivities.fields_of(self.ranking, own, self._number)) for own in self.ranking
        )

    def __len__(self) -> int:
        return self.ranking.weights.counts[0]

    @cached_property
    def _all(self) -> dict[str | int, Sensitivity]:
        return {key: own for place, own in enumerate(self) for key in (place, own.name)}

    def __getitem__(self, key: str | int) -> Sensitivity:
        if isinstance(key, int):
            return self._all[range(len(self))[key]]
        if found := self._all.get(key) or self._all.get(canonical(str(key))):
            return found
        raise unknown("parameter or entry", key, [name for name in self._all if isinstance(name, str)])

    def figure(self) -> Figure:
        """The tornado plot as a matplotlib Figure, to adjust before saving."""
        from symgates.render.networks import tornado

        return tornado.figure(self.ranking, self.top)

    def _render(self, format: str, **options: Any) -> str | Iterator[str]:
        if format == "json":
            return sensitivities.render_json(self.ranking)
        if format == "latex":
            return sensitivities.render_latex(self.ranking, self.top, **options)
        return sensitivities.render_plain(self.ranking, format, self.top, **options)

    def _repr_markdown_(self) -> str:
        return self.render("markdown")
