"""The definition of a gate in words and mathematics, for LaTeX and for Markdown."""

import re
from functools import cached_property
from typing import Any

from symgates.algebra.names import canonical, greek_word, is_family
from symgates.algebra.terms import ONE, ZERO
from symgates.formulas.proofs import gains_states
from symgates.model.equations import Equation
from symgates.model.gate import Model
from symgates.model.symbols import LATENT
from symgates.model.variables import Variable
from symgates.notation.syntax import parse
from symgates.read.keys import as_expression
from symgates.render.latex.sentences import in_words
from symgates.render.mathematics.conventions import numbering_of_causes, numbering_of_effect, tnorm_clauses
from symgates.render.mathematics.displays import COLUMN, Display, equation
from symgates.render.mathematics.letters import Letters
from symgates.render.mathematics.lexicon import Lexicon
from symgates.render.mathematics.lines import Statement, overflow
from symgates.render.mathematics.phrasing import phrased
from symgates.render.mathematics.shapes import form, relation, words
from symgates.render.sections.local_tables import INDEX, LocalTables
from symgates.render.sections.paper import Paper
from symgates.render.tables.floats import Frame


def render_definition(model: Model, format: str, **options: Any) -> str:
    paper = Paper(model, format, **options)
    return paper.filled("section/definition.j2", definition=Definition(paper), in_section=False)


