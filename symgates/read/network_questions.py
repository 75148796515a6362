"""What a query asks and what it is given: variables, observations and propositions."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from symgates.algebra.terms import ONE, ZERO, Rational
from symgates.automaton.compile import compile_function
from symgates.errors import AmbiguityError, InputError, at, brief, listed
from symgates.model.cells import Observation
from symgates.model.gate import Latent, Model
from symgates.model.labelled import labelled, one_row
from symgates.model.network import Net, Node, Question
from symgates.model.variables import Variable, label
from symgates.model.words import span_of
from symgates.notation.grounding import MIRRORED, ground, latent
from symgates.notation.syntax import Syntax, literal, node, parse

Names = str | Sequence[object]
Evidence = str | Sequence[str] | Mapping[object, object]


def read_question(
    net: Net, asked: Names = (), given: Evidence = (), is_claim: bool = False, has_cases: bool = False
) -> Question:
    """With `is_claim` a proposition is due, so the name of a variable stands for its yes."""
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
    if not items and not stated and not has_cases:
        raise InputError("name a variable or a proposition to ask for.")
    if all(map(net.find, items)) and not (is_claim and items):
        targets = tuple(net.variables[name] for name in read_names(net, items))
        return Question(targets, evidence, tuple(propositions), None, tuple(stated))
    reading = _PropositionReader(net)
    trees = list(map(reading.tree, items))
    claim = reading.node("asked", node("and", *trees) if trees[1:] else trees[0])
    return Question((claim.variable,), evidence, (*propositions, claim), ", ".join(items), tuple(stated))


def read_observations(net: Net, text: str) -> list[Observation]:
    facts = list(_facts(net, text))
    if any(isinstance(fact, Node) for fact in facts):
        raise InputError(f'"{brief(text)}" allows several states. Name one for each variable.')
    return [fact for fact in facts if not isinstance(fact, Node)]


def read_names(net: Net, names: Names) -> list[str]:
    """Variables, from a list or from text with commas."""
    found = [net.variable(item).name for item in _items(net, names)]
    if len(set(found)) < len(found):
        raise InputError(f"{listed(found)} repeat a variable. Name each once.")
    return found


def _items(net: Net, texts: object) -> list[str]:
    """The texts, cut at commas outside brackets. A variable or an observation that holds one stays whole."""
    items = []
    for text in map(label, texts if isinstance(texts, Iterable) and not isinstance(texts, str) else [texts]):
        start = depth = 0
        if "," in text and not net.find(text) and not _observation(net, text):
            for place, character in enumerate(re.sub("'[^']+'", lambda quoted: "_" * len(quoted[0]), text)):
                depth += (character in "([") - (character in ")]")
                if character == "," and not depth:
                    items.append(text[start:place].strip())
                    start = place + 1
        items.append(text[start:].strip())
    return [item for item in items if item]


def _observation(net: Net, text: str) -> Observation | None:
    """`A=very low` or `A=<5`: names that the notation could not read."""
    name, sign, state = text.partition("=")
    if not sign or (variable := net.find(name)) is None:
        return None
    if label(state) in variable.states:
        return variable, variable.index(state)
    state = state.removeprefix("=")
    try:
        return None if _rival(net, variable, state) else (variable, variable.index(state))
    except AmbiguityError:
        raise
    except InputError:
        return None


def _rival(net: Net, variable: Variable, name: str) -> Variable | None:
    """The variable that `name` means when it is compared with `variable`. It wins over a word for yes or no."""
    other, place = net.find(name), variable.names.find(name)
    if other is None or place is None:
        return other
    if other is variable or variable.named_in(other) is None:
        return None
    is_state, is_variable = label(name) == variable.states[place], label(name) == other.name
    if is_state == is_variable:
        raise AmbiguityError(
            f"{label(name)} could be a state of {variable.name} or the variable {other.name}. "
            f"Write {variable.name}={variable.states[place]} on its own for the state, or rename the variable."
        )
    return other if is_variable else None


def _facts(net: Net, given: Evidence) -> Iterator[Observation | Node]:
    """Each piece of evidence as a variable's state, or else as the node of a proposition."""
    if (items := labelled(given)) is not None:
        variables = list(map(net.variable, items))
        for variable, state in zip(variables, items.values(), strict=True):
            yield variable, variable.index(*one_row([variable], {variable.name: state}))
        return
    for text in _items(net, given):
        if seen := _observation(net, text):
            yield seen
        else:
            reading = _PropositionReader(net)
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


