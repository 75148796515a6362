"""A calculus that is added to `CALCULI`, and nowhere else, is followed by every part or clearly refused."""

from fractions import Fraction
from functools import reduce
from itertools import product

import numpy as np
import pytest
from compiled import CGate, load, rows_of
from manual import needs_program

import symgates as sg
from symgates.algebra.calculi import CALCULI, TNORMS, Possibility
from symgates.algebra.terms import TNORM

NAME = "einstein-possibility"  # so that nothing can go by a prefix


def einstein(a, b):
    return a * b / (2 - a - b + a * b)


@pytest.fixture(autouse=True)
def sixth_calculus(monkeypatch):
    monkeypatch.setitem(CALCULI, NAME, Possibility(NAME, TNORM, TNORMS["einstein"], "einstein"))


def two_of(n):
    """The gate, values for it, and a function that enumerates one of its rows."""
    gate = sg.gate("uncertain-k-of-n", n, calculus=NAME)
    values = [Fraction(k + 2, n + 4) for k in range(n)]

    def row(x):
        entries = [0, 0]
        for z in product(*(range(state + 1) for state in x)):
            weights = [
                value if state > latent else 1 for value, state, latent in zip(values, x, z, strict=True)
            ]
            entries[sum(z) >= 2] = max(entries[sum(z) >= 2], reduce(einstein, weights, Fraction(1)))
        return entries

    return gate, dict(zip(gate.parameters, values, strict=True)), row


def test_its_table_is_derived_and_checked():
    gate, values, row = two_of(3)
    table = gate.table()
    for x in rows_of(gate):
        assert [entry.subs(values) for entry in table[x]] == row(x)
    for format in ("text", "csv", "markdown", "latex", "json"):
        assert gate.check(table.render(format)).verdict == "proved"
    assert gate.check("X1,X2,X3,P(Y=0)\n1,1,0,min(κ1, κ2)\n").verdict == "wrong"


@pytest.mark.parametrize("n", [3, 11], ids=["whole", "cut in two"])
def test_its_numbers_agree_in_every_target(n, tmp_path):
    gate, values, row = two_of(n)
    floats, sample = list(map(float, values.values())), rows_of(gate)[:: 1 if n == 3 else 293]
    assert [load(gate, "python").distribution(x, *values.values()) for x in sample] == list(map(row, sample))
    needs_program("gcc")
    for table in (
        gate.evaluate(values),
        load(gate, "numpy").table(*floats),
        CGate(gate, tmp_path).table(*floats),
    ):
        np.testing.assert_allclose([table[x] for x in sample], np.array(list(map(row, sample)), float))


def test_claims_are_about_its_own_product():
    assert sg.prove("a*b == mul(a, b)/(2 - a - b + mul(a, b))", NAME).verdict == "proved"
    assert sg.prove("a*b == min(a, b)", NAME).verdict == "wrong"
    assert (
        sg.prove("a <= 0.5", NAME, assume="a*a <= 0.25").verdict == "wrong"
    )  # it holds under min and product


def test_a_network_gives_its_joint_and_refuses_what_it_lacks():
    cause = {"states": [0, 1], "table": [1, 0.5]}
    effect = {"states": [0, 1], "parents": ["A"], "table": [[1, 0], [0.4, 1]]}
    network = sg.Network(calculus=NAME, node={"A": cause, "B": effect})
    assert network.query("A", "B=0", joint=True)[1] == pytest.approx(einstein(0.5, 0.4))
    with pytest.raises(sg.InputError, match=f"not under {NAME}"):
        network.query("A", "B=0")
    with pytest.raises(sg.InputError, match="possibilities"):
        network.exported("bif")
