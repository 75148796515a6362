"""Gates that are in no catalogue: their formulas are right, and as short as an author's."""

import itertools
import json
import math
import re
from fractions import Fraction

import pytest
from any_n_gates import GRADED, INHIBITORS, LETTER, LINKS, agrees, keys_of
from enumerated import Instance
from reference import CALCULI, seeded

import symgates as sg
from symgates.formulas.known import Known
from symgates.notation.syntax import parse
from symgates.notation.writing import write

pytestmark = pytest.mark.filterwarnings("ignore::symgates.GateWarning")

SECOND = {0: [1, 0], 1: ["rest", "u_i"]}
PUSHES = {0: [1, 0, 0], 1: ["rest", "u_i", "v_i"]}
SKILLS = {0: ["rest", "g_i"], 1: ["s_i", "rest"]}
LEAK = {"leak": ["rest", "l"]}
BAND = {"constants": {"a": 1, "b": 2}, "set": {"a": "a", "b": "b"}}
TIED = {"set": {"p_i": "p"}}
M = "sum(X_i for i in parents)"
SUBSET = "prod(p_i*X_i for i in S)*prod(1 - p_j*X_j for j in parents if j not in S)"


def groups(combine, first=LINKS, second=SECOND, **more):
    return {
        "combine": combine,
        "group": {"A": {"n": 2, "local": first}, "B": {"n": 2, "local": second}},
    } | more


NONE_OF_A = "prod(1 - p_i for i in indices(A) if X_i == 1)"
NONE_OF_B = "prod(1 - u_i for i in indices(B) if X_i == 1)"
GATES = {
    "capped count with a veto": keys_of("0 if ζL else min(2, sum(ζ))", SKILLS, **LEAK),
    "count with a veto": keys_of("0 if ζL else sum(ζ)", **LEAK),
    "capped count": keys_of("min(sum(ζ), 3)"),
    "count capped at a letter": keys_of("min(sum(ζ), k)", **LETTER),
    "tied capped count": keys_of("min(sum(ζ), 2)", **TIED),
    "vote with vetoes": groups("sum(A) >= k and not any(B)", **LETTER),
    "margin": groups("sum(A) - sum(B) >= k", **LETTER),
    "inhibited margin": groups("sum(A) - sum(B) >= k", INHIBITORS, **LETTER),
    "tied margin": groups("sum(A) > sum(B)", set={"p_i": "p", "u_i": "u"}),
    "two weights": groups("2*sum(A) + sum(B) >= k", **LETTER),
    "net count": groups("max(0, sum(A) - sum(B))"),
    "quorum": keys_of(
        "sum(z > 0 for z in ζ) >= k and sum(z == 2 for z in ζ) > sum(z == 1 for z in ζ)", PUSHES, **LETTER
    ),
    "band": keys_of("a <= sum(ζ) <= b", **BAND),
    "tied vote": keys_of("sum(ζ) >= k or ζL", constants={"k": 2}, set={"k": "k", "p_i": "p"}, **LEAK),
    "tied, with a graded leak": keys_of("sum(ζ) + ζL >= 2", leak=["rest", "l", "m"], **TIED),
    "parity with a leak": keys_of("(sum(ζ) + ζL) % 2", SKILLS, **LEAK),
    "two alarms": groups("any(A) + any(B)"),
    "one side alone": groups("any(A) != all(B)"),
    "a severe one and another": keys_of(
        "max(ζ) == 2 and sum(z > 0 for z in ζ) >= 2", {0: [1, 0, 0], 1: ["a_i", "rest", "b_i"]}
    ),
    "unanimous": keys_of("all(ζ) or not any(ζ)"),
    "runner-up": keys_of("sorted(ζ)[-2]", GRADED),
    "odd": keys_of("sum(ζ) % 2", INHIBITORS),
    "push": groups("max(-1, min(1, sum(A) - sum(B))) + 1"),
    "two leaks": keys_of("(any(ζ) or on) and not off", leak={"on": ["rest", "l"], "off": ["rest", "h"]}),
    "casting vote": keys_of("sum(ζ) > n/2 or (2*sum(ζ) == n and ζ1)"),
    "none, some or all": keys_of("2 if all(ζ) else 1 if any(ζ) else 0"),
    "severity": keys_of("2 if sum(ζ) >= k else 1 if any(ζ) else 0", **LETTER),
    "graded inhibitors": groups("min(max(0, A), 2 - max(0, B))", GRADED, PUSHES),
    "one level down": groups("max(0, max(0, A) - any(B))", GRADED),
    "reversed": keys_of("2 - max(ζ)", GRADED),
    "level as a letter": keys_of("any(z >= k for z in ζ)", GRADED, **LETTER),
    "spread": keys_of("max(ζ) - min(ζ)", GRADED),
    "midrange": keys_of("(max(ζ) + min(ζ)) // 2", GRADED),
    "weights in a group": groups(
        "sum(w[i]*A[i] for i in indices(A)) >= 3 and not any(B)", constants={"w": [2, 1, 1, 2]}
    ),
    "the last one vetoes": keys_of("any(ζ[:-1]) and not ζ[-1]"),
    "every other one": keys_of("sum(ζ[::2]) > n // 4"),
}


