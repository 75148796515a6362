"""Commands that show gates and derive their tables."""

from typing import TYPE_CHECKING

import click

from symgates.catalogue import CATALOGUE
from symgates.cli.console import emit, write
from symgates.cli.options import format_options, output_option, takes_gate

if TYPE_CHECKING:
    from symgates.api.gate import Gate


@click.command("list")
@click.option("--format", type=click.Choice(["text", "json"]), help="The default is text.")
@output_option
def list_gates(format: str | None, output: str | None) -> None:
    """List the gates of the catalogue."""
    from symgates.render.templates import as_json, fill

    if format == "json" or (format is None and str(output).lower().endswith(".json")):
        gates = [
            {"name": name, "description": it.description, "source": it.source}
            for name, it in CATALOGUE.items()
        ]
        write(as_json({"gates": gates}) + "\n", output)
    else:
        write(fill("catalogue.j2", gates=CATALOGUE), output, is_data=False)


@click.command()
@takes_gate
@output_option
def show(gate: "Gate", output: str | None) -> None:
    """Print a gate as a gate file to start from."""
    write(gate.show(), output)


@click.command()
@takes_gate
@format_options("text", "latex", "markdown", "csv", "json")
def table(gate: "Gate", format: str | None, output: str | None) -> None:
    """Derive a gate's table in closed form."""
    emit(gate.table(), format, output)


@click.command()
@takes_gate
@click.option("--given", required=True, metavar="STATES", help="The parents' states: 1,0 or Flu=yes,Cold=no.")
@click.option("--y", required=True, metavar="STATE", help="The output's state.")
@format_options("text", "latex", "json")
def entry(gate: "Gate", given: str, y: str, format: str | None, output: str | None) -> None:
    """Derive one entry, without the table."""
    emit(gate.derive(y, given), format, output)


COMMANDS = (list_gates, show, table, entry)
