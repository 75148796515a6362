"""Displayed mathematics says what its text says, looks as an author's does, and fits its line."""

import ast
import itertools
import math
import re
import statistics
import subprocess
from fractions import Fraction
from functools import reduce

import pytest
from display_cases import CONSTANTS, FORMULAS, GATES, STEPS
from latex_reader import World, latex_value
from manual import needs_program
from reference import seeded
from typeset import paper, typeset

from symgates.model.equations import Equation
from symgates.notation.syntax import parse
from symgates.read.gate import read_gate
from symgates.render.latex.spelling import finished
from symgates.render.latex.widths import display_width
from symgates.render.mathematics.displays import chain, equation

TIMES = {
    "sum-product": lambda a, b: a * b,
    "max-tnorm": lambda a, b: Fraction(a * b) / (2 - a - b + a * b),
    "max-min": min,
}
CASES = [(kind, text) for texts in (FORMULAS, STEPS) for kind in texts for text in texts[kind]]


def model_of(kind, calculus="sum-product", **keys):
    return read_gate({"calculus": calculus} | GATES[kind] | keys)


def shown(kind, text, calculus="sum-product", width=2000, **keys):
    """The right side, on one line."""
    latex = equation(
        model_of(kind, calculus, **keys), Equation(parse(text)), numbered=False, width=width
    ).latex
    return " ".join(latex.splitlines()[1:-1]).partition(") = ")[2]


class Member(int):
    """An index as Python counts it, which knows the number of its cause."""


def member(position, cause):
    index = Member(position)
    index.cause = cause
    return index


def random_world(kind, calculus, rng):
    n, levels = {"groups": 5, "rules": 3}.get(kind, 4), 2 + (kind == "graded")

    def degree():
        return Fraction(rng.randint(1, 19), 20)

    def row():
        weights = [degree() for _ in range(levels)]
        return [weight / (sum if calculus == "sum-product" else max)(weights) for weight in weights]

    causes = range(1, n + 1)
    names = {stem: {cause: degree() for cause in causes} for stem in ("p", "v", "a", "κ02", "κ12")}
    names |= {"x": {cause: rng.randrange(levels) or rng.randrange(levels) for cause in causes}, "β": degree()}
    names |= {"k": 2, "t": 4, "θ": {1: 2}, "w": dict(enumerate(CONSTANTS["w"], 1))}
    names |= {"G": frozenset({1, 2}), "H": frozenset({3, 4, 5})} if kind == "groups" else {}
    if kind == "rules":
        names |= {"a": degree(), "b": degree(), "s": degree(), "A": rng.randrange(2), "B": rng.randrange(2)}
    return World({key: row() for key in [*causes, "L"]}, TIMES[calculus], names, calculus != "sum-product")


def python_value(text, world, y):
    """By Python itself, where P(…) goes through every assignment and `*` is ⊗ between degrees."""
    own, n = world.names, len(world.rows) - 1
    groups = {name: sorted(own[name]) for name in "GH" if name in own}

    def times(a, b):
        if world.overlaps and any(own % 1 and not 0 < own < 1 for own in (a, b)):
            pytest.skip("a t-norm has no value outside [0, 1]")
        return world.times(a, b) if 0 < a < 1 and 0 < b < 1 else a * b

    def weigh(event):
        found = []
        for states in itertools.product(*(range(len(row)) for row in world.rows.values())):
            if event(dict(zip(world.rows, states, strict=True)).get):
                found.append(
                    reduce(world.times, [row[z] for row, z in zip(world.rows.values(), states, strict=True)])
                )
        return world.plus(found)

    class Rewriter(ast.NodeTransformer):
        def visit_Call(self, call):
            if call.func.id != "P":
                return self.generic_visit(call)
            event = re.sub(r"\b(z|ζ[L\d]|[GH]\d)\b", r"state(\1)", ast.unparse(call.args[0]))
            event = re.sub(r"\b([ζGH])\b", r"list(map(state, \1))", event)
            event = event.replace("state(z)", "z") if "for state(z)" in event else event
            return ast.parse(f"P(lambda state: {event})".replace(" / ", "*Fraction(1)/"), mode="eval").body

        def visit_Name(self, name):
            family = re.fullmatch(r"(\w+)_([a-z1-9])|([paX])(\d)", name.id)
            if family is None:
                return name
            stem, index = filter(None, family.groups())
            return ast.parse(
                f"of({stem.lower()!r}, {f'{index} - 1' if index.isdigit() else index})", mode="eval"
            ).body

        def visit_BinOp(self, node):
            self.generic_visit(node)
            name = {ast.Mult: "times", ast.Div: "Fraction", ast.Pow: "power"}.get(type(node.op))
            return ast.Call(ast.Name(name, ast.Load()), [node.left, node.right], []) if name else node

        def visit_Constant(self, node):
            return ast.parse(f"Fraction('{node.value}')", mode="eval").body if node.value % 1 else node

    names = (
        own
        | groups
        | CONSTANTS
        | {"n": n, "y": y, "ζ": list(range(1, n + 1)), "ζL": "L", "H2": 4, "G1": own["x"][1]}
    )
    names |= {f"ζ{cause}": cause for cause in range(1, n + 1)}
    names |= {
        "parents": range(n),
        "indices": lambda group: list(itertools.starmap(member, enumerate(group))),
        "of": lambda stem, index: own[stem][getattr(index, "cause", index + 1)],
        "subsets": itertools.combinations,
        "Fraction": Fraction,
        "times": times,
        "mul": lambda a, b: a * b,
        "power": lambda base, count: reduce(times, [base] * count, 1),
        "prod": lambda factors: reduce(times, factors, 1),
        "max": lambda *args: max(_flat(args), default=0),
        "comb": math.comb,
        "median": statistics.median_low,
        "round": lambda value: math.floor(value + Fraction(1, 2)),
        "P": weigh,
    }
    tree = ast.fix_missing_locations(Rewriter().visit(ast.parse(text, mode="eval")))
    return eval(compile(tree, "formula", "eval"), names)


