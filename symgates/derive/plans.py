"""The plan of an entry: a closed form over the weights of events, found before any parameter is seen."""

from collections.abc import Sequence
from functools import partial
from typing import Literal, Self

from symgates.algebra.calculi import Calculus
from symgates.algebra.terms import ONE, PRODUCT, SUM, ZERO, Term, hasten_sweep, make, number
from symgates.automaton.diagram import Node
from symgates.automaton.function import Function
from symgates.derive.events import Events
from symgates.derive.operations import FLATTEN, FOLD, MINUS, MIX, PARITY, PLUS, SHORTER, TIMES
from symgates.derive.thresholds import thresholded
from symgates.model.gate import Event, Model
from symgates.recursion import remembered

Depth = Literal["none", "parts", "shortcuts"]

# A diagram with more nodes, and as many again in each layer, is not searched for parts. Those are narrow.
_SEARCHED, _WIDTH = 1000, 16
_FEW_STATES = 8  # under max, the events of more states seldom have parts that the fold would not find


def plan_of(model: Model, y: int) -> Term:
    """The plan for the state of Y at place `y`. It leaves open how to weigh the events that have no parts."""
    return plans_of(model, [y])[0]


def plans_of(model: Model, states: Sequence[int]) -> list[Term]:
    if model.function is None:
        assert model.formula is not None
        return [model.formula[y] for y in states]
    plans = outlines_of(model, states, "shortcuts")
    return list(map(partial(thresholded, model), states, plans)) if model.threshold else plans


def plan_for(function: Function, value: int, calculus: Calculus) -> Term:
    with (_MaxPlanner if calculus.overlaps else _SumPlanner)(function) as planner:
        return planner.run(value)


def explained_plan(model: Model, y: int, record: dict[Term, Node]) -> Term:
    """`plan_of` a gate without a threshold. The `record` gets the event that each part of the plan weighs."""
    if model.function is None:
        return plan_of(model, y)
    with _outliner(model, "shortcuts")(model.function, record) as planner:
        return planner.run(y)


def split_plans(model: Model, events: Sequence[Node], record: dict[Term, Node] | None = None) -> list[Term]:
    """For events that a plan left open, plans that split them one variable at a time."""
    assert model.function is not None
    with (_MaxPlanner if model.calculus.overlaps else _SumPlanner)(model.function, record) as planner:
        if record is not None:
            return [planner.plan(event, True) for event in events]
        return [model.remember(("split", event), partial(planner.plan, event, True)) for event in events]


def outlines_of(model: Model, states: Sequence[int], depth: Depth) -> list[Term]:
    """Plans that leave to the fold what has no parts, nor `shortcuts`, which are differences and parities.

    One planner makes them all, since the events of different states share most of their nodes.
    """
    assert model.function is not None
    model.function.events(states)  # in one pass, where the planner would ask for each
    with _outliner(model, depth)(model.function) as planner:
        return [model.remember((type(planner).__name__, y), partial(planner.run, y)) for y in states]


def _outliner(model: Model, depth: Depth) -> type["_Planner"]:
    function = model.function
    assert function is not None
    is_wide = len(function.nodes) > _SEARCHED + _WIDTH * len(function.diagrams.order)
    if depth == "none" or is_wide or (model.calculus.overlaps and model.output.size > _FEW_STATES):
        return _Folder
    if model.calculus.overlaps:
        return _MaxOutliner
    return _SumOutliner if depth == "shortcuts" else _PlainOutliner


def _minus(a: Term, b: Term) -> Term:
    return make(MINUS, (a, b))


class _Planner:
    """Parts of an event that share no ζ are independent, so each is planned alone."""

    def __init__(self, function: Function, record: dict[Term, Node] | None = None) -> None:
        self.function, self._record = function, {} if record is None else record
        self.events = Events(function.diagrams)
        self.memo = self.events.memo

    def __enter__(self) -> Self:
        self.function.diagrams.lock.acquire()
        return self

    def __exit__(self, *_: object) -> None:
        self.function.diagrams.lock.release()
        self.memo.clear()  # it refers to its owners, and would wait for a collection

    def run(self, y: int) -> Term:
        (event,) = self.function.events([y])
        self._record[plan := self.entry(event, y)] = event
        hasten_sweep(len(self.function.nodes))
        return plan

    def entry(self, event: Node, y: int) -> Term:
        return self.plan(event, True)

    @remembered
    def plan(self, event: Node, outermost: bool) -> Term:
        self._record[plan := self.by_parts(event, outermost)] = event
        return plan

    def by_parts(self, event: Node, outermost: bool) -> Term:
        events = self.events
        if not event.children:
            return ONE if event is events.always else ZERO
        if not any(child.children for child in event.children):
            return self.local(event, event.branches()[events.always])
        head, tail = events.conjunction.split(event)
        if tail is not events.always:
            return make(TIMES, (self.plan(head, outermost), self.plan(tail, outermost)))
        head, tail = events.conjunction.split(events.complement(event))
        if tail is not events.always:
            return self.either(event, events.complement(head), events.complement(tail), outermost)
        return self.indivisible(event, outermost)

    def local(self, node: Node, states: tuple[int, ...], unless: tuple[int, ...] = ()) -> Term:
        return Event(self.function.diagrams.latent(node), states, unless).term()

    def either(self, event: Node, head: Node, tail: Node, outermost: bool) -> Term:
        raise NotImplementedError

    def indivisible(self, event: Node, outermost: bool) -> Term:
        raise NotImplementedError


