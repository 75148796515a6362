"""Permuting, renaming or respelling an input changes no answer, unless it gets a refusal."""

import itertools
import json
import operator
from contextlib import suppress
from fractions import Fraction

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import evaluate

import symgates as sg

pytestmark = pytest.mark.filterwarnings("ignore::symgates.GateWarning")

NAMES = ["T", "N", "On", "i", "n", "w0", "Y", "y", "F", "P", "yes", "x", "X2", "p", "z1", "Cold"]
YES_NO = [("no", "yes"), ("F", "T"), ("off", "on"), ("0", "1"), ("N", "Y"), ("absent", "present")]
WEIGHTS = [Fraction(k, 10) for k in (0, 1, 3, 6, 10)]


def names(count):
    return st.lists(st.sampled_from(NAMES), min_size=count, max_size=count, unique=True)


def turned(draw, items):
    return draw(st.permutations(list(items)))


@st.composite
def twin_gates(draw):
    """A gate, and the same one with its parents renamed and reordered, and their states respelled and reordered."""
    size = draw(st.integers(1, 3))
    calculus = draw(st.sampled_from(["sum-product", "max-min"]))
    combine = draw(st.sampled_from(["any(ζ)", "all(ζ)", "sum(ζ) % 2"]))
    weight = st.sampled_from(WEIGHTS)
    tables = [[["rest", draw(weight)], [draw(weight), "rest"]] for _ in range(size)]
    plain = [
        {"name": name, "local": dict(enumerate(rows))} for name, rows in zip("ABC", tables, strict=False)
    ]
    spelled = {parent["name"]: draw(st.sampled_from(YES_NO)) for parent in plain}
    renamed = dict(zip(spelled, draw(names(size)), strict=True))
    others = [
        {"name": name, "local": dict(turned(draw, zip(spelled[name], rows, strict=True)))}
        for name, rows in turned(draw, zip(spelled, tables, strict=True))
    ]
    keys = {"calculus": calculus, "combine": combine, "output": {"name": "E", "states": [0, 1]}}
    return keys | {"parent": plain}, keys | {"parent": others}, renamed


def with_names(keys, renamed):
    return sg.Gate(
        **keys | {"parent": [parent | {"name": renamed[parent["name"]]} for parent in keys["parent"]]}
    )


@given(twin_gates())
def test_properties_and_comparisons(twins):
    plain, other, renamed = twins
    first, second = sg.Gate(**plain), sg.Gate(**other)
    assert {cell.relation for cell in sg.compare(first, second).cells} == {"="}
    assert first.properties().verdicts == second.properties().verdicts
    ends = [[sg.plot(gate).curves[0].points[k] for k in (0, -1)] for gate in (first, second)]
    assert ends[0] == ends[1]
    with suppress(sg.InputError):
        verdicts = with_names(plain, renamed).properties().verdicts
        assert list(verdicts.values()) == list(first.properties().verdicts.values())


@given(twin_gates(), st.data())
def test_labelled_rows(twins, data):
    plain, other, renamed = twins
    row = {name: data.draw(st.booleans()) for name in renamed}
    expected = sg.Gate(**plain).evaluate(x=list(map(int, row.values()))).tolist()
    columns = dict(data.draw(st.permutations([(renamed[name], state) for name, state in row.items()])))
    try:
        gate = with_names(other, renamed)
    except sg.InputError:
        return
    assert gate.evaluate(x=pd.DataFrame([columns]))[0].tolist() == pytest.approx(expected)
    assert list(map(float, gate.table()[pd.Series(columns)])) == pytest.approx(expected)


@given(twin_gates(), st.data())
def test_a_right_table_is_never_wrong(twins, data):
    plain, other, renamed = twins
    table = sg.Gate(**plain).table()
    spell = data.draw(st.sampled_from([*YES_NO, ("¬{}", "{}"), ("{}=0", "{}=1")]))
    rows = [
        [
            *(spell[int(x)].format(renamed[name]) for name, x in zip(renamed, given, strict=True)),
            *map(str, entries),
        ]
        for given, entries in table
    ]
    rows = [[*renamed.values(), "P(E=0)", "P(E=1)"], *data.draw(st.permutations(rows))]
    columns = [*data.draw(st.permutations(range(len(renamed)))), *data.draw(st.permutations([-2, -1]))]
    text = "".join(",".join(row[k] for k in columns) + "\n" for row in rows)
    with suppress(sg.InputError):
        assert with_names(other, renamed).check(text).counts["proved"] == 2 * len(table), text


PROPOSITIONS = {
    "{0} == {1}": operator.eq,
    "{0}={1}": operator.eq,
    "{0} != {1}": operator.ne,
    "{0} > {1}": operator.gt,
    "{0} and ~{1}": lambda a, b: a and not b,
    "{0}∧~ {1}": lambda a, b: a and not b,
    "¬{0}∨{1}": lambda a, b: b or not a,
    "{0} + ¬{1} >= 2": lambda a, b: a and not b,
    "~{0}*{1} == 1": lambda a, b: b and not a,
    "{0} in ({1},)": operator.eq,
}


