"""A gate, and everything that can be asked of it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, Never, TypeAlias

from symgates import limits
from symgates.api.arguments import (
    Assumptions,
    Expression,
    Given,
    Keys,
    Settings,
    Size,
    State,
    TNorm,
    Values,
    Weights,
)
from symgates.api.tables import Entry, Table
from symgates.derive.entries import derive_entry, derive_row
from symgates.derive.validity import require_normalised, require_valid, valid_table
from symgates.errors import InputError, at
from symgates.model.variables import Variable
from symgates.read.files import FilePath
from symgates.read.gate import read_gate
from symgates.read.sources import given_keys, keys_of, with_options
from symgates.render.gate_file import render_gate_file
from symgates.render.output import Source
from symgates.render.texts import assumption_texts

if TYPE_CHECKING:
    import numpy as np
    import pandas
    import pyagrum
    import sympy
    from numpy.typing import ArrayLike, NDArray
    from pgmpy.factors.discrete import TabularCPD

    from symgates.api.behaviour import Properties
    from symgates.api.checks import Check
    from symgates.api.fits import FitToCases, FitToTable
    from symgates.api.formulas import Derivation, Formula
    from symgates.api.papers import Definition, Section
    from symgates.render.diagrams.drawing import Drawing

    TableObject: TypeAlias = pandas.DataFrame | pandas.Series | TabularCPD | pyagrum.Tensor


class Gate:
    """The effect Y of causes X1 … Xn: each Xi sets the weights of a latent ζi, and Y is a function of all the ζi.

    `symgates.gate` takes one from the catalogue or from a file. To define your own, give the keys of a gate file:

    >>> both = Gate(calculus="max-tnorm", combine="all(ζ)", local={0: [1, 0], 1: ["κ_i", 1]})
    >>> both.entry(y=0, given=(1, 1))
    Max(κ1, κ2)
    >>> both.evaluate({"κ1": 0.2, "κ2": 0.5}, x=(1, 1)).tolist()
    [0.5, 1.0]

    calculus     "sum-product" for a noisy gate. "max-tnorm", "max-min", "max-product" or "max-lukasiewicz" for an
                 uncertain one. Under "max-tnorm", results hold for every t-norm unless `tnorm` chooses one.
    combine      Y as a function of the list ζ, such as "any(ζ)" or "sum(ζ) >= k". `constants` gives the k.
    local        For each state of a cause, a weight for each state of its ζ. "rest" normalises the row, and q_i is
                 a parameter of each cause's own. `n` causes share this table, and 2 by default.
    parent       In place of n, causes with names and tables of their own. `group` has kinds of cause that are alike.
    rule         In place of local tables, weights that apply `when` the parents are in certain states.
    leak         The weights of ζL, a cause that is always there.
    formula      The entries themselves, in place of `combine` or to be checked against it.
    output       The name and the states of Y. `threshold` makes a state fully possible once enough causes allow it.
    assume, set  Relations such as "κL <= κ_i", and values such as {"q_i": "1 - p_i"}. `latex` has symbols' own LaTeX.

    Expressions are strings or SymPy expressions. `table`, `entry`, `steps` and `formula` derive closed forms, `check`
    and `properties` prove things, and `evaluate`, `code` and `export` give numbers. Each result prints as text, and
    has `render(format)` and `save(path)`. Bad input raises `InputError`.

    A gate never changes, so threads may share it. It pickles, and equals any gate for which `show` gives the same.
    """

    def __init__(
        self,
        /,
        *,
        calculus: str | None = None,
        tnorm: str | None = None,
        combine: Expression | None = None,
        formula: Expression | Mapping[State, Expression] | None = None,
        local: Mapping[State, Weights] | Sequence[Weights] | None = None,
        n: int | None = None,
        parent: Sequence[Keys] | None = None,
        group: Mapping[str, Keys] | None = None,
        rule: Sequence[Keys] | None = None,
        leak: Weights | Mapping[str, Weights] | None = None,
        output: str | Keys | None = None,
        threshold: Keys | None = None,
        constants: Settings | None = None,
        assume: Assumptions | None = None,
        set: Settings | None = None,
        latex: Mapping[str, str] | None = None,
        name: str | None = None,
        description: str | None = None,
        source: str | None = None,
        format: int | None = None,
        **misspelt: Never,
    ) -> None:
        self.model = read_gate(given_keys(locals()))
        require_valid(self.model)

    @property
    def name(self) -> str:
        """Its name in the catalogue, in its keys or of its file."""
        return self.model.name

    @property
    def calculus(self) -> str:
        """The name of its calculus."""
        return self.model.calculus.name

    @property
    def parents(self) -> tuple[Variable, ...]:
        """The causes, each with its `name` and its `states`."""
        return self.model.parents

    @property
    def output(self) -> Variable:
        """The effect, with its `name` and its `states`."""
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
        return Source.of(self.model.remember(Source, lambda: render_gate_file(self.model.keys)), ".toml")

    def table(self, compact: bool = False) -> Table:
        """Every entry in closed form. `table[1, 0]` is a row, and `table.save("gate.tex")` writes it for a paper.

        A `compact` table prints equal rows as one, and so serves a large n where causes share their parameters.
        """
        is_too_large = self.model.row_count * self.model.output.size > limits.TABLE_ENTRIES
        return Table(self.model, () if compact and is_too_large else valid_table(self.model), compact)

    def entry(self, y: State, given: Given, *, wrt: Expression | Sequence[Expression] = ()) -> sympy.Expr:
        """One entry as a SymPy expression. `derive` gives it as text or LaTeX, however large it is."""
        return self.derive(y, given, wrt=wrt).expression

    def derive(self, y: State, given: Given, *, wrt: Expression | Sequence[Expression] = ()) -> Entry:
        """The weight of the state `y` where the parents are as `given`: (1, 0), or {"Flu": "yes", "Cold": "no"}.

        With `wrt` it is the derivative in that parameter, or in each of a list in turn.
        """
        model = self.model
        places = model.locate(given)
        with at("y"):
            state = model.output.index(y)
        if model.function is not None:
            return Entry(model, places, state, derive_entry(model, places, state)).derivative(wrt)
        row = derive_row(model, places)
        require_normalised(model, places, row)
        return Entry(model, places, state, row[state]).derivative(wrt)

    def steps(self, y: State, given: Given) -> Derivation:
        """The derivation of one entry, law by law."""
        from symgates.api.formulas import derivation

        return derivation(self.derive(y, given))

    def formula(self) -> Formula:
        """The formula for any number of causes, with its proof."""
        from symgates.api.formulas import formula

        return formula(self.model)

    def check(
        self,
        table: FilePath | TableObject | None = None,
        *,
        label: str | int | None = None,
        y: State | None = None,
        across: str | None = None,
        rename: Mapping[str, str] | None = None,
        digits: int | None = None,
        decimal: Literal["point", "comma"] | None = None,
        juxtaposition: Literal["tnorm", "product"] | None = None,
        timeout: float = limits.PROOF_SECONDS,
    ) -> Check | Formula:
        """A verdict on a table or an equation, as a file or as text. Without one, on the gate's own `formula`.

        A table may also be a DataFrame, a Series, a CPD of pgmpy or a tensor of pyAgrum.
        `label` picks one of a document's tables or equations. `y` is the output's state where that is not named, and
        `across` the variable whose states head the columns. `rename` maps the paper's names to the gate's.
        Decimals are rounded to `digits`, and have the sign `decimal`. `juxtaposition` is what factors side by side
        mean under max. Each proof may take `timeout` seconds.
        """
        if table is None:
            from symgates.api.formulas import check_formula

            return check_formula(self.model)
        from symgates.api.checks import check_file
        from symgates.read.tables.claims import Hints

        hints = Hints(label, y, across, rename or {}, digits, decimal, juxtaposition)
        return check_file(self.model, table, hints, timeout)

    def fit(
        self,
        table: FilePath | TableObject | ArrayLike | None = None,
        *,
        cases: FilePath | Mapping[str, ArrayLike] | None = None,
        effect: str | None = None,
        counts: str | None = None,
        ignore: Sequence[str] = (),
        label: str | int | None = None,
        y: State | None = None,
        across: str | None = None,
        rename: Mapping[str, str] | None = None,
        digits: int | None = None,
        decimal: Literal["point", "comma"] | None = None,
    ) -> FitToTable | FitToCases:
        """The parameters that come closest to a `table` of numbers, or under which the `cases` are likeliest.

        The table is any that `check` reads, an array as `evaluate` gives it, or "file.bif:Node".
        Cases are a file, a DataFrame or a mapping, with a column for each variable and perhaps one of `counts`.
        Given the `effect`'s column, a gate with a shared table takes as its parents all others but those to `ignore`.
        The other options are those of `check`.

        >>> gate("noisy-or").fit("X1,X2,P(Y=1)\\n0,1,0.8\\n1,1,0.88").values
        {'q1': 0.6, 'q2': 0.2}
        """
        from symgates.api.fitting import fit_to_cases, fit_to_table
        from symgates.read.tables.claims import Hints

        hints = Hints(label, y, across, rename or {}, digits, decimal)
        if (table is None) == (cases is None):
            raise InputError(
                "fit takes either a table or cases. Name the table after the gate, or pass --cases FILE."
            )
        is_for_cases = {"effect": effect, "counts": counts, "ignore": ignore or None}
        is_for_tables = {"y": y, "across": across, "digits": digits, "decimal": decimal}
        for name, value in (is_for_cases if cases is None else is_for_tables).items():
            if value is not None:
                raise InputError(f"{name}: it applies only to {'cases' if cases is None else 'a table'}.")
        if cases is None:
            return fit_to_table(self.model, table, hints)
        return fit_to_cases(self.model, cases, effect, counts, ignore, hints)

    def properties(self, timeout: float = limits.PROOF_SECONDS) -> Properties:
        """Whether the gate is normalised, symmetric, monotone and reinforcing, each proved or refuted."""
        from symgates.api.behaviour import Properties
        from symgates.check.properties import examine

        return Properties(self.model, examine(self.model, timeout))

    def code(self, target: str = "python", *, any_n: bool = False) -> Source:
        """A module in `python`, `numpy`, `jax`, `torch`, `c`, `r` or `stan`, which needs nothing from symgates.

        With `any_n` it serves every number of parents, and takes each family of parameters as a vector.
        """
        from symgates.api.code import code

        return code(self.model, target, any_n)

    def evaluate(
        self, values: Values | None = None, x: Given | ArrayLike | None = None, tnorm: TNorm | None = None
    ) -> NDArray[np.float64]:
        """The table as an array indexed [x1]…[xn][y], or the weights of Y for the rows of states `x`.

        `values` has a number or an array for each parameter, or for a family such as "q_i". The default `tnorm` is min.
        """
        from symgates.api.code import evaluate

        return evaluate(self.model, values, x, tnorm)

    def to_pgmpy(self, values: Values | None = None, network: object = None) -> TabularCPD:
        """The table for pgmpy's `add_cpds`, at `values` as `evaluate` takes them, in the states of a `network`."""
        from symgates.api.peers import to_pgmpy

        return to_pgmpy(self.model, values, network)

    def to_pyagrum(
        self, values: Values | None = None, network: pyagrum.BayesNet | None = None
    ) -> pyagrum.Tensor:
        """The table for pyAgrum's `fillWith`, at `values` as `evaluate` takes them, over a `network`'s variables."""
        from symgates.api.peers import to_pyagrum

        return to_pyagrum(self.model, values, network)

    def export(self, path: FilePath, format: str | None = None) -> None:
        """Write the gate, with its parents, as `bif`, `xmlbif`, `xdsl`, `pgmx` or `toml`, or as the extension says."""
        from symgates.api.network import network_of_gate

        network_of_gate(self.model).export(path, format)

    def definition(self) -> Definition:
        """f and the local tables as mathematics, in LaTeX or Markdown."""
        from symgates.api.papers import Definition

        return Definition(self.model)

    def section(self) -> Section:
        """A section for a paper, in LaTeX or Markdown: `gate.section().save("gate.tex")`."""
        from symgates.api.papers import Section

        return Section(self.model)

    def draw(self, any_n: bool = False) -> Drawing:
        """The diagram X → ζ → Y, which renders as TikZ, DOT or Mermaid. With `any_n` it has X1, dots and Xn."""
        from symgates.render.diagrams.drawing import draw_gate

        return draw_gate(self.model, any_n)

    def __eq__(self, other: object) -> bool:
        return self.show() == other.show() if isinstance(other, Gate) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.show())

    def __repr__(self) -> str:
        return f"<Gate {self.name}: {self.calculus}, {len(self.parents)} parents>"


def gate(
    source: FilePath | Gate,
    /,
    n: Size | None = None,
    *,
    levels: int | None = None,
    calculus: str | None = None,
    tnorm: str | None = None,
    assume: Assumptions | None = None,
    set: Settings | None = None,
    latex: Mapping[str, str] | None = None,
) -> Gate:
    """A gate by its name in `gates()`, from a gate file, or as a variant of another.

    `n` is the number of parents, and `levels` that of the states of a graded gate. `calculus` and `tnorm` replace
    the gate's own, and `assume`, `set` and `latex` add to its own.

    >>> gate("noisy-or", n=2, set={"q_i": "1 - p_i"}).derive(y=1, given=(1, 1))
    1 - (1 - p1)*(1 - p2)
    """
    keys = source.model.keys if isinstance(source, Gate) else keys_of(source, levels)
    with at(source.name if isinstance(source, Gate) else str(source)):
        built = Gate(**with_options(keys, n, calculus, tnorm, assume, set, latex))
    is_other = any(built.model.keys.get(key) != keys.get(key) for key in ("calculus", "tnorm"))
    if is_other or (isinstance(source, Gate) and source.model.has_other_calculus):
        built.model = replace(built.model, has_other_calculus=True)
    return built
