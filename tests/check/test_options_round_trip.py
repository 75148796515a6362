"""Whichever options shape a table, `check` reads it back, and judges every row that a printed one stands for."""

import itertools
import json
import re

import pytest
from manual import ODD_NAMES
from reference import CALCULI, random_gate, seeded

import symgates as sg

pytestmark = pytest.mark.filterwarnings("ignore::symgates.GateWarning")

FORMATS = ("text", "csv", "markdown", "json", "latex")
SYMBOLS = {"X": "C", "A": r"\Gamma", "B": r"\mathbf{B}", "Power": "W", "Y": "E", "Y.0": r"\bot", "1": r"\top"}


def tied_gate(rng, calculus):
    """Groups of causes with one table each, so that rows can be merged, and perhaps a switch."""
    levels = rng.choice([2, 2, 3])

    def local(letter):
        own = rng.choice([letter, letter, f"{letter}_i"])
        rows = [[1, 0, 0], [own, "rest", 0], [0, own, "rest"]]
        return {x: row[:levels] for x, row in enumerate(rows[:levels])}

    if rng.random() < 0.4:
        combine = rng.choice(["max(ζ)", "min(ζ)", "sum(ζ) >= 2", "ζ1 and any(ζ[1:])", "ζ2"])
        return {
            "calculus": calculus,
            "combine": combine,
            "n": rng.randint(2, 6 - levels),
            "local": local("p"),
        }
    groups = {name: {"n": rng.randint(1, 5 - levels), "local": local(name.lower())} for name in "AB"}
    combine = rng.choice(["any(A) and not any(B)", "max(A) if all(B) else 0", "sum(A) > sum(B)"])
    keys = {"calculus": calculus, "combine": combine, "group": groups}
    if rng.random() < 0.4:
        keys |= {"combine": f"({combine}) * Power", "parent": [{"name": "Power", "states": ["off", "on"]}]}
    return keys


def some_gate(rng, calculus):
    gate = sg.Gate(**(tied_gate(rng, calculus) if rng.random() < 0.8 else random_gate(rng, calculus, 3)))
    known = {*gate.model.stems, "Y", "Y.0", "1", *(parent.name for parent in gate.parents)}
    is_spelled = rng.random() < 0.5 and {"0", "1"} <= set(gate.output.states)
    return sg.gate(gate, latex={key: SYMBOLS[key] for key in SYMBOLS if key in known and is_spelled})


def some_options(rng, gate, format):
    options = {"compact": rng.random() < 0.7, "descending": rng.random() < 0.5}
    options["states"] = rng.choice(["names", "logic"])
    if rng.random() < 0.5:
        options["y"] = rng.sample(gate.output.states, rng.randint(1, gate.output.size))
    if format in ("text", "markdown", "latex"):
        options["bare"] = rng.random() < 0.5
    if format == "latex":
        options["layout"] = rng.choice(["rows", "tuples", *["grid"] * 2 * (len(gate.parents) <= 2)])
        if options["layout"] == "grid":
            options["across"] = rng.choice(gate.parents).name
    return options


def cells_of(gate, options):
    rows = itertools.product(*(parent.states for parent in gate.parents))
    return sorted(itertools.product(rows, options.get("y", gate.output.states)))


def assert_reads_back(gate, format, **options):
    text = gate.table().render(format, **options)
    report = gate.check(text)
    assert report.verdict == "proved" and not report.section.notes, text
    assert sorted((cell.given, cell.y) for cell in report.cells) == cells_of(gate, options), text
    return text, report.cells


def with_a_wrong_cell(rng, text, format, cells):
    """The table with 1/7 in the last cell of some row, and the place of that cell."""
    row = rng.choice(cells).place.split(",")[0]
    cell = max((cell for cell in cells if cell.place.startswith(f"{row},")), key=lambda cell: cell.place)
    number = int(re.search("[0-9]+", row)[0]) - 1
    if format == "json":
        data = json.loads(text)
        data["rows"][number]["entries"][-1] = "1/7"
        return json.dumps(data, indent=1), cell.place
    lines = text.split("\n")
    lines[number] = "1/7".join(lines[number].rsplit(cell.claimed, 1))
    return "\n".join(lines), cell.place


@pytest.mark.parametrize("calculus", CALCULI)
@pytest.mark.parametrize("seed", range(12))
def test_every_entry_is_proved_once_and_a_planted_one_is_found(calculus, seed):
    rng = seeded("options", calculus, seed)
    gate = some_gate(rng, calculus)
    for format in (*FORMATS, "latex"):
        text, cells = assert_reads_back(gate, format, **some_options(rng, gate, format))
        faulty, place = with_a_wrong_cell(rng, text, format, cells)
        verdicts = [cell.verdict for cell in gate.check(faulty).cells]
        assert verdicts == ["wrong" if cell.place == place else "proved" for cell in cells], faulty


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("odd", range(1, 5))
def test_a_count_is_checked_for_each_choice_of_the_causes(format, odd):
    printed = sg.gate("noisy-or", n=4, set={"q_i": "q"}).table().render(format, compact=True, y=0)
    report = sg.gate("noisy-or", n=4, set={"q_i": "q", f"q{odd}": "q/2"}).check(printed)
    assert len(report.cells) == 16
    assert all((cell.verdict == "wrong") == (cell.given[odd - 1] == "1") for cell in report.cells)


@pytest.mark.parametrize("format", FORMATS)
def test_any_is_checked_for_each_state(format):
    local = {0: [1, 0], 1: ["q_i", "rest"]}
    first, both = (sg.Gate(calculus="sum-product", combine=f, local=local) for f in ("ζ1", "ζ1 and not ζ2"))
    report = both.check(first.table().render(format, compact=True, y=1))
    assert [cell.given for cell in report.cells if cell.verdict == "wrong"] == [("1", "1")]


