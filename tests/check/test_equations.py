"""Verdicts on the equations of papers, and on all that symgates typesets itself."""

import re
import tomllib
import warnings

import pytest
from any_n_gates import random_gate, random_size
from enumerated import Instance
from manual import ROOT, run
from reference import CALCULI, seeded

import symgates as sg
from symgates.notation.syntax import parse
from symgates.notation.writing import write
from symgates.render.mathematics import displays

GATES = ROOT / "tests/cases/gates"
PAPERS = tomllib.loads((ROOT / "tests/cases/equations.toml").read_text("utf-8"))["case"]
NAMES = [*sg.gates(), *sorted(path.name for path in GATES.glob("*.toml"))]
OR = r"P(\neg y \mid x) = \prod_{i=1}^n q_i^{x_i}"
TABLE = sg.gate("noisy-or").table().render("latex", label="tab:or")


def gate_named(name, **options):
    folder = GATES if (GATES / name).exists() else ROOT / "docs/examples"
    return sg.gate(folder / name if name.endswith(".toml") else name, **options)


def among(case, *keys):
    return {key: case[key] for key in keys if key in case}


@pytest.mark.parametrize("case", PAPERS, ids=lambda case: case["gate"])
def test_equations_as_papers_print_them(case):
    gate = gate_named(case["gate"], **among(case, "set", "calculus", "latex"))
    for equation in case.get("equations", ()):
        assert gate.check(equation, **among(case, "rename", "juxtaposition")).status == "proved", equation
    for equation in case.get("checked", ()):
        assert gate.check(equation).status in ("proved", "checked"), equation


@pytest.mark.parametrize(
    ("gate", "equation", "n"),
    [
        ("noisy-or", r"P(y \mid x) = \prod_i q_i^{x_i}", 1),
        ("noisy-or", r"P(\neg y \mid x) = \prod_{i=2}^n q_i^{x_i}", 1),
        ("noisy-or", r"P(y \mid x) = \sum_i x_i (1 - q_i)", 2),
        ("noisy-or", r"P(y \mid x) = 1 - \prod_i q_i^{x_i} = \max_i x_i (1 - q_i)", 2),
        ("noisy-or", r"P(y \mid x) = \sum_i x_i (1 - q_i) - \sum_{i < j} x_i x_j (1 - q_i)(1 - q_j)", 3),
        (
            "noisy-k-of-n",
            r"P(y \mid x) = \sum_{|S| = k} \prod_{i \in S} p_i x_i \prod_{j \notin S} (1 - p_j x_j)",
            3,
        ),
        ("noisy-max", r"P(Y = y \mid x) = \prod_i P(\zeta_i \le y \mid x_i)", 1),
        ("uncertain-or", r"\pi(\neg y \mid x) = \min_{i : x_i = 1} \kappa_i", 2),
        ("uncertain-or", r"\pi(\neg y \mid x) = \prod_{i : x_i = 1} \kappa_i", 2),
    ],
)
def test_a_wrong_equation_fails_at_the_smallest_n(gate, equation, n):
    verdict = sg.gate(gate).check(equation)
    assert (verdict.status, verdict.exit_status) == ("wrong", 1)
    assert f"wrong at n = {n}\n" in str(verdict)


def test_an_equation_that_was_never_evaluated_is_not_checked():
    with pytest.raises(sg.LimitError):
        sg.gate("noisy-or").check(r"P(y \mid x) = \sum_{r=0}^{10^{12}} r")


def test_a_state_that_only_a_larger_gate_has():
    equation = r"P(Y = 3 \mid x) = \sum_{|S| = 3} \prod_{i \in S} p_i x_i \prod_{j \notin S} (1 - p_j x_j)"
    assert sg.gate("noisy-adder").check(equation).status == "proved"
    assert "wrong at n = 3" in str(sg.gate("noisy-adder").check(r"P(Y = 3 \mid x) = 0"))


def typeset(gate, **options):
    """The LaTeX of a gate's formula, and the labels of its single equations."""
    latex = gate.formula().render("latex", label="eq", **options)
    labels = re.findall(r"\\label\{(eq[^{}]*)\}", latex)
    assert labels
    return latex, labels[1:] or labels


def assert_reads_back(gate):
    latex, labels = typeset(gate)
    for label in labels:
        assert gate.check(latex, label=label).status == "proved", (label, latex)


