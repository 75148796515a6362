"""From the keys of a gate file to a checked model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import filterfalse
from typing import Any

from symgates.algebra.calculi import Calculus, calculus_named
from symgates.algebra.relations import Relation
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import ZERO, parameters_of
from symgates.errors import InputError, at, listed
from symgates.model.gate import Latent, Model, Threshold
from symgates.model.variables import label
from symgates.notation.grounding import Scope, ground
from symgates.notation.meaning import Reader
from symgates.notation.syntax import Syntax, parse_among
from symgates.read import definition
from symgates.read.causes import Layout, read_layout
from symgates.read.constants import read_constants
from symgates.read.formula import require_readable, with_formula
from symgates.read.keys import (
    GATE_KEYS,
    as_count,
    as_expression,
    as_list,
    as_table,
    as_text,
    require_format,
)
from symgates.read.symbols import read_symbols
from symgates.read.tnorms import read_tnorm
from symgates.read.weights import WeightChecker


def read_gate(document: Mapping[str, Any]) -> Model:
    keys = as_table(document, GATE_KEYS)
    require_format(keys)
    calculus = read_calculus(keys)
    constants = read_constants(keys)
    reader = Reader(Algebra(calculus), bound=constants.numbers(with_letters=False))
    layout = read_layout(keys, reader)
    constants = constants.beside(layout, keys)
    reader = replace(reader, bound=constants.numbers())
    if "rule" in keys and "formula" not in keys:
        keys.setdefault("combine", f"max({', '.join(['ζ', *(leak.name for leak in layout.leaks)])})")
    model = _defined(keys, layout, definition.read_scope(layout, constants.values), reader)
    typed, model = (
        model,
        _weighted(replace(model, letters=constants.letters), layout, constants.settings, reader),
    )
    return replace(model, latex=read_symbols(model, typed, reader))


def read_calculus(keys: Mapping[str, Any]) -> Calculus:
    with at("calculus"):
        if "calculus" not in keys:
            raise InputError(
                'it is missing. Write calculus = "sum-product" for a noisy gate, or "max-tnorm".'
            )
        calculus = calculus_named(as_text(keys["calculus"]))
    if "tnorm" not in keys:
        return calculus
    with at("tnorm"):
        if not calculus.takes_tnorm:
            raise InputError(f"{calculus.name} has its own product. Choose the calculus max-tnorm.")
        return read_tnorm(as_text(keys["tnorm"]))


def _defined(keys: dict[str, Any], layout: Layout, scope: Scope, reader: Reader) -> Model:
    """The model with its function, formula and output. Its rows are still as typed."""
    latents = []
    for cause in layout.causes + layout.leaks:
        rows = tuple(tuple(weight or ZERO for weight in draft.weights) for draft in cause.drafts)
        values = cause.values or tuple(range(len(rows[0])))
        is_deterministic, typed = cause.values is not None, tuple(draft.weights for draft in cause.drafts)
        latents.append(
            Latent(cause.name, rows, values, cause.parent, cause.when, is_deterministic, cause.number, typed)
        )
    widest = range(max(len(latent.values) for latent in latents)) if latents else range(1)
    combination = function = None
    trees: tuple[Syntax, ...] = ()
    if "combine" in keys:
        with at("combine"):
            combination, function = definition.read_function(keys["combine"], scope, latents, layout)
            definition.refuse_quantities(combination.tree, scope, latents, layout.parents, function)
            default = definition.default_states(function, keys.get("formula"))
        output = definition.read_output(keys, default)
        with at("combine"):
            y_values = definition.numbering(function, output, latents)
        if y_values != tuple(range(len(y_values))):
            function = function.map(y_values.index)
    elif "formula" in keys:
        output = definition.read_output(
            keys, list(keys["formula"]) if isinstance(keys["formula"], Mapping) else widest
        )
        y_values = output.values
    else:
        raise InputError('a gate needs combine or formula, as in combine = "any(ζ)".')
    if "formula" in keys:
        own = {*scope, *parameters_of(*(weight for latent in latents for weight in latent.typed))}
        with at("formula"):
            trees = tuple(
                parse_among(text, own) for text in definition.formula_texts(keys["formula"], output)
            )
    if output.name in {parent.name for parent in layout.parents}:
        raise InputError(f'output: a parent is named "{output.name}" too. Give the output its own name.')
    name = label(keys.get("name", "gate"))
    model = Model(name, reader.algebra, tuple(layout.parents), output, tuple(latents), function)
    model = replace(
        model, keys=keys, scope=scope, y_values=y_values, combination=combination, formula_trees=trees
    )
    with at("formula"):
        model = model if function else with_formula(model)  # alone, it may bring parameters for `set`
    with at("threshold"):
        return (
            replace(model, threshold=_threshold(keys["threshold"], model)) if "threshold" in keys else model
        )


def _weighted(model: Model, layout: Layout, settings: Mapping[str, Any], reader: Reader) -> Model:
    """The model with `set` and `assume` applied, and its rows checked."""
    checker = WeightChecker(reader, model.parameters, settings, model.keys.get("assume", []))
    latents = []
    for cause, typed in zip(layout.causes + layout.leaks, model.latents, strict=True):
        rows = []
        for place, weights in cause.drafts:
            with at(place):
                rows.append(checker.row(weights))
        latents.append(replace(typed, rows=tuple(rows)))
    with at("threshold"):
        counted = _countable(model, latents) if model.threshold else []
    algebra, formula = checker.algebra(*counted), checker.formula(model.formula)
    threshold = model.threshold and replace(
        model.threshold, presumed=tuple(filterfalse(checker.has, counted))
    )
    model = replace(model, typed_formula=model.formula or (), threshold=threshold)
    model = replace(model, algebra=algebra, latents=tuple(latents), formula=formula, settings=checker.values)
    if model.formula_trees and model.function:
        with at("formula"):
            require_readable(model)
    return model


def _threshold(spec: object, model: Model) -> Threshold:
    table = as_table(spec, ("at", "count"))
    calculus, size = model.calculus, model.output.size
    if table.get("count") not in ("causes", "combinations"):
        raise InputError('say what it counts: count = "causes" or count = "combinations".')
    bounds = [_bound(item, model.scope) for item in as_list(table.get("at", []))]
    if len(bounds) != size:
        raise InputError(
            f"at has {len(bounds)} numbers, and needs one for each of the {size} states of {model.output.name}."
        )
    if not calculus.overlaps:
        raise InputError("it raises a possibility to 1, so it needs a max calculus.")
    if table["count"] == "combinations":
        if calculus.takes_tnorm:
            raise InputError("the count of combinations depends on the t-norm. Choose one, as in max-min.")
        if sum(latent.is_leak for latent in model.latents) > 1:
            raise InputError("combinations are measured against the leak, so there may be only one.")
    if not definition.is_maximum(model):
        raise InputError("it belongs to the MAX gate. Leave combine out, or make it the maximum of all ζ.")
    return Threshold(tuple(bounds), table["count"])


def _bound(value: object, scope: Scope) -> int:
    """A number, or an expression in n and the constants."""
    bound = ground(parse_among(as_expression(value), scope), scope)
    return as_count(bound.value if bound.kind == "number" else value, 1)


def _countable(model: Model, latents: Sequence[Latent]) -> list[Relation]:
    """A symbolic weight counts as above 0, which the result then lists among its assumptions."""
    assert model.threshold is not None
    by_weight = model.threshold.count == "combinations"
    weights = [weight for latent in latents if by_weight or not latent.is_leak for weight in latent.weights]
    symbolic = [weight for weight in dict.fromkeys(weights) if parameters_of(weight)]
    if symbolic and by_weight and not model.calculus.selects:
        raise InputError(
            f"only under max-min can combinations be counted with symbols. Set {listed(parameters_of(*symbolic))}."
        )
    return [Relation(weight, ">", ZERO) for weight in symbolic]
