"""`set` and `assume`: values for parameters and relations between them, where `_i` stands for every parent."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import partial

from symgates.algebra.names import GREEK, is_family, member
from symgates.algebra.relations import Relation
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import KEPT, Term, parameter, parameters_of, uses
from symgates.errors import InputError, at, brief, unknown
from symgates.model.gate import Model
from symgates.model.settings import Settings
from symgates.notation.meaning import Reader
from symgates.notation.syntax import parse, walk
from symgates.read.keys import as_expression, as_list, as_text

_UNMARKED = (
    re.compile(rf"([^\W\d_]|{'|'.join(GREEK)})(\d*)i"),  # qi, q12i
    re.compile(r"([^\W\d_]+)_(?:i(\d+)|(\d+)i)"),  # q_i1, q_1i
    re.compile(r"([^\W\d_]+\d*)_[jI]"),  # q_j
)


def require_marked_families(text: str) -> None:
    """In an expression that serves every parent, refuse a name that only looks as if it varied with them."""
    for name in (part.text for part in walk(parse(text, is_weight=True)) if part.kind == "name"):
        if name in ("i", "n"):
            raise InputError(
                f'"{name}" would be a parameter in [0, 1] here. Write q_i for one of each parent, or use a constant.'
            )
        if match := next(filter(None, (pattern.fullmatch(name) for pattern in _UNMARKED)), None):
            family = "".join(filter(None, match.groups())) + "_i"
            letter = f", or the letter {GREEK[name]} for one in all" if name in GREEK else ""
            raise InputError(
                f'"{name}" would be one parameter for all parents. Write {family} for one each{letter}.'
            )


def parameter_name(text: str, reader: Reader) -> str:
    """The canonical name of a parameter, in any of its spellings."""
    term = Reader(reader.algebra).term(text)
    if term.args or not isinstance(term.value, str):
        raise InputError(f'"{brief(text)}" is not the name of a parameter.')
    return term.value


def free_parameter(text: str, gate: Model) -> str:
    """The name of one of the gate's parameters that can change while the others stay."""
    name = parameter_name(text, Reader(gate.algebra))
    if name not in gate.parameters:
        if parameter(name) in gate.settings:
            raise InputError(
                f"{name} is set, so the entry no longer has it. Keep it with --set {name}={name}."
            )
        if is_family(name) and (numbers := numbers_of(name, gate.parameters)):
            raise InputError(
                f"{name} stands for many parameters. Name one, such as {member(name, min(numbers))}."
            )
        raise unknown("parameter", name, gate.parameters)
    if any(tie.op == "==" and name in tie.parameters() for tie in gate.algebra.assumptions):
        raise InputError(
            f"an equation among the assumptions keeps {name} from changing alone. State it with --set."
        )
    return name


def numbers_of(family: str, names: Collection[str]) -> set[int]:
    """The parents' numbers at which `family` is among `names`."""
    candidates = {int(digits) for name in names for digits in re.findall(r"\d{1,9}", name)}
    return {number for number in candidates if number and member(family, number) in names}  # w0 is no member


def read_settings(table: Mapping[str, object], names: Collection[str], reader: Reader) -> Settings:
    """The replacement of each parameter that is set. One value may use another, and q1 wins over q_i."""
    pending = {}
    for key, value in table.items():
        with at(f"set {brief(key)}"):
            name, text = parameter_name(key, reader), as_expression(value)
            if is_family(name):
                require_marked_families(text)
            own = replace(reader, keeps_names=True, divisors=[])
            pending[name] = own.term(text)
            # `set` is applied to the divisors too, which would misread one that keeps a name.
            for divisor in own.divisors:
                if not uses(KEPT, divisor) and name not in parameters_of(divisor):
                    reader.divisors.append(divisor)
    known = set(names)
    values: dict[str, Term] = {}
    while ready := [key for key in pending if (numbers_of(key, known) if is_family(key) else key in known)]:
        for key in ready:
            value = pending.pop(key)
            if is_family(key):
                numbers = sorted(numbers_of(key, known))
                values = {member(key, k): _for_parent(value, k, reader.algebra) for k in numbers} | values
            elif families := [name for name in parameters_of(value) if is_family(name)]:
                raise InputError(f"set {key}: {families[0]} stands for many parameters, and {key} is one.")
            else:
                values[key] = value
        known.update(parameters_of(*values.values()))
    for key in pending:
        with at("set"):
            family = [f"{key}_i"] if numbers_of(f"{key}_i", known) else []
            raise unknown("parameter or constant", key, family or [*sorted(known), *reader.bound])
    return Settings.of(values, reader.algebra)


def _for_parent(term: Term, number: int | None, algebra: Algebra) -> Term:
    if number is None:
        return term
    families = filter(is_family, parameters_of(term))
    return algebra.rebuild(term, {parameter(name): parameter(member(name, number)) for name in families})


def read_assumptions(texts: object, names: Collection[str], reader: Reader) -> Iterable[tuple[str, Relation]]:
    """Each relation, with its place. One with `_i` holds for every parent that has its parameters."""
    with at("assume"):
        stated = [as_text(text) for text in ([texts] if isinstance(texts, str) else as_list(texts))]
    for text in stated:
        place = f'assume "{brief(text)}"'
        with at(place):
            for relation in reader.relations(text):
                for name in relation.parameters():
                    if not _is_among(name, names):
                        raise unknown("parameter", name, sorted(names))
                for k in _common_numbers(relation.parameters(), names):
                    yield place, relation.map(partial(_for_parent, number=k, algebra=reader.algebra))


def typed_divisors(reader: Reader, names: Collection[str]) -> list[Term]:
    """What the texts so far divide by, for every parent. A parameter that has cancelled altogether is of no concern."""
    return [
        _for_parent(divisor, k, reader.algebra)
        for divisor in dict.fromkeys(reader.divisors)
        if all(_is_among(name, names) for name in parameters_of(divisor))
        for k in _common_numbers(parameters_of(divisor), names)
    ]


def _is_among(name: str, names: Collection[str]) -> bool:
    return name in names or (is_family(name) and bool(numbers_of(name, names)))


def _common_numbers(used: Iterable[str], names: Collection[str]) -> list[int | None]:
    """The parents that have all the families among `used`. None stands for them where there is no family."""
    numbers = [numbers_of(name, names) for name in used if is_family(name) and name not in names]
    return [*sorted(set.intersection(*numbers))] if numbers else [None]
