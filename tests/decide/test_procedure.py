"""The decision procedure against exact evaluation by the reference, which shares no code with it."""

import itertools
import json
from fractions import Fraction

import pytest
import sympy
from manual import refusal, run
from reference import CALCULI, TNORMS, evaluate, seeded, tnorms_of

import symgates as sg

NAMES = "abcd"
GRID = [Fraction(k, 10) for k in (0, 3, 5, 8, 10)]
ASSUMPTIONS = ["a <= b", "b <= c", "d < a", "a + b <= 1", "c >= 0.5", "b <= 0.8", "a == d", "a*b <= c"]


def degree(rng, depth):
    """A tree whose value lies in [0, 1]."""
    if depth <= 0 or rng.random() < 0.1:
        return rng.choice([*NAMES * 4, "0.5", "0.8", "1", "0"])
    op = rng.choice(["*", "*", "*", "max", "max", "min", "not"])
    return (op, *(degree(rng, depth - 1) for _ in range(1 if op == "not" else 2)))


def text(tree):
    if isinstance(tree, str):
        return tree
    op, *args = tree[0], *map(text, tree[1:])
    forms = {"not": "(1 - {})", "*": "({}*{})", "-": "({} - {})", "cut": "max(0, {} + {} - 1)"}
    return forms.get(op, op + "({}, {})").format(*args)


def rewritten(rng, tree, calculus):
    """An equal tree, by a law of the calculus at each of some nodes."""
    other = degree(rng, 1)
    if isinstance(tree, str):
        laws = [
            ("max", tree, ("*", tree, other)),
            ("min", tree, ("max", other, tree)),
            ("not", ("not", tree)),
        ]
        return rng.choice([tree] * 6 + laws)
    op, *args = tree[0], *(rewritten(rng, branch, calculus) for branch in tree[1:])
    if op == "not":
        (a,) = args
        dual = {"max": "min", "min": "max"}.get(a[0])
        return (dual, ("not", a[1]), ("not", a[2])) if dual else (op, a)
    a, b = rng.sample(args, 2)
    laws = [(op, a, b)]
    if a[0] == op:
        laws.append((op, a[1], (op, a[2], b)))
    if a[0] in ("max", "min") and a[0] != op:  # each of the three distributes over max and min
        laws += [(a[0], (op, a[1], b), (op, a[2], b))] * 3
    if op == "*":
        laws.append(("*", ("max", a, b), ("min", a, b)))
        own = {"max-min": ("min", a, b), "max-lukasiewicz": ("cut", a, b)}
        laws += [own.get(calculus, ("-", a, ("mul", a, ("not", b))))] * (calculus != "max-tnorm")
    return rng.choice(laws)


def damaged(rng, tree):
    if isinstance(tree, str) or rng.random() < 0.15:
        return degree(rng, 1)
    place = rng.randrange(1, len(tree))
    return (*tree[:place], damaged(rng, tree[place]), *tree[place + 1 :])


def outcome(claim, calculus, assume=()):
    return json.loads(sg.prove(claim, calculus, assume=list(assume), timeout=5).render("json"))


def refuted(claim, calculus, assume, rng):
    points = [dict(zip(NAMES, values, strict=True)) for values in itertools.product(GRID, repeat=len(NAMES))]
    return any(
        all(evaluate(premise, point, times) for premise in assume) and not evaluate(claim, point, times)
        for point in rng.sample(points, 40)
        for times in tnorms_of(calculus)
    )


def assert_separates(found, claim, calculus, assume):
    values = {name: Fraction(value) for name, value in found["values"].items()}
    assert ("tnorm" in found) == (calculus == "max-tnorm")
    times = TNORMS[found["tnorm"]] if "tnorm" in found else tnorms_of(calculus)[0]
    assert all(0 <= value <= 1 for value in values.values())
    assert all(evaluate(premise, values, times) for premise in assume)
    assert not evaluate(claim, values, times), (claim, found)