def formula_of(name, calculus="sum-product"):
    return sg.Gate(**GATES[name] | {"calculus": calculus}).formula()


@pytest.mark.parametrize("calculus", CALCULI[:2])
@pytest.mark.parametrize("name", GATES)
def test_it_is_right_and_says_nothing_idle(name, calculus):
    keys = GATES[name] | {"calculus": calculus}
    data = agrees(keys, seeded(name, calculus))
    assert sg.Gate(**keys, formula=data["in_parameters"]).check().status == "proved"
    stated = json.dumps([data["formula"], data["in_parameters"]])
    assert not re.search(
        r"(?<![/+] )\d == y|min\(\w+, \w+\) == y|\bn >= n|\) [!=]= 0\b.*\) [!=]= 0\b|max\(1 for", stated
    )
    assert max(map(len, formula_of(name, calculus).finding.chains)) <= 5


@pytest.mark.parametrize(
    ("name", "calculus", "y", "expected"),
    [
        (
            "capped count with a veto",
            "sum-product",
            "1",
            "(1 - l)*sum((1 - s_i)**X_i*g_i**(1 - X_i)*"
            "prod(s_j**X_j*(1 - g_j)**(1 - X_j) for j in parents if j != i) for i in parents)",
        ),
        ("tied capped count", "sum-product", "1", f"{M}*p*(1 - p)**({M} - 1)"),
        ("tied capped count", "max-tnorm", "2", f"p**2 if {M} >= 2 else 0"),
        (
            "tied vote",
            "sum-product",
            "0",
            f"(1 - l)*sum(comb({M}, r)*p**r*(1 - p)**({M} - r) for r in range(k))",
        ),
        ("band", "sum-product", "1", f"sum({SUBSET} for r in range(a, b + 1) for S in subsets(parents, r))"),
        ("band", "max-tnorm", "0", "1"),
        ("odd", "max-min", "1", f"1 if {M} % 2 == 1 else max(q_i for i in parents if X_i == 1)"),
        ("push", "max-tnorm", "1", "1"),
        (
            "a severe one and another",
            "max-tnorm",
            "1",
            f"max(b_i for i in parents if X_i == 1) if {M} >= 2 else 0",
        ),
        ("two alarms", "sum-product", "1", f"{NONE_OF_A}*(1 - {NONE_OF_B}) + (1 - {NONE_OF_A})*{NONE_OF_B}"),
        ("push", "max-tnorm", "2", "max(p_i for i in indices(A) if X_i == 1)"),
        ("vote with vetoes", "max-tnorm", "0", "1"),
        ("casting vote", "max-tnorm", "0", "1"),
        (
            "margin",
            "max-tnorm",
            "1",
            "max(prod(p_i for i in S) for S in subsets([i for i in indices(A) if X_i == 1], k))",
        ),
        ("severity", "sum-product", "0", "prod(1 - p_i for i in parents if X_i == 1)"),
        ("severity", "max-tnorm", "1", "max(p_i for i in parents if X_i == 1) if k > 1 else 0"),
        (
            "none, some or all",
            "sum-product",
            "1",
            "1 - prod(1 - p_i*X_i for i in parents) - prod(p_i*X_i for i in parents)",
        ),
    ],
)
def test_it_is_the_form_that_an_author_gives(name, calculus, y, expected):
    assert formula_of(name, calculus).in_parameters[y] == expected


