"""One file at several n in every target, against enumeration, and gradients against exact derivatives."""

import math
import re
import statistics
from fractions import Fraction
from functools import cache

import mpmath
import numpy as np
import pytest
from compiled import load
from reference import CALCULI, enumerate_row, local_row, seeded, tnorms_of
from runners import Call, Job, flat, run_jobs

import symgates as sg

pytestmark = pytest.mark.filterwarnings("ignore::symgates.GateWarning")

TINY, STEP = Fraction(1, 10**18), Fraction(1, 10**150)
LINK = {0: [1, 0], 1: ["rest", "p_i"]}
GRADED = {0: [1, 0, 0], 1: ["rest", "a_i", 0], 2: ["rest", "b_i", "c_i"]}
OTHER = {0: ["rest", "0.3"], 1: ["r_i", "rest"]}
LEAK = {"leak": ["rest", "l"]}
NOISY = {"calculus": "sum-product"}

NOISY_GATES = [
    {"combine": "any(ζ) or ζL", "local": LINK, **LEAK},
    {"combine": "max(max(ζ), ζL)", "local": GRADED, **LEAK},
    {"combine": "sum(ζ) >= 2", "local": LINK},
    {"combine": "all(ζ) or ζL", "local": LINK, **LEAK},
    {"combine": "sum(ζ)", "local": LINK},
    {"combine": "median(ζ)", "local": GRADED, "n": 3, "output": {"states": [0, 1, 2]}},
    {"combine": "any(ζ) or ζL", "local": {0: [1, 0], 1: ["(1 - p_i)/(1 - l)", "rest"]}, **LEAK},
    {
        "combine": "max(-1, min(1, (sum(A) - 2*sum(B) + ζL) // 2)) if Power else 0",
        "parent": [{"name": "Power", "local": {0: ["rest", "s"], 1: [0, 1]}}],
        "group": {"A": {"n": 2, "local": LINK}, "B": {"n": 1, "local": OTHER}},
        "output": {"states": [-1, 0, 1]},
        **LEAK,
    },
    {"combine": "ζ1 and sum(ζ[1:]) % 3 == 1", "local": {0: ["rest", "s*p_i"], 1: ["rest", "p_i"]}, "n": 3},
    {"combine": "max(ζ) - min(ζ)", "local": GRADED},
    {"combine": "(2*sum(ζ) + n) // (2*n)", "local": GRADED},
]
UNCERTAIN_GATES = [
    {"combine": "max(ζ)", "local": GRADED, "calculus": "max-tnorm"},
    {"combine": "sum(ζ) > n/2", "local": OTHER, "calculus": "max-lukasiewicz"},
]


