"""LaTeX compiles, stays inside the margins, keeps names as text, and says what the table does."""

import re

import pytest
from manual import EXAMPLES, refusal, run
from reference import CALCULI, random_gate, seeded
from typeset import paper, typeset

import symgates as sg
from symgates.render.latex.spelling import finished, latex_text


def awkward_gate():
    long = "a_very_long_state_name_without_any_space_to_break_at"
    return sg.Gate(
        name=r"50% of a_b & $x$ \input{secret}",
        calculus="sum-product",
        combine="any(ζ)",
        output={"name": "Fièvre #1", "states": ["[0,5)", "*x"]},
        parent=[
            {"name": "a_b%c~^{}", "local": {"[lo]": [1, 0], '<hi>|"': ["q_été", "rest"]}},
            {"name": "Łąka", "local": {"a--b": [1, 0], long: ["q_cold", "rest"]}},
        ],
    )


def ones(gate, y=1):
    return gate.derive(y, [len(parent.states) - 1 for parent in gate.parents])


HARD_TABLES = {
    "slide 13": lambda: sg.gate("uncertain-max"),
    "long entries": lambda: sg.gate("uncertain-max", 4),
    "many parents": lambda: sg.gate("noisy-or", 9),
    "many states": lambda: sg.gate("noisy-max", 1, levels=12),
    "long names": lambda: sg.gate(EXAMPLES / "marseille.toml"),
    "awkward names": awkward_gate,
    "fractions": lambda: sg.gate("noisy-or-compound", 3),
    "long fractions": lambda: sg.gate("noisy-or-compound", 6),
    "long numbers": lambda: sg.gate("noisy-or", 5, set={"q_i": "0.123456789123"}),
    "subexpressions": lambda: sg.gate("uncertain-max", 2, levels=9, tnorm="hamacher"),
    "entries taller than a page": lambda: sg.Gate(
        calculus="max-tnorm",
        combine="any(ζ)",
        n=1,
        local={0: [1, 0], 1: [f"max({', '.join(f'a{k}*b{k}' for k in range(900))})", 1]},
    ),
    "Łukasiewicz": lambda: sg.gate("leaky-uncertain-min", calculus="max-lukasiewicz"),
}


@pytest.fixture(scope="module")
def hard_tables():
    return {name: make().table() for name, make in HARD_TABLES.items()}


@pytest.mark.parametrize("size", ["10pt", "12pt"])
def test_hard_tables_stay_inside_the_margins(hard_tables, size, tmp_path):
    fragments = [table.render("latex") + r"\clearpage" for table in hard_tables.values()]
    pages = typeset(paper(*fragments, options=size), tmp_path)
    assert re.findall(r"Table (\d+):", "".join(pages)) == [str(k + 1) for k in range(len(fragments))]


@pytest.mark.parametrize("name", HARD_TABLES)
def test_latex_reads_back_as_all_proved(hard_tables, name, tmp_path):
    table = hard_tables[name]
    table.save(tmp_path / "table.tex")
    cells = HARD_TABLES[name]().check(tmp_path / "table.tex").cells
    assert [cell.verdict for cell in cells] == ["proved"] * (len(table) * len(table.columns))


@pytest.mark.filterwarnings("ignore::symgates.GateWarning")
def test_catalogue_and_random_gates_compile_in_both_layouts(tmp_path):
    gates = [sg.gate(name, 2) for name in sg.gates() if "-or" in name or "max" in name]
    gates += [sg.Gate(**random_gate(seeded("latex", k), CALCULI[k % 5], 3)) for k in range(15)]
    fragments = [gate.table().render("latex", label="") + r"\clearpage" for gate in gates]
    grids = [gate for gate in [*gates, awkward_gate()] if len(gate.parents) == 2]
    fragments += [gate.table().render("latex", layout="grid", label="") + r"\clearpage" for gate in grids]
    assert "".join(typeset(paper(*fragments), tmp_path)).count("The table of") == len(fragments)


@pytest.mark.parametrize("name", ["demorgan", "noisy-median", "noisy-tuning", "noisy-min", "noisy-majority"])
def test_cells_break_only_before_an_operator_outside_all_brackets(name, tmp_path):
    gate = sg.gate(name, 5 if "majority" in name else None)
    latex = gate.table().render("latex")
    formulas = re.findall(r"\$([^$\n]*(?:\\allowbreak|\\\*)[^$\n]*)\$", latex.partition(r"\midrule")[2])
    assert any(re.search(r"\\allowbreak [-+]|\\\*", formula) for formula in formulas)
    for formula in formulas:
        assert all(piece.count("(") == piece.count(")") for piece in re.split(r"\\allowbreak|\\\*", formula))
    assert {cell.verdict for cell in gate.check(latex).cells} == {"proved"}
    lines = "".join(typeset(paper(latex), tmp_path)).splitlines()
    assert not [line for line in lines if line.rstrip().endswith(("+", "−", "×"))]


