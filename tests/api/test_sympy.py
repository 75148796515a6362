"""Entries and formulas as SymPy takes them: substituted, typeset and turned into functions."""

import pickle
from fractions import Fraction

import numpy as np
import pytest
import sympy
from manual import ROOT
from reference import seeded
from typeset import paper, typeset

import symgates as sg

pytestmark = pytest.mark.filterwarnings("ignore::symgates.GateWarning")
FILES = [
    *sorted((ROOT / "tests/cases/gates").glob("*.toml")),
    *sorted((ROOT / "tests/cases/papers").glob("*.toml")),
]
GATES = [*sg.gates(), *(path for path in FILES if path.stem != "trimmed-mean")]  # which has no formula


def some_values(gate, rng):
    """Small ones, with a leak's the least, which meets the assumptions of these gates."""
    return {name: Fraction(1 if name == "l" else rng.randint(2, 30), 100) for name in gate.parameters}


def written_out(expression, gate, given, values):
    """At the gate's own size, with the states `given`, by the names that the manual lists."""
    model = gate.model
    groups = {name: model.members[name] for name in model.keys.get("group", ())}
    sizes = {"n": len(gate.parents)} | {f"n_{name}": len(places) for name, places in groups.items()}
    flat = expression.subs({sympy.Symbol(name): size for name, size in sizes.items()}).doit()
    numbers = [parent.values[place] for parent, place in zip(gate.parents, given, strict=True)]
    known = values | {parent.name: number for parent, number in zip(gate.parents, numbers, strict=True)}

    def value(item):
        stem, (rank,) = str(item.base), item.indices
        if stem == "X" or stem.startswith("X_"):
            return numbers[groups[stem[2:]][rank - 1] if stem[2:] else rank - 1]
        return values[f"{stem}_{rank}" if stem[-1].isdigit() else f"{stem}{rank}"]

    for _ in range(2):  # limits may depend on the states
        items = {own: sympy.S(value(own)) for own in flat.atoms(sympy.Indexed) if own.indices[0].is_Integer}
        flat = flat.xreplace(items).doit()
    flat = flat.xreplace({own: sympy.S(known[own.name]) for own in flat.free_symbols}).doit()
    return float(flat.replace(sg.T, sympy.Min))


def assert_agrees(gate, rows=3):
    rng, formula = seeded("sympy", gate.name), gate.formula()
    values, whole = some_values(gate, rng), formula.to_sympy()
    table = gate.evaluate({name: float(value) for name, value in values.items()})
    for row in range(rows):
        given = tuple(rng.randrange(own.size) if row else own.size - 1 for own in gate.parents)
        for y, number in enumerate(gate.model.y_values):
            one = formula.to_sympy(gate.output.states[y]) if row else whole.subs("y", number)
            assert written_out(one, gate, given, values) == pytest.approx(table[given][y], abs=1e-12), (
                given,
                y,
            )


def sized(source, **options):
    gate = sg.gate(source, **options)
    return gate if gate.model.keys.keys() & {"parent", "group", "rule"} else sg.gate(gate, 3)


@pytest.mark.parametrize("source", GATES, ids=lambda own: getattr(own, "stem", own))
def test_a_formula_in_sympy_gives_the_table(source):
    assert_agrees(sized(source))


@pytest.mark.parametrize(
    "options", [{"calculus": "max-min"}, {"calculus": "max-product"}, {"tnorm": "einstein"}]
)
@pytest.mark.parametrize("settings", [{}, {"κ_i": "κ"}])
def test_a_formula_has_the_chosen_tnorm(options, settings):
    gate = sized("uncertain-k-of-n", set=settings, **options)
    assert not gate.formula().to_sympy().has(sg.T)
    assert_agrees(gate)


def test_the_classic_formulas_are_sympys_own():
    i, n = sympy.symbols("i n")
    q, x, z = map(sympy.IndexedBase, ("q", "X", "ζ"))
    formula = sg.gate("noisy-or").formula()
    assert formula.to_sympy(1) == 1 - sympy.Product(q[i] ** x[i], (i, 1, n))
    assert formula.to_sympy(0, in_parameters=False) == sympy.Product(sg.P(sympy.Eq(z[i], 0)), (i, 1, n))
    assert sg.gate("noisy-average").formula().to_sympy(1).has(sympy.Sum)


def test_a_letter_and_an_open_range_of_states_stay():
    k = sympy.Symbol("k")
    tied = sg.gate("noisy-k-of-n", set={"k": "k", "p_i": "q"}).formula().to_sympy(1)
    every = dict.fromkeys([sympy.IndexedBase("X")[j] for j in range(1, 6)], 1)
    assert tied.subs({k: 4, "n": 5}).doit().subs(every).doit().subs("q", sympy.S.Half) == Fraction(6, 32)
    adder = sg.gate("noisy-adder", set={"p_i": "q"}).formula().to_sympy()
    assert adder.subs({"y": 4, "n": 5}).doit().subs(every).doit().subs("q", sympy.S.Half) == Fraction(5, 32)


