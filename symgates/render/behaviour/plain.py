"""Properties and comparisons as text, Markdown and JSON."""

from collections import Counter
from collections.abc import Sequence

from symgates.algebra.printer import Printer, number_text, text_spelling
from symgates.check.comparison import INCOMPARABLE, RELATIONS, ComparedCell, ComparedGates
from symgates.check.properties import Claim, Finding, Weight, telling
from symgates.decide.points import point_text
from symgates.decide.procedure import Counterexample
from symgates.model.gate import Model
from symgates.render.templates import fill
from symgates.render.texts import assumption_texts, markdown_text, one_line
from symgates.render.verdicts import texts_of, witness_data

_SIGNS = {"<=": "≤", ">=": "≥", "==": "="}
_WIDEST_PADDING = 60
_SHOWN_WITNESSES = 3


def title(model: Model) -> str:
    return f"{one_line(model.name)} ({model.calculus.label})"


def aligned(rows: Sequence[Sequence[str]], widest: int = _WIDEST_PADDING) -> list[str]:
    """A line for each row, with its cells in columns."""
    widths = [min(max(map(len, column)), widest) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def render_properties(model: Model, findings: Sequence[Finding], format: str, bare: bool = False) -> str:
    assumptions = assumption_texts(model.algebra)
    if format == "json":
        records = [
            {"name": name, "verdict": verdict, "claim": claim and _claim(model, claim), "note": note or None}
            | {"witness": witness_data(witness)}
            for name, verdict, claim, witness, note, _ in findings
        ]
        head = {"name": model.name, "calculus": model.calculus.name, "assumptions": assumptions}
        return fill("records.json.j2", head=head, key="properties", records=records)
    quote = markdown_text if format == "markdown" else one_line
    reasons = {own.name: [] if bare else [_reason(model, own)] for own in findings}
    rows = [list(map(quote, (own.name, own.verdict, *reasons[own.name]))) for own in telling(findings)]
    return fill(
        f"behaviour/properties.{format}.j2",
        title=quote(title(model)),
        bare=bare,
        rows=rows if format == "markdown" else aligned(rows),
        assumptions=assumptions,
    )


def _claim(model: Model, claim: Claim) -> str:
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
    text = ", ".join(
        f"{model.calculus.symbol}({event} | {','.join(model.states_at(x))})" for x in weight.rows
    )
    return f"{weight.extreme}({text})" if weight.extreme else text


def _at(found: Counterexample) -> str:
    under = f" under {found.tnorm}" if found.tnorm else ""
    return f" at {point_text(found.values)}{under}" if found.values else ""


def _sign(relation: str) -> str:
    return _SIGNS.get(relation, relation)


def render_comparison(compared: ComparedGates, format: str, most: int | None = None) -> str:
    """`most` limits the cells that are listed."""
    models, cells = (compared.first, compared.second), compared.cells[:most]
    taken = [name for model in models for name in model.parameters]
    first, second = (text_spelling(model.calculus) for model in models)
    ours, where = texts_of([cell.first for cell in cells], first, taken)
    theirs, more = texts_of([cell.second for cell in cells], second, [*taken, *dict(where)])
    texts = [(cell, ours[cell.first], theirs[cell.second]) for cell in cells]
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
            | {"less": witness_data(cell.standing.less), "greater": witness_data(cell.standing.greater)}
            | ({"by_tnorm": cell.by_tnorm} if cell.by_tnorm else {})
            for cell, a, b in texts
        ]
        return fill("records.json.j2", head=head, key="cells", records=records)
    quote, code = (markdown_text, "`{}`".format) if format == "markdown" else (one_line, str)
    variables = [variable.name for variable in models[0].variables]
    rows = [[*map(quote, [*variables, title(models[0]), "", title(models[1])])]]
    for cell, a, b in texts:
        rows.append([*map(quote, (*cell.given, cell.y)), code(a), _sign(cell.relation), code(b)])
    incomparable = [cell for cell in cells if cell.relation == INCOMPARABLE]
    return fill(
        f"behaviour/comparison.{format}.j2",
        **head,
        rows=rows if format == "markdown" else aligned(rows),
        size=len(compared.cells),
        tally=[f"{tally[relation]:,} {_sign(relation)}" for relation in RELATIONS if tally[relation]],
        witnesses=[[*map(quote, _witnesses(models[0], cell))] for cell in incomparable[:_SHOWN_WITNESSES]],
        unexplained=max(0, len(incomparable) - _SHOWN_WITNESSES),
    )


def _witnesses(model: Model, cell: ComparedCell) -> list[str]:
    """The name of an incomparable cell, and the lines that explain it."""
    lines = [f"{model.output.name}={cell.y} given {','.join(cell.given)}:"]
    for sign, found in (("<", cell.standing.less), (">", cell.standing.greater)):
        if found:
            lines.append(f"{number_text(found.left)} {sign} {number_text(found.right)}{_at(found)}")
    if set(cell.by_tnorm.values()) - {INCOMPARABLE}:
        lines.append(", ".join(f"{_sign(relation)} under {name}" for name, relation in cell.by_tnorm.items()))
    return lines
