"""Properties, comparisons and plots, against the brute-force enumerator."""

import csv
import io
import itertools
import json
import operator
import re
from fractions import Fraction

import pytest
from manual import EXAMPLES, needs_module, refusal, run
from reference import CALCULI, TNORMS, brute_force, random_gate, random_values, seeded, tnorms_of

import symgates as sg
from symgates.check import prover
from symgates.decide.procedure import UNDECIDED, Decision

CLAIMS_OF_SLIDE_11 = ("no gain in certainty", "no gain in plausibility")


def verdicts(name, n=2, **options):
    return sg.gate(name, n, **options).properties().verdicts


@pytest.mark.parametrize("n", [2, 3, 5])
def test_slide_11(n):
    assert {verdicts("uncertain-or", n, calculus="max-min")[claim] for claim in CLAIMS_OF_SLIDE_11} == {
        "proved"
    }
    assert {verdicts("noisy-or", n)[claim] for claim in CLAIMS_OF_SLIDE_11} == {"refuted"}


def test_the_second_claim_is_about_weak_causes():
    """With rows (κ, 1) one cause makes this effect fully plausible, and only weak ones show a gain."""
    local = {0: [1, 0], 1: ["κ_i", 1]}
    formula = {
        0: "P(ζ1 == 0) * P(ζ2 == 0)",
        1: "min(1, P(ζ1 == 1) + P(ζ2 == 1))",
    }
    finding = sg.Gate(calculus="max-min", formula=formula, local=local).properties()[
        "no gain in plausibility"
    ]
    assert (finding.verdict, list(finding.witness.values)) == ("refuted", ["λ1", "λ2"])
    assert sg.gate(EXAMPLES / "marseille.toml").properties()["no gain in plausibility"].verdict == "refuted"


@pytest.mark.parametrize(
    ("name", "options", "property", "verdict"),
    [
        ("noisy-or", {}, "reinforcing", "proved"),
        ("noisy-xor", {}, "reinforcing", "refuted"),
        ("uncertain-and", {}, "reinforcing", "proved"),
        ("uncertain-or", {}, "reinforcing", "refuted"),
        ("uncertain-or", {"calculus": "max-min"}, "reinforcing", "refuted"),
        ("uncertain-or", {"calculus": "max-product"}, "reinforcing", "proved"),
        ("noisy-xor", {}, "monotone in X1", "refuted"),
        ("noisy-xor", {"assume": "p2 <= 0.5"}, "monotone in X1", "proved"),
        ("noisy-xor", {"assume": "p2 <= 0.5"}, "monotone in X2", "refuted"),
        ("uncertain-max", {}, "monotone in X1", "refuted"),
        ("uncertain-max", {"assume": "κ02_i <= κ01_i"}, "monotone in X1", "proved"),
        ("leaky-noisy-max", {}, "symmetric", "proved"),
        ("noisy-or", {"set": {"q_i": "q"}}, "symmetric", "proved"),
        ("noisy-or", {"set": {"q1": 0.3}}, "symmetric", "refuted"),
        ("uncertain-and", {"assume": "κ1 < κ2"}, "symmetric", "proved"),
    ],
)
def test_known_properties(name, options, property, verdict):
    assert verdicts(name, **options)[property] == verdict


def test_an_order_between_parameters_hides_no_asymmetry():
    local = {0: [1, 0], 1: ["κ_i", 1]}
    gate = sg.Gate(calculus="max-min", combine="ζ1 and not ζ2", local=local, assume=["κ1 < κ2"])
    assert gate.properties()["symmetric"].verdict == "refuted"


def tables(keys, values, times):
    states = itertools.product(*(range(len(parent["local"])) for parent in keys["parent"]))
    return dict(zip(states, brute_force(keys, values, times), strict=True))


def is_monotone(table, parent, plus):
    pairs = [(table[x], table[(*x[:parent], x[parent] - 1, *x[parent + 1 :])]) for x in table if x[parent]]
    return all(
        plus(high[:y]) <= plus(low[:y]) and plus(high[y:]) >= plus(low[y:])
        for high, low in pairs
        for y in range(1, len(high))
    )


