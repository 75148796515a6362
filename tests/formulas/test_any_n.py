"""Formulas in a gate's own parameters, and their proofs, against enumeration."""

import json
import re

import pytest
from any_n_gates import GRADED, INHIBITORS, LETTER, LINKS, agrees, keys_of, random_gate, random_size
from enumerated import Instance
from reference import CALCULI, seeded

import symgates as sg
from symgates.algebra.terms import ONE
from symgates.formulas import sizes
from symgates.formulas.claims import check_formula
from symgates.formulas.counting import integers
from symgates.formulas.derivation.search import Synthesis
from symgates.formulas.parameters.sets import SetSum
from symgates.formulas.proofs import Prover
from symgates.formulas.spelling import standard
from symgates.model.equations import Equation
from symgates.notation.syntax import call, literal, parse
from symgates.read.family import Family

pytestmark = pytest.mark.filterwarnings("ignore::symgates.GateWarning")

M = "sum(X_i for i in parents)"
SUBSET = "prod(p_i*X_i for i in S)*prod(1 - p_j*X_j for j in parents if j not in S)"


@pytest.mark.parametrize("seed", range(60))
def test_a_random_gate_is_derived_rightly_and_reads_back(seed):
    rng = seeded("any n", seed)
    keys = random_gate(rng)
    data = agrees(keys, rng)
    assert data["proof"]["method"] == "counting"
    assert sg.Gate(**keys, formula=data["in_parameters"]).check().status == "proved"


@pytest.mark.parametrize("calculus", CALCULI[:2])
@pytest.mark.parametrize(
    "keys",
    [
        keys_of(
            "sum(w[i]*ζ[i] for i in parents) >= k", constants={"w": [3, 2, 2, 1, 1], "k": 4}, set={"k": "k"}
        ),
        keys_of(
            "sum(w[i] for i in range(n) if ζ[i]) > 2 or ζL",
            constants={"w": [1, 2, 3, 1, 2]},
            leak=["rest", "l"],
        ),
        keys_of("sum(w[i]*ζ[i] for i in parents) >= 5", GRADED, constants={"w": [1, 2, 3, 1, 2]}),
        keys_of("any(ζ[i] and ζ[i + 1] for i in range(n - 1))"),
        keys_of("any(ζ[i] and ζ[i - 1] for i in parents)"),
        keys_of("(not slip) if all(ζ) else guess", leak={"slip": ["rest", "s"], "guess": ["rest", "g"]}),
        keys_of("max(-1, min(1, sum(z - 1 for z in ζ))) + 1", GRADED),
        keys_of("median(ζ, ζL)", GRADED, leak=["rest", "l", "m"]),
        keys_of("sum(sorted(ζ)[-2:])"),
    ],
    ids=lambda keys: keys["combine"],
)
def test_other_kinds_of_gate(keys, calculus):
    keys = keys | {"calculus": calculus}
    data = agrees(keys, seeded(keys["combine"], calculus))
    assert sg.Gate(**keys, formula=data["in_parameters"]).check().status == "proved"


@pytest.mark.parametrize(
    ("name", "options", "y", "expected"),
    [
        ("leaky-noisy-or", {}, "0", "(1 - l)*prod(q_i for i in parents if X_i == 1)"),
        ("noisy-or", {"set": {"q_i": "q"}}, "0", f"q**{M}"),
        ("uncertain-and", {}, "0", "max(κ_i for i in parents) if all(X_i == 1 for i in parents) else 1"),
        ("leaky-uncertain-or", {}, "1", "1 if any(X_i == 1 for i in parents) else κL"),
        ("dina", {}, "1", "1 - s if all(X_i == 1 for i in parents) else g"),
        (
            "noisy-vote",
            {"set": {"k": "k"}},
            "0",
            f"(1 - β)*sum({SUBSET} for r in range(k) for S in subsets(parents, r))",
        ),
        ("uncertain-k-of-n", {"set": {"k": "k"}}, "1", f"1 if {M} >= k else 0"),
        ("noisy-adder", {"set": {"p_i": "p"}}, "2", f"comb({M}, 2)*p**2*(1 - p)**({M} - 2)"),
        ("noisy-average", {}, "1", "sum(p_i*X_i for i in parents)/n"),
        (
            "noisy-and-not",
            {},
            "1",
            "(1 - prod(1 - p_i for i in indices(generative) if X_i == 1))"
            "*prod(1 - r_i for i in indices(preventive) if X_i == 1)",
        ),
    ],
)
def test_it_is_as_short_as_an_authors(name, options, y, expected):
    assert sg.gate(name, **options).formula().in_parameters[y] == expected