@pytest.mark.parametrize(
    ("name", "shared"),
    [
        ("capped count with a veto", [(0,), (1,), (2,)]),
        ("capped count", [(0, 1, 2), (3,)]),
        ("spread", [(0,), (1, 2)]),
        ("reversed", [None]),
    ],
)
@pytest.mark.parametrize("calculus", CALCULI[:2])
def test_states_share_an_equation_only_where_it_is_one_formula(name, calculus, shared):
    assert [own.states for own in formula_of(name, calculus).finding.equations] == shared


@pytest.mark.parametrize("name", ["graded inhibitors", "one level down"])
def test_a_formula_over_the_latents_does_not_lean_on_the_gates_own_tables(name):
    found, rng = formula_of(name, "max-tnorm"), seeded(name)
    other = {
        "A": {"local": GRADED},
        "B": {"local": {0: ["e_i", "rest", *["f_i"] * (name == "graded inhibitors")]}},
    }
    for _ in range(8):
        instance = Instance(GATES[name] | {"calculus": "max-tnorm", "group": other}, {"A": 2, "B": 2}, rng)
        assert [instance.value(text, int(y)) for y, text in found.formula.items()] == [
            instance.definition(y) for y in range(3)
        ]


def test_a_long_difference_is_stated_by_its_cumulative_form():
    assert (
        "P(Y>=y | x) = (1 - prod(P(A[i] < y) for i in indices(A)))*prod(P(B[i] <= 2 - y) for i in indices(B))"
        in str(formula_of("graded inhibitors"))
    )


def test_states_that_differ_only_in_a_test_share_their_form_in_parameters():
    found = sg.gate("noisy-tuning").formula()
    assert len(found.finding.restated) == 1
    assert " if r > s " in found.in_parameters["1"]


def test_states_that_are_shorter_apart_do_not_share_it():
    found = sg.gate("uncertain-tuning").formula()
    assert len(found.finding.restated) == 3 and "subsets" not in str(found.in_parameters)


def test_it_says_from_which_n_the_gate_exists():
    assert "every n from 2 on" in str(sg.Gate(**keys_of("sorted(ζ)[-2]", GRADED)).formula())


def test_a_tied_group_may_be_empty():
    assert "not empty" not in str(formula_of("tied margin"))


def test_each_line_of_a_searched_proof_shows_its_event():
    laws = [law for _, law in sg.gate("noisy-nin-and").formula().steps[1:]]
    assert laws[:4] == ["definition", "logic", "complement", "independence"]


def test_a_paper_gives_one_of_two_long_probabilities():
    text = sg.gate("noisy-majority").formula().render("latex")
    assert text.count(r"\begin{equation}") == 2 and "The other state has" in text


def test_two_cumulative_probabilities_are_no_complements():
    tables = {
        "A": [[1, 0, 0], ["rest", "a", "b"]],
        "B": [[1, 0], ["rest", "c"]],
        "C": [[1, 0], ["rest", "d"]],
    }
    parents = [{"name": name, "local": local} for name, local in tables.items()]
    gate = sg.Gate(calculus="sum-product", combine="max(min(2, A + B) - C, 0)", parent=parents)
    text = gate.formula().render("latex")
    assert "other state" not in text
    assert text.count(r"P(Y \le 0 \mid x)") >= 2 and text.count(r"P(Y \le 1 \mid x)") >= 2


@pytest.mark.parametrize("options", [{}, {"set": {"k": 3}, "n": 3}])
def test_a_section_proves_the_gate_that_it_defines(options):
    text = sg.gate("noisy-k-of-n", **options).section().render("latex")
    assert r"every whole number $k \ge 1$" in text and r"\sum_{|S| \ge k}" in text
    assert f"$k = {options.get('set', {'k': 2})['k']}$" in text