@pytest.mark.parametrize("name", [*ODD_NAMES, "any", "N", "F", "x", "y", "1", "#{B=1}"])
def test_odd_names(name):
    local = {"low": [1, 0], "any" if name == "any" else "high": ["q", "rest"]}
    parents = [{"name": own, "local": local} for own in (name, "B", "b")]
    for combine, output in (("(ζ1 or ζ2) and ζ3", "Y"), ("ζ1 and not ζ2 or ζ3", "t")):
        gate = sg.Gate(calculus="sum-product", combine=combine, parent=parents, output=output)
        for format, states in itertools.product(FORMATS, ("names", "logic")):
            assert_reads_back(gate, format, compact=True, states=states)


@pytest.mark.parametrize("format", FORMATS)
def test_an_output_whose_letter_is_also_a_word_for_no(format):
    gate = sg.gate(sg.Gate(calculus="max-min", combine="any(ζ)", local=[[1, 0], ["κ_i", 1]], output="F"))
    assert_reads_back(gate, format, states="logic", y=["1"])
    assert_reads_back(gate, format, states="logic")


def test_symbols_that_swap_the_names():
    gate = sg.gate("noisy-or", latex={"X1": "X_2", "X2": "X_1", "Y.0": "1", "Y.1": "0"})
    for layout, states in itertools.product(("rows", "grid"), ("names", "logic")):
        assert_reads_back(gate, "latex", layout=layout, states=states)


@pytest.mark.parametrize("name", ["noisy-or", "uncertain-max", "noisy-tuning"])
@pytest.mark.parametrize("latex", [{}, {"Y": "Z_i", "X1": "X_i"}])
def test_the_grid_of_one_parent(name, latex):
    gate = sg.gate(name, n=1, latex=latex)
    for states, y in itertools.product(("names", "logic"), (gate.output.states, ["0"], ["1"])):
        assert_reads_back(gate, "latex", layout="grid", descending=True, states=states, y=y)


def test_a_grid_of_counts():
    gate = sg.gate("noisy-and-not", n={"generative": 3, "preventive": 2}, set={"p_i": "p", "r_i": "r"})
    assert r"\} = 3$ &" in gate.table().render("latex", layout="grid", compact=True)
    assert_reads_back(gate, "latex", layout="grid", compact=True, across="generative", bare=True)


@pytest.mark.parametrize("name", ["noisy-or", "noisy-k-of-n", "noisy-xor", "uncertain-adder"])
def test_a_table_that_is_derived_in_bulk(name):
    family = sg.gate(name).parameters[0][0]
    gate = sg.gate(name, n=10, set={f"{family}_i": "a"})
    assert len(json.loads(gate.table().render("json", compact=True))["rows"]) == 11
    assert_reads_back(gate, "csv", compact=True, descending=True)


def test_a_bare_table_keeps_its_named_subexpressions():
    parents = [{"local": {0: [1, 0], 1: [f"a{i}", "rest"]}} for i in range(1, 10)]
    gate = sg.Gate(calculus="sum-product", combine="sum(ζ) >= 5", parent=parents)
    assert "where" in gate.table().render("latex", bare=True, compact=True, y=1)
    assert_reads_back(gate, "latex", bare=True, compact=True, y=["1"])


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("#{X_i=1},P(Y=0)\n3,1\n", "no row of the gate has these counts"),
        ("#{X_i=1},P(Y=0)\n0,1\nmany,1\n", 'a count or "any" is due'),
        ('{"given": [{"parent": "X1"}], "rows": []}\n', "name each parent once"),
    ],
)
def test_refusals(table, message):
    with pytest.raises(sg.InputError, match=message):
        sg.gate("noisy-or").check(table)


def test_counts_that_a_data_frame_has_turned_into_floats():
    assert sg.gate("noisy-and").check("#{X_i=1},P(Y=1)\n0.0,0\n1.0,0\n").counts["proved"] == 3


@pytest.mark.parametrize("format", ["text", "latex", "json", "csv", "markdown"])
@pytest.mark.parametrize(
    ("name", "n", "tied"),
    [
        ("noisy-or", 120, {"q_i": "q"}),
        ("noisy-and-not", {"generative": 20, "preventive": 9}, {"p_i": "p", "r_i": "r"}),
    ],
)
def test_a_compact_table_past_the_limit_reads_back(name, n, tied, format):
    gate = sg.gate(name, n, set=tied)
    report = gate.check(gate.table(compact=True).render(format))
    assert report.verdict == "proved" and "leaves out" not in str(report)


def test_one_row_serves_for_its_twins_and_no_others():
    report = sg.gate("noisy-or", 40, set={"q_i": "q"}).check("#{X_i=1},P(Y=0)\n2,q**2\n3,q**2\n")
    assert [cell.verdict for cell in report.cells] == ["proved", "wrong"]
    assert f"leaves out {2**41 - 780 - 9880:,} " in str(report)
    odd = sg.gate("noisy-or", 40, set={"q_i": "q", "q40": "r"}).check("#{X_i=1},P(Y=0)\n2,q**2\n")
    assert sorted(cell.verdict for cell in odd.cells) == ["proved", "wrong"]


def test_a_row_past_the_limit_is_refused_at_once():
    with pytest.raises(sg.LimitError, match="spans more than"):
        sg.gate("noisy-or", n=40).check("#{X_i=1},P(Y=0)\n0,1\n")
