"""Properties and comparisons in a paper and on a slide, through the real pdflatex."""

import re

import pytest
from manual import EXAMPLES, refusal, run
from typeset import paper, typeset

import symgates as sg
from symgates.check import prover
from symgates.decide.procedure import UNDECIDED, Decision


@pytest.fixture(scope="module")
def properties():
    sources = [*sg.gates(), EXAMPLES / "fever.toml", EXAMPLES / "marseille.toml"]
    return [sg.gate(source).properties() for source in sources] + [sg.gate("uncertain-xor", n=6).properties()]


@pytest.fixture(scope="module")
def comparisons():
    return [
        sg.compare("noisy-or", "uncertain-or"),
        sg.compare("noisy-or", "noisy-or-compound", n=5),
        sg.compare("noisy-max", "uncertain-max"),
        sg.compare("uncertain-k-of-n", n=4, calculus=["max-min", "max-lukasiewicz"]),
        sg.compare(EXAMPLES / "fever.toml", "noisy-or", n=3),
    ]


@pytest.mark.parametrize("options", ["12pt", "10pt,twocolumn"])
def test_they_fit_a_paper(properties, comparisons, options, tmp_path):
    fragments = [result.render("latex") + r"\clearpage" for result in [*properties, *comparisons]]
    assert not any("longtable" in fragment for fragment in fragments)
    assert all(fragment.count(r"\caption") == 1 for fragment in fragments[: len(sg.gates())])
    text = "".join(typeset(paper(*fragments, options=options), tmp_path, runs=1))
    assert "Monotone decreasing" in text and "(continued)" in text


def test_bare_ones_fit_a_slide(properties, comparisons, tmp_path):
    bodies = [result.render("latex", bare=True) for result in [*properties[:-2], comparisons[0]]]
    assert not any(re.search(r"begin\{(?!tabular)|caption", body) for body in bodies)
    frames = ["\\begin{frame}\n" + body + r"\end{frame}" for body in bodies]
    typeset(paper(*frames, options="11pt").replace("{article}", "{beamer}"), tmp_path, runs=1)


def test_a_table_in_several_floats_has_each_cell_once(comparisons):
    signs = {"=": "=", "<=": r"\le", ">=": r"\ge", "incomparable": r"\lessgtr"}
    for comparison in comparisons[:4]:
        lines = [
            line.split(" & ")
            for line in comparison.render("latex").splitlines()
            if re.match(r"\(?\d.* & ", line)
        ]
        rows = [(re.findall(r"\d", " ".join(cells[:-3])), cells[-2]) for cells in lines]
        assert rows == [([*cell.given, cell.y], f"${signs[cell.relation]}$") for cell in comparison.cells]


def test_the_two_sides_name_their_parts_apart():
    keys = {"calculus": "sum-product", "n": 9, "local": {0: [1, 0], 1: ["rest", "p_i"]}}
    gates = [sg.Gate(**keys, combine="sum(ζ) >= 4", set={"p_i": f"{name}_i"}) for name in "ab"]
    names = re.findall(r"hangindent=2em \$(\S+) =", sg.compare(*gates, timeout=0.01).render("latex"))
    assert len(set(names)) == len(names) and len({name[0] for name in names}) > 1


def test_a_counterexample_is_stated_in_words():
    text = sg.gate("noisy-xor", latex={"Y": "E", "p_i": r"\rho_i"}).properties().render("latex")
    assert re.search(r"For \$X_\{1\}\$, \$P\(E = 0 \\mid 1, 1\) = [\d.]+\$ exceeds .* at \$\\rho_", text)


def test_what_is_open_is_not_called_proved(monkeypatch, tmp_path):
    monkeypatch.setattr(prover, "decide", lambda *_: Decision(UNDECIDED))
    fragments = [sg.gate("noisy-xor").properties(), sg.compare("noisy-xor", "noisy-or")]
    text = " ".join("".join(typeset(paper(*(own.render("latex") for own in fragments)), tmp_path)).split())
    assert "undecided It is open whether" in text and "relation that is open" in text


def test_each_gate_takes_its_own_symbols():
    text = run(
        "compare noisy-or uncertain-or --no-match --format latex --latex q_i=a_i --latex κ_i=b_i"
    ).stdout
    assert r"$a_{1}\,a_{2}$ & $\lessgtr$ & $b_{1} \ast b_{2}$" in text
    assert 'unknown symbol "w"' in refusal("compare noisy-or uncertain-or --latex w=a")