def is_decreasing(table, parent, plus):
    top = max(x[parent] for x in table)
    return is_monotone(
        {(*x[:parent], top - x[parent], *x[parent + 1 :]): table[x] for x in table}, parent, plus
    )


def agreeing_values(rng, keys, witness):
    """A witness gives values to every parameter that assumptions tie together, so the rest are free."""
    return random_values(rng, keys) | witness.values


@pytest.mark.filterwarnings("ignore::symgates.GateWarning")
@pytest.mark.parametrize("calculus", CALCULI)
def test_monotonicity_agrees_with_enumeration(calculus):
    plus, seen = sum if calculus == "sum-product" else max, set()
    for seed in range(8):
        rng = seeded("behaviour", calculus, seed)
        keys = random_gate(rng, calculus, 2)
        found = sg.Gate(**keys).properties()
        assert found["normalised"].verdict == "proved"
        for parent in range(len(keys["parent"])):
            finding = found[f"monotone in X{parent + 1}"]
            seen.add(finding.verdict)
            if witness := finding.witness:
                times = TNORMS[witness.tnorm] if witness.tnorm else tnorms_of(calculus)[0]
                assert not is_monotone(tables(keys, agreeing_values(rng, keys, witness), times), parent, plus)
            else:
                for times in tnorms_of(calculus) * 3:
                    assert is_monotone(tables(keys, random_values(rng, keys), times), parent, plus)
    assert seen == {"proved", "refuted"}


@pytest.mark.filterwarnings("ignore::symgates.GateWarning")
@pytest.mark.parametrize("calculus", CALCULI)
def test_decreasing_agrees_with_enumeration(calculus):
    plus, seen = sum if calculus == "sum-product" else max, set()
    for seed in range(12):
        rng = seeded("decreasing", calculus, seed)
        combine = rng.choice(["ζ1 and not ζ2", "1 - max(ζ)", "ζ1 != ζ2", "1 + ζ1 - ζ2", "ζ1"])
        locals = [{0: rng.choice([[1, 0], [1, 0], ["rest", f"b{k}"]]), 1: [f"a{k}", "rest"]} for k in (1, 2)]
        keys = {"calculus": calculus, "combine": combine, "parent": [{"local": local} for local in locals]}
        keys["output"] = {"states": [0, 1, 2]}
        found = sg.Gate(**keys).properties().verdicts
        samples = [tables(keys, random_values(rng, keys), times) for times in tnorms_of(calculus) * 40]
        for parent in range(2):
            falls = all(is_decreasing(table, parent, plus) for table in samples)
            falls &= not all(is_monotone(table, parent, plus) for table in samples)
            assert found.get(f"decreasing in X{parent + 1}") == ("proved" if falls else None)
            seen.add(falls)
    assert seen == {True, False}


def test_a_preventive_cause_is_decreasing_in_every_format():
    found = sg.gate("noisy-and-not").properties()
    for format in ("text", "markdown", "latex"):
        (line,) = [
            line for line in found.render(format).splitlines() if re.search("(ing|ne) in .*prev", line)
        ]
        assert "decreasing" in line and "proved" in line
    records = {record["name"]: record for record in json.loads(found.render("json"))["properties"]}
    assert records["decreasing in preventive1"]["verdict"] == "proved"
    assert records["monotone in preventive1"]["verdict"] == "refuted"
    assert list(records["decreasing in preventive1"]) == ["name", "verdict", "claim", "note", "witness"]


