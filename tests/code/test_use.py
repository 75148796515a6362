"""Generated code in use: small values, large gates, bad input, awkward names, and the linter."""

import doctest
import errno
import math
import re
import subprocess
import sys
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from compiled import C_FLAGS, CGate, load, run_r
from manual import EXAMPLES, ROOT, needs_module, needs_program, refusal, run
from reference import CALCULI, random_gate, seeded

import symgates as sg

pytestmark = pytest.mark.filterwarnings("ignore::symgates.GateWarning")

TEXT = 'a """ b \' \\ */ /* ??/ # \n import os \r \x00 \u202e {{ x }} `é' + " long" * 40 + "\\"
LINK = {0: [1, 0], 1: ["rest", "p_i"]}
NAMES = (
    "lambda kappa_ é e x tnorm np max min int p w c function TRUE NULL EDOM S l table 日 本 s1 Fraction errno"
)


def awkward_gate(calculus):
    names = NAMES.split()
    rows = [{f"{TEXT}{k}": [name, "rest"] for k, name in enumerate(names[start::3])} for start in range(3)]
    return sg.Gate(
        name=TEXT,
        calculus=calculus,
        combine="any(ζ)",
        parent=[{"name": f"{TEXT}{k}", "local": local} for k, local in enumerate(rows)],
        assume=["S <= l", "0.01 < e"],
    )


def links(n):
    return sg.gate("noisy-or", n, set={"q_i": "1 - p_i"})


@pytest.fixture(params=["python", "numpy", "c", "r"])
def call(request, tmp_path):
    """Calls `distribution`, or `table` if x is None. A rejection becomes the string "rejected"."""
    target = request.param
    if target in ("c", "r"):
        needs_program({"c": "gcc", "r": "Rscript"}[target])

    def in_r(x, values):
        numbers = [repr(value).replace("nan", "NaN") for value in values]
        row = [f"c({', '.join(map(str, x))})"] if x else []
        return f"{'distribution' if x else 'table'}({', '.join(row + numbers)})"

    def here(module, x, values):
        try:
            return list(module.distribution(x, *values) if x else module.table(*values))
        except OSError as error:
            assert error.errno == (errno.EDOM if x else errno.ENOMEM)
        except (ValueError, MemoryError) as error:
            assert isinstance(error, ValueError) == bool(x)
        return "rejected"

    def calls(gate, *arguments):
        if target == "r":
            results = run_r(tmp_path, [(gate, in_r(*job)) for job in arguments])
            return ["rejected" if isinstance(result, str) else result for result in results]
        module = CGate(gate, tmp_path) if target == "c" else load(gate, target)
        return [here(module, *job) for job in arguments]

    return calls


def test_nothing_cancels(call):
    weak, strong = call(links(10), ([1] * 10, [1e-18] * 10), ([1] * 10, [0.99] * 10))
    assert weak == pytest.approx([1, 1e-17], rel=1e-12, abs=0)
    assert strong == pytest.approx([1e-20, 1], rel=1e-12, abs=0)


@pytest.mark.parametrize("target", ["python", "numpy"])
@pytest.mark.parametrize("n", [2, 30])
def test_logarithms_keep_what_floats_lose(target, n):
    logs = load(sg.gate("noisy-or", n), target).log_distribution
    assert logs([1] * n, *[1e-200] * n)[0] == pytest.approx(n * math.log(1e-200), rel=1e-14)
    assert logs([1] * n, 1e-18, *[1] * (n - 1))[1] == pytest.approx(-1e-18, rel=1e-14, abs=0)


def test_a_weight_that_rounding_makes_negative_is_clamped(call):
    gate = sg.Gate(calculus="sum-product", combine="max(ζ)", local={0: ["rest", "a", "b"]})
    for row in call(gate, ([0, 0], [0.8, 0.2]), ([0, 0], [0.1 + 0.2, 0.7000000000000002])):
        assert 0 <= row[0] < 1e-30 and sum(row) == pytest.approx(1)


