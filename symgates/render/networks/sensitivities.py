"""Ranked sensitivities as text, Markdown, CSV, JSON and LaTeX."""

from collections.abc import Callable, Iterator, Sequence
from decimal import MIN_EMIN, Context, Decimal
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np

from symgates.algebra.printer import number_text
from symgates.algebra.terms import number
from symgates.model.cells import Cell, Observation, cell_name, meaning
from symgates.networks.domains import as_decimal
from symgates.networks.sensitivity.findings import Finding, Number, Ranking
from symgates.render.behaviour.plain import aligned
from symgates.render.latex.labels import as_label
from symgates.render.latex.spelling import BREAK, latex_name, latex_number
from symgates.render.latex.symbols import Symbols, breakable_math
from symgates.render.networks.queries import Reply, float_latex, float_text
from symgates.render.tables.columns import TabularColumn, side_by_side
from symgates.render.tables.floats import Frame, Notes
from symgates.render.templates import fill
from symgates.render.texts import csv_text, markdown_text, one_line

_TEXT_DIGITS, _LATEX_DIGITS = 6, 4
_NO_SCALING = "It is 1, so scaling the rest of its row in proportion is undefined."
_ONLY_ONE = "It is the only 1 in its row, which needs one."
_TIED = "It cannot change alone and leave its rows normalised, or a weight has a kink here."
_KINK = "The answer has a kink or a jump at this value."


def shown(ranking: Ranking, top: int) -> list[Finding]:
    """The first that matter, but for those that only repeat another."""
    return list(islice((own for own in ranking.leading() if not own.weight.repeats), top))


def name_of(ranking: Ranking, finding: Finding) -> str:
    where = finding.weight.where
    if isinstance(where, Cell):
        return cell_name(ranking.weights.net, where)
    return ".".join(filter(None, ranking.weights.parameters.label(where)))


def heading(ranking: Ranking, text: Callable[[str], str] | None = None, comma: str = ", ") -> tuple[str, str]:
    """The answer's name, and the evidence if that only calls it e."""
    reply = Reply(ranking.weights.net, ranking.question, ranking.joint, [number(0)])
    (head,), evidence = reply.headings(text, comma)
    return head, evidence


def note_on(ranking: Ranking, finding: Finding) -> str:
    if finding.weight.is_free:
        return _KINK if finding.derivative is None else ""
    if not isinstance(finding.weight.where, Cell):
        return _TIED
    return _ONLY_ONE if ranking.weights.net.calculus.overlaps else _NO_SCALING


def fields_of(ranking: Ranking, finding: Finding, value: Callable[[Any], Any]) -> dict[str, Any]:
    """A finding as JSON has it. `value` converts its numbers."""
    net, (weight, derivative, span) = ranking.weights.net, finding
    fields: dict[str, Any] = {"name": name_of(ranking, finding), "value": value(weight.value)}
    fields["derivative"] = None if derivative is None else value(derivative)
    if span is not None:
        fields |= {"range": (value(span.low), value(span.high)), "closed": (span.has_low, span.has_high)}
    if weight.where.node is not None:
        fields["node"] = weight.where.node
    if isinstance(cell := weight.where, Cell):
        event, given = map(_states, meaning(net, cell))
        if cell.latent is not None:
            fields["latent"] = next(iter(event)).rpartition(".")[2]
        fields |= {"state": event if cell.node is None else next(iter(event.values())), "given": given}
    return fields | ({"note": note} if (note := note_on(ranking, finding)) else {})


def _states(observations: Sequence[Observation]) -> dict[str, str]:
    return {variable.name: variable.states[place] for variable, place in observations}


def render_json(ranking: Ranking) -> str:
    def value(own: Number) -> object:
        return number_text(own) if ranking.exact and not isinstance(own, Decimal) else float(own)

    head = {
        "query": heading(ranking)[0],
        "calculus": ranking.weights.net.calculus.name,
        "value": value(ranking.value),
    }
    records = [fields_of(ranking, finding, value) for finding in ranking]
    return fill("records.json.j2", head=head, key="sensitivities", records=records)


def render_plain(ranking: Ranking, format: str, top: int, all: bool = False, bare: bool = False) -> str:
    all = all or format == "csv"
    findings = list(ranking) if all else shown(ranking, top)
    quote = {"markdown": markdown_text, "csv": csv_text}.get(format, one_line)
    text = _speller(ranking, 12 if format == "csv" else _TEXT_DIGITS, number_text, str)
    rows = [["name", "value", *_effects(ranking)]]
    rows += [
        [quote(name_of(ranking, own)), *_cells(own, text, "" if format == "csv" else "undefined")]
        for own in findings
    ]
    if format == "csv":
        rows = [[name, *(f'"{cell}"' if "," in cell else cell for cell in cells)] for name, *cells in rows]
        return fill("behaviour/plot.csv.j2", rows=rows)
    head, evidence = heading(ranking)
    return fill(
        f"network/sensitivity.{format}.j2",
        heading=quote(head),
        value=_speller(ranking, 12, number_text, str)(ranking.value),
        evidence=quote(evidence),
        rows=rows if format == "markdown" else aligned(rows, widest=100),
        remarks=[] if bare else _remarks(ranking, findings, "" if all else " Add --all to list them."),
    )


