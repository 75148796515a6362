"""The leading sensitivities as a tornado plot, or under max as the ranges that leave the answer unchanged."""

from collections.abc import Sequence
from fractions import Fraction
from textwrap import fill as wrap
from typing import TYPE_CHECKING

from symgates.networks.sensitivity.findings import Finding, Ranking, answer_at
from symgates.networks.sensitivity.weights import Weight
from symgates.render.networks.sensitivities import heading, name_of, shown
from symgates.render.pictures import canvas
from symgates.render.texts import one_line

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

STEP = Fraction(1, 10)
_LOWER, _HIGHER = "#9ecae1", "#08519c"  # they differ in grey too
_NAME = 48  # characters on a line


def figure(ranking: Ranking, top: int) -> "Figure":
    findings = shown(ranking, top)
    names = {own: wrap(one_line(name_of(ranking, own)), _NAME, max_lines=3) for own in findings}
    lines = max((name.count("\n") for name in names.values()), default=0)
    with canvas(7.5, 1.7 + (0.26 + 0.1 * lines) * len(findings)) as picture:
        axes = picture.subplots()
        draw = _ranges if ranking.weights.net.calculus.overlaps else _swings
        findings = draw(axes, ranking, findings)
        axes.set_yticks(range(len(findings)), [names[own] for own in findings], fontsize="small")
        axes.set_ylim(max(len(findings), 1) - 0.4, -0.6)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="x", alpha=0.3)
        axes.set_axisbelow(True)
        picture.suptitle(wrap(f"{heading(ranking)[0]} = {float(ranking.value):.4g}", 80), fontsize="medium")
        if findings:
            picture.legend(loc="outside lower center", ncols=2, frameon=False)
    return picture


def _swings(axes: "Axes", ranking: Ranking, findings: Sequence[Finding]) -> list[Finding]:
    """Each bar ends at the answer of a query with the changed value. The widest comes first."""
    value = float(ranking.value)
    ends = {own: [_swing(ranking, own.weight, step) for step in (-STEP, STEP)] for own in findings}
    order = sorted(findings, key=lambda own: -abs(ends[own][0][1] - ends[own][1][1]))
    for side, (word, colour) in enumerate([("lower", _LOWER), ("higher", _HIGHER)]):
        widths = [ends[own][side][1] - value for own in order]
        bars = axes.barh(
            range(len(order)), widths, 0.7, value, color=colour, label=f"{word} by up to {float(STEP)}"
        )
        texts = [
            f"{float(ends[own][side][0]):.3g}" * bool(width) for own, width in zip(order, widths, strict=True)
        ]
        axes.bar_label(bars, texts, padding=3, fontsize="x-small")
    axes.axvline(value, color="black", linewidth=0.8)
    axes.use_sticky_edges = False
    axes.margins(x=0.15)
    axes.set_xlabel("the answer, with the changed value beside each bar")
    return order


def _swing(ranking: Ranking, weight: Weight, step: Fraction) -> tuple[Fraction, float]:
    """A value that lies `step` away, or less where the network allows no more, and the answer there."""
    step = min(max(weight.value + step, Fraction(0)), Fraction(1)) - weight.value
    for value in (weight.value + step / 2**halvings for halvings in range(12)):
        if (answer := answer_at(ranking.weights, ranking.question, ranking.joint, weight, value)) is not None:
            return value, float(answer)
    return Fraction(weight.value), float(ranking.value)


def _ranges(axes: "Axes", ranking: Ranking, findings: Sequence[Finding]) -> list[Finding]:
    spans = [(float(own.range.low), float(own.range.high)) for own in findings if own.range]
    widths, lows = [high - low for low, high in spans], [low for low, _ in spans]
    axes.barh(range(len(spans)), widths, 0.7, lows, color=_LOWER, label="the answer is unchanged")
    axes.plot(
        [float(own.weight.value) for own in findings],
        range(len(findings)),
        "o",
        color=_HIGHER,
        label="its value",
    )
    axes.set(xlim=(-0.02, 1.02), xlabel="degree")
    return list(findings)
