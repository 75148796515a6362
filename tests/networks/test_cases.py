"""Many cases at once, against enumeration of the joint and against one query at a time."""

import csv
import io
import json
import math
import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import reference
from manual import EXAMPLES, ODD_NAMES, ROOT, refusal, run
from random_networks import expected, joint_of, random_network, random_question
from reference import seeded

import symgates as sg
from symgates.networks import cases as engine

ASIA = EXAMPLES / "asia.bif"
quiet = pytest.mark.filterwarnings("ignore::symgates.GateWarning")


def drawn(rng, variables, count):
    """Columns that are full, blank, constant or partly known."""
    columns = {}
    for name, variable in variables.items():
        states, blanks = (
            rng.choice([variable.states] * 4 + [variable.states[:1]]),
            rng.choice([0, 0, 0.3, 0.3, 1]),
        )
        columns[name] = [None if rng.random() < blanks else rng.choice(states) for _ in range(count)]
    return columns


def rows_of(columns):
    rows = zip(*columns.values(), strict=True)
    return [{name: state for name, state in zip(columns, row, strict=True) if state} for row in rows]


def one_by_one(network, asked, columns, **options):
    return [list(network.query(asked, row, **options).entries.values()) for row in rows_of(columns)]


def table(*args):
    result = run("query", *args)
    assert result.exit_code == 0, result.output
    return list(csv.reader(io.StringIO(result.stdout)))


@quiet
@pytest.mark.parametrize("calculus", ["sum-product", "max-min", "max-product", "max-lukasiewicz"])
def test_cases_agree_with_enumeration(calculus, monkeypatch, rounds=range(16)):
    for seed in rounds:
        rng = seeded("cases", calculus, seed)
        monkeypatch.setattr(engine, "_AT_ONCE", rng.choice([3, 100]))
        monkeypatch.setattr(engine, "_PER_TABLE", rng.choice([0, 10**4]))
        monkeypatch.setattr(engine, "_FEW", 2)
        keys, _, rows = random_network(rng, calculus, symbolic=False)
        network, worlds = sg.Network(**keys), joint_of(keys, rows, {}, reference.tnorms_of(calculus)[0])
        asked, given, events, holds = random_question(rng, keys)
        free = {name: own for name, own in network.variables.items() if name not in str(given)}
        if not free or not any(holds(world) for world, _ in worlds):
            continue
        columns, joint = drawn(rng, free, 8), calculus == "max-lukasiewicz" or rng.random() < 0.2
        exact, floats = (
            network.query(asked, given, cases=columns, joint=joint, exact=own) for own in (True, False)
        )
        for case, seen in enumerate(rows_of(columns)):
            fitting = [pair for pair in worlds if all(str(pair[0][name]) == seen[name] for name in seen)]
            if (due := expected(fitting, events, holds, calculus, joint)) is None:
                assert case in exact.impossible and np.isnan(floats.values[case]).all()
            else:
                assert exact.values[case].tolist() == due, (seed, case)
                assert floats.values[case] == pytest.approx(due, rel=1e-12, abs=0)


@pytest.mark.parametrize("written_out", [0, 4096])
def test_marseille_agrees_with_single_queries(written_out, monkeypatch):
    monkeypatch.setattr(engine, "_WRITTEN_OUT", written_out)
    network = sg.network("marseille")
    inputs = {name: own for name, own in network.variables.items() if not network.net.parents[name]}
    rng = seeded("marseille")
    columns = {name: rng.choices([*own.states * 4, None], k=20) for name, own in inputs.items()}
    columns["PercVal"] = ["no", "yes", None, None] * 5
    due = one_by_one(network, "SituationT2", columns)
    assert network.query("SituationT2", cases=columns).values.tolist() == due
    assert len(network.variables) == 27 and len(set(map(tuple, due))) > 3


def test_degrees_that_floats_cannot_tell_apart_are_no_tie():
    near = "0.3 + 10**-30"
    nodes = {"A": {"states": [0, 1], "table": [1, 1]}}
    nodes["B"] = {"states": [0, 1], "parents": ["A"], "table": [[1, 0.3], [1, near]]}
    answers = sg.Network(calculus="max-min", node=nodes).query("A", cases={"B": [0, 1]})
    assert answers.values.tolist() == [[1, 1], [0.3, 1]]


def test_much_evidence_does_not_underflow():
    nodes = {"C": {"states": [0, 1], "table": [0.5, 0.5]}}
    rare = {"states": [0, 1], "parents": ["C"], "table": [["rest", 1e-8], ["rest", 1.01e-8]]}
    network = sg.Network(calculus="sum-product", node=nodes | {f"F{k}": rare for k in range(60)})
    columns = {f"F{k}": [1, 0, 1 if k % 5 else None] for k in range(60)}
    ratios = [1.01**60, ((1 - 1.01e-8) / (1 - 1e-8)) ** 60, 1.01**48]
    assert network.query("C", cases=columns)[1] == pytest.approx([own / (1 + own) for own in ratios])
    assert str(network.query(cases=columns)).splitlines()[1].endswith("e-480")


