"""Sensitivities, ranges and varied entries, against enumeration of the joint and against published figures."""

import csv
import json
import math
import pickle
import re
from contextlib import contextmanager
from fractions import Fraction
from importlib.util import find_spec
from pathlib import Path

import pytest
import reference
import sympy
from manual import EXAMPLES, needs_module, quoted, refusal, run
from random_networks import expected, joint_of, random_network, random_question, values_of
from reference import seeded
from typeset import paper, typeset

import symgates as sg
from symgates.networks import domains, inference, variation

pytestmark = pytest.mark.filterwarnings("ignore::symgates.GateWarning")

ASIA = EXAMPLES / "asia.bif"
STEP = Fraction(1, 10**40)
NEAR = Fraction(1, 10**9)


class Case:
    """A random network at random values, with a proposition whose weight is found by enumeration."""

    def __init__(self, calculus, seed, tnorm=None):
        self.rng = rng = seeded("sensitivity", calculus, seed)
        self.calculus = calculus
        self.times = reference.TNORMS[tnorm] if tnorm else reference.tnorms_of(calculus)[0]
        self.keys, names, self.rows = random_network(rng, calculus, symbolic=True)
        top = 5 if calculus == "sum-product" else 10
        self.values = {name: Fraction(rng.randint(0, top), 10) for name in names}
        self.keys |= {"tnorm": tnorm} if tnorm else {}
        known = sg.Network(**self.keys).parameters
        self.network = sg.Network(**self.keys, set={name: self.values[name] for name in known})
        asked, self.given, events, self.holds = random_question(rng, self.keys)
        self.asked = [f"{text} == 0" if text in self.keys["node"] else text for text in asked]
        self.event, self.joint = events[0], bool(tnorm) or calculus == "max-lukasiewicz" or rng.random() < 0.2

    def answer(self, values=None):
        worlds = joint_of(self.keys, self.rows, values or self.values, self.times)
        if not any(self.holds(world) for world, _ in worlds):  # the evidence contradicts itself
            return None
        found = expected(worlds, [self.event], self.holds, self.calculus, self.joint or not self.given)
        return found and found[0]

    def row(self, found):
        """The list in the keys that holds an entry."""
        node = self.keys["node"][found.node]
        given = [int(found.given[parent]) for parent in node["parents"] if parent in found.given]
        if "table" in node:
            sizes = [len(self.keys["node"][parent]["states"]) for parent in node["parents"]]
            return node["table"][sum(x * math.prod(sizes[k + 1 :]) for k, x in enumerate(given))]
        place = int(found.latent.lstrip("ζL") or 1) - 1
        if "rule" in node:
            return [own for own in node["rule"] if bool(own["when"]) != ("L" in found.latent)][place][
                "weights"
            ]
        return node["parent"][place]["local"][given[0]]

    @contextmanager
    def changed(self, found, value):
        row, state = self.row(found), int(found.state)
        typed, weights = list(row), reference.local_row(row, self.values, self.calculus, self.times)
        scale = (1 - value) / (1 - weights[state]) if self.calculus == "sum-product" else 1
        row[:] = [str(value if k == state else weight * scale) for k, weight in enumerate(weights)]
        yield
        row[:] = typed

    def at(self, found, value):
        if found.state is None:
            return self.answer(self.values | {found.name: value})
        with self.changed(found, value):
            return self.answer()

    def sample(self, result, count):
        found = list(result)
        return found[:count] + self.rng.sample(found[count:], min(count, len(found[count:])))


def test_derivatives_agree_with_exact_differences(monkeypatch, rounds=range(25)):
    nonzero = 0
    for seed in rounds:
        monkeypatch.setattr(domains, "_LARGE", seed % 2 * 2048)
        case = Case("sum-product", seed)
        if (value := case.answer()) is None:
            with pytest.raises(sg.InputError, match="impossible"):
                case.network.sensitivity(case.asked, case.given)
            continue
        exact, floats = (
            case.network.sensitivity(case.asked, case.given, joint=case.joint, exact=own)
            for own in (True, False)
        )
        assert exact.value == value
        sizes = [abs(own.derivative) for own in floats if own.derivative is not None]
        assert sizes == sorted(sizes, reverse=True) and len(list(floats)) == len(floats)
        for found in case.sample(exact, 4):
            if found.derivative is None:
                assert found.value == 1 and "undefined" in found.note
                continue
            assert abs((case.at(found, found.value + STEP) - value) / STEP - found.derivative) < 1e-25, (
                seed,
                found,
            )
            assert floats[found.name].derivative == pytest.approx(found.derivative, rel=1e-9, abs=0)
            nonzero += found.derivative != 0
    assert nonzero > 30


