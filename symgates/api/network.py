"""A network, and everything that can be asked of it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Never, overload

from symgates.algebra.terms import Term, parameter
from symgates.api.answers import Answer, Blanket, Independence, Structure
from symgates.api.arguments import Assumptions, Keys, Settings
from symgates.derive.validity import require_valid
from symgates.errors import InputError, at
from symgates.model.gate import Model
from symgates.model.network import Factor, Net, Node
from symgates.model.variables import Variable
from symgates.networks import structure
from symgates.networks.inference import Inference
from symgates.networks.unread import without_unread
from symgates.read.files import FilePath
from symgates.read.keys import as_count
from symgates.read.network import read_network
from symgates.read.network_cells import Varied, read_varied
from symgates.read.network_questions import Evidence, Names, read_names, read_question
from symgates.read.network_sources import network_keys
from symgates.read.sources import given_keys, with_options
from symgates.render.diagrams.drawing import Drawing, draw_graph
from symgates.render.networks.exports import export_format, render_export, require_exportable
from symgates.render.networks.queries import Reply
from symgates.render.output import write_file
from symgates.render.texts import assumption_texts

if TYPE_CHECKING:
    from pgmpy.models import DiscreteBayesianNetwork
    from pyagrum import BayesNet

    from symgates.api.cases import Answers
    from symgates.api.sensitivities import Sensitivities
    from symgates.networks.sensitivity.weights import Weights


class Network:
    """Variables with tables or gates, under one calculus. `symgates.network` loads one.

    To define your own, give the keys of a network file. `node` has each variable's `states` and `parents`, with a
    `table`, the name of a `gate` or a gate's own keys. `joint` has one table over all `variables` instead.
    The other keys are those of `Gate`. As a gate does, a network pickles, compares and may be shared by threads.

    >>> rain = {"states": ["no", "yes"], "table": ["rest", "r"]}
    >>> wet = {"states": ["no", "yes"], "gate": "leaky-noisy-or", "parents": ["Rain"]}
    >>> Network(calculus="sum-product", node={"Rain": rain, "Wet": wet}).query("Rain=yes", given="Wet=no")
    P(Rain=yes | Wet=no) = q1*r/(1 - r*(1 - q1))
    """

    def __init__(
        self,
        /,
        *,
        calculus: str | None = None,
        tnorm: str | None = None,
        node: Mapping[str, Keys] | None = None,
        joint: Keys | None = None,
        assume: Assumptions | None = None,
        set: Settings | None = None,
        latex: Mapping[str, str] | None = None,
        name: str | None = None,
        description: str | None = None,
        source: str | None = None,
        format: int | None = None,
        **misspelt: Never,
    ) -> None:
        self.net = _validated(read_network(given_keys(locals())))

    @classmethod
    def _of(cls, net: Net) -> Network:
        network = cls.__new__(cls)
        network.net = net
        return network

    @cached_property
    def _inference(self) -> Inference:
        return Inference(self.net)

    @cached_property
    def _weights(self) -> Weights:
        from symgates.networks.sensitivity.weights import Weights

        return Weights(self.net)

    @property
    def name(self) -> str:
        """Its name in its keys or of its file."""
        return self.net.name

    @property
    def calculus(self) -> str:
        """The name of its calculus."""
        return self.net.calculus.name

    @property
    def variables(self) -> Mapping[str, Variable]:
        """Each variable by its name, with its `states`."""
        return dict(self.net.variables)

    @property
    def parameters(self) -> list[str]:
        """The names of the parameters, in natural order."""
        return list(self.net.parameters)

    @overload
    def query(
        self,
        asked: Names = (),
        given: Evidence | None = None,
        *,
        joint: bool = False,
        exact: bool = False,
        vary: Varied = (),
    ) -> Answer: ...

    @overload
    def query(
        self,
        asked: Names = (),
        given: Evidence | None = None,
        *,
        joint: bool = False,
        exact: bool = False,
        cases: object,
        rename: Mapping[str, str] | None = None,
        ignore: str | Sequence[str] = (),
        label: str | int | None = None,
    ) -> Answers: ...

    def query(
        self,
        asked: Names = (),
        given: Evidence | None = None,
        *,
        joint: bool = False,
        exact: bool = False,
        vary: Varied = (),
        cases: object = None,
        rename: Mapping[str, str] | None = None,
        ignore: str | Sequence[str] = (),
        label: str | int | None = None,
    ) -> Answer | Answers:
        """The weights of a variable, of several, or of a proposition, conditioned on `given` unless `joint`.

        With nothing asked, it is the weight of the evidence. Numbers are floats unless `exact`.
        `vary` makes entries symbols, as {"θ": "P(lung=yes | smoke=yes)"} does, and scales the rest of their rows.
        `cases` is a file, a DataFrame or a mapping with a column for each observed variable, and gives `Answers`.
        `rename` has the network's word for a column or a state, and the columns in `ignore` are only copied.
        `label` picks a sheet of a workbook.

        >>> network("burglary").query("Burglary", cases={"JohnCalls": ["yes", "no", None]})["yes"].round(4)
        array([0.0163, 0.0002, 0.001 ])
        """
        question = read_question(self.net, asked, () if given is None else given, has_cases=cases is not None)
        joint = joint or not question.targets
        if cases is not None:
            from symgates.api.cases import query_cases

            if vary:
                raise InputError("--vary gives a formula, and --cases gives numbers. Choose one.")
            return query_cases(self._inference, question, cases, rename or {}, ignore, label, joint, exact)
        if rename or ignore or label is not None:
            raise InputError("--rename, --ignore and --label are about a file, so they go with --cases.")
        if not vary:
            return Answer(Reply(self.net, question, joint, self._inference.answer(question, joint, exact)))
        from symgates.networks.interpolation import interpolated
        from symgates.networks.variation import Variation

        symbols = read_varied(self.net, vary)
        variation = Variation(self.net, {cell: parameter(name) for cell, name in symbols.items()})
        inference = Inference(variation.net)
        weights: Sequence[Term | Decimal] | None = None
        if self.net.calculus.subtracts and not self.net.parameters:
            weights = interpolated(inference, question, joint, exact)
        weights = weights or inference.answer(question, joint, exact)
        return Answer(Reply(variation.net, question, joint, weights, variation.notes))

    def sensitivity(
        self,
        asked: Names = (),
        given: Evidence | None = None,
        *,
        joint: bool = False,
        exact: bool = False,
        top: int = 20,
    ) -> Sensitivities:
        """The derivative of a proposition's weight in every parameter and entry, the largest first.

        Under max, each has the range over which it leaves the answer unchanged. Tables and the plot show the `top`.

        >>> network("burglary").sensitivity("Burglary=yes", given="JohnCalls, MaryCalls")["b"].derivative
        203.621825175
        """
        from symgates.api.sensitivities import Sensitivities
        from symgates.networks.sensitivity.analysis import ranked

        question = read_question(self.net, asked, () if given is None else given, is_claim=True)
        with at("top"):
            top = as_count(top, 1)
        return Sensitivities(
            ranked(self._inference, self._weights, question, joint or not question.targets, exact), top
        )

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

    def reordered(self, order: Names) -> Network:
        """The same joint as a network of tables whose variables come in `order`."""
        with at("order"):
            return self._of(structure.rebuilt(self.net, read_names(self.net, order)))

    def exported(self, format: str) -> str:
        """The text of a file in `toml`, `bif`, `xmlbif`, `xdsl` or `pgmx`."""
        format = export_format(None, format)
        with at(self.name):
            net = without_unread(self.net)
            if format == "toml":
                from symgates.render.networks.network_file import render_network_file

                return render_network_file(net)
            require_exportable(net)
            return render_export(structure.rebuilt(net, list(net.variables)) if net.joint else net, format)

    def save(self, path: FilePath, format: str | None = None) -> None:
        """Write a network file in TOML, or BIF, XMLBIF, XDSL or PGMX. By default the extension says which."""
        write_file(path, self.exported(export_format(path, format)))

    export = save

    def draw(self, order: Names | None = None) -> Drawing:
        """The graph, or the one that another order gives, which renders as TikZ or DOT."""
        return draw_graph(self.name, self._parents(order))

    def _parents(self, order: Names | None) -> dict[str, tuple[str, ...]]:
        net = self.net
        if order is None and net.joint is None:
            return {name: net.parents[name] for name in net.variables}
        with at("" if order is None else "order"):
            names = list(net.variables) if order is None else read_names(net, order)
            return structure.parents_in_order(net, names)

    def __eq__(self, other: object) -> bool:
        return self.net.signature == other.net.signature if isinstance(other, Network) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.net.signature)

    def __getstate__(self) -> dict[str, Net]:
        return {"net": self.net}

    def __repr__(self) -> str:
        return f"<Network {self.name}: {self.calculus}, {len(self.variables)} variables>"


def network(
    source: FilePath | DiscreteBayesianNetwork | BayesNet,
    /,
    *,
    calculus: str | None = None,
    tnorm: str | None = None,
    assume: Assumptions | None = None,
    set: Settings | None = None,
) -> Network:
    """A shipped network, a TOML, BIF, XMLBIF, XDSL or PGMX file, or a Bayesian network of pgmpy or pyAgrum.

    The options are those of `gate`.

    >>> network("meningitis").query("Meningitis", given={"StiffNeck": "yes"})["yes"]
    0.0008
    """
    keys, folder = network_keys(source)
    with at(str(source) if isinstance(source, str | PathLike) else ""):
        keys = with_options(keys, None, calculus, tnorm, assume, set)
        return Network._of(_validated(read_network(keys, folder)))


def _validated(net: Net) -> Net:
    for name, node in net.nodes.items():
        if isinstance(node.definition, Model):
            with at(f"node {name}"):
                require_valid(node.definition)
    return net


def network_of_gate(model: Model) -> Network:
    """The gate under its parents, of which nothing is known."""
    nodes = {}
    for parent in model.parents:
        weights = [model.calculus.ignorance(parent.size)] * parent.size
        nodes[parent.name] = Node(parent, (), Factor.of([parent.name], weights))
    nodes[model.output.name] = Node(model.output, tuple(nodes), model)
    keys = {key: model.keys[key] for key in ("calculus", "tnorm") if key in model.keys}
    variables = {name: node.variable for name, node in nodes.items()}
    return Network._of(Net(model.name, model.algebra, variables, nodes, keys=keys))
