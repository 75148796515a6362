"""What a query asks and what it is given: variables, observations and propositions."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from symgates import limits
from symgates.algebra.terms import ONE, ZERO
from symgates.errors import InputError, at, brief, listed
from symgates.model.combination import compile_function
from symgates.model.gate import Latent, Model
from symgates.model.network import Net, Node, Question
from symgates.model.variables import Variable, label
from symgates.notation.grounding import ground, latent
from symgates.notation.syntax import Syntax, literal, node, parse

Observation = tuple[Variable, int]
Names = str | Sequence[object]
Evidence = str | Sequence[str] | Mapping[object, object]


def read_question(net: Net, asked: Names = (), given: Evidence = ()) -> Question:
    evidence: dict[str, int] = {}
    propositions: list[Node] = []
    stated: list[Observation | str] = []
    with at("given"):
        for fact in _facts(net, given):
            variable, state = (fact.variable, 1) if isinstance(fact, Node) else fact
            if variable.name in evidence:
                if evidence[variable.name] != state:
                    raise InputError(
                        f"the evidence is impossible: it gives {variable.name} two states. Keep one."
                    )
                continue
            evidence[variable.name] = state
            if isinstance(fact, Node):
                propositions.append(fact)
            stated.append(variable.name.removeprefix(" given ") if isinstance(fact, Node) else fact)
    items = _items(net, asked)
    if not items and not stated:
        raise InputError("name a variable or a proposition to ask for.")
    if all(map(net.find, items)):
        targets = tuple(net.variables[name] for name in read_names(net, items))
        return Question(targets, evidence, tuple(propositions), None, tuple(stated))
    reading = _Reading(net)
    trees = list(map(reading.tree, items))
    claim = reading.node("asked", node("and", *trees) if trees[1:] else trees[0])
    return Question((claim.variable,), evidence, (*propositions, claim), ", ".join(items), tuple(stated))


def read_names(net: Net, names: Names) -> list[str]:
    """Variables, from a list or from text with commas."""
    found = [net.variable(item).name for item in _items(net, names)]
    if len(set(found)) < len(found):
        raise InputError(f"{listed(found)} repeat a variable. Name each once.")
    return found


def _items(net: Net, texts: Names) -> list[str]:
    """The texts, cut at commas outside brackets. A variable or an observation that holds one stays whole."""
    items = []
    for text in map(label, texts if isinstance(texts, Iterable) and not isinstance(texts, str) else [texts]):
        start = depth = 0
        if "," in text and not net.find(text) and not _observation(net, text):
            for place, character in enumerate(text):
                depth += (character in "([") - (character in ")]")
                if character == "," and not depth:
                    items.append(text[start:place].strip())
                    start = place + 1
        items.append(text[start:].strip())
    return [item for item in items if item]


def _observation(net: Net, text: str) -> Observation | None:
    """`A=very low` or `A=<5`: names that the notation could not read."""
    name, sign, state = text.partition("=")
    if sign and (variable := net.find(name)):
        for spelling in (state, state.removeprefix("=")):
            try:
                return variable, variable.index(spelling)
            except InputError:
                pass
    return None


def _facts(net: Net, given: Evidence) -> Iterator[Observation | Node]:
    """Each piece of evidence as a variable's state, or else as the node of a proposition."""
    if isinstance(given, Mapping):
        for name, state in given.items():
            variable = net.variable(name)
            yield variable, variable.index(state)
        return
    for text in _items(net, given):
        if seen := _observation(net, text):
            yield seen
        else:
            reading = _Reading(net)
            proposition = reading.node(f"given {text}", reading.tree(text))
            observations: Sequence[Observation | Node] = _only_states(proposition)
            yield from observations or [proposition]


def _only_states(proposition: Node) -> list[Observation]:
    """The observations that a proposition such as `a and not b` amounts to, if it is no more than those."""
    gate = proposition.definition
    assert isinstance(gate, Model) and gate.function is not None
    diagrams, branch, found = gate.function.diagrams, gate.function.root, []
    while branch.children:
        open_states = [k for k, child in enumerate(branch.children) if child is not diagrams.false]
        if len(open_states) != 1:
            return []
        found.append((gate.parents[diagrams.latent(branch)], open_states[0]))
        branch = branch.children[open_states[0]]
    return found


