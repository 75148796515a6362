"""Every format holds the same table, as read by a standard parser, and a notebook shows it."""

import csv
import io
import json
import re

import pytest
from manual import EXAMPLES, refusal, run
from reference import CALCULI, random_gate, seeded

import symgates as sg


def named(*names):
    parents = [{"name": name, "local": {"no": [1, 0], name: ["q", "rest"]}} for name in names]
    return sg.Gate(calculus="sum-product", combine="any(ζ)", parent=parents)


@pytest.mark.filterwarnings("ignore::symgates.GateWarning")
@pytest.mark.parametrize("seed", range(10))
def test_formats_agree(seed):
    table = sg.Gate(**random_gate(seeded("formats", seed), CALCULI[seed % 5], 3)).table()
    rows = [it["given"] + it["entries"] for it in json.loads(table.render("json"))["rows"]]
    assert list(csv.reader(io.StringIO(table.render("csv"))))[1 : len(rows) + 1] == rows
    piped = [line for line in table.render("markdown").splitlines() if line.startswith("|")][2:]
    assert [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in piped] == rows
    assert [re.split("  +", line) for line in table.render().splitlines()[3 : len(rows) + 3]] == rows


def test_names_stay_text():
    table = named("=1+1", 'a,"b"', "x|*y*").table()
    assert next(csv.reader(io.StringIO(table.render("csv"))))[:3] == ["'=1+1", 'a,"b"', "x|*y*"]
    assert r"| x\|\*y\* |" in table.render("markdown")
    assert json.loads(table.render("json"))["rows"][-1]["given"] == ["=1+1", 'a,"b"', "x|*y*"]


@pytest.mark.parametrize(
    ("extension", "format"),
    [("tex", "latex"), ("md", "markdown"), ("CSV", "csv"), ("json", "json"), ("txt", "text")],
)
def test_the_extension_picks_the_format(extension, format, tmp_path):
    path = tmp_path / f"table.{extension}"
    assert run("table", "uncertain-or", "-o", path).exit_code == 0
    assert path.read_text("utf-8") == sg.gate("uncertain-or").table().render(format)


def test_a_failed_run_leaves_the_file_as_it_was(tmp_path):
    path = tmp_path / "table.tex"
    path.write_text("old")
    refusal("table", "noisy-or", "-n", 3, "--layout", "grid", "-o", path)
    assert [(it.name, it.read_text()) for it in tmp_path.iterdir()] == [("table.tex", "old")]


def test_an_entry_in_each_format():
    command = "entry uncertain-and --given 1,1 --y 0"
    assert run(command).stdout == "max(κ1, κ2)\n"
    assert json.loads(run(f"{command} --format json").stdout) == {"entry": "max(κ1, κ2)", "where": []}
    assert run(f"{command} --format latex").stdout.splitlines() == [
        r"\[",
        r"\pi(Y = 0 \mid X_{1} = 1, X_{2} = 1) = \max(\kappa_{1}, \kappa_{2})",
        r"\]",
    ]


def test_steps_are_those_of_the_python_call():
    expected = sg.gate("uncertain-and").steps(0, "1,1").render("text")
    assert run("entry uncertain-and --given 1,1 --y 0 --steps").stdout == expected


def test_a_notebook_shows_mathematics():
    gate = sg.gate("uncertain-max", assume="κ02_i <= κ12_i")
    assert r"2 & 0 & \kappa_{1}^{02} & \kappa_{1}^{12} & 1" in gate.table()._repr_latex_()
    entry = gate.derive(1, (2, 2))._repr_latex_()
    assert r"= \kappa_{1}^{12} \ast \kappa_{2}^{12}" in entry
    assert r"\text{assuming } \kappa_{1}^{02} \le \kappa_{1}^{12}" in entry


@pytest.mark.parametrize("gate", [named("a_b%&#$", "\\é^~<{"), sg.gate(EXAMPLES / "marseille.toml")], ids=str)
def test_a_notebook_gets_no_text_mode_commands(gate):
    """MathJax prints these as they stand."""
    for result in (gate.table(), gate.derive(0, [1] * len(gate.parents))):
        source = result._repr_latex_()
        assert source.count("$") == 4
        assert not re.search(r"\\text\{[^}]*[\\_%&#^~]|\\text[a-z]|\\allowbreak|\\ensuremath", source)


def test_a_notebook_cuts_large_results_short():
    table = sg.gate("noisy-or", 12).table()
    source = table._repr_latex_()
    assert "32 of 4,096 rows" in source
    assert "1 & " * 12 + r"q_{1}\,q_{2}" in source
    assert len(source) + len(repr(table)) < 10_000 < len(str(table))
    assert len(sg.gate("noisy-or", 1000).derive(0, [1] * 1000)._repr_latex_()) < 2000
