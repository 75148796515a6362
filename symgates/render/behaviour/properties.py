"""The properties of a gate as a table for a paper."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np

from symgates.algebra.names import Parts, parts
from symgates.algebra.terms import Rational
from symgates.check import properties as named
from symgates.check.properties import Claim, Finding, Weight
from symgates.decide.procedure import PROVED, UNDECIDED, Counterexample
from symgates.model.gate import Model
from symgates.model.symbols import LATENT
from symgates.render.latex.labels import default_label
from symgates.render.latex.sentences import Sentences, in_words
from symgates.render.latex.spelling import BREAK, COMPARISONS, breakable_text, latex_name
from symgates.render.latex.symbols import Symbols
from symgates.render.latex.widths import whole_if_short
from symgates.render.tables.columns import TabularColumn, side_by_side
from symgates.render.tables.entries import latex_assumptions
from symgates.render.tables.floats import Frame, Notes

_WEAK = "whose failure is fully possible"


def render_properties(model: Model, findings: Sequence[Finding], **options: Any) -> Iterator[str]:
    """`options` are those of the frame. A bare table has the verdicts alone."""
    caption = breakable_text(f"Properties of {model.name} ({model.calculus.label})")
    frame = Frame.of(
        f"{caption}, for $n = {len(model.parents)}$.", default_label("tab:properties", model), **options
    )
    wording = _Wording(model)
    if model.calculus.subtracts:  # certainty and plausibility are both the probability
        findings = [finding for finding in findings if finding.kind != named.NO_GAIN_IN_PLAUSIBILITY]
    rows = [(wording.name(own), own.verdict, wording.reason(own)) for own in _gathered(findings)]
    heads = ("Property", "Verdict") if frame.bare else ("Property", "Verdict", "Statement or counterexample")
    columns = [
        TabularColumn.of(head, texts, np.arange(len(rows)), "l", "")
        for head, texts in zip(heads, zip(*rows, strict=True), strict=False)
    ]
    return frame.in_floats(
        [side_by_side(columns, frame.room)],
        Notes(assumptions=latex_assumptions(model), remarks=wording.remarks(findings)),
        cells=[text for row in rows for text in row[: len(heads)]],
    )


def _gathered(findings: Sequence[Finding]) -> Iterator[Finding]:
    """Parents with one verdict on a property share a row, which has the first one's counterexample."""
    rows: dict[object, Finding] = {}
    for finding in findings:
        key = finding.name if finding.verdict == UNDECIDED else (finding.kind, finding.verdict)
        first = rows.setdefault(key, finding._replace(parents=()))
        rows[key] = first._replace(parents=first.parents + finding.parents)
    return iter(rows.values())