def _flat(args):
    return [item for arg in args for item in (arg if hasattr(arg, "__iter__") else [arg])]


@pytest.mark.parametrize("calculus", TIMES)
@pytest.mark.parametrize(("kind", "text"), CASES)
def test_a_display_says_what_its_text_says(kind, text, calculus):
    if "comb" in text and calculus != "sum-product":
        pytest.skip("Python would take the coefficient for part of the first degree")
    rng, model = seeded(text, calculus), model_of(kind, calculus)
    for width in (190, 229, 2000):
        latex, world = (
            equation(model, Equation(parse(text)), width=width, stop=".").latex,
            random_world(kind, calculus, rng),
        )
        if r"\resizebox" not in latex or width > 190:
            assert latex_value(latex, world, 1) == python_value(text, world, 1), latex


@pytest.mark.parametrize(
    ("kind", "place", "calculus", "expected"),
    [
        ("rules", 0, "sum-product", "(1 - a)^A (1 - b)^B (1 - s)^{A B}"),
        ("rules", 2, "sum-product", r"1 - \prod_{i=1}^{3} P(\zeta_i = 0 \mid x)"),
        (
            "groups",
            0,
            "sum-product",
            r"\Bigl(1 - (1 - \beta) \prod_{i \in G} (1 - p_i)^{x_i}\Bigr) \prod_{i \in H} (1 - v_i)^{x_i}",
        ),
        (
            "binary",
            6,
            "sum-product",
            r"(1 - \beta) \sum_{|S| < k} \; \prod_{i \in S} p_i x_i \prod_{j \notin S} (1 - p_j x_j)",
        ),
        ("binary", 8, "max-min", r"\max_{|S| = n - k + 1} \; \min_{i \in S} \pi(\zeta_i = 0 \mid x_i)"),
        (
            "graded",
            2,
            "max-tnorm",
            r"\max_i \pi(\zeta_i = y \mid x_i) \ast \Bigl(\mathop{\text{\Large$\ast$}}_{j \ne i}"
            r" \Pi(\zeta_j \le y \mid x_j)\Bigr)",
        ),
    ],
)
def test_formulas_look_as_authors_print_them(kind, place, calculus, expected):
    assert shown(kind, FORMULAS[kind][place], calculus) == expected


def test_events_read_as_words():
    assert shown("graded", STEPS["graded"][1]) == (
        r"P(\text{some } \zeta_i = y \text{ and every } \zeta_j \le y \mid x)"
    )


def test_an_author_s_own_symbols_are_used():
    latex = {"ζ": "Z", "X": "C", "p_i": r"\rho_i"}
    found = shown("binary", "P(ζL == 0)*prod(P(ζ[j] == 0)*p_j*X_j for j in parents)", latex=latex).replace(
        " ", ""
    )
    assert "Z_L" in found and r"P(Z_j=0\midc_j)" in found and r"\rho_{j}c_j" in found


def test_the_left_side_says_for_which_states_it_holds():
    model, tree = model_of("graded", "max-tnorm"), parse("P(ζ1 == y)")
    assert (
        r"\pi(Y = 2 \mid x) = \pi(\zeta_1 = 2 \mid x_1),"
        in equation(model, Equation(tree, (2,)), stop=",").latex
    )
    latex = equation(model, Equation(tree, (1, 2), ">="), label="eq:a", width=400, stop=".").latex
    assert latex.startswith("\\begin{equation}\\label{eq:a}\n\\Pi(Y \\ge y \\mid x) =")
    assert r"\quad \text{for } y \ge 1." in latex