@pytest.mark.parametrize("n", [40, 70])
def test_a_large_gate_has_rows_but_no_table(call, n):
    row, table = call(links(n), ([1, 0] * (n // 2), [0.1] * n), (None, [0.1] * n))
    assert row == pytest.approx([0.9 ** (n // 2), 1 - 0.9 ** (n // 2)], rel=1e-12)
    assert table == "rejected"


def test_bad_input_is_rejected(call):
    good = [0.1, 0.5, 0.5]
    bad = [([2, 0], good), ([0, -1], good)]
    bad += [([0, 0], [0.1, 0.5, wrong]) for wrong in (1.5, -0.1, math.nan, 0.05)] + [([0, 0], [1, 1, 1])]
    first, *others = call(sg.gate("noisy-or-compound"), ([0, 0], good), *bad)
    assert first == pytest.approx([0.9, 0.1])
    assert others == ["rejected"] * len(bad)


@pytest.mark.parametrize("calculus", CALCULI[:2])
def test_names_stay_text_and_stay_distinct(call, calculus):
    gate = awkward_gate(calculus)
    values = {name: (k + 1) / 50 for k, name in enumerate(sorted(gate.parameters))}
    rows = call(gate, *(([k] * 3, [values[name] for name in gate.parameters]) for k in range(8)))
    names = NAMES.replace("lambda", "λ").replace("kappa_", "κ_").split()
    product = math.prod if calculus == "sum-product" else min
    expected = [product([values[name] for name in names[3 * k : 3 * k + 3]]) for k in range(8)]
    assert [row[0] for row in rows] == pytest.approx(expected)


@pytest.mark.parametrize("target", ["python", "numpy", "c", "r"])
@pytest.mark.parametrize("name", ["uncertain-max", "noisy-adder", "uncertain-max-threshold"])
def test_length_grows_with_n_and_not_with_the_table(name, target):
    small, large = (len(sg.gate(name, n).code(target)) for n in (40, 80))
    assert small < 40_000 and large < 2.1 * small


def test_a_median_of_many_keeps_counts(call):
    gate = sg.gate("noisy-median", 41, set={"q01_i": "a", "q02_i": "a", "q12_i": "a"})
    assert len(gate.code()) < 10_000
    ((low, _, high),) = call(gate, ([2] * 41, [0.375]))
    tails = [sum(math.comb(41, k) * p**k * (1 - p) ** (41 - k) for k in range(21, 42)) for p in (0.375, 0.25)]
    assert [low, high] == pytest.approx(tails, rel=1e-12)


def test_a_wide_fold_is_written_in_runs_that_compilers_take(call):
    gate = sg.Gate(calculus="sum-product", n=2, combine="(ζ1 + ζ2) % 150 == 0", local={0: ["1/150"] * 150})
    assert call(gate, ([0, 0], [])) == [pytest.approx([149 / 150, 1 / 150])]


@pytest.mark.parametrize("target", ["python", "numpy"])
def test_a_step_with_more_nodes_than_fit_on_a_line(target):
    gate = sg.Gate(
        calculus="sum-product", n=12, combine="sum((i*i + 1)*ζ[i] for i in parents) % 47 == 0", local=LINK
    )
    row = load(gate, target).distribution([1] * 12, *[0.5] * 12)
    totals = np.indices([2] * 12).T @ (np.arange(12) ** 2 + 1)
    assert row[1] == pytest.approx(np.mean(totals % 47 == 0))


DEFINITIONS = {
    "c": r"^static [\w ]+ (\w+)\(",
    "r": r"([\w.]+) <- function",
    "stan": r"^  \S.* (\w+)\(\w+[ [].*[{,}]$",
}
PUBLIC = r"(distribution|table|lpmf|rng|^Ops.logged)$"


@pytest.mark.parametrize("target", ["python", "numpy", "jax", "torch", "c", "r", "stan"])
def test_no_function_is_unused(target):
    names = (
        "noisy-or noisy-and uncertain-or uncertain-min noisy-adder uncertain-majority noisy-or-compound dina"
    )
    jobs = [
        (sg.gate(name, n), any_n)
        for name in names.split()
        for n, any_n in [(2, True), (2, False), (13, False)]
    ]
    for gate, any_n in [
        *jobs,
        (sg.gate("noisy-average"), False),
        (sg.gate(EXAMPLES / "marseille.toml"), False),
    ]:
        text = gate.code(target, any_n=any_n)
        words = Counter(re.findall(r"[\w.]+", text))
        defined = re.findall(DEFINITIONS.get(target, r"^(?:def|class) (\w+)"), text, re.MULTILINE)
        unused = [name for name in defined if words[name] == 1 and not re.search(PUBLIC, name)]
        assert defined and not unused, text


def test_python_shows_the_closed_forms():
    assert "return [max(kappa1, kappa2), 1]" in run("code uncertain-and").stdout
    assert "1 - (1 - p1) * (1 - p2)" in links(2).code()
    module = load(sg.gate("noisy-or", set={"q1": "lambda", "q2": "1/3"}), "python")
    assert module.distribution((1, 1), lambda_=Fraction(1, 7)) == [Fraction(1, 21), Fraction(20, 21)]


def test_a_long_formula_compiles():
    formula = {"0": "1 - {}", "1": "{}"}
    mean = "sum(prod(P(ζ[i] == 1) for i in s) for s in subsets(parents, 1) for k in range(2000))/4000"
    gate = sg.Gate(
        calculus="sum-product",
        local={0: ["rest", "p_i"]},
        formula={y: text.format(mean) for y, text in formula.items()},
    )
    assert gate.evaluate({"p1": 0.2, "p2": 0.4}, (0, 0)) == pytest.approx([0.7, 0.3])


def varied_gates():
    yield from map(awkward_gate, CALCULI[:2])
    yield from (
        sg.Gate(**random_gate(seeded("lint", calculus, k), calculus))
        for calculus in CALCULI
        for k in range(2)
    )
    yield from (sg.gate("uncertain-max", 12, calculus=calculus) for calculus in CALCULI)
    yield from (sg.gate("uncertain-or", n, tnorm=tnorm) for tnorm in ("hamacher", "drastic") for n in (3, 40))
    yield from (sg.gate("noisy-or-compound", n) for n in (2, 70))
    yield sg.gate("noisy-k-of-n", 9, set={"k": 4}, assume=["p1 > p2", "p1 + p2 == 0.9"])
    yield from (sg.gate(EXAMPLES / name) for name in ("fever.toml", "marseille.toml"))
    yield sg.Gate(
        calculus="sum-product",
        n=11,
        local={0: ["rest", "a_i"], 1: [0, 1]},
        formula="sum(P(z == y) for z in ζ)/n",
    )


def test_modules_pass_ruff_and_their_examples_run(tmp_path):
    needs_module("ruff")
    for place, gate in enumerate(varied_gates()):
        for target in ("python", "numpy"):
            (tmp_path / f"{target}{place}.py").write_text(gate.code(target), "utf-8")
            if target == "numpy" or gate.model.row_count not in range(1000, 2**21):
                module = load(gate, target)
                example = doctest.DocTestParser().get_doctest(module.__doc__, vars(module), target, "", 0)
                outcome = doctest.DocTestRunner().run(example)
                assert outcome.attempted and not outcome.failed
    for settings in (["--isolated"], ["--config", ROOT / "pyproject.toml"]):
        for command in (["check", "--output-format", "concise"], ["format", "--diff"]):
            arguments = [sys.executable, "-m", "ruff", *command, "--no-cache", *settings, tmp_path]
            done = subprocess.run(arguments, capture_output=True, encoding="utf-8")
            assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("name", ["noisy-or-compound", "uncertain-max"])
def test_the_examples_in_c_and_r_run(name, tmp_path):
    needs_program("gcc")
    needs_program("Rscript")
    gate = sg.gate(name, 4)
    (tmp_path / "gate.c").write_text(gate.code("c"), "utf-8")
    example = "\n".join(re.findall(r"^ \*  (.*)", gate.code("c").split("Example")[1], re.MULTILINE))
    (tmp_path / "main.c").write_text(f'#include "gate.c"\nint main(void) {{\n{example}\n}}\n')
    subprocess.run(["gcc", *C_FLAGS, "main.c", "-o", "main"], cwd=tmp_path, check=True)
    subprocess.run([tmp_path / "main"], check=True)
    example = "\n".join(re.findall(r"^#  (.*)", gate.code("r").split("Example")[1], re.MULTILINE))
    (entries,) = run_r(tmp_path, [(gate, f"{{{example}\nentries}}")])
    assert len(entries) == gate.model.row_count * len(gate.output.states)


def test_r_indexes_a_table_by_the_names_of_states(tmp_path):
    needs_program("Rscript")
    jobs = [(sg.gate(EXAMPLES / "fever.toml"), 'table()["yes", "yes", "no", "no"]')]
    assert run_r(tmp_path, jobs) == [[pytest.approx(0.12)]]


@pytest.mark.parametrize("x", [[0], [0, 0, 0], [0.5, 0], ["a", "b"], [math.nan, 0]])
@pytest.mark.parametrize("target", ["python", "numpy"])
def test_a_row_of_the_wrong_shape_or_kind(target, x):
    with pytest.raises(ValueError, match=r"^x"):
        load(sg.gate("noisy-or"), target).distribution(x, 0.5, 0.5)


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.uint64, float])
@pytest.mark.parametrize("n", [3, 30])
def test_a_data_set(n, dtype):
    rng = np.random.default_rng(0)
    x, q = rng.integers(0, 2, (20_000, n)).astype(dtype), rng.random(n)
    gate = sg.gate("noisy-or", n)
    rows = gate.evaluate(dict(zip(gate.parameters, q, strict=True)), x)
    np.testing.assert_allclose(rows[:, 0], np.prod(np.where(x, q, 1), axis=1), rtol=1e-12)


def test_evaluate_takes_any_spelling_and_any_tnorm():
    gate, values = sg.gate("uncertain-or"), {"kappa_i": 0.5, r"\kappa_{2}": [0.4, 0.8]}
    for tnorm, expected in [
        (None, [0.4, 0.5]),
        (min, [0.4, 0.5]),
        ("product", [0.2, 0.4]),
        ("max(0, a + b - 1)", [0, 0.3]),
        (lambda a, b: max(0, a + b - 1), [0, 0.3]),
    ]:
        assert gate.evaluate(values, (1, 1), tnorm)[:, 0] == pytest.approx(expected)
    fever = sg.gate(EXAMPLES / "fever.toml")
    assert fever.evaluate(x=("yes", "yes", "no")) == pytest.approx([0.12, 0.88])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (({"q1": 0.5},), "no value for q2"),
        (({"q_i": 0.5, "q3": 0.5},), 'unknown parameter "q3"'),
        (({"q_i": 0.5, "q1": 0.5, "q_1": 0.5},), "q1 is given twice"),
        (({"q_i": [0.5, math.nan]},), r"q1 must lie in \[0, 1\]"),
        (({"q_i": "high"},), "q1 must be a number"),
        (({"q1": [0.1, 0.2], "q2": [0.1, 0.2, 0.3]},), "arrays of values do not broadcast"),
        (({"q_i": [0.1, 0.2]}, [(0, 0)] * 3), "rows of x and the arrays of values do not broadcast"),
        (({"q_i": 0.5}, (0, 2)), "unknown state"),
        (({"q_i": 0.5}, None, min), "its own product"),
    ],
)
def test_evaluate_refuses(arguments, message):
    with pytest.raises(sg.InputError, match=message):
        sg.gate("noisy-or").evaluate(*arguments)


def test_the_command(tmp_path):
    gate = sg.gate("noisy-or")
    for name, target in [("gate.py", "python"), ("gate.c", "c"), ("gate.R", "r")]:
        run("code", "noisy-or", "-o", tmp_path / name)
        assert (tmp_path / name).read_text("utf-8") == gate.code(target)
    assert run("code noisy-or --target NumPy").stdout == gate.code("numpy")
    assert "numpy" in refusal("code noisy-or --target rust")
    with pytest.raises(sg.InputError, match='Did you mean "numpy"'):
        gate.code("nunpy")
