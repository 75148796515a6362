"""A formula for any n, with its proof, its recurrence or its counterexample."""

from functools import partial
from typing import Any

from symgates.algebra.names import family_of
from symgates.algebra.names import parts as name_parts
from symgates.algebra.relations import Relation
from symgates.algebra.terms import number, parameter, replaced
from symgates.formulas.expansion import Segment
from symgates.formulas.findings import Finding
from symgates.formulas.induction import Induction, Proof
from symgates.formulas.machine import Machine
from symgates.formulas.operators import next_weights
from symgates.formulas.parameters import family_table, in_parameters
from symgates.formulas.recurrence import accumulator_names, recurrence_of
from symgates.formulas.trials import Failure, Size
from symgates.render.latex import finished
from symgates.render.templates import as_json, fill
from symgates.render.voices import LatexVoice, NotebookVoice, Voice


def render_finding(found: Finding, format: str, standalone: bool = False, proof: bool = True) -> str:
    if format == "json":
        return as_json(_data(found)) + "\n"
    parts = _parts(found, Voice(found.model) if format == "text" else LatexVoice(found.model))
    parts |= {} if proof else {"proof": None}
    if format == "text":
        return fill("formula/text.j2", **parts)
    return finished(fill("formula/latex.tex.j2", **parts), standalone)


def notebook_finding(found: Finding) -> str | None:
    voice = NotebookVoice(found.model)
    lines = [f"{left} = {right}" for left, right in _formulas(found, voice)]
    return voice.lines([*lines, voice.words(verdict_text(found))], _assumptions(found)) if lines else None


def verdict_text(found: Finding) -> str:
    if found.failure:
        return f"wrong at {sizes_text([found.failure.size])}"
    if found.proof:
        first = max(it.segment.skip for it in found.proof.inductions)
        return f"proved for every n{f' from {first} on' if first > 1 else ''}, by induction"
    return f"checked for {sizes_text(found.sizes)}, not proved: {found.reason}"


def sizes_text(sizes: list[Size]) -> str:
    numbers = [it for it in sizes if isinstance(it, int)]
    if len(numbers) > 2 and numbers == list(range(numbers[0], numbers[-1] + 1)):
        return f"n = {numbers[0]} to {numbers[-1]}"
    groups = [it for it in sizes if isinstance(it, dict)]
    if len(groups) > 6:
        return f"{len(groups)} sizes of the groups, up to {sizes_text([groups[-1]])}"
    if groups:
        return f"({', '.join(groups[0])}) = " + ", ".join(
            f"({', '.join(map(str, it.values()))})" for it in groups
        )
    return f"n = {', '.join(map(str, numbers))}" if numbers else "no n"


def _formulas(found: Finding, voice: Voice) -> list[tuple[str, str]]:
    if found.formula is None or isinstance(found.formula, str):
        return [(voice.weight(None), voice.formula(found.formula))] if found.formula else []
    return [(voice.weight(y), voice.formula(text)) for y, text in enumerate(found.formula)]


def _parts(found: Finding, voice: Voice) -> dict[str, Any]:
    model, machine = found.model, found.machine
    explained = machine is not None and (found.proof or found.recurrence)
    return {
        "title": voice.words(model.name),
        "calculus": voice.words(model.calculus.label),
        "is_max": model.calculus.overlaps,
        "tnorm": model.calculus.tnorm_name,
        "leaks": [
            (voice.symbol(it.name), ", ".join(map(voice.term, it.rows[0])))
            for it in model.latents
            if it.is_leak
        ],
        "formulas": _formulas(found, voice),
        "verdict": voice.words(verdict_text(found)),
        "tables": [it for segment in machine.shape.segments if (it := _table(found, segment, voice))]
        if machine
        else [],
        "special": _special(found, found.proof, voice) if found.proof else [],
        "machine": _machine(machine, voice) if machine and explained else None,
        "proof": _proof(machine, found.proof, voice) if machine and found.proof else None,
        "failure": _failure(found.failure, type(voice)(found.failure.model)) if found.failure else None,
        "entry": voice.weight(None),
        "assumptions": list(map(voice.relation, _assumptions(found))),
    }


def _assumptions(found: Finding) -> list[Relation]:
    """Those that hold of every parent stand once, with `_i`."""
    model = found.failure.model if found.failure else found.model
    relations = list(model.algebra.assumptions)
    if found.failure or "parent" in model.keys:
        return relations
    members: dict[Relation, list[Relation]] = {}
    for relation in relations:
        names = relation.parameters()
        number = max(
            (it for it in (name_parts(name).subscript for name in names) if it.isdigit()), default=""
        )
        renaming = {parameter(name): parameter(family_of(name, number)) for name in names}
        members.setdefault(relation.map(partial(replaced, replacements=renaming)), []).append(relation)
    is_general = {it: len(own) == len(model.parents) > 1 for it, own in members.items()}
    return [relation for it, own in members.items() for relation in ([it] if is_general[it] else own)]


def _owner(segment: Segment) -> str:
    return "x" if segment.name == "ζ" else segment.name


