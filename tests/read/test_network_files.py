"""Network files and questions as users write them, and what the commands print."""

import json
import re
import shutil
import subprocess
from fractions import Fraction

import pytest
from manual import EXAMPLES, needs_program, quoted, refusal, run
from reference import TNORMS, seeded

import symgates as sg

CLINIC = (EXAMPLES / "clinic.toml").read_text("utf-8")
BINARY = ["no", "yes"]


def saved(tmp_path, text):
    (tmp_path / "net.toml").write_text(text, "utf-8")
    return tmp_path / "net.toml"


def network(**nodes):
    return sg.Network(calculus="sum-product", node=nodes)


def root(*states, weight="0.25"):
    """The first state has the weight."""
    return {"states": list(states), "table": [weight, "rest"]}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            'table = ["rest", "c"]',
            'parents = ["Ill"]\ntable = [[1, 0], [0, 1]]',
            "a cycle: Cold → Ill → Cold",
        ),
        ('table = ["rest", "c"]', 'parents = ["Cold"]\ntable = [[1, 0], [0, 1]]', "a cycle: Cold → Cold"),
        ('"Flu"]\nset', '"Flue"]\nset', 'node Fever: parents: unknown variable "Flue". Did you mean "Flu"?'),
        ('"Flu"]\nset', '"Cold"]\nset', "Name each parent once"),
        (', ["rest", 0.9]', "", "node Cough: table: it has 3 × 2 weights, and needs 4 rows"),
        ('["rest", 0.9]', "[0.1, 0.2, 0.7]", "row 4 has 3 weights and row 1 has 2"),
        ('["rest", 0.7]', "[0.2, 0.7]", "node Cough: row Cold=yes, Flu=no: the weights sum to 0.9"),
        ('["rest", "c"]', '["c"]', "it has 1 weights in one row, and needs a row of 2"),
        ('["rest", "c"]', '["1 - rest", "c"]', '"rest" is a whole weight'),
        ("table = [[", "tabel = [[", 'unknown key "tabel". Did you mean "table"?'),
        ('gate = "noisy-or"', 'gate = "noisy-orr"', 'node Fever: gate: unknown gate "noisy-orr"'),
        ('gate = "noisy-or"', 'gate = "noisy-max"\nlevels = 3', "node Fever: "),
        ('combine = "Cold or Flu"', "", "node Ill: it needs a table, a gate, or a combine"),
        ('combine = "Cold or Flu"', 'combine = "Cold + Flu"', "node Ill: combine: it gives 2"),
        (
            'combine = "Cold or Flu"',
            'combine = "any(ζ)"\ncalculus = "max-min"',
            "the calculus stands at the top",
        ),
        (
            'combine = "Cold or Flu"',
            'combine = "any(ζ)"\nset = { c = 1 }',
            "node Ill: set: unknown parameter",
        ),
        ('calculus = "sum-product"', "", "calculus: it is missing"),
        ('name = "clinic"', "format = 2", "this release reads format 1"),
        ('name = "clinic"', "set = { c = 1.5 }", "set c: the value 1.5 lies outside [0, 1]"),
        ('name = "clinic"', "joint = {}", "either [node.Name] tables or one [joint] table"),
    ],
)
def test_a_faulty_file_names_its_fault(old, new, message, tmp_path):
    assert old in CLINIC
    assert message in refusal("query", saved(tmp_path, CLINIC.replace(old, new)), "Fever")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("burglary Alarn", 'unknown variable "Alarn". Did you mean "Alarm"?'),
        ("burglary Alarm --given Burglary=maybe", 'unknown state of Burglary "maybe"'),
        ("burglary Alarm --given 'Burglary=not sure'", 'unknown state of Burglary "not sure"'),
        ("burglary Alarm --given Thief=yes", 'unknown variable "Thief"'),
        ("burglary Alarm --given Burglary=yes --given Burglary=no", "impossible"),
        ("wumpus P22 --given B11=no,P12=yes", "the evidence B11=no, P12=yes is impossible"),
        ("wumpus P44 --given B11=no,P12=yes --set p=p", "is impossible"),
        ("dentist Catch --given Cavity=1", "1 could mean either state"),
        ("burglary", "name a variable or a proposition"),
        ("burglary 'Alarm & Burglary'", "Write and, or and not as words"),
        ("burglary 'Alarm + Burglary'", "a proposition is true or false"),
        ("level 'not Change'", "Change has the states plunge"),
        ("burglery Alarm", 'unknown network "burglery". Did you mean "burglary"?'),
        ("alarm.uai Alarm", "Load this format with pgmpy or pyAgrum"),
        (f"{quoted(EXAMPLES / 'fever.toml')} Fever", "This looks like a gate"),
    ],
)
def test_a_faulty_question_names_its_fault(line, message):
    assert message in refusal(f"query {line}")