def test_short_tables_fit_a_paper_in_two_columns(tmp_path):
    fragments = [sg.gate(name).table().render("latex") for name in ("noisy-or", "uncertain-max", "noisy-min")]
    assert [r"\begin{table*}" in it for it in fragments] == [False, True, True]
    typeset(paper(*fragments, options="twocolumn"), tmp_path)


def test_a_long_table_repeats_its_header_on_every_page(tmp_path):
    pages = typeset(sg.gate("noisy-and", 7).table().render("latex", standalone=True), tmp_path)
    assert len(pages) > 2
    assert all(re.search(r"X1 +X2 +X3", page) for page in pages)
    assert len(re.findall(r"^ *(?:[01] +){7}", "".join(pages), re.M)) == 2**7


def test_huge_entries_break_across_lines_and_pages(tmp_path):
    entries = [
        ones(sg.gate("uncertain-and")),
        ones(sg.gate("noisy-or", 1000)),
        ones(sg.gate("noisy-or-compound", 30)),
        ones(sg.gate("noisy-k-of-n", 20, set={"k": 6})),
        ones(sg.gate("uncertain-max", 12)),
        ones(awkward_gate()),
    ]
    text = "".join(typeset(paper(*(entry.render("latex") for entry in entries)), tmp_path, runs=1))
    assert all(word in text for word in ("q1000", "where", "assuming"))


def test_names_stay_text(tmp_path):
    (page,) = typeset(awkward_gate().table().render("latex", standalone=True), tmp_path)
    for name in (r"50% of a_b & $x$ \input{secret}", "Fièvre #1", "[lo]", "a--b", "*x"):
        assert name in page


def test_any_character_compiles(tmp_path):
    codes = [*range(0x250), *range(0x370, 0x460), *range(0x2010, 0x2300), 0x4E2D, 0x1F600]
    typeset(
        finished("\\raggedright " + " ".join(latex_text(chr(code)) for code in codes), standalone=True),
        tmp_path,
        runs=1,
    )


def test_rows_and_grids_hold_the_slides_entries():
    rows = run("table uncertain-max --format latex").stdout
    assert r"$X_{1}$ & $X_{2}$ & $\pi(Y = 0 \mid x)$" in rows
    assert r"2 & 0 & $\kappa_{1}^{02}$ & $\kappa_{1}^{12}$ & $1$ \\" in rows
    grids = run("table uncertain-or --format latex --layout grid").stdout
    assert grids.count(r"\begin{tabular}") == 2
    assert r"$X_{1} = 1$ & $\kappa_{1}$ & $\kappa_{1} \ast \kappa_{2}$ \\" in grids
    assert r"$P(Y = 0 \mid x)$" in run("table noisy-or --format latex").stdout


def test_caption_label_and_assumptions(tmp_path):
    path = tmp_path / "or.tex"
    run(
        "table",
        "uncertain-or",
        "--assume",
        "κ1<=κ2",
        "--caption",
        "5% of κ",
        "--label",
        "tab:a_b",
        "-o",
        path,
    )
    fragment = path.read_text()
    assert r"assuming $\kappa_{1} \le \kappa_{2}$" in fragment
    text = "".join(typeset(paper(fragment, r"See number \ref{tab:a_b}."), tmp_path))
    assert "Table 1: 5% of κ" in text
    assert "See number 1." in text


def test_a_parameters_own_latex():
    local = {0: [1, 0], 1: ["q_i", "rest"]}
    gate = sg.Gate(calculus="sum-product", combine="any(ζ)", local=local, latex={"q_i": r"\bar\rho_i"})
    assert r"\bar\rho_{1}\,\bar\rho_{2}" in ones(gate, 0).render("latex")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-n 3 --format latex --layout grid", "needs two parents"),
        ("--format latex --label 'a}b'", "may hold only"),
        ("--format latex --caption '' --label a", "Give a caption"),
        ("--standalone", "Choose LaTeX"),
        ("--format csv --caption x", "csv takes no caption"),
    ],
)
def test_options_that_cannot_apply_are_refused(options, message):
    assert message in refusal(f"table noisy-or {options}")


def test_a_misspelt_keyword_is_refused():
    with pytest.raises(sg.InputError, match='Did you mean "caption"'):
        sg.gate("noisy-or").table().render("latex", captoin="x")
