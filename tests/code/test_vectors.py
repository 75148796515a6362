"""Code for any n in use: its length, shapes, JAX's transformations, PyTorch's dtypes, names, and refusals."""

import ast
import doctest
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from compiled import load, rows_of
from manual import EXAMPLES, ROOT, needs_module, needs_stan, refusal, run
from runners import Call, Job, run_jobs

import symgates as sg

pytestmark = pytest.mark.filterwarnings("ignore::symgates.GateWarning")

LEAKY = sg.gate("leaky-noisy-or")
LINK = {0: [1, 0], 1: ["rest", "p_i"]}


def test_a_leaky_noisy_or_is_short():
    tree = ast.parse(LEAKY.code(any_n=True))
    assert sum(isinstance(node, ast.stmt) for node in ast.walk(tree)) <= 45


def test_python_is_exact_on_fractions():
    row = load(LEAKY, "python", any_n=True).distribution([1, 0, 1], q=[Fraction(1, 3)] * 3, l=Fraction(1, 7))
    assert row == [Fraction(2, 21), Fraction(19, 21)]


def test_the_array_libraries_share_the_fold():
    texts = [LEAKY.code(target, any_n=True) for target in ("numpy", "jax", "torch")]
    assert len({text[text.index("PARAMETERS") : text.index("def _run")] for text in texts}) == 1


@pytest.mark.parametrize("name", [name for name in sg.gates() if name != "noisy-average"])
def test_one_file_gives_the_tables_of_a_catalogue_gate(name):
    base = sg.gate(name)
    module, groups = load(base, "numpy", any_n=True), list(base.model.keys.get("group", {}))
    for n in (2, 4) if len(groups) < 3 else (1, 2):
        gate = sg.gate(name, dict.fromkeys(groups, n) or n)
        values = {own: 0.05 if own == "l" else 0.1 + k % 7 / 20 for k, own in enumerate(gate.parameters)}
        coded = dict(zip(load(gate, "numpy").PARAMETERS, values.values(), strict=True))
        vectors = {
            own: coded.get(own)
            or [coded.get(f"{own}_{i}") or coded.get(f"{own.rstrip('_')}{i}") for i in range(1, n + 1)]
            for own in module.PARAMETERS
        }
        found = module.distribution(*np.split(np.array(rows_of(gate)), len(groups) or 1, axis=1), **vectors)
        np.testing.assert_allclose(found.ravel(), gate.evaluate(values).ravel(), rtol=1e-12)


@pytest.mark.parametrize("target", ["numpy", "jax", "torch"])
@pytest.mark.parametrize("name", ["noisy-or-net", "noisy-majority"])
def test_leading_axes_broadcast(name, target):
    module, exact = (load(sg.gate(name), own, any_n=True) for own in (target, "python"))
    rng = np.random.default_rng(0)
    x, p, leak = rng.integers(0, 2, (4, 1, 3)), rng.random((5, 3)), rng.random((2, 1, 1))
    found = np.asarray(module.distribution(x, p, *[leak][: len(module.PARAMETERS) - 1]))
    found = np.broadcast_to(found, (2, 4, 5, 2))
    for a, b, c in np.ndindex(2, 4, 5):
        row = exact.distribution(x[b, 0], p[c], *[leak[a, 0, 0]][: len(module.PARAMETERS) - 1])
        np.testing.assert_allclose(found[a, b, c], row, rtol=1e-12)


@pytest.mark.parametrize(("shape", "n"), [((), 30), ((3, 2), 11), ((300,), 21), ((20, 20), 4), ((0,), 9)])
@pytest.mark.parametrize(
    "name", ["noisy-or-compound", "noisy-xor", "leaky-noisy-max", "noisy-k-of-n", "dina"]
)
def test_numpy_takes_the_parents_in_runs(name, shape, n):
    gate, rng = sg.gate(name), np.random.default_rng(0)
    module, exact = (load(gate, target, any_n=True) for target in ("numpy", "python"))
    x = rng.integers(0, len(gate.parents[0].states), (*shape, n))
    values = [0.05 if own in gate.parameters else rng.uniform(0.1, 0.5, n) for own in module.PARAMETERS]
    for function in ("distribution", "log_distribution"):
        found = getattr(module, function)(x, *values)
        assert found.shape == (*shape, len(gate.output.states))
        for case in list(np.ndindex(shape))[::7]:
            np.testing.assert_allclose(found[case], getattr(exact, function)(x[case], *values), rtol=1e-12)