def test_rules_are_put_in_the_parents_names():
    rules = [({"A": "yes"}, "a"), ({"B": "yes"}, "b"), ({"A": "yes", "B": "yes"}, "s")]
    keys = {
        "calculus": "sum-product",
        "parent": [{"name": name, "states": ["no", "yes"]} for name in "AB"],
        "rule": [{"when": when, "weights": ["rest", link]} for when, link in rules],
    }
    found = sg.Gate(**keys).formula().in_parameters
    assert found["0"] == "(1 - a)**A*(1 - b)**B*(1 - s)**(A*B)"
    assert sg.Gate(**keys, formula=found).check().status == "proved"
    other = {y: text.replace("A*B", "A") for y, text in found.items()}
    assert "is not the maximum of the rules" in str(sg.Gate(**keys, formula=other).check())
    assert sg.Gate(**keys, formula=other, combine="max(ζ)").check().status == "wrong"


@pytest.mark.parametrize("name", list(sg.gates()))
def test_the_catalogue_is_proved_and_reads_back(name):
    gate = sg.gate(name)
    found, keys = gate.formula(), dict(gate.model.keys)
    assert found.status == "proved"
    assert max(map(len, found.finding.chains), default=0) <= 5
    for formula in (found.formula, found.in_parameters):
        assert sg.Gate(**keys | {"formula": formula}).check().status == "proved" or "combine" not in keys
    alone = {key: value for key, value in keys.items() if key not in ("combine", "threshold")}
    values = {
        own: (place + 1) / (3 * len(gate.parameters)) + 0.01 for place, own in enumerate(gate.parameters)
    }
    values |= {"l": 0.01} if "compound" in name else {}
    twin = sg.Gate(**alone | {"formula": found.in_parameters})
    assert twin.evaluate(values) == pytest.approx(gate.evaluate(values))


@pytest.mark.parametrize(
    "name", ["noisy-max", "uncertain-min", "leaky-uncertain-max", "noisy-median", "uncertain-median"]
)
def test_an_order_statistic_is_proved_for_any_number_of_levels(name):
    found = sg.gate(name).formula()
    assert "any number of levels" in str(found)
    rng, keys = seeded(name), dict(sg.gate(name, levels=6).model.keys)
    instance = Instance(keys, 4, rng)
    assert [instance.value(found.formula, y) for y in range(6)] == list(map(instance.definition, range(6)))


@pytest.mark.parametrize("combine", ["max(ζ) - min(ζ)", "min(sum(ζ), 2)", "max(1, ζ)", "2 - max(ζ)"])
def test_no_such_claim_where_the_levels_are_numbers(combine):
    assert "any number of levels" not in str(sg.Gate(**keys_of(combine, GRADED)).formula())


def test_a_threshold_is_stated_as_on_the_slide():
    found = sg.gate("uncertain-max-threshold", set={"θ1": "θ1"}).formula()
    assert found.formula["1"].startswith("1 if sum(P(ζ[i] == 1) > 0 for i in parents) >= θ1 else max(")
    assert "every whole number θ1 >= 1" in str(found)


def test_the_proof_of_the_slides():
    assert [law for _, law in sg.gate("uncertain-max").formula().steps] == [
        "definition",
        "logic",
        "cases",
        "independence",
    ]


def proved(keys, y, text):
    """By the proof alone: the trials at small n, which might also catch a fault, are left out."""
    other = sg.Gate(**keys).formula().in_parameters
    gate = sg.Gate(**keys, formula=other | {y: text})
    return check_formula(gate.model, Family(gate.model.keys)).status


ALL, PAIRS = "prod(X_i for i in parents)", "for i in parents for j in parents if i < j"
OTHERS = "prod(1 - p_k*X_k for k in parents if k != i and k != j)"
AT_LEAST = keys_of("sum(ζ) >= k", **LETTER)
TIED = AT_LEAST | {"set": {"k": "k", "p_i": "p"}}
MOST = keys_of("sum(ζ) > n/2", INHIBITORS, "max-tnorm")