class _Reading:
    """A proposition as a deterministic gate over the variables that it names."""

    def __init__(self, net: Net) -> None:
        self._net = net
        self._used: dict[Variable, int] = {}

    def tree(self, text: str) -> Syntax:
        if seen := _observation(self._net, text):
            return node("compare", self._use(seen[0]), literal(_numbers(seen[0])[seen[1]]), text="==")
        name, sign, state = text.partition("=")
        try:
            tree = (self._net.find(text) and Syntax("name", text=text)) or parse(text)
        except InputError:
            if not re.search(
                r"[(&|!]|=.*=|\b(and|or)\b", text
            ):  # more likely a misspelt name than a proposition
                self._net.variable(name).index(state if sign else "")
            raise
        with at(f'"{brief(text)}"' if tree.kind != "name" else ""):
            return self._resolved(tree, True)

    def node(self, name: str, tree: Syntax) -> Node:
        parents = tuple(self._used)
        scope = {f"v{place}": latent(place) for place in range(len(parents))}
        values = {place: _numbers(it) for place, it in enumerate(parents)}
        with limits.headroom():
            function = compile_function(ground(tree, scope), values, range(len(parents)))
        if not set(function.values()) <= {0, 1}:
            raise InputError(
                "a proposition is true or false, and this one is not. Compare it, as in A + B >= 1."
            )
        latents = tuple(
            Latent(f"ζ{k}", tuple(tuple(ONE if a == b else ZERO for b in it) for a in it), it, k)
            for k, it in values.items()
        )
        output = Variable(f" {name}", ("false", "true"))  # no variable's name starts with a space
        gate = Model(name, self._net.algebra, parents, output, latents, function)
        return Node(output, tuple(it.name for it in parents), gate)

    def _use(self, variable: Variable) -> Syntax:
        return Syntax("name", text=f"v{self._used.setdefault(variable, len(self._used))}")

    def _resolved(self, tree: Syntax, is_test: bool) -> Syntax:
        """`tree` with variables and states as numbers. `is_test` says that it has to be true or false."""
        if tree.kind == "name":
            variable = self._net.variable(tree.text)
            if not variable.boolean_places() and (
                is_test or variable.states != tuple(map(str, variable.values))
            ):
                raise InputError(
                    f"{variable.name} has the states {listed(variable.states)}. Say which, as in "
                    f"{variable.name} == {variable.states[-1]}."
                )
            return self._use(variable)
        if tree.kind == "compare" and (compared := self._compared(tree)):
            return compared
        if tree.kind == "number" and is_test:
            raise InputError(f"{tree.text} is no proposition. For one of several states, write A in (1, 2).")
        if tree.kind in ("juxtaposed", "generator", "index", "slice"):
            raise InputError("cannot read this as a proposition. Join its parts with and, or and not.")
        tests = tree.kind in ("and", "or", "not") or (is_test and tree.kind == "group")
        return tree._replace(args=tuple(self._resolved(arg, tests) for arg in tree.args))

    def _compared(self, tree: Syntax) -> Syntax | None:
        """A variable against states of its own, or against a variable with the same states."""
        left, right = tree.args
        if left.kind != "name":
            return None
        variable = self._net.variable(left.text)
        is_ordered = tree.text[0] in "<>"
        if is_ordered and not variable.boolean_places():
            variable.require_ascending()

        def state(it: Syntax) -> Syntax | None:
            if it.kind == "name" and it.text not in variable.states and (other := self._net.find(it.text)):
                return self._use(other) if other.states == variable.states else None
            is_integer = variable.states == tuple(map(str, variable.values))
            if it.kind == "name" or (it.kind == "number" and not (is_ordered and is_integer)):
                return literal(_numbers(variable)[variable.index(it.text)])
            return None

        options = [state(it) for it in (right.args if right.kind == "list" else [right])]
        if None in options:
            return None
        found = [it for it in options if it is not None]
        return tree._replace(
            args=(self._use(variable), node("list", *found) if right.kind == "list" else found[0])
        )


def _numbers(variable: Variable) -> tuple[int, ...]:
    """The number of each state in a proposition, where yes is 1 wherever it is listed."""
    return variable.boolean_places() or variable.values