class Definition:
    """The phrases and displays that the template puts together."""

    def __init__(self, paper: Paper) -> None:
        self._paper, self._model, self._lexicon = paper, paper.model, paper.language.lexicon
        self.tables = LocalTables(paper.language)
        self.output = self._variable(self._model.output)
        self.zeta, self.x, self.y = (
            self._lexicon.symbols.variable(LATENT),
            self._lexicon.x.value,
            self._lexicon.y.value,
        )
        self.latent, self.state = (
            self._lexicon(own(INDEX)) for own in (self._lexicon.latent, self._lexicon.state)
        )
        self.weights = "probabilities" if self._model.calculus.subtracts else "possibilities"

    def _variable(self, variable: Variable) -> str:
        shown = self._lexicon.symbols.variable(variable.name)
        return (
            self._paper.words(variable.name) if shown == self._lexicon.text(variable.name) else f"${shown}$"
        )

    def states(self, variable: Variable) -> str:
        names = [self._lexicon.symbols.state(variable.name, state) for state in variable.states]
        pairs = zip(names, variable.states, strict=True)
        texts = [
            self._paper.emphasised(own) if name == self._lexicon.text(own) else f"${name}$"
            for name, own in pairs
        ]
        is_run = (
            variable.has_integer_states and variable.values[-1] - variable.values[0] == len(texts) - 1 > 3
        )
        return (
            f"the states {texts[0]} to {texts[-1]}"
            if is_run
            else f"the state{'s' * (len(texts) > 1)} {in_words(texts)}"
        )

    @property
    def description(self) -> str:
        """The gate's own, with its symbols set as mathematics."""
        model, lexicon = self._model, self._lexicon
        names = {
            *self.tables.parameters,
            *model.keys.get("constants", ()),
            *model.keys.get("group", ()),
            *"ijn",
        } - {"a", "A", "I"}

        def shown(piece: str) -> str:
            if is_family(piece) and canonical(piece) in names:
                return f"${lexicon.of_family(canonical(piece), INDEX).value}$"
            if piece[1:] in ("i", "j") and greek_word(piece[0]):
                return f"${lexicon.name(f'{piece[0]}_{piece[1]}')}$"
            return (
                f"${lexicon.name(piece)}$" if piece in names and len(piece) < 3 else self._paper.words(piece)
            )

        text = " ".join(str(model.keys.get("description", "")).split()).removesuffix(".")
        return "".join(map(shown, re.split(r"(\w+)", text)))

    @property
    def source(self) -> str:
        return self._paper.words(str(self._model.keys.get("source", "")).strip().removesuffix("."))

    @property
    def has_open_output(self) -> bool:
        return gains_states(self._model)

    @property
    def causes(self) -> list[tuple[str, str]]:
        """Each kind of cause with its states. Neighbours that have the same states are one kind."""
        model, lexicon = self._model, self._lexicon
        if "parent" not in model.keys and "group" not in model.keys:
            first, last = (lexicon.symbols.variable("X", index) for index in "1n")
            return [(rf"the causes ${first}, \dots, {last}$", self.states(model.parents[0]))]
        kinds: dict[tuple[bool, str], list[str]] = {}
        for parent in model.parents[: len(model.keys.get("parent", ()))]:
            kinds.setdefault((False, self.states(parent)), []).append(self._variable(parent))
        for group in model.keys.get("group", ()):
            members = [model.parents[latent.parent or 0] for latent in lexicon.members(group)]
            if group in self.tables.shared or members:
                like = self.tables.shared[group].parent if group in self.tables.shared else members[0]
                kinds.setdefault((True, self.states(like)), []).append(f"${lexicon(lexicon.group(group))}$")
        return [
            (
                f"the {'causes in the group' if is_group else 'cause'}{'s' * (len(names) > 1)} {in_words(names)}",
                states,
            )
            for (is_group, states), names in kinds.items()
        ]

    @property
    def leaks(self) -> list[str]:
        lexicon, latents = self._lexicon, self._model.latents
        return [
            f"${lexicon(lexicon.fixed_latent(place))}$" for place, own in enumerate(latents) if own.is_leak
        ]

    @property
    def copies(self) -> list[str]:
        """Clauses about the latent variables of deterministic causes."""
        lexicon, model, clauses = self._lexicon, self._model, []
        alike = {latent.name: group for group in self.tables.shared for latent in lexicon.members(group)}
        for place, latent in enumerate(model.latents):
            if latent.is_deterministic and latent.name in alike:
                among = relation(INDEX, "in", lexicon.group(alike[latent.name]))
                clauses.append(f"${self.latent} = {self.state}$ for ${lexicon(among)}$")
            elif latent.is_deterministic and latent.parent is not None:
                cause = self._variable(model.parents[latent.parent])
                clauses.append(
                    f"${lexicon(lexicon.fixed_latent(place))}$ is just the number of the state of {cause}"
                )
        return list(dict.fromkeys(clauses))

    @property
    def table(self) -> str:
        caption = (
            f"The {'rules' if 'rule' in self._model.keys else 'local tables'} of the {self._paper.name}: "
        )
        caption += f"the {self.weights} of the states of each latent variable."
        return self.tables.in_latex(Frame.of("", "", **self._paper.frame_options("local", caption)))

    @cached_property
    def displays(self) -> list[Display]:
        """f, or the formulas of a gate that has no f."""
        model, paper = self._model, self._paper
        numbered, stop = not paper.bare, "" if paper.bare else "."
        if model.function is not None:
            return [
                Display(
                    model, lambda lexicon: [self._f(lexicon, stop)], paper.width, numbered, paper.label("f")
                )
            ]
        trees = model.formula_trees
        stated = (
            [Equation(tree, (y,)) for y, tree in enumerate(trees)]
            if len(set(trees)) > 1
            else [Equation(trees[0])]
        )
        return [
            equation(
                model,
                own,
                numbered=numbered,
                width=paper.width,
                stop=stop and ("." if own is stated[-1] else ","),
            )
            for own in stated
        ]

    def letters(self) -> Letters:
        """Those that the display of f defines, for the displays after it."""
        if self._model.function is None:
            return {}
        self._paper.shown(self.displays[0])
        return self.displays[0].letters

    def _f(self, lexicon: Lexicon, stop: str) -> Statement:
        """A test is piecewise if that fits a line."""
        left, right = (
            f"f({self.zeta})",
            phrased(parse(self._model.keys["combine"]), lexicon, of_weights=False),
        )
        if right.op != "indicator":
            return Statement(left, right, stop)
        piecewise = Statement(left, form("cases", ONE, right.args[0], ZERO), stop)
        if not overflow(piecewise, lexicon, (self._paper.width or COLUMN) - 32):
            return piecewise
        return Statement(f"{left} = 1", right.args[0], stop, sign=r"\iff")

    @property
    def is_equivalence(self) -> bool:
        return self.displays[0].statements(self._lexicon)[0].sign != "="

    @cached_property
    def entry(self) -> Display:
        """What the calculus makes of f and the local tables."""

        def statements(lexicon: Lexicon) -> list[Statement]:
            # A threshold raises some entries, so these are not yet the gate's. Nor need y be a state.
            effect = (
                f"f({self.zeta})"
                if self._model.threshold or self._model.is_renumbered
                else lexicon.symbols.variable(self._model.output.name)
            )
            left = lexicon.symbols.weight(f"{effect} = {self.y}", self.x)
            return [Statement(left, words(lexicon.over_all_values(self.y)), ",")]

        return Display(self._model, statements, self._paper.width)

    @property
    def tnorm(self) -> list[str]:
        calculus = self._model.calculus
        return [] if calculus.multiplies or calculus.selects else tnorm_clauses(self._lexicon, is_big=True)

    @property
    def conventions(self) -> list[str]:
        model = self._model
        clauses = [clause for display in self.displays for clause in self._paper.conventions(display)]
        if any(
            own.is_deterministic and not model.parents[own.parent or 0].has_integer_states
            for own in model.latents
        ):
            clauses += numbering_of_causes(self._lexicon)
        if not model.output.has_integer_states or model.is_renumbered:
            clauses += numbering_of_effect(self._lexicon)
        return list(dict.fromkeys(clauses))

    @property
    def thresholds(self) -> list[str]:
        """For each state of the output, the count that raises it to 1."""
        model, lexicon, found = self._model, self._lexicon, []
        assert model.threshold is not None
        for value, typed, at in zip(
            model.y_values, model.keys["threshold"]["at"], model.threshold.at, strict=True
        ):
            bound = lexicon(phrased(parse(as_expression(typed)), lexicon, of_weights=False))
            is_set = typed in model.keys.get("constants", ()) and canonical(typed) not in model.letters
            found.append(f"${bound}{f' = {at}' * is_set}$ for ${self.y} = {value}$")
        return found