@pytest.mark.parametrize(
    ("keys", "y", "text"),
    [
        (keys_of("any(ζ)", INHIBITORS), "0", "prod(q_i**X_i for i in parents)"),
        (keys_of("any(ζ)"), "0", "prod(1 - X_j*p_j for j in range(n))"),
        (keys_of("any(ζ)", set={"p_i": "p"}), "0", "(1 - p)**(n - sum(X_i == 0 for i in parents))"),
        (keys_of("all(ζ)"), "1", "prod(X_i for i in parents)*prod(p_i for i in parents)"),
        (keys_of("all(ζ)", INHIBITORS, "max-min"), "0", "max(q_i if X_i == 1 else 1 for i in parents)"),
        (keys_of("any(ζ)", INHIBITORS, "max-min"), "0", "min(q_i for i in parents if X_i)"),
        (keys_of("sum(ζ) >= 2", set={"p_i": "p"}), "0", f"(1 - p)**{M} + {M}*p*(1 - p)**({M} - 1)"),
        (
            AT_LEAST,
            "1",
            f"1 - sum({SUBSET} for r in range(n + 1) for S in subsets(parents, r) if len(S) < k)",
        ),
        (TIED, "1", f"sum(comb({M}, r)*(1 - p)**r*p**({M} - r) for r in range({M} - k + 1))"),
        (MOST, "0", "max(prod(q_i**X_i for i in S) for S in subsets(parents, (n + 1) // 2))"),
        (dict(sg.gate("dina").model.keys), "1", f"(1 - s)**{ALL}*g**(1 - {ALL})"),
        (keys_of("sum(ζ) == 2"), "1", f"sum(p_i*X_i*X_j*p_j*{OTHERS} {PAIRS})"),
    ],
)
def test_other_peoples_formulas_in_parameters_are_proved(keys, y, text):
    assert proved(keys, y, text) == "proved"


@pytest.mark.parametrize(
    ("keys", "y", "text"),
    [
        (keys_of("any(ζ)", INHIBITORS), "0", f"prod(q_i**X_i for i in parents) if {M} < 500 else 0"),
        (keys_of("any(ζ)", INHIBITORS), "0", "prod(q_i**(X_i + (n > 500)) for i in parents)"),
        (keys_of("any(ζ)", INHIBITORS), "0", "prod(q_i**X_i for i in parents)**(1 + (n > 500))"),
        (keys_of("any(ζ)", INHIBITORS, "max-tnorm"), "0", "prod(q_i**X_i for i in parents)**(1 + (n > 500))"),
        (keys_of("any(ζ)", set={"p_i": "p"}), "0", f"(1 - p)**min({M}, 500)"),
        (AT_LEAST, "0", f"sum({SUBSET} for r in range(min(k, 500)) for S in subsets(parents, r))"),
        (TIED, "1", f"sum(comb({M}, r)*p**r*(1 - p)**({M} - r) for r in range(k, min({M}, 500) + 1))"),
        (MOST, "0", "max(prod(q_i**X_i for i in S) for S in subsets(parents, (n + 1) // 2 + (n > 500)))"),
        (MOST | {"set": {"q_i": "q"}}, "0", f"q**max(0, min({M}, 500) - n // 2)"),
    ],
)
def test_a_formula_that_fails_only_far_out_is_not_proved(keys, y, text):
    assert proved(keys, y, text) == "checked"


def test_a_letter_is_tried_at_other_values():
    text = "max(prod(q_i**X_i for i in S) for S in subsets(parents, n - k + 1))"
    keys = keys_of("sum(ζ) >= k", INHIBITORS, "max-tnorm", **LETTER)
    assert proved(keys | {"set": {}}, "0", text) == "proved"
    assert "wrong at n = 1, k = 3" in str(sg.Gate(**keys, formula={0: text, 1: f"{M} >= k"}).check())


SWAPS = [
    ("==", ">="),
    (">=", ">"),
    ("<", "<="),
    ("not in", "in"),
    ("!=", "=="),
    ("1", "0"),
    ("0", "1"),
    ("2", "1"),
]
SWAPS += [
    ("any(", "all("),
    ("all(", "any("),
    (" - ", " + "),
    ("n + 1", "n"),
    ("prod(", "max("),
    (" and ", " or "),
]


@pytest.mark.parametrize("seed", range(60))
def test_counting_proves_no_mutation_that_changes_an_entry(seed):
    rng = seeded("mutated", seed)
    keys = random_gate(rng)
    gate = sg.Gate(**keys)
    found = gate.formula()
    formula = (
        found.formula
        if isinstance(found.formula, dict)
        else dict.fromkeys(found.in_parameters, found.formula)
    )
    y, text = rng.choice([*found.in_parameters.items(), *formula.items()])
    places = [(hit.start(), old, new) for old, new in SWAPS for hit in re.finditer(re.escape(old), text)]
    prover = Prover(gate.model, Family(gate.model.keys))
    for place, old, new in rng.sample(places, min(len(places), 4)):
        mutated = text[:place] + new + text[place + len(old) :]
        try:
            tree = parse(mutated)
        except sg.InputError:
            continue
        for _ in range(12 * prover.holds([Equation(tree, (int(y),))])):
            instance = Instance(keys, random_size(rng, keys), rng)
            assert instance.value(mutated, int(y)) == instance.definition(int(y)), (keys, mutated)


