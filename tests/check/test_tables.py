"""Verdicts on cells: rounding, reasons, mix-ups and reports."""

import json
import subprocess
from fractions import Fraction

import pytest
from manual import EXAMPLES, needs_program, refusal, run
from reference import (
    CALCULI,
    TNORMS,
    brute_force,
    evaluate,
    parameters_in,
    random_gate,
    random_values,
    seeded,
    tnorms_of,
)

import symgates as sg

pytestmark = pytest.mark.filterwarnings("ignore::symgates.GateWarning")


def verdicts(exact, printed, **options):
    """The verdicts on a column of cells whose true values are `exact`."""
    local = {k: ["rest", value] for k, value in enumerate(exact.split())}
    gate = sg.Gate(calculus="sum-product", combine="ζ1", parent=[{"local": local}], output={"states": [0, 1]})
    table = "X1;P(Y=1)\n" + "".join(f"{k};{text}\n" for k, text in enumerate(printed.split("  ")))
    return " ".join(cell.verdict for cell in gate.check(table, **options).cells)


@pytest.mark.parametrize(
    ("exact", "printed", "expected"),
    [
        ("0.94 0.988", "0.9  0.988", "wrong proved"),
        ("0.94 0.988", "0.9  1.0", "rounded rounded"),
        ("0.988 0.012", "1  0", "wrong wrong"),
        ("0.125 0.125 0.12500001", "0.12  0.13  0.12", "rounded rounded wrong"),
        ("0.98765 0.00012345", "0.988  1.23e-4", "rounded rounded"),
        ("0.98765 0.00012345", r"0.987  1.24 \times 10^{-4}", "wrong wrong"),
        ("1 0.0004", "0.996  0.000", "wrong rounded"),
        ("0.94 0.988 0.004", "94%  99 %  0%", "proved rounded rounded"),
        ("1/3 1/3 1/3", "1/3  ≈ 0,33  1/3 = 0.33", "proved rounded rounded"),
        ("1/3 1/3", "1 - 0.67  33/100", "wrong wrong"),
        ("0.3 0.3 0.94", "0.30000000000000004  0.300000000001000  0.9", "rounded wrong wrong"),
        ("0.02 0.02 0.02", "0.02 = 0.2 * 0.1  0.02 = 0.2 * 0.2  0.03 = 20% × 10%", "proved wrong wrong"),
        ("0.012", "0.012000000000001", "rounded"),
        ("q 0.5", "0.5  0.5", "wrong proved"),
    ],
)
def test_decimals(exact, printed, expected):
    assert verdicts(exact, printed) == expected


def test_digits_override_the_precision():
    assert verdicts("0.94 0.988", "0.9  0.988", digits=1) == "rounded proved"
    assert verdicts("0.94 0.988", "0.9  1.0", digits=2) == "wrong wrong"


@pytest.mark.parametrize("calculus", CALCULI)
@pytest.mark.parametrize("seed", range(6))
def test_a_shuffled_table_against_the_enumerator(calculus, seed):
    rng = seeded("shuffled", calculus, seed)
    keys = random_gate(rng, calculus, most_parents=2)
    gate = sg.Gate(**keys)
    data = json.loads(gate.table().render("json"))
    texts = [text for row in data["rows"] for text in row["entries"]]
    for row in data["rows"]:
        row["entries"] = [rng.choice([text, rng.choice(texts)]) for text in row["entries"]]
    cells = json.loads(gate.check(json.dumps(data, indent=1)).render("json"))["cells"]
    for k, cell in enumerate(cells):
        if found := cell["counterexample"]:
            values = {name: Fraction(value) for name, value in found["values"].items()}
            assert list(values) == gate.parameters
            values = dict.fromkeys(parameters_in(keys), 0) | values
            times = TNORMS[found["tnorm"]] if "tnorm" in found else tnorms_of(calculus)[0]
            assert all(evaluate(text, values, times) for text in gate.assumptions)
        else:
            values, times = random_values(rng, keys), rng.choice(tnorms_of(calculus))
        truth = [entry for row in brute_force(keys, values, times) for entry in row][k]
        assert (evaluate(cell["claimed"], values, times) == truth) == (cell["verdict"] == "proved"), cell


def test_the_arithmetic_product_is_wrong_where_min_is_due():
    gate = sg.gate("uncertain-or", calculus="max-min")
    report = gate.check("X1,X2,π(¬y)\n1,1,κ1·κ2\n1,1,κ1*κ2\n1,1,min(κ₂, kappa_1)")
    assert [cell.verdict for cell in report.cells] == ["wrong", "proved", "proved"]


def test_an_ordering_that_mends_a_cell_does_so_as_an_assumption():
    table = "x;π(1|x)\n(2,1);κ12_1"
    (cell,) = json.loads(sg.gate("uncertain-max").check(table).render("json"))["cells"]
    assert (cell["given"], cell["y"], cell["holds_if"]) == (["2", "1"], "1", ["κ02_1 <= κ12_1"])
    assert sg.gate("uncertain-max", assume=cell["holds_if"]).check(table)


def test_a_few_rows_of_a_gate_too_large_for_a_table():
    gate = sg.gate("noisy-or", n=200)
    report = gate.check(f"x;P(¬y)\n{'0' * 198}11;q199 q200\n{'0' * 199}1;q199")
    assert [cell.verdict for cell in report.cells] == ["proved", "wrong"]


