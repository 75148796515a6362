"""Maxima of many operands, and gates with many assumptions, in which not everything is compared with everything."""

import pickle
import re
from fractions import Fraction
from functools import reduce

import pytest
import sympy
from reference import (
    CALCULI,
    TNORMS,
    brute_force,
    evaluate_table,
    random_gate,
    random_values,
    seeded,
    tnorms_of,
)

import symgates as sg

pytestmark = pytest.mark.filterwarnings("ignore::symgates.GateWarning")

N = 150


@pytest.mark.parametrize("calculus", CALCULI[1:])
@pytest.mark.parametrize("seed", range(25))
def test_small_gates_taken_for_crowds(calculus, seed, monkeypatch):
    for name in ("order.CROWD", "crowds.CROWD", "order._MOST_SOLVED"):
        monkeypatch.setattr(f"symgates.algebra.{name}", 0)
    rng = seeded("crowds", calculus, seed)
    keys = next(keys for keys in iter(lambda: random_gate(rng, calculus), None) if "assume" in keys)
    values, times = random_values(rng, keys), rng.choice(tnorms_of(calculus))
    assert evaluate_table(sg.Gate(**keys).table(), values, times) == brute_force(keys, values, times), keys


@pytest.mark.parametrize(
    ("assume", "kept"),
    [
        (["κ_i + κ1 <= 1"], range(1, N + 1)),
        (["κ_i >= 0.5"], range(1, N + 1)),
        (["κ_i <= κ75"], [75]),
        ([f"κ{k} + 0.1 <= κ{N}" for k in range(1, N)], [N]),
        ([f"2*κ{k} <= κ{k + N // 2}" for k in range(1, N // 2 + 1)], range(N // 2 + 1, N + 1)),
        ([f"κ{k} <= 0.4" for k in range(1, N)] + [f"κ{N} >= 0.5"], [N]),
        ([f"κ{k} <= κ{k + 1}" for k in range(1, N)] + ["κ1 + κ2 <= 1"], [N]),
        ([f"κ{k} == κ{k + 1}" for k in range(1, N)], [1]),
    ],
)
def test_what_stays_of_a_long_maximum(assume, kept):
    entry = sg.gate("uncertain-and", n=N, assume=assume).derive(0, [1] * N)
    assert re.findall(r"κ(\d+)", str(entry).splitlines()[0]) == list(map(str, kept))


@pytest.mark.parametrize("n", [3, 6])
def test_nested_cases_stay_usable_in_sympy(n):
    gate = sg.gate("uncertain-or", n=n, tnorm="hamacher")
    entry, values = gate.entry(0, [1] * n), [Fraction(9 - k, 10) for k in range(n)]
    point = dict(zip(sympy.symbols(gate.parameters), map(sympy.Rational, values), strict=True))
    due = reduce(TNORMS["hamacher"], values)
    assert pickle.loads(pickle.dumps(entry)).subs(point) == due
    for module in ("math", "numpy"):
        assert sympy.lambdify(gate.parameters, entry, module)(*map(float, values)) == pytest.approx(due)
    # The reciprocals of the arguments add up, less a constant.
    assert entry.diff(list(point)[-1]).xreplace(point) == (due / values[-1]) ** 2


def test_a_long_chain_with_arithmetic_is_followed_to_its_end():
    gaps = [f"κ{k} + 0.01 <= κ{k + 1}" for k in range(1, 20)]
    assert sg.prove("κ1*κ2*κ3*κ4 <= κ17*κ18*κ19*κ20", assume=gaps).verdict == "proved"
    gate = sg.gate("uncertain-or", n=20, calculus="max-min", assume=gaps)
    assert str(gate.entry(0, [1, 0] * 10)) == "κ1"


@pytest.mark.parametrize("tnorm", ["einstein", "hamacher", "nilpotent-minimum"])
def test_a_long_tnorm_is_written_out_in_halves(tnorm, monkeypatch):
    monkeypatch.setattr("symgates.algebra.simplify._IN_A_ROW", 7)
    values = {f"κ{k}": Fraction(1000 - k, 1000) for k in range(1, 11)}
    gate = sg.gate("uncertain-or", n=len(values), tnorm=tnorm)
    assert gate.entry(0, [1] * len(values)).xreplace(
        {sympy.Symbol(name): sympy.Rational(value) for name, value in values.items()}
    ) == reduce(TNORMS[tnorm], values.values())
    lengths = [len(str(sg.gate("uncertain-or", n=n, tnorm=tnorm).derive(0, [1] * n))) for n in (40, 400)]
    assert lengths[1] < 25 * lengths[0]