@pytest.mark.parametrize("calculus", CALCULI)
@pytest.mark.parametrize("seed", range(3))
def test_a_sound_rewrite_is_proved(calculus, seed):
    rng = seeded("sound", calculus, seed)
    for _ in range(12):
        tree = degree(rng, rng.randint(2, 3))
        claim = f"{text(tree)} == {text(rewritten(rng, tree, calculus))}"
        assert outcome(claim, calculus)["verdict"] == "proved", claim


@pytest.mark.parametrize("calculus", CALCULI)
@pytest.mark.parametrize("seed", range(3))
def test_a_refuted_claim_is_never_proved_and_every_reason_is_true(calculus, seed):
    rng, verdicts = seeded("damaged", calculus, seed), set()
    for _ in range(15):
        tree, assume = degree(rng, 3), rng.sample(ASSUMPTIONS[:6] + ASSUMPTIONS[7:], rng.choice([0, 0, 1, 2]))
        other = rng.choice([damaged(rng, tree), damaged(rng, tree), ("*", tree, rng.choice(NAMES))])
        claim = f"{text(other)} {rng.choice(['==', '==', '<=', '>='])} {text(tree)}"
        data = outcome(claim, calculus, assume)
        verdicts.add(data["verdict"])
        if data["verdict"] == "proved":
            assert not refuted(claim, calculus, assume, rng), (claim, assume)
        if data["verdict"] == "wrong":
            assert_separates(data["counterexample"], claim, calculus, assume)
            assert not data["holds_if"] or not refuted(claim, calculus, assume + data["holds_if"], rng), claim
            for name in data.get("holds_under", ()):
                assert not refuted(claim, f"max-{name}", assume, rng), (claim, name)
    assert "wrong" in verdicts and "undecided" not in verdicts


def majority(n, k, outer, inner):
    groups = itertools.combinations([f"a{i}" for i in range(n)], k)
    return f"{outer}({', '.join(inner.format(*group) for group in groups)})"


@pytest.mark.parametrize(
    ("calculus", "claim", "assume"),
    [
        *((calculus, "max(a*a, a*b, b*b) == max(a*a, b*b)", ()) for calculus in CALCULI),
        *((calculus, "min(a, max(b, c)) == max(min(a, b), min(a, c))", ()) for calculus in CALCULI),
        *((calculus, "a*b*c <= max(a**3, b**3, c**3)", ()) for calculus in CALCULI),
        *((calculus, "a*c <= b*d", ("a <= b", "c <= d")) for calculus in CALCULI),
        ("max-tnorm", "a*b <= min(a, b) <= max(a, b)", ()),
        ("max-tnorm", "a*b == 0", ("a == 0",)),
        ("max-tnorm", "a*b == b", ("a >= 1",)),
        ("max-tnorm", "0.3*0.2 <= 0.2", ()),
        ("max-min", "0.3*0.2 == 0.2", ()),
        ("max-min", f"{majority(7, 3, 'max', '{}*{}*{}')} == {majority(7, 5, 'min', 'max({}, {}, {}, {}, {})')}", ()),
        ("max-product", "max(a*a*b, b*b*c, c*c*a) >= a*b*c", ()),
        ("max-product", "max(a*b, c*d)**2 >= a*b*c*d", ()),
        ("max-product", "a*b*c*d*e*f <= max(a**3*b**2*c, b*c**2*d**3, e**3*f**3)", ("a <= b",)),
        ("max-product", "a*b*c*d*e*f*g*h <= max(a**4*b*c**3, b**3*c*d**4, e**4*f*g**3, f**3*g*h**4)", ()),
        ("max-lukasiewicz", "a*(1 - a) == 0", ()),
        ("sum-product", "1 - (1 - a)*(1 - b)*(1 - c) == a + b + c - a*b - a*c - b*c + a*b*c", ()),
        ("sum-product", "(a**2 - b**2)/(a + b) == a - b", ()),
        ("sum-product", "1/(1 + a) + 1/(1 + b) == (2 + a + b)/((1 + a)*(1 + b))", ()),
        ("sum-product", "a*(1 - a) <= 1/4", ()),
        ("sum-product", "(p - l)/(1 - l) <= p", ("l <= p", "l < 1")),
        ("sum-product", "a*b == a - a*a", ("a + b == 1",)),
        ("sum-product", r"\frac{\kappa_1^{12}}{2} \le \max\left\{\kappa^{12}_{1}, 0{,}5\right\}", ()),
        ("max-tnorm", "κ02_1 <= κ12_1", ("κ02_i <= κ12_i",)),
    ],
)  # fmt: skip
def test_what_syntax_hides(calculus, claim, assume):
    assert outcome(claim, calculus, assume)["verdict"] == "proved"


