"""MAX with a threshold: an entry is 1 once enough causes allow its state."""

from symgates.formulas import laws
from symgates.formulas.derivation.weighing import Derivation
from symgates.formulas.events import joined
from symgates.formulas.laws import NEVER, SURE, by
from symgates.formulas.sums import form_of
from symgates.formulas.tables import has_one_size
from symgates.formulas.trees import indices, loop, over
from symgates.model.gate import Model
from symgates.notation.segments import NoPattern
from symgates.notation.syntax import Syntax, call, compare, named, node, parse
from symgates.read.keys import as_expression


def bound_of(model: Model, derivation: Derivation, place: int) -> Syntax | None:
    """The threshold of a state, unless it is more than there are causes."""
    bound = derivation.with_constants(parse(as_expression(model.keys["threshold"]["at"][place])))
    excess = form_of(node("+", bound, node("neg", named("n"))))
    is_past = bound.kind == "number" and has_one_size(model) and bound.value > len(model.scope["ζ"].args)
    return None if is_past or (set(excess) == {SURE} and excess[SURE] > 0) else bound


def raised(model: Model, derivation: Derivation, weight: Syntax, place: int, y: Syntax) -> Syntax:
    """The weight of the state at `place`, which is called `y`, given that of the plain gate."""
    assert model.threshold is not None
    segments = [own for own in derivation.segments if own.name == "ζ" and not own.skip]
    if model.threshold.count != "causes" or not segments:
        raise NoPattern("only a threshold that counts the causes in one list can be put in a formula")
    if (bound := bound_of(model, derivation, place)) is None:
        return weight
    index = derivation.trees.indices[0]
    # an inert one is out
    cause, signs = (
        derivation.trees.member(segments[0], index),
        ["=="] if place else ["==", ">"],
    )
    allows = joined("and", [compare(call("P", compare(cause, sign, y)), ">", NEVER) for sign in signs])
    count = over("sum", allows, loop(index, indices(segments[0])))
    return by(laws.THRESHOLD, None, node("if", compare(count, ">=", bound), SURE, weight))
