"""Commands that go from numbers back to a gate."""

from typing import Any

import click

import symgates
from symgates.cli import options as shared
from symgates.cli.console import IMAGES, emit

report_options = shared.stacked(
    shared.format_options("text", "latex", "markdown", "json", "toml", *IMAGES),
    shared.caption_options,
    shared.bare_option,
    shared.standalone_option,
)


def _shaping(options: dict[str, Any]) -> dict[str, Any]:
    """Take the options of the report out of `options`. --label picks a table, and so is not the report's."""
    return {name: options.pop(name) for name in ("all", "caption", "caption_latex", "bare", "standalone")}


@click.command(short_help="Find a gate's parameters from a table or from cases.")
@shared.takes_gate
@click.argument("table", metavar="[TABLE]", required=False)
@click.option(
    "--cases", metavar="FILE", help="In place of a table: CSV or a workbook, with a row for each case."
)
@click.option(
    "--effect", metavar="COLUMN", help="The cases' column for the output. The others are then the parents."
)
@click.option(
    "--counts", metavar="COLUMN", help="How often each case was seen. The default is one named count or freq."
)
@click.option(
    "--ignore", multiple=True, metavar="COLUMN", help="A column of the cases to pass over. Repeats."
)
@shared.reading_options
@click.option("--all", is_flag=True, help="List the residual of every cell.")
@report_options
def fit(
    gate: "symgates.Gate", table: str | None, format: str | None, output: str | None, **options: Any
) -> None:
    """Find the parameters that come closest to a TABLE of numbers, or under which --cases are likeliest.

    TABLE is any that `check` reads, or a node as in alarm.bif:BP. With -o FILE.toml it writes the gate with
    those values, and with -o FILE.png a plot of fitted against given.
    """
    shaping = _shaping(options)
    emit(gate.fit(table, **options), format, output, **shaping)


@click.command(short_help="Rank the catalogue's gates by how well they fit a table or a network.")
@click.argument("source", metavar="TABLE-OR-NETWORK")
@shared.calculus_option
@shared.tnorm_option
@shared.table_label_option
@shared.digits_options
@click.option("--all", is_flag=True, help="List every gate, and not only the best.")
@report_options
def identify(source: str, format: str | None, output: str | None, **options: Any) -> None:
    """Rank the catalogue's gates for a table of numbers, or for each node of a network that has several parents.

    With -o FILE.toml it writes the winner as a gate file, and with -o FILE.png a plot of fitted against given.
    """
    shaping = _shaping(options)
    emit(symgates.identify(source, **options), format, output, **shaping)


COMMANDS = (fit, identify)
