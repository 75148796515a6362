"""Tables as people have them: each layout and format gives the same claims."""

import re

import pytest
from manual import EXAMPLES
from reference import seeded

import symgates as sg

# Each entry has its own value, so a cell that is read into the wrong place cannot pass.
GATE = sg.Gate(
    calculus="sum-product",
    combine="any(ζ) or ζL",
    leak=[0.9, 0.1],
    output={"name": "Fever", "states": ["no", "yes"]},
    parent=[
        {"name": "Cold", "local": {"no": [1, 0], "yes": [0.6, 0.4]}},
        {"name": "Flu", "local": {"no": [1, 0], "yes": [0.2, 0.8]}},
    ],
)
ONE_PARENT = sg.gate("noisy-or", n=1)

CSV = {
    "a column for each parent": (4, "Cold,Flu,P(Fever)\nF,F,.1\nF,T,.82\nT,F,.46\nT,T,.892"),
    "any order and case": (4, "p(¬fever),FLU,P(FEVER),cold\n.18,Yes,.82,NO\n.54,false,.46,TRUE"),
    "semicolons": (4, "\ufeffA title, too;;;\n\nCold;Flu;P(Fever);P(~Fever)\n-;+;0,82;0,18\n;;;\n+;−;46 %;5,4E-1"),
    "tabs": (1, "\tCold\tFlu\tP(Fever=yes | Cold, Flu)\n\t0\t1\t0,82"),
    "a declared delimiter": (1, "sep=|\nCold|Flu|P(Fever)\n0|1|0.82"),
    "quoted decimal commas": (1, 'Cold,Flu,P(Fever)\n0,1,"0,82"'),
    "bare states of the output": (2, "Cold,Flu,no,yes\nno,yes,.18,.82"),
    "two header rows": (2, "Cold,Flu,P(Fever),\n,,yes,no\nno,yes,.82,.18"),
    "a spanning name": (2, ",,Fever,\nCold,Flu,T,F\nno,yes,.82,.18"),
    "literals": (4, "Cold,Flu,fever,¬fever\n¬cold,flu,.82,.18\ncold,not flu,.46,.54"),
    "merged labels": (4, "Cold,Flu,P(Fever)\nF,F,.1\n,T,.82\nT,F,.46\n,T,.892"),
    "tuples": (2, 'x,P(Fever)\n"(0,1)",.82\n(1, 0),.46'),
    "tuples in another order": (2, '"(Flu, Cold)",P(Fever)\nTF,.82\nF T,.46'),
    "the order of a condition": (1, 'x,"P(Fever | Flu, Cold)"\n"(1, 0)",.82'),
    "one entry in a row": (2, "Cold,Flu,Fever,probability\nno,yes,no,.18\nyes,no,yes,.46"),
    "a list of entries": (2, 'entry,value\n"P(fever | ¬cold, flu)",.82\n"P(¬fever | cold, flu)",.108'),
    "an index": (2, ",Cold,Flu,P(Fever)\n0,0.0,1.0,.82\n1,1.0,0.0,.46"),
    "gaps": (2, "Cold,Flu,P(Fever),P(¬Fever)\nF,T,.82,\n...,...,...,...\nT,F,–,.54\nT,T"),
    "a first row without entries": (1, "Cold,Flu,P(Fever)\nF,F,\nF,T,.82"),
    "full-width signs": (1, "Cold,Flu,P（Fever）\nF,T,０.８２"),
    "panels": (2, "Cold,Flu,P(Fever),,Cold,Flu,P(Fever)\nF,T,.82,,T,F,.46"),
    "a grid": (4, "P(Fever),cold,¬cold\nflu,.892,.82\n¬flu,.46,.1"),
    "a grid under a title": (4, "The table of P(¬Fever)\n,Cold=yes,Cold=no\nFlu=yes,.108,.18\nFlu=no,.54,.9"),
    "a grid with a divided corner": (2, "P(Fever)\nCold \\ Flu,no,yes\nno,.1,.82"),
    "a grid under a name": (2, "P(Fever),Flu,\nCold,no,yes\nno,.1,.82"),
    "a grid between names": (2, "P(Fever),,Flu,\n,,no,yes\nCold,no,.1,.82"),
    "literals run together": (2, ",P(y)\nx1x2,.892\n¬x1 x2,.82"),
    "literals run together on top": (2, ",x1x2,¬x1x2\nP(y),.892,.82"),
    "grids side by side": (8, "P(y),x1,¬x1,,P(¬y),x1,¬x1\nx2,.892,.82,,x2,.108,.18\n¬x2,.46,.1,,¬x2,.54,.9"),
    "grids that share their rows": (4, ",P(Fever),,P(¬Fever),\n,cold,¬cold,cold,¬cold\nflu,.892,.82,.108,.18"),
    "stacked grids": (4, "P(Fever),cold,¬cold\nflu,.892,.82\n\nP(¬Fever),cold,¬cold\n¬flu,.54,.9"),
    "stacked under titles": (4, "P(Fever)\n,cold,¬cold\nflu,.892,.82\nP(¬Fever)\n,cold,¬cold\n¬flu,.54,.9"),
    "parents in header rows": (8, "Cold,no,,yes,\nFlu,no,yes,no,yes\nno,.9,.18,.54,.108\nyes,.1,.82,.46,.892"),
    "numbers in header rows": (4, "Cold,0,0,1,1\nFlu,0,1,0,1\nP(Fever),.1,.82,.46,.892"),
    "literals in header rows": (4, "Cold,¬cold,¬cold,cold,cold\nFlu,¬flu,flu,¬flu,flu\nfever,.1,.82,.46,.892"),
    "tuples in a header row": (4, 'x,"(0,1)","(1,0)"\nFever=no,.18,.54\nFever=yes,.82,.46'),
    "pgmpy's print": (2, "+--+--+\n|Cold|Cold(no)|Cold(yes)|\n|Flu|Flu(yes)|Flu(no)|\n|Fever(yes)|.82|.46|"),
    "spaces": (2, "Cold Flu P(Fever)\nF T 0.82\nT F 0.46"),
    "Markdown": (2, "Text.\n\nCold | Flu | P(Fever | x)\n:-:|:-:|--:\nF | T | **0.82**\nT | F | $1 - 0.6 \\cdot 0.9$"),
}  # fmt: skip