@pytest.mark.parametrize("target", ["python", "numpy", "jax", "torch"])
@pytest.mark.parametrize(
    ("x", "q", "message"),
    [
        ([1, 0], [0.5], "q needs"),
        ([0.5, 0], [0.5] * 2, "x takes"),
        ([1, 0], [0.5, np.nan], "q must lie"),
    ],
)
def test_bad_arguments(target, x, q, message):
    with pytest.raises(ValueError, match=message):
        load(LEAKY, target, any_n=True).log_distribution(x, q, 0.1)


def test_jax_transformations():
    module = load(LEAKY, "jax", any_n=True)
    jax, x, q = module.jax, np.array([[1, 1], [0, 1]]), np.array([0.5, 0.25])
    gradient = jax.jit(jax.vmap(jax.grad(lambda q, x: module.log_distribution(x, q, 0.1)[0]), (None, 0)))
    np.testing.assert_allclose(gradient(q, x), x / q, rtol=1e-12)
    compiled = jax.jit(module.distribution)
    assert np.isnan(compiled(x, q + 1, 0.1)).all() and np.isnan(compiled(x + 1, q, 0.1)).all()
    with pytest.raises(ValueError, match="q needs 2 values"):
        compiled(x, q[:1], 0.1)
    assert compiled(x, q.astype("float32"), 0.1).dtype == "float32"


@pytest.mark.parametrize("name", ["noisy-or-compound", "noisy-majority", "uncertain-max-threshold"])
@pytest.mark.parametrize("any_n", [True, False])
def test_torch_keeps_dtype_and_device(name, any_n):
    module = load(sg.gate(name, 3), "torch", any_n)
    torch = module.xp
    for like in (
        {"dtype": torch.float32},
        {"dtype": torch.float64},
        {"dtype": torch.float32, "device": "meta"},
    ):
        values = [torch.tensor(0.25, **like)] * len(module.PARAMETERS)
        for function in {module.distribution, getattr(module, "log_distribution", module.distribution)}:
            found = function([1, 0, 1], *values)
            assert (found.dtype, found.device) == (values[0].dtype, values[0].device)


def test_torch_under_vmap():
    module = load(LEAKY, "torch", any_n=True)
    torch, x = module.xp, module.xp.tensor([[1, 1], [0, 1], [2, 0]])
    found = torch.vmap(lambda row: module.log_distribution(row, torch.tensor([0.5, 0.25]), 0))(x)
    np.testing.assert_allclose(found[:, 0].exp(), [0.125, 0.25, np.nan], rtol=1e-6)


def awkward_gate(combine):
    """Its names are keywords in some language, or the code's own."""
    text = 'a """ b */ // \\ \n # {{ x }}'
    first = {
        f"{text}{k}": ["rest", f"{name}_i"] for k, name in enumerate(["x", "lambda", "real", "none", "k"])
    }
    names = "number one valid counts size n_for y weights k step target w0 zip xp compute value kappa_ out"
    second = {k: ["rest", name] for k, name in enumerate(names.split())}
    groups = {"i": {"n": 2, "local": first}, "data": {"n": 1, "local": second}}
    return sg.Gate(name=text, calculus="sum-product", combine=combine, group=groups)


@pytest.mark.parametrize("target", ["python", "numpy", "c", "r"])
@pytest.mark.parametrize("combine", ["any(i) and any(data)", "sum(i) + sum(data) > n/2"])
def test_names_stay_text(target, combine, tmp_path):
    call = Call([[1], [3]], [[0.5]] * 5 + [0.25] * 18, 2)
    ((answer,),) = run_jobs(target, [Job(awkward_gate(combine), True, [call])], tmp_path)
    np.testing.assert_allclose([answer.weights, np.exp(answer.logs)], [[0.875, 0.125]] * 2)