class _MaxPlanner(_Planner):
    """Under max, events may overlap, so each is widened as far as it goes."""

    def either(self, event: Node, head: Node, tail: Node, outermost: bool) -> Term:
        return make(PLUS, (self.plan(head, outermost), self.plan(tail, outermost)))

    def indivisible(self, event: Node, outermost: bool) -> Term:
        if outermost:
            return make(FLATTEN, (self.plan(event, False),))
        branches, args = event.branches(), []
        for child, states in branches.items():
            if child is not self.events.never:
                others = [
                    other for other in branches if other is not child and self.events.within(child, other)
                ]
                wider = tuple(sorted(state for other in others for state in branches[other]))
                args += [self.local(event, tuple(sorted(states + wider)), wider), self.plan(child, False)]
        return make(MIX, tuple(args))


class _SumPlanner(_Planner):
    """Under sum, events may be subtracted."""

    @property
    def splits_opposites(self) -> bool:
        return True

    def entry(self, event: Node, y: int) -> Term:
        top = max(self.function.values())
        if self._is_read_once(event) or self._as_boxes(event) is not None:
            return self.plan(event, True)
        # Cumulative events of a tree of max and min are trees of "and" and "or".
        if self._is_read_once(up_to := self._between(0, y)) and self._is_read_once(
            below := self._between(0, y - 1)
        ):
            pairs = [(up_to, below), (self._between(y, top), self._between(y + 1, top))]
            return make(SHORTER, tuple(_minus(self.plan(a, True), self.plan(b, True)) for a, b in pairs))
        return self.plan(event, True)

    @remembered
    def _between(self, low: int, high: int) -> Node:
        return self.function.map(lambda value: int(low <= value <= high)).root

    def either(self, event: Node, head: Node, tail: Node, outermost: bool) -> Term:
        return _minus(ONE, self.plan(self.events.complement(event), outermost))

    def indivisible(self, event: Node, outermost: bool) -> Term:
        events = self.events
        if events.parity.split(events.even(event))[1] is not events.never:
            return make(PARITY, (self._bias(events.even(event)),), events.starts_true(event))
        if (boxes := self._as_boxes(event)) is not None:
            return boxes
        opposite = events.complement(event)
        indirect = self._as_boxes(opposite) or (self._split(opposite) if self.splits_opposites else None)
        if indirect is None:
            return self._split(event)
        self._record[indirect] = opposite
        return make(SHORTER, (self._split(event), _minus(ONE, indirect)))

    def _as_boxes(self, event: Node) -> Term | None:
        """The event as a box less a smaller one, if it is that."""
        boxes = self.events.as_boxes(event)
        return _minus(*(self.plan(box, True) for box in boxes)) if boxes else None

    @remembered
    def _split(self, event: Node) -> Term:
        """One step of the fold: the top variable's weights, each with what remains after it."""
        branches = [
            (child, states) for child, states in event.branches().items() if child is not self.events.never
        ]
        pairs = [(self.local(event, states), self.plan(child, True)) for child, states in branches]
        return make(MIX, tuple(arg for pair in pairs for arg in pair))

    @remembered
    def _bias(self, event: Node) -> Term:
        """1 - 2 P(event), which multiplies under "exclusive or"."""
        head, tail = self.events.parity.split(event)
        if tail is self.events.never:
            return make(SUM, (ONE, make(PRODUCT, (number(2), self.plan(event, True)))), 1)
        return make(TIMES, (self._bias(head), self._bias(tail)))

    @remembered
    def _is_read_once(self, event: Node) -> bool:
        """Whether the event is a tree of "and", "or" and "not" that mentions each variable once."""
        if not any(child.children for child in event.children):
            return True
        for side in (event, self.events.complement(event)):
            head, tail = self.events.conjunction.split(side)
            if tail is not self.events.always:
                return self._is_read_once(head) and self._is_read_once(tail)
        return False


class _Folder(_Planner):
    def by_parts(self, event: Node, outermost: bool) -> Term:
        return make(FOLD, (), event) if event.children else number(event.value)


class _MaxOutliner(_MaxPlanner):
    def indivisible(self, event: Node, outermost: bool) -> Term:
        return make(FOLD, (), event)


class _SumOutliner(_SumPlanner):
    @property
    def splits_opposites(self) -> bool:
        """With two values, the other state needs the fold of the opposite anyway."""
        return len(self.function.values()) == 2

    def _split(self, event: Node) -> Term:
        return make(FOLD, (), event)


class _PlainOutliner(_SumOutliner):
    entry = _Planner.entry

    def indivisible(self, event: Node, outermost: bool) -> Term:
        return self._split(event)
