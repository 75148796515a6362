"""Formulas for any n: derived, proved, checked and refuted."""

import itertools
import json
import operator
import pickle
from dataclasses import replace
from fractions import Fraction

import pytest
from formula_readers import text_value
from latex_reader import World, latex_value
from manual import refusal, run
from reference import (
    CALCULI,
    TNORMS,
    enumerate_row,
    evaluate,
    seeded,
    tnorms_of,
    with_subexpressions,
)
from typeset import paper, typeset

import symgates as sg
from symgates.api.formulas import Formula
from symgates.api.tables import Entry
from symgates.formulas.claims import check_formula
from symgates.formulas.induction.operators import Operator
from symgates.model.equations import Equation
from symgates.notation.syntax import parse
from symgates.notation.writing import write
from symgates.read.family import Family
from symgates.read.formula import formula_at
from symgates.render.mathematics.displays import equation

pytestmark = pytest.mark.filterwarnings("ignore::symgates.GateWarning")

BINARY = {0: [1, 0], 1: ["q_i", "rest"]}
GRADED = {0: [1, 0, 0], 1: ["a_i", "rest", 0], 2: ["b_i", "c_i", "rest"]}
SLIDE_MAX = "max(P(ζ[i] == y) * prod(P(ζ[j] <= y) for j in parents if j != i) for i in parents)"
NONE = "prod(P(ζ[i] == 0) for i in parents)"


def random_fold(rng, width):
    """Two tests on the parents, joined. Each has a finite automaton, so a formula that is found must be proved."""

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
                f"(sum(z == 1 for z in ζ) {sign} n - 1)",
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


def random_rows(rng, count, width, calculus):
    """Normalised rows of any weights, which is more than a gate's own table can show."""
    rows = [[Fraction(rng.randint(1, 9)) for _ in range(width)] for _ in range(count)]
    return [[weight / (sum if calculus == "sum-product" else max)(row) for weight in row] for row in rows]


def tnorm_of(rng, calculus):
    return rng.choice(tnorms_of(calculus))


@pytest.mark.parametrize("seed", range(80))
def test_a_derived_formula_is_proved_and_agrees_with_enumeration(seed):
    rng = seeded("fold", seed)
    calculus, local = rng.choice(CALCULI), rng.choice([BINARY, BINARY, GRADED])
    keys = {"calculus": calculus, "local": local, "combine": random_fold(rng, len(local))}
    if has_leak := rng.random() < 0.3:
        keys |= {"leak": ["rest", "l"], "combine": f"max(({keys['combine']}), 1 - ζL) + ζL"}
    found = sg.Gate(**keys, output={"states": [0, 1, 2, 3]}, n=4).formula()
    assert found.status == "proved"
    times, code = tnorm_of(rng, calculus), compile(keys["combine"], "combine", "eval")
    for n in range(1, 7):
        rows, (leak,) = random_rows(rng, n, len(local), calculus), random_rows(rng, 1, 2, calculus)
        expected = enumerate_row(
            rows + [leak] * has_leak,
            lambda z, n=n: int(eval(code, {"ζ": list(z[:n]), "ζL": z[-1], "n": n})),
            4,
            calculus,
            times,
        )
        assert both_readings(found, {"ζ": rows, "ζL": leak}, times, 4) == (expected, expected), (keys, n)


def both_readings(found, rows, times, states):
    """The entries that the text of a formula gives, and those that its LaTeX gives."""
    texts = [found.formula] * states if isinstance(found.formula, str) else found.formula.values()
    model, leak = found.finding.model, {"L": rows["ζL"]}
    displayed = [equation(model, Equation(parse(text))).latex for text in texts]
    world = World(dict(enumerate(rows["ζ"], 1)) | leak, times)
    return (
        [text_value(text, rows, times, y) for y, text in enumerate(texts)],
        [latex_value(latex, world, y) for y, latex in enumerate(displayed)],
    )


