"""Commands that check tables and claims."""

from pathlib import Path
from typing import Any

import click

import symgates
from symgates.cli import options as shared
from symgates.cli.console import conclude
from symgates.errors import InputError

report_options = shared.stacked(
    click.option("--all", is_flag=True, help="List every cell, with those that are proved."),
    shared.standalone_option,
    shared.format_options("text", "json", "markdown", "latex"),
)
proof_options = shared.stacked(
    click.option(
        "--juxtaposition",
        type=click.Choice(["tnorm", "product"]),
        help="What factors side by side mean under a max calculus.",
    ),
    click.option(
        "--timeout", type=float, metavar="SECONDS", help="The time for each proof. The default is 20."
    ),
)


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in options.items() if value is not None and value is not False}


@click.command()
@shared.takes_gate
@click.argument("table", metavar="[FILE]", required=False)
@shared.reading_options
@proof_options
@report_options
def check(
    gate: "symgates.Gate", table: str | None, format: str | None, output: str | None, **options: Any
) -> None:
    """Check a table or an equation in FILE, or else the gate's own formula.

    A table is in CSV, TSV, Markdown or LaTeX, or is any that symgates wrote. An equation is in LaTeX or Markdown,
    and is proved for any number of parents.
    """
    options = _given(options)
    report = {name: options.pop(name) for name in ("all", "standalone") if name in options}
    for name in [*options, *report.keys() & {"all"}] if table is None else ():
        raise InputError(f"--{name} applies to a table or an equation. Name its file after the gate.")
    conclude(gate.check(None if table is None else Path(table), **options), format, output, **report)


@click.command()
@click.argument("claim")
@shared.calculus_option
@shared.tnorm_option
@shared.assume_option
@proof_options
@shared.format_options("text", "json", "markdown")
def prove(claim: str, format: str | None, output: str | None, **options: Any) -> None:
    """Prove or refute a claim such as "A == B" or "A <= B".

    Every parameter lies in [0, 1]. The default calculus is sum-product, where * is the product.
    """
    conclude(symgates.prove(claim, **_given(options)), format, output)


@click.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@report_options
def verify(ids: tuple[str, ...], format: str | None, output: str | None, **options: Any) -> None:
    """Compare published tables with a fresh derivation."""
    conclude(symgates.verify(*ids), format, output, **_given(options))


COMMANDS = (check, prove, verify)
