"""The command line: a thin top over the Python interface. Commands import what they need when they run."""

import codecs
import gc
import io
import logging
import os
import shutil
import signal
import sys
import traceback
import warnings
from typing import Any

import click

from symgates import progress
from symgates.cli import checking, coding, comparing, console, deriving, fitting, formulas, networks, papers
from symgates.errors import GateWarning, InputError
from symgates.read import files

BAD_INPUT = 2
INTERNAL_ERROR = 70  # EX_SOFTWARE of sysexits.h
INTERRUPTED = 130  # as a shell reports Ctrl-C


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
        except (click.ClickException, click.exceptions.Exit):
            raise
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
        except Exception:
            traceback.print_exc()
            click.echo("internal error: this is a fault in symgates, and no verdict.", err=True)
            ctx.exit(INTERNAL_ERROR)
        ctx.exit(BAD_INPUT)


@click.group(cls=_Program, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="symgates")
def program() -> None:
    """Closed forms, proofs, LaTeX and code for noisy and uncertain gates.

    GATE is a name from `symgates list` or a gate file. The exit status is 0 if all is well,
    1 if a claim is wrong, 2 for bad input, 3 if a claim is undecided, 70 after an internal error and
    130 after Ctrl-C.
    """


for module in (deriving, formulas, papers, coding, checking, comparing, fitting, networks):
    for command in module.COMMANDS:
        program.add_command(command)


def _stop(*_: object) -> None:
    """Leave at once. An exception could be swallowed by a finaliser, and freeing a large table takes seconds."""
    for folder in files.drafts:
        shutil.rmtree(folder, ignore_errors=True)
    os._exit(INTERRUPTED)


def main() -> None:
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, _stop)
    logging.getLogger("pylatexenc").addHandler(logging.NullHandler())  # a broken label gets our own message
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # starting its threads takes longer than a small table
    gc.set_threshold(200_000)  # terms form no cycles, and looking for some takes a third of a large job
    codecs.register_error(console.FALLBACK, console.spell_out)
    sys.stderr = sys.stderr or io.StringIO()  # it is None if the caller has closed it
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=console.FALLBACK)
    program(prog_name="symgates")