PAPER = r"""
\documentclass{article}
\newcommand{\pf}[1][\text{Fever}]{P(#1 \mid x)}
\def\leak{\frac{9}{10}}
\begin{document}
%% \begin{tabular}{c} hidden \end{tabular}
\begin{table}\begin{tabular}{ll} a & b \\ \end{tabular}\caption{Other}\label{tab:other}\end{table}
\begin{table}[t]\caption{Fever, 100\%% {right}}\label{tab:fever}
%s
\end{table}
\end{document}
"""
LATEX = {
    "booktabs": (4, r"""\begin{tabular}{@{}cc*{2}{r}@{}}\toprule
        \multicolumn{2}{c}{Causes} & \multicolumn{2}{c}{$\pf$} \\ \cmidrule(lr){3-4}
        \textbf{Cold} & \textbf{Flu} & yes & no \\ \midrule
        \multirow{2}{*}{F} & F & 10\% & $\leak$ \\[2pt] % & 7 \\
          & T & $1 - \leak \times 0{,}2$ & \textcolor{red}{$\left(1 - 0.8\right)\left(0.9\right)$} \\ \bottomrule
        \multicolumn{4}{l}{Source: a guess.} \end{tabular}"""),
    "bars": (2, r"""\begin{tabular}{c|cc} $P(\bar{y})$ & $x_1$ & $\overline{x_1}$ \\
        \hline $\bar x_2$ & $5.4 \times 10^{-1}$ & .9 \end{tabular}"""),
    "diagbox": (2, r"""\begin{tabular}{ccc} \multicolumn{3}{c}{$\pf$} \\
        \diagbox{Cold}{Flu} & F & T \\ F & .1 & .82 \end{tabular}"""),
    "subtables": (2, r"""\begin{subtable}{3cm}\caption{$\pf$}\label{a}
        \begin{tabular}{cc} & Cold = T \\ Flu = F & .46\end{tabular}\end{subtable}
        \begin{subtable}{3cm}\caption{$\pf[\neg y]$}\label{b}
        \begin{tabular}{cc} & Cold = T \\ Flu = F & .54\end{tabular}\end{subtable}"""),
    "nested": (2, r"""\begin{tabular}{cc}\begin{tabular}{ccc} Cold & Flu & $\pf$ \\ 0 & 1 & .82 \end{tabular} &
        $\begin{array}{ccc} X_1 & X_2 & \Pr(\lnot y) \\ 0 & 1 & .18 \end{array}$ \end{tabular}"""),
}  # fmt: skip


def assert_proved(report, count):
    assert report.counts == {"proved": count, "rounded": 0, "undecided": 0, "wrong": 0}, report


@pytest.mark.parametrize("name", CSV)
def test_a_layout(name):
    count, text = CSV[name]
    assert_proved(GATE.check(text), count)


@pytest.mark.parametrize("name", LATEX)
def test_a_table_in_a_paper(name):
    count, tabular = LATEX[name]
    assert_proved(GATE.check(PAPER % tabular, label="tab:fever"), count)


