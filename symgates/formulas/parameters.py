"""A proved formula in the gate's own parameters, as in 1 - ∏ q_i over the causes present."""

from collections.abc import Mapping
from typing import NamedTuple

from symgates.algebra.names import family_of
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import ONE, ZERO, Term, parameter, parameters_of
from symgates.automaton.accumulators import Automaton
from symgates.errors import InputError
from symgates.formulas.induction import Proof
from symgates.formulas.operators import Operator, next_weights
from symgates.model.gate import Model, Row
from symgates.notation.segments import Segment, Sizes
from symgates.read.family import Family

Table = Mapping[str, Row]  # for each state of a parent


class Over(NamedTuple):
    """The ⊗ (or ⊕) of a weight over the parents of a segment that are in one state."""

    is_product: bool
    weight: Term
    segment: Segment
    state: str


def shared_tables(model: Model, automaton: Automaton, family: Family) -> dict[Segment, Table]:
    """The local table of all the members of each segment that has one, with `_i` for a member's number."""
    segments = () if "parent" in model.keys or "rule" in model.keys else automaton.shape.segments
    return {segment: table for segment in segments if (table := _shared(model, segment, family))}


def _shared(model: Model, segment: Segment, family: Family) -> Table:
    size = len(model.scope[segment.name].args) + 2  # two more, which no setting for a single parent reaches
    try:
        model = family.without_formula().at(size if segment.name == "ζ" else {segment.name: size})
    except InputError:
        return {}
    tables, algebra = [], Algebra(model.calculus)
    for number, member in enumerate(model.scope[segment.name].args, 1):
        latent = model.latents[member.value]
        families = {
            parameter(name): parameter(family_of(name, number)) for name in parameters_of(*latent.weights)
        }
        rows = [tuple(algebra.rebuild(weight, families) for weight in row) for row in latent.rows]
        tables.append(dict(zip(model.parents[member.value].states, rows, strict=True)))
    return tables[0] if tables.count(tables[0]) == len(tables) else {}


def in_parameters(
    model: Model, proof: Proof, tables: Mapping[Segment, Table]
) -> tuple[dict[int, Term], dict[Over, Term]]:
    """The formula of each state of Y that can be put in terms of `Over`s, and the symbols that stand for these."""
    algebra, symbols = Algebra(model.calculus), dict[Over, Term]()

    def restated(operator: Operator) -> Term | None:
        segment, is_product = operator.segment, operator.sizes == Sizes(0)
        is_sum = operator == Operator(segment, ONE, operator.inside, Sizes(1))
        if segment.skip or segment not in tables or not (is_product or is_sum):
            return None
        unit, absorbing, factors = *((ONE, ZERO) if is_product else (ZERO, ONE)), []
        for state, row in tables[segment].items():
            weights = dict(zip(next_weights(segment), row, strict=True))
            weight = algebra.spell(
                algebra.rebuild(operator.outside if is_product else operator.inside, weights)
            )
            if weight is absorbing:
                return None  # it would only say that no parent is in this state
            if weight is not unit:
                over = Over(is_product, weight, segment, state)
                factors.append(symbols.setdefault(over, parameter(f"∏{len(symbols):04}")))
        return (algebra.times if is_product else algebra.plus)(unit, *factors)

    operators = {
        own.symbol: operator for each in proof.inductions for operator, own in each.hypotheses.items()
    }
    known = {symbol: value for symbol, operator in operators.items() if (value := restated(operator))}
    for place, row in proof.fixed.items():
        if model.latents[place].is_leak:
            known |= zip(row, model.latents[place].rows[0], strict=True)
    formulas = {
        y: algebra.rebuild(formula, known)
        for y, (formula, _) in enumerate(proof.conclusions)
        if all(parameter(name) in known for name in parameters_of(formula))
    }
    return formulas, symbols