def random_keys(seed):
    rng = seeded("any n", seed)
    groups = {"A": {"n": 2, "local": rng.choice([LINK, GRADED])}, "B": {"n": 2, "local": OTHER}}
    lists = ["ζ", "A", "B"] if seed % 2 else ["ζ"]

    def total():
        some = rng.choice(lists)
        forms = [
            "sum({})",
            "sum(z == 1 for z in {})",
            "sum(3*z - 1 for z in {})",
            "any({})",
            "all({})",
            "len({})",
        ]
        return rng.choice([*forms, "max([0] + {})", "sum(z*z for z in {})"]).format(some)

    def test():
        forms = ["{} > {}", "{} >= 2 + 0*{}", "({} - {}) % 3 == 1", "{}/3 <= {}/2", "abs({} - {}) // 2 == 1"]
        return "(" + rng.choice(forms).format(total(), total()) + ")"

    combine = rng.choice(["{} + {} + ζL", "(ζL if {} else 2*{})", "({} and not ζL) + 2*{}"]).format(
        test(), test()
    )
    causes = {"group": groups} if seed % 2 else {"local": rng.choice([LINK, GRADED]), "n": 3}
    calculus = CALCULI[seed // 2 % len(CALCULI)] if seed % 3 == 0 else "sum-product"
    return {"combine": combine, "calculus": calculus, "output": {"states": range(4)}, **causes, **LEAK}


def gate_of(keys):
    return sg.Gate(**keys | {"combine": re.sub(r"\[0\] \+ ", "0, ", keys["combine"])})


def valid_keys(seed):
    """A gate that ignores its leak is refused, so another is drawn."""
    try:
        gate_of(keys := random_keys(seed))
    except sg.InputError:
        return valid_keys(seed + 300)
    return keys


def kinds_of(keys):
    """Each argument of states, with its local table and whether it takes many parents."""
    listed = [(own["name"], own["local"], False) for own in keys.get("parent", [])]
    groups = [(name, own["local"], True) for name, own in keys.get("group", {}).items()]
    return listed + groups or [("ζ", keys["local"], True)]


def enumerated(keys, states, values):
    """The weights of Y, with `combine` run by Python itself."""
    calculus, rows, places = keys["calculus"], [], {}
    times, scalars = tnorms_of(calculus)[0], {k: v for k, v in values.items() if not isinstance(v, list)}
    for (name, local, is_many), own in zip(kinds_of(keys), states, strict=True):
        places[name] = slice(len(rows), len(rows) + len(own)) if is_many else len(rows)
        for i, x in enumerate(own if is_many else [own]):
            members = {f"{k}_i": v[i] for k, v in values.items() if isinstance(v, list) and i < len(v)}
            rows.append(local_row(local[x], scalars | members, calculus, times))
    n, code = len(rows), compile(keys["combine"], "combine", "eval")
    rows += [local_row(keys["leak"], scalars, calculus, times)] if "leak" in keys else []
    named = list(keys.get("output", {}).get("states", []))

    def f(z):
        names = {name: list(z)[place] for name, place in places.items()}
        names |= {"ζ": list(z[:n]), "ζ1": z[0], "ζL": z[-1], "n": n, "median": statistics.median_low}
        y = int(eval(code, names))
        return named.index(y) if named else y

    size = len(named) or {"sum(ζ)": n + 1}.get(keys["combine"], len(rows[0]))
    return enumerate_row(rows, f, size, calculus, times)


def random_call(keys, names, rng, n, is_extreme):
    """States and exact values. a + b <= 1 and l <= p hold, as the gates assume."""
    states, values = [], {}
    for _, local, is_many in kinds_of(keys):
        size = n if not states else (n + 2) % 4
        states.append(
            [rng.choice([*local, max(local)]) for _ in range(size)] if is_many else rng.choice([*local])
        )
        for name in re.findall(r"(\w)_i", str(local)):
            choices = [0, 1, TINY, Fraction(1, 4)] if is_extreme else [Fraction(k, 64) for k in range(8, 32)]
            values[name] = rng.choices(choices, k=size)
    if "c" in values:
        values["c"] = [0 if 1 in (b, c) and b else c for b, c in zip(values["b"], values["c"], strict=True)]
    small = [0, TINY] if is_extreme else [Fraction(1, 16)]
    values = {name: values.get(name, rng.choice(small)) for name in names}
    if "(1 - l)" in str(keys):
        values["l"] = min(values["l"], *values["p"])
    return states, values


def expected_answer(weigh, values, has_logs, step=STEP):
    """The weights, their logarithms, and the gradient of each, from quotients of exact differences."""
    weights = weigh(values)
    if not has_logs:
        return weights, None, None
    gradients = {}
    places = [
        (name, i)
        for name, own in values.items()
        for i in (range(len(own)) if isinstance(own, list) else [None])
    ]
    for column, (name, i) in enumerate(places):
        if len(places) < 50 or i is None or i in (0, 1, 2, len(values[name]) - 1):
            own = values[name]
            moved = weigh(
                values | {name: own + step if i is None else [*own[:i], own[i] + step, *own[i + 1 :]]}
            )
            gradients[column] = [
                weight and (new - weight) / step / weight for new, weight in zip(moved, weights, strict=True)
            ]
    with mpmath.workdps(200):
        logs = [float(mpmath.log(mpmath.mpmathify(weight))) for weight in weights]
    return weights, logs, gradients


@cache
def small_job(place):
    fixed = [NOISY | keys for keys in NOISY_GATES] + UNCERTAIN_GATES
    keys = fixed[place] if place < len(fixed) else valid_keys(place)
    gate, rng = gate_of(keys), seeded("calls", place)
    names, calls, answers = load(gate, "python", any_n=True).PARAMETERS, [], []
    for n, is_extreme in [(1, False), (4, False), *[(4, True)] * 4, *[(2, False)] * (place % 4 > 0)]:
        states, values = random_call(keys, names, rng, n, is_extreme)
        answers.append(
            expected_answer(
                lambda own, x=states: enumerated(keys, x, own), values, gate.calculus == "sum-product"
            )
        )
        calls.append(Call(states, list(values.values()), len(answers[-1][0])))
    return Job(gate, True, calls), answers


def counted(step, states, rows_of):
    """The weights of a running value, in floats of 200 digits and of any exponent."""

    def weigh(values):
        weights = {0: mpmath.mpf(1)}
        for i, x in enumerate(states):
            following = dict.fromkeys(range(3), 0)
            for z, weight in enumerate(rows_of(x, {name: own[i] for name, own in values.items()})):
                for value, before in weights.items():
                    following[step(value, z)] += before * weight
            weights = following
        return weights

    return weigh


@cache
def large_job(place):
    """5,000 causes, among which the first few are certain, impossible or nearly so."""
    rng, n = seeded("large", place), 5000
    some = [rng.randint(8, 31) / 64 for _ in range(n)]
    states = [1, 1, 1, *rng.choices([0, 1, 1, 1], k=n - 3)]

    def link(x, own):
        return [1 - x * own["p"], x * own["p"]]

    def graded(x, own):
        return [1 - own["b"] - own["c"], own["b"], own["c"]]

    keys, step, rows_of, values, outputs = [
        (NOISY_GATES[2], lambda a, z: min(2, a + z), link, {"p": [1, 0, 1e-18, *some[3:]]}, [[0, 1], [2]]),
        (NOISY_GATES[2], lambda a, z: min(2, a + z), link, {"p": [0, *[1e-18] * (n - 1)]}, [[0, 1], [2]]),
        (
            {"combine": "all(ζ)", "local": LINK},
            lambda a, z: a or 1 - z,
            link,
            {"p": [1, *[1e-18] * (n - 1)]},
            [[1], [0]],
        ),
        # The weight of level 1 is 0 for a long time, and yet its derivative has to be kept.
        (
            {"combine": "max(ζ)", "local": {0: GRADED[2]}},
            max,
            graded,
            {"b": [0] * (n - 2) + some[:2], "c": some},
            [[0], [1], [2]],
        ),
    ][place]
    states = [0] * n if rows_of is graded else [1] * n if place == 2 else states
    weigh = counted(step, states, rows_of)

    def joined(own):
        weights = weigh(own)
        return [sum(weights[value] for value in values) for values in outputs]

    with mpmath.workdps(200):
        exact = {name: list(map(mpmath.mpf, own)) for name, own in values.items()}
        answer = expected_answer(joined, exact, True, step=mpmath.mpf(10) ** -100)
    return Job(sg.Gate(**NOISY, **keys), True, [Call([states], list(values.values()), len(outputs))]), [
        answer
    ]


@cache
def fixed_job(place):
    """The same gate as code for n = 4, where each parameter is an argument of its own."""
    (job, answers), calls = small_job(place), []
    gate, names = sg.gate(job.gate, 4), load(job.gate, "python", any_n=True).PARAMETERS
    kept = [k for k, call in enumerate(job.calls) if len(call.states[0]) == 4]
    for call in (job.calls[k] for k in kept):
        pairs = zip(names, call.values, strict=True)
        order = flat(
            [[f"{name}{i + 1}" for i in range(4)] if isinstance(own, list) else name for name, own in pairs]
        )
        columns = [order.index(name) for name in gate.parameters]
        calls.append(call._replace(values=[flat(call.values)[column] for column in columns]))
    answers = [
        (weights, logs, gradients and {new: gradients[old] for new, old in enumerate(columns)})
        for weights, logs, gradients in (answers[k] for k in kept)
    ]
    return Job(gate, False, calls), answers


def counted_job():
    """At one n, an adder of 6 keeps counts."""
    keys = NOISY | NOISY_GATES[4]
    states, values = random_call(keys, ["p"], seeded("counted"), 6, True)
    answer = expected_answer(lambda own: enumerated(keys, states, own), values, True)
    return Job(sg.Gate(**keys, n=6), False, [Call(states, values["p"], 7)]), [answer]


def refused_job():
    good = Call([[1, 0]], [[0.5, 0.5], 0.1], 2)
    bad = [good._replace(states=[x]) for x in ([2, 0], [0, -1])] + [Call([[]], [[], 0.1], 2)]
    bad += [good._replace(values=[[0.5, wrong], 0.1]) for wrong in (1.5, -0.1, 0.05)]
    return Job(gate_of(NOISY | NOISY_GATES[6]), True, [*bad, good._replace(values=[[1, 1], 1])]), [None] * 7


def outgrown_job():
    """At n = 3 the sum can be 3, which the output lacks."""
    gate = sg.Gate(**NOISY, combine="sum(ζ)", local=LINK, output={"states": [0, 1, 2]})
    return Job(gate, True, [Call([[1] * n], [[0.5] * n], 3) for n in (2, 3)]), [
        ([0.25, 0.5, 0.25], None, None),
        None,
    ]


def check(job, answers, expected):
    lukasiewicz = 1e-15 * (job.gate.calculus == "max-lukasiewicz")
    for call, answer, wanted in zip(job.calls, answers, expected, strict=True):
        where = f"{job.gate.show()}\n{call if len(flat(call.states)) < 50 else ''}"
        assert (answer is None) == (wanted is None), where
        weights, logs, gradients = wanted or ([], None, None)
        if wanted:
            weights = [float(weight) for weight in weights]
            np.testing.assert_allclose(answer.weights, weights, 1e-12, lukasiewicz or 1e-300, err_msg=where)
        if logs:
            np.testing.assert_allclose(answer.logs, logs, 1e-12, 1e-150, err_msg=where)
        if gradients and answer.gradients is not None:
            for y in (y for y, log in enumerate(logs) if math.isfinite(log)):
                exact = [float(row[y]) for row in gradients.values()]
                found = np.array(answer.gradients[y])[list(gradients)]
                np.testing.assert_allclose(
                    found, exact, 1e-12, 1e-12 * min(1, max(map(abs, exact))) + 1e-90, err_msg=where
                )


KINDS = len(NOISY_GATES) + len(UNCERTAIN_GATES)
MAKERS = {
    "every kind": [*((small_job, k) for k in range(KINDS)), (refused_job,), (outgrown_job,)],
    "random": [(small_job, k) for k in range(KINDS, KINDS + 16)],
    "5,000 causes": [(large_job, k) for k in range(4)],
    "one n": [*((fixed_job, k) for k in (0, 1, 4, 6, 11, 10, 5, 9)), (counted_job,)],
}


def run_and_check(target, makers, folder):
    jobs, expected = zip(*(make(*arguments) for make, *arguments in makers), strict=True)
    for found in zip(jobs, run_jobs(target, jobs, folder), expected, strict=True):
        check(*found)


@pytest.mark.parametrize("kind", MAKERS)
@pytest.mark.parametrize("target", ["python", "numpy", "torch", "c", "r"])
def test_values_and_gradients(target, kind, tmp_path):
    is_slow = (target, kind) == ("torch", "5,000 causes")  # each small step costs it some microseconds
    run_and_check(target, MAKERS[kind][: 1 if is_slow else None], tmp_path)


@pytest.mark.parametrize("kind", MAKERS)
def test_values_and_gradients_in_jax(kind, tmp_path):
    """It compiles anew for each gate and each n, so it takes some of them. PyTorch runs the same arithmetic."""
    run_and_check(
        "jax",
        MAKERS[kind][{"random": slice(3, 4), "5,000 causes": slice(0, 4, 3)}.get(kind, slice(0, None, 4))],
        tmp_path,
    )


def test_values_and_gradients_in_stan(tmp_path):
    makers = [*MAKERS["every kind"], *MAKERS["random"][:2], *MAKERS["5,000 causes"], *MAKERS["one n"][::2]]
    run_and_check("stan", makers, tmp_path)
