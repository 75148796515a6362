"""Commands on networks, and those that take a gate or a network."""

from collections.abc import Sequence
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from symgates.cli import options as shared
from symgates.cli.console import emit, write
from symgates.errors import InputError

if TYPE_CHECKING:
    from symgates.api.gate import Gate
    from symgates.api.network import Network

_model_options = shared.stacked(
    shared.calculus_option, shared.tnorm_option, shared.assume_option, shared.set_option
)
_order_option = click.option(
    "--order", metavar="A,B,…", help="Rebuild the network with its variables in this order."
)


def takes_network(command: shared.Command) -> shared.Command:
    """Add the argument NETWORK and its options, and hand the command the network that they describe."""

    @shared.stacked(click.argument("source", metavar="NETWORK"), _model_options)
    @wraps(command)
    def with_network(source: str, **options: Any) -> Any:
        from symgates.api.network import network

        keywords = shared.gate_keywords(options)
        return command(network(source, **keywords), **options)

    return with_network


def takes_either(command: shared.Command) -> shared.Command:
    """The same for GATE-OR-NETWORK."""

    @shared.stacked(click.argument("source", metavar="GATE-OR-NETWORK"), shared.size_options, _model_options)
    @wraps(command)
    def with_either(source: str, **options: Any) -> Any:
        from symgates.api.gate import gate
        from symgates.api.network import network
        from symgates.read.network_sources import is_network

        keywords = shared.gate_keywords(options)
        if not is_network(source):
            if options.get("order") is not None:
                raise InputError(f"--order applies to a network, and {source} is a gate.")
            return command(gate(source, **keywords), **options)
        if (keywords.pop("n"), keywords.pop("levels")) != (None, None):
            raise InputError(f"-n and --levels size a gate, and {source} is a network.")
        return command(network(source, **keywords), **options)

    return with_either


@click.command()
@takes_network
@click.argument("asked", nargs=-1, metavar="[VARIABLE|PROPOSITION]...")
@click.option("--given", multiple=True, metavar="A=STATE", help="An observation or a proposition. Repeats.")
@click.option("--joint", is_flag=True, help="The weights together with the evidence, not conditioned on it.")
@click.option("--exact", is_flag=True, help="Exact numbers in place of floats.")
@shared.format_options("text", "latex", "json", "python")
@shared.standalone_option
def query(
    network: "Network",
    asked: Sequence[str],
    given: Sequence[str],
    joint: bool,
    exact: bool,
    format: str | None,
    output: str | None,
    standalone: bool,
) -> None:
    """Derive a joint, a marginal or a posterior in a network.

    NETWORK is a TOML or XDSL file, or one of burglary, dentist, level, meningitis, north-american and wumpus.
    Ask for variables, or for a proposition such as "cavity or toothache".
    """
    emit(network.query(asked, given, joint=joint, exact=exact), format, output, standalone=standalone)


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
    network: "Network",
    order: str | None,
    blanket: str | None,
    independent: tuple[str, str] | None,
    given: Sequence[str],
    format: str | None,
    output: str | None,
) -> None:
    """Count a network's numbers, or find its independences."""
    if sum(it is not None for it in (order, blanket, independent)) > 1 or (given and not independent):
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
@click.option("--format", type=click.Choice(["bif", "xmlbif", "xdsl"], case_sensitive=False))
@shared.output_option
def export(subject: "Gate | Network", order: str | None, format: str | None, output: str | None) -> None:
    """Write a gate or a network as BIF, XMLBIF or XDSL."""
    from symgates.api.network import Network, network_of_gate
    from symgates.render.exports import export_format

    network = subject if isinstance(subject, Network) else network_of_gate(subject.model)
    write(
        (network if order is None else network.reordered(order)).exported(export_format(output, format)),
        output,
    )


@click.command()
@takes_either
@_order_option
@click.option(
    "--format", type=click.Choice(["tikz", "dot"], case_sensitive=False), help="The default is tikz."
)
@shared.output_option
@shared.standalone_option
def draw(
    subject: "Gate | Network", order: str | None, format: str | None, output: str | None, standalone: bool
) -> None:
    """Draw a gate or a network, as TikZ or DOT."""
    from symgates.api.network import Network

    drawing = subject.draw(order) if isinstance(subject, Network) else subject.draw()
    emit(drawing, format, output, standalone=standalone)


COMMANDS = (query, structure, export, draw)
