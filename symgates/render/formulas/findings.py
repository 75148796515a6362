"""A formula for any n, with its proof, its recurrence or its counterexample."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from symgates.algebra.names import family_of, is_family, parts
from symgates.algebra.relations import Relation
from symgates.algebra.terms import Term, number, parameter
from symgates.automaton.saturation import spread
from symgates.errors import listed
from symgates.formulas import proofs
from symgates.formulas.findings import Finding
from symgates.formulas.induction.proof import Induction
from symgates.formulas.laws import COMPLEMENT, Step
from symgates.formulas.recurrence import Recurrence, recurrence_of
from symgates.formulas.tables import general_assumptions, has_one_size
from symgates.formulas.trees import list_length
from symgates.formulas.trials import Failure
from symgates.model.equations import Equation
from symgates.model.gate import Model
from symgates.notation.syntax import walk
from symgates.notation.writing import write
from symgates.read.family import Size
from symgates.render.formulas.languages import Text
from symgates.render.mathematics.shapes import relation
from symgates.render.templates import as_json, fill
from symgates.render.texts import one_line


def render_finding(found: Finding, format: str, proof: bool = True, induction: bool = False) -> str:
    """As text or JSON."""
    if format == "json":
        return as_json(_data(found)) + "\n"
    parts = parts_of(found, Text(found.model), proof, induction)
    return fill("formula/finding.j2", **parts, **_lines(found), layout="formula/text.j2")


def _extent(found: Finding, language: Text) -> list[str]:
    """All for which the equations are proved, each to follow "for"."""
    model, basis, words, inline = found.model, found.basis, language.words, language.inline
    assert basis is not None
    smallest = [size for size in found.sizes[:1] if isinstance(size, int)]
    first = max([0, *smallest, *(segment.skip for segment in found.segments)])
    if basis.method == proofs.ROWS and not has_one_size(model):
        extent = [_sizes(found.sizes, language)]
    elif has_one_size(model) and not (found.segments and basis.is_general and type(language) is Text):
        extent = [words("all states of the parents")]
    elif "rule" in model.keys or "group" in model.keys:
        needed = [own.name for own in found.segments if own.least and own.name != "ζ"]
        groups = "every size of the groups" + f" with {' and '.join(needed)} not empty" * bool(needed)
        extent = [words("any number of rules" if "rule" in model.keys else groups)]
    else:
        extent = [words("every ") + inline("n") + words(f" from {first} on" * (first > 1))]
    for name in sorted(model.letters):
        value = model.scope[name].value
        if model.scope[name].kind == "number":
            bound = (
                language(Relation(parameter(name), ">=", number(1)))
                if isinstance(value, int) and value > 0
                else language(name)
            )
            extent.append(
                words("every whole number " if isinstance(value, int) else "every number ") + inline(bound)
            )
    return extent + [words("any number of levels")] * found.any_levels


def _proviso(found: Finding, language: Text) -> str:
    return language.words(f", provided that {' and '.join(found.provisos)}") if found.provisos else ""


def _verdict(found: Finding, language: Text) -> str:
    words = language.words
    if found.failure:
        constants = [(name, found.failure.model.scope[name]) for name in sorted(found.model.letters)]
        letters = [f"{language(name)} = {own.value}" for name, own in constants if own.kind == "number"]
        sizes = [] if has_one_size(found.model) else [_sizes([found.failure.size], language)]
        where = [*sizes, *map(language.inline, letters)]
        return words("wrong" + " at " * bool(where)) + words(", ").join(where)
    if found.basis:
        is_definition = found.basis.method == proofs.DEFINITION
        start = "the gate's definition, and proved to give normalised rows" if is_definition else "proved"
        return (
            words(f"{start} for ") + words(" and ").join(_extent(found, language)) + _proviso(found, language)
        )
    return words("checked for ") + _sizes(found.sizes, language) + words(f", not proved: {found.reason}")


def _sizes(sizes: list[Size], language: Text) -> str:
    numbers = [size for size in sizes if isinstance(size, int)]
    groups = [size for size in sizes if isinstance(size, dict)]
    if len(numbers) > 2 and numbers == list(range(numbers[0], numbers[-1] + 1)):
        return language.inline(f"n = {numbers[0]}") + language.words(f" to {numbers[-1]}")
    if len(groups) > 6:
        return language.words(f"{len(groups)} sizes of the groups, up to ") + _sizes(sizes[-1:], language)
    if groups:
        rows = [f"({', '.join(map(str, size.values()))})" for size in groups]
        return language.words(f"({', '.join(groups[0])}) = {', '.join(rows)}")
    return language.inline(f"n = {', '.join(map(str, numbers))}") if numbers else language.words("no n")


def _left(equation: Equation, model: Model) -> str:
    """Such as P(Y=y | x), and "for y = 1, 2:" before it where it serves only some states."""
    _, places, sign = equation
    states = [model.output.states[place] for place in places or ()]
    event = f"{model.output.name}{'=' if sign == '==' else sign}{states[0] if len(states) == 1 else 'y'}"
    values = ", ".join(str(model.y_values[place]) for place in places or ())
    return one_line(f"for y = {values}: " * (len(states) > 1) + f"{model.calculus.symbol}({event} | x)")


def _steps(found: Finding, equation: Equation, chain: Sequence[Step]) -> list[tuple[str, str]]:
    if equation.states == (found.complement,):
        other = next(own for own in found.equations if own is not equation)
        return [(f"1 - {_left(other, found.model)}", COMPLEMENT)]
    return [(write(step.expression), step.law) for step in chain]


def _numbered(found: Finding) -> list[str]:
    """A clause for each variable whose states stand as numbers that their names do not show."""
    model, names = found.model, _named(found)
    has_members = any(name.startswith("X_") for name in names)
    shown = {own: own.values for own in model.parents if own.name in names or has_members}
    shown |= {model.output: model.y_values} if "y" in names or not found.equations else {}
    kinds: dict[str, list[str]] = {}
    for variable, values in shown.items():
        if variable.states != tuple(map(str, values)) and not variable.boolean_places:
            clause = f"{', '.join(variable.states)} count as {', '.join(map(str, values))}"
            kinds.setdefault(clause, []).append(variable.name)
    return [one_line(f"for {listed(own)}, the states {clause}") for clause, own in kinds.items()]


def _lines(found: Finding) -> dict[str, Any]:
    cumulative = found.cumulative.equations if found.cumulative else ()
    return {
        "cumulative": [(_left(own, found.model), write(own.tree)) for own in cumulative],
        "formulas": [
            (_left(own, found.model), " ".join(typed.split()))
            for own, typed in zip(found.equations, found.texts, strict=True)
        ],
        "numbered": _numbered(found),
        "restated": [(_left(own, found.model), write(own.tree)) for own in found.restated],
        "chains": [
            (_left(own, found.model), _steps(found, own, chain))
            for own, chain in zip(found.equations, found.chains, strict=False)
        ],
    }


def parts_of(found: Finding, language: Text, proof: bool = False, induction: bool = False) -> dict[str, Any]:
    model, failure, calculus = found.model, found.failure, found.model.calculus
    named = calculus.tnorm_name and f"the t-norm {calculus.tnorm_name}"
    automaton = model.combination.automaton if model.combination else None
    recurrence = recurrence_of(automaton, model) if automaton and (induction or not found.equations) else None
    return {
        "say": language,
        "model": model,
        "found": found,
        "tables": [] if failure else _tables(found),
        "constants": _constants(found),
        "settings": _settings(found),
        "tnorm": found.equations and not failure and ("any t-norm" if calculus.takes_tnorm else named),
        "assumptions": _assumptions(found),
        "verdict": _verdict(found, language),
        "extent": found.basis and _extent(found, language),
        "proviso": _proviso(found, language),
        "checked": _sizes(found.sizes, language),
        "proof": proof and bool(found.basis),
        "induction": induction and found.induction,
        "lacks_induction": induction and found.basis and not found.induction,
        "recurrence": recurrence and _recurrence(recurrence, language),
        "cases": recurrence and partial(_cases, recurrence),
        "failure": failure,
        "failure_entry": failure and _failure_entry(failure, type(language)(failure.model)),
        "sides": failure and _sides(failure, type(language)(failure.model)),
    }


def _failure_entry(failure: Failure, language: Text) -> str:
    return language.weight(failure.claim.y, failure.given)


def _tables(found: Finding) -> list[tuple[str, list[tuple[str, Sequence[Term]]]]]:
    """The rows that the members of each group share, with an empty name where all the parents do."""
    return [
        ("" if segment.name == "ζ" else segment.name, list(zip(table.parent.states, table.rows, strict=True)))
        for segment, table in found.tables.items()
    ]


def _named(found: Finding) -> set[str]:
    return {part.text for own in (*found.equations, *found.in_parameters) for part in walk(own.tree)}


def _constants(found: Finding) -> list[tuple[str, list[Term]]]:
    """The values of those that the equations name, and that do not stay letters."""
    model = found.model
    names = _named(found).intersection(model.keys.get("constants", {}), model.scope) - model.letters
    return [
        (name, [number(own.value) for own in walk(model.scope[name]) if own.kind == "number"])
        for name in sorted(names)
    ]


def _settings(found: Finding) -> list[tuple[Term, Term]]:
    """The values of single members of the families that the equations name."""
    families = {name: family_of(name.value, parts(name.value).subscript) for name in found.model.settings}
    names = {family for family in families.values() if is_family(family)} & _named(found)
    return [(name, value) for name, value in found.model.settings.items() if families[name] in names]


def _assumptions(found: Finding) -> list[Relation]:
    if found.failure:
        return list(found.failure.model.algebra.assumptions)
    return general_assumptions(found.model)


def _recurrence(recurrence: Recurrence, language: Text) -> dict[str, Any]:
    segments = [
        {
            "name": language(segment.name),
            "first": segment.skip + 1,
            "last": language.expression(list_length(segment)),
            "state": language([update.name.text for update in updates]),
            "updates": [list(map(language.expression, update)) for update in updates],
        }
        for segment, updates in recurrence.updates.items()
    ]
    finish, fixed = language.expression(recurrence.finish), list(map(language, recurrence.fixed))
    return {"segments": segments, "finish": finish, "fixed": fixed}


def _cases(recurrence: Recurrence, induction: Induction) -> Iterator[tuple[Term, list[Term]]]:
    """The symbol of each case, with the values of the accumulators, and of the operators that tell more apart."""
    names = [parameter(update.name.text) for update in recurrence.updates.get(induction.segment, [])]
    for symbol, case in induction.cases.items():
        facts = list(zip(names, (number(spread(total)[0]) for total in case.totals), strict=True))
        twins = [other.marks for other in induction.cases.values() if other.reached == case.reached]
        for hypothesis, mark, *others in zip(induction.hypotheses.values(), case.marks, *twins, strict=True):
            facts += [(hypothesis.symbol, mark)] * (len(set(others)) > 1)
        yield symbol, [relation(name, "=", value) for name, value in facts]


def _sides(failure: Failure, language: Text) -> list[tuple[str, str]]:
    """The formula's entry and the definition's, if they are short, each with its value at the counterexample."""
    sides = (
        (failure.claim.term, failure.counterexample.left),
        (failure.derived, failure.counterexample.right),
    )
    return [(language(term) if term.size < 600 else "", language(value)) for term, value in sides]


def _data(found: Finding) -> dict[str, Any]:
    text = Text(found.model)
    data: dict[str, Any] = {
        "formula": found.as_in_file or (found.equations and found.texts[0]),
        "status": found.status,
        "sizes": found.sizes,
    }
    if assumptions := _assumptions(found):
        data["assumptions"] = list(map(text, assumptions))
    if not found.equations:
        shown = parts_of(found, text)
        words = fill("formula/recurrence.j2", **shown, layout="formula/text.j2")
        data |= {"formula": words.strip(), "recurrence": shown["recurrence"]}
    if found.in_parameters:
        data["in_parameters"] = found.parameter_texts
    elif found.obstacle:
        data["not_in_parameters"] = found.obstacle
    if found.chains:
        states = found.model.output.states
        data["steps"] = [
            {
                "expression": write(expression),
                "law": law,
                "y": [states[k] for k in own.states] if own.states else states,
            }
            for own, chain in zip(found.equations, found.chains, strict=True)
            for expression, law in chain
        ]
    if found.basis:
        inductions, conclusions = (found.induction[0], found.induction[2]) if found.induction else ([], {})
        steps = [step for induction in inductions for step in induction.hypotheses.values()]
        data["proof"] = {
            key: [text(getattr(step, key)) for step in steps] for key in ("base", "step", "invariant")
        }
        data["proof"] |= {
            "conclusion": [text(claim) for _, claim in conclusions.values()],
            "method": found.basis.method,
        }
        data["holds_for"] = _extent(found, text)
    elif failure := found.failure:
        point, ((claimed, _), (derived, _)) = failure.counterexample, _sides(failure, text)
        example = {"values": {name: str(value) for name, value in point.values.items()}}
        data |= {
            "n": failure.size,
            "given": failure.model.states_at(failure.given),
            "y": failure.model.output.states[failure.claim.y],
            **({} if failure.claim.sign == "==" else {"sign": failure.claim.sign}),
            "claimed": claimed or None,
            "derived": derived or None,
            "counterexample": example | ({"tnorm": point.tnorm} if point.tnorm else {}),
        }
    else:
        data["reason"] = found.reason
    return data