@pytest.mark.parametrize(
    ("calculus", "claim", "assume"),
    [
        ("sum-product", "max(0, 0.000001 - max(a - 0.3717, 0.3717 - a)) == 0", ()),
        ("sum-product", "a*(1 - a) < 1/4", ()),
        ("sum-product", "a + 0.000000000000000000000001*b == a", ()),
        ("sum-product", "a*b <= 0.2", ("a + b == 1", "a >= 0.617")),
        ("max-min", "mul(a, b) == a*b", ()),
        ("max-tnorm", "a*b >= a + b - 1", ()),
        ("max-tnorm", "max(a*a*b, b*b*c, c*c*a) <= a*b*c", ()),
        ("max-tnorm", "0.3*0.2 == 0.2", ()),
        ("max-tnorm", "max(a, a*b) == c", ()),
        ("max-product", "max(b, a*c) <= max(c, 0.999*b)", ("a*b <= a*c",)),
        ("max-product", "a**40 <= 0.999*a", ()),
        ("max-lukasiewicz", "a*b*c*d*e*f*g*h*j*k*m*n*o == 0", ()),
    ],
)
def test_what_samples_miss(calculus, claim, assume):
    assert_separates(outcome(claim, calculus, assume)["counterexample"], claim, calculus, assume)


def test_a_wrong_claim_says_where_it_holds():
    assert outcome("a*b == min(a, b)", "max-tnorm")["holds_under"] == ["min"]
    assert outcome("a*b >= a + b - 1", "max-tnorm")["holds_under"] == ["min", "product", "lukasiewicz"]
    assert outcome("max(a, b) == b", "max-tnorm")["holds_if"] == ["a <= b"]
    assert sorted(outcome("max(a, b, c) == c", "max-min")["holds_if"]) == ["a <= c", "b <= c"]
    assert outcome("max(a, b) == min(a, b)", "max-min")["holds_if"] == []
    assert outcome("max(a, b) == b", "max-min", ["a + b >= 1", "b <= 0.5"])["holds_if"] == []
    assert outcome("a <= b <= 0.5", "max-min")["holds_if"] == []


def test_the_time_limit_gives_undecided():
    result = run("prove", "a*b*c <= (a**3 + b**3 + c**3)/3", "--timeout", "0.000001")
    assert (result.exit_code, result.stdout.split(":")[0]) == (3, "undecided")


def test_sympy_claims():
    a, b = sympy.symbols("a b")
    assert sg.prove(sympy.Eq((a + b) ** 2, a**2 + 2 * a * b + b**2))
    assert sg.prove(sympy.Eq(sg.T(a, b), a * b)).counterexample.tnorm == "min"
    assert sg.prove(sympy.Eq(sympy.Max(a, b), b), assume=a <= b)
    with pytest.raises(sg.InputError, match="evaluated it already"):
        sg.prove(a + b == b + a)


def test_the_command():
    assert run("prove 'a*b == b*a' --calculus max-tnorm").exit_code == 0
    assert run("prove 'a*b == a*b/(a + b - a*b)' --tnorm product").exit_code == 1
    assert "not a comparison" in refusal("prove", "a + b")
    assert "no values" in refusal("prove 'a == 2' --assume 'a < b' --assume 'b < a'")
    assert "divides by 0" in refusal("prove '1/(a - b) == 7' --assume 'a == b'")
    assert "--juxtaposition" in refusal("prove 'a b <= a' --calculus max-min")
    assert "timeout" in refusal("prove 'a <= 1' --timeout nan")


def test_a_clipped_factor_is_not_taken_apart():
    claim = "max(0, a - 0.5)*max(0, b - 0.5) >= (a - 0.5)*(b - 0.5)"
    assert sg.prove(claim, calculus="max-product").verdict == "wrong"
