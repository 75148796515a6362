"""A table takes shortcuts that one entry does not: it renames rows, checks few of them, and counts fewer events."""

import itertools
from fractions import Fraction

import pytest
from reference import evaluate

import symgates as sg

pytestmark = pytest.mark.filterwarnings("ignore::symgates.GateWarning")

LINKED = {0: [1, 0], 1: ["rest", "p_i"]}


def by_formula(formula, n):
    return sg.Gate(calculus="sum-product", n=n, local=LINKED, formula=formula)


def dot(p, x):
    return sum(a * b for a, b in zip(p, x, strict=True))


def texts(gate):
    return [
        line.split("|")[1:-1] for line in gate.table().render("markdown").splitlines() if line[:1] == "|"
    ][2:]


@pytest.mark.parametrize("calculus", ["max-tnorm", "max-min", "max-product"])
@pytest.mark.parametrize("name", ["uncertain-max", "leaky-uncertain-max", "leaky-uncertain-min"])
def test_entries_with_one_witness_are_those_that_counting_gives(name, calculus):
    gate = sg.gate(name, n=4, calculus=calculus)
    for given, cells in zip(itertools.product(range(3), repeat=4), texts(gate), strict=True):
        assert [cell.strip(" `") for cell in cells[4:]] == [str(gate.derive(y, given)) for y in range(3)]


@pytest.mark.parametrize(
    ("present", "expected"),
    [
        ("sum(P(ζ[i] == 1) for i in parents)/n", lambda p, x: dot(p, x) / 7),
        ("(P(ζ1 == 1) + sum(P(ζ[i] == 1) for i in parents))/8", lambda p, x: (p[0] * x[0] + dot(p, x)) / 8),
        ("sum(p_i*(1 - X_i) for i in parents)/n", lambda p, x: (sum(p) - dot(p, x)) / 7),
        ("sum(p_i*(1 + X_i) for i in parents)/14", lambda p, x: (sum(p) + dot(p, x)) / 14),
        ("(p3 + sum(P(ζ[i] == 1) for i in parents))/8", lambda p, x: (p[2] + dot(p, x)) / 8),
        ("(X3 + sum(P(ζ[i] == 1) for i in parents))/8", lambda p, x: (x[2] + dot(p, x)) / 8),
    ],
)
def test_the_rows_of_a_formula_are_renamed_only_where_it_allows(present, expected):
    p = [Fraction(1, prime) for prime in (3, 5, 7, 11, 13, 17, 19)]
    values = {f"p{i}": value for i, value in enumerate(p, 1)}
    rows = texts(by_formula(f"{present} if y == 1 else 1 - {present}", 7))
    for x, cells in zip(itertools.product(range(2), repeat=7), rows, strict=True):
        assert [evaluate(cell.strip(" `"), values) for cell in cells[7:]] == [
            1 - expected(p, x),
            expected(p, x),
        ]


@pytest.mark.parametrize(
    ("formula", "complaint"),
    [
        ("P(ζ1 == y)*(1 - prod(X_i for i in parents)/2)", r"\(1, 1, .* is not normalised"),
        ("(sum(P(ζ[i] == y) for i in parents) + prod(P(ζ[i] == 1) for i in parents))/n", "is not normalised"),
        (
            "2*prod(X_i for i in parents) if y else 1 - 2*prod(X_i for i in parents)",
            "negative",
        ),
        (
            "2*prod(P(ζ[i] == 1) for i in parents) if y else 1 - 2*prod(P(ζ[i] == 1) for i in parents)",
            "negative",
        ),
    ],
)
def test_a_formula_that_fails_in_its_last_row_alone_is_refused(formula, complaint):
    with pytest.raises(sg.InputError, match=complaint):
        by_formula(formula, 9).table()
