"""Formulas with an order or with terms that cancel are proved, and none that only looks like one of them."""

import pytest

import symgates as sg
from symgates.formulas.proofs import Prover
from symgates.model.equations import Equation
from symgates.notation.syntax import parse
from symgates.read.family import Family

M = "sum(X_i for i in parents)"
EARLIER = "prod(1 - p_j*X_j for j in parents if j < i)"
JOINT = "prod(p_i*X_i for i in S)"
SETS = "for r in range(1, n + 1) for S in subsets(parents, r)"
LINKED = "prod(1 - p_i for i in parents if X_i == 1)"
OR, NET, HENRION = (sg.gate(f"noisy-or-{name}") for name in ("link", "net", "compound"))
BOUNDED, MINIMUM = (sg.gate("uncertain-or", calculus=name) for name in ("max-lukasiewicz", "max-min"))
TIED = sg.Gate(calculus="max-tnorm", combine="sum(ζ) >= 2", local={0: [1, 0], 1: [1, "p"]})


def holds(gate, y, text):
    """By counting alone: the trials at small n, which might also catch a fault, are left out."""
    return Prover(gate.model, Family(gate.model.keys)).holds([Equation(parse(text), (y,))])


@pytest.mark.parametrize(
    ("gate", "y", "text"),
    [
        (OR, 1, f"sum(p_i*X_i*{EARLIER} for i in parents)"),
        (OR, 1, "sum(p_i*prod((1 - p_j)**X_j for j in parents if j > i) for i in parents if X_i == 1)"),
        (NET, 1, f"l + (1 - l)*sum(p_i*{EARLIER} for i in parents if X_i == 1)"),
        (
            sg.gate("noisy-max"),
            1,
            "sum((1 - q01_i if X_i == 1 else q12_i if X_i == 2 else 0)"
            "*prod(q01_j if X_j == 1 else q02_j for j in parents if j < i and X_j > 0)"
            "*prod(q02_j + q12_j for j in parents if j > i and X_j == 2) for i in parents)",
        ),
        (OR, 1, f"sum((-1)**(r + 1)*{JOINT} {SETS})"),
        (
            OR,
            1,
            f"sum((-1)**(len(S) - 1)*{JOINT} for r in range(n + 1) if r > 0 for S in subsets(parents, r))",
        ),
        (OR, 1, f"sum((-1)**(r - 1)*sum({JOINT} for S in subsets(parents, r)) for r in range(1, n + 1))"),
        (
            OR,
            0,
            "sum((-1)**r*prod(p_i for i in S) for r in range(n + 1) for S in subsets([i for i in parents if X_i], r))",
        ),
        (BOUNDED, 0, "max(0, 1 - sum(1 - κ_i for i in parents if X_i == 1))"),
        (BOUNDED, 0, f"max(0, sum(κ_i*X_i for i in parents) - {M} + 1)"),
        (BOUNDED, 0, "max(sum(P(ζ[i] == 0) for i in parents) - (n - 1), 0)"),
        (HENRION, 0, f"(1 - l)**(1 - {M})*{LINKED}"),
        (HENRION, 0, f"{LINKED}/(1 - l)**({M} - 1)"),
        (TIED, 1, f"p*p if {M} >= 2 else 0"),
    ],
)
def test_it_is_proved(gate, y, text):
    assert holds(gate, y, text)


@pytest.mark.parametrize(
    ("gate", "y", "text"),
    [
        (OR, 1, f"sum(p_i*{EARLIER} for i in parents)"),
        (OR, 1, f"sum(p_i*X_i*{EARLIER} for i in parents if n < 500)"),
        (OR, 1, f"sum(p_i*X_i*{EARLIER.replace('<', '<=')} for i in parents)"),
        (OR, 1, f"sum(p_i*X_i*{EARLIER}*{EARLIER} for i in parents)"),
        (OR, 1, f"sum(p_i*X_i*{EARLIER}*{EARLIER.replace('<', '>')} for i in parents)"),
        (OR, 1, "sum(p_i*X_i*prod(1 - p_i*X_i for j in parents if j < i) for i in parents)"),
        (OR, 1, "sum(p_i*X_i*prod(1 - p_j*X_j for j in parents if j < i and j > i) for i in parents)"),
        (OR, 1, "sum(p_i*X_i*prod(1 - p_j*X_j for j in parents if j < i and j > i - 500) for i in parents)"),
        (OR, 1, f"sum((-1)**r*{JOINT} {SETS})"),
        (OR, 1, f"sum((-1)**(2*r + 1)*{JOINT} {SETS})"),
        (OR, 1, f"sum((-2)**(r + 1)*{JOINT} {SETS})"),
        (OR, 1, f"sum((-1)**(r + 1)*{JOINT} {SETS.replace('n + 1', '500')})"),
        (OR, 1, f"sum((-1)**(r + 1)*{JOINT} {SETS.replace('n + 1', 'n')})"),
        (OR, 1, f"sum((-1)**(r + 1)*{JOINT} {SETS.replace('(1, ', '(')})"),
        (OR, 1, f"sum((-1)**(r + 1)*{JOINT} {SETS.replace('(1, ', '(2, ')})"),
        (OR, 1, f"sum((-1)**(r + 1)*{JOINT} {SETS.replace('n + 1', 'n + 1, 2')})"),
        (OR, 1, f"sum((-1)**(r + 1)*{JOINT} {SETS.replace(' for S', ' if r < 500 for S')})"),
        (OR, 1, f"sum((-1)**(r + 1)*{JOINT} {SETS} if r < 500)"),
        (OR, 1, f"sum((-1)**(r + 1)*prod(p_i*X_i*(r < 500) for i in S) {SETS})"),
        (MINIMUM, 0, "max(0, 1 - sum(1 - κ_i for i in parents if X_i == 1))"),
        (BOUNDED, 0, "max(0.001, 1 - sum(1 - κ_i for i in parents if X_i == 1))"),
        (BOUNDED, 0, "max(0, 2 - sum(1 - κ_i for i in parents if X_i == 1))"),
        (BOUNDED, 0, "max(0, sum(P(ζ[i] == 0) for i in parents) - n)"),
        (BOUNDED, 1, f"abs(max(0, 1 - {M} - {M})) if {M} > 0 else 0"),
        (HENRION, 0, f"(1 - l)**(2 - {M})*{LINKED}"),
        (HENRION, 0, f"(1 - l)**(1 - n)*{LINKED}"),
        (HENRION, 0, f"(1 - l)**(1 - min({M}, 500))*{LINKED}"),
        (HENRION, 0, f"{LINKED}/(1 - l)**(1 - {M})"),
        (NET, 0, f"(1 - l)**(1 - {M})*{LINKED}"),
        (TIED, 1, "p*p"),
        (TIED, 1, f"max(p, p*p) if {M} >= 2 else 0"),
        (TIED, 1, f"p*max(p, 0.5) if {M} >= 2 else 0"),
        (TIED, 1, f"p*p if {M} >= 1 else 0"),
        (TIED, 1, f"p*p*p if {M} >= 2 else 0"),
        (TIED, 1, f"p*p if 2 <= {M} < 500 else 0"),
    ],
)
def test_a_wrong_one_is_not(gate, y, text):
    assert not holds(gate, y, text)
