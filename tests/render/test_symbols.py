"""An author's own symbols for ζ, the variables and their states."""

import pytest
from manual import EXAMPLES, refusal

import symgates as sg
from symgates.render.latex.symbols import Symbols

FEVER = EXAMPLES / "fever.toml"


def symbols_of(source, latex, **options):
    return Symbols(sg.gate(source, latex=latex, **options).model)


@pytest.mark.parametrize("latex", [{"ζ": "Z"}, {"zeta": "Z"}, {"ζ_i": "Z_i"}, {"zeta_i": "Z_{i}"}])
def test_the_latent_variables(latex):
    symbols = symbols_of("leaky-noisy-or", latex)
    assert [symbols.variable(name) for name in ("ζ", "ζ2", "ζL")] == ["Z", "Z_{2}", "Z_{L}"]


def test_a_member_wins_over_its_group_and_may_lie_past_the_last():
    latex = {"generative2": "B", "generative9": "C", "generative": "G", "generative.1": "g_i", "1": r"\top"}
    symbols = symbols_of("noisy-and-not", latex)
    assert [symbols.variable(f"generative{k}") for k in (1, 2)] == ["G_{1}", "B"]
    assert symbols.variable("preventive1") == r"\text{preventive}_{1}"
    assert symbols.state("generative", "1", "j") == "g_{j}"
    assert symbols.state("generative2", "1") == "g_{2}"
    assert symbols.state("preventive1", "1") == symbols.state("Y", "1") == r"\top"


def test_tables_and_entries_use_them():
    gate = sg.gate(FEVER, latex={"Fever": "F", "Cold": "C", "yes": "+", "Fever.yes": "f", "Flu": {"no": "-"}})
    table = gate.table().render("latex")
    assert r"$C$ & Flu & Malaria & $P(F = \text{no} \mid x)$ & $P(F = f \mid x)$" in table
    assert "no & $-$ & $+$ &" in table
    assert r"P(F = f \mid C = +, \text{Flu} = -," in gate.derive("yes", "yes,no,no").render("latex")


def test_a_name_that_a_parameter_has_too_spells_the_parameter():
    parents = [{"name": "a", "local": {0: [1, 0], 1: ["a", "rest"]}}]
    gate = sg.Gate(calculus="sum-product", combine="any(ζ)", parent=parents, latex={"a": r"\alpha"})
    assert "$a$ &" in gate.table().render("latex") and r"1 - \alpha" in gate.table().render("latex")


def test_a_network_borrows_a_gate_with_symbols(tmp_path):
    sg.gate("noisy-or", n=1, latex={"Y": "E", "X": "C", "q_i": r"\rho_i"}).show().save(tmp_path / "or.toml")
    nodes = '[node.X1]\nstates = [0, 1]\ntable = [0, 1]\n[node.B]\nparents = ["X1"]\ngate = "or.toml"\n'
    (tmp_path / "net.toml").write_text(f'calculus = "sum-product"\n{nodes}', "utf-8")
    assert r"= \rho_{1}$" in sg.network(tmp_path / "net.toml").query("B=0").render("latex")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (r"--latex 'ζ=\input{x}'", r"latex ζ: \input is not allowed"),
        ("--latex 'Y.1=$'", "latex Y.1: write one symbol"),
        ("--latex Y.2=y", 'Did you mean "Y.'),
        ("--latex Fever=F", 'unknown symbol "Fever"'),
        ("--latex X_i=C", "end it in _i"),
        ("--latex X1=A --latex Y=A", "X1 and Y would both be A"),
        ("--latex Y.0=y --latex Y.1=y", "would both be y"),
    ],
)
def test_refusals(options, message):
    assert message in refusal(f"table noisy-or {options}")


def test_labels_differ_between_calculi():
    def label(gate):
        return gate.table().render("latex").split(r"\label{")[1].split("}")[0]

    gates = [sg.gate("uncertain-or", calculus=name) for name in ("max-tnorm", "max-min", "max-product")]
    gates += [sg.gate("uncertain-or", tnorm="einstein"), sg.gate(gates[1], n=3)]
    suffixes = ["", "-max-min", "-max-product", "-max-tnorm-einstein", "-max-min"]
    assert list(map(label, gates)) == [f"tab:uncertain-or{suffix}" for suffix in suffixes]


@pytest.mark.parametrize(
    ("symbol", "square"), [("1-q", "(1-q)^{2}"), ("ab", "(ab)^{2}"), ("p_{-}", "(p_{-})^{2}")]
)
def test_a_symbol_of_several_parts_stays_whole(symbol, square):
    gate = sg.gate("noisy-or", set={"q_i": "p"}, latex={"p": symbol})
    assert f"= {square}\n" in gate.derive(0, (1, 1)).render("latex")


def test_two_parameters_do_not_share_a_symbol():
    with pytest.raises(sg.InputError, match="q1 and q2 would both be"):
        sg.gate("noisy-or", latex={"q_i": r"\rho"})
