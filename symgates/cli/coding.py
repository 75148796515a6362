"""The command that generates code."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from symgates.cli.console import write
from symgates.cli.options import takes_gate

if TYPE_CHECKING:
    from symgates.api.gate import Gate

_TARGET_OF = {".c": "c", ".h": "c", ".r": "r"}


@click.command()
@takes_gate
@click.option(
    "--target",
    "--format",
    type=click.Choice(["python", "numpy", "c", "r"], case_sensitive=False),
    help="The default is python.",
)
@click.option(
    "-o", "--output", metavar="FILE", help="Write to a file. The extensions .c and .R pick the target."
)
def code(gate: "Gate", target: str | None, output: str | None) -> None:
    """Generate a module that evaluates a gate."""
    write(gate.code(target or _TARGET_OF.get(Path(output or "").suffix.lower(), "python")), output)


COMMANDS = (code,)
