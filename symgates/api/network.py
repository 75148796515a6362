"""A network, and everything that can be asked of it."""

from collections.abc import Mapping
from os import PathLike
from typing import Any

from symgates.api.answers import Answer, Blanket, Independence, Structure
from symgates.derive.validity import require_valid
from symgates.errors import at
from symgates.model.gate import Model
from symgates.model.network import Factor, Net, Node
from symgates.model.variables import Variable
from symgates.networks import structure
from symgates.networks.inference import Inference
from symgates.read.files import FilePath
from symgates.read.network import read_network
from symgates.read.network_questions import Evidence, Names, read_names, read_question
from symgates.read.network_sources import network_keys
from symgates.read.sources import plain_values, with_options
from symgates.render.drawing import Drawing, draw_gate, draw_graph
from symgates.render.exports import export_format, render_export, require_exportable
from symgates.render.output import write_file
from symgates.render.plain import assumption_texts

__all__ = ["Drawing", "Network", "draw_gate", "export_gate", "network", "network_of_gate"]


class Network:
    """A network from the keys of a network file. Expressions are strings in the notation, or SymPy expressions.

    >>> rain = {"states": ["no", "yes"], "table": ["rest", "r"]}
    >>> wet = {"states": ["no", "yes"], "gate": "leaky-noisy-or", "parents": ["Rain"]}
    >>> Network(calculus="sum-product", node={"Rain": rain, "Wet": wet}).query("Rain=yes", given="Wet=no")
    P(Rain=yes | Wet=no) = q1*r/(1 - (1 - q1)*r)
    """

    def __init__(self, net: Net | None = None, /, **keys: Any) -> None:
        self.net = net or read_network({key: it for key, it in plain_values(keys).items() if it is not None})
        for name, node in self.net.nodes.items():
            if isinstance(node.definition, Model):
                with at(f"node {name}"):
                    require_valid(node.definition)
        self._inference = Inference(self.net)

    @property
    def name(self) -> str:
        return self.net.name

    @property
    def calculus(self) -> str:
        return self.net.calculus.name

    @property
    def variables(self) -> Mapping[str, Variable]:
        return self.net.variables

    @property
    def parameters(self) -> list[str]:
        """The names of the parameters, in natural order."""
        return list(self.net.parameters)

    def query(
        self, asked: Names = (), given: Evidence | None = None, *, joint: bool = False, exact: bool = False
    ) -> Answer:
        """The weights of a variable, of several, or of a proposition, conditioned on `given` unless `joint`.

        With nothing asked, it is the weight of the evidence. Numbers are floats unless `exact`.
        """
        question = read_question(self.net, asked, () if given is None else given)
        joint = joint or not question.targets
        return Answer(self.net, question, joint, self._inference.answer(question, joint, exact))

    def structure(self, order: Names | None = None) -> Structure:
        """Parents and free numbers: as they stand, or when the variables are added in another order."""
        net = self.net
        parents = self._parents(order)
        counts = tables = {name: structure.table_numbers(net, name, own) for name, own in parents.items()}
        if order is None and net.joint is None:
            counts = {name: structure.node_numbers(net, net.nodes[name]) for name in parents}
        return Structure(net.name, parents, counts, sum(tables.values()), structure.joint_numbers(net))

    def blanket(self, variable: str) -> Blanket:
        """The Markov blanket: given it, the variable is independent of all others."""
        name = self.net.variable(variable).name
        return Blanket(name, structure.blanket(self.net, name))

    def independent(self, first: Names, second: Names, given: Names = ()) -> Independence:
        """Conditional independence: by d-separation in a network, and by the numbers in a joint table."""
        a, b, c = (read_names(self.net, names) for names in (first, second, given))
        holds, by_graph = structure.is_independent(self.net, a, b, c), self.net.joint is None
        return Independence(a, b, c, holds, by_graph, () if by_graph else assumption_texts(self.net.algebra))

    def reordered(self, order: Names) -> "Network":
        """The same joint as a network of tables whose variables come in `order`."""
        with at("order"):
            return Network(structure.rebuilt(self.net, read_names(self.net, order)))

    def exported(self, format: str) -> str:
        """The text of a file in `bif`, `xmlbif` or `xdsl`."""
        format = export_format(None, format)
        with at(self.name):
            require_exportable(self.net)
            return render_export(
                self.reordered(list(self.variables)).net if self.net.joint else self.net, format
            )

    def export(self, path: FilePath, format: str | None = None) -> None:
        """Write BIF, XMLBIF or XDSL. The file's extension picks the format unless one is given."""
        write_file(path, self.exported(export_format(path, format)))

    def draw(self, order: Names | None = None) -> Drawing:
        """The graph, or the one that another order gives, which renders as TikZ or DOT."""
        return draw_graph(self.name, self._parents(order))

    def _parents(self, order: Names | None) -> dict[str, tuple[str, ...]]:
        net = self.net
        if order is None and net.joint is None:
            return {name: net.parents[name] for name in net.variables}
        with at("" if order is None else "order"):
            return structure.parents_in_order(
                net, list(net.variables) if order is None else read_names(net, order)
            )

    def __repr__(self) -> str:
        return f"<Network {self.name}: {self.calculus}, {len(self.variables)} variables>"


def network(
    source: Any,
    /,
    *,
    calculus: str | None = None,
    tnorm: str | None = None,
    assume: Any = None,
    set: Mapping[Any, Any] | None = None,
) -> Network:
    """A shipped network, a TOML or XDSL file, or a Bayesian network of pgmpy or pyAgrum.

    >>> network("meningitis").query("Meningitis", given={"StiffNeck": "yes"})["yes"]
    0.0008
    """
    keys, folder = network_keys(source)
    with at(str(source) if isinstance(source, str | PathLike) else ""):
        return Network(read_network(with_options(keys, None, calculus, tnorm, assume, set), folder))


def network_of_gate(model: Model) -> Network:
    """The gate under its parents, of which nothing is known."""
    nodes = {}
    for parent in model.parents:
        size = parent.size
        weight = model.calculus.ignorance(size)
        nodes[parent.name] = Node(parent, (), Factor.of([parent.name], [weight] * size))
    nodes[model.output.name] = Node(model.output, tuple(nodes), model)
    return Network(Net(model.name, model.algebra, {name: it.variable for name, it in nodes.items()}, nodes))


def export_gate(model: Model, path: FilePath, format: str | None = None) -> None:
    network_of_gate(model).export(path, format)
