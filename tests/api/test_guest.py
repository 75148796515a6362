"""symgates in a process that is not its own: threads, memory, settings, pickling and equality."""

import decimal
import gc
import inspect
import pickle
import random
import re
import subprocess
import sys
import tomllib
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise

import pytest
from manual import EXAMPLES, ROOT, needs_module

import symgates as sg
from symgates.algebra import terms
from symgates.automaton.diagram import Node
from symgates.read.keys import GATE_KEYS
from symgates.read.network import NETWORK_KEYS

KEYS = {"calculus": "sum-product", "combine": "any(ζ)", "local": {0: [1, 0], 1: ["q_i", "rest"]}}
RAIN = {"states": ["no", "yes"], "table": ["rest", "r"]}
WET = {"states": ["no", "yes"], "gate": "leaky-noisy-or", "parents": ["Rain"]}
SLIP = r"""\begin{tabular}{ccc}
$X_1$ & $X_2$ & $\pi(\neg y \mid x)$ \\
1 & 1 & $\min(\kappa_1, \kappa_2)$ \\
\end{tabular}"""


def calls():
    """Every public call by name, on gates and networks that the calls share."""
    noisy = sg.gate("noisy-or-compound", 3)
    uncertain, graded = sg.gate("uncertain-or"), sg.gate("uncertain-max", 4, assume="κ01_i + κ02_i <= 1")
    rain, burglary = (
        sg.Network(calculus="sum-product", node={"Rain": RAIN, "Wet": WET}),
        sg.network("burglary"),
    )
    large = sg.gate("noisy-k-of-n", 12)
    return {
        "gate": lambda: sg.gate("noisy-or-compound", 4, set={"l": 0.1}),
        "t-norm": lambda: sg.gate("uncertain-or", tnorm="a*b/(2 - a - b + a*b)").table(),
        "network": lambda: sg.network("wumpus"),
        "show": noisy.show,
        "table": graded.table,
        "derive": partial(large.derive, 1, [1] * 12),
        "entry": partial(uncertain.entry, 0, (1, 1)),
        "steps": partial(noisy.steps, 1, (1, 1, 1)),
        "formula": uncertain.formula,
        "convert": partial(sg.convert, "noisy-or", "noisy-or-link"),
        "check": partial(uncertain.check, SLIP),
        "prove": partial(sg.prove, "max(a*a, a*b, b*b) == max(a*a, b*b)", "max-tnorm"),
        "prove by solver": partial(sg.prove, "4*a*b <= (a + b)**2"),
        "verify": partial(sg.verify, "topp-burglary"),
        "properties": uncertain.properties,
        "compare": partial(sg.compare, uncertain, calculus=["max-product", "max-min"]),
        "plot": partial(sg.plot, uncertain, against="κ1"),
        "code": partial(graded.code, "numpy"),
        "evaluate": partial(large.evaluate, {"p_i": 0.25}),
        "draw": noisy.draw,
        "query": partial(rain.query, "Rain", given="Wet=yes"),
        "query in numbers": partial(burglary.query, "Burglary", given="JohnCalls or MaryCalls"),
        "structure": burglary.structure,
        "blanket": partial(burglary.blanket, "Alarm"),
        "independent": partial(burglary.independent, "Burglary", "Earthquake"),
        "reordered": partial(burglary.reordered, list(burglary.variables)[::-1]),
        "exported": partial(burglary.exported, "xdsl"),
    }


def shown(result):
    return [result.render(format) for format in result.formats] if hasattr(result, "render") else str(result)