@pytest.mark.parametrize("name", ["noisy-majority", "uncertain-majority", "noisy-tuning"])
def test_a_law_that_is_misapplied_far_out_proves_nothing(name, monkeypatch):
    right = sizes._solved

    def faulty(test, unknowns):
        test = right(test, unknowns)
        return (
            test._replace(args=(call("min", test.args[0], literal(50)), test.args[1]))
            if test.kind == "compare"
            else test
        )

    monkeypatch.setattr(sizes, "_solved", faulty)
    assert "min(" not in str(sg.gate(name).formula().in_parameters or "")


@pytest.mark.parametrize("name", ["noisy-xor", "uncertain-nin-and"])
def test_a_search_that_errs_is_not_believed(name, monkeypatch):
    monkeypatch.setattr(Synthesis, "_local", lambda *_: literal(1))
    agrees(dict(sg.gate(name).model.keys), seeded(name), 2)


def test_a_shortening_that_errs_is_not_believed(monkeypatch):
    monkeypatch.setattr(SetSum, "term", lambda *_: ONE)
    agrees(TIED, seeded("closed"))


def test_a_solver_that_gives_up_proves_nothing(monkeypatch):
    monkeypatch.setattr(integers.Unknowns, "never", lambda *_: None)
    assert proved(keys_of("any(ζ)", INHIBITORS), "0", "prod(1 - X_i + X_i*q_i for i in parents)") == "checked"


def test_a_parent_whose_name_is_no_word_reads_back():
    parents = [
        {"name": name, "local": {0: [1, 0], 1: ["rest", link]}}
        for name, link in (("my size", "a"), ("if", "b"))
    ]
    keys = {"calculus": "sum-product", "combine": "any(ζ)", "parent": parents}
    found = sg.Gate(**keys).formula().in_parameters
    assert found["0"] == "(1 - a)**'my size'*(1 - b)**'if'"
    assert sg.Gate(**keys, formula=found).check().status == "proved"


def test_a_family_leaves_alone_a_leak_with_the_number_0():
    assert (
        sg.gate("cheng", set={"w_i": "w"}).formula().in_parameters["1"].startswith("(1 - (1 - w0)*(1 - w)**")
    )


def test_a_group_that_is_empty_at_hand_or_can_never_be():
    assert (
        sg.gate("noisy-and-not", n={"preventive": 0}).formula().in_parameters
        == sg.gate("noisy-and-not").formula().in_parameters
    )
    groups = {"A": {"local": GRADED}, "B": {"local": {0: [1, 0, 0], 1: ["rest", "u_i", "v_i"]}}}
    found = sg.Gate(calculus="sum-product", combine="min(max(A), max(B))", group=groups).formula()
    assert "len(" not in found.in_parameters["0"]
    assert "assuming b_i + c_i <= 1, u_i + v_i <= 1" in str(found)


def test_an_assumption_shortens_the_formula():
    assert "max(κ02" not in sg.gate("uncertain-max", assume=["κ02_i <= κ12_i"]).formula().in_parameters["1"]


FRACTIONS = {"constants": {"v": [0.5] * 5, "c": [0.5, 0.25, 0.5, 1, 0.75]}}


@pytest.mark.parametrize(
    "keys",
    [
        keys_of("(sum(ζ)/8)**2 > 0.2", INHIBITORS, "max-min"),
        keys_of("sum(v[i]*c[i]*ζ[i] for i in parents) >= 0.5", INHIBITORS, "max-tnorm", **FRACTIONS),
        keys_of("sum(ζ[i]*ζ[i + d] for i in parents) >= 3", constants={"d": -1}),
        keys_of("any(z >= k for z in ζ)", GRADED, **LETTER),
        keys_of("max(ζ) >= k", GRADED, "max-tnorm", **LETTER),
        keys_of("max(sum(ζ), ζL)", leak=["rest", "l"]),
    ],
    ids=lambda keys: keys["combine"],
)
def test_what_combine_computes_means_the_same_in_the_formula(keys):
    data = json.loads(sg.Gate(**keys).formula().render("json"))
    rng = seeded(keys["combine"])
    for _ in range(8):
        instance = Instance(keys, 5, rng, {"k": rng.randint(1, 3)})
        plain = Instance.__new__(Instance)
        vars(plain).update(
            vars(instance), tnorm=lambda a, b: a * b
        )  # combine multiplies, whatever the t-norm
        for y, text in data["in_parameters"].items():
            assert instance.value(text, int(y)) == plain.definition(int(y)), (y, text)


