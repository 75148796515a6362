"""The options that commands share."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import click

from symgates.errors import InputError, brief

Command = Callable[..., Any]


def stacked(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


output_option = click.option(
    "-o", "--output", metavar="FILE", help="Write to a file. Its extension picks the format."
)
calculus_option = click.option(
    "--calculus", metavar="NAME", help="sum-product, max-tnorm, max-min, max-product or max-lukasiewicz."
)
tnorm_option = click.option(
    "--tnorm", metavar="T", help="Under max-tnorm: a t-norm by name, or an expression in a and b."
)
assume_option = click.option("--assume", multiple=True, metavar="A<=B", help="An assumption. Repeats.")
set_option = click.option(
    "--set", multiple=True, metavar="NAME=VALUE", help="A constant or a parameter. Repeats."
)
standalone_option = click.option("--standalone", is_flag=True, help="LaTeX: a whole document.")
size_options = stacked(
    click.option(
        "-n", "--n", "n", multiple=True, metavar="N", help="The number of parents, or GROUP=N for each group."
    ),
    click.option("--levels", type=int, help="The number of levels of a MAX or MIN gate."),
)


def format_options(*formats: str) -> Callable[[Command], Command]:
    choice = click.Choice(formats, case_sensitive=False)
    return stacked(click.option("--format", type=choice, help="The default is text."), output_option)


def assignments(texts: Sequence[str], option: str) -> dict[str, str]:
    pairs = [text.partition("=") for text in texts]
    for name, sign, value in pairs:
        if not (sign and name.strip() and value.strip()):
            raise InputError(f'{option} "{brief(name + sign + value)}": write it as NAME=VALUE.')
    return {name.strip(): value.strip() for name, _, value in pairs}


def gate_keywords(options: dict[str, Any]) -> dict[str, Any]:
    """Take the gate options that a command has out of `options`, as keywords for `symgates.gate`."""
    keywords: dict[str, Any] = {
        key: options.pop(key)
        for key in ("n", "levels", "calculus", "tnorm", "assume", "set")
        if key in options
    }
    if "n" in keywords:
        sizes = keywords["n"]
        keywords["n"] = (
            assignments(sizes, "-n") if any("=" in it for it in sizes) else sizes[-1] if sizes else None
        )
    if "set" in keywords:
        keywords["set"] = assignments(keywords["set"], "--set")
    return keywords


def takes_gate(command: Command) -> Command:
    """Add the argument GATE and its options, and hand the command the gate that they describe."""

    @stacked(
        click.argument("source", metavar="GATE"),
        size_options,
        calculus_option,
        tnorm_option,
        assume_option,
        set_option,
    )
    @wraps(command)
    def with_gate(source: str, **options: Any) -> Any:
        from symgates.api.gate import gate

        keywords = gate_keywords(options)
        return command(gate(source, **keywords), **options)

    return with_gate
