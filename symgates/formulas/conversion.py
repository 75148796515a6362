"""The parameters of one gate in terms of another's, such that both have the same table."""

from contextlib import suppress

from symgates.algebra.arithmetic import divide, subtract
from symgates.algebra.expansion import is_zero
from symgates.algebra.names import canonical, family_of, parts
from symgates.algebra.printer import Printer, text_spelling
from symgates.algebra.relations import Relation, divisors
from symgates.algebra.simplify import Algebra
from symgates.algebra.terms import KEPT, ONE, ZERO, Term, make, parameter, parameters_of, replaced, subterms
from symgates.decide.consistency import unmet
from symgates.decide.procedure import PROVED, WRONG, decide
from symgates.derive.entries import derive_table
from symgates.errors import InputError, LimitError, listed
from symgates.formulas.tables import as_families
from symgates.model.gate import Model
from symgates.model.pairing import paired
from symgates.notation.meaning import Reader
from symgates.read.settings import parameter_name

_MOST_ROWS = 1024


def conversion(source: Model, target: Model) -> tuple[dict[str, Term], list[Relation]]:
    """Each parameter of `target` in those of `source`, and what that needs of them. Every entry is proved equal."""
    if source.calculus != target.calculus:
        raise InputError(
            f"{source.name} and {target.name} need the same calculus. Choose one with --calculus."
        )
    target, outputs, _ = paired(source, target)
    if source.row_count > _MOST_ROWS:
        raise LimitError(
            f"conversions are derived from tables of up to {_MOST_ROWS:,} rows. Use a smaller n."
        )
    unknowns = {parameter(name): parameter(f"{name}′") for name in target.parameters}  # the names may clash
    columns = zip(derive_table(source), map(derive_table(target).__getitem__, outputs), strict=True)
    pairs = dict.fromkeys(
        pair for given, sought in columns for pair in zip(given.terms(), sought.terms(), strict=True)
    )
    equations = [(given, replaced(sought, dict(unknowns))) for given, sought in pairs]
    algebra, solved = Algebra(source.calculus), dict[Term, Term]()
    while found := _solve_once(equations, set(unknowns.values()), solved, algebra):
        solved |= found
    values = {name: solved[primed] for name, primed in unknowns.items() if primed in solved}
    none = f"no conversion exists: {target.name} has the table of {source.name}"
    for given, sought in equations:
        if all(parameter(name) in solved for name in parameters_of(sought)):
            _require_equal(given, algebra.rebuild(sought, solved), source, none)
    if missing := [name.value for name in unknowns if name not in values]:
        raise InputError(
            f"the table of {source.name} does not settle {listed(missing)} of {target.name}, "
            "or only through equations that are not linear."
        )
    needs = [need.map(lambda side: algebra.rebuild(side, values)) for need in target.algebra.assumptions]
    needs += [Relation(divisor, "!=", ZERO) for value in values.values() for divisor in divisors(value)]
    needs += [Relation(value, *bound) for value in values.values() for bound in ((">=", ZERO), ("<=", ONE))]
    known = source.algebra
    for need in dict.fromkeys(needs):
        if not known.order.entails(need):
            known = known.assuming(need.balanced() if need.parameters() else need)
    if broken := unmet(known.assumptions):
        printer = Printer(text_spelling(source.calculus))
        lines = listed(f"{name.value} = {printer[value]}" for name, value in values.items())
        raise InputError(
            f"{none} only at {lines}, and nothing meets {listed(map(printer.relation, broken))}."
        )
    return {name.value: value for name, value in values.items()}, list(known.assumptions)


def _require_equal(given: Term, found: Term, source: Model, none: str) -> None:
    verdict = decide(Relation(given, "==", found), source.algebra).verdict
    if verdict == WRONG:
        raise InputError(
            f"{none} at no values of its parameters, unless those of {source.name} are special ones."
        )
    if verdict != PROVED:
        raise InputError("no values were found at which the two tables are proved equal.")


def _solve_once(
    equations: list[tuple[Term, Term]], unknowns: set[Term], solved: dict[Term, Term], algebra: Algebra
) -> dict[Term, Term]:
    """The shortest value of each unknown that stands alone, and linearly, in some equation."""
    found: dict[Term, Term] = {}
    for given, sought in equations:
        left = list(unknowns.intersection(subterms([sought])) - solved.keys())
        if len(left) == 1:
            with suppress(InputError):  # a division by 0: the equation is not linear in it
                low, high = (algebra.rebuild(sought, solved | {left[0]: end}) for end in (ZERO, ONE))
                direct = divide(subtract(given, low), subtract(high, low))
                opposite = subtract(ONE, divide(subtract(given, high), subtract(low, high)))
                value = min(found.get(left[0], direct), direct, opposite, key=lambda term: term.size)
                if is_zero(subtract(given, algebra.rebuild(sought, solved | {left[0]: value}))):
                    found[left[0]] = value
    return found


def families(values: dict[str, Term], algebra: Algebra) -> dict[str, Term]:
    """`values`, with p1 = 1 - q1, p2 = 1 - q2, … as the one p_i = 1 - q_i where all of the family agree."""
    patterns: dict[str, dict[str, Term]] = {}
    for name, value in values.items():
        number = parts(name).subscript.lstrip("0")  # p0 is no member
        own = as_families(parameters_of(value), number)
        patterns.setdefault(family_of(name, number), {})[name] = algebra.rebuild(value, own)
    result: dict[str, Term] = {}
    for family, members in patterns.items():
        general, *others = members.values()
        result |= {family: general} if {*others} == {general} else {name: values[name] for name in members}
    return result


def for_set(values: dict[str, Term], target: Model) -> dict[str, Term]:
    """`values`, with new(a) wherever `set` would otherwise put the target's value of a in place of the source's a."""
    own = [parameter_name(key, Reader(target.algebra)) for key in target.keys.get("set", {})]
    own += map(canonical, target.keys.get("constants", {}))
    if twice := [name for name in values for key in own if _overlap(name, key)]:
        raise InputError(
            f"{target.name} sets {twice[0]} to a value that holds {twice[0]} again, which --set would override. "
            "Use a new name in that value."
        )
    changed = [name for name, value in values.items() if value is not parameter(name)]

    def protected(name: str, value: Term) -> Term:
        replacing = [key for key in (*own, *changed) if key != name]
        clashes = [
            parameter(used) for used in parameters_of(value) if any(_overlap(used, key) for key in replacing)
        ]
        return replaced(value, {clash: make(KEPT, (clash,)) for clash in clashes})

    return {name: protected(name, value) for name, value in values.items()}


def _overlap(first: str, second: str) -> bool:
    """Whether two names are one, or one is the family of the other."""
    return any(b in (a, family_of(a, parts(a).subscript)) for a, b in ((first, second), (second, first)))
