"""Tables as other programs save, print and hold them. The real programs make them."""

import itertools
import re
import subprocess
import zipfile

import openpyxl
import pandas as pd
import pytest
from manual import ROOT, needs_module, needs_program, refusal, run
from openpyxl.worksheet.formula import ArrayFormula

import symgates as sg

FILES = ROOT / "tests/cases/files"
DRIP = sg.gate(FILES / "drip.toml")
WEIGHTS = [[0.7, 0.3], [0.4, 0.6], [0.9, 0.1], [0.2, 0.8], [0.5, 0.5]]
VARIABLES = {
    "one parent": {"Rust": ["no", "yes"], "Drip": ["no", "yes"]},
    "numbers": {"X1": [0, 1], "X2": [0, 1], "Y": [0, 1]},
    "short names": {"A": [0, 1], "B": [0, 1], "Fever": [0, 1]},
    "graded": {
        "Age": ["young", "adult", "old"],
        "Flu": ["no", "yes"],
        "Cold": ["no", "yes"],
        "Fever": ["no", "yes"],
    },
    "spaces": {
        "Water level": ["very low", "high"],
        "Frost": ["absent", "present"],
        "Burst pipe": ["no", "yes"],
    },
}


def gate_over(variables):
    """Each entry has its own value, so a cell that is read into the wrong place cannot pass."""
    *parents, (output, states) = variables.items()
    rows = iter(WEIGHTS)
    tables = [{own: next(rows) if k else [1, 0] for k, own in enumerate(states)} for _, states in parents]
    return sg.Gate(
        calculus="sum-product",
        combine="any(ζ) or ζL",
        leak=[0.8, 0.2],
        output={"name": output, "states": states},
        parent=[{"name": name, "local": own} for (name, _), own in zip(parents, tables, strict=True)],
    )


def long_frame(variables):
    frame = pd.DataFrame(itertools.product(*variables.values()), columns=list(variables))
    return frame.assign(p=gate_over(variables).evaluate().ravel().round(10))


def assert_read(variables, table, is_evident=True, space=" "):
    """A table that `is_evident` also shows its variables to a gate that does not know them."""
    gate = gate_over(variables)
    report = gate.check(table)
    assert report and len(report.cells) == gate.evaluate().size, str(report)
    assert "not checked" not in str(report)
    if is_evident:
        fit = sg.gate("leaky-noisy-or" if "Age" not in variables else gate).fit(table)
        names = {own.name.replace(" ", space) for own in gate.parents}
        assert fit.exact and {own.name for own in fit.gate.parents} == names


FRAMES = {
    "long": lambda long, parents, y: long,
    "shuffled": lambda long, parents, y: long.sample(frac=1, random_state=1),
    "a series": lambda long, parents, y: long.set_index([*parents, y])["p"],
    "indexed": lambda long, parents, y: long.set_index([*parents, y]),
    "wide": lambda long, parents, y: long.pivot(index=parents, columns=y, values="p"),
    "transposed": lambda long, parents, y: long.pivot(index=y, columns=parents, values="p"),
    "headed": lambda long, parents, y: (
        long.pivot(index=parents, columns=y, values="p")
        .rename(columns=lambda state: f"P({y}={state})")
        .rename_axis(columns=None)
        .reset_index()
    ),
}


@pytest.mark.parametrize("way", ["object", "printed", "csv", "xlsx"])
@pytest.mark.parametrize("shape", FRAMES)
@pytest.mark.parametrize("kind", VARIABLES)
def test_pandas(kind, shape, way, tmp_path):
    variables = VARIABLES[kind]
    table = FRAMES[shape](long_frame(variables), list(variables)[:-1], list(variables)[-1])
    table.to_excel(path := tmp_path / "table.xlsx")
    source = {"object": table, "printed": table.to_string(), "csv": table.to_csv(), "xlsx": path}[way]
    if kind == "one parent" and shape in ("wide", "transposed") and way in ("csv", "xlsx"):  # a name is lost
        with pytest.raises(sg.InputError, match="--across Drip or --across Rust"):
            gate_over(variables).check(source)
        assert gate_over(variables).check(source, across=table.columns.name)
    else:
        assert_read(variables, source)