@pytest.mark.parametrize("seed", range(30))
def test_a_count_with_a_high_bound_is_proved_and_right(seed):
    """Rows that are certain, but for a few, keep the enumeration small at an n that passes the bound."""
    rng = seeded("bound", seed)
    calculus, bound, sign = rng.choice(CALCULI), rng.randint(4, 14), rng.choice([">=", ">", "==", "<", "!="])
    combine = rng.choice(
        [f"sum(ζ) {sign} {bound}", f"sum(ζ) {sign} n - {bound}", f"2*sum(ζ) {sign} {2 * bound}"]
    )
    found = sg.Gate(calculus=calculus, local=BINARY, combine=combine, n=bound + 2).formula()
    assert found.status == "proved"
    times, n = tnorm_of(rng, calculus), bound + 2
    sure = [[1, 0] if "n" in combine else [0, 1]] * (n - 4)
    unsure = random_rows(rng, 4, 2, calculus)
    fixed = [row[1] for row in sure]
    expected = enumerate_row(
        unsure, lambda z: int(eval(combine, {"ζ": [*fixed, *z], "n": n})), 2, calculus, times
    )
    if bound <= 8:
        assert [text_value(text, {"ζ": sure + unsure}, times) for text in found.formula.values()] == expected
    keys = {
        "calculus": calculus,
        "local": BINARY,
        "n": 2,
        "output": {"states": [0, 1]},
        "formula": found.formula,
    }
    assert sg.Gate(**keys, combine=combine).check().status == "proved"
    shifted = combine.rpartition(" ")[0] + f" {int(combine.rpartition(' ')[2]) + 2}"
    assert not is_proved(sg.Gate(**keys, combine=shifted))


def is_proved(gate):
    """By the induction alone: the trials at small n, which might also catch a fault, are left out."""
    return check_formula(gate.model, Family({})).status == "proved"


def test_a_formula_that_drops_the_leak_is_not_proved():
    assert not is_proved(sg.Gate(**sg.gate("leaky-noisy-or").model.keys, formula={0: NONE, 1: f"1 - {NONE}"}))


@pytest.mark.parametrize("family", ["noisy", "uncertain"])
def test_a_wrong_recurrence_proves_nothing(family, monkeypatch):
    """The fault is in subsets of 5, where no trial up to n = 3 sees it."""
    assert sg.gate(f"{family}-k-of-n", n=8, set={"k": 6}).formula().finding.induction
    right = Operator.lower.fget
    monkeypatch.setattr(
        Operator, "lower", property(lambda own: right(right(own) if own.sizes.first == 5 else own))
    )
    assert not sg.gate(f"{family}-k-of-n", n=8, set={"k": 6}).formula().finding.induction


@pytest.mark.parametrize("seed", range(200))
def test_an_expression_is_written_so_that_it_reads_back(seed):
    rng = seeded("writing", seed)

    def expression(depth):
        forms = [
            "({} + {})",
            "({} - {})",
            "(-{})",
            "({}*{})",
            "({}/7)",
            "({} // 2)",
            "({} % 3)",
            "({}**2)",
            "(not {})",
        ]
        forms += ["({} and {})", "({} or {})", "({} < {})", "({} if {} else {})", "max({}, {})", "(7 - {})"]
        leaf = rng.choice(["a", "b", "c", "2", "(-3)"])
        return rng.choice(forms).format(*(expression(depth - 1) for _ in range(3))) if depth else leaf

    text, values = expression(3), {"a": Fraction(5), "b": Fraction(-4), "c": Fraction(0)}
    assert eval(write(parse(text)), values) == pytest.approx(eval(text, values)), text


def test_a_count_that_is_compared_with_a_remainder_of_n_has_a_formula():
    found = sg.Gate(calculus="sum-product", local=BINARY, combine="sum(ζ) % 2 == n % 3", n=3).formula()
    rows = random_rows(seeded("remainder"), 4, 2, "sum-product")
    expected = enumerate_row(rows, lambda z: int(sum(z) % 2 == 1), 2, "sum-product", operator.mul)
    assert [text_value(text, {"ζ": rows}, operator.mul) for text in found.formula.values()] == expected


def test_an_accumulator_is_not_named_after_a_leak():
    gate = sg.Gate(calculus="sum-product", local=BINARY, combine="any(ζ) + 2*a", leak={"a": ["rest", "l"]})
    assert "Then f = u + 2*a." in gate.formula().render(induction=True)


def test_the_latex_of_every_kind_of_finding_typesets(tmp_path):
    names = [
        "leaky-uncertain-max",
        "noisy-tuning",
        "noisy-adder",
        "noisy-average",
        "uncertain-k-of-n",
        "noisy-and-not",
    ]
    found = [sg.gate(name).formula() for name in names] + [checked("sum(P(z == 1) for z in ζ)")]
    found.append(sg.gate("noisy-adder", levels=6).formula())
    assert "Proof by induction" in " ".join(
        typeset(paper(*(own.render("latex", induction=True) for own in found)), tmp_path, 1)
    )


def formula_row(gate, given, values, times):
    """The gate's `formula`, and not its `combine`, at one row."""
    model = gate.model
    terms = [
        formula_at(model, tree, y, given) for tree, y in zip(model.formula_trees, model.y_values, strict=True)
    ]
    data = [json.loads(Entry(model, given, y, term).render("json")) for y, term in enumerate(terms)]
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