class _PropositionReader:
    """A proposition as a deterministic gate over the variables that it names."""

    def __init__(self, net: Net) -> None:
        self._net = net
        self._used: dict[Variable, int] = {}

    def tree(self, text: str) -> Syntax:
        if seen := _observation(self._net, text):
            return node("compare", self._use(seen[0]), literal(seen[0].values[seen[1]]), text="==")
        name, sign, state = text.partition("=")
        try:
            tree = (self._net.find(text) and Syntax("name", text=text)) or parse(text)
        except InputError:
            if not re.search(r"[(&|!~¬∧∨]|=.*=|\b(and|or)\b", text):  # more likely a misspelt name
                self._net.variable(name).index(state if sign else "")
            raise
        with at(f'"{brief(text)}"' if tree.kind != "name" else ""):
            return self._resolved(tree, True)

    def node(self, name: str, tree: Syntax) -> Node:
        parents = tuple(self._used)
        scope = {f"v{place}": latent(place) for place in range(len(parents))}
        values = {place: parent.values for place, parent in enumerate(parents)}
        function = compile_function(ground(tree, scope), values, range(len(parents)))
        if not set(function.values()) <= {0, 1}:
            raise InputError(
                "a proposition is true or false, and this one is not. Compare it, as in A + B >= 1."
            )
        latents = tuple(
            Latent(f"ζ{k}", tuple(tuple(ONE if a == b else ZERO for b in own) for a in own), own, k)
            for k, own in values.items()
        )
        output = Variable(f" {name}", ("false", "true"), (0, 1))  # no variable's name starts with a space
        gate = Model(name, self._net.algebra, parents, output, latents, function)
        return Node(output, tuple(parent.name for parent in parents), gate)

    def _use(self, variable: Variable) -> Syntax:
        return Syntax("name", text=f"v{self._used.setdefault(variable, len(self._used))}")

    def _resolved(self, tree: Syntax, is_test: bool) -> Syntax:
        """`tree` with variables and states as numbers. `is_test` says that it has to be true or false."""
        if tree.kind == "name":
            variable = self._net.variable(tree.text)
            if not variable.boolean_places and (is_test or not variable.has_integer_states):
                raise InputError(
                    f"{variable.name} has the states {listed(variable.states)}. {_say_which(variable)}"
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
        left, right = map(_bare, tree.args)
        if "in" not in tree.text and not self._is_variable(left) and self._is_variable(right):
            return self._compared(tree._replace(args=(right, left), text=tree.text.translate(MIRRORED)))
        if left.kind != "name":
            return None
        variable = self._net.variable(left.text)
        is_ordered = tree.text[0] in "<>"
        if is_ordered and variable.ascending is None:
            raise AmbiguityError(
                f"{tree.text} needs the order of the states of {variable.name}. {variable.doubt} {_say_which(variable)}"
            )
        items = right.args if right.kind == "list" and "in" in tree.text else [right]
        options = [self._value(variable, item, is_ordered) for item in items]
        if None in options:
            return None
        found = [option for option in options if option is not None]
        compared = node("list", *found) if "in" in tree.text else found[0]
        return tree._replace(args=(self._use(variable), compared))

    def _is_variable(self, tree: Syntax) -> bool:
        return tree.kind == "name" and self._net.find(tree.text) is not None

    def _value(self, variable: Variable, tree: Syntax, is_ordered: bool) -> Syntax | None:
        """What `variable` is compared with, in the numbers of its own states."""
        if tree.kind == "name" and (other := _rival(self._net, variable, tree.text)):
            if (places := other.named_in(variable)) is None:
                return None
            numbers = [variable.values[place] for place in places]
            if is_ordered and [numbers[place] for place in other.order("comparing them")] != sorted(numbers):
                raise AmbiguityError(
                    f"{variable.name} and {other.name} put the same states in different orders."
                )
            tests = [node("compare", self._use(other), literal(value), text="==") for value in other.values]
            return node("+", *(node("*", literal(k), test) for k, test in zip(numbers, tests, strict=True)))
        is_number = tree.kind == "number"
        if is_number and is_ordered and variable.quantities and not _is_state(variable, tree.value):
            raise AmbiguityError(
                f"{tree.text} is none of the states of {variable.name}. {_say_which(variable)}"
            )
        if tree.kind == "name" or (is_number and not (is_ordered and variable.has_integer_states)):
            return literal(variable.values[variable.index(tree.text)])
        return None


def _is_state(variable: Variable, number: Rational) -> bool:
    return (number, number) in map(span_of, variable.states)


def _bare(tree: Syntax) -> Syntax:
    return _bare(tree.args[0]) if tree.kind == "group" else tree


def _say_which(variable: Variable) -> str:
    first = [name if name.isidentifier() or name.isdigit() else f"'{name}'" for name in variable.states[:2]]
    return f"Say which, as in {variable.name} == {first[-1]} or {variable.name} in ({listed(first)})."