class _Wording:
    def __init__(self, model: Model) -> None:
        self._model, self._symbols, self._sentences = model, Symbols(model), Sentences(model.calculus, model)
        self._is_probability = model.calculus.subtracts

    def name(self, finding: Finding) -> str:
        parents = self._parents(finding.parents)
        return {
            named.MONOTONE: f"Monotone increasing in {parents}",
            named.DECREASING: f"Monotone decreasing in {parents}",
            named.NO_GAIN_IN_CERTAINTY: f"No gain in {'probability' if self._is_probability else 'certainty'}",
        }.get(finding.kind, finding.kind.capitalize())

    def reason(self, finding: Finding) -> str:
        claim, found = finding.claim, finding.witness
        if claim is None:
            return self._statement(finding) if finding.verdict == PROVED else self._note(finding)
        if found is None:
            sides = (self._weight(claim.left), self._weight(claim.right))
            return f"It is open whether ${sides[0]} {COMPARISONS[claim.relation.op]} {sides[1]}$."
        instance = self._instance(claim, found)
        if finding.verdict == PROVED:
            return f"{self._statement(finding)} For instance, {instance}."
        return f"{self._setting(finding, claim)}{instance}."

    def remarks(self, findings: Sequence[Finding]) -> list[str]:
        """What the table's symbols mean."""
        remarks, count = [], len(self._model.parents)
        if any(finding.claim for finding in findings):
            remarks.append(
                f"A condition lists the state{'s' * (count > 1)} of {self._parents(range(count))}."
            )
        weak = {name for own in findings if own.witness for name in own.witness.values}
        weak = weak.difference(self._model.parameters)
        remarks += dict.fromkeys(self._weak_parameter(parts(name)) for name in sorted(weak))
        if not self._is_probability:
            high, low = self._events
            remarks.append(
                rf"The plausibility of ${{{high}}}$ is ${{\Pi({high} \mid x)}}$, "
                rf"and its certainty is ${{1 - \Pi({low} \mid x)}}$."
            )
        return [" ".join(remarks)] if remarks else []

    def _weak_parameter(self, name: Parts) -> str:
        letter, latent = latex_name(name.stem), self._symbols.variable(LATENT, "i")
        if name.label:
            start = "With states counted from $0$ and weak cause $i$ in state $x$"
            return f"{start}, ${{{latent} = z}}$ has the possibility ${letter}^{{zx}}_i$."
        return f"With weak cause $i$ present, ${{{latent} = 1}}$ has the possibility ${letter}_i$."

    @cached_property
    def _events(self) -> tuple[str, str]:
        """That the effect is high, and that it is not."""
        output = self._model.output
        if output.size == 2 and output.ascending:
            low, high = (self._symbols.event(output, place) for place in output.ascending)
            return high, low
        name = self._symbols.variable(output.name)
        return rf"{name} \ge y", f"{name} < y"

    def _degree(self, words: str) -> str:
        high, every = self._events[0], "" if self._model.output.size == 2 else " for any $y$"
        return (rf"${{P({high} \mid x)}}$" if self._is_probability else f"{words} of ${{{high}}}$") + every

    def _instance(self, claim: Claim, found: Counterexample) -> str:
        number, is_less = self._sentences.number, found.left < found.right
        left = self._equation(claim.left, found.left)
        if claim.right is None:
            right = ""
        elif claim.right.extreme:
            bound = f"at {'least' if is_less else 'most'} " * (found.right != is_less)  # none passes 1 or 0
            right = f", but {bound}${number(found.right)}$ for each of these causes alone,"
        else:
            other = self._equation(claim.right, found.right)
            right = f" {'is less than' if is_less else 'exceeds'} ${other}$"
        return f"${left}${right}{self._sentences.where(found)}".removesuffix(",")

    def _equation(self, weight: Weight, value: Rational) -> str:
        return whole_if_short(f"{self._weight(weight)} {BREAK}= {self._sentences.number(value)}")

    def _statement(self, finding: Finding) -> str:
        degrees = self._degree("the plausibility or the certainty")
        certainty, plausibility = self._degree("the certainty"), self._degree("the plausibility")
        raising = "Raising it" if len(finding.parents) == 1 else "Raising one of them"
        weak = f"Weak causes, {_WEAK}," if finding.note else "Causes"
        return {
            named.NORMALISED: f"Each row {'sums to' if self._is_probability else 'has the maximum'} 1.",
            named.SYMMETRIC: "Swapping two causes, with any parameters of their own, changes no entry.",
            named.MONOTONE: f"{raising} never lowers {degrees}.",
            named.DECREASING: f"{raising} never raises {degrees}, and can lower it.",
            named.REINFORCING: "Causes together never count for less than the strongest alone, and can count for more.",
            named.NO_GAIN_IN_CERTAINTY: f"Causes together do not exceed the strongest alone in {certainty}.",
            named.NO_GAIN_IN_PLAUSIBILITY: f"{weak} together do not exceed the strongest alone in {plausibility}.",
        }[finding.kind]

    def _note(self, finding: Finding) -> str:
        if finding.kind == named.SYMMETRIC and finding.parents:
            return f"{self._parents(finding.parents)} differ in their number of states."
        return breakable_text(finding.note[0].upper() + finding.note[1:].removesuffix(".") + ".")

    def _setting(self, finding: Finding, claim: Claim) -> str:
        if claim.swapped:
            own = ", and on the right their parameters too" * claim.swaps_parameters
            return f"With the states of {self._parents(claim.swapped)} swapped{own}, "
        if len(finding.parents) > 1:
            return f"It fails for each. For {self._parents(finding.parents[:1])}, "
        if finding.kind == named.REINFORCING:
            return "Causes together can count for less than one alone: "
        return f"For weak causes, {_WEAK}, " * bool(finding.note)

    def _parents(self, places: Sequence[int]) -> str:
        """Four or more members of a group in a row go by the first and the last."""
        parents, texts = self._model.parents, []
        stems = {place: stem for stem, members in self._model.members.items() for place in members}
        for _, run in groupby(enumerate(places), lambda pair: (pair[1] - pair[0], stems.get(pair[1], pair))):
            names = [self._symbols.variable_text(parents[place].name) for _, place in run]
            texts += [f"{names[0]} to {names[-1]}"] if len(names) > 3 else names
        return in_words(texts)

    def _weight(self, weight: Weight | None) -> str:
        """π weighs one state, and Π several."""
        if weight is None:
            return "1"
        model, symbols, places = self._model, self._symbols, weight.states
        sign = "=" if len(places) == 1 else r"\ge" if places[0] else r"\le"
        state = symbols.state(model.output.name, model.output.states[places[0] or places[-1]])
        event = f"{symbols.variable(model.output.name)} {sign} {state}"
        letter = "P" if self._is_probability else r"\pi" if len(places) == 1 else r"\Pi"
        names, comma = [parent.name for parent in model.parents], f", {BREAK}"
        conditions = (comma.join(map(symbols.state, names, model.states_at(x))) for x in weight.rows)
        listed = comma.join(rf"{letter}({event} \mid {condition})" for condition in conditions)
        return rf"\{weight.extreme}({listed})" if weight.extreme else listed