@pytest.mark.parametrize(
    ("calculus", "tnorm"),
    [
        ("max-min", None),
        ("max-product", None),
        ("max-lukasiewicz", None),
        ("max-tnorm", "hamacher"),
        ("max-tnorm", "drastic"),
    ],
)
def test_ranges_agree_with_enumeration(calculus, tnorm, rounds=range(10)):
    bounded = 0
    for seed in rounds:
        case = Case(calculus, seed, tnorm)
        if (value := case.answer()) is None:
            continue
        result = case.network.sensitivity(case.asked, case.given, joint=case.joint, exact=True)
        assert result.value == value
        for found in case.sample(result, 2):
            if "only 1" in found.note:
                assert (
                    found.range == (1, 1)
                    and reference.local_row(case.row(found), case.values, calculus, case.times).count(1) == 1
                )
                continue
            low, high = map(Fraction, found.range)
            inside = [low + NEAR, (low + high) / 2, high - NEAR] if low < high else []
            assert all(case.at(found, point) == value for point in inside), (seed, found)
            for end, is_closed, beyond in zip(
                found.range, found.closed, (low - NEAR, high + NEAR), strict=True
            ):
                if isinstance(end, Fraction):
                    assert (case.at(found, end) == value) == is_closed, (seed, found)
                if is_closed and 0 < beyond < 1:
                    assert case.at(found, beyond) != value, (seed, found)
                    bounded += 1
            if found.derivative is not None:
                step = -STEP if found.value == 1 else STEP
                assert abs((case.at(found, found.value + step) - value) / step - found.derivative) < 1e-25
    assert bounded or tnorm


@pytest.mark.parametrize("calculus", ["sum-product", "max-product", "max-min"])
def test_varied_entries_agree_with_enumeration(calculus, monkeypatch, rounds=range(15)):
    for seed in rounds:
        monkeypatch.setattr(inference, "_SMALL_TABLE", seed % 2 * 64)
        case = Case(calculus, seed)
        case.joint |= calculus == "max-min"
        if case.answer() is None:
            continue
        entries = [own for own in case.network.sensitivity(case.asked) if own.state and not own.note]
        first, second = case.rng.choice(entries[:6]), case.rng.choice(entries)
        if case.row(first) is case.row(second):
            continue
        point = {"t": Fraction(3, 7), "u": Fraction(2, 9)}
        vary = [f"t={first.name}", f"{'u' if seed % 3 else 't'}={second.name}"]
        with case.changed(first, point["t"]), case.changed(second, point[vary[1][0]]):
            due = case.answer()
        for exact in (True, False):
            answer = case.network.query(case.asked, case.given, joint=case.joint, exact=exact, vary=vary)
            assert abs(values_of(answer, point, case.times)[0] - due) <= (0 if exact else 1e-9), (seed, vary)


def test_the_published_figures():
    asia = sg.network(ASIA)
    assert (
        str(asia.query("xray=yes", vary={"θ": "P(lung=yes | smoke=yes)"}))
        == "P(xray=yes) = 0.06427364 + 0.460164*θ"
    )
    assert asia.sensitivity("xray=yes")["P(lung=yes | smoke=yes)"].derivative == 0.460164
    events = {name: {"states": ["no", "yes"], "table": ["rest", name.lower()]} for name in "ABCD"}
    tree = sg.Network(calculus="sum-product", node=events, set={"a": 0.4, "b": 0.6, "c": 0.5, "d": 0.7})
    result = tree.sensitivity("(A or B) and (C or D)")
    assert [result.value, *(result[name].derivative for name in "abcd")] == [0.646, 0.34, 0.51, 0.228, 0.38]


def test_the_published_figures_for_alarm():
    needs_module("pgmpy")
    alarm = sg.network(Path(find_spec("pgmpy").origin).parent / "utils" / "example_models" / "alarm.bif.gz")
    name = "P(VENTALV=ZERO | INTUBATION=NORMAL, VENTLUNG=ZERO)"
    result, formula = alarm.sensitivity("BP=LOW"), alarm.query("BP=LOW", vary={"t": name}).value
    assert result.value == pytest.approx(0.3899930877, abs=1e-9)
    assert [result[name].derivative, formula.diff("t")] == pytest.approx([-0.00496324578] * 2, abs=1e-11)


def star(n, gate, calculus="sum-product", **settings):
    nodes = {f"X{k}": {"states": [0, 1], "table": ["rest", "a"]} for k in range(1, n + 1)}
    nodes["Y"] = {"gate": gate, "parents": list(nodes), "set": settings}
    return {"calculus": calculus, "node": nodes}


