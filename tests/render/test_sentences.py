"""The words around the formulas are true of the gate too. Nothing proves them, so each kind has its test."""

import pytest

import symgates as sg

pytestmark = pytest.mark.filterwarnings("ignore::symgates.GateWarning")

LINKS = {0: [1, 0], 1: ["rest", "p_i"]}
GRADED = {0: [1, 0, 0], 1: ["rest", "p_i", "q_i"]}
OTHERS = {0: [1, 0, 0], 1: ["rest", "r_i", "s_i"]}


def noisy(**keys):
    return sg.Gate(**{"calculus": "sum-product", **keys})


def section(**keys):
    return " ".join(noisy(**keys).section().render("markdown").split())


def test_a_formula_in_y_is_not_stated_where_y_is_no_state():
    gate = noisy(combine="max(ζ)", local=GRADED, output={"states": [1, 2, 3]})
    assert set(gate.formula().formula) == {"1", "2", "3"}
    text = gate.section().render("markdown")
    assert gate.check(gate.formula().render("latex")).status == "proved"
    assert gate.check(r"P(Y = 1 \mid x) = \prod_i P(\zeta_i = 1 \mid x_i)").status == "wrong"
    assert "Y = y" not in text and "the states $1$, $2$ and $3$ of $Y$ count as $0$, $1$ and $2$" in text


def test_an_empty_group_drops_out_of_a_minimum():
    groups = {"G": {"n": 1, "local": GRADED}, "H": {"n": 1, "local": OTHERS}}
    text = section(combine="min(G, H)", group=groups)
    assert "drops out" in text and "empty minimum is $1$" not in text
    alone = noisy(combine="min(G, H)", group=groups | {"H": {"n": 0, "local": OTHERS}})
    assert str(alone.entry(y=2, given=[1])) == "q1"


@pytest.mark.parametrize(
    ("keys", "proviso"),
    [
        ({"combine": "any(ζ) + (sum(ζ) >= 3)", "output": {"states": ["no", "yes"]}}, "keeps to its states"),
        ({"combine": "sum(w[i]*ζ[i] for i in parents) > 1", "constants": {"w": [1, 2]}}, "index is in range"),
        ({"combine": "sorted(ζ)[-k]", "constants": {"k": 2}, "set": {"k": "k"}}, "index is in range"),
        ({"combine": "min(sum(ζ), 1)", "output": {"states": ["no", "yes"]}}, None),
    ],
)
def test_every_n_is_not_claimed_outright_of_a_gate_that_lacks_some(keys, proviso):
    found = noisy(local=LINKS, n=2, **keys).formula()
    for text in map(found.render, ("text", "latex")):
        assert proviso in text if proviso else "provided" not in text


@pytest.mark.parametrize(
    ("combine", "is_listed"),
    [("(sum(ζ) >= 1) + (sum(ζ) >= 4)", False), ("sum(ζ) // 2", False), ("sum(ζ) % 2", True)],
)
def test_the_states_of_the_effect_are_listed_only_if_no_n_adds_one(combine, is_listed):
    text = noisy(combine=combine, local=LINKS, n=3).definition().render("markdown")
    assert ("an effect $Y$, with the states" in text) == is_listed


def test_a_gate_whose_empty_group_can_take_no_member_has_a_definition():
    keys = {"parent": [{"name": "A", "local": LINKS}], "group": {"H": {"n": 0, "local": OTHERS}}}
    assert "an effect $Y$, with the states" in noisy(combine="A + 1 - sum(H)", **keys).definition().render()


def test_each_cause_has_its_own_numbering():
    tables = {
        "A": {"lo": [1, 0], "hi": ["rest", "a"]},
        "B": {"lo": [1, 0], "mid": ["rest", "c"], "hi": ["rest", "b"]},
    }
    keys = {"combine": "A or B", "parent": [{"name": name, "local": own} for name, own in tables.items()]}
    assert r"\text{hi}$ of $A$ count as $0$ and $1$" in section(**keys)
    assert "for B, the states lo, mid, hi count as 0, 1, 2" in str(noisy(**keys).formula())


def test_a_deterministic_cause_in_words_is_numbered():
    parents = [{"name": "A", "states": ["lo", "mid", "hi"]}, {"name": "C", "states": [1, 2, 4]}]
    text = noisy(combine="A + C >= 3", parent=parents).definition().render("markdown")
    assert "of $A$ count as $0$, $1$ and $2$" in text and "of $C$ count" not in text


@pytest.mark.parametrize(
    ("assume", "stated"), [(["p1 <= l", "p2 <= l"], "p1 <= l, p2 <= l"), (["p_i <= l"], "p_i <= l")]
)
def test_an_assumption_holds_of_every_cause_only_if_it_is_made_of_every_cause(assume, stated):
    gate = noisy(combine="any(ζ) or ζL", leak=["rest", "l"], local=LINKS, assume=assume)
    assert f"assuming {stated}\n" in str(gate.formula())
    assert (r"p_i \le l" in gate.definition().render()) == ("_i" in stated)


def test_an_assumption_between_groups_holds_at_every_size():
    groups = {"G": {"n": 2, "local": GRADED}, "H": {"n": 2, "local": OTHERS}}
    assert r"p_i \le r_i" in section(combine="any(G) and not any(H)", group=groups, assume=["p_i <= r_i"])


def test_a_parameter_of_the_formula_alone_has_its_range():
    product = "(1 - l)*prod(u_i for i in parents if X_i == 1)"
    gate = noisy(local=LINKS, formula={0: product, 1: f"1 - {product}"}, assume=["l <= u_i"])
    assert r"$l$, $p_i$ and $u_i$ lie in $[0, 1]$, with $l \le u_i$" in gate.definition().render("markdown")


def test_each_parameter_of_a_weak_cause_is_explained():
    gate = sg.Gate(calculus="max-tnorm", combine="all(ζ)", local={0: ["λ", 1], 1: [0, 1]})
    text = gate.properties().render("latex")
    assert r"possibility $\mu_i$" in text and r"possibility $\mu^{zx}_i$" in text


def test_the_states_that_a_proof_leaves_out_are_counted():
    assert "The remaining states follow" in section(combine="min(sum(ζ), 3)", local=LINKS)


def test_y_in_sympy_is_the_state_that_the_text_names():
    formula = noisy(combine="max(ζ)", local=GRADED, output={"states": [1, 2, 3]}).formula()
    assert all(formula.to_sympy().subs("y", y) == formula.to_sympy(y) for y in (1, 2, 3))


def test_a_group_may_share_a_parameter_that_it_lacks_when_empty():
    groups = {
        "G": {"n": 2, "local": {"yes": ["rest", "p_i"], "no": ["rest", "t"]}},
        "H": {"n": 1, "local": OTHERS},
    }
    keys = {"combine": "any(G) and not any(H)", "group": groups}
    assert "(1 - t)**" in noisy(**keys).formula().in_parameters["1"]