@pytest.mark.parametrize(
    ("asked", "given", "due"),
    [
        ("cavity or toothache", (), "0.28"),
        ("Cavity = yes ∨ Toothache == yes", (), "0.28"),
        ("Cavity=yes, Toothache=no", (), "0.08"),
        ("¬cavity", "toothache", "0.4"),
        ("Cavity == Toothache", (), "0.84"),
        ("Cavity + Toothache + Catch >= 3", (), "0.108"),
        ("Cavity in (yes, no)", (), "1"),
        ("Cavity != no", ["cavity or toothache"], "5/7"),
        ("Cavity=true", {"Toothache": True}, "0.6"),
        ((), "Cavity=yes, not Catch", "0.02"),
    ],
)
def test_propositions_over_states_that_list_yes_first(asked, given, due):
    assert sg.network("dentist").query(asked, given, exact=True).value == Fraction(due)


def test_names_that_the_notation_cannot_read():
    age = {"states": ["<5", "very old, 90+"], "table": [0.25, 0.75]}
    odd = network(
        **{"Age group": age, "Y": {"states": BINARY, "parents": ["Age group"], "table": [[1, 0], [0, 1]]}}
    )
    assert odd.query("Y", "Age group=<5")["no"] == odd.query("Y", "Age group=very old, 90+")["yes"] == 1
    assert odd.query("Age group=<5").value == 0.25


def test_integer_states_mean_their_value_in_any_order():
    net = network(A=root(1, 0), B={"states": [5, -1], "parents": ["A"], "table": [[1, 0], [0.5, 0.5]]})
    assert net.query("B").entries == {"-1": 0.375, "5": 0.625}
    assert net.query("B == -1 and A < 1").value == net.query("A + B < 0").value == 0.375


def test_a_gate_meets_its_parents_by_name_in_any_order(tmp_path):
    shutil.copy(EXAMPLES / "fever.toml", tmp_path)
    gate = sg.gate(EXAMPLES / "fever.toml")
    names = [parent.name for parent in gate.parents]
    roots = "".join(f'[node.{name}]\nstates = ["True", "False"]\ntable = [0.5, 0.5]\n' for name in names)
    text = f'calculus = "sum-product"\n{roots}[node.Fever]\ngate = "fever.toml"\nparents = {names[::-1]}'
    net = sg.network(saved(tmp_path, text))
    for given, row in gate.table():
        assert (
            list(net.query("Fever", dict(zip(names, given, strict=True)), exact=True).entries.values()) == row
        )


def test_a_deterministic_node_knows_yes_from_no():
    net = network(A=root("yes", "no"), Y={"states": BINARY, "parents": ["A"], "combine": "not A"})
    assert net.query("Y")["yes"] == 0.75


def test_states_that_do_not_meet_are_refused():
    with pytest.raises(sg.InputError, match="its states are cold, hot, and the gate has rows for no, yes"):
        network(
            A=root("cold", "hot"),
            Y={"combine": "ζ1", "parent": [{"name": "A", "local": {"no": [1, 0], "yes": [0, 1]}}]},
        )


def test_catalogue_gates_share_parameters_only_on_purpose():
    def twins(**settings):
        gate = {"gate": "noisy-or", "parents": ["A"]}
        return network(A=root(*BINARY), Y=gate, Z=gate | {"set": settings})

    with pytest.raises(sg.InputError, match="both have a parameter q1"):
        twins()
    assert (twins(q_i="r_i").parameters, twins(q_i="q_i").parameters) == (["q1", "r1"], ["q1"])


def test_set_reaches_the_constants_and_parameters_of_gates():
    nodes = {name: root(*BINARY, weight=0) for name in "ABC"} | {
        "Y": {"gate": "noisy-k-of-n", "parents": list("ABC")}
    }
    assert sg.Network(calculus="sum-product", node=nodes, set={"k": 3, "p_i": 0.5}).query("Y")[1] == 0.125


