"""Formulas for any n: derived, proved, checked and refuted."""

import itertools
import json
from fractions import Fraction

import pytest
from manual import refusal, run
from reference import (
    CALCULI,
    TNORMS,
    enumerate_row,
    evaluate,
    local_row,
    seeded,
    tnorms_of,
    with_subexpressions,
)

import symgates as sg

pytestmark = pytest.mark.filterwarnings("ignore::symgates.GateWarning")

BINARY = {0: [1, 0], 1: ["q_i", "rest"]}
GRADED = {0: [1, 0, 0], 1: ["a_i", "rest", 0], 2: ["b_i", "c_i", "rest"]}
SLIDE_MAX = "max(P(ζ[i] == y) * prod(P(ζ[j] <= y) for j in parents if j != i) for i in parents)"
NONE = "prod(P(ζ[i] == 0) for i in parents)"


def random_fold(rng, width):
    def item():
        return rng.choice(["z", f"z == {rng.randrange(width)}", f"z >= {rng.randrange(1, width)}", "z != 1"])

    def test():
        each = f"{item()} for z in {rng.choice(['ζ', 'ζ', 'ζ', 'ζ[1:]'])}"
        sign = rng.choice([">=", "==", "<", ">"])
        return rng.choice(
            [
                f"any({each})",
                f"all({each})",
                f"(sum({each}) {sign} {rng.randint(1, 3)})",
                f"(sum({each}) % {rng.choice([2, 2, 3])} == 1)",
                f"(max(ζ) {sign} 1)",
                f"(min({item()} for z in ζ) == 0)",
                f"(sum({each}) {sign} n - 1)",
            ]
        )

    forms = [
        "{}",
        "{}",
        "not {}",
        "{} and {}",
        "{} or {}",
        "{} + {}",
        "max(ζ) if {} else 0",
        "min(sum(ζ), 2)",
    ]
    return rng.choice(forms).format(test(), test())


@pytest.mark.parametrize("seed", range(60))
def test_a_derived_formula_agrees_with_enumeration(seed):
    rng = seeded("fold", seed)
    calculus, local = rng.choice(CALCULI), rng.choice([BINARY, BINARY, GRADED])
    keys = {"calculus": calculus, "local": local, "combine": random_fold(rng, len(local))}
    leaks = [["rest", "l"]] if rng.random() < 0.3 else []
    if leaks:
        keys |= {"leak": leaks[0], "combine": f"max(({keys['combine']}), 1 - ζL) + ζL"}
    keys["output"] = {"states": [0, 1, 2, 3]}
    found = sg.Gate(**keys, n=4).formula()
    assert found.status in ("proved", "checked")
    if found.formula is None:
        assert "recurrence" in str(found)
        return
    code, times = compile(keys.pop("combine"), "combine", "eval"), rng.choice(tnorms_of(calculus))
    for n in range(1, 7):
        gate = sg.Gate(**keys, n=n, formula=found.formula) if n < 4 else None
        model = sg.Gate(
            **keys, n=n, combine="min(1, any(ζ) + ζL)" if leaks else "any(ζ)", formula=found.formula
        )
        given = [rng.randrange(len(local)) if rng.random() < 0.3 else len(local) - 1 for _ in range(n)]
        values = {name: Fraction(rng.randint(0, 5), 10) for name in model.parameters}
        rows = [[str(it).replace("_i", str(i)) for it in local[x]] for i, x in enumerate(given, 1)] + leaks
        expected = enumerate_row(
            [local_row(row, values, calculus, times) for row in rows],
            lambda z, n=n: int(eval(code, {"ζ": list(z[:n]), "ζL": z[-1], "n": n})),
            4,
            calculus,
            times,
        )
        assert formula_row(gate or model, given, values, times) == expected, (found.formula, n)


def formula_row(gate, given, values, times):
    """The gate's `formula`, and not its `combine`, at one row."""
    from symgates.api.tables import Entry
    from symgates.formulas.trials import own_formula

    entries = [Entry(gate.model, given, y, term) for y, term in enumerate(own_formula(gate.model, given))]
    data = [json.loads(entry.render("json")) for entry in entries]
    return [evaluate(it["entry"], with_subexpressions(it["where"], values, times), times) for it in data]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("noisy-or", {"0": NONE, "1": f"1 - {NONE}"}),
        ("uncertain-or", {"0": NONE, "1": "max(P(ζ[i] == 1) for i in parents)"}),
        ("uncertain-max", SLIDE_MAX.replace(" * ", "*")),
        ("uncertain-min", SLIDE_MAX.replace(" * ", "*").replace("<=", ">=")),
        ("noisy-max", "prod(P(ζ[i] <= y) for i in parents) - prod(P(ζ[i] < y) for i in parents)"),
        ("noisy-min", "prod(P(ζ[i] >= y) for i in parents) - prod(P(ζ[i] > y) for i in parents)"),
    ],
)
def test_the_classic_formulas(name, expected):
    found = sg.gate(name).formula()
    assert (found.formula, found.status) == (expected, "proved")


