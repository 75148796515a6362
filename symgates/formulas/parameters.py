"""A proved formula in the gate's own parameters, as in 1 - ∏ q_i over the causes present."""

from functools import lru_cache
from typing import NamedTuple

from symgates.algebra.names import family_of
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import ONE, ZERO, Term, parameter, parameters_of
from symgates.errors import InputError, quietly
from symgates.formulas.expansion import Segment, Sizes
from symgates.formulas.induction import Proof
from symgates.formulas.operators import Operator, next_weights
from symgates.model.gate import Model, Row
from symgates.read.gate import read_gate
from symgates.read.sources import with_options


class Over(NamedTuple):
    """The ⊗ (or ⊕) of a weight over the parents of a segment that are in one state."""

    is_product: bool
    weight: Term
    segment: Segment
    state: str


@lru_cache(maxsize=16)
def family_table(model: Model, segment: Segment) -> dict[str, Row] | None:
    """The local table that the members of a segment share, with `_i` for a member's number."""
    if "parent" in model.keys or "rule" in model.keys:
        return None
    size = len(model.scope[segment.name].args) + 2  # two more, which no setting for a single parent reaches
    try:
        with quietly():
            keys = with_options(model.keys, size if segment.name == "ζ" else {segment.name: size})
            model = read_gate({key: value for key, value in keys.items() if key != "formula"})
    except InputError:
        return None
    tables = []
    for number, member in enumerate(model.scope[segment.name].args, 1):
        latent = model.latents[member.value]
        assert latent.parent is not None
        names = parameters_of(*(weight for row in latent.rows for weight in row))
        families = {parameter(name): parameter(family_of(name, number)) for name in names}
        rows = [tuple(Algebra(model.calculus).rebuild(it, families) for it in row) for row in latent.rows]
        tables.append(dict(zip(model.parents[latent.parent].states, rows, strict=True)))
    return tables[0] if all(it == tables[0] for it in tables) else None


def in_parameters(model: Model, proof: Proof) -> tuple[list[Term | None], dict[Term, Over]]:
    """For each state of Y, the formula over symbols that each stand for an `Over`, where it has that form."""
    algebra, symbols = Algebra(model.calculus), dict[Over, Term]()

    def restated(operator: Operator) -> Term | None:
        table, is_product = family_table(model, operator.segment), operator.sizes == Sizes(0)
        if (
            table is None
            or operator.segment.skip
            or not (
                is_product or (operator.sizes, operator.outside, operator.earlier) == (Sizes(1), ONE, None)
            )
        ):
            return None
        factors = []
        for state, row in table.items():
            weights = dict(zip(next_weights(operator.segment), row, strict=True))
            weight = algebra.spell(
                algebra.rebuild(operator.outside if is_product else operator.inside, weights)
            )
            if weight is (ZERO if is_product else ONE):
                return None  # it would only say that no parent is in this state
            if weight is not (ONE if is_product else ZERO):
                over = Over(is_product, weight, operator.segment, state)
                factors.append(symbols.setdefault(over, parameter(f"∏{len(symbols):04}")))
        return algebra.times(ONE, *factors) if is_product else algebra.plus(ZERO, *factors)

    values = {
        it.symbol: restated(operator) for each in proof.inductions for operator, it in each.hypotheses.items()
    }
    for place, row in proof.fixed.items():
        latent = model.latents[place]
        values |= dict(zip(row, latent.rows[0] if latent.is_leak else [None] * len(row), strict=True))
    known = {symbol: value for symbol, value in values.items() if value is not None}
    formulas = [
        algebra.rebuild(it.formula, known)
        if all(parameter(name) in known for name in parameters_of(it.formula))
        else None
        for it in proof.conclusions
    ]
    return formulas, {symbol: over for over, symbol in symbols.items()}