def in_fresh_process(script, data=b""):
    opening = f"import sys; sys.path[:0] = {[str(ROOT / 'tests'), str(ROOT / 'tests/api')]}\n"
    done = subprocess.run([sys.executable, "-c", opening + script], input=data, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def test_threads_share_gates_and_networks():
    """Each call is made by several threads at once, while its memos are still empty."""
    due = {name: shown(call()) for name, call in calls().items()}
    shared, interval = calls(), sys.getswitchinterval()
    names = [name for name in shared for _ in range(4)] + random.Random(0).sample(list(shared), len(shared))
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(6) as pool:
            results = list(pool.map(lambda name: shown(shared[name]()), names))
    finally:
        sys.setswitchinterval(interval)
    assert [name for name, result in zip(names, results, strict=True) if result != due[name]] == []


@pytest.mark.parametrize("format", ["png", "pdf", "svg"])
def test_threads_draw_the_same_picture(format):
    needs_module("matplotlib")
    plot = sg.plot("uncertain-or", n=3)
    with ThreadPoolExecutor(3) as pool:
        (picture,) = set(pool.map(plot.image, [format] * 3))
    assert b"Type3" not in picture


@pytest.mark.parametrize("name", ["gate", "derive", "check", "prove by solver", "query", "evaluate", "code"])
def test_repeating_a_call_adds_no_memory(name):
    call = calls()[name]

    def held_after(count):
        for _ in range(count):
            str(call())
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    held_after(3)
    tracemalloc.start()
    try:
        sizes = [held_after(10) for _ in range(4)]
    finally:
        tracemalloc.stop()
    assert (
        min(after - before for before, after in pairwise(sizes)) < 10_000
    )  # Python's own caches fill by fits


def test_the_diagrams_of_dead_gates_do_not_pile_up(monkeypatch):
    def nodes_after(n, k):
        sg.gate("noisy-k-of-n", n=n, set={"k": k, "p_i": f"p{n}"}).derive(1, [1] * k + [0] * (n - k))
        gc.collect()
        return sum(type(own) is Node for own in gc.get_objects())

    before = nodes_after(3, 2)
    # There is room for all the terms of both gates, and for the nodes of the first.
    monkeypatch.setattr(terms, "_sweep_at", len(terms._interned) + 1200)
    first = nodes_after(60, 20) - before
    assert nodes_after(59, 20) - before < 1.5 * first


def test_nothing_outlives_its_gate():
    gate = sg.gate("noisy-or-compound", 6, set={"l": 0.1, "p_i": 0.5})
    symbolic = sg.gate("uncertain-max", 4)
    for own in (gate, symbolic):
        str(own.table()), own.formula(), own.code("c"), own.evaluate(dict.fromkeys(own.parameters, 0.5))
        own.check(own.table().render("csv")), own.steps(1, [1] * len(own.parents)), own.properties()
    models = [weakref.ref(gate.model), weakref.ref(symbolic.model)]
    del gate, symbolic, own
    gc.collect()
    assert [model() for model in models] == [None, None]


def test_no_setting_of_the_process_changes():
    needs_module("matplotlib")
    in_fresh_process("""
import decimal, gc, locale, logging, os, random, signal, warnings
import matplotlib.figure, numpy, sympy, z3

def settings():
    return (
        sys.getrecursionlimit(), sys.get_int_max_str_digits(), sys.stdout.errors, gc.isenabled(), gc.get_threshold(),
        list(warnings.filters), warnings.showwarning, numpy.geterr(), numpy.get_printoptions(), random.getstate(),
        numpy.random.get_state()[1].tolist(), repr(decimal.getcontext().copy()).partition("flags")[0],
        locale.setlocale(locale.LC_ALL), signal.getsignal(signal.SIGINT), dict(os.environ), os.getcwd(),
        list(logging.root.handlers), dict(dict.items(matplotlib.rcParams)), z3.get_param("timeout"), z3.z3._main_ctx,
    )

before = settings()
from test_guest import calls, shown
for call in calls().values():
    shown(call())
for format in ("png", "pdf", "svg"):
    calls()["plot"]().image(format)
assert settings() == before, [pair for pair in zip(before, settings()) if pair[0] != pair[1]]
""")


def test_the_decimal_context_of_the_host_has_no_say(tmp_path):
    (path := tmp_path / "net.bif").write_text("""network n {}
variable A { type discrete [ 3 ] { a, b, c }; }
variable B { type discrete [ 2 ] { no, yes }; }
probability ( A ) { table 0.333333, 0.333333, 0.333333; }
probability ( B | A ) { (a) 0.123456, 0.876544; (b) 0.7000000000000001, 0.3; (c) 0.654321, 0.345679; }""")

    def answers():
        network = sg.network(path)
        return shown(network.query("A", "B=yes")), shown(network.sensitivity("A=a", "B=yes"))

    due = answers()
    with decimal.localcontext(prec=3, rounding=decimal.ROUND_DOWN, traps=[decimal.FloatOperation]):
        assert answers() == due


def test_no_setting_changes_even_for_a_moment():
    """Another thread would see it. The command line has its process to itself."""
    setters = r"rc_context|rcParams\S* = |\w+_?warnings\(|simplefilter|setrecursionlimit|gc\.|set_param"
    paths = [path for path in (ROOT / "symgates").rglob("*.py") if path.parent.name != "cli"]
    assert [path.name for path in paths if re.search(rf"\b({setters})", path.read_text("utf-8"))] == []


def test_every_result_pickles_into_a_fresh_process():
    results = {name: call() for name, call in calls().items()}
    due = {name: shown(result) for name, result in results.items()}
    script = """
import pickle
from test_guest import calls, shown
results = pickle.load(sys.stdin.buffer)
for name in ("gate", "network", "reordered"):
    assert {results[name], calls()[name]()} == {results[name]}
assert shown(results["gate"].table()) == shown(calls()["gate"]().table())
pickle.dump({name: shown(result) for name, result in results.items()}, sys.stdout.buffer)
"""
    assert pickle.loads(in_fresh_process(script, pickle.dumps(results))) == due


def test_a_large_gate_pickles_after_use():
    gate = sg.gate("noisy-k-of-n", 2000)
    row = gate.evaluate({"p_i": 0.001}, [1] * 2000)
    twin = pickle.loads(pickle.dumps(gate))
    assert twin == gate and twin.evaluate({"p_i": 0.001}, [1] * 2000).tolist() == row.tolist()


@pytest.mark.parametrize("name", ["fever", "marseille"])
def test_one_definition_gives_one_gate(name, tmp_path):
    path = EXAMPLES / f"{name}.toml"
    gate = sg.gate(path)
    gate.show().save(tmp_path / "copy.toml")
    by_call = sg.Gate(**{"name": name} | tomllib.loads(path.read_text("utf-8")))
    twins = [sg.gate(path), sg.gate(gate), sg.gate(tmp_path / "copy.toml"), by_call]
    assert {gate, *twins, pickle.loads(pickle.dumps(gate))} == {gate}


def test_a_float_is_the_decimal_of_a_file(tmp_path):
    gate = sg.Gate(**KEYS, name="small", set={"q1": 1e-5, "q2": 1e-18})
    gate.show().save(tmp_path / "small.toml")
    assert sg.gate(tmp_path / "small.toml") == gate


def test_gates_that_differ_in_what_they_show_are_unequal():
    changes = [
        *(
            {},
            {"name": "other"},
            {"n": 3},
            {"combine": "all(ζ)"},
            {"calculus": "max-product"},
            {"output": "Z"},
        ),
        *({"assume": "q1 < q2"}, {"set": {"q1": 0.5}}, {"set": {"q1": 0.25}}, {"latex": {"q_i": r"\rho_i"}}),
        *({"calculus": "max-tnorm", "tnorm": tnorm} for tnorm in (None, "einstein", "hamacher")),
        {"local": {"no": [1, 0], "yes": ["q_i", "rest"]}},
        {"description": "an OR"},
    ]
    gates = [sg.Gate(**KEYS | change) for change in changes]
    assert [gates.index(gate) for gate in gates] == list(range(len(gates))) and gates[0] != "gate"


def test_networks_are_equal_just_when_they_show_the_same(tmp_path):
    def built(rain=None, wet=None, **keys):
        nodes = {"Rain": RAIN | (rain or {}), "Wet": WET | (wet or {})}
        return sg.Network(**{"calculus": "sum-product", "node": nodes} | keys)

    networks = [
        *(
            built(),
            built(name="other"),
            built(assume="r < l"),
            built(set={"r": 0.5}),
            built(latex={"r": r"\rho"}),
        ),
        *(
            built(calculus="max-product"),
            built({"table": ["r", "rest"]}),
            built({"states": ["false", "true"]}),
        ),
        *(built(wet={"gate": "noisy-or"}), built(wet={"gate": "noisy-and-inhibited"}), built(set={"l": 0.5})),
        *(
            built().reordered("Wet, Rain"),
            sg.network("dentist"),
            sg.network("dentist", calculus="sum-product"),
        ),
    ]
    assert [networks.index(network) for network in networks] == [*range(len(networks) - 1), len(networks) - 2]
    assert {built(), built(), pickle.loads(pickle.dumps(built()))} == {built()}
    (tmp_path / "network.toml").write_text(
        'calculus = "sum-product"\nnode.Rain = { states = ["no", "yes"], table = ["rest", "r"] }\n'
        'node.Wet = { states = ["no", "yes"], gate = "leaky-noisy-or", parents = ["Rain"] }\n'
    )
    assert sg.network(tmp_path / "network.toml") == built()


@pytest.mark.parametrize(("kind", "keys"), [(sg.Gate, GATE_KEYS), (sg.Network, NETWORK_KEYS)])
def test_a_constructor_names_each_key_of_its_file(kind, keys):
    assert set(inspect.signature(kind).parameters) == {*keys, "misspelt"}
    with pytest.raises(sg.InputError, match='Did you mean "assume"'):
        kind(calculus="sum-product", asume="a < b", **{"node": {}} if kind is sg.Network else {})


def test_public_calls_have_named_options_docstrings_and_types():
    functions = [getattr(sg, name) for name in sg.__all__ if inspect.isfunction(getattr(sg, name))]
    members = [
        member for kind in (sg.Gate, sg.Network) for name, member in vars(kind).items() if name[0] != "_"
    ]
    for function in [*functions, *(getattr(member, "fget", member) for member in members)]:
        assert function.__doc__, function
        assert not re.search(r"\*\*|\bAny\b", str(inspect.signature(function))), function
