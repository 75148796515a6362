"""An answer in a few symbols, found with numbers alone.

A table that is affine in its symbols is fixed by its values at their corners: all 0, and each in turn 1. Those
values stand along one more axis, which elimination keeps. The answer is affine along each such axis.
"""

import itertools
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from symgates.algebra.arithmetic import divide, linear, product
from symgates.algebra.expansion import TooLarge, ratio
from symgates.algebra.relations import value_at
from symgates.algebra.terms import NUMBER, ONE, PARAMETER, Term, number, parameter, parameters_of
from symgates.model.network import Factor, Question
from symgates.networks.domains import Domain
from symgates.networks.elimination import Elimination, schedule
from symgates.networks.inference import Inference, impossible
from symgates.networks.rounding import rounded

_MOST_COEFFICIENTS = 2**12
_EXPANDED = 2000


def interpolated(inference: Inference, question: Question, joint: bool, exact: bool) -> list[Term] | None:
    """What `Inference.answer` gives, with coefficients rounded unless `exact`. None if it is not of this kind."""
    task, conditioned = inference.task(question), inference.conditions(question, joint)
    tables, axes = inference.tables(task), {}
    for place, table in enumerate(tables):
        if not table.is_numeric:
            symbolic = {weight for weight in table.weights.flat if weight.op != NUMBER}
            if not all(map(_is_affine, symbolic)):
                return None
            axes["corner", place] = names = parameters_of(*symbolic)
            tables[place] = _at_corners(table, ("corner", place), names, symbolic)
    keep: dict[Any, int] = {axis: 1 + len(names) for axis, names in axes.items()} | task.keep
    if not axes or math.prod(keep.values()) > _MOST_COEFFICIENTS:
        return None
    plan = schedule(tables, task.evidence, keep)

    def run(domain: Domain) -> list[Term]:
        done, shape = Elimination(tables, task.evidence, plan, domain), [*(keep[axis] for axis in axes), -1]
        if not conditioned:
            return _polynomials(done.scaled(done.weights).reshape(shape), list(axes.values()), exact)
        if done.is_impossible:
            raise impossible(question)
        corners, symbols = _without_common_factors(done.weights.reshape(shape), list(axes.values()), exact)
        with_total = np.concatenate([corners, corners.sum(-1, keepdims=True)], -1)
        *tops, bottom = _polynomials(with_total, symbols, exact, is_relative=True)
        return [divide(top, bottom) for top in tops]

    return inference.in_numbers(run, plan, exact)[1 if question.claim else 0 :]


def _is_affine(weight: Term) -> bool:
    try:
        top, bottom = ratio(weight, _EXPANDED)
    except TooLarge:
        return False
    return set(bottom) == {()} and all(not own or (len(own), own[0].op) == (1, PARAMETER) for own in top)


def _at_corners(table: Factor, axis: Any, names: Sequence[str], symbolic: set[Term]) -> Factor:
    corners = []
    for corner in [None, *names]:
        point = {name: int(name == corner) for name in names}
        values = {weight: number(value_at(weight, point) or 0) for weight in symbolic}
        corners.append([values.get(weight, weight) for weight in table.weights.flat])
    return Factor((axis, *table.variables), np.array(corners, dtype=object).reshape(-1, *table.weights.shape))


def _without_common_factors(
    corners: Any, symbols: list[list[str]], exact: bool
) -> tuple[Any, list[list[str]]]:
    """Symbols that scale all the weights alike cancel from a posterior. Along their axes the array has rank 1."""
    for group in [range(len(symbols)), *([axis] for axis in reversed(range(len(symbols))))]:
        if not symbols:
            break
        rest = corners.sum(tuple(group), keepdims=True)
        scale = corners.sum(tuple(k for k in range(corners.ndim) if k not in group), keepdims=True)
        left, right = (corners * corners.sum()).ravel(), (scale * rest).ravel()
        if corners.sum() and not rounded(left - right, abs(left) + abs(right), exact).values.any():
            corners, symbols = (
                rest.squeeze(tuple(group)),
                [own for k, own in enumerate(symbols) if k not in group],
            )
    return corners, symbols


def _polynomials(
    corners: Any, symbols: list[list[str]], exact: bool, is_relative: bool = False
) -> list[Term]:
    """One for each place on the last axis. If `is_relative`, the last starts with the coefficient 1."""
    values, sizes = corners.copy(), abs(corners)
    for axis in range(len(symbols)):
        along, size = np.moveaxis(values, axis, 0), np.moveaxis(sizes, axis, 0)
        along[1:] -= along[0]
        size[1:] += size[0]
    products = [product(own) for own in itertools.product(*([ONE, *map(parameter, own)] for own in symbols))]
    monomials = sorted(dict.fromkeys(products), key=lambda monomial: monomial.size)
    places = list(map({monomial: place for place, monomial in enumerate(monomials)}.__getitem__, products))
    # one symbol may stand on several axes
    sums = np.zeros((2, len(monomials), corners.shape[-1]), corners.dtype)
    for total, part in zip(sums, (values, sizes), strict=True):
        np.add.at(total, places, part.reshape(len(places), -1))
    if is_relative:
        first = sums[0, np.flatnonzero(rounded(sums[0, :, -1], sums[1, :, -1], exact).values)[0], -1]
        sums = sums / (Fraction(first) if exact else first)
    columns = [rounded(own, abs(size), exact) for own, size in zip(sums[0].T, sums[1].T, strict=True)]
    return [linear([(Fraction(own.number(k)), part) for k, part in enumerate(monomials)]) for own in columns]
