"""The command line: a thin top over the Python interface. Commands import what they need when they run."""

import io
import os
import sys
import warnings
from typing import Any

import click

from symgates import progress
from symgates.cli import checking, coding, comparing, console, deriving, formulas, networks
from symgates.errors import GateWarning, InputError
from symgates.read import files

BAD_INPUT = 2


class _Program(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        progress.visible.set(sys.stderr.isatty())
        guard = files.inputs.set([])
        ctx.call_on_close(lambda: files.inputs.reset(guard))
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("default", GateWarning)
                warnings.showwarning = lambda message, *_, **__: click.echo(f"warning: {message}", err=True)
                return super().invoke(ctx)
        except InputError as error:
            click.echo(f"error: {error}", err=True)
        except MemoryError:
            click.echo("error: this needs more memory than there is. Use a smaller n, or `entry`.", err=True)
        ctx.exit(BAD_INPUT)


@click.group(cls=_Program, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="symgates")
def program() -> None:
    """Closed forms, proofs, LaTeX and code for noisy and uncertain gates.

    GATE is a name from `symgates list` or a gate file. The exit status is 0 if all is well,
    1 if a claim is wrong, 2 for bad input and 3 if a claim is undecided.
    """


for module in (deriving, formulas, coding, checking, comparing, networks):
    for command in module.COMMANDS:
        program.add_command(command)


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # starting its threads takes longer than a small table
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=console.FALLBACK)
    program(prog_name="symgates")
