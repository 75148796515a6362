"""Equations as papers print them: how each is read, and what is refused since it has two readings."""

import re

import pytest
from manual import ROOT

import symgates as sg
from symgates.notation.syntax import parse
from symgates.notation.writing import write
from symgates.read.equations.paper import Paper
from symgates.read.tables.claims import Hints
from symgates.read.tables.sources import Source

OR = r"P(\neg y \mid x) = \prod_{i=1}^n q_i^{x_i}"
READ = "prod(q_i**X_i for i in parents)"


def gate_named(name):
    return sg.gate(ROOT / "tests/cases/gates" / name if name.endswith(".toml") else name)


def read(text, gate="noisy-or", is_markdown=False, **hints):
    equations = (
        Paper(
            Source(text, "markdown" if is_markdown else "latex", True), gate_named(gate).model, Hints(**hints)
        )
        .stated()
        .equations
    )
    return [(write(equation.tree), equation.states, equation.sign) for equation in equations]


def right_side(latex, gate="noisy-k-of-n", **hints):
    ((text, _, _),) = read(rf"\[ P(Y = 0 \mid x) = {latex} \]", gate, **hints)
    return text


@pytest.mark.parametrize(
    ("latex", "formula"),
    [
        # how far a big operator reaches
        (r"\prod_i p_i \prod_j p_j", "prod(p_i for i in parents)*prod(p_j for j in parents)"),
        (r"\prod_i p_i \prod_i p_i", "prod(p_i for i in parents)*prod(p_i for i in parents)"),
        (
            r"\prod_i p_i \prod_{j \ne i} p_j",
            "prod(p_i*prod(p_j for j in parents if j != i) for i in parents)",
        ),
        (r"\prod_i p_i \sum_j x_j p_i", "prod(p_i*sum(X_j*p_i for j in parents) for i in parents)"),
        (r"\prod_i p_i x_i + 1", "prod(p_i*X_i for i in parents) + 1"),
        (r"\sum_i p_i / n", "sum(p_i for i in parents)/n"),
        (r"\sum_i x_i \bmod 2", "sum(X_i for i in parents) % 2"),
        # papers count parents from 1
        (r"\sum_{i=1}^n i\, p_i", "sum((i + 1)*p_i for i in parents)"),
        (r"\prod_{i=2}^{n-1} p_i", "prod(p_i for i in parents[1:-1])"),
        (r"\sum_{1 \le i < j \le n} p_i p_j", "sum(p_i*p_j for i in parents for j in parents if i < j)"),
        (r"\sum_{i=1}^n \binom{n}{i}", "sum(comb(n, i) for i in range(1, n + 1))"),
        (r"\max_{i \ne j} p_i x_j", "max(p_i*X_j for i in parents for j in parents if i != j)"),
        (r"\max_j \max_{i \ne j} p_i x_j", "max(p_i*X_j for j in parents for i in parents if i != j)"),
        (
            r"\sum_{|S| = 1} \prod_{j \notin S} 2",
            "sum(prod(2 for j in parents if j not in S) for S in subsets(parents, 1))",
        ),
        (r"\sum_a \prod_j P(\zeta_j \ne a)", "sum(prod(P(ζ[j] != a) for j in parents) for a in range(2))"),
        (r"\max_{i \ne j} p_j", "max(p_j for i in parents for j in parents if i != j)"),
        (r"\sum_{\substack{r=0 \\ r = n/2}}^n r", "sum(r for r in range(n + 1) if r == n/2)"),
        (r"P(\zeta_n = 0 \mid x_n) \, p_n", "P(ζ[-1] == 0)*sum(p_i for i in parents[-1:])"),
        (
            r"\max_{i \ne j} A(j, i) \text{ where } A(a, b) = p_a B_b \text{ and } B_c = x_c",
            "max(p_j*X_i for i in parents for j in parents if i != j)",
        ),
        (
            r"\prod_{\substack{i \ne 1 \\ x_i = 0 \text{ or } x_1 = 0}} p_i",
            "prod(p_i for i in parents if i + 1 != 1 and (X_i == 0 or X1 == 0))",
        ),
        # a letter of the paper hides none of the gate's
        (r"\prod_{k=1}^n p_k", "prod(p_i for i in parents)"),
        (
            r"\sum_j A_j \text{ where } A_i = \prod_{j \ne i} p_j",
            "sum(prod(p_i for i in parents if i != j) for j in parents)",
        ),
        (
            r"\sum_{|S| > |T|,\ T \cap S = \emptyset} 1",
            "sum(1 for r in range(n + 1) for S in subsets(parents, r) for s in range(r) "
            "for T in subsets([i for i in parents if i not in S], s))",
        ),
        # braces print nothing, and a script is one character
        (r"{1 - p_1} p_2", "1 - p1*p2"),
        (r"\prod_i p_ix_i", "prod(p_i*X_i for i in parents)"),
    ],
)
def test_right_sides(latex, formula):
    assert right_side(latex) == write(parse(formula))