def test_json_and_python_hold_the_same_formula(tmp_path):
    line = f"query {quoted(EXAMPLES / 'clinic.toml')} Flu --given Fever=no"
    assert json.loads(run(f"{line} --format json").stdout)["entries"]["yes"] == "f*(1 - p2)/(1 - f*p2)"
    run(f"{line} --set f=lambda -o {quoted(tmp_path / 'flu.py')}")
    module = {}
    exec((tmp_path / "flu.py").read_text("utf-8"), module)
    values = dict(zip(module["PARAMETERS"], [Fraction(1, 2)] * 2, strict=True))
    assert module["query"](**values) == {"no": Fraction(2, 3), "yes": Fraction(1, 3)}


def test_python_under_an_open_tnorm_takes_one():
    module, clinic = {}, sg.network(EXAMPLES / "clinic.toml", calculus="max-tnorm")
    exec(clinic.query("Cough", "Cold=yes", joint=True).render("python"), module)
    assert module["query"](c=0.5, f=1)["yes"] == 0.5
    assert module["query"](c=0.5, f=1, tnorm=TNORMS["product"])["yes"] == 0.45


def test_latex_and_drawings_compile(tmp_path):
    needs_program("pdflatex")
    odd = network(**{"100% $ure_": root("a&b", "\\c", weight="1e-30")})
    pieces = [
        odd.query("100% $ure_").render("latex"),
        run(
            "query wumpus 'P13 or P31' --given B12,B21,B33,B44,P44,P41,P14,P24,P42 --set p=p --format latex"
        ).stdout,
        run("draw wumpus").stdout,
    ]
    whole = run("query meningitis Meningitis --given StiffNeck --set m=m --format latex --standalone").stdout
    whole = whole.replace(r"\begin{document}", "\\usepackage{tikz}\n\\begin{document}\n" + "\n".join(pieces))
    (tmp_path / "all.tex").write_text(whole, "utf-8")
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "all.tex"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0 and "Overfull" not in done.stdout, done.stdout


def test_draw_takes_a_gate_or_a_network():
    def arcs(line):
        return run(f"draw {line} --format dot").stdout.count("->")

    assert [
        arcs(source) for source in ("burglary", "dentist", "noisy-or -n 2", quoted(EXAMPLES / "fever.toml"))
    ] == [
        4,
        2,
        4,
        6,
    ]
    assert arcs("burglary --order MaryCalls,JohnCalls,Alarm,Burglary,Earthquake") == 6
    assert "-n and --levels size a gate" in refusal("draw burglary -n 3")


def test_results_display_in_a_notebook():
    assert (
        r"\frac{f\,(1 - p_{2})}"
        in sg.network(EXAMPLES / "clinic.toml").query("Flu", "Fever=no")._repr_latex_()
    )
    assert "| Alarm | 4 | Burglary, Earthquake |" in sg.network("burglary").structure()._repr_markdown_()


@pytest.mark.filterwarnings("ignore::symgates.GateWarning")
def test_damaged_files_end_in_a_message(tmp_path, rounds=range(150)):
    pieces = re.findall(r'"[^"]*"|\[[^\[\]]*\]|[\w.]+|\s+|.', CLINIC)
    values = [
        "1",
        "[]",
        "{}",
        '""',
        "true",
        "[[1]]",
        "[{}]",
        '["x"]',
        "{ a = 1 }",
        '"rest"',
        "1e999",
        "[1, [2]]",
    ]
    keys = [
        "parent",
        "rule",
        "local",
        "leak",
        "group",
        "n",
        "constants",
        "assume",
        "latex",
        "formula",
        "levels",
    ]
    for seed in rounds:
        rng, damaged = seeded("network", seed), list(pieces)
        place = rng.choice([k for k, piece in enumerate(pieces) if piece.strip() not in ("", "=", ",")])
        damaged[place] = rng.choice([*values, *keys, *rng.sample(pieces, 5)])
        lines = "".join(damaged if seed % 2 else pieces).splitlines()
        lines.insert(
            rng.randrange(len(lines)), "" if seed % 2 else f"{rng.choice(keys)} = {rng.choice(values)}"
        )
        assert run("query", saved(tmp_path, "\n".join(lines)), "Fever", "--given", "Ill").exit_code in (0, 2)