def ways_to_hand_over(frame):
    return [frame, frame.to_string(), frame.to_csv(), frame.to_csv(index=False), frame.to_latex()]


@pytest.mark.parametrize("place", [0, 1, None])
@pytest.mark.parametrize("name", ["No.", "Run", "Unnamed: 0"])
@pytest.mark.parametrize("shape", ["long", "headed"])
@pytest.mark.parametrize("kind", ["short names", "spaces"])
def test_row_numbers_in_any_column_are_no_parent(kind, shape, name, place):
    variables = VARIABLES[kind]
    frame = FRAMES[shape](long_frame(variables), list(variables)[:-1], list(variables)[-1])
    frame.insert(len(frame.columns) if place is None else place, name, range(1, len(frame) + 1))
    for source in ways_to_hand_over(frame):
        assert_read(variables, source)


def test_the_name_of_the_columns_over_row_numbers():
    variables = VARIABLES["short names"]
    frame = long_frame(variables).pivot(index=["A", "B"], columns="Fever", values="p").reset_index()
    for source in ways_to_hand_over(frame):
        assert_read(variables, source)


@pytest.mark.parametrize(
    "written", [pd.DataFrame.to_csv, lambda own: own.reset_index().to_string()], ids=["csv", "printed"]
)
def test_a_corner_that_may_name_the_rows_or_the_columns(written):
    gate, frame = gate_over(variables := VARIABLES["short names"]), long_frame(variables)
    text = written(frame[frame.Fever == 1].pivot(index="A", columns="B", values="p"))
    with pytest.raises(sg.InputError, match="--across B"):
        gate.check(text, y=1)
    assert gate.check(text, y=1, across="B").counts["proved"] == 4


def test_a_grid_for_one_state_of_the_output_names_only_parents():
    frame = long_frame(VARIABLES["short names"])
    grid = frame[frame.Fever == 1].pivot(index="A", columns="B", values="p")
    fit = sg.gate("leaky-noisy-or").fit(grid, y=1)
    assert fit.exact and [own.name for own in fit.gate.parents] == ["A", "B"]


@pytest.mark.parametrize("way", [lambda own: own, str], ids=["object", "printed"])
@pytest.mark.parametrize("kind", ["numbers", "spaces"])
def test_polars(kind, way):
    needs_module("polars")
    import polars as pl

    assert_read(VARIABLES[kind], way(pl.DataFrame(long_frame(VARIABLES[kind]).to_dict("list"))))


MANY = {name: ["no", "yes"] for name in ("A", "B", "C", "D", "Y")}


@pytest.mark.parametrize("shape", ["long", "a series", "wide", "headed", "polars"])
def test_rows_that_a_printout_leaves_out_are_only_missing(shape):
    frame = FRAMES.get(shape, FRAMES["headed"])(long_frame(MANY), list(MANY)[:-1], "Y")
    text = frame.to_string(max_rows=14)
    if shape == "polars":
        needs_module("polars")
        import polars as pl

        text = str(pl.DataFrame(frame.to_dict("list")))
    assert re.search(r"\.\.\.|…", text) and gate_over(MANY).check(text)
    fit = sg.gate("leaky-noisy-or").fit(text)
    assert fit.exact and {own.name: list(own.states) for own in fit.gate.model.variables} == MANY


def test_columns_that_a_printout_leaves_out_may_hide_a_parent():
    text = long_frame(MANY).to_string(max_cols=4, max_rows=4, show_dimensions=True)
    for read in (gate_over(MANY).check, sg.identify):
        with pytest.raises(sg.InputError, match="leaves out columns"):
            read(text)


def test_any_is_no_state_of_a_table_without_a_gate():
    fit = sg.gate("noisy-or").fit("A,B,P(Y=1)\nno,no,0\nno,yes,0.4\nyes,any,1\n")
    assert fit.exact and fit.values == {"q1": 0, "q2": 0.6}