@pytest.mark.parametrize(
    ("gate", "equation", "states", "sign"),
    [
        ("noisy-or", r"P(y \mid x) = 1", (1,), "=="),
        ("noisy-or", r"P(Y = y \mid x) = 1", (1,), "=="),
        ("noisy-or", r"P(y \mid x) = y", None, "=="),
        ("noisy-or", r"P(\overline{y}) = 1", (0,), "=="),
        ("noisy-or", r"P(Y \le y \mid x) = 1", None, "<="),
        ("noisy-max", r"P(2 \mid x) = 1", (2,), "=="),
        ("noisy-max", r"P(1 \le Y \mid x) = 1", (1,), ">="),
        ("noisy-max", r"P(Y = k \mid x) = k \quad \text{for } k \ge 1", (1, 2), "=="),
        ("noisy-max", r"P(y \mid x) = y, \qquad y \in \{0, 2\}", (0, 2), "=="),
        ("noisy-max", r"P(y \mid x) = \begin{cases} 1 & y = 0 \\ 0 & y = 2 \end{cases}", (0, 2), "=="),
        ("noisy-adder", r"P(y \mid x) = y, \quad y = 0, 1, \dots, n", None, "=="),
        ("noisy-adder", r"P(y \mid x) = y \quad (y \le 2)", (0, 1, 2), "=="),
        ("noisy-tuning", r"P(Y = -1 \mid x) = 1", (0,), "=="),
    ],
)
def test_left_sides(gate, equation, states, sign):
    assert read(equation, gate)[0][1:] == (states, sign)


@pytest.mark.parametrize("latex", [r"y \text{ for } y \ge 1", r"\begin{cases} y & y \ge 1 \end{cases}"])
def test_an_open_range_of_states_is_not_cut_to_those_of_one_n(latex):
    with pytest.raises(sg.InputError, match="more states as n grows"):
        read(rf"P(y \mid x) = {latex}", "noisy-adder")


def test_y_is_true_beside_its_negation():
    both = r"\begin{align} P(y \mid x) &= y \\ P(\neg y \mid x) &= 0 \end{align}"
    assert [states for _, states, _ in read(both)] == [(1,), (0,)]


@pytest.mark.parametrize(
    "text", [r"\prod_i q_i^{x_i}", r"Q(x) = \prod_i q_i^{x_i}", r"P(Y \mid x) = \prod_i q_i^{x_i}"]
)
def test_the_option_names_the_state(text):
    assert read(text, y=0) == [(READ, (0,), "==")]