@pytest.mark.filterwarnings("ignore::symgates.GateWarning")
@pytest.mark.parametrize("calculi", list(itertools.combinations(CALCULI[1:], 2)), ids="/".join)
def test_comparisons_agree_with_enumeration(calculi):
    holds = {"=": operator.eq, "<=": operator.le, ">=": operator.ge, "incomparable": lambda a, b: True}
    for seed in range(4):
        rng = seeded("compare", calculi, seed)
        keys = random_gate(rng, calculi[0], 2)
        cells = sg.compare(sg.Gate(**keys), calculus=calculi).cells

        def entries(values, times, keys=keys):
            return [[cell for row in brute_force(keys, values, product) for cell in row] for product in times]

        for times in itertools.product(*map(tnorms_of, calculi)):
            for cell, a, b in zip(cells, *entries(random_values(rng, keys), times), strict=True):
                assert holds[cell.relation](a, b)
        for place, cell in enumerate(cells):
            for witness, sign in ((cell.standing.less, operator.lt), (cell.standing.greater, operator.gt)):
                if witness:
                    times = [
                        TNORMS[witness.tnorm if calculus == "max-tnorm" else calculus[4:]]
                        for calculus in calculi
                    ]
                    first, second = entries(agreeing_values(rng, keys, witness), times)
                    assert sign(first[place], second[place])


@pytest.mark.parametrize(
    ("calculus", "relation"),
    [("max-min", "<="), ("max-product", "="), ("max-lukasiewicz", ">="), ("max-tnorm", "incomparable")],
)
def test_a_noisy_gate_against_its_twin(calculus, relation):
    comparison = sg.compare("noisy-or", "uncertain-or", calculus=["sum-product", calculus])
    assert comparison.relation(y=0, given=(1, 1)) == relation
    assert comparison.relation(y=1, given=(1, 1)) == "<="
    assert "reading κ1 as q1, κ2 as q2" in str(comparison)


def test_two_parametrisations_of_one_gate_are_equal():
    assert {cell.relation for cell in sg.compare("noisy-or-compound", "leaky-noisy-or").cells} == {"="}


def test_settings_and_assumptions_go_to_the_gates_that_they_concern():
    def relation(**options):
        return sg.compare("noisy-or", "uncertain-or", **options).relation(y=0, given=(0, 1))

    assert relation() == "="
    assert relation(match=False) == "incomparable"
    assert relation(assume="q_i <= κ_i") == "<="
    assert relation(set={"q_i": 0.4, "κ_i": 0.3}) == ">="
    assert relation(set={"κ_i": "q_i/2"}) == ">="


def test_comparison_as_json():
    data = json.loads(run("compare noisy-or uncertain-or --format json").stdout)
    cell = next(cell for cell in data["cells"] if cell["relation"] == "incomparable")
    assert (cell["given"], cell["y"], cell["first"], cell["second"]) == (["1", "1"], "0", "q1*q2", "κ1*κ2")
    assert cell["by_tnorm"] == {"min": "<=", "product": "=", "lukasiewicz": ">="}
    assert Fraction(cell["less"]["left"]) < Fraction(cell["less"]["right"])


@pytest.mark.parametrize("command", ["properties noisy-or", "compare noisy-or leaky-noisy-or"])
def test_an_open_claim_is_never_reported_as_settled(command, monkeypatch):
    assert run(command).exit_code == 0
    monkeypatch.setattr(prover, "decide", lambda *_: Decision(UNDECIDED))
    result = run(command)
    assert (result.exit_code, "undecided" in result.stdout, "refuted" in result.stdout) == (3, True, False)


def test_plot_against_the_number_of_causes():
    text = run("plot noisy-or uncertain-or -n 3 --set q_i=0.6 --set κ_i=0.6 --format csv").stdout
    columns = list(zip(*list(csv.reader(io.StringIO(text)))[1:], strict=True))
    assert [list(map(float, column)) for column in columns] == [
        [0, 1, 2, 3],
        [1, 0.6, 0.36, 0.216],
        [1, 0.6, 0.6, 0.6],
        [1, 0.6, 0.36, 0.216],
        [1, 0.6, 0.2, 0],
    ]


def test_plot_against_a_parameter_leaves_out_what_the_assumptions_forbid():
    (curve,) = sg.plot("noisy-max", against="q12_1", y=2, given=(2, 0), set={"q02_i": 0.25}).curves
    assert all(value == (1 - x - Fraction(1, 4) if x <= 0.75 else None) for x, value in curve.points)
    assert len(curve.points) == 101