UNBOUNDED = ("adder", "tuning", "average", "threshold", "majority", "median")


@pytest.mark.parametrize("name", [name for name in sg.gates() if not name.endswith(UNBOUNDED)])
def test_the_catalogue_has_inductions(name):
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


def test_a_setting_for_one_parent_stands_beside_the_formula():
    assert "with q1 = 0.3" in str(sg.gate("noisy-or", n=1, set={"q1": 0.3}).formula())
    assert sg.gate("noisy-or", set={"q1": 0.3, "q_i": "q"}).formula().in_parameters is None


@pytest.mark.parametrize("name", ["S", "i", "r"])
def test_a_group_may_have_the_name_of_a_bound_variable(name):
    gate = sg.Gate(
        calculus="sum-product", group={name: {"local": BINARY}}, combine=f"sum({name}) >= 2 or 2 in {name}"
    )
    assert gate.formula().status == "proved"


@pytest.mark.parametrize("family", ["noisy", "uncertain"])
def test_a_high_bound_is_proved(family):
    assert sg.gate(f"{family}-k-of-n", n=50, set={"k": 25}).formula().status == "proved"


def test_states_that_only_a_larger_n_reaches_get_their_formula():
    found = sg.Gate(calculus="sum-product", local=BINARY, combine="min(sum(ζ), 3)", n=2).formula()
    assert (found.status, list(found.in_parameters)) == ("proved", ["0", "1", "2", "3"])


@pytest.mark.parametrize("rival", ["0", "ζL", "any(B)", "min(sum(B), 1)", "1 - ζL"])
def test_an_empty_group_gives_way_to_its_rival_in_a_maximum(rival):
    groups = {"A": {"n": 1, "states": [1, 2]}, "B": {"n": 1, "local": BINARY}}
    combine = f"(max(A, {rival}) > 0) + ζL*all(B)"
    found = sg.Gate(calculus="sum-product", group=groups, leak=["rest", "l"], combine=combine).formula()
    rng = seeded(rival)
    cause, leak = random_rows(rng, 2, 2, "sum-product")
    rows = {"ζ": [cause], "A": [], "B": [cause], "ζL": leak}

    def f(z):
        names = {"A": [], "B": [z[0]], "ζL": z[1], "max": lambda _, rival: rival}
        return eval(combine, names)

    assert found.status == "proved"
    expected = enumerate_row([cause, leak], f, 3, "sum-product", operator.mul)
    texts = [found.formula] * 3 if isinstance(found.formula, str) else found.formula.values()
    assert [text_value(text, rows, operator.mul, y) for y, text in enumerate(texts)] == expected[: len(texts)]


def test_a_gate_keeps_its_formula_and_both_pickle():
    gate = sg.gate("leaky-uncertain-max")
    assert gate.formula().finding is gate.formula().finding
    assert str(pickle.loads(pickle.dumps(gate.formula()))) == str(pickle.loads(pickle.dumps(gate)).formula())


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
    data = json.loads(run("formula noisy-adder --levels 6 --format json").stdout)
    assert data["status"] == "proved"
    assert "a starts at 0 and becomes a + z" in data["formula"]


def test_it_says_why_there_is_no_formula():
    with pytest.raises(sg.InputError, match="positions that move with n"):
        sg.Gate(calculus="sum-product", local=BINARY, combine="any(ζ[1::2]) or ζ[-1]").formula()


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
    assert "Then f = u1 - u2." in Formula(replace(gate.formula().finding, equations=(), chains=())).render()


@pytest.mark.parametrize("second", ["q2", "c"])
def test_a_conversion_names_a_family_only_for_all_its_members_and_no_leak(second):
    keys = {"calculus": "sum-product", "combine": "any(ζ) or ζL"}
    parents = [{"local": [[1, 0], [name, "rest"]]} for name in ("q1", second)]
    source = sg.Gate(**keys, leak=["q0", "rest"], parent=parents)
    target = sg.Gate(**keys, leak=["rest", "p0"], local=[[1, 0], ["rest", "p_i"]])
    settings = sg.convert(source, target).formulas
    assert set(settings) == ({"p0", "p_i"} if second == "q2" else {"p0", "p1", "p2"})
    values = dict(zip(source.parameters, (0.9, 0.6, 0.3), strict=True))
    assert sg.gate(target, set=settings).evaluate(values) == pytest.approx(source.evaluate(values))
