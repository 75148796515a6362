"""Commands that show how gates behave."""

from typing import Any

import click

import symgates
from symgates import limits
from symgates.cli import options as shared
from symgates.cli.console import IMAGES, conclude, emit

takes_gates = shared.stacked(
    click.argument("gates", nargs=-1, required=True, metavar="GATE..."),
    shared.size_options,
    click.option("--calculus", multiple=True, metavar="NAME", help="A calculus. Repeats."),
    shared.tnorm_option,
    shared.assume_option,
    shared.set_option,
)
report_options = shared.stacked(
    click.option(
        "--timeout",
        type=float,
        default=limits.PROOF_SECONDS,
        metavar="SECONDS",
        help="The time for claims that stay undecided. The default is 20.",
    ),
    shared.format_options("text", "latex", "markdown", "json"),
    shared.float_options,
)


@click.command(short_help="Prove or refute symmetry, monotonicity and reinforcement.")
@shared.takes_gate
@report_options
def properties(
    gate: "symgates.Gate", timeout: float, format: str | None, output: str | None, **options: Any
) -> None:
    """Prove or refute that a gate is normalised, symmetric, monotone or decreasing, and reinforcing."""
    conclude(gate.properties(timeout), format, output, **options)


@click.command()
@takes_gates
@shared.latex_option
@click.option(
    "--match/--no-match",
    default=True,
    help="Read parameters in the same place of the two local tables, such as q1 and κ1, as one. On by default.",
)
@report_options
def compare(gates: tuple[str, ...], format: str | None, output: str | None, **options: Any) -> None:
    """Set two gates, or one gate under two calculi, side by side."""
    keywords = shared.gate_keywords(options) | {key: options.pop(key) for key in ("match", "timeout")}
    conclude(symgates.compare(*gates, **keywords), format, output, **options)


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
@shared.format_options("text", "csv", "json", *IMAGES)
def plot(gates: tuple[str, ...], format: str | None, output: str | None, **options: Any) -> None:
    """Plot an entry against a parameter, or against the number of causes present.

    With -o FILE.png, .pdf or .svg it draws a picture, and otherwise it prints the numbers.
    """
    emit(symgates.plot(*gates, **options), format, output)


COMMANDS = (properties, compare, plot)