@pytest.mark.parametrize(
    ("labels", "states"),
    [("dry,wet,Dry,wet", ("dry", "wet")), ("AA,Aa,AA,Aa", ("AA", "Aa"))],
    ids=["slip", "genes"],
)
def test_a_letter_case_makes_a_state_only_where_it_tells_rows_apart(labels, states):
    rows = map(",".join, zip(labels.split(","), "0011", ["0", "0.5", "0.4", "0.7"], strict=True))
    fit = sg.gate("noisy-or").fit("\n".join(["A,B,P(Y=1)", *rows, "Source unknown"]))
    assert fit.exact and fit.gate.parents[0].states == states


def test_entries_without_a_heading_need_the_state():
    frame = long_frame(MANY)
    text = frame[frame.Y == "yes"].set_index(["A", "B", "C", "D"]).p.to_string()
    with pytest.raises(sg.InputError, match="--y yes"):
        gate_over(MANY).check(text)
    assert gate_over(MANY).check(text, y="yes").counts["proved"] == 16
    with pytest.raises(sg.InputError, match="its output may be"):
        sg.identify(text)
    assert sg.gate("leaky-noisy-or").fit(text, y="yes").exact


def test_unknown_headings_are_named_as_the_cause():
    gate, text = (
        gate_over(VARIABLES["graded"]),
        "Age,Flu,Cold,well,ill\nyoung,no,no,0.8,0.2\nadult,no,no,0.56,0.44",
    )
    with pytest.raises(sg.InputError, match='column 4: "well" names no state of Fever'):
        gate.check(text)
    assert gate.check(text, rename={"well": "no", "ill": "yes"}).counts["proved"] == 4


def test_a_node_is_no_printed_table():
    assert "Give it to `fit`" in refusal("check", "noisy-or", f"{ROOT}/docs/examples/asia.bif:either")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["é", "¬ß×÷°", "Ångström", "κ1", "雨 λ"])
def test_encodings(name, encoding, tmp_path):
    name = name.encode(encoding, "replace").decode(encoding)
    gate = gate_over({name: ["no", "yes"], "Flu": ["no", "yes"], "Y": [0, 1]})
    (tmp_path / "table.csv").write_text(gate.table().render("csv").replace("\n", "\r\n"), encoding)
    assert gate.check(tmp_path / "table.csv").counts["proved"] == 8


@pytest.mark.parametrize("way", [lambda own: own, str], ids=["object", "printed"])
@pytest.mark.parametrize("peer", ["pgmpy", "pyagrum"])
@pytest.mark.parametrize("kind", VARIABLES)
def test_pgmpy_and_pyagrum(kind, peer, way, monkeypatch):
    needs_module(peer)
    monkeypatch.setenv("COLUMNS", "400")
    table = way(getattr(gate_over(VARIABLES[kind]), f"to_{peer}")())
    is_cut = (kind, peer, way) == ("spaces", "pyagrum", str)  # it prints six letters of a name
    assert_read(VARIABLES[kind], table, is_evident=not is_cut)


IN_R = {
    "a data frame": "print(long)",
    "an array": "print(cpt)",
    "the output first": "print(aperm(cpt))",
    "a flat table": "print(ftable(cpt))",
    "as.data.frame": "print(as.data.frame(cpt))",
    "write.csv": "write.csv(as.data.frame(cpt))",
    "write.csv2": "write.csv2(long)",
    "write.table": "write.table(long)",
}