@pytest.mark.parametrize("name", NAMES)
def test_what_is_typeset_reads_back_as_proved(name):
    assert_reads_back(gate_named(name))


@pytest.mark.parametrize("calculus", CALCULI)
@pytest.mark.parametrize("name", ["leaky-uncertain-max", "uncertain-vote", "cheng", "dina", "synergy.toml"])
def test_it_reads_back_in_every_calculus(name, calculus):
    assert_reads_back(gate_named(name, calculus=calculus))


@pytest.mark.parametrize("seed", range(25))
def test_it_reads_back_for_random_gates(seed):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", sg.GateWarning)
        assert_reads_back(sg.Gate(**random_gate(seeded("typeset", seed))))


def test_it_reads_back_in_the_author_s_symbols_and_from_markdown():
    symbols = {
        "ζ": "Z",
        "X": "C",
        "Y": "E",
        "Y.1": "e",
        "p_i": r"\theta_{i}^{+}",
        "β": r"\lambda_0",
        "k": "m",
    }
    gate = sg.gate("noisy-vote", latex=symbols, set={"k": "k"})
    assert_reads_back(gate)
    with pytest.warns(sg.GateWarning, match="step of a proof"):
        assert gate.check(gate.formula().render("markdown")).status == "proved"


@pytest.mark.parametrize("format", ["latex", "markdown"])
@pytest.mark.parametrize("name", ["uncertain-max", "noisy-median", "dina"])
def test_a_whole_section_reads_back_with_its_proof_passed_over(name, format):
    gate = sg.gate(name)
    with pytest.warns(sg.GateWarning, match="not checked"):
        assert gate.check(gate.section().render(format)).status == "proved"


@pytest.mark.parametrize(
    "keys",
    [
        {
            "combine": "0 if ζL else min(2, sum(ζ))",
            "leak": ["rest", "v"],
            "local": [["rest", "g_i"], ["s_i", "rest"]],
        },
        {"combine": "sorted(ζ)[-2]", "n": 3, "local": [[1, 0], ["rest", "p_i"]]},
        "demorgan",
        "noisy-nin-and",
        "uncertain-max-threshold",
    ],
    ids=str,
)
def test_of_a_whole_section_only_the_steps_of_its_proof_are_passed_over(keys):
    gate = sg.gate(keys) if isinstance(keys, str) else sg.Gate(calculus="sum-product", **keys)
    with pytest.warns(sg.GateWarning) as caught:
        assert gate.check(gate.section().render()).status == "proved"
    tables, *steps = (str(own.message) for own in caught)
    assert re.match("not checked: the tables .*:table", tables) and all(
        "step of a proof" in own for own in steps
    )


def test_a_state_does_not_take_the_letter_of_a_parameter():
    assert_reads_back(sg.gate("noisy-tuning", latex={"X": "C"}))


@pytest.mark.parametrize("latex", [{"Y": "E"}, {"Y": "J"}, {"Y": "K", "X": "J"}, {"Y": "S"}], ids=str)
def test_no_loop_binds_a_letter_of_the_author_s(latex):
    local = [[1, "a_i", 0], ["b_i", 1, "d_i"]]
    assert_reads_back(sg.Gate(calculus="max-min", combine="max(ζ) == min(ζ)", local=local, latex=latex))
    assert_reads_back(sg.gate("noisy-adder", latex=latex))


def test_a_definition_in_another_calculus_is_not_taken_for_the_gate_s():
    definition = sg.gate("uncertain-or").definition().render().replace(r"\max_{", r"\sum_{")
    with pytest.raises(sg.InputError, match="all values of ζ"):
        sg.gate("uncertain-or").check(definition[definition.index(r"\end{table}") :])


def test_a_letter_from_an_earlier_equation_is_that_of_the_same_proposition():
    gate = sg.gate("noisy-tuning")
    latex, labels = typeset(gate)
    paper = sg.gate("uncertain-tuning").formula().render("latex", label="other") + latex
    assert gate.check(paper, label=labels[-1]).status == "proved"


# Each turns a formula into another that is well formed.
SLIPS = [
    (" <= ", " < "),
    (" >= ", " > "),
    (" < ", " <= "),
    (" > ", " >= "),
    (" == 0", " == 1"),
    (" == 1", " == 0"),
    (" not in ", " in "),
    (r" if j != i(?=\))", ""),
    (r" if X_i == 1(?=\))", ""),
    (" in parents(?=[ )])", " in parents[1:]"),
    ("1 - ", ""),
    (" - ", " + "),
    (r"\bprod\(", "max("),
    (r"\bsum\(", "max("),
    (r"\bmax\(", "min("),
    (r"\ball\(", "any("),
    (r"\bany\(", "all("),
]


