"""The `[latex]` table: an author's own LaTeX, which may set a symbol and do nothing else."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import accumulate
from typing import Any

from symgates.algebra.names import GREEK, canonical, is_family, member
from symgates.errors import InputError, at, brief, unknown, warn
from symgates.model.gate import Model
from symgates.model.symbols import LATENT, latex_member, state_key, stems_of
from symgates.notation.grounding import scope_name
from symgates.notation.meaning import Reader
from symgates.read.keys import as_table, as_text, refuse_slipped
from symgates.read.settings import numbers_of, parameter_name

_FONTS = (
    "mathrm mathit mathbf mathsf mathtt mathcal mathbb mathfrak boldsymbol text textrm textit textsc textbf"
)
_MARKS = "bar hat tilde dot ddot vec check breve acute grave overline underline widehat widetilde prime"
_SYMBOLS = (
    "ell varkappa varepsilon varphi vartheta varrho varsigma varpi star ast circ bullet dagger neg lnot mid "
    "to rightarrow leftarrow uparrow downarrow top bot infty emptyset max min le ge leq geq pm cdot"
)
_ALLOWED = {*GREEK, *_FONTS.split(), *_MARKS.split(), *_SYMBOLS.split(), *",;! _%&#{}'`\"~^"}
_NOT_IN_A_CAPTION = re.compile(
    r"input|include\w*|open(?:in|out)|read(?:line)?|write|immediate|special|directlua|pdf\w+|[egx]?def|let|catcode"
    r"|csname|(?:re)?newcommand|makeatletter|usepackage|begin|end|par|caption|label"
)


def checked_latex(latex: str) -> str:
    """`latex`, if all it can do is set a symbol: a gate file from elsewhere must not run TeX code."""
    for command in re.findall(r"\\([A-Za-z]+|.?)", latex):
        if command not in _ALLOWED:
            raise InputError(
                f"\\{brief(command)} is not allowed. Use letters, Greek, fonts, accents and scripts."
            )
    bare = re.sub(r"\\.", "", latex)
    if not latex.strip() or re.search(r"\^\^|[$%&#]|[^ -~]", bare) or not _is_balanced(bare):
        raise InputError("write one symbol in plain ASCII math, with balanced braces and no $, %, & or #.")
    return latex.strip()


def checked_caption(latex: str) -> str:
    """A caption on one line. It may use the paper's own commands, but cannot end early or reach for a file."""
    for command in re.findall(r"\\([A-Za-z]+|.?)", latex):
        if not command or _NOT_IN_A_CAPTION.fullmatch(command):
            raise InputError(
                f"\\{command} has no place in it. Use text, mathematics, citations and references."
            )
    bare = re.sub(r"\\.", "", latex, flags=re.DOTALL)
    if sign := re.search(r"\^\^|[%&#]", bare):
        raise InputError(
            f"LaTeX would act on {sign[0]}. Write \\{sign[0][0]}, or give the caption as plain text."
        )
    if not _is_balanced(bare) or bare.count("$") % 2:
        raise InputError("a brace or a $ is left open. In a shell, put the caption in single quotes.")
    return " ".join(latex.split())


def _is_balanced(latex: str) -> bool:
    depths = [0, *accumulate((character == "{") - (character == "}") for character in latex)]
    return min(depths) == 0 == depths[-1]


def read_latex(
    keys: Mapping[str, Any], parameters: Sequence[str], reader: Reader, is_strict: bool = True
) -> dict[str, str]:
    """The symbols of parameters alone."""
    found: dict[str, str] = {}
    for key, latex in _entries(keys):
        with at(f"latex {key}"):
            if spelled := _of_parameters(key, latex, parameters, reader):
                found = spelled | found if is_family(key) else found | spelled
            elif is_strict and "set" not in keys and not is_family(key):  # `set` may have replaced it
                raise unknown("parameter", key, parameters)
    return found


def read_symbols(model: Model, typed: Model, reader: Reader) -> dict[str, str]:
    """`Model.latex`. `typed` is the gate before `set`, whose parameters may have symbols that now go unused."""
    if "latex" not in model.keys:
        return {}
    found, names = read_latex(model.keys, model.parameters, reader, is_strict=False), _Names(model)
    parameters = [*model.parameters, *typed.parameters]
    for key, latex in _entries(model.keys):
        with at(f"latex {key}"):
            if _of_parameters(key, latex, parameters, reader):
                continue
            if spelled := names.spelled(key, latex):
                found = found | spelled if key not in names.of_state else spelled | found
            else:
                error = unknown("symbol", key, [*model.parameters, *names.states, *names.state_keys])
                if "set" not in model.keys and not is_family(key):
                    raise error
                warn(f"latex: {error}")
    with at("latex"):
        _refuse_doubles({name: found.get(name, name) for name in model.parameters})
        _refuse_doubles({name: found[name] for name in names.states if name in found})
        for name, states in names.states.items():
            _refuse_doubles({key: found[key] for state in states if (key := state_key(name, state)) in found})
    return found


