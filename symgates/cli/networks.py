"""Commands on networks, and those that take a gate or a network."""

from collections.abc import Sequence
from typing import Any

import click

import symgates
from symgates.cli import options as shared
from symgates.cli.console import emit, write
from symgates.errors import InputError


def _gate_or_network(
    source: str, n: Any, levels: int | None, latex: Any, **options: Any
) -> "symgates.Gate | symgates.Network":
    from symgates.read.network_sources import is_network

    if not is_network(source):
        if click.get_current_context().params["order"] is not None:
            raise InputError(f"--order applies to a network, and {source} is a gate.")
        return symgates.gate(source, n, levels=levels, latex=latex, **options)
    if (n, levels) != (None, None):
        raise InputError(f"-n and --levels size a gate, and {source} is a network.")
    if latex:
        raise InputError(
            f"--latex spells a gate's symbols, and {source} is a network. Use its [latex] table."
        )
    return symgates.network(source, **options)


takes_network = shared.takes("NETWORK", lambda source, **options: symgates.network(source, **options))
takes_either = shared.takes("GATE-OR-NETWORK", _gate_or_network, shared.size_options, shared.latex_option)
_order_option = click.option(
    "--order", metavar="A,B,…", help="Rebuild the network with its variables in this order."
)


_question_options = shared.stacked(
    click.option(
        "--given", multiple=True, metavar="A=STATE", help="An observation or a proposition. Repeats."
    ),
    click.option(
        "--joint", is_flag=True, help="The weights together with the evidence, not conditioned on it."
    ),
    click.option("--exact", is_flag=True, help="Exact numbers in place of floats."),
)


@click.command()
@takes_network
@click.argument("asked", nargs=-1, metavar="[VARIABLE|PROPOSITION]...")
@_question_options
@click.option(
    "--vary",
    multiple=True,
    metavar="NAME=ENTRY",
    help='An entry as a symbol: "t=P(lung=yes | smoke=yes)". Repeats.',
)
@click.option("--cases", metavar="FILE", help="Answer each row of a CSV file or a workbook, as CSV.")
@click.option(
    "--rename",
    multiple=True,
    callback=shared.assignments,
    metavar="ITS=OURS",
    help="The cases' name for a variable or a state. Repeats.",
)
@click.option("--ignore", multiple=True, metavar="COLUMN", help="A column that is no observation. Repeats.")
@click.option("--label", metavar="SHEET", help="The sheet of the cases, in a workbook that has several.")
@shared.format_options("text", "latex", "json", "python", "csv")
@shared.standalone_option
def query(
    network: "symgates.Network",
    asked: Sequence[str],
    format: str | None,
    output: str | None,
    standalone: bool,
    **options: Any,
) -> None:
    """Derive a joint, a marginal or a posterior in a network.

    NETWORK is a TOML, BIF, XMLBIF, XDSL or PGMX file, or one of burglary, dentist, level, marseille,
    meningitis, north-american and wumpus. Ask for variables, or for a proposition such as "cavity or toothache".
    """
    emit(network.query(asked, **options), format, output, standalone=standalone)


@click.command(short_help="Rank a network's parameters and entries by their effect on an answer.")
@takes_network
@click.argument("asked", nargs=-1, metavar="PROPOSITION")
@_question_options
@click.option("--top", type=int, default=20, metavar="N", help="How many to show or plot. The default is 20.")
@click.option("--all", is_flag=True, help="List every parameter and entry, as JSON and CSV do.")
@shared.format_options("text", "latex", "markdown", "csv", "json", "png", "pdf", "svg")
@shared.float_options
def sensitivity(
    network: "symgates.Network", asked: Sequence[str], format: str | None, output: str | None, **options: Any
) -> None:
    """The derivative of an answer in every parameter and entry of a network, the largest first.

    Under max, each has the range over which it leaves the answer unchanged.
    With -o FILE.png or .svg, or --format pdf, it draws a tornado plot.
    """
    question = {key: options.pop(key) for key in ("given", "joint", "exact", "top")}
    emit(network.sensitivity(asked, **question), format, output, **options)


@click.command()
@takes_network
@_order_option
@click.option("--blanket", metavar="VARIABLE", help="Its Markov blanket.")
@click.option(
    "--independent", nargs=2, metavar="A B", help="Whether two variables, or lists, are independent."
)
@click.option("--given", multiple=True, metavar="VARIABLE", help="For --independent. Repeats.")
@shared.format_options("text", "json")
def structure(
    network: "symgates.Network",
    order: str | None,
    blanket: str | None,
    independent: tuple[str, str] | None,
    given: Sequence[str],
    format: str | None,
    output: str | None,
) -> None:
    """Count a network's numbers, or find its independences."""
    if (order, blanket, independent).count(None) < 2 or (given and not independent):
        raise InputError(
            "choose one of --order, --blanket and --independent. --given goes with --independent."
        )
    if independent:
        emit(network.independent(*independent, given), format, output)
    else:
        emit(network.structure(order) if blanket is None else network.blanket(blanket), format, output)


@click.command()
@takes_either
@_order_option
@click.option("--format", type=click.Choice(["bif", "xmlbif", "xdsl", "pgmx", "toml"], case_sensitive=False))
@shared.output_option
def export(subject: Any, order: str | None, format: str | None, output: str | None) -> None:
    """Write a gate or a network as BIF, XMLBIF, XDSL, PGMX or TOML."""
    from symgates.api.network import Network, network_of_gate
    from symgates.render.networks.exports import export_format

    network = subject if isinstance(subject, Network) else network_of_gate(subject.model)
    network = network if order is None else network.reordered(order)
    write(network.exported(export_format(output, format)), output)


@click.command()
@takes_either
@_order_option
@click.option(
    "--format",
    type=click.Choice(["tikz", "dot", "mermaid"], case_sensitive=False),
    help="The default is tikz.",
)
@shared.output_option
@shared.standalone_option
@click.option(
    "--any-n", is_flag=True, help="For a gate: the first cause, dots and the last, whatever their number."
)
def draw(
    subject: Any, order: str | None, any_n: bool, format: str | None, output: str | None, standalone: bool
) -> None:
    """Draw a gate or a network, as TikZ, DOT or Mermaid."""
    if any_n and not isinstance(subject, symgates.Gate):
        raise InputError("--any-n applies to a gate, and this is a network.")
    drawing = subject.draw(any_n=True) if any_n else subject.draw() if order is None else subject.draw(order)
    emit(drawing, format, output, standalone=standalone)


COMMANDS = (query, sensitivity, structure, export, draw)