def leaky(links=(0.8, 0.6, 0.3), name="leaky-noisy-or"):
    weights = {f"p{k}" if "compound" in name else f"q{k}": p for k, p in enumerate(links, 1)}
    return sg.gate(name, n=3, set={"l": 0.1, **weights})


INHIBITORS = leaky((0.2, 0.4, 0.7))


@pytest.mark.parametrize(
    ("gate", "table", "cause"),
    [
        (leaky(), INHIBITORS.table().render("csv"), "links and inhibitors"),
        (sg.gate("noisy-or"), sg.gate("noisy-or", set={"q_i": "1 - q_i"}).table().render("csv"), "inhibitors"),
        (INHIBITORS, leaky(name="noisy-or-compound").table().render("csv"), "links are compound"),
        (leaky(name="noisy-or-compound"), INHIBITORS.table().render("csv"), "links are net"),
        (leaky(), leaky().table().render("csv").replace("X1,X2,X3", "X3,X2,X1"), "reverse order"),
        (leaky(), leaky().table().render("csv").replace("=0),P(Y=1", "=1),P(Y=0"), "states of Y are reversed"),
        (sg.gate("uncertain-and"), "X1,X2,π(0)\n0,0,max(κ1,κ2)\n1,1,1\n0,1,1", "states of the parents"),
    ],
    ids=range(7),
)  # fmt: skip
def test_a_familiar_mixup_is_named_once(gate, table, cause):
    report = gate.check(table)
    assert report.exit_status == 1 and cause in report.mixup
    assert str(report).count(cause) == 1


def test_no_mixup_is_named_unless_it_explains_every_cell():
    table = INHIBITORS.table().render("csv") + "1,1,1,0.5,0.5\n"
    assert leaky().check(table).mixup is None


def test_the_command(tmp_path):
    gate, table = EXAMPLES / "fever.toml", EXAMPLES / "fever-draft.csv"
    result = run("check", gate, table, "-o", tmp_path / "report.json")
    assert (result.exit_code, result.stdout) == (1, "")
    cells = json.loads((tmp_path / "report.json").read_text("utf-8"))["cells"]
    assert [(cell["claimed"], cell["derived"]) for cell in cells if cell["verdict"] != "proved"] == [
        ("0,49", "0.94")
    ]
    assert run("check", gate, table, "--all").stdout.count("proved: P(") == 15
    assert "cannot read the file" in refusal("check", gate, tmp_path / "none.csv")
    assert "Save the table as CSV" in refusal("check", gate, "book.ods")
    assert "applies to a table" in refusal("check", gate, "--digits", "2")
    (tmp_path / "t.csv").write_text("X1,X2,P(y)\n1,1,1 - q1*q_22\n")
    message = refusal("check", "noisy-or", tmp_path / "t.csv")
    assert 't.csv: line 2, column 3: unknown parameter "q_22". Did you mean "q2"?' in message


def test_errata_compile_and_keep_names_as_text(tmp_path):
    needs_program("pdflatex")
    local = {"5%": [1, 0], "é_&": ["κ_a", 1]}
    parents = [{"name": name, "local": local} for name in ("R&D", r"\input{x}")]
    gate = sg.Gate(name="a_b", calculus="max-tnorm", combine="any(ζ)", parent=parents)
    report = gate.check("X1;X2;π(0);#\n1;1;κ_a = κ_a*κ_a;\\bad\n0;1;50% = 1/3\n0;0;1 - 0,5 × κ_a")
    for result in (report, sg.verify()):
        result.save(tmp_path / "errata.tex", standalone=True)
        command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "errata.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="latin-1")
        assert done.returncode == 0 and "Overfull" not in done.stdout, done.stdout


def test_errata_quote_a_cell_as_it_was_written():
    report = sg.gate("uncertain-or").check("X1;X2;π(0)\n1;1;max(κ2*κ1, κ1)")
    assert r"printed $\max(\kappa_{2} \ast \kappa_{1}, \kappa_{1})$" in report.render("latex")


def test_parents_are_swapped_by_their_states_and_not_by_their_listing():
    tables = {"A": {"no": [1, 0], "yes": ["a", "rest"]}, "B": {"yes": ["b", "rest"], "no": [1, 0]}}
    parents = [{"name": name, "local": local} for name, local in tables.items()]
    gate = sg.Gate(calculus="sum-product", combine="any(ζ)", parent=parents)
    table = "A,B,P(Y=0)\nno,no,{}\nno,yes,{}\nyes,no,{}\nyes,yes,{}\n".format
    assert "reverse order" in gate.check(table(1, "a", "b", "a*b")).mixup
    assert "reverse order" not in (gate.check(table("a*b", "b", "a", 1)).mixup or "")


def test_a_rounded_cell_holds_under_the_t_norm_that_gives_it():
    report = sg.gate("uncertain-or", set={"κ_i": "1/3"}).check("X1,X2,π(Y=0)\n1,1,0.11\n")
    assert "holds    under product\n" in str(report)
    gate = sg.gate("uncertain-or", set={"κ_i": "1/3"}, assume="κ1*κ2 >= 1/4")
    assert "under product" not in str(gate.check("X1,X2,π(Y=0)\n1,1,0.11\n"))