def test_plot_says_which_parameters_it_chose():
    assert "taken as 0.5: l, q2" in run("plot leaky-noisy-or --against q1").stdout


@pytest.mark.parametrize(("extension", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF"), ("svg", b"<?xml")])
def test_images(extension, start, tmp_path):
    needs_module("matplotlib")
    assert run("plot", "noisy-or", "-o", tmp_path / f"a.{extension}").exit_code == 0
    assert (tmp_path / f"a.{extension}").read_bytes().startswith(start)


def test_the_figure_has_the_curves_and_keeps_names_as_text():
    needs_module("matplotlib")
    gate = sg.Gate(name=r"_$\oops$", calculus="max-min", combine="any(ζ)", local={0: [1, 0], 1: [0.7, 1]})
    plot = sg.plot(gate, calculus=["max-min", "max-product"])
    figure = plot.figure()
    assert [list(line.get_ydata()) for line in figure.axes[0].lines] == [[1, 0.7, 0.7], [1, 0.7, 0.49]]
    assert figure.legends[0].texts[0].get_text() == r"_$\oops$ (max-min)"
    assert plot.image("svg") == plot.image("svg")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("properties noisy-or -n 13", "limit is 4,096 rows"),
        ("properties noisy-or --timeout 0", "above 0"),
        ("compare noisy-or", "two gates, or one gate"),
        ("compare noisy-or noisy-max", "differ in shape"),
        ("compare noisy-or uncertain-or --set k1=0.5", 'unknown parameter or constant "k1"'),
        ("compare noisy-or uncertain-or --assume q1<z", 'unknown parameter "z"'),
        ("compare noisy-or uncertain-or --assume q1<κ1 --assume κ1<q1", "no values"),
        ("compare noisy-or noisy-and --tnorm min", "max-tnorm"),
        ("plot noisy-or --against qq1", 'Did you mean "q1"'),
        ("plot noisy-or uncertain-or --against q_i", "one of its own: κ1, κ2"),
        ("plot noisy-max --levels 4", "Give them values"),
        ("plot noisy-or --format png", "needs a file"),
        ("plot noisy-or -o plot.docx", "saved as .png"),
    ],
)
def test_bad_input(command, message):
    assert message in refusal(command)


def test_parents_meet_by_name():
    def gate(*names):
        parents = [{"name": name, "local": {0: [1, 0], 1: [f"q_{name}", "rest"]}} for name in names]
        return sg.Gate(calculus="sum-product", combine="any(ζ)", parent=parents)

    assert {cell.relation for cell in sg.compare(gate("Flu", "Cold"), gate("Cold", "Flu")).cells} == {"="}
    assert "Grippe as Flu" in str(sg.compare(gate("Flu", "Cold"), gate("Grippe", "Cold")))
    with pytest.raises(sg.InputError, match="same names"):
        sg.compare(gate("Flu", "Cold"), gate("Cold", "Malaria"))


@pytest.mark.parametrize(
    ("states", "verdict"),
    [
        (["low", "medium", "high"], "refuted"),
        (["high", "medium", "low"], "undecided"),  # words speak against an order, and supply none
        (["medium", "high", "low"], "undecided"),  # read backwards, the rows would rise
    ],
)
def test_monotonicity_follows_the_meaning_of_the_states(tmp_path, states, verdict):
    path = tmp_path / "peak.toml"
    path.write_text(
        f'calculus = "sum-product"\ncombine = "any(zeta)"\n[[parent]]\nname = "A"\nstates = {json.dumps(states)}\n'
        "local = { low = [1, 0], medium = [0.2, 0.8], high = [0.5, 0.5] }\n"
    )
    assert sg.gate(path).properties().verdicts["monotone in A"] == verdict


def test_nothing_is_refuted_under_a_t_norm_that_the_assumptions_exclude():
    text = str(sg.gate("uncertain-or", assume=["κ1*κ2 < κ1", "κ1*κ2 < κ2"]).properties())
    assert "under min" not in text
