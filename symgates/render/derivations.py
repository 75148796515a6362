"""The steps of a derivation, and conversions between parameters."""

from collections.abc import Mapping, Sequence

from symgates.algebra.relations import Relation
from symgates.algebra.terms import KEPT, Term, uses
from symgates.derive.steps import Step
from symgates.model.gate import Model
from symgates.read.definition import formula_texts
from symgates.render.latex import finished
from symgates.render.operators import big_product
from symgates.render.plain import assumed
from symgates.render.templates import as_json, fill
from symgates.render.voices import LatexVoice, NotebookVoice, Voice

_WIDEST_PADDING = 60


def _texts(steps: Sequence[Step], voice: Voice) -> list[tuple[str, str]]:
    """Steps that differ only in what the text does not show are one."""
    texts = [(voice.unsimplified(term), law) for term, law in steps[:-1]] + [
        (voice.term(steps[-1].term), steps[-1].law)
    ]
    return [step for step, before in zip(texts, [("", ""), *texts], strict=False) if step[0] != before[0]]


def _definition(model: Model, y: int, voice: Voice) -> str:
    if model.function is None:
        return voice.formula(formula_texts(model.keys["formula"], model.output)[y])
    calculus, value, combine = model.calculus, model.y_values[y], model.keys["combine"]
    raised = ", raised to 1 at the threshold" if model.threshold else ""
    if not isinstance(voice, LatexVoice):
        return f"{calculus.plus} of the weights of the ζ at which {voice.formula(combine)} is {value}{raised}"
    over = rf"\{calculus.plus}_{{\zeta \colon f(\zeta) = {value}}} {big_product(calculus)}\limits_{{i}}"
    return rf"{over} {voice.symbol(calculus.symbol)}(\zeta_{{i}} \mid x)" + (raised and rf"\text{{{raised}}}")


def render_steps(
    model: Model, given: Sequence[int], y: int, steps: Sequence[Step], format: str, standalone: bool = False
) -> str:
    voice = LatexVoice(model) if format == "latex" else Voice(model)
    texts = _texts(steps, voice)
    if format == "json":
        listed = [{"expression": text, "law": law} for text, law in texts]
        return as_json({"entry": texts[-1][0], "where": [], "steps": listed} | assumed(model.algebra)) + "\n"
    parts = {
        "entry": voice.weight(y, given),
        "definition": _definition(model, y, voice),
        "steps": texts,
        "assumptions": [voice.relation(it) for it in model.algebra.assumptions],
    }
    if format == "latex":
        return finished(fill("formula/steps.tex.j2", **parts), standalone)
    return fill("formula/steps.j2", **parts, width=min(_WIDEST_PADDING, max(len(text) for text, _ in texts)))


def notebook_steps(model: Model, given: Sequence[int], y: int, steps: Sequence[Step]) -> str:
    voice = NotebookVoice(model)
    lines = [rf"= {text} \qquad {voice.words(f'({law})')}" for text, law in _texts(steps, voice)]
    return voice.lines([voice.weight(y, given), *lines], model.algebra.assumptions)


def render_conversion(
    source: Model,
    target: Model,
    values: Mapping[str, Term],
    needs: Sequence[Relation],
    format: str,
    standalone: bool = False,
) -> str:
    voice = LatexVoice(source) if format == "latex" else Voice(source)
    pairs = [(voice.symbol(name), voice.term(value)) for name, value in values.items()]
    assumptions = [voice.relation(it) for it in needs]
    if format == "json":
        return as_json({"set": dict(pairs), "assumptions": assumptions}) + "\n"
    parts = {
        "source": voice.words(source.name),
        "target": voice.words(target.name),
        "values": pairs,
        "keeps_names": uses(KEPT, *values.values()),
        "assumptions": assumptions,
    }
    if format == "latex":
        return finished(fill("formula/conversion.tex.j2", **parts), standalone)
    return fill("formula/conversion.j2", **parts)