def render_latex(ranking: Ranking, top: int, all: bool = False, **options: Any) -> Iterator[str]:
    net, findings = ranking.weights.net, list(ranking) if all else shown(ranking, top)
    head, evidence = heading(ranking, breakable_math, f", {BREAK}")
    text = _speller(ranking, _LATEX_DIGITS, latex_number, float_latex)
    caption = f"Sensitivity of ${head} {BREAK}= {text(ranking.value)}$."
    frame = Frame.of(caption, as_label("tab:sensitivity", net.name), **options)
    rows = [[_latex_name(ranking, own), *_cells(own, text, r"\text{undefined}")] for own in findings]
    rows = rows or [[r"\text{none}", *[r"\text{--}"] * (1 + len(_effects(ranking)))]]
    heads = ["Parameter", "Value", *map(str.capitalize, _effects(ranking))]
    columns = [
        TabularColumn.of(own, texts, np.arange(len(rows)), "r" if place else "l", "$")
        for place, (own, texts) in enumerate(zip(heads, zip(*rows, strict=True), strict=True))
    ]
    where = [f"e = ({evidence})"] * bool(evidence)
    notes = Notes(lambda: where, remarks=[] if frame.bare else _remarks(ranking, findings, ""))
    return frame.in_floats([side_by_side(columns, frame.room)], notes, [cell for row in rows for cell in row])


def _latex_name(ranking: Ranking, finding: Finding) -> str:
    net, where, symbols = ranking.weights.net, finding.weight.where, Symbols()
    if not isinstance(where, Cell):
        node, name = ranking.weights.parameters.label(where)
        symbol = net.latex.get(name) or latex_name(name)
        return symbol if node is None else rf"{symbol} \text{{ of }} {symbols.variable(node)}"
    sides = [[symbols.event(*own) for own in side] for side in meaning(net, where)]
    if where.node is not None and where.latent is not None:
        ((latent, state),), _ = meaning(net, where)
        own = latex_name(latent.name.rpartition(".")[2])
        sides[0] = [f"{symbols.variable(where.node)}.{own} = {latent.states[state]}"]
    inside = rf" \mid {BREAK}".join(f", {BREAK}".join(side) for side in sides if side)
    return f"{latex_name(net.calculus.symbol)}({inside})"


def _effects(ranking: Ranking) -> list[str]:
    return ["unchanged over", "derivative"] if ranking.weights.net.calculus.overlaps else ["derivative"]


def _cells(finding: Finding, text: Callable[[Number], str], undefined: str) -> list[str]:
    weight, derivative, span = finding
    ranges = [f"{'(['[span.has_low]}{text(span.low)}, {text(span.high)}{')]'[span.has_high]}"] if span else []
    return [text(weight.value), *ranges, undefined if derivative is None else text(derivative)]


def _speller(
    ranking: Ranking, digits: int, exact: Callable[[Any], str], rounded: Callable[[str], str]
) -> Callable[[Number], str]:
    def text(value: Number) -> str:
        if ranking.exact and isinstance(value, int | Fraction):
            return exact(value)
        return rounded(float_text(Context(digits, Emin=MIN_EMIN).normalize(as_decimal(value))))

    return text


def _remarks(ranking: Ranking, findings: Sequence[Finding], mend: str) -> list[str]:
    """How to read the table, and what it leaves out."""
    (total, count), is_max = ranking.weights.counts, ranking.weights.net.calculus.overlaps
    still = (
        "No small change to one parameter or entry changes the answer."
        if is_max
        else "No derivative differs from 0."
    )
    remarks = [] if findings else [still]
    if is_max:
        remarks.append("Each moves on its own. The nearer it is to changing the answer, the higher it ranks.")
    else:
        remarks.append("As an entry changes, the rest of its row is scaled in proportion.")
    if count:
        entries = f"the {count:,} entries that are" if count > 1 else "the one entry that is"
        remarks.append(
            f"A row needs a 1, which fixes {entries} the only 1 in a row."
            if is_max
            else f"That scaling is undefined for {entries} 1."
        )
    if 0 < len(findings) < total:
        less = "matter less" if is_max else "have smaller derivatives or none"
        remarks.append(
            f"These are {len(findings):,} of {total:,}. The others {less}, or mirror one of these.{mend}"
        )
    return remarks
