"""Sections and definitions go into a paper, or onto slides, as they are."""

import re

import pytest
from click.testing import CliRunner
from manual import EXAMPLES, ROOT
from typeset import paper, typeset

import symgates as sg
from symgates.cli import program

CASES = ROOT / "tests/cases"
SOME = ["leaky-uncertain-max", "uncertain-max-threshold", "demorgan", "dina", "noisy-average", "noisy-tuning"]
SOME += [CASES / "gates/synergy.toml", CASES / "papers/veto.toml", EXAMPLES / "fever.toml"]
EVERY = [
    *sg.gates(),
    *sorted(CASES.glob("gates/*")),
    *sorted(CASES.glob("papers/*")),
    EXAMPLES / "marseille.toml",
]


def slides(*fragments):
    """A frame for each part, in a document that loads only what the fragments ask for."""
    needs = [line for own in fragments for line in own.splitlines() if line.startswith("% Needs")]
    starts = r"(?m)^(?=% (?:Definition|Local tables|Diagram|Formula|Table|Properties|Continued))"
    frames = [
        rf"\begin{{frame}}{{Title}}{chr(10)}{part}\end{{frame}}"
        for own in fragments
        for part in re.split(starts, own)[1:]
    ]
    return paper(*needs, *frames).replace("{article}", "{beamer}")


def chosen(request):
    return EVERY if request.config.getoption("--every-section") else SOME


@pytest.mark.parametrize("options", ["10pt", "twocolumn"])
def test_sections_fit_an_article_and_refer_to_their_parts(options, tmp_path, request):
    sections = [sg.gate(name).section().render(label=f"g{k}") for k, name in enumerate(chosen(request))]
    source = paper(*(own + r"\clearpage" for own in sections), options=options)
    text = " ".join(
        typeset(source.replace(r"\begin{document}", r"\usepackage{amsthm}\begin{document}"), tmp_path)
    )
    assert "??" not in text and text.count("Closed form") == source.count("Closed form") > len(sections) / 2
    for section in sections:
        floats = set(re.findall(r"\\label\{(g\d+:(?:local|diagram|table|properties))\}", section))
        assert floats and floats <= set(re.findall(r"\\ref\{(.*?)\}", section))


def test_each_bare_part_fits_a_slide(tmp_path, request):
    parts = [sg.gate(name).section().render(bare=True) for name in chosen(request)]
    assert not re.search(r"\\section|\\caption|\\label|\\begin\{(?:table|figure)|Proof", "".join(parts))
    assert len(typeset(slides(*parts), tmp_path, 1)) >= 5 * len(parts)


def test_labels_differ_between_gates_and_calculi():
    gates = [sg.gate("uncertain-or"), sg.gate("uncertain-or", calculus="max-min"), sg.gate("noisy-or")]
    labels = [label for gate in gates for label in re.findall(r"\\label\{(.*?)\}", gate.section().render())]
    assert len(labels) == len(set(labels)) > 20
    assert all(
        own.startswith("or:")
        for own in re.findall(r"\\label\{(.*?)\}", gates[0].section().render(label="or"))
    )


def test_a_section_has_the_credit_the_formula_and_the_author_s_symbols():
    text = sg.gate("cheng", latex={"ζ": "Z"}).section().render(width=400)
    assert "Cheng 1997" in text and r"\zeta" not in text
    assert r"\prod_{i \in G} (1 - w_i)^{x_i}" in text


def test_a_long_table_gets_a_small_size_or_is_made_compact():
    assert "for $n = 4$, a size that keeps it short" in sg.gate("noisy-or", 30).section().render()
    text = sg.gate("noisy-or", 8, set={"q_i": "q"}).section().render()
    assert "for $n = 8$." in text and "One row may stand for several" in text


def test_a_gate_without_a_formula_or_a_short_table_still_has_a_section(tmp_path):
    parents = [{"name": f"Cause{k}", "local": [[1, 0], ["rest", f"p{k}"]]} for k in range(1, 12)]
    gate = sg.Gate(calculus="sum-product", combine="(sum(ζ) + ζ1*ζ2) % 3", parent=parents)
    section = gate.section().render(label="g")
    text = " ".join(" ".join(typeset(paper(section), tmp_path)).split())
    assert "Of its 2,048 rows, it shows those in which at most one cause is present." in text
    assert gate.check(section, label="g:table").counts["proved"] == 12 * 3
    with pytest.warns(sg.GateWarning, match="leaves out the table"):
        assert "2,048 rows is too large" in gate.section().render(layout="grid")


