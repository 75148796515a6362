"""The options that commands share."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import click

import symgates
from symgates.algebra.calculi import CALCULI
from symgates.errors import InputError, brief

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]


def stacked(*decorators: Decorator) -> Decorator:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def assignments(_: click.Context, option: click.Parameter, texts: Sequence[str]) -> dict[str, str] | None:
    """The callback of an option that repeats NAME=VALUE."""
    pairs = [text.partition("=") for text in texts]
    for name, sign, value in pairs:
        if not (sign and name.strip() and value.strip()):
            raise InputError(f'{option.opts[0]} "{brief(name + sign + value)}": write it as NAME=VALUE.')
    return {name.strip(): value.strip() for name, _, value in pairs} or None


def _sizes(context: click.Context, option: click.Parameter, texts: Sequence[str]) -> object:
    return assignments(context, option, texts) if "=" in "".join(texts) or not texts else texts[-1]


output_option = click.option(
    "-o",
    "--output",
    metavar="FILE",
    help="Write to a file. Its extension picks the format, and .pdf typesets LaTeX.",
)
calculus_option = click.option("--calculus", metavar="NAME", help=f"One of {', '.join(CALCULI)}.")
tnorm_option = click.option(
    "--tnorm", metavar="T", help="Under max-tnorm: a t-norm by name, or an expression in a and b."
)
assume_option = click.option("--assume", multiple=True, metavar="A<=B", help="An assumption. Repeats.")
set_option = click.option(
    "--set",
    multiple=True,
    callback=assignments,
    metavar="NAME=VALUE",
    help="A constant or a parameter. Repeats.",
)
latex_option = click.option(
    "--latex",
    multiple=True,
    callback=assignments,
    metavar="NAME=LATEX",
    help="Your own symbol for ζ, a variable, a state or a parameter. Repeats.",
)
standalone_option = click.option("--standalone", is_flag=True, help="LaTeX: a whole document.")
width_option = click.option(
    "--width",
    type=float,
    metavar="POINTS",
    help="LaTeX: the width of a line. The default is 229, a column of two.",
)
bare_option = click.option("--bare", is_flag=True, help="No float, title or prose, as for a slide.")
table_label_option = click.option(
    "--label", help="Which table or equation: its \\label, or a table's heading or number."
)
digits_options = stacked(
    click.option(
        "--digits", type=int, help="The digits to which decimals are rounded. The default is the table's own."
    ),
    click.option(
        "--decimal", type=click.Choice(["point", "comma"]), help="The decimal sign, where it is in doubt."
    ),
)
reading_options = stacked(
    table_label_option,
    click.option("--y", metavar="STATE", help="The output's state, where the file does not name it."),
    click.option("--across", metavar="NAME", help="The variable whose states head the columns."),
    click.option(
        "--rename",
        multiple=True,
        callback=assignments,
        metavar="ITS=OURS",
        help="The file's name for a variable, a state or, in an equation, any letter. Repeats.",
    ),
    digits_options,
)
caption_options = stacked(
    click.option("--caption", metavar="TEXT", help="LaTeX: the caption, as plain text."),
    click.option("--caption-latex", metavar="LATEX", help="LaTeX: a caption with mathematics or citations."),
)
float_options = stacked(
    caption_options,
    click.option("--label", metavar="KEY", help="LaTeX: the label. The default has the gate's name."),
    bare_option,
    standalone_option,
)
notation_options = stacked(
    click.option("--descending", is_flag=True, help="The highest state first."),
    click.option(
        "--states",
        type=click.Choice(["names", "logic"], case_sensitive=False),
        help="States by their names (the default), or as x and ¬x where a variable has two.",
    ),
)
table_options = stacked(
    click.option("--y", multiple=True, metavar="STATE", help="Only this state of the output. Repeats."),
    click.option(
        "--compact",
        is_flag=True,
        help='A row for each number of causes where the entries allow it, and "any" for a parent that does not matter.',
    ),
    notation_options,
    click.option(
        "--layout",
        type=click.Choice(["rows", "tuples", "grid"], case_sensitive=False),
        help="LaTeX: rows (the default), rows with the parents' states in one tuple, or grids of two parents.",
    ),
    click.option("--across", metavar="PARENT", help="LaTeX: the parent along the top of a grid."),
)
paper_options = stacked(
    click.option("--label", metavar="PREFIX", help="LaTeX: what every label starts with."),
    width_option,
    bare_option,
    standalone_option,
)
size_options = stacked(
    click.option(
        "-n",
        "--n",
        "n",
        multiple=True,
        callback=_sizes,
        metavar="N",
        help="The number of parents, or GROUP=N for each group.",
    ),
    click.option("--levels", type=int, help="The number of levels of a MAX or MIN gate."),
)


def format_options(*formats: str) -> Decorator:
    choice = click.Choice(formats, case_sensitive=False)
    return stacked(click.option("--format", type=choice, help="The default is text."), output_option)


def gate_keywords(options: dict[str, Any]) -> dict[str, Any]:
    """Take the gate options that a command has out of `options`, as keywords for `symgates.gate`."""
    return {
        key: options.pop(key)
        for key in ("n", "levels", "calculus", "tnorm", "assume", "set", "latex")
        if key in options
    }


def takes(metavar: str, load: Command, *own: Decorator) -> Decorator:
    """Add an argument with the options of a gate or a network, and hand the command what `load` makes of them."""

    def decorate(command: Command) -> Command:
        @stacked(
            click.argument("source", metavar=metavar),
            *own,
            calculus_option,
            tnorm_option,
            assume_option,
            set_option,
        )
        @wraps(command)
        def loading(source: str, **options: Any) -> Any:
            subject = load(source, **gate_keywords(options))
            return command(subject, **options)

        return loading

    return decorate


takes_gate = takes(
    "GATE", lambda source, **options: symgates.gate(source, **options), size_options, latex_option
)
