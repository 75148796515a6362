"""Tables and names that invite a misreading: each gets the right verdict, or a message."""

import pytest
from manual import EXAMPLES

import symgates as sg

OR, FEVER = sg.gate("noisy-or"), sg.gate(EXAMPLES / "fever.toml")
YES_FIRST = sg.Gate(calculus="sum-product", combine="any(ζ)", local={"yes": ["q_i", "rest"], "no": [1, 0]})


def tabular(rows):
    return rf"\begin{{tabular}}{{ccc}} X1 & X2 & P(Y=0) \\ {rows} \\ \end{{tabular}}" + "\n"


@pytest.mark.parametrize(
    ("table", "verdicts"),
    [
        ("|X1|X2|P(Y=0)|\n|-|-|-|\n|0|1|q2|\n<!-- recheck -->\n|1|0|0.123|\n", "proved wrong"),
        ('"P(Y | X2,X1)"\nx,0,1\n"(1,0)",q2,1-q1\n', "proved wrong"),
        (tabular(r"1 & 0 & \multirow{2}{*}{$q_1$} \\ 1 & 1 &"), "proved wrong"),
        (
            tabular(r"0 & 1 & $q_2$ \\ & 0 & $q_1$ \\ \multirow{-2}{*}{1} & 1 & $q_1q_2$"),
            "proved proved proved",
        ),
        (tabular(r"1 & 0 & \multicolumn{1}{c}{$q_1$}$\cdot q_2$"), "wrong"),
    ],
)
def test_every_cell_is_checked_as_its_own_entry(table, verdicts):
    assert [cell.verdict for cell in OR.check(table).cells] == verdicts.split()


@pytest.mark.parametrize(
    ("gate", "table", "options", "message"),
    [
        (OR, tabular(r"$\non x_1$ & $x_2$ & $q_1q_2$"), {}, "unknown state of X1"),
        (OR, 'X1,X2,"P(Y=0|X1,X2=1)"\n1,0,q1\n', {}, "line 2"),
        (FEVER, "Cold,Flu,Malaria,P(Fever)\nT,F,F,0.4\n", {"y": "no"}, "none of its cells"),
        (FEVER, "Malaria=no\nCold,Flu,P(Fever)\nT,F,0.4\nMalaria present\nT,F,0.4\n", {}, "state of Malaria"),
        (FEVER, "Cold,Flu,Malaria,P(Fever)\nyes,yes,yes,0.988\n,,yes,0.988\n", {}, "Fill in every state"),
    ],
)
def test_what_is_ambiguous_is_refused(gate, table, options, message):
    with pytest.raises(sg.InputError, match=message):
        gate.check(table, **options)


def test_a_parent_that_lists_yes_first():
    with pytest.raises(sg.InputError, match="1 could mean either state"):
        YES_FIRST.entry(0, (1, 1))
    assert {cell.relation for cell in sg.compare(YES_FIRST, OR).cells} == {"="}
    assert YES_FIRST.properties()["monotone in X1"].verdict == "proved"


def one_node(*states):
    return sg.Network(calculus="sum-product", node={"A": {"states": states, "table": [0.2, 0.3, 0.5]}})


def test_decimal_states_go_by_their_value():
    network = one_node("1.0", "2.0", "3.0")
    assert [network.query(asked).value for asked in ("A=2", "A <= 2")] == [0.3, 0.5]


@pytest.mark.parametrize(
    ("states", "asked", "message"),
    [(("high", "medium", "low"), "A >= medium", "lowest first"), ((1, 2, 3), "A == 1 or 2", r"in \(1, 2\)")],
)
def test_a_proposition_that_would_mislead_is_refused(states, asked, message):
    with pytest.raises(sg.InputError, match=message):
        one_node(*states).query(asked)