@pytest.mark.parametrize(
    "heading",
    [
        *("P(no fever)", "P( Fever = F )", "Pr[!Fever]", "P(-fever|x)", "p(0)", "Y=0", "not Fever", "P(ȳ)"),
        *(
            r"$\mathbb{P}(\neg\mathit{Fever})$",
            r"$P\left(Y = 0 \,|\, X_1, X_2\right)$",
            r"$P(\sim y \vert x)$",
        ),
    ],
)
def test_a_heading(heading):
    assert_proved(GATE.check(f"Cold;Flu;{heading}\nF;T;.18"), 1)


@pytest.mark.parametrize(
    ("cell", "verdict"),
    [
        *(
            (cell, "proved")
            for cell in (r"$\mathbf{q}_1 \cdot\q_2 \tfrac12$", r"\(\half q_1q_2\)", r"$\p{1}\p{2}/2$")
        ),
        *(
            (cell, "proved")
            for cell in (r"$\frac{q_{1}\,q_{2}}{2}$", r"$\bigl[q_1 \mathbin{\times} q_2\bigr] \cdot 50\%$")
        ),
        (r"$\min\{q_1,1\} \cdot \operatorname{max}(0,q_2) \cdot \SI{50}{\percent}$", "proved"),
        (r"$q_1^2 q_2 / 2$", "wrong"),
    ],
)
def test_a_cell_in_latex(cell, verdict):
    gate = sg.gate("leaky-noisy-or", set={"l": 0.5})
    macros = r"\newcommand{\q}{q} \newcommand\half{\frac{1}{2}} \newcommand*{\p}[1]{\ensuremath{q_{#1}}}"
    table = r"\resizebox{3cm}{!}{\begin{tabular}[t]{cc} $x_1 x_2$ & $P(\neg y)$ \\ $1\,1$ & %s \end{tabular}}"
    assert gate.check(f"{macros}\n{table % cell}").verdict == verdict


def test_tables_are_chosen_by_label_heading_or_number():
    assert_proved(GATE.check(PAPER % LATEX["subtables"][1], label="b"), 1)
    assert_proved(GATE.check(PAPER % LATEX["bars"][1], label=2), 2)
    notes = "# Costs\n\n|a|b|\n|---|---|\n|1|2|\n\n# Fever\n\n|Cold|Flu|P(y)|\n|---|---|---|\n|0|1|.82|"
    assert_proved(GATE.check(notes, label="Fever"), 1)
    with pytest.raises(sg.InputError, match=r"2 tables: Costs, Fever\. Choose one with --label"):
        GATE.check(notes)
    with pytest.raises(sg.InputError, match='Did you mean "tab:fever"'):
        GATE.check(PAPER % LATEX["bars"][1], label="tab:fevr")


