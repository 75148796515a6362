"""What a network's graph, or a joint table's numbers, say about independence."""

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from symgates.algebra.relations import Relation
from symgates.algebra.terms import NUMBER, ONE, ZERO, Term
from symgates.decide.procedure import PROVED, UNDECIDED, decide
from symgates.errors import InputError, LimitError, listed
from symgates.model.gate import Model
from symgates.model.network import Factor, Net, Node, Question, ancestry, boundary
from symgates.networks.inference import Inference

REBUILT_NUMBERS = 2**14
_PROOF_SECONDS = 5.0


def joint_numbers(net: Net) -> int:
    """The free numbers of the full joint table."""
    return math.prod(variable.size for variable in net.variables.values()) - 1


def table_numbers(net: Net, name: str, parents: Sequence[str]) -> int:
    """The free numbers of a variable's full table. Normalisation fixes one in each row."""
    rows = math.prod(net.variables[parent].size for parent in parents)
    return rows * (net.variables[name].size - 1)


def node_numbers(net: Net, node: Node) -> int:
    """The free numbers of a node. The zeros of a gate's local tables are part of its shape."""
    gate = node.definition
    if node.unread:
        return 0
    if not isinstance(gate, Model):
        return table_numbers(net, node.name, node.parents)
    rows = [row for latent in gate.latents for row in latent.rows]
    return sum(len(row) - row.count(ZERO) - max(1, row.count(ONE)) for row in rows)


def is_independent(net: Net, first: Collection[str], second: Collection[str], given: Collection[str]) -> bool:
    """In a network, by d-separation, so for all values of its tables. In a joint table, by its numbers."""
    names = [*first, *second, *given]
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise InputError(f"{twice} is named twice. Name each variable on one side only.")
    if net.joint is None:
        return not boundary(net.parents, first, {*second, *given}) & set(second)
    return _factorises(net, first, second, given)


def parents_among(net: Net, name: str, others: Sequence[str]) -> tuple[str, ...]:
    """A smallest set of `others` given which the variable is independent of the rest of them."""
    if net.joint is None:
        needed = boundary(net.parents, [name], set(others))
    else:
        needed = set(others)
        for other in reversed(others):
            fewer = needed - {other}
            if _factorises(net, [name], set(others) - fewer, fewer):
                needed = fewer
    return tuple(other for other in others if other in needed)


def blanket(net: Net, name: str) -> tuple[str, ...]:
    """The Markov blanket: parents, children and the children's other parents."""
    return parents_among(net, name, [other for other in net.variables if other != name])


def non_descendants(net: Net, name: str) -> list[str]:
    return [other for other in net.variables if name not in ancestry(net.parents, [other])]


def as_joint(inference: Inference, names: Sequence[str]) -> Net:
    """The marginal of some variables, as a joint table."""
    net = inference.net
    variables = {name: net.variables[name] for name in names}
    return Net(net.name, net.algebra, variables, {}, Factor.of(names, _marginal(inference, names)))


def parents_in_order(net: Net, order: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """The graph that results from adding the variables in `order`, each with the parents that it needs."""
    missing = [name for name in net.variables if name not in order]
    if missing or len(order) != len(net.variables):
        fault = f"lacks {listed(missing)}" if missing else "repeats a variable"
        raise InputError(f"it {fault}. Name every variable once.")
    return {name: parents_among(net, name, order[:place]) for place, name in enumerate(order)}


def rebuilt(net: Net, order: Sequence[str]) -> Net:
    """The same joint as a network of tables in another order. A row that cannot occur is left uninformative."""
    graph = parents_in_order(net, order)
    if sum(table_numbers(net, *family) for family in graph.items()) > REBUILT_NUMBERS:
        raise LimitError(
            f"its tables would take more than the limit of {REBUILT_NUMBERS:,} numbers. "
            "`structure --order` counts them without building them."
        )
    whole, nodes = Inference(net), {}
    for name, parents in graph.items():
        variable, family = net.variables[name], Inference(as_joint(whole, [*parents, name]))
        size, given = variable.size, _marginal(family, parents)
        blank = net.calculus.ignorance(size)
        weights = np.full([*given.shape, size], blank, dtype=object)
        for states, weight in np.ndenumerate(given):
            if weight is not ZERO:
                question = Question((variable,), dict(zip(parents, states, strict=True)))
                weights[states] = family.answer(question, exact=True)
        nodes[name] = Node(variable, parents, Factor.of([*parents, name], weights))
    keys = {key: net.keys[key] for key in ("description", "source", "calculus", "tnorm") if key in net.keys}
    variables = {name: net.variables[name] for name in order}
    return Net(net.name, net.algebra, variables, nodes, latex=net.latex, keys=keys)


def _marginal(inference: Inference, names: Sequence[str]) -> Any:
    targets = tuple(inference.net.variables[name] for name in names)
    weights = inference.answer(Question(targets), exact=True)
    return np.array(weights, dtype=object).reshape([target.size for target in targets])


def _factorises(net: Net, first: Collection[str], second: Collection[str], given: Collection[str]) -> bool:
    """Whether w(a, b, c) ⊗ w(c) = w(a, c) ⊗ w(b, c) everywhere."""
    algebra = net.algebra
    if net.calculus.conditioning is None:
        raise InputError(
            "independence in a joint table rests on conditioning, which among the max calculi is defined "
            "for max-min and max-product. Choose one with --calculus."
        )
    sizes = [math.prod(net.variables[name].size for name in side) for side in (given, first, second)]
    for table in _marginal(Inference(net), [*given, *first, *second]).reshape(sizes):
        rows, columns = ([algebra.plus(*line) for line in lines] for lines in (table, table.T))
        total = algebra.plus(*rows)
        for (a, b), weight in np.ndenumerate(table):
            if not _equal(net, algebra.times(weight, total), algebra.times(rows[a], columns[b])):
                return False
    return True


def _equal(net: Net, left: Term, right: Term) -> bool:
    if left is right or left.op == right.op == NUMBER:
        return left is right
    verdict = decide(Relation(left, "==", right), net.algebra, _PROOF_SECONDS).verdict
    if verdict == UNDECIDED:
        raise InputError(
            "an independence could not be decided in symbols. Give the parameters values with --set."
        )
    return verdict == PROVED
