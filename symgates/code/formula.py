"""The formula that stands above the fold in code for any n."""

from collections.abc import Iterable, Sequence

from symgates.code.layout import printable, wrapped
from symgates.code.routine import Routine
from symgates.errors import InputError
from symgates.formulas.derived import by_laws
from symgates.formulas.proofs import Prover, at_state
from symgates.model.equations import Equation
from symgates.model.gate import Model
from symgates.notation.segments import NoPattern
from symgates.notation.writing import write
from symgates.read.family import Family

_FEW_LINES = 8  # past which the formula in the parameters gives way to a shorter one


def formula_lines(model: Model, routine: Routine) -> list[str]:
    """The formula for any n, as lines of a comment. Where none is proved, the definition stands in for it."""
    calculus, states = model.calculus, model.output.states
    start = f"{calculus.symbol}({model.output.name} = "
    has_these_states = routine.outputs == len(states)
    forms = [
        _lines(
            f"{start}{'y' if place is None else states[place]} | x) = "
            + write(tree if place is None else at_state(tree, model.y_values[place]))
            for tree, places, _ in equations
            for place in places or [None]
        )
        for equations in model.remember("equations for code", lambda: _equations(model))
        if equations and (has_these_states or not any(equation.states for equation in equations))
    ]
    definition = (
        f"{start}y | x) = the {calculus.total} of prod({calculus.symbol}(ζ_i | x_i)) where combine gives y"
    )
    return min(forms, key=lambda lines: max(len(lines), _FEW_LINES), default=_lines([definition]))


def _lines(equations: Iterable[str]) -> list[str]:
    texts = (wrapped(printable(text), 0, is_free_form=True) for text in equations)
    return [line for text in texts for line in text.split("\n")]


def _equations(model: Model) -> list[Sequence[Equation]]:
    """In the gate's parameters, and in the weights of events."""
    try:
        found = by_laws(Prover(model, Family(model.keys)))
    except (NoPattern, InputError):
        return []
    return [found.in_parameters, found.equations]
