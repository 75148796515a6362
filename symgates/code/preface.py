"""What opens a generated file: the gate's definition, and values for a usage example."""

import textwrap
from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import groupby

from symgates.algebra.calculi import TNORMS
from symgates.algebra.names import ascii_name
from symgates.algebra.relations import Point, Relation
from symgates.algebra.terms import ZERO, Rational, parameter
from symgates.code.layout import printable
from symgates.code.routine import Routine
from symgates.decide.procedure import decide
from symgates.model.gate import Model
from symgates.model.variables import Variable
from symgates.render.gate_file import render_gate_file
from symgates.render.templates import fill

_WIDTH = 84


def preface(model: Model, names: Mapping[str, str], routine: Routine) -> list[str]:
    """Lines of printable text, which a target escapes and puts in its opening comment."""
    runs = [list(run) for _, run in groupby(model.parents, key=lambda parent: parent.states)]
    variables = [(printable(", ".join(parent.name for parent in run)), _numbered(run[0])) for run in runs]
    output = (
        _numbered(model.output)
        if routine.outputs == model.output.size
        else "the values of combine, from 0 up"
    )
    text = fill(
        "code/preface.j2",
        name=printable(model.name),
        definition=render_gate_file(model.keys).strip().split("\n"),
        variables=variables,
        arguments=[(argument, _numbered(argument.variable)) for argument in routine.arguments],
        output=(printable(model.output.name), output),
        renamed=[f"{name} is {code}" for name, code in names.items() if code not in _plain(name)],
    )
    return _wrapped(text.strip().split("\n"))


def _plain(name: str) -> tuple[str, ...]:
    return ascii_name(name), ascii_name(name).removesuffix("_i")


def _wrapped(text: Iterable[str]) -> list[str]:
    lines = []
    for line in map(printable, text):
        indent = " " * (len(line) - len(line.lstrip()))
        width = _WIDTH if max(line, default=" ") < "\u1100" else _WIDTH * 2 // 3  # in a wide script
        lines += textwrap.wrap(line, width, subsequent_indent=indent and indent + "    ") or [""]
    return lines


def _numbered(variable: Variable) -> str:
    states = [name if name == str(k) else f'{k} = "{name}"' for k, name in enumerate(variable.states)]
    return printable(", ".join(states))


def example_values(model: Model) -> dict[str, Rational]:
    """Round values that satisfy the assumptions."""
    values: dict[str, Rational] = {name: Fraction(1 + k % 4, 10) for k, name in enumerate(model.parameters)}
    tnorm = model.calculus.tnorm or TNORMS["min"]
    for cluster in model.algebra.assumptions.clusters:
        names = list(dict.fromkeys(name for relation in cluster for name in relation.parameters()))
        points: list[Point] = [values, *(dict.fromkeys(names, Fraction(1, scale)) for scale in (10, 2, 100))]
        point = next((trial for trial in points if all(own.holds_at(trial, tnorm) for own in cluster)), None)
        if point is None:  # a counterexample to a false claim satisfies all that bears on its parameter
            found = decide(Relation(parameter(names[0]), "<", ZERO), model.algebra).counterexample
            point = found.values if found else values
        values |= {name: point[name] for name in names}
    return values
