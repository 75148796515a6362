"""What can be said of a gate for any n: its formula or recurrence, and how far that is established."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from symgates import limits
from symgates.algebra.simplify import Algebra
from symgates.derive.validity import require_valid
from symgates.errors import InputError, at
from symgates.formulas.accumulators import UNBOUNDED
from symgates.formulas.expansion import NoPattern, Shape
from symgates.formulas.induction import Proof, prove_formula
from symgates.formulas.machine import Machine
from symgates.formulas.recurrence import Recurrence, recurrence_of, run
from symgates.formulas.synthesis import Synthesis, abstract_algebra, counting_formula
from symgates.formulas.trials import Failure, Size, resized, try_sizes
from symgates.model.gate import Model
from symgates.model.variables import Variable
from symgates.notation.syntax import parse, walk
from symgates.read.definition import formula_texts

PROVED, CHECKED, WRONG = "proved", "checked", "wrong"

_LARGEST = 12  # the n up to which a formula without a proof is tried, unless a number in it points further
_FURTHEST = 100


@dataclass(frozen=True)
class Finding:
    """`formula` is one text in y, or one for each state of Y. `reason` says why there is no proof or no formula."""

    model: Model
    status: str
    formula: str | Sequence[str] | None = None
    recurrence: Recurrence | None = None
    machine: Machine | None = None
    proof: Proof | None = None
    sizes: list[Size] = field(default_factory=list)
    failure: Failure | None = None
    reason: str = ""

    @property
    def as_in_file(self) -> str | dict[str, str] | None:
        if self.formula is None or isinstance(self.formula, str):
            return self.formula
        return dict(zip(self.model.output.states, self.formula, strict=True))


def find_formula(model: Model) -> Finding:
    """Derive it from `combine` alone."""
    if model.function is None:
        return check_formula(model)
    try:
        machine = _machine(model)
    except NoPattern as error:
        raise InputError(
            f"{model.name} has no formula for any n: {error}. `table` and `entry` serve each n."
        ) from None
    try:
        machine = _widened(machine)
        model = machine.shape.model
        found = (
            _synthesised(machine) if machine.is_finite else Finding(model, CHECKED, counting_formula(machine))
        )
        trials = try_sizes(resized(model, 3 if found.proof else 8, {"formula": found.as_in_file}))
        if not trials.failure and (found.proof or trials.sizes):
            reason = found.reason or UNBOUNDED
            return replace(found, sizes=trials.sizes, reason="" if found.proof else reason)
        reason = "no sum or maximum of products over the parents fits it"
    except NoPattern as error:
        reason = str(error)
    keys = {key: value for key, value in model.keys.items() if key != "formula"}
    first = machine.shape.segments[0].skip  # a smaller gate lacks some of the parents that it singles out
    sizes = (
        it for it in resized(replace(model, keys=keys), first + 6) if len(it[1].scope["ζ"].args) >= first
    )
    trials = try_sizes(sizes, partial(run, machine))
    assert trials.failure is None, "the recurrence is the definition, read one cause at a time"
    return Finding(model, CHECKED, None, recurrence_of(machine), machine, sizes=trials.sizes, reason=reason)


def _machine(model: Model) -> Machine:
    if model.threshold:
        raise NoPattern("its threshold counts weights, which a sum or maximum of products cannot do")
    return Machine(Shape(model))


def _widened(machine: Machine) -> Machine:
    """The same machine, whose output has the states that larger n reach, unless the gate lists its own."""
    model = machine.shape.model
    if not machine.is_finite:
        return machine
    unreached = [it for it in machine.outcomes() if isinstance(it, int) and it > model.y_values[-1]]
    output = model.keys.get("output", {})
    if (
        not unreached
        or "states" in ([] if isinstance(output, str) else output)
        or max(unreached) >= limits.STATES
    ):
        return machine
    values = tuple(range(max(unreached) + 1))
    return Machine(Shape(replace(model, output=Variable.of(model.output.name, values), y_values=values)))


def _synthesised(machine: Machine) -> Finding:
    model, synthesis = machine.shape.model, Synthesis(machine)
    prove = partial(prove_formula, machine, algebra=abstract_algebra(machine))
    values = model.y_values
    if len(values) > 2:  # the formula of a middle state, written in y, may serve them all
        text = synthesis.formula(values[len(values) // 2], in_y=True)
        with suppress(NoPattern):
            return Finding(model, PROVED, text, machine=machine, proof=prove([text] * len(values)))
    texts = [synthesis.formula(y) for y in values]
    try:
        return Finding(model, PROVED, texts, machine=machine, proof=prove(texts))
    except NoPattern as error:
        return Finding(model, CHECKED, texts, reason=str(error))


def check_formula(model: Model) -> Finding:
    """Prove or refute the gate's own `formula`."""
    if model.formula is None:
        raise InputError(
            f"{model.name} has no formula to check. Name a table to check, or add formula to the gate."
        )
    texts = formula_texts(model.keys["formula"], model.output)
    found = Finding(model, CHECKED, texts[0] if isinstance(model.keys["formula"], str) else texts)
    if model.function is None:
        return replace(found, sizes=_normalised_sizes(model), reason="the formula is the definition itself")
    try:
        machine = _machine(model)
        if isinstance(found.formula, str):
            machine = _widened(machine)
            texts = texts[:1] * len(machine.shape.model.y_values)
        found = Finding(machine.shape.model, PROVED, found.formula, None, machine, _proof(machine, texts))
    except NoPattern as error:
        found = replace(found, reason=str(error))
    trials = try_sizes(resized(model, 3 if found.proof else _how_far(model, texts)))
    if trials.failure:
        return replace(found, status=WRONG, proof=None, sizes=trials.sizes, failure=trials.failure)
    return replace(found, sizes=trials.sizes)


def _proof(machine: Machine, texts: Sequence[str]) -> Proof:
    calculus = machine.shape.model.calculus
    if calculus.general != calculus:
        with suppress(NoPattern):  # a proof for every t-norm is the quicker, where there is one
            return prove_formula(machine, texts, abstract_algebra(machine))
    return prove_formula(machine, texts, Algebra(calculus))


def _how_far(model: Model, texts: Sequence[str]) -> int:
    nodes = [it for text in (*texts, model.keys["combine"]) for it in walk(parse(text))]
    numbers = [it.value for it in (*nodes, *model.scope.values()) if it.kind == "number"]
    return int(max([_LARGEST, *(value + 2 for value in numbers if value < _FURTHEST)]))


def _normalised_sizes(model: Model) -> list[Size]:
    sizes = []
    for size, sized in resized(model, 5):
        with at(f"{model.name} at n = {size}"):
            require_valid(sized)
        sizes.append(size)
    return sizes
