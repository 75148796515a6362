"""Derivatives of entries, against exact differences of the enumerated definition."""

import json
from fractions import Fraction

import pytest
import reference
import sympy
from manual import refusal, run
from reference import evaluate, seeded
from typeset import typeset

import symgates as sg

STEP = Fraction(1, 10**40)


def value_of(entry, values, times):
    data = json.loads(entry.render("json"))
    return evaluate(data["entry"], reference.with_subexpressions(data["where"], values, times), times)


def nudged(rng, values):
    """Off every tie, where a maximum has no derivative."""
    return {
        name: value * Fraction(rng.randint(9000, 9900), 10007) + Fraction(1, rng.randint(900, 9000))
        for name, value in values.items()
    }


@pytest.mark.filterwarnings("ignore::symgates.GateWarning")
@pytest.mark.parametrize("tnorm", [None, *reference.TNORMS])
def test_random_gates_agree_with_differences(tnorm, rounds=range(12)):
    calculus, times = "max-tnorm" if tnorm else "sum-product", reference.TNORMS[tnorm or "product"]
    nonzero = 0
    for seed in rounds:
        rng = seeded("derivative", tnorm, seed)
        keys = reference.random_gate(rng, calculus, 3)
        keys.pop("assume", None)
        gate, values = sg.Gate(**keys, tnorm=tnorm), nudged(rng, reference.random_values(rng, keys))
        table = reference.brute_force(keys, values, times)
        for name in gate.parameters[:3]:
            moved = reference.brute_force(keys, values | {name: values[name] + STEP}, times)
            for (given, _), before, after in list(zip(gate.table(), table, moved, strict=True))[-4:]:
                for y, a, b in zip(gate.output.states, before, after, strict=True):
                    found = value_of(gate.derive(y, given, wrt=name), values, times)
                    assert abs(found - (b - a) / STEP) < 1e-30, (keys, name, given, y)
                    nonzero += found != 0
    assert nonzero > 5 or tnorm == "drastic"


@pytest.mark.parametrize("calculus", ["sum-product", "max-product", "max-min"])
def test_a_long_entry_keeps_its_subexpressions(calculus):
    n, times = 60, reference.tnorms_of(calculus)[0]
    row = ["rest", "mul(a, r_i)"] if calculus == "sum-product" else ["mul(a, r_i)", 1]
    gate = sg.Gate(calculus=calculus, n=n, combine="sum(ζ) >= 3", local={0: [1, 0], 1: row})
    values = nudged(seeded("long"), dict.fromkeys(gate.parameters, Fraction(1, 2)))
    entry, slope = gate.derive(0, [1] * n), gate.derive(0, [1] * n, wrt="a")
    before, after = (value_of(entry, values | {"a": values["a"] + step}, times) for step in (0, STEP))
    assert abs(value_of(slope, values, times) * STEP / (after - before) - 1) < 1e-30
    assert len(str(slope)) < 30 * len(str(entry))


@pytest.mark.parametrize(
    ("line", "due"),
    [
        ("leaky-noisy-or -n 3 --given 1,1,1 --y 1 --wrt q1", "-q2*q3*(1 - l)"),
        ("noisy-or -n 3 --given 1,0,1 --y 1 --wrt q2", "0"),
        ("noisy-or -n 3 --given 1,1,1 --y 1 --wrt q1 --wrt q_2", "-q3"),
        ("noisy-k-of-n -n 4 --given 1,1,1,1 --y 1 --set p_i=p --wrt p", "12*p*(1 - p)**2"),
        ("noisy-or-compound --given 1,1 --y 1 --wrt l", "-(1 - p1)*(1 - p2)/(1 - l)**2"),
        ("uncertain-or --calculus max-min --given 1,1 --y 0 --wrt kappa1", "1 if κ1 < κ2 else 0"),
    ],
)
def test_derivatives_are_simplified(line, due):
    assert run(f"entry {line}").stdout.splitlines()[0] == due


def test_python_gives_sympy_and_latex_names_the_derivative(tmp_path):
    gate, q1 = sg.gate("noisy-xor", n=3, set={"p_i": "1 - q_i"}), sympy.Symbol("q1")
    assert sympy.expand(gate.entry(1, (1, 1, 1), wrt=q1) - gate.entry(1, (1, 1, 1)).diff(q1)) == 0
    latex = gate.derive(1, (1, 1, 1), wrt="q1").render("latex", standalone=True)
    assert r"\frac{\partial}{\partial q_{1}} P(Y = 1" in latex
    assert "∂" in typeset(latex, tmp_path, 1)[0]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("uncertain-or --wrt κ1", "depends on which t-norm"),
        ("noisy-or --wrt q3", 'unknown parameter "q3"'),
        ("noisy-or --wrt q_i", "Name one, such as q1"),
        ("noisy-or --wrt q1 --set q_i=0.2", "Keep it with --set q1=q1"),
        ("noisy-or --wrt q1 --assume q1==q2", "from changing alone"),
        ("noisy-or --wrt q1 --steps", "Leave out one"),
    ],
)
def test_what_has_no_derivative_is_refused(line, message):
    assert message in refusal(f"entry {line} --given 1,1 --y 0")


def test_hamachers_product_is_smooth_where_one_factor_is_0():
    slope = sg.gate("uncertain-or", tnorm="hamacher").entry(0, (1, 1), wrt="κ1")
    assert slope.subs({"κ1": 0, "κ2": sympy.Rational(1, 2)}) == 1