def test_no_formula_and_a_wrong_one_are_refused():
    with pytest.raises(sg.InputError, match="wrong"):
        sg.gate("noisy-or").check(r"P(Y=0 \mid x) = \sum_i q_i").to_sympy()
    with pytest.raises(sg.InputError, match="unknown state"):
        sg.gate("noisy-or").formula().to_sympy(2)


def test_sympys_latex_compiles(tmp_path):
    names = ("uncertain-max", "leaky-uncertain-or", "noisy-vote", "uncertain-nin-and", "uncertain-k-of-n")
    gates = [*map(sg.gate, names), sg.gate("noisy-or", set={"q1": "é_1", "q2": "λ_cold"})]
    parts = [gate.entry(y, [own.states[-1] for own in gate.parents]) for gate in gates for y in (0, 1)]
    parts += [gate.formula().to_sympy(in_parameters=own) for gate in gates[:-1] for own in (True, False)]
    texts = list(map(sympy.latex, parts))
    assert r"\kappa_{1}^{12}" in texts[1]
    boxes = (rf"\makebox[0pt]{{${text}$}}\par" for text in texts)
    typeset(paper(r"% Needs \usepackage{amsmath}", *boxes), tmp_path, runs=1)


def test_a_symbol_with_its_own_latex_is_the_plain_one():
    ours, plain = sg.gate("uncertain-or").entry(0, (1, 0)), sympy.Symbol("κ1")
    assert ours == plain == ours == pickle.loads(pickle.dumps(ours)) and {ours: 1}[plain] == 1
    assert ours != sympy.Symbol("κ1", real=True) and ours != sympy.Dummy("κ1") and ours - plain == 0
    assert (ours + 2).subs(plain, 1) == (plain + 3).subs(ours, 0) == (3 * plain).diff(ours) == 3
    assert sympy.latex(ours, symbol_names={plain: "k"}) == "k"


@pytest.mark.parametrize("tnorm", ["min", "product", "lukasiewicz", "einstein", "hamacher", "drastic"])
def test_lambdify_with_a_chosen_tnorm(tnorm):
    gate, values = sg.gate("uncertain-k-of-n", 4, tnorm=tnorm), [np.array([0.7, 0.9]), 0.8, 1, 0.95]
    function = sympy.lambdify(gate.parameters, gate.entry(0, (1,) * 4))
    expected = gate.evaluate(dict(zip(gate.parameters, values, strict=True)), x=(1,) * 4)[..., 0]
    assert function(*np.broadcast_arrays(*values)) == pytest.approx(expected)
    assert function(0.9, *values[1:]) == pytest.approx(expected[1])


def test_lambdify_takes_a_function_for_the_open_tnorm():
    gate = sg.gate("uncertain-or", 3)
    function = sympy.lambdify(gate.parameters, gate.entry(0, (1, 1, 1)), [{"T": np.minimum}, "numpy"])
    assert function(np.array([0.2, 0.9]), 0.5, 0.7).tolist() == [0.2, 0.5]


def test_latex_does_not_depend_on_what_sympy_has_cached():
    first, second = sympy.symbols("κ1 κ2")
    plain = 1 - first * second
    entry = sg.gate("noisy-or", set={"q_i": "κ_i"}).entry(1, (1, 1))
    assert entry == plain and sympy.latex(entry).isascii()


@pytest.mark.parametrize("combine", ["any(ζ[-k:])", "all(ζ[:-k])", "any(ζ[:2]) and not any(ζ[2:])"])
def test_slices(combine):
    keys = {"combine": combine, "constants": {"k": 2}, "local": [[1, 0], ["q_i", "rest"]], "n": 3}
    gate = sg.Gate(calculus="sum-product", **keys, set={"k": "k"})
    values, given = some_values(gate, seeded(combine)), (1, 1, 1)
    expected = gate.evaluate(values, given)[0]
    assert written_out(gate.formula().to_sympy(0).subs("k", 2), gate, given, values) == pytest.approx(
        expected
    )


@pytest.mark.parametrize(
    ("formula", "is_converted"),
    [
        ("max(prod(q_j for j in parents if j not in [i]) for i in parents)", True),
        ("max(w[i]*q_i for i in parents)", True),
        ("(1/n)*max(q_i for i in parents)", True),
        ("1 + max(q_i - 1 for i in parents)", False),
        ("min(2·q_i for i in parents)/2", False),
    ],
)
def test_a_gates_own_formula_is_right_or_refused(formula, is_converted):
    keys = {"formula": {0: formula, 1: "1"}, "constants": {"w": [0.1, 0.2]}, "local": [[1, 0], ["q_i", 1]]}
    gate, values = sg.Gate(calculus="max-min", **keys), {"q1": Fraction(3, 5), "q2": Fraction(3, 20)}
    if is_converted:
        expected = gate.evaluate(values, (1, 1))[0]
        assert written_out(gate.formula().to_sympy(0), gate, (1, 1), values) == pytest.approx(expected)
    else:
        with pytest.raises(sg.InputError, match="degrees"):
            gate.formula().to_sympy(0)