@pytest.mark.parametrize(
    ("latex", "gate", "message"),
    [
        (r"\prod_i (1 - p_i)^{x_i} (1 - l)", "noisy-or-net", 'at "(1 - l)": this factor lacks the index'),
        (r"\prod_i 1 - q_i", "noisy-or", "nothing binds the index i"),
        (r"\prod_{i=0}^n q_i", "noisy-or", "count from 1 to n"),
        (r"\prod_{i=1}^{n+1} q_i", "noisy-or", "count from 1 to n"),
        (r"\prod_{i=1}^{n} q_{i+1}", "noisy-or", "count from 1 to n"),
        (r"\prod_{i=1}^m q_i", "noisy-or", "--rename m="),
        (r"\prod_{i=1} q_i", "noisy-or", "no end"),
        (r"\prod_i p_i", "noisy-or", "the gate has no p_i. It has q_i"),
        (r"\prod_i \bar q_i", "noisy-or", "Write 1 - "),
        (r"\prod_{i : X_i = x_i} q_i", "noisy-or", "state of one variable"),
        (r"\prod_i P(\zeta_i = 0 \mid x_i = 1)", "noisy-or", "given the state that the parent has"),
        (r"\max_i \prod_j P(\zeta_j = 0 \mid x_i)", "noisy-or", "not the parent"),
        (r"P(\max(\zeta) = 0 \mid x)", "noisy-or", "step of a proof"),
        (r"\sum_a \sum_{b \ne a} P(\zeta_1 = a) P(\zeta_2 = b)", "noisy-or", "parents or over states"),
        (r"\sum_{k=k}^n \binom{n}{k}", "noisy-k-of-n", "its own limits"),
        (r"\prod_{i : i \ne 1, x_i = 0 \vee x_1 = 0} q_i", "noisy-or", "Add brackets"),
        (r"1 / 2 q_1", "noisy-or", "part of the divisor"),
        (r"q_1^10", "noisy-or", "braces around a script"),
        (r"q_2 \cdots q_n", "noisy-or", "dots are read from"),
        (r"P(|\{i : \zeta_i = 1\}| \ge |\{i : \zeta_i = 0\}| \Bigm| x)", "noisy-or", "step of a proof"),
        (r"P(|\{i : \zeta_i = 1\}| \ge |\{i : x_i = 0\}| - 1 \mid x)", "noisy-or", "step of a proof"),
        (r"\sqrt{q_1}", "noisy-or", r"\sqrt cannot be checked"),
        (r"\exp \sum_i x_i q_i", "noisy-or", "only where they cancel"),
        (r"\exp(q_1 \log q_2)", "noisy-or", "only where they cancel"),
        (r"\sum_i x_i \log q_i", "noisy-or", "only where they cancel"),
        (r"\exp \sum_i \log q_i x_i", "noisy-or", "what this function takes"),
        (r"\prod_{i=1}^{n-1} q_{i+2}", "noisy-or", "count from 1 to n"),
        (r"\prod_{i=1}^{n-1} q_{i-1}", "noisy-or", "count from 1 to n"),
        (r"\myprod q_i", "noisy-or", r"\myprod is unknown"),
        (r"\prod_i (1 - q_i]", "noisy-or", "no partner"),
        (r"\prod_i q_i \le 1", "noisy-or", "only equalities"),
        (r"\prod_i q_i \quad \text{if every } x_i = 1", "noisy-or", "only a condition on y"),
        (r"\begin{cases} 1 & \text{if every } x_i = 0 \end{cases}", "noisy-or", "no case applies"),
        (r"A \text{ where } A = 1 - A", "noisy-or", "defines itself"),
        (r"1 - P(y \mid x)", "noisy-or", "no equation of the file states"),
        (r"\sum_{S \subset [n]} 1", "noisy-or", r"Write \subseteq"),
        (r"\sum_{r = n/2}^n r", "noisy-or", "whole number"),
        (r"\sum_{r \ge 1} r", "noisy-or", "range of r is not stated"),
        (r"\bigoplus_i x_i", "noisy-or", "sum or its parity"),
        (r"\kappa_1 \kappa_2", "uncertain-or", "--juxtaposition"),
        (r"1 - \kappa_1 \wedge \kappa_2", "uncertain-or", "Add brackets"),
        (r"\prod_{i=1}^n (1 - w_i)^{x_i}", "cheng.toml", r"Write i \in G"),
        (r"\sum_{S \subseteq G} \prod_{j \notin S} x_j", "cheng.toml", r"j \in G"),
        (r"\prod_{i \in G} P(G_i = 0)", "cheng.toml", "event on one ζ"),
        (r"\prod_{i=1}^n P(\zeta_i = 0 \mid x)", "synergy.toml", "the parents or the rules"),
        (r"\prod_{i=1}^3 P(\zeta_i = 0 \mid x_i)", "synergy.toml", "runs over the rules"),
        (r"P(\zeta_3 = 0 \mid A)", "synergy.toml", "not the parent"),
    ],
)
def test_two_readings_and_none_are_refused(latex, gate, message):
    with pytest.raises(sg.InputError, match=f"^line 1.*{re.escape(message)}"):
        right_side(latex, gate)


