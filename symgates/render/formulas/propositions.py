"""A formula as a paper has it: a proposition with numbered equations, and its proof."""

import itertools
from collections.abc import Collection, Sequence
from typing import Any

from symgates.algebra.terms import parameter
from symgates.formulas.findings import Finding
from symgates.formulas.laws import LOGIC, Step, laws_of, length
from symgates.model.equations import Equation
from symgates.render.formulas.findings import parts_of
from symgates.render.formulas.languages import Latex, Markdown, Notebook
from symgates.render.latex.labels import checked_label
from symgates.render.latex.sentences import in_clauses, in_words
from symgates.render.latex.spelling import finished
from symgates.render.mathematics.displays import Display, chain, equation, stated
from symgates.render.mathematics.letters import Letters
from symgates.render.mathematics.shapes import relation
from symgates.render.templates import fill

_SHORT = 10  # the length up to which the complement of a formula gets an equation of its own

_Chain = tuple[Equation, Sequence[Step]]


def render_proposition(found: Finding, format: str, standalone: bool = False, **options: Any) -> str:
    text = proposition(found, format, **options)
    return finished(text, standalone) if format == "latex" else text


def proposition(
    found: Finding,
    format: str,
    proof: bool = True,
    induction: bool = False,
    label: str | None = None,
    width: float | None = None,
    bare: bool = False,
    with_tables: bool = True,
    known: Collection[str] = (),
    letters: Letters | None = None,
) -> str:
    """In LaTeX or Markdown. Without `with_tables`, the text around has given the local tables and the assumptions.

    It has also stated the `known` conventions, and defined the `letters`.
    With a `label`, the equations share one number, and each has a letter and a label of its own.
    """
    found, is_cumulative = found.cumulative or found, found.cumulative is not None
    model, numbers = found.model, itertools.count(1)
    language = Latex(model) if format == "latex" else Markdown(model)
    left_out, letters = None if bare else _left_out(found), {} if letters is None else letters
    complement = found.complement if left_out is None else left_out
    parts = parts_of(found, language, proof and not bare, induction and not bare)
    label = None if bare or label is None else checked_label(label)

    def shown(equations: Sequence[Equation]) -> list[Display]:
        equations = [own for own in equations if own.states != (left_out,)]
        stops = [""] * len(equations) if bare else [*"," * (len(equations) - 1), "."]
        return [
            equation(
                model,
                own,
                label=label and f"{label}-{next(numbers)}",
                numbered=not bare,
                width=width,
                stop=stop,
                letters=None if bare else letters,
            )
            for own, stop in zip(equations, stops, strict=False)
        ]

    pairs = zip(found.equations, found.chains if parts["proof"] else (), strict=False)
    proved = [(own, steps) for own, steps in pairs if own.states != (complement,)]
    kinds = _examples(proved, has_definition=not with_tables)
    displays = {
        "formulas": shown(found.equations),
        "restated": shown(found.restated),
        "chains": [chain(model, own, steps, width=width, letters=letters) for own, steps in kinds],
    }
    defined = "conventions" if format == "latex" else "markdown_conventions"
    clauses = [clause for each in displays.values() for own in each for clause in getattr(own, defined)]
    return fill(
        "formula/paper.j2",
        **parts,
        laws=laws_of([step for _, steps in kinds if steps[1:] for step in steps]),
        **{name: [getattr(own, format) for own in each] for name, each in displays.items()},
        conventions=[clause for clause in dict.fromkeys(clauses) if clause not in known],
        rows=_rows(found, language) if with_tables else [],
        complement=complement is not None,
        alike=sum(len(own.states or model.y_values) for own, _ in proved if own not in dict(kinds)),
        unstated=left_out is not None
        and f"{language.weight(left_out)} = 1 - {language.weight(1 - left_out)}",
        in_words=in_words,
        in_clauses=in_clauses,
        label=label,
        bare=bare,
        with_tables=with_tables,
        is_cumulative=is_cumulative,
        layout=f"formula/{format}.j2",
    )


def _left_out(found: Finding) -> int | None:
    """Of two probabilities, a long one needs no equation of its own."""
    place = found.complement or 0
    return place if found.is_pair and length(found.equations[place].tree) > _SHORT else None


def _examples(proved: Sequence[_Chain], has_definition: bool) -> list[_Chain]:
    """A chain is left out if a longer one has all its laws. One that restates f need not state it once more."""
    shown: list[_Chain] = []
    for own in sorted(proved, key=lambda own: -length(own[0].tree)):
        if not any({*laws_of(own[1])} <= {*laws_of(steps), LOGIC} for _, steps in shown):
            shown.append(own)
    return [
        (own, steps[1:] if (place or has_definition) and steps[2:] and steps[1].law == LOGIC else steps)
        for place, (own, steps) in enumerate(own for own in proved if own in shown)
    ]


def _rows(found: Finding, language: Latex) -> list[str]:
    """A clause for the local table of each kind of cause, and for each leak."""
    lexicon, index, inline, clauses = language.lexicon, parameter("i"), language.inline, []
    for segment, (parent, rows, *_) in found.tables.items():
        group = "" if segment.name == "ζ" else segment.name
        cause, state = (
            lexicon(lexicon.latent(index, group).args[0]),
            lexicon(lexicon.state(index, group).args[0]),
        )
        cases = [
            f"{inline(f'({language(row)})')} if {inline(f'{state} = {lexicon.symbols.state(parent.name, name)}')}"
            for name, row in zip(parent.states, rows, strict=True)
        ]
        among = f" for {inline(lexicon(relation(index, 'in', lexicon.group(group))))}" if group else ""
        clauses.append(f"{inline(cause)}{among} has {in_words(cases)}")
    for place, leak in enumerate(found.model.latents if clauses else ()):
        if leak.is_leak:
            name = lexicon(lexicon.fixed_latent(place).args[0])
            clauses.append(f"{inline(name)} has {inline(f'({language(leak.rows[0])})')}")
    return clauses


def notebook_finding(found: Finding) -> str | None:
    language, shown = Notebook(found.model), found.cumulative or found
    statements = [stated(own, language.lexicon, "") for own in (*shown.equations, *shown.restated)]
    lines = [
        f"{own.left} = {language.lexicon(own.right)}" + (own.tail and rf" \quad {own.tail}")
        for own in statements
    ]
    parts = parts_of(found, language)
    return language.lines([*lines, parts["verdict"]], parts["assumptions"]) if lines else None
