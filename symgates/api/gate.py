"""A gate, and everything that can be asked of it."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from symgates import limits
from symgates.api.tables import Entry, Table
from symgates.derive.entries import derive_entry, derive_row, derive_table
from symgates.derive.validity import require_normalised, require_normalised_table, require_valid
from symgates.errors import at
from symgates.model.gate import Model
from symgates.model.variables import Variable
from symgates.read.files import FilePath
from symgates.read.gate import read_gate
from symgates.read.sources import keys_of, plain_values, with_options
from symgates.render.gate_file import render_gate_file
from symgates.render.output import Source
from symgates.render.plain import assumption_texts

if TYPE_CHECKING:
    from symgates.api.behaviour import Properties
    from symgates.api.formulas import Derivation, Formula
    from symgates.api.network import Drawing

Given = str | Sequence[object] | Mapping[str, object]


class Gate:
    """A gate from the keys of a gate file. Expressions are strings in the notation, or SymPy expressions.

    >>> both = Gate(calculus="max-tnorm", combine="all(ζ)", local={0: [1, 0], 1: ["κ_i", 1]})
    >>> both.entry(y=0, given=(1, 1))
    Max(κ1, κ2)
    """

    def __init__(self, /, **keys: Any) -> None:
        self.model: Model = read_gate(
            {key: value for key, value in plain_values(keys).items() if value is not None}
        )
        require_valid(self.model)

    @property
    def name(self) -> str:
        return self.model.name

    @property
    def calculus(self) -> str:
        return self.model.calculus.name

    @property
    def parents(self) -> tuple[Variable, ...]:
        return self.model.parents

    @property
    def output(self) -> Variable:
        return self.model.output

    @property
    def parameters(self) -> list[str]:
        """The names of the parameters, in natural order."""
        return list(self.model.parameters)

    @property
    def assumptions(self) -> list[str]:
        """What was assumed, and what the local tables imply."""
        return assumption_texts(self.model.algebra)

    def show(self) -> Source:
        """The gate as a gate file."""
        return Source.of(render_gate_file(self.model.keys), ".toml")

    def table(self) -> Table:
        columns = derive_table(self.model)
        if self.model.function is None:
            require_normalised_table(self.model, columns)
        return Table(self.model, columns)

    def entry(self, y: object, given: Given) -> Any:
        """One entry as a SymPy expression. `derive` gives it as text or LaTeX, however large it is."""
        return self.derive(y, given).expression

    def derive(self, y: object, given: Given) -> Entry:
        """One entry, without the table. States go by name or by number."""
        model = self.model
        places = model.locate(given)
        with at("y"):
            state = model.output.index(y)
        if model.function is not None:
            return Entry(model, places, state, derive_entry(model, places, state))
        row = derive_row(model, places)
        require_normalised(model, places, row)
        return Entry(model, places, state, row[state])

    def steps(self, y: object, given: Given) -> "Derivation":
        """The derivation of one entry, law by law."""
        from symgates.api.formulas import derivation

        return derivation(self.derive(y, given))

    def formula(self) -> "Formula":
        """The formula for any number of causes, with its proof."""
        from symgates.api.formulas import formula

        return formula(self.model)

    def check(self, table: Any = None, **options: Any) -> Any:
        """A verdict on each cell of a table file, or without one on the gate's own `formula`."""
        if table is None:
            from symgates.api.formulas import check_formula

            return check_formula(self.model)
        from symgates.api.checks import check_table

        return check_table(self.model, table, **options)

    def properties(self, timeout: float = limits.PROOF_SECONDS) -> "Properties":
        """Whether the gate is normalised, symmetric, monotone and reinforcing, each proved or refuted."""
        from symgates.api.behaviour import properties

        return properties(self.model, timeout)

    def code(self, target: str = "python") -> Source:
        """A module in `python`, `numpy`, `c` or `r`."""
        from symgates.api.code import code

        return code(self.model, target)

    def evaluate(self, values: Mapping[str, Any] | None = None, x: Any = None, tnorm: Any = None) -> Any:
        """The table as a NumPy array indexed [x1]…[xn][y], or the weights of Y for the rows of states `x`."""
        from symgates.api.code import evaluate

        return evaluate(self.model, values, x, tnorm)

    def to_pgmpy(self, values: Mapping[str, Any] | None = None) -> Any:
        """The table as a TabularCPD."""
        from symgates.api.peers import to_pgmpy

        return to_pgmpy(self.model, values)

    def to_pyagrum(self, values: Mapping[str, Any] | None = None) -> Any:
        """The table as a Tensor."""
        from symgates.api.peers import to_pyagrum

        return to_pyagrum(self.model, values)

    def export(self, path: FilePath, format: str | None = None) -> None:
        """Write the gate, with its parents, as BIF, XMLBIF or XDSL."""
        from symgates.api.network import export_gate

        export_gate(self.model, path, format)

    def draw(self) -> "Drawing":
        """The diagram X → ζ → Y, which renders as TikZ or DOT."""
        from symgates.api.network import draw_gate

        return draw_gate(self.model)

    def __repr__(self) -> str:
        return f"<Gate {self.name}: {self.calculus}, {len(self.parents)} parents>"


def gate(
    source: FilePath | Gate,
    /,
    n: int | Mapping[str, int] | None = None,
    *,
    levels: int | None = None,
    calculus: str | None = None,
    tnorm: str | None = None,
    assume: Any = None,
    set: Mapping[Any, Any] | None = None,
) -> Gate:
    """A catalogue gate, a gate file or a variant of a gate, with the options of the commands.

    >>> gate("noisy-or", n=2, set={"q_i": "1 - p_i"}).derive(y=1, given=(1, 1))
    1 - (1 - p1)*(1 - p2)
    """
    keys = source.model.keys if isinstance(source, Gate) else keys_of(source, levels)
    with at(source.name if isinstance(source, Gate) else str(source)):
        return Gate(**with_options(keys, n, calculus, tnorm, assume, set))
