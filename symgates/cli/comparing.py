"""Commands that show how gates behave."""

from typing import TYPE_CHECKING, Any

import click

from symgates import limits
from symgates.cli.console import conclude, emit
from symgates.cli.options import (
    assume_option,
    format_options,
    gate_keywords,
    set_option,
    size_options,
    stacked,
    takes_gate,
    tnorm_option,
)
from symgates.errors import InputError

if TYPE_CHECKING:
    from symgates.api.gate import Gate

_IMAGES = ("png", "pdf", "svg")

takes_gates = stacked(
    click.argument("gates", nargs=-1, required=True, metavar="GATE..."),
    size_options,
    click.option("--calculus", multiple=True, metavar="NAME", help="A calculus. Repeats."),
    tnorm_option,
    assume_option,
    set_option,
)
report_options = stacked(
    click.option(
        "--timeout",
        type=float,
        default=limits.PROOF_SECONDS,
        metavar="SECONDS",
        help="The time for claims that stay undecided. The default is 20.",
    ),
    format_options("text", "markdown", "json"),
)


@click.command(short_help="Prove or refute symmetry, monotonicity and reinforcement.")
@takes_gate
@report_options
def properties(gate: "Gate", timeout: float, format: str | None, output: str | None) -> None:
    """Prove or refute that a gate is normalised, symmetric, monotone and reinforcing."""
    from symgates.api.behaviour import properties

    conclude(properties(gate.model, timeout), format, output)


@click.command()
@takes_gates
@click.option(
    "--match/--no-match",
    default=True,
    help="Read parameters in the same place of the two local tables, such as q1 and κ1, as one. On by default.",
)
@report_options
def compare(gates: tuple[str, ...], format: str | None, output: str | None, **options: Any) -> None:
    """Set two gates, or one gate under two calculi, side by side."""
    from symgates.api.behaviour import compare

    keywords = gate_keywords(options)
    conclude(compare(*gates, **keywords, **options), format, output)


@click.command(short_help="Plot an entry against a parameter or the number of causes.")
@takes_gates
@click.option(
    "--against",
    multiple=True,
    metavar="NAME",
    help="A parameter, or a family such as q_i. Repeats. The default is causes: the number present.",
)
@click.option("--y", metavar="STATE", help="The output's state. The default is the lowest.")
@click.option("--given", metavar="STATES", help="The parents' states. The default has every cause present.")
@format_options("text", "csv", "json", *_IMAGES)
def plot(gates: tuple[str, ...], format: str | None, output: str | None, **options: Any) -> None:
    """Plot an entry against a parameter, or against the number of causes present.

    With -o FILE.png, .pdf or .svg it draws a picture, and otherwise it prints the numbers.
    """
    from symgates.api.behaviour import plot

    if format in _IMAGES and output is None:
        raise InputError(f"an image needs a file. Add -o plot.{format}.")
    keywords = gate_keywords(options)
    result = plot(*gates, **keywords, **options)
    if output is None:
        emit(result, format, output)
    else:
        result.save(output, format)


COMMANDS = (properties, compare, plot)