@pytest.mark.parametrize("kind", VARIABLES)
def test_r(kind, tmp_path):
    needs_program("Rscript")
    long_frame(VARIABLES[kind]).to_csv(tmp_path / "long.csv", index=False)
    script = 'long <- read.csv("long.csv", check.names = FALSE); cpt <- xtabs(p ~ ., long); '
    script += '; cat("\\f"); '.join(IN_R.values())
    done = subprocess.run(["Rscript", "-e", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    for text in done.stdout.split("\f"):
        print(text)
        assert_read(VARIABLES[kind], text, space="." if "Freq" in text else " ")  # as.data.frame renames


@pytest.mark.parametrize("kind", ["numbers", "graded"])
def test_headings_that_r_has_made_into_names(kind, tmp_path):
    needs_program("Rscript")
    *parents, y = variables = VARIABLES[kind]
    FRAMES["headed"](long_frame(variables), parents, y).to_csv(tmp_path / "wide.csv", index=False)
    script = ["Rscript", "-e", 'read.csv("wide.csv")']
    text = subprocess.run(script, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert f"P.{y}." in text
    assert_read(variables, text)


@pytest.mark.parametrize(
    "file", sorted({*FILES.iterdir()} - {FILES / "drip.toml", FILES / "house.sty"}), ids=lambda own: own.name
)
def test_files_as_people_have_them(file):
    report = DRIP.check(file)
    assert report.counts["proved"] == len(report.cells) >= 4
    assert sorted(sg.gate("noisy-or").fit(file).values.values()) == [0.4, 0.7]


TABULAR = (FILES / "house.tex").read_text("utf-8").split(r"\begin{document}")[1].split(r"\end{document}")[0]


def test_a_document_brings_in_its_own_files(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/drip.tex").write_text(TABULAR.replace("0.72", "0.27"), "utf-8")
    (tmp_path / "macros.tex").write_text((FILES / "house.sty").read_text("utf-8"), "utf-8")
    (tmp_path / "paper.tex").write_text("\\input macros\n% \\input{none}\n\n\\input{parts/drip}\n", "utf-8")
    (wrong,) = [cell for cell in DRIP.check(tmp_path / "paper.tex").cells if cell.verdict == "wrong"]
    assert wrong.place.startswith("line 7 of parts/drip.tex")


@pytest.mark.parametrize("name", ["../outside", "link", "{outside}"])
def test_nothing_outside_the_folder_is_read(name, tmp_path):
    (tmp_path / "paper").mkdir()
    (outside := tmp_path / "outside.tex").write_text((FILES / "makebox.tex").read_text("utf-8"), "utf-8")
    (tmp_path / "paper/link.tex").symlink_to(outside)
    (tmp_path / "paper/paper.tex").write_text(rf"\input{{{name.format(outside=outside)}}}", "utf-8")
    assert "folder has no file" in refusal("check", FILES / "drip.toml", tmp_path / "paper/paper.tex")


def test_a_document_whose_table_is_not_found_says_so(tmp_path):
    (tmp_path / "paper.tex").write_text(r"\begin{document} \input{table} \end{document}", "utf-8")
    message = refusal("check", FILES / "drip.toml", tmp_path / "paper.tex")
    assert "holds no table" in message and 'no file "table"' in message


def test_files_that_bring_each_other_in(tmp_path):
    (tmp_path / "paper.tex").write_text(r"\input{paper}\input{paper}", "utf-8")
    assert "deep" in refusal("check", FILES / "drip.toml", tmp_path / "paper.tex")


def test_sheets_are_chosen_by_name_and_nothing_is_evaluated(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    for name, value in (("draft", 0.27), ("final", 0.72)):
        sheet = book.create_sheet(name)
        sheet.append(["Rust", "Frost", "P(Drip)"])
        sheet.append([True, True, value])
    book.create_sheet("Read me").append(["Exported on Monday"])
    book.save(path)
    assert "2 tables: draft, final. Choose one with --label" in refusal("check", FILES / "drip.toml", path)
    assert [
        run("check", FILES / "drip.toml", path, "--label", own).exit_code for own in ("draft", "final")
    ] == [1, 0]
    assert [cell.place for cell in DRIP.check(path, label="draft").cells] == ["cell C2"]
    sheet["C2"] = "=1-0.7*0.4"
    book.save(path)
    message = refusal("check", FILES / "drip.toml", path, "--label", "final")
    assert 'C2 of the sheet "final" holds a formula' in message
    assert run("check", FILES / "drip.toml", path, "--label", "draft").exit_code == 1


def workbook_of(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_formula_without_its_value_stops_only_its_own_sheet(tmp_path):
    path, table = tmp_path / "book.xlsx", [["Rust", "Frost", "P(Drip)"], [1, 1, 0.72]]
    assert DRIP.check(workbook_of(path, table=table, notes=[["=TODAY()"]])).verdict == "proved"
    with pytest.raises(sg.InputError, match="2 tables: draft, final"):
        DRIP.check(workbook_of(path, draft=table, final=[["=draft!A1", "=draft!B1"]]))
    with pytest.raises(sg.InputError, match=r"C3 .* without its value"):
        DRIP.check(workbook_of(path, table=[*table, [1, 0, ArrayFormula("C3", "=1-0.7")]]))
    workbook_of(path, cases=[["X1", "Y"], [1, 1], [1, 0]], sums=[["=SUM(cases!A:A)"]])
    assert sg.gate("noisy-or").fit(cases=path, label="cases").values == {"q1": 0.5}
    with pytest.raises(sg.InputError, match=r"A1 .* without its value"):
        sg.gate("noisy-or").fit(cases=path, label="sums")


def test_a_formula_gives_the_value_that_was_saved_with_it(tmp_path):
    rows = [["Rust", "Frost", "P(Drip)"], [1, 1, "=1-0.7*0.4"], [1, 0, '=""']]
    unsaved = zipfile.ZipFile(workbook_of(tmp_path / "unsaved.xlsx", table=rows))
    with unsaved, zipfile.ZipFile(path := tmp_path / "book.xlsx", "w") as saved:
        for name in unsaved.namelist():
            text = re.sub(r"(?<=0\.4</f>)<v ?(/|></v)>", "<v>0.27</v>", unsaved.read(name).decode())
            saved.writestr(name, text.replace('r="C3"', 'r="C3" t="str"'))
    assert [(cell.claimed, cell.verdict) for cell in DRIP.check(path).cells] == [("0.27", "wrong")]


def test_a_table_about_the_output_is_never_passed_over():
    text = (FILES / "two-tables.md").read_text("utf-8")
    with pytest.raises(sg.InputError, match="Rust"):
        DRIP.check(text.replace("P(Rust)", "P(Drip)"))


@pytest.mark.parametrize("index", [["Frost", "Drip"], ["Drip", "Frost"]])
def test_the_outputs_column_never_passes_for_a_parents(index):
    variables = dict.fromkeys(["Rust", "Frost", "Drip"], ("no", "yes"))
    text = long_frame(variables).pivot(index=index, columns="Rust", values="p").to_csv()
    with pytest.raises(sg.InputError, match="--across Rust"):
        gate_over(variables).check(text)
    assert gate_over(variables).check(text, across="Rust")


@pytest.mark.parametrize(
    "change", [lambda own: own.replace(0.776, 0.677), lambda own: own[own.Drip == "yes"]]
)
def test_a_typo_or_a_gap_does_not_hide_the_output(change):
    frame = long_frame(dict.fromkeys(["Rust", "Frost", "Drip"], ("no", "yes")))[
        ["Drip", "Rust", "Frost", "p"]
    ]
    with pytest.warns(sg.GateWarning, match="that of Drip given Rust, Frost"):
        assert sg.identify(change(frame)).nodes == ["Drip"]


@pytest.mark.parametrize(
    ("preamble", "style"),
    [
        (r"\usepackage{own}", r"\newcommand{\val}[1]{0} \DeclareOption{old}{\renewcommand{\val}[1]{#1}}"),
        (r"\newif\ifdraft \ifdraft \def\val#1{0} \else \input{own.sty} \fi", r"\def\val#1{#1}"),
    ],
)
def test_a_command_whose_definition_is_conditional_is_refused(preamble, style, tmp_path):
    (tmp_path / "own.sty").write_text(style, "utf-8")
    (tmp_path / "paper.tex").write_text(preamble + r"\def\rowpad{}" + TABULAR, "utf-8")
    assert r"\val has several definitions" in refusal("check", FILES / "drip.toml", tmp_path / "paper.tex")


def test_levels_of_columns_after_reset_index():
    variables = VARIABLES["short names"]
    assert_read(
        variables, long_frame(variables).pivot(index="Fever", columns=["A", "B"], values="p").reset_index()
    )