def test_conventions_define_what_a_display_uses_and_no_more():
    def conventions(place, calculus):
        return " ".join(
            equation(model_of("binary", calculus), Equation(parse(FORMULAS["binary"][place]))).conventions
        )

    assert all(
        words in conventions(8, "max-tnorm") for words in ("subsets", "any t-norm", "empty maximum", "k = 2")
    )
    assert "t-norm" not in conventions(8, "max-min")
    assert conventions(0, "sum-product") == ""


def all_displays(calculus):
    for kind in GATES:
        model = model_of(kind, calculus)
        yield from (equation(model, Equation(parse(text)), stop=".") for text in FORMULAS[kind])
        steps = [
            (parse(text), "independence" + ", and a long law" * 2 * place)
            for place, text in enumerate(STEPS.get(kind, ()))
        ]
        yield from [chain(model, Equation(steps[0][0]), steps)] if steps else ()


@pytest.mark.parametrize("calculus", TIMES)
def test_no_line_ends_inside_a_bracket_but_between_the_terms_of_a_maximum(calculus):
    for display in all_displays(calculus):
        is_open = False
        for line in re.sub(
            r"(?s)\\begin\{cases\}.*?\\end\{cases\}|\\tag\*.*", "", display.latex
        ).splitlines():
            if is_open or re.search(r"= \\m(?:ax|in)(?:\\[bB]igg?l)?\(", line):
                is_open = line.count("(") + is_open > line.count(")")
                assert not is_open or line.rstrip("\\* ").endswith(","), display.latex
            else:
                assert line.count("(") == line.count(")") and line.count("[") == line.count("]"), (
                    display.latex
                )


def test_cases_with_rows_of_one_width_are_narrowed_and_not_scaled():
    first, second = (
        f"max(prod(p_i for i in parents if X_i == {x}), prod(1 - p_i for i in parents))" for x in "01"
    )
    tree = parse(f"{first} if any(X_i == 1 for i in parents) else {second}")
    latex = equation(model_of("binary"), Equation(tree), width=200).latex
    assert "cases" in latex and "resizebox" not in latex


def test_a_letter_has_one_meaning_and_one_definition_in_a_text():
    model, letters = model_of("binary"), {}
    count, other = "sum(X_i for i in parents)", "sum(X_i == 0 for i in parents)"
    first, again, second = (
        equation(model, Equation(parse(f"β**{own}*(1 - β)**(n - {own})")), letters=letters).latex
        for own in (count, count, other)
    )
    assert "m &=" in first and "M &=" in second and r"\beta^m" in again and "where" not in again


def test_every_display_fits_a_column(tmp_path):
    name = "a" * 70
    model = read_gate({"calculus": "sum-product", "combine": "any(ζ)", "local": [[1, 0], ["rest", name]]})
    extremes = [
        name,
        f"max({', '.join(f'P(ζ1 == {k})' for k in range(40))})",
        " + ".join(["P(ζ1 == 0)"] * 200),
    ]
    displays = [own for calculus in TIMES for own in all_displays(calculus)]
    displays += [equation(model, Equation(parse(text)), label=f"eq:{len(text)}") for text in extremes]
    assert not re.search(
        r"\\allowbreak|\\\*|\\limits", "".join(own.latex.replace("\\\\*", "") for own in displays)
    )
    body = "\n\n".join(f"Text\n{own.latex}\n\\sloppy {', '.join(own.conventions)}" for own in displays)
    typeset(paper(finished(body), options="twocolumn"), tmp_path, 1)


def test_widths_are_those_that_pdflatex_finds(tmp_path):
    needs_program("pdflatex")
    sides = [shown(kind, text, calculus) for kind, text in CASES for calculus in TIMES]
    sides = [side for side in sides if side and "aligned" not in side]
    boxes = "\n".join(rf"\setbox0\hbox{{$\displaystyle {side}$}}\typeout{{WIDTH \the\wd0}}" for side in sides)
    (tmp_path / "widths.tex").write_text(paper(finished(boxes)), "utf-8")
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "widths.tex"], cwd=tmp_path, capture_output=True, text=True
    )
    widths = list(map(float, re.findall(r"WIDTH ([\d.]+)pt", done.stdout)))
    assert len(widths) > 100
    for side, width in zip(sides, widths, strict=True):
        assert width - 0.5 <= display_width(side) <= 1.06 * width + 2, side