@pytest.mark.parametrize("prior", [0.01, 0.99])
def test_a_wide_gate_stays_factored_and_does_not_underflow(prior):
    n, q = 400, 0.1
    network = sg.Network(**star(n, "noisy-or", q_i=q), set={"a": prior})
    result, stays = network.sensitivity("X1=1", "Y=0"), 1 - prior + prior * q
    assert result["a"].derivative == pytest.approx(q / stays**2)
    assert result["q1"].derivative == pytest.approx(prior * (1 - prior) / stays**2)
    assert result["q2"].derivative == 0
    first = network.sensitivity("Y=0").render(bare=True).splitlines()[3].split()
    assert abs(sympy.Float(first[2]) / (n * (q - 1) * sympy.Float(stays) ** (n - 1)) - 1) < 1e-5


@pytest.mark.parametrize("few_rows", [0, 256])
def test_entries_of_a_gate_vary_with_or_without_its_table(few_rows, monkeypatch):
    monkeypatch.setattr(variation, "FEW_ROWS", few_rows)
    network = sg.Network(**star(3, "noisy-or", q_i=0.5))
    vary = {"t": "P(Y=1 | X1=1, X2=0, X3=1)", "u": "P(Y=0 | X3=0, X2=1, X1=1)"}
    a, t, u = sympy.symbols("a t u")
    due = 1 - (1 - a / 2) ** 3 + a**2 * (1 - a) * (t - u - sympy.Rational(1, 2))
    assert sympy.expand(network.query("Y=1", vary=vary).value - due) == 0
    numeric = sg.Network(**star(3, "noisy-or", q_i=0.5), set={"a": 0.2})
    assert sympy.expand(numeric.query("Y=1", vary=vary).value - due.subs(a, sympy.Rational(1, 5))) == 0


def test_rows_are_scaled_in_proportion_or_the_answer_says_why_not():
    nodes = {
        name: {"states": list("abc"), "table": row}
        for name, row in [("A", [0.5, 0.4, 0.1]), ("B", [1, 0, 0])]
    }
    network = sg.Network(calculus="sum-product", node=nodes)
    assert str(network.query("A=c", vary="t=P(A=a)")) == "P(A=c) = 0.2 - 0.2*t"
    assert (
        str(network.query("A=c", vary=["t=P(A=a)", "u=P(A=b)"]))
        == "P(A=c) = 1 - t - u\n\nassuming t + u <= 1"
    )
    assert str(network.query("B=a", "A=a", vary="t=P(A=b)")) == "P(B=a | A=a) = 1"
    answer = network.query("B=c", vary="t=P(B=a)")
    assert answer.value == (1 - sympy.Symbol("t")) / 2
    assert all("undefined" in answer.render(format) for format in answer.formats)


def test_a_joint_table_is_one_row():
    dentist = sg.network("dentist")
    found = dentist.sensitivity("cavity", "toothache", exact=True)[0]
    formula = dentist.query("Cavity=true", "toothache", vary={"t": found.name}, exact=True).value
    assert formula.diff("t").subs("t", found.value) == found.derivative != 0
    assert formula.subs("t", found.value) == Fraction(3, 5)


GATES = [
    ("noisy-average", "sum-product"),
    ("noisy-or-compound", "sum-product"),
    ("uncertain-max-threshold", "max-min"),
    ("uncertain-or", "max-product"),
]


@pytest.mark.parametrize(("gate", "calculus"), GATES)
def test_parameters_of_any_gate_agree_with_queries(gate, calculus):
    model, rng = sg.gate(gate, calculus=calculus), seeded(gate)
    values = {
        name: Fraction(rng.randint(10, 30), 100 * (4 if name == "l" else 1)) for name in model.parameters
    }
    size, y = model.parents[0].size, model.output.states[0 if calculus == "sum-product" else -1]

    def network(values):
        nodes = {name: {"states": list(range(size)), "table": ["rest", *[0.4] * (size - 1)]} for name in "AB"}
        return sg.Network(
            calculus=calculus, node=nodes | {"Y": {"gate": gate, "parents": ["A", "B"], "set": values}}
        )

    def answer(name, value):
        return network(values | {name: value}).query("A=0", {"Y": y}, exact=True).value

    result = network(values).sensitivity("A=0", {"Y": y}, exact=True)
    for name, value in values.items():
        found = result[name]
        assert (
            abs((answer(name, value + STEP) - result.value) / STEP - (found.derivative or 0)) < 1e-25
            or found.note
        )
        for end, is_closed in zip(found.range or (), found.closed or (), strict=True):
            assert (answer(name, end) == result.value) == is_closed


def test_parameters_are_followed_through_set():
    keys = star(2, "noisy-or", q_i="1 - p_i", p_i=0.5)
    keys["node"]["Z"] = {"gate": "noisy-or", "parents": ["Y"], "set": {"q1": "1 - p1", "p1": 0.25}}
    keys["node"]["W"] = {"states": [0, 1], "table": ["c", "d"]}
    network = sg.Network(**keys, assume="c + d == 1", set={"a": "b/2", "b": 0.4, "c": 0.3, "d": 0.7})
    found = {own.name: own.derivative for own in network.sensitivity("Z=1") if own.state is None}
    assert found == {"b": 0.1125, "Y.p1": 0.045, "p2": 0.045, "Z.p1": 0.19, "c": None, "d": None}