def test_a_file_keeps_its_columns_and_gains_one_for_each_state(tmp_path):
    path = tmp_path / "cases.csv"
    path.write_text("id;Röntgen;SMOKE;lung;x\n1;ja;no;yes;-1,5\n\n=2+2;;NA;no;@a\n;;;;\n", "cp1252")
    options = ["--rename", "Röntgen=xray", "--rename", "ja=yes", "--ignore", "lung", "--ignore", "x"]
    header, *rows = table(ASIA, "lung", "--cases", path, *options)
    assert header == ["id", "Röntgen", "SMOKE", "lung", "x", "P(lung=yes)", "P(lung=no)"]
    assert [row[:5] for row in rows] == [
        ["1", "ja", "no", "yes", "-1,5"],
        ["'=2+2", "", "NA", "no", "'@a"],
        [""] * 5,
    ]
    first = sg.network(ASIA).query("lung=yes", "xray=yes, smoke=no").value
    assert [row[5] for row in rows] == [str(first), "0.055", "0.055"]
    records = json.loads(run("query", ASIA, "lung", "--cases", path, *options, "--format", "json").stdout)[
        "cases"
    ]
    assert (records[1]["case"]["Röntgen"], records[1]["entries"]) == (None, {"yes": "0.055", "no": "0.945"})


@pytest.mark.parametrize(
    "text", ["smoke\nyes\n\nno\n\n", 'smoke\nyes\n""\nno\n', ",smoke\n0,yes\n1,\n2,no\n"], ids="abc"
)
def test_one_column_is_enough(text, tmp_path):
    (tmp_path / "cases.csv").write_text(text)
    rows = table(ASIA, "lung=yes", "--cases", tmp_path / "cases.csv", "--exact")
    assert [row[-1] for row in rows] == ["P(lung=yes)", "0.1", "0.055", "0.01"]


def test_a_workbook_and_a_frame_give_the_same(tmp_path):
    frame = pd.DataFrame(
        {
            "JohnCalls": [True, None, False],
            "MaryCalls": [1, math.nan, 0],
            "Alarm": pd.Categorical([None, None, "no"]),
        },
        index=list("abc"),
    )
    frame.to_excel(tmp_path / "cases.xlsx", index=False)
    network = sg.network("burglary")
    answers = pickle.loads(pickle.dumps(network.query("Burglary", cases=frame)))
    found = answers.to_pandas()
    assert found[list(frame)].equals(frame)
    assert found["P(Burglary=yes)"].tolist() == pytest.approx([0.284171835364, 0.001, 6.013e-05], rel=1e-3)
    assert [own["yes"] for own in answers] == answers["yes"].tolist()
    saved = network.query("Burglary", cases=tmp_path / "cases.xlsx")
    assert saved.to_pandas()["P(Burglary=yes)"].tolist() == answers["yes"].tolist()


def test_names_stay_text(tmp_path):
    nodes = {name: {"states": [name, "other"], "table": [0.25, 0.75]} for name in ODD_NAMES}
    network = sg.Network(calculus="sum-product", node=nodes)
    answers = network.query(cases={name: [name, None] for name in ODD_NAMES}, exact=True)
    assert answers.values.tolist() == [[Fraction(1, 4) ** len(nodes)], [1]]
    answers.save(path := tmp_path / "answers.csv")
    assert not [
        cell
        for row in csv.reader(io.StringIO(str(answers)))
        for cell in row
        if cell.startswith(tuple("=+-@"))
    ]
    assert network.query(cases=path, exact=True, ignore="P(e)").values.tolist() == answers.values.tolist()


def test_what_may_be_a_slip_gets_a_warning(tmp_path):
    (path := tmp_path / "cases.csv").write_text("tub,either,smoek\nno,no,yes\nyes,no,no\n")
    result = run("query", ASIA, "tub", "--cases", path)
    assert result.stdout.splitlines()[1:] == ["no,no,yes,0,1", "yes,no,no,,"]
    assert all(words in result.stderr for words in ("columns smoek", "--ignore tub", "row 3 has no answer"))


def test_each_case_has_to_settle_its_answer():
    network = sg.network(ROOT / "tests" / "cases" / "networks" / "decision.xdsl")
    assert network.query("Rust", cases={"Repair": ["Now", None]})["State0"].tolist() == [0.2, 0.2]
    with pytest.raises(sg.InputError, match="depends on Repair"):
        network.query("Repair", cases={"Repair": ["Now", None]})


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("xray,tub\nyes,maybe\n", "asia.bif lung", 'row 2, column "tub": unknown state of tub "maybe"'),
        ("a,b\nyes,no\n", "asia.bif lung", "Pair them with --rename"),
        ("xray,XRAY\nyes,no\n", "asia.bif lung", "two columns stand for xray"),
        ("xray,tub\n", "asia.bif lung", "there are no cases"),
        ("", "asia.bif lung", "it needs a row of names"),
        ("xray\nyes\n", "asia.bif lung --given xray=no", "xray is given, and has a column too"),
        ("xray\nyes\n", "asia.bif lung --ignore tub", 'ignore: unknown column "tub"'),
        ("xray\nyes\n", "asia.bif lung --vary t=P(smoke)", "Choose one"),
        ("xray\nyes\n", "asia.bif lung --format latex", "Choose from csv, json"),
        ("Fever\nyes\n", "clinic.toml Flu", "Give c, f, p1, p2 values with --set"),
        (
            "Alarm\nyes\n",
            "marseille PercVal --calculus max-lukasiewicz --rename Alarm=HLM_important",
            "--joint",
        ),
    ],
)
def test_a_fault_is_named(text, line, message, tmp_path, monkeypatch):
    monkeypatch.chdir(EXAMPLES)
    (tmp_path / "cases.csv").write_text(text)
    assert message in refusal("query", *line.split(), "--cases", tmp_path / "cases.csv")


def test_evidence_in_the_index_of_a_dataframe_counts():
    network, frame = (
        sg.network("burglary"),
        pd.DataFrame({"JohnCalls": ["yes", "no"], "MaryCalls": ["yes"] * 2}),
    )
    plain, indexed = (
        network.query("Burglary", cases=own).values for own in (frame, frame.set_index("JohnCalls"))
    )
    assert indexed.tolist() == plain.tolist()