def test_an_output_that_only_a_large_n_widens_gets_no_complement():
    keys = keys_of("sum((i + 1)*ζ[i] for i in parents) // 10", n=4)
    instance = Instance(keys | {"local": {1: ["rest", "p_i"]}}, 6, seeded("wide"))
    found = sg.Gate(**keys).formula().formula
    assert [instance.value(found, y) for y in range(3)] == list(map(instance.definition, range(3)))


def test_a_recurrence_keeps_no_letter():
    with pytest.raises(sg.InputError, match="Give each constant its value"):
        sg.Gate(**keys_of("sum(min(z, k) for z in ζ) >= 4", GRADED, **LETTER)).formula()


def test_a_threshold_does_not_count_a_parent_whose_weight_is_set_to_0():
    keys = keys_of(
        "max(ζ)",
        {0: [1, 0], 1: [1, "a_i"]},
        "max-min",
        n=4,
        threshold={"at": ["n + 1", 4], "count": "causes"},
    )
    text = sg.Gate(**keys).formula().in_parameters
    assert sg.Gate(**keys, set={"a1": 0}).formula().in_parameters is None
    assert sg.Gate(**keys, set={"a1": 0}, formula=text).check().status == "wrong"


@pytest.mark.parametrize("link", ["y", "X_i"])
def test_no_form_in_parameters_that_would_be_misread(link):
    assert (
        sg.Gate(**keys_of("sum(ζ) >= 4", {0: [1, 0], 1: ["rest", link]}, n=4)).formula().in_parameters is None
    )


def test_a_letter_of_listed_parents_is_proved_for_every_value_or_not_at_all():
    keys = {
        "calculus": "sum-product",
        "parent": [{"name": name, "states": [0, 1]} for name in "ABCDE"],
        **LETTER,
    }
    gate = sg.Gate(
        **keys, combine="min(A + B + C + D + E, k)", formula="y == min(A + B + C + D + E, k) and y < 4"
    )
    assert gate.check().status != "proved"
    assert sg.Gate(**keys, formula={0: "1 - (k - 1)*A", 1: "A"}).check().status == "checked"


NONE = "prod(P(ζ[i] == 0) for i in parents)"


@pytest.mark.parametrize(
    ("calculus", "y", "text"),
    [
        ("max-product", "1", "max(max(X_i for i in parents), any(X_i for i in parents)*0.25*q**(3 - n))"),
        ("sum-product", "0", f"{NONE}*(prod(sorted(1 + X_i for i in parents)[2:]) <= 2)"),
        ("sum-product", "0", f"{NONE} if n < 4 else sum(prod(P(ζ[i] == 0) for i in range(n)) for n in [1])"),
        ("sum-product", "0", "sum(prod(P(ζ[j] == 0) for j in T if j != i) for T in [parents] for i in T)"),
    ],
)
def test_contrived_formulas_are_refuted(calculus, y, text):
    assert proved(keys_of("any(ζ)", {0: [1, 0], 1: ["q", "rest"]}, calculus), y, text) == "wrong"


@pytest.mark.parametrize("calculus", CALCULI[:2])
def test_a_maximum_that_needs_a_member_says_so(calculus):
    groups = {"A": {"local": GRADED}, "B": {"local": LINKS}}
    found = sg.Gate(calculus=calculus, combine="max(A) if not any(B) else 0", group=groups).formula()
    assert found.in_parameters and "with A not empty" in str(found)
    groups["A"] = {"local": INHIBITORS}
    assert "len(" not in str(sg.Gate(calculus=calculus, combine="max(A, B)", group=groups).formula())


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        (
            "max(max(a_i*b_j for j in G if j != i) for i in G)",
            "max(b_k*a_j for j in G for k in G if j != k)",
            True,
        ),
        (
            "max(max(a_i*b_j for j in G if j != i) for i in G)",
            "max(b_k*a_k for j in G for k in G if j != k)",
            False,
        ),
        (
            "sum(r for S in G for r in range(n) if r > 1)",
            "sum(s for s in range(n) if s > 1 for T in G)",
            True,
        ),
        ("sum(r for S in G for r in range(len(S)))", "sum(r for r in range(len(S)) for S in G)", False),
        ("sum(prod(a_i for i in G) for i in H)", "sum(prod(a_i for j in G) for i in H)", False),
        ("a - b", "b - a", False),
    ],
)
def test_two_spellings_of_one_formula(first, second, is_same):
    assert (standard(parse(first)) == standard(parse(second))) == is_same
