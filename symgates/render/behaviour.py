"""Properties and comparisons as text, Markdown and JSON."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from symgates.algebra.printer import Printer, number_text, text_spelling
from symgates.algebra.terms import Term
from symgates.check.comparison import INCOMPARABLE, RELATIONS, Compared, ComparedCell
from symgates.check.properties import Finding, Weight
from symgates.check.verdicts import Judgement
from symgates.decide.procedure import WRONG, Counterexample
from symgates.model.gate import Model
from symgates.render.plain import assumption_texts, markdown_text, one_line
from symgates.render.sheet import print_terms
from symgates.render.templates import fill
from symgates.render.verdicts import judgement_data

_SIGNS = {"<=": "≤", ">=": "≥", "==": "="}
_WIDEST_PADDING = 60
_SHOWN_WITNESSES = 3


def title(model: Model) -> str:
    return f"{one_line(model.name)} ({model.calculus.label})"


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """A line for each row, with its cells in columns."""
    widths = [min(max(map(len, column)), _WIDEST_PADDING) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def render_properties(model: Model, findings: Sequence[Finding], format: str) -> str:
    assumptions = assumption_texts(model.algebra)
    if format == "json":
        records = [
            {"name": it.name, "verdict": it.verdict, "claim": _claim(model, it), "note": it.note or None}
            | {"witness": _witness_data(it.witness, model)}
            for it in findings
        ]
        head = {"name": model.name, "calculus": model.calculus.name, "assumptions": assumptions}
        return fill("behaviour/json.j2", head=head, key="properties", records=records)
    quote = markdown_text if format == "markdown" else one_line
    rows = [[quote(text) for text in (it.name, it.verdict, _reason(model, it))] for it in findings]
    return fill(
        f"behaviour/properties.{format}.j2",
        title=quote(title(model)),
        rows=rows if format == "markdown" else aligned(rows),
        assumptions=assumptions,
    )


def _claim(model: Model, finding: Finding) -> str | None:
    """The claim that the witness breaks, or that is left open."""
    if (claim := finding.claim) is None:
        return None
    return f"{_weight(model, claim.left)} {claim.relation.op} {_weight(model, claim.right)}"


def _reason(model: Model, finding: Finding) -> str:
    claim, found = finding.claim, finding.witness
    if claim is None:
        return finding.note
    left, right = _weight(model, claim.left), _weight(model, claim.right)
    if found is None:
        text = f"no proof or counterexample in time for {left} {_SIGNS[claim.relation.op]} {right}"
    else:
        right = f"{right} = {number_text(found.right)}" if claim.right else right
        text = f"{left} = {number_text(found.left)} {'<' if found.left < found.right else '>'} {right}{_at(found)}"
    return f"{text} ({finding.note})" if finding.note else text


def _weight(model: Model, weight: Weight | None) -> str:
    """`P(Y=0 | 1,1)`, or `max(π(Y≥1 | 1,0), π(Y≥1 | 0,1))`."""
    if weight is None:
        return "1"
    states, places = model.output.states, weight.states
    test = f"≥{states[places[0]]}" if places[0] else f"≤{states[places[-1]]}"
    event = model.output.name + (f"={states[places[0]]}" if len(places) == 1 else test)
    rows = [
        ",".join(it.states[state] for it, state in zip(model.parents, x, strict=True)) for x in weight.rows
    ]
    text = ", ".join(f"{model.calculus.symbol}({event} | {row})" for row in rows)
    return f"{weight.extreme}({text})" if weight.extreme else text


def _at(found: Counterexample) -> str:
    values = ", ".join(f"{name} = {number_text(value)}" for name, value in found.values.items())
    return (f" at {values}" if values else "") + (f" under {found.tnorm}" if values and found.tnorm else "")


def _witness_data(found: Counterexample | None, model: Model) -> Any:
    return judgement_data(Judgement(WRONG, found), model.calculus)["counterexample"]


def render_comparison(compared: Compared, format: str, most: int | None = None) -> str:
    """`most` limits the cells that are listed."""
    models, cells = (compared.first, compared.second), compared.cells[:most]
    taken = [name for model in models for name in model.parameters]
    ours, where = _printed(compared.first, [cell.first for cell in cells], taken)
    theirs, more = _printed(compared.second, [cell.second for cell in cells], [*taken, *dict(where)])
    printer = Printer(text_spelling(compared.algebra.calculus))
    tally = Counter(cell.relation for cell in compared.cells)
    head = {
        "gates": [{"name": model.name, "calculus": model.calculus.name} for model in models],
        "matched": {printer[name]: printer[weight] for name, weight in compared.matched.items()}
        | {one_line(theirs): one_line(ours) for theirs, ours in compared.renamed.items()},
        "assumptions": list(map(printer.relation, compared.algebra.assumptions)),
        "counts": {relation: tally[relation] for relation in RELATIONS},
        "where": where + more,
    }
    if format == "json":
        records = [
            {"given": cell.given, "y": cell.y, "first": a, "second": b, "relation": cell.relation}
            | {side: _witness_data(getattr(cell.standing, side), models[0]) for side in ("less", "greater")}
            | ({"by_tnorm": cell.by_tnorm} if cell.by_tnorm else {})
            for cell, a, b in zip(cells, ours, theirs, strict=True)
        ]
        return fill("behaviour/json.j2", head=head, key="cells", records=records)
    quote, code = (markdown_text, "`{}`".format) if format == "markdown" else (one_line, str)
    variables = [it.name for it in (*models[0].parents, models[0].output)]
    rows = [[*map(quote, [*variables, title(models[0]), "", title(models[1])])]]
    rows += [
        [*map(quote, (*cell.given, cell.y)), code(a), _SIGNS.get(cell.relation, cell.relation), code(b)]
        for cell, a, b in zip(cells, ours, theirs, strict=True)
    ]
    incomparable = [cell for cell in cells if cell.relation == INCOMPARABLE]
    return fill(
        f"behaviour/comparison.{format}.j2",
        **head,
        rows=rows if format == "markdown" else aligned(rows),
        size=len(compared.cells),
        tally=[f"{tally[it]:,} {_SIGNS.get(it, it)}" for it in RELATIONS if tally[it]],
        witnesses=[[*map(quote, _witnesses(models[0], cell))] for cell in incomparable[:_SHOWN_WITNESSES]],
        unexplained=max(0, len(incomparable) - _SHOWN_WITNESSES),
    )


def _printed(model: Model, terms: list[Term], taken: list[str]) -> tuple[list[str], list[tuple[str, str]]]:
    distinct = list(dict.fromkeys(terms))
    texts, where = print_terms(distinct, text_spelling(model.calculus), taken)
    return list(map(dict(zip(distinct, texts, strict=True)).__getitem__, terms)), where


def _witnesses(model: Model, cell: ComparedCell) -> list[str]:
    """The name of an incomparable cell, and the lines that explain it."""
    lines = [f"{model.output.name}={cell.y} given {','.join(cell.given)}:"]
    for sign, found in (("<", cell.standing.less), (">", cell.standing.greater)):
        if found:
            lines.append(f"{number_text(found.left)} {sign} {number_text(found.right)}{_at(found)}")
    if set(cell.by_tnorm.values()) - {INCOMPARABLE}:
        lines.append(", ".join(f"{_SIGNS.get(it, it)} under {name}" for name, it in cell.by_tnorm.items()))
    return lines