@pytest.mark.parametrize(
    ("equation", "message"),
    [
        (r"P(\neg y \mid x_1, \neg x_2) = q_1", "one row"),
        (r"P(\neg y \mid X_1 = 1, X_2 = 1) = q_1 q_2", "one row"),
        (r"P(\neg y \mid x_1, x_2) = q_1 q_2", "one row"),
        (r"P(\neg y \mid x_i) = q_i", "less than x"),
        (r"P(Y = 2 \mid x) = 0", "unknown state"),
        (r"P(E = 0 \mid x) = 1", "--rename ITS=Y"),
    ],
)
def test_a_left_side_has_to_be_the_whole_entry(equation, message):
    with pytest.raises(sg.InputError, match=message):
        read(equation)


def test_the_product_sign_is_arithmetic_unless_the_user_says_otherwise():
    latex = r"\prod_i \kappa_i"
    assert right_side(latex, "uncertain-or") == "mul(κ_i for i in parents)"
    assert right_side(latex, "uncertain-or", juxtaposition="tnorm") == "prod(κ_i for i in parents)"


@pytest.mark.parametrize(
    "display",
    [
        r"\begin{equation}\label{eq:or} OR. \end{equation}",
        r"\begin{equation*} OR, \tag{7} \label{eq:or} \end{equation*}",
        r"\[ OR \label{eq:or} \]",
        r"\be OR \label{eq:or} \ee",
        r"\begin{equation}\label{eq:or}\begin{split} P(\neg y \mid x) &= \biggl( \prod_{i=1}^n "
        r"\\ &\quad q_i^{x_i} \biggr) \end{split}\end{equation}",
        r"\begin{multline}\label{eq:or} P(\neg y \mid x) \\ = \left( \prod_{i=1}^n \right. "
        r"\\[2pt] \left. q_i^{x_i} \right) \end{multline}",
        r"\begin{align} P(y \mid x) &= 7 \label{eq:no} \\ P(\neg y \mid x) &= \prod_i \nonumber "
        r"\\ &\qquad q_i^{x_i} \label{eq:or} \end{align}",
        r"\begin{align} P(\neg y \mid x) &= \sum_{z : f(z) = 0} w(z) \\ &= \prod_i q_i^{x_i} \label{eq:or} \end{align}",
        r"\begin{align} &P(y) \\ &= 7 \\ &P(\neg y) \nonumber \\ &= \prod_i q_i^{x_i} \label{eq:or} \end{align}",
        r"\begin{gather} OR \label{eq:or} \\ e^{i \pi} + 1 = 0 \end{gather}",
        r"\begin{eqnarray} P(\neg y \mid x) & = & \prod_i q_i^{x_i} \label{eq:or} \end{eqnarray}",
        r"\begin{subequations}\label{eq:or} \begin{align} OR \end{align} \end{subequations}",
        r"\begin{equation} \prob{\neg y}{x} = \Prod_i \inhibitor_i^{x_i} % was 1 - q_i"
        + "\n"
        + r"\label{eq:or}\end{equation}",
        r"\begin{equation} P(\neg y \mid x) = Q, \label{eq:or}\end{equation} where $Q = \prod_i q_i^{x_i}$.",
        r"\begin{equation} P(\neg y \mid x) = Q \label{eq:or}\end{equation} and \[ Q = \prod_i q_i^{x_i} \]",
    ],
)
def test_displays(display):
    document = r"""\documentclass{article}
        \newcommand{\prob}[2]{\Pr\left(#1 \,\middle|\, #2\right)} \DeclareMathOperator*{\Prod}{\prod} \def\inhibitor{q}
        \newcommand{\be}{\begin{equation}} \newcommand{\ee}{\end{equation}}
        \begin{document} It costs \$5 on $[0, 1)$. \[ \int_0^1 \weird{f} = 1 \]
        % \begin{equation} P(\neg y \mid x) = 0 \label{eq:or} \end{equation}
        DISPLAY \end{document}"""
    assert read(document.replace("DISPLAY", display.replace("OR", OR)), label="eq:or") == [(READ, (0,), "==")]


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("It is 50% at $5.\n\n$$\nOR\n$$\n\n`$$P(y) = 0$$`", None),
        ("$$ OR $$ {#eq-or}\n\n$$ P(y) = 0 $$ {#eq-no}", "eq-or"),
        ("```math\nOR\n```\n```python\n$$P(y) = 0$$\n```", None),
        ("The entry is $OR$.", None),
    ],
)
def test_markdown(text, label):
    assert read(text.replace("OR", OR), is_markdown=True, label=label) == [(READ, (0,), "==")]