def has_symbol(model: Model, key: str) -> bool:
    """Whether the key names anything in the gate."""
    return bool(
        _of_parameters(key, "", model.parameters, Reader(model.algebra)) or _Names(model).spelled(key, "a_i")
    )


def _entries(keys: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """TOML reads `Fever.yes = …` as a table under Fever, which comes to the same as the key in quotes."""
    with at("latex"):
        table = as_table(keys.get("latex", {}))
    for key, value in table.items():
        with at(f"latex {key}"):
            refuse_slipped(key)
            inner = as_table(value) if isinstance(value, Mapping) else {"": value}
            checked = {state: checked_latex(as_text(latex)) for state, latex in inner.items()}
        yield from ((state_key(key, state) if state else key, latex) for state, latex in checked.items())


def _of_parameters(key: str, latex: str, parameters: Sequence[str], reader: Reader) -> dict[str, str]:
    with suppress(InputError):  # it may be the name of something else
        name, latex = parameter_name(key, reader), f"({latex})" if _is_compound(latex) else latex
        if is_family(name):
            return {member(name, k): latex_member(latex, k) for k in numbers_of(name, set(parameters))}
        return {name: latex} if name in parameters else {}
    return {}


def _is_compound(latex: str) -> bool:
    """Whether it has a sign outside all brackets and scripts, as `1-q` has, and would fall apart in a product."""
    outer, count = re.sub(r"[_^](?:\\[A-Za-z]+|[^{])", "", latex), 1
    while count:
        outer, count = re.subn(r"\{[^{}]*\}|\([^()]*\)|\[[^][]*\]", "", outer)
    return bool(re.search(r"[-+/]|\\(?:pm|cdot)(?![A-Za-z])", outer))


class _Names:
    """What else a gate has to spell. `states` has those of each variable, stem and constant."""

    def __init__(self, model: Model) -> None:
        self._stems = model.stems
        states: dict[str, Sequence[str]] = {variable.name: variable.states for variable in model.variables}
        states |= {latent.name: list(map(str, latent.values)) for latent in model.latents}
        for stem in self._stems:
            members = (own for name, own in states.items() if stem in dict(stems_of(name)))
            states.setdefault(stem, list(dict.fromkeys(state for own in members for state in own)))
        self.states = dict.fromkeys(map(canonical, model.keys.get("constants", {})), ()) | states
        self.state_keys = [state_key(name, state) for name, own in states.items() for state in own]
        self.of_state: dict[str, list[str]] = {}
        for variable in model.variables:
            for state in set(variable.states) - set(states):
                owners = self._stems.intersection(dict(stems_of(variable.name))) or [variable.name]
                self.of_state.setdefault(state, []).extend(state_key(name, state) for name in owners)

    def spelled(self, key: str, latex: str) -> dict[str, str]:
        """What one entry of the table spells, which is nothing if its key is unknown."""
        if key in self.of_state:
            return dict.fromkeys(self.of_state[key], latex)
        if name := self._name(key):
            return {name: latex}
        if (stem := self._name(key.removesuffix("_i"))) in self._stems:
            if not (indexed := re.fullmatch(r"(.+)_(?:i|\{i\})", latex)):
                raise InputError(f"end it in _i, or give the key {stem} a symbol without an index.")
            return {stem: indexed[1]}
        for dot in re.finditer(r"\.", key):
            name, state = self._name(key[: dot.start()].removesuffix("_i")), key[dot.end() :]
            if name and state in self.states[name]:
                return {state_key(name, state): latex}
        return {}

    def _name(self, text: str) -> str:
        """A member may lie past the last one, since the gate also serves a larger n."""
        for name in (text, canonical(text), scope_name(text)):
            if name in self.states:
                return name
        for stem in self._stems.intersection(dict(stems_of(text))) - {LATENT}:
            self.states[text] = self.states[stem]
            return text
        return ""


def _refuse_doubles(symbols: Mapping[str, str]) -> None:
    owners: dict[str, str] = {}
    for key, latex in symbols.items():
        if owners.setdefault(latex, key) != key:
            raise InputError(f"{owners[latex]} and {key} would both be {latex}. Give each its own symbol.")