@given(names(2), st.sampled_from(list(PROPOSITIONS)), st.data())
def test_propositions(variables, proposition, data):
    priors, nodes = [(0.9, 0.1), (0.8, 0.2)], {}
    for name, prior in zip(variables, priors, strict=True):
        states, table = zip(
            *turned(data.draw, zip(data.draw(st.sampled_from(YES_NO)), prior, strict=True)), strict=True
        )
        nodes[name] = {"states": states, "table": table}
    if proposition == "{0}={1}" and variables[1] in nodes[variables[0]]["states"]:
        return  # this is how an observation is written
    cases = itertools.product((0, 1), repeat=2)
    expected = sum(priors[0][a] * priors[1][b] for a, b in cases if PROPOSITIONS[proposition](a, b))
    with suppress(sg.InputError):
        network = sg.Network(calculus="sum-product", node=dict(turned(data.draw, nodes.items())))
        assert network.query(proposition.format(*variables)).value == pytest.approx(expected)


GRADES = [
    ("clean", "light", "deep"),
    ("none", "mild", "severe"),
    ("State0", "State1", "State2"),
    ("0", "1", "2"),
]


@given(
    st.sampled_from(GRADES),
    st.permutations(range(3)),
    st.sampled_from([">= {1}", "< {2}", "!= {0}", "== {1}"]),
)
def test_the_listing_in_another_tools_file(tmp_path_factory, states, order, test):
    prior, path = (0.7, 0.2, 0.1), tmp_path_factory.mktemp("xdsl") / "one.xdsl"
    ids = "".join(f'<state id="{states[k]}"/>' for k in order)
    numbers = " ".join(str(prior[k]) for k in order)
    path.write_text(
        f'<smile><nodes><cpt id="A">{ids}<probabilities>{numbers}</probabilities></cpt></nodes></smile>'
    )
    expected = sum(prior[k] for k in range(3) if evaluate(f"{k} {test.format(0, 1, 2)}", {}))
    with suppress(sg.InputError):
        assert sg.network(path).query(f"A {test.format(*states)}").value == pytest.approx(expected)


SPELLINGS = {
    "a": ["κ1", "κ_1", "κ₁", "kappa1", r"\kappa_1 ", r"\kappa_{1}", r"\mathit{\kappa}_{ 1 }"],
    "b": ["b", r"\mathrm{b}", "ｂ"],
    "0.5": ["0.5", ".5", "½", r"\frac12 ", r"\frac{1}{2}", "5e-1", "0{,}5", "0.500_000", "50%"],
    "1": ["1", "1.0", "１"],
    "+": ["{}+{}"],
    "-": ["{}-{}", "{}−{}", "-{1}+{0}"],
    "*": ["{}*{}", r"{}\ast {}", "{1}⊗{0}", "-(-{}*{})"],
    "/": ["{}/{}", "{}÷{}", r"\frac{{{}}}{{{}}}"],
    "max": ["max({},{})", r"\max\left({1},{0}\right)", r"\max\{{{},{}\}}", r"\operatorname{{max}}({},{})"],
}
TREES = st.recursive(
    st.sampled_from(["a", "b", "0.5", "1"]),
    lambda inner: st.tuples(st.sampled_from(["+", "-", "*", "/", "max"]), inner, inner),
    max_leaves=5,
)


def typed(tree, choose=lambda options: options[0], space=lambda: ""):
    if isinstance(tree, str):
        return space() + choose(SPELLINGS[tree]) + space()
    operands = [
        typed(branch, choose, space) if isinstance(branch, str) else f"({typed(branch, choose, space)})"
        for branch in tree[1:]
    ]
    return choose(SPELLINGS[tree[0]]).format(*operands)


@given(TREES, st.sampled_from(["sum-product", "max-min", "max-tnorm"]), st.data())
def test_respelling_and_respacing(tree, calculus, data):
    try:
        sg.prove(f"{typed(tree)} == {typed(tree)}", calculus)
    except sg.InputError:
        return
    other = typed(
        tree,
        lambda options: data.draw(st.sampled_from(options)),
        lambda: data.draw(st.sampled_from(["", " ", r"\,", "\xa0"])),
    )
    assert sg.prove(f"{typed(tree)} == {other}", calculus).verdict == "proved", other


def holds(claim, values):
    """As Python reads it, or None where it divides by 0."""
    with suppress(ZeroDivisionError):
        return evaluate(claim, values)


CLAIMS = st.builds(
    lambda a, op, b: f"{typed(a)} {op} {typed(b)}", TREES, st.sampled_from(["==", "<=", "<", "!="]), TREES
)


@given(CLAIMS, st.lists(CLAIMS, max_size=1))
def test_a_verdict_is_about_the_claim_as_typed(claim, assumptions):
    grid = [{"κ1": a, "b": b} for a in (*WEIGHTS, Fraction(1, 2)) for b in (*WEIGHTS, Fraction(1, 2))]
    domain = [
        point
        for point in grid
        if all(holds(text, point) for text in assumptions) and holds(claim, point) is not None
    ]
    try:
        data = json.loads(sg.prove(claim, assume=assumptions).render("json"))
    except sg.InputError:
        assert not domain
        return
    if data["verdict"] == "proved":
        assert all(holds(claim, point) for point in domain)
    elif data["verdict"] == "wrong":
        point = {name: Fraction(value) for name, value in data["counterexample"]["values"].items()}
        assert holds(claim, point) is False and all(holds(text, point) for text in assumptions)