def test_a_table_of_listed_parents_runs_over_several_floats(tmp_path):
    gate = sg.gate(EXAMPLES / "marseille.toml")
    with pytest.warns(sg.GateWarning, match="leaves out the closed form"):
        text = gate.section().render(label="m")
    assert "(continued)" in text and "longtable" not in text
    pages = " ".join(typeset(paper(text), tmp_path, 1))
    assert "Table 2 (continued)" in pages and "Table 3: Properties" in pages
    cells = gate.check(text, label="m:table").cells
    assert {cell.verdict for cell in cells} == {"proved"} and len(cells) == 3 * len(gate.table())
    typeset(paper(text, options="twocolumn"), tmp_path, 1)


def test_a_definition_has_the_local_tables_with_their_assumptions():
    text = sg.gate("noisy-or-compound", 5).definition().render()
    assert r"\frac{1 - p_i}{1 - l}" in text and r"$l \le p_i$" in text and "p_{5}" not in text
    own = sg.gate("noisy-or", 3, set={"q2": 0.25}).definition().render("markdown")
    assert "| $x_i = 1$ | $q_i$ | $1 - q_i$ |" in own and "$q_{2} = 0.25$" in own


def test_a_definition_says_what_rules_and_thresholds_do():
    text = sg.gate(EXAMPLES / "marseille.toml").definition().render("markdown")
    assert r"| $\zeta_2$ | $\text{PosVoisinage} = \text{marge}$ | $1$ | $0.3$ | $0.2$ |" in text
    assert "$6$ for $y = 0$, $3$ for $y = 1$ and $3$ for $y = 2$" in text


def test_awkward_names_stay_text(tmp_path):
    name = r"a_b%&$\input{x}#"
    parents = [{"name": name, "local": {"no": [1, 0], name: ["rest", "p"]}}, {"name": "B", "states": [0, 1]}]
    keys = {
        "name": name,
        "description": name,
        "source": name,
        "output": {"name": name + "!", "states": ["low", name]},
    }
    gate = sg.Gate(calculus="sum-product", combine="any(ζ)", parent=parents, **keys)
    assert "input{x}" in " ".join(typeset(gate.section().render(standalone=True), tmp_path))


def test_markdown_has_every_part_and_no_latex_outside_mathematics():
    text = sg.gate("leaky-uncertain-or").section().render("markdown")
    assert all(
        part in text for part in ("## The", "```mermaid", "**Proposition.**", "*Proof.*", "| property |")
    )
    assert not re.search(r"\\[A-Za-z]", re.sub(r"\$\$.*?\$\$|\$.*?\$", "", text, flags=re.DOTALL))


def test_the_diagram_for_any_n_has_dots():
    drawing = sg.gate("noisy-and-not", {"generative": 5, "preventive": 1}).draw(any_n=True)
    assert [node.kind for node in drawing.nodes].count("dots") == 4
    assert drawing.render("tikz").count(r"\draw") == 8
    assert "{$X_n$}" in sg.gate("noisy-or").draw(any_n=True).render()


def test_commands(tmp_path):
    def run(*arguments):
        return CliRunner().invoke(program, list(map(str, arguments)))

    assert run("show", "dina", "-o", tmp_path / "dina.tex").exit_code == 0
    assert (tmp_path / "dina.tex").read_text("utf-8") == sg.gate("dina").definition().render()
    assert run("show", "dina").output == sg.gate("dina").show()
    assert r"\neg y" in run("section", "noisy-or", "--states", "logic", "--y", "0").output.replace(
        "lnot", "neg"
    )
    for arguments in (
        ["show", "dina", "--bare"],
        ["section", "dina", "--width", "9"],
        ["section", "dina", "--label", "a}"],
    ):
        assert run(*arguments).exit_code == 2