UNBOUNDED = ("adder", "tuning", "average", "threshold")


@pytest.mark.parametrize("name", [name for name in sg.gates() if not name.endswith(UNBOUNDED)])
def test_the_catalogue_is_proved(name):
    data = json.loads(sg.gate(name).formula().render("json"))
    assert data["status"] == "proved"
    assert len(data["proof"]["base"]) == len(data["proof"]["step"]) > 0


def test_the_spelling_of_combine_does_not_matter():
    spellings = [
        "any(ζ)",
        "sum(ζ) > 0",
        "not all(z == 0 for z in ζ)",
        "max(ζ[i] for i in parents)",
        "min(sum(ζ), 1)",
    ]
    gates = [sg.Gate(calculus="sum-product", local=BINARY, combine=it) for it in spellings]
    assert {gate.formula().formula["1"] for gate in gates} == {f"1 - {NONE}"}


def test_a_bound_that_counts_down_from_n_is_proved():
    gate = sg.Gate(calculus="sum-product", local=BINARY, combine="sum(ζ) == n")
    assert (gate.formula().status, gate.formula().formula["1"]) == ("proved", NONE.replace("0", "1"))


def test_no_line_in_parameters_that_would_be_wrong_for_other_n():
    gates = [
        sg.gate("noisy-or", n=1, set={"q1": 0.3}),
        sg.Gate(calculus="sum-product", local=BINARY, combine="any(ζ[1:])"),
    ]
    assert not any("so that" in str(gate.formula()) for gate in gates)


@pytest.mark.parametrize("name", ["S", "i", "r"])
def test_a_group_may_have_the_name_of_a_bound_variable(name):
    gate = sg.Gate(
        calculus="sum-product", group={name: {"local": BINARY}}, combine=f"sum({name}) >= 2 or 2 in {name}"
    )
    assert gate.formula().status == "proved"


@pytest.mark.parametrize("family", ["noisy", "uncertain"])
def test_a_high_bound_is_proved(family):
    assert sg.gate(f"{family}-k-of-n", n=50, set={"k": 25}).formula().status == "proved"


def test_it_is_shown_in_the_gates_own_parameters():
    assert "P(Y=1 | x) = 1 - (1 - l)*prod(q_i over x_i = 1)" in str(sg.gate("leaky-noisy-or").formula())


def test_states_that_only_a_larger_n_reaches_get_their_formula():
    found = sg.Gate(calculus="sum-product", local=BINARY, combine="min(sum(ζ), 3)", n=2).formula()
    assert (found.status, list(found.formula)) == ("proved", ["0", "1", "2", "3"])


def test_an_empty_group_does_not_count_as_its_lowest_state():
    groups = {"A": {"n": 1, "states": [1, 2]}, "B": {"n": 1, "local": BINARY}}
    keys = {"calculus": "sum-product", "group": groups, "combine": "max(A, 0) + any(B) > 0"}
    assert sg.Gate(**keys, formula={0: "0", 1: "1"}).check().status == "wrong"
    assert sg.Gate(**keys).formula().status == "proved"


def checked(formula, combine="any(ζ)", calculus="sum-product", local=BINARY):
    if not isinstance(formula, dict) and "y" not in formula.replace("any", ""):
        formula = {0: f"1 - ({formula})", 1: formula}
    return sg.Gate(calculus=calculus, local=local, combine=combine, formula=formula).check()


@pytest.mark.parametrize(
    "formula",
    [
        "1 - prod(1 - P(z == 1) for z in ζ)",
        "sum(P(ζ[i] == 1)*prod(P(ζ[j] == 0) for j in range(i)) for i in parents)",
        "sum(P(ζ[i] == 1)*prod(P(ζ[j] == 0) for j in parents if j > i) for i in range(n))",
        "sum(prod(P(ζ[i] == 1) for i in S)*prod(P(ζ[j] == 0) for j in parents if j not in S)"
        " for r in range(1, n + 1) for S in subsets(parents, r))",
    ],
)
def test_other_formulas_of_or_are_proved(formula):
    assert checked(formula).status == "proved"


@pytest.mark.parametrize("calculus", CALCULI[1:])
def test_the_formula_of_the_slides_is_proved(calculus):
    assert checked(SLIDE_MAX, "max(ζ)", calculus, GRADED).status == "proved"


@pytest.mark.parametrize(
    ("formula", "n"),
    [
        ("sum(P(ζ[i] == 1) for i in parents)", 2),
        (f"1 - {NONE} if n < 7 else 0", 7),
        (f"1 - {NONE} if n < 30 else 0", 30),
        ("1 - prod(P(ζ[i] == 0) for i in parents[:6])", 7),
        (f"1 - {NONE} - sum(prod(P(ζ[i] == 1) for i in S) for S in subsets(parents, 7))", 7),
        (
            "sum(prod(P(ζ[i] == 1) for i in S)*prod(P(ζ[j] == 0) for j in parents if j not in S)"
            " for r in range(1, 7) for S in subsets(parents, r))",
            7,
        ),
    ],
)
def test_a_wrong_formula_gets_the_smallest_n_that_breaks_it(formula, n):
    data = json.loads(checked(formula).render("json"))
    assert (data["status"], data["n"]) == ("wrong", n)
    values = {name: Fraction(value) for name, value in data["counterexample"]["values"].items()}
    if data["claimed"]:
        assert evaluate(data["claimed"], values) != evaluate(data["derived"], values)