def test_an_error_names_its_line():
    with pytest.raises(sg.InputError, match=r'^line 4, at "r_i\^'):
        read("Text\n\\begin{align}\nP(y) &= 1 - \\prod_i \\nonumber \\\\\n & r_i^{x_i}\n\\end{align}")


def test_what_is_no_formula_is_passed_over_with_a_warning():
    with pytest.warns(sg.GateWarning, match="line 2.*one row"):
        assert read(f"\\[ {OR} \\]\n\\[ P(y \\mid X_1 = 1, X_2 = 0) = 1 - q_1 \\]") == [(READ, (0,), "==")]


def test_a_chain_is_checked_in_the_sides_that_are_formulas():
    chain = r"""\begin{align*} P(\neg y \mid x) &= \sum_{z : f(z) = 0} \prod_i P(z_i \mid x_i) && \text{(definition)} \\
        &= P(\text{every } \zeta_i = 0 \mid x) \\ &= \prod_i q_i^{x_i} && \text{by independence} \end{align*}"""
    with pytest.warns(sg.GateWarning, match="not checked: line 1.*definition"):
        assert read(chain) == [(READ, (0,), "==")]


def test_an_equation_that_another_rests_on_is_checked_too():
    text = rf"\[ {OR} \] \[ P(y \mid x) = 1 - P(\neg y \mid x) \label{{eq:true}} \]"
    assert read(text, label="eq:true") == [(f"1 - {READ}", (1,), "=="), (READ, (0,), "==")]


@pytest.mark.parametrize(
    "latex",
    [
        "(" * 5000 + "1" + ")" * 5000,
        "{" * 5000 + "1" + "}" * 5000,
        "|" * 5000 + "1" + "|" * 5000,
        r"\bar" * 5000 + " x",
        r"\neg " * 5000 + "x_1",
        r"\sum_i " * 5000 + "x_i",
        "1 + " * 50_000 + "1",
        r"A_0 \text{ where } "
        + r" \text{ and } ".join(f"A_{k} = {f'A_{k + 1} ' * 9}" for k in range(9))
        + r", A_9 = 1",
    ],
    ids=lambda latex: latex[:6],
)
def test_limits(latex):
    with pytest.raises(sg.LimitError):
        right_side(latex)
