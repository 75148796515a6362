"""The steps of a derivation, and conversions between parameters."""

from collections.abc import Mapping, Sequence

from symgates.algebra.relations import Relation
from symgates.algebra.terms import KEPT, Term, uses
from symgates.derive.steps import Step
from symgates.model.gate import Model
from symgates.render.formulas.languages import Latex, Notebook, Text
from symgates.render.latex.spelling import finished
from symgates.render.tables.notebook import worded
from symgates.render.tables.printout import print_terms
from symgates.render.templates import as_json, fill
from symgates.render.texts import assumed

Pairs = list[tuple[str, str]]

_WIDEST_PADDING = 60


def _texts(model: Model, steps: Sequence[Step], language: Text) -> tuple[Pairs, Pairs]:
    """Each step with its law, and the names in the last."""
    (entry,), where = print_terms([steps[-1].term], language.spelling(), model.parameters)
    texts = [
        (language.unsimplified if is_literal else language.term)(term) for term, _, is_literal in steps[:-1]
    ]
    return list(
        zip(
            [*texts, entry if where else language.term(steps[-1].term)],
            [step.law for step in steps],
            strict=True,
        )
    ), where


def render_steps(
    model: Model, given: Sequence[int], y: int, steps: Sequence[Step], format: str, standalone: bool = False
) -> str:
    language = Latex(model) if format == "latex" else Text(model)
    texts, where = _texts(model, steps, language)
    if format == "json":
        listed = [{"expression": text, "law": law} for text, law in texts]
        return (
            as_json({"entry": texts[-1][0], "where": where, "steps": listed} | assumed(model.algebra)) + "\n"
        )
    parts = {
        "entry": language.weight(y, given),
        "definition": language.definition(y),
        "steps": texts,
        "where": [f"{name} = {text}" for name, text in where],
        "assumptions": [language.relation(relation) for relation in model.algebra.assumptions],
    }
    if format == "latex":
        return finished(fill("formula/steps.tex.j2", **parts), standalone)
    return fill("formula/steps.j2", **parts, width=min(_WIDEST_PADDING, max(len(text) for text, _ in texts)))


def notebook_steps(model: Model, given: Sequence[int], y: int, steps: Sequence[Step]) -> str:
    language = Notebook(model)
    texts, where = _texts(model, steps, language)
    lines = [rf"= {text} \qquad {language.words(f'({law})')}" for text, law in texts]
    lines += worded("where", [f"{name} = {text}" for name, text in where])
    return language.lines([language.weight(y, given), *lines], model.algebra.assumptions)


def render_conversion(
    source: Model,
    target: Model,
    values: Mapping[str, Term],
    needs: Sequence[Relation],
    format: str,
    standalone: bool = False,
) -> str:
    language = Latex(source) if format == "latex" else Text(source)
    pairs = [(language(name), language.term(value)) for name, value in values.items()]
    assumptions = [language.relation(relation) for relation in needs]
    if format == "json":
        return as_json({"set": dict(pairs), "assumptions": assumptions}) + "\n"
    parts = {
        "source": language.words(source.name),
        "target": language.words(target.name),
        "values": pairs,
        "keeps_names": uses(KEPT, *values.values()),
        "assumptions": assumptions,
    }
    if format == "latex":
        return finished(fill("formula/conversion.tex.j2", **parts), standalone)
    return fill("formula/conversion.j2", **parts)
