"""Commands that show gates and derive their tables."""

from typing import TYPE_CHECKING, Any

import click

from symgates.catalogue import CATALOGUE
from symgates.cli.console import emit, write
from symgates.cli.options import (
    float_options,
    format_options,
    output_option,
    paper_options,
    standalone_option,
    table_options,
    takes_gate,
)
from symgates.errors import InputError

if TYPE_CHECKING:
    from symgates.api.gate import Gate


@click.command("list")
@click.option("--format", type=click.Choice(["text", "json"]), help="The default is text.")
@output_option
def list_gates(format: str | None, output: str | None) -> None:
    """List the gates of the catalogue."""
    from symgates.render.templates import as_json, fill

    if output is not None and format is None:
        from symgates.render.output import Result

        format = Result.format_of(output)
    if format == "json":
        gates = [
            {"name": name, "description": listing.description, "source": listing.source}
            for name, listing in CATALOGUE.items()
        ]
        write(as_json({"gates": gates}) + "\n", output)
    else:
        write(fill("catalogue.j2", gates=CATALOGUE), output, is_data=False)


@click.command()
@takes_gate
@click.option(
    "--format",
    type=click.Choice(["toml", "latex", "markdown"], case_sensitive=False),
    help="The default is toml, a gate file.",
)
@output_option
@paper_options
def show(gate: "Gate", format: str | None, output: str | None, **options: Any) -> None:
    """Print a gate as a gate file to start from, or its definition as mathematics."""
    if format != "toml" and (format or (output or "").lower().endswith((".tex", ".md", ".pdf"))):
        emit(gate.definition(), format, output, **options)
    elif given := [name for name, value in options.items() if value]:
        raise InputError(f"a gate file takes no {given[0]}. Choose LaTeX, with --format or a file in .tex.")
    elif output is None or format:
        write(gate.show(), output)
    else:
        gate.show().save(output)


@click.command()
@takes_gate
@format_options("text", "latex", "markdown", "csv", "json")
@table_options
@float_options
def table(gate: "Gate", compact: bool, format: str | None, output: str | None, **options: Any) -> None:
    """Derive a gate's table in closed form."""
    emit(gate.table(compact), format, output, **options)


@click.command()
@takes_gate
@click.option("--given", required=True, metavar="STATES", help="The parents' states: 1,0 or Flu=yes,Cold=no.")
@click.option("--y", required=True, metavar="STATE", help="The output's state.")
@click.option("--steps", is_flag=True, help="Show the derivation, law by law.")
@click.option("--wrt", multiple=True, metavar="PARAMETER", help="The derivative in this parameter. Repeats.")
@format_options("text", "latex", "json")
@standalone_option
def entry(
    gate: "Gate",
    given: str,
    y: str,
    steps: bool,
    wrt: tuple[str, ...],
    format: str | None,
    output: str | None,
    **options: Any,
) -> None:
    """Derive one entry, without the table, or its derivative."""
    if steps and wrt:
        raise InputError(
            "--steps derives the entry, and not its derivative. Leave out one of --steps and --wrt."
        )
    emit(gate.steps(y, given) if steps else gate.derive(y, given, wrt=wrt), format, output, **options)


COMMANDS = (list_gates, show, table, entry)