@pytest.mark.parametrize("calculus", ["sum-product", "max-product"])
@pytest.mark.parametrize("combine", ["sum(ζ) >= k", "A + B + C >= k", "2*A + B + C >= k", "A + B >= k or C"])
def test_listed_parents_keep_a_letter(combine, calculus):
    links = {"a": Fraction(1, 2), "b": Fraction(1, 3), "c": Fraction(1, 5)}
    parents = [{"name": link.upper(), "local": {0: [1, 0], 1: ["rest", link]}} for link in links]
    found = sg.Gate(calculus=calculus, combine=combine, parent=parents, **LETTER).formula().in_parameters
    plus = sum if calculus == "sum-product" else max
    for k, x in itertools.product(range(1, 6), itertools.product((0, 1), repeat=3)):
        rows = [(1 - p * on if plus is sum else 1, p * on) for p, on in zip(links.values(), x, strict=True)]
        weights = {"0": [0], "1": [0]}
        for z in itertools.product((0, 1), repeat=3):
            y = bool(eval(combine, {"ζ": z, "k": k, **dict(zip("ABC", z, strict=True))}))
            weights[str(int(y))].append(math.prod(row[own] for row, own in zip(rows, z, strict=True)))
        names = links | dict(zip("ABC", x, strict=True)) | {"k": k}
        assert {y: eval(text, names) for y, text in found.items()} == {
            y: plus(own) for y, own in weights.items()
        }


def test_a_sum_of_all_listed_parents_looks_symmetric():
    parents = [{"name": link.upper(), "local": {0: [1, 0], 1: ["rest", link]}} for link in "abc"]
    found = sg.Gate(calculus="max-tnorm", combine="A + B + C >= 2", parent=parents).formula()
    assert found.in_parameters["1"] == "max(a*b*A*B, a*c*A*C, b*c*B*C)"
    assert "proved for all states of the parents" in str(found)


@pytest.mark.parametrize(
    ("local", "reason"),
    [
        ({0: [1, 0], 1: ["rest", "y"]}, "y means something other than the parameter"),
        ({"high": ["rest", "p_i"], "normal": [1, 0]}, "needs the order of the states"),
    ],
)
def test_it_says_why_there_is_no_form_in_parameters(local, reason):
    found = sg.Gate(**keys_of("any(ζ)", local)).formula()
    assert reason in str(found) and reason in json.loads(found.render("json"))["not_in_parameters"]


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        ("n >= n + 1 - k", "1"),
        ("r < k and r == 0", "r == 0"),
        ("r <= n/2 and r != n/2", "r < n/2"),
        ("r < k + 1", "r <= k"),
        ("r < t + 1", "r < t + 1"),
        ("r >= k or r >= 2", "r >= k or r >= 2"),
        ("r % 2 == 0 and r >= 2", "r % 2 == 0 and r >= 2"),
    ],
)
def test_the_plainest_test(test, expected):
    keys = keys_of("sum(ζ) >= k*t", constants={"k": 2, "t": 0.5}, set={"k": "k", "t": "t"})
    assert write(Known.of(sg.Gate(**keys).model).plainest(parse(test))) == expected


@pytest.mark.parametrize("calculus", CALCULI[:2])
@pytest.mark.parametrize("name", ["band", "margin", "severity", "spread"])
def test_a_test_that_is_simplified_wrongly_is_not_believed(name, calculus, monkeypatch):
    """The fault takes every number to be small, so that no trial at a small n sees it."""
    right = Known.of
    monkeypatch.setattr(Known, "of", lambda model: right(model).given(parse("k <= 3 and b <= 3 and n <= 3")))
    keys = GATES[name] | {"calculus": calculus}
    keys["combine"] = f"({keys['combine']}) if {'k < 9' if 'k' in keys['combine'] else 'n < 9'} else 0"
    try:
        found = sg.Gate(**keys).formula()
    except sg.InputError:
        return
    assert found.formula is None or "9" in str(found.formula)