def slips_in(equation):
    text = write(equation.tree)
    for pattern, slip in SLIPS:
        yield from (
            text[: match.start()] + slip + text[match.end() :] for match in re.finditer(pattern, text)
        )


def changes_the_table(gate, text, equation, rng):
    """By enumeration, at random sizes, rows and values."""
    keys = gate.model.keys
    for instance in (Instance(keys, random_size(rng, keys), rng) for _ in range(6)):
        for y in equation.states or range(gate.output.size):
            if instance.value(text, y) != instance.value(f"P(({keys['combine']}) {equation.sign} y)", y):
                return True
    return False


@pytest.mark.parametrize(
    "name",
    ["leaky-noisy-or", "noisy-max", "noisy-vote", "cheng", "dina", "uncertain-max", "uncertain-k-of-n"],
)
def test_a_slip_that_changes_the_table_reads_back_as_wrong(name):
    gate, rng = sg.gate(name), seeded("slips", name)
    finding = gate.formula().finding
    mutants = [
        equation._replace(tree=parse(text))
        for equation in (*finding.equations, *finding.in_parameters)
        for text in slips_in(equation)
        if changes_the_table(gate, text, equation, rng)
    ]
    assert len(mutants) > 4
    for mutant in mutants:
        latex = displays.equation(gate.model, mutant).latex
        assert gate.check(latex).status == "wrong", latex


def checked(tmp_path, text, *options, name="paper.tex"):
    (tmp_path / name).write_text(text, "utf-8")
    return run("check", "noisy-or", tmp_path / name, *options)


def equation(latex, label):
    return f"\\begin{{equation}}\\label{{{label}}}\n{latex}\n\\end{{equation}}\n"


def test_a_label_picks_a_table_or_an_equation(tmp_path):
    paper = TABLE + equation(OR, "eq:or") + equation(r"P(y \mid x) = 0", "eq:no")
    assert "8 cells checked" in checked(tmp_path, paper).output
    assert "8 cells checked" in checked(tmp_path, paper, "--label", "tab:or").output
    assert "proved for every n" in checked(tmp_path, paper, "--label", "eq:or").output
    assert checked(tmp_path, paper, "--label", "eq:no").exit_code == 1
    assert (
        "The tables are tab:or. The equations are eq:or, eq:no."
        in checked(tmp_path, paper, "--label", "eq").output
    )
    assert "applies to a table" in checked(tmp_path, paper, "--label", "eq:or", "--digits", "2").output


def test_without_a_label_all_equations_about_the_output_count(tmp_path):
    paper = equation("e = m c^2", "eq:energy") + equation(OR, "eq:or")
    assert checked(tmp_path, paper).exit_code == 0
    assert checked(tmp_path, TABLE + TABLE + paper).exit_code == 0
    assert checked(tmp_path, paper + equation(r"P(y \mid x) = 0", "eq:no")).exit_code == 1
    assert "Choose one with --label" in checked(tmp_path, TABLE + TABLE).output
    assert "no table, and no equation" in checked(tmp_path, equation("e = m c^2", "eq:energy")).output


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("bare.tex", OR),
        ("bare.txt", OR.replace("= ", "\n= ")),
        ("bars.md", "$$\nP(y | x) = 1 -\n\\prod_{i | x_i = 1} q_i\n$$\n"),
        (
            "array.tex",
            equation(
                r"P(\neg y) = \prod_i \left\{\begin{array}{ll} q_i & x_i = 1 \\ 1 & x_i = 0 \end{array}\right.",
                "a",
            ),
        ),
        (
            "rcl.tex",
            equation(
                r"\begin{array}{rcl} P(y) &=& 1 - \prod_i q_i^{x_i} \\ P(\neg y) &=& 1 - P(y) \end{array}",
                "a",
            ),
        ),
    ],
)
def test_an_equation_is_not_taken_for_a_table(tmp_path, name, text):
    assert "proved for every n" in checked(tmp_path, text, name=name).output


def test_it_reads_back_with_a_parent_whose_name_is_no_word():
    assert_reads_back(sg.gate(ROOT / "tests/cases/papers/triage.toml"))