def _table(found: Finding, segment: Segment, voice: Voice) -> dict[str, Any] | None:
    table = family_table(found.model, segment) or {}
    rows = [(voice.state(state), ", ".join(map(voice.term, row))) for state, row in table.items()]
    return {"owner": voice.symbol(_owner(segment)), "rows": rows} if rows else None


def _special(found: Finding, proof: Proof, voice: Voice) -> list[tuple[str, str]]:
    formulas, overs = in_parameters(found.model, proof)
    names = {it: voice.over(o.is_product, o.weight, _owner(o.segment), o.state) for it, o in overs.items()}
    return [(voice.weight(y), voice.term(it, names)) for y, it in enumerate(formulas) if it is not None]


def _machine(machine: Machine, voice: Voice) -> dict[str, Any]:
    updates, finish = recurrence_of(machine)
    segments = [
        {
            "name": voice.symbol(segment.name),
            "first": segment.skip + 1,
            "state": ", ".join(voice.expression(it.name) for it in own),
            "updates": [[voice.expression(part) for part in it] for it in own],
        }
        for segment, own in updates
    ]
    fixed = [voice.symbol(it.name) for it in machine.shape.fixed.values()]
    return {"segments": segments, "finish": voice.expression(finish), "fixed": fixed}


def _proof(machine: Machine, proof: Proof, voice: Voice) -> dict[str, Any]:
    fixed = [
        (", ".join(map(voice.term, row)), voice.symbol(machine.shape.fixed[k].name))
        for k, row in proof.fixed.items()
    ]
    conclusions = [
        (voice.weight(y), voice.term(it.formula), voice.relation(it.claim))
        for y, it in enumerate(proof.conclusions)
    ]
    inductions = [_induction(machine, it, voice) for it in proof.inductions]
    return {"inductions": inductions, "fixed": fixed, "conclusions": conclusions}


def _induction(machine: Machine, induction: Induction, voice: Voice) -> dict[str, Any]:
    segment, names = induction.segment, accumulator_names(machine)
    own = [voice.expression(names[it.big]) for it in machine.of(segment)]
    states = []
    for (symbol, state), marks in zip(induction.states, induction.marks, strict=True):
        facts = [f"{name} = {voice.term(number(value))}" for name, value in zip(own, state, strict=True)]
        twins = [
            other for (_, same), other in zip(induction.states, induction.marks, strict=True) if same == state
        ]
        for k, it in enumerate(induction.hypotheses.values()):
            if len({other[k] for other in twins}) > 1:  # an operator tells apart what the accumulators do not
                facts.append(f"{voice.term(it.symbol)} = {voice.term(marks[k])}")
        states.append((voice.term(symbol), ", ".join(facts)))
    hypotheses = [
        {
            key: voice.relation(value) if key in ("base", "step") else voice.term(value)
            for key, value in it._asdict().items()
        }
        for it in induction.hypotheses.values()
    ]
    return {
        "name": voice.symbol(segment.name),
        "least": segment.least,
        "row": ", ".join(map(voice.term, next_weights(segment))),
        "states": states,
        "hypotheses": hypotheses,
    }


def _failure(failure: Failure, voice: Voice) -> dict[str, Any]:
    found = failure.counterexample
    return {
        "entry": voice.weight(failure.y, failure.given),
        "given": ", ".join(
            voice.state(it.states[k]) for it, k in zip(failure.model.parents, failure.given, strict=True)
        ),
        "sides": [
            (voice.term(term) if term.size < 600 else "", voice.term(number(value)))
            for term, value in ((failure.claimed, found.left), (failure.derived, found.right))
        ],
        "point": [
            f"{voice.symbol(name)} = {voice.term(number(value))}" for name, value in found.values.items()
        ],
        "tnorm": found.tnorm,
    }


def _data(found: Finding) -> dict[str, Any]:
    voice = Voice(found.model)
    parts = _parts(found, voice)
    data: dict[str, Any] = {"formula": found.as_in_file, "status": found.status, "sizes": found.sizes}
    data |= {"assumptions": parts["assumptions"]} if parts["assumptions"] else {}
    if found.recurrence:
        data |= {"formula": fill("formula/recurrence.j2", **parts).strip(), "recurrence": parts["machine"]}
    if found.proof:
        steps = [it for induction in parts["proof"]["inductions"] for it in induction["hypotheses"]]
        data["proof"] = {key: [it[key] for it in steps] for key in ("base", "step")}
        data["proof"] |= {"invariant": [f"{it['symbol']} == {it['invariant']}" for it in steps]}
        data["proof"] |= {"conclusion": [claim for *_, claim in parts["proof"]["conclusions"]]}
    elif failure := found.failure:
        model, point = failure.model, failure.counterexample
        example = {"values": {name: str(value) for name, value in point.values.items()}}
        data |= {
            "n": failure.size,
            "given": [
                parent.states[place] for parent, place in zip(model.parents, failure.given, strict=True)
            ],
            "y": model.output.states[failure.y],
            "claimed": parts["failure"]["sides"][0][0] or None,
            "derived": parts["failure"]["sides"][1][0] or None,
            "counterexample": example | ({"tnorm": point.tnorm} if point.tnorm else {}),
        }
    else:
        data["reason"] = found.reason
    return data