@pytest.mark.parametrize("prior", ["0.3000000000000000000000000000000000000007", "1/3"])
def test_ranges_are_exact_in_long_decimals_and_in_fractions(prior):
    nodes = {
        "A": {"states": [0, 1], "table": [1, prior]},
        "B": {"states": [0, 1], "parents": ["A"], "table": [[1, "0.1"], ["0.5", 1]]},
    }
    result = sg.Network(calculus="max-product", node=nodes).sensitivity("A=0", "B=1", exact=True)
    assert result.value == Fraction("0.1") / Fraction(prior)
    result = sg.Network(calculus="max-product", node=nodes).sensitivity("B=1", exact=True)
    assert [found.range for found in result if found.value == Fraction("0.1")] == [(0, Fraction(prior))]


def test_a_shared_degree_has_an_irrational_range():
    keys = star(2, "uncertain-or", "max-product", κ_i=0.5)
    result = sg.Network(**keys, set={"a": 0.1}).sensitivity("X1 and X2 or not Y", "Y or X1", joint=True)
    assert result.value == 0.05
    keys["node"]["B"] = {"states": [0, 1], "table": [1, 0.5]}
    found = sg.Network(**keys, set={"a": 0.1}).sensitivity("X1 and X2 or B")["a"]
    assert found.range == pytest.approx((0, 0.5**0.5))


@pytest.mark.parametrize("options", ["", "--exact --all", "--top 3"])
def test_every_format_has_the_same_leader(options, tmp_path):
    line = f"sensitivity {quoted(ASIA)} lung=yes --given xray=yes {options}"
    data = json.loads(run(f"{line} --format json").stdout)
    first = data["sensitivities"][0]
    assert (first["node"], first["state"], first["given"]) == ("xray", "yes", {"either": "no"})
    assert len(data["sensitivities"]) == 36
    assert list(csv.reader(run(f"{line} --format csv").stdout.splitlines()))[1][0] == first["name"]
    assert run(line).stdout.splitlines()[3].startswith(first["name"])
    assert re.search(r"\| P\(xray=yes \\\| either=no\) \| 0.05 \|", run(f"{line} --format markdown").stdout)
    assert "Sensitivity of" in "".join(typeset(paper(run(f"{line} --format latex").stdout), tmp_path, 1))


def test_the_bars_of_the_tornado_end_at_real_answers(tmp_path):
    needs_module("matplotlib")
    result = pickle.loads(pickle.dumps(sg.network("burglary").sensitivity("Burglary", "JohnCalls", top=3)))
    axes = result.figure().axes[0]
    assert axes.get_yticklabels()[0].get_text() == "b"
    ends = [bars[0].get_x() + bars[0].get_width() for bars in axes.containers]
    due = [sg.network("burglary", set={"b": b}).query("Burglary=yes", "JohnCalls").value for b in (0, 0.101)]
    assert ends == pytest.approx(due)
    result.save(tmp_path / "tornado.svg")
    assert "<svg" in (tmp_path / "tornado.svg").read_text()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("sensitivity clinic.toml Flu", "give c, f, p1, p2 numbers with --set"),
        ("sensitivity level Change", "Say which"),
        ("sensitivity asia.bif lung --top 0", "top: a whole number from 1 up"),
        ("sensitivity asia.bif lung --given either=no,tub=yes", "is impossible"),
        ("query asia.bif lung --given either=no,tub=yes --vary t=P(smoke)", "is impossible"),
        ("query asia.bif xray --vary 'P(smoke=yes)'", "write a symbol and the entry"),
        ("query asia.bif xray --vary 't=P(lung=yes)'", "takes one state for each of smoke"),
        ("query asia.bif xray --vary 't=P(lung=yes | smoke or asia)'", "allows several states"),
        ("query asia.bif xray --vary t=P(smoke=yes) --vary u=P(smoke=no)", "Vary one entry less"),
        ("query asia.bif xray --vary t=P(smoke=yes) --vary u=P(smoke=yes)", "is t already"),
        ("query asia.bif xray --vary t=P(smoke.ζ1=1)", "smoke is a table"),
        ("query clinic.toml Flu --vary f=P(Cold=yes)", "f is taken"),
        ("query clinic.toml Flu --vary t=P(Fever.ζ3=1)", "unknown latent variable of Fever"),
        ("query clinic.toml Flu --vary t=P(Cold=no) --calculus max-min", "needs a 1"),
    ],
)
def test_a_faulty_question_names_its_fault(line, message, monkeypatch):
    monkeypatch.chdir(EXAMPLES)
    assert message in refusal(line)
