"""Commands that check tables and claims."""

from typing import TYPE_CHECKING, Any

import click

from symgates.cli.console import conclude
from symgates.cli.options import (
    assignments,
    assume_option,
    calculus_option,
    format_options,
    stacked,
    standalone_option,
    takes_gate,
    tnorm_option,
)
from symgates.errors import InputError

if TYPE_CHECKING:
    from symgates.api.gate import Gate

report_options = stacked(
    click.option("--all", is_flag=True, help="List every cell, with those that are proved."),
    standalone_option,
    format_options("text", "json", "markdown", "latex"),
)
proof_options = stacked(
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
@takes_gate
@click.argument("table", required=False)
@click.option("--label", help="Which table of a document: its \\label, its heading or its number.")
@click.option("--y", metavar="STATE", help="The output's state, for a table that does not name it.")
@click.option("--across", metavar="NAME", help="The variable whose states head the columns.")
@click.option(
    "--rename", multiple=True, metavar="ITS=OURS", help="The table's name for a variable or a state. Repeats."
)
@click.option(
    "--digits", type=int, help="The digits to which decimals are rounded. The default is the table's own."
)
@click.option(
    "--decimal", type=click.Choice(["point", "comma"]), help="The decimal sign, where it is in doubt."
)
@proof_options
@report_options
def check(
    gate: "Gate",
    table: str | None,
    format: str | None,
    output: str | None,
    all: bool,
    standalone: bool,
    **options: Any,
) -> None:
    """Check each cell of TABLE, or else the gate's own formula.

    TABLE is a CSV, TSV, Markdown or LaTeX file, or any table that symgates wrote.
    """
    options = _given(options | {"rename": assignments(options["rename"], "--rename") or None})
    if table is None:
        for name in _given(options | {"all": all}):
            raise InputError(f"--{name} applies to a table. Name its file after the gate.")
        conclude(gate.check(), format, output, standalone=standalone)
    else:
        from pathlib import Path

        conclude(
            gate.check(Path(table), **options),
            format,
            output,
            **_given({"all": all, "standalone": standalone}),
        )


@click.command()
@click.argument("claim")
@calculus_option
@tnorm_option
@assume_option
@proof_options
@format_options("text", "json", "markdown")
def prove(claim: str, format: str | None, output: str | None, **options: Any) -> None:
    """Prove or refute a claim such as "A == B" or "A <= B".

    Every parameter lies in [0, 1]. The default calculus is sum-product, where * is the product.
    """
    from symgates.api.checks import prove

    conclude(prove(claim, **_given(options)), format, output)


@click.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@report_options
def verify(ids: tuple[str, ...], format: str | None, output: str | None, **options: Any) -> None:
    """Compare published tables with a fresh derivation."""
    from symgates.api.checks import verify

    conclude(verify(*ids), format, output, **_given(options))


COMMANDS = (check, prove, verify)
