"""A formula for any n, with its proof, its recurrence or its counterexample."""

from functools import partial
from typing import Any

from symgates.algebra.names import family_of, parts
from symgates.algebra.relations import Relation
from symgates.algebra.terms import Term, number, parameter, replaced
from symgates.automaton.accumulators import Automaton
from symgates.automaton.saturation import spread
from symgates.formulas.findings import Finding
from symgates.formulas.induction import Induction, Proof
from symgates.formulas.operators import next_weights
from symgates.formulas.parameters import in_parameters
from symgates.formulas.recurrence import list_length, recurrence_of
from symgates.formulas.trials import Failure
from symgates.notation.segments import Segment
from symgates.read.family import Size
from symgates.render.languages import Latex, Notebook, Text
from symgates.render.latex import finished
from symgates.render.mathematics import big_product
from symgates.render.templates import as_json, fill


def render_finding(found: Finding, format: str, standalone: bool = False, proof: bool = True) -> str:
    if format == "json":
        return as_json(_data(found)) + "\n"
    if format == "text":
        return fill("formula/text.j2", **_parts(found, Text(found.model), proof))
    return finished(fill("formula/latex.tex.j2", **_parts(found, Latex(found.model), proof)), standalone)


def notebook_finding(found: Finding) -> str | None:
    language = Notebook(found.model)
    lines = [f"{left} = {right}" for left, right in _formulas(found, language)]
    return language.lines([*lines, _verdict(found, language)], _assumptions(found)) if lines else None


def _verdict(found: Finding, language: Text) -> str:
    words = language.words
    if found.failure:
        return words("wrong at ") + _sizes([found.failure.size], language)
    if found.proof:
        first = max(induction.segment.skip for induction in found.proof.inductions)
        return (
            words("proved for every ")
            + language.inline("n")
            + words(f"{f' from {first} on' * (first > 1)}, by induction")
        )
    return words("checked for ") + _sizes(found.sizes, language) + words(f", not proved: {found.reason}")


def _sizes(sizes: list[Size], language: Text) -> str:
    numbers, groups = (
        [n for n in sizes if isinstance(n, int)],
        [size for size in sizes if isinstance(size, dict)],
    )
    if len(numbers) > 2 and numbers == list(range(numbers[0], numbers[-1] + 1)):
        return language.inline(f"n = {numbers[0]}") + language.words(f" to {numbers[-1]}")
    if len(groups) > 6:
        return language.words(f"{len(groups)} sizes of the groups, up to ") + _sizes(sizes[-1:], language)
    if groups:
        rows = [f"({', '.join(map(str, size.values()))})" for size in groups]
        return language.words(f"({', '.join(groups[0])}) = {', '.join(rows)}")
    return language.inline(f"n = {', '.join(map(str, numbers))}") if numbers else language.words("no n")


def _formulas(found: Finding, language: Text) -> list[tuple[str, str]]:
    states = [None] if found.in_y else range(len(found.formulas))
    rows = zip(states, found.formulas, found.texts, strict=False)
    return [(language.weight(y), language.formula(tree, text)) for y, tree, text in rows]


def _parts(found: Finding, language: Text, with_proof: bool = True) -> dict[str, Any]:
    model, automaton, proof = found.model, found.automaton, found.proof
    tables = {
        language.symbol(_owner(segment)): [
            (language.state(state), language.row(row)) for state, row in table.items()
        ]
        for segment, table in found.tables.items()
        if table and not found.failure
    }
    leaks = [variable for variable in model.latents if variable.is_leak and tables]
    return {
        "title": language.words(model.name),
        "plus": model.calculus.plus,
        "times": language.times(),
        "weight": language.symbol(model.calculus.symbol),
        "label": language.words(model.calculus.label),
        "tnorm": _tnorm(found, language),
        "has_rules": "rule" in model.keys,
        "formulas": _formulas(found, language),
        "verdict": _verdict(found, language),
        "tables": tables,
        "leaks": [(language.symbol(leak.name), language.row(leak.rows[0])) for leak in leaks],
        "special": _special(found, proof, language) if proof else [],
        "recurrence": automaton and _recurrence(automaton, language),
        "proof": _proof(automaton, proof, language) if automaton and proof and with_proof else None,
        "failure": found.failure and _failure(found.failure, type(language)(found.failure.model)),
        "entry": language.weight(None),
        "assumptions": list(map(language.relation, _assumptions(found))),
    }


def _tnorm(found: Finding, language: Text) -> str | None:
    """What ⊗ means in the formula, where that needs saying."""
    calculus = found.model.calculus
    if not found.formulas or found.failure or not (calculus.takes_tnorm or calculus.tnorm_name):
        return None
    return language.words("any t-norm" if calculus.takes_tnorm else f"the t-norm {calculus.tnorm_name}")


def _assumptions(found: Finding) -> list[Relation]:
    """Those that hold of every parent stand once, with `_i`."""
    model = found.failure.model if found.failure else found.model
    if found.failure or "parent" in model.keys:
        return list(model.algebra.assumptions)
    members: dict[Relation, list[Relation]] = {}
    for relation in model.algebra.assumptions:
        names = relation.parameters()
        parent = max(filter(str.isdigit, (parts(name).subscript for name in names)), default="")
        renaming = {parameter(name): parameter(family_of(name, parent)) for name in names}
        members.setdefault(relation.map(partial(replaced, replacements=renaming)), []).append(relation)
    shown = ([general] if len(own) == len(model.parents) > 1 else own for general, own in members.items())
    return [relation for relations in shown for relation in relations]