def test_a_formula_that_fails_only_far_out_is_never_proved():
    found = checked(f"1 - {NONE} if n < 5000 else 0")
    assert (found.status, found.sizes[:3]) == ("checked", [1, 2, 3])


def test_a_formula_for_min_alone_is_wrong_for_other_tnorms():
    formula = {0: "min(P(z == 0) for z in ζ)", 1: "max(P(z == 1) for z in ζ)"}
    assert checked(formula, calculus="max-min").status == "proved"
    data = json.loads(checked(formula, calculus="max-tnorm").render("json"))
    values = {name: Fraction(value) for name, value in data["counterexample"]["values"].items()}
    times = TNORMS[data["counterexample"]["tnorm"]]
    assert evaluate(data["claimed"], values, times) != evaluate(data["derived"], values, times)


@pytest.mark.parametrize("seed", range(40))
def test_no_mutation_that_changes_the_table_is_proved(seed):
    rng = seeded("mutation", seed)
    name = rng.choice(["leaky-uncertain-max", "noisy-min", "noisy-xor", "uncertain-k-of-n", "noisy-k-of-n"])
    keys, formula = (
        dict(sg.gate(name).model.keys),
        json.dumps(sg.gate(name).formula().formula, ensure_ascii=False),
    )
    swaps = [
        ("==", "<="),
        ("<=", "<"),
        (">=", "=="),
        ("!= i", "< i"),
        ("not in", "in"),
        ("1", "0"),
        ("2)", "3)"),
    ]
    places = [(k, a, b) for a, b in swaps for k in range(len(formula)) if formula.startswith(a, k)]
    k, old, new = rng.choice([it for it in places if formula[it[0] - 1] != '"' or formula[it[0] + 1] != '"'])
    keys["formula"] = json.loads(formula[:k] + new + formula[k + len(old) :])
    if sg.Gate(**keys).check().status == "proved":
        for n, _ in itertools.product(range(1, 6), range(3)):
            gate, times = sg.Gate(**keys | {"n": n}), TNORMS["product"]
            given = [rng.randrange(len(parent.states)) for parent in gate.parents]
            values = {name: Fraction(rng.randint(1, 4), 10) for name in gate.parameters}
            derived = [evaluate(gate.derive(y, given), values, times) for y in gate.output.states]
            assert formula_row(gate, given, values, times) == derived


def test_a_recurrence_where_there_is_no_formula():
    data = json.loads(run("formula noisy-tuning --format json").stdout)
    assert data["status"] == "checked"
    assert "a starts at 0 and becomes a + z - 1" in data["formula"]


@pytest.mark.parametrize(
    ("combine", "why"),
    [("ζ1 and not ζ2", "names each parent"), ("any(ζ[::2]) or ζ[-1]", "positions that move with n")],
)
def test_it_says_why_there_is_no_formula(combine, why):
    with pytest.raises(sg.InputError, match=why):
        sg.Gate(calculus="sum-product", local=BINARY, combine=combine).formula()


def test_check_on_the_command_line(tmp_path):
    path = tmp_path / "gate.toml"
    text = sg.gate("uncertain-max").show()
    path.write_text(f'formula = "{SLIDE_MAX}"\n{text}', "utf-8")
    assert "proved for every n" in run("check", path).stdout
    path.write_text(f'formula = "{SLIDE_MAX.replace("<=", "<")}"\n{text}', "utf-8")
    assert run("check", path).exit_code == 1
    path.write_text(f'formula = "{SLIDE_MAX.replace("ζ[j]", "ζ[k]")}"\n{text}', "utf-8")
    assert 'formula: the index "k" is unbound' in refusal("check", path)


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("noisy-or", "noisy-or-link", {"p_i": "1 - q_i"}),
        ("noisy-or-link", "noisy-or", {"q_i": "1 - p_i"}),
        ("noisy-or-net", "noisy-or-compound", {"l": "l", "p_i": "1 - (1 - l)*(1 - p_i)"}),
        ("noisy-or-compound", "noisy-or-net", {"l": "l", "p_i": "1 - (1 - p_i)/(1 - l)"}),
    ],
)
def test_conversions(source, target, expected):
    assert json.loads(sg.convert(source, target, n=3).render("json"))["set"] == expected


def test_gates_that_differ_have_no_conversion():
    assert "no conversion exists" in refusal("convert noisy-or noisy-xor")


def test_accumulators_do_not_take_the_names_of_parameters():
    gate = sg.Gate(
        calculus="max-tnorm", local={0: [1, 0, 0], 1: [1, "a_i", "b_i"]}, combine="max(ζ) - min(ζ)"
    )
    assert "Then f = u1 - u2." in str(gate.formula())