def test_stan_reads_awkward_names_and_every_kind_of_gate(tmp_path):
    stanc = needs_stan() / "bin" / "stanc"
    jobs = [(awkward_gate(combine), any_n) for combine in ("any(ζ)", "sum(ζ)") for any_n in (True, False)]
    jobs += [(sg.gate("uncertain-max-threshold", tnorm="hamacher"), any_n) for any_n in (True, False)]
    jobs += [
        (sg.gate(name), False)
        for name in ("noisy-average", EXAMPLES / "marseille.toml", EXAMPLES / "fever.toml")
    ]
    for gate, any_n in jobs:
        gate.code("stan", any_n=any_n).save(tmp_path / "gate.stan")
        done = subprocess.run([stanc, tmp_path / "gate.stan"], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr


def test_modules_pass_ruff_and_their_examples_run(tmp_path):
    needs_module("ruff")
    names = (
        "noisy-or-compound",
        "uncertain-max-threshold",
        "noisy-median",
        "uncertain-adder",
        "demorgan",
        "dina",
    )
    for place, gate in enumerate(map(sg.gate, names)):
        for target in ("python", "numpy", "jax", "torch"):
            for any_n in (True, False):
                gate.code(target, any_n=any_n).save(tmp_path / f"{target}{place}{any_n}.py")
        module = load(gate, "python", any_n=True)
        example = doctest.DocTestParser().get_doctest(module.__doc__, vars(module), gate.name, "", 0)
        assert doctest.DocTestRunner().run(example) == (0, 3)
    arguments = [
        sys.executable,
        "-m",
        "ruff",
        "check",
        "--no-cache",
        "--config",
        ROOT / "pyproject.toml",
        tmp_path,
    ]
    done = subprocess.run([*arguments, "--output-format", "concise"], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"combine": "ζ1 and not ζ2"}, "names each parent"),
        ({"combine": "sum(w[i]*ζ[i] for i in parents) > 1", "constants": {"w": [1, 2]}}, "position"),
        ({"formula": "sum(P(z == y) for z in ζ)/n"}, "a formula defines it"),
        ({"set": {"p1": 0.5}}, "X1 a table of its own"),
        ({"set": {"p_i": "r1*r_i"}}, "r1|share"),
        ({"assume": "p1 <= p2"}, "ties p1"),
        ({"assume": "p1 <= 0.5"}, "singles out"),
        ({"combine": "prod(z + 1 for z in ζ) > n"}, "a product that grows"),
    ],
)
def test_a_gate_without_such_code_is_told_why(keys, reason):
    keys = keys if "formula" in keys else {"combine": "any(ζ)"} | keys
    with pytest.raises(sg.InputError, match=f"has no code for any n: .*({reason})"):
        sg.Gate(calculus="sum-product", local=LINK, **keys).code(any_n=True)


def test_too_few_parents_for_a_rank():
    gate = sg.Gate(calculus="sum-product", local=LINK, combine="sorted(ζ)[-3]", n=4)
    module = load(gate, "python", any_n=True)
    assert module.distribution([1] * 3, [0.5] * 3) == [0.875, 0.125]
    with pytest.raises(ValueError, match="3 or more parents"):
        module.distribution([1] * 2, [0.5] * 2)


def test_a_state_that_only_no_parents_give_needs_no_counts():
    graded = {0: [1, 0, 0], 1: ["rest", "a_i", "b_i"]}
    gate = sg.Gate(calculus="sum-product", local=graded, combine="max(ζ) - min(ζ)")
    logs = load(gate, "python", any_n=True).log_distribution([1] * 2000, [0.25] * 2000, [0.25] * 2000)
    assert logs[0] == pytest.approx(2000 * np.log(0.5), rel=1e-12)


def test_a_group_with_an_assumption_may_be_empty():
    module = load(sg.gate("cheng", assume="w0 <= v_i"), "python", any_n=True)
    assert module.distribution([1], [], w=[0.5], v=[], w0=0.5) == [0.25, 0.75]
    with pytest.raises(ValueError, match="assumes w0 <= v_i"):
        module.distribution([1], [1], w=[0.5], v=[0.25], w0=0.5)


def test_the_command(tmp_path):
    run("code", "leaky-noisy-or", "--any-n", "-o", tmp_path / "gate.stan")
    assert (tmp_path / "gate.stan").read_text("utf-8") == LEAKY.code("stan", any_n=True)
    assert "its rules name their parents" in refusal("code", EXAMPLES / "marseille.toml", "--any-n")
