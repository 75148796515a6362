"""What can be said of a gate for any n: its formula or recurrence, and how far that is established."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from symgates.formulas import proofs
from symgates.formulas.induction.proof import Proof
from symgates.formulas.laws import COMPLEMENT, Step
from symgates.formulas.proofs import Basis
from symgates.formulas.tables import Table
from symgates.formulas.trials import Failure
from symgates.model.equations import Equation
from symgates.model.gate import Model
from symgates.notation.segments import NoPattern, Segment
from symgates.notation.writing import write
from symgates.read.family import Size

PROVED, CHECKED, WRONG = "proved", "checked", "wrong"


@dataclass(frozen=True)
class Finding:
    """With no `equations`, a recurrence is all there is. With no `basis`, it is not proved."""

    model: Model
    equations: Sequence[Equation] = ()
    basis: Basis | None = None
    reason: str = ""  # why there is no proof, or no formula
    sizes: list[Size] = field(default_factory=list)
    failure: Failure | None = None
    chains: Sequence[Sequence[Step]] = ()  # for each equation that was derived
    in_parameters: Sequence[Equation] = ()
    shared: Sequence[Equation] = ()  # in parameters too, and stated in place of those of their states
    obstacle: str = ""  # why there is no form in parameters
    tables: Mapping[Segment, Table] = field(default_factory=dict)
    segments: Sequence[Segment] = ()
    any_levels: bool = False
    is_open: bool = False  # whether Y may gain states as n or a letter grows
    provisos: Sequence[str] = ()  # for the gate to exist as they grow
    cumulative: "Finding | None" = None  # the same for Y ≥ y, where that is what a paper would state
    typed: Sequence[str] = ()  # the equations as the gate's author wrote them

    @property
    def status(self) -> str:
        return WRONG if self.failure else PROVED if self.basis else CHECKED

    @property
    def texts(self) -> Sequence[str]:
        return self.typed or [write(equation.tree) for equation in self.equations]

    @property
    def as_in_file(self) -> str | dict[str, str] | None:
        if [equation[1:] for equation in self.equations] == [(None, "==")]:
            return self.texts[0]
        states = self.model.output.states
        texts = {
            place: text
            for (_, places, sign), text in zip(self.equations, self.texts, strict=True)
            for place in places or range(len(states))
            if sign == "=="
        }
        return {states[place]: texts[place] for place in sorted(texts)} or None

    @property
    def is_pair(self) -> bool:
        """Whether it derives two probabilities that add up to 1."""
        has_two = self.model.output.size == 2 and self.model.calculus.subtracts and not self.is_open
        return has_two and len(self.chains) == 2

    @property
    def complement(self) -> int | None:
        """The place of the state whose formula is only 1 less that of the other, if there is one."""
        steps = ([step.law for step in own] for own in self.chains if self.is_pair)
        return next((place for place, laws in enumerate(steps) if laws == [COMPLEMENT]), None)

    @property
    def restated(self) -> Sequence[Equation]:
        """The equations in parameters as they are stated, unless they are the ones that it has already."""
        covered = {place for own in self.shared for place in own.states or range(self.model.output.size)}
        apart = [own for own in self.in_parameters if covered.isdisjoint(own.states or ())]
        return (
            []
            if apart == self.equations
            else sorted([*self.shared, *apart], key=lambda own: own.states or ())
        )

    @property
    def parameter_texts(self) -> dict[str, str] | None:
        """The formula in the gate's own parameters, for each state of Y."""
        each = proofs.state_by_state(self.in_parameters, self.model)
        return {self.model.output.states[place]: write(own.tree) for place, own in each} or None

    @property
    def induction(self) -> Proof | None:
        """A second proof, where `combine` has to remember only so much."""

        def attempt() -> Proof | None:
            with suppress(NoPattern):
                return proofs.by_induction(self.model, self.equations)
            return None

        return (
            self.model.remember((Proof, *self.equations), attempt) if self.basis and self.equations else None
        )