def _owner(segment: Segment) -> str:
    return "x" if segment.name == "ζ" else segment.name


def _special(found: Finding, proof: Proof, language: Text) -> list[tuple[str, str]]:
    formulas, symbols = in_parameters(found.model, proof, found.tables)
    plus, times = found.model.calculus.plus, big_product(found.model)
    operators = {
        symbol: language.over(times if is_product else plus, weight, _owner(segment), state)
        for (is_product, weight, segment, state), symbol in symbols.items()
    }
    return [
        (language.weight(y), language.with_operators(replaced(term, operators)))
        for y, term in formulas.items()
    ]


def _recurrence(automaton: Automaton, language: Text) -> dict[str, Any]:
    updates, finish = recurrence_of(automaton, language.model)
    segments = [
        {
            "name": language.symbol(segment.name),
            "first": segment.skip + 1,
            "last": language.expression(list_length(segment)),
            "state": ", ".join(language.expression(update.name) for update in own),
            "updates": [list(map(language.expression, update)) for update in own],
        }
        for segment, own in updates.items()
        if own
    ]
    fixed = [language.symbol(language.model.latents[place].name) for place in automaton.shape.fixed]
    return {"segments": segments, "finish": language.expression(finish), "fixed": fixed}


def _proof(automaton: Automaton, proof: Proof, language: Text) -> dict[str, Any]:
    latents = language.model.latents
    return {
        "inductions": [_induction(automaton, induction, language) for induction in proof.inductions],
        "fixed": [
            (language.row(row), language.symbol(latents[place].name)) for place, row in proof.fixed.items()
        ],
        "conclusions": [
            (language.weight(y), language.term(formula), language.relation(claim))
            for y, (formula, claim) in enumerate(proof.conclusions)
        ],
    }


def _induction(automaton: Automaton, induction: Induction, language: Text) -> dict[str, Any]:
    (segment, cases, hypotheses), described = induction, []
    names = [
        parameter(update.name.text) for update in recurrence_of(automaton, language.model).updates[segment]
    ]
    for symbol, (reached, marks) in cases.items():
        totals = [number(spread(total)[0]) for total in automaton.tracks[segment][0][reached]]
        facts = list(zip(names, totals, strict=True))
        for k, hypothesis in enumerate(hypotheses.values()):
            if any(other.reached == reached and other.marks[k] is not marks[k] for other in cases.values()):
                facts.append((hypothesis.symbol, marks[k]))  # it tells apart what the accumulators do not
        described.append(
            (language.term(symbol), ", ".join(" = ".join(map(language.term, fact)) for fact in facts))
        )
    spell: dict[type, Any] = {Term: language.term, Relation: language.relation}
    return {
        "name": language.symbol(segment.name),
        "least": segment.least,
        "row": language.row(next_weights(segment)),
        "cases": described,
        "hypotheses": [
            {key: spell[type(value)](value) for key, value in own._asdict().items()}
            for own in hypotheses.values()
        ],
    }


def _failure(failure: Failure, language: Text) -> dict[str, Any]:
    found = failure.counterexample
    sides = ((failure.claimed, found.left), (failure.derived, found.right))
    return {
        "entry": language.weight(failure.y, failure.given),
        "given": ", ".join(map(language.state, failure.model.states_at(failure.given))),
        "sides": [
            (language.term(term) if term.size < 600 else "", language.term(number(value)))
            for term, value in sides
        ],
        "point": [
            f"{language.symbol(name)} = {language.term(number(value))}"
            for name, value in found.values.items()
        ],
        "tnorm": found.tnorm,
    }


def _data(found: Finding) -> dict[str, Any]:
    shown = _parts(found, Text(found.model))
    data: dict[str, Any] = {"formula": found.as_in_file, "status": found.status, "sizes": found.sizes}
    data |= {"assumptions": shown["assumptions"]} if shown["assumptions"] else {}
    if not found.formulas:
        data |= {"formula": fill("formula/recurrence.j2", **shown).strip(), "recurrence": shown["recurrence"]}
    if found.proof:
        steps = [
            hypothesis for induction in shown["proof"]["inductions"] for hypothesis in induction["hypotheses"]
        ]
        data["proof"] = {
            "base": [own["base"] for own in steps],
            "step": [own["step"] for own in steps],
            "invariant": [f"{own['symbol']} == {own['invariant']}" for own in steps],
            "conclusion": [claim for *_, claim in shown["proof"]["conclusions"]],
        }
    elif failure := found.failure:
        point, ((claimed, _), (derived, _)) = failure.counterexample, shown["failure"]["sides"]
        example = {"values": {name: str(value) for name, value in point.values.items()}}
        data |= {
            "n": failure.size,
            "given": failure.model.states_at(failure.given),
            "y": failure.model.output.states[failure.y],
            "claimed": claimed or None,
            "derived": derived or None,
            "counterexample": example | ({"tnorm": point.tnorm} if point.tnorm else {}),
        }
    else:
        data["reason"] = found.reason
    return data