@pytest.mark.parametrize(
    ("gate", "text", "message", "options"),
    [
        (GATE, "Cold,Flu,P\nF,T,.82", "line 2, column 3: .* --y yes", {"y": "yes"}),
        (GATE, "P(Fever),no,yes\nno,.1,.82", "--across Flu", {"across": "Flu"}),
        (GATE, "Cold,Ague,P(Fever)\nF,T,.82", 'line 1, column 2: .*"Ague".* --rename', {"rename": {"Ague": "Flu"}}),
        (GATE, "Cold,Flu,P(Fièvre)\nF,T,.82", "line 1, column 3: .* --rename", {"rename": {"Fièvre": "Fever"}}),
        (GATE, "Cold,Flu,P(Fever)\nF,bad,.82", 'line 2, column 2: .*"bad".* --rename', {"rename": {"bad": "yes"}}),
        (GATE, "Cold;Flu;P(Fever)\nF;T;max(0,82, 0,5)", "line 2, column 3: .* --decimal", {"decimal": "comma"}),
        (ONE_PARENT, "X1,0,1\n0,1,0\n1,q1,1-q1", "--across Y or --across X1", {"across": "Y"}),
        (ONE_PARENT, "X1,0,1\n0,1,q1\n1,0,1-q1", "--across Y or --across X1", {"across": "X1"}),
        (sg.gate("uncertain-or"), "X1,X2,π(¬y)\n1,1,κ1 κ2", "line 2, column 3: .* --juxta", {"juxtaposition": "tnorm"}),
    ],
)  # fmt: skip
def test_an_ambiguity_names_the_option_that_settles_it(gate, text, message, options):
    with pytest.raises(sg.InputError, match=message):
        gate.check(text)
    assert gate.check(text, **options).verdict == "proved"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n", "no cell to check"),
        ("Cold,Flu,P(Fever)\n", "no cell to check"),
        ("Cold,Flu,P(Fever)\nF,T,\n", "no cell to check"),
        ("a,b,c\n1,2,3\n", "no header says"),
        ("Cold,Flu,P(Fever)\nF,yse,1\nF,T,.82", 'line 2, column 2: .* Did you mean "yes"'),
        ("Cold,Flu,P(Fever)\nF,T,.82\n,,1", "line 3, column 1: the state of Cold is missing"),
        ("Cold,Flu,P(Fever)\nF,T,.82\nbad,bad,1", 'line 3, column 1: .*"bad"'),
        ("Cold,Flu,P(Fever)\nF,T,0,82", "line 2, column 4: the row has more cells"),
        ("Cold,Flu,P(Fever),P(Fever)\nF,T,.82,.18", "same entry"),
        ("X1,X2,X3,P(y)\n0,1,0,.82", "line 1, column 3: the gate has no parent X3"),
        ("Cold,Flu,Age,P(y)\n0,1,0,.82\n0,1,1,.82", 'line 1, column 3: .* "Age" seems to be a parent'),
        ("Cold,Flu,Y=1,Y=O\n0,1,.82,.18", 'line 1, column 4: "Y=O" names no state'),
        ("Cold,P(Fever)\nF,.1", "nothing gives the state of Flu"),
        ("Cold,Flu,P(Fever)\nF,T,0.8.2", "line 2, column 3: "),
        ("Cold,Flu,P(Fever)\nF,T,1/0", "line 2, column 3: it divides by 0"),
        ("Cold,Flu,P(Fever)\nF,T,__import__('os')", "line 2, column 3: "),
        ("P(Fever),cold,¬cold\nflu,.892,.82\n¬flo,0,1", "line 3, column 1: "),
        ("Cold,Flu,P(Fever)\nF,T," + "-(" * 500 + "1" + ")" * 500, "nested more than"),
        (r"\newcommand{\a}{\a\a}" + "\n" + r"\begin{tabular}{c}\a\end{tabular}", "line 2: .* commands"),
        ("\n" + r"\begin{tabular}{c}\multicolumn{999999999}{c}{x}\end{tabular}", "line 2: .* columns"),
        ("\n" + r"\begin{tabular}{c} a & {b \end{tabular}", "line 2: the braces"),
        ("\n" + r"\begin{tabular}{c} a", "line 2: .* has no"),
        ('{"rows": [\n{"given": [0], "entries": [1, 0]}]}', "row 1: it needs 2 states"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_input_names_its_place(text, message):
    with pytest.raises(sg.InputError, match=message):
        GATE.check(text)


def test_what_is_left_unread_is_reported():
    report = GATE.check("Cold,Flu,P(Fever),Remark\nF,T,.82,hm\nSource: a guess")
    assert 'The column "Remark" is not checked.' in str(report)
    assert 'Line 3 is not read: "Source: a guess".' in str(report)
    assert "1 cell checked: 1 proved. The table leaves out 7" in str(report)


def test_a_cell_keeps_its_line_in_a_paper():
    report = sg.gate("uncertain-max").check(EXAMPLES / "paper.tex", label="tab:max")
    (cell,) = [cell for cell in report.cells if cell.verdict == "wrong"]
    line, column = map(int, re.findall(r"\d+", cell.place))
    assert (EXAMPLES / "paper.tex").read_text("utf-8").split("\n")[line - 1].endswith("% check this one")
    assert column == 3


def mutated(rng, text):
    pieces = [
        *"{}&$%\\|,;\t\n\"'()[]=¬_^#*`-0.",
        r"\\",
        r"\multicolumn",
        r"\begin{tabular}",
        r"\end{table}",
        "P(",
        "x1",
    ]
    for _ in range(rng.randint(1, 4)):
        start = rng.randrange(len(text))
        end = start + rng.choice([0, 0, 1, 1, 5])
        text = text[:start] + rng.choice(["", rng.choice(pieces), text[start:end] * 2]) + text[end:] + "\n"
    return text


@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_table_gets_a_report_or_a_message(seed):
    rng = seeded("damaged", seed)
    samples = [(text, None) for _, text in CSV.values()] + [(GATE.table().render("json"), None)] * 3
    samples += [(PAPER % text, "tab:fever") for _, text in LATEX.values()] * 4
    outcomes = set()
    for text, label in rng.choices(samples, k=150):
        try:
            report = GATE.check(mutated(rng, text), label=label)
            outcomes.add(bool(report.cells and report.render(rng.choice(report.formats))))
        except sg.InputError as error:
            outcomes.add(str(error).partition(":")[0])
    assert outcomes == {True, "the table"}
